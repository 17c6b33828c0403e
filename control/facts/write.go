package facts

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgtype"

	"twinfeed/control/changelog"
	"twinfeed/control/pg"
	"twinfeed/feed"
)

// WriteInBulk is Write in a transaction of its own, with no deadline but the context's. Many new rows go in by COPY.
//
// It reads the facts concerned, applies the writes in memory and stores the result if no row changed meanwhile.
func (s *Store) WriteInBulk(ctx context.Context, writes []feed.Write) (refusals []error, err error) {
	err = pg.RetryConflicts(func() error {
		set, err := s.readFacts(ctx, writes)
		if err != nil {
			return err
		}
		refusals = make([]error, len(writes))
		for i := range writes {
			refusals[i] = set.apply(&writes[i], set.actors[i])
		}
		return s.storeFacts(ctx, set)
	})
	return refusals, err
}

// factSet holds the facts that one transaction works on.
type factSet struct {
	rows   map[feed.Key]*factRow
	byKind map[*feed.Kind][]*factRow
	actors []string
	// held counts, for the kinds that have a limit, each user's live facts.
	held  map[feed.Key]int
	now   feed.Time
	stamp int64
}

func newFactSet(size int) *factSet {
	return &factSet{rows: make(map[feed.Key]*factRow, size), byKind: map[*feed.Kind][]*factRow{}}
}

func (set *factSet) include(key feed.Key) {
	if set.rows[key] == nil {
		row := &factRow{key: key}
		set.rows[key] = row
		set.byKind[key.Kind] = append(set.byKind[key.Kind], row)
	}
}

func (s *Store) readFacts(ctx context.Context, writes []feed.Write) (*factSet, error) {
	set := newFactSet(len(writes))
	set.actors, set.now = make([]string, len(writes)), s.db.Clock()
	for i := range writes {
		set.include(writes[i].Key)
		if set.actors[i] = writes[i].Actor(); set.actors[i] != "" {
			set.include(feed.NewKey(feed.KindUser, set.actors[i]))
		}
	}
	var b pgx.Batch
	b.Queue("SELECT (date_part('epoch', clock_timestamp()) * 1e6)::bigint").QueryRow(func(row pgx.Row) error { return row.Scan(&set.stamp) })
	set.queueReads(&b, nil)
	set.queueHeldCounts(&b)
	if err := s.db.Send(ctx, &b); err != nil {
		return nil, err
	}
	// An edit need not name its author, who may have been deleted since.
	read := map[*feed.Kind]int{}
	for kind, rows := range set.byKind {
		read[kind] = len(rows)
	}
	for i := range writes {
		if stored := set.rows[writes[i].Key].oldPost; stored != nil && stored.AuthorID != "" {
			set.actors[i] = stored.AuthorID
			set.include(feed.NewKey(feed.KindUser, stored.AuthorID))
		}
	}
	var authors pgx.Batch
	set.queueReads(&authors, read)
	if authors.Len() == 0 {
		return set, nil
	}
	return set, s.db.Send(ctx, &authors)
}

func (set *factSet) queueReads(b *pgx.Batch, alreadyRead map[*feed.Kind]int) {
	for _, kind := range feed.Kinds {
		rows := set.byKind[kind][alreadyRead[kind]:]
		if len(rows) == 0 {
			continue
		}
		// One order for all transactions keeps them from deadlocking, and neighbouring keys share index pages.
		slices.SortFunc(rows, func(a, b *factRow) int {
			return cmp.Or(strings.Compare(a.key.IDs[0], b.key.IDs[0]), strings.Compare(a.key.IDs[1], b.key.IDs[1]))
		})
		table := factTables[kind]
		var index int
		var found factRow
		var record feed.Record
		scans := []any{&index, &record.Version, &found.revision, &found.created, &found.removed, &record.Deleted, (*[]byte)(&record.Fields), (*[]byte)(&record.FieldVersions), &record.WrittenBy}
		pg.QueueRows(b, table.read, table.columns[:len(table.keys)].Arrays(rows), scans, func() (err error) {
			row, old := rows[index], record
			row.old, row.next, row.revision, row.created, row.removed = &old, &old, found.revision, found.created, found.removed
			if row.key.Kind == feed.KindPost {
				row.oldPost, err = feed.DecodePost(row.key.IDs[0], old.Deleted, old.Fields)
			}
			return err
		})
	}
}

func live(r *feed.Record) bool { return r != nil && !r.Deleted }

func (set *factSet) userRecord(id string) *feed.Record {
	if row := set.rows[feed.NewKey(feed.KindUser, id)]; row != nil {
		return row.next
	}
	return nil
}

func (set *factSet) apply(w *feed.Write, actor string) error {
	row := set.rows[w.Key]
	if user := set.userRecord(actor); user != nil && user.Deleted {
		if !w.Delete {
			return cmp.Or(set.dropPending(row), feed.ErrUserDeleted)
		}
		if w.Kind != feed.KindPost {
			return nil // Erasure removes it, and a tombstone would outlive the erasure.
		}
	}
	next, err := w.Apply(row.next, set.now)
	if err != nil {
		return err
	}
	if err := set.hold(w, live(row.next), live(next)); err != nil {
		return err
	}
	row.next = next
	return nil
}

// dropPending deletes the edits that wait for a post whose author turns out to be deleted. Erasure could not find them.
func (set *factSet) dropPending(row *factRow) (err error) {
	if row.next != nil && row.next.AwaitsCreation(row.key.Kind) {
		row.next, err = (&feed.Write{Key: row.key, Delete: true}).Apply(row.next, set.now)
	}
	return err
}

// stamp notes when the fact began or ended, as a scroll sees it.
func (row *factRow) stamp(now pgtype.Int8) {
	was, is := live(row.old), live(row.next)
	if flag := row.key.Kind.OnlyWhile; flag != "" {
		was, is = row.old.Has(flag), row.next.Has(flag)
	}
	switch {
	case was && !is:
		row.removed = now
	case row.next.Deleted && !row.removed.Valid:
		// It ends without ever having begun.
		row.created, row.removed = now, now
	case is && !was || row.old == nil:
		row.created = now
	}
}

// changed returns the rows of a kind that the writes changed, ready to store.
func (set *factSet) changed(kind *feed.Kind) (rows []*factRow, err error) {
	stamp := pgtype.Int8{Int64: set.stamp, Valid: true}
	for _, row := range set.byKind[kind] {
		if row.next == row.old {
			continue
		}
		row.stamp(stamp)
		if kind == feed.KindPost {
			if row.post, err = feed.DecodePost(row.key.IDs[0], row.next.Deleted, row.next.Fields); err != nil {
				return nil, err
			}
			// A post that moves arrives anew, so that a scroll which has passed it does not meet it again.
			if row.oldPost != nil && moved(row.oldPost, row.post) {
				row.created = stamp
			}
		}
		rows = append(rows, row)
	}
	return rows, nil
}

func (s *Store) storeFacts(ctx context.Context, set *factSet) error {
	var tx pg.Transaction
	effects := factEffects{now: set.now}
	for _, kind := range feed.Kinds {
		rows, err := set.changed(kind)
		if err != nil {
			return err
		}
		for _, row := range rows {
			effects.add(row)
			if kind == feed.KindPost && set.userRecord(row.post.AuthorID).Suspended() {
				effects.discounted = append(effects.discounted, row.post.AuthorID)
			}
		}
		table := factTables[kind]
		existing := func(row *factRow) bool { return row.old != nil }
		if created := slices.DeleteFunc(slices.Clone(rows), existing); len(created) >= pg.CopyThreshold {
			pg.InsertRows(&tx, table.name, table.columns, table.upsert, created)
			rows = slices.DeleteFunc(rows, func(row *factRow) bool { return !existing(row) })
		}
		if len(rows) > 0 {
			tx.Queue(table.upsert, table.columns.Arrays(rows)...)
		}
	}
	effects.queue(&tx)
	if tx.Empty() {
		changelog.AwaitDurability(&tx.Batch)
	}
	return s.db.Commit(ctx, &tx)
}
