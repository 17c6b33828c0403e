package cache

import (
	"strings"

	"twinfeed/internal/bounded"
	"twinfeed/telemetry"
)

// Derived holds what a scene has worked out from each viewer's relations, within the cache's memory.
// A value is good only for the relations that it came from.
type Derived[V any] struct {
	name    string
	share   int64
	entries bounded.Map[derivedEntry[V]]
	metrics *telemetry.Metrics
}

type derivedEntry[V any] struct {
	relations uint64
	value     V
}

// NewDerived adds a table with a share of the memory.
func NewDerived[V any](c *Cache, name string, share float64, weigh func(V) int) *Derived[V] {
	d := &Derived[V]{name: name, share: int64(share * float64(c.bytes)), metrics: c.metrics}
	d.entries = bounded.ByWeight(d.share, func(viewer string, e derivedEntry[V]) int { return entryBytes + len(viewer) + weigh(e.value) })
	c.mu.Lock()
	defer c.mu.Unlock()
	c.tables = append(c.tables, d)
	return d
}

// Get returns the viewer's value, or the zero value.
func (d *Derived[V]) Get(viewer string, from *Relations) (value V) {
	if e, _ := d.entries.Get(viewer); e.relations == from.load {
		value = e.value
	}
	return value
}

// Set replaces the viewer's value.
func (d *Derived[V]) Set(viewer string, from *Relations, value V) {
	d.entries.Set(strings.Clone(viewer), derivedEntry[V]{from.load, value})
}

// Clear drops every value.
func (d *Derived[V]) Clear() { d.clear() }

func (d *Derived[V]) clear() { d.entries.Clear() }

func (d *Derived[V]) measure() (used, share int64) {
	used = d.entries.Weight()
	d.metrics.CacheBytes(d.name, used)
	return used, d.share
}

func (d *Derived[V]) resize(bytes int64) { d.entries.Resize(bytes) }
