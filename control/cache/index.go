package cache

import "sync/atomic"

const (
	// indexBytesPerSlot sizes an index by its table's share, for at least two slots to the smallest entry.
	indexBytesPerSlot = 64
	// indexedShare is how full a table may be while its index is in use.
	indexedShare = 0.9
	usualBatch   = 32
)

// index stands in front of a table, since a page looks up twenty posts or people and each lookup in the table waits for
// memory three times. It holds a value in the slot of its id's hash.
//
// The table does not learn of reads that the index answers. It needs those only to choose what to drop, so there is
// an index only while it has room for all.
type index[V any] []atomic.Pointer[indexed[V]]

// indexed is a value that its table held when the clock showed checkedAt.
type indexed[V any] struct {
	hash      uint64
	checkedAt atomic.Uint64
	value     V
}

func (x index[V]) slot(hash uint64) *atomic.Pointer[indexed[V]] {
	return &x[(hash>>32)*uint64(len(x))>>32]
}

// visitHeld calls found for the values that are in memory, and returns the other ids with their indexes.
func (t *Table[V]) visitHeld(n int, id func(i int) string, found func(i int, value V)) (missed []string, places []int) {
	hashes, entries := make([]uint64, 0, usualBatch), make([]*indexed[V], 0, usualBatch)
	x, now, hits := t.index.Load(), t.clock.Load(), 0
	if x != nil {
		// Separate, short loops let the processor wait for many slots at once, and then for many entries.
		for i := range n {
			hashes = append(hashes, Hash(id(i)))
		}
		for _, hash := range hashes {
			entries = append(entries, x.slot(hash).Load())
		}
		for i, entry := range entries {
			if entry != nil && (entry.hash != hashes[i] || !t.unchanged(entry.hash%stripes, entry.checkedAt.Load())) {
				entries[i] = nil
			}
		}
	}
	for i := range n {
		if x != nil && entries[i] != nil {
			found(i, entries[i].value)
			hits++
			continue
		}
		key := id(i)
		if key == "" {
			continue
		}
		value, held := t.entries.Get(key)
		if !held {
			missed, places = append(missed, key), append(places, i)
			continue
		}
		if x != nil {
			x.slot(hashes[i]).Store(t.newIndexed(hashes[i], now, value))
		}
		found(i, value)
		hits++
	}
	if hits+len(missed) > 0 {
		t.metrics.Cache(t.name, hits, len(missed))
		t.readInBulk()
	}
	return missed, places
}

func (t *Table[V]) newIndexed(hash, now uint64, value V) (entry *indexed[V]) {
	if t.ownIndexed != nil {
		entry = t.ownIndexed(value)
	}
	if entry == nil {
		entry = &indexed[V]{hash: hash, value: value}
	}
	entry.checkedAt.Store(now)
	return entry
}

// readInBulk notes that the table would gain from an index.
func (t *Table[V]) readInBulk() {
	if !t.wantsIndex.Load() {
		t.wantsIndex.Store(true)
	}
}

// unindex empties an id's slot, which would keep the old value in memory.
func (t *Table[V]) unindex(id string) {
	if x := t.index.Load(); x != nil {
		x.slot(Hash(id)).Store(nil)
	}
}

func (t *Table[V]) resize(bytes int64) {
	const mostSlots = 1 << 20
	t.entries.Resize(bytes)
	if float64(t.entries.Weight()) > indexedShare*float64(bytes) {
		t.index.Store(nil)
	} else if t.index.Load() == nil && t.wantsIndex.Load() {
		t.index.Store(new(make(index[V], 1+min(mostSlots, t.share/indexBytesPerSlot))))
	}
}
