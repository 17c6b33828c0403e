package ops

import (
	"fmt"
	"math/rand/v2"
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/prometheus/procfs"
	"golang.org/x/sync/errgroup"

	"twinfeed/app"
	"twinfeed/devstores/storetest"
)

const authors, postsEach, viewers, followsEach = 4000, 10, 400, 200

func newPost(random *rand.Rand, id string) object {
	return object{
		"type": "post", "id": id, "authorId": fmt.Sprint("a", random.IntN(authors)), "text": strings.Repeat("ten bytes ", 20),
		"tags": []string{fmt.Sprint("tag", random.IntN(100)), fmt.Sprint("topic", random.IntN(100))}, "category": fmt.Sprint("c", random.IntN(10)),
	}
}

func fillWorld(a api) {
	random := rand.New(rand.NewPCG(1, 2))
	var operations []object
	for author := range authors {
		operations = append(operations, object{"type": "user", "id": fmt.Sprint("a", author), "name": "Generated User"})
	}
	for i := range authors * postsEach {
		post := newPost(random, fmt.Sprint("p", i))
		post["publishedAt"] = time.Now().Unix() - int64(10*i)
		operations = append(operations, post)
	}
	for viewer := range viewers {
		for _, author := range random.Perm(authors)[:followsEach] {
			operations = append(operations, object{"type": "follow", "userId": fmt.Sprint("v", viewer), "targetId": fmt.Sprint("a", author)})
		}
	}
	for batch := range slices.Chunk(operations, 500) {
		a.call("POST", "/api/batch", object{"operations": batch}, nil)
	}
}

// cpuTimes reads the microseconds used by this process and by the database's backends. Unlike the clock, they barely
// depend on what else the machine does. It needs Linux, and Postgres on the same machine.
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
	stores := storetest.Fresh(b)
	database, err := pgx.Connect(b.Context(), stores.Postgres)
	must(b, err)
	defer func() { _ = database.Close(b.Context()) }()
	measure := func(name string, via api, requests, unitsEach int, request func(i int) (method, path string, body any)) {
		b.Run(name, func(b *testing.B) {
			ownBefore, postgresBefore := cpuTimes(b, database)
			var callers errgroup.Group
			callers.SetLimit(connections)
			for i := range requests {
				method, path, body := request(i)
				callers.Go(func() error {
					got, err := via.send(method, path, body)
					if err == nil && (got.status >= 300 || strings.Contains(string(got.body), `"rejected":[{`)) {
						err = fmt.Errorf("%s: %d %s", path, got.status, got.body)
					}
					return err
				})
			}
			must(b, callers.Wait())
			own, postgres := cpuTimes(b, database)
			b.ReportMetric((own-ownBefore)/float64(requests*unitsEach), "twinfeed-µs/each")
			b.ReportMetric((postgres-postgresBefore)/float64(requests*unitsEach), "postgres-µs/each")
			b.ReportMetric(0, "ns/op")
		})
	}
	random := rand.New(rand.NewPCG(3, 4))
	firstPage := func(of int) func(int) (string, string, any) {
		return func(i int) (string, string, any) { return "GET", fmt.Sprint("/api/feed/following?viewer=v", i%of), nil }
	}

	// A cache this small holds a few percent of the world, as at a hundred million users.
	small, cold := start(b, stores, func(s *app.Settings) { s.CacheMiB = 2 })
	fillWorld(cold)
	cold.call("POST", "/api/admin/jobs/run", nil, nil)
	measure("visit", cold, viewers, 1, firstPage(viewers))
	small.Close()

	_, warm := start(b, stores)
	warm.call("POST", "/api/admin/jobs/run", nil, nil)
	measure("page", warm, 30_000, 1, firstPage(20))
	measure("event", warm, 3000, eventsPerBatch, func(i int) (string, string, any) {
		events := make([]object, eventsPerBatch)
		for n := range events {
			events[n] = object{"id": fmt.Sprint(i, "-", n), "type": "impression", "postId": fmt.Sprint("p", random.IntN(2000)), "scene": "for-you", "position": n}
		}
		events[0]["type"], events[1]["type"] = "like", "view"
		return "POST", fmt.Sprint("/api/events?viewer=v", i%viewers), object{"events": events}
	})
	warm.call("POST", "/api/admin/jobs/run", nil, nil)
	measure("build", warm, viewers, 1, func(i int) (string, string, any) {
		return "POST", "/api/admin/rebuild", object{"viewer": fmt.Sprint("v", i), "scene": "for-you"}
	})
	measure("post", warm, 3000, 1, func(i int) (string, string, any) {
		return "POST", "/api/batch", object{"operations": []object{newPost(random, fmt.Sprint("new", i))}}
	})
}
