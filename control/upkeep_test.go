package control_test

import (
	"context"
	"encoding/json/jsontext"
	"net/url"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/jackc/pgx/v5"

	"twinfeed/control"
	"twinfeed/control/changelog"
	"twinfeed/devstores/storetest"
	"twinfeed/feed"
)

// database is a store, and a session of an operator's beside it.
type database struct {
	*testing.T
	url      string
	store    *control.Store
	operator *pgx.Conn
}

// emptyDatabase has no store yet.
func emptyDatabase(t *testing.T) *database {
	d := &database{T: t, url: storetest.Fresh(t).Postgres}
	d.operator = d.session(d.url)
	return d
}

func newDatabase(t *testing.T) *database {
	d := emptyDatabase(t)
	var err error
	d.store, err = d.open(d.url)
	d.must(err)
	return d
}

func (d *database) must(err error) {
	d.Helper()
	if err != nil {
		d.Fatal(err)
	}
}

func (d *database) open(url string) (*control.Store, error) {
	store, err := control.Open(url, feed.Now)
	d.must(err)
	d.Cleanup(store.Close)
	_, err = store.Migrate(d.Context())
	return store, err
}

// session runs the statements in a new session, which stays open.
func (d *database) session(url string, statements ...string) *pgx.Conn {
	conn, err := pgx.Connect(d.Context(), url)
	d.must(err)
	d.Cleanup(func() { _ = conn.Close(context.Background()) })
	d.run(conn, statements...)
	return conn
}

func (d *database) run(conn *pgx.Conn, statements ...string) {
	d.Helper()
	for _, statement := range statements {
		_, err := conn.Exec(d.Context(), statement)
		d.must(err)
	}
}

func (d *database) expect(query, want string) {
	d.Helper()
	var got string
	d.must(d.operator.QueryRow(d.Context(), "SELECT coalesce(("+query+")::text, '')").Scan(&got))
	if got != want {
		d.Errorf("%s gives %q, want %q", query, got, want)
	}
}

func (d *database) poll(from changelog.Changes) changelog.Changes {
	d.Helper()
	changes, err := d.store.ChangeLog.Poll(d.Context(), from.Place)
	d.must(err)
	return changes
}

func (d *database) prune() { d.must(d.store.ChangeLog.Prune(d.Context())) }

func TestAnOpenTransactionHoldsBackOnlyItsOwnChanges(t *testing.T) {
	d := newDatabase(t)
	slow := d.session(d.url, "BEGIN", "INSERT INTO twinfeed.changes (keys) VALUES ('{uslow}')")
	reader := d.poll(changelog.Changes{})
	for range 3 {
		d.run(d.operator, "INSERT INTO twinfeed.changes (keys) VALUES ('{uquick}')")
		d.prune()
		reader = d.poll(reader)
		if reader.Lost != "" || !slices.Equal(reader.Keys, []string{"uquick"}) {
			t.Fatalf("beside the open transaction: %+v", reader)
		}
	}
	d.expect("SELECT count(*) FROM twinfeed.changes", "1")

	d.run(slow, "COMMIT")
	d.prune()
	if prompt := d.poll(reader); prompt.Lost != "" || !slices.Equal(prompt.Keys, []string{"uslow"}) {
		t.Errorf("after its commit: %+v", prompt)
	}
	d.prune()
	d.expect("SELECT count(*) FROM twinfeed.changes", "0")
	if late := d.poll(reader); late.Lost != "pruned" {
		t.Errorf("after it was pruned unread: %+v", late)
	}
}

func TestAPollThatTimesOutKeepsTheOtherConnections(t *testing.T) {
	d := newDatabase(t)
	before := d.poll(changelog.Changes{})
	// The view makes ID name the session that asks.
	d.run(d.operator, "ALTER TABLE twinfeed.deployment RENAME TO original",
		"CREATE VIEW twinfeed.deployment AS SELECT pg_backend_pid()::text AS id")
	session, err := d.store.Deployment.ID(t.Context())
	d.must(err)

	d.run(d.operator, "BEGIN", "LOCK twinfeed.fence_epoch")
	ctx, cancel := context.WithTimeout(t.Context(), 50*time.Millisecond)
	defer cancel()
	if _, err := d.store.ChangeLog.Poll(ctx, before.Place); !feed.IsDown(err, feed.Postgres) {
		t.Fatalf("the poll gave %v", err)
	}
	d.run(d.operator, "COMMIT")
	d.poll(before)
	if after, err := d.store.Deployment.ID(t.Context()); after != session {
		t.Errorf("the session was %s and is %s (%v)", session, after, err)
	}
}

func TestTidyGoesOnPastALockAndAFailure(t *testing.T) {
	d := newDatabase(t)
	d.run(d.operator,
		"CREATE TABLE twinfeed.impression_packs_20200106 PARTITION OF twinfeed.impression_packs FOR VALUES FROM ('2020-01-06') TO ('2020-01-13')",
		"INSERT INTO twinfeed.unpacked_event_ids VALUES ('2020-01-06', 'ann', 'e1')",
		"INSERT INTO twinfeed.mutes VALUES (NULL, 1, 1, 1, true, '{}', 'ann', 'bo')",
		"ALTER TABLE twinfeed.follows RENAME TO missing")
	dump := d.session(d.url, "BEGIN", "LOCK twinfeed.impression_packs IN ACCESS SHARE MODE")
	if err := d.store.Deployment.Tidy(t.Context(), time.Hour); err == nil || !strings.Contains(err.Error(), "follows") {
		t.Errorf("without a table: %v", err)
	}
	d.expect("SELECT count(*) FROM twinfeed.unpacked_event_ids", "0")
	d.expect("SELECT count(*) FROM twinfeed.mutes", "0")

	d.run(d.operator, "ALTER TABLE twinfeed.missing RENAME TO follows")
	d.must(d.store.Deployment.Tidy(t.Context(), time.Hour))
	d.expect("to_regclass('twinfeed.impression_packs_20200106')", "twinfeed.impression_packs_20200106")
	d.run(dump, "COMMIT")
	d.must(d.store.Deployment.Tidy(t.Context(), time.Hour))
	d.expect("to_regclass('twinfeed.impression_packs_20200106')", "")
}

func TestEveryTableHasAReplicaIdentity(t *testing.T) {
	d := newDatabase(t)
	const lacking = `SELECT string_agg(relname, ' ') FROM pg_class
		WHERE relnamespace = 'twinfeed'::regnamespace AND relkind IN ('r', 'p') AND relreplident NOT IN ('f', 'i')
		AND NOT (relreplident = 'd' AND EXISTS (SELECT FROM pg_index WHERE indrelid = pg_class.oid AND indisprimary))`
	d.expect(lacking, "")

	var partition string
	d.must(d.operator.QueryRow(t.Context(), "SELECT max(inhrelid::regclass::text) FROM pg_inherits WHERE inhparent = 'twinfeed.impression_packs'::regclass").Scan(&partition))
	d.run(d.operator, "DROP TABLE "+partition)
	d.must(d.store.Deployment.Tidy(t.Context(), time.Hour))
	d.expect("to_regclass('"+partition+"')", partition)
	d.expect(lacking, "")
}

func TestErasureAndPruningWorkUnderAPublicationOfAllTables(t *testing.T) {
	d := newDatabase(t)
	d.run(d.operator, "CREATE PUBLICATION everything FOR ALL TABLES")
	_, err := d.store.Events.Record(t.Context(), []feed.Event{{UserID: "ann", PostID: "p", Type: feed.Like, At: feed.Now()}})
	d.must(err)
	d.expect("SELECT count(*) FROM twinfeed.packs", "1")
	d.must(d.store.Erase(t.Context(), "ann"))
	d.prune()
	d.prune()
	d.expect("SELECT count(*) FROM twinfeed.packs", "0")
	d.expect("SELECT count(*) FROM twinfeed.changes", "0")
}

// sibling makes an empty database in an encoding, and returns its URL.
func (d *database) sibling(encoding string) string {
	address, err := url.Parse(d.url)
	d.must(err)
	address.Path += "_other"
	name := address.Path[1:]
	d.run(d.operator, "CREATE DATABASE "+name+" ENCODING '"+encoding+"' LOCALE 'C' TEMPLATE template0")
	d.Cleanup(func() {
		_, err := d.operator.Exec(context.Background(), "DROP DATABASE "+name+" WITH (FORCE)")
		d.must(err)
	})
	return address.String()
}

func TestOnlyADeploymentThatIsThereOpensInAnotherEncoding(t *testing.T) {
	for _, encoding := range []string{"LATIN1", "SQL_ASCII"} {
		t.Run(encoding, func(t *testing.T) {
			d := newDatabase(t)
			other := d.sibling(encoding)
			_, err := d.open(other)
			if err == nil || feed.IsDown(err, feed.Postgres) || !strings.Contains(err.Error(), encoding+", and twinfeed needs UTF8") {
				t.Errorf("a new database: %v", err)
			}

			d.must(d.migrateAsFirstRelease(other))
			d.session(other, "UPDATE deployment SET id = 'Zoë 東京'")
			store, err := d.open(other)
			d.must(err)
			if id, err := store.Deployment.ID(t.Context()); id != "Zoë 東京" {
				t.Errorf("the stored text is %q (%v)", id, err)
			}
		})
	}
}

func TestTextIsStoredAsUTF8WhateverTheClientEncoding(t *testing.T) {
	d := newDatabase(t)
	store, err := d.open(d.url + "&client_encoding=LATIN1")
	d.must(err)
	_, err = store.Facts.Write(t.Context(), []feed.Write{{Key: feed.NewKey(feed.KindUser, "ann"), Fields: feed.Fields{"name": jsontext.Value(`"Zoë"`)}}})
	d.must(err)
	d.expect("SELECT fields->>'name' FROM twinfeed.users", "Zoë")
}
