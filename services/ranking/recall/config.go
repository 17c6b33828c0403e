package recall

import (
	"twinfeed/feed"
	"twinfeed/services/ranking/model"
)

// Budget limits one recall source.
type Budget struct {
	Quota      int `json:"quota" doc:"The most candidates that this source adds to a build. 0 turns it off." min:"0" max:"2000"`
	DeadlineMs int `json:"deadlineMs" doc:"After this long the source stops with what it has, and is named in degraded." min:"1" max:"1500"`
}

// Budgets has a budget for each source.
type Budgets struct {
	Following  Budget `json:"following" doc:"Recent posts of followed authors."`
	Interests  Budget `json:"interests" doc:"New and lasting posts on the viewer's tags, categories, terms and authors."`
	Related    Budget `json:"related" doc:"Posts on tags that occur beside the viewer's."`
	Peers      Budget `json:"peers" doc:"What similar users engaged with lately."`
	Similar    Budget `json:"similar" doc:"Posts of any age that share their audience with the viewer's."`
	Sequence   Budget `json:"sequence" doc:"What others engaged with just after the viewer's last posts."`
	Factors    Budget `json:"factors" doc:"Posts whose audiences resemble those of the viewer's posts."`
	Embeddings Budget `json:"embeddings" doc:"Posts whose embeddings are near those of the viewer's posts."`
	Network    Budget `json:"network" doc:"Two hops away: what followed users engaged with, and whom they follow."`
	Community  Budget `json:"community" doc:"Posts in the viewer's communities."`
	Local      Budget `json:"local" doc:"Posts from the viewer's region."`
	External   Budget `json:"external" doc:"The answer of the external recommender."`
	Trending   Budget `json:"trending" doc:"Posts of any age with the most engagement over hours, days and months."`
	Latest     Budget `json:"latest" doc:"The newest posts."`
	Fresh      Budget `json:"fresh" doc:"A sample of new posts that few have seen, little-seen authors first."`
	Outside    Budget `json:"outside" doc:"Popular posts outside the viewer's interests."`
}

// ExternalConfig names the external recommender.
type ExternalConfig struct {
	URL string `json:"url" doc:"Each build of a viewer's pool posts to this address and takes the post ids in the answer as candidates. Empty for none."`
}

// ExplorationConfig bounds what is shown in order to learn.
type ExplorationConfig struct {
	Share       float64 `json:"share" doc:"The share of a pool's places kept for the fresh and outside sources." min:"0" max:"0.5"`
	MaxAgeHours float64 `json:"maxAgeHours" doc:"A post counts as new for this long." min:"0.1" max:"8760"`
	Impressions int     `json:"impressions" doc:"A new post stops being explored after this many impressions." min:"1" max:"1000000"`
}

// Novelty falls from 1 to 0 as a new post gets its share of impressions. It is 0 for an old post.
func (c *ExplorationConfig) Novelty(p *model.Post, now feed.Time) float64 {
	if model.Hours(now-p.Published) > c.MaxAgeHours {
		return 0
	}
	return max(0, 1-float64(p.Reach())/float64(c.Impressions))
}
