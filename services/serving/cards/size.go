package cards

import (
	"twinfeed/control/cache"
	"twinfeed/services/serving/visibility"
)

const (
	// MaxAnswerBytes is the most that one answer holds, unless its only item is larger.
	MaxAnswerBytes = 8 << 20
	// envelopeBytes allows for what surrounds the items, and itemBytes for an item's ids, reasons and counts.
	envelopeBytes, itemBytes = 64 << 10, 4 << 10
)

// Budget counts the bytes of the items in one answer. The zero value is empty.
type Budget struct{ used int }

// Take adds an item, if it fits.
func (b *Budget) Take(item *visibility.Item) bool {
	size := itemBytes + contentBytes(item)
	if b.used > 0 && b.used+size > MaxAnswerBytes-envelopeBytes {
		return false
	}
	b.used += size
	return true
}

// Size is the room that an answer with the items needs, unless their ids are unusually long.
func Size(items []*visibility.Item) int {
	const usualEnvelopeBytes, usualItemBytes = 4 << 10, 1 << 10
	size := usualEnvelopeBytes
	for _, item := range items {
		size += usualItemBytes + contentBytes(item)
	}
	return size
}

func contentBytes(item *visibility.Item) (size int) {
	if item.Detail != nil {
		size = item.Detail.Bytes()
	}
	if item.Entry == nil {
		return size
	}
	for f := item.Entry.Shown(); f != nil; f = f.Quote {
		size += len(encoded(f.Post).Start) + len(encodedAuthor(f.Author)) + len(marksOf(f))
		if f.ReplyingTo != nil {
			size += PersonBytes(f.ReplyingTo)
		}
		if large := f.Post.LargeMedia; large != nil {
			size += large.Bytes
		}
	}
	for _, user := range item.RepostedBy {
		size += len(encodedAuthor(user)) + 1
	}
	return size
}

// PersonBytes is the most that AppendPerson writes.
func PersonBytes(user *cache.User) int { return len(encodedAuthor(user)) }
