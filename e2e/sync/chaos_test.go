package sync

import (
	"context"
	"flag"
	"fmt"
	"math/rand/v2"
	"net/http"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/jackc/pgx/v5"

	"twinfeed/devstores/storetest"
	h "twinfeed/e2e/harness"
	"twinfeed/e2e/launch"
	"twinfeed/feed"
)

var (
	seed  = flag.Uint64("seed", 1, "of the changes to the source")
	kills = flag.Int("kills", 6, "how many processes are killed")
)

// everPublic is the naive rule for what user 99, who follows nobody, may read.
const everPublic = `SELECT body FROM posts JOIN users ON users.id = author_id
	WHERE visibility = 'everyone' AND published_at IS NOT NULL AND deleted_at IS NULL AND NOT is_private AND deactivated_at IS NULL
		AND NOT EXISTS (SELECT FROM blocks WHERE blocker_id = author_id AND blocked_id = 99)`

// randomChange leans on the pairs of writes that leak if they are stored in the wrong order. No text is used twice.
func randomChange(random *rand.Rand, n int) string {
	post := "INSERT INTO posts (id, author_id, body, visibility) VALUES (%[2]d, %[1]d, 'new %[2]d', (ARRAY['everyone', 'everyone', 'friends'])[%[2]d %% 3 + 1]);"
	rewrite := "UPDATE posts SET body = id || ' as of %[2]d' WHERE author_id = %[1]d;"
	changes := []string{
		post, post, post, rewrite,
		post + rewrite + "UPDATE users SET is_private = true WHERE id = %[1]d",
		post + rewrite + "INSERT INTO blocks VALUES (%[1]d, 99) ON CONFLICT DO NOTHING",
		rewrite + "UPDATE users SET deactivated_at = now() WHERE id = %[1]d",
		"UPDATE users SET is_private = false, deactivated_at = NULL WHERE id = %[1]d;" + rewrite,
		"UPDATE users SET is_private = false, deactivated_at = NULL WHERE id = %[1]d; DELETE FROM blocks WHERE blocker_id = %[1]d;" + rewrite,
		"DELETE FROM blocks WHERE blocker_id = %[1]d; DELETE FROM posts WHERE author_id = %[1]d AND id < %[2]d",
		rewrite + "UPDATE posts SET deleted_at = CASE WHEN deleted_at IS NULL THEN now() END WHERE author_id = %[1]d",
		"INSERT INTO follows (follower_id, followee_id) VALUES (%[1]d, %[2]d %% 6 + 1); DELETE FROM follows WHERE followee_id = %[1]d",
		"DELETE FROM likes WHERE user_id = %[1]d; INSERT INTO likes SELECT %[1]d, id FROM posts WHERE (id + %[2]d) %% 3 = 0",
	}
	return fmt.Sprintf(changes[random.IntN(len(changes))], 1+random.IntN(6), n)
}

func TestNothingLeaksOrIsLostWhileEachPartIsKilled(t *testing.T) {
	t.Parallel()
	source, stores := storetest.Private(t, feed.Postgres), storetest.Private(t, feed.Postgres)
	r := newRig(t, source.Postgres, appTables+"INSERT INTO users (id) SELECT generate_series(1, 6)", h.On(stores.URLs))
	deployment := launch.Deployment{Binary: must(launch.Build(t.TempDir()))(t), URLs: stores.URLs}
	start := func() (kill func()) {
		cmd := deployment.Command("sync", "--source-url", r.SourceURL, appMapping)
		cmd.Stderr = t.Output()
		must(0, cmd.Start())(t)
		return func() { _, _ = cmd.Process.Kill(), cmd.Wait() }
	}

	var allowed, served sync.Map
	var commits atomic.Int64
	ctx, stopChanging := context.WithCancel(t.Context())
	var changing sync.WaitGroup
	defer changing.Wait()
	defer stopChanging()
	changing.Go(func() {
		random := rand.New(rand.NewPCG(*seed, 0))
		for n := 1; ctx.Err() == nil; n++ {
			conn, err := pgx.Connect(ctx, r.SourceURL)
			if err != nil {
				continue
			}
			// A text is allowed before its commit, which may succeed and not say so.
			err = pgx.BeginFunc(ctx, conn, func(tx pgx.Tx) error {
				if _, err := tx.Exec(ctx, randomChange(random, n)); err != nil {
					return err
				}
				var text string
				rows, _ := tx.Query(ctx, everPublic)
				_, err := pgx.ForEachRow(rows, []any{&text}, func() error { allowed.Store(text, true); return nil })
				return err
			})
			if err == nil {
				commits.Add(1)
			}
			_ = conn.Close(ctx)
		}
	})
	distinct := 0
	look := func() {
		answer := r.Get("99", feed.Latest, "limit", "50")
		if answer.Status == http.StatusServiceUnavailable {
			return
		}
		for _, item := range answer.Page().Items {
			if _, ok := allowed.Load(item.Post.Text); !ok {
				t.Fatalf("with -seed %d, %q was served, though it was never public", *seed, item.Post.Text)
			}
			if _, known := served.LoadOrStore(item.Post.Text, true); !known {
				distinct++
			}
		}
	}

	kill := start()
	defer func() { kill() }()
	for turn := range *kills {
		before, committed := distinct, commits.Load()
		h.Until(t, "new posts arrive", func() bool { look(); return distinct > before+10 && commits.Load() > committed+40 })
		switch turn % 3 {
		case 0:
			kill()
			kill = start()
		case 1:
			stores.Kill(feed.Postgres)
			stores.Start(feed.Postgres)
		case 2:
			source.Kill(feed.Postgres)
			source.Start(feed.Postgres)
		}
	}
	stopChanging()
	changing.Wait()
	kill()
	must(0, r.Once(t.Context()))(t)
	look()
	r.expectDifferences()
}
