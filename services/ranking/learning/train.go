package learning

import (
	"context"
	"encoding/json/v2"
	"fmt"
	"maps"

	"twinfeed/services/ranking"
	"twinfeed/services/ranking/model"
	"twinfeed/services/ranking/train"
)

// Train learns weights from the stored history, and makes them live if they beat the live ones on later events.
func (s *Service) Train(ctx context.Context) error {
	cfg, err := s.config(ctx)
	if err != nil || !cfg.Training.Enabled {
		return err
	}
	if err := s.readWeights(ctx); err != nil {
		return err
	}
	var run train.Result
	err = s.withSpareModel(ctx, func(ctx context.Context, w model.Window) (err error) {
		run, err = train.Run(ctx, w, cfg, *s.trained.Load(), s.clock())
		return err
	})
	if err != nil {
		return fmt.Errorf("train the ranking weights: %w", err)
	}
	for name, t := range run.Trials() {
		s.log.InfoContext(ctx, "trained the ranking weights",
			"score", name, "examples", t.Examples, "heldOut", t.HeldOut, "new", t.New, "current", t.Current, "live", t.Better)
	}
	if run.Better() {
		if err := s.goLive(ctx, run); err != nil {
			return err
		}
	}
	trials, err := json.Marshal(maps.Collect(run.Trials()))
	if err != nil {
		return err
	}
	return s.store.AddTrainingRun(ctx, trials)
}

func (s *Service) goLive(ctx context.Context, run train.Result) error {
	report, err := json.Marshal(run)
	if err != nil {
		return err
	}
	if err := s.store.SetLiveTraining(ctx, report); err != nil {
		return err
	}
	s.trained.Store(&run.Trained)
	return nil
}

// Evaluate replays the stored history through the pipeline under a config, beside simple baselines. It stores nothing.
func (s *Service) Evaluate(ctx context.Context, cfg *ranking.Config) (report train.Report, err error) {
	err = s.withSpareModel(ctx, func(ctx context.Context, w model.Window) (err error) {
		report, err = train.Evaluate(ctx, w, cfg, s.clock())
		return err
	})
	return report, err
}

// withSpareModel is withWindow once no other load or training is running.
func (s *Service) withSpareModel(ctx context.Context, use func(context.Context, model.Window) error) error {
	if err := s.spare.Acquire(ctx, 1); err != nil {
		return err
	}
	defer s.spare.Release(1)
	return s.withWindow(ctx, use)
}
