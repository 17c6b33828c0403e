package following

import (
	"container/heap"
	"context"
	"errors"
	"slices"

	"twinfeed/control/cache"
	"twinfeed/feed"
)

// errBelowHorizon says that a merge needs more of the timelines than is in memory.
var errBelowHorizon = errors.New("the entries lie below those in memory")

// merger returns the authors' n newest entries strictly between two positions.
type merger func(ctx context.Context, authors cache.Authors, upper, lower feed.Position, n int) ([]feed.Position, error)

// mergeInMemory is a merger. With errBelowHorizon it returns the entries that it found.
func (s *Service) mergeInMemory(ctx context.Context, authors cache.Authors, upper, lower feed.Position, n int) ([]feed.Position, error) {
	lists, floor, err := s.cache.Recent.Timelines(ctx, authors)
	if err != nil {
		return nil, err
	}
	if !floor.Above(lower) {
		return mergeLists(lists, upper, lower.JustAbove(), n), nil
	}
	entries := mergeLists(lists, upper, floor, n)
	if len(entries) < n {
		return entries, errBelowHorizon
	}
	return entries, nil
}

// merge is a merger that reads from Postgres what is not in memory.
func (s *Service) merge(ctx context.Context, authors cache.Authors, upper, lower feed.Position, n int) ([]feed.Position, error) {
	entries, err := s.mergeInMemory(ctx, authors, upper, lower, n)
	if !errors.Is(err, errBelowHorizon) {
		return entries, err
	}
	if len(entries) > 0 {
		upper = entries[len(entries)-1]
	}
	older, err := s.facts.TimelinesBetween(ctx, authors.Names(), upper, lower, false, n-len(entries))
	return append(entries, older...), err
}

// mergeLists takes up to n distinct entries from chronological lists: those below upper, and not below floor.
func mergeLists(lists []feed.List, upper, floor feed.Position, n int) []feed.Position {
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
