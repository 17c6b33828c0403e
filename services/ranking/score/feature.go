// Package score orders a viewer's candidates. A score is the sum of a candidate's features, each times its weight, and
// floors and ceilings then keep the promises that must hold whatever the weights are.
package score

import "math"

// Feature is one term of the score. Its name is part of the config and of explain.
type Feature struct {
	Name string
	// Version rises when the meaning changes, which retires weights that were learned for the old one.
	Version int
	// Weight is the default. All weights are on one scale: a difference of 1 in score makes a post e times as likely.
	Weight float64
	// Fixed weights are policy, or rest on facts whose past is unknown, such as follows. Training leaves them alone.
	Fixed bool
	// fallback stands in for a value that is missing, or not a finite number.
	fallback float64
	value    func(*pair) float64
}

// Features gives the order of every list of values or weights.
type Features []*Feature

// missing is the value of a feature that cannot be computed for a pair.
var missing = math.NaN()

// logScaled is log(1 + scale·x). Most values are 0, and skip the logarithm.
func logScaled(x, scale float64) float64 {
	if x == 0 {
		return 0
	}
	return math.Log(1 + scale*x)
}

// saturate rises from 0 toward 1, and is 0.5 where x is half.
func saturate(x, half float64) float64 { return x / (x + half) }

func oneIf(holds bool) float64 {
	if holds {
		return 1
	}
	return 0
}
