package following

import (
	"cmp"
	"context"
	"slices"

	"twinfeed/control/cache"
	"twinfeed/feed"
	"twinfeed/services/serving/timelines"
	"twinfeed/services/serving/visibility"
)

// A bot that the viewer follows, and has muted, blocked or limited, may have thousands of hidden entries between any two
// that are shown. Below the head, a scroll therefore reads past such an author's timeline instead of through it.

const (
	// maxSidelined bounds a cursor, and maxCurbedChecked the timelines that a request looks at to choose them.
	maxSidelined     = 16
	maxCurbedChecked = 128
	// maxSteppedLimit is the highest daily limit for which stepping from day to day is worth it.
	maxSteppedLimit = 200
)

// floods is what a request knows of them.
type floods struct {
	// sidelined has the fingerprints of the busy authors who were muted or blocked when the scroll started. A group of
	// reposts stands at an entry of theirs only if it has no other, so leaving them out loses nobody else's repost.
	sidelined []uint64
	// limited has the busy authors who have a daily limit.
	limited []string
	// overLimit has the entries beyond such a limit.
	overLimit map[string]bool
}

func setSidelined(v *visibility.View, sidelined []uint64) {
	if !slices.Equal(stateOf(v).sidelined, sidelined) {
		changeState(v).sidelined = sidelined
	}
}

func (f *floods) isSidelined(author string) bool {
	return len(f.sidelined) > 0 && slices.Contains(f.sidelined, feed.Fingerprint(author))
}

// findFloods picks, among the curbed authors, those who have a whole cached timeline of entries, the busiest first.
func (s *Service) findFloods(ctx context.Context, v *visibility.View) error {
	follows, curbed := &v.Relations.Follows, v.Relations.Curbed
	if len(curbed) == 0 {
		return nil
	}
	type busyAuthor struct {
		index  int
		oldest feed.Time
	}
	var busy []busyAuthor
	name := func(i int) string { return follows.Name(curbed[i]) }
	err := s.Cache.Timelines.Each(ctx, min(len(curbed), maxCurbedChecked), name, func(i int, top feed.List) {
		if top.Len() == cache.TimelineLength {
			busy = append(busy, busyAuthor{curbed[i], top.Position(top.Len() - 1).At})
		}
	})
	slices.SortFunc(busy, func(a, b busyAuthor) int { return cmp.Compare(b.oldest, a.oldest) })
	for _, author := range busy {
		state, hash := changeState(v), follows.Hashes[author.index]
		limit := follows.Options(hash).MaxPerDay
		switch {
		case v.Silences(hash) && len(state.sidelined) < maxSidelined:
			state.sidelined = append(state.sidelined, feed.Fingerprint(follows.Name(author.index)))
		case limit > 0 && limit <= maxSteppedLimit:
			state.limited = append(state.limited, follows.Name(author.index))
		}
	}
	return err
}

// unsilencedRoutes are those of the scroll, without the sidelined authors who are still silenced.
func unsilencedRoutes(v *visibility.View) timelines.Routes {
	routes, state := routesOfScroll(v).all(), stateOf(v)
	if len(state.sidelined) > 0 {
		routes.Authors = cache.Named(slices.DeleteFunc(routes.Authors.Names(), func(author string) bool {
			return state.isSidelined(author) && v.Silences(cache.Hash(author))
		}))
	}
	return routes
}

// mergePastFloods reads the scroll's entries below a position, without those that a flood would have hidden.
func (s *Service) mergePastFloods(ctx context.Context, v *visibility.View, after feed.Position, n int) ([]feed.Position, error) {
	routes, span := unsilencedRoutes(v), below(after, n)
	var whole, limited []string
	var limits []int
	for _, author := range routes.Authors.Names() {
		if slices.Contains(stateOf(v).limited, author) {
			limited = append(limited, author)
			limits = append(limits, v.Relations.Follows.Options(cache.Hash(author)).MaxPerDay)
		} else {
			whole = append(whole, author)
		}
	}
	routes.Authors = cache.Named(whole)
	entries, err := s.Timelines.MergerFor(v)(ctx, routes, span)
	if len(limited) == 0 || err != nil {
		return entries, err
	}
	withinLimits, err := s.Facts.FirstOfEachDayBelow(ctx, limited, limits, after, n)
	return span.Join(entries, withinLimits), err
}
