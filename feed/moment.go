package feed

import "slices"

// Stamp is a reading of Postgres's clock in microseconds.
type Stamp int64

// Moment is an instant in Postgres's history: its clock, and which transactions had committed.
type Moment struct {
	Stamp Stamp
	// Transaction ids are cut to their low 32 bits, and compared on a circle, as Postgres does. Those from NextXID on
	// had not committed, nor had the Running ones. NextXID is zero if only the clock is known.
	NextXID uint32
	Running []uint32
}

// Precedes reports whether a transaction had not committed at a moment that has just passed. Zero is no transaction.
func (m *Moment) Precedes(xid uint32) bool {
	// An id further ahead than this is from an earlier lap of the circle.
	const soon = 1 << 20
	return xid != 0 && m.NextXID != 0 && (xid-m.NextXID < soon || slices.Contains(m.Running, xid))
}

// Commit says when a row was written. The stamp is read before the commit, so only the transaction can tell on which
// side of a nearby moment the row lies. XID is zero if that is not known.
type Commit struct {
	Stamp Stamp
	XID   uint32
}

// longestCommit is how long after its stamp a row may commit and still be placed exactly. Older transaction ids are not
// compared, since they may be from before a restore or a lap of the circle.
const longestCommit Stamp = 10 * 60 * 1_000_000

// Span is the time from the start of a scroll to the present request. What was committed within it does not
// change the order of that scroll.
type Span struct {
	Start Moment
	Now   Stamp
}

// Holds reports whether a row was committed after the scroll started.
func (s *Span) Holds(c Commit) bool {
	// A stamp that seems to lie in the future was read before the clock was set back.
	if s.Start.Stamp < c.Stamp && c.Stamp <= s.Now {
		return true
	}
	return s.MayHold(c.Stamp) && c.XID != 0 && s.Start.NextXID != 0 &&
		(int32(c.XID-s.Start.NextXID) >= 0 || slices.Contains(s.Start.Running, c.XID))
}

// MayHold is false if no row with this stamp, or an earlier one, was committed after the scroll started.
func (s *Span) MayHold(latest Stamp) bool { return latest > s.Start.Stamp-longestCommit }

// BeganAfter reports whether the span can hold no commit whose stamp and transaction are at most those given.
func (s *Span) BeganAfter(latest Commit) bool {
	if !s.MayHold(latest.Stamp) {
		return true
	}
	notAfter := func(xid uint32) bool { return int32(latest.XID-xid) >= 0 }
	return latest.Stamp <= s.Start.Stamp && !notAfter(s.Start.NextXID) && !slices.ContainsFunc(s.Start.Running, notAfter)
}
