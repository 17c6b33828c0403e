package main

import (
	"bytes"
	"context"
	"encoding/json/v2"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"

	"twinfeed/devstores"
)

// plainTables is the world as a team would keep it for a feed in SQL, with the indexes that suit its queries.
const plainTables = `
	CREATE TABLE plain_posts AS SELECT id, author_id, published_ms, fields->>'text' AS text FROM twinfeed.posts ORDER BY published_ms;
	CREATE TABLE plain_users AS SELECT id, fields->>'name' AS name FROM twinfeed.users;
	CREATE TABLE plain_follows AS SELECT user_id, target_id FROM twinfeed.follows;
	CREATE TABLE plain_blocks AS SELECT user_id, target_id FROM twinfeed.blocks UNION SELECT target_id, user_id FROM twinfeed.blocks;
	CREATE UNIQUE INDEX ON plain_posts (id);
	CREATE INDEX ON plain_posts (author_id, published_ms, id);
	CREATE INDEX ON plain_posts (published_ms, id) INCLUDE (author_id);
	CREATE UNIQUE INDEX ON plain_users (id);
	CREATE UNIQUE INDEX ON plain_follows (user_id, target_id);
	CREATE UNIQUE INDEX ON plain_blocks (user_id, target_id)`

// plainQueries are two ways to a Following page. Which is faster depends on the world, so both are measured.
var plainQueries = map[string]string{
	"/sql/scan": `SELECT id FROM plain_posts WHERE (author_id IN (SELECT * FROM authors)) IS TRUE ORDER BY published_ms DESC, id DESC LIMIT 20`,
	"/sql/merge": `SELECT id FROM authors, LATERAL (SELECT id, published_ms FROM plain_posts WHERE author_id = author
		ORDER BY published_ms DESC, id DESC LIMIT 20) recent ORDER BY published_ms DESC, id DESC LIMIT 20`,
}

type plainItem struct {
	ID, AuthorID, Name, Text string
	PublishedAt              int64
}

// serveBaselines answers /constant?bytes with that many bytes, and each query for the user named by the query string.
func serveBaselines(address string) {
	pool := must(pgxpool.New(context.Background(), os.Getenv("TWINFEED_POSTGRES_URL")))
	constant := bytes.Repeat([]byte("x"), 1<<20)
	send := func(w http.ResponseWriter, body []byte) {
		w.Header().Set("Content-Type", "application/json")
		w.Header().Set("Content-Length", strconv.Itoa(len(body)))
		_, _ = w.Write(body)
	}
	routes := http.NewServeMux()
	routes.HandleFunc("/constant", func(w http.ResponseWriter, r *http.Request) { send(w, constant[:must(strconv.Atoi(r.URL.RawQuery))]) })
	answer := func(w http.ResponseWriter, query string, arguments ...any) {
		rows := must(pool.Query(context.Background(), query, arguments...))
		send(w, must(json.Marshal(must(pgx.CollectRows(rows, pgx.RowToStructByPos[plainItem])))))
	}
	routes.HandleFunc("/list/{name}", func(w http.ResponseWriter, r *http.Request) {
		viewer, about, _ := strings.Cut(r.URL.RawQuery, ",")
		answer(w, plainLists[r.PathValue("name")], viewer, about)
	})
	for path, newest := range plainQueries {
		query := `WITH authors(author) AS (SELECT target_id FROM plain_follows WHERE user_id = $1 EXCEPT SELECT target_id FROM plain_blocks WHERE user_id = $1)
			SELECT p.id, author_id, name, text, published_ms FROM (` + newest + `) page JOIN plain_posts p USING (id)
			JOIN plain_users u ON u.id = author_id ORDER BY published_ms DESC, p.id DESC`
		routes.HandleFunc(path, func(w http.ResponseWriter, r *http.Request) { answer(w, query, r.URL.RawQuery) })
	}
	check(http.ListenAndServe(address, routes))
}

// startBaselines runs them in a process of their own, as twinfeed is.
func (b *bench) startBaselines() (address string, stop func()) {
	address = "127.0.0.1:" + strconv.Itoa(must(devstores.FreePort()))
	cmd := exec.Command(must(os.Executable()), "-baseline", address)
	cmd.Env = b.Command().Env
	process := must(devstores.Spawn(cmd, filepath.Join(b.Dir, "baseline.log"), devstores.Ending{Signal: syscall.SIGKILL}))
	check(process.Await(b.ctx, address, func(context.Context) error { return nil }))
	return address, process.Stop
}

// bareCopy times loading the tables' rows into empty twins, and returns the number of the first table's.
func (b *bench) bareCopy(conn *pgx.Conn, tables []string) (rows int64, took time.Duration) {
	for i, name := range tables {
		var dump bytes.Buffer
		dumped := must(conn.PgConn().CopyTo(b.ctx, &dump, "COPY (SELECT * FROM twinfeed."+name+") TO STDOUT"))
		if i == 0 {
			rows = dumped.RowsAffected()
		}
		must(conn.Exec(b.ctx, "CREATE TABLE twin (LIKE twinfeed."+name+" INCLUDING ALL)"))
		start := time.Now()
		must(conn.PgConn().CopyFrom(b.ctx, &dump, "COPY twin FROM STDIN"))
		took += time.Since(start)
		must(conn.Exec(b.ctx, "DROP TABLE twin"))
	}
	return rows, took
}
