package counts

import (
	"context"

	"twinfeed/control/queries"
	"twinfeed/feed"
)

// HotCandidate is a post with the most that it can score: that of its counts before ranking's discounts.
type HotCandidate struct {
	feed.Position
	Ceiling float64
}

// HotCandidates lists the listed posts of the formula's window that pass the sieve, highest ceiling first.
// It reads the lists of the leading topics, or else that of all posts.
func (s *Store) HotCandidates(ctx context.Context, f feed.HotFormula, sieve *feed.Sieve, leading []string, now feed.Time, limit int) (found []HotCandidate, err error) {
	w := f.Weights
	args := []any{
		w.View, w.Like, w.Comment, w.Collect, w.Complete, f.DecayBase, f.DecayExponent, int64(now), int64(f.WindowStart(now)), limit,
		leading, sieve.Hides(),
	}
	var c HotCandidate
	err = s.db.EachRow(ctx, queries.HotCandidates, append(args, sieve.Arguments()...), []any{(*int64)(&c.At), &c.ID, &c.Ceiling},
		func() error { found = append(found, c); return nil })
	return found, err
}
