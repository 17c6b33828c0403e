package feed

import "math"

// Engagement is what counts for a post in ranking: its totals and baseCounts, without what was throttled, what its own
// author did, and what suspended users did.
type Engagement struct {
	Views, Likes, Comments, Collects, Completes, Shares float64
}

// Plus adds public counts, such as a post's baseCounts.
func (e Engagement) Plus(c Counts) Engagement {
	e.Views += float64(c.Views)
	e.Likes += float64(c.Likes)
	e.Comments += float64(c.Comments)
	e.Collects += float64(c.Collects)
	e.Shares += float64(c.Shares)
	return e
}

// HotTerms has a number for each sort of engagement that the Hot formula weighs.
type HotTerms struct {
	View     float64 `json:"view"`
	Like     float64 `json:"like"`
	Comment  float64 `json:"comment"`
	Collect  float64 `json:"collect"`
	Complete float64 `json:"complete"`
}

// DefaultHotWeights apply until an operator sets others.
var DefaultHotWeights = HotTerms{View: 0.1, Like: 3, Comment: 5, Collect: 4, Complete: 4}

// Times multiplies weights by a post's engagement.
func (w HotTerms) Times(e Engagement) HotTerms {
	return HotTerms{w.View * e.Views, w.Like * e.Likes, w.Comment * e.Comments, w.Collect * e.Collects, w.Complete * e.Completes}
}

// Sum adds up the terms.
func (w HotTerms) Sum() float64 { return w.View + w.Like + w.Comment + w.Collect + w.Complete }

// Points weighs engagement for lists that rank without regard to age. Hot has no weight for shares: one takes as much
// effort as collecting.
func (w HotTerms) Points(e Engagement) float64 { return w.Times(e).Sum() + w.Collect*e.Shares }

// HotFormula scores a post as its weighted engagement over (ageHours + DecayBase) ^ DecayExponent.
type HotFormula struct {
	Weights                               HotTerms
	DecayBase, DecayExponent, WindowHours float64
}

// HotScore is a score as its weighted terms and their divisor.
type HotScore struct {
	HotTerms
	Decay float64 `json:"decay"`
}

// Value is the score.
func (s HotScore) Value() float64 { return s.Sum() / s.Decay }

// Score applies the formula to a post of some age.
func (f HotFormula) Score(e Engagement, age Time) HotScore {
	return HotScore{f.Weights.Times(e), math.Pow(float64(max(0, age))/float64(Hour)+f.DecayBase, f.DecayExponent)}
}

// WindowStart is the time of the oldest post that is scored.
func (f HotFormula) WindowStart(now Time) Time { return now - Time(f.WindowHours*float64(Hour)) }
