package ranking

import (
	"hash/maphash"
	"strings"
	"unsafe"
)

// ref numbers a row of a table. The model links rows by number, which leaves the garbage collector nothing to scan.
type ref = int32

// none is the row that every table starts with, and that stays empty.
const none ref = 0

const pageRows = 512

// table grows by pages, so rows never move and growing copies nothing.
type table[T any] struct {
	pages []*[pageRows]T
	size  ref
}

func (t *table[T]) at(i ref) *T { return &t.pages[uint32(i)/pageRows][uint32(i)%pageRows] }

func (t *table[T]) add(row T) ref {
	if t.size%pageRows == 0 {
		t.pages = append(t.pages, new([pageRows]T))
	}
	*t.at(t.size) = row
	t.size++
	return t.size - 1
}

func (t *table[T]) bytes() int64 {
	return int64(len(t.pages)) * int64(unsafe.Sizeof([pageRows]T{}))
}

// index is an open-addressing hash table of rows, whose keys stay in the rows.
type index struct {
	slots []ref
	used  int
}

var indexSeed = maphash.MakeSeed()

func (x *index) find(hash uint64, matches func(ref) bool) ref {
	if x.used == 0 {
		return none
	}
	for mask := uint64(len(x.slots) - 1); ; hash++ {
		if row := x.slots[hash&mask]; row == none || matches(row) {
			return row
		}
	}
}

// add takes the rows in order, from 1.
func (x *index) add(row ref, hashOf func(ref) uint64) {
	from := row
	if x.used++; 3*x.used > 2*len(x.slots) {
		x.slots, from = make([]ref, max(64, 2*len(x.slots))), 1
	}
	mask := uint64(len(x.slots) - 1)
	for ; from <= row; from++ {
		hash := hashOf(from)
		for x.slots[hash&mask] != none {
			hash++
		}
		x.slots[hash&mask] = from
	}
}

// bytes includes the next doubling, so that a check before adding a row holds after it.
func (x *index) bytes() int64 { return 2 * 4 * int64(len(x.slots)) }

// named is a table whose rows are found by name.
type named[T any] struct {
	table[T]
	text  strings.Builder
	ends  table[uint32]
	index index
}

func (n *named[T]) init() {
	n.add(*new(T))
	n.ends.add(0)
}

func (n *named[T]) name(i ref) string {
	if i == none {
		return ""
	}
	return n.text.String()[*n.ends.at(i - 1):*n.ends.at(i)]
}

func (n *named[T]) find(name string) ref {
	return n.index.find(maphash.String(indexSeed, name), func(i ref) bool { return n.name(i) == name })
}

func (n *named[T]) findOrAdd(name string) (i ref, added bool) {
	if i = n.find(name); i != none {
		return i, false
	}
	n.text.WriteString(name)
	n.ends.add(uint32(n.text.Len()))
	i = n.add(*new(T))
	n.index.add(i, func(i ref) uint64 { return maphash.String(indexSeed, n.name(i)) })
	return i, true
}

func (n *named[T]) bytes() int64 {
	return n.table.bytes() + n.ends.bytes() + n.index.bytes() + int64(n.text.Cap())*5/4
}
