// Package check exercises a running deployment with users of its own, and reports each broken promise.
//
// It runs several small, separate worlds at once. Within one, every write is acknowledged before the next step, so
// what a page must hold is known exactly, whichever gateway serves it and whatever fails meanwhile.
package check

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	mathrand "math/rand/v2"
	"net/http"
	"strings"
	"sync"
	"sync/atomic"
	"time"
)

// Kind is a kind of broken promise.
type Kind string

// The kinds.
const (
	Repeat     Kind = "repeat"
	Hole       Kind = "hole"
	FalseEnd   Kind = "false end"
	Leak       Kind = "leak"
	StaleBlock Kind = "stale block"
	LostWrite  Kind = "lost write"
	// BadAnswer is a status or a page that the API does not allow.
	BadAnswer Kind = "bad answer"
	Slow      Kind = "slow answer"
	// NoRecovery says that no gateway answered for longer than Options.Patience.
	NoRecovery Kind = "no recovery"
)

// Finding is one broken promise. The same seed takes its world through the same steps.
type Finding struct {
	Kind        Kind
	World, Step int
	Detail      string
}

func (f *Finding) Error() string {
	return fmt.Sprintf("%s in world %d at step %d: %s", f.Kind, f.World, f.Step, f.Detail)
}

// Options say what to check, and for how long.
type Options struct {
	Gateways []string
	// BackendToken must last for the whole run. Viewers are named with ?viewer=.
	BackendToken string
	Seed         uint64
	Worlds       int
	// Steps ends each world after that many. With zero they go on until the context ends.
	Steps int
	// SlowAfter is the longest that an answer may take.
	SlowAfter time.Duration
	Patience  time.Duration
	// OnStep, if set, is called after each step.
	OnStep func()
}

// Report sums up a run.
type Report struct {
	Steps, Pages, Writes int64
	// Refusals counts the 429s, 503s and failed connections, each of which was tried again.
	Refusals int64
	Findings []*Finding
	// Prefix starts every id that the run wrote.
	Prefix string
}

type run struct {
	Options
	client                         *http.Client
	prefix                         string
	steps, pages, writes, refusals atomic.Int64
}

// Run checks until the steps are done or the context ends. A world stops at its first finding.
// The error says that the run could not start, or could not remove its users.
func Run(ctx context.Context, options Options) (Report, error) {
	r := &run{Options: options, prefix: "twinfeed-check-" + strings.ToLower(rand.Text()[:8]), client: &http.Client{
		Timeout: options.SlowAfter + 10*time.Second, Transport: &http.Transport{MaxIdleConnsPerHost: options.Worlds, Proxy: http.ProxyFromEnvironment},
	}}
	defer r.client.CloseIdleConnections()
	for _, gateway := range options.Gateways {
		status, body, err := r.send(ctx, http.MethodGet, gateway+"/api/users?limit=1", nil)
		if err == nil && status != http.StatusOK {
			err = fmt.Errorf("answered %d %.200s", status, body)
		}
		if err != nil {
			return Report{}, fmt.Errorf("%s: %w", gateway, err)
		}
	}
	findings, failures := make([]*Finding, options.Worlds), make([]error, options.Worlds)
	var worlds sync.WaitGroup
	for number := range options.Worlds {
		worlds.Go(func() {
			w := &world{run: r, number: number, random: mathrand.New(mathrand.NewPCG(options.Seed, uint64(number)))}
			if findings[number] = w.live(ctx); findings[number] != nil {
				findings[number].World, findings[number].Step = number, w.step
			}
			if finding := w.remove(); finding != nil {
				failures[number] = fmt.Errorf("the users whose ids start with %s were not all removed: %s", r.prefix, finding.Detail)
			}
		})
	}
	worlds.Wait()
	report := Report{Steps: r.steps.Load(), Pages: r.pages.Load(), Writes: r.writes.Load(), Refusals: r.refusals.Load(), Prefix: r.prefix}
	for _, finding := range findings {
		if finding != nil {
			report.Findings = append(report.Findings, finding)
		}
	}
	return report, errors.Join(failures...)
}

func found(kind Kind, format string, args ...any) *Finding {
	return &Finding{Kind: kind, Detail: fmt.Sprintf(format, args...)}
}
