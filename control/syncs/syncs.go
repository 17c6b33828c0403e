// Package syncs holds how far twinfeed sync has come, and finds the facts that its source does not have.
package syncs

import (
	"context"
	"errors"

	"github.com/jackc/pgx/v5"

	"twinfeed/control/pg"
	"twinfeed/control/queries"
	"twinfeed/feed"
)

// Store holds the state of the sync.
type Store struct{ db *pg.DB }

// New makes the store.
func New(db *pg.DB) *Store { return &Store{db: db} }

// State is the one row of sync_state, whose migration explains it.
type State = queries.SyncStateRow

// State is nil for a deployment that does not sync.
func (s *Store) State(ctx context.Context) (*State, error) {
	state, err := s.db.Queries.SyncState(ctx)
	if errors.Is(err, pgx.ErrNoRows) {
		return nil, nil
	}
	return &state, err
}

// BeginLoad notes that a whole load is due, whatever happens next.
func (s *Store) BeginLoad(ctx context.Context) error {
	return s.db.Queries.BeginSyncLoad(ctx, int64(s.db.Clock()))
}

// EndLoad notes what was loaded and as of which position, from where changes are followed, and which repairs that has done.
func (s *Store) EndLoad(ctx context.Context, loaded string, loadedAt, followFrom, repairs int64) error {
	return s.db.Queries.EndSyncLoad(ctx, loaded, loadedAt, followFrom, repairs)
}

// Advance notes progress, and reports whether somebody has asked for a repair.
func (s *Store) Advance(ctx context.Context, applied int64, asOf feed.Time, retainedBytes, newlyRefused int64) (repairDue bool, err error) {
	return s.db.Queries.AdvanceSync(ctx, applied, int64(asOf), retainedBytes, newlyRefused)
}

// AskRepair asks whichever copy runs next, or is running, to load everything again. It is done once RepairsDone has reached the ticket.
func (s *Store) AskRepair(ctx context.Context) (ticket int64, err error) {
	return s.db.Queries.AskSyncRepair(ctx, int64(s.db.Clock()))
}

// NoteProblem keeps the reason why the sync is not advancing, until it does.
func (s *Store) NoteProblem(ctx context.Context, problem string) error {
	return s.db.Queries.NoteSyncProblem(ctx, problem)
}

// Forget removes the state, and with it the metrics and alerts.
func (s *Store) Forget(ctx context.Context) error { return s.db.Queries.ForgetSync(ctx) }

// Exclusively runs write while no other copy does. A copy that has lost its place thus finishes before the next begins.
func (s *Store) Exclusively(ctx context.Context, write func() error) error {
	return s.db.Begin(pg.InBackground(ctx), func(tx pgx.Tx) error {
		const lock = "SET LOCAL idle_in_transaction_session_timeout = 0; SELECT pg_advisory_xact_lock(hashtext('twinfeed sync'))"
		if _, err := tx.Exec(ctx, lock); err != nil {
			return err
		}
		return write()
	})
}
