package packs

import (
	"encoding/binary"
	"encoding/hex"
	"math"

	"twinfeed/feed"
)

// A brief starts with one of these. What follows is stored, so a change to it needs a new number.
const (
	// singleFormat is what the SQL function single_event writes. It holds the details too.
	singleFormat = iota
	// packedFormat has for each event a byte with its type, the time since the event before, and the post's id.
	packedFormat
	// countingFormat is the same, but stores a position only where it is not the one after that of the event before.
	countingFormat
)

// throttledBit is set in the byte with the type.
const throttledBit = 0x80

// An event's details start with these flags. The values that they announce follow in the same order.
const (
	hasID = 1 << iota
	hasPosition
	hasDuration
	hasProgress
	textExpanded
	commentViewed
	authorClicked
	// The last four are stored only where they differ from those of the event before.
	newScene
	newFeedVersion
	newDevice
	newSession
)

// A text starts with a number: its stored length, above formBits that say how it is spelled.
const (
	plainForm = iota
	hexForm
	uuidForm

	formBits = 2
)

func encode(events []*feed.Event) Pack {
	const usualBytes = 24
	first, last := events[0], events[len(events)-1]
	p := Pack{Acts: acts(first), Variant: first.Variant, First: first.At, Last: last.At, Events: int16(len(events))}
	p.Brief = append(make([]byte, 0, usualBytes*len(events)), countingFormat)
	previous := &feed.Event{At: first.At}
	for _, e := range events {
		p.Brief = appendBrief(p.Brief, e, previous.At)
		p.Details = appendDetails(p.Details, e, &previous.Detail)
		if e.Type == feed.Impression {
			p.Impressions++
		}
		previous = e
	}
	return p
}

func appendBrief(b []byte, e *feed.Event, previous feed.Time) []byte {
	b = append(b, byte(e.Type)|byte(flagIf(e.Throttled, throttledBit)))
	b = binary.AppendUvarint(b, uint64(e.At-previous))
	return appendText(b, e.PostID)
}

// nextPosition expects no position after an event without one.
func nextPosition(previous int64) int64 { return previous + min(previous, 1) }

func flagIf(set bool, flag uint64) uint64 {
	if set {
		return flag
	}
	return 0
}

func appendDetails(b []byte, e *feed.Event, previous *feed.EventDetail) []byte {
	d := &e.Detail
	flags := flagIf(e.ID != "", hasID) |
		flagIf(d.Position != nextPosition(previous.Position), hasPosition) |
		flagIf(e.DurationMs != 0, hasDuration) |
		flagIf(e.Progress != 0, hasProgress) |
		flagIf(d.TextExpanded, textExpanded) |
		flagIf(d.CommentViewed, commentViewed) |
		flagIf(d.AuthorClicked, authorClicked) |
		flagIf(d.Scene != previous.Scene, newScene) |
		flagIf(d.FeedVersion != previous.FeedVersion, newFeedVersion) |
		flagIf(d.Device != previous.Device, newDevice) |
		flagIf(d.SessionID != previous.SessionID, newSession)
	b = binary.AppendUvarint(b, flags)
	number := func(flag, value uint64) {
		if flags&flag != 0 {
			b = binary.AppendUvarint(b, value)
		}
	}
	text := func(flag uint64, value string) {
		if flags&flag != 0 {
			b = appendText(b, value)
		}
	}
	text(hasID, e.ID)
	number(hasPosition, uint64(d.Position))
	number(hasDuration, uint64(e.DurationMs))
	number(hasProgress, uint64(math.Float32bits(e.Progress)))
	text(newScene, string(d.Scene))
	text(newFeedVersion, d.FeedVersion)
	text(newDevice, d.Device)
	text(newSession, d.SessionID)
	return b
}

// appendText halves the ids that most systems make, where their spelling can be restored exactly.
func appendText(b []byte, text string) []byte {
	form, digits := plainForm, text
	if len(text) == 36 && text[8] == '-' && text[13] == '-' && text[18] == '-' && text[23] == '-' {
		form, digits = uuidForm, text[:8]+text[9:13]+text[14:18]+text[19:23]+text[24:]
	} else if len(text)%2 == 0 {
		form = hexForm
	}
	if form == plainForm || !isLowerHex(digits) {
		return append(binary.AppendUvarint(b, uint64(len(text)<<formBits+plainForm)), text...)
	}
	b = binary.AppendUvarint(b, uint64(len(digits)/2<<formBits|form))
	b, _ = hex.AppendDecode(b, []byte(digits)) // They were just checked.
	return b
}

func isLowerHex(text string) bool {
	for _, c := range []byte(text) {
		if (c < '0' || c > '9') && (c < 'a' || c > 'f') {
			return false
		}
	}
	return true
}
