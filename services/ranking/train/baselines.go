package train

import (
	"math"
	"slices"

	"twinfeed/feed"
	"twinfeed/services/ranking"
	"twinfeed/services/ranking/model"
)

// baselineDepth is how long a baseline's list is before a user's own and seen posts are taken out.
const baselineDepth = 2000

// rule gives the scores of a one-line ranking at a time. None is below 0.
type rule func(m *model.Model, now feed.Time) func(post model.Ref) float64

func baselines() []*contender {
	return []*contender{
		baseline("newest", newest, false),
		baseline("Hot", hottest, false),
		baseline("most engaged in 7 days", mostEngaged, false),
		baseline("engagement per impression", perImpression(model.Ever), true),
		baseline("the same, in the last hours", perImpression(model.LastHour), true),
	}
}

// baseline serves one list to everyone, followed by the newest posts.
func baseline(name string, by rule, needsImpressions bool) *contender {
	var list []model.Ref
	var scoreOf func(model.Ref) float64
	listedAt := feed.Time(math.MinInt64)
	update := func(m *model.Model, now feed.Time) {
		if now == listedAt {
			return
		}
		listedAt, scoreOf = now, by(m, now)
		timeline, top := m.Timeline(), model.TopK{K: baselineDepth}
		for _, entry := range timeline {
			top.Offer(entry.Post, scoreOf(entry.Post))
		}
		list = slices.Collect(model.Rows(top.Sorted()))
		for _, entry := range slices.Backward(timeline[max(0, len(timeline)-baselineDepth):]) {
			list = append(list, entry.Post)
		}
	}
	page := func(b *ranking.Build) (page []model.Ref) {
		update(b.Search.Model, b.Search.Now)
		for i := 0; i < len(list) && len(page) < pageSize; i++ {
			if b.Search.Eligible(list[i]) && !slices.Contains(page, list[i]) {
				page = append(page, list[i])
			}
		}
		return page
	}
	score := func(b *ranking.Build) ofShown {
		update(b.Search.Model, b.Search.Now)
		return func(p *shownPost) float64 { return scoreOf(p.row) }
	}
	return &contender{name: name, needsImpressions: needsImpressions, page: page, score: score}
}

func newest(m *model.Model, now feed.Time) func(model.Ref) float64 {
	return func(post model.Ref) float64 { return 1 / (1 + model.Hours(now-m.Post(post).Published)) }
}

func hottest(m *model.Model, now feed.Time) func(model.Ref) float64 {
	start := feed.DefaultHotFormula.WindowStart(now)
	return func(post model.Ref) float64 {
		if p := m.Post(post); p.Published >= start {
			return p.Hot(now)
		}
		return 0
	}
}

func mostEngaged(m *model.Model, now feed.Time) func(model.Ref) float64 {
	var engagers model.RowMap[float64]
	for in := range m.AllInteractions() {
		if in.Counted&model.Positive != 0 && in.At() > now-7*feed.Day {
			*engagers.At(in.Post)++
		}
	}
	return engagers.Get
}

func perImpression(span model.Span) rule {
	return func(m *model.Model, now feed.Time) func(model.Ref) float64 {
		usual := m.Totals().Usual(m.Totals().Hits)
		return func(post model.Ref) float64 {
			impressions, hits := m.Post(post).Shown(span, now)
			return model.Lift(hits, impressions, usual)
		}
	}
}
