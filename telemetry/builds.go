package telemetry

import (
	"time"

	"github.com/prometheus/client_golang/prometheus"

	"twinfeed/feed"
	"twinfeed/internal/rescue"
)

type buildMetrics struct {
	builds, jobs                       *family[operation]
	rebuildRequests                    *family[split]
	backlog, oldestWait, erasureWait   prometheus.Gauge
	syncLag, syncRetained, syncRefused prometheus.Gauge
	recallFailures, featureDefaults    *family[prometheus.Counter]
}

func (r registrar) buildMetrics() buildMetrics {
	requests := r.counter("rebuild_requests_total", "Requests for a new pool.", "cause", "outcome")
	panics := prometheus.CounterOpts{Name: prefix + "panics_total", Help: "Panics in background work."}
	r.registry.MustRegister(prometheus.NewCounterFunc(panics, func() float64 { return float64(rescue.Count()) }))
	return buildMetrics{
		builds: by(r.operation("build", "builds of a version", jobSeconds, "scene"), names(feed.Following, feed.ForYou, feed.Hot)...),
		// Prometheus keeps the label "job" for the target.
		jobs: by(r.operation("job", "runs of background work", jobSeconds, "name")),
		rebuildRequests: newFamily(func(cause string) split {
			return split{requests(cause, "queued"), requests(cause, "debounced")}
		}),
		backlog:         r.gauge("rebuild_backlog", "Rebuild commands in the deployment's queue.")(),
		oldestWait:      r.gauge("rebuild_oldest_wait_seconds", "Wait of the oldest rebuild command.")(),
		erasureWait:     r.gauge("erasure_oldest_wait_seconds", "Wait of the oldest erasure that has not succeeded.")(),
		syncLag:         r.gauge("sync_lag_seconds", "Age of the last state of the source that sync has stored whole.")(),
		syncRetained:    r.gauge("sync_retained_wal_bytes", "WAL that the source kept for sync's slot at that time.")(),
		syncRefused:     r.gauge("sync_refused_rows", "Refusals of the source's rows, since sync began.")(),
		recallFailures:  by(r.counter("recall_failures_total", "Recall sources that failed or missed their deadline.", "source")),
		featureDefaults: by(r.counter("feature_defaults_total", "Candidates for which a feature took its default.", "feature")),
	}
}

// Build records the build of a version.
func (m *Metrics) Build(scene feed.Scene, took time.Duration, err error) {
	m.builds.of(string(scene)).record(took, err)
}

// RebuildRequest counts a request for a new pool.
func (m *Metrics) RebuildRequest(cause string, debounced bool) {
	if outcomes := m.rebuildRequests.of(cause); debounced {
		outcomes.bad.Inc()
	} else {
		outcomes.good.Inc()
	}
}

// Backlog reports the state of the rebuild queue.
func (m *Metrics) Backlog(jobs int64, oldestWait time.Duration) {
	m.backlog.Set(float64(jobs))
	m.oldestWait.Set(oldestWait.Seconds())
}

// ErasureWait reports how long the oldest erasure has waited.
func (m *Metrics) ErasureWait(wait time.Duration) { m.erasureWait.Set(wait.Seconds()) }

// Sync reports the state of twinfeed sync.
func (m *Metrics) Sync(lagSeconds float64, retainedBytes, refusedRows int64) {
	m.syncLag.Set(lagSeconds)
	m.syncRetained.Set(float64(retainedBytes))
	m.syncRefused.Set(float64(refusedRows))
}

// Job records a run of background work.
func (m *Metrics) Job(name string, took time.Duration, err error) { m.jobs.of(name).record(took, err) }

// RecallFailure counts a source that gave a build nothing because it failed.
func (m *Metrics) RecallFailure(source string) { m.recallFailures.of(source).Inc() }

// FeatureDefaults counts candidates for which a feature had no value.
func (m *Metrics) FeatureDefaults(feature string, n int) { add(m.featureDefaults.of(feature), n) }
