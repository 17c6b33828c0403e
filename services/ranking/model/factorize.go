package model

import (
	"math"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/blas"
	"gonum.org/v1/gonum/mat"

	"twinfeed/feed"
)

const (
	// modelBytesPerVector sizes the factors, to about a twelfth of the model.
	modelBytesPerVector = 1800
	// firstRounds are run from a random start. Later computations start from the last one's result, and run one round.
	firstRounds = 4
)

// Graph is who engaged with what, copied from a model so that Factorize needs no lock.
type Graph struct {
	factors Factors
	edges   []edge
	rounds  int
}

// edge has the places of a user and a post among the vectors.
type edge struct{ user, post int32 }

// Graph takes the latest interactions, as far as there is room for their users and posts.
func (m *Model) Graph(now feed.Time) *Graph {
	g := &Graph{factors: Factors{interactions: m.interactions.size}, rounds: 1}
	users, posts := &g.factors.users, &g.factors.posts
	users.places, posts.places = make([]int32, m.users.size), make([]int32, m.posts.size)
	room := int(m.limit / modelBytesPerVector)
	g.edges = make([]edge, 0, m.interactions.size)
	for in := range m.AllInteractions() {
		// A guest's interactions have no time. One who met a single post ties it to no other.
		if !in.Approves() || in.Counted == 0 || in.seconds == 0 || m.User(in.user).Interactions < 2 {
			continue
		}
		if len(users.owners)+len(posts.owners) < room {
			users.enter(in.user)
			posts.enter(in.Post)
		}
		if users.places[in.user] != 0 && posts.places[in.Post] != 0 {
			g.edges = append(g.edges, edge{in.user, in.Post})
		}
	}
	putLiveliestFirst(m, posts, now)
	for i, e := range g.edges {
		g.edges[i] = edge{users.places[e.user] - 1, posts.places[e.post] - 1}
	}
	g.start(m)
	return g
}

func putLiveliestFirst(m *Model, posts *vectors, now feed.Time) {
	liveliest := TopK{K: scannedPosts}
	for _, post := range posts.owners {
		if p := m.Post(post); p.Recommendable {
			liveliest.Offer(post, p.Engagement(OneWeek, now)+p.Engagement(TwoMonths, now))
		}
	}
	for to, entry := range liveliest.Sorted() {
		from, displaced := posts.places[entry.Row]-1, posts.owners[to]
		posts.owners[to], posts.owners[from] = entry.Row, displaced
		posts.places[displaced], posts.places[entry.Row] = from+1, int32(to+1)
	}
}

// start gives the posts their earlier vectors, with a little noise from which factors that were missing can grow.
func (g *Graph) start(m *Model) {
	const spareShare, leastSpare, noise = 8, 64, 1e-3
	users, posts := &g.factors.users, &g.factors.posts
	count := len(posts.owners)
	users.values = make([]float32, FactorCount*len(users.owners))
	posts.values = make([]float32, FactorCount*count, FactorCount*(count+count/spareShare+leastSpare))
	random, known := rand.New(rand.NewPCG(1, 1)), 0
	for place, post := range posts.owners {
		v := posts.at(int32(place))
		for k := range v {
			v[k] = noise * (random.Float32() - 0.5)
		}
		if earlier := m.FactorsOf(post); earlier != nil {
			v.Add(1, earlier)
			known++
		}
	}
	if 2*known < count {
		g.rounds = firstRounds
	}
}

// Factorize runs subspace iteration. Each edge is divided by the square root of its user's degree and the fourth root
// of its post's, so that neither the busiest users nor the most popular posts take all the factors.
func (g *Graph) Factorize() Factors {
	if len(g.edges) == 0 {
		return Factors{interactions: g.factors.interactions}
	}
	users, posts := &g.factors.users, &g.factors.posts
	userDegrees, postDegrees := make([]float64, len(users.owners)), make([]float64, len(posts.owners))
	for _, e := range g.edges {
		userDegrees[e.user]++
		postDegrees[e.post]++
	}
	for range g.rounds {
		clear(users.values)
		for _, e := range g.edges {
			users.at(e.user).Add(1/(userDegrees[e.user]*math.Sqrt(postDegrees[e.post])), posts.at(e.post))
		}
		clear(posts.values)
		for _, e := range g.edges {
			posts.at(e.post).Add(1, users.at(e.user))
		}
		whitening := whiten(posts, postDegrees)
		transform(posts.values, whitening)
		transform(users.values, whitening)
	}
	g.rescale()
	return g.factors
}

// blockVectors is how many vectors are multiplied at once.
const blockVectors = 64

// whiten gives the matrix that makes the factors orthonormal. It drops those that the data are too few to fill.
func whiten(posts *vectors, degrees []float64) []float32 {
	gram := mat.NewSymDense(FactorCount, nil)
	var block [blockVectors * FactorCount]float32
	var part [FactorCount * FactorCount]float32
	for first := 0; first < len(degrees); first += blockVectors {
		count := copy(block[:], posts.values[first*FactorCount:]) / FactorCount
		for i := range count {
			linear.Sscal(FactorCount, float32(1/math.Sqrt(math.Sqrt(degrees[first+i]))), block[i*FactorCount:], 1)
		}
		linear.Sgemm(blas.Trans, blas.NoTrans, FactorCount, FactorCount, count, 1, block[:], FactorCount, block[:], FactorCount, 0, part[:], FactorCount)
		for i, value := range part {
			gram.RawSymmetric().Data[i] += float64(value)
		}
	}
	whitening := make([]float32, FactorCount*FactorCount)
	var eigen mat.EigenSym
	if !eigen.Factorize(gram, true) {
		return whitening
	}
	var axes mat.Dense
	eigen.VectorsTo(&axes)
	values := eigen.Values(nil)
	const precision = 1e-6
	for j, value := range values {
		for i := 0; i < FactorCount && value > precision*slices.Max(values); i++ {
			whitening[i*FactorCount+j] = float32(axes.At(i, j) / math.Sqrt(value))
		}
	}
	return whitening
}

func transform(values, by []float32) {
	var product [blockVectors * FactorCount]float32
	for block := range slices.Chunk(values, len(product)) {
		count := len(block) / FactorCount
		linear.Sgemm(blas.NoTrans, blas.NoTrans, count, FactorCount, FactorCount, 1, block, FactorCount, by, FactorCount, 0, product[:], FactorCount)
		copy(block, product[:])
	}
}

// rescale gives the post of an average engagement the length 1, so that learned weights hold as the history grows.
func (g *Graph) rescale() {
	var total float64
	for _, e := range g.edges {
		total += g.factors.posts.at(e.post).Length()
	}
	for _, values := range [][]float32{g.factors.users.values, g.factors.posts.values} {
		linear.Sscal(len(values), float32(float64(len(g.edges))/max(total, 1e-9)), values, 1)
	}
}
