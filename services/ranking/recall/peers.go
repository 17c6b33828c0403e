package recall

import (
	"twinfeed/feed"
	"twinfeed/services/ranking/model"
)

// Peers finds what the users who are most like the viewer engaged with lately.
var Peers = &Source{
	Name: "peers", Reason: feed.ReasonSimilar,
	Budget: func(b *Budgets) *Budget { return &b.Peers }, Default: quota(40),
	find: findPeers,
}

func findPeers(r *run) { r.takeByVotes(func(v *model.Votes) float64 { return v.Recent }) }

func (r *run) takeByVotes(score func(*model.Votes) float64) {
	r.take(model.Rows(r.Peers.Votes.Best(r.withSeeds(r.quota), score)), r.quota)
}

// withSeeds is how long a list must be to give n posts, when the viewer's own seeds lead it and are excluded.
func (r *run) withSeeds(n int) int { return 2*n + min(model.PeerSeeds, len(r.Profile.Seeds)) }
