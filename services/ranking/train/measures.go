package train

import (
	"math"

	"twinfeed/services/ranking/model"
	"twinfeed/services/ranking/score"
)

// mean is a running mean.
type mean struct {
	value, weight float64
	count         int
}

func (m *mean) add(x float64) { m.addWeighted(x, 1) }

// addWeighted passes over a value without weight.
func (m *mean) addWeighted(x, weight float64) {
	if weight > 0 {
		m.count++
		m.weight += weight
		m.value += (x - m.value) * weight / m.weight
	}
}

// judge gives a page's NDCG, and the share of the wanted posts that it has.
func (q *query) judge(page []model.Ref) (ndcg, recall float64) {
	var gain, ideal, hits float64
	for rank := range pageSize {
		worth := 1 / math.Log2(float64(rank+2))
		if rank < len(q.wanted) {
			ideal += worth
		}
		if rank < len(page) && q.wanted[page[rank]] != 0 {
			gain += worth
			hits++
		}
	}
	return gain / ideal, hits / float64(len(q.wanted))
}

// ofShown gives a number for a shown post.
type ofShown = func(*shownPost) float64

func scoredBy(w score.Weights) ofShown {
	return func(p *shownPost) float64 { return w.Score(p.values) }
}

// auc is the share of the pairs of shown posts that the scores put in the order of their worth, each pair weighted by the
// difference. stake is how much worth the order decides, and 0 if all posts are worth the same.
func (q *query) auc(scoreOf, worthOf ofShown) (auc, stake float64) {
	scores, worths := make([]float64, len(q.shown)), make([]float64, len(q.shown))
	for i := range q.shown {
		scores[i], worths[i] = scoreOf(&q.shown[i]), worthOf(&q.shown[i])
	}
	var inOrder, all float64
	for i := range scores {
		for j := range scores {
			difference := max(0, worths[i]-worths[j])
			all += difference
			if scores[i] > scores[j] {
				inOrder += difference
			} else if scores[i] == scores[j] {
				inOrder += difference / 2
			}
		}
	}
	if all == 0 {
		return 0, 0
	}
	return inOrder / all, all / float64(len(scores))
}
