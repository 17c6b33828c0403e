package gateway

import (
	"context"
	_ "embed"
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"time"

	"github.com/gorilla/mux"

	"twinfeed/feed"
	"twinfeed/gateway/auth"
	"twinfeed/services/serving/filters"
	"twinfeed/web"
)

// OpenAPI is the reference of the API.
//
//go:embed openapi.yaml
var OpenAPI []byte

var errNoSuchPath = fmt.Errorf("%w: no such path", feed.ErrNotFound)

// handler answers through the exchange, or returns the error to answer with.
type handler func(ctx context.Context, x *exchange) error

type route struct {
	method, path string
	// role is the least that may call it. An open route looks at no token.
	role   auth.Role
	open   bool
	handle handler
	// parameters are all that its query may hold, unless it ignores the query.
	parameters   []string
	ignoresQuery bool
	// noHead marks a GET that a HEAD must not stand in for, since it changes what the viewer gets next or never ends.
	noHead bool
	// timeout replaces requestTimeout for an operator's long work.
	timeout time.Duration
	// only, if set, narrows the requests that its path matches.
	only mux.MatcherFunc
}

func at(method, path string, role auth.Role, handle handler) route {
	return route{method: method, path: path, role: role, handle: handle}
}

func (r route) taking(parameters ...string) route {
	r.parameters = slices.Concat(r.parameters, parameters)
	return r
}

func (r route) paged() route { return r.taking("cursor", "limit") }

func (r route) withoutHead() route {
	r.noHead = true
	return r
}

func (r route) methods() []string {
	if r.method == get && !r.noHead {
		return []string{get, http.MethodHead}
	}
	return []string{r.method}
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
	allFilters := filters.Names(filters.All)
	var ofScenes []route
	for _, s := range g.Scenes {
		ofScenes = append(ofScenes, g.sceneRoutes(s)...)
	}
	// mux tries routes in turn. Posts and follows, which are written most, come late among the kinds.
	var ofFacts []route
	for _, kind := range slices.Backward(feed.Kinds) {
		ofFacts = append(ofFacts, g.factRoutes(kind)...)
	}
	return slices.Concat(g.declaredRoutes(), ofScenes, []route{
		at(get, "/api/feed/stream", auth.Viewer, g.stream).taking("viewer", "feedVersion").withoutHead(),
		at(get, "/api/cards", auth.Guest, g.cards).taking("viewer", "id"),
		at(post, "/api/events", auth.Guest, g.events).taking("viewer"),
		at(post, "/api/client-reports", auth.Guest, g.clientReports),
		at(post, "/api/batch", auth.Backend, g.batch),

		at(post, "/api/admin/jobs/run", auth.Operator, g.runJobs).within(30 * time.Minute),
		at(post, "/api/admin/rebuild", auth.Operator, g.rebuild).within(2 * time.Minute),
		at(get, "/api/admin/explain", auth.Operator, g.explain).taking("viewer", "scene", "postId").taking(allFilters...).within(10 * time.Second),
		at(post, "/api/admin/config/preview", auth.Operator, g.preview).taking("limit").taking(allFilters...).within(time.Minute),
		at(get, "/api/admin/viewers/{id}", auth.Operator, g.viewerOverview),
		at(get, "/api/admin/reports", auth.Operator, g.reports).paged(),
		at(get, "/api/admin/training", auth.Operator, g.trainingRuns),
		at(get, "/api/admin/stats", auth.Operator, g.stats).taking("range"),

		{method: get, path: "/healthz", open: true, ignoresQuery: true, handle: alive},
		{method: get, path: "/readyz", open: true, ignoresQuery: true, handle: g.Health.ready},
		{method: get, path: "/api/openapi.yaml", open: true, handle: func(_ context.Context, x *exchange) error {
			x.send(http.StatusOK, []string{"application/yaml"}, OpenAPI)
			return nil
		}},
	}, g.configRoutes(), ofFacts)
}

func (g *Gateway) router() http.Handler {
	// An id may hold a slash or be "..", so paths are matched as they were sent.
	router := mux.NewRouter().UseEncodedPath().SkipClean(true)
	serving := func(r route) http.Handler {
		return http.HandlerFunc(func(w http.ResponseWriter, request *http.Request) { g.serve(&r, w, request) })
	}
	failing := func(err error) route {
		return route{path: "unknown", open: true, ignoresQuery: true, handle: func(context.Context, *exchange) error { return err }}
	}
	// mux tries each route's regular expression in turn, which would cost a tenth of a cached page.
	fixed := map[[2]string]http.Handler{}
	register := func(r route) {
		registered := router.MatcherFunc(mayMatch(r.path)).Path(r.path).Handler(serving(r))
		if r.only != nil {
			registered.MatcherFunc(r.only)
		}
		registered.Methods(r.methods()...)
	}
	hasVariables := func(r route) bool { return strings.Contains(r.path, "{") }
	routes := g.routes()
	for _, r := range routes {
		if hasVariables(r) {
			register(r)
		}
	}
	for _, r := range slices.DeleteFunc(routes, hasVariables) {
		register(r)
		fixed[[2]string{r.method, r.path}] = serving(r)
	}
	console := web.Console()
	router.Handle("/console", console)
	router.PathPrefix("/console/").Handler(console)
	router.MethodNotAllowedHandler = serving(failing(errMethod))
	notFound := serving(failing(errNoSuchPath))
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
			router.ServeHTTP(w, withEscapedSegments(r))
		}
	})
}

// mayMatch compares the fixed ends of a path, which spares mux most of its regular expressions.
func mayMatch(path string) mux.MatcherFunc {
	start, _, _ := strings.Cut(path, "{")
	end := path[strings.LastIndex(path, "}")+1:]
	return func(r *http.Request, _ *mux.RouteMatch) bool {
		return strings.HasPrefix(r.URL.Path, start) && strings.HasSuffix(r.URL.Path, end)
	}
}

// withEscapedSegments escapes what a client may leave raw, such as "|". Otherwise net/url would drop the path as it was
// sent and encode the decoded one, in which an id's "%2F" has become a separator.
func withEscapedSegments(r *http.Request) *http.Request {
	if r.URL.RawPath == "" {
		return r
	}
	segments := strings.Split(r.URL.RawPath, "/")
	for i, segment := range segments {
		decoded, _ := url.PathUnescape(segment) // net/http has refused a bad escape.
		segments[i] = url.PathEscape(decoded)
	}
	r = r.Clone(r.Context())
	r.URL.RawPath = strings.Join(segments, "/")
	return r
}
