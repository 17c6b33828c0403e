// Package migrations embeds the Postgres schema.
package migrations

import "embed"

// Files holds the goose migrations.
//
//go:embed *.sql
var Files embed.FS
