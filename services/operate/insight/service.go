// Package insight saves each process's figures to Postgres and reports on all of them, so the console needs no Prometheus.
package insight

import (
	"context"
	"crypto/rand"
	"encoding/json/jsontext"
	"encoding/json/v2"
	"errors"
	"log/slog"
	"os"
	"runtime"
	"strings"
	"sync"
	"time"

	"twinfeed/control/jobs"
	"twinfeed/control/pg"
	"twinfeed/control/roster"
	"twinfeed/control/stats"
	"twinfeed/control/syncs"
	"twinfeed/feed"
	"twinfeed/telemetry"
)

const (
	saveInterval  = 10 * feed.Second
	pruneInterval = 5 * feed.Minute
	// An instance is lost after silentFor, and leaves the report after listedFor.
	silentFor = 35 * feed.Second
	listedFor = 10 * feed.Minute
)

// tiers are the widths of buckets, and how long each is kept.
var tiers = []struct{ width, life feed.Time }{
	{saveInterval, 2 * feed.Hour}, {5 * feed.Minute, 2 * feed.Day}, {feed.Hour, 31 * feed.Day},
}

// Options describe this process.
type Options struct {
	Roles   []string
	Version string
	// Checks ping each store. They run with every save, and feed twinfeed_store_up too.
	Checks map[feed.Dependency]func(context.Context) error
	// Caches give the bytes of each cache that does not report its own.
	Caches map[string]func() int64
	// SyncState reads how far twinfeed sync has come.
	SyncState func(context.Context) (*syncs.State, error)
	Clock     feed.Clock
}

// Stats keeps the figures and states of all instances.
type Stats interface {
	Add(ctx context.Context, instance string, state jsontext.Value, buckets []stats.Bucket) error
	Buckets(ctx context.Context, width, since feed.Time) ([]stats.Bucket, error)
	Instances(ctx context.Context, since feed.Time) ([][]byte, error)
	Prune(ctx context.Context, horizons map[feed.Time]feed.Time, unseenSince feed.Time) error
	ForgetInstance(ctx context.Context, instance string) error
}

// Queues measures the queues of jobs.
type Queues interface {
	Backlog(ctx context.Context, queue jobs.Queue) (waiting int64, oldestWait time.Duration, err error)
}

// Service saves and reports figures.
type Service struct {
	stats   Stats
	queues  Queues
	metrics *telemetry.Metrics
	options Options
	self    Instance

	saving sync.Mutex
	// saved holds the totals that Postgres has. After a failed save, the next one carries its figures.
	saved    map[string]float64
	prunedAt feed.Time
}

// New makes the service. Run starts the saving.
func New(figures Stats, queues Queues, metrics *telemetry.Metrics, options Options) *Service {
	host, _ := os.Hostname() // It is only a label.
	return &Service{stats: figures, queues: queues, metrics: metrics, options: options, self: Instance{
		ID: strings.ToLower(rand.Text()[:10]), Host: strings.ToValidUTF8(host, "?"),
		Version: options.Version, Roles: options.Roles, StartedAt: options.Clock(),
	}}
}

// Run saves at once and then every ten seconds. When ctx ends it saves a last time, and signs the instance off.
func (s *Service) Run(ctx context.Context) {
	ticker := time.NewTicker(saveInterval.Duration())
	defer ticker.Stop()
	for ctx.Err() == nil {
		if err := s.Save(ctx); err != nil && ctx.Err() == nil {
			slog.WarnContext(ctx, "statistics were not saved", "error", err)
		}
		select {
		case <-ticker.C:
		case <-ctx.Done():
		}
	}
	last, cancel := context.WithTimeout(context.WithoutCancel(ctx), pg.Timeout)
	defer cancel()
	if err := errors.Join(s.save(last, nil), s.stats.ForgetInstance(last, s.self.ID)); err != nil {
		slog.WarnContext(last, "the last statistics were not saved", "error", err)
	}
}

// Save checks the stores, and adds what happened since the last save to the deployment's figures.
func (s *Service) Save(ctx context.Context) error {
	stores := s.checkStores(ctx)
	ctx, cancel := context.WithTimeout(ctx, pg.Timeout)
	defer cancel()
	return s.save(ctx, stores)
}

func (s *Service) checkStores(ctx context.Context) map[feed.Dependency]bool {
	ctx, cancel := context.WithTimeout(ctx, pg.Timeout)
	defer cancel()
	stores := map[feed.Dependency]bool{}
	var mu sync.Mutex
	var checks sync.WaitGroup
	for store, check := range s.options.Checks {
		checks.Go(func() {
			up := check(ctx) == nil
			s.metrics.StoreUp(store, up)
			mu.Lock()
			defer mu.Unlock()
			stores[store] = up
		})
	}
	checks.Wait()
	return stores
}

func (s *Service) save(ctx context.Context, stores map[feed.Dependency]bool) error {
	s.saving.Lock()
	defer s.saving.Unlock()
	backlog, oldestWait, err := s.queues.Backlog(ctx, jobs.Rebuild)
	if err != nil {
		return err
	}
	s.metrics.Backlog(backlog, oldestWait)
	erasureWait, err := s.longestErasureWait(ctx)
	if err != nil {
		return err
	}
	s.metrics.ErasureWait(erasureWait)
	if err := s.measureSync(ctx); err != nil {
		return err
	}
	for name, bytes := range s.options.Caches {
		s.metrics.CacheBytes(name, bytes())
	}
	samples, err := s.metrics.Samples()
	if err != nil {
		return err
	}
	now := s.options.Clock()
	state, err := json.Marshal(s.describe(now, stores, samples))
	if err != nil {
		return err
	}
	totals, added := totalsOf(samples), map[string]float64{}
	for key, total := range totals {
		if total > s.saved[key] {
			added[key] = total - s.saved[key]
		}
	}
	peaks := map[string]float64{backlogKey: float64(backlog), oldestWaitKey: oldestWait.Seconds()}
	buckets, horizons := []stats.Bucket{}, map[feed.Time]feed.Time{}
	for _, tier := range tiers {
		buckets = append(buckets, stats.Bucket{Width: tier.width, Start: now - now%tier.width, Totals: added, Peaks: peaks})
		horizons[tier.width] = now - tier.life
	}
	if err := s.stats.Add(ctx, s.self.ID, state, buckets); err != nil {
		return err
	}
	s.saved = totals
	if now-s.prunedAt < pruneInterval {
		return nil
	}
	s.prunedAt = now
	return s.stats.Prune(ctx, horizons, now-listedFor)
}

func (s *Service) longestErasureWait(ctx context.Context) (longest time.Duration, err error) {
	for _, queue := range []jobs.Queue{jobs.Erasure, roster.Erasures(feed.Mongo), roster.Erasures(feed.Redis)} {
		_, wait, err := s.queues.Backlog(ctx, queue)
		if err != nil {
			return 0, err
		}
		longest = max(longest, wait)
	}
	return longest, nil
}

func (s *Service) describe(now feed.Time, stores map[feed.Dependency]bool, samples []telemetry.Sample) Instance {
	var memory runtime.MemStats
	runtime.ReadMemStats(&memory)
	self := s.self
	self.SeenAt, self.Stores, self.MemoryBytes = now, stores, memory.Sys-memory.HeapReleased
	for _, sample := range samples {
		switch sample.Name {
		case "streams":
			self.Streams = int64(sample.Value)
		case "cache_bytes":
			self.CacheBytes += int64(sample.Value)
		}
	}
	return self
}
