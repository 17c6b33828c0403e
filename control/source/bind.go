package source

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/jackc/pgx/v5/pgconn"

	"twinfeed/control/source/mapping"
	"twinfeed/feed"
)

// Binding is a mapping that fits the source.
type Binding struct {
	Tables   []*Table
	triggers []trigger
}

// Table is one entry of the mapping.
type Table struct {
	*mapping.Entry
	relation *relation
	// keyColumns are those that the fact's keys are made from. They need not be the primary key.
	keyColumns []column
}

// trigger says that a change to a relation outdates the rows of a mapped table that these columns name.
type trigger struct {
	relation *relation
	columns  []column
	table    int
	watched  bool
}

// relations lists each mapped or watched table once.
func (b *Binding) relations() (distinct []*relation) {
	for _, t := range b.triggers {
		if !slices.ContainsFunc(distinct, func(r *relation) bool { return r.oid == t.relation.oid }) {
			distinct = append(distinct, t.relation)
		}
	}
	slices.SortFunc(distinct, func(a, b *relation) int { return strings.Compare(a.name, b.name) })
	return distinct
}

func (b *Binding) relationList() string {
	return list(b.relations(), func(_ int, r *relation) string { return r.name })
}

func (b *Binding) oids() (oids []uint32) {
	for _, r := range b.relations() {
		oids = append(oids, r.oid)
	}
	return oids
}

// Bind has the source check every table and expression of a mapping. It writes nothing.
func (s *Source) Bind(ctx context.Context, file *mapping.File) (*Binding, error) {
	b := binder{Source: s, file: file}
	var problems []error
	for _, entry := range file.Entries {
		problems = append(problems, b.add(ctx, entry))
	}
	return &b.Binding, errors.Join(problems...)
}

type binder struct {
	*Source
	Binding
	file *mapping.File
}

func (b *binder) add(ctx context.Context, entry *mapping.Entry) (err error) {
	t := &Table{Entry: entry}
	if t.relation, err = b.findRelation(ctx, b.file, entry.Table); err != nil {
		return err
	}
	// What is wrong with the table would be blamed on each expression.
	if _, err := b.typeOf(ctx, t, mapping.Text{Value: "true", Line: entry.Table.Line}); err != nil {
		return err
	}
	problems := []error{b.checkField(ctx, t, mapping.Field{Field: &feed.Field{Name: "where", Shape: feed.BoolShape}, SQL: entry.Where})}
	for _, field := range entry.Fields {
		problems = append(problems, b.checkField(ctx, t, field))
	}
	if err := errors.Join(problems...); err != nil {
		return err
	}
	if err := b.findKeyColumns(ctx, t); err != nil {
		return err
	}
	b.triggers = append(b.triggers, trigger{relation: t.relation, columns: t.keyColumns, table: len(b.Tables)})
	for _, watch := range entry.Watches {
		problems = append(problems, b.addWatch(ctx, t, watch))
	}
	b.Tables = append(b.Tables, t)
	return errors.Join(problems...)
}

// sqlType is a type's name, and its category in pg_type.
type sqlType struct{ name, category string }

// typeOf runs an expression on no rows. In WHERE, one that gives several rows or sums some up is an error.
func (b *binder) typeOf(ctx context.Context, t *Table, sql mapping.Text) (found sqlType, err error) {
	const query = `SELECT format_type(oid, NULL), typcategory::text FROM pg_type
		WHERE oid = pg_typeof((SELECT %[1]s FROM %[2]s WHERE %[1]s IS NULL LIMIT 0))`
	err = b.conn.QueryRow(ctx, fmt.Sprintf(query, enclose(sql), t.relation.name)).Scan(&found.name, &found.category)
	refusal, refused := errors.AsType[*pgconn.PgError](err)
	switch {
	case hasCode(err, notAllowed):
		return found, b.explainDenial(refusal, sql.Line)
	case hasCode(err, noSuchColumn):
		return found, b.file.Mistake(sql.Line, `%s in %s; a constant needs both kinds of quotes, as in "'public'". %s`, refusal.Message, t.relation.name, refusal.Hint)
	case hasCode(err, "42", "22", "0A", "3F"):
		return found, b.file.Mistake(sql.Line, "%s. %s", refusal.Message, refusal.Hint)
	case err != nil && !refused && !b.conn.IsClosed():
		return found, b.file.Mistake(sql.Line, "%v", err)
	}
	return found, err
}

func (b *binder) explainDenial(refusal *pgconn.PgError, line int) error {
	var statements []string
	if table, found := strings.CutPrefix(refusal.Message, "permission denied for table "); found {
		statements = []string{"GRANT SELECT ON " + quote(table) + " TO " + b.role}
	} else if refusal.Routine == "check_enable_rls" {
		statements = []string{"ALTER ROLE " + b.role + " BYPASSRLS"}
	}
	return setupError(statements, "%s:%d: %s", b.file.Path, line, refusal.Message)
}

// checkField refuses a type of which twinfeed would refuse every value.
func (b *binder) checkField(ctx context.Context, t *Table, field mapping.Field) error {
	given, err := b.typeOf(ctx, t, field.SQL)
	isJSON := given.name == "json" || given.name == "jsonb"
	if err != nil || field.Name != "where" && (isJSON || strings.EqualFold(field.SQL.Value, "null")) {
		return err
	}
	categories, wanted := "SEUIN", "text"
	switch {
	case field.Shape == feed.BoolShape:
		categories, wanted = "B", "a boolean"
	case field.Shape == feed.NumberShape:
		categories, wanted = "N", "a number"
	case field.Shape == feed.TimeShape:
		categories, wanted = "DNS", "a time"
	case field.Shape == feed.ListShape || field.Entry != nil:
		categories, wanted = "A", "an array"
	case field.Shape == feed.JSONShape:
		categories, wanted = "AC", "JSON"
	case field.Choices != nil:
		categories, wanted = "SE", "one of "+strings.Join(field.Choices, ", ")
	case field.Shape == feed.TextShape && !field.Label:
		categories = "SEUI"
	}
	if !strings.Contains(categories, given.category) {
		return b.file.Mistake(field.SQL.Line, "%s must be %s, but this is of the type %s", field.Name, wanted, given.name)
	}
	return nil
}

// findKeyColumns takes the columns without which the keys' expressions do not parse.
func (b *binder) findKeyColumns(ctx context.Context, t *Table) error {
	keys := t.Keys()
	line, spelling := keys[0].SQL.Line, strings.ToLower(list(keys, func(_ int, f mapping.Field) string { return f.SQL.Value }))
	parses := func(columns []column) (bool, error) {
		sql := fmt.Sprintf("SELECT %s FROM (SELECT %s FROM %s) AS %s", object(keys), columnList(columns), t.relation.name, t.relation.alias)
		_, err := b.conn.PgConn().Prepare(ctx, "", sql, nil)
		if hasCode(err, "42") {
			return false, nil
		}
		return err == nil, err
	}
	for i, c := range t.relation.columns {
		if !strings.Contains(spelling, strings.ToLower(c.Name)) {
			continue
		}
		switch spare, err := parses(slices.Delete(slices.Clone(t.relation.columns), i, i+1)); {
		case err != nil:
			return err
		case !spare && c.Generated:
			return b.file.Mistake(line, "%s is a generated column, whose changes Postgres does not send; write out its expression", c.Name)
		case !spare:
			t.keyColumns = append(t.keyColumns, c)
		}
	}
	enough, err := parses(t.keyColumns)
	if err == nil && (!enough || len(t.keyColumns) == 0) {
		return b.file.Mistake(line, "%s must be made from columns of %s, named without their schema", strings.Join(t.Kind.KeyNames(), " and "), t.relation.name)
	}
	return err
}

func (b *binder) addWatch(ctx context.Context, t *Table, watch mapping.Watch) error {
	watched, err := b.findRelation(ctx, b.file, watch.Table)
	if err != nil {
		return err
	}
	c, found := watched.column(watch.Column.Value)
	switch {
	case !found || c.Generated:
		return b.file.Mistake(watch.Column.Line, "%s has no column %s, or generates it", watched.name, watch.Column.Value)
	case len(t.relation.primaryKey()) != 1:
		return b.file.Mistake(watch.Table.Line, "watch needs %s to have a primary key of one column", t.relation.name)
	}
	b.triggers = append(b.triggers, trigger{relation: watched, columns: []column{c}, table: len(b.Tables), watched: true})
	return nil
}
