package sync

import (
	"context"
	"crypto/rand"
	"errors"
	"log/slog"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/jackc/pgx/v5"

	"twinfeed/control"
	"twinfeed/control/source"
	"twinfeed/control/source/mapping"
	h "twinfeed/e2e/harness"
	"twinfeed/feed"
	"twinfeed/services/intake/mirror"
)

const appMapping = "../../docs/mappings/app.yaml"

// appTables go with appMapping.
const appTables = `
CREATE TABLE users (id bigint PRIMARY KEY, display_name text, avatar_url text, is_private bool NOT NULL DEFAULT false, deactivated_at timestamptz);
CREATE TABLE follows (id serial PRIMARY KEY, follower_id bigint, followee_id bigint, status text DEFAULT 'accepted', created_at timestamp,
	settled bool GENERATED ALWAYS AS (status <> 'pending') STORED);
CREATE INDEX ON follows (follower_id, followee_id);
ALTER TABLE follows REPLICA IDENTITY FULL;
CREATE TABLE blocks (blocker_id bigint, blocked_id bigint, PRIMARY KEY (blocker_id, blocked_id));
CREATE TABLE posts (id bigint PRIMARY KEY, author_id bigint, body text, visibility text DEFAULT 'everyone', parent_id bigint,
	published_at timestamptz DEFAULT now() - interval '1 hour', deleted_at timestamptz) PARTITION BY HASH (id);
CREATE TABLE posts_0 PARTITION OF posts FOR VALUES WITH (MODULUS 2, REMAINDER 0);
CREATE TABLE posts_1 PARTITION OF posts FOR VALUES WITH (MODULUS 2, REMAINDER 1);
CREATE TABLE post_tags (post_id bigint, tag text, PRIMARY KEY (post_id, tag));
CREATE TABLE likes (user_id bigint, post_id bigint, created_at timestamptz DEFAULT now(), PRIMARY KEY (user_id, post_id));
CREATE TABLE unmapped (n int);`

const threePeople = `
INSERT INTO users (id, display_name) VALUES (1, 'Ann'), (2, 'Bo'), (3, 'Cy');
INSERT INTO follows (follower_id, followee_id, status) VALUES (2, 1, 'accepted'), (3, 1, 'pending');
INSERT INTO posts (id, author_id, body, visibility) VALUES (1, 1, 'open', 'everyone'), (2, 1, 'close', 'friends');`

// rig is a twinfeed, and a source that it reads as a role which owns the tables and is no superuser.
type rig struct {
	*h.Server
	mirror.Mirror
	// adminURL is a superuser's way into the source.
	adminURL, role string
}

func must[T any](value T, err error) func(testing.TB) T {
	return func(t testing.TB) T {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
		return value
	}
}

func execute(ctx context.Context, url, sql string) error {
	conn, err := pgx.Connect(ctx, url)
	if err != nil {
		return err
	}
	_, err = conn.Exec(ctx, sql)
	return errors.Join(err, conn.Close(ctx))
}

func newRig(t testing.TB, sourceServer, tables string, options ...h.Option) *rig {
	t.Helper()
	name := "app_" + strings.ToLower(rand.Text()[:10])
	must(0, execute(t.Context(), sourceServer, "CREATE ROLE "+name+" LOGIN REPLICATION PASSWORD 'secret'"))(t)
	must(0, execute(t.Context(), sourceServer, "CREATE DATABASE "+name+" OWNER "+name))(t)
	address := must(url.Parse(sourceServer))(t)
	address.Path = "/" + name
	r := &rig{Server: h.Start(t, options...), adminURL: address.String(), role: name}
	address.User = url.UserPassword(name, "secret")
	store := must(control.Open(r.Settings.PostgresURL, feed.Now))(t)
	t.Cleanup(store.Close)
	r.Mirror = mirror.Mirror{
		File: must(mapping.Read(appMapping))(t), SourceURL: address.String(), Store: store, Clock: feed.Now,
		Log: slog.New(slog.NewTextHandler(t.Output(), nil)),
	}
	r.sql(tables)
	return r
}

func (r *rig) sql(statements string) {
	r.T.Helper()
	must(0, execute(r.T.Context(), r.SourceURL, statements))(r.T)
}

func (r *rig) admin(statements string) {
	r.T.Helper()
	must(0, execute(r.T.Context(), r.adminURL, statements))(r.T)
}

// holds evaluates a condition in the source.
func (r *rig) holds(condition string) (result bool) {
	r.T.Helper()
	conn := must(pgx.Connect(r.T.Context(), r.adminURL))(r.T)
	defer conn.Close(r.T.Context())
	must(0, conn.QueryRow(r.T.Context(), "SELECT "+condition).Scan(&result))(r.T)
	return result
}

// edited reads appMapping with these pairs of texts replaced.
func edited(t testing.TB, pairs ...string) (*mapping.File, error) {
	path := filepath.Join(t.TempDir(), "app.yaml")
	text := strings.NewReplacer(pairs...).Replace(string(must(os.ReadFile(appMapping))(t)))
	must(0, os.WriteFile(path, []byte(text), 0o600))(t)
	return mapping.Read(path)
}

// change commits in the source, and syncs.
func (r *rig) change(statements string) {
	r.T.Helper()
	r.sql(statements)
	must(0, r.Once(r.T.Context()))(r.T)
}

// follow syncs in the background. The channel gets the error that ends it.
func (r *rig) follow() (ended <-chan error, stop func()) {
	ctx, cancel := context.WithCancel(r.T.Context())
	result, done := make(chan error, 1), make(chan struct{})
	copied := r.Mirror
	go func() {
		defer close(done)
		result <- copied.Follow(ctx)
	}()
	stop = func() { cancel(); <-done }
	r.T.Cleanup(stop)
	return result, stop
}

// texts are those of all the posts that a viewer may access, sorted.
func (r *rig) texts(viewer string) string {
	r.T.Helper()
	query := ""
	for _, id := range strings.Split("123456789", "") {
		query += "&id=" + id
	}
	var texts []string
	var cards h.Page
	r.Call("GET", "/api/cards?"+query[1:], h.Token(viewer), nil).OK().Decode(&cards)
	for _, item := range cards.Items {
		texts = append(texts, item.Post.Text)
	}
	slices.Sort(texts)
	return strings.Join(texts, " ")
}

func (r *rig) expect(viewer, want string) {
	r.T.Helper()
	if got := r.texts(viewer); got != want {
		r.T.Fatalf("%s sees %q, want %q", viewer, got, want)
	}
}

func (r *rig) await(viewer, want string) {
	r.T.Helper()
	h.Until(r.T, viewer+" sees "+want, func() bool { return r.texts(viewer) == want })
}

func (r *rig) expectDifferences(want ...string) {
	r.T.Helper()
	listed, _, err := r.Verify(r.T.Context())
	if err != nil || !slices.Equal(listed, want) {
		r.T.Fatalf("the differences are %q, %v; want %q", listed, err, want)
	}
}

func (r *rig) expectError(err error, parts ...string) {
	r.T.Helper()
	for _, part := range parts {
		if err == nil || !strings.Contains(err.Error(), part) {
			r.T.Fatalf("the error is %v, want one with %q", err, part)
		}
	}
}

// obey runs the statements that an error prints, and returns them.
func (r *rig) obey(err error) string {
	r.T.Helper()
	setup, ok := errors.AsType[*source.SetupError](err)
	if !ok || len(setup.Statements) == 0 {
		r.T.Fatalf("the error is %v, want one with statements", err)
	}
	statements := strings.Join(setup.Statements, ";")
	r.admin(statements)
	return statements
}
