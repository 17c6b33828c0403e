package source

import (
	"context"
	"errors"
	"slices"
	"strings"

	"github.com/jackc/pgx/v5"

	"twinfeed/control/source/mapping"
)

// relation is a table as the source's catalog describes it.
type relation struct {
	oid uint32
	// name has the schema, and alias has not. Both are ready for SQL.
	name, alias string
	partitioned bool
	columns     []column
}

type column struct {
	Name, Type         string
	Generated, Primary bool
}

// The name is tried as SQL would read it, and then letter for letter, which finds a table such as "User".
const findRelation = `SELECT c.oid, format('%I.%I', nspname, relname), quote_ident(relname), quote_ident(nspname), relkind::text,
		relpersistence = 'p', relkind = 'r' AND EXISTS (SELECT FROM pg_inherits WHERE inhparent = c.oid), has_table_privilege(c.oid, 'SELECT')
	FROM pg_class c JOIN pg_namespace n ON n.oid = relnamespace WHERE c.oid = coalesce(to_regclass($1), to_regclass(quote_ident($1)))`

const listColumns = `SELECT attname::text, format_type(atttypid, -1), attgenerated <> '',
		EXISTS (SELECT FROM pg_constraint WHERE conrelid = attrelid AND contype = 'p' AND attnum = ANY (conkey))
	FROM pg_attribute WHERE attrelid = $1 AND attnum > 0 AND NOT attisdropped ORDER BY attnum`

func (s *Source) findRelation(ctx context.Context, file *mapping.File, name mapping.Text) (*relation, error) {
	var r relation
	var schema, kind string
	var logged, inherited, readable bool
	err := s.conn.QueryRow(ctx, findRelation, name.Value).Scan(&r.oid, &r.name, &r.alias, &schema, &kind, &logged, &inherited, &readable)
	r.partitioned = kind == "p"
	switch {
	case hasCode(err, notAllowed):
		schema, _, _ = strings.Cut(name.Value, ".")
		return nil, setupError([]string{"GRANT USAGE ON SCHEMA " + schema + " TO " + s.role}, "%s may not look into the schema %s", s.role, schema)
	case errors.Is(err, pgx.ErrNoRows) || hasCode(err, "42", "0A"):
		return nil, file.Mistake(name.Line, "the source has no table %s", name.Value)
	case err != nil:
		return nil, err
	case kind != "r" && !r.partitioned:
		return nil, file.Mistake(name.Line, "%s is no table, and only a table's changes can be followed; put a view's expressions into fields", r.name)
	case !logged:
		return nil, setupError([]string{"ALTER TABLE " + r.name + " SET LOGGED"}, "changes to %s are not logged", r.name)
	case inherited:
		return nil, file.Mistake(name.Line, "other tables inherit from %s, which can be followed only as a declaratively partitioned table", r.name)
	case !readable:
		return nil, setupError([]string{"GRANT SELECT ON " + r.name + " TO " + s.role}, "%s may not read %s", s.role, r.name)
	}
	rows, _ := s.conn.Query(ctx, listColumns, r.oid) // The rows carry the error.
	r.columns, err = pgx.CollectRows(rows, pgx.RowToStructByPos[column])
	return &r, err
}

// column finds one by its name as written, or else as SQL would read that.
func (r *relation) column(name string) (column, bool) {
	for _, spelling := range []string{strings.Trim(name, `"`), strings.ToLower(name)} {
		if i := slices.IndexFunc(r.columns, func(c column) bool { return c.Name == spelling }); i >= 0 {
			return r.columns[i], true
		}
	}
	return column{}, false
}

func (r *relation) primaryKey() []column {
	return slices.DeleteFunc(slices.Clone(r.columns), func(c column) bool { return !c.Primary })
}

// list joins what spell makes of each item.
func list[T any](items []T, spell func(i int, item T) string) string {
	spelled := make([]string, len(items))
	for i, item := range items {
		spelled[i] = spell(i, item)
	}
	return strings.Join(spelled, ", ")
}

func columnList(columns []column) string {
	return list(columns, func(_ int, c column) string { return quote(c.Name) })
}
