package config

import (
	"context"
	"encoding/json/v2"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"

	"twinfeed/control/changelog"
	"twinfeed/control/queries"
	"twinfeed/feed"
)

// experimentsOf decodes the result of a query.
func experimentsOf(rows []queries.TwinfeedExperiment, err error) ([]feed.Experiment, error) {
	if err != nil {
		return nil, err
	}
	experiments := make([]feed.Experiment, len(rows))
	for i, row := range rows {
		e := feed.Experiment{Name: row.Name, Note: row.Note, Actor: row.Actor, StartedAt: feed.Time(row.StartedMs)}
		if row.StoppedMs.Valid {
			e.StoppedAt = new(feed.Time(row.StoppedMs.Int64))
		}
		if row.EndsMs.Valid {
			e.EndsAt = new(feed.Time(row.EndsMs.Int64))
		}
		if err := json.Unmarshal(row.Variants, &e.Variants); err != nil {
			return nil, err
		}
		experiments[i] = e
	}
	return experiments, nil
}

// queueExperiment calls taken if a row with that name kept the experiment out.
func queueExperiment(b *pgx.Batch, insert string, e *feed.Experiment, taken func()) {
	variants, _ := json.Marshal(e.Variants) // They were decoded from JSON.
	b.Queue(insert, e.Name, e.Note, e.Actor, int64(e.StartedAt), (*int64)(e.StoppedAt), string(variants), (*int64)(e.EndsAt)).Exec(func(tag pgconn.CommandTag) error {
		if tag.RowsAffected() == 0 {
			taken()
		}
		return nil
	})
}

// Experiments lists all experiments, stopped ones too, newest first.
func (s *Store) Experiments(ctx context.Context) ([]feed.Experiment, error) {
	return experimentsOf(s.db.Queries.Experiments(ctx))
}

// Experiment reads one experiment, or returns feed.ErrNotFound.
func (s *Store) Experiment(ctx context.Context, name string) (feed.Experiment, error) {
	found, err := experimentsOf(s.db.Queries.ExperimentNamed(ctx, name))
	if err != nil {
		return feed.Experiment{}, err
	}
	if len(found) == 0 {
		return feed.Experiment{}, feed.ErrNotFound
	}
	return found[0], nil
}

// StopExperiment ends an experiment, if it is running.
func (s *Store) StopExperiment(ctx context.Context, name string) error {
	var b pgx.Batch
	b.Queue(queries.StopExperiment, name, int64(s.db.Clock()))
	changelog.Log(&b, changelog.ConfigKey)
	return s.db.Send(ctx, &b)
}

// RestoreExperiment stores an exported experiment. Restoring it again changes nothing and never restarts it,
// and a different experiment with that name is refused.
func (s *Store) RestoreExperiment(ctx context.Context, e feed.Experiment) error {
	var b pgx.Batch
	var refusal error
	queueExperiment(&b, queries.RestoreExperiment, &e, func() {
		refusal = feed.Invalid("name", "this deployment already has a different experiment %q", e.Name)
	})
	changelog.Log(&b, changelog.ConfigKey)
	if err := s.db.Send(ctx, &b); err != nil {
		return err
	}
	return refusal
}
