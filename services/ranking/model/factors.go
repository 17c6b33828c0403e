package model

import (
	"math"

	"gonum.org/v1/gonum/blas"
	"gonum.org/v1/gonum/blas/gonum"
)

// FactorCount is the number of factors.
const FactorCount = 32

// scannedPosts is how many of the liveliest posts recall compares with a viewer's factors.
const scannedPosts = 2048

var linear gonum.Implementation

// Vector has a value for each factor.
type Vector [FactorCount]float32

// Dot is the inner product.
func (v *Vector) Dot(other *Vector) float64 {
	return float64(linear.Sdot(FactorCount, v[:], 1, other[:], 1))
}

// Length is the Euclidean length.
func (v *Vector) Length() float64 { return math.Sqrt(v.Dot(v)) }

// Add adds a multiple of another vector.
func (v *Vector) Add(times float64, other *Vector) {
	linear.Saxpy(FactorCount, float32(times), other[:], 1, v[:], 1)
}

func (v *Vector) normalize() {
	if length := v.Length(); length > 0 {
		linear.Sscal(FactorCount, float32(1/length), v[:], 1)
	}
}

// vectors holds those of some of a table's rows.
type vectors struct {
	// values has the vectors end to end, and owners the row of each. places is by row, and counts from 1.
	values []float32
	owners []Ref
	places []int32
}

func (s *vectors) at(place int32) *Vector { return (*Vector)(s.values[place*FactorCount:]) }

// of is nil for a row that has no vector.
func (s *vectors) of(row Ref) *Vector {
	if int(row) >= len(s.places) || s.places[row] == 0 {
		return nil
	}
	return s.at(s.places[row] - 1)
}

// enter gives a row its place, without making room for its values.
func (s *vectors) enter(row Ref) {
	for len(s.places) <= int(row) {
		s.places = append(s.places, 0)
	}
	if s.places[row] == 0 {
		s.owners = append(s.owners, row)
		s.places[row] = int32(len(s.owners))
	}
}

func (s *vectors) bytes() int64 { return 4 * int64(cap(s.values)+cap(s.owners)+cap(s.places)) }

// Factors are a truncated singular value decomposition of who engaged with what. A post's vector is the sum of those
// of its engagers, so a new post has one as soon as known users engage with it.
type Factors struct {
	users, posts vectors
	// interactions is how many the model had when they were computed.
	interactions Ref
}

func (f *Factors) bytes() int64 { return f.users.bytes() + f.posts.bytes() }

// FactorsOf is nil for a post that has none.
func (m *Model) FactorsOf(post Ref) *Vector { return m.factors.posts.of(post) }

// FactorsAreStale reports whether enough has happened to compute them again.
func (m *Model) FactorsAreStale() bool {
	const growth = 20
	return m.interactions.size > m.factors.interactions+m.factors.interactions/growth
}

// SetFactors puts factors that were computed from this model to use, with what happened meanwhile.
func (m *Model) SetFactors(f Factors) {
	m.factors = f
	for id := f.interactions; id < m.interactions.size; id++ {
		if in := m.interactions.at(id); in.Counted&Positive != 0 {
			m.factors.foldIn(in.user, in.Post)
		}
	}
}

func (f *Factors) foldIn(user, post Ref) {
	theirs := f.users.of(user)
	if theirs == nil {
		return
	}
	if f.posts.of(post) == nil {
		if len(f.posts.values) == cap(f.posts.values) {
			return
		}
		f.posts.enter(post)
		f.posts.values = f.posts.values[:len(f.posts.values)+FactorCount]
	}
	f.posts.of(post).Add(1, theirs)
}

func (f *Factors) forget(user Ref) {
	if theirs := f.users.of(user); theirs != nil {
		*theirs = Vector{}
	}
}

// ClosestInFactors lists up to n of the liveliest posts, by their inner product with a vector.
func (m *Model) ClosestInFactors(v *Vector, n int) []Scored {
	posts := &m.factors.posts
	var products [scannedPosts]float32
	scanned := min(scannedPosts, len(posts.owners))
	linear.Sgemv(blas.NoTrans, scanned, FactorCount, 1, posts.values, FactorCount, v[:], 1, 0, products[:], 1)
	top := TopK{K: n}
	for place, product := range products[:scanned] {
		top.Offer(posts.owners[place], float64(product))
	}
	return top.Sorted()
}

// FactorTaste is a viewer among the factors. It is folded in from their seeds, so it needs no training and is never out of date.
// Each vector has the length 1, or 0.
type FactorTaste struct {
	// All counts every seed alike, and Recent mostly the last twenty. Direction is Recent with popularity left out.
	All, Recent, Direction Vector
}

func (t *FactorTaste) sum(m *Model, seeds []Scored, leastEngagers float32) {
	const halfLifeInSeeds = 20
	recency, fade := 1.0, math.Pow(0.5, 1.0/halfLifeInSeeds)
	for _, seed := range seeds {
		v, engagers := m.FactorsOf(seed.Row), m.Post(seed.Row).Engagers
		recency *= fade
		if v == nil || engagers < leastEngagers {
			continue
		}
		rarity := 1 / math.Sqrt(float64(max(1, engagers)))
		t.All.Add(rarity, v)
		t.Recent.Add(recency*rarity, v)
		t.Direction.Add(recency/(v.Length()+1e-9), v)
	}
	t.All.normalize()
	t.Recent.normalize()
	t.Direction.normalize()
}
