package control

import (
	"context"
	"fmt"
	"strings"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgtype"
)

// copyThreshold is the number of rows from which COPY is worth its extra round trips.
const copyThreshold = 500

// column describes how one column is read from a row of type R, so that a table is declared once for both ways
// of writing it: as arrays in a pipelined statement, and by COPY.
type column[R any] struct {
	name, sqlType string
	cell          func(R) any
	array         func([]R) any
}

type columns[R any] []column[R]

func col[R, V any](name, sqlType string, read func(R) V) column[R] {
	return column[R]{
		name: name, sqlType: sqlType,
		cell: func(row R) any { return read(row) },
		array: func(rows []R) any {
			values := make(pgtype.FlatArray[V], len(rows))
			for i, row := range rows {
				values[i] = read(row)
			}
			return values
		},
	}
}

func optional(text string) pgtype.Text { return pgtype.Text{String: text, Valid: text != ""} }

func (cs columns[R]) names() []string {
	names := make([]string, len(cs))
	for i, c := range cs {
		names[i] = c.name
	}
	return names
}

// list repeats a pattern for each column, with the name in place of %[1]s.
func (cs columns[R]) list(pattern string) string {
	parts := make([]string, len(cs))
	for i, c := range cs {
		parts[i] = fmt.Sprintf(pattern, c.name)
	}
	return strings.Join(parts, ", ")
}

// insert is the statement that takes the arguments of arrays.
func (cs columns[R]) insert(table string) string {
	arrays := make([]string, len(cs))
	for i, c := range cs {
		arrays[i] = fmt.Sprintf("unnest($%d::%s[])", i+1, c.sqlType)
	}
	return fmt.Sprintf("INSERT INTO %s (%s) SELECT %s", table, cs.list("%s"), strings.Join(arrays, ", "))
}

func (cs columns[R]) arrays(rows []R) []any {
	arrays := make([]any, len(cs))
	for i, c := range cs {
		arrays[i] = c.array(rows)
	}
	return arrays
}

func (cs columns[R]) copy(ctx context.Context, conn *pgx.Conn, table string, rows []R) error {
	cells := make([]any, len(cs))
	_, err := conn.CopyFrom(ctx, pgx.Identifier{table}, cs.names(), pgx.CopyFromSlice(len(rows), func(row int) ([]any, error) {
		for i, c := range cs {
			cells[i] = c.cell(rows[row])
		}
		return cells, nil
	}))
	return err
}
