// Package foryou serves the For You feed from immutable pools, and builds them.
package foryou

import (
	"context"
	"slices"
	"time"

	"golang.org/x/sync/singleflight"

	"twinfeed/control/cache"
	"twinfeed/feed"
	"twinfeed/internal/bounded"
	"twinfeed/internal/turns"
	"twinfeed/readmodels/seen"
	"twinfeed/readmodels/versions"
	"twinfeed/services/ranking"
	"twinfeed/services/scenes/latest"
	"twinfeed/services/serving/filters"
	"twinfeed/services/serving/paging"
	"twinfeed/services/serving/scene"
	"twinfeed/services/serving/visibility"
	"twinfeed/telemetry"
)

// Ranker recalls and scores posts for a viewer.
type Ranker interface {
	Rank(context.Context, ranking.Request) (ranking.Result, error)
}

// Jobs takes requests for new pools.
type Jobs interface {
	RequestRebuild(ctx context.Context, viewer string, delay time.Duration) error
}

// Events takes the impressions of a deployment in which what is served counts as seen.
type Events interface {
	Record(ctx context.Context, events []feed.Event) ([]error, error)
}

// Parts are what the service is made from.
type Parts struct {
	Jobs     Jobs
	Events   Events
	Cache    *cache.Cache
	Versions *versions.Store
	Seen     *seen.Store
	Reader   *scene.Reader
	Latest   *latest.Service
	Ranker   Ranker
	Metrics  *telemetry.Metrics
}

// Service builds and serves For You pools.
type Service struct {
	Parts
	scene *scene.Scene
	// requested holds when each viewer's rebuild was last asked for.
	requested    bounded.Map[feed.Time]
	sharedBuilds singleflight.Group
	// firstBuilds are those that a viewer without a pool waits for.
	firstBuilds *turns.Turns
}

// New builds the service.
func New(p Parts) *Service {
	s := &Service{Parts: p, requested: bounded.ByCount[feed.Time](100_000), firstBuilds: turns.New(firstBuildsAtOnce)}
	s.scene = &scene.Scene{
		Name: feed.ForYou, Path: "/api/feed/for-you", Guests: true, Stored: true, Consumes: true,
		Filters: filters.OfFeeds, Options: []string{interestsOption},
		Policy: visibility.Policy{Own: rules, Prefetch: s.prefetch, Open: s.loadPast},
		Page:   s.page, Status: s.status, Explain: s.explain,
		Rebuild: func(ctx context.Context, r *paging.Request) (string, error) {
			return s.RebuildNow(ctx, r.Viewer, r.Fenced)
		},
	}
	return s
}

// Scene describes For You.
func (s *Service) Scene() *scene.Scene { return s.scene }

func coldStart(r *paging.Request) bool { return pastOf(r.View).Revision == 0 }

func (s *Service) page(ctx context.Context, r *paging.Request, page *paging.Page) error {
	c, source, slots, err := s.open(ctx, r, page)
	if err != nil {
		return err
	}
	page.Version, page.BuiltAt = c.version, c.builtAt
	page.Degrade(source.pool.Degraded...)
	switch {
	case coldStart(r):
		page.Condition = feed.ColdStart
	case c.fallback:
		page.Condition = feed.Fallback
	}
	first := source.pool
	more, err := paging.Fill(ctx, r, source, slots, page)
	if err != nil {
		return err
	}
	page.Left = source.Left()
	page.Degrade(source.pool.Degraded...)
	if more {
		s.Versions.Keep(ctx, source.pool, r.Now)
		page.Next = c.encode(r, source, slots)
	}
	if r.Cursor == nil && page.Empty() {
		if page.Condition, err = s.whyEmpty(ctx, r); err != nil {
			return err
		}
	}
	if r.DryRun {
		return nil
	}
	if err := s.replenish(ctx, r, c, first, source, page); err != nil || r.Passive() {
		return err
	}
	return s.noteServed(ctx, r, page)
}

// replenish has the next active pool built while the viewer is still reading this one.
func (s *Service) replenish(ctx context.Context, r *paging.Request, c cursor, first *versions.Version, source *chain, page *paging.Page) error {
	if r.Viewer == "" {
		return nil
	}
	pointer, err := s.Cache.Pointer(ctx, feed.ForYou, r.Viewer)
	if err != nil {
		return err
	}
	if pointer.VersionID != c.version {
		if r.Cursor != nil && pointer.BuiltAt > c.builtAt {
			page.Refresh = paging.NewerAvailable
		}
		return nil
	}
	watermark := r.Tuned.ForYou.LowWatermark
	switch {
	case page.Condition == feed.HighFilterRate && !page.Truncated:
		_, err = s.requestRebuild(ctx, r, "filter-rate", c.builtAt)
	case first.Candidates.Len() > watermark && (source.pool != first || page.Left <= watermark):
		_, err = s.requestRebuild(ctx, r, "watermark", c.builtAt)
	}
	return page.Excuse(err)
}

func (s *Service) noteServed(ctx context.Context, r *paging.Request, page *paging.Page) error {
	// The version is noted like a post, so that a refresh can tell whether the active one is new to the viewer.
	served := append(make([]uint64, 0, len(page.Items)+1), feed.Fingerprint(page.Version))
	for _, item := range page.Items {
		served = append(served, item.Entry.Post.Fingerprint)
	}
	if err := s.Seen.Serve(ctx, r.Viewer, served, r.Now); err != nil {
		page.Degrade(string(seen.Culprit(err)))
	}
	if !r.Tuned.ForYou.ServedIsSeen || r.Viewer == "" {
		return nil
	}
	impressions := make([]feed.Event, len(page.Items))
	for i, item := range page.Items {
		impressions[i] = feed.Event{UserID: r.Viewer, PostID: item.Entry.Post.ID, Type: feed.Impression, At: r.Now, Variant: r.Tuned.Variant}
	}
	_, err := s.Events.Record(ctx, impressions)
	if feed.IsDown(err, feed.Postgres) {
		page.Degrade(string(feed.Postgres))
		return nil
	}
	return err
}

func (s *Service) whyEmpty(ctx context.Context, r *paging.Request) (feed.Condition, error) {
	source, err := s.Latest.Source(ctx, r.View, feed.Top)
	if err != nil {
		return "", err
	}
	probe := paging.NewPage()
	defer probe.Release()
	if _, err := paging.Fill(ctx, r, source, nil, probe); err != nil {
		return "", err
	}
	if slices.ContainsFunc(probe.Filtered, func(f paging.Filtered) bool { return f.Verdict == alreadySeen || f.Verdict == visibility.Disliked }) {
		return feed.AllSeen, nil
	}
	return feed.NoPosts, nil
}

// status counts the posts of the active pool that the version on screen does not hold.
func (s *Service) status(ctx context.Context, r *paging.Request) (paging.Status, error) {
	page := paging.NewPage()
	defer page.Release()
	pool, err := s.root(ctx, r, &cursor{}, page)
	if err != nil {
		return paging.Status{}, err
	}
	status := paging.Status{ActiveVersion: pool.ID, GeneratedAt: pool.BuiltAt}
	if r.OnScreen == "" || r.OnScreen == pool.ID {
		return status, nil
	}
	old, err := s.Versions.Get(ctx, pool.Viewer, r.OnScreen)
	if err != nil {
		return status, err
	}
	added := slices.DeleteFunc(pool.Candidates.AppendRange(nil, 0, pool.Candidates.Len()), func(c feed.Candidate) bool {
		return old != nil && old.Members().Has(feed.Fingerprint(c.ID))
	})
	status.NewCount, _, err = paging.Count(ctx, r, &paging.Listed{List: feed.Pack(added)}, paging.MaxNewCount)
	return status, err
}
