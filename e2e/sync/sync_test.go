package sync

import (
	"fmt"
	"net/http"
	"strings"
	"testing"

	"github.com/jackc/pgx/v5"

	"twinfeed/control/source/mapping"
	"twinfeed/devstores/storetest"
	h "twinfeed/e2e/harness"
	"twinfeed/feed"
	"twinfeed/services/intake/mirror"
)

// The cases share one source server, each with its own database.
func TestSync(t *testing.T) {
	t.Parallel()
	server := storetest.Private(t, feed.Postgres).Postgres
	for name, test := range map[string]func(*rig){
		"rows and keys":         rowsAndKeys,
		"withholding":           withholding,
		"refused rows":          refusedRows,
		"likes":                 likesFollowCommits,
		"a late commit":         aLateCommit,
		"a large transaction":   aLargeTransaction,
		"drift":                 drift,
		"truncate":              truncate,
		"changed tables":        changedTables,
		"a changed mapping":     aChangedMapping,
		"a lost slot":           aLostSlot,
		"an idle source":        anIdleSource,
		"a second copy":         aSecondCopy,
		"mistakes":              mistakes,
		"statements to be run":  statementsToBeRun,
		"an unforeseen value":   anUnforeseenValue,
		"a restored deployment": aRestoredDeployment,
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			test(newRig(t, server, appTables+threePeople))
		})
	}
	t.Run("Mastodon", func(t *testing.T) {
		t.Parallel()
		mastodon(newRig(t, server, mastodonTables))
	})
}

func rowsAndKeys(r *rig) {
	r.change("")
	r.expect("2", "close open")
	r.expect("3", "open")

	// Two rows stand for one follow, which lasts while either does.
	r.change("INSERT INTO follows (follower_id, followee_id) VALUES (2, 1); DELETE FROM follows WHERE id = 1")
	r.expect("2", "close open")
	r.change("UPDATE follows SET follower_id = 3 WHERE follower_id = 2")
	r.expect("2", "open")
	r.expect("3", "close open")

	r.change("UPDATE posts SET id = 5 WHERE id = 1; INSERT INTO post_tags VALUES (5, 'go')")
	r.expect("2", "open")
	r.Call(http.MethodPut, "/api/posts/1", h.Backend, h.Op{"authorId": "1"}).Refused(http.StatusConflict, "POST_DELETED")
	if tagged := h.IDs(r.Scroll("2", feed.Latest, "tag", "go")); fmt.Sprint(tagged) != "[5]" {
		r.T.Errorf("tagged: %v", tagged)
	}

	// Postgres does not send a TOASTed value again when another column changes.
	r.change("UPDATE posts SET body = (SELECT string_agg(md5(n::text), '') FROM generate_series(1, 1000) n) WHERE id = 2")
	r.change("UPDATE posts SET visibility = 'everyone'; DELETE FROM posts WHERE id = 5; DELETE FROM post_tags")
	if text := r.texts("2"); len(text) != 32_000 {
		r.T.Errorf("the text has %d bytes", len(text))
	}
	r.change("INSERT INTO blocks VALUES (1, 2); DELETE FROM users WHERE id = 3")
	r.expect("2", "")
	r.expectDifferences()
}

func withholding(r *rig) {
	r.File = must(edited(r.T, "audience: CASE", "audience: CASE WHEN parent_id IS NULL THEN CASE", "'self' END", "'self' END ELSE NULL END"))(r.T)
	r.change(`INSERT INTO posts (id, author_id, body, visibility, published_at) VALUES (3, 1, 'draft', 'friends', NULL);
		INSERT INTO posts (id, author_id, body, parent_id) VALUES (4, 2, 'answer', 3)`)
	r.expect("3", "open")
	if stored := string(r.Call(http.MethodGet, "/api/posts/3", h.Backend, nil).OK().Body); strings.Contains(stored, "draft") {
		r.T.Errorf("a post that never matched has its content: %s", stored)
	}
	r.change("UPDATE posts SET published_at = '2020-02-03' WHERE id = 3")
	r.expect("2", "answer close draft open")
	if stored := string(r.Call(http.MethodGet, "/api/posts/3", h.Backend, nil).OK().Body); !strings.Contains(stored, "2020-02-03") {
		r.T.Errorf("a draft did not get the time of its publication: %s", stored)
	}

	r.Write(h.Op{"type": "post", "id": "2", "hidden": true})
	r.change("UPDATE posts SET deleted_at = now()")
	r.expect("1", "")
	r.change("UPDATE posts SET deleted_at = NULL WHERE id < 3")
	r.expect("2", "open")

	r.change("UPDATE users SET deactivated_at = now() WHERE id = 1")
	r.expect("2", "")
	r.Call(http.MethodGet, "/api/people/1", h.Token("2"), nil).Refused(http.StatusNotFound, "NOT_FOUND")
	r.change("UPDATE users SET deactivated_at = NULL")
	r.expect("2", "open")
	r.expectDifferences()
}

func refusedRows(r *rig) {
	r.File = must(edited(r.T, "text: body", "text: body || repeat('', 1 / length(body))"))(r.T)
	r.change("INSERT INTO posts (id, author_id, body) VALUES (3, 1, ''), (4, 1, repeat('x', 70000)), (5, 1, 'fine'); INSERT INTO follows (follower_id, followee_id) VALUES (1, 1), (NULL, 1)")
	r.expect("3", "fine open")
	r.change("UPDATE posts SET body = CASE id WHEN 1 THEN '' WHEN 5 THEN repeat('x', 70000) ELSE 'mended' END")
	r.expect("3", "mended mended")
	r.change("UPDATE users SET display_name = repeat('x', 70000) WHERE id = 1")
	r.expect("3", "")
	if state := must(r.Store.Sync.State(r.T.Context()))(r.T); state.Refused < 7 {
		r.T.Errorf("%d refusals were counted", state.Refused)
	}
	r.expectDifferences()
}

func anUnforeseenValue(r *rig) {
	r.File = must(edited(r.T, " ELSE 'self'", ""))(r.T)
	r.change("UPDATE posts SET visibility = 'circle' WHERE id = 2")
	r.expect("3", "open")
}

func likesFollowCommits(r *rig) {
	for i, statement := range []string{
		"INSERT INTO likes VALUES (2, 1, now() + interval '1 year')", "DELETE FROM likes",
		"INSERT INTO likes VALUES (2, 1, '2001-01-01')", "UPDATE likes SET user_id = 3",
	} {
		r.change(statement)
		if liked := len(r.Scroll("2", feed.Likes)) == 1; liked != (i%2 == 0) {
			r.T.Fatalf("after %s, liked is %t", statement, liked)
		}
	}
	r.expectDifferences()
}

func aLateCommit(r *rig) {
	r.change("")
	ctx := r.T.Context()
	early := must(pgx.Connect(ctx, r.SourceURL))(r.T)
	defer early.Close(ctx)
	must(early.Exec(ctx, "BEGIN; UPDATE users SET is_private = true WHERE id = 1"))(r.T)
	r.change("UPDATE posts SET body = 'edited' WHERE id = 1")
	r.expect("3", "edited")
	must(early.Exec(ctx, "COMMIT"))(r.T)
	r.change("")
	r.expect("3", "")
}

func aLargeTransaction(r *rig) {
	r.change("")
	r.change(`INSERT INTO posts (id, author_id, body) SELECT n, 2, repeat('x', 500) FROM generate_series(10, 9000) n;
		UPDATE users SET is_private = true WHERE id = 2`)
	if seen := h.IDs(r.Scroll("3", feed.Latest, "author", "1")); fmt.Sprint(seen) != "[1]" {
		r.T.Errorf("seen: %v", seen)
	}
	r.expectDifferences()
}

func drift(r *rig) {
	r.change("INSERT INTO likes VALUES (2, 2)")
	r.Write(h.Op{"type": "post", "id": "2", "audience": "public"}, h.Op{"type": "post", "id": "7", "authorId": "1", "text": "extra"},
		h.Edge("follow", "3", "1"), h.Edge("follow", "2", "1").Deleted())
	r.Report(h.Event("3", "like", "1"))
	r.expectDifferences(`follow "2 1": is missing from twinfeed`, `follow "3 1": is in twinfeed, but not in force in the source`,
		`like "3 1": is in twinfeed, but not in force in the source`, `post "2": differs in audience`, `post "7": is in twinfeed, but not in force in the source`)
	r.follow()
	must(0, r.Repair(r.T.Context()))(r.T)
	r.expectDifferences()
	r.expect("3", "open")
	r.sql("INSERT INTO posts (id, author_id, body) VALUES (7, 1, 'back')")
	r.await("3", "back open")
}

func truncate(r *rig) {
	r.change("")
	r.sql("UPDATE posts SET body = 'lost'; TRUNCATE posts")
	for range 2 {
		r.expectError(r.Once(r.T.Context()), "public.posts was truncated", "--repair")
	}
	r.expect("2", "close open")
	must(0, r.Repair(r.T.Context()))(r.T)
	r.expect("2", "")
	r.change("INSERT INTO posts (id, author_id, body) VALUES (1, 1, 'restored')")
	r.expect("2", "restored")
}

func changedTables(r *rig) {
	ended, _ := r.follow()
	r.await("2", "close open")
	r.sql("ALTER TABLE follows DROP id, ADD note text DEFAULT 'new'; DELETE FROM follows")
	r.await("2", "open")
	r.sql("ALTER TABLE blocks RENAME TO old_blocks; CREATE TABLE blocks (LIKE old_blocks INCLUDING ALL); INSERT INTO blocks VALUES (1, 3)")
	r.await("3", "")
	r.sql("ALTER TABLE posts DROP body; UPDATE posts SET visibility = 'friends'")
	r.expectError(<-ended, "app.yaml:33: ", `"body" does not exist`)
	if state := must(r.Store.Sync.State(r.T.Context()))(r.T); !strings.Contains(state.Problem, "body") {
		r.T.Errorf("the stored problem is %q", state.Problem)
	}
}

func aChangedMapping(r *rig) {
	r.change("")
	r.File = must(edited(r.T, "text: body", "text: upper(body)", "status = 'accepted'", "status = 'pending'"))(r.T)
	r.change("DELETE FROM posts WHERE id = 1")
	r.expect("2", "")
	r.expect("3", "CLOSE")
	r.Call(http.MethodPut, "/api/posts/1", h.Backend, h.Op{"authorId": "1"}).Refused(http.StatusConflict, "POST_DELETED")
}

const ownSlots = "FROM pg_replication_slots WHERE database = current_database()"

// A failover leaves a server without the slot.
func aLostSlot(r *rig) {
	r.change("")
	h.Until(r.T, "the slot is free", func() bool { return r.holds("NOT active " + ownSlots) })
	r.sql("SELECT pg_drop_replication_slot(slot_name) " + ownSlots)
	r.change("DELETE FROM follows; UPDATE posts SET body = 'edited' WHERE id = 1")
	r.expect("2", "edited")

	must(0, r.Remove(r.T.Context()))(r.T)
	if r.holds("EXISTS (SELECT " + ownSlots + ") OR EXISTS (SELECT FROM pg_publication)") {
		r.T.Error("the slot or the publication is left")
	}
}

func aRestoredDeployment(r *rig) {
	r.change("")
	backup := must(r.Store.Sync.State(r.T.Context()))(r.T)
	r.change("DELETE FROM follows")
	h.Until(r.T, "the slot has moved on", func() bool {
		return r.holds(fmt.Sprint("confirmed_flush_lsn - '0/0' > ", backup.AppliedLsn, " ", ownSlots))
	})
	r.Write(h.Edge("follow", "2", "1"))
	must(0, execute(r.T.Context(), r.Settings.PostgresURL, fmt.Sprint("UPDATE twinfeed.sync_state SET applied_lsn = ", backup.AppliedLsn)))(r.T)
	r.change("")
	r.expect("2", "open")
}

func anIdleSource(r *rig) {
	r.follow()
	r.await("3", "open")
	r.sql("INSERT INTO unmapped SELECT generate_series(1, 10000); CREATE TABLE mark AS SELECT pg_current_wal_insert_lsn() lsn")
	h.Until(r.T, "the slot has moved on", func() bool { return r.holds("confirmed_flush_lsn > (SELECT lsn FROM mark) " + ownSlots) })
	var stats struct {
		Health struct{ Sync *struct{ Loading bool } }
	}
	r.Call(http.MethodGet, "/api/admin/stats", h.Admin, nil).OK().Decode(&stats)
	if sync := stats.Health.Sync; sync == nil || sync.Loading {
		r.T.Errorf("the console is told %+v", sync)
	}
}

func aSecondCopy(r *rig) {
	_, stopFirst := r.follow()
	r.await("3", "open")
	r.File = must(edited(r.T, "text: body", "text: upper(body)"))(r.T)
	r.follow()
	h.Until(r.T, "the second copy waits", func() bool {
		return r.holds("EXISTS (SELECT FROM pg_stat_activity WHERE datname = current_database() AND query LIKE 'SELECT pg_try_advisory%')")
	})
	r.sql("UPDATE posts SET body = 'first'")
	r.await("3", "first")
	stopFirst()
	r.await("3", "FIRST")
}

func mistakes(r *rig) {
	for _, c := range [][3]string{
		{"users:", "people:", `:3: "people" is no kind`},
		{"avatarUrl:", "picture:", `:9: "picture" is no field of users`},
		{"avatarUrl:", "name:", ":9: fields has name twice"},
		{"  where: status", "  when: status", `:14: "when" is not known`},
		{"    authorId: author_id\n", "", ":26: posts needs the field authorId"},
		{"likes:\n", "---\nlikes:\n", "more than one YAML document"},
		{"table: blocks", "table: blockz", ":21: the source has no table blockz"},
		{"table: blocks", "table: pg_tables", ":21: pg_catalog.pg_tables is no table"},
		{"is_private", "is_privat", `:10: column "is_privat" does not exist`},
		{"is_private", "id", ":10: private must be a boolean, but this is of the type bigint"},
		{"status = 'accepted'", "status", ":14: where must be a boolean"},
		{"text: body", "text: max(body)", ":33: aggregate functions are not allowed"},
		{"text: body", "text: body); DROP TABLE posts; --", ":33: syntax error"},
		{"post_tags: post_id", "post_tags: post", ":39: public.post_tags has no column post"},
	} {
		var err error
		if r.File, err = edited(r.T, c[0], c[1]); err == nil {
			err = r.Once(r.T.Context())
		}
		r.expectError(err, c[2])
	}
	r.File = must(mapping.Read(appMapping))(r.T)
	var previewed []string
	must(0, mirror.Preview(r.T.Context(), r.File, r.SourceURL, feed.Now(), func(w feed.Write, _ error) { previewed = append(previewed, w.Kind.Name) }))(r.T)
	if got := strings.Join(previewed, " "); got != "user user user follow post post" {
		r.T.Errorf("previewed: %s", got)
	}
	if !must(r.Store.Deployment.Empty(r.T.Context()))(r.T) || r.holds("EXISTS (SELECT FROM pg_publication)") {
		r.T.Error("something was written")
	}
}

func statementsToBeRun(r *rig) {
	r.admin(`REASSIGN OWNED BY ` + r.role + ` TO CURRENT_USER; ALTER ROLE ` + r.role + ` NOREPLICATION; GRANT SELECT ON users, follows, posts, post_tags, likes TO ` + r.role + `;
		ALTER TABLE follows REPLICA IDENTITY DEFAULT; ALTER TABLE posts_1 REPLICA IDENTITY NOTHING; ALTER TABLE likes ENABLE ROW LEVEL SECURITY`)
	for _, want := range []string{"GRANT SELECT ON public.blocks", "BYPASSRLS", "follows REPLICA IDENTITY FULL;ALTER TABLE posts_1", "REPLICATION", "CREATE PUBLICATION"} {
		if statements := r.obey(r.Once(r.T.Context())); !strings.Contains(statements, want) {
			r.T.Fatalf("told to run %q, want %q", statements, want)
		}
	}
	must(0, r.Once(r.T.Context()))(r.T)
	r.admin("DELETE FROM follows")
	must(0, r.Once(r.T.Context()))(r.T)
	r.expect("2", "open")
}

func TestASourceInTwinfeedsOwnDatabase(t *testing.T) {
	t.Parallel()
	stores := storetest.Private(t, feed.Postgres)
	r := newRig(t, stores.Postgres, "", h.On(stores.URLs))
	r.SourceURL = stores.Postgres + "&search_path=public"
	r.sql(appTables + threePeople)
	r.follow()
	r.await("2", "close open")
	r.sql("DELETE FROM follows")
	r.await("2", "open")
	r.expectDifferences()
}
