package ranking

import (
	"context"
	"errors"
	"math"
	"slices"

	"twinfeed/feed"
)

const (
	// evaluatedMoments are the last quarter of all that are picked.
	evaluatedMoments = 24
	trialsPerMoment  = 200
	// baselineDepth is how long a baseline's list is before a user's own and seen posts are taken out.
	baselineDepth = 2000
	hotWindow     = 48 * feed.Hour
)

// ErrTooLittleHistory says that there is nothing to evaluate on.
var ErrTooLittleHistory = errors.New("there is too little history: evaluation needs users who engaged with posts at several different times")

// Report compares rankers on what users did next.
type Report struct {
	From    feed.Time `json:"from"`
	Through feed.Time `json:"through"`
	// Cases are pairs of a moment and a user who engaged after it.
	Cases int `json:"cases"`
	// Training used only what happened before From.
	Training Training  `json:"training"`
	Rankers  []Measure `json:"rankers"`
}

// Measure is how one ranker's first pages did.
type Measure struct {
	Name   string  `json:"name"`
	NDCG   float64 `json:"ndcg"`
	Recall float64 `json:"recall"`
	// Coverage is the share of all posts in the model that were on any page.
	Coverage float64 `json:"coverage"`
	// Diversity is the share of the pairs of posts on a page that have no author, tag or category in common.
	Diversity float64 `json:"diversity"`
}

type contender struct {
	Measure
	page  func(*build) []ref
	shown map[ref]struct{}
}

// Evaluate trains on the earlier part of a window, as the periodic job would have, and replays the rest.
func Evaluate(ctx context.Context, w Window, cfg *Config, now feed.Time) (Report, error) {
	moments, err := pickMoments(ctx, w, &cfg.Training, now, 4*evaluatedMoments)
	if err != nil {
		return Report{}, err
	}
	if moments = moments[len(moments)*3/4:]; len(moments) == 0 {
		return Report{}, ErrTooLittleHistory
	}
	report := Report{From: moments[0].at, Through: moments[len(moments)-1].until}
	if cfg.Training.Enabled && cfg.Preset == presetLearned {
		if report.Training, err = Train(ctx, w, cfg, nil, report.From); err != nil {
			return Report{}, err
		}
	}
	if err := readSequels(ctx, w.History, moments, 6*trialsPerMoment); err != nil {
		return Report{}, err
	}
	contenders := lineUp(cfg, report.Training)
	r := newReplay(w)
	err = r.try(ctx, moments, cfg, trialsPerMoment, func(b *build, t *trial) {
		report.Cases++
		for _, c := range contenders {
			c.record(b, t, report.Cases)
		}
	})
	if err == nil && report.Cases == 0 {
		err = ErrTooLittleHistory
	}
	for _, c := range contenders {
		c.Coverage = float64(len(c.shown)) / float64(max(1, len(r.model.timeline)))
		report.Rankers = append(report.Rankers, c.Measure)
	}
	return report, err
}

func lineUp(cfg *Config, training Training) (contenders []*contender) {
	add := func(name string, page func(*build) []ref) {
		contenders = append(contenders, &contender{Measure: Measure{Name: name}, page: page, shown: map[ref]struct{}{}})
	}
	untrained := cfg.weights(nil)
	if training.Better {
		trained := cfg.weights(training.Learned)
		add("For You", func(b *build) []ref { return b.page(&trained) })
		add("For You, untrained", func(b *build) []ref { return b.page(&untrained) })
	} else {
		add("For You", func(b *build) []ref { return b.page(&untrained) })
	}
	add("newest", baseline(func(*Model, feed.Time) []scored { return nil }))
	add("Hot", baseline(hottest))
	add("most engaged in 7 days", baseline(mostEngaged))
	return contenders
}

func (c *contender) record(b *build, t *trial, cases int) {
	page := c.page(b)
	ndcg, recall := t.judge(page)
	c.NDCG += (ndcg - c.NDCG) / float64(cases)
	c.Recall += (recall - c.Recall) / float64(cases)
	c.Diversity += (b.model.diversity(page) - c.Diversity) / float64(cases)
	for _, i := range page {
		c.shown[i] = struct{}{}
	}
}

// baseline serves one list to everyone, followed by the newest posts.
func baseline(draw func(*Model, feed.Time) []scored) func(*build) []ref {
	var list []ref
	drawnAt := feed.Time(math.MinInt64)
	return func(b *build) (page []ref) {
		if m := b.model; b.now != drawnAt {
			drawnAt, list = b.now, slices.Collect(rows(draw(m, b.now)))
			for _, entry := range slices.Backward(m.timeline[max(0, len(m.timeline)-baselineDepth):]) {
				list = append(list, entry.post)
			}
		}
		for i := 0; i < len(list) && len(page) < pageSize; i++ {
			if b.eligible(list[i]) && !slices.Contains(page, list[i]) {
				page = append(page, list[i])
			}
		}
		return page
	}
}

func hottest(m *Model, now feed.Time) []scored {
	top := leaders{size: baselineDepth}
	for _, entry := range slices.Backward(m.timeline) {
		if entry.at < now-hotWindow {
			break
		}
		top.offer(entry.post, m.posts.at(entry.post).hot(now))
	}
	return top.sorted()
}

func mostEngaged(m *Model, now feed.Time) []scored {
	var engagers tally[float64]
	for id := ref(1); id < m.touches.size; id++ {
		if t := m.touches.at(id); t.counted&positive != 0 && t.at() > now-7*feed.Day {
			*engagers.at(t.post)++
		}
	}
	return engagers.best(baselineDepth, itself)
}

func (m *Model) diversity(page []ref) float64 {
	var pairs, alike float64
	for n, i := range page {
		for _, j := range page[:n] {
			pairs++
			for entry := range m.postingsOf(m.posts.at(i)) {
				if (entry.kind.isLabel() || entry.kind == authorTopic) && m.hasTopic(m.posts.at(j), entry.topic) {
					alike++
					break
				}
			}
		}
	}
	return 1 - alike/max(1, pairs)
}
