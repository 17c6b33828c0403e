package timelines

import (
	"container/heap"
	"slices"

	"twinfeed/feed"
)

// MergeLists takes up to n distinct entries from chronological lists: those below upper, and not below floor.
func MergeLists(lists []feed.List, upper, floor feed.Position, n int) []feed.Position {
	cursors := make(mergeHeap, 0, len(lists))
	for _, list := range lists {
		if i := list.Below(upper); i < list.Len() {
			cursors = append(cursors, mergeCursor{next: list.Position(i), list: list, index: i})
		}
	}
	heap.Init(&cursors)
	merged := make([]feed.Position, 0, n)
	for len(cursors) > 0 && len(merged) < n && !floor.Above(cursors[0].next) {
		first := &cursors[0]
		if len(merged) == 0 || merged[len(merged)-1] != first.next {
			merged = append(merged, first.next)
		}
		first.index++
		if first.index < first.list.Len() {
			first.next = first.list.Position(first.index)
			heap.Fix(&cursors, 0)
		} else {
			heap.Pop(&cursors)
		}
	}
	return merged
}

// mergeHeap holds places in chronological lists, ordered by their next entries.
type mergeHeap []mergeCursor

type mergeCursor struct {
	next  feed.Position
	list  feed.List
	index int
}

func (h mergeHeap) Len() int           { return len(h) }
func (h mergeHeap) Less(i, j int) bool { return h[i].next.Above(h[j].next) }
func (h mergeHeap) Swap(i, j int)      { h[i], h[j] = h[j], h[i] }
func (h *mergeHeap) Push(cursor any)   { *h = append(*h, cursor.(mergeCursor)) }
func (h *mergeHeap) Pop() any          { *h = slices.Delete(*h, len(*h)-1, len(*h)); return nil }
