package app

import (
	"context"
	"errors"
	"time"

	"twinfeed/control/changelog"
	"twinfeed/control/jobs"
	"twinfeed/control/pointers"
	"twinfeed/feed"
	"twinfeed/readmodels/versions"
	"twinfeed/services/intake/erasure"
	"twinfeed/services/operate/tuning"
	"twinfeed/services/operate/worker"
)

// newJobs lists all work that is done outside requests.
func (w *wiring) newJobs() *worker.Runner {
	every := func(interval time.Duration) func(context.Context) (time.Duration, error) {
		return func(context.Context) (time.Duration, error) { return interval, nil }
	}
	configured := func(seconds func(*tuning.Config) int) func(context.Context) (time.Duration, error) {
		return func(ctx context.Context) (time.Duration, error) {
			tuned, err := w.Tuning.For(ctx, "")
			if err != nil {
				return 0, err
			}
			return time.Duration(seconds(tuned.Config)) * time.Second, nil
		}
	}
	eraser := erasure.Service{Facts: w.Store.Facts, Jobs: w.Store.Jobs, Stores: []func(context.Context, string) error{
		w.Store.Erase,
		w.Versions.Erase,
		func(ctx context.Context, user string) error { return w.Seen.Erase(ctx, user, w.clock()) },
		// The stores that this process lacks are left to a worker that has them.
		w.roster.HandOverErasure,
	}}
	return &worker.Runner{
		Store: w.Store.Jobs, Cache: w.Cache, Metrics: w.Metrics, Log: w.Log,
		Queues: append([]worker.Queue{
			{Kind: jobs.Rebuild, Lease: 3 * time.Second, Width: 16, Pause: time.Second, Run: w.rebuildPool, GivesWay: w.Load.High},
			{Kind: jobs.Erasure, Lease: time.Minute, Width: 4, Pause: erasure.SecondPassAfter, Run: eraser.Erase},
			{Kind: jobs.Discount, Lease: time.Minute, Width: 2, Pause: time.Second, Run: w.discount},
		}, w.handedOverErasures()...),
		Periodic: []worker.Periodic{
			{Name: "hot", Every: configured(func(c *tuning.Config) int { return c.Hot.IntervalSeconds }), Run: w.rebuildHot},
			{Name: "train", Every: configured(func(c *tuning.Config) int { return c.ForYou.TrainIntervalSeconds }), Run: w.Learning.Train},
			{Name: "sweep", Every: every(time.Minute), Run: w.sweep},
			{Name: "experiments", Every: every(10 * time.Second), Run: w.Experiments.StopEnded},
			{Name: "tidy", Every: every(time.Hour), Run: w.tidy},
			{Name: "pack", Every: every(time.Minute), Run: w.packOldEvents},
			// Run twice in quick succession, it would drop rows that a gateway has yet to read.
			{Name: "prune", Every: every(time.Minute), Run: w.Store.ChangeLog.Prune, OnlyOnSchedule: true},
		},
	}
}

func (w *wiring) rebuildPool(ctx context.Context, viewer string, fenced feed.Moment) error {
	if _, _, err := w.scenes.ForYou.Rebuild(ctx, viewer, fenced); !errors.Is(err, feed.ErrUserDeleted) {
		return err
	}
	return nil
}

func (w *wiring) discount(ctx context.Context, user string, _ feed.Moment) error {
	return w.Store.Counts.Discount(ctx, user)
}

func (w *wiring) rebuildHot(ctx context.Context) error {
	_, err := w.scenes.Hot.Rebuild(ctx)
	return err
}

func (w *wiring) sweep(ctx context.Context) error {
	return errors.Join(w.roster.Expire(ctx), w.Seen.Sweep(ctx, w.clock()), w.sweepVersions(ctx))
}

func (w *wiring) sweepVersions(ctx context.Context) error {
	return w.Versions.Sweep(ctx, w.clock(), func(ctx context.Context, names []versions.Name) ([]bool, error) {
		keys := make([]string, len(names))
		for i, name := range names {
			keys[i] = string(pointers.NewKey(name.Scene, name.Viewer))
		}
		pointers, err := w.Store.Pointers.Pointers(ctx, keys)
		active := make([]bool, len(names))
		for i, pointer := range pointers {
			active[i] = pointer.VersionID == names[i].ID
		}
		return active, err
	})
}

func (w *wiring) tidy(ctx context.Context) error {
	tuned, err := w.Tuning.For(ctx, "")
	if err != nil {
		return err
	}
	retention := feed.Time(tuned.Events.RetentionDays) * feed.Day
	return errors.Join(w.Store.Deployment.Tidy(ctx, retention.Duration()), w.Store.Inbox.Tidy(ctx))
}

// packOldEvents has work only after an upgrade. It stops in time for its next run, and leaves the others their turn.
func (w *wiring) packOldEvents(ctx context.Context) error {
	turn, cancel := context.WithTimeout(ctx, 50*time.Second)
	defer cancel()
	err := w.Store.Events.PackOld(turn)
	if turn.Err() != nil {
		return ctx.Err()
	}
	if err != nil {
		return err
	}
	return w.Store.Deployment.FreeUnpacked(ctx)
}

// settle does all periodic work now, and tells the other processes to catch up.
func (w *wiring) settle(ctx context.Context) error {
	if err := w.fence(ctx); err != nil {
		return err
	}
	w.Cache.SettleCounts()
	if err := w.Learning.Reload(ctx); err != nil {
		return err
	}
	if err := w.jobs.RunAll(ctx); err != nil {
		return err
	}
	fenced, err := w.Cache.Fence(ctx)
	if err != nil {
		return err
	}
	if _, err := w.scenes.ForYou.RebuildNow(ctx, "", fenced); err != nil {
		return err
	}
	return w.Store.ChangeLog.Announce(ctx, changelog.SettledKey)
}
