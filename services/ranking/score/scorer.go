package score

import (
	"cmp"
	"slices"

	"twinfeed/services/ranking/model"
	"twinfeed/services/ranking/recall"
)

// Candidate is a recalled post on its way into the pool.
type Candidate struct {
	*recall.Candidate
	// Values has one for each feature, and Defaulted says which are fallbacks.
	Values    []float32
	Defaulted []bool
	Score     float64
	// Placement names the floor that gave the post its place, when its score alone did not.
	Placement string
	// unwelcome says that the viewer is averse to the post, or that anyone has reported it.
	unwelcome bool
	// chosen says that it has a label which the viewer named as an interest.
	chosen   bool
	placed   bool
	ceilings ceilingSet
}

// Scorer holds one search's candidates with their features. It can be used again after Release.
type Scorer struct {
	Candidates []Candidate

	search   *recall.Search
	features Features
	pair     pair
	// values and defaulted hold those of all candidates, end to end.
	values    []float32
	defaulted []bool
	// defaults counts the fallbacks of each feature.
	defaults      []int
	byScore       []*Candidate
	postsByAuthor model.RowMap[int32]
}

// resized reuses a slice's memory for n zeros.
func resized[T any](s []T, n int) []T { return append(s[:0], make([]T, n)...) }

// Describe computes the features of a search's candidates.
func (s *Scorer) Describe(search *recall.Search, features Features) {
	s.search, s.features = search, features
	s.pair.setViewer(search)
	count, width := len(search.Candidates), len(features)
	s.Candidates = resized(s.Candidates, count)
	s.values, s.defaulted = resized(s.values, count*width), resized(s.defaulted, count*width)
	s.defaults = resized(s.defaults, width)
	for i := range s.Candidates {
		c, from, to := &s.Candidates[i], i*width, (i+1)*width
		c.Candidate, c.Values, c.Defaulted = &search.Candidates[i], s.values[from:to], s.defaulted[from:to]
		s.pair.setCandidate(c.Candidate)
		s.describe(c, s.defaults)
	}
}

// DescribeOther computes the features that a post would have had, had it been recalled.
func (s *Scorer) DescribeOther(post model.Ref) *Candidate {
	s.pair.setCandidate(&recall.Candidate{Post: post})
	return s.describeAlone(post)
}

// DescribeOutsider is DescribeOther for a post that the model need not hold.
func (s *Scorer) DescribeOutsider(o *model.Outsider) *Candidate {
	s.pair.setOutsider(o)
	return s.describeAlone(o.Row)
}

func (s *Scorer) describeAlone(post model.Ref) *Candidate {
	width := len(s.features)
	c := &Candidate{Candidate: &recall.Candidate{Post: post}, Values: make([]float32, width), Defaulted: make([]bool, width)}
	s.describe(c, make([]int, width))
	return c
}

func (s *Scorer) describe(c *Candidate, defaults []int) {
	p := &s.pair
	c.unwelcome = p.aversion+p.swipes > 0 || p.post.Reports > 0
	c.chosen = p.chosen
	values := c.Values[:len(s.features)]
	for k, feature := range s.features {
		value := float32(feature.value(p))
		if value-value != 0 { // NaN or infinite.
			value = float32(feature.fallback)
			c.Defaulted[k] = true
			defaults[k]++
		}
		values[k] = value
	}
}

// Defaults counts, by feature, the candidates that had no value for it.
func (s *Scorer) Defaults() map[string]int {
	named := map[string]int{}
	for k, count := range s.defaults {
		if count > 0 {
			named[s.features[k].Name] = count
		}
	}
	return named
}

// Release lets go of the search, and keeps the working memory.
func (s *Scorer) Release() { s.search, s.pair = nil, pair{} }

// Order scores the candidates and sorts them, for Arrange. It may be called again with other weights.
func (s *Scorer) Order(w Weights) {
	repetition := slices.Index(s.features, Repetition)
	s.byScore = s.byScore[:0]
	for i := range s.Candidates {
		c := &s.Candidates[i]
		c.Values[repetition] = 0
		c.Score = w.Score(c.Values)
		s.byScore = append(s.byScore, c)
	}
	slices.SortFunc(s.byScore, s.Compare)
	s.postsByAuthor.Reset()
	for _, c := range s.byScore {
		higher := s.postsByAuthor.At(s.post(c).Author)
		c.Values[repetition] = float32(saturate(float64(*higher), 2))
		c.Score += w[repetition] * float64(c.Values[repetition])
		*higher++
	}
	slices.SortFunc(s.byScore, s.Compare)
}

// ByScore is the result of Order.
func (s *Scorer) ByScore() []*Candidate { return s.byScore }

// Compare puts the higher score first, and of equal scores the newer post.
func (s *Scorer) Compare(x, y *Candidate) int {
	if x.Score > y.Score {
		return -1
	}
	if x.Score < y.Score {
		return 1
	}
	p, q := s.post(x), s.post(y)
	return cmp.Or(cmp.Compare(q.Published, p.Published), cmp.Compare(p.Fingerprint, q.Fingerprint))
}

func (s *Scorer) post(c *Candidate) *model.Post { return s.search.Model.Post(c.Post) }
