// Package trending is the scene of the tags that more people use now than usually.
package trending

import (
	"cmp"
	"context"
	"math"
	"slices"
	"strconv"

	"twinfeed/control/cache"
	"twinfeed/feed"
	"twinfeed/services/ranking"
	"twinfeed/services/serving/cards"
	"twinfeed/services/serving/costly"
	"twinfeed/services/serving/filters"
	"twinfeed/services/serving/paging"
	"twinfeed/services/serving/scene"
	"twinfeed/services/serving/viewers"
	"twinfeed/services/serving/visibility"
)

// proposedTags are checked, for the DefaultLimit that an answer holds.
const proposedTags = 2 * paging.DefaultLimit

// Parts are what the service is made from.
type Parts struct {
	Finder interface {
		Trends(context.Context, ranking.Request) ([]ranking.Trend, error)
	}
	Cache *cache.Cache
	Views *visibility.Service
}

type service struct {
	Parts
	lists *costly.Results[[]*tag]
}

// tag is an item's detail.
type tag struct {
	name                  string
	score, authors, posts float64
	// witnesses are posts by enough of its authors. Each answer judges them again, so that what turns private takes its tag with it at once.
	witnesses []string
}

// Bytes implements visibility.Item's Detail.
func (t *tag) Bytes() int { return len(t.name) }

// Scene describes it.
func Scene(p Parts) *scene.Scene {
	const tagBytes = 400
	s := &service{p, costly.New(p.Cache, "trending-tags", 0.002, func(tags []*tag) int { return tagBytes * len(tags) })}
	return &scene.Scene{
		Name: feed.TrendingTags, Path: "/api/trending/tags", Guests: true, Shared: true, Unpaged: true,
		Filters: []*filters.Filter{filters.Language}, Page: s.page, Encode: encode, Explain: s.explain,
	}
}

const labelled visibility.Verdict = "LABELLED"

// counted is the policy of the guest as whom a tag's posts are judged.
var counted = &visibility.Policy{Own: []visibility.Rule{
	visibility.OnlyListed, visibility.OnlyRecommendable,
	{Name: labelled, Hides: func(_ *visibility.View, f *visibility.Facts) bool {
		return len(f.Post.ContentLabels) > 0 || f.Community != nil && len(f.Community.Labels) > 0
	}},
}}

func (s *service) page(ctx context.Context, r *paging.Request, page *paging.Page) error {
	asGuest := visibility.Subject{Scene: feed.TrendingTags, Policy: counted, Fenced: r.Fenced}
	req := ranking.Request{Viewer: ranking.Viewer{Languages: r.Languages()}, Now: r.Now, Config: &r.Tuned.Ranking, Size: proposedTags}
	tags, err := s.lists.Get(ctx, r, viewers.StrangerKey(r.View), func(ctx context.Context) ([]*tag, error) { return s.find(ctx, asGuest, req) })
	if err != nil {
		return err
	}
	guest, err := s.Views.Open(ctx, asGuest)
	if err != nil {
		return err
	}
	defer guest.Close()
	var witnesses []string
	for _, t := range tags {
		witnesses = append(witnesses, t.witnesses...)
	}
	judged, err := guest.JudgeIDs(ctx, witnesses, feed.ReasonTrend)
	if err != nil {
		return err
	}
	for i, t := range tags {
		fails := func(item visibility.Item) bool {
			return item.Verdict != "" || !slices.Contains(item.Entry.Post.Labels, t.name)
		}
		if !slices.ContainsFunc(judged[i*feed.LeastCrowd:][:feed.LeastCrowd], fails) && !r.MutesWordIn(t.name) {
			page.Add(&visibility.Item{ItemID: t.name, Detail: t, Reason: feed.ReasonTrend}, paging.DefaultLimit)
		}
	}
	return nil
}

// find asks a second time if it has learned of closed communities or hidden authors, whose tags may have crowded others out.
func (s *service) find(ctx context.Context, asGuest visibility.Subject, req ranking.Request) (tags []*tag, err error) {
	guest, err := s.Views.Open(ctx, asGuest)
	if err != nil {
		return nil, err
	}
	defer guest.Close()
	var hidden feed.Sieve
	tags, err = s.findOnce(ctx, guest, req, &hidden)
	if err == nil && hidden.Hides() {
		req.Viewer.ClosedCommunities, req.Viewer.HiddenAuthors = hidden.Closed, hidden.HiddenAuthors
		tags, err = s.findOnce(ctx, guest, req, &feed.Sieve{})
	}
	slices.SortStableFunc(tags, func(a, b *tag) int { return cmp.Compare(b.score, a.score) })
	return tags, err
}

func (s *service) findOnce(ctx context.Context, guest *visibility.View, req ranking.Request, hidden *feed.Sieve) (tags []*tag, err error) {
	trends, err := s.Finder.Trends(ctx, req)
	if err != nil {
		return nil, err
	}
	for _, trend := range trends {
		present, err := correct(ctx, guest, trend.Present, hidden)
		if err != nil {
			return nil, err
		}
		usual, err := correct(ctx, guest, trend.Usual, hidden)
		if err != nil {
			return nil, err
		}
		// Half an author is for rounding.
		if present.Authors > usual.Authors+0.5 && len(present.Sample) >= feed.LeastCrowd {
			t := &tag{name: trend.Tag, score: ranking.TrendScore(present.Authors, usual.Authors), authors: present.Authors, posts: present.Posts}
			for _, use := range present.Sample[:feed.LeastCrowd] {
				t.witnesses = append(t.witnesses, use.PostID)
			}
			tags = append(tags, t)
		}
	}
	return tags, nil
}

// correct scales a usage by the share of its sample that passes the rules. The sample that it returns has each author who passed once.
func correct(ctx context.Context, guest *visibility.View, u ranking.Usage, hidden *feed.Sieve) (passed ranking.Usage, err error) {
	ids := make([]string, len(u.Sample))
	for i, use := range u.Sample {
		ids[i] = use.PostID
	}
	judged, err := guest.JudgeIDs(ctx, ids, feed.ReasonTrend)
	if err != nil || len(judged) == 0 {
		return passed, err
	}
	guest.Learn(hidden, judged, 1)
	authors, posts := map[int64]bool{}, 0
	for i, use := range u.Sample {
		posts += use.Posts
		if judged[i].Verdict == "" {
			passed.Posts += float64(use.Posts)
			if !authors[use.Author] {
				passed.Sample = append(passed.Sample, use)
			}
		}
		authors[use.Author] = authors[use.Author] || judged[i].Verdict == ""
	}
	passed.Posts *= u.Posts / float64(posts)
	passed.Authors = u.Authors * float64(len(passed.Sample)) / float64(len(authors))
	return passed, nil
}

// explain takes a tag.
func (s *service) explain(ctx context.Context, r *paging.Request, name string) (paging.Explanation, error) {
	if r.MutesWordIn(name) {
		return paging.Explanation{Rule: visibility.MutedWord}, nil
	}
	return paging.ExplainByFinding(ctx, r, feed.Label(name), s.page)
}

func encode(_ context.Context, b []byte, _ *paging.Request, page *paging.Page) ([]byte, error) {
	b = append(b, `"items":[`...)
	for i, item := range page.Items {
		if i > 0 {
			b = append(b, ',')
		}
		t := item.Detail.(*tag)
		b = cards.AppendString(append(b, `{"tag":`...), t.name)
		b = strconv.AppendFloat(append(b, `,"score":`...), t.score, 'f', 3, 64)
		b = strconv.AppendInt(append(b, `,"authors":`...), int64(math.Round(t.authors)), 10)
		b = append(strconv.AppendInt(append(b, `,"posts":`...), int64(math.Round(t.posts)), 10), '}')
	}
	return append(b, ']'), nil
}
