package recall

import (
	"twinfeed/feed"
	"twinfeed/services/ranking/model"
)

// Sequence finds what others engaged with just after the viewer's last few posts.
var Sequence = &Source{
	Name: "sequence", Reason: feed.ReasonSimilar,
	Budget: func(b *Budgets) *Budget { return &b.Sequence }, Default: quota(30),
	find: findSequence,
}

func findSequence(r *run) { r.takeByVotes(func(v *model.Votes) float64 { return v.Next }) }
