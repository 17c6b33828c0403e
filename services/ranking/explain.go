package ranking

import (
	"slices"

	"twinfeed/services/ranking/model"
	"twinfeed/services/ranking/score"
)

// Outcome says how far a post came in the pipeline.
type Outcome string

// The outcomes.
const (
	Ranked        Outcome = "RANKED"
	RankedTooLow  Outcome = "RANKED_TOO_LOW"
	CutByQuota    Outcome = "CUT_BY_QUOTA"
	NeverRecalled Outcome = "NEVER_RECALLED"
	// Excluded posts are the viewer's own, seen, engaged with, outside the filter or not for recommending.
	Excluded Outcome = "EXCLUDED"
	// NotInModel posts are unknown, or too old and quiet to be held in memory.
	NotInModel Outcome = "NOT_IN_MODEL"
)

// Explanation accounts for one post. A post that was not recalled has the score that it would have had.
type Explanation struct {
	Outcome Outcome `json:"outcome"`
	// Sources recalled the post; those in CutBy would have with a larger quota.
	Sources []string `json:"sources"`
	CutBy   []string `json:"cutBy,omitempty"`
	Terms   []Term   `json:"terms"`
	Score   float64  `json:"score"`
	// Rank counts from 1, and is 0 for a post outside the pool.
	Rank int `json:"rank,omitzero"`
	// Placement names the rule that gave the post its place, when its score alone did not.
	Placement  string `json:"placement,omitzero"`
	Candidates int    `json:"candidates"`
}

// Term is one feature's part in a score.
type Term struct {
	Feature      string  `json:"feature"`
	Version      int     `json:"version"`
	Value        float64 `json:"value"`
	Weight       float64 `json:"weight"`
	Contribution float64 `json:"contribution"`
	Defaulted    bool    `json:"defaulted,omitzero"`
}

func (b *Build) explain(w score.Weights, pool []*score.Candidate) *Explanation {
	search, candidates := &b.Search, b.Scorer.Candidates
	post := search.Explained
	e := &Explanation{Candidates: len(candidates)}
	if search.Model.Post(post).Author == model.None {
		e.Outcome = NotInModel
		return e
	}
	var c *score.Candidate
	if i := slices.IndexFunc(candidates, func(c score.Candidate) bool { return c.Post == post }); i >= 0 {
		c = &candidates[i]
	} else {
		c = b.Scorer.DescribeOther(post)
	}
	e.Rank, e.Placement = slices.Index(pool, c)+1, c.Placement
	switch {
	case e.Rank > 0:
		e.Outcome = Ranked
	case c.Sources != 0:
		e.Outcome = RankedTooLow
	case search.Excluded(post):
		e.Outcome = Excluded
	case search.CutBy != 0:
		e.Outcome = CutByQuota
	default:
		e.Outcome = NeverRecalled
	}
	e.Sources = pipeline.sources.Names(c.Sources)
	e.CutBy = pipeline.sources.Names(search.CutBy &^ c.Sources)
	e.Terms, e.Score = termsOf(c, w), w.Score(c.Values)
	return e
}

func termsOf(c *score.Candidate, w score.Weights) []Term {
	terms := make([]Term, len(w))
	for k, feature := range pipeline.features {
		value := float64(c.Values[k])
		terms[k] = Term{Feature: feature.Name, Version: feature.Version, Value: value, Weight: w[k], Contribution: w[k] * value, Defaulted: c.Defaulted[k]}
	}
	return terms
}
