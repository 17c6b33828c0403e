package recall

import (
	"twinfeed/feed"
	"twinfeed/services/ranking/model"
)

// Interests finds posts on the labels, authors and terms that the viewer likes most.
var Interests = &Source{
	Name: "interests", Reason: feed.ReasonInterest,
	Budget: func(b *Budgets) *Budget { return &b.Interests }, Default: quota(80),
	find: findInterests,
}

func findInterests(r *run) {
	streaks := append(r.Profile.InSession(), r.Profile.Streaks()...)
	for _, streak := range streaks {
		r.takeWith(streak.Row, r.share(0.5, len(streaks)))
	}
	labels := r.Profile.Strongest(10, model.Tag, model.Category)
	rest := 1.0
	if len(labels) > 0 {
		rest -= 0.7
	}
	r.takeWithEach(labels, 1-rest)
	r.takeWithEach(r.Profile.Strongest(6, model.Author), rest/3)
	r.takeWithEach(r.Profile.Strongest(12, model.Term), rest*2/3)
}
