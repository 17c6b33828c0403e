// Package changelog is the log of what each transaction outdated, by which every process keeps its cache exact.
package changelog

import (
	"context"
	"slices"
	"strings"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"

	"twinfeed/control/pg"
	"twinfeed/control/queries"
	"twinfeed/feed"
)

// Store reads and prunes the log.
type Store struct {
	db *pg.DB
}

// New makes the store.
func New(db *pg.DB) *Store {
	return &Store{db: db}
}

// Area is the first byte of a key in the change log. The id of what changed follows it.
type Area byte

// The areas.
const (
	User      Area = 'u'
	Post      Area = 'p'
	Community Area = 'g'
	Relations Area = 'v'
	// Timeline says that an author's timeline grew, and Removal that it lost a post.
	Timeline Area = 'a'
	Removal  Area = 'd'
	// Latest is followed by one of feed.Post.Topics, or by nothing for the unfiltered list.
	Latest    Area = 'l'
	Reactions Area = 'r'
	Activity  Area = 'e'
	Counts    Area = 'c'
	// Top is followed by a key of package lists.
	Top Area = 'i'
	// Follow is followed by the Pair of a followed user and their follower, and List by that of a list's owner and id.
	Follow Area = 'f'
	List   Area = 'm'
	// Person says that the number of a user's posts changed, and Inbox that their notifications did.
	Person Area = 'n'
	Inbox  Area = 'o'
	// Pointer is followed by a pointers.Key.
	Pointer Area = 's'
	// Value is for things of which there is only one.
	Value Area = 'k'
)

// Whole keys in the change log.
const (
	ConfigKey     = string(Value) + "config"
	FeaturedKey   = string(Value) + "featured"
	CursorKeysKey = string(Value) + "cursor-keys"
	// SettledKey says that a process ran all periodic work, or finished an import: others catch up now.
	SettledKey = string(Value) + "settled"
	// SuspensionsKey says that what ranking leaves out for suspended users has changed.
	SuspensionsKey = string(Value) + "suspensions"
	// TopicsKey stands for every key of the area Latest.
	TopicsKey = string(Value) + "topics"
	// ThreadsKey says that a post which had a parent has another now.
	ThreadsKey = string(Value) + "threads"
	// RetaggedKey says that a reposted post changed in a way that filters see.
	RetaggedKey = string(Value) + "retagged"
	// StandingKey says that a user was suspended, let back in or deleted.
	StandingKey = string(Value) + "standing"
	// unsyncedKey says that a transaction may have become visible before its commit was on disk.
	unsyncedKey = string(Value) + "unsynced"
)

// maxPolledKeys is the most that one poll reads. Beyond it, starting again with an empty cache is cheaper.
const maxPolledKeys = 200_000

// Key names one thing in the area.
func (a Area) Key(id string) string { return string(a) + id }

// Pair makes one id of two. No id holds a control character.
func Pair(first, second string) string { return first + "\x1f" + second }

// SplitPair reverses Pair.
func SplitPair(pair string) (first, second string) {
	first, second, _ = strings.Cut(pair, "\x1f")
	return first, second
}

// Log adds the keys to the log, in the batch's transaction.
func Log(b *pgx.Batch, keys ...string) {
	if len(keys) > 0 {
		slices.Sort(keys)
		b.Queue(queries.LogChanges, slices.Compact(keys))
	}
}

// AwaitDurability makes a transaction that changes nothing wait like one that does. What it read may be a commit whose
// wait for a synchronous standby was cut off, and Postgres waits for the standby only if a transaction wrote a row.
func AwaitDurability(b *pgx.Batch) {
	b.Queue(queries.LogChanges, []string{})
}

// LogForOthers is Log for a change that this process applies to its own cache. No poll then tells
// this process what a standby must have replayed, so what changed must be read with pg.OnPrimary.
func LogForOthers(b *pgx.Batch, db *pg.DB, keys ...string) {
	b.Queue(queries.LogChangesFrom, db.Origin, keys)
}

// Announce logs keys for every other process.
func (s *Store) Announce(ctx context.Context, keys ...string) error {
	var b pgx.Batch
	LogForOthers(&b, s.db, keys...)
	return s.db.Send(ctx, &b)
}

// Place is how far a process has read the change log. The zero value is before any poll.
type Place struct {
	snapshot *string
	epoch    string
}

// Changes is the answer to a poll.
type Changes struct {
	Place  Place
	Moment feed.Moment
	Keys   []string
	// Lost says why the keys are not all that changed, if they are not.
	Lost string
}

// Poll reads what was committed since an earlier poll.
func (s *Store) Poll(ctx context.Context, from Place) (Changes, error) {
	changes, err := s.poll(ctx, from)
	timedOut := ctx.Err() != nil || pgconn.Timeout(err)
	switch {
	case err != nil && !timedOut:
		// The server has gone or stepped down. Dropping its other connections spares each a failed request.
		// One that is only slow keeps them, since connecting again would add to its load.
		s.db.Reconnect()
	case err == nil && from.epoch != "" && changes.Place.epoch != from.epoch:
		// The other connections may lead to a former primary, which is silent or has outdated facts.
		s.db.ResetPools()
	}
	return changes, pg.Unavailable(err)
}

func (s *Store) poll(ctx context.Context, from Place) (c Changes, err error) {
	var epoch *string
	var behind *bool
	var wal walEnds
	sql, scans := queries.PollChanges, []any{&c.Place.snapshot, (*int64)(&c.Moment.Stamp), &epoch, &behind, &c.Keys}
	if s.db.HasStandbys() {
		sql, scans = queries.PollChangesAndPosition, append(scans, &wal.flushed, &wal.inserted)
	}
	err = s.db.FencePool.QueryRow(ctx, sql, from.snapshot, s.db.Origin, maxPolledKeys).Scan(scans...)
	if err != nil {
		return c, err
	}
	if epoch == nil {
		if _, err := s.db.FencePool.Exec(ctx, queries.StartEpoch); err != nil {
			return c, err
		}
		return s.poll(ctx, from)
	}
	c.Place.epoch = *epoch
	c.Moment.NextXID, c.Moment.Running = parseSnapshot(*c.Place.snapshot)
	switch {
	case *epoch != from.epoch:
		c.Lost = "epoch"
	case behind != nil && *behind:
		c.Lost = "pruned"
	case len(c.Keys) == maxPolledKeys:
		c.Lost = "overflow"
	}
	if s.db.HasStandbys() && c.concernStandbys() {
		s.db.Require(wal.covering(c))
	}
	return c, nil
}

// concernStandbys reports whether something changed that is read from standbys. If only pointers did, the position
// must stay: their commits are flushed by whole pages, and a standby cannot replay up to the middle of a record.
func (c Changes) concernStandbys() bool {
	return c.Lost != "" || slices.ContainsFunc(c.Keys, func(key string) bool { return Area(key[0]) != Pointer })
}

// walEnds says how far the primary's WAL is on disk, and how far it is in memory.
type walEnds struct{ flushed, inserted int64 }

// covering gives a position past the commits of the changes. A commit is as a rule flushed before it is visible, and
// standbys are sent only what is flushed, so waiting for the rest would pass them over for nothing.
func (w walEnds) covering(c Changes) pg.WALPosition {
	if c.Lost != "" || slices.Contains(c.Keys, unsyncedKey) {
		return pg.WALPosition{Epoch: c.Place.epoch, LSN: w.inserted}
	}
	return pg.WALPosition{Epoch: c.Place.epoch, LSN: w.flushed}
}

// Prune drops the log rows that were already committed at the previous call.
func (s *Store) Prune(ctx context.Context) error {
	return s.db.Queries.PruneChanges(ctx)
}
