// Package pg is the connection to Postgres, and the ways of sending statements that every subject in control shares.
package pg

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"
	"sync/atomic"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"
	"github.com/jackc/pgx/v5/pgxpool"

	"twinfeed/control/queries"
	"twinfeed/feed"
	"twinfeed/internal/batch"
	"twinfeed/internal/rescue"
	"twinfeed/telemetry"
)

// Schema holds all of twinfeed's tables and functions. Every statement names it, since a pooler keeps no search_path.
const Schema = "twinfeed"

// Table names a table with its schema, for a statement that is built at run time.
func Table(name string) string { return Schema + "." + name }

// Timeout bounds a round trip that a request waits for, so that a hanging Postgres gives a 503 within 2 s.
const Timeout = 1800 * time.Millisecond

// ErrNotStored is in the error of a write that a page can do without: a list, a pointer's switch, or a request for a rebuild.
var ErrNotStored = errors.New("not stored")

// DB is the connection to Postgres.
type DB struct {
	// Queries runs sqlc's queries, each in a transaction of its own. Their errors have passed through Unavailable.
	Queries *queries.Queries
	// Pool's connections lack localSettings, so statements go through DB's own methods.
	Pool *pgxpool.Pool
	// FencePool has the fence's own connection, so that busy queries cannot delay it. poll_changes has its own settings.
	FencePool *pgxpool.Pool
	Clock     feed.Clock
	// Origin marks the rows of the change log that this process need not read back.
	Origin int64

	// background has the connections of InBackground.
	background *pgxpool.Pool
	standbys   []*standby
	// required is the position that the last fence saw.
	required atomic.Pointer[WALPosition]
	metrics  *telemetry.Metrics

	together *batch.Group[func(*pgx.Batch)]
	// readsUnderWay is the size of its running round.
	readsUnderWay atomic.Int64
	primary       *lastPrimary
	life          context.Context
	stop          context.CancelFunc
}

// Open prepares the connections. They are made on first use, and again after a failure.
func Open(url string, clock feed.Clock) (*DB, error) {
	db := &DB{Clock: clock, Origin: rand.Int64() | 1, primary: &lastPrimary{}}
	config, err := poolConfig(url, db.primary)
	if err != nil {
		return nil, err
	}
	db.Queries = queries.New(db)
	db.life, db.stop = context.WithCancel(context.Background())
	db.background, err = pgxpool.NewWithConfig(db.life, splitOffBackground(config))
	if err == nil {
		db.Pool, db.FencePool, err = openPools(db.life, config)
	}
	if err != nil {
		db.stop()
		return nil, err
	}
	db.together = NewGroup(db, db.sendTogether)
	return db, nil
}

// openPools makes a server's pool, and a second of one connection, for what must not queue behind other queries.
func openPools(life context.Context, config *pgxpool.Config) (shared, single *pgxpool.Pool, err error) {
	singleConfig := config.Copy()
	singleConfig.MaxConns, singleConfig.MinConns = 1, 0
	shared, err = pgxpool.NewWithConfig(life, config)
	if err == nil {
		single, err = pgxpool.NewWithConfig(life, singleConfig)
	}
	if err != nil {
		return nil, nil, fmt.Errorf("configure Postgres: %w", err)
	}
	return shared, single, nil
}

// Close ends all connections.
func (db *DB) Close() {
	db.stop()
	db.Pool.Close()
	db.background.Close()
	db.FencePool.Close()
	for _, s := range db.standbys {
		s.pool.Close()
		s.probePool.Close()
	}
}

// Reconnect drops all connections, and looks for the primary anew.
func (db *DB) Reconnect() {
	db.primary.forget()
	db.ResetPools()
	db.FencePool.Reset()
}

// Unavailable wraps an error that means Postgres cannot serve now. An error in a statement stays as it is.
func Unavailable(err error) error {
	if err == nil || feed.IsDown(err, feed.Postgres) || errors.Is(err, rescue.ErrPanic) {
		return err
	}
	if refusal, ok := errors.AsType[encodingError](err); ok {
		return refusal
	}
	if _, connecting := errors.AsType[*pgconn.ConnectError](err); !connecting {
		// Connection, transaction state (a standby), rollback, resources, operator intervention and system errors.
		outages := []string{"08", "25", "40", "53", "57", "58"}
		if refusal, ok := errors.AsType[*pgconn.PgError](err); ok && !slices.Contains(outages, refusal.Code[:2]) {
			return err
		}
	}
	return &feed.DependencyError{Dependency: feed.Postgres, Err: err}
}

// NotStored marks the failure of a write that a page can do without.
func NotStored(err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("%w: %w", ErrNotStored, Unavailable(err))
}

// RetryConflicts runs a transaction again when it lost to a concurrent one.
func RetryConflicts(attempt func() error) error {
	const uniqueViolation, serializationFailure, deadlock = "23505", "40001", "40P01"
	for tries := 1; ; tries++ {
		err := attempt()
		refusal, ok := errors.AsType[*pgconn.PgError](err)
		if !ok || tries == 100 || !slices.Contains([]string{uniqueViolation, serializationFailure, deadlock}, refusal.Code) {
			return Unavailable(err)
		}
		time.Sleep(rand.N(time.Duration(tries) * time.Millisecond))
	}
}

// EachRow scans each row of a query into scans and calls visit.
func (db *DB) EachRow(ctx context.Context, sql string, args, scans []any, visit func() error) error {
	if db.readsTogether(ctx) {
		return db.eachRowTogether(ctx, sql, args, scans, visit)
	}
	rows, _ := db.Query(ctx, sql, args...) // The rows carry the error.
	_, err := pgx.ForEachRow(rows, scans, visit)
	return Unavailable(err)
}

// QueueRows is EachRow for a statement in a batch.
func QueueRows(b *pgx.Batch, sql string, args, scans []any, visit func() error) {
	b.Queue(sql, args...).Query(func(rows pgx.Rows) error {
		_, err := pgx.ForEachRow(rows, scans, visit)
		return err
	})
}

// Rejected reports whether Postgres answered, and refused the user or does not have the database. Waiting will not help.
func Rejected(err error) bool {
	refusal, ok := errors.AsType[*pgconn.PgError](err)
	return ok && (refusal.Code[:2] == "28" || refusal.Code[:2] == "3D")
}

// Positions reads rows of a time and an id.
func (db *DB) Positions(ctx context.Context, sql string, args ...any) (found []feed.Position, err error) {
	var p feed.Position
	err = db.EachRow(ctx, sql, args, []any{(*int64)(&p.At), &p.ID}, func() error { found = append(found, p); return nil })
	return found, err
}
