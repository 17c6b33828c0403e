package paging

import (
	"context"
	"slices"

	"twinfeed/feed"
	"twinfeed/internal/hashset"
)

// RankedThenRest gives a ranked list, and then a chronological one without the posts of the first. So a new post joins at once.
type RankedThenRest struct {
	Listed
	// Ranked gives the fingerprints of the ranked list.
	Ranked func() hashset.Set
	// After is the place in the rest.
	After    feed.Position
	OpenRest func(ctx context.Context, after feed.Position) (*Keyset, error)

	rest *Keyset
}

// Peek implements Source.
func (s *RankedThenRest) Peek(ctx context.Context, to []feed.Candidate, n int) (_ []feed.Candidate, err error) {
	if s.Left() > 0 {
		return s.Listed.Peek(ctx, to, n)
	}
	if s.rest == nil {
		if s.rest, err = s.OpenRest(ctx, s.After); err != nil {
			return nil, err
		}
	}
	ranked := s.Ranked()
	// The loop passes over no more than the ranked list.
	for ; ; n = min(4*n, maxBatch) {
		s.rest.After = s.After
		if to, err = s.rest.Peek(ctx, to[:0], n); len(to) == 0 || err != nil {
			return nil, err
		}
		last := to[len(to)-1].Position
		if to = slices.DeleteFunc(to, func(c feed.Candidate) bool { return ranked.Has(feed.Fingerprint(c.ID)) }); len(to) > 0 {
			return to, nil
		}
		s.After = last
	}
}

// Pass implements Source.
func (s *RankedThenRest) Pass(examined []feed.Candidate) {
	if s.Left() > 0 {
		s.Listed.Pass(examined)
	} else {
		s.After = examined[len(examined)-1].Position
	}
}
