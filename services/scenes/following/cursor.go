package following

import (
	"twinfeed/feed"
	"twinfeed/internal/wire"
)

type direction uint8

// These are added to the direction of a cursor that lists sidelined authors, and of one that is withinHead.
const (
	withSidelined direction = 16
	withinHead    direction = 32
)

const (
	down direction = iota
	up
	ranked
)

// cursor is a place in a scroll. It needs no stored thing, except in a catch-up.
type cursor struct {
	direction direction
	started   feed.Moment
	after     feed.Position
	version   string
	builtAt   feed.Time
	catchUp   catchUpPlace
	// withinHead says that the version's snapshot has entries below this place.
	withinHead bool
	// sidelined is floods.sidelined, as the first page found it.
	sidelined []uint64
}

func (c *cursor) encode() []byte {
	kind := c.direction
	if len(c.sidelined) > 0 {
		kind |= withSidelined
	}
	if c.withinHead {
		kind |= withinHead
	}
	b := wire.AppendInt(wire.AppendInt(make([]byte, 0, 128), kind), c.started.Stamp)
	b = wire.AppendInt(wire.AppendString(wire.AppendPosition(b, c.after), c.version), c.builtAt)
	if c.direction == ranked {
		b = wire.AppendInt(wire.AppendString(b, c.catchUp.list), c.catchUp.index)
	}
	if len(c.sidelined) > 0 {
		b = wire.AppendInt(b, len(c.sidelined))
	}
	for _, author := range c.sidelined {
		b = wire.AppendInt(b, int64(author))
	}
	return wire.AppendTransactions(b, c.started)
}

func decodeCursor(b []byte) (cursor, error) {
	r := wire.NewReader(b)
	kind := direction(r.Int())
	c := cursor{direction: kind &^ (withSidelined | withinHead), withinHead: kind&withinHead != 0}
	c.started.Stamp, c.after = feed.Stamp(r.Int()), r.Position()
	c.version, c.builtAt = r.Text(), feed.Time(r.Int())
	if c.direction == ranked {
		c.catchUp = catchUpPlace{list: r.Text(), index: int(r.Int())}
	}
	if kind&withSidelined != 0 {
		for range r.Count() {
			c.sidelined = append(c.sidelined, uint64(r.Int()))
		}
	}
	r.Transactions(&c.started)
	if !r.Done() {
		return c, feed.ErrInvalidCursor
	}
	return c, nil
}
