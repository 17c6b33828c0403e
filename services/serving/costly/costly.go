// Package costly shares results that take too long to work out for each request, such as the order of a long thread.
package costly

import (
	"context"
	"errors"
	"time"

	"golang.org/x/sync/singleflight"

	"twinfeed/control/cache"
	"twinfeed/control/pg"
	"twinfeed/feed"
	"twinfeed/internal/rescue"
	"twinfeed/internal/turns"
	"twinfeed/services/serving/paging"
)

const (
	// A result is fresh for minLife, and for lifePerCost times as long as it took.
	minLife, lifePerCost = 2 * feed.Second, 100
	// A request waits fullWait for a new result, or shortWait if it has one that went stale within recently.
	fullWait, shortWait = 1200 * time.Millisecond, 20 * time.Millisecond
	recently            = feed.Minute
	workTimeout         = time.Minute
	workingAtOnce       = 4
)

// ErrLate says that there is no result yet. The work goes on, for a later request.
var ErrLate = feed.ErrOverloaded

// Results holds those of one sort, within the cache's memory.
type Results[V any] struct {
	kept    *cache.Derived[*result[V]]
	working singleflight.Group
	turns   *turns.Turns
}

type result[V any] struct {
	value      V
	freshUntil feed.Time
}

// New takes a share of the cache.
func New[V any](c *cache.Cache, name string, share float64, weigh func(V) int) *Results[V] {
	kept := cache.NewDerived(c, name, share, func(r *result[V]) int { return weigh(r.value) })
	c.OnSettle(kept.Clear)
	return &Results[V]{kept: kept, turns: turns.New(workingAtOnce)}
}

// Get returns the result for a key, which need not name the config. It does not keep a page waiting for long: it gives the
// old result until the new one is there. The work may outlast the request, so it must not use it.
func (rs *Results[V]) Get(ctx context.Context, r *paging.Request, key string, work func(context.Context) (V, error)) (value V, err error) {
	if r.DryRun {
		return work(ctx)
	}
	key += "\x00" + r.Tuned.Variant
	old, wait := rs.kept.Get(key, cache.Nobody), fullWait
	if old != nil && r.Now < old.freshUntil {
		return old.value, nil
	}
	if old != nil && r.Now < old.freshUntil+recently {
		wait = shortWait
	}
	viewer, now := r.Viewer, r.Now
	done := rs.working.DoChan(key, func() (any, error) {
		return rescue.Value(func() (V, error) { return rs.workInTurn(ctx, key, viewer, now, work) })
	})
	select {
	case outcome := <-done:
		if old == nil || !errors.Is(outcome.Err, feed.ErrOverloaded) {
			return outcome.Val.(V), outcome.Err
		}
	case <-time.After(wait):
	}
	if old == nil {
		return value, ErrLate
	}
	return old.value, nil
}

// workInTurn goes on after the request that started it has given up, unless it has not got its turn by then.
func (rs *Results[V]) workInTurn(ctx context.Context, key, viewer string, now feed.Time, work func(context.Context) (V, error)) (value V, err error) {
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), workTimeout)
	defer cancel()
	waiting, stopWaiting := context.WithTimeout(ctx, pg.Timeout)
	defer stopWaiting()
	done, err := rs.turns.Take(waiting, viewer)
	if err != nil {
		return value, ErrLate
	}
	defer done()
	start := time.Now()
	value, err = work(ctx)
	if err == nil {
		life := max(minLife, lifePerCost*feed.Time(time.Since(start).Milliseconds()))
		rs.kept.Set(key, cache.Nobody, &result[V]{value, now + life})
	}
	return value, err
}
