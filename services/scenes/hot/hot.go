// Package hot is the scene of what people engage with now: a scored list, then all other posts, newest first.
package hot

import (
	"context"

	"golang.org/x/sync/singleflight"

	"twinfeed/control/cache"
	"twinfeed/control/counts"
	"twinfeed/feed"
	"twinfeed/internal/turns"
	"twinfeed/internal/wire"
	"twinfeed/readmodels/versions"
	"twinfeed/services/operate/tuning"
	"twinfeed/services/scenes/latest"
	"twinfeed/services/serving/filters"
	"twinfeed/services/serving/paging"
	"twinfeed/services/serving/scene"
	"twinfeed/services/serving/visibility"
	"twinfeed/telemetry"
)

// Store reads the counts that posts are scored by.
type Store interface {
	HotCandidates(ctx context.Context, f feed.HotFormula, sieve *feed.Sieve, leading []string, now feed.Time, limit int) ([]counts.HotCandidate, error)
	Engagements(ctx context.Context, postIDs []string) ([]feed.Engagement, error)
}

// Service builds and serves Hot lists.
type Service struct {
	store    Store
	cache    *cache.Cache
	versions *versions.Store
	latest   *latest.Service
	tuning   *tuning.Service
	clock    feed.Clock
	metrics  *telemetry.Metrics
	builds   singleflight.Group
	scorings *turns.Turns
}

// New builds the service.
func New(store Store, c *cache.Cache, v *versions.Store, l *latest.Service, t *tuning.Service, clock feed.Clock, metrics *telemetry.Metrics) *Service {
	return &Service{store: store, cache: c, versions: v, latest: l, tuning: t, clock: clock, metrics: metrics, scorings: turns.New(scoringsAtOnce)}
}

// Scene describes Hot.
func (h *Service) Scene() *scene.Scene {
	return &scene.Scene{
		Name: feed.Hot, Path: "/api/feed/hot", Guests: true, Shared: true, Stored: true,
		Filters: filters.OfFeeds,
		Policy:  visibility.Policy{Own: []visibility.Rule{visibility.OnlyListed, visibility.WithinFilter, visibility.OnlyRecommendable}},
		Page:    h.page, Explain: h.explain,
		Rebuild: func(ctx context.Context, _ *paging.Request) (string, error) {
			list, err := h.Rebuild(ctx)
			if err != nil {
				return "", err
			}
			return list.ID, nil
		},
	}
}

// hotSource gives the scored list, and then Latest without the posts of that list.
type hotSource struct {
	paging.RankedThenRest
	list     *versions.Version
	fallback bool
}

func (h *Service) source(r *paging.Request, list *versions.Version) *hotSource {
	return &hotSource{list: list, RankedThenRest: paging.RankedThenRest{
		Listed: paging.Listed{List: list.Candidates}, Ranked: list.Members, After: feed.Top,
		OpenRest: func(ctx context.Context, after feed.Position) (*paging.Keyset, error) {
			return h.latest.Source(ctx, r.View, after)
		},
	}}
}

func (h *Service) page(ctx context.Context, r *paging.Request, page *paging.Page) error {
	if r.Cursor != nil {
		return h.resume(ctx, r, page)
	}
	_, err := h.start(ctx, r, false, page)
	if err == nil && len(r.Filter.Categories) > 0 && r.Feed == "" && page.Empty() {
		page.Reset()
		r.Filter.Categories = nil
		_, err = h.start(ctx, r, true, page)
	}
	if page.Empty() {
		page.Condition = feed.NoPosts
	}
	return err
}

// start fills a first page, and returns the list that it is from.
func (h *Service) start(ctx context.Context, r *paging.Request, fallback bool, page *paging.Page) (*versions.Version, error) {
	list, err := h.listFor(ctx, r, new(feed.NewSieve(&r.Filter)), page)
	if err != nil {
		return nil, err
	}
	if err := h.fillFromTop(ctx, r, list, fallback, page); err != nil {
		return nil, err
	}
	narrow, err := h.narrowed(ctx, r, list, page)
	if narrow == nil || err != nil {
		return list, err
	}
	degraded := page.Degraded
	page.Reset()
	page.Degrade(degraded...)
	return narrow, h.fillFromTop(ctx, r, narrow, fallback, page)
}

func (h *Service) fillFromTop(ctx context.Context, r *paging.Request, list *versions.Version, fallback bool, page *paging.Page) error {
	slots, err := paging.NewSlots(ctx, h.cache, r)
	if err != nil {
		return err
	}
	source := h.source(r, list)
	source.fallback = fallback
	return h.fill(ctx, r, source, slots, page)
}

func (h *Service) resume(ctx context.Context, r *paging.Request, page *paging.Page) error {
	cursor := wire.NewReader(r.Cursor)
	id, index, after, fallback, slots := cursor.Text(), int(cursor.Int()), cursor.Position(), cursor.Bool(), paging.ReadSlots(h.cache, &cursor)
	cursor.Moment(&r.Scroll.Start)
	if !cursor.Done() {
		return feed.ErrInvalidCursor
	}
	list, err := h.versions.Get(ctx, "", id)
	if err != nil {
		return err
	}
	if list == nil {
		return feed.ErrCursorExpired
	}
	if fallback {
		r.Filter.Categories = nil
	}
	source := h.source(r, list)
	source.Index, source.After, source.fallback = index, after, fallback
	return h.fill(ctx, r, source, slots, page)
}

func (h *Service) fill(ctx context.Context, r *paging.Request, source *hotSource, slots *paging.Slots, page *paging.Page) error {
	page.Version, page.BuiltAt = source.list.ID, source.list.BuiltAt
	if source.fallback {
		page.Condition = feed.Fallback
	}
	more, err := paging.Fill(ctx, r, source, slots, page)
	if more {
		h.versions.Keep(ctx, source.list, r.Now)
		b := wire.AppendInt(wire.AppendString(make([]byte, 0, 96), source.list.ID), source.Index)
		b = slots.Append(wire.AppendBool(wire.AppendPosition(b, source.After), source.fallback))
		page.Next = wire.AppendMoment(b, r.Scroll.Start)
	}
	return err
}

// explain gives the list's score, with terms that use the counts of now.
func (h *Service) explain(ctx context.Context, r *paging.Request, postID string) (paging.Explanation, error) {
	e, err := paging.Verdict(ctx, r, postID)
	if !e.Shown {
		return e, err
	}
	unsent := paging.NewPage()
	defer unsent.Release()
	list, err := h.start(ctx, r, false, unsent)
	if err != nil {
		return e, err
	}
	terms, err := h.termsOf(ctx, r.Tuned.Hot.Formula(), postID, list.BuiltAt)
	if err != nil {
		return e, err
	}
	e.FeedVersion, e.Sources, e.Ranking = list.ID, []feed.Reason{feed.ReasonLatest}, map[string]feed.HotScore{"terms": terms}
	for _, c := range list.Candidates.All() {
		if c.ID == postID {
			e.Score, e.Sources = float64(c.Score), []feed.Reason{c.Reason}
		}
	}
	slots, err := paging.NewSlots(ctx, h.cache, r)
	if err != nil {
		return e, err
	}
	return e, e.Locate(ctx, r, h.source(r, list), slots, postID)
}
