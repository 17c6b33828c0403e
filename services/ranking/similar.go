package ranking

import (
	"twinfeed/feed"
	"twinfeed/services/ranking/model"
	"twinfeed/services/ranking/recall"
	"twinfeed/services/ranking/score"
)

var (
	similarSources = recall.Sources{recall.Interests, recall.Similar, recall.Factors, recall.Embeddings}
	// likeness weighs what makes two posts alike: their topics, their embeddings and their audiences.
	likeness = pipeline.features.Weights(nil, map[string]float64{
		"interest": 3, "terms": 3, "author": 0.5, "embedding": 4, "similarNiche": 0.3, "factorCosine": 1,
	}, nil)
	// appeal orders the posts that are about equally alike.
	appeal = pipeline.features.Weights(nil, map[string]float64{"engagers": 0.05, "age": -0.02, "risk": -5}, nil)
)

// Similar lists the posts that are most like one, which the model need not hold. It ranks for someone who has liked nothing else.
func Similar(m *model.Model, req Request, post *feed.Post) (similar []feed.Candidate) {
	const leastLikeness = 0.2
	req.like, req.Discreet, req.Viewer.ID = post, true, ""
	req.Skip = func(id string, _ uint64) bool { return id == post.ID }
	b := newBuild(m, &req, similarSources)
	defer b.Release()
	w := make(score.Weights, len(likeness))
	for k := range w {
		w[k] = likeness[k] + appeal[k]
	}
	b.Scorer.Order(w)
	for _, c := range b.Scorer.ByScore() {
		if likeness.Score(c.Values) >= leastLikeness && len(similar) < req.Size {
			id := m.PostID(c.Post)
			similar = append(similar, feed.Candidate{ID: id, Reason: feed.ReasonSimilar, Tag: feed.RefTo(id, m.ValueOf(c.Label))})
		}
	}
	return similar
}
