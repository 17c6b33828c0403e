// Package wire reads and writes the integers and strings of cursors and stored versions.
package wire

import (
	"encoding/binary"

	"twinfeed/feed"
)

// AppendInt appends a signed varint.
func AppendInt[N ~int | ~int64 | ~uint8](b []byte, n N) []byte {
	return binary.AppendVarint(b, int64(n))
}

// AppendString appends a length and the bytes.
func AppendString[S ~string](b []byte, s S) []byte { return append(AppendInt(b, len(s)), s...) }

// Reader reads values in the order of their writing. After the input runs out it returns zeros, and Done reports false.
type Reader struct {
	rest   []byte
	broken bool
}

// NewReader reads b.
func NewReader(b []byte) Reader { return Reader{rest: b} }

// Int reads a varint.
func (r *Reader) Int() int64 {
	n, size := binary.Varint(r.rest)
	if size <= 0 {
		r.rest, r.broken = nil, true
		return 0
	}
	r.rest = r.rest[size:]
	return n
}

// Count reads the number of values that follow, each of which takes a byte or more.
func (r *Reader) Count() int {
	n := r.Int()
	if n < 0 || n > int64(len(r.rest)) {
		r.rest, r.broken = nil, true
		return 0
	}
	return int(n)
}

// Text reads a string.
func (r *Reader) Text() string {
	n := r.Count()
	text := string(r.rest[:n])
	r.rest = r.rest[n:]
	return text
}

// Done reports whether the input held exactly what was read.
func (r *Reader) Done() bool { return !r.broken && len(r.rest) == 0 }

// AppendBool appends a flag.
func AppendBool(b []byte, flag bool) []byte {
	if flag {
		return AppendInt(b, 1)
	}
	return AppendInt(b, 0)
}

// Bool reads a flag.
func (r *Reader) Bool() bool { return r.Int() != 0 }

// AppendPosition appends a time and an id.
func AppendPosition(b []byte, p feed.Position) []byte { return AppendString(AppendInt(b, p.At), p.ID) }

// Position reads a time and an id.
func (r *Reader) Position() feed.Position { return feed.Position{At: feed.Time(r.Int()), ID: r.Text()} }

// Rest returns what has not been read.
func (r *Reader) Rest() []byte { return r.rest }
