package source

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/jackc/pgx/v5"
)

// ChangesAtOnce is how many changed rows one query should read.
const ChangesAtOnce = 5000

// ErrReshaped says that the binding is outdated, and that changes may have been missed.
var ErrReshaped = errors.New("a table of the source has been replaced, or no longer publishes what is needed")

// Snapshot is the source at one moment.
type Snapshot struct {
	conn *pgx.Conn
	// End lies after the commit of every transaction that the snapshot sees.
	End LSN
	// flushDelay is the longest that a commit stays unflushed, and so unsent.
	flushDelay time.Duration
	nextXID    uint32
	running    []uint32
}

// Row is what the source holds for one fact.
type Row struct {
	// JSON has the mapped fields, or for a row that is Absent or has a Fault only the keys.
	JSON    []byte
	Matches bool
	// Absent rows are gone, or are edges that do not match. Removed ones were seen to be deleted.
	Absent, Removed bool
	// Fault is why the row's expressions fail.
	Fault error
}

// The locks come first, because a table that is truncated or rewritten looks empty to older snapshots.
// Waiting for them ends before the source would look for a deadlock, so the app's migration is never the one that fails.
const beginSnapshot = `BEGIN ISOLATION LEVEL REPEATABLE READ READ ONLY; SET LOCAL lock_timeout = '500ms'; LOCK %s IN ACCESS SHARE MODE`

const describeSnapshot = `SELECT pg_current_wal_insert_lsn()::text, 3 * current_setting('wal_writer_delay')::interval,
		xid(pg_snapshot_xmax(s)), array(SELECT xid(pg_snapshot_xip(s))), $1::text[]::regclass[]::oid[] = $2
	FROM pg_current_snapshot() s`

// Read holds a snapshot open while use runs.
func (s *Source) Read(ctx context.Context, b *Binding, use func(*Snapshot) error) error {
	return pgx.BeginTxFunc(ctx, s.conn, pgx.TxOptions{BeginQuery: fmt.Sprintf(beginSnapshot, b.relationList())}, func(pgx.Tx) error {
		snapshot := &Snapshot{conn: s.conn}
		var names []string
		for _, r := range b.relations() {
			names = append(names, r.name)
		}
		var sameTables bool
		err := s.conn.QueryRow(ctx, describeSnapshot, names, b.oids()).Scan(&snapshot.End, &snapshot.flushDelay, &snapshot.nextXID, &snapshot.running, &sameTables)
		if err != nil {
			return err
		}
		if !sameTables {
			return ErrReshaped
		}
		if _, err := s.conn.Exec(ctx, "SAVEPOINT reading"); err != nil {
			return err
		}
		return use(snapshot)
	})
}

// Sees reports whether a committed transaction is part of the snapshot.
func (s *Snapshot) Sees(xid uint32) bool {
	return int32(xid-s.nextXID) < 0 && !slices.Contains(s.running, xid)
}

// First visits a few rows of a table.
func (s *Snapshot) First(ctx context.Context, t *Table, rows int, visit func(Row) error) error {
	return s.eachRow(ctx, fmt.Sprintf("%s LIMIT %d", t.selectRows("true"), rows), nil, visit)
}

// All visits every row of a table. If an expression fails for some row, it starts again and visits some rows twice.
func (s *Snapshot) All(ctx context.Context, t *Table, visit func(Row) error) error {
	fault, err := s.attempt(ctx, func() error { return s.eachRow(ctx, t.selectRows("true"), nil, visit) })
	if fault == nil {
		return err
	}
	// A rollback to a savepoint closes the cursors that were opened after it.
	if _, err := s.conn.Exec(ctx, "DECLARE all_keys CURSOR FOR "+t.selectKeyColumns("true")+"; SAVEPOINT reading"); err != nil {
		return err
	}
	for {
		rows, _ := s.conn.Query(ctx, fmt.Sprintf("FETCH %d FROM all_keys", ChangesAtOnce)) // The rows carry the error.
		keys, err := pgx.CollectRows(rows, pgx.RowTo[[]string])
		if err != nil {
			return err
		}
		if len(keys) == 0 {
			_, err := s.conn.Exec(ctx, "CLOSE all_keys")
			return err
		}
		if err := s.withKeys(ctx, t, keys, visit); err != nil {
			return err
		}
	}
}

// Changed visits what the table now holds for each change. A fact may come more than once, and its first row is the one that counts.
func (s *Snapshot) Changed(ctx context.Context, t *Table, changes []Change, visit func(Row) error) error {
	var removed, others, watched [][]string
	for _, change := range changes {
		switch {
		case change.Watched:
			watched = append(watched, change.Values)
		case change.Removed:
			removed = append(removed, change.Values)
		default:
			others = append(others, change.Values)
		}
	}
	// A watched value that is no primary key at all names no row.
	err := s.bisect(ctx, distinct(watched), func(keys [][]string) error {
		rows, _ := s.conn.Query(ctx, t.selectKeyColumns(among(t.relation.primaryKey())), byColumn(keys)...) // The rows carry the error.
		found, err := pgx.CollectRows(rows, pgx.RowTo[[]string])
		others = append(others, found...)
		return err
	}, nil)
	if err != nil {
		return err
	}
	removed, others = distinct(removed), distinct(others)
	if err := s.withKeys(ctx, t, slices.Concat(removed, others), visit); err != nil {
		return err
	}
	if err := s.keysAs(ctx, t, removed, Row{Absent: true, Removed: true}, visit); err != nil {
		return err
	}
	return s.keysAs(ctx, t, others, Row{Absent: true}, visit)
}

// withKeys visits the rows that have these key columns, and those that match first.
func (s *Snapshot) withKeys(ctx context.Context, t *Table, keys [][]string, visit func(Row) error) error {
	sql := t.selectRows(among(t.keyColumns)) + " ORDER BY 1 DESC"
	return s.bisect(ctx, keys,
		func(keys [][]string) error { return s.eachRow(ctx, sql, byColumn(keys), visit) },
		func(key [][]string, fault error) error { return s.keysAs(ctx, t, key, Row{Fault: fault}, visit) })
}

// keysAs visits a copy of the row for each key. A key whose own expression fails names no fact.
func (s *Snapshot) keysAs(ctx context.Context, t *Table, keys [][]string, row Row, visit func(Row) error) error {
	return s.bisect(ctx, keys, func(keys [][]string) error {
		return s.eachRow(ctx, t.selectKeys(), byColumn(keys), func(found Row) error {
			row.JSON = found.JSON
			return visit(row)
		})
	}, func([][]string, error) error {
		row.JSON = []byte("{}")
		return visit(row)
	})
}

// bisect halves the keys until each one for which read fails stands alone, so that one bad row stops no other.
func (s *Snapshot) bisect(ctx context.Context, keys [][]string, read func([][]string) error, failed func([][]string, error) error) error {
	if len(keys) == 0 {
		return nil
	}
	fault, err := s.attempt(ctx, func() error { return read(keys) })
	switch {
	case fault == nil || len(keys) == 1 && failed == nil:
		return err
	case len(keys) == 1:
		return failed(keys, fault)
	}
	if err := s.bisect(ctx, keys[:len(keys)/2], read, failed); err != nil {
		return err
	}
	return s.bisect(ctx, keys[len(keys)/2:], read, failed)
}

// attempt tells a fault of some row's data from other errors, and keeps the snapshot usable after one.
func (s *Snapshot) attempt(ctx context.Context, read func() error) (fault, err error) {
	const severalRows, badData, badDomainValue, raised = "21", "22", "23", "P0"
	if err = read(); !hasCode(err, severalRows, badData, badDomainValue, raised) {
		return nil, err
	}
	if _, err := s.conn.Exec(ctx, "ROLLBACK TO reading"); err != nil {
		return nil, err
	}
	return err, nil
}

func (s *Snapshot) eachRow(ctx context.Context, sql string, args []any, visit func(Row) error) error {
	var row Row
	rows, _ := s.conn.Query(ctx, sql, args...) // The rows carry the error.
	_, err := pgx.ForEachRow(rows, []any{&row.Matches, &row.JSON}, func() error { return visit(row) })
	return err
}

func distinct(keys [][]string) [][]string {
	slices.SortFunc(keys, func(a, b []string) int { return slices.CompareFunc(a, b, strings.Compare) })
	return slices.CompactFunc(keys, slices.Equal)
}

// byColumn turns keys into one array for each of their columns.
func byColumn(keys [][]string) []any {
	arrays := make([]any, len(keys[0]))
	for column := range arrays {
		values := make([]string, len(keys))
		for i, key := range keys {
			values[i] = key[column]
		}
		arrays[column] = values
	}
	return arrays
}
