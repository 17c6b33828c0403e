package facts

import (
	"encoding/json/v2"
	"fmt"
	"strings"

	"github.com/jackc/pgx/v5/pgtype"

	"twinfeed/control/pg"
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
	columns pg.Columns[*factRow]
	// read takes an array for each key; upsert takes the columns' arrays.
	read, upsert string
}

var factTables = func() map[*feed.Kind]*factTable {
	tables := map[*feed.Kind]*factTable{}
	for _, kind := range feed.Kinds {
		tables[kind] = newFactTable(kind)
	}
	return tables
}()

// postColumns repeat the fields of a post that indexes and queries need.
var postColumns = pg.Columns[*factRow]{
	pg.Col("author_id", "text", func(r *factRow) pgtype.Text { return pg.Optional(r.post.AuthorID) }),
	pg.Col("published_ms", "bigint", func(r *factRow) int64 { return int64(r.post.PublishedAt) }),
	pg.Col("listed", "bool", func(r *factRow) bool { return inOpenLists(r.post) }),
	pg.Col("withheld", "bool", func(r *factRow) bool { return r.post.Withheld() }),
	pg.Col("repost_of", "text", func(r *factRow) pgtype.Text { return pg.Optional(r.post.RepostOf) }),
	pg.Col("reply_to", "text", func(r *factRow) pgtype.Text { return pg.Optional(r.post.ReplyTo) }),
	pg.Col("quote_of", "text", func(r *factRow) pgtype.Text { return pg.Optional(r.post.QuoteOf) }),
	pg.Col("community_id", "text", func(r *factRow) pgtype.Text { return pg.Optional(r.post.CommunityID) }),
	pg.Col("channel", "text", func(r *factRow) pgtype.Text { return pg.Optional(r.post.ChannelLabel) }),
	pg.Col("expires_ms", "bigint", func(r *factRow) *int64 { return (*int64)(r.post.ExpiresAt) }),
	pg.Col("pinned", "bool", func(r *factRow) bool { return r.post.Pinned }),
	pg.Col("media_types", "text", func(r *factRow) pgtype.Text { return pg.Optional(strings.Join(r.post.MediaTypes, "\x1f")) }),
	pg.Col("labels", "text", func(r *factRow) pgtype.Text { return pg.Optional(strings.Join(r.post.ContentLabels, "\x1f")) }),
	pg.Col("outline", "json", func(r *factRow) []byte { return feed.Outline(r.next.Fields) }),
	pg.Col("base_counts", "jsonb", func(r *factRow) []byte {
		if r.post.BaseCounts == nil {
			return nil
		}
		encoded, _ := json.Marshal(r.post.BaseCounts) // Integers always encode.
		return encoded
	}),
}

// inOpenLists is the column listed. A channel's posts are found only through its own topics.
func inOpenLists(p *feed.Post) bool { return p.Listed() && p.ChannelLabel == "" }

var followColumns = pg.Columns[*factRow]{
	pg.Col("at_ms", "bigint", func(r *factRow) *int64 { return (*int64)(followedAt(r.next)) }),
}

var ownColumns = map[*feed.Kind]pg.Columns[*factRow]{feed.KindPost: postColumns, feed.KindFollow: followColumns}

// noteTransactions keeps each stamp's transaction beside it, in the tables that decide the order of a scroll.
const noteTransactions = `,
	created_xid = CASE WHEN %[1]s.created_stamp = excluded.created_stamp THEN %[1]s.created_xid ELSE pg_current_xact_id() END,
	deleted_xid = CASE WHEN %[1]s.deleted_stamp IS NOT DISTINCT FROM excluded.deleted_stamp THEN %[1]s.deleted_xid ELSE pg_current_xact_id() END`

// lowXID scans the part of a transaction id that feed.Commit holds.
type lowXID uint32

// ScanUint64 implements pgtype.Uint64Scanner.
func (x *lowXID) ScanUint64(v pgtype.Uint64) error {
	*x = lowXID(v.Uint64)
	return nil
}

func newFactTable(kind *feed.Kind) *factTable {
	name := kind.Table()
	t := &factTable{name: name}
	var arrays, matches []string
	for i := range kind.Keys {
		key := kind.Keys[i].Column()
		t.keys = append(t.keys, key)
		t.columns = append(t.columns, pg.Col(key, "text", func(r *factRow) string { return r.key.IDs[i] }))
		arrays = append(arrays, fmt.Sprintf("$%d::text[]", i+1))
		matches = append(matches, fmt.Sprintf("t.%[1]s = wanted.%[1]s", key))
	}
	values := pg.Columns[*factRow]{
		pg.Col("version", "bigint", func(r *factRow) *int64 { return r.next.Version }),
		pg.Col("revision", "bigint", func(r *factRow) int64 { return r.revision + 1 }),
		pg.Col("created_stamp", "bigint", func(r *factRow) pgtype.Int8 { return r.created }),
		pg.Col("deleted_stamp", "bigint", func(r *factRow) pgtype.Int8 { return r.removed }),
		pg.Col("deleted", "bool", func(r *factRow) bool { return r.next.Deleted }),
		pg.Col("fields", "json", func(r *factRow) []byte { return r.next.Fields }),
		pg.Col("field_versions", "json", func(r *factRow) []byte { return r.next.FieldVersions }),
	}
	values = append(values, ownColumns[kind]...)
	t.columns = append(t.columns, values...)
	keyList := strings.Join(t.keys, ", ")
	// LATERAL with a LIMIT makes each key one index probe, whatever the statistics say.
	t.read = fmt.Sprintf(`SELECT n - 1, version, revision, created_stamp, deleted_stamp, deleted, fields, field_versions, written_by
		FROM unnest(%s) WITH ORDINALITY wanted(%s, n), LATERAL (SELECT *, xmin written_by FROM %s t WHERE %s LIMIT 1) found`,
		strings.Join(arrays, ", "), keyList, pg.Table(name), strings.Join(matches, " AND "))
	assignments := values.List("%[1]s = excluded.%[1]s")
	if kind.OrdersScrolls {
		assignments += fmt.Sprintf(noteTransactions, name)
	}
	t.upsert = fmt.Sprintf(`WITH written AS (%s ON CONFLICT (%s) DO UPDATE SET %s WHERE %s.revision = excluded.revision - 1 RETURNING 1)
		SELECT twinfeed.expect_rows(count(*), cardinality($1::text[])) FROM written`,
		t.columns.Insert(name), keyList, assignments, name)
	return t
}
