package hot

import (
	"context"
	"errors"
	"slices"
	"time"

	"twinfeed/feed"
	"twinfeed/readmodels/versions"
	"twinfeed/services/serving/paging"
	"twinfeed/services/serving/visibility"
)

const (
	// A list suits a viewer unless a first page passes over this many posts, and this many for each that it shows.
	fewHidden, hiddenPerShown = 200, 10
	// An author is left out of a viewer's list who has leastByAuthor posts in a sample of it.
	sampleSize, leastByAuthor = 128, 4
	// narrowWait leaves the time to answer with the page that is already filled.
	narrowWait = 1200 * time.Millisecond
)

// narrowed returns a list of the posts that the viewer may see, if the first page found most of this one hidden by
// their languages, by private communities or by a few authors. Otherwise, or if it is not ready in time, it returns nil.
func (h *Service) narrowed(ctx context.Context, r *paging.Request, list *versions.Version, page *paging.Page) (*versions.Version, error) {
	length, hidden := list.Candidates.Len(), page.Scanned-len(page.Items)
	if length <= fewHidden || hidden <= max(fewHidden, hiddenPerShown*len(page.Items)) {
		return nil, nil
	}
	var sample []feed.Candidate
	for i := range sampleSize {
		sample = list.Candidates.AppendRange(sample, i*min(length, page.Scanned)/sampleSize, 1)
	}
	judged, err := r.Judge(ctx, sample)
	if err != nil {
		return nil, err
	}
	sieve := feed.NewSieve(&r.Filter)
	r.Learn(&sieve, judged, leastByAuthor)
	if slices.ContainsFunc(judged, func(item visibility.Item) bool { return item.Verdict == visibility.Language }) {
		sieve.RequireLanguages(&r.Filter, r.Languages())
	}
	if len(sieve.Languages) == 0 && !sieve.Hides() {
		return nil, nil
	}
	waiting, cancel := context.WithTimeout(ctx, narrowWait)
	defer cancel()
	narrow, err := h.listFor(waiting, r, &sieve, page)
	if _, failed := versions.Failure(err); failed || errors.Is(err, feed.ErrOverloaded) || waiting.Err() != nil {
		return nil, nil
	}
	return narrow, err
}
