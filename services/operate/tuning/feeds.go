package tuning

import (
	"cmp"
	"context"
	"encoding/json/v2"
	"errors"
	"fmt"
	"maps"
	"net/url"
	"slices"
	"strings"

	"twinfeed/control/config"
	"twinfeed/feed"
	"twinfeed/services/serving/filters"
)

// maxFeeds keeps the series of metrics few.
const maxFeeds = 32

// Feeds are those that operators declare.
type Feeds map[feed.Scene]Feed

// Feed is a scene under another name, with a filter and settings of its own.
type Feed struct {
	Scene feed.Scene `json:"scene"`
	// Filter has a value, or a list of them, for each of some query parameters.
	Filter map[string]any `json:"filter,omitempty"`
	Patch  map[string]any `json:"patch,omitempty"`
}

// Knows reports whether a scene or a declared feed has the name.
func (f Feeds) Knows(name feed.Scene) bool {
	_, declared := f[name]
	return declared || slices.Contains(feed.Scenes, name)
}

// Reserved reports whether a feed may not be declared under a name, since a scene or a route has it.
func Reserved(name feed.Scene) bool { return name == "stream" || slices.Contains(feed.Scenes, name) }

// Declared is a feed, ready to be served.
type Declared struct {
	Name, Scene feed.Scene
	// Query is its filter.
	Query url.Values
	// Sum changes with its patch.
	Sum    uint64
	config *Config
}

// ErrNoSuchFeed is for a name that the config lacks.
var ErrNoSuchFeed = fmt.Errorf("%w: no such feed", feed.ErrNotFound)

// In returns the config of a declared feed, which is this one with the feed's patch on top. The empty name changes nothing.
func (t Tuned) In(name feed.Scene) (Tuned, error) {
	if name == "" {
		return t, nil
	}
	t.Feed = t.declared[name]
	if t.Feed == nil {
		return t, ErrNoSuchFeed
	}
	t.Config = t.Feed.config
	return t, nil
}

func newTuned(config *Config, variant string, version int64) (Tuned, error) {
	t := Tuned{Config: config, Variant: variant, Version: version, declared: map[feed.Scene]*Declared{}}
	for name, f := range config.Feeds {
		patch, query := f.patch(), f.query()
		patched, err := overlay(config, patch)
		if err != nil {
			return t, err
		}
		t.declared[name] = &Declared{Name: name, Scene: f.Scene, Query: query, Sum: feed.Fingerprint(string(patch)), config: patched}
	}
	return t, nil
}

func (f Feed) patch() []byte {
	patch, _ := json.Marshal(f.Patch, json.Deterministic(true)) // It was decoded from JSON.
	return patch
}

func (f Feed) query() url.Values {
	query := url.Values{}
	for name, given := range f.Filter {
		for _, value := range valuesOf(given) {
			query.Add(name, fmt.Sprint(value))
		}
	}
	return query
}

func valuesOf(given any) []any {
	if values, isList := given.([]any); isList {
		return values
	}
	return []any{given}
}

func (c *Config) validateFeeds() error {
	if len(c.Feeds) > maxFeeds {
		return feed.Invalid("feeds", "may hold at most %d", maxFeeds)
	}
	for _, name := range slices.Sorted(maps.Keys(c.Feeds)) {
		path := "feeds." + string(name)
		switch f := c.Feeds[name]; {
		case !name.WellFormed():
			return feed.Invalid(path, "needs a name of up to 40 lower-case letters, digits, - and _")
		case Reserved(name):
			return feed.Invalid(path, "has the name of another list or route")
		case !slices.Contains(feed.Feeds, f.Scene):
			return feed.Invalid(path+".scene", "must be one of %s", strings.Join(feed.Strings(feed.Feeds), ", "))
		default:
			if err := cmp.Or(within(path+".filter", f.checkFilter()), within(path+".patch", f.checkPatch(c))); err != nil {
				return err
			}
		}
	}
	return nil
}

// within puts a path before the field that an error names.
func within(path string, err error) error {
	if invalid, ok := errors.AsType[*feed.InvalidError](err); ok {
		return feed.Invalid(path+"."+invalid.Field, "%s", invalid.Cause)
	}
	return err
}

func (f Feed) checkFilter() error {
	taken := filters.OfFeeds
	if f.Scene == feed.Latest {
		taken = filters.OfLatest
	}
	notText := func(value any) bool {
		text, _ := value.(string)
		return value != true && (text == "" || strings.ContainsRune(text, 0))
	}
	for name, given := range f.Filter {
		if !slices.Contains(filters.Names(taken), name) {
			return feed.Invalid(name, "is not a filter of %s", f.Scene)
		}
		if values := valuesOf(given); len(values) == 0 || slices.ContainsFunc(values, notText) {
			return feed.Invalid(name, "must be a string, or a list of strings")
		}
	}
	_, err := filters.Parse(f.Scene, taken, f.query())
	return err
}

func (f Feed) checkPatch(config *Config) error {
	base := *config
	base.Feeds = nil
	if _, nested := f.Patch["feeds"]; nested {
		return feed.Invalid("feeds", "cannot be set for one feed")
	}
	patched, err := Patch(&base, f.patch())
	if err != nil {
		return err
	}
	for _, change := range Diff(&base, patched) {
		if change.deployment {
			return feed.Invalid(change.Path, "is the same for the whole deployment, so one feed cannot set it")
		}
	}
	return nil
}

// DeclaredFeeds reads the feeds of the config in force, for a command that has no Service.
func DeclaredFeeds(ctx context.Context, store *config.Store) (Feeds, error) {
	stored, err := store.Tuning(ctx)
	if err != nil {
		return nil, err
	}
	resolved, err := Resolve(stored.Config)
	if err != nil {
		return nil, err
	}
	return resolved.Feeds, nil
}
