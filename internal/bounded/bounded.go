// Package bounded is a concurrent map that evicts what is least worth keeping when it is full.
package bounded

import (
	"math"

	"github.com/maypok86/otter/v2"
)

// Map holds values up to a total weight.
type Map[V any] struct{ entries entries }

// entries hides otter's generic types. Each package that could reach one through a field would compile it again,
// which takes seconds for each type of value.
type entries interface {
	GetIfPresent(key string) (any, bool)
	Set(key string, value any) (any, bool)
	SetIfAbsent(key string, value any) (any, bool)
	Invalidate(key string) (any, bool)
	InvalidateAll()
	WeightedSize() uint64
	SetMaximum(weight uint64)
}

//go:noinline
func newEntries(capacity int64, weigh func(string, any) int) entries {
	return otter.Must(&otter.Options[string, any]{
		MaximumWeight: uint64(max(1, capacity)),
		Weigher:       func(key string, value any) uint32 { return uint32(min(weigh(key, value), math.MaxUint32)) },
	})
}

// ByWeight makes a map whose entries are weighed, usually in bytes.
func ByWeight[V any](capacity int64, weigh func(key string, value V) int) Map[V] {
	return Map[V]{newEntries(capacity, func(key string, value any) int { return weigh(key, value.(V)) })}
}

// ByCount makes a map of at most that many entries.
func ByCount[V any](capacity int64) Map[V] {
	return Map[V]{newEntries(capacity, func(string, any) int { return 1 })}
}

// Get returns a value if it is there.
func (m Map[V]) Get(key string) (V, bool) {
	found, ok := m.entries.GetIfPresent(key)
	value, _ := found.(V)
	return value, ok
}

// Set stores a value.
func (m Map[V]) Set(key string, value V) { m.entries.Set(key, value) }

// SetIfAbsent stores a value unless there is one, and returns the one that is there afterwards.
func (m Map[V]) SetIfAbsent(key string, value V) V {
	present, _ := m.entries.SetIfAbsent(key, value)
	return present.(V)
}

// Delete removes a value.
func (m Map[V]) Delete(key string) { m.entries.Invalidate(key) }

// Clear removes all.
func (m Map[V]) Clear() { m.entries.InvalidateAll() }

// Weight is the total of the entries.
func (m Map[V]) Weight() int64 { return int64(m.entries.WeightedSize()) }

// Resize changes the capacity.
func (m Map[V]) Resize(capacity int64) { m.entries.SetMaximum(uint64(max(1, capacity))) }
