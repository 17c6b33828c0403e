// Package inbox says where each user's notifications are to be found. Whether they hold is judged when they are read.
package inbox

import (
	"context"

	"twinfeed/control/pg"
	"twinfeed/control/queries"
	"twinfeed/feed"
)

// Store holds the rows.
type Store struct{ db *pg.DB }

// New makes the store.
func New(db *pg.DB) *Store { return &Store{db: db} }

func dayOf(at feed.Time) int64 { return int64(at / feed.Day) }

// Tidy drops the rows that have had their time. It also addresses those that were written at the same moment as their
// post, so that neither transaction saw the other.
func (s *Store) Tidy(ctx context.Context) error {
	if err := s.db.Queries.ExpireNotifications(ctx, int64(s.db.Clock()-kept)); err != nil {
		return pg.Unavailable(err)
	}
	return pg.RunSteps(ctx, func(ctx context.Context) (int64, error) {
		var posts, authors []string
		var post, author string
		err := s.db.EachRow(ctx, queries.WaitingForArrivedPosts, []any{pg.RowsPerStep}, []any{&post, &author}, func() error {
			posts, authors = append(posts, post), append(authors, author)
			return nil
		})
		if err == nil && len(posts) > 0 {
			_, err = s.db.Exec(ctx, queries.AddressWaiting, posts, authors, area)
		}
		return int64(len(posts)), err
	})
}

// Erase removes the rows that notify a user. It comes after their posts, follows and reactions are gone.
func (s *Store) Erase(ctx context.Context, user string) error {
	return pg.RunSteps(ctx, s.db.DeleteStep(queries.EraseNotificationGroups, user), s.db.DeleteStep(queries.EraseNotifyingPosts, user))
}
