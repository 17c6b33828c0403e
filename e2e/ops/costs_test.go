package ops

import (
	"fmt"
	"math/rand/v2"
	"os"
	"strings"
	"testing"

	"github.com/jackc/pgx/v5"
	"github.com/prometheus/procfs"
	"golang.org/x/sync/errgroup"

	"twinfeed/app"
	"twinfeed/e2e/harness"
	"twinfeed/feed"
)

const authors, posts, viewers, followsEach = 4000, 40_000, 400, 200

func newPost(s *harness.Server, n int, age feed.Time) harness.Op {
	tags := []string{fmt.Sprint("tag", rand.IntN(100)), fmt.Sprint("topic", rand.IntN(100))}
	return s.Post(fmt.Sprint("p", n), fmt.Sprint("a", rand.IntN(authors)), age).
		With("text", strings.Repeat("ten bytes ", 20), "tags", tags, "category", fmt.Sprint("c", n%10))
}

func fillWorld(s *harness.Server) {
	var operations []harness.Op
	for n := range posts {
		operations = append(operations, newPost(s, n, feed.Time(n)*10*feed.Second))
	}
	for _, viewer := range harness.Names("v", viewers) {
		for _, author := range rand.Perm(authors)[:followsEach] {
			operations = append(operations, harness.Edge("follow", viewer, fmt.Sprint("a", author)))
		}
	}
	s.Write(operations...)
	s.Settle()
}

// cpuTimes reads the microseconds used by this process and by the database's backends. They depend less than the
// clock on what else the machine does. It needs Linux, and Postgres on the same machine.
func cpuTimes(b *testing.B, database *pgx.Conn) (own, postgres float64) {
	used := func(pid int) float64 {
		process, err := procfs.NewProc(pid)
		must(b, err)
		stat, err := process.Stat()
		must(b, err)
		return stat.CPUTime() * 1e6
	}
	rows, _ := database.Query(b.Context(), "SELECT pid FROM pg_stat_activity WHERE datname = current_database() AND backend_type = 'client backend'")
	pids, err := pgx.CollectRows(rows, pgx.RowTo[int])
	must(b, err)
	for _, pid := range pids {
		postgres += used(pid)
	}
	return used(os.Getpid()), postgres
}

// BenchmarkCosts measures what `twinfeed capacity` multiplies. Run it with -benchtime 1x.
func BenchmarkCosts(b *testing.B) {
	const connections, eventsPerBatch = 8, 20
	// A cache this small holds a few percent of the world, as at a hundred million users.
	s := harness.Start(b, func(s *app.Settings) { s.CacheMiB = 2 })
	s.Unchecked = true
	database, err := pgx.Connect(b.Context(), s.Settings.PostgresURL)
	must(b, err)
	defer func() { _ = database.Close(b.Context()) }()
	measure := func(name string, requests, unitsEach int, request func(i int)) {
		ownBefore, postgresBefore := cpuTimes(b, database)
		var callers errgroup.Group
		callers.SetLimit(connections)
		for i := 0; i < requests && !b.Failed(); i++ {
			callers.Go(func() error { request(i); return nil })
		}
		must(b, callers.Wait())
		own, postgres := cpuTimes(b, database)
		b.ReportMetric((own-ownBefore)/float64(requests*unitsEach), "twinfeed-µs/"+name)
		b.ReportMetric((postgres-postgresBefore)/float64(requests*unitsEach), "postgres-µs/"+name)
	}
	names := harness.Names("v", viewers)
	firstPage := func(viewer string) { s.Call("GET", "/api/feed/following?viewer="+viewer, harness.Backend, nil).OK() }
	fillWorld(s)
	measure("visit", viewers, 1, func(i int) { firstPage(names[i]) })
	s.Close()

	s = s.Peer(func(s *app.Settings) { s.CacheMiB = app.DefaultCacheMiB })
	s.Settle()
	measure("page", 30_000, 1, func(i int) { firstPage(names[i%20]) })
	measure("event", 3000, eventsPerBatch, func(i int) {
		events := make([]harness.Op, eventsPerBatch)
		for n := range events {
			events[n] = harness.Event(names[i%viewers], "impression", fmt.Sprint("p", rand.IntN(2000)))
			events[n]["id"], events[n]["scene"], events[n]["position"] = fmt.Sprint(i, "-", n), feed.ForYou, n
		}
		events[0]["type"], events[1]["type"] = "like", "view"
		s.Report(events...)
	})
	s.Settle()
	measure("build", viewers, 1, func(i int) { s.Rebuild(names[i], feed.ForYou) })
	measure("post", 3000, 1, func(i int) {
		operate(s, "POST", "/api/batch", harness.Op{"operations": []harness.Op{newPost(s, posts+i, 0)}})
	})
}
