package source

import (
	"fmt"
	"regexp"

	"twinfeed/control/source/mapping"
)

// enclose keeps an expression, and a comment at its end, to itself.
func enclose(sql mapping.Text) string { return "(" + sql.Value + "\n)" }

var (
	caseExpression = regexp.MustCompile(`(?i)^\(*\s*case\b`)
	elseBranch     = regexp.MustCompile(`(?i)\belse\b`)
)

// object is the SQL for one JSON object with these fields, as the API would be sent it.
func object(fields []mapping.Field) string {
	members := list(fields, func(_ int, f mapping.Field) string {
		value := enclose(f.SQL)
		// NULL would reset the audience to public, so a value that nobody foresaw becomes one that is refused.
		if f.Name == "audience" && caseExpression.MatchString(f.SQL.Value) && !elseBranch.MatchString(f.SQL.Value) {
			value = "coalesce(" + value + "::text, 'no branch of the CASE')"
		}
		return value + " AS " + quote(f.Name)
	})
	return `(SELECT to_json("twinfeed row") FROM (SELECT ` + members + `) "twinfeed row")`
}

// given is the SQL for rows of these columns, from one array of text for each.
func given(columns []column) string {
	return fmt.Sprintf("SELECT %s FROM unnest(%s) given(%s)",
		list(columns, func(_ int, c column) string { return fmt.Sprintf("given.%s::%s AS %[1]s", quote(c.Name), c.Type) }),
		list(columns, func(i int, _ column) string { return fmt.Sprintf("$%d::text[]", i+1) }), columnList(columns))
}

// among is the condition for the rows whose columns are given.
func among(columns []column) string {
	return fmt.Sprintf("(%s) IN (%s)", columnList(columns), given(columns))
}

// selectRows gives whether each row matches, and its fields. Rows that do not match matter only where a delete is final.
func (t *Table) selectRows(condition string) string {
	if t.Kind.Outlives == nil {
		return fmt.Sprintf("SELECT true, %s FROM %s WHERE %s AND %s", object(t.Fields), t.relation.name, enclose(t.Where), condition)
	}
	return fmt.Sprintf("SELECT %s IS TRUE, %s FROM %s WHERE %s", enclose(t.Where), object(t.Fields), t.relation.name, condition)
}

// selectKeys gives the fact's keys for given key columns, whether or not a row has them.
func (t *Table) selectKeys() string {
	return fmt.Sprintf("SELECT false, %s FROM (%s) AS %s", object(t.Keys()), given(t.keyColumns), t.relation.alias)
}

// selectKeyColumns gives each row's key columns as an array of text, as the stream would.
func (t *Table) selectKeyColumns(condition string) string {
	texts := list(t.keyColumns, func(_ int, c column) string { return quote(c.Name) + "::text" })
	return fmt.Sprintf("SELECT ARRAY[%s] FROM %s WHERE ROW(%s) IS NOT NULL AND %s", texts, t.relation.name, columnList(t.keyColumns), condition)
}
