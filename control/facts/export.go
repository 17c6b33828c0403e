package facts

import (
	"context"
	"fmt"
	"strings"

	"twinfeed/control/pg"
	"twinfeed/feed"
)

// UserIsLive is a condition on a column of the table t, which leaves out what waits to be erased.
func UserIsLive(column string) string {
	return fmt.Sprintf("NOT EXISTS (SELECT FROM twinfeed.users gone WHERE gone.id = t.%s AND gone.deleted)", column)
}

// Export visits all facts of a kind, deleted ones too. The fact is reused for the next row.
func Export(ctx context.Context, s pg.Snapshot, kind *feed.Kind, visit func(*Fact) error) error {
	visit, err := unnaming(ctx, s, kind, visit)
	if err != nil {
		return err
	}
	table := factTables[kind]
	fact := Fact{Kind: kind}
	scans := []any{&fact.Version, &fact.Deleted, (*[]byte)(&fact.Fields), (*[]byte)(&fact.FieldVersions)}
	for i := range table.keys {
		scans = append(scans, &fact.IDs[i])
	}
	conditions := []string{"true"}
	for _, column := range columnsNaming(feed.AUser, kind) {
		conditions = append(conditions, UserIsLive(column))
	}
	sql := fmt.Sprintf("SELECT version, deleted, fields, field_versions, %s FROM %s t WHERE %s",
		strings.Join(table.keys, ", "), pg.Table(table.name), strings.Join(conditions, " AND "))
	switch kind {
	case feed.KindPost:
		sql = `SELECT p.version, p.deleted OR gone.id IS NOT NULL, CASE WHEN gone.id IS NULL THEN p.fields ELSE ` + erasedFields + ` END,
				CASE WHEN gone.id IS NULL THEN p.field_versions END, p.id
			FROM twinfeed.posts p LEFT JOIN twinfeed.users gone ON gone.id = p.author_id AND gone.deleted`
	case feed.KindUser:
		sql = "SELECT version, deleted, CASE WHEN deleted THEN '{}' ELSE fields END, CASE WHEN NOT deleted THEN field_versions END, id FROM twinfeed.users"
	}
	return s.EachRow(ctx, sql, scans, func() error { return visit(&fact) })
}
