package gateway

import (
	"context"
	"net/http"
	"sync"

	"twinfeed/feed"
)

// Health checks each store.
type Health map[feed.Dependency]func(context.Context) error

// Handler serves /healthz and /readyz alone, for a process that has no gateway.
func (h Health) Handler() http.Handler {
	routes := http.NewServeMux()
	for path, handle := range map[string]handler{"/healthz": alive, "/readyz": h.ready} {
		routes.HandleFunc("GET "+path, func(w http.ResponseWriter, r *http.Request) {
			ctx, cancel := context.WithTimeout(r.Context(), requestTimeout)
			defer cancel()
			_ = handle(ctx, &exchange{w: w, r: r}) // Their answers always encode.
		})
	}
	return routes
}

func alive(_ context.Context, x *exchange) error {
	return x.json(http.StatusOK, map[string]string{"status": "alive"})
}

func (h Health) ready(ctx context.Context, x *exchange) error {
	var mu sync.Mutex
	var checks sync.WaitGroup
	stores := map[feed.Dependency]string{}
	for store, check := range h {
		checks.Go(func() {
			state := "up"
			if check(ctx) != nil {
				state = "down"
			}
			mu.Lock()
			defer mu.Unlock()
			stores[store] = state
		})
	}
	checks.Wait()
	if stores[feed.Postgres] != "up" {
		return x.json(http.StatusServiceUnavailable, map[string]any{"status": "unready", "stores": stores})
	}
	return x.json(http.StatusOK, map[string]any{"status": "ready", "stores": stores})
}
