package cache_test

import (
	"context"
	"encoding/json/jsontext"
	"fmt"
	"strconv"
	"sync"
	"testing"

	"github.com/jackc/pgx/v5"

	"twinfeed/control"
	"twinfeed/control/cache"
	"twinfeed/control/changelog"
	"twinfeed/devstores/storetest"
	"twinfeed/feed"
	"twinfeed/telemetry"
)

type process struct {
	*cache.Cache
	store *control.Store
	t     *testing.T
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func open(t *testing.T, url string) process {
	store, err := control.Open(url, feed.Now)
	must(t, err)
	t.Cleanup(store.Close)
	_, err = store.Migrate(t.Context())
	must(t, err)
	return process{cache.New(t.Context(), store, 1<<20, telemetry.New()), store, t}
}

func (p process) rename(user, name string) error {
	_, err := p.store.Facts.Write(p.t.Context(), []feed.Write{{Key: feed.NewKey(feed.KindUser, user), Fields: feed.Fields{"name": jsontext.Value(strconv.Quote(name))}}})
	return err
}

func (p process) name(user string) (string, error) {
	if _, err := p.Fence(p.t.Context()); err != nil {
		return "", err
	}
	found, err := p.Users.Get(p.t.Context(), user)
	if err != nil {
		return "", err
	}
	return found.Name, nil
}

func (p process) expect(user, want string) {
	p.t.Helper()
	if got, err := p.name(user); got != want {
		p.t.Errorf("%s is called %q (%v), want %q", user, got, err, want)
	}
}

func TestAnAnsweredWriteIsSeenDespiteRacingFills(t *testing.T) {
	url := storetest.Fresh(t).Postgres
	reader, writers := open(t, url), []process{open(t, url), open(t, url)}
	filling, stop := context.WithCancel(t.Context())
	var fillers, checkers sync.WaitGroup
	for i := range 6 {
		user := fmt.Sprint("u", i)
		fillers.Go(func() {
			for filling.Err() == nil {
				_, _ = reader.name(user)
			}
		})
		checkers.Go(func() {
			for round := 0; round < 150 && !t.Failed(); round++ {
				if err := writers[i%2].rename(user, strconv.Itoa(round)); err != nil {
					t.Error(err)
				}
				reader.expect(user, strconv.Itoa(round))
			}
		})
	}
	checkers.Wait()
	stop()
	fillers.Wait()
}

func TestACommitOutOfOrderIsNotMissed(t *testing.T) {
	url := storetest.Fresh(t).Postgres
	p := open(t, url)
	must(t, p.rename("ann", "before"))
	conn, err := pgx.Connect(t.Context(), url)
	must(t, err)
	defer conn.Close(t.Context())
	_, err = conn.Exec(t.Context(), `BEGIN; UPDATE twinfeed.users SET fields = '{"name":"after"}'; INSERT INTO twinfeed.changes (keys) VALUES ('{uann}')`)
	must(t, err)
	must(t, p.rename("bo", "later"))
	p.expect("ann", "before")
	_, err = conn.Exec(t.Context(), "COMMIT")
	must(t, err)
	p.expect("ann", "after")
}

func TestAChangeThatWasPrunedUnreadIsReported(t *testing.T) {
	p := open(t, storetest.Fresh(t).Postgres)
	before, err := p.store.ChangeLog.Poll(t.Context(), changelog.Place{})
	must(t, err)
	must(t, p.rename("ann", "x"))
	must(t, p.store.ChangeLog.Prune(t.Context()))
	must(t, p.store.ChangeLog.Prune(t.Context()))
	if after, err := p.store.ChangeLog.Poll(t.Context(), before.Place); after.Lost != "pruned" {
		t.Errorf("%+v, %v", after, err)
	}
}

func TestTheCacheIsDroppedAfterACrash(t *testing.T) {
	servers := storetest.Private(t, feed.Postgres)
	p := open(t, servers.Postgres)
	must(t, p.rename("ann", "before"))
	p.expect("ann", "before")
	servers.Kill(feed.Postgres)
	if _, err := p.name("ann"); !feed.IsDown(err, feed.Postgres) {
		t.Fatalf("without Postgres: %v", err)
	}
	servers.Start(feed.Postgres)
	conn, err := pgx.Connect(t.Context(), servers.Postgres)
	must(t, err)
	defer conn.Close(t.Context())
	// To a poll, a write under a reused transaction id looks like this one: it leaves nothing new in the log.
	_, err = conn.Exec(t.Context(), `UPDATE twinfeed.users SET fields = '{"name":"after"}'`)
	must(t, err)
	p.expect("ann", "after")
}
