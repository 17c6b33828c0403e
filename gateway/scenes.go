package gateway

import (
	"context"
	"maps"
	"net/url"
	"slices"
	"strings"

	"github.com/gorilla/mux"

	"twinfeed/feed"
	"twinfeed/gateway/auth"
	"twinfeed/services/serving/filters"
	"twinfeed/services/serving/paging"
	"twinfeed/services/serving/scene"
)

// sceneRoutes gives a scene its pages, and the further routes that it declares.
func (g *Gateway) sceneRoutes(s *scene.Scene) []route {
	role := auth.Viewer
	if s.Guests {
		role = auth.Guest
	}
	parameters := filters.Names(s.Filters)
	if aboutInPath(s) {
		parameters = slices.DeleteFunc(parameters, func(name string) bool { return name == filters.About.Name })
	}
	viewing := func(method, below string, handle handler) route {
		r := at(method, s.Path+below, role, handle).taking("viewer").taking(parameters...)
		r.noHead = s.Consumes
		return r
	}
	pages := viewing(get, "", g.page(s, false)).taking(s.Options...)
	if s.Posted {
		pages.method = post
	}
	if !s.Unpaged {
		pages = pages.paged()
	}
	routes := []route{pages}
	if s.Status != nil {
		routes = append(routes,
			viewing(post, "/refresh", g.page(s, true)).taking("limit").taking(s.Options...),
			viewing(get, "/status", g.status(s)).taking("feedVersion"))
	}
	for _, action := range s.Actions {
		routes = append(routes, at(action.Method, s.Path+action.Path, auth.Viewer, g.action(s, action)).taking("viewer"))
	}
	return routes
}

func aboutInPath(s *scene.Scene) bool { return strings.Contains(s.Path, "{") }

// filterOf reads the filters that the query, the path and a declared feed give.
func (x *exchange) filterOf(s *scene.Scene) (feed.Filter, error) {
	var fixed url.Values
	if x.declared != nil {
		fixed = x.declared.Query
	}
	if _, inPath := mux.Vars(x.r)[filters.About.Name]; inPath && aboutInPath(s) {
		id, err := x.pathID(filters.About.Name)
		if err != nil {
			return feed.Filter{}, err
		}
		fixed = url.Values{filters.About.Name: {id}}
	}
	if len(fixed) == 0 {
		return s.ParseFilter(x.query)
	}
	query := maps.Clone(fixed)
	for name, values := range x.query {
		if query.Has(name) {
			return feed.Filter{}, feed.Invalid(name, "is fixed by this feed")
		}
		query[name] = values
	}
	return s.ParseFilter(query)
}

// open starts a request for the viewer and the filters that the query names. The caller closes it.
func (g *Gateway) open(ctx context.Context, x *exchange, s *scene.Scene) (*paging.Request, error) {
	viewer, err := x.viewer()
	if err != nil {
		return nil, err
	}
	return g.openFor(ctx, x, s, viewer)
}

func (g *Gateway) openFor(ctx context.Context, x *exchange, s *scene.Scene, viewer string) (*paging.Request, error) {
	filter, err := x.filterOf(s)
	if err != nil {
		return nil, err
	}
	var r *paging.Request
	if x.declared == nil {
		r, err = g.Reader.Open(ctx, s, viewer, filter)
	} else {
		subject := s.Subject(viewer, filter, x.declared.fenced)
		subject.Feed = x.declared.Name
		r, err = g.Reader.OpenAt(ctx, subject)
	}
	if err != nil {
		return nil, err
	}
	r.Onlooker = x.caller.Role == auth.Operator
	return r, nil
}

func (g *Gateway) status(s *scene.Scene) handler {
	return func(ctx context.Context, x *exchange) error {
		r, err := g.open(ctx, x, s)
		if err != nil {
			return err
		}
		defer r.Close()
		r.OnScreen, _ = feed.SplitVersion(x.query.Get("feedVersion"))
		status, err := s.Status(ctx, r)
		status.ActiveVersion = feed.JoinVersion(status.ActiveVersion, r.Tuned.Variant)
		return x.jsonOr(status, err)
	}
}

func (g *Gateway) action(s *scene.Scene, action scene.Action) handler {
	return func(ctx context.Context, x *exchange) error {
		r, err := g.open(ctx, x, s)
		if err != nil {
			return err
		}
		defer r.Close()
		answer, err := action.Do(ctx, r, x.decode)
		if answer == nil && err == nil {
			return x.noContent()
		}
		return x.jsonOr(answer, err)
	}
}
