// Package similar is the scene of the posts that are most like one.
package similar

import (
	"context"

	"twinfeed/control/cache"
	"twinfeed/feed"
	"twinfeed/services/ranking"
	"twinfeed/services/serving/costly"
	"twinfeed/services/serving/filters"
	"twinfeed/services/serving/paging"
	"twinfeed/services/serving/scene"
	"twinfeed/services/serving/viewers"
	"twinfeed/services/serving/visibility"
)

// Finder finds them.
type Finder interface {
	Similar(context.Context, ranking.Request, *feed.Post) ([]feed.Candidate, error)
}

// Scene describes it.
func Scene(finder Finder, c *cache.Cache) *scene.Scene {
	lists := costly.New(c, "similar", 0.005, paging.ListBytes)
	page := func(ctx context.Context, r *paging.Request, page *paging.Page) error {
		asked, err := r.Accessible(ctx, r.Filter.About)
		if err != nil {
			return err
		}
		post := &asked.Shown().Post.Post
		req := ranking.Request{Viewer: viewers.Stranger(r.View), Now: r.Now, Config: &r.Tuned.Ranking, Filter: r.Filter, Size: paging.MaxUnserved}
		list, err := lists.Get(ctx, r, viewers.StrangerKey(r.View), func(ctx context.Context) ([]feed.Candidate, error) {
			return finder.Similar(ctx, req, post)
		})
		if err != nil {
			return err
		}
		source := &paging.Unserved{List: list}
		return source.Fill(ctx, r, source, page)
	}
	return &scene.Scene{
		Name: feed.Similar, Path: "/api/posts/{id}/similar", Guests: true, Filters: append([]*filters.Filter{filters.About}, filters.OfFeeds...),
		Policy: visibility.Policy{Own: []visibility.Rule{visibility.OnlyListed, visibility.WithinFilter, visibility.OnlyRecommendable, visibility.Undisliked}},
		Page:   page,
	}
}
