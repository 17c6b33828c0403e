// Package source reads an app's own Postgres: its rows as of one moment, and by logical replication which of them changed.
package source

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"

	"twinfeed/feed"
)

// The SQLSTATEs that have a meaning here.
const (
	notAllowed      = "42501"
	noSuchColumn    = "42703"
	noSlotLeft      = "53400"
	connectTimeout  = 10 * time.Second
	oldestSupported = 15_0000
)

var sessionSettings = map[string]string{
	// Keys arrive as text on one connection, and are read on the other.
	"client_encoding": "UTF8", "DateStyle": "ISO", "TimeZone": "UTC",
	// With this, a policy that would hide rows is an error.
	"row_security": "off",
	// A first load takes as long as it takes.
	"statement_timeout": "0", "idle_in_transaction_session_timeout": "0", "idle_session_timeout": "0", "jit": "off",
	// A copy whose machine is gone lets go of its lock within a minute.
	"tcp_keepalives_idle": "20", "tcp_keepalives_interval": "10", "tcp_keepalives_count": "3",
	"wal_sender_timeout": "60s", "application_name": "twinfeed sync",
}

// SetupError is what only a person can put right. Trying again would not help.
type SetupError struct {
	Cause string
	// Statements, if any, put it right.
	Statements []string
}

func (e *SetupError) Error() string {
	if len(e.Statements) == 0 {
		return e.Cause
	}
	return e.Cause + ". Run this in the source:\n  " + strings.Join(e.Statements, ";\n  ") + ";"
}

func setupError(statements []string, format string, args ...any) error {
	return &SetupError{Cause: fmt.Sprintf(format, args...), Statements: statements}
}

// Source is one connection. It is not for concurrent use.
type Source struct {
	conn           *pgx.Conn
	version        int
	role, database string
	// name is that of the slot and of the publication.
	name string
}

// Connect connects for one twinfeed deployment.
func Connect(ctx context.Context, url, deployment string) (*Source, error) {
	config, err := pgx.ParseConfig(url)
	if url == "" || err != nil {
		// The parser's message may quote the password.
		return nil, setupError(nil, "TWINFEED_SOURCE_URL must name the app's Postgres, as postgres://user:password@host:5432/database")
	}
	maps.Copy(config.RuntimeParams, sessionSettings)
	delete(config.RuntimeParams, "replication")
	// How best to find rows depends on how many are wanted, so no plan is kept.
	config.DefaultQueryExecMode = pgx.QueryExecModeCacheDescribe
	if config.ConnectTimeout == 0 {
		config.ConnectTimeout = connectTimeout
	}
	conn, err := pgx.ConnectConfig(ctx, config)
	if err != nil {
		return nil, connectError(err)
	}
	s := &Source{conn: conn}
	err = conn.QueryRow(ctx, "SELECT current_setting('server_version_num')::int, quote_ident(current_user), current_database()").Scan(&s.version, &s.role, &s.database)
	if err == nil && s.version < oldestSupported {
		err = setupError(nil, "the source must be Postgres 15 or later")
	}
	if err != nil {
		s.Close()
		return nil, err
	}
	// Slots share one set of names among all databases of a server.
	s.name = fmt.Sprintf("twinfeed_%016x", feed.Fingerprint(deployment+"/"+s.database))
	return s, nil
}

// connectError tells a refusal from an outage.
func connectError(err error) error {
	const badLogin, noSuchDatabase = "28", "3D"
	if hasCode(err, badLogin, noSuchDatabase, notAllowed) {
		return setupError(nil, "the source refuses the connection: %v", err)
	}
	return fmt.Errorf("the source: %w", err)
}

// hasCode reports whether Postgres refused with one of these SQLSTATEs, or one of these classes of them.
func hasCode(err error, codes ...string) bool {
	refusal, ok := errors.AsType[*pgconn.PgError](err)
	return ok && slices.ContainsFunc(codes, func(code string) bool { return strings.HasPrefix(refusal.Code, code) })
}

// Close ends the connection, and with it the lock.
func (s *Source) Close() { closeSoon(s.conn.PgConn()) }

func closeSoon(conn *pgconn.PgConn) {
	ctx, cancel := context.WithTimeout(context.Background(), time.Second)
	defer cancel()
	_ = conn.Close(ctx) // The socket is closed either way.
}

// TryLock reports whether this is now the one copy that syncs. It stays so for as long as the connection lasts.
func (s *Source) TryLock(ctx context.Context) (locked bool, err error) {
	err = s.conn.QueryRow(ctx, "SELECT pg_try_advisory_lock(hashtextextended($1, 0))", s.name).Scan(&locked)
	return locked, err
}

// Ping proves that the connection, and so the lock, still holds.
func (s *Source) Ping(ctx context.Context) error { return s.conn.Ping(ctx) }

func quote(name string) string { return pgx.Identifier{name}.Sanitize() }
