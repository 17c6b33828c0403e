package sync

import (
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/jackc/pgx/v5"

	"twinfeed/devstores/storetest"
	h "twinfeed/e2e/harness"
	"twinfeed/e2e/launch"
	"twinfeed/feed"
)

var benchUsers = flag.Int("users", 2000, "each of whom has 30 posts, 50 follows and 20 likes")

const rowsOfEachUser = 1 + 30 + 50 + 20

const generatedRows = `
INSERT INTO users (id, display_name) SELECT n, 'User ' || n FROM generate_series(1, USERS) n;
INSERT INTO posts (id, author_id, body, published_at) SELECT n, n % USERS + 1, repeat(md5(n::text) || ' ', 4), now() - n * interval '1 s' FROM generate_series(1, 30 * USERS) n;
INSERT INTO follows (follower_id, followee_id) SELECT u, (u + k * k / 2 + k) % USERS + 1 FROM generate_series(1, USERS) u, generate_series(1, 50) k;
INSERT INTO likes SELECT u, (u * 7919::bigint + k * 31) % (30 * USERS) + 1 FROM generate_series(1, USERS) u, generate_series(1, 20) k;
ANALYZE`

func benchRig(b *testing.B) (*rig, launch.Deployment) {
	r := newRig(b, storetest.Private(b, feed.Postgres).Postgres, appTables+strings.ReplaceAll(generatedRows, "USERS", fmt.Sprint(*benchUsers)), h.WithoutWorker)
	deployment := launch.Deployment{Binary: must(launch.Build(b.TempDir()))(b)}
	deployment.URLs.Postgres = r.Settings.PostgresURL
	return r, deployment
}

// timed runs the program, and reports its rate and its peak memory.
func timed(b *testing.B, name string, deployment launch.Deployment, args ...string) {
	cmd, start := deployment.Command(args...), time.Now()
	if out, err := cmd.CombinedOutput(); err != nil {
		b.Fatalf("%v: %s", err, out)
	}
	b.ReportMetric(float64(*benchUsers*rowsOfEachUser)/time.Since(start).Seconds(), name+"-rows/s")
	if runtime.GOOS == "linux" {
		b.ReportMetric(float64(cmd.ProcessState.SysUsage().(*syscall.Rusage).Maxrss>>10), name+"-MiB")
	}
}

// BenchmarkLoad compares the first load with an import of the same rows.
func BenchmarkLoad(b *testing.B) {
	r, deployment := benchRig(b)
	timed(b, "sync", deployment, "sync", "--once", "--source-url", r.SourceURL, appMapping)
	timed(b, "verify", deployment, "sync", "--verify", "--source-url", r.SourceURL, appMapping)

	dir, conn := b.TempDir(), must(pgx.Connect(b.Context(), r.SourceURL))(b)
	defer conn.Close(b.Context())
	for kind, columns := range map[string]string{
		"users": "id, display_name, is_private private", "posts": "id, author_id, body, published_at, 'public' audience",
		"follows": "follower_id, followee_id", "likes": "*",
	} {
		file := must(os.Create(filepath.Join(dir, kind+".csv")))(b)
		must(conn.PgConn().CopyTo(b.Context(), file, "COPY (SELECT "+columns+" FROM "+kind+") TO STDOUT CSV HEADER"))(b)
		must(0, file.Close())(b)
	}
	deployment.URLs.Postgres = storetest.Fresh(b).Postgres
	must(deployment.Command("migrate").Output())(b)
	timed(b, "import", deployment, "import", dir)
}

// BenchmarkLag changes 5,000 rows a second, and times each commit until a gateway shows it.
func BenchmarkLag(b *testing.B) {
	const commitsPerSecond, seconds = 50, 20
	r, _ := benchRig(b)
	r.change("")
	r.follow()
	conn := must(pgx.Connect(b.Context(), r.SourceURL))(b)
	defer conn.Close(b.Context())
	committed := make(chan time.Time, commitsPerSecond*seconds)
	start := time.Now()
	go func() {
		defer close(committed)
		for n := range commitsPerSecond * seconds {
			time.Sleep(time.Until(start.Add(time.Duration(n) * time.Second / commitsPerSecond)))
			// 25 new posts, 25 edits, 25 follows and 25 likes. Post 1 counts the commits.
			_, err := conn.Exec(b.Context(), fmt.Sprintf(`
				INSERT INTO posts (id, author_id, body) SELECT 1e9 + k, k %% %[2]d + 1, repeat(md5(k::text), 4) FROM generate_series(%[1]d * 25, %[1]d * 25 + 24) k;
				UPDATE posts SET body = '%06[1]d' WHERE id = 1 OR id BETWEEN %[1]d * 25 + 10 AND %[1]d * 25 + 33;
				INSERT INTO follows (follower_id, followee_id) SELECT k %% %[2]d + 1, k * 7 %% 1999 + 1 FROM generate_series(%[1]d * 25, %[1]d * 25 + 24) k;
				INSERT INTO likes SELECT k %% %[2]d + 1, 1e9 + k FROM generate_series(%[1]d * 25, %[1]d * 25 + 24) k`, n, *benchUsers))
			if err != nil {
				b.Error(err)
				return
			}
			committed <- time.Now()
		}
		b.ReportMetric(100*commitsPerSecond*seconds/time.Since(start).Seconds(), "rows/s")
	}()
	var lags []time.Duration
	shown := -1
	for at := range committed {
		h.Until(b, "the commit is shown", func() bool {
			if shown < len(lags) {
				var cards h.Page
				r.Call("GET", "/api/cards?id=1", h.Token("2"), nil).OK().Decode(&cards)
				if text := cards.Items[0].Post.Text; len(text) == 6 {
					must(fmt.Sscanf(text, "%d", &shown))(b)
				}
			}
			return shown >= len(lags)
		})
		lags = append(lags, time.Since(at))
	}
	slices.Sort(lags)
	b.ReportMetric(float64(lags[len(lags)/2].Milliseconds()), "median-ms")
	b.ReportMetric(float64(lags[len(lags)-1].Milliseconds()), "longest-ms")
}
