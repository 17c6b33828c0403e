package following

import (
	"context"
	"slices"

	"twinfeed/feed"
	"twinfeed/services/serving/paging"
)

// windowLength is how far a scroll reads ahead below the head, so that several pages share one query.
const windowLength = 128

// readAhead is a window: the stretch of the followed authors' timelines below a position, as it stood at a stamp.
type readAhead struct {
	Read     feed.Stamp
	Below    feed.Position
	Entries  feed.List
	Complete bool
}

// downward is the source of the entries below a position. The entries are those of a head or a snapshot, or unmerged.
func (s *Service) downward(r *paging.Request, entries feed.List, after feed.Position) *paging.Keyset {
	source := &paging.Keyset{After: after, Read: func(ctx context.Context, after feed.Position, n int) ([]feed.Position, error) {
		return s.readBelow(ctx, r, after, n)
	}}
	if entries != unmerged && !r.Relations.Follows.ChangedSince(&r.Scroll) {
		source.Top, source.Whole = entries, entries.Len() < headLength
	}
	return source
}

func (s *Service) readBelow(ctx context.Context, r *paging.Request, after feed.Position, n int) ([]feed.Position, error) {
	follows := &r.Relations.Follows
	if state := floodsOf(r.View); follows.ChangedSince(&r.Scroll) || len(state.sidelined)+len(state.limited) > 0 {
		return s.mergePastFloods(ctx, r.View, after, n)
	}
	// A window that was read after the scroll started holds all that the scroll must give.
	window := s.windows.Get(r.Viewer, r.Relations)
	if window == nil || window.Read < r.Scroll.Start.Stamp || window.Read > r.Fenced.Stamp || after.Above(window.Below) ||
		!window.Complete && window.Entries.Below(after) == window.Entries.Len() {
		length := max(n, windowLength)
		positions, err := s.merge(ctx, follows.All(), after, feed.Bottom, length)
		if err != nil || length > windowLength {
			return positions, err
		}
		window = &readAhead{Read: r.Fenced.Stamp, Below: after, Entries: feed.PackPositions(positions), Complete: len(positions) < length}
		s.windows.Set(r.Viewer, r.Relations, window)
	}
	start := window.Entries.Below(after)
	positions := make([]feed.Position, min(n, window.Entries.Len()-start))
	for i := range positions {
		positions[i] = window.Entries.Position(start + i)
	}
	return positions, nil
}

// upward is the source of the entries above a position, oldest first.
func (s *Service) upward(r *paging.Request, head *mergedTop, after feed.Position) *paging.Keyset {
	return &paging.Keyset{After: after, Read: func(ctx context.Context, after feed.Position, n int) ([]feed.Position, error) {
		follows := &r.Relations.Follows
		above := head.Entries.Below(after.JustAbove())
		if follows.ChangedSince(&r.Scroll) || above == headLength {
			return s.facts.TimelinesBetween(ctx, authorsOfScroll(r.View), feed.Top, after, true, n)
		}
		positions := make([]feed.Position, 0, min(n, above))
		for i := above - 1; i >= 0 && len(positions) < n; i-- {
			positions = append(positions, head.Entries.Position(i))
		}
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
	var newer feed.List
	if head != nil {
		newer = head.Entries
	} else {
		entries, err := s.merge(ctx, r.Relations.Follows.All(), feed.Top, top, headLength)
		if err != nil {
			return 0, false, err
		}
		newer = feed.PackPositions(entries)
	}
	if !topOf(newer).Above(top) {
		return 0, false, nil
	}
	defer func(scroll feed.Span) { r.Scroll = scroll }(r.Scroll)
	r.Scroll.Start = r.Fenced
	return paging.Count(ctx, r, &until{Keyset: s.downward(r, newer, feed.Top), end: top}, most)
}
