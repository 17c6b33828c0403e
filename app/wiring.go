package app

import (
	"context"
	"slices"

	"twinfeed/control"
	"twinfeed/control/cache"
	"twinfeed/control/changelog"
	"twinfeed/control/roster"
	"twinfeed/feed"
	"twinfeed/gateway"
	"twinfeed/readmodels/seen"
	"twinfeed/readmodels/versions"
	"twinfeed/services/intake/records"
	"twinfeed/services/intake/signals"
	"twinfeed/services/operate/experiments"
	"twinfeed/services/operate/insight"
	"twinfeed/services/operate/inspect"
	"twinfeed/services/operate/tuning"
	"twinfeed/services/operate/worker"
	"twinfeed/services/ranking"
	"twinfeed/services/ranking/learning"
	"twinfeed/services/scenes"
	"twinfeed/services/serving/cards"
	"twinfeed/services/serving/cursors"
	"twinfeed/services/serving/live"
	"twinfeed/services/serving/scene"
	"twinfeed/services/serving/visibility"
	"twinfeed/telemetry"
)

// Shares of the cache's memory.
const (
	versionsPercent = 29
	seenPercent     = 5
	factsPercent    = 100 - versionsPercent - seenPercent
)

// wiring holds one of everything.
type wiring struct {
	gateway.Parts
	Store    *control.Store
	Cache    *cache.Cache
	scenes   scenes.Scenes
	Versions *versions.Store
	Seen     *seen.Store
	Learning *learning.Service
	roster   *roster.Store
	// optionalStores are those that this instance has.
	optionalStores []feed.Dependency
	clock          feed.Clock
	jobs           *worker.Runner
	// outdated says that another process ran all periodic work or an import, or that changes were missed.
	outdated chan struct{}
}

func (a *App) wire(ctx context.Context, s Settings, o Options) (*wiring, error) {
	w := &wiring{Metrics: telemetry.New(), Log: o.Log, Load: &gateway.Load{}, clock: o.Clock, outdated: make(chan struct{}, 1)}
	if err := a.openStores(ctx, w, s); err != nil {
		return nil, err
	}
	keys := cursors.Watch(w.Store.Deployment, w.Cache)
	w.Tuning, w.Experiments = tuning.New(w.Store.Config, w.Cache), experiments.New(w.Store.Config, w.Store.Events, w.clock)
	w.Reader = &scene.Reader{Fence: w.Cache, Tuning: w.Tuning, Views: visibility.New(w.Cache, w.clock, w.Tuning.GuestLabels), Metrics: w.Metrics}
	w.Learning = learning.New(w.Store.History, w.clock, func(ctx context.Context) (*ranking.Config, error) {
		tuned, err := w.Tuning.For(ctx, "")
		if err != nil {
			return nil, err
		}
		return &tuned.Ranking, nil
	}, s.ModelMiB<<20, w.Log)
	if !slices.Contains(s.Role, WorkerRole) {
		w.Learning.ServeOnly()
	}
	var err error
	w.scenes, err = scenes.New(scenes.Parts{
		Store: w.Store, Cache: w.Cache, Versions: w.Versions, Seen: w.Seen, Keys: keys, Tuning: w.Tuning, Reader: w.Reader,
		Ranker: w.Learning, Clock: w.clock, Metrics: w.Metrics,
	})
	if err != nil {
		return nil, err
	}
	w.Scenes, w.Cursors, w.Fence = w.scenes.Set, keys, w.fence
	w.Cards = cards.Encoder{Cache: w.Cache}
	w.Records = records.Service{Store: w.Store.Facts}
	w.Signals = &signals.Service{
		Store: w.Store.Events, Cache: w.Cache, Seen: w.Seen, Views: w.Reader.Views, Tuning: w.Tuning, Clock: w.clock, Metrics: w.Metrics,
		AddressKey: []byte(s.Auth.JWTSecret),
	}
	w.Live = live.NewHub(w.Scenes, w.Cache, w.Reader, w.Metrics)
	w.Inspect = inspect.Service{Cache: w.Cache, Versions: w.Versions, Learning: w.Learning, Reader: w.Reader, Counts: w.Store.Counts, Training: w.Store.History}
	w.Health = logChanges(w.healthChecks(), w.Log)
	w.Insight = insight.New(w.Store.Stats, w.Store.Jobs, w.Metrics, insight.Options{
		Roles: s.Role, Version: o.Version, Checks: w.Health, SyncState: w.Store.Sync.State, Clock: w.clock,
		Caches: map[string]func() int64{"versions": w.Versions.CacheBytes, "seen": w.Seen.CacheBytes},
	})
	w.jobs, w.RunJobs = w.newJobs(), w.settle
	w.subscribe()
	// From here on the change log is followed, so nothing that the model loads can be outdated unnoticed.
	return w, w.fence(ctx)
}

func (w *wiring) fence(ctx context.Context) error {
	_, err := w.Cache.Fence(ctx)
	return err
}

// subscribe passes the change log on to what keeps state outside the cache.
func (w *wiring) subscribe() {
	w.Cache.OnTopic(changelog.Post, func(id string) { w.Learning.PostsChanged([]string{id}) })
	w.Cache.OnTopic(changelog.Activity, w.Learning.EventsArrived)
	w.Cache.OnTopic(changelog.User, w.Learning.Outdate)
	w.Cache.OnKey(changelog.SuspensionsKey, w.Learning.SuspensionsChanged)
	w.Cache.OnReset(w.Seen.Forget)
	w.Cache.OnKey(changelog.SettledKey, func() {
		select {
		case w.outdated <- struct{}{}:
		default:
		}
	})
}

func (w *wiring) followOthers(ctx context.Context) {
	for {
		select {
		case <-w.outdated:
			if err := w.Learning.Reload(ctx); err != nil && ctx.Err() == nil {
				w.Log.Warn("the For You model was not reloaded", "error", err)
			}
		case <-ctx.Done():
			return
		}
	}
}
