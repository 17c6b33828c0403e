// Package config holds the history of the config, and the experiments.
package config

import (
	"bytes"
	"context"
	"encoding/json/jsontext"
	"math"

	"github.com/jackc/pgx/v5"

	"twinfeed/control/changelog"
	"twinfeed/control/pg"
	"twinfeed/control/queries"
	"twinfeed/feed"
)

// Store holds the versions of the config, and the experiments.
type Store struct {
	db *pg.DB
}

// New makes the store.
func New(db *pg.DB) *Store {
	return &Store{db: db}
}

// DefaultState is the state before any change.
var DefaultState = feed.ConfigVersion{Overrides: jsontext.Value("{}")}

// Tuning is the config and the experiments in force.
type Tuning struct {
	Config feed.ConfigVersion
	// Running is in the order of their starts.
	Running []feed.Experiment
}

// TuningChange holds what to store. Either may be nil.
type TuningChange struct {
	Config     *feed.ConfigVersion
	Experiment *feed.Experiment
}

func versionsOf(rows []queries.TwinfeedConfigVersion) []feed.ConfigVersion {
	versions := make([]feed.ConfigVersion, len(rows))
	for i, row := range rows {
		versions[i] = feed.ConfigVersion{Version: row.Version, At: feed.Time(row.AtMs), Actor: row.Actor, Note: row.Note, Overrides: row.Overrides}
	}
	return versions
}

// Tuning reads what is in force.
func (s *Store) Tuning(ctx context.Context) (t Tuning, err error) {
	err = pgx.BeginTxFunc(ctx, s.db.Pool, pgx.TxOptions{IsoLevel: pgx.RepeatableRead}, func(tx pgx.Tx) error {
		t, err = readTuning(ctx, queries.New(tx))
		return err
	})
	return t, pg.Unavailable(err)
}

func readTuning(ctx context.Context, q *queries.Queries) (Tuning, error) {
	t := Tuning{Config: DefaultState}
	latest, err := q.ConfigVersionsBelow(ctx, math.MaxInt64, 1)
	if err != nil {
		return t, err
	}
	if len(latest) > 0 {
		t.Config = versionsOf(latest)[0]
	}
	t.Running, err = experimentsOf(q.RunningExperiments(ctx))
	return t, err
}

// Retune stores the change that decide derives from what is in force, with no other change in between.
// It sets the change's version and times. An error from decide comes back as it is.
func (s *Store) Retune(ctx context.Context, decide func(Tuning) (TuningChange, error)) error {
	var refusal error
	err := s.db.Begin(ctx, func(tx pgx.Tx) error {
		q := queries.New(tx)
		if err := q.LockTuning(ctx); err != nil {
			return err
		}
		current, err := readTuning(ctx, q)
		if err != nil {
			return err
		}
		var change TuningChange
		change, refusal = decide(current)
		if refusal != nil {
			return nil
		}
		var b pgx.Batch
		if change == (TuningChange{}) {
			changelog.AwaitDurability(&b)
			return tx.SendBatch(ctx, &b).Close()
		}
		if v := change.Config; v != nil {
			v.Version, v.At = current.Config.Version+1, s.db.Clock()
			b.Queue(queries.AddConfigVersion, v.Version, int64(v.At), v.Actor, v.Note, string(v.Overrides))
		}
		if e := change.Experiment; e != nil {
			e.StartedAt = s.db.Clock()
			for _, earlier := range current.Running {
				// Starting first gives the first pick of viewers, so a slow clock must not put a newcomer ahead.
				e.StartedAt = max(e.StartedAt, earlier.StartedAt+1)
			}
			queueExperiment(&b, queries.AddExperiment, e, func() { refusal = feed.Invalid("name", "an earlier experiment had this name") })
		}
		changelog.Log(&b, changelog.ConfigKey)
		return tx.SendBatch(ctx, &b).Close()
	})
	if err != nil {
		return pg.Unavailable(err)
	}
	return refusal
}

// Versions lists up to limit stored versions below one, newest first. Pass math.MaxInt64 to start.
func (s *Store) Versions(ctx context.Context, below int64, limit int) ([]feed.ConfigVersion, error) {
	rows, err := s.db.Queries.ConfigVersionsBelow(ctx, below, int64(limit))
	return versionsOf(rows), err
}

// RestoreVersion stores an exported version under its own number; the highest number is in force.
// Restoring it again changes nothing, and a different version with that number is refused.
func (s *Store) RestoreVersion(ctx context.Context, v feed.ConfigVersion) error {
	var b pgx.Batch
	var stored jsontext.Value
	b.Queue(queries.RestoreConfigVersion, v.Version, int64(v.At), v.Actor, v.Note, string(v.Overrides)).
		QueryRow(func(row pgx.Row) error { return row.Scan((*[]byte)(&stored)) })
	changelog.Log(&b, changelog.ConfigKey)
	if err := s.db.Send(ctx, &b); err != nil {
		return err
	}
	if !SameJSON(stored, v.Overrides) {
		return feed.Invalid("version", "this deployment already has a different config version %d", v.Version)
	}
	return nil
}

// SameJSON reports whether two values are equal, whatever their spacing and the order of their members.
func SameJSON(a, b jsontext.Value) bool {
	a, b = a.Clone(), b.Clone()
	return a.Canonicalize() == nil && b.Canonicalize() == nil && bytes.Equal(a, b)
}
