// Package threads has the scenes around one post: its replies, the posts above it, and its quotes.
package threads

import (
	"context"
	"slices"

	"twinfeed/control/cache"
	"twinfeed/control/lists"
	"twinfeed/feed"
	"twinfeed/readmodels/versions"
	"twinfeed/services/serving/costly"
	"twinfeed/services/serving/filters"
	"twinfeed/services/serving/indexed"
	"twinfeed/services/serving/paging"
	"twinfeed/services/serving/scene"
	"twinfeed/services/serving/visibility"
)

// Parts are what the service is made from.
type Parts struct {
	Replies interface {
		EngagedReplies(ctx context.Context, post string, w feed.HotTerms, limit int) ([]feed.Position, error)
	}
	Counts interface {
		Engagements(ctx context.Context, postIDs []string) ([]feed.Engagement, error)
	}
	Cache    *cache.Cache
	Lists    *indexed.Lists
	Versions *versions.Store
}

// Service serves them.
type Service struct {
	Parts
	rankings *costly.Results[*ranking]
}

// New builds the service.
func New(p Parts) *Service {
	return &Service{Parts: p, rankings: costly.New(p.Cache, "top-replies", 0.005, (*ranking).bytes)}
}

// Scenes describes them.
func (s *Service) Scenes() []*scene.Scene {
	referring := func(to func(*cache.Post) string) []visibility.Rule {
		hides := func(v *visibility.View, f *visibility.Facts) bool { return to(f.Post) != v.Filter.About }
		return []visibility.Rule{{Name: visibility.NotACandidate, EvenOwn: true, Hides: hides}, visibility.WithinFilter}
	}
	inChannels := []*filters.Filter{filters.About, filters.Channel}
	return []*scene.Scene{{
		Name: feed.RepliesTo, Path: "/api/posts/{id}/replies", Guests: true, Filters: inChannels, Options: []string{"order"},
		Policy: visibility.Policy{Conversation: true, Own: referring(func(p *cache.Post) string { return p.ReplyTo })},
		Page:   s.replies,
	}, {
		Name: feed.Thread, Path: "/api/posts/{id}/thread", Guests: true, Unpaged: true, Filters: []*filters.Filter{filters.About},
		Policy: visibility.Policy{Conversation: true},
		Page:   thread,
	}, {
		Name: feed.Quotes, Path: "/api/posts/{id}/quotes", Guests: true, Filters: inChannels,
		Policy: visibility.Policy{Conversation: true, Own: referring(func(p *cache.Post) string { return p.QuoteOf })},
		Page: func(ctx context.Context, r *paging.Request, page *paging.Page) error {
			return s.byTime(ctx, r, page, lists.Quotes)
		},
	}}
}

func (s *Service) byTime(ctx context.Context, r *paging.Request, page *paging.Page, index *lists.Index) error {
	s.Lists.Prefetch(index, r.Filter.About)
	if _, err := r.Accessible(ctx, r.Filter.About); err != nil {
		return err
	}
	return s.Lists.Fill(ctx, r, page, index, r.Filter.About, feed.ReasonLatest)
}

// orders are those of replies, the default first. A cursor starts with its place here.
var orders = []string{"oldest", "newest", "top"}

func (s *Service) replies(ctx context.Context, r *paging.Request, page *paging.Page) (err error) {
	order := 0
	if r.Cursor != nil {
		order, r.Cursor = int(r.Cursor[0]), r.Cursor[1:]
	} else if given := r.Options.Get("order"); given != "" {
		order = slices.Index(orders, given)
	}
	switch order {
	case 0:
		err = s.byTime(ctx, r, page, lists.OldestReplies)
	case 1:
		err = s.byTime(ctx, r, page, lists.NewestReplies)
	case 2:
		err = s.topReplies(ctx, r, page)
	default:
		return feed.Invalid("order", "must be oldest, newest or top")
	}
	if page.Next != nil {
		page.Next = slices.Insert(page.Next, 0, byte(order))
	}
	return err
}
