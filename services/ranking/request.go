package ranking

import (
	"time"

	"twinfeed/feed"
	"twinfeed/services/ranking/model"
	"twinfeed/services/ranking/recall"
)

// Viewer is whom a pool is for.
type Viewer = recall.Viewer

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
	// Fetched holds what a Fetcher got for this request.
	Fetched recall.Fetched
	// Stopwatch measures sources against their deadlines. Without it they have none.
	Stopwatch func() time.Duration
	// Discreet leaves out what only a few other users did, for a caller who could read it from the scores.
	Discreet bool
	// LongTerm, if set, is the viewer's taste from before the model's window.
	LongTerm *model.LongTerm
	// like is a post that stands in for the viewer's taste.
	like *feed.Post
}

func (r *Request) forRecall() recall.Request {
	cfg := r.Config
	return recall.Request{
		Viewer: r.Viewer, Now: r.Now, Filter: r.Filter, Size: r.Size, Skip: r.Skip, Explain: r.Explain, Fetched: r.Fetched, Stopwatch: r.Stopwatch,
		Discreet: r.Discreet, LongTerm: r.LongTerm, Like: r.like,
		Budgets: &cfg.Recall, External: &cfg.External, Exploration: &cfg.Exploration, Actions: &cfg.Actions, Taste: &cfg.Taste,
	}
}

// ProfileRequest asks for the viewer's profile, without the interests that they named.
func (r *Request) ProfileRequest(m *model.Model) *model.ProfileRequest {
	return &model.ProfileRequest{User: m.FindUser(r.Viewer.ID), LongTerm: r.LongTerm, Actions: &r.Config.Actions, Taste: &r.Config.Taste, Now: r.Now}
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
