package ranking

import (
	"context"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"unsafe"

	"gonum.org/v1/gonum/optimize"
)

const (
	// An example keeps the candidates that the default weights rank highest, and a sample that stands for the rest.
	keptRivals, sampledRivals = 25, 25
	exampleBytes              = (keptRivals + sampledRivals + 4) * int64(unsafe.Sizeof(row{}))

	// priorStrength draws the weights toward their defaults, about as hard as this many examples would.
	priorStrength = 50
	// leastSpread keeps a feature that barely varied from getting a huge weight, which would wreck a day when it does.
	leastSpread    = 0.05
	deliberateGain = 2
)

// example is one trial's candidates.
type example []row

type row struct {
	features vector
	// offset is the log of the number of candidates that the row stands for, and gain is its share of what the user wanted.
	offset, gain float32
}

func newExample(b *build, t *trial, prior *weights, dice *rand.Rand) (example, bool) {
	var e example
	var total float32
	var rivals []*candidate
	for i := range b.candidates {
		c := &b.candidates[i]
		did := t.wanted[c.post]
		if did == 0 {
			c.score, rivals = prior.score(&c.features), append(rivals, c)
			continue
		}
		// A view may say no more than that the post was put in front of the user.
		gain := float32(1)
		if did&deliberate != 0 {
			gain = deliberateGain
		}
		e, total = append(e, row{features: c.features, gain: gain}), total+gain
	}
	if len(e) == 0 || len(rivals) == 0 {
		return nil, false
	}
	for i := range e {
		e[i].gain /= total
	}
	slices.SortFunc(rivals, b.compare)
	rest := rivals[min(keptRivals, len(rivals)):]
	dice.Shuffle(len(rest), func(i, j int) { rest[i], rest[j] = rest[j], rest[i] })
	e = slices.Grow(e, keptRivals+sampledRivals)
	for i, c := range rivals[:min(keptRivals+sampledRivals, len(rivals))] {
		e = append(e, row{features: c.features})
		if i >= keptRivals && len(rest) > sampledRivals {
			e[len(e)-1].offset = float32(math.Log(float64(len(rest)) / sampledRivals))
		}
	}
	return e, true
}

// objective is softmax cross-entropy plus a pull toward the prior. Its variables are the free weights' distances
// from the prior, in units of each feature's spread.
type objective struct {
	examples []example
	prior    weights
	free     []int
	spread   weights
	// The optimiser asks for the loss and the gradient separately, at the same point.
	at, gradient []float64
	loss         float64
}

func fit(ctx context.Context, examples []example, cfg *Config) (Learned, error) {
	o := objective{examples: examples, prior: cfg.weights(nil), spread: spreads(examples)}
	for k := range features {
		if _, pinned := cfg.Pinned[features[k].name]; !pinned && !features[k].fixed && o.spread[k] > 1e-6 {
			o.free, o.spread[k] = append(o.free, k), max(o.spread[k], leastSpread)
		}
	}
	learned := Learned{}
	if len(o.free) == 0 {
		return learned, nil
	}
	const iterations, tolerance = 100, 1e-4
	result, err := optimize.Minimize(optimize.Problem{
		Func:   func(x []float64) float64 { o.evaluate(x); return o.loss },
		Grad:   func(gradient, x []float64) { o.evaluate(x); copy(gradient, o.gradient) },
		Status: func() (optimize.Status, error) { return optimize.NotTerminated, ctx.Err() },
	}, make([]float64, len(o.free)), &optimize.Settings{MajorIterations: iterations, GradientThreshold: tolerance}, &optimize.LBFGS{})
	// A line search that stalls near the optimum leaves a usable point, and the held-out cases judge it like any other.
	if result == nil || ctx.Err() != nil {
		return nil, fmt.Errorf("fit the weights: %w", err)
	}
	w := o.weights(result.X)
	for _, k := range o.free {
		learned[learnedKeys[k]] = w[k]
	}
	return learned, nil
}

// spreads measures each feature's standard deviation within examples, since only differences within one matter.
func spreads(examples []example) (spread weights) {
	for _, e := range examples {
		for k := range spread {
			var sum, squares float64
			for i := range e {
				value := float64(e[i].features[k] - e[0].features[k])
				sum, squares = sum+value, squares+value*value
			}
			n := float64(len(e))
			spread[k] += max(0, squares/n-sum*sum/n/n) / float64(len(examples))
		}
	}
	for k := range spread {
		spread[k] = math.Sqrt(spread[k])
	}
	return spread
}

func (o *objective) weights(x []float64) weights {
	w := o.prior
	for i, k := range o.free {
		w[k] += x[i] / o.spread[k]
	}
	return w
}

func (o *objective) evaluate(x []float64) {
	if slices.Equal(x, o.at) {
		return
	}
	o.at, o.loss = slices.Clone(x), 0
	w := o.weights(x)
	var slope weights
	var odds []float64
	for _, e := range o.examples {
		odds = odds[:0]
		for i := range e {
			odds = append(odds, w.score(&e[i].features)+float64(e[i].offset))
		}
		top, total := slices.Max(odds), 0.0
		for i := range e {
			o.loss -= float64(e[i].gain) * (odds[i] - top)
			odds[i] = math.Exp(odds[i] - top)
			total += odds[i]
		}
		o.loss += math.Log(total)
		for i := range e {
			miss := odds[i]/total - float64(e[i].gain)
			for k, value := range &e[i].features {
				slope[k] += miss * float64(value)
			}
		}
	}
	n := float64(len(o.examples))
	o.gradient = o.gradient[:0]
	for i, k := range o.free {
		o.loss += priorStrength * x[i] * x[i] / 2
		o.gradient = append(o.gradient, (slope[k]/o.spread[k]+priorStrength*x[i])/n)
	}
	o.loss /= n
}
