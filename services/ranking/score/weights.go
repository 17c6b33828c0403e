package score

import (
	"math"
	"strconv"
)

// MaxWeight bounds every weight, above and below zero.
const MaxWeight = 100

// Presets are fixed blends of features that run from 0 to 1. Features that they leave out weigh nothing.
var Presets = map[string]map[string]float64{
	"social": {
		"interest": 0.30, "author": 0.20, "quality": 0.18, "freshness": 0.15, "completeness": 0.10, "exploration": 0.07,
		"risk": -1, "aversion": -1, "swiped": -1, "repetition": -0.1,
	},
	"content": {"interest": 0.35, "quality": 0.25, "freshness": 0.20, "hotShare": 0.15, "source": 0.05, "aversion": -1, "swiped": -1},
}

// Learned holds trained weights by feature name and version, as in "age@1". Features that it lacks have their defaults.
type Learned map[string]float64

// Trained is all that training gives.
type Trained struct {
	// Reach predicts which posts a viewer meets and engages with next. It needs no impressions, and so partly copies what was serving.
	Reach Learned `json:"weights"`
	// Outcome predicts what a viewer makes of a post once it is shown. It is nil until impressions have been learned from.
	Outcome Learned `json:"outcomeWeights,omitempty"`
}

// Blend adds a share of the reach score to the outcome score, which has never seen the posts that nobody would show.
func (t Trained) Blend(fs Features, reachShare float64) Learned {
	if t.Outcome == nil {
		return t.Reach
	}
	blend := Learned{}
	reach := fs.Weights(nil, nil, t.Reach)
	for k, f := range fs {
		blend[f.Key()] = reach[k]
		if outcome, learned := t.Outcome[f.Key()]; learned {
			blend[f.Key()] = outcome + reachShare*reach[k]
		}
	}
	return blend
}

// Key is the feature's key in Learned.
func (f *Feature) Key() string { return f.Name + "@" + strconv.Itoa(f.Version) }

// Weights has one for each feature.
type Weights []float64

// Weights takes each weight from the first that has it: pinned, the preset unless it is nil, learned, and the defaults.
func (fs Features) Weights(pinned, preset map[string]float64, learned Learned) Weights {
	w := make(Weights, len(fs))
	for k, f := range fs {
		byHand, isPinned := pinned[f.Name]
		trained, isTrained := learned[f.Key()]
		switch {
		case isPinned:
			w[k] = byHand
		case preset != nil:
			w[k] = preset[f.Name]
		case isTrained && !f.Fixed:
			w[k] = trained
		default:
			w[k] = f.Weight
		}
		if !ValidWeight(w[k]) {
			w[k] = f.Weight
		}
	}
	return w
}

// ValidWeight reports whether a weight is a number within bounds.
func ValidWeight(weight float64) bool { return math.Abs(weight) <= MaxWeight }

// Score is the weighted sum of a candidate's values.
func (w Weights) Score(values []float32) (score float64) {
	for k, value := range values[:len(w)] {
		score += w[k] * float64(value)
	}
	return score
}
