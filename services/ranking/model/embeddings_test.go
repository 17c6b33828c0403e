package model

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"gonum.org/v1/gonum/floats"

	"twinfeed/feed"
)

// embedder draws embeddings as a language model's lie: all in one direction, and from there around topics and their subtopics.
type embedder struct {
	length, posts int
	centres       map[int][]float64
}

func (e *embedder) around(key int) []float64 {
	if e.centres[key] == nil {
		e.centres[key] = e.noise(-key - 1)
	}
	return e.centres[key]
}

func (e *embedder) noise(seed int) []float64 {
	dice, v := rand.New(rand.NewPCG(uint64(seed), 7)), make([]float64, e.length)
	for i := range v {
		v[i] = dice.Float64() - 0.5
	}
	return v
}

// embedding leaves out the common direction.
func (e *embedder) embedding(post int) []float64 {
	const topics, postsPerSubtopic = 50, 200
	subtopic := post % max(topics, e.posts/postsPerSubtopic/topics*topics)
	v := e.noise(post)
	floats.Scale(0.5+float64(post%97)/97, v)
	floats.Add(v, e.around(1+subtopic%topics))
	floats.Add(v, e.around(1+topics+subtopic))
	return v
}

// search makes a model of such posts. For each query it gives the posts that an exact search finds nearest.
func search(length, posts, queries, nearest int) (m *Model, asked []Embedding, exact [][]Scored) {
	m, asked = New(math.MaxInt64), make([]Embedding, queries)
	e := &embedder{length, posts, map[int][]float64{}}
	var wanted [][]float64
	tops := make([]TopK, queries)
	for q := range queries {
		wanted, tops[q].K = append(wanted, e.embedding(posts+q)), nearest
	}
	sketch := func(v []float64) *feed.Sketch {
		return feed.NewSketch(floats.AddScaledTo(make([]float64, length), v, 2, e.around(0)))
	}
	for post := range posts {
		v, id := e.embedding(post), fmt.Sprint(post)
		m.Put(NewDraft(&feed.Post{ID: id, AuthorID: "ann", PublishedAt: noon, Recommendable: true, Sketch: sketch(v)}))
		row, norm := m.FindPost(id), floats.Norm(v, 2)
		for q := range queries {
			tops[q].Offer(row, floats.Dot(v, wanted[q])/norm)
		}
	}
	for q := range queries {
		asked[q].LoadSketch(m, sketch(wanted[q]))
		exact = append(exact, tops[q].Sorted())
	}
	return m, asked, exact
}

func recallOf(m *Model, asked []Embedding, exact [][]Scored, listed int) (share float64) {
	for q := range asked {
		found := slices.Collect(Rows(m.Nearest(&asked[q], listed, math.MaxInt)))
		for post := range Rows(exact[q]) {
			if slices.Contains(found, post) {
				share += 1 / float64(len(asked)*len(exact[q]))
			}
		}
	}
	return share
}

func TestNearestFindsMostOfWhatAnExactSearchDoes(t *testing.T) {
	for _, length := range []int{32, 768} {
		m, asked, exact := search(length, 5000, 20, 20)
		if share := recallOf(m, asked, exact, 60); share < 0.9 {
			t.Errorf("with %d numbers it finds %.2f", length, share)
		}
	}
}

func TestAnEmbeddingIsComparedOnlyWithThoseOfItsLength(t *testing.T) {
	m := New(1 << 30)
	put := func(id string, embedding ...float64) {
		m.Put(NewDraft(&feed.Post{ID: id, AuthorID: "ann", PublishedAt: noon, Recommendable: true, Sketch: feed.NewSketch(embedding)}))
	}
	for _, id := range []string{"stays", "grows", "loses it", "turns"} {
		put(id, 1, 0)
	}
	put("grows", 1, 0, 0)
	put("loses it")
	put("turns", -1, 0)
	var asked Embedding
	asked.LoadSketch(m, feed.NewSketch([]float64{1, 0}))
	if got := slices.Collect(Rows(m.Nearest(&asked, 10, math.MaxInt))); !slices.Equal(got, []Ref{m.FindPost("stays")}) {
		t.Errorf("nearest = %v", got)
	}
}

// BenchmarkNearest searches as the source embeddings does by default, and reports how many of the exact 20 nearest it has.
func BenchmarkNearest(b *testing.B) {
	const listed = 72
	for _, size := range [][2]int{{128, 100_000}, {768, 100_000}, {768, 1_000_000}} {
		b.Run(fmt.Sprintf("length=%d/posts=%d", size[0], size[1]), func(b *testing.B) {
			m, asked, exact := search(size[0], size[1], 20, 20)
			for n := 0; b.Loop(); n++ {
				m.Nearest(&asked[n%len(asked)], listed, math.MaxInt)
			}
			b.ReportMetric(recallOf(m, asked, exact, listed), "recall")
			b.ReportMetric(float64(m.spaces[0].bytes())/(1<<20), "MiB")
		})
	}
}
