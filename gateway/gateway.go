// Package gateway is the HTTP interface: routes, callers, limits, cursors and problems.
package gateway

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"log/slog"
	"net/http"
	"runtime/debug"
	"strconv"
	"strings"
	"sync/atomic"
	"time"

	"github.com/rs/cors"

	"twinfeed/feed"
	"twinfeed/gateway/auth"
	"twinfeed/services/intake/records"
	"twinfeed/services/intake/signals"
	"twinfeed/services/operate/experiments"
	"twinfeed/services/operate/insight"
	"twinfeed/services/operate/inspect"
	"twinfeed/services/operate/tuning"
	"twinfeed/services/serving/cards"
	"twinfeed/services/serving/cursors"
	"twinfeed/services/serving/live"
	"twinfeed/services/serving/scene"
	"twinfeed/services/serving/visibility"
	"twinfeed/telemetry"
)

// requestTimeout keeps the promise of an answer within 2 s while a store hangs.
const requestTimeout = 1900 * time.Millisecond

// Settings are the gateway's part of the command line.
type Settings struct {
	Guests         bool           `help:"Let callers without a token read For You, Hot and Latest."`
	RateLimit      RateLimit      `default:"50" help:"Requests a second for each viewer, and for each guest's address, or off."`
	MaxRequests    int            `default:"1024" help:"Requests served at once. More are refused with 503."`
	CORSOrigins    []string       `name:"cors-origins" help:"Web origins that may call the API, such as https://app.example."`
	TrustedProxies []AddressRange `default:"private" help:"Proxies whose X-Forwarded-For is believed: addresses, CIDR ranges, private or none."`
}

// Parts are what the routes call.
type Parts struct {
	Verifier *auth.Verifier
	// Fence returns once every write that was answered before the call is obeyed.
	Fence   func(context.Context) error
	Scenes  scene.Set
	Reader  *scene.Reader
	Cards   cards.Encoder
	Cursors interface {
		Get(context.Context) (cursors.Keys, error)
	}
	Live        *live.Hub
	Records     records.Service
	Signals     *signals.Service
	Tuning      *tuning.Service
	Experiments *experiments.Service
	Insight     *insight.Service
	Inspect     inspect.Service
	// RunJobs does all periodic work now.
	RunJobs func(context.Context) error
	Health  Health
	// Load is shared with the worker of the same process.
	Load *Load
	// Site, if set, answers the paths that are not the gateway's.
	Site    http.Handler
	Metrics *telemetry.Metrics
	Log     *slog.Logger
}

// Gateway serves the API.
type Gateway struct {
	Parts
	settings Settings
	limits   *limits
	proxies  proxies

	idPrefix   string
	requests   atomic.Uint64
	lastOutage atomic.Int64
}

// New builds the handler.
func New(settings Settings, parts Parts) http.Handler {
	g := &Gateway{
		Parts: parts, settings: settings, limits: newLimits(settings, parts.Load), proxies: newProxies(settings.TrustedProxies),
		idPrefix: strings.ToLower(rand.Text()[:8]) + "-",
	}
	handler := g.router()
	if len(settings.CORSOrigins) == 0 {
		return handler
	}
	withCORS := cors.New(cors.Options{
		AllowedOrigins: settings.CORSOrigins,
		AllowedMethods: []string{http.MethodGet, http.MethodHead, http.MethodPost, http.MethodPut, http.MethodPatch, http.MethodDelete},
		// Each tracing library adds headers of its own, and one that is not allowed fails the whole request.
		AllowedHeaders: []string{"*"},
		ExposedHeaders: []string{"Retry-After", "ETag", requestIDHeader},
		MaxAge:         int(2 * time.Hour / time.Second),
	}).Handler(handler)
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if strings.HasPrefix(r.URL.Path, "/api/") {
			withCORS.ServeHTTP(w, r)
		} else {
			handler.ServeHTTP(w, r)
		}
	})
}

const requestIDHeader = "X-Request-Id"

// serve does for every route what comes before and after its handler.
func (g *Gateway) serve(route *route, w http.ResponseWriter, r *http.Request) {
	x := &exchange{w: w, r: r, start: time.Now()}
	id := r.Header.Get(requestIDHeader)
	if id == "" || len(id) > 128 {
		id = g.idPrefix + strconv.FormatUint(g.requests.Add(1), 36)
	}
	x.requestID[0] = id
	w.Header()[requestIDHeader] = x.requestID[:]
	if err := g.run(route, x); err != nil {
		g.refuse(x, route, err)
	}
	g.Metrics.Request(route.path, x.status)
}

func (g *Gateway) run(route *route, x *exchange) (err error) {
	defer func() {
		if cause := recover(); cause != nil {
			err = fmt.Errorf("panic: %v\n%s", cause, debug.Stack())
		}
	}()
	if err := g.admit(route, x); err != nil {
		return err
	}
	if err := x.parseQuery(route); err != nil {
		return err
	}
	// An open route takes no body, so nobody holds memory without having been admitted. It takes no place either,
	// or a busy process would fail its probes and be restarted.
	if !route.open {
		held := g.limits.bodyReservation(x)
		defer held.release()
		if err := x.readBody(&held); err != nil {
			return err
		}
		// After the body, so that a slow client cannot hold a place.
		if !g.limits.enter() {
			return feed.ErrOverloaded
		}
		x.place = g.limits
		defer x.leave()
	}
	// A short request runs on when its client leaves: cancelling a query would cost its connection.
	parent, timeout := context.WithoutCancel(x.r.Context()), requestTimeout
	if route.timeout > 0 {
		parent, timeout = x.r.Context(), route.timeout
		_ = http.NewResponseController(x.w).SetWriteDeadline(time.Now().Add(timeout + time.Minute)) // A writer without deadlines has none to extend.
	}
	ctx, cancel := context.WithTimeout(parent, timeout)
	defer cancel()
	// Nothing has been sent or stored when a read turns out torn.
	const attempts = 5
	for range attempts {
		if err = route.handle(ctx, x); !errors.Is(err, visibility.ErrTorn) {
			break
		}
	}
	return err
}

var guest = &auth.Caller{}

// admit finds out who calls, and whether they may.
func (g *Gateway) admit(route *route, x *exchange) (err error) {
	x.caller = guest
	if route.open {
		return nil
	}
	if header, sent := x.r.Header["Authorization"]; sent {
		scheme, token, _ := strings.Cut(header[0], " ")
		if !strings.EqualFold(scheme, "Bearer") {
			return feed.ErrUnauthenticated
		}
		if x.caller, err = g.Verifier.Verify(x.r.Context(), strings.TrimSpace(token), x.start); err != nil {
			return err
		}
	}
	switch role := x.caller.Role; {
	case role == auth.Guest && (!g.settings.Guests || route.role > auth.Guest):
		return feed.ErrUnauthenticated
	case role < route.role:
		return feed.ErrForbidden
	case role == auth.Viewer:
		x.holder = x.caller.User
	case role == auth.Guest:
		x.holder = feed.GuestPrefix + g.proxies.client(x.r)
	default:
		return nil
	}
	return g.limits.allow(x.holder, x.start)
}
