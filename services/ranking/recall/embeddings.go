package recall

import (
	"math"

	"twinfeed/feed"
	"twinfeed/services/ranking/model"
)

// Embeddings finds the posts whose embeddings are nearest to the viewer's: to their mean, and to that of their last few posts.
var Embeddings = &Source{
	Name: "embeddings", Reason: feed.ReasonSimilar,
	Budget: func(b *Budgets) *Budget { return &b.Embeddings }, Default: quota(60),
	find: findEmbeddings,
}

func findEmbeddings(r *run) {
	// The nearest of all posts are seldom new, so the newest get a search of their own.
	const newest, mostSpaces = 16_000, 2
	taste := &r.Profile.Embeddings
	means := taste.Means[:min(mostSpaces, len(taste.Means))]
	r.takeNearest(&taste.Latest, r.share(0.4, 1), newest)
	for i := range means {
		r.takeNearest(&means[i], r.left/(len(means)-i), math.MaxInt)
	}
}

func (r *run) takeNearest(to *model.Embedding, n, among int) {
	r.take(model.Rows(r.Model.Nearest(to, 2*n, among)), n)
}
