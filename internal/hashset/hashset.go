// Package hashset searches sorted, evenly spread hashes. Such a set is one allocation with no pointers in it.
package hashset

import (
	"math/bits"
	"slices"
)

// Set holds distinct hashes in ascending order.
type Set []uint64

// Of sorts the hashes in place.
func Of(hashes []uint64) Set {
	slices.Sort(hashes)
	return slices.Compact(hashes)
}

// Index finds a hash, or returns -1. A hash's value tells roughly where it lies, which spares most of the
// cache misses of a binary search.
func (s Set) Index(hash uint64) int {
	if len(s) == 0 {
		return -1
	}
	guess, _ := bits.Mul64(hash, uint64(len(s)))
	i := int(guess)
	for i > 0 && s[i] > hash {
		i--
	}
	for i < len(s)-1 && s[i] < hash {
		i++
	}
	if s[i] != hash {
		return -1
	}
	return i
}

// Has reports whether the set holds the hash.
func (s Set) Has(hash uint64) bool { return s.Index(hash) >= 0 }
