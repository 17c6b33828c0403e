package recall

import (
	"math"
	"math/rand/v2"
	"sort"

	"twinfeed/feed"
	"twinfeed/services/ranking/model"
)

// Fresh draws evenly from all new posts, so each has a chance however many are published.
// Of those drawn it prefers little-seen posts by little-seen authors. Up to half of its quota goes to the new posts
// whose embeddings suit the viewer, who thereby become their first audience.
var Fresh = &Source{
	Name: "fresh", Reason: feed.ReasonExploration,
	Budget: func(b *Budgets) *Budget { return &b.Fresh }, Default: quota(10),
	find: findFresh,
}

func findFresh(r *run) {
	timeline := r.Model.Timeline()
	first := sort.Search(len(timeline), func(i int) bool { return model.Hours(r.Now-timeline[i].At) <= r.Exploration.MaxAgeHours })
	young := timeline[first:]
	r.take(r.newAndNear(len(young)), r.quota/2)
	drawn, random := model.TopK{K: 2 * r.quota}, r.random()
	for range min(4*r.quota, 2*len(young)) {
		post := young[random.IntN(len(young))].Post
		p := r.Model.Post(post)
		author := r.Model.User(p.Author)
		authorReach := float64(max(author.Impressions, author.Engagers))
		drawn.Offer(post, (0.5+random.Float64())*r.Exploration.Novelty(p, r.Now)/math.Log(3+authorReach))
	}
	r.take(model.Rows(drawn.Sorted()), r.quota)
}

func (r *run) newAndNear(young int) list {
	const mostScanned, leastCosine = 16_000, 0.2
	near := model.TopK{K: r.quota}
	if means := r.Profile.Embeddings.Means; len(means) > 0 {
		for _, found := range r.Model.Nearest(&means[0], 2*r.quota, min(young, mostScanned)) {
			near.Offer(found.Row, (found.Score-leastCosine)*r.Exploration.Novelty(r.Model.Post(found.Row), r.Now))
		}
	}
	return model.Rows(near.Sorted())
}

// random gives each viewer their own draws, the same for a minute.
func (s *Search) random() *rand.Rand {
	return rand.New(rand.NewPCG(feed.Fingerprint(s.Viewer.ID), uint64(s.Now/feed.Minute)))
}
