package gateway

import (
	"cmp"
	"fmt"
	"math"
	"runtime"
	"strconv"
	"strings"
	"sync/atomic"
	"time"

	"golang.org/x/time/rate"

	"twinfeed/feed"
	"twinfeed/gateway/auth"
	"twinfeed/internal/bounded"
)

const (
	// Each role has its own budget for bodies, so that guests cannot crowd out viewers, nor viewers writes.
	bodyBudget, guestBodyBudget, bodyShare = 48 << 20, 16 << 20, 6 << 20
	// Pages above largePageBytes, which only very long posts make, share a budget while they are built and sent.
	largePageBytes                  = 256 << 10
	largePageBudget, largePageShare = 128 << 20, 32 << 20
	defaultMaxRequests              = 1024
)

// RateLimit is a number of requests a second. Zero is off.
type RateLimit float64

// UnmarshalText reads a number or "off".
func (l *RateLimit) UnmarshalText(text []byte) error {
	if strings.EqualFold(string(text), "off") {
		*l = 0
		return nil
	}
	n, err := strconv.ParseFloat(string(text), 64)
	if err != nil || !(n > 0 && n <= 1e9) {
		return fmt.Errorf("must be a positive number or off, not %q", text)
	}
	*l = RateLimit(n)
	return nil
}

// Load counts the requests in progress.
type Load struct{ atomic.Int64 }

// High reports whether there are so many that they wait for each other.
func (l *Load) High() bool {
	const requestsPerCore = 4
	return l.Load() > int64(requestsPerCore*runtime.GOMAXPROCS(0))
}

// limits keeps one caller, or too many at once, from taking the server down.
type limits struct {
	perSecond                                            float64
	callers                                              bounded.Map[*rate.Limiter]
	maxRequests                                          int64
	requests                                             *Load
	guestBodies, viewerBodies, backendBodies, largePages *budget
}

func newLimits(s Settings, load *Load) *limits {
	return &limits{
		requests:  load,
		perSecond: float64(s.RateLimit), maxRequests: int64(cmp.Or(s.MaxRequests, defaultMaxRequests)),
		callers:     bounded.ByCount[*rate.Limiter](200_000),
		guestBodies: newBudget(guestBodyBudget, bodyShare), viewerBodies: newBudget(bodyBudget, bodyShare),
		backendBodies: newBudget(bodyBudget, bodyBudget), largePages: newBudget(largePageBudget, largePageShare),
	}
}

// allow lets a caller save up two seconds' worth of requests.
func (l *limits) allow(caller string, now time.Time) error {
	if l.perSecond == 0 {
		return nil
	}
	limiter, ok := l.callers.Get(caller)
	if !ok {
		limiter = l.callers.SetIfAbsent(caller, rate.NewLimiter(rate.Limit(l.perSecond), int(math.Ceil(2*l.perSecond))))
	}
	if !limiter.AllowN(now, 1) {
		return fmt.Errorf("%w: the limit is %g a second", feed.ErrRateLimited, l.perSecond)
	}
	return nil
}

func (l *limits) enter() bool {
	if l.requests.Add(1) > l.maxRequests {
		l.requests.Add(-1)
		return false
	}
	return true
}

func (x *exchange) leave() {
	if x.place != nil {
		x.place.requests.Add(-1)
		x.place = nil
	}
}

// bodyReservation starts an empty one in the budget of the caller's role.
func (l *limits) bodyReservation(x *exchange) reservation {
	switch {
	case x.caller.Role >= auth.Backend:
		return reservation{budget: l.backendBodies}
	case x.caller.Role == auth.Guest:
		return reservation{budget: l.guestBodies, holder: x.holder}
	default:
		return reservation{budget: l.viewerBodies, holder: x.holder}
	}
}
