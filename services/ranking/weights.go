package ranking

import (
	"math"
	"strconv"
)

const presetLearned = "learned"

// presets are fixed blends of features that run from 0 to 1. Features that they leave out weigh nothing.
var presets = map[string]map[string]float64{
	"social": {
		"interest": 0.30, "author": 0.20, "quality": 0.18, "freshness": 0.15, "completeness": 0.10, "exploration": 0.07,
		"risk": -1, "aversion": -1, "repetition": -0.1,
	},
	"content": {"interest": 0.35, "quality": 0.25, "freshness": 0.20, "hotShare": 0.15, "source": 0.05, "aversion": -1},
}

// Learned holds trained weights by feature name and version, as in "age@1". Features that it lacks have their defaults.
type Learned map[string]float64

type weights [featureCount]float64

var learnedKeys = func() (keys [featureCount]string) {
	for k := range features {
		keys[k] = features[k].name + "@" + strconv.Itoa(features[k].version)
	}
	return keys
}()

func (c *Config) weights(learned Learned) (w weights) {
	preset := presets[c.Preset]
	for k := range features {
		f := &features[k]
		if pinned, ok := c.Pinned[f.name]; ok {
			w[k] = pinned
		} else if preset != nil {
			w[k] = preset[f.name]
		} else if trained, ok := learned[learnedKeys[k]]; ok && !f.fixed {
			w[k] = trained
		} else {
			w[k] = f.weight
		}
		if !(math.Abs(w[k]) <= maxWeight) {
			w[k] = f.weight
		}
	}
	return w
}

func (w *weights) score(v *vector) (score float64) {
	for k, value := range v {
		score += w[k] * float64(value)
	}
	return score
}
