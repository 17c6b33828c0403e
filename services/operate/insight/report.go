package insight

import "twinfeed/feed"

// Report is the answer of GET /api/admin/stats?range=15m|1h|6h|24h|7d|30d. It covers every process.
type Report struct {
	Now         feed.Time `json:"now"`
	Range       string    `json:"range"`
	StepSeconds int64     `json:"stepSeconds"`
	Health      Health    `json:"health"`
	// Summary is the whole range as one point.
	Summary Point `json:"summary"`
	// Points has one for each step, oldest first. The last is still filling.
	Points []Point `json:"points"`
}

// Health is the present state.
type Health struct {
	// Status is "ok", or "degraded" when there are problems.
	Status string `json:"status"`
	// Problems are sentences for an operator.
	Problems []string `json:"problems"`
	// Stores is false for a store that some live instance cannot use. It leaves out one that all run without.
	Stores            map[feed.Dependency]bool `json:"stores"`
	Instances         []Instance               `json:"instances"`
	Backlog           int64                    `json:"backlog"`
	OldestWaitSeconds float64                  `json:"oldestWaitSeconds"`
	Sync              *Sync                    `json:"sync,omitzero"`
}

// Instance is one process.
type Instance struct {
	ID      string `json:"id"`
	Host    string `json:"host"`
	Version string `json:"version"`
	// Roles holds "gateway", "worker" or both.
	Roles     []string  `json:"roles"`
	StartedAt feed.Time `json:"startedAt"`
	SeenAt    feed.Time `json:"seenAt"`
	// Alive is false for one that stopped reporting without a clean exit.
	Alive       bool                     `json:"alive"`
	Stores      map[feed.Dependency]bool `json:"stores"`
	Streams     int64                    `json:"streams"`
	CacheBytes  int64                    `json:"cacheBytes"`
	MemoryBytes uint64                   `json:"memoryBytes"`
}

// Point holds the figures of a span that starts at At. A rate lies from 0 to 1. What has nothing to be computed from is null.
type Point struct {
	At                feed.Time `json:"at"`
	RequestsPerSecond float64   `json:"requestsPerSecond"`
	// ErrorRate is the share of answers with a 5xx status.
	ErrorRate       *float64 `json:"errorRate"`
	WritesPerSecond float64  `json:"writesPerSecond"`
	EventsPerSecond float64  `json:"eventsPerSecond"`
	CacheHitRate    *float64 `json:"cacheHitRate"`
	// RepeatRate is the share of impressions of a post that the viewer had seen.
	RepeatRate *float64 `json:"repeatRate"`
	// Backlog and OldestWaitSeconds are the rebuild queue at its worst.
	Backlog           *float64 `json:"backlog"`
	OldestWaitSeconds *float64 `json:"oldestWaitSeconds"`
	// Scenes has "all", "following", "for-you", "hot" and "latest".
	Scenes map[string]SceneFigures `json:"scenes"`
}

// SceneFigures describes the pages and builds of a scene. Percentiles are estimated from histogram buckets.
type SceneFigures struct {
	Pages          float64 `json:"pages"`
	PagesPerSecond float64 `json:"pagesPerSecond"`
	// EmptyRate is of first pages; the other rates are of all pages.
	EmptyRate          *float64 `json:"emptyRate"`
	FallbackRate       *float64 `json:"fallbackRate"`
	HighFilterRate     *float64 `json:"highFilterRate"`
	DegradedRate       *float64 `json:"degradedRate"`
	ScannedPerReturned *float64 `json:"scannedPerReturned"`
	LatencyP50Ms       *float64 `json:"latencyP50Ms"`
	LatencyP99Ms       *float64 `json:"latencyP99Ms"`
	// The version is the pool in For You, the snapshot in Following and the list in Hot.
	VersionAgeP50Seconds *float64 `json:"versionAgeP50Seconds"`
	VersionAgeP95Seconds *float64 `json:"versionAgeP95Seconds"`
	Builds               float64  `json:"builds"`
	BuildFailures        float64  `json:"buildFailures"`
}
