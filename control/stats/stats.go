// Package stats holds the console's figures, and measures the size of a deployment.
package stats

import (
	"context"
	"encoding/json/jsontext"

	"github.com/jackc/pgx/v5"

	"twinfeed/control/pg"
	"twinfeed/control/queries"
	"twinfeed/feed"
)

// Store holds the figures.
type Store struct {
	db *pg.DB
}

// New makes the store.
func New(db *pg.DB) *Store {
	return &Store{db: db}
}

// Bucket holds the figures of all processes for a span of time.
type Bucket struct {
	Width, Start feed.Time
	// Totals add up over processes and time. Of Peaks the highest stays.
	Totals, Peaks map[string]float64
}

// Add replaces what is known of a process, and adds its figures to buckets. Callers pass widths in the same order.
func (s *Store) Add(ctx context.Context, instance string, state jsontext.Value, buckets []Bucket) error {
	var b pgx.Batch
	b.Queue(queries.StoreInstance, instance, int64(s.db.Clock()), string(state))
	for _, bucket := range buckets {
		b.Queue(queries.AddToBucket, int64(bucket.Width), int64(bucket.Start), bucket.Totals, bucket.Peaks)
	}
	return s.db.Send(ctx, &b)
}

// Buckets reads the buckets of one width that start at or after a time, oldest first.
func (s *Store) Buckets(ctx context.Context, width, since feed.Time) ([]Bucket, error) {
	rows, _ := s.db.Query(ctx, queries.Buckets, int64(width), int64(since))
	return pgx.CollectRows(rows, pgx.RowToStructByPos[Bucket])
}

// Instances reads the last state of each process that was seen since a time.
func (s *Store) Instances(ctx context.Context, since feed.Time) ([][]byte, error) {
	return s.db.Queries.InstancesSeenSince(ctx, int64(since))
}

// Prune drops the buckets of each width that start before its horizon, and processes unseen since a time.
func (s *Store) Prune(ctx context.Context, horizons map[feed.Time]feed.Time, unseenSince feed.Time) error {
	var b pgx.Batch
	for width, horizon := range horizons {
		b.Queue(queries.DeleteBucketsBefore, int64(width), int64(horizon))
	}
	b.Queue(queries.DeleteInstancesUnseenSince, int64(unseenSince))
	return pg.RetryConflicts(func() error { return s.db.Send(ctx, &b) })
}

// ForgetInstance removes a process that is stopping in good order.
func (s *Store) ForgetInstance(ctx context.Context, instance string) error {
	return s.db.Queries.DeleteInstance(ctx, instance)
}
