package events

import (
	"context"
	"maps"
	"slices"

	"github.com/jackc/pgx/v5"

	"twinfeed/control/counts"
	"twinfeed/control/pg"
	"twinfeed/feed"
)

// UserReaction is a reaction with its key.
type UserReaction struct {
	UserID, PostID string
	feed.Reaction
}

// RestoreReactions merges exported reactions into the stored ones, and changes the counts to match.
// It returns, for each, nil or the reason for refusing it.
func (s *Store) RestoreReactions(ctx context.Context, exported []UserReaction) ([]error, error) {
	refusals := make([]error, len(exported))
	return refusals, pg.RetryConflicts(func() error { return s.mergeReactions(ctx, exported, refusals) })
}

// mergeReactions makes one attempt, and fills in the refusals.
func (s *Store) mergeReactions(ctx context.Context, exported []UserReaction, refusals []error) error {
	users := actors{}
	byKey := map[[2]string]*reactionRow{}
	for _, r := range exported {
		users.add(r.UserID, true)
		byKey[[2]string{r.UserID, r.PostID}] = &reactionRow{userID: r.UserID, postID: r.PostID}
	}
	rows := slices.Collect(maps.Values(byKey))
	var reads pgx.Batch
	users.queueLocks(&reads, true)
	queueStoredReactions(&reads, rows)
	return s.db.ReadThenWrite(ctx, &reads, func(tx *pg.Transaction) error {
		for i := range exported {
			r := &exported[i]
			refusals[i] = users[r.UserID].refusal()
			if refusals[i] == nil {
				byKey[[2]string{r.UserID, r.PostID}].Merge(&r.Reaction)
			}
		}
		var changes counts.Changes
		for _, row := range rows {
			row.stored.AddTo(changes.Of(row.postID), -1)
			row.AddTo(changes.Of(row.postID), 1)
		}
		s.queueReactionEffects(tx, users, rows, &changes)
		return nil
	})
}
