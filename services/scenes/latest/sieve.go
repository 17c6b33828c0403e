package latest

import (
	"cmp"
	"context"
	"math"
	"slices"

	"twinfeed/control/cache"
	"twinfeed/control/facts"
	"twinfeed/feed"
	"twinfeed/services/serving/paging"
	"twinfeed/services/serving/timelines"
	"twinfeed/services/serving/visibility"
)

const (
	// cutsPerRequest is how often a request may read as far as one query goes without filling its batch.
	cutsPerRequest = 5
)

// sifter reads one request's list below the cached top. It learns from each batch what the next can leave out.
type sifter struct {
	*Service
	view  *visibility.View
	sieve feed.Sieve
	// top is the cached list, if the request began in it. Its end is the first sample, and each batch's end the next.
	top    feed.List
	sample []feed.Candidate
	cuts   int
}

func (s *sifter) read(ctx context.Context, after feed.Position, n int) (found []feed.Position, err error) {
	if s.cuts == cutsPerRequest {
		return nil, paging.ErrSpent
	}
	if s.top.Len() > 0 {
		s.sample = s.top.AppendRange(nil, s.top.Len()-paging.SampleSize, paging.SampleSize)
		s.top = ""
	}
	judged, err := s.view.Judge(ctx, s.sample)
	if err != nil {
		return nil, err
	}
	s.view.Learn(&s.sieve, judged, 1)
	switch groups := s.sieve.Topics; {
	case len(groups) > 1 || len(s.sieve.Languages) > 0 || s.sieve.Hides():
		found, err = s.sift(ctx, after, n)
	case len(groups) == 1 && len(groups[0]) > 1:
		found, err = s.timelines.Merge(ctx, timelines.Routes{Topics: cache.Named(groups[0])}, facts.Span{Upper: after, Lower: feed.Bottom, Limit: n})
	default:
		found, err = s.store.LatestBelow(ctx, firstOrAll(slices.Concat(groups...)), after, n)
	}
	s.sample = paging.Sample(found)
	return found, err
}

func (s *sifter) sift(ctx context.Context, after feed.Position, n int) ([]feed.Position, error) {
	leading, err := s.Rarest(ctx, &s.sieve)
	if err != nil {
		return nil, err
	}
	done, err := s.timelines.Sifts.Take(ctx, s.view.Viewer)
	if err != nil {
		return nil, err
	}
	defer done()
	found, cut, err := s.store.SiftBelow(ctx, s.view.Viewer, &s.sieve, leading, after, n)
	if cut {
		s.cuts++
	}
	return found, err
}

// firstOrAll is the first topic, or else the empty one, which stands for all posts.
func firstOrAll(topics []string) string {
	if len(topics) == 0 {
		return ""
	}
	return topics[0]
}

// Rarest picks the topics whose lists are the cheapest to read for a sieve: one group of its Topics, or its Languages.
func (l *Service) Rarest(ctx context.Context, sieve *feed.Sieve) (leading []string, err error) {
	groups := sieve.Topics
	if len(sieve.Languages) > 0 {
		groups = append(slices.Clip(groups), sieve.Languages)
	}
	switch len(groups) {
	case 0:
		return nil, nil
	case 1:
		return groups[0], nil
	}
	terms, rates := slices.Concat(groups...), map[string]float64{}
	err = l.cache.Latest.Each(ctx, len(terms), func(i int) string { return terms[i] }, func(i int, top feed.List) { rates[terms[i]] = postsPerMs(top) })
	rateOf := func(group []string) (rate float64) {
		for _, term := range group {
			rate += rates[term]
		}
		return rate
	}
	return slices.MinFunc(groups, func(a, b []string) int { return cmp.Compare(rateOf(a), rateOf(b)) }), err
}

// postsPerMs judges by the top of a list. One that ends there counts as spread over all time.
func postsPerMs(top feed.List) float64 {
	if top.Len() < cache.LatestLength {
		return float64(top.Len()) / math.MaxInt64
	}
	return float64(top.Len()) / float64(1+top.Position(0).At-top.Position(top.Len()-1).At)
}
