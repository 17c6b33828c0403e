package data

import (
	"bytes"
	"context"
	"fmt"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/jackc/pgx/v5"

	"twinfeed/control/config"
	"twinfeed/control/facts"

	"twinfeed/control/packs"
	"twinfeed/control/pg"
	"twinfeed/devstores"
	"twinfeed/devstores/storetest"
	h "twinfeed/e2e/harness"
	"twinfeed/feed"
	"twinfeed/services/intake/exporter"
	"twinfeed/services/intake/importer"
)

// tables lists the stored rows, without what depends on when they arrived.
func tables(s *h.Server) (rows []string) {
	const arrival = "{revision,created_stamp,deleted_stamp,created_xid,deleted_xid,retagged_stamp}"
	for table := range strings.FieldsSeq(`users settings communities members blocks mutes muted_words follows posts post_topics markers featured
		followed_tags lists list_routes feed_markers notification_markers person_counts notifying_posts
		reactions post_counts config_versions experiments`) {
		found := query(s, "SELECT '"+table+"' || (to_jsonb(t) - $1::text[])::text FROM twinfeed."+table+" t", arrival)
		rows = append(rows, found...)
	}
	return append(rows, storedEvents(s)...)
}

// storedEvents leaves out the ids, which an import makes up where there are none.
func storedEvents(s *h.Server) (rows []string) {
	conn := must(pgx.Connect(s.T.Context(), s.Settings.PostgresURL))(s.T)
	defer func() { _ = conn.Close(s.T.Context()) }()
	var p packs.Pack
	found, _ := conn.Query(s.T.Context(), "SELECT user_id, coalesce(variant, ''), first_ms, brief, details FROM twinfeed.packs")
	must(pgx.ForEachRow(found, []any{&p.UserID, &p.Variant, (*int64)(&p.First), &p.Brief, &p.Details}, func() error {
		return p.Each(func(e *feed.Event) {
			e.ID = ""
			rows = append(rows, fmt.Sprint("event ", *e))
		})
	}))(s.T)
	slices.Sort(rows)
	return rows
}

func TestExportAndImportKeepEverything(t *testing.T) {
	t.Parallel()
	original := h.Start(t, withGuests)
	populate(original)
	dir, want := export(original), observe(original)
	for _, entry := range must(os.ReadDir(dir))(t) {
		if info := must(entry.Info())(t); info.Mode().Perm() != 0o600 || info.Size() == 0 {
			t.Errorf("%s has mode %v and %d bytes", entry.Name(), info.Mode(), info.Size())
		}
	}
	restored := h.Start(t)
	for range 2 {
		load(restored, dir)
		same(t, "rows", tables(restored), tables(original))
		same(t, "pages", observe(restored), want)
	}
	restored.Call(http.MethodPut, "/api/posts/undone", h.Backend, h.Op{"authorId": "ann"}).Refused(http.StatusConflict, "POST_DELETED")

	restored.Report(h.Event("bo", "unlike", "p00000"), h.Event("bo", "uncomment", "p00000"))
	later := tables(restored)
	load(restored, dir)
	same(t, "rows after an unlike and another import", tables(restored), later)
}

func TestReactionsAndCountsOutliveTheirEvents(t *testing.T) {
	t.Parallel()
	original := h.Start(t, withGuests)
	populate(original)
	query(original, "DELETE FROM twinfeed.impression_packs RETURNING user_id")
	query(original, "DELETE FROM twinfeed.action_packs RETURNING user_id")
	restored := h.Start(t)
	load(restored, export(original))
	same(t, "rows", tables(restored), tables(original))
	if history := h.IDs(restored.Scroll("bo", feed.History)); !slices.Equal(history, []string{"p00004", "p00003"}) {
		t.Errorf("history = %v", history)
	}
}

func TestSnapshotDoesNotSeeLaterWrites(t *testing.T) {
	t.Parallel()
	s := h.Start(t)
	s.Write(s.Post("before", "ann", 0))
	var posts []string
	err := storeOf(s).DB.Snapshot(t.Context(), func(snapshot pg.Snapshot) error {
		must(config.ExportVersions(t.Context(), snapshot))(t)
		s.Write(s.Post("after", "ann", 0))
		return facts.Export(t.Context(), snapshot, feed.KindPost, func(f *facts.Fact) error { posts = append(posts, f.IDs[0]); return nil })
	})
	same(t, "posts", must(posts, err)(t), []string{"before"})
}

func TestExportNeverLooksWholeUnlessItIs(t *testing.T) {
	t.Parallel()
	s := h.Start(t, h.WithoutWorker)
	store, dir := storeOf(s), export(s)
	if _, err := exporter.Export(t.Context(), store, dir); err == nil || !strings.Contains(err.Error(), "not empty") {
		t.Errorf("exporting over an export: %v", err)
	}
	must(0, os.WriteFile(filepath.Join(dir, exporter.IncompleteFile), nil, 0o600))(t)
	if _, err := importer.Prepare(t.Context(), []string{dir}, importer.Options{}); err == nil || !strings.Contains(err.Error(), "did not finish") {
		t.Errorf("importing what a killed export left: %v", err)
	}
	query(s, "ALTER TABLE twinfeed.reactions RENAME TO elsewhere")
	dir = t.TempDir()
	if _, err := exporter.Export(context.Background(), store, dir); err == nil || len(must(os.ReadDir(dir))(t)) > 0 {
		t.Errorf("an export that failed late gave %v and left %v", err, must(os.ReadDir(dir))(t))
	}
}

func TestDumpOfPostgresAloneGivesTheSameFeeds(t *testing.T) {
	t.Parallel()
	original, fresh := h.Start(t, withGuests), storetest.Fresh(t)
	populate(original)
	want := observe(original)
	first := original.Page("bo", feed.Following, "limit", "2")
	run := func(input []byte, program string, args ...string) []byte {
		command := exec.CommandContext(t.Context(), postgresProgram(t, program), args...)
		command.Stdin, command.Stderr = bytes.NewReader(input), t.Output()
		return must(command.Output())(t)
	}
	dump := run(nil, "pg_dump", "--format=custom", "--dbname", original.Settings.PostgresURL)
	run(dump, "pg_restore", "--exit-on-error", "--no-owner", "--dbname", fresh.Postgres)
	rest := h.IDs(original.Rest("bo", feed.Following, first, "limit", "2"))
	original.Close()
	for _, key := range redisKeys(original) {
		must(redisOf(original).Del(t.Context(), key).Result())(t)
	}

	restored := original.Peer(h.On(fresh))
	same(t, "a scroll that began before the dump", h.IDs(restored.Rest("bo", feed.Following, first, "limit", "2")), rest)
	same(t, "pages", observe(restored), want)
}

func postgresProgram(t *testing.T, name string) string {
	if path, err := exec.LookPath(name); err == nil {
		return path
	}
	if postgres := devstores.FindPostgres(t.Context(), ""); postgres != "" {
		return filepath.Join(filepath.Dir(postgres), name)
	}
	bin, err := devstores.Install(t.Context(), t.Output(), "postgresql")
	if err != nil {
		t.Skipf("%s is not on PATH: %v", name, err)
	}
	return filepath.Join(bin, name)
}
