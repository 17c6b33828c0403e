package mirror

import (
	"context"
	"errors"

	"golang.org/x/sync/errgroup"

	"twinfeed/feed"
	"twinfeed/internal/spool"
)

// A chunk is one transaction, as in an import.
const (
	chunkSteps = 4000
	chunkBytes = 8 << 20
	loadLanes  = 2
)

// eachChunk visits the steps of these phases in order. The visitor may keep a chunk.
func eachChunk(phases []spool.Spool[step], visit func([]step) error) error {
	var chunk []step
	bytes := 0
	for i := range phases {
		for next, err := range phases[i].All() {
			if err != nil {
				return err
			}
			if chunk, bytes = append(chunk, next), bytes+next.bytes(); len(chunk) < chunkSteps && bytes < chunkBytes {
				continue
			}
			if err := visit(chunk); err != nil {
				return err
			}
			chunk, bytes = nil, 0
		}
	}
	if len(chunk) == 0 {
		return nil
	}
	return visit(chunk)
}

// exclusively runs write if this is still the copy that syncs, lest it undo what a later one has written.
func (s *session) exclusively(ctx context.Context, write func() error) error {
	return s.Store.Sync.Exclusively(ctx, func() error {
		if err := s.source.Ping(ctx); err != nil {
			return err
		}
		return write()
	})
}

// applyRound stores chunks one after another. Most rounds fit into one, and so happen at once.
func (s *session) applyRound(ctx context.Context, round *steps) error {
	if round.len() == 0 {
		return nil
	}
	return s.exclusively(ctx, func() error {
		if err := eachChunk(round[:reacting], func(chunk []step) error { return s.storeFacts(ctx, chunk, true) }); err != nil {
			return err
		}
		return eachChunk(round[reacting:], func(chunk []step) error { return s.storeReactions(ctx, chunk) })
	})
}

// applyLoad stores the chunks of each phase side by side.
func (s *session) applyLoad(ctx context.Context, load *steps) error {
	stored := newProgress(s.Log, "storing", "of", load.len())
	defer stored.end()
	return s.exclusively(ctx, func() error {
		for in := range phases {
			lanes, ctx := errgroup.WithContext(ctx)
			lanes.SetLimit(loadLanes)
			unread := eachChunk(load[in:in+1], func(chunk []step) error {
				lanes.Go(func() error {
					if in == reacting {
						return s.storeReactions(ctx, chunk)
					}
					return s.storeFacts(ctx, chunk, false)
				})
				stored.add(len(chunk))
				return ctx.Err()
			})
			if err := lanes.Wait(); err != nil {
				return err
			}
			if unread != nil {
				return unread
			}
		}
		return nil
	})
}

func (s *session) storeFacts(ctx context.Context, chunk []step, happensNow bool) error {
	writes := make([]feed.Write, len(chunk))
	for i := range chunk {
		writes[i] = chunk[i].write()
		writes[i].HappensNow = happensNow
	}
	refusals, err := s.Store.Facts.WriteInBulk(ctx, writes)
	if err != nil {
		return err
	}
	var closings []feed.Write
	for i, refusal := range refusals {
		w := &writes[i]
		// What a deleted user leaves behind in the source is obsolete, and what is refused even to be withheld was never stored.
		obsolete := errors.Is(refusal, feed.ErrUserDeleted) && w.Kind != feed.KindUser
		if refusal == nil || obsolete || chunk[i].Early || isTrue(w, feed.WithheldField) {
			continue
		}
		s.refuse(w.Kind, describe(w.Key), refusal)
		if !hides(w.Kind) {
			closings = append(closings, closed(w.Key))
		}
	}
	if len(closings) > 0 {
		_, err = s.Store.Facts.WriteInBulk(ctx, closings)
	}
	return err
}
