package cache

import (
	"context"
	"sync/atomic"
	"time"

	"twinfeed/control/changelog"
	"twinfeed/control/pg"
	"twinfeed/feed"
	"twinfeed/internal/batch"
)

const (
	idleTick = 200 * time.Millisecond
	// countsLag lets a post that is liked a thousand times a second be read from Postgres once.
	countsLag = time.Second
)

// fenceState belongs to the poll, except for moment.
type fenceState struct {
	place         changelog.Place
	staleCounts   map[string]struct{}
	countsEvicted time.Time
	moment        atomic.Pointer[feed.Moment]
}

// Fence returns once the cache reflects every write that was committed before the call, and tells the moment that it reflects.
func (c *Cache) Fence(ctx context.Context) (feed.Moment, error) {
	if err := c.polls.Do(ctx, struct{}{}, 0); err != nil {
		return feed.Moment{}, pg.Unavailable(err)
	}
	return *c.fence.moment.Load(), nil
}

func (c *Cache) startFence() {
	c.fence.staleCounts = map[string]struct{}{}
	c.polls = batch.New(c.life, batch.Options{Timeout: pg.Timeout}, c.poll)
	go func() {
		tick := time.NewTicker(idleTick)
		defer tick.Stop()
		for {
			select {
			case <-tick.C:
				c.polls.Add(struct{}{}, 0)
			case <-c.life.Done():
				return
			}
		}
	}()
}

func (c *Cache) poll(ctx context.Context, waiters []struct{}) error {
	start := time.Now()
	changes, err := c.store.ChangeLog.Poll(ctx, c.fence.place)
	c.metrics.FencePoll(len(waiters), len(changes.Keys), time.Since(start), err)
	if err != nil {
		return err
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	if changes.Lost == "" {
		for _, key := range changes.Keys {
			c.apply(key)
		}
	} else if c.fence.place != (changelog.Place{}) {
		c.reset(changes.Lost)
	} else {
		c.clear()
	}
	if start.Sub(c.fence.countsEvicted) >= countsLag {
		c.evictCounts()
		c.fence.countsEvicted = start
		c.rebalance()
	}
	c.fence.place = changes.Place
	c.fence.moment.Store(new(changes.Moment))
	return nil
}

func (c *Cache) apply(key string) {
	topic, id := changelog.Area(key[0]), key[1:]
	switch topic {
	case changelog.User:
		c.Users.Evict(id)
	case changelog.Post:
		c.Reposts.Evict(id)
		c.Posts.Evict(id)
	case changelog.Community:
		c.Communities.Evict(id)
	case changelog.Relations:
		c.Relations.Evict(id)
	case changelog.Timeline, changelog.Removal:
		c.Timelines.Evict(id)
		c.Recent.evict(Hash(id))
		c.TimelineChanges.record(Hash(id), topic == changelog.Removal)
	case changelog.Latest:
		c.Latest.Evict(id)
		c.TopicTops.Evict(id)
		c.TopicChanges.record(Hash(id), true)
	case changelog.Reactions:
		c.Stances.Evict(id)
	case changelog.Activity:
		c.Activity.Evict(id)
	case changelog.Counts:
		c.fence.staleCounts[id] = struct{}{}
	case changelog.Pointer:
		c.pointers.Evict(id)
	case changelog.Value:
		c.applyValue(key)
	case changelog.Top, changelog.Follow, changelog.List, changelog.Person, changelog.Inbox:
		// The scenes have their own tables for these.
	}
	for _, do := range c.onTopic[topic] {
		do(id)
	}
}

func (c *Cache) applyValue(key string) {
	if key == changelog.SettledKey {
		c.settle()
	}
	for _, do := range c.onKey[key] {
		do()
	}
}

// SettleCounts makes the counts as new as the last fence.
func (c *Cache) SettleCounts() {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.settle()
}

func (c *Cache) settle() {
	c.evictCounts()
	for _, do := range c.onSettle {
		do()
	}
}

func (c *Cache) evictCounts() {
	for id := range c.fence.staleCounts {
		c.Counts.Evict(id)
	}
	clear(c.fence.staleCounts)
}

func (c *Cache) reset(cause string) {
	c.metrics.CacheReset(cause)
	c.clear()
	for _, do := range c.onReset {
		do()
	}
}

func (c *Cache) clear() {
	for _, table := range c.tables {
		table.clear()
	}
	c.TimelineChanges.recordAll()
	c.TopicChanges.recordAll()
}
