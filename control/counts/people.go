package counts

import (
	"context"
	"maps"
	"slices"
	"strings"

	"github.com/jackc/pgx/v5"

	"twinfeed/control/pg"
	"twinfeed/control/queries"
	"twinfeed/feed"
)

type personRow struct {
	userID string
	feed.PersonCounts
}

// personColumns are the arguments of queries.AddToPersonCounts.
var personColumns = pg.Columns[*personRow]{
	pg.Col("user_id", "text", func(r *personRow) string { return r.userID }),
	pg.Col("followers", "bigint", func(r *personRow) int64 { return r.Followers }),
	pg.Col("following", "bigint", func(r *personRow) int64 { return r.Following }),
	pg.Col("posts", "bigint", func(r *personRow) int64 { return r.Posts }),
}

// PersonChanges are changes to the totals of users. The zero value is ready.
type PersonChanges struct{ byUser map[string]*personRow }

// Of gives the change to one user, to add to.
func (c *PersonChanges) Of(userID string) *feed.PersonCounts {
	if c.byUser == nil {
		c.byUser = map[string]*personRow{}
	}
	if c.byUser[userID] == nil {
		c.byUser[userID] = &personRow{userID: userID}
	}
	return &c.byUser[userID].PersonCounts
}

// Queue adds the changes to a transaction.
func (c *PersonChanges) Queue(b *pgx.Batch) {
	if len(c.byUser) == 0 {
		return
	}
	// One order for all transactions keeps them from deadlocking.
	rows := slices.SortedFunc(maps.Values(c.byUser), func(a, b *personRow) int { return strings.Compare(a.userID, b.userID) })
	b.Queue(queries.AddToPersonCounts, personColumns.Arrays(rows)...)
}

// OfPeople reads the totals of users.
func (s *Store) OfPeople(ctx context.Context, userIDs []string) ([]feed.PersonCounts, error) {
	all := make([]feed.PersonCounts, len(userIDs))
	var i int
	var c feed.PersonCounts
	err := s.db.EachRow(ctx, queries.PersonCounts, []any{userIDs}, []any{&i, &c.Followers, &c.Following, &c.Posts},
		func() error { all[i] = c; return nil })
	return all, err
}
