package following

import (
	"context"
	"slices"

	"twinfeed/control/facts"
	"twinfeed/feed"
	"twinfeed/services/serving/paging"
	"twinfeed/services/serving/timelines"
)

// windowLength is how far a scroll reads ahead below the head, so that several pages share one query.
const windowLength = 128

// readAhead is a window: the stretch of a feed below a position, as it stood at a stamp.
type readAhead struct {
	timelines.Top
	Basis int64
	Read  feed.Stamp
	Below feed.Position
}

// downward is the source of the entries below a position. The top is that of a head or a snapshot, or zero.
func (s *Service) downward(r *paging.Request, top timelines.Top, after feed.Position) *paging.Keyset {
	source := &paging.Keyset{After: after, Read: s.Timelines.SiftingWhenSparse(r.View,
		func(ctx context.Context, after feed.Position, n int) ([]feed.Position, error) {
			return s.readBelow(ctx, r, after, n)
		},
		func(ctx context.Context, after feed.Position, n int) ([]feed.Position, error) {
			return s.mergePastFloods(ctx, r.View, after, n)
		},
	)}
	if !routesChanged(r.View) {
		source.Top, source.Whole = top.Entries, top.Complete
	}
	return source
}

func (s *Service) readBelow(ctx context.Context, r *paging.Request, after feed.Position, n int) ([]feed.Position, error) {
	if state := stateOf(r.View); routesChanged(r.View) || len(state.sidelined)+len(state.limited) > 0 {
		return s.mergePastFloods(ctx, r.View, after, n)
	}
	routes, key := routesOf(r.View), feedKey(r.View)
	// A window that was read after the scroll started holds all that the scroll must give.
	window := s.windows.Get(key, r.Relations)
	if window == nil || window.Basis != routes.sum() || window.Read < r.Scroll.Start.Stamp || window.Read > r.Fenced.Stamp ||
		after.Above(window.Below) || !window.Complete && window.Entries.Below(after) == window.Entries.Len() {
		length := max(n, windowLength)
		positions, err := s.Timelines.Merge(ctx, routes.all(), below(after, length))
		if err != nil || length > windowLength {
			return positions, err
		}
		window = &readAhead{Basis: routes.sum(), Read: r.Fenced.Stamp, Below: after}
		window.Entries, window.Complete = feed.PackPositions(positions), len(positions) < length
		s.windows.Set(key, r.Relations, window)
	}
	return window.Entries.Positions(window.Entries.Below(after), n), nil
}

// upward is the source of the entries above a position, oldest first.
func (s *Service) upward(r *paging.Request, head *mergedTop, after feed.Position) *paging.Keyset {
	read := func(ctx context.Context, after feed.Position, n int) ([]feed.Position, error) {
		return s.Timelines.MergerFor(r.View)(ctx, unsilencedRoutes(r.View), facts.Span{Upper: feed.Top, Lower: after, Upward: true, Limit: n})
	}
	beyondHead := s.Timelines.SiftingWhenSparse(r.View, read, read)
	return &paging.Keyset{After: after, Read: func(ctx context.Context, after feed.Position, n int) ([]feed.Position, error) {
		above := head.Entries.Below(after.JustAbove())
		if routesChanged(r.View) || !head.Complete && above == head.Entries.Len() {
			return beyondHead(ctx, after, n)
		}
		positions := head.Entries.Positions(max(0, above-n), min(n, above))
		slices.Reverse(positions)
		return positions, nil
	}}
}

// until ends a downward source at a position, which it leaves out.
type until struct {
	*paging.Keyset
	end   feed.Position
	ended bool
}

func (u *until) Peek(ctx context.Context, to []feed.Candidate, n int) ([]feed.Candidate, error) {
	to, err := u.Keyset.Peek(ctx, to, n)
	if cut := slices.IndexFunc(to, func(c feed.Candidate) bool { return !c.Above(u.end) }); cut >= 0 {
		to, u.ended = to[:cut], true
	}
	return to, err
}

// countAbove counts the items that a scroll started now would give above a position. The head is nil if it was not merged.
func (s *Service) countAbove(ctx context.Context, r *paging.Request, head *mergedTop, top feed.Position, most int) (count int, more bool, err error) {
	var newer timelines.Top
	if head != nil {
		newer = head.Top
	} else {
		entries, err := s.Timelines.Merge(ctx, routesOf(r.View).all(), facts.Span{Upper: feed.Top, Lower: top, Limit: headLength})
		if err != nil {
			return 0, false, err
		}
		newer = headOfEntries(entries)
	}
	if !newer.First().Above(top) {
		return 0, false, nil
	}
	defer func(scroll feed.Span) { r.Scroll = scroll }(r.Scroll)
	r.Scroll.Start = r.Fenced
	return paging.Count(ctx, r, &until{Keyset: s.downward(r, newer, feed.Top), end: top}, most)
}
