package recall

import (
	"slices"

	"twinfeed/feed"
	"twinfeed/services/ranking/model"
)

// Factors finds the posts whose factors are closest to those of the viewer's last posts.
var Factors = &Source{
	Name: "factors", Reason: feed.ReasonSimilar,
	Budget: func(b *Budgets) *Budget { return &b.Factors }, Default: quota(40),
	find: findFactors,
}

func findFactors(r *run) {
	taste := &r.Profile.Factors.Recent
	if taste.Length() == 0 {
		return
	}
	closest := slices.DeleteFunc(r.Model.ClosestInFactors(taste, r.withSeeds(r.quota)), func(found model.Scored) bool {
		return r.Model.Post(found.Row).Engagers < r.LeastEngagers()
	})
	r.take(model.Rows(closest), r.quota)
}
