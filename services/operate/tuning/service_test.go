package tuning

import (
	"encoding/json/jsontext"
	"errors"
	"fmt"
	"math"
	"sync"
	"sync/atomic"
	"testing"

	"twinfeed/control"
	"twinfeed/control/cache"
	"twinfeed/control/controltest"
	"twinfeed/feed"
	"twinfeed/telemetry"
)

// instance is the service with a cache of its own, as in one process.
type instance struct {
	*Service
	cache *cache.Cache
}

func newInstance(t testing.TB, store *control.Store) instance {
	c := cache.New(t.Context(), store, 1<<20, telemetry.New())
	return instance{New(store.Config, c), c}
}

func (in instance) read(t testing.TB, viewer string) Tuned {
	t.Helper()
	_, err := in.cache.Fence(t.Context())
	must(t, err)
	tuned, err := in.For(t.Context(), viewer)
	must(t, err)
	return tuned
}

func (in instance) set(t testing.TB, patch string) Tuned {
	t.Helper()
	tuned, err := in.Update(t.Context(), []byte(patch), Edit{Actor: "op", Note: patch})
	must(t, err)
	return tuned
}

func halves(name, patch string) feed.Experiment {
	return feed.Experiment{Name: name, Variants: []feed.Variant{{Name: "a", Share: 0.5}, {Name: "b", Share: 0.5, Patch: jsontext.Value(patch)}}}
}

func TestChangesReachOtherInstancesAndCanBeRolledBack(t *testing.T) {
	store := controltest.Open(t, feed.Now)
	here, there := newInstance(t, store), newInstance(t, store)
	if got := there.read(t, "bo"); got.Version != 0 || len(Diff(Default(), got.Config)) != 0 {
		t.Fatalf("a new deployment has %+v", got)
	}
	here.set(t, `{"hot":{"like":1}}`)
	here.set(t, `{"hot":{"like":2,"view":5}}`)
	if repeated := here.set(t, `{"hot":{"view":5}}`); repeated.Version != 2 {
		t.Errorf("a patch that changes nothing made version %d", repeated.Version)
	}
	if got := there.read(t, "bo"); got.Version != 2 || got.Hot.Like != 2 {
		t.Errorf("the other instance has version %d with like %v", got.Version, got.Hot.Like)
	}

	_, err := here.Rollback(t.Context(), 1, Edit{Actor: "sre"})
	must(t, err)
	if got := there.read(t, "bo"); got.Version != 3 || got.Hot.Like != 1 || got.Hot.View != Default().Hot.View {
		t.Errorf("after the rollback: version %d with %+v", got.Version, got.Hot)
	}
	for _, unknown := range []int64{-1, 4, math.MaxInt64} {
		if _, err := here.Rollback(t.Context(), unknown, Edit{}); refusedField(err) != "version" {
			t.Errorf("rollback to %d = %v", unknown, err)
		}
	}

	var history []string
	for below, more := int64(math.MaxInt64), true; more; {
		var revisions []Revision
		revisions, more, err = there.History(t.Context(), below, 2)
		must(t, err)
		for _, r := range revisions {
			below = r.Version
			history = append(history, fmt.Sprint(r.Version, " ", r.Actor, " ", r.Changes))
		}
	}
	want := "[3 sre [{hot.view 5 0.1 false} {hot.like 2 1 false}] 2 op [{hot.view 0.1 5 false} {hot.like 1 2 false}] 1 op [{hot.like 3 1 false}]]"
	if fmt.Sprint(history) != want {
		t.Errorf("history = %v, want %v", history, want)
	}
}

func TestOnlyOneOfConcurrentConditionalEditsWins(t *testing.T) {
	in := newInstance(t, controltest.Open(t, feed.Now))
	var won atomic.Int64
	var editors sync.WaitGroup
	for i := range 6 {
		editors.Go(func() {
			_, err := in.Update(t.Context(), fmt.Appendf(nil, `{"hot":{"like":%d}}`, i), Edit{Expects: func(v int64) bool { return v == 0 }})
			if err == nil {
				won.Add(1)
			} else if !errors.Is(err, feed.ErrConfigChanged) {
				t.Error(err)
			}
		})
	}
	editors.Wait()
	if version := in.read(t, "").Version; won.Load() != 1 || version != 1 {
		t.Errorf("%d edits won, and the version is %d", won.Load(), version)
	}
}

func TestVariantsFollowTheBaseAndEndWithTheirExperiment(t *testing.T) {
	store := controltest.Open(t, feed.Now)
	in := newInstance(t, store)
	must(t, store.Config.RestoreExperiment(t.Context(), halves("mark", `{"forYou":{"lowWatermark":100}}`)))
	in.set(t, `{"paging":{"scanBudget":500}}`)
	if _, err := in.Update(t.Context(), []byte(`{"forYou":{"poolSize":90}}`), Edit{}); refusedField(err) != "forYou.lowWatermark" {
		t.Errorf("a base that breaks a running variant gave %v", err)
	}
	watermarks := map[string]int{}
	for i := range 20 {
		tuned := in.read(t, fmt.Sprint("user", i))
		watermarks[tuned.Variant] = tuned.ForYou.LowWatermark + tuned.Paging.ScanBudget
	}
	if fmt.Sprint(watermarks) != "map[mark:a:540 mark:b:600]" || in.read(t, "").Variant != "" {
		t.Errorf("variants = %v, and a guest has %q", watermarks, in.read(t, "").Variant)
	}
	if allocations := testing.AllocsPerRun(1000, func() { _, _ = in.For(t.Context(), "bo") }); allocations != 0 {
		t.Errorf("For allocates %v times", allocations)
	}

	proposed, err := in.Propose(t.Context(), "bo", []byte(`{"hot":{"like":9}}`))
	must(t, err)
	if now := in.read(t, "bo"); proposed.Hot.Like != 9 || proposed.Variant != now.Variant || now.Hot.Like == 9 {
		t.Errorf("proposed %+v beside %+v", proposed, now)
	}

	for _, want := range []string{"mark:b", ""} {
		in.read(t, "")
		if tuned, err := in.Named(t.Context(), "mark:b", ""); err != nil || tuned.Variant != want {
			t.Errorf("Named = %q, %v, want %q", tuned.Variant, err, want)
		}
		must(t, store.Config.StopExperiment(t.Context(), "mark"))
	}
}

func TestRestoringIsIdempotentAndNeverOverwrites(t *testing.T) {
	store := controltest.Open(t, feed.Now)
	// A setting that this release does not know must not stop it.
	version := feed.ConfigVersion{Version: 7, At: 1000, Actor: "op", Overrides: jsontext.Value(`{"hot":{"like":1,"retired":2}}`)}
	stopped := halves("old", `{}`)
	stopped.StoppedAt = new(feed.Time(2000))
	for range 2 {
		must(t, store.Config.RestoreVersion(t.Context(), version))
		must(t, store.Config.RestoreExperiment(t.Context(), stopped))
	}
	must(t, store.Config.RestoreExperiment(t.Context(), halves("old", `{}`)))
	version.Overrides = jsontext.Value(`{}`)
	if err := store.Config.RestoreVersion(t.Context(), version); refusedField(err) != "version" {
		t.Errorf("a different version 7 gave %v", err)
	}
	if err := store.Config.RestoreExperiment(t.Context(), halves("old", `{"paging":{}}`)); refusedField(err) != "name" {
		t.Errorf("a different experiment gave %v", err)
	}
	in := newInstance(t, store)
	if got := in.read(t, "bo"); got.Version != 7 || got.Hot.Like != 1 || got.Variant != "" || in.set(t, `{"hot":{"view":1}}`).Version != 8 {
		t.Errorf("restored: %+v", got)
	}
}

func TestSplitsFollowSharesAndAreIndependent(t *testing.T) {
	first := SplitOf(feed.Experiment{Name: "first", Variants: []feed.Variant{{Share: 0.1}, {Share: 0.3}}})
	second := SplitOf(halves("second", `{}`))
	const users = 200_000
	var cells [3][2]float64
	for i := range users {
		viewer := fmt.Sprint(i)
		row, in := first.Assign(viewer)
		if !in {
			row = 2
		}
		column, _ := second.Assign(viewer)
		cells[row][column]++
	}
	for row, share := range []float64{0.1, 0.3, 0.6} {
		for _, got := range cells[row] {
			if want := users * share / 2; math.Abs(got-want) > 4*math.Sqrt(want) {
				t.Errorf("cells = %v, want about %v in row %d", cells, want, row)
			}
		}
	}
}

// A release that changed the hash would move viewers in the middle of an experiment.
func TestAssignmentIsPinned(t *testing.T) {
	var got string
	for i := range 24 {
		variant, _ := SplitOf(halves("pinned", `{}`)).Assign(fmt.Sprint("user", i))
		got += fmt.Sprint(variant)
	}
	if want := "100110111001111011111100"; got != want {
		t.Errorf("variants = %s, want %s", got, want)
	}
}

func BenchmarkForInAnExperiment(b *testing.B) {
	store := controltest.Open(b, feed.Now)
	must(b, store.Config.RestoreExperiment(b.Context(), halves("bench", `{}`)))
	in := newInstance(b, store)
	in.read(b, "bo")
	for b.Loop() {
		_, _ = in.For(b.Context(), "user-123456")
	}
}
