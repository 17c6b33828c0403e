package learning

import (
	"context"
	"fmt"
	"slices"
	"time"

	"twinfeed/control/pg"
	"twinfeed/feed"
	"twinfeed/services/ranking"
	"twinfeed/services/ranking/model"
)

// ErrNoModel is the answer of what has nothing to fall back on until the first load ends.
var ErrNoModel = fmt.Errorf("%w: the ranking model is still loading", feed.ErrOverloaded)

// Rank builds a pool from all that the viewer has done so far. What fails on the way is named in Degraded.
func (s *Service) Rank(ctx context.Context, req ranking.Request) (result ranking.Result, err error) {
	var degraded []string
	g, err := s.prepare(ctx, &req)
	if g.since.IsZero() {
		degraded = append(degraded, DegradedModel)
	} else if err != nil {
		degraded = append(degraded, DegradedProfile)
	}
	fetched, failed := s.fetcher.Fetch(ctx, &req, func(ctx context.Context, ids []string) error {
		var missing []string
		g.read(func() { missing = slices.DeleteFunc(slices.Clone(ids), g.model.Holds) })
		return s.readPosts(ctx, g, missing)
	})
	req.Fetched = fetched
	if err := ctx.Err(); err != nil {
		return result, err
	}
	start := time.Now()
	req.Stopwatch = func() time.Duration { return time.Since(start) }
	g.read(func() { result = ranking.Rank(g.model, req, *s.trained.Load()) })
	result.Degraded = slices.Concat(degraded, failed, result.Degraded)
	return result, nil
}

// ScoreGiven is ranking.ScoreGiven on the live model.
func (s *Service) ScoreGiven(ctx context.Context, req ranking.Request, posts []*feed.Post) ([]*ranking.Explanation, error) {
	return ask(ctx, s, &req, func(m *model.Model) []*ranking.Explanation {
		return ranking.ScoreGiven(m, req, posts, *s.trained.Load())
	})
}

// Similar is ranking.Similar on the live model.
func (s *Service) Similar(ctx context.Context, req ranking.Request, post *feed.Post) ([]feed.Candidate, error) {
	return ask(ctx, s, &req, func(m *model.Model) []feed.Candidate { return ranking.Similar(m, req, post) })
}

// Trends is ranking.Trends on the live model.
func (s *Service) Trends(ctx context.Context, req ranking.Request) ([]ranking.Trend, error) {
	return ask(ctx, s, &req, func(m *model.Model) []ranking.Trend { return ranking.Trends(m, req) })
}

// Profile shows a user's strongest interests.
func (s *Service) Profile(ctx context.Context, userID string) (profile Profile, err error) {
	req := ranking.Request{Viewer: ranking.Viewer{ID: userID}, Now: s.clock()}
	req.Config, err = s.config(ctx)
	if err != nil {
		return profile, err
	}
	g, err := s.prepare(ctx, &req)
	g.read(func() { profile = g.model.Summarize(req.ProfileRequest(g.model)) })
	return profile, err
}

// ask answers from a model that is up to date for the request's viewer, or not at all. It waits a moment for the first one.
func ask[T any](ctx context.Context, s *Service, req *ranking.Request, answer func(*model.Model) T) (result T, err error) {
	select {
	case <-s.firstLoad:
	case <-time.After(time.Second):
		return result, ErrNoModel
	}
	g, err := s.prepare(ctx, req)
	if err == nil {
		g.read(func() { result = answer(g.model) })
	}
	return result, err
}

// prepare returns the live generation, after bringing the viewer up to date in it and giving the request their long-term taste.
func (s *Service) prepare(ctx context.Context, req *ranking.Request) (g *generation, err error) {
	// A mark is cleared only once the live model has the events, so it is read before the model is.
	viewer := req.Viewer.ID
	mark := s.backlog.markOf(viewer)
	g = s.live.Load()
	if viewer == "" || g.since.IsZero() {
		return g, nil
	}
	ctx, cancel := context.WithTimeout(ctx, pg.Timeout)
	defer cancel()
	if mark != 0 || s.serveOnly {
		err = s.catchUp(ctx, g, map[string]int64{viewer: mark}, true)
	}
	if err == nil {
		req.LongTerm, err = s.longTermOf(ctx, g, req)
	}
	return g, err
}
