package control

import (
	"context"

	"twinfeed/feed"
)

// ImportShift returns how far to move imported data whose latest time is the given one: as far as before, or else as proposed.
func (s *Store) ImportShift(ctx context.Context, latest, proposed feed.Time) (shift feed.Time, err error) {
	err = s.pool.QueryRow(ctx, `INSERT INTO import_shifts (latest_ms, shift_ms) VALUES ($1, $2)
		ON CONFLICT (latest_ms) DO UPDATE SET shift_ms = import_shifts.shift_ms RETURNING shift_ms`, int64(latest), int64(proposed)).Scan((*int64)(&shift))
	return shift, Unavailable(err)
}
