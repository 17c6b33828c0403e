// Package timelines merges the lists of authors and topics when they are read, for Following, users' lists and profiles.
package timelines

import (
	"context"
	"errors"
	"slices"
	"sync/atomic"

	"twinfeed/control/cache"
	"twinfeed/control/changelog"
	"twinfeed/control/facts"
	"twinfeed/feed"
	"twinfeed/internal/turns"
	"twinfeed/services/serving/visibility"
)

// maxLongTops bounds the topics of which one merge has the long top cached. Beyond it, one query is cheaper.
const maxLongTops = 20

// Store reads what the cache does not hold.
type Store interface {
	MergeTimelines(ctx context.Context, authors []string, span facts.Span) ([]feed.Position, error)
	MergePinned(ctx context.Context, authors []string, span facts.Span) ([]feed.Position, error)
	MergeTopics(ctx context.Context, topics []string, span facts.Span) ([]feed.Position, error)
	MergeChannels(ctx context.Context, authors, channels []string, viewer string, now feed.Time, span facts.Span) ([]feed.Position, error)
	Passing(ctx context.Context, entries []feed.Position, n *facts.Narrowing) ([]feed.Position, error)
}

// Routes are the ways into a merged feed.
type Routes struct{ Authors, Topics cache.Followed }

// Reader merges.
type Reader struct {
	store Store
	cache *cache.Cache
	// Sifts are the turns for long reads, which leave most connections to the short ones.
	Sifts *turns.Turns
	// retags counts the changes to reposted posts, which can alter any filtered list.
	retags atomic.Uint64
}

// New builds the reader.
func New(store Store, c *cache.Cache) *Reader {
	const siftsAtOnce = 4
	t := &Reader{store: store, cache: c, Sifts: turns.New(siftsAtOnce)}
	c.OnKey(changelog.RetaggedKey, func() { t.retags.Add(1) })
	return t
}

// ErrBelowHorizon says that a merge needs more of its lists than is in memory.
var ErrBelowHorizon = errors.New("the entries lie below those in memory")

// Merger gives the entries of a span. Fewer than its limit are all that there are.
type Merger func(ctx context.Context, routes Routes, span facts.Span) ([]feed.Position, error)

// InMemory is a Merger for downward spans. With ErrBelowHorizon it returns the entries that it found.
func (t *Reader) InMemory(ctx context.Context, routes Routes, span facts.Span) (entries []feed.Position, err error) {
	var lists []feed.List
	floor := feed.Bottom
	if len(routes.Authors.Hashes) > 0 {
		lists, floor, err = t.cache.Recent.Timelines(ctx, routes.Authors)
	}
	if err == nil && len(routes.Topics.Hashes) > 0 {
		lists, floor, err = t.withTopics(ctx, lists, floor, routes.Topics, span)
	}
	if err != nil {
		return nil, err
	}
	if !floor.Above(span.Lower) {
		return MergeLists(lists, span.Upper, span.Lower.JustAbove(), span.Limit), nil
	}
	entries = MergeLists(lists, span.Upper, floor, span.Limit)
	if len(entries) < span.Limit {
		return entries, ErrBelowHorizon
	}
	return entries, nil
}

// withTopics adds each topic's short top, and the long one of those few that the merge gets to the end of.
func (t *Reader) withTopics(ctx context.Context, lists []feed.List, floor feed.Position, topics cache.Followed, span facts.Span) ([]feed.List, feed.Position, error) {
	first := len(lists)
	lists = append(lists, make([]feed.List, len(topics.Hashes))...)
	tops := lists[first:]
	if err := t.cache.TopicTops.Each(ctx, len(tops), topics.Name, func(i int, top feed.List) { tops[i] = top }); err != nil {
		return nil, floor, err
	}
	reach := span.Lower
	if merged := MergeLists(lists, span.Upper, feed.Bottom, span.Limit); len(merged) == span.Limit {
		reach = merged[len(merged)-1]
	}
	// The whole list may go on below the end of a top that is full.
	endOf := func(top feed.List, full int) feed.Position {
		if top.Len() < full {
			return feed.Bottom
		}
		return top.Position(full - 1)
	}
	ends := make([]feed.Position, len(tops))
	var busy []int
	for i, top := range tops {
		ends[i] = endOf(top, cache.TopicTopLength)
		if ends[i].Above(reach) {
			busy = append(busy, i)
		}
	}
	if len(busy) > maxLongTops {
		busy = nil
	}
	err := t.cache.Latest.Each(ctx, len(busy), func(j int) string { return topics.Name(busy[j]) }, func(j int, top feed.List) {
		tops[busy[j]], ends[busy[j]] = top, endOf(top, cache.LatestLength)
	})
	return lists, slices.MinFunc(slices.Concat(ends, []feed.Position{floor}), feed.Position.Compare), err
}

// Merge is a Merger that reads from Postgres what is not in memory.
func (t *Reader) Merge(ctx context.Context, routes Routes, span facts.Span) (entries []feed.Position, err error) {
	if !span.Upward {
		entries, err = t.InMemory(ctx, routes, span)
		if !errors.Is(err, ErrBelowHorizon) {
			return entries, err
		}
	}
	if len(entries) > 0 {
		span.Upper, span.Limit = entries[len(entries)-1], span.Limit-len(entries)
	}
	ofAuthors, err := t.store.MergeTimelines(ctx, routes.Authors.Names(), span)
	if err != nil {
		return nil, err
	}
	ofTopics, err := t.store.MergeTopics(ctx, routes.Topics.Names(), span)
	return append(entries, span.Join(ofAuthors, ofTopics)...), err
}

// MergerFor picks the narrowest index that has all that the view's filter takes.
func (t *Reader) MergerFor(v *visibility.View) Merger {
	switch channels := v.Filter.Channels; {
	case v.Filter.Pinned:
		return func(ctx context.Context, routes Routes, span facts.Span) ([]feed.Position, error) {
			return t.store.MergePinned(ctx, routes.Authors.Names(), span)
		}
	case len(channels) > 0:
		return func(ctx context.Context, routes Routes, span facts.Span) ([]feed.Position, error) {
			ofAuthors, err := t.store.MergeChannels(ctx, routes.Authors.Names(), channels, v.Viewer, v.Now, span)
			if err != nil {
				return nil, err
			}
			ofTopics, err := t.Merge(ctx, Routes{Topics: cache.Named(feed.InChannels(channels, routes.Topics.Names()))}, span)
			return span.Join(ofAuthors, ofTopics), err
		}
	default:
		return t.Merge
	}
}
