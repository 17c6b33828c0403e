// Package learning keeps this process's ranking model in step with Postgres, and trains and evaluates its weights.
package learning

import (
	"context"
	"log/slog"
	"sync"
	"sync/atomic"
	"time"

	"golang.org/x/sync/semaphore"

	"twinfeed/control/history"
	"twinfeed/feed"
	"twinfeed/internal/bounded"
	"twinfeed/services/ranking"
	"twinfeed/services/ranking/model"
	"twinfeed/services/ranking/recall"
	"twinfeed/services/ranking/score"
)

// DefaultMemory is the default bound on all that a Service holds.
const DefaultMemory = 256 << 20

// What Rank adds to Degraded, besides the names of recall sources.
const (
	// DegradedModel says that the model has not been loaded yet.
	DegradedModel = "model"
	// DegradedProfile says that the viewer's latest events could not be read.
	DegradedProfile = "profile"
)

// Store is what the service reads from Postgres, and the one thing that it writes.
type Store interface {
	model.History
	ReadInBulk(ctx context.Context, pass func(context.Context) error) error
	NewestPosts(ctx context.Context, limit int) (history.Extent, error)
	NewestActions(ctx context.Context, limit int) (history.Extent, error)
	Standings(ctx context.Context, userIDs []string) ([]history.Standing, error)
	EventsOf(ctx context.Context, userIDs []string, after, through []int64, since feed.Time, impressionsSince time.Time, visit func(*feed.Event, int64)) error
	ActionsUpTo(ctx context.Context, userID string, through feed.Time, limit int) ([]feed.Event, error)
	ServerTime(ctx context.Context) (time.Time, error)
	LiveTraining(ctx context.Context) (report []byte, err error)
	SetLiveTraining(ctx context.Context, report []byte) error
	AddTrainingRun(ctx context.Context, trials []byte) error
}

// Service owns the model.
type Service struct {
	store  Store
	clock  feed.Clock
	config func(context.Context) (*ranking.Config, error)
	log    *slog.Logger

	live    atomic.Pointer[generation]
	trained atomic.Pointer[score.Trained]
	backlog *backlog
	fetcher ranking.Fetcher
	// firstLoad is closed once there is a model.
	firstLoad chan struct{}
	// serveOnly is set by ServeOnly, and missedEvents when events have arrived since the last load began.
	serveOnly    bool
	missedEvents atomic.Bool

	// spare is the right to hold a second model, for loading or training. It guards the fields below.
	spare *semaphore.Weighted
	// modelBytes bounds each model. Two of them, training's examples and the long-term tastes add up to the service's bound.
	modelBytes int64
	// density shrinks the window when posts and events turn out larger than estimated.
	density float64
	// loadsBegun numbers the loads, and loaded is the number of the last that succeeded.
	loadsBegun atomic.Int64
	loaded     int64
	// suspensionsChanged says that the model may count users who are suspended now, or lack some who were.
	suspensionsChanged atomic.Bool
}

// generation is one model, from its load until the next.
type generation struct {
	sync.RWMutex
	model *model.Model
	// since is when the load began, by Postgres's clock. It is zero for the empty model that a service starts with.
	since time.Time
	// loadedAt is when the load ended, by this process's clock.
	loadedAt time.Time
	loadTook time.Duration
	// actionsAfter is where the model's window starts. What a viewer did up to then is in longTerms, once it was needed.
	actionsAfter feed.Time
	longTerms    bounded.Map[longTerm]
	// changed says that the top lists are behind the model.
	changed atomic.Bool
}

// Profile is what the model knows of a user's taste.
type Profile = model.Summary

// New makes a service with an empty model, which Run or Reload fills.
func New(store Store, clock feed.Clock, config func(context.Context) (*ranking.Config, error), memoryBytes int64, log *slog.Logger) *Service {
	const leastMemory = 4 << 20
	if memoryBytes == 0 {
		memoryBytes = DefaultMemory
	}
	s := &Service{
		store: store, clock: clock, config: config, log: log, backlog: newBacklog(), fetcher: ranking.NewFetcher(recall.Dependencies{Log: log}),
		spare: semaphore.NewWeighted(1), modelBytes: max(leastMemory, memoryBytes) * 3 / 7, density: 1, firstLoad: make(chan struct{}),
	}
	s.live.Store(&generation{model: model.New(s.modelBytes), actionsAfter: history.Beginning})
	s.trained.Store(new(score.Trained))
	return s
}

// ServeOnly stops the service from reading events back as they arrive. It then reads a viewer's own when it ranks for
// them, and learns of everyone else's by loading the model again now and then. Call it before any other use.
func (s *Service) ServeOnly() { s.serveOnly = true }

func (g *generation) change(apply func(*model.Model)) {
	g.Lock()
	defer g.Unlock()
	apply(g.model)
	g.changed.Store(true)
}

// PostsChanged notes that posts were written. It does not block.
func (s *Service) PostsChanged(ids []string) { s.backlog.addPosts(ids) }

// EventsArrived notes that a user has new events. It does not block.
func (s *Service) EventsArrived(userID string) {
	if s.serveOnly {
		s.missedEvents.Store(true)
	} else {
		s.Outdate(userID)
	}
}

// Outdate notes that a user has changed, or was deleted. It does not block.
func (s *Service) Outdate(userID string) { s.backlog.addUser(userID) }

// SuspensionsChanged notes that users were suspended or reinstated. It does not block.
func (s *Service) SuspensionsChanged() { s.suspensionsChanged.Store(true) }
