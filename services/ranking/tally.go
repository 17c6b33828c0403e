package ranking

import (
	"cmp"
	"slices"
)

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

// leaders selects the highest of a stream of scores above zero. Ties go to the later row.
type leaders struct {
	size  int
	kept  []scored
	floor float64
}

func (l *leaders) offer(row ref, score float64) {
	if !(score > 0 && score >= l.floor) || l.size == 0 {
		return
	}
	if l.kept == nil {
		l.kept = make([]scored, 0, 2*l.size)
	}
	if l.kept = append(l.kept, scored{row, score}); len(l.kept) == 2*l.size {
		l.floor = l.sorted()[l.size-1].score
	}
}

func (l *leaders) sorted() []scored {
	slices.SortFunc(l.kept, func(a, b scored) int { return cmp.Or(descending(a.score, b.score), int(b.row-a.row)) })
	l.kept = l.kept[:min(l.size, len(l.kept))]
	return l.kept
}

// descending compares numbers that are known not to be NaN.
func descending(a, b float64) int {
	switch {
	case a > b:
		return -1
	case a < b:
		return 1
	default:
		return 0
	}
}

func itself(score *float64) float64 { return *score }
