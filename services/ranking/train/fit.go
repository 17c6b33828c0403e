package train

import (
	"context"
	"fmt"
	"slices"

	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/gonum/optimize"

	"twinfeed/services/ranking"
	"twinfeed/services/ranking/score"
)

const (
	// priorStrength draws the weights toward the prior, about as hard as this many examples would.
	priorStrength = 50
	// leastDeviation keeps a feature that barely varied in training from getting a huge weight, which would swamp the
	// score once it does vary.
	leastDeviation = 0.05
)

// fitter minimises softmax cross-entropy over more examples than fit in memory. It fits a batch at a time, and keeps of
// each only a quadratic that approximates its loss near the optimum.
type fitter struct {
	// prior and weights have one for each value of a row. free lists those that are learned.
	prior, weights score.Weights
	free           []int
	dropsNoise     bool

	batch                []*example
	batchBytes, maxBytes int64
	examples             int
	// totalWeight and variances are sums over all examples so far.
	totalWeight float64
	variances   []float64
	// The earlier batches' loss is x'·curvature·x/2 − pull'·x, for the free weights x.
	curvature *mat.SymDense
	pull      *mat.VecDense
}

// newFitter learns the weights that are neither fixed nor pinned.
func newFitter(cfg *ranking.Config, prior score.Weights, maxBytes int64) *fitter {
	f := &fitter{prior: append(slices.Clone(prior), 0), maxBytes: maxBytes, variances: make([]float64, width)}
	for k, feature := range ranking.Features() {
		if _, pinned := cfg.Pinned[feature.Name]; !pinned && !feature.Fixed {
			f.free = append(f.free, k)
		}
	}
	f.free = append(f.free, width-1)
	f.weights = slices.Clone(f.prior)
	f.curvature, f.pull = mat.NewSymDense(len(f.free), nil), mat.NewVecDense(len(f.free), nil)
	return f
}

// add passes over nil.
func (f *fitter) add(ctx context.Context, e *example) error {
	if e == nil {
		return nil
	}
	f.batch, f.batchBytes = append(f.batch, e), f.batchBytes+e.bytes()
	f.examples++
	f.totalWeight += e.weight
	f.addVariances(e)
	if f.batchBytes < f.maxBytes {
		return nil
	}
	return f.fitBatch(ctx)
}

// addVariances measures each value's variance within the example, since only differences within one matter.
func (f *fitter) addVariances(e *example) {
	for _, k := range f.free {
		var sum, squares float64
		for i := range e.rows {
			value := float64(e.values[i*width+k] - e.values[k])
			sum, squares = sum+value, squares+value*value
		}
		n := float64(len(e.rows))
		f.variances[k] += max(0, squares/n-sum*sum/n/n)
	}
}

// learned gives the weights of the features that varied. It is nil without examples.
func (f *fitter) learned(ctx context.Context) (score.Learned, error) {
	if err := f.fitBatch(ctx); err != nil || f.examples == 0 {
		return nil, err
	}
	if f.dropsNoise {
		f.dropNoise()
	}
	learned := score.Learned{}
	for k, feature := range ranking.Features() {
		if f.variances[k] > 1e-12*float64(f.examples) {
			learned[feature.Key()] = f.weights[k]
		}
	}
	return learned, nil
}

// fitBatch runs Newton's method on the batch's loss, the earlier batches' and the pull toward the prior.
func (f *fitter) fitBatch(ctx context.Context) error {
	if len(f.batch) == 0 {
		return nil
	}
	size := len(f.free)
	curvature, pull := f.withPrior(f.strengths())
	start := make([]float64, size)
	for i, k := range f.free {
		start[i] = f.weights[k]
	}
	const iterations, tolerancePerWeight = 12, 1e-4
	result, err := optimize.Minimize(optimize.Problem{
		Func: func(x []float64) float64 {
			at := mat.NewVecDense(size, x)
			return f.measure(x, nil, nil) + mat.Inner(at, curvature, at)/2 - mat.Dot(pull, at)
		},
		Grad: func(gradient, x []float64) {
			slope := mat.NewVecDense(size, gradient)
			slope.MulVec(curvature, mat.NewVecDense(size, x))
			slope.SubVec(slope, pull)
			f.measure(x, gradient, nil)
		},
		Hess: func(hessian *mat.SymDense, x []float64) {
			hessian.CopySym(curvature)
			f.measure(x, nil, hessian)
		},
		Status: func() (optimize.Status, error) { return optimize.NotTerminated, ctx.Err() },
	}, start, &optimize.Settings{MajorIterations: iterations, GradientThreshold: tolerancePerWeight * f.totalWeight}, &optimize.Newton{})
	// A line search that stalls near the optimum leaves a usable point, and the held-out cases judge it like any other.
	if result == nil || ctx.Err() != nil {
		return fmt.Errorf("fit the weights: %w", err)
	}
	f.absorb(result.X)
	return nil
}

// absorb replaces the batch with its quadratic around the optimum.
func (f *fitter) absorb(x []float64) {
	size := len(x)
	gradient, hessian := make([]float64, size), mat.NewSymDense(size, nil)
	f.measure(x, gradient, hessian)
	var pull mat.VecDense
	pull.MulVec(hessian, mat.NewVecDense(size, x))
	pull.SubVec(&pull, mat.NewVecDense(size, gradient))
	f.curvature.AddSym(f.curvature, hessian)
	f.pull.AddVec(f.pull, &pull)
	f.batch, f.batchBytes = nil, 0
}
