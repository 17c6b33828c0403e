package cache

import (
	"context"
	"sync/atomic"
)

const (
	// indexBytesPerSlot sizes the index by the table's share, for about three slots to an ordinary post.
	indexBytesPerSlot = 400
	// indexedShare is how full the table may be while the index is in use.
	indexedShare = 0.9
)

// PostTable is a Table with an index in front of it, since a page looks up twenty posts and each lookup in the table waits
// for memory three times. The index holds a post in the slot of its id's hash.
//
// The table does not learn of reads that the index answers. It needs those only to choose what to drop, so there is
// an index only while it has room for all.
type PostTable struct {
	*Table[*Post]
	index atomic.Pointer[postIndex]
}

type postIndex []atomic.Pointer[Post]

func (x postIndex) slot(hash uint64) *atomic.Pointer[Post] {
	return &x[(hash>>32)*uint64(len(x))>>32]
}

// Each is Table.Each.
func (t *PostTable) Each(ctx context.Context, n int, id func(i int) string, found func(i int, post *Post)) error {
	const usualBatch = 32
	index := t.index.Load()
	if index == nil {
		return t.Table.Each(ctx, n, id, found)
	}
	// Separate, short loops let the processor wait for many slots at once, and then for many posts.
	hashes, posts := make([]uint64, 0, usualBatch), make([]*Post, 0, usualBatch)
	for i := range n {
		hashes = append(hashes, Hash(id(i)))
	}
	for _, hash := range hashes {
		posts = append(posts, index.slot(hash).Load())
	}
	var missed []int
	for i, post := range posts {
		if post != nil && post.idHash == hashes[i] && t.unchanged(hashes[i]%stripes, post.checkedAt.Load()) {
			found(i, post)
		} else {
			missed = append(missed, i)
		}
	}
	t.metrics.Cache(t.name, n-len(missed), 0)
	now := t.clock.Load()
	return t.Table.Each(ctx, len(missed), func(j int) string { return id(missed[j]) }, func(j int, post *Post) {
		if post != nil {
			post.checkedAt.Store(now)
			index.slot(post.idHash).Store(post)
		}
		found(missed[j], post)
	})
}

// Evict also empties the post's slot, which would keep the old post in memory.
func (t *PostTable) Evict(id string) {
	t.Table.Evict(id)
	if index := t.index.Load(); index != nil {
		index.slot(Hash(id)).Store(nil)
	}
}

func (t *PostTable) clear() {
	t.index.Store(nil)
	t.Table.clear()
}

func (t *PostTable) resize(bytes int64) {
	t.Table.resize(bytes)
	if float64(t.entries.Weight()) > indexedShare*float64(bytes) {
		t.index.Store(nil)
	} else if t.index.Load() == nil {
		t.index.Store(new(make(postIndex, 1+t.share/indexBytesPerSlot)))
	}
}
