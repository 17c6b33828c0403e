package paging

import (
	"context"
	"slices"

	"twinfeed/control/cache"
	"twinfeed/feed"
	"twinfeed/internal/wire"
	"twinfeed/services/serving/visibility"
)

// maxSlots bounds the size of a cursor.
const maxSlots = 64

// Slots are the featured posts of one scroll. They are fixed at its start and travel in its cursor, so that
// an operator's change in mid-scroll cannot show a post twice. Nil holds none.
type Slots struct {
	cache *cache.Cache
	// served counts the items of the scroll so far.
	served int
	// The cursor holds fingerprints, since ids may be long.
	reserved []uint64
	// placed is how many of those have had their turn.
	placed int
	due    []dueSlot
}

type dueSlot struct {
	index, position int
	item            *visibility.Item
}

// NewSlots takes the slots that hold now, for a first page.
func NewSlots(ctx context.Context, c *cache.Cache, r *Request) (*Slots, error) {
	featured, err := c.Featured.Get(ctx)
	var reserved []uint64
	for _, slot := range featured {
		if slot.Holds(r.Scene, r.Now) && len(reserved) < maxSlots {
			reserved = append(reserved, feed.Fingerprint(slot.PostID))
		}
	}
	if reserved == nil {
		return nil, err
	}
	return &Slots{cache: c, reserved: reserved}, err
}

// Append writes the slots to a cursor.
func (s *Slots) Append(b []byte) []byte {
	if s == nil {
		return wire.AppendInt(b, 0)
	}
	b = wire.AppendInt(b, len(s.reserved))
	for _, post := range s.reserved {
		b = wire.AppendInt(b, int64(post))
	}
	return wire.AppendInt(wire.AppendInt(b, s.served), s.placed)
}

// ReadSlots reads what Append wrote.
func ReadSlots(c *cache.Cache, r *wire.Reader) *Slots {
	count := r.Count()
	if count == 0 {
		return nil
	}
	s := &Slots{cache: c, reserved: make([]uint64, count)}
	for i := range s.reserved {
		s.reserved[i] = uint64(r.Int())
	}
	s.served, s.placed = int(r.Int()), int(r.Int())
	return s
}

// judge finds the slots that are still to come, still set, and visible.
func (s *Slots) judge(ctx context.Context, view *visibility.View) error {
	if s == nil || s.placed == len(s.reserved) {
		return nil
	}
	featured, err := s.cache.Featured.Get(ctx)
	if err != nil {
		return err
	}
	var ids []string
	s.due = nil
	for _, slot := range featured {
		if index := slices.Index(s.reserved, feed.Fingerprint(slot.PostID)); index >= s.placed && slot.Holds(view.Scene, view.Now) {
			ids, s.due = append(ids, slot.PostID), append(s.due, dueSlot{index: index, position: slot.Position})
		}
	}
	items, err := view.JudgeIDs(ctx, ids, feed.ReasonFeatured)
	if err != nil {
		return err
	}
	for i := range items {
		s.due[i].item = &items[i]
	}
	s.due = slices.DeleteFunc(s.due, func(slot dueSlot) bool { return slot.item.Verdict != "" })
	slices.SortFunc(s.due, func(a, b dueSlot) int { return a.index - b.index })
	return nil
}

func (s *Slots) reserves(postID string) bool {
	return s != nil && slices.Contains(s.reserved, feed.Fingerprint(postID))
}

func (s *Slots) advance() {
	if s != nil {
		s.served++
	}
}

func (s *Slots) placeDue(page *Page, limit int) {
	for s != nil && len(s.due) > 0 && s.due[0].position <= s.served+1 {
		if !s.placeNext(page, limit) {
			return
		}
	}
}

// placeRest ends a list that is shorter than a slot's position, and reports whether some did not fit.
func (s *Slots) placeRest(page *Page, limit int) bool {
	for s != nil && len(s.due) > 0 {
		if !s.placeNext(page, limit) {
			return true
		}
	}
	return false
}

func (s *Slots) placeNext(page *Page, limit int) bool {
	if !page.Add(s.due[0].item, limit) {
		return false
	}
	s.placed, s.due = s.due[0].index+1, s.due[1:]
	s.served++
	return true
}
