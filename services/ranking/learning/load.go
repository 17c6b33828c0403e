package learning

import (
	"context"
	"encoding/json/v2"
	"errors"
	"fmt"
	"time"

	"twinfeed/control/pg"
	"twinfeed/feed"
	"twinfeed/services/ranking/model"
	"twinfeed/services/ranking/score"
)

const (
	// Estimates of what a post and an action take in a model.
	postBytes, actionBytes = 370, 56
	// A load aims to fill loadFill of a model with those, and at most postFill with posts. Factors and impressions come on top.
	// Above mostFill it is done again with less.
	loadFill, postFill, mostFill = 0.6, 0.4, 0.8
	densityStep, leastDensity    = 0.7, 0.01
	// passTimeout frees the spare model's place from a connection that went silent.
	passTimeout = 15 * time.Minute
)

// Reload replaces the model, and returns once it holds all that Postgres held at the call, and the stored weights.
func (s *Service) Reload(ctx context.Context) error {
	begun := s.loadsBegun.Load()
	return s.loadIf(ctx, func() bool { return s.loaded <= begun })
}

// loadIf asks whether a load is still needed once those ahead of it are done.
func (s *Service) loadIf(ctx context.Context, needed func() bool) error {
	if err := s.spare.Acquire(ctx, 1); err != nil {
		return err
	}
	defer s.spare.Release(1)
	if !needed() {
		return nil
	}
	number := s.loadsBegun.Add(1)
	s.backlog.beginLoad()
	suspensionsChanged, missedEvents := s.suspensionsChanged.Swap(false), s.missedEvents.Swap(false)
	start := time.Now()
	g, err := s.load(ctx)
	if err != nil {
		s.backlog.endLoad(nil)
		s.suspensionsChanged.CompareAndSwap(false, suspensionsChanged)
		s.missedEvents.CompareAndSwap(false, missedEvents)
		return fmt.Errorf("load the ranking model: %w", err)
	}
	g.loadedAt, g.loadTook = time.Now(), time.Since(start)
	s.backlog.endLoad(func() { s.live.Store(g) })
	if s.loaded == 0 {
		close(s.firstLoad)
	}
	s.loaded = number
	return nil
}

func (s *Service) load(ctx context.Context) (*generation, error) {
	if err := s.readWeights(ctx); err != nil {
		return nil, err
	}
	ctx, cancel := context.WithTimeout(ctx, passTimeout)
	defer cancel()
	// Read before the pass, which may go to a standby: events are dated by the primary's clock.
	since, err := s.store.ServerTime(ctx)
	if err != nil {
		return nil, err
	}
	g := &generation{since: since, longTerms: newLongTerms(s.modelBytes)}
	err = s.withWindow(ctx, func(ctx context.Context, w model.Window) (err error) {
		g.actionsAfter = w.ActionsAfter
		// Other gateways' clocks may be ahead of this one's.
		g.model, err = model.Load(ctx, w, s.clock()+feed.MaxClockLead)
		if err == nil && float64(g.model.Bytes()) > mostFill*float64(s.modelBytes) {
			return model.ErrWindowTooLarge
		}
		return err
	})
	if err == nil && float64(g.model.Bytes()) < loadFill*densityStep*float64(s.modelBytes) {
		s.density = min(1, s.density/densityStep)
	}
	return g, err
}

// withWindow runs use on the newest history that should fit in a model, and on less for as long as it does not.
func (s *Service) withWindow(ctx context.Context, use func(context.Context, model.Window) error) error {
	ctx, cancel := context.WithTimeout(pg.InBackground(ctx), passTimeout)
	defer cancel()
	return s.store.ReadInBulk(ctx, func(ctx context.Context) error { return s.narrowWindow(ctx, use) })
}

func (s *Service) narrowWindow(ctx context.Context, use func(context.Context, model.Window) error) error {
	for ; ; s.density *= densityStep {
		budget := s.density * float64(s.modelBytes)
		posts, err := s.store.NewestPosts(ctx, int(postFill*budget/postBytes))
		if err != nil {
			return err
		}
		actions, err := s.store.NewestActions(ctx, int((loadFill*budget-float64(posts.Count*postBytes))/actionBytes))
		if err != nil {
			return err
		}
		err = use(ctx, model.Window{History: s.store, PostsAfter: posts.After, ActionsAfter: actions.After, Bytes: s.modelBytes})
		if !errors.Is(err, model.ErrWindowTooLarge) || s.density < leastDensity {
			return err
		}
	}
}

func (s *Service) readWeights(ctx context.Context) error {
	ctx, cancel := context.WithTimeout(ctx, readTimeout)
	defer cancel()
	before := s.trained.Load()
	report, err := s.store.LiveTraining(ctx)
	if err != nil {
		return err
	}
	var live score.Trained
	if err := json.Unmarshal(report, &live); err != nil {
		return fmt.Errorf("read the stored weights: %w", err)
	}
	// Weights that this process trained meanwhile are newer.
	s.trained.CompareAndSwap(before, &live)
	return nil
}
