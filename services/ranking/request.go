// Package ranking picks and orders the posts of For You. It works in memory, and the same model, request and
// config give the same order.
package ranking

import (
	"iter"
	"time"

	"twinfeed/feed"
)

// Viewer is whom a pool is for. Its labels are folded, and its functions may be nil.
type Viewer struct {
	// ID is empty for the pool that guests and fallbacks share.
	ID          string
	Interests   []string
	Region      string
	Communities []string
	Follows     iter.Seq[string]
	IsFollowed  func(string) bool
	// SecondHop is a sample of the users whom followed users follow.
	SecondHop []string
}

// Request asks for a pool.
type Request struct {
	Viewer Viewer
	Now    feed.Time
	Config *Config
	Filter feed.Filter
	Size   int
	// Skip, if set, leaves out posts that the viewer has seen or been given.
	Skip func(postID string, fingerprint uint64) bool
	// Explain names a post to account for.
	Explain string
	// External holds the external recommender's post ids, best first.
	External []string
	// Stopwatch measures sources against their deadlines. Without it they have none.
	Stopwatch func() time.Duration
}

// Result is a ranked pool, before visibility and Spread.
type Result struct {
	Candidates []feed.Candidate
	// Degraded names the sources that failed or ran out of time.
	Degraded []string
	// Defaulted counts, by feature, the candidates that had no value for it.
	Defaulted   map[string]int
	Explanation *Explanation
}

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
