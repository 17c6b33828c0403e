package events

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/jackc/pgx/v5"

	"twinfeed/control/packs"
	"twinfeed/control/pg"
	"twinfeed/control/queries"
	"twinfeed/feed"
)

var errSuspended = fmt.Errorf("%w: the user is suspended", feed.ErrForbidden)

// actor is a user whose events or reactions a transaction stores.
type actor struct {
	// Batch has no revision if the user was refused.
	packs.Batch
	feedback           bool
	deleted, suspended bool
	events             []*feed.Event
}

func (a *actor) refusal() error {
	switch {
	case a.Revision > 0:
		return nil
	case a.deleted:
		return feed.ErrUserDeleted
	}
	return errSuspended
}

// actors are those of one transaction, by their ids.
type actors map[string]*actor

func (as actors) add(userID string, feedback bool) {
	a := as[userID]
	if a == nil {
		a = &actor{UserID: userID}
		as[userID] = a
	}
	a.feedback = a.feedback || feedback
}

// actorColumns are the first arguments of queries.LockActors.
var actorColumns = pg.Columns[*actor]{
	pg.Col("user_id", "text", func(a *actor) string { return a.UserID }),
	pg.Col("feedback", "bool", func(a *actor) bool { return a.feedback }),
}

// queueLocks locks the users who may act, and gives each the revision of a new batch.
func (as actors) queueLocks(b *pgx.Batch, allowSuspended bool) {
	// The order keeps two transactions from a deadlock.
	ordered := slices.SortedFunc(maps.Values(as), func(a, b *actor) int { return strings.Compare(a.UserID, b.UserID) })
	var batch packs.Batch
	var deleted bool
	pg.QueueRows(b, queries.LockActors, append(actorColumns.Arrays(ordered), allowSuspended),
		[]any{&batch.UserID, &batch.Revision, &batch.ReceivedAt, &deleted}, func() error {
			if a := as[batch.UserID]; batch.Revision > 0 {
				a.Batch = batch
			} else {
				a.deleted, a.suspended = deleted, !deleted
			}
			return nil
		})
}
