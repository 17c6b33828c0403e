package faults

import (
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/jackc/pgx/v5"

	"twinfeed/app"
	"twinfeed/devstores/storetest"
	"twinfeed/e2e/harness"
	"twinfeed/e2e/launch"
	"twinfeed/feed"
)

// The limit on an answer's time is generous here, where other tests share the machine. The soak holds it to the promise.
func TestEveryAnswerIsRightThroughEveryFault(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	finish := r.verify(10 * time.Second)
	r.progress("at the start")
	for _, f := range r.faults() {
		r.endure(f)
	}
	if report := finish(); report.Refusals == 0 {
		t.Errorf("no fault was felt: %+v", report)
	}
}

func TestAnOutageIsNeverAnEmptyFeed(t *testing.T) {
	t.Parallel()
	storetest.Need(t, feed.Mongo, feed.Redis)
	servers := storetest.Private(t)
	s := harness.Start(t, harness.On(servers.URLs), harness.WithoutWorker)
	s.Write(harness.Edge("follow", "bo", "ann"))
	ids := s.Posts("p", 200, []string{"ann", "cy"})
	s.Report(harness.Event("bo", "impression", ids[0]))
	s.Settle()
	pool := s.Rebuild("bo", feed.ForYou)
	whole := func(page harness.Page, degraded ...string) {
		t.Helper()
		if len(page.Items) != 20 || !slices.Equal(page.Degraded, degraded) {
			t.Fatalf("%d items, degraded %v; want 20, %v", len(page.Items), page.Degraded, degraded)
		}
	}
	unavailable := func(answer harness.Answer, store feed.Dependency) {
		t.Helper()
		p := answer.Refused(http.StatusServiceUnavailable, "DEPENDENCY_UNAVAILABLE")
		if p.Dependency != string(store) || !p.Retryable || answer.Header.Get("Retry-After") == "" {
			t.Fatalf("%+v, want %s", p, store)
		}
	}

	servers.Kill(feed.Redis)
	whole(s.Page("bo", feed.ForYou), "redis")
	whole(s.Page("bo", feed.Hot))
	s.Call(http.MethodPost, "/api/events", harness.Token("bo"), harness.Op{"events": []harness.Op{{"type": "like", "postId": ids[1]}}}).OK()
	servers.Wipe(feed.Redis)
	if got := len(s.Peer().Scroll("bo", feed.ForYou)); got != 198 {
		t.Errorf("after Redis was emptied For You holds %d posts, want all but the two seen", got)
	}

	servers.Kill(feed.Mongo)
	whole(s.Page("bo", feed.Following), "mongo")
	unavailable(s.Get("newcomer", feed.ForYou), feed.Mongo)
	// This build fails between ranking and the switch.
	unavailable(s.Call(http.MethodPost, "/api/admin/rebuild", harness.Admin, harness.Op{"viewer": "bo"}), feed.Mongo)
	if page := s.Page("bo", feed.ForYou); page.FeedVersion != pool || len(page.Items) != 20 {
		t.Errorf("after a failed build the page is from %s with %d items, want the old pool", page.FeedVersion, len(page.Items))
	}
	s.Write(harness.User("written-without-mongo"))
	s.Call(http.MethodGet, "/readyz", "", nil).OK()

	servers.Wipe(feed.Mongo)
	fresh := s.Peer()
	if page := fresh.Page("bo", feed.ForYou); page.Condition != feed.OK || len(page.Items) != 20 {
		t.Errorf("with the pool lost: %s, %d items", page.Condition, len(page.Items))
	}
	whole(fresh.Page("bo", feed.Hot))

	servers.Kill(feed.Postgres)
	for _, scene := range feed.Feeds {
		unavailable(s.Get("bo", scene), feed.Postgres)
	}
	unavailable(s.Call(http.MethodPut, "/api/users/x", harness.Backend, nil), feed.Postgres)
	if status := s.Call(http.MethodGet, "/readyz", "", nil).Status; status != http.StatusServiceUnavailable {
		t.Errorf("/readyz answers %d without Postgres", status)
	}
}

func count(t *testing.T, conn *pgx.Conn, query string) (n int) {
	t.Helper()
	must(t, conn.QueryRow(t.Context(), query).Scan(&n))
	return n
}

func connect(t *testing.T, url string) *pgx.Conn {
	conn, err := pgx.Connect(t.Context(), url)
	must(t, err)
	t.Cleanup(func() { conn.Close(t.Context()) })
	return conn
}

const waitingForLock = "SELECT count(*) FROM pg_locks WHERE NOT granted AND pid IN (SELECT pid FROM pg_stat_activity WHERE datname = current_database())"

// killWhileBlocked runs a command until it waits for what another transaction holds, and kills it there.
func killWhileBlocked(t *testing.T, d launch.Deployment, hold string, args ...string) {
	t.Helper()
	holder, watcher := connect(t, d.URLs.Postgres), connect(t, d.URLs.Postgres)
	_, err := holder.Exec(t.Context(), "BEGIN; "+hold)
	must(t, err)
	cmd := d.Command(args...)
	must(t, cmd.Start())
	harness.Until(t, args[0]+" is half-way", func() bool { return count(t, watcher, waitingForLock) > 0 })
	must(t, cmd.Process.Kill())
	_ = cmd.Wait()
	_, err = holder.Exec(t.Context(), "ROLLBACK")
	must(t, err)
}

func TestAKilledMigrationAndAKilledImportAreFinishedByRunningThemAgain(t *testing.T) {
	t.Parallel()
	d := launch.Deployment{Binary: binary, Dir: t.TempDir(), URLs: storetest.Fresh(t), Secret: harness.Secret}
	succeed := func(args ...string) {
		if out, err := d.Command(args...).CombinedOutput(); err != nil {
			t.Fatalf("%v: %v\n%s", args, err, out)
		}
	}
	_, err := connect(t, d.URLs.Postgres).Exec(t.Context(), "CREATE SCHEMA twinfeed")
	must(t, err)
	killWhileBlocked(t, d, "CREATE TABLE twinfeed.reactions ()", "migrate")
	succeed("migrate")

	const posts = 15_000
	var rows strings.Builder
	for i := range posts {
		fmt.Fprintf(&rows, "p%d,ann,%s\n", i, map[bool]string{true: "p0"}[i >= posts-10])
	}
	file := filepath.Join(d.Dir, "posts.csv")
	must(t, os.WriteFile(file, []byte("id,authorId,replyTo\n"+rows.String()), 0o600))
	killWhileBlocked(t, d, "LOCK twinfeed.post_counts", "import", file)
	succeed("import", file)
	conn := connect(t, d.URLs.Postgres)
	if stored, comments := count(t, conn, "SELECT count(*) FROM twinfeed.posts"), count(t, conn, "SELECT comments FROM twinfeed.post_counts"); stored != posts || comments != 10 {
		t.Errorf("%d posts and %d comments, want %d and 10", stored, comments, posts)
	}
}

func TestAWorkerKilledInASwitchLeavesItsCommandToAnother(t *testing.T) {
	t.Parallel()
	d := launch.Deployment{Binary: binary, Dir: t.TempDir(), URLs: storetest.Fresh(t), Secret: harness.Secret}
	s := harness.Start(t, harness.On(d.URLs), harness.WithoutWorker)
	s.Configure("forYou", "debounceSeconds", 0)
	liked := s.Posts("p", 40, harness.Names("a", 9))[0]
	s.Page("bo", feed.ForYou)
	// A page after feedback leaves the command.
	s.Report(harness.Event("bo", "like", liked))
	s.Page("bo", feed.ForYou)
	killWhileBlocked(t, d, "LOCK twinfeed.pointers IN SHARE MODE", "serve", "--role", "worker", "--ops-listen", "127.0.0.1:0")
	conn := connect(t, d.URLs.Postgres)
	const commands = "SELECT count(*) FROM twinfeed.jobs WHERE kind = 'rebuild'"
	if n := count(t, conn, commands); n != 1 {
		t.Fatalf("%d commands are left", n)
	}
	s.Peer(harness.WithWorker)
	harness.Until(t, "the command is done", func() bool { return count(t, conn, commands) == 0 })
	if page := s.Page("bo", feed.ForYou); page.Condition != feed.OK || len(page.Items) != 20 {
		t.Errorf("%s, %d items", page.Condition, len(page.Items))
	}
}

func TestOverloadIsShedAndServiceGoesOn(t *testing.T) {
	t.Parallel()
	s := harness.Start(t, harness.WithoutWorker, func(s *app.Settings) { s.Gateway.MaxRequests = 1 })
	holder, watcher := connect(t, s.Settings.PostgresURL), connect(t, s.Settings.PostgresURL)
	_, err := holder.Exec(t.Context(), "BEGIN; LOCK twinfeed.post_counts")
	must(t, err)
	var slow sync.WaitGroup
	slow.Go(func() { s.Call(http.MethodPost, "/api/admin/rebuild", harness.Admin, harness.Op{"scene": "hot"}).OK() })
	harness.Until(t, "the one place is taken", func() bool {
		return count(t, watcher, waitingForLock) > 0 && s.Get("bo", feed.Latest).Status != http.StatusOK
	})
	s.Get("bo", feed.Latest).Refused(http.StatusServiceUnavailable, "OVERLOADED")
	s.Call(http.MethodGet, "/healthz", "", nil).OK()
	_, err = holder.Exec(t.Context(), "ROLLBACK")
	must(t, err)
	slow.Wait()
	s.Get("bo", feed.Latest).OK()
}
