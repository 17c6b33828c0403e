// Package cache keeps what pages are made from in this process, and keeps it exact.
//
// A request first passes the fence: it waits for a poll of the change log that began after it arrived, and the poll
// evicts what changed. Whatever it then reads here is at least as new as every write that was answered before.
package cache

import (
	"context"
	"sync"

	"twinfeed/control"
	"twinfeed/control/changelog"
	"twinfeed/control/events"
	"twinfeed/control/facts"
	"twinfeed/control/pg"
	"twinfeed/control/pointers"
	"twinfeed/feed"
	"twinfeed/internal/batch"
	"twinfeed/telemetry"
)

// Lengths of the cached tops of lists.
const (
	TimelineLength = 64
	LatestLength   = 256
	TopicTopLength = 8
)

// Cache holds one table for each kind of thing. Each entry depends on one key of the change log.
type Cache struct {
	Posts       *Table[*Post]
	Users       *Table[*User]
	Communities *Table[*Community]
	Relations   *Table[*Relations]
	Reposts     *Table[[]facts.Repost]
	// Timelines has the top of single authors' timelines, however old, and Recent the newest entries of them all.
	Timelines *Table[feed.List]
	Recent    *Recent
	// Latest is keyed by topic. TopicTops has only the very top, for viewers who follow many.
	Latest, TopicTops *Table[feed.List]
	Stances           *Table[*Stances]
	Activity          *Table[events.Activity]
	// Counts may lag by countsLag.
	Counts                        *Table[feed.Counts]
	Featured                      *Value[[]feed.Featured]
	TimelineChanges, TopicChanges Changes
	Threads                       *Threads

	pointers *Table[feed.Pointer]
	store    *control.Store
	metrics  *telemetry.Metrics
	life     context.Context
	bytes    int64
	tables   []anyTable

	polls *batch.Group[struct{}]
	fence fenceState

	mu       sync.Mutex
	onReset  []func()
	onSettle []func()
	onKey    map[string][]func()
	onTopic  map[changelog.Area][]func(id string)
}

// New starts a cache of at most about that many bytes, which works until life ends.
func New(life context.Context, store *control.Store, bytes int64, metrics *telemetry.Metrics) *Cache {
	c := &Cache{store: store, metrics: metrics, life: life, bytes: bytes, onKey: map[string][]func(){}, onTopic: map[changelog.Area][]func(string){}}
	listBytes := func(l feed.List) int { return len(l) }
	c.Posts = makeTable(c, "posts", 0.26, (*Post).bytes, c.loadPosts)
	c.Posts.ownIndexed = (*Post).indexed
	c.tables = append(c.tables, c.Posts)
	c.Relations = NewTable(c, "relations", 0.19, (*Relations).bytes, Together(c.loadRelations))
	c.Timelines = NewTable(c, "timelines", 0.015, listBytes, func(ctx context.Context, authors []string) ([]feed.List, error) {
		return store.Facts.RecentByAuthors(ctx, authors, feed.Bottom.At, TimelineLength)
	})
	c.Recent = newRecent(c, 0.12)
	c.Latest = NewTable(c, "latest", 0.02, listBytes, func(ctx context.Context, topics []string) ([]feed.List, error) {
		return store.Facts.RecentByTopics(ctx, topics, LatestLength)
	})
	c.TopicTops = NewTable(c, "topic-tops", 0.01, listBytes, func(ctx context.Context, topics []string) ([]feed.List, error) {
		return store.Facts.RecentByTopics(ctx, topics, TopicTopLength)
	})
	c.OnKey(changelog.TopicsKey, func() {
		c.Latest.clear()
		c.TopicTops.clear()
		c.TopicChanges.recordAll()
	})
	c.Users = NewTable(c, "users", 0.05, (*User).bytes, c.loadUsers)
	c.Communities = NewTable(c, "communities", 0.005, (*Community).bytes, c.loadCommunities)
	c.Reposts = NewTable(c, "reposts", 0.015, func(r []facts.Repost) int { return 96 * len(r) },
		func(ctx context.Context, ids []string) ([][]facts.Repost, error) {
			return store.Facts.Reposts(ctx, ids, MaxCachedReposts+1)
		})
	c.Stances = NewTable(c, "stances", 0.04, (*Stances).bytes, Together(c.loadStances))
	c.Activity = NewTable(c, "activity", 0.015, func(events.Activity) int { return 16 }, Together(store.Events.Activities))
	c.Counts = NewTable(c, "counts", 0.035, func(feed.Counts) int { return 40 }, store.Counts.Counts)
	c.pointers = NewTable(c, "pointers", 0.03, func(p feed.Pointer) int { return 40 + len(p.VersionID) }, Together(store.Pointers.Pointers))
	c.Featured = NewValue(c, changelog.FeaturedKey, c.loadFeatured)
	c.Threads = newThreads(c)
	c.startFence()
	return c
}

// Together marks a short load that starts beside others, such as those of a cold viewer. They share a round trip.
func Together[V any](load func(context.Context, []string) ([]V, error)) func(context.Context, []string) ([]V, error) {
	return func(ctx context.Context, ids []string) ([]V, error) { return load(pg.Together(ctx), ids) }
}

// OnKey calls do when the key is logged, and when the whole cache is emptied. It must not block.
func (c *Cache) OnKey(key string, do func()) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.onKey[key] = append(c.onKey[key], do)
	c.onReset = append(c.onReset, do)
}

// OnSettle calls do when counts must be as new as the last fence. It must not block.
func (c *Cache) OnSettle(do func()) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.onSettle = append(c.onSettle, do)
}

// OnReset calls do when the whole cache is emptied, because changes may have been missed. It must not block.
func (c *Cache) OnReset(do func()) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.onReset = append(c.onReset, do)
}

// OnTopic calls do with each id that is logged under the topic. It must not block.
func (c *Cache) OnTopic(topic changelog.Area, do func(id string)) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.onTopic[topic] = append(c.onTopic[topic], do)
}

// Pointer returns a viewer's active version of a scene.
func (c *Cache) Pointer(ctx context.Context, scene feed.Scene, viewer string) (feed.Pointer, error) {
	return c.pointers.Get(ctx, string(pointers.NewKey(scene, viewer)))
}

// PrefetchPointer is Table.Prefetch for a pointer.
func (c *Cache) PrefetchPointer(scene feed.Scene, viewer string) {
	c.pointers.Prefetch(string(pointers.NewKey(scene, viewer)))
}

// Switch makes a stored version the active one, unless the pointer has moved on from the one that its build started with.
func (c *Cache) Switch(ctx context.Context, from feed.Pointer, to *feed.Version, basis int64) (won bool, err error) {
	key := pointers.NewKey(to.Scene, to.Viewer)
	next := feed.Pointer{VersionID: to.ID, Serial: from.Serial + 1, BuiltAt: to.BuiltAt, Basis: basis}
	// Waiting even after the caller has left: a switch that went through unnoticed would leave the old pointer cached.
	won, err = c.store.Pointers.SwitchPointer(context.WithoutCancel(ctx), key, next)
	c.pointers.replace(string(key), func(cached feed.Pointer) bool { return won && cached == from }, next)
	return won, err
}
