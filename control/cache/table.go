package cache

import (
	"context"
	"hash/maphash"
	"strings"
	"sync"
	"sync/atomic"

	"twinfeed/control/pg"
	"twinfeed/internal/batch"
	"twinfeed/internal/bounded"
	"twinfeed/telemetry"
)

const (
	stripes = 1 << 13
	// entryBytes is what the cache itself spends on an entry.
	entryBytes = 128
	idsPerLoad = 1000
)

var seed = maphash.MakeSeed()

// Hash is the hash by which this process's sets know an id. Its seed is secret, so nobody can choose ids that collide.
func Hash(id string) uint64 { return maphash.String(seed, id) }

// Table caches one kind of thing by id, absences too. Concurrent misses share one query.
type Table[V any] struct {
	name string
	// share is the memory that the table can count on.
	share   int64
	entries bounded.Map[V]
	load    func(context.Context, []string) ([]V, error)
	fills   *batch.Group[*fill[V]]
	metrics *telemetry.Metrics

	index      atomic.Pointer[index[V]]
	wantsIndex atomic.Bool
	// ownIndexed, if set, gives the entry for the index that a value has within itself, which spares a wait for memory.
	ownIndexed func(V) *indexed[V]

	// A load that overlapped an eviction of its id may have read the old value, and must not be kept.
	mu        sync.Mutex
	clock     atomic.Uint64
	clearedAt atomic.Uint64
	evictedAt [stripes]atomic.Uint64
}

type fill[V any] struct {
	ids    []string
	values []V
}

// NewTable adds a table with a share of the memory. Its loads go to a standby if one is ready. The caller has it Evict
// what the change log names.
func NewTable[V any](c *Cache, name string, share float64, weigh func(V) int, load func(context.Context, []string) ([]V, error)) *Table[V] {
	t := makeTable(c, name, share, weigh, func(ctx context.Context, ids []string) ([]V, error) {
		return pg.Read(ctx, c.store.DB, func(ctx context.Context) ([]V, error) { return load(ctx, ids) })
	})
	c.mu.Lock()
	defer c.mu.Unlock()
	c.tables = append(c.tables, t)
	return t
}

func makeTable[V any](c *Cache, name string, share float64, weigh func(V) int, load func(context.Context, []string) ([]V, error)) *Table[V] {
	t := &Table[V]{name: name, share: int64(share * float64(c.bytes)), load: load, metrics: c.metrics}
	t.entries = bounded.ByWeight(t.share, func(id string, v V) int { return entryBytes + len(id) + weigh(v) })
	t.fills = batch.New(c.life, batch.Options{Timeout: pg.Timeout, Weight: idsPerLoad}, t.fill)
	return t
}

// Get returns one value.
func (t *Table[V]) Get(ctx context.Context, id string) (V, error) {
	if value, ok := t.entries.Get(id); ok {
		t.metrics.Cache(t.name, 1, 0)
		return value, nil
	}
	t.metrics.Cache(t.name, 0, 1)
	values, err := t.fetch(ctx, []string{id})
	if err != nil {
		var none V
		return none, err
	}
	return values[0], nil
}

// Prefetch starts to load values without waiting, so that their round trip runs beside others.
func (t *Table[V]) Prefetch(ids ...string) {
	var missed []string
	for _, id := range ids {
		if !t.Holds(id) {
			missed = append(missed, id)
		}
	}
	if len(missed) > 0 {
		t.fills.Add(&fill[V]{ids: missed, values: make([]V, len(missed))}, len(missed))
	}
}

// offer returns the cached value, or else one that came with another table's load, which began when the clock showed readAt.
func (t *Table[V]) offer(id string, readAt uint64, decode func() (V, error)) (V, error) {
	if value, held := t.entries.Get(id); held {
		return value, nil
	}
	value, err := decode()
	t.mu.Lock()
	defer t.mu.Unlock()
	if err == nil && t.unchanged(stripeOf(id), readAt) {
		t.entries.Set(id, value)
	}
	return value, err
}

// Holds reports whether reading a value would cost no query.
func (t *Table[V]) Holds(id string) bool {
	_, held := t.entries.Get(id)
	return held
}

// Each calls found with the value for each index below n, in no fixed order. It passes over empty ids.
func (t *Table[V]) Each(ctx context.Context, n int, id func(i int) string, found func(i int, value V)) error {
	missed, places := t.visitHeld(n, id, found)
	// In parts, so that what one request loads before its deadline is there for its retry.
	for len(missed) > 0 {
		part := min(len(missed), idsPerLoad)
		values, err := t.fetch(ctx, missed[:part])
		if err != nil {
			return err
		}
		for j, value := range values {
			found(places[j], value)
		}
		missed, places = missed[part:], places[part:]
	}
	return nil
}

// Begin is Each for a few ids, in two steps: it starts the load of what is missing, and wait ends it.
func (t *Table[V]) Begin(n int, id func(i int) string, found func(i int, value V)) (wait func(context.Context) error) {
	missed, places := t.visitHeld(n, id, found)
	if len(missed) == 0 {
		return func(context.Context) error { return nil }
	}
	f := &fill[V]{ids: missed, values: make([]V, len(missed))}
	round := t.fills.Add(f, len(missed))
	return func(ctx context.Context) error {
		if err := round.Wait(ctx); err != nil {
			return pg.Unavailable(err)
		}
		for j, value := range f.values {
			found(places[j], value)
		}
		return nil
	}
}

func (t *Table[V]) fetch(ctx context.Context, ids []string) ([]V, error) {
	f := &fill[V]{ids: ids, values: make([]V, len(ids))}
	if err := t.fills.Do(ctx, f, len(ids)); err != nil {
		return nil, pg.Unavailable(err)
	}
	return f.values, nil
}

func (t *Table[V]) fill(ctx context.Context, fills []*fill[V]) error {
	began := t.clock.Load()
	values := map[string]V{}
	var wanted []string
	for _, f := range fills {
		for _, id := range f.ids {
			if _, known := values[id]; known {
				continue
			}
			cached, present := t.entries.Get(id)
			values[id] = cached
			if !present {
				// The id may be a slice of a large list, which the cache must not keep alive.
				wanted = append(wanted, strings.Clone(id))
			}
		}
	}
	if len(wanted) > 0 {
		loaded, err := t.load(ctx, wanted)
		if err != nil {
			return err
		}
		t.mu.Lock()
		defer t.mu.Unlock()
		for i, id := range wanted {
			values[id] = loaded[i]
			if t.unchanged(stripeOf(id), began) {
				t.entries.Set(id, loaded[i])
			}
		}
	}
	for _, f := range fills {
		for i, id := range f.ids {
			f.values[i] = values[id]
		}
	}
	return nil
}

func stripeOf(id string) uint64 { return Hash(id) % stripes }

func (t *Table[V]) unchanged(stripe, since uint64) bool {
	return t.evictedAt[stripe].Load() <= since && t.clearedAt.Load() <= since
}

// outdate moves the clock after the entries have changed, so that whoever reads the new time finds no old value.
func (t *Table[V]) outdate(mark *atomic.Uint64, change func()) {
	t.mu.Lock()
	defer t.mu.Unlock()
	change()
	mark.Store(t.clock.Load() + 1)
	t.clock.Add(1)
}

// Clock is the table's present time. Read it before a value.
func (t *Table[V]) Clock() uint64 { return t.clock.Load() }

// MayHaveChanged reports whether the value of an id may have been evicted since a time.
func (t *Table[V]) MayHaveChanged(id string, since uint64) bool {
	return !t.unchanged(stripeOf(id), since)
}

// Evict drops a value that is outdated.
func (t *Table[V]) Evict(id string) {
	t.outdate(&t.evictedAt[stripeOf(id)], func() { t.entries.Delete(id) })
	t.unindex(id)
}

// replace swaps in a value if the cached one is as expected, and otherwise evicts.
func (t *Table[V]) replace(id string, expected func(V) bool, value V) {
	t.outdate(&t.evictedAt[stripeOf(id)], func() {
		if cached, present := t.entries.Get(id); present && expected(cached) {
			t.entries.Set(id, value)
		} else {
			t.entries.Delete(id)
		}
	})
}

// EvictAll drops every value.
func (t *Table[V]) EvictAll() { t.clear() }

func (t *Table[V]) clear() {
	t.index.Store(nil)
	t.outdate(&t.clearedAt, t.entries.Clear)
}

func (t *Table[V]) measure() (used, share int64) {
	used = t.entries.Weight()
	t.metrics.CacheBytes(t.name, used)
	return used, t.share
}
