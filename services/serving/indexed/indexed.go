// Package indexed pages through what belongs to one post or one user, such as its replies or their followers.
package indexed

import (
	"context"

	"twinfeed/control/cache"
	"twinfeed/control/changelog"
	"twinfeed/control/lists"
	"twinfeed/feed"
	"twinfeed/services/serving/paging"
	"twinfeed/services/serving/visibility"
)

// topLength covers two pages, and what the rules leave out of them.
const topLength = 48

// Store reads the lists.
type Store interface {
	Tops(ctx context.Context, names []string, limit int) ([]feed.List, error)
	After(ctx context.Context, x *lists.Index, owner string, after feed.Position, limit int, hiddenAuthors []string) ([]feed.Position, error)
}

// Lists keeps the top of each list in the cache.
type Lists struct {
	store Store
	tops  *cache.Table[feed.List]
}

// New builds the lists.
func New(store Store, c *cache.Cache) *Lists {
	tops := cache.NewTable(c, "list-tops", 0.015, func(top feed.List) int { return len(top) }, func(ctx context.Context, names []string) ([]feed.List, error) {
		return store.Tops(ctx, names, topLength)
	})
	c.OnTopic(changelog.Top, tops.Evict)
	c.OnTopic(changelog.Reactions, func(user string) {
		tops.Evict(lists.Likes.Name(user))
		tops.Evict(lists.Collects.Name(user))
	})
	c.OnTopic(changelog.Follow, func(pair string) {
		target, follower := changelog.SplitPair(pair)
		tops.Evict(lists.Followers.Name(target))
		tops.Evict(lists.Followed.Name(follower))
	})
	return &Lists{store: store, tops: tops}
}

// Prefetch starts to load a list's top, beside the check that the viewer may read it.
func (l *Lists) Prefetch(x *lists.Index, owner string) { l.tops.Prefetch(x.Name(owner)) }

// Source lists the entries beyond a position. Below the top of a list of posts, it learns which authors are hidden from
// the viewer, so that a muted bot's replies cost no pages.
func (l *Lists) Source(ctx context.Context, v *visibility.View, x *lists.Index, owner string, after feed.Position) (*paging.Keyset, error) {
	top, err := l.tops.Get(ctx, x.Name(owner))
	var sieve feed.Sieve
	var sample []feed.Candidate
	read := func(ctx context.Context, after feed.Position, n int) ([]feed.Position, error) {
		judged, err := v.Judge(ctx, sample)
		if err != nil {
			return nil, err
		}
		v.Learn(&sieve, judged, 1)
		found, err := l.store.After(ctx, x, owner, after, n, sieve.HiddenAuthors)
		if x.OfPosts {
			sample = paging.Sample(found)
		}
		return found, err
	}
	return &paging.Keyset{After: after, Top: top, Whole: top.Len() < topLength, OldestFirst: x.OldestFirst, Read: read, Reason: feed.ReasonLatest}, err
}

// Fill serves a list whose entries are posts.
func (l *Lists) Fill(ctx context.Context, r *paging.Request, page *paging.Page, x *lists.Index, owner string, reason feed.Reason) error {
	return paging.FillByTime(ctx, r, page, x.Start(), func(after feed.Position) (*paging.Keyset, error) {
		source, err := l.Source(ctx, r.View, x, owner, after)
		source.Reason = reason
		return source, err
	})
}
