package pg

import (
	"context"

	"github.com/jackc/pgx/v5"
)

type togetherKey struct{}

// Together lets the context's EachRow calls share a round trip with those of other such contexts. It is for short
// reads that start at the same time, since each waits for the others. With standbys they go their own ways.
func Together(ctx context.Context) context.Context {
	return context.WithValue(ctx, togetherKey{}, true)
}

// smallRound is the most reads that a round has when it took only the first of one viewer's.
const smallRound = 2

// readsTogether is false behind a small round. The process is then quiet, and waiting would cost a whole round trip.
func (db *DB) readsTogether(ctx context.Context) bool {
	if ctx.Value(togetherKey{}) == nil || db.HasStandbys() {
		return false
	}
	underWay := db.readsUnderWay.Load()
	return underWay == 0 || underWay > smallRound
}

func (db *DB) eachRowTogether(ctx context.Context, sql string, args, scans []any, visit func() error) error {
	queue := func(b *pgx.Batch) { QueueRows(b, sql, args, scans, visit) }
	// The round has a timeout of its own. Leaving before it ends would leave visit running.
	return Unavailable(db.together.Do(context.WithoutCancel(ctx), queue, 1))
}

func (db *DB) sendTogether(ctx context.Context, reads []func(*pgx.Batch)) error {
	db.readsUnderWay.Store(int64(len(reads)))
	defer db.readsUnderWay.Store(0)
	var b pgx.Batch
	for _, queue := range reads {
		queue(&b)
	}
	return db.Send(ctx, &b)
}
