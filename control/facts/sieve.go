package facts

import (
	"context"
	"slices"

	"twinfeed/control/pg"
	"twinfeed/control/queries"
	"twinfeed/feed"
)

// siftedPerRead bounds the index entries that one query looks at.
const siftedPerRead = 24_000

// SiftBelow lists posts below a position that pass the sieve, reading the lists of the leading topics, or else that of
// all posts. If it is cut short by its bound, it ends with the last post that it looked at, which need not pass.
func (s *Store) SiftBelow(ctx context.Context, viewer string, sieve *feed.Sieve, leading []string, below feed.Position, limit int) (found []feed.Position, cut bool, err error) {
	const allPosts, ownPosts = "", "own"
	switch {
	case len(leading) == 0:
		leading = []string{allPosts}
	case slices.Equal(leading, sieve.Languages):
		leading = slices.Concat(leading, []string{ownPosts})
	}
	args := append([]any{int64(below.At), below.ID, limit, leading, max(limit, siftedPerRead/len(leading)), viewer}, sieve.Arguments()...)
	found, err = pg.Read(ctx, s.db, func(ctx context.Context) (found []feed.Position, err error) {
		var p feed.Position
		var last bool
		cut = false
		err = s.db.EachRow(ctx, queries.SiftBelow, args, []any{(*int64)(&p.At), &p.ID, &last}, func() error {
			// Below the place where one list was cut, the others' posts are not all that there are.
			if !cut {
				found, cut = append(found, p), last
			}
			return nil
		})
		return found, err
	})
	return found, cut, err
}

// Narrowing is what Postgres can tell of whether a timeline's entry is shown. Like a sieve, it only spares work.
type Narrowing struct {
	Viewer string
	Filter *feed.Filter
	// Sieve has no Topics, and its Languages are without channels.
	Sieve feed.Sieve
	// RepostsOff are authors whose reposts the viewer has turned off.
	RepostsOff []string
}

// Passing returns those of some entries that a narrowing lets through.
func (s *Store) Passing(ctx context.Context, entries []feed.Position, n *Narrowing) ([]feed.Position, error) {
	ids := make([]string, len(entries))
	for i := range entries {
		ids[i] = entries[i].ID
	}
	f, sieve := n.Filter, n.Sieve
	// Replies have no topics, so what has a column is read from that.
	sieve.Topics = (&feed.Filter{Tags: f.Tags, Categories: f.Categories}).Topics()
	args := append([]any{ids, n.Viewer, f.Channels, f.Kinds, f.Pinned, f.Media, f.Communities, n.RepostsOff}, sieve.Arguments()...)
	return pg.Read(ctx, s.db, func(ctx context.Context) (passing []feed.Position, err error) {
		var i int
		err = s.db.EachRow(ctx, queries.PassingEntries, args, []any{&i}, func() error { passing = append(passing, entries[i]); return nil })
		return passing, err
	})
}
