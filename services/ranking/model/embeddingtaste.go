package model

import (
	"math"
	"slices"
)

// embeddedActions is how many of a viewer's latest interactions with embeddings are read.
const embeddedActions = 64

// EmbeddingTaste is a viewer among the embeddings.
type EmbeddingTaste struct {
	// Means has, for each space that the viewer acted in, the mean of their posts by the weights of their actions.
	Means []Embedding
	// Latest is of the last few seeds alone, since a mean of several interests may lie near none of them.
	Latest Embedding
	count  int
}

func (t *EmbeddingTaste) wantsMore() bool { return t.count < embeddedActions }

// add must get the posts latest first.
func (t *EmbeddingTaste) add(e *Embedding, weight float64) {
	t.addToMean(e, weight)
	if weight > 0 && (!t.Latest.Exists() || t.Latest.space == e.space) {
		const halfLifeInActions = 2
		t.Latest.space = e.space
		t.Latest.Point.add(weight*math.Exp2(-float64(t.count)/halfLifeInActions), &e.Point)
	}
	t.count++
}

func (t *EmbeddingTaste) addToMean(e *Embedding, weight float64) {
	i := slices.IndexFunc(t.Means, func(mean Embedding) bool { return mean.space == e.space })
	if i < 0 {
		i, t.Means = len(t.Means), append(t.Means, Embedding{space: e.space})
	}
	t.Means[i].Point.add(weight, &e.Point)
}

func (t *EmbeddingTaste) normalize() {
	t.Latest.Point.normalize()
	for i := range t.Means {
		t.Means[i].Point.normalize()
	}
}

// Cosine compares a post's embedding with the mean of its space.
func (t *EmbeddingTaste) Cosine(e *Embedding) (cosine float64) {
	for i := range t.Means {
		cosine += t.Means[i].Cosine(e)
	}
	return cosine
}
