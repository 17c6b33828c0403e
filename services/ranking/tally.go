package ranking

import "slices"

// tally is a reusable map from rows to values that keeps the order of insertion, and so the order of sums.
type tally[V any] struct {
	keys   []ref
	values []V
	// slots hold a position in keys, plus 1.
	slots []int32
}

func (t *tally[V]) reset() {
	t.keys, t.values = t.keys[:0], t.values[:0]
	clear(t.slots)
}

func (t *tally[V]) slot(key ref) *int32 {
	mask := uint32(len(t.slots) - 1)
	for i := uint32(key) * 2654435761 >> 12; ; i++ {
		if slot := &t.slots[i&mask]; *slot == 0 || t.keys[*slot-1] == key {
			return slot
		}
	}
}

// find is nil for a key that was never added.
func (t *tally[V]) find(key ref) *V {
	if len(t.keys) > 0 {
		if slot := *t.slot(key); slot != 0 {
			return &t.values[slot-1]
		}
	}
	return nil
}

func (t *tally[V]) get(key ref) (value V) {
	if found := t.find(key); found != nil {
		value = *found
	}
	return value
}

// at adds the key if need be. The pointer is good until the next call.
func (t *tally[V]) at(key ref) *V {
	if 3*len(t.keys) >= len(t.slots) {
		t.slots = make([]int32, max(256, 2*len(t.slots)))
		for i, key := range t.keys {
			*t.slot(key) = int32(i + 1)
		}
	}
	slot := t.slot(key)
	if *slot == 0 {
		t.keys, t.values = append(t.keys, key), append(t.values, *new(V))
		*slot = int32(len(t.keys))
	}
	return &t.values[*slot-1]
}

// best lists up to n keys with the highest scores above zero.
func (t *tally[V]) best(n int, score func(*V) float64) []scored {
	top := leaders{size: n}
	for i, key := range t.keys {
		top.offer(key, score(&t.values[i]))
	}
	return top.sorted()
}

type scored struct {
	row   ref
	score float64
}

// below orders by score. Ties go to the later row.
func (s scored) below(other scored) bool {
	return s.score < other.score || s.score == other.score && s.row < other.row
}

// leaders selects the highest of a stream of scores above zero. Once full, it is a heap with the lowest on top.
// container/heap would cost an allocation and several indirect calls for each entry.
type leaders struct {
	size int
	kept []scored
	// floor is the least score that can still get in.
	floor float64
}

func (l *leaders) offer(row ref, score float64) {
	if score > 0 && score >= l.floor {
		l.admit(scored{row, score})
	}
}

func (l *leaders) admit(entry scored) {
	switch {
	case len(l.kept) < l.size:
		if l.kept = append(slices.Grow(l.kept, l.size-len(l.kept)), entry); len(l.kept) == l.size {
			heapify(l.kept)
		}
	case l.size > 0 && l.kept[0].below(entry):
		sink(l.kept, 0, entry)
		l.floor = l.kept[0].score
	}
}

// sorted ends the selection, and lists the highest first.
func (l *leaders) sorted() []scored {
	heapify(l.kept)
	for end := len(l.kept) - 1; end > 0; end-- {
		lowest := l.kept[0]
		sink(l.kept[:end], 0, l.kept[end])
		l.kept[end] = lowest
	}
	return l.kept
}

func heapify(heap []scored) {
	for i := len(heap)/2 - 1; i >= 0; i-- {
		sink(heap, i, heap[i])
	}
}

// sink puts an entry in the heap, at or under the place i.
func sink(heap []scored, i int, entry scored) {
	for child := 2*i + 1; child < len(heap); i, child = child, 2*child+1 {
		if child+1 < len(heap) && heap[child+1].below(heap[child]) {
			child++
		}
		if !heap[child].below(entry) {
			break
		}
		heap[i] = heap[child]
	}
	heap[i] = entry
}

func itself(score *float64) float64 { return *score }
