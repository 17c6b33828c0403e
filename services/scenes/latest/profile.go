package latest

import (
	"context"

	"twinfeed/control/cache"
	"twinfeed/control/facts"
	"twinfeed/feed"
	"twinfeed/services/serving/paging"
	"twinfeed/services/serving/timelines"
	"twinfeed/services/serving/visibility"
)

// tab is the top of a filtered profile. All viewers but its author share it.
type tab struct {
	timelines.Top
	moment timelines.Moment
}

func (t *tab) bytes() int { return 64 + len(t.Entries) }

// profile is the source of one author's posts, replies and reposts.
func (l *Service) profile(ctx context.Context, v *visibility.View, after feed.Position) (*paging.Keyset, error) {
	routes := timelines.Routes{Authors: cache.Named([]string{v.Filter.Author})}
	read := func(ctx context.Context, after feed.Position, n int) ([]feed.Position, error) {
		return l.timelines.MergerFor(v)(ctx, routes, facts.Span{Upper: after, Lower: feed.Bottom, Limit: n})
	}
	top, err := l.topOfProfile(ctx, v, routes, read)
	source := &paging.Keyset{After: after, Reason: feed.ReasonLatest, Top: top.Entries, Whole: top.Complete}
	source.Read = l.timelines.SiftingWhenSparse(v, read, read)
	return source, err
}

func (l *Service) topOfProfile(ctx context.Context, v *visibility.View, routes timelines.Routes, read timelines.ReadFunc) (timelines.Top, error) {
	if !v.Filter.Narrows() {
		list, err := l.cache.Timelines.Get(ctx, v.Filter.Author)
		return timelines.Top{Entries: list, Complete: list.Len() < cache.TimelineLength}, err
	}
	key, now := v.Filter.Key(), l.timelines.Now()
	if v.Viewer == v.Filter.Author {
		// They also get what has expired.
		key += "\x00own"
	}
	if old := l.tabs.Get(key, cache.Nobody); old != nil {
		posted, onlyThat := l.timelines.Since(old.moment, routes.Authors.Hashes, nil, true)
		if onlyThat && len(posted) == 0 {
			return old.Top, nil
		}
	}
	top, err := l.timelines.FilteredTop(ctx, v, read)
	if err == nil {
		l.tabs.Set(key, cache.Nobody, &tab{top, now})
	}
	return top, err
}
