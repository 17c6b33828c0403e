// Package ranking picks and orders the posts of For You. It works in memory, and the same model, request and
// config give the same order.
//
// This package joins the stages, and is what serving sees. Below it, model holds posts and what users did with them,
// recall finds candidates, and score orders them. Above it, train learns the weights, and learning keeps a process's
// model in step with Postgres.
package ranking

import (
	"context"
	"sync"

	"twinfeed/feed"
	"twinfeed/services/ranking/model"
	"twinfeed/services/ranking/recall"
	"twinfeed/services/ranking/score"
)

// pipeline lists the stages in the order in which they run. Visibility and Spread follow, in the caller.
var pipeline = struct {
	sources     recall.Sources
	features    score.Features
	constraints score.Constraints
}{
	sources: recall.Sources{
		recall.Following,
		recall.External,
		recall.Interests,
		recall.Community,
		recall.Network,
		recall.Peers,
		recall.Similar,
		recall.Sequence,
		recall.Factors,
		recall.Embeddings,
		recall.Related,
		recall.Local,
		recall.Trending,
		recall.Latest,
		recall.Fresh,
		recall.Outside,
	},
	features: score.Features{
		// How recent the post is.
		score.Age, score.Freshness, score.JustPublished, score.ThisWeek, score.NewerPosts, score.EngagementsSince, score.Idle,
		// How popular it is.
		score.Pulse15m, score.Pulse1h, score.Pulse4h, score.Pulse1d, score.Pulse7d, score.Pulse60d,
		score.Engagers, score.Hot, score.HotShare, score.AuthorDraw, score.Untouched,
		// What came of its impressions.
		score.Rate, score.Rate1d, score.Rate1h, score.Shown, score.Shown1d, score.Shown1h,
		score.ApprovalRate, score.RejectionRate, score.WatchRate, score.Quality, score.AuthorRate, score.LabelRate,
		// How it suits the viewer.
		score.Peers, score.Similar, score.SimilarNiche, score.Sequence, score.Factors, score.RecentFactors, score.FactorCosine,
		score.Embedding, score.RecentEmbedding, score.LabelOutcomes, score.TermOutcomes, score.AuthorOutcomes, score.FactorOutcomes,
		score.Interest, score.Terms, score.Author, score.Swiped,
		score.SinceVisit, score.ActiveSinceVisit, score.AgeHabit, score.CrowdHabit, score.AgeActivity, score.AgeAway, score.IdleHabit,
		// Policy, which is not learned.
		score.Followed, score.Chosen, score.Source, score.Completeness, score.Exploration,
		score.Aversion, score.Risk, score.Repetition,
	},
	constraints: score.Constraints{
		Floors:   []func(*score.Scorer) []score.Floor{score.ExplorationFloor, score.SessionFloors, score.StreakFloors, score.ChosenInterestsFloor},
		Ceilings: score.ShowLessCeilings,
	},
}

// Features lists the pipeline's features, in the order of candidates' values and of weights.
func Features() score.Features { return pipeline.features }

// Fetcher does the I/O of the pipeline's sources. A process has one.
type Fetcher struct{ sources *recall.Fetcher }

// NewFetcher prepares the sources that do I/O.
func NewFetcher(d recall.Dependencies) Fetcher { return Fetcher{pipeline.sources.Connect(d)} }

// Fetch gets what belongs in req.Fetched, and names the sources that failed. load must put posts into the model.
func (f Fetcher) Fetch(ctx context.Context, req *Request, load func(context.Context, []string) error) (fetched recall.Fetched, failed []string) {
	forRecall := req.forRecall()
	return f.sources.Fetch(ctx, &forRecall, load)
}

// Build is the working memory of one run of the pipeline.
type Build struct {
	Search recall.Search
	Scorer score.Scorer
}

var builds = sync.Pool{New: func() any { return new(Build) }}

// NewBuild runs the stages that need no weights: profile, recall and features. The caller releases the build.
func NewBuild(m *model.Model, req *Request) *Build {
	return newBuild(m, req, pipeline.sources)
}

// NewBareBuild recalls nothing. Its scorer describes the posts that it is given.
func NewBareBuild(m *model.Model, req *Request) *Build { return newBuild(m, req, nil) }

func newBuild(m *model.Model, req *Request, sources recall.Sources) *Build {
	b, _ := builds.Get().(*Build)
	b.Search.Prepare(m, req.forRecall())
	b.Search.Run(sources)
	b.Scorer.Describe(&b.Search, pipeline.features)
	return b
}

// Pool runs the stages that need weights: score, then floors and ceilings. Training calls it with several.
func (b *Build) Pool(w score.Weights) []*score.Candidate {
	b.Scorer.Order(w)
	return b.Scorer.Arrange(pipeline.constraints, b.Search.Size)
}

// Release gives the build's memory, with its candidates, to the next one.
func (b *Build) Release() {
	b.Search.Release()
	b.Scorer.Release()
	builds.Put(b)
}

// Rank runs the whole pipeline. It does no I/O.
func Rank(m *model.Model, req Request, trained score.Trained) Result {
	b := NewBuild(m, &req)
	defer b.Release()
	w := req.Config.PoolWeights(trained)
	pool := b.Pool(w)

	result := Result{Candidates: make([]feed.Candidate, len(pool)), Degraded: b.Search.Late, Defaulted: b.Scorer.Defaults()}
	for i, c := range pool {
		reason, reasons := pipeline.sources.Reasons(c.Sources)
		if c.Placement == score.PlacedToExplore {
			reason = feed.ReasonExploration
		}
		id := m.PostID(c.Post)
		result.Candidates[i] = feed.Candidate{
			At: m.Post(c.Post).Published, ID: id,
			Score: float32(c.Score), Reason: reason, Reasons: reasons, Tag: feed.RefTo(id, m.ValueOf(c.Label)),
		}
	}
	if req.Explain != "" {
		result.Explanation = b.explain(w, pool)
	}
	return result
}
