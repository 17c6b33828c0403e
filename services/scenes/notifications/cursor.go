package notifications

import (
	"slices"

	"twinfeed/feed"
	"twinfeed/internal/wire"
	"twinfeed/services/serving/visibility"
)

// maxServed bounds a cursor.
const maxServed = 300

// cursor is a place in a scroll. A group stands at its latest action, and so can move within its day. Leaving out the
// actions after started keeps it from moving up past the place, and served keeps one that moved down from coming twice.
type cursor struct {
	started feed.Time
	after   feed.Position
	// served has short fingerprints of the groups with several actors that were served on the day of after.
	served []uint32
}

func shortFingerprint(id string) uint32 { return uint32(feed.Fingerprint(id)) }

func (c cursor) movedTo(place feed.Position, items []*visibility.Item) cursor {
	day := place.At.StartOfDay()
	if c.after.At.StartOfDay() != day {
		c.served = nil
	}
	for _, item := range items {
		if item.Detail.(*notification).entry.Actors > 1 && item.At.StartOfDay() == day {
			c.served = append(slices.Clip(c.served), shortFingerprint(item.ID))
		}
	}
	c.after, c.served = place, c.served[max(0, len(c.served)-maxServed):]
	return c
}

func (c cursor) encode(start feed.Moment) []byte {
	b := wire.AppendInt(wire.AppendPosition(wire.AppendInt(make([]byte, 0, 128), c.started), c.after), len(c.served))
	for _, group := range c.served {
		b = wire.AppendInt(b, int64(int32(group)))
	}
	return wire.AppendMoment(b, start)
}

func decodeCursor(b []byte, start *feed.Moment) (cursor, error) {
	r := wire.NewReader(b)
	c := cursor{started: feed.Time(r.Int()), after: r.Position()}
	for range r.Count() {
		c.served = append(c.served, uint32(r.Int()))
	}
	r.Moment(start)
	if !r.Done() {
		return c, feed.ErrInvalidCursor
	}
	return c, nil
}
