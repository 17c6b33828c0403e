package cache

import (
	"context"
	"log/slog"
	"slices"
	"sync"
	"time"

	"twinfeed/control/pg"
	"twinfeed/feed"
	"twinfeed/internal/batch"
	"twinfeed/internal/rescue"
)

const (
	// recentAuthorBytes is what the map spends on an author, and usualEntryBytes about what a list spends on an entry.
	recentAuthorBytes = 64
	usualEntryBytes   = 36
	maxRecentLoad     = 1_000_000
	recentLoadTimeout = time.Minute
	recentLoadPause   = time.Second
)

// Recent holds the newest entries of all timelines, by author, down to a horizon that its memory decides. An author
// who is not in it has posted nothing since then, so merging a viewer's timelines takes no query for any of them.
type Recent struct {
	cache   *Cache
	share   int64
	refills *batch.Group[[]string]

	mu sync.RWMutex
	// authors is nil until somebody asks, and again after a reset. It gets its lists when loaded is set.
	authors map[uint64]recentAuthor
	loaded  bool
	// horizon is the earliest time that is known in full.
	horizon       feed.Time
	used, budget  int64
	outdatedCount int
	// clock counts evictions, and generation resets.
	clock, generation uint64
}

type recentAuthor struct {
	// entries are at most TimelineLength. They are not known while outdatedAt is set.
	entries    feed.List
	outdatedAt uint64
}

func newRecent(c *Cache, share float64) *Recent {
	r := &Recent{cache: c, share: int64(share * float64(c.bytes))}
	r.budget = r.share
	r.refills = batch.New(c.life, batch.Options{Timeout: pg.Timeout, Weight: idsPerLoad}, r.refill)
	c.tables = append(c.tables, r)
	return r
}

// Timelines returns the authors' newest entries, in lists that together hold every entry from floor up.
// The floor is feed.Bottom if they are all there is, and feed.Top if nothing is known yet.
func (r *Recent) Timelines(ctx context.Context, authors Followed) (lists []feed.List, floor feed.Position, err error) {
	lists, floor, outdated := r.read(authors)
	if floor == feed.Top {
		r.startLoad()
		return nil, floor, nil
	}
	r.cache.metrics.Cache("recent", len(authors.Hashes)-len(outdated), len(outdated))
	for names := range slices.Chunk(outdated, idsPerLoad) {
		if err := r.refills.Do(ctx, names, len(names)); err != nil {
			return nil, floor, pg.Unavailable(err)
		}
	}
	if len(outdated) > 0 {
		// An author who is outdated again has posted since this request's fence, so the list is new enough.
		lists, floor, _ = r.read(authors)
	}
	return lists, floor, nil
}

func (r *Recent) read(authors Followed) (lists []feed.List, floor feed.Position, outdated []string) {
	r.mu.RLock()
	defer r.mu.RUnlock()
	if !r.loaded {
		return nil, feed.Top, nil
	}
	lists, floor = make([]feed.List, 0, len(authors.Hashes)), feed.Position{At: r.horizon}
	for i, hash := range authors.Hashes {
		author := r.authors[hash]
		if author.outdatedAt != 0 {
			outdated = append(outdated, authors.Name(i))
		}
		if author.entries != "" {
			lists = append(lists, author.entries)
		}
	}
	for _, list := range lists {
		if list.Len() < TimelineLength {
			continue
		}
		if last := list.Position(TimelineLength - 1); last.Above(floor) {
			floor = last
		}
	}
	return lists, floor, outdated
}

// set changes one author. The caller holds the lock.
func (r *Recent) set(hash uint64, author recentAuthor) {
	if old, present := r.authors[hash]; present {
		r.used -= recentAuthorBytes + int64(len(old.entries))
		r.outdatedCount -= int(min(old.outdatedAt, 1))
	}
	if author == (recentAuthor{}) {
		delete(r.authors, hash)
		return
	}
	r.authors[hash] = author
	r.used += recentAuthorBytes + int64(len(author.entries))
	r.outdatedCount += int(min(author.outdatedAt, 1))
}

// evict keeps the author's old list, for requests that passed an earlier fence.
func (r *Recent) evict(hash uint64) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.authors == nil {
		return
	}
	r.clock++
	r.set(hash, recentAuthor{entries: r.authors[hash].entries, outdatedAt: r.clock})
	// Trimming cannot drop these marks, so once they take half the memory it is cheaper to start again.
	if int64(r.outdatedCount)*recentAuthorBytes > r.budget/2 {
		r.forget()
	}
}

func (r *Recent) refill(ctx context.Context, wanted [][]string) error {
	names := slices.Concat(wanted...)
	slices.Sort(names)
	r.mu.RLock()
	began, generation, horizon, loaded := r.clock, r.generation, r.horizon, r.loaded
	names = slices.DeleteFunc(slices.Compact(names), func(name string) bool { return r.authors[Hash(name)].outdatedAt == 0 })
	r.mu.RUnlock()
	if len(names) == 0 || !loaded {
		return nil
	}
	lists, err := pg.Read(ctx, r.cache.store.DB, func(ctx context.Context) ([]feed.List, error) {
		return r.cache.store.Facts.RecentByAuthors(ctx, names, horizon, TimelineLength)
	})
	if err != nil {
		return err
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.generation != generation {
		return nil
	}
	for i, name := range names {
		author := recentAuthor{entries: lists[i].Since(r.horizon)}
		if again := r.authors[Hash(name)].outdatedAt; again > began {
			author.outdatedAt = again
		}
		r.set(Hash(name), author)
	}
	return nil
}

// startLoad fills the table in the background. Requests read from Postgres meanwhile.
func (r *Recent) startLoad() {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.authors != nil {
		return
	}
	r.authors = map[uint64]recentAuthor{}
	generation, most := r.generation, int(min(r.budget/usualEntryBytes+1, maxRecentLoad))
	go func() {
		err := rescue.Do(func() error { return r.load(generation, most) })
		if err == nil || r.cache.life.Err() != nil {
			return
		}
		slog.Warn("the newest posts could not be loaded", "error", err)
		time.AfterFunc(recentLoadPause, r.clear)
	}()
}

func (r *Recent) load(generation uint64, most int) error {
	ctx, cancel := context.WithTimeout(r.cache.life, recentLoadTimeout)
	defer cancel()
	entries := map[uint64][]feed.Candidate{}
	horizon, err := r.cache.store.Facts.NewestEntries(ctx, most, func(author string, entry feed.Position) {
		if hash := Hash(author); len(entries[hash]) < TimelineLength {
			entries[hash] = append(entries[hash], feed.Candidate{Position: entry})
		}
	})
	if err != nil {
		return err
	}
	authors, used := make(map[uint64]recentAuthor, len(entries)), int64(0)
	for hash, newest := range entries {
		authors[hash] = recentAuthor{entries: feed.Pack(newest)}
		used += recentAuthorBytes + int64(len(authors[hash].entries))
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.generation != generation {
		return nil
	}
	changedMeanwhile := r.authors
	r.authors, r.used, r.outdatedCount, r.horizon, r.loaded = authors, used, 0, horizon, true
	for hash, changed := range changedMeanwhile {
		r.set(hash, recentAuthor{entries: authors[hash].entries, outdatedAt: changed.outdatedAt})
	}
	return nil
}

// trim raises the horizon so that about three quarters of the budget stay in use.
func (r *Recent) trim() {
	const sampledAuthors, authorsPerStep = 500, 2000
	r.mu.Lock()
	defer r.mu.Unlock()
	if !r.loaded || r.used <= r.budget {
		return
	}
	var times []feed.Time
	sampled := 0
	for _, author := range r.authors {
		for _, entry := range author.entries.All() {
			times = append(times, entry.At)
		}
		sampled++
		if sampled == sampledAuthors {
			break
		}
	}
	if len(times) == 0 {
		return
	}
	slices.Sort(times)
	dropped := 1 - 0.75*float64(r.budget)/float64(r.used)
	r.horizon = max(r.horizon, times[int(dropped*float64(len(times)-1))]+1)
	generation, visited := r.generation, 0
	for hash, author := range r.authors {
		author.entries = author.entries.Since(r.horizon)
		r.set(hash, author)
		// Readers need not wait for the whole table: they pass over what lies below the horizon.
		visited++
		if visited%authorsPerStep == 0 {
			r.mu.Unlock()
			r.mu.Lock()
		}
		if r.generation != generation {
			return
		}
	}
}

func (r *Recent) forget() {
	r.authors, r.loaded, r.used, r.outdatedCount = nil, false, 0, 0
	r.generation++
}

func (r *Recent) clear() {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.forget()
}

func (r *Recent) measure() (used, share int64) {
	r.mu.RLock()
	defer r.mu.RUnlock()
	r.cache.metrics.CacheBytes("recent", r.used)
	return r.used, r.share
}

func (r *Recent) resize(bytes int64) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.budget = bytes
	if r.used > r.budget {
		go r.trim()
	}
}
