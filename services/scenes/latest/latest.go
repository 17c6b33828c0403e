// Package latest is the scene of the newest posts. With a filter it is the timeline of a profile, a tag or a community.
package latest

import (
	"context"

	"twinfeed/control/cache"
	"twinfeed/control/facts"
	"twinfeed/feed"
	"twinfeed/services/serving/filters"
	"twinfeed/services/serving/paging"
	"twinfeed/services/serving/scene"
	"twinfeed/services/serving/timelines"
	"twinfeed/services/serving/visibility"
)

// Store reads on below what the cache holds.
type Store interface {
	LatestBelow(ctx context.Context, topic string, below feed.Position, limit int) ([]feed.Position, error)
	SiftBelow(ctx context.Context, viewer string, sieve *feed.Sieve, leading []string, below feed.Position, limit int) (found []feed.Position, cut bool, err error)
}

// Service lists the newest posts, also for the scenes that end with them.
type Service struct {
	store     Store
	cache     *cache.Cache
	timelines *timelines.Reader
	tabs      *cache.Derived[*tab]
}

// New builds the service.
func New(store Store, c *cache.Cache, t *timelines.Reader) *Service {
	return &Service{store: store, cache: c, timelines: t, tabs: cache.NewDerived(c, "profile-tabs", 0.01, (*tab).bytes)}
}

// Scene describes Latest.
func (l *Service) Scene() *scene.Scene {
	return &scene.Scene{
		Name: feed.Latest, Path: "/api/feed/latest", Guests: true, Shared: true, Filters: filters.OfLatest,
		Policy: visibility.Policy{Own: []visibility.Rule{visibility.OnlyListed, visibility.WithinFilter}},
		Page:   l.page,
	}
}

func (l *Service) page(ctx context.Context, r *paging.Request, page *paging.Page) error {
	return paging.FillByTime(ctx, r, page, feed.Top, func(after feed.Position) (*paging.Keyset, error) { return l.Source(ctx, r.View, after) })
}

// Source lists the posts below a position. It leaves out much that the view would hide, and the rules decide on the rest.
// Its Peek may answer paging.ErrSpent.
func (l *Service) Source(ctx context.Context, view *visibility.View, after feed.Position) (*paging.Keyset, error) {
	if view.Filter.Author != "" {
		return l.profile(ctx, view, after)
	}
	below := &sifter{Service: l, view: view, sieve: feed.NewSieve(&view.Filter)}
	top, err := l.top(ctx, &below.sieve, after)
	if !top.Complete && top.Entries.Below(after) < top.Entries.Len() {
		below.top = top.Entries
	}
	below.sieve.RequireLanguages(&view.Filter, view.Languages())
	return &paging.Keyset{After: after, Reason: feed.ReasonLatest, Top: top.Entries, Whole: top.Complete, Read: below.read}, err
}

// top is the cached start of the rarest group of topics. For a group of several, it starts at the position.
func (l *Service) top(ctx context.Context, sieve *feed.Sieve, after feed.Position) (timelines.Top, error) {
	leading, err := l.Rarest(ctx, sieve)
	if err != nil {
		return timelines.Top{}, err
	}
	if len(leading) <= 1 {
		list, err := l.cache.Latest.Get(ctx, firstOrAll(leading))
		return timelines.Top{Entries: list, Complete: list.Len() < cache.LatestLength}, err
	}
	entries, err := l.timelines.Merge(ctx, timelines.Routes{Topics: cache.Named(leading)}, facts.Span{Upper: after, Lower: feed.Bottom, Limit: paging.SampleSize})
	return timelines.Top{Entries: feed.PackPositions(entries), Complete: len(entries) < paging.SampleSize}, err
}

// Unknown reports whether the filter asks for a tag, a channel or the like that no post has.
func (l *Service) Unknown(ctx context.Context, filter *feed.Filter) (bool, error) {
	if !filter.Narrows() {
		return false, nil
	}
	top, err := l.top(ctx, new(feed.NewSieve(filter)), feed.Top)
	return err == nil && top.Entries.Len() == 0, err
}
