package versions

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"
	"testing"

	"twinfeed/control/controltest"
	"twinfeed/control/pg"
	"twinfeed/devstores/storetest"
	"twinfeed/feed"
	"twinfeed/telemetry"
)

const noon = 20_000 * feed.Day

type deployment struct {
	*testing.T
	options Options
}

func newDeployment(t *testing.T, store feed.Dependency) deployment {
	storetest.Need(t, store)
	d := deployment{t, Options{Postgres: controltest.Open(t, feed.Now).DB, CacheBytes: 1 << 20, Metrics: telemetry.New()}}
	if store == feed.Mongo {
		d.options.MongoURL = storetest.Fresh(t).Mongo
		d.options.OthersLackMongo = func(context.Context) (bool, error) { return false, nil }
	}
	return d
}

func onEachBackend(t *testing.T, test func(deployment)) {
	for _, store := range []feed.Dependency{feed.Postgres, feed.Mongo} {
		t.Run(string(store), func(t *testing.T) { test(newDeployment(t, store)) })
	}
}

func (d deployment) must(err error) {
	d.Helper()
	if err != nil {
		d.Fatal(err)
	}
}

// instance has nothing cached.
func (d deployment) instance() *Store {
	s, err := Open(d.options)
	d.must(err)
	d.Cleanup(s.Close)
	return s
}

func list(viewer, id string, scene feed.Scene, post string) feed.Version {
	return feed.Version{Viewer: viewer, ID: id, Scene: scene, BuiltAt: noon, Candidates: feed.Pack([]feed.Candidate{{ID: post}})}
}

func (d deployment) put(v feed.Version) *Version {
	d.Helper()
	stored, err := d.instance().Put(d.Context(), v, Grace)
	d.must(err)
	return stored
}

func (d deployment) expectStored(viewer string, among []string, want ...string) {
	d.Helper()
	s := d.instance()
	got := slices.DeleteFunc(slices.Clone(among), func(id string) bool {
		v, err := s.Get(d.Context(), viewer, id)
		d.must(err)
		return v == nil
	})
	if !slices.Equal(got, want) {
		d.Errorf("%s has %q, want %q", viewer, got, want)
	}
}

func TestAnotherInstanceReadsAVersionWhole(t *testing.T) {
	onEachBackend(t, func(d deployment) {
		want := list("bo", "v", feed.ForYou, "p1")
		want.Complete, want.Resume, want.Degraded = true, feed.Position{At: 5, ID: "p0"}, []string{"model"}
		for i := range uint64(5000) { // More than a page of Postgres.
			want.Earlier = append(want.Earlier, i)
		}
		d.put(want)
		got, err := d.instance().Get(d.Context(), "bo", "v")
		d.must(err)
		if got == nil || fmt.Sprint(got.Version) != fmt.Sprint(want) {
			d.Errorf("got %.200v", fmt.Sprint(got))
		}
		d.expectStored("bo", []string{"v", "other", "v\x00", "\xff"}, "v")
		d.expectStored("cy", []string{"v"})
	})
}

func TestAllWhoDeriveOneIDGetTheFirstList(t *testing.T) {
	onEachBackend(t, func(d deployment) {
		instances := []*Store{d.instance(), d.instance()}
		got := make([]feed.List, 20)
		var building, done sync.WaitGroup
		building.Add(len(got))
		for i := range got {
			done.Go(func() {
				built := sync.OnceFunc(building.Done)
				defer built()
				v, err := instances[i%2].Ensure(d.Context(), "bo", "derived", Grace, func() (feed.Version, error) {
					built()
					building.Wait()
					return list("", "", feed.ForYou, fmt.Sprint("p", i)), nil
				})
				if err != nil {
					d.Error(err)
					return
				}
				got[i] = v.Candidates
			})
		}
		done.Wait()
		if different := len(slices.Compact(got)); different != 1 {
			d.Errorf("they go on with %d lists", different)
		}
	})
}

func TestTheSweepSparesWhatIsActiveOrStillRead(t *testing.T) {
	onEachBackend(t, func(d deployment) {
		ids := []string{"active", "read", "superseded", "snapshot"}
		d.put(list("bo", "active", feed.ForYou, "p"))
		read := d.put(list("bo", "read", feed.ForYou, "p"))
		d.put(list("bo", "superseded", feed.ForYou, "p"))
		d.put(list("bo", "snapshot", feed.Following, "p"))
		s := d.instance()
		sweep := func(now feed.Time) {
			d.must(s.Sweep(d.Context(), now, func(_ context.Context, names []Name) (held []bool, _ error) {
				for _, name := range names {
					held = append(held, name == Name{"bo", "active", feed.ForYou})
				}
				return held, nil
			}))
		}
		sweep(noon + Grace - 1)
		d.expectStored("bo", ids, ids...)
		sweep(noon + Grace)
		d.expectStored("bo", ids, "active", "read", "superseded")
		s.Keep(d.Context(), read, noon+Grace+feed.Hour)
		sweep(noon + 2*Grace)
		d.expectStored("bo", ids, "active", "read")
		sweep(noon + feed.Day)
		d.expectStored("bo", ids, "active")
	})
}

func TestErasureTakesOneViewersVersions(t *testing.T) {
	onEachBackend(t, func(d deployment) {
		for _, viewer := range []string{"", "b", "bo", "bo b", "bob"} {
			d.put(list(viewer, "v", feed.ForYou, "p"))
		}
		d.must(d.instance().Erase(d.Context(), "bo"))
		d.expectStored("bo", []string{"v"})
		for _, viewer := range []string{"", "b", "bo b", "bob"} {
			d.expectStored(viewer, []string{"v"}, "v")
		}
	})
}

func TestAListThatPostgresRefusesIsHeldUnderAnIDOfItsOwn(t *testing.T) {
	d := newDeployment(t, feed.Postgres)
	_, err := d.options.Postgres.Pool.Exec(t.Context(), "ALTER TABLE twinfeed.versions ADD CHECK (false)")
	d.must(err)
	s := d.instance()
	held, err := s.Put(t.Context(), list("bo", "v", feed.ForYou, "p"), Grace)
	if store, _ := Failure(err); store != feed.Postgres || !errors.Is(err, pg.ErrNotStored) || held == nil || held.ID == "v" {
		t.Fatalf("got %v, %v", held, err)
	}
	if again, err := s.Get(t.Context(), "bo", held.ID); again != held {
		t.Errorf("a cursor finds %v, %v", again, err)
	}
	if _, own := Failure(pg.NotStored(context.DeadlineExceeded)); own {
		t.Error("another write's failure is taken for that of a version")
	}
}
