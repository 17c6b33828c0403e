package history

import (
	"context"
	"encoding/json/jsontext"

	"github.com/jackc/pgx/v5"

	"twinfeed/control/queries"
	"twinfeed/feed"
)

// LiveTraining reads the report of the training run whose weights are live. It is JSON null before the first.
func (s *Store) LiveTraining(ctx context.Context) (report []byte, err error) {
	return s.db.Queries.LiveTraining(ctx)
}

// SetLiveTraining makes a training run's weights the live ones.
func (s *Store) SetLiveTraining(ctx context.Context, report []byte) error {
	return s.db.Queries.SetLiveTraining(ctx, report)
}

// TrainingRun is how one run of training went.
type TrainingRun struct {
	At feed.Time `json:"at"`
	// Trials has a member for each score that had examples.
	Trials jsontext.Value `json:"trials"`
}

// AddTrainingRun notes a run. The latest hundred are kept.
func (s *Store) AddTrainingRun(ctx context.Context, trials []byte) error {
	return s.db.Queries.AddTrainingRun(ctx, int64(s.db.Clock()), trials)
}

// TrainingRuns lists them, newest first.
func (s *Store) TrainingRuns(ctx context.Context) ([]TrainingRun, error) {
	rows, _ := s.db.Query(ctx, queries.TrainingRuns) // The rows carry the error.
	return pgx.CollectRows(rows, func(row pgx.CollectableRow) (run TrainingRun, err error) {
		err = row.Scan((*int64)(&run.At), (*[]byte)(&run.Trials))
		return run, err
	})
}
