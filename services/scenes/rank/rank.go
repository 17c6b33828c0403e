// Package rank is the scene of posts that the caller chose, such as search results, in the order that suits the viewer.
package rank

import (
	"cmp"
	"context"
	"encoding/json/jsontext"
	"fmt"
	"slices"

	"twinfeed/feed"
	"twinfeed/services/intake/ingest"
	"twinfeed/services/ranking"
	"twinfeed/services/serving/paging"
	"twinfeed/services/serving/scene"
	"twinfeed/services/serving/viewers"
	"twinfeed/services/serving/visibility"
)

const maxPosts = 500

// Scorer scores posts for a viewer.
type Scorer interface {
	ScoreGiven(context.Context, ranking.Request, []*feed.Post) ([]*ranking.Explanation, error)
}

type service struct{ Scorer }

// Scene describes it.
func Scene(scorer Scorer) *scene.Scene {
	s := service{scorer}
	return &scene.Scene{Name: feed.Rank, Path: "/api/rank", Guests: true, Unpaged: true, Posted: true, Page: s.page, Explain: s.explain}
}

func (s service) page(ctx context.Context, r *paging.Request, page *paging.Page) error {
	ids, keepOrder, err := readBody(r)
	if err != nil {
		return err
	}
	judged, err := r.JudgeIDs(ctx, ids, feed.ReasonExternal)
	if err != nil {
		return err
	}
	var shown []*visibility.Item
	var posts []*feed.Post
	for i := range judged {
		if item := &judged[i]; item.Verdict == "" {
			shown, posts = append(shown, item), append(posts, &item.Entry.Shown().Post.Post)
		}
	}
	accounts, err := s.ScoreGiven(ctx, request(r), posts)
	if err != nil {
		return err
	}
	for i, item := range shown {
		item.Score, item.Scored = float32(accounts[i].Score), true
	}
	if !keepOrder {
		slices.SortStableFunc(shown, func(a, b *visibility.Item) int { return cmp.Compare(b.Score, a.Score) })
	}
	for _, item := range shown {
		page.Add(item, maxPosts)
	}
	return nil
}

func request(r *paging.Request) ranking.Request {
	return ranking.Request{Viewer: viewers.Describe(r.View), Now: r.Now, Config: &r.Tuned.Ranking}
}

// readBody gives each id once.
func readBody(r *paging.Request) (ids []string, keepOrder bool, err error) {
	var body struct {
		PostIDs []jsontext.Value `json:"postIds"`
		Order   string           `json:"order"`
	}
	if r.Decode == nil {
		return nil, false, feed.Invalid("scene", "%s has no page without the caller's posts", feed.Rank)
	}
	switch err := r.Decode(&body); {
	case err != nil:
		return nil, false, err
	case body.PostIDs == nil:
		return nil, false, feed.Invalid("postIds", "is required")
	case len(body.PostIDs) > maxPosts:
		return nil, false, feed.Invalid("postIds", "may hold at most %d ids", maxPosts)
	case !slices.Contains([]string{"", string(feed.ForYou), "given"}, body.Order):
		return nil, false, feed.Invalid("order", "must be for-you or given")
	}
	named := make(map[string]bool, len(body.PostIDs))
	for i, value := range body.PostIDs {
		id, err := ingest.ID(value)
		if err != nil {
			return nil, false, ingest.Blame("postIds", fmt.Errorf("entry %d %w", i+1, err))
		}
		if !named[id] {
			ids, named[id] = append(ids, id), true
		}
	}
	return ids, body.Order == "given", nil
}

func (s service) explain(ctx context.Context, r *paging.Request, postID string) (paging.Explanation, error) {
	judged, err := r.JudgeIDs(ctx, []string{postID}, feed.ReasonExternal)
	if err != nil {
		return paging.Explanation{}, err
	}
	if judged[0].Verdict != "" {
		return paging.Explanation{Rule: judged[0].Verdict}, nil
	}
	req, post := request(r), &judged[0].Entry.Shown().Post.Post
	req.Explain = post.ID
	accounts, err := s.ScoreGiven(ctx, req, []*feed.Post{post})
	if err != nil {
		return paging.Explanation{}, err
	}
	return paging.Explanation{Shown: true, Sources: []feed.Reason{feed.ReasonExternal}, Score: accounts[0].Score, Ranking: accounts[0]}, nil
}
