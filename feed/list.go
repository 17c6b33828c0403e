package feed

import (
	"encoding/binary"
	"errors"
	"iter"
	"math"
	"sort"
)

// List is an immutable sequence of candidates packed into one string. It is what MongoDB stores, and the cache holds
// millions of candidates this way without giving the garbage collector anything to scan.
//
// The layout is a count (3 bytes), the list's listParts, an end offset for each entry, and the entries. An entry is the parts
// that the list has, and then its id. All integers are little-endian.
type List string

// listParts says what a list stores. What is zero in every candidate takes no room.
type listParts uint8

const (
	hasTimes listParts = 1 << iota
	hasScores
	hasReasons
	// hasWideOffsets is for a list that two bytes cannot index.
	hasWideOffsets
	allListParts = hasWideOffsets<<1 - 1
)

const (
	listHeaderBytes = 4
	// The reasons are the main one (1 byte), the set (2) and the tag (2).
	timeBytes, scoreBytes, reasonsBytes = 8, 4, 5
)

func (p listParts) bytesIf(part listParts, bytes int) int {
	if p&part == 0 {
		return 0
	}
	return bytes
}

func (p listParts) offsetBytes() int { return 2 + p.bytesIf(hasWideOffsets, 2) }

func (p listParts) bytesBeforeID() int {
	return p.bytesIf(hasTimes, timeBytes) + p.bytesIf(hasScores, scoreBytes) + p.bytesIf(hasReasons, reasonsBytes)
}

// measure gives the parts and the length of the list of some candidates.
func measure(candidates []Candidate) (parts listParts, size int) {
	ids := 0
	for i := range candidates {
		c := &candidates[i]
		ids += len(c.ID)
		if c.At != 0 {
			parts |= hasTimes
		}
		if c.Score != 0 {
			parts |= hasScores
		}
		if c.Reason != 0 || c.Reasons != 0 || c.Tag != 0 {
			parts |= hasReasons
		}
	}
	sizeWith := func(p listParts) int {
		return listHeaderBytes + len(candidates)*(p.offsetBytes()+p.bytesBeforeID()) + ids
	}
	if sizeWith(parts) > math.MaxUint16 {
		parts |= hasWideOffsets
	}
	return parts, sizeWith(parts)
}

// Pack builds a list.
func Pack(candidates []Candidate) List {
	parts, size := measure(candidates)
	b := make([]byte, listHeaderBytes+len(candidates)*parts.offsetBytes(), size)
	binary.LittleEndian.PutUint32(b, uint32(len(candidates))|uint32(parts)<<24)
	for i := range candidates {
		c := &candidates[i]
		if parts&hasTimes != 0 {
			b = binary.LittleEndian.AppendUint64(b, uint64(c.At))
		}
		if parts&hasScores != 0 {
			b = binary.LittleEndian.AppendUint32(b, math.Float32bits(c.Score))
		}
		if parts&hasReasons != 0 {
			b = binary.LittleEndian.AppendUint16(append(b, byte(c.Reason)), uint16(c.Reasons))
			b = binary.LittleEndian.AppendUint16(b, uint16(c.Tag))
		}
		b = append(b, c.ID...)
		offset := b[listHeaderBytes+i*parts.offsetBytes():]
		if parts&hasWideOffsets != 0 {
			binary.LittleEndian.PutUint32(offset, uint32(len(b)))
		} else {
			binary.LittleEndian.PutUint16(offset, uint16(len(b)))
		}
	}
	return List(b)
}

// PackPositions builds a chronological list.
func PackPositions(entries []Position) List {
	const usualLength = 64
	candidates := make([]Candidate, 0, usualLength)
	for _, entry := range entries {
		candidates = append(candidates, Candidate{Position: entry})
	}
	return Pack(candidates)
}

// Check reports whether stored bytes are a whole list.
func (l List) Check() error {
	damaged := errors.New("the list of candidates is damaged")
	if len(l) < listHeaderBytes || l.parts() > allListParts || listHeaderBytes+l.Len()*l.parts().offsetBytes() > len(l) {
		return damaged
	}
	for i := range l.Len() {
		start, end := l.bounds(i)
		if end > len(l) || end-start < l.parts().bytesBeforeID() || l.At(i).Reason >= ReasonCount {
			return damaged
		}
	}
	return nil
}

// Len is the number of candidates.
func (l List) Len() int {
	if l == "" {
		return 0
	}
	return l.uint32At(0) & (1<<24 - 1)
}

func (l List) parts() listParts { return listParts(l[listHeaderBytes-1]) }

// Position reads only the place of candidate i.
func (l List) Position(i int) Position {
	start, end := l.bounds(i)
	p := Position{ID: string(l[start+l.parts().bytesBeforeID() : end])}
	if l.parts()&hasTimes != 0 {
		p.At = Time(binary.LittleEndian.Uint64([]byte(l[start : start+timeBytes])))
	}
	return p
}

// At reads candidate i.
func (l List) At(i int) Candidate {
	c, parts := Candidate{Position: l.Position(i)}, l.parts()
	at, _ := l.bounds(i)
	at += parts.bytesIf(hasTimes, timeBytes)
	if parts&hasScores != 0 {
		c.Score = math.Float32frombits(uint32(l.uint32At(at)))
		at += scoreBytes
	}
	if parts&hasReasons != 0 {
		c.Reason, c.Reasons, c.Tag = Reason(l[at]), Reasons(l.uint16At(at+1)), TagRef(l.uint16At(at+3))
	}
	return c
}

// AppendRange appends up to n candidates, starting at index from.
func (l List) AppendRange(to []Candidate, from, n int) []Candidate {
	for i := from; i < min(from+n, l.Len()); i++ {
		to = append(to, l.At(i))
	}
	return to
}

// Positions lists the places of up to n candidates, starting at index from.
func (l List) Positions(from, n int) []Position {
	positions := make([]Position, max(0, min(n, l.Len()-from)))
	for i := range positions {
		positions[i] = l.Position(from + i)
	}
	return positions
}

// All yields each index and candidate.
func (l List) All() iter.Seq2[int, Candidate] {
	return func(yield func(int, Candidate) bool) {
		for i := range l.Len() {
			if !yield(i, l.At(i)) {
				return
			}
		}
	}
}

// Below finds the first candidate below a position, in a chronological list.
func (l List) Below(p Position) int {
	if p == Top {
		return 0
	}
	return sort.Search(l.Len(), func(i int) bool { return p.Above(l.Position(i)) })
}

// Beyond finds the first candidate above a position, in a list that is oldest first.
func (l List) Beyond(p Position) int {
	return sort.Search(l.Len(), func(i int) bool { return l.Position(i).Above(p) })
}

// Since returns the start of a chronological list, down to a time. If that is nothing, it is the empty string.
func (l List) Since(earliest Time) List {
	switch n := l.Below(Position{At: earliest}); n {
	case 0:
		return ""
	case l.Len():
		return l
	default:
		return Pack(l.AppendRange(nil, 0, n))
	}
}

func (l List) bounds(i int) (start, end int) {
	if i == 0 {
		return listHeaderBytes + l.Len()*l.parts().offsetBytes(), l.end(0)
	}
	return l.end(i - 1), l.end(i)
}

func (l List) end(i int) int {
	if l.parts()&hasWideOffsets != 0 {
		return l.uint32At(listHeaderBytes + 4*i)
	}
	return l.uint16At(listHeaderBytes + 2*i)
}

func (l List) uint32At(i int) int { return int(binary.LittleEndian.Uint32([]byte(l[i : i+4]))) }
func (l List) uint16At(i int) int { return int(binary.LittleEndian.Uint16([]byte(l[i : i+2]))) }
