package train

import (
	"context"
	"errors"

	"twinfeed/feed"
	"twinfeed/services/ranking"
	"twinfeed/services/ranking/model"
	"twinfeed/services/ranking/score"
)

const (
	// evaluatedCutoffs are the last quarter of all that are picked.
	evaluatedCutoffs = 24
	queriesPerCutoff = 200
)

// ErrTooLittleHistory says that there is nothing to evaluate on.
var ErrTooLittleHistory = errors.New("there is too little history: evaluation needs users who engaged with posts at several different times")

// Report compares rankers on what users did next.
type Report struct {
	From    feed.Time `json:"from"`
	Through feed.Time `json:"through"`
	// Cases are pairs of a cutoff and a user who engaged after it.
	Cases int `json:"cases"`
	// ShownCases are those in which the user also passed over something that they were shown.
	ShownCases int `json:"shownCases"`
	// Training used only what happened before From.
	Training Result    `json:"training"`
	Rankers  []Measure `json:"rankers"`
}

// Measure is how one ranker's first pages did.
type Measure struct {
	Name   string  `json:"name"`
	NDCG   float64 `json:"ndcg"`
	Recall float64 `json:"recall"`
	// AUC is how often a shown post that was engaged with scores above one that was passed over. It is 0 without ShownCases.
	AUC float64 `json:"auc"`
	// Coverage is the share of all posts in the model that were on any page.
	Coverage float64 `json:"coverage"`
	// Diversity is the share of the pairs of posts on a page that have no author, tag or category in common.
	Diversity float64 `json:"diversity"`
}

// contender is a ranker, with its measures so far.
type contender struct {
	name string
	// needsImpressions leaves it out of the report of a history without any.
	needsImpressions bool
	page             func(*ranking.Build) []model.Ref
	score            func(*ranking.Build) ofShown

	ndcg, recall, auc, diversity mean
	onPages                      model.RowMap[struct{}]
}

// Evaluate trains on the earlier part of a window, as the periodic job would have, and replays the rest.
func Evaluate(ctx context.Context, w model.Window, cfg *ranking.Config, now feed.Time) (Report, error) {
	cutoffs, err := pickCutoffs(ctx, w, &cfg.Training, now, 4*evaluatedCutoffs)
	if err != nil {
		return Report{}, err
	}
	cutoffs = cutoffs[len(cutoffs)*3/4:]
	if len(cutoffs) == 0 {
		return Report{}, ErrTooLittleHistory
	}
	report := Report{From: cutoffs[0].at, Through: cutoffs[len(cutoffs)-1].until}
	if cfg.Training.Enabled && cfg.Preset == ranking.PresetLearned {
		report.Training, err = Run(ctx, w, cfg, score.Trained{}, report.From)
		if err != nil {
			return Report{}, err
		}
	}
	contenders := []*contender{forYou("For You", cfg, report.Training.Trained)}
	if report.Training.Better() {
		contenders = append(contenders, forYou("For You, untrained", cfg, score.Trained{}))
	}
	contenders = append(contenders, baselines()...)
	r := model.NewReplay(w)
	v := visitor{pools: queriesPerCutoff, shown: 4 * queriesPerCutoff}
	v.visit = func(b *ranking.Build, q *query) error {
		for _, c := range contenders {
			c.record(b, q)
		}
		return nil
	}
	err = v.run(ctx, r, cutoffs, cfg)
	report.Cases, report.ShownCases = contenders[0].ndcg.count, contenders[0].auc.count
	if err == nil && report.Cases == 0 {
		err = ErrTooLittleHistory
	}
	for _, c := range contenders {
		if !c.needsImpressions || r.Model.Totals().Impressions > 0 {
			report.Rankers = append(report.Rankers, Measure{
				Name: c.name, NDCG: c.ndcg.value, Recall: c.recall.value, AUC: c.auc.value, Diversity: c.diversity.value,
				Coverage: float64(len(c.onPages.Keys)) / float64(max(1, len(r.Model.Timeline()))),
			})
		}
	}
	return report, err
}

func forYou(name string, cfg *ranking.Config, trained score.Trained) *contender {
	ofPools, ofGiven := cfg.PoolWeights(trained), scoredBy(cfg.GivenWeights(trained))
	return &contender{
		name:  name,
		page:  func(b *ranking.Build) []model.Ref { return firstPage(b, ofPools) },
		score: func(*ranking.Build) ofShown { return ofGiven },
	}
}

func (c *contender) record(b *ranking.Build, q *query) {
	if auc, stake := q.auc(c.score(b), oneIfEngaged); stake > 0 {
		c.auc.add(auc)
	}
	if !q.hasPool {
		return
	}
	page := c.page(b)
	ndcg, recall := q.judge(page)
	c.ndcg.add(ndcg)
	c.recall.add(recall)
	c.diversity.add(diversity(b.Search.Model, page))
	for _, post := range page {
		c.onPages.At(post)
	}
}

func oneIfEngaged(p *shownPost) float64 {
	if p.engaged() {
		return 1
	}
	return 0
}

func diversity(m *model.Model, page []model.Ref) float64 {
	var pairs, alike float64
	for n, i := range page {
		for _, j := range page[:n] {
			pairs++
			for posting := range m.PostingsOf(m.Post(i)) {
				if posting.Kind.IsLabelOrAuthor() && m.Has(m.Post(j), posting.Attribute) {
					alike++
					break
				}
			}
		}
	}
	return 1 - alike/max(1, pairs)
}
