package control

import (
	"fmt"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/jackc/pgx/v5/pgtype"

	"twinfeed/feed"
)

// factRow is a fact during a write: as it was read, and as it will be stored.
type factRow struct {
	key              feed.Key
	old, next        *feed.Record
	oldPost, post    *feed.Post
	revision         int64
	created, removed pgtype.Int8
}

type factTable struct {
	name    string
	keys    []string
	columns columns[*factRow]
	// read takes an array for each key; upsert takes the columns' arrays.
	read, upsert string
}

var factTables = [feed.KindCount]factTable{
	feed.KindUser:      newFactTable("users", "id"),
	feed.KindSettings:  newFactTable("settings", "user_id"),
	feed.KindCommunity: newFactTable("communities", "id"),
	feed.KindMember:    newFactTable("members", "community_id user_id"),
	feed.KindBlock:     newFactTable("blocks", "user_id target_id"),
	feed.KindMute:      newFactTable("mutes", "user_id target_id"),
	feed.KindMutedWord: newFactTable("muted_words", "user_id word"),
	feed.KindFollow:    newFactTable("follows", "user_id target_id"),
	feed.KindMarker:    newFactTable("markers", "user_id"),
	feed.KindFeatured:  newFactTable("featured", "post_id"),
	feed.KindPost: newFactTable("posts", "id",
		col("author_id", "text", func(r *factRow) pgtype.Text { return optional(r.post.AuthorID) }),
		col("published_ms", "bigint", func(r *factRow) int64 { return int64(r.post.PublishedAt) }),
		col("listed", "bool", func(r *factRow) bool { return r.post.Listed() }),
		col("repost_of", "text", func(r *factRow) pgtype.Text { return optional(r.post.RepostOf) }),
		col("reply_to", "text", func(r *factRow) pgtype.Text { return optional(r.post.ReplyTo) }),
		col("quote_of", "text", func(r *factRow) pgtype.Text { return optional(r.post.QuoteOf) }),
		col("base_counts", "jsonb", func(r *factRow) []byte {
			if r.post.BaseCounts == nil {
				return nil
			}
			encoded, _ := json.Marshal(r.post.BaseCounts) // Integers always encode.
			return encoded
		}),
	),
}

func newFactTable(name, keys string, extra ...column[*factRow]) factTable {
	t := factTable{name: name, keys: strings.Fields(keys)}
	var arrays, matches []string
	for i, key := range t.keys {
		t.columns = append(t.columns, col(key, "text", func(r *factRow) string { return r.key.IDs[i] }))
		arrays = append(arrays, fmt.Sprintf("$%d::text[]", i+1))
		matches = append(matches, fmt.Sprintf("t.%[1]s = wanted.%[1]s", key))
	}
	values := append(columns[*factRow]{
		col("version", "bigint", func(r *factRow) *int64 { return r.next.Version }),
		col("revision", "bigint", func(r *factRow) int64 { return r.revision + 1 }),
		col("created_stamp", "bigint", func(r *factRow) pgtype.Int8 { return r.created }),
		col("deleted_stamp", "bigint", func(r *factRow) pgtype.Int8 { return r.removed }),
		col("deleted", "bool", func(r *factRow) bool { return r.next.Deleted }),
		col("fields", "json", func(r *factRow) []byte { return r.next.Fields }),
	}, extra...)
	t.columns = append(t.columns, values...)
	keyList := strings.Join(t.keys, ", ")
	// LATERAL with a LIMIT makes each key one index probe, whatever the statistics say.
	t.read = fmt.Sprintf(`SELECT n - 1, version, revision, created_stamp, deleted_stamp, deleted, fields
		FROM unnest(%s) WITH ORDINALITY wanted(%s, n), LATERAL (SELECT * FROM %s t WHERE %s LIMIT 1) found`,
		strings.Join(arrays, ", "), keyList, name, strings.Join(matches, " AND "))
	t.upsert = fmt.Sprintf(`WITH written AS (%s ON CONFLICT (%s) DO UPDATE SET %s WHERE %s.revision = excluded.revision - 1 RETURNING 1)
		SELECT expect_rows(count(*), cardinality($1::text[])) FROM written`,
		t.columns.insert(name), keyList, values.list("%[1]s = excluded.%[1]s"), name)
	return t
}
