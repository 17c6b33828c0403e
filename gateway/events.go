package gateway

import (
	"context"
	"slices"
	"time"

	"twinfeed/feed"
	"twinfeed/gateway/auth"
	"twinfeed/services/intake/ingest"
	"twinfeed/services/intake/signals"
)

func (g *Gateway) events(ctx context.Context, x *exchange) (err error) {
	from := signals.Reporter{Backend: x.caller.Role >= auth.Backend}
	if from.Backend {
		from.Viewer, err = x.queryID("viewer")
	} else {
		from.Viewer, err = x.viewer()
		from.Address = g.proxies.client(x.r)
	}
	if err != nil {
		return err
	}
	events, err := ingest.List(x.body, "events", ingest.MaxEvents)
	if err != nil {
		return err
	}
	refusals, err := g.Signals.Report(ctx, from, events)
	if err != nil {
		return err
	}
	g.Metrics.Events(tally(refusals))
	return x.outcomes(refusals)
}

var refreshOutcomes = []string{"new", "unchanged", "failed", "superseded"}

// clientReports takes what only an app can measure: how its refreshes ended, and how long its spinner turned.
func (g *Gateway) clientReports(ctx context.Context, x *exchange) error {
	var body struct {
		Refreshes []struct {
			Scene     feed.Scene `json:"scene"`
			Outcome   string     `json:"outcome"`
			SpinnerMs float64    `json:"spinnerMs"`
		} `json:"refreshes"`
	}
	if len(x.body) > smallBodyBytes {
		return feed.Invalid("body", "may be at most %d bytes here", smallBodyBytes)
	}
	if err := x.decode(&body); err != nil {
		return err
	}
	for _, refresh := range body.Refreshes {
		if _, err := g.findScene(ctx, x, refresh.Scene); err != nil {
			return err
		}
		switch {
		case !slices.Contains(refreshOutcomes, refresh.Outcome):
			return feed.Invalid("outcome", "must be new, unchanged, failed or superseded")
		case refresh.SpinnerMs < 0:
			return feed.Invalid("spinnerMs", "must not be negative")
		}
	}
	for _, refresh := range body.Refreshes {
		const longestSpinnerMs = 60_000
		g.Metrics.ClientRefresh(refresh.Scene, refresh.Outcome, time.Duration(min(refresh.SpinnerMs, longestSpinnerMs)*float64(time.Millisecond)))
	}
	return x.noContent()
}
