// Package learning keeps this process's ranking model in step with Postgres, and trains and evaluates its weights.
package learning

import (
	"context"
	"log/slog"

	"twinfeed/control"
	"twinfeed/feed"
	"twinfeed/services/ranking"
)

// Service owns the model.
type Service struct{}

// Profile is what the model knows of a user's taste.
type Profile struct{}

// New makes a service with an empty model.
func New(store *control.Store, clock feed.Clock, config func(context.Context) (*ranking.Config, error), memoryBytes int64, log *slog.Logger) *Service {
	return &Service{}
}

func (s *Service) Rank(context.Context, ranking.Request) (ranking.Result, error) {
	return ranking.Result{}, nil
}
func (s *Service) Run(ctx context.Context)                          { <-ctx.Done() }
func (s *Service) PostsChanged([]string)                            {}
func (s *Service) Outdate(string)                                   {}
func (s *Service) Reload(context.Context) error                     { return nil }
func (s *Service) Train(context.Context) error                      { return nil }
func (s *Service) Profile(context.Context, string) (Profile, error) { return Profile{}, nil }
