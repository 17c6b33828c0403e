package insight

import (
	"cmp"
	"context"
	"encoding/json/v2"
	"fmt"
	"maps"
	"slices"
	"time"

	"twinfeed/control/jobs"
	"twinfeed/control/pg"
	"twinfeed/control/roster"
	"twinfeed/control/stats"
	"twinfeed/feed"
)

// ranges gives each range its length, the step of its points and the width of the buckets behind them.
var ranges = map[string]struct{ length, step, width feed.Time }{
	"15m": {15 * feed.Minute, saveInterval, saveInterval},
	"1h":  {feed.Hour, 30 * feed.Second, saveInterval},
	"6h":  {6 * feed.Hour, 5 * feed.Minute, 5 * feed.Minute},
	"24h": {feed.Day, 15 * feed.Minute, 5 * feed.Minute},
	"7d":  {7 * feed.Day, 2 * feed.Hour, feed.Hour},
	"30d": {30 * feed.Day, 6 * feed.Hour, feed.Hour},
}

// The limits past which health names a problem. The alert rules have the same.
const (
	slowRebuild   = 2 * time.Minute
	highErrorRate = 0.01
	recently      = 5 * feed.Minute
)

// Report sums up a range that ends now; the default is the last hour.
func (s *Service) Report(ctx context.Context, rangeName string) (*Report, error) {
	rangeName = cmp.Or(rangeName, "1h")
	r, ok := ranges[rangeName]
	if !ok {
		return nil, feed.Invalid("range", "must be 15m, 1h, 6h, 24h, 7d or 30d")
	}
	ctx, cancel := context.WithTimeout(ctx, pg.Timeout)
	defer cancel()
	now := s.options.Clock()
	start := now - now%r.step + r.step - r.length
	buckets, err := s.stats.Buckets(ctx, r.width, start)
	if err != nil {
		return nil, err
	}
	report := &Report{Now: now, Range: rangeName, StepSeconds: int64(r.step / feed.Second), Summary: summarize(buckets, start, now)}
	for at := start; at <= now; at += r.step {
		step := newFigures()
		for ; len(buckets) > 0 && buckets[0].Start < at+r.step; buckets = buckets[1:] {
			step.add(buckets[0].Totals, buckets[0].Peaks)
		}
		report.Points = append(report.Points, step.point(at, elapsed(at, min(now, at+r.step-1))))
	}
	report.Health, err = s.health(ctx, now)
	return report, err
}

// elapsed is the time that the saves from start to now stand for: each brings a whole interval.
func elapsed(start, now feed.Time) feed.Time { return now - now%saveInterval + saveInterval - start }

// summarize takes rates over the part of the range that has figures, so that a young deployment's are not diluted.
func summarize(buckets []stats.Bucket, start, now feed.Time) Point {
	whole := newFigures()
	for _, bucket := range buckets {
		whole.add(bucket.Totals, bucket.Peaks)
	}
	if len(buckets) > 0 {
		start = buckets[0].Start
	}
	return whole.point(start, elapsed(start, now))
}

func (s *Service) health(ctx context.Context, now feed.Time) (Health, error) {
	h := Health{Status: "ok", Stores: map[feed.Dependency]bool{}}
	states, err := s.stats.Instances(ctx, now-listedFor)
	if err != nil {
		return h, err
	}
	h.Instances = make([]Instance, len(states))
	for i, state := range states {
		if err := json.Unmarshal(state, &h.Instances[i]); err != nil {
			return h, err
		}
		h.Instances[i].Alive = now-h.Instances[i].SeenAt <= silentFor
	}
	h.judgeInstances()
	for _, store := range roster.Optional {
		erasures, _, err := s.queues.Backlog(ctx, roster.Erasures(store))
		if err != nil {
			return h, err
		}
		h.judgeOptionalStore(store, erasures)
	}
	if h.Sync, err = s.readSync(ctx); err != nil {
		return h, err
	}
	h.judgeSync()

	var oldestWait time.Duration
	if h.Backlog, oldestWait, err = s.queues.Backlog(ctx, jobs.Rebuild); err != nil {
		return h, err
	}
	if h.OldestWaitSeconds = oldestWait.Seconds(); oldestWait > slowRebuild {
		h.problem("A rebuild has waited for %s, in a queue of %d.", oldestWait.Round(time.Second), h.Backlog)
	}
	buckets, err := s.stats.Buckets(ctx, saveInterval, now-recently)
	if rate := summarize(buckets, now-recently, now).ErrorRate; rate != nil && *rate > highErrorRate {
		h.problem("%.1f%% of the requests in the last 5 minutes failed with a 5xx status.", 100**rate)
	}
	return h, err
}

func (h *Health) judgeInstances() {
	workers := 0
	cutOff := map[feed.Dependency]int{}
	for _, instance := range h.Instances {
		if !instance.Alive {
			h.problem("Instance %s on %s has not reported since %s.", instance.ID, instance.Host, instance.SeenAt)
			continue
		}
		if slices.Contains(instance.Roles, "worker") {
			workers++
		}
		for store, up := range instance.Stores {
			if !up {
				cutOff[store]++
			}
			h.Stores[store] = cutOff[store] == 0
		}
	}
	for _, store := range slices.Sorted(maps.Keys(cutOff)) {
		h.problem("%d of the instances cannot use %s.", cutOff[store], store)
	}
	if workers == 0 {
		h.problem("No worker is running, so queued rebuilds and periodic jobs wait.")
	}
}

// judgeOptionalStore takes the number of erasures that wait for a worker with that store.
func (h *Health) judgeOptionalStore(store feed.Dependency, erasures int64) {
	with, without, workerHasIt := 0, 0, false
	for _, instance := range h.Instances {
		_, has := instance.Stores[store]
		switch {
		case !instance.Alive:
		case has:
			with++
			workerHasIt = workerHasIt || slices.Contains(instance.Roles, "worker")
		default:
			without++
		}
	}
	if with > 0 && without > 0 {
		h.problem("The instances disagree about %s: %d with it, %d without. Postgres stands in for it on all of them.", store, with, without)
	}
	if erasures > 0 && !workerHasIt {
		h.problem("Data of erased users (%d) may be left in %s, which no worker has. Start one with it, or destroy that store and clear the queue %s.",
			erasures, store, roster.Erasures(store))
	}
}

func (h *Health) problem(format string, args ...any) {
	h.Status, h.Problems = "degraded", append(h.Problems, fmt.Sprintf(format, args...))
}
