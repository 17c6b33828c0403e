// Package worker works off the durable commands in Postgres: rebuilds, erasures and periodic work.
// Any number of workers may run; each command goes to one of them at a time.
package worker

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"sync"
	"sync/atomic"
	"time"

	"golang.org/x/sync/errgroup"
	"golang.org/x/time/rate"

	"twinfeed/control/jobs"
	"twinfeed/control/pg"
	"twinfeed/feed"
	"twinfeed/internal/rescue"
	"twinfeed/telemetry"
)

const (
	pollInterval = 250 * time.Millisecond
	// rebuildAttempts is how often a rebuild is tried. The viewer's next read asks for it again. No other job is given up.
	rebuildAttempts = 8
	// restPerWork leaves a queue that gives way a fifth of the time, so that it still drains.
	restPerWork = 4
	// logInterval spaces the log lines of a queue whose jobs all fail.
	logInterval = 10 * time.Second
)

// Queue says how one kind of command is run.
type Queue struct {
	Kind jobs.Queue
	// Lease bounds a first attempt. After it another worker takes the command.
	Lease time.Duration
	// Width is how many run at once.
	Width int
	// Run gets the moment of a fence that was passed after the command was claimed.
	Run func(ctx context.Context, subject string, fenced feed.Moment) error
	// Pause is the wait before a command that was asked for again during its run.
	Pause time.Duration
	// GivesWay, if set, reports whether something more urgent needs the process. The queue then rests between batches.
	GivesWay func() bool
}

// Periodic is work that one worker of the deployment does at intervals.
type Periodic struct {
	Name  string
	Every func(context.Context) (time.Duration, error)
	Run   func(context.Context) error
	// OnlyOnSchedule keeps it out of RunAll.
	OnlyOnSchedule bool
}

// Store holds the jobs.
type Store interface {
	Schedule(ctx context.Context, name string, interval time.Duration) error
	Claim(ctx context.Context, kind jobs.Queue, limit int, lease time.Duration) ([]jobs.Job, error)
	Finish(ctx context.Context, job jobs.Job, delay time.Duration) error
	Abandon(ctx context.Context, job jobs.Job) error
	Queued(ctx context.Context, kind jobs.Queue, limit int) ([]jobs.Job, error)
	Backlog(ctx context.Context, kind jobs.Queue) (waiting int64, oldestWait time.Duration, err error)
}

// Cache is brought up to date before jobs run, so that they see the writes that asked for them.
type Cache interface {
	Fence(ctx context.Context) (feed.Moment, error)
}

// Runner runs jobs.
type Runner struct {
	Store    Store
	Cache    Cache
	Queues   []Queue
	Periodic []Periodic
	Metrics  *telemetry.Metrics
	Log      *slog.Logger
}

// Work runs due jobs until the context ends.
func (r *Runner) Work(ctx context.Context) {
	var workers sync.WaitGroup
	for _, queue := range r.Queues {
		workers.Go(func() { r.workOff(ctx, queue) })
	}
	workers.Go(func() {
		r.poll(ctx, "schedule", 20*pollInterval, func() (bool, error) { return false, r.schedule(ctx) })
	})
	// Two, so that training a model does not hold up a Hot list.
	for range 2 {
		workers.Go(func() { r.poll(ctx, "periodic", 4*pollInterval, func() (bool, error) { return r.runPeriodic(ctx) }) })
	}
	workers.Wait()
}

// poll repeats a step, at once while it finds work. It logs a failure when it starts, not each time.
func (r *Runner) poll(ctx context.Context, name string, interval time.Duration, step func() (busy bool, err error)) {
	failing := false
	for ctx.Err() == nil {
		busy, err := rescue.Value(step)
		if err != nil && !failing && ctx.Err() == nil {
			r.Log.Warn("jobs are failing and will be tried again", "queue", name, "error", err)
		}
		failing = err != nil
		if failing || !busy {
			rest(ctx, interval)
		}
	}
}

func rest(ctx context.Context, length time.Duration) {
	select {
	case <-time.After(length):
	case <-ctx.Done():
	}
}

func (r *Runner) claim(ctx context.Context, kind jobs.Queue, limit int, lease time.Duration) ([]jobs.Job, feed.Moment, error) {
	ctx, cancel := context.WithTimeout(ctx, 2*pg.Timeout)
	defer cancel()
	claimed, err := r.Store.Claim(ctx, kind, limit, lease)
	if err != nil || len(claimed) == 0 {
		return nil, feed.Moment{}, err
	}
	fenced, err := r.Cache.Fence(ctx)
	return claimed, fenced, err
}

// workOff runs a queue's commands until the context ends. One that fails or hangs does not hold up the others.
func (r *Runner) workOff(ctx context.Context, queue Queue) {
	var batches sync.WaitGroup
	defer batches.Wait()
	var running atomic.Int64
	logging := rate.Sometimes{Interval: logInterval}
	run := func(job jobs.Job, fenced feed.Moment) error {
		defer running.Add(-1)
		err := r.attempt(ctx, queue, job, fenced)
		if err != nil && ctx.Err() == nil {
			logging.Do(func() { r.Log.Warn("a job failed", "queue", queue.Kind, "attempt", job.Attempts, "error", err) })
		}
		return err
	}
	r.poll(ctx, string(queue.Kind), pollInterval, func() (bool, error) {
		claimed, fenced, err := r.claim(ctx, queue.Kind, queue.Width-int(running.Load()), queue.Lease)
		if err != nil || len(claimed) == 0 {
			return false, err
		}
		running.Add(int64(len(claimed)))
		start, done := time.Now(), make(chan struct{})
		batches.Go(func() {
			defer close(done)
			_ = each(claimed, queue.Width, func(job jobs.Job) error { return run(job, fenced) }) // run logs a failure.
		})
		// Waiting a moment lets the next claim take a whole batch in its one round trip.
		select {
		case <-done:
		case <-time.After(pollInterval):
		}
		if queue.GivesWay != nil && queue.GivesWay() {
			rest(ctx, restPerWork*time.Since(start))
		}
		return true, nil
	})
}

// each runs all the jobs, so many at once, and returns the first failure.
func each(jobs []jobs.Job, width int, run func(jobs.Job) error) error {
	var running errgroup.Group
	running.SetLimit(width)
	for _, job := range jobs {
		running.Go(func() error { return run(job) })
	}
	return running.Wait()
}

func (r *Runner) runEach(ctx context.Context, queue Queue, claimed []jobs.Job, fenced feed.Moment) error {
	return each(claimed, queue.Width, func(job jobs.Job) error { return r.attempt(ctx, queue, job, fenced) })
}

// attempt runs a job within its lease. After a failure the job stays, and is due again when the lease ends.
func (r *Runner) attempt(ctx context.Context, queue Queue, job jobs.Job, fenced feed.Moment) error {
	ctx, cancel := context.WithTimeout(ctx, queue.Lease<<min(max(0, job.Attempts-1), 3))
	defer cancel()
	// Judged before the run, so that it also stops a job that takes its worker down.
	if job.Kind == jobs.Rebuild && job.Attempts > rebuildAttempts {
		r.Log.Warn("a rebuild was given up", "attempts", rebuildAttempts)
		return r.Store.Abandon(ctx, job)
	}
	// A rebuild makes only short reads, and a wait behind long work would use up its lease.
	runCtx := ctx
	if job.Kind != jobs.Rebuild {
		runCtx = pg.InBackground(ctx)
	}
	if err := r.timed(string(queue.Kind), func() error { return queue.Run(runCtx, job.Subject, fenced) }); err != nil {
		return err
	}
	return r.Store.Finish(ctx, job, queue.Pause)
}

func (r *Runner) timed(name string, run func() error) error {
	start := time.Now()
	err := rescue.Do(run)
	r.Metrics.Job(name, time.Since(start), err)
	if err != nil {
		return fmt.Errorf("%s: %w", name, err)
	}
	return nil
}

// schedule runs again and again, since an interval may be shortened and the table may be restored.
func (r *Runner) schedule(ctx context.Context) error {
	ctx, cancel := context.WithTimeout(ctx, 2*pg.Timeout)
	defer cancel()
	for _, job := range r.Periodic {
		interval, err := job.Every(ctx)
		if err == nil {
			err = r.Store.Schedule(ctx, job.Name, interval)
		}
		if err != nil {
			return err
		}
	}
	waiting, oldest, err := r.Store.Backlog(ctx, jobs.Rebuild)
	if err == nil {
		r.Metrics.Backlog(waiting, oldest)
	}
	return err
}

func (r *Runner) runPeriodic(ctx context.Context) (bool, error) {
	const lease = 2 * time.Minute
	claimed, fenced, err := r.claim(ctx, jobs.Periodic, 1, lease)
	if err != nil || len(claimed) == 0 {
		return false, err
	}
	for _, job := range r.Periodic {
		if job.Name != claimed[0].Subject {
			continue
		}
		interval, err := job.Every(ctx)
		if err != nil {
			return false, err
		}
		run := func(ctx context.Context, _ string, _ feed.Moment) error { return job.Run(ctx) }
		return true, r.runEach(ctx, Queue{Kind: jobs.Queue(job.Name), Lease: lease, Width: 1, Run: run, Pause: interval}, claimed, fenced)
	}
	return true, nil
}

// RunAll does the periodic work and the queued commands now, whether or not they are due.
func (r *Runner) RunAll(ctx context.Context) error {
	const mostCommands = 10_000
	var failures []error
	for _, queue := range r.Queues {
		queued, err := r.Store.Queued(ctx, queue.Kind, mostCommands)
		if err != nil {
			return err
		}
		fenced, err := r.Cache.Fence(ctx)
		if err != nil {
			return err
		}
		failures = append(failures, r.runEach(ctx, queue, queued, fenced))
	}
	// Last, so that Hot and the trained weights follow the erasures and suspensions.
	for _, job := range r.Periodic {
		if !job.OnlyOnSchedule {
			failures = append(failures, r.timed(job.Name, func() error { return job.Run(pg.InBackground(ctx)) }))
		}
	}
	return errors.Join(failures...)
}
