package gateway

import (
	"context"
	"errors"
	"net/http"
	"slices"
	"strings"

	"github.com/gorilla/mux"

	"twinfeed/feed"
	"twinfeed/gateway/auth"
	"twinfeed/services/operate/tuning"
	"twinfeed/services/serving/scene"
)

const declaredPath = "/api/feed/{name}"

// declaredFeed is one, as the config was at a pass of the fence.
type declaredFeed struct {
	*tuning.Declared
	fenced feed.Moment
}

// findScene finds a scene by its name, or by that of a feed which was declared on it.
func (g *Gateway) findScene(ctx context.Context, x *exchange, name feed.Scene) (*scene.Scene, error) {
	s, unknown := g.Scenes.Find(name)
	if unknown == nil || !name.WellFormed() {
		return s, unknown
	}
	fenced, err := g.Reader.PassFence(ctx)
	if err != nil {
		return nil, err
	}
	base, err := g.Tuning.For(ctx, "")
	if err != nil {
		return nil, err
	}
	tuned, err := base.In(name)
	if err != nil {
		return nil, unknown
	}
	x.declared = &declaredFeed{tuned.Feed, fenced}
	return g.Scenes.Find(tuned.Feed.Scene)
}

// declaredRoutes has a route for each that any scene of a declared feed has. It takes what any of those does, and
// hands the request to the one of the feed's own scene.
func (g *Gateway) declaredRoutes() (routes []route) {
	// A scene's route lies at the place of the declared route that stands for it.
	ofScenes := map[feed.Scene]map[int]route{}
	for _, s := range g.Scenes {
		if !slices.Contains(feed.Feeds, s.Name) {
			continue
		}
		ofScenes[s.Name] = map[int]route{}
		for _, own := range g.sceneRoutes(s) {
			path := declaredPath + strings.TrimPrefix(own.path, s.Path)
			i := slices.IndexFunc(routes, func(r route) bool { return r.method == own.method && r.path == path })
			if i < 0 {
				i = len(routes)
				routes = append(routes, at(own.method, path, own.role, g.serveDeclared(ofScenes, i)).withoutHead())
			}
			routes[i].role = min(routes[i].role, own.role)
			routes[i].parameters = slices.Compact(slices.Sorted(slices.Values(slices.Concat(routes[i].parameters, own.parameters))))
			routes[i].only = isNotReserved
			ofScenes[s.Name][i] = own
		}
	}
	return routes
}

// isNotReserved leaves a scene's own path to its routes, so that a wrong method there is 405.
func isNotReserved(r *http.Request, _ *mux.RouteMatch) bool {
	name, _, _ := strings.Cut(strings.TrimPrefix(r.URL.Path, "/api/feed/"), "/")
	return !tuning.Reserved(feed.Scene(name))
}

func (g *Gateway) serveDeclared(ofScenes map[feed.Scene]map[int]route, place int) handler {
	return func(ctx context.Context, x *exchange) error {
		s, err := g.findScene(ctx, x, feed.Scene(mux.Vars(x.r)["name"]))
		if _, unknown := errors.AsType[*feed.InvalidError](err); unknown {
			return tuning.ErrNoSuchFeed
		}
		if err != nil {
			return err
		}
		own, served := ofScenes[s.Name][place]
		switch {
		case !served:
			return errNoSuchPath
		case x.caller.Role == auth.Guest && own.role > auth.Guest:
			return feed.ErrUnauthenticated
		}
		if err := x.checkParameters(&own); err != nil {
			return err
		}
		return own.handle(ctx, x)
	}
}
