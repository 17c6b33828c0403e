package pg

import (
	"context"

	"twinfeed/feed"
)

// Lists runs a query that gives, for the n-th key, an array of times and one of ids.
func (db *DB) Lists(ctx context.Context, sql string, keys []string, more ...any) ([]feed.List, error) {
	lists := make([]feed.List, len(keys))
	var i int
	var times []int64
	var ids []string
	var entries []feed.Candidate
	err := db.EachRow(ctx, sql, append([]any{keys}, more...), []any{&i, &times, &ids}, func() error {
		entries = entries[:0]
		for j, id := range ids {
			entries = append(entries, feed.Candidate{At: feed.Time(times[j]), ID: id})
		}
		lists[i] = feed.Pack(entries)
		return nil
	})
	return lists, err
}
