package tuning

import (
	"context"

	"github.com/cespare/xxhash/v2"

	"twinfeed/control/cache"
	"twinfeed/control/changelog"
	"twinfeed/control/config"
	"twinfeed/feed"
)

// Proposed is the Version of a config that is not stored.
const Proposed = -1

// Tuned is the config for one viewer.
type Tuned struct {
	*Config
	// Variant is "experiment:variant", or empty outside experiments.
	Variant string
	Version int64
	// Feed is set if this is the config of a declared feed.
	Feed *Declared

	declared map[feed.Scene]*Declared
}

// Store holds the versions of the config.
type Store interface {
	Tuning(ctx context.Context) (config.Tuning, error)
	Retune(ctx context.Context, decide func(config.Tuning) (config.TuningChange, error)) error
	Versions(ctx context.Context, below int64, limit int) ([]feed.ConfigVersion, error)
}

// Service reads and changes the config.
type Service struct {
	store   Store
	inForce *cache.Value[*compiled]
}

// compiled holds every config that a viewer can get, so that a request only picks one.
type compiled struct {
	base     Tuned
	running  []runningExperiment
	variants map[string]Tuned
	// patches has each variant's.
	patches     map[string][]byte
	guestLabels []string
}

type runningExperiment struct {
	Split
	variants []Tuned
}

// New makes the service.
func New(store Store, c *cache.Cache) *Service {
	return &Service{store: store, inForce: cache.NewValue(c, changelog.ConfigKey, func(ctx context.Context) (*compiled, error) {
		stored, err := store.Tuning(ctx)
		if err != nil {
			return nil, err
		}
		return compile(stored)
	})}
}

func compile(stored config.Tuning) (*compiled, error) {
	base, err := overlay(Default(), stored.Config.Overrides)
	if err != nil {
		return nil, err
	}
	c := &compiled{variants: map[string]Tuned{}, patches: map[string][]byte{}, guestLabels: feed.Labels(base.Guests.HiddenLabels)}
	c.base, err = newTuned(base, "", stored.Config.Version)
	if err != nil {
		return nil, err
	}
	for _, e := range stored.Running {
		running := runningExperiment{Split: SplitOf(e)}
		for i, variant := range e.Variants {
			config, err := overlay(base, patchOf(variant))
			if err != nil {
				return nil, err
			}
			tuned, err := newTuned(config, e.Label(i), stored.Config.Version)
			if err != nil {
				return nil, err
			}
			running.variants = append(running.variants, tuned)
			c.variants[tuned.Variant], c.patches[tuned.Variant] = tuned, patchOf(variant)
		}
		c.running = append(c.running, running)
	}
	return c, nil
}

func patchOf(v feed.Variant) []byte {
	if len(v.Patch) == 0 {
		return []byte("{}")
	}
	return v.Patch
}

// For returns the viewer's config: that of the earliest running experiment that takes them, or else the base.
// The empty viewer always gets the base.
func (s *Service) For(ctx context.Context, viewer string) (Tuned, error) {
	c, err := s.inForce.Get(ctx)
	if err != nil {
		return Tuned{}, err
	}
	if viewer != "" {
		for i := range c.running {
			if variant, in := c.running[i].Assign(viewer); in {
				return c.running[i].variants[variant], nil
			}
		}
	}
	return c.base, nil
}

// Named returns the config of the variant that a scroll started with, or the base if its experiment has stopped.
func (s *Service) Named(ctx context.Context, variant string, declared feed.Scene) (Tuned, error) {
	c, err := s.inForce.Get(ctx)
	if err != nil {
		return Tuned{}, err
	}
	if tuned, ok := c.variants[variant]; ok {
		return tuned.In(declared)
	}
	return c.base.In(declared)
}

// Propose returns the viewer's config as it would be once a patch is saved: their variant stays on top. It stores nothing.
func (s *Service) Propose(ctx context.Context, viewer string, mergePatch []byte) (Tuned, error) {
	tuned, err := s.For(ctx, viewer)
	if err != nil {
		return Tuned{}, err
	}
	c, err := s.inForce.Get(ctx)
	if err != nil {
		return Tuned{}, err
	}
	config, err := Patch(c.base.Config, mergePatch)
	if variant, in := c.patches[tuned.Variant]; in && err == nil {
		config, err = overlay(config, variant)
	}
	if err != nil {
		return Tuned{}, err
	}
	return newTuned(config, tuned.Variant, Proposed)
}

// GuestLabels gives the folded labels that guests are kept from.
func (s *Service) GuestLabels(ctx context.Context) ([]string, error) {
	c, err := s.inForce.Get(ctx)
	if err != nil {
		return nil, err
	}
	return c.guestLabels, nil
}

// Split assigns viewers to an experiment's variants, the same way in every process and release.
type Split struct {
	// seed makes the splits of different experiments independent.
	seed     uint64
	variants []feed.Variant
}

// SplitOf prepares an experiment's split.
func SplitOf(e feed.Experiment) Split { return Split{xxhash.Sum64String(e.Name), e.Variants} }

// Assign returns the index of the viewer's variant, unless they are outside all shares.
func (s Split) Assign(viewer string) (variant int, in bool) {
	var digest xxhash.Digest
	digest.ResetWithSeed(s.seed)
	_, _ = digest.WriteString(viewer) // It never fails.
	point := float64(digest.Sum64()>>11) / (1 << 53)
	for i := range s.variants {
		point -= s.variants[i].Share
		if point < 0 {
			return i, true
		}
	}
	return 0, false
}
