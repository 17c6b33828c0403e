package foryou

import (
	"context"
	"errors"
	"fmt"
	"math"
	"slices"

	"twinfeed/control/cache"
	"twinfeed/feed"
	"twinfeed/internal/hashset"
	"twinfeed/services/ranking"
	"twinfeed/services/serving/paging"
	"twinfeed/services/serving/viewers"
	"twinfeed/services/serving/visibility"
)

const (
	topUpBatch = 512
	// Passing over a post that was seen costs far less than judging one, so a top-up may do that many more times.
	passedPerJudged = 8
	// The second hop is a sample: this many follows of each of this many follows.
	firstHopSample, secondHopSample = 8, 24
)

// plan describes one pool.
type plan struct {
	size int
	// kept starts the pool, before any ranking; excluded stays out of it.
	kept     []feed.Candidate
	excluded hashset.Set
	// previous is the end of the pool before this one, and resume is how far down Latest earlier pools have read.
	previous []feed.Candidate
	resume   feed.Position
	// atLeast is the length below which kept is filled up.
	atLeast int
}

// composition is a pool in the making. It holds only posts that the viewer may see now.
type composition struct {
	*paging.Request
	plan
	items []*visibility.Item
	taken map[uint64]bool
	// hidden has the communities and authors that a first ranking brought in vain.
	hidden feed.Sieve
}

func (c *composition) skips(_ string, post uint64) bool {
	return c.excluded.Has(post) || c.Stances.On(post)&(feed.Engaged|feed.Disliked) != 0 || pastOf(c.View).seen.Has(post, c.Now)
}

// take adds the candidates that pass until the pool is full, and returns how many it examined.
func (c *composition) take(ctx context.Context, candidates []feed.Candidate) (int, error) {
	items, err := c.Judge(ctx, candidates)
	return c.takeJudged(items), err
}

func (c *composition) takeJudged(items []visibility.Item) (examined int) {
	for i := range items {
		if len(c.items) == c.size {
			return i
		}
		if item := &items[i]; item.Verdict == "" && !c.taken[item.Entry.Post.Fingerprint] && !c.excluded.Has(item.Entry.Post.Fingerprint) {
			c.taken[item.Entry.Post.Fingerprint] = true
			c.items = append(c.items, item)
		}
	}
	return len(items)
}

// compose ranks, drops what the viewer may not see, tops up from Latest, and spreads authors and categories.
func (s *Service) compose(ctx context.Context, r *paging.Request, p plan) (pool feed.Version, err error) {
	pool = feed.Version{Viewer: r.Owner(), Scene: feed.ForYou, BuiltAt: r.Now, Resume: p.resume}
	c := &composition{Request: r, plan: p, taken: make(map[uint64]bool, p.size)}
	if _, err := c.take(ctx, p.kept); err != nil {
		return pool, err
	}
	if p.kept == nil || len(c.items) < p.atLeast {
		ranked, judged, err := s.rankVisible(ctx, c, "")
		if err != nil {
			return pool, err
		}
		pool.Degraded = ranked.Degraded
		c.takeJudged(judged)
		if err := s.topUp(ctx, c, &pool); err != nil {
			return pool, err
		}
	}
	if err := c.spread(ctx); err != nil {
		return pool, err
	}
	candidates := make([]feed.Candidate, len(c.items))
	for i, item := range c.items {
		candidates[i] = item.Candidate
	}
	if err := validate(candidates, p.size); err != nil {
		return pool, err
	}
	// The order says all that times and scores would, and they are half of a pool's size.
	for i := range candidates {
		candidates[i].At, candidates[i].Score = 0, 0
	}
	pool.Candidates = feed.Pack(candidates)
	return pool, nil
}

// rankVisible ranks and judges, and does so once more if most posts were hidden for their communities or authors.
// The model knows of neither until it is told.
func (s *Service) rankVisible(ctx context.Context, c *composition, explain string) (ranked ranking.Result, judged []visibility.Item, err error) {
	const leastByAuthor = 8
	for {
		ranked, err = s.rank(ctx, c, explain)
		if err == nil {
			judged, err = c.Judge(ctx, ranked.Candidates)
		}
		if err != nil || c.hidden.Hides() || !mostlyHidden(judged) {
			return ranked, judged, err
		}
		c.Learn(&c.hidden, judged, leastByAuthor)
		if !c.hidden.Hides() {
			return ranked, judged, nil
		}
	}
}

func mostlyHidden(judged []visibility.Item) bool {
	hidden := 0
	for i := range judged {
		if judged[i].Verdict != "" {
			hidden++
		}
	}
	return 2*hidden > len(judged)
}

func (s *Service) rank(ctx context.Context, c *composition, explain string) (ranking.Result, error) {
	viewer, err := s.describe(ctx, c.Request)
	if err != nil {
		return ranking.Result{}, err
	}
	viewer.ClosedCommunities, viewer.HiddenAuthors = c.hidden.Closed, c.hidden.HiddenAuthors
	result, err := s.Ranker.Rank(ctx, ranking.Request{
		Viewer: viewer, Now: c.Now, Config: &c.Tuned.Ranking, Filter: c.Filter, Skip: c.skips, Explain: explain,
		// Some will turn out to be hidden from this viewer.
		Size: c.size + c.size/8,
	})
	for _, source := range result.Degraded {
		s.Metrics.RecallFailure(source)
	}
	for feature, n := range result.Defaulted {
		s.Metrics.FeatureDefaults(feature, n)
	}
	return result, err
}

// topUp is why For You does not end while a post is left: what ranking does not recall comes in order of time.
func (s *Service) topUp(ctx context.Context, c *composition, pool *feed.Version) error {
	if len(c.items) == c.size {
		return nil
	}
	source, err := s.Latest.Source(ctx, c.View, c.resume)
	if err != nil {
		return err
	}
	for budget := passedPerJudged * c.Tuned.Paging.ScanBudget; budget > 0 && len(c.items) < c.size; pool.Resume = source.After {
		batch, err := source.Peek(ctx, nil, topUpBatch)
		if errors.Is(err, paging.ErrSpent) {
			return nil
		}
		if err != nil || len(batch) == 0 {
			pool.Complete = err == nil
			return err
		}
		fresh := slices.DeleteFunc(slices.Clone(batch), func(candidate feed.Candidate) bool {
			post := feed.Fingerprint(candidate.ID)
			return c.taken[post] || c.skips(candidate.ID, post)
		})
		examined, err := c.take(ctx, fresh)
		if err != nil {
			return err
		}
		if examined < len(fresh) {
			batch = fresh[:examined]
		}
		source.Pass(batch)
		budget -= len(batch) + passedPerJudged*examined
	}
	return nil
}

func (c *composition) spread(ctx context.Context) error {
	previous, err := c.Judge(ctx, c.previous)
	var before []*visibility.Item
	for i := range previous {
		if previous[i].Entry.Post != nil {
			before = append(before, &previous[i])
		}
	}
	ranking.Spread(c.items, before,
		func(item *visibility.Item) string { return item.Entry.Post.AuthorID },
		func(item *visibility.Item) string { return item.Entry.Post.CategoryLabel })
	return err
}

// validate is the last check before a pool can become active.
func validate(candidates []feed.Candidate, size int) error {
	posts := make([]uint64, len(candidates))
	for i, c := range candidates {
		if score := float64(c.Score); math.IsNaN(score) || math.IsInf(score, 0) {
			return fmt.Errorf("the pool gives post %q the score %v", c.ID, score)
		}
		posts[i] = feed.Fingerprint(c.ID)
	}
	if distinct := len(hashset.Of(posts)); distinct != len(candidates) || distinct > size {
		return fmt.Errorf("the pool has %d candidates, %d of them distinct, for %d places", len(candidates), distinct, size)
	}
	return nil
}

// describe adds the viewer's follows, and a sample of theirs.
func (s *Service) describe(ctx context.Context, r *paging.Request) (ranking.Viewer, error) {
	viewer, follows := viewers.Describe(r.View), &r.Relations.Follows
	viewer.Follows = func(yield func(string) bool) {
		for i := range follows.Hashes {
			if name := follows.Name(i); name != r.Viewer && !yield(name) {
				return
			}
		}
	}
	if len(r.Interests) > 0 {
		viewer.Interests = r.Interests
	}
	salt := viewers.DailySalt(r.View)
	firstHop := follows.Sample(salt, firstHopSample, func(name string) bool { return name != r.Viewer })
	err := s.Cache.Relations.Each(ctx, len(firstHop), func(i int) string { return firstHop[i] }, func(_ int, theirs *cache.Relations) {
		viewer.SecondHop = append(viewer.SecondHop, theirs.Follows.Sample(salt, secondHopSample, func(name string) bool {
			return !follows.Hashes.Has(cache.Hash(name))
		})...)
	})
	slices.Sort(viewer.SecondHop)
	return viewer, err
}
