package train

import (
	"math"
	"math/rand/v2"
	"slices"

	"twinfeed/services/ranking"
	"twinfeed/services/ranking/model"
	"twinfeed/services/ranking/score"
)

// An example of reach keeps the negatives that score highest, and a sample that stands for the rest.
const hardNegatives, sampledNegatives = 25, 25

// example is a choice among posts. Training makes each one's chance, which is the softmax of the scores, match its gain.
type example struct {
	rows []row
	// values holds those of all rows, end to end.
	values []float32
	weight float64
}

type row struct {
	// offset is the log of the number of candidates that the row stands for. The gains of an example add up to 1.
	offset, gain float32
}

// width is the number of values in a row: the features, and then the log of the position at which the post was shown.
// That has a weight in training alone, so that the features get no credit for it.
var width = len(ranking.Features()) + 1

func newExample(rows int) *example {
	return &example{rows: make([]row, 0, rows), values: make([]float32, 0, rows*width), weight: 1}
}

func (e *example) bytes() int64 { return int64(8*cap(e.rows) + 4*cap(e.values)) }

func (e *example) valuesOf(row int) []float32 { return e.values[row*width : (row+1)*width] }

func (e *example) add(values []float32, position int32, r row) {
	e.rows = append(e.rows, r)
	e.values = append(append(e.values, values...), float32(math.Log1p(float64(position))))
}

// gainOf is less for a bare view, which may say no more than that the post was put in front of the user.
func gainOf(did model.Actions) float32 {
	if did&model.Deliberate != 0 {
		return 2
	}
	return 1
}

// reachExample sets the candidates that the user went on to engage with against the others. It is nil without both.
func reachExample(b *ranking.Build, q *query, w score.Weights, random *rand.Rand) *example {
	var positives, negatives []*score.Candidate
	var totalGain float32
	for i := range b.Scorer.Candidates {
		c := &b.Scorer.Candidates[i]
		if did := q.wanted[c.Post]; did != 0 {
			positives = append(positives, c)
			totalGain += gainOf(did)
		} else {
			c.Score = w.Score(c.Values)
			negatives = append(negatives, c)
		}
	}
	if len(positives) == 0 || len(negatives) == 0 {
		return nil
	}
	slices.SortFunc(negatives, b.Scorer.Compare)
	split := min(hardNegatives, len(negatives))
	hard, sampled := negatives[:split], negatives[split:]
	random.Shuffle(len(sampled), func(i, j int) { sampled[i], sampled[j] = sampled[j], sampled[i] })
	var offset float32
	if len(sampled) > sampledNegatives {
		offset = float32(math.Log(float64(len(sampled)) / sampledNegatives))
		sampled = sampled[:sampledNegatives]
	}

	e := newExample(len(positives) + len(hard) + len(sampled))
	for _, c := range positives {
		e.add(c.Values, 0, row{gain: gainOf(q.wanted[c.Post]) / totalGain})
	}
	for _, c := range hard {
		e.add(c.Values, 0, row{})
	}
	for _, c := range sampled {
		e.add(c.Values, 0, row{offset: offset})
	}
	return e
}

// The sides of an outcome.
const welcomed, rejected = 1, -1

// outcomeExample sets the shown posts whose worth lies on one side of zero against all that were shown. A rejection is
// a choice of the lowest score, so its values are negated. It is nil if no post lies on that side, or if there is no choice.
func outcomeExample(q *query, worthOf ofShown, side float64) *example {
	var total, chosen float64
	for i := range q.shown {
		if worth := side * worthOf(&q.shown[i]); worth > 0 {
			total += worth
			chosen++
		}
	}
	if total == 0 || len(q.shown) < 2 {
		return nil
	}
	e := newExample(len(q.shown))
	e.weight = total / math.Sqrt(chosen)
	for i := range q.shown {
		post := &q.shown[i]
		e.add(post.values, post.position, row{gain: float32(max(0, side*worthOf(post)) / total)})
	}
	for i := range e.values {
		e.values[i] *= float32(side)
	}
	return e
}
