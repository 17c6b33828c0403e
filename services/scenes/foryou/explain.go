package foryou

import (
	"context"

	"twinfeed/feed"
	"twinfeed/services/serving/paging"
)

// explain gives the ranking's account. A full scroll holds every post that passes the rules, so that
// tells why one is near the top or is not. The position is that in a scroll from the active pool.
func (s *Service) explain(ctx context.Context, r *paging.Request, postID string) (paging.Explanation, error) {
	e, err := paging.Verdict(ctx, r, postID)
	if !e.Shown {
		return e, err
	}
	r.DryRun = true
	ranked, _, err := s.rankVisible(ctx, &composition{Request: r, size: r.Tuned.ForYou.PoolSize}, postID)
	if err != nil {
		return e, err
	}
	e.Sources = []feed.Reason{feed.ReasonLatest}
	if ranked.Explanation != nil {
		e.Ranking, e.Score = ranked.Explanation, float64(ranked.Explanation.Score)
	}
	_, pool, err := s.active(ctx, r.Viewer)
	if err == nil && (pool == nil || hasOwnPools(r)) {
		_, pool, err = s.start(ctx, r, nil)
	}
	if err != nil {
		return e, err
	}
	slots, err := paging.NewSlots(ctx, s.Cache, r)
	if err != nil {
		return e, err
	}
	e.FeedVersion = pool.ID
	return e, e.Locate(ctx, r, s.newChain(r, pool, r.Fenced.Stamp), slots, postID)
}
