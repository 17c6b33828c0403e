package packs

import (
	"bytes"
	"encoding/binary"
	"encoding/hex"
	"encoding/json/v2"
	"errors"
	"math"

	"twinfeed/feed"
)

var errDamaged = errors.New("a stored pack of events is damaged")

// Reader goes through the events of a pack. It needs the pack's First and Brief; without Details, events may lack theirs.
type Reader struct {
	// Event is the one that Next came to.
	Event          feed.Event
	brief, details stream
	format         byte
}

// Reader starts before the first event. It keeps the pack's bytes.
func (p *Pack) Reader() Reader {
	r := Reader{
		Event: feed.Event{UserID: p.UserID, Variant: p.Variant, At: p.First},
		brief: stream{rest: p.Brief}, details: stream{rest: p.Details},
	}
	if r.format = r.brief.byte(); r.format > countingFormat {
		r.brief.fail()
	}
	return r
}

// Each visits the pack's events. The event is reused.
func (p *Pack) Each(visit func(*feed.Event)) error {
	r := p.Reader()
	for r.Next() {
		visit(&r.Event)
	}
	return r.Err()
}

// Next moves to the next event, and reports whether there is one.
func (r *Reader) Next() bool {
	if len(r.brief.rest) == 0 {
		return false
	}
	if r.format == singleFormat {
		r.readSingle()
	} else {
		r.readPacked()
	}
	return r.Err() == nil
}

// Err says whether Next stopped at damage.
func (r *Reader) Err() error {
	if r.brief.damaged || r.details.damaged {
		return errDamaged
	}
	return nil
}

func (r *Reader) readPacked() {
	e := &r.Event
	head := r.brief.byte()
	e.Type, e.Throttled = feed.EventType(head&^throttledBit), head&throttledBit != 0
	e.At += feed.Time(r.brief.number())
	e.PostID = r.brief.text()
	if len(r.details.rest) > 0 {
		r.readDetails()
	}
}

func (r *Reader) readDetails() {
	flags := r.details.number()
	number := func(flag uint64) uint64 {
		if flags&flag == 0 {
			return 0
		}
		return r.details.number()
	}
	text := func(flag uint64, otherwise string) string {
		if flags&flag == 0 {
			return otherwise
		}
		return r.details.text()
	}
	e, d := &r.Event, &r.Event.Detail
	e.ID = text(hasID, "")
	if r.format == packedFormat || flags&hasPosition != 0 {
		d.Position = int64(number(hasPosition))
	} else {
		d.Position = nextPosition(d.Position)
	}
	e.DurationMs = int64(number(hasDuration))
	e.Progress = math.Float32frombits(uint32(number(hasProgress)))
	d.TextExpanded, d.CommentViewed, d.AuthorClicked = flags&textExpanded != 0, flags&commentViewed != 0, flags&authorClicked != 0
	d.Scene = feed.Scene(text(newScene, string(d.Scene)))
	d.FeedVersion = text(newFeedVersion, d.FeedVersion)
	d.Device = text(newDevice, d.Device)
	d.SessionID = text(newSession, d.SessionID)
}

func (r *Reader) readSingle() {
	var fixed struct {
		Type       feed.EventType
		DurationMs int64
		Progress   float32
		Throttled  bool
	}
	n, err := binary.Decode(r.brief.rest, binary.BigEndian, &fixed)
	texts := bytes.Split(r.brief.rest[n:], []byte{0})
	r.brief.rest = nil
	if err != nil || len(texts) != 3 {
		r.brief.fail()
		return
	}
	e := &r.Event
	e.Type, e.DurationMs, e.Progress, e.Throttled = fixed.Type, fixed.DurationMs, fixed.Progress, fixed.Throttled
	e.PostID, e.ID = string(texts[0]), string(texts[1])
	if detail := texts[2]; len(detail) > 0 && json.Unmarshal(detail, &e.Detail) != nil {
		r.brief.fail()
	}
}

// stream gives zero values once it has met damage.
type stream struct {
	rest    []byte
	damaged bool
}

func (s *stream) fail() { s.rest, s.damaged = nil, true }

func (s *stream) take(n uint64) []byte {
	if n > uint64(len(s.rest)) {
		s.fail()
		return nil
	}
	taken := s.rest[:n]
	s.rest = s.rest[n:]
	return taken
}

func (s *stream) byte() byte {
	if taken := s.take(1); taken != nil {
		return taken[0]
	}
	return 0
}

func (s *stream) number() uint64 {
	value, n := binary.Uvarint(s.rest)
	if n <= 0 {
		s.fail()
		return 0
	}
	s.rest = s.rest[n:]
	return value
}

func (s *stream) text() string {
	head := s.number()
	stored := s.take(head >> formBits)
	switch form := head & (1<<formBits - 1); {
	case form == plainForm:
		return string(stored)
	case form == hexForm:
		return hex.EncodeToString(stored)
	case form == uuidForm && len(stored) == 16:
		digits := hex.EncodeToString(stored)
		return digits[:8] + "-" + digits[8:12] + "-" + digits[12:16] + "-" + digits[16:20] + "-" + digits[20:]
	}
	s.fail()
	return ""
}
