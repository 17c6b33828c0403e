package importer

import (
	"context"
	"encoding/json/jsontext"
	"encoding/json/v2"
	"errors"
	"slices"

	"twinfeed/control"
	"twinfeed/feed"
	"twinfeed/services/intake/ingest"
	"twinfeed/services/operate/experiments"
	"twinfeed/services/operate/tuning"
)

// The times of these two kinds say what operators did, so they are read as text and never shifted.

func configKind() *kind {
	return &kind{
		name: "config", required: []string{"version", "overrides"},
		fields: newFields(feed.Field{Name: "version", Shape: feed.NumberShape}, feed.Field{Name: "overrides", Shape: feed.JSONShape},
			feed.Field{Name: "at"}, feed.Field{Name: "actor"}, feed.Field{Name: "note"}),
		load: oneByOne(checkConfig, restoreConfig),
	}
}

func experimentKind() *kind {
	return &kind{
		name: "experiments", required: []string{"name", "variants"},
		fields: newFields(feed.Field{Name: "name"}, feed.Field{Name: "variants", Shape: feed.JSONShape},
			feed.Field{Name: "startedAt"}, feed.Field{Name: "stoppedAt"}, feed.Field{Name: "endsAt"}, feed.Field{Name: "actor"}, feed.Field{Name: "note"}),
		load: oneByOne(checkExperiment, restoreExperiment),
	}
}

func checkAuthorship(actor, note string) error {
	if actor != "" {
		if err := ingest.CheckID(actor); err != nil {
			return ingest.Blame("actor", err)
		}
	}
	return tuning.Edit{Note: note}.Check()
}

func checkConfig(v feed.ConfigVersion) error {
	if v.Version < 1 {
		return feed.Invalid("version", "must be 1 or more")
	}
	if _, err := tuning.Patch(tuning.Default(), v.Overrides); err != nil {
		return err
	}
	return checkAuthorship(v.Actor, v.Note)
}

// checkExperiment leaves out the patches: those of a stopped experiment need not fit today's config.
func checkExperiment(e feed.Experiment) error {
	e.Variants = slices.Clone(e.Variants)
	for i := range e.Variants {
		e.Variants[i].Patch = jsontext.Value("{}")
	}
	if err := experiments.Validate(e, tuning.Default()); err != nil {
		return err
	}
	return checkAuthorship(e.Actor, e.Note)
}

func restoreConfig(store *control.Store, ctx context.Context, v feed.ConfigVersion) error {
	return store.Config.RestoreVersion(ctx, v)
}

func restoreExperiment(store *control.Store, ctx context.Context, e feed.Experiment) error {
	if e.StoppedAt == nil {
		current, err := store.Config.Tuning(ctx)
		if err != nil {
			return err
		}
		base, err := tuning.Resolve(current.Config)
		if err != nil {
			return err
		}
		if err := experiments.Validate(e, base); err != nil {
			return err
		}
	}
	return store.Config.RestoreExperiment(ctx, e)
}

// oneByOne loads a kind that has few rows, each of which decodes into a T.
func oneByOne[T any](check func(T) error, restore func(*control.Store, context.Context, T) error) func(context.Context, *fileRun) error {
	return func(ctx context.Context, r *fileRun) error {
		return load(ctx, r, loader[T]{
			build: func(row *row) (item T, err error) {
				err = r.eachValue(row, func(name []byte, value jsontext.Value) error {
					return json.Unmarshal(feed.Fields{string(name): value}.Encode(), &item, json.RejectUnknownMembers(true))
				})
				if err == nil {
					err = check(item)
				}
				return item, err
			},
			owner: func(*T) string { return "" },
			store: func(ctx context.Context, items []T) ([]error, error) {
				refusals := make([]error, len(items))
				for i, item := range items {
					refusals[i] = restore(r.Store, ctx, item)
					if _, invalid := errors.AsType[*feed.InvalidError](refusals[i]); refusals[i] != nil && !invalid {
						return nil, refusals[i]
					}
				}
				return refusals, nil
			},
		})
	}
}

// declaredFeeds reads the feeds that the config in force declares. A dry run has no config, and knows of none.
func (r *run) declaredFeeds(ctx context.Context) (tuning.Feeds, error) {
	if r.Store == nil {
		return nil, nil
	}
	return tuning.DeclaredFeeds(ctx, r.Store.Config)
}
