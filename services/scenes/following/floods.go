package following

import (
	"cmp"
	"context"
	"slices"

	"twinfeed/control/cache"
	"twinfeed/feed"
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

// floods is the view's state.
type floods struct {
	// sidelined has the fingerprints of the busy authors who were muted or blocked when the scroll started. A group of
	// reposts stands at an entry of theirs only if it has no other, so leaving them out loses nobody else's repost.
	sidelined []uint64
	// limited has the busy authors who have a daily limit.
	limited []string
	// overLimit has the entries beyond such a limit.
	overLimit map[string]bool
}

var noFloods = &floods{}

// floodsOf returns the state for reading, and changeFloods for changing.
func floodsOf(v *visibility.View) *floods {
	state, _ := v.State.(*floods)
	return cmp.Or(state, noFloods)
}

func changeFloods(v *visibility.View) *floods {
	if v.State == nil {
		v.State = &floods{}
	}
	return floodsOf(v)
}

func setSidelined(v *visibility.View, sidelined []uint64) {
	if !slices.Equal(floodsOf(v).sidelined, sidelined) {
		changeFloods(v).sidelined = sidelined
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
	err := s.cache.Timelines.Each(ctx, min(len(curbed), maxCurbedChecked), name, func(i int, top feed.List) {
		if top.Len() == cache.TimelineLength {
			busy = append(busy, busyAuthor{curbed[i], top.Position(top.Len() - 1).At})
		}
	})
	slices.SortFunc(busy, func(a, b busyAuthor) int { return cmp.Compare(b.oldest, a.oldest) })
	for _, author := range busy {
		state, hash := changeFloods(v), follows.Authors[author.index]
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

// authorsOfScroll lists those whom the viewer followed when the scroll started, without the sidelined who are still silenced.
func authorsOfScroll(v *visibility.View) []string {
	state := floodsOf(v)
	return slices.DeleteFunc(v.Relations.Follows.AtStart(&v.Scroll).All().Names(), func(author string) bool {
		return state.isSidelined(author) && v.Silences(cache.Hash(author))
	})
}

// mergePastFloods reads the scroll's entries below a position, without those that a flood would have hidden.
func (s *Service) mergePastFloods(ctx context.Context, v *visibility.View, below feed.Position, n int) ([]feed.Position, error) {
	var whole, limited []string
	var limits []int
	for _, author := range authorsOfScroll(v) {
		if slices.Contains(floodsOf(v).limited, author) {
			limited = append(limited, author)
			limits = append(limits, v.Relations.Follows.Options(cache.Hash(author)).MaxPerDay)
		} else {
			whole = append(whole, author)
		}
	}
	entries, err := s.merge(ctx, cache.Named(whole), below, feed.Bottom, n)
	if len(limited) == 0 || err != nil {
		return entries, err
	}
	withinLimits, err := s.facts.FirstOfEachDayBelow(ctx, limited, limits, below, n)
	entries = append(entries, withinLimits...)
	slices.SortFunc(entries, feed.Position.Compare)
	return entries[:min(n, len(entries))], err
}
