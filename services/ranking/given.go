package ranking

import (
	"twinfeed/feed"
	"twinfeed/services/ranking/model"
	"twinfeed/services/ranking/score"
)

// ScoreGiven accounts for posts that the caller chose, which the model need not hold. The caller sees the scores, so they are discreet.
func ScoreGiven(m *model.Model, req Request, posts []*feed.Post, trained score.Trained) []*Explanation {
	req.Discreet = true
	b := NewBareBuild(m, &req)
	defer b.Release()
	w := req.Config.GivenWeights(trained)
	accounts := make([]*Explanation, len(posts))
	for i, post := range posts {
		c := b.Scorer.DescribeOutsider(m.Describe(post))
		accounts[i] = &Explanation{Outcome: Ranked, Candidates: len(posts), Score: w.Score(c.Values)}
		if post.ID == req.Explain {
			accounts[i].Terms = termsOf(c, w)
		}
	}
	return accounts
}
