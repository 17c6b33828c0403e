// Package experiments starts and stops experiments on the config, and says how their variants did.
package experiments

import (
	"cmp"
	"context"
	"encoding/json/jsontext"
	"errors"
	"fmt"
	"reflect"
	"regexp"
	"slices"

	"twinfeed/control/config"
	"twinfeed/control/events"
	"twinfeed/control/pg"
	"twinfeed/feed"
	"twinfeed/services/operate/tuning"
)

const (
	maxVariants = 10
	maxRunning  = 20
	// shareSlack forgives the rounding in shares such as thirds.
	shareSlack = 1e-9
)

// Names travel in every feedVersion and event, so they are short and need no escaping.
var validName = regexp.MustCompile(`^[A-Za-z0-9_-]{1,32}$`)

const nameRule = "must be 1 to 32 letters, digits, _ or -"

// Store holds the experiments.
type Store interface {
	Retune(ctx context.Context, decide func(config.Tuning) (config.TuningChange, error)) error
	Experiments(ctx context.Context) ([]feed.Experiment, error)
	Experiment(ctx context.Context, name string) (feed.Experiment, error)
	StopExperiment(ctx context.Context, name string) error
}

// Events says what each user did on the pages of a variant.
type Events interface {
	Outcomes(ctx context.Context, label string, until feed.Time, visit func(events.Outcome)) error
}

// Service manages experiments.
type Service struct {
	store  Store
	events Events
	clock  feed.Clock
}

// New makes the service.
func New(store Store, events Events, clock feed.Clock) *Service {
	return &Service{store: store, events: events, clock: clock}
}

// Start begins an experiment. Starting a running one again, with the same variants, changes nothing.
func (s *Service) Start(ctx context.Context, e feed.Experiment) (feed.Experiment, error) {
	ctx, cancel := context.WithTimeout(ctx, pg.Timeout)
	defer cancel()
	e.Variants = slices.Clone(e.Variants)
	for i := range e.Variants {
		if len(e.Variants[i].Patch) == 0 {
			e.Variants[i].Patch = jsontext.Value("{}")
		}
	}
	err := s.store.Retune(ctx, func(current config.Tuning) (change config.TuningChange, err error) {
		if i := slices.IndexFunc(current.Running, func(r feed.Experiment) bool { return r.Name == e.Name }); i >= 0 {
			if !slices.EqualFunc(current.Running[i].Variants, e.Variants, sameVariant) {
				return change, feed.Invalid("variants", "cannot change while the experiment runs; stop it, and start one with a new name")
			}
			if !reflect.DeepEqual(current.Running[i].EndsAt, e.EndsAt) {
				return change, feed.Invalid("endsAt", "cannot change while the experiment runs")
			}
			e = current.Running[i]
			return change, nil
		}
		if e.EndsAt != nil && *e.EndsAt <= s.clock() {
			return change, feed.Invalid("endsAt", "must lie ahead")
		}
		base, err := tuning.Resolve(current.Config)
		if err != nil {
			return change, err
		}
		if err := Validate(e, base); err != nil {
			return change, err
		}
		return config.TuningChange{Experiment: &e}, roomBeside(current.Running)
	})
	return e, err
}

func sameVariant(a, b feed.Variant) bool {
	return a.Name == b.Name && a.Share == b.Share && config.SameJSON(a.Patch, b.Patch)
}

func totalShare(e feed.Experiment) (total float64) {
	for _, variant := range e.Variants {
		total += variant.Share
	}
	return total
}

func roomBeside(running []feed.Experiment) error {
	if len(running) >= maxRunning {
		return feed.Invalid("name", "at most %d experiments run at a time", maxRunning)
	}
	for _, other := range running {
		if totalShare(other) > 1-shareSlack {
			return feed.Invalid("variants", "the running experiment %s takes every viewer, and a viewer is in one at a time", other.Name)
		}
	}
	return nil
}

// Validate names the first thing that is wrong with an experiment on this base config.
func Validate(e feed.Experiment, base *tuning.Config) error {
	if !validName.MatchString(e.Name) {
		return feed.Invalid("name", nameRule)
	}
	if len(e.Variants) < 2 || len(e.Variants) > maxVariants {
		return feed.Invalid("variants", "must be 2 to %d, the control first", maxVariants)
	}
	for i, variant := range e.Variants {
		field := fmt.Sprintf("variants.%d.", i)
		switch {
		case !validName.MatchString(variant.Name):
			return feed.Invalid(field+"name", nameRule)
		case slices.ContainsFunc(e.Variants[:i], func(v feed.Variant) bool { return v.Name == variant.Name }):
			return feed.Invalid(field+"name", "%q is used twice", variant.Name)
		case !(variant.Share > 0 && variant.Share <= 1):
			return feed.Invalid(field+"share", "must be above 0 and at most 1, such as 0.5 for half of the viewers")
		}
		if err := tuning.CheckVariant(base, variant); err != nil {
			if invalid, ok := errors.AsType[*feed.InvalidError](err); ok {
				return feed.Invalid(field+"patch."+invalid.Field, "%s", invalid.Cause)
			}
			return err
		}
	}
	if total := totalShare(e); total > 1+shareSlack {
		return feed.Invalid("variants", "the shares add up to %.4g%% of the viewers, which is more than all", 100*total)
	}
	return tuning.Edit{Note: e.Note}.Check()
}

// List returns all experiments, newest first.
func (s *Service) List(ctx context.Context) ([]feed.Experiment, error) {
	ctx, cancel := context.WithTimeout(ctx, pg.Timeout)
	defer cancel()
	return s.store.Experiments(ctx)
}

// Get returns an experiment, or feed.ErrNotFound.
func (s *Service) Get(ctx context.Context, name string) (feed.Experiment, error) {
	if !validName.MatchString(name) {
		return feed.Experiment{}, feed.ErrNotFound
	}
	ctx, cancel := context.WithTimeout(ctx, pg.Timeout)
	defer cancel()
	return s.store.Experiment(ctx, name)
}

// Stop returns an experiment's viewers to the base config. Its results stay.
func (s *Service) Stop(ctx context.Context, name string) error {
	ctx, cancel := context.WithTimeout(ctx, pg.Timeout)
	defer cancel()
	if _, err := s.Get(ctx, name); err != nil {
		return err
	}
	return s.store.StopExperiment(ctx, name)
}

// StopEnded stops the experiments whose time is up.
func (s *Service) StopEnded(ctx context.Context) error {
	all, err := s.List(ctx)
	for _, e := range all {
		if e.StoppedAt == nil && e.EndsAt != nil && *e.EndsAt <= s.clock() {
			err = errors.Join(err, s.store.StopExperiment(ctx, e.Name))
		}
	}
	return err
}

// Results compares the variants by the events that are credited to them, and that arrived while the experiment ran.
func (s *Service) Results(ctx context.Context, name string) (*Results, error) {
	e, err := s.Get(ctx, name)
	if err != nil {
		return nil, err
	}
	split := tuning.SplitOf(e)
	arms := make([]arm, len(e.Variants))
	until := *cmp.Or(e.StoppedAt, e.EndsAt, new(s.clock()+feed.Day))
	for i := range arms {
		err := s.events.Outcomes(ctx, e.Label(i), until, func(o events.Outcome) {
			// An event's variant is the client's word, so it counts only if the user was assigned to it.
			if assigned, in := split.Assign(o.UserID); in && assigned == i {
				arms[i].add(o)
			}
		})
		if err != nil {
			return nil, err
		}
	}
	return compare(e, arms), nil
}
