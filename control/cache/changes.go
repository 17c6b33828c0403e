package cache

import "sync/atomic"

const authorSlots = 1 << 16

// Changes tells cheaply which timelines, or which topics, may have changed since a moment, so that a merged list is brought
// up to date without reading them all. They share slots: it may name too many, never too few.
type Changes struct {
	clock     atomic.Uint64
	allAt     atomic.Uint64
	changedAt [authorSlots]atomic.Uint64
	removedAt [authorSlots]atomic.Uint64
}

// Clock is the present moment. Read it before the timelines.
func (a *Changes) Clock() uint64 { return a.clock.Load() }

// Since appends the indexes of the authors who posted after a moment. It reports false if posts may also have gone.
func (a *Changes) Since(moment uint64, authors []uint64, changed []int) (_ []int, onlyAdded bool) {
	if a.allAt.Load() > moment {
		return nil, false
	}
	for i, author := range authors {
		if slot := slotOf(author); a.changedAt[slot].Load() > moment {
			if a.removedAt[slot].Load() > moment {
				return nil, false
			}
			changed = append(changed, i)
		}
	}
	return changed, true
}

// slotOf takes the high bits, so that sorted hashes walk the table in one direction.
func slotOf(author uint64) uint64 { return author >> 48 }

// record follows the eviction of the timeline, and moves the clock last: whoever reads the new moment sees the new list.
func (a *Changes) record(author uint64, removal bool) {
	moment := a.clock.Load() + 1
	if removal {
		a.removedAt[slotOf(author)].Store(moment)
	}
	a.changedAt[slotOf(author)].Store(moment)
	a.clock.Store(moment)
}

func (a *Changes) recordAll() {
	moment := a.clock.Load() + 1
	a.allAt.Store(moment)
	a.clock.Store(moment)
}
