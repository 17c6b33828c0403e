// Package history reads posts and events in bulk, for the ranking model.
package history

import (
	"context"
	"math"
	"time"

	"twinfeed/control/packs"
	"twinfeed/control/pg"
	"twinfeed/control/queries"
	"twinfeed/feed"
)

// Store reads the history.
type Store struct {
	db *pg.DB
}

// New makes the store.
func New(db *pg.DB) *Store {
	return &Store{db: db}
}

// Beginning lies before every post and event.
const Beginning feed.Time = math.MinInt64

// Extent is a span of history that reaches to the present.
type Extent struct {
	// After is Beginning if the span holds everything.
	After feed.Time
	Count int
}

// NewestPosts measures the span of the newest listed posts, up to limit of them.
func (s *Store) NewestPosts(ctx context.Context, limit int) (Extent, error) {
	newest, err := s.db.Queries.NewestPosts(ctx, int64(limit)+1)
	return extent(int(newest.Found), feed.Time(newest.OldestMs), limit), err
}

// NewestActions is NewestPosts for what ActionsBetween visits.
func (s *Store) NewestActions(ctx context.Context, limit int) (Extent, error) {
	newest, err := s.db.Queries.NewestActions(ctx, int64(limit)+1)
	return extent(int(newest.Found), feed.Time(newest.OldestMs), limit), err
}

// extent takes the result of a search for one more than limit.
func extent(found int, oldest feed.Time, limit int) Extent {
	if found <= limit {
		return Extent{After: Beginning, Count: found}
	}
	return Extent{After: oldest, Count: found}
}

// PostsBetween visits the listed posts that were published after one time and up to another, oldest first.
func (s *Store) PostsBetween(ctx context.Context, after, through feed.Time, visit func(*feed.Post)) error {
	return s.eachPost(ctx, visit, queries.PostsBetween, int64(after), int64(through))
}

// PostsByID visits those of the posts that were ever written. A deleted user's count as deleted.
func (s *Store) PostsByID(ctx context.Context, ids []string, visit func(*feed.Post)) error {
	return s.eachPost(ctx, visit, queries.PostsByID, ids)
}

func (s *Store) eachPost(ctx context.Context, visit func(*feed.Post), sql string, args ...any) error {
	var id string
	var deleted bool
	var fields []byte
	return s.db.EachRow(ctx, sql, args, []any{&id, &deleted, &fields}, func() error {
		post, err := feed.DecodePost(id, deleted, fields)
		if err == nil {
			visit(post)
		}
		return err
	})
}

// ActionsBetween visits the events of a span but for impressions and heartbeats, oldest first, each with the revision
// of its batch. A reply comes as a comment, and a repost or quote as a share, with revision 0. The event is reused.
func (s *Store) ActionsBetween(ctx context.Context, after, through feed.Time, visit func(*feed.Event, int64)) error {
	merger := packs.Merger{Visit: func(e *feed.Event, revision int64) {
		if e.At > after && e.At <= through {
			visit(e, revision)
		}
	}}
	err := s.eachPack(ctx, merger.Add, queries.ActionsBetween,
		int64(after), int64(through), int64(packs.LastBound(through)), int16(feed.Comment), int16(feed.Share))
	if err != nil {
		return err
	}
	return merger.Finish()
}

// eachPack reuses the pack, but not its bytes.
func (s *Store) eachPack(ctx context.Context, visit func(*packs.Pack) error, sql string, args ...any) error {
	var p packs.Pack
	scans := []any{(*int64)(&p.First), &p.Revision, &p.UserID, &p.Place, &p.Brief, &p.Details}
	return s.db.EachRow(ctx, sql, args, scans, func() error { return visit(&p) })
}

// ImpressionsBetween visits the impressions of a span, a pack at a time by its last, and without their details. The event is reused.
func (s *Store) ImpressionsBetween(ctx context.Context, after, through feed.Time, visit func(*feed.Event)) error {
	return s.eachImpression(ctx, after, through, visit, queries.ImpressionsBetween)
}

// ImpressionsOf is ImpressionsBetween for some users, with the details.
func (s *Store) ImpressionsOf(ctx context.Context, userIDs []string, after, through feed.Time, visit func(*feed.Event)) error {
	return s.eachImpression(ctx, after, through, visit, queries.ImpressionsOf, userIDs)
}

func (s *Store) eachImpression(ctx context.Context, after, through feed.Time, visit func(*feed.Event), sql string, more ...any) error {
	return s.eachPack(ctx, func(p *packs.Pack) error {
		return p.Each(func(e *feed.Event) {
			if e.Type == feed.Impression && e.At > after && e.At <= through {
				visit(e)
			}
		})
	}, sql, append([]any{int64(after), int64(through), int64(packs.LastBound(through))}, more...)...)
}

// ActionsUpTo gives about limit of the last that a user did up to a time, as ActionsBetween would visit them, in no order.
func (s *Store) ActionsUpTo(ctx context.Context, userID string, through feed.Time, limit int) (events []feed.Event, err error) {
	err = s.eachPack(ctx, func(p *packs.Pack) error {
		return p.Each(func(e *feed.Event) {
			if e.At <= through {
				events = append(events, *e)
			}
		})
	}, queries.ActionsUpTo, userID, int64(through), limit, int16(feed.Comment), int16(feed.Share))
	return events, err
}

// Standing is whether a user is deleted or suspended, and how many batches of events they have sent.
type Standing struct {
	Revision           int64
	Deleted, Suspended bool
}

// Standings reads the standing of users.
func (s *Store) Standings(ctx context.Context, userIDs []string) ([]Standing, error) {
	standings := make([]Standing, 0, len(userIDs))
	var one Standing
	err := s.db.EachRow(ctx, queries.Standings,
		[]any{userIDs}, []any{&one.Revision, &one.Deleted, &one.Suspended}, func() error { standings = append(standings, one); return nil })
	return standings, err
}

// EventsOf visits each user's events in the revisions above after and up to through, in the order of their batches.
// It leaves out heartbeats, events up to the time since, and impressions that arrived before impressionsSince or over two weeks
// ago. The event is reused.
func (s *Store) EventsOf(ctx context.Context, userIDs []string, after, through []int64, since feed.Time, impressionsSince time.Time, visit func(*feed.Event, int64)) error {
	// However long ago the caller began, this reads only a few partitions.
	const impressionsRead = 14 * 24 * time.Hour
	sql := packs.FromWeekOf(time.Now().Add(-min(time.Since(impressionsSince), impressionsRead)), queries.EventsOf)
	return s.eachPack(ctx, func(p *packs.Pack) error {
		return p.Each(func(e *feed.Event) {
			if e.Type != feed.Heartbeat && e.At > since {
				visit(e, p.Revision)
			}
		})
	}, sql, userIDs, after, through, impressionsSince, int64(since))
}

// ServerTime reads Postgres's clock, by which the arrival of events is dated.
func (s *Store) ServerTime(ctx context.Context) (time.Time, error) {
	return s.db.Queries.ServerTime(ctx)
}
