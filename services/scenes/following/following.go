// Package following serves the Following feed. It is merged at read time from each followed author's timeline, so
// publishing costs the same with ten followers or ten million.
package following

import (
	"context"
	"errors"
	"net/http"
	"slices"

	"twinfeed/control/cache"
	"twinfeed/control/facts"
	"twinfeed/feed"
	"twinfeed/readmodels/versions"
	"twinfeed/services/serving/cursors"
	"twinfeed/services/serving/paging"
	"twinfeed/services/serving/scene"
	"twinfeed/services/serving/visibility"
	"twinfeed/telemetry"
)

// Facts reads timelines and reposts beyond what the cache holds, and keeps markers.
type Facts interface {
	TimelinesBetween(ctx context.Context, authors []string, upper, lower feed.Position, upward bool, limit int) ([]feed.Position, error)
	EarlierThatDay(ctx context.Context, posts []*feed.Post, limit int) ([]int, error)
	FirstOfEachDayBelow(ctx context.Context, authors []string, perDay []int, below feed.Position, limit int) ([]feed.Position, error)
	RepostsBy(ctx context.Context, spans []facts.RepostSpan, authors []string, limit int) ([][]facts.Repost, error)
	Records(ctx context.Context, kind *feed.Kind, keys []feed.Key) ([]*feed.Record, error)
	Write(ctx context.Context, writes []feed.Write) ([]error, error)
}

// Counts reads what catching up ranks by.
type Counts interface {
	Engagements(ctx context.Context, postIDs []string) ([]feed.Engagement, error)
}

// Service serves Following.
type Service struct {
	facts    Facts
	counts   Counts
	cache    *cache.Cache
	versions *versions.Store
	keys     *cache.Value[cursors.Keys]
	metrics  *telemetry.Metrics
	// heads and windows hold, for each viewer, the merged top of their feed and the deeper part that was read last.
	heads   *cache.Derived[*mergedTop]
	windows *cache.Derived[*readAhead]
}

// New builds the service.
func New(f Facts, counts Counts, c *cache.Cache, v *versions.Store, keys *cache.Value[cursors.Keys], metrics *telemetry.Metrics) *Service {
	return &Service{
		facts: f, counts: counts, cache: c, versions: v, keys: keys, metrics: metrics,
		heads:   cache.NewDerived(c, "following-heads", 0.1, func(h *mergedTop) int { return 200 + len(h.Entries) }),
		windows: cache.NewDerived(c, "following-windows", 0.04, func(w *readAhead) int { return 100 + len(w.Entries) }),
	}
}

// Scene describes Following.
func (s *Service) Scene() *scene.Scene {
	return &scene.Scene{
		Name: feed.Following, Path: "/api/feed/following", Stored: true, Consumes: true,
		Filters: []scene.Filter{scene.Language}, Options: []string{"from", "order"},
		Policy: visibility.Policy{
			Own: rules, Open: s.findFloods, Load: s.loadVolumes, Revise: s.groupReposts,
			Prefetch: func(viewer string) { s.cache.PrefetchPointer(feed.Following, viewer) },
		},
		Page: s.page, Status: s.status, Newest: s.newest, Rebuild: s.rebuild, Explain: s.explain,
		Actions: []scene.Action{
			{Method: http.MethodGet, Path: "/marker", Do: s.readMarker},
			{Method: http.MethodPut, Path: "/marker", Do: s.writeMarker},
		},
	}
}

func (s *Service) page(ctx context.Context, r *paging.Request, page *paging.Page) error {
	if r.Cursor == nil {
		return s.firstPage(ctx, r, page)
	}
	c, err := decodeCursor(r.Cursor)
	if err != nil {
		return err
	}
	r.Scroll.Start = c.started
	setSidelined(r.View, c.sidelined)
	merge := s.merge
	if c.direction == down {
		merge = s.mergeInMemory
	}
	head, err := s.mergeHead(ctx, r, merge)
	if errors.Is(err, errBelowHorizon) {
		return s.resume(ctx, r, c, page)
	}
	if err != nil {
		return err
	}
	if err := s.describe(ctx, r, head, c, page); err != nil {
		return err
	}
	switch c.direction {
	case up:
		return s.fillUpward(ctx, r, head, c, page)
	case ranked:
		return s.fillCatchUp(ctx, r, head, c, page)
	default:
		return s.fillDownward(ctx, r, head.Entries, c, page)
	}
}

// describe gives the page its scroll's version, and counts what has come since. The head is nil if it was not merged.
func (s *Service) describe(ctx context.Context, r *paging.Request, head *mergedTop, c cursor, page *paging.Page) (err error) {
	page.Version, page.BuiltAt = c.version, c.builtAt
	if head == nil || head.VersionID != c.version {
		page.NewCount, err = s.newCount(ctx, r, head, c.version)
	}
	if page.NewCount > 0 {
		page.Refresh = paging.NewerAvailable
	}
	return err
}

func (s *Service) fillDownward(ctx context.Context, r *paging.Request, entries feed.List, c cursor, page *paging.Page) error {
	source := s.downward(r, entries, c.after)
	more, err := paging.Fill(ctx, r, source, nil, page)
	if more {
		c.after, c.withinHead = source.After, entries.Below(source.After) < entries.Len()
		page.Next = c.encode()
	}
	return err
}

func (s *Service) fillUpward(ctx context.Context, r *paging.Request, head *mergedTop, c cursor, page *paging.Page) error {
	r.LateEntries, page.HavePrevious = true, true
	source := s.upward(r, head, c.after)
	more, err := paging.Fill(ctx, r, source, nil, page)
	slices.Reverse(page.Items)
	below := c
	below.direction, below.after = down, c.after.JustAbove()
	page.Next = below.encode()
	if more {
		c.after = source.After
		page.Previous = c.encode()
	}
	return err
}
