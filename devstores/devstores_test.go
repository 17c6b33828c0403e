package devstores

import (
	"bufio"
	"context"
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/redis/go-redis/v9"
	"go.mongodb.org/mongo-driver/v2/bson"

	"twinfeed/feed"
)

const ownerVariable = "DEVSTORES_TEST_OWNER"

// TestMain doubles as a program that owns stores, so that a test can kill it.
func TestMain(m *testing.M) {
	if os.Getenv(ownerVariable) == "" {
		os.Exit(m.Run())
	}
	stores, err := Start(context.Background(), Options{})
	if err == nil {
		err = stores.Freeze(feed.Postgres)
	}
	if err != nil {
		panic(err)
	}
	fmt.Println(stores.scratch, stores.servers[feed.Postgres].address(), stores.servers[feed.Mongo].address(), stores.servers[feed.Redis].address())
	_, _ = os.Stdin.Read(make([]byte, 1))
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func execute(ctx context.Context, url, statement string) error {
	conn, err := pgx.Connect(ctx, url)
	if err != nil {
		return err
	}
	defer func() { _ = conn.Close(ctx) }()
	_, err = conn.Exec(ctx, statement)
	return err
}

func TestLifeOfKeptStores(t *testing.T) {
	t.Parallel()
	ctx, dir := t.Context(), filepath.Join(t.TempDir(), "a closed folder")
	must(t, os.Mkdir(dir, 0o700))
	stores, err := Start(ctx, Options{Dir: dir})
	must(t, err)
	t.Cleanup(func() { must(t, stores.Stop()) })
	must(t, execute(ctx, stores.Postgres, "CREATE TABLE kept ()"))

	if err := execute(ctx, "postgres://twinfeed:wrong@"+stores.servers[feed.Postgres].address(), "SELECT 1"); err == nil {
		t.Error("Postgres let a wrong password in")
	}
	if err := mongoCommand(ctx, "mongodb://"+stores.servers[feed.Mongo].address(), bson.D{{Key: "listDatabases", Value: 1}}); err == nil {
		t.Error("MongoDB asked for no password")
	}
	stranger := redis.NewClient(&redis.Options{Addr: stores.servers[feed.Redis].address()})
	if err := stranger.Ping(ctx).Err(); err == nil {
		t.Error("Redis asked for no password")
	}
	must(t, stranger.Close())

	must(t, stores.Stop())
	again, err := Start(ctx, Options{Dir: dir})
	must(t, err)
	stores = again
	must(t, execute(ctx, stores.Postgres, "TABLE kept"))

	for name, server := range stores.servers {
		must(t, stores.Freeze(name))
		brief, cancel := context.WithTimeout(ctx, 200*time.Millisecond)
		if server.ping(brief, server) == nil {
			t.Errorf("%s answered while frozen", name)
		}
		cancel()
		must(t, stores.Thaw(name))
		must(t, server.ping(ctx, server))
	}

	must(t, stores.Freeze(feed.Postgres))
	must(t, stores.Kill(feed.Postgres))
	must(t, stores.Restart(ctx, feed.Postgres))
	must(t, execute(ctx, stores.Postgres, "TABLE kept"))

	must(t, stores.Wipe(ctx, feed.Postgres))
	must(t, execute(ctx, stores.Postgres, "CREATE TABLE kept ()"))
}

func TestNothingOutlivesAKilledOwner(t *testing.T) {
	t.Parallel()
	owner := exec.Command(os.Args[0])
	owner.Env, owner.Stderr = append(os.Environ(), ownerVariable+"=1"), os.Stderr
	_, err := owner.StdinPipe()
	must(t, err)
	out, err := owner.StdoutPipe()
	must(t, err)
	must(t, owner.Start())
	line, err := bufio.NewReader(out).ReadString('\n')
	must(t, err)
	must(t, owner.Process.Kill())
	_ = owner.Wait()

	fields := strings.Fields(line)
	for deadline := time.Now().Add(time.Minute); ; time.Sleep(retryEvery) {
		if _, err := os.Stat(fields[0]); os.IsNotExist(err) {
			break
		}
		if time.Now().After(deadline) {
			t.Fatalf("%s is still there", fields[0])
		}
	}
	for _, address := range fields[1:] {
		if conn, err := net.Dial("tcp", address); err == nil {
			_ = conn.Close()
			t.Errorf("%s still listens", address)
		}
	}
}

func TestSaysWhatToInstall(t *testing.T) {
	t.Setenv("PATH", t.TempDir())
	t.Setenv("TWINFEED_CACHE_DIR", t.TempDir())
	_, err := Start(t.Context(), Options{Given: URLs{Postgres: "postgres://given"}})
	for _, want := range []string{"Not found: MongoDB, Redis.", "micromamba", "Docker", "mongod, redis-server", "TWINFEED_MONGO_URL"} {
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("error lacks %q: %v", want, err)
		}
	}
}

func TestInstallsOnceAndRetriesAfterAFailure(t *testing.T) {
	bin := t.TempDir()
	t.Setenv("PATH", bin+string(os.PathListSeparator)+os.Getenv("PATH"))
	t.Setenv("TWINFEED_CACHE_DIR", t.TempDir())
	install := func(script string) error {
		must(t, os.WriteFile(filepath.Join(bin, "micromamba"), []byte("#!/bin/sh\nmkdir -p \"$5/bin\"\n"+script), 0o700))
		_, err := Install(t.Context(), t.Output(), "redis-server")
		return err
	}
	if err := install("echo the disk is full; exit 1"); err == nil || !strings.Contains(err.Error(), "the disk is full") {
		t.Errorf("a failed installation gave %v", err)
	}
	must(t, install("exit 0"))
	must(t, install("echo installed twice; exit 1"))
}
