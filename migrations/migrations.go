// Package migrations holds the Postgres schema.
package migrations

import (
	"embed"

	"github.com/pressly/goose/v3"
)

// Files holds the goose migrations that are written in SQL.
//
//go:embed *.sql
var Files embed.FS

// Programs lists those that are written in Go.
func Programs() []*goose.Migration {
	return []*goose.Migration{
		goose.NewGoMigration(10, &goose.GoFunc{RunTx: reindexLabels}, nil),
		goose.NewGoMigration(15, &goose.GoFunc{RunTx: indexFilters}, nil),
		goose.NewGoMigration(19, &goose.GoFunc{RunTx: indexMedia}, nil),
	}
}
