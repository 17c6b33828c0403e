// Package following serves the Following feed and users' lists. They are merged at read time from the lists of authors
// and topics, so publishing costs the same with ten followers or ten million.
package following

import (
	"context"
	"errors"
	"net/http"
	"slices"

	"twinfeed/control/cache"
	"twinfeed/control/facts"
	"twinfeed/feed"
	"twinfeed/readmodels/seen"
	"twinfeed/readmodels/versions"
	"twinfeed/services/serving/cursors"
	"twinfeed/services/serving/filters"
	"twinfeed/services/serving/paging"
	"twinfeed/services/serving/scene"
	"twinfeed/services/serving/timelines"
	"twinfeed/services/serving/visibility"
	"twinfeed/telemetry"
)

// Facts reads timelines and reposts beyond what the cache holds, and keeps markers.
type Facts interface {
	Lists(ctx context.Context, pairs []string) ([]facts.StoredList, error)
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

// Parts are what the service is made from.
type Parts struct {
	Facts     Facts
	Counts    Counts
	Cache     *cache.Cache
	Timelines *timelines.Reader
	Versions  *versions.Store
	Seen      *seen.Store
	Keys      *cache.Value[cursors.Keys]
	Metrics   *telemetry.Metrics
}

// Service serves Following and lists.
type Service struct {
	Parts
	// heads and windows hold, for each feed of each viewer, its merged top and the deeper part that was read last.
	heads   *cache.Derived[*mergedTop]
	windows *cache.Derived[*readAhead]
	lists   *cache.Table[*list]
}

// New builds the service.
func New(p Parts) *Service {
	return &Service{
		Parts: p, lists: newListTable(p.Cache, p.Facts),
		heads:   cache.NewDerived(p.Cache, "following-heads", 0.09, func(h *mergedTop) int { return 200 + len(h.Entries) }),
		windows: cache.NewDerived(p.Cache, "following-windows", 0.03, func(w *readAhead) int { return 100 + len(w.Entries) }),
	}
}

// Scene describes Following.
func (s *Service) Scene() *scene.Scene {
	return &scene.Scene{
		Name: feed.Following, Path: "/api/feed/following", Stored: true, Consumes: true,
		Filters: filters.OfFeeds, Options: []string{"from", "order"},
		Policy: visibility.Policy{
			Own: rules, Open: s.findFloods, Load: s.loadVolumes, Revise: s.revise,
			Prefetch: func(viewer string) { s.Cache.PrefetchPointer(feed.Following, viewer) },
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
	merge := s.Timelines.Merge
	if c.direction == down {
		merge = s.Timelines.InMemory
	}
	head, err := s.mergeHead(ctx, r, merge)
	if errors.Is(err, timelines.ErrBelowHorizon) {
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
		return s.fillDownward(ctx, r, head.Top, c, page)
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

func (s *Service) fillDownward(ctx context.Context, r *paging.Request, top timelines.Top, c cursor, page *paging.Page) error {
	source := s.downward(r, top, c.after)
	more, err := paging.Fill(ctx, r, source, nil, page)
	if more {
		c.after, c.withinHead = source.After, top.Entries.Below(source.After) < top.Entries.Len()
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
