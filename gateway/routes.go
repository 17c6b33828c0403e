package gateway

import (
	"context"
	_ "embed"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"time"

	"github.com/gorilla/mux"

	"twinfeed/feed"
	"twinfeed/gateway/auth"
	"twinfeed/services/ingest"
	"twinfeed/web"
)

// OpenAPI is the reference of the API.
//
//go:embed openapi.yaml
var OpenAPI []byte

// handler answers through the exchange, or returns the error to answer with.
type handler func(ctx context.Context, x *exchange) error

type route struct {
	method, path string
	// role is the least that may call it. An open route looks at no token.
	role   auth.Role
	open   bool
	handle handler
	// timeout replaces requestTimeout for an operator's long work.
	timeout time.Duration
}

func at(method, path string, role auth.Role, handle handler) route {
	return route{method: method, path: path, role: role, handle: handle}
}

func (r route) within(timeout time.Duration) route {
	r.timeout = timeout
	return r
}

const (
	get    = http.MethodGet
	post   = http.MethodPost
	put    = http.MethodPut
	patch  = http.MethodPatch
	remove = http.MethodDelete
)

func (g *Gateway) routes() []route {
	return slices.Concat([]route{
		at(get, "/api/feed/following", auth.Viewer, g.page(feed.Following, false)),
		at(get, "/api/feed/for-you", auth.Guest, g.page(feed.ForYou, false)),
		at(get, "/api/feed/hot", auth.Guest, g.page(feed.Hot, false)),
		at(get, "/api/feed/latest", auth.Guest, g.page(feed.Latest, false)),
		at(post, "/api/feed/following/refresh", auth.Viewer, g.page(feed.Following, true)),
		at(post, "/api/feed/for-you/refresh", auth.Guest, g.page(feed.ForYou, true)),
		at(get, "/api/feed/following/status", auth.Viewer, g.status(feed.Following, g.Following.Status)),
		at(get, "/api/feed/for-you/status", auth.Guest, g.status(feed.ForYou, g.ForYou.Status)),
		at(get, "/api/feed/following/marker", auth.Viewer, g.marker),
		at(put, "/api/feed/following/marker", auth.Viewer, g.setMarker),
		at(get, "/api/feed/stream", auth.Viewer, g.stream),
		at(get, "/api/cards", auth.Viewer, g.cards),
		at(get, "/api/history", auth.Viewer, g.page(feed.History, false)),
		at(post, "/api/events", auth.Guest, g.events),
		at(post, "/api/client-reports", auth.Guest, g.clientReports),
		at(post, "/api/batch", auth.Backend, g.batch),

		at(post, "/api/admin/jobs/run", auth.Operator, g.runJobs).within(30 * time.Minute),
		at(post, "/api/admin/rebuild", auth.Operator, g.rebuild).within(2 * time.Minute),
		at(get, "/api/admin/explain", auth.Operator, g.explain).within(10 * time.Second),
		at(post, "/api/admin/config/preview", auth.Operator, g.preview).within(time.Minute),
		at(get, "/api/admin/viewers/{id}", auth.Operator, g.viewerOverview),
		at(get, "/api/admin/reports", auth.Operator, g.reports),
		at(get, "/api/admin/stats", auth.Operator, g.stats),

		{method: get, path: "/healthz", open: true, handle: alive},
		{method: get, path: "/readyz", open: true, handle: g.Health.ready},
		{method: get, path: "/api/openapi.yaml", open: true, handle: func(_ context.Context, x *exchange) error {
			x.send(http.StatusOK, []string{"application/yaml"}, OpenAPI)
			return nil
		}},
	},
		g.configRoutes(),
		g.factRoutes("/api/posts/{id}", ingest.SchemaOf("post"), auth.Backend),
		g.factRoutes("/api/users/{userId}/follows/{targetId}", ingest.SchemaOf("follow"), auth.Backend),
		g.factRoutes("/api/users/{id}", ingest.SchemaOf("user"), auth.Backend),
		g.factRoutes("/api/users/{userId}/settings", ingest.SchemaOf("settings"), auth.Viewer),
		g.factRoutes("/api/users/{userId}/blocks/{targetId}", ingest.SchemaOf("block"), auth.Backend),
		g.factRoutes("/api/users/{userId}/mutes/{targetId}", ingest.SchemaOf("mute"), auth.Viewer),
		g.factRoutes("/api/users/{userId}/muted-words/{word}", ingest.SchemaOf("mutedWord"), auth.Viewer),
		g.factRoutes("/api/communities/{id}", ingest.SchemaOf("community"), auth.Backend),
		g.factRoutes("/api/communities/{communityId}/members/{userId}", ingest.SchemaOf("member"), auth.Backend),
		g.factRoutes("/api/admin/featured/{postId}", ingest.Featured, auth.Operator),
	)
}

func (g *Gateway) router() http.Handler {
	// An id may hold a slash or be "..", so paths are matched as they were sent.
	router := mux.NewRouter().UseEncodedPath().SkipClean(true)
	serving := func(r route) http.Handler {
		return http.HandlerFunc(func(w http.ResponseWriter, request *http.Request) { g.serve(&r, w, request) })
	}
	failing := func(err error) route {
		return route{path: "unknown", open: true, handle: func(context.Context, *exchange) error { return err }}
	}
	// mux tries each route's regular expression in turn, which would cost a tenth of a cached page.
	fixed := map[[2]string]http.Handler{}
	for _, r := range g.routes() {
		router.Handle(r.path, serving(r)).Methods(r.method)
		if !strings.Contains(r.path, "{") {
			fixed[[2]string{r.method, r.path}] = serving(r)
		}
	}
	console := web.Console()
	router.Handle("/console", console)
	router.PathPrefix("/console/").Handler(console)
	router.MethodNotAllowedHandler = serving(failing(errMethod))
	notFound := serving(failing(fmt.Errorf("%w: no such path", feed.ErrNotFound)))
	router.NotFoundHandler = http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if g.Site == nil || strings.HasPrefix(r.URL.Path, "/api/") {
			notFound.ServeHTTP(w, r)
		} else {
			g.Site.ServeHTTP(w, r)
		}
	})
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if handler := fixed[[2]string{r.Method, r.URL.Path}]; handler != nil && r.URL.RawPath == "" {
			handler.ServeHTTP(w, r)
		} else {
			router.ServeHTTP(w, r)
		}
	})
}
