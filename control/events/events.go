// Package events holds what users did with posts, and what that adds up to for each user and post.
package events

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"
	"github.com/jackc/pgx/v5/pgtype"

	"twinfeed/control/changelog"
	"twinfeed/control/counts"
	"twinfeed/control/inbox"
	"twinfeed/control/jobs"
	"twinfeed/control/packs"
	"twinfeed/control/pg"
	"twinfeed/control/queries"
	"twinfeed/feed"
)

// Store holds events and reactions.
type Store struct {
	db      *pg.DB
	commits pg.SharedCommit[feed.Event]
}

// New makes the store.
func New(db *pg.DB) *Store {
	s := &Store{db: db}
	s.commits = pg.NewSharedCommit(db, s.recordLive)
	return s
}

// Record stores events and their effect on reactions and counts, in a commit that concurrent callers share.
// It returns, for each, nil or the reason for refusing it.
func (s *Store) Record(ctx context.Context, events []feed.Event) ([]error, error) {
	return s.commits.Do(ctx, events)
}

// RecordHistory is Record for an import: it has its own transaction, and takes the past events of suspended users.
func (s *Store) RecordHistory(ctx context.Context, events []feed.Event) ([]error, error) {
	return s.record(ctx, events, true)
}

func (s *Store) recordLive(ctx context.Context, events []feed.Event) ([]error, error) {
	return s.record(ctx, events, false)
}

type eventRow struct {
	*feed.Event
	reaction *reactionRow
}

func (s *Store) record(ctx context.Context, events []feed.Event, allowSuspended bool) ([]error, error) {
	refusals := make([]error, len(events))
	commit := func() error { return s.commit(ctx, events, allowSuspended, refusals) }
	err := pg.RetryConflicts(commit)
	const noPartition = "23514"
	if refusal, ok := errors.AsType[*pgconn.PgError](err); ok && refusal.Code == noPartition {
		// No worker has run for over a week.
		err = s.db.Queries.AddEventPartitions(ctx)
		if err == nil {
			err = pg.RetryConflicts(commit)
		}
	}
	return refusals, pg.Unavailable(err)
}

// commit makes one attempt, and fills in the refusals.
func (s *Store) commit(ctx context.Context, events []feed.Event, allowSuspended bool, refusals []error) error {
	users := actors{}
	rows := make([]eventRow, len(events))
	var ids []eventID
	for i := range events {
		e := &events[i]
		rows[i].Event = e
		users.add(e.UserID, !e.Type.Viewing())
		if e.ID != "" {
			ids = append(ids, eventID{e.UserID, e.ID})
		}
	}
	var reads pgx.Batch
	users.queueLocks(&reads, allowSuspended)
	used, unpacked := queueIDReads(&reads, ids), queueUnpackedIDReads(&reads, ids)
	reactions := queueReactionReads(&reads, rows)
	week := packs.WeekOf(s.db.Clock().Std())
	isRepeat := func(id eventID) bool { return id.id != "" && (unpacked[id] || !used.claim(id, week)) }

	return s.db.ReadThenWrite(ctx, &reads, func(tx *pg.Transaction) error {
		var reacting []eventRow
		for i, row := range rows {
			user := users[row.UserID]
			refusals[i] = user.refusal()
			if refusals[i] != nil || isRepeat(eventID{row.UserID, row.ID}) {
				continue
			}
			user.events = append(user.events, row.Event)
			if row.reaction != nil {
				reacting = append(reacting, row)
			}
		}
		var packed []packs.Pack
		for _, user := range users {
			packed = append(packed, packs.Split(user.Batch, user.events)...)
		}
		queuePacks(tx, packed)
		used.queueWrites(&tx.Batch)
		s.queueReactionEffects(tx, users, reactions, react(reacting))
		return nil
	})
}

// react folds events into their reactions, oldest first, and returns what that does to the counts.
func react(rows []eventRow) *counts.Changes {
	slices.SortStableFunc(rows, func(a, b eventRow) int { return cmp.Compare(a.At, b.At) })
	var changes counts.Changes
	for _, r := range rows {
		r.reaction.Apply(r.Event, changes.Of(r.PostID))
	}
	return &changes
}

var (
	packColumns = pg.Columns[*packs.Pack]{
		pg.Col("user_id", "text", func(p *packs.Pack) string { return p.UserID }),
		pg.Col("revision", "bigint", func(p *packs.Pack) int64 { return p.Revision }),
		pg.Col("received_at", "timestamptz", func(p *packs.Pack) time.Time { return p.ReceivedAt }),
		pg.Col("place", "integer", func(p *packs.Pack) int32 { return p.Place }),
		pg.Col("variant", "text", func(p *packs.Pack) pgtype.Text { return pg.Optional(p.Variant) }),
		pg.Col("first_ms", "bigint", func(p *packs.Pack) int64 { return int64(p.First) }),
		pg.Col("last_ms", "bigint", func(p *packs.Pack) int64 { return int64(p.Last) }),
		pg.Col("events", "smallint", func(p *packs.Pack) int16 { return p.Events }),
		pg.Col("impressions", "smallint", func(p *packs.Pack) int16 { return p.Impressions }),
		pg.Col("brief", "bytea", func(p *packs.Pack) []byte { return p.Brief }),
		pg.Col("details", "bytea", func(p *packs.Pack) []byte { return p.Details }),
	}
	insertImpressions = packColumns.Insert("impression_packs")
	insertActions     = packColumns.Insert("action_packs")
)

func queuePacks(tx *pg.Transaction, packed []packs.Pack) {
	var impressions, actions []*packs.Pack
	for i := range packed {
		if packed[i].Acts {
			actions = append(actions, &packed[i])
		} else {
			impressions = append(impressions, &packed[i])
		}
	}
	pg.InsertRows(tx, "impression_packs", packColumns, insertImpressions, impressions)
	pg.InsertRows(tx, "action_packs", packColumns, insertActions, actions)
}

// queueReactionEffects stores reactions that have changed, with all that follows from them.
func (s *Store) queueReactionEffects(tx *pg.Transaction, users actors, reactions []*reactionRow, changes *counts.Changes) {
	var notified inbox.Changes
	keys := changes.Queue(&tx.Batch, queueReactionWrites(tx, reactions, &notified))
	notified.Queue(&tx.Batch, s.db.Clock())
	var discounted []string
	for id, user := range users {
		if user.refusal() != nil {
			continue
		}
		keys = append(keys, changelog.Activity.Key(id))
		if user.suspended {
			discounted = append(discounted, id)
		}
	}
	jobs.QueueNow(&tx.Batch, jobs.Discount, discounted)
	changelog.Log(&tx.Batch, keys...)
}

// Activity counts a user's batches of events. Both numbers are zero for a user who has none.
type Activity struct {
	Revision, FeedbackRevision int64
}

// Activities reads the activity of users.
func (s *Store) Activities(ctx context.Context, userIDs []string) ([]Activity, error) {
	activities := make([]Activity, len(userIDs))
	var i int
	var a Activity
	// A revision bounds reads of events from the primary, which shows a commit later than its synchronous standby does.
	err := s.db.EachRow(pg.OnPrimary(ctx), queries.Activities,
		[]any{userIDs}, []any{&i, &a.Revision, &a.FeedbackRevision}, func() error { activities[i] = a; return nil })
	return activities, err
}

// Exposures visits the user's viewing events since a time, in the revisions above after and up to through.
func (s *Store) Exposures(ctx context.Context, userID string, after, through int64, since feed.Time, visit func(postID string, at feed.Time, impression bool)) error {
	// The margin is for clocks that differ.
	arrivedSince := (since - feed.Day).Std()
	var p packs.Pack
	return s.db.EachRow(ctx, packs.FromWeekOf(arrivedSince, queries.Exposures),
		[]any{userID, after, through, int64(since)}, []any{(*int64)(&p.First), &p.Brief}, func() error {
			return p.Each(func(e *feed.Event) {
				if e.Type.Viewing() && e.At >= since {
					visit(e.PostID, e.At, e.Type == feed.Impression)
				}
			})
		})
}
