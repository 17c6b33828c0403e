package seen

import (
	"encoding/binary"
	"maps"
	"slices"

	"github.com/bits-and-blooms/bloom/v3"

	"twinfeed/feed"
	"twinfeed/internal/hashset"
	"twinfeed/internal/wire"
)

// Memory is how long a post that was seen stays out of For You at least.
const Memory = 15 * feed.Day

const (
	setFormat = 1
	exactFor  = feed.Day
	// Most people see so little that exact entries are smaller than a filter. They stay exact up to this many.
	foldAbove = 1000
	// With 10,000 posts in it, such a filter wrongly holds 3 in 1,000.
	filterBits   = 1 << 17
	filterHashes = 5
)

// Set is what one viewer saw, up to a revision of their events: exact for the last day, and before that in two
// Bloom filters that each take 15 days. It never changes. The zero value is empty.
type Set struct {
	revision int64
	posts    hashset.Set
	times    []feed.Time
	filters  [2]filter
}

type filter struct {
	period int64
	bits   *bloom.BloomFilter
}

func periodOf(at feed.Time) int64 { return int64(at / Memory) }

func (f filter) current(now feed.Time) bool { return f.bits != nil && f.period >= periodOf(now)-1 }

// Has reports whether the viewer saw the post with that feed.Fingerprint.
func (s *Set) Has(post uint64, now feed.Time) bool {
	if i := s.posts.Index(post); i >= 0 && s.times[i] >= now-Memory {
		return true
	}
	for _, f := range s.filters {
		if f.current(now) && f.bits.Test(filterKey(post)) {
			return true
		}
	}
	return false
}

// Len is the number of exact entries.
func (s *Set) Len() int { return len(s.posts) }

func filterKey(post uint64) []byte { return binary.LittleEndian.AppendUint64(make([]byte, 0, 8), post) }

// with returns the set after more was seen. It takes over the map.
func (s *Set) with(revision int64, seen map[uint64]feed.Time, now feed.Time) *Set {
	for i, post := range s.posts {
		seen[post] = max(seen[post], s.times[i])
	}
	maps.DeleteFunc(seen, func(_ uint64, at feed.Time) bool { return at < now-Memory })
	next := &Set{revision: revision}
	for i, f := range s.filters {
		if f.current(now) {
			next.filters[i] = f
		}
	}
	if len(seen) > foldAbove {
		next.fold(seen, now)
	}
	next.posts = slices.Sorted(maps.Keys(seen))
	next.times = make([]feed.Time, len(next.posts))
	for i, post := range next.posts {
		next.times[i] = seen[post]
	}
	return next
}

func (s *Set) fold(seen map[uint64]feed.Time, now feed.Time) {
	var own [2]bool
	for post, at := range seen {
		if at >= now-exactFor {
			continue
		}
		period := periodOf(at)
		f := &s.filters[period%2]
		switch {
		case f.bits == nil || f.period < period:
			*f = filter{period, bloom.New(filterBits, filterHashes)}
		case !own[period%2]:
			f.bits = f.bits.Copy()
		}
		own[period%2] = true
		f.bits.Add(filterKey(post))
		delete(seen, post)
	}
}

func (s *Set) bytes() int {
	size := 200 + 16*len(s.posts)
	for _, f := range s.filters {
		if f.bits != nil {
			size += filterBits / 8
		}
	}
	return size
}

func (s *Set) encode() []byte {
	b := wire.AppendInt(wire.AppendInt(make([]byte, 0, s.bytes()), setFormat), s.revision)
	b = wire.AppendInt(b, len(s.posts))
	for i, post := range s.posts {
		b = wire.AppendInt(wire.AppendInt(b, int64(post)), s.times[i])
	}
	for _, f := range s.filters {
		var bits []byte
		if f.bits != nil {
			bits, _ = f.bits.MarshalBinary() // It writes to memory.
		}
		b = wire.AppendString(wire.AppendInt(b, f.period), string(bits))
	}
	return b
}

// decodeSet gives an empty set for what it cannot read, which is then refilled.
func decodeSet(b []byte) *Set {
	r := wire.NewReader(b)
	if r.Int() != setFormat {
		return &Set{}
	}
	s := &Set{revision: r.Int()}
	for range r.Count() {
		s.posts, s.times = append(s.posts, uint64(r.Int())), append(s.times, feed.Time(r.Int()))
	}
	for i := range s.filters {
		f := &s.filters[i]
		f.period = r.Int()
		if bits := r.Text(); bits != "" {
			f.bits = &bloom.BloomFilter{}
			if f.bits.UnmarshalBinary([]byte(bits)) != nil {
				return &Set{}
			}
		}
	}
	if !r.Done() {
		return &Set{}
	}
	return s
}
