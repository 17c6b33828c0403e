// Package telemetry counts and times what the server does, for Prometheus, the console and traces.
package telemetry

import (
	"net/http"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/collectors"
	"github.com/prometheus/client_golang/prometheus/promauto"
	"github.com/prometheus/client_golang/prometheus/promhttp"
)

const prefix = "twinfeed_"

// Bucket bounds. Alerts and the dashboard name some of them.
var (
	RequestSeconds = []float64{.0001, .00025, .0005, .001, .0025, .005, .01, .025, .05, .1, .25, .5, 1, 2, 5}
	jobSeconds     = []float64{.001, .0025, .005, .01, .025, .05, .1, .25, 1, 5, 30, 120, 600}
	AgeSeconds     = []float64{1, 5, 15, 30, 60, 120, 300, 600, 900, 1800, 3600, 21600, 86400, 604800}
	candidates     = []float64{0, 10, 20, 40, 80, 150, 300, 1000, 5000}
)

// Metrics is one process's figures. Its methods are safe for concurrent use, and allocate only on a label's first use.
type Metrics struct {
	registry *prometheus.Registry
	pageMetrics
	buildMetrics
	storeMetrics
	trafficMetrics
}

// New makes the metrics, in a registry of their own.
func New() *Metrics {
	r := registrar{prometheus.NewRegistry()}
	return &Metrics{
		registry: r.registry, pageMetrics: r.pageMetrics(), buildMetrics: r.buildMetrics(),
		storeMetrics: r.storeMetrics(), trafficMetrics: r.trafficMetrics(),
	}
}

// Handler serves the metrics to Prometheus, with those of the Go runtime and the process.
func (m *Metrics) Handler() http.Handler {
	process := prometheus.NewRegistry()
	process.MustRegister(collectors.NewGoCollector(), collectors.NewProcessCollector(collectors.ProcessCollectorOpts{}))
	return promhttp.HandlerFor(prometheus.Gatherers{m.registry, process}, promhttp.HandlerOpts{})
}

type registrar struct{ registry *prometheus.Registry }

func (r registrar) counter(name, help string, labels ...string) func(...string) prometheus.Counter {
	return promauto.With(r.registry).NewCounterVec(prometheus.CounterOpts{Name: prefix + name, Help: help}, labels).WithLabelValues
}

func (r registrar) gauge(name, help string, labels ...string) func(...string) prometheus.Gauge {
	return promauto.With(r.registry).NewGaugeVec(prometheus.GaugeOpts{Name: prefix + name, Help: help}, labels).WithLabelValues
}

func (r registrar) histogram(name, help string, buckets []float64, labels ...string) func(...string) prometheus.Observer {
	options := prometheus.HistogramOpts{Name: prefix + name, Help: help, Buckets: buckets}
	return promauto.With(r.registry).NewHistogramVec(options, labels).WithLabelValues
}

// operation times something that can fail.
type operation struct {
	seconds  prometheus.Observer
	failures prometheus.Counter
}

func (r registrar) operation(name, what string, buckets []float64, labels ...string) func(...string) operation {
	seconds := r.histogram(name+"_seconds", "Duration of "+what+", failed ones too.", buckets, labels...)
	failures := r.counter(name+"_failures_total", "Failed "+what+".", labels...)
	return func(values ...string) operation { return operation{seconds(values...), failures(values...)} }
}

func (o operation) record(took time.Duration, err error) {
	o.seconds.Observe(took.Seconds())
	if err != nil {
		o.failures.Inc()
	}
}

// split counts two outcomes of one thing.
type split struct{ good, bad prometheus.Counter }

func (s split) add(good, bad int) {
	add(s.good, good)
	add(s.bad, bad)
}

// add ignores a negative number, on which a counter would panic.
func add(counter prometheus.Counter, n int) {
	if n > 0 {
		counter.Add(float64(n))
	}
}
