package events

import (
	"context"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"

	"twinfeed/control/changelog"
	"twinfeed/control/counts"
	"twinfeed/control/inbox"
	"twinfeed/control/pg"
	"twinfeed/control/queries"
	"twinfeed/feed"
)

// Erase removes a user's events and reactions, and their part in the counts of posts.
func (s *Store) Erase(ctx context.Context, user string) error {
	err := pg.RunSteps(ctx,
		func(ctx context.Context) (int64, error) { return s.eraseReactions(ctx, user) },
		// Unpacked rows go first, so that none can move into a table that was already cleared.
		s.eraseStep(queries.EraseUnpackedEvents, user),
		s.eraseStep(queries.EraseUnpackedIDs, user),
		s.eraseStep(queries.EraseImpressionPacks, user),
		s.eraseStep(queries.EraseActionPacks, user),
		s.eraseStep(queries.EraseIDBuckets, user),
	)
	if err != nil {
		return err
	}
	var b pgx.Batch
	b.Queue(queries.DeleteActivity, user)
	changelog.Log(&b, changelog.Activity.Key(user), changelog.Reactions.Key(user))
	return pg.RetryConflicts(func() error { return s.db.Send(ctx, &b) })
}

// eraseStep waits for the user's lock. Without it, a step whose rows were just packed would take that for the end.
func (s *Store) eraseStep(statement, user string) pg.Step {
	return func(ctx context.Context) (removed int64, err error) {
		var b pgx.Batch
		b.Queue(queries.LockActivities, []string{user})
		b.Queue(statement, user, pg.RowsPerStep).Exec(func(tag pgconn.CommandTag) error {
			removed = tag.RowsAffected()
			return nil
		})
		err = s.db.Send(ctx, &b)
		return removed, err
	}
}

func (s *Store) eraseReactions(ctx context.Context, user string) (removed int64, err error) {
	var b pgx.Batch
	var changes counts.Changes
	var notified inbox.Changes
	var keys []string
	var post string
	var r feed.Reaction
	// A batch of events that began before the deletion finishes first.
	b.Queue(queries.LockActivities, []string{user})
	pg.QueueRows(&b, "DELETE FROM twinfeed.reactions WHERE ctid = ANY (array(SELECT ctid FROM twinfeed.reactions WHERE user_id = $1 LIMIT $2)) RETURNING post_id, "+reactionValues,
		[]any{user, pg.RowsPerStep}, reactionScans(&r, &post), func() error {
			removed++
			r.AddTo(changes.Of(post), -1)
			keys = (&reactionRow{userID: user, postID: post, stored: r}).noteChange(keys, &notified)
			return nil
		})
	err = s.db.DeleteWith(ctx, &b, func(tx *pg.Transaction) {
		keys = changes.Queue(&tx.Batch, keys)
		notified.Queue(&tx.Batch, s.db.Clock())
		changelog.Log(&tx.Batch, keys...)
	})
	return removed, err
}
