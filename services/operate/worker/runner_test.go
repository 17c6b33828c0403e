package worker

import (
	"context"
	"errors"
	"log/slog"
	"sync"
	"testing"
	"time"

	"twinfeed/control/cache"
	"twinfeed/control/controltest"
	"twinfeed/control/jobs"
	"twinfeed/feed"
	"twinfeed/internal/rescue"
	"twinfeed/telemetry"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func newRunner(t *testing.T) (*Runner, *jobs.Store) {
	store, metrics := controltest.Open(t, feed.Now), telemetry.New()
	return &Runner{Store: store.Jobs, Cache: cache.New(t.Context(), store, 1<<20, metrics), Metrics: metrics, Log: slog.New(slog.DiscardHandler)}, store.Jobs
}

func TestOnlyARebuildIsGivenUp(t *testing.T) {
	r, store := newRunner(t)
	must(t, store.RequestErasure(t.Context(), "ann"))
	must(t, store.RequestRebuild(t.Context(), "ann", 0))
	for kind, left := range map[jobs.Queue]int{jobs.Rebuild: 0, jobs.Erasure: 1} {
		queue := Queue{Kind: kind, Lease: time.Minute, Run: func(context.Context, string, feed.Moment) error { panic("a defect") }}
		for attempt := 1; attempt <= rebuildAttempts+1; attempt++ {
			claimed, err := store.Claim(t.Context(), kind, 1, 0)
			if len(claimed) != 1 {
				t.Fatalf("%s is not queued for attempt %d (%v)", kind, attempt, err)
			}
			err = r.attempt(t.Context(), queue, claimed[0], feed.Moment{})
			if attempt <= rebuildAttempts && !errors.Is(err, rescue.ErrPanic) {
				t.Fatalf("attempt %d of %s gave %v", attempt, kind, err)
			}
		}
		if queued, err := store.Queued(t.Context(), kind, 10); len(queued) != left || err != nil {
			t.Errorf("%s: %v is queued (%v), want %d", kind, queued, err, left)
		}
	}
}

func TestAJobThatHangsOrPanicsHoldsUpNoOther(t *testing.T) {
	r, store := newRunner(t)
	began := make(chan string, 3)
	r.Queues = []Queue{{Kind: jobs.Erasure, Lease: time.Hour, Width: 2, Run: func(ctx context.Context, user string, _ feed.Moment) error {
		began <- user
		switch user {
		case "hangs":
			<-ctx.Done()
		case "panics":
			panic("a defect")
		}
		return ctx.Err()
	}}}
	var worker sync.WaitGroup
	t.Cleanup(worker.Wait)
	worker.Go(func() { r.Work(t.Context()) })
	for _, user := range []string{"hangs", "panics", "works"} {
		must(t, store.RequestErasure(t.Context(), user))
		select {
		case got := <-began:
			if got != user {
				t.Fatalf("%s began, want %s", got, user)
			}
		case <-time.After(time.Minute):
			t.Fatalf("%s never began", user)
		}
	}
}

func TestAQueueThatGivesWayStillDrains(t *testing.T) {
	r, store := newRunner(t)
	viewers := []string{"ann", "bo", "cy"}
	steps := make(chan string, 2*len(viewers))
	r.Queues = []Queue{{
		Kind: jobs.Rebuild, Lease: time.Hour, Width: 1,
		Run:      func(context.Context, string, feed.Moment) error { steps <- "run"; return nil },
		GivesWay: func() bool { steps <- "rest"; return true },
	}}
	for _, viewer := range viewers {
		must(t, store.RequestRebuild(t.Context(), viewer, 0))
	}
	var worker sync.WaitGroup
	t.Cleanup(worker.Wait)
	worker.Go(func() { r.Work(t.Context()) })
	counts := map[string]int{}
	for range cap(steps) {
		select {
		case step := <-steps:
			counts[step]++
		case <-time.After(time.Minute):
			t.Fatalf("stuck after %v", counts)
		}
	}
	if counts["run"] != len(viewers) {
		t.Errorf("steps: %v", counts)
	}
}
