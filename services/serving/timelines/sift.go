package timelines

import (
	"context"

	"twinfeed/control/cache"
	"twinfeed/control/facts"
	"twinfeed/feed"
	"twinfeed/services/serving/paging"
	"twinfeed/services/serving/visibility"
)

const (
	// A sifter's batches grow between these sizes while few entries pass. One of longBatch or more waits for a turn.
	firstBatch, longBatch, maxBatch = 128, 1024, 8192
	// A request that asks for siftFrom entries at once has found most of them hidden.
	siftFrom = 256
)

// ReadFunc lists up to n entries beyond a position. Fewer are all that there are.
type ReadFunc func(ctx context.Context, after feed.Position, n int) ([]feed.Position, error)

// sifter reads a merged feed of which little is shown, and has Postgres leave out the rest.
type sifter struct {
	facts.Narrowing
	reader *Reader
	view   *visibility.View
	read   ReadFunc
	batch  int
	sample []feed.Candidate
}

// newSifter applies the view's filter, and nothing of the viewer's but that their own posts do not expire.
func (t *Reader) newSifter(v *visibility.View, read ReadFunc) *sifter {
	s := &sifter{reader: t, view: v, read: read, batch: firstBatch}
	s.Viewer, s.Filter, s.Sieve.ExpiredBy = v.Viewer, &v.Filter, v.Now
	return s
}

// SiftingWhenSparse serves a paging.Keyset from dense while many entries are shown. Under a filter, or once most turn out
// to be hidden, it sifts what whole gives.
func (t *Reader) SiftingWhenSparse(v *visibility.View, dense, whole ReadFunc) ReadFunc {
	var s *sifter
	return func(ctx context.Context, after feed.Position, n int) ([]feed.Position, error) {
		if s == nil && n < siftFrom && !v.Filter.Narrows() {
			return dense(ctx, after, n)
		}
		if s == nil {
			s = t.newSifter(v, whole)
			s.applyPreferences()
		}
		return s.learnAndSift(ctx, after, n)
	}
}

func (s *sifter) applyPreferences() {
	s.Sieve.RequireLanguages(&feed.Filter{}, s.view.Languages())
	if s.Filter.Author != "" {
		return // A profile has its reposts whatever a follow says.
	}
	follows := &s.view.Relations.Follows
	for i, author := range follows.Hashes {
		if !follows.Options(author).Reposts {
			s.RepostsOff = append(s.RepostsOff, follows.Name(i))
		}
	}
}

// sift gives the entries of one batch that pass. Unless the list has ended, the last is the last one read, which need not pass.
func (s *sifter) sift(ctx context.Context, after feed.Position) (found []feed.Position, ended bool, err error) {
	if s.batch >= longBatch {
		done, err := s.reader.Sifts.Take(ctx, s.Viewer)
		if err != nil {
			return nil, false, err
		}
		defer done()
	}
	entries, err := s.read(ctx, after, s.batch)
	if len(entries) == 0 || err != nil {
		return nil, true, err
	}
	found, err = s.reader.store.Passing(ctx, entries, &s.Narrowing)
	ended = len(entries) < s.batch
	if len(found) < paging.MaxLimit {
		s.batch = min(4*s.batch, maxBatch)
	}
	if last := entries[len(entries)-1]; !ended && (len(found) == 0 || found[len(found)-1] != last) {
		found = append(found, last)
	}
	return found, ended, err
}

// learnAndSift learns from each answer what the viewer's rules hide, and leaves that out of the next.
func (s *sifter) learnAndSift(ctx context.Context, after feed.Position, n int) ([]feed.Position, error) {
	judged, err := s.view.Judge(ctx, s.sample)
	if err != nil {
		return nil, err
	}
	s.view.Learn(&s.Sieve, judged, 1)
	found, _, err := s.sift(ctx, after)
	found = found[:min(n, len(found))]
	s.sample = paging.Sample(found)
	return found, err
}

// FilteredTop reads the start of a list under the view's filter. It stops early with enough for a page, or if the request is late.
func (t *Reader) FilteredTop(ctx context.Context, v *visibility.View, read ReadFunc) (Top, error) {
	const enough, most = 2 * paging.DefaultLimit, cache.TimelineLength
	s := t.newSifter(v, read)
	var entries []feed.Position
	for after := feed.Top; ; after = entries[len(entries)-1] {
		found, ended, err := s.sift(ctx, after)
		if err != nil {
			return Top{}, err
		}
		entries = append(entries, found...)
		if ended || len(entries) >= enough || paging.Late(ctx) {
			return Top{feed.PackPositions(entries[:min(most, len(entries))]), ended && len(entries) <= most}, nil
		}
	}
}
