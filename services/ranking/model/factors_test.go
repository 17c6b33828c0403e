package model

import (
	"fmt"
	"math"
	"math/rand/v2"
	"testing"

	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/gonum/stat"

	"twinfeed/feed"
)

func like(m *Model, user, post any) {
	m.Observe(&feed.Event{UserID: fmt.Sprint("u", user), PostID: fmt.Sprint(post), Type: feed.Like, At: noon}, 1)
}

// circles has FactorCount groups of users, each of which mostly likes its own ten posts.
func circles() (m *Model, likes *mat.Dense) {
	const users, posts = 20 * FactorCount, 10 * FactorCount
	m, likes = New(1<<30), mat.NewDense(users, posts, nil)
	dice := rand.New(rand.NewPCG(1, 1))
	for user := range users {
		for post := range posts {
			if chance := dice.Float64(); chance < 0.003 || chance < 0.7 && post%FactorCount == user%FactorCount {
				like(m, user, post)
				likes.Set(user, post, 1)
			}
		}
	}
	m.SetFactors(m.Graph(noon).Factorize())
	return m, likes
}

func TestFactorsMatchAnExactDecomposition(t *testing.T) {
	m, likes := circles()
	users, posts := likes.Dims()
	postScale := func(post int) float64 { return math.Pow(mat.Sum(likes.ColView(post)), 0.25) }
	scaled := mat.NewDense(users, posts, nil)
	scaled.Apply(func(user, post int, liked float64) float64 {
		if liked == 0 {
			return 0
		}
		return 1 / math.Sqrt(mat.Sum(likes.RowView(user))) / postScale(post)
	}, likes)
	var svd mat.SVD
	var axes mat.Dense
	svd.Factorize(scaled, mat.SVDThinV)
	svd.VTo(&axes)
	exact := func(post int) mat.Vector { return mat.NewVecDense(FactorCount, axes.RawRowView(post)[:FactorCount]) }
	var got, want []float64
	for a := range 40 {
		for b := range posts {
			got = append(got, m.FactorsOf(m.FindPost(fmt.Sprint(a))).Dot(m.FactorsOf(m.FindPost(fmt.Sprint(b)))))
			want = append(want, postScale(a)*postScale(b)*mat.Dot(exact(a), exact(b)))
		}
	}
	if r := stat.Correlation(got, want, nil); r < 0.98 {
		t.Errorf("the inner products correlate with the exact ones at %.3f", r)
	}
}

func TestANewPostGetsTheFactorsOfItsEngagers(t *testing.T) {
	m, _ := circles()
	for n := range 4 {
		like(m, 5+n*FactorCount, "new")
	}
	cosine := func(other string) float64 {
		a, b := m.FactorsOf(m.FindPost("new")), m.FactorsOf(m.FindPost(other))
		return a.Dot(b) / a.Length() / b.Length()
	}
	if m.FactorsAreStale() || cosine("5") < 0.9 || cosine("6") > 0.3 {
		t.Errorf("its cosine is %.2f in its circle, and %.2f outside", cosine("5"), cosine("6"))
	}
}
