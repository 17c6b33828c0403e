package recall

import (
	"bytes"
	"context"
	"encoding/json/v2"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"time"

	"github.com/sony/gobreaker/v2"

	"twinfeed/feed"
)

// External asks the operator's own recommender.
var External = &Source{
	Name: "external", Reason: feed.ReasonExternal, Bonus: 1,
	Budget: func(b *Budgets) *Budget { return &b.External }, Default: Budget{Quota: 50, DeadlineMs: 200},
	connect: func(d Dependencies) fetch { return newRecommender(d.Log).fetch },
	find:    func(r *run) { r.take(r.fetched(), r.quota) },
}

const (
	maxAnswerBytes = 1 << 20
	// After failuresToPause failures in a row, builds go without the recommender for pauseFor.
	failuresToPause = 5
	pauseFor        = 5 * time.Second
)

type recommender struct {
	client  *http.Client
	breaker *gobreaker.CircuitBreaker[[]string]
}

type question struct {
	Viewer    string   `json:"viewer"`
	Limit     int      `json:"limit"`
	Interests []string `json:"interests,omitempty"`
	Region    string   `json:"region,omitempty"`
	Language  string   `json:"language,omitempty"`
	Tag       string   `json:"tag,omitempty"`
	Category  string   `json:"category,omitempty"`
}

type answer struct {
	PostIDs []string `json:"postIds"`
}

func newRecommender(log *slog.Logger) *recommender {
	const idleConnections = 64
	return &recommender{
		client: &http.Client{
			Transport: &http.Transport{Proxy: http.ProxyFromEnvironment, MaxIdleConnsPerHost: idleConnections, IdleConnTimeout: time.Minute},
			// Viewers' ids go only to the address that the operator gave.
			CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
		},
		breaker: gobreaker.NewCircuitBreaker[[]string](gobreaker.Settings{
			Timeout:     pauseFor,
			ReadyToTrip: func(c gobreaker.Counts) bool { return c.ConsecutiveFailures >= failuresToPause },
			IsSuccessful: func(err error) bool {
				if err == nil || errors.Is(err, context.Canceled) {
					return true
				}
				log.Warn("the external recommender failed", "error", err)
				return false
			},
		}),
	}
}

func (r *recommender) fetch(ctx context.Context, req *Request) ([]string, error) {
	if req.External.URL == "" || req.Viewer.ID == "" {
		return nil, nil
	}
	return r.breaker.Execute(func() ([]string, error) {
		return r.ask(ctx, req.External.URL, question{
			Viewer: req.Viewer.ID, Limit: req.Budgets.External.Quota, Interests: req.Viewer.Interests, Region: req.Viewer.Region,
			Language: req.Filter.Language, Tag: sole(req.Filter.Tags), Category: sole(req.Filter.Categories),
		})
	})
}

// sole is the value of a filter that has exactly one. The recommender is not told of others, and its answer is filtered.
func sole(values []string) string {
	if len(values) != 1 {
		return ""
	}
	return values[0]
}

func (r *recommender) ask(ctx context.Context, address string, q question) ([]string, error) {
	body, err := json.Marshal(q)
	if err != nil {
		return nil, err
	}
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, address, bytes.NewReader(body))
	if err != nil {
		return nil, withoutAddress(err)
	}
	request.Header.Set("Content-Type", "application/json")
	response, err := r.client.Do(request)
	if err != nil {
		return nil, withoutAddress(err)
	}
	defer response.Body.Close()
	if response.StatusCode != http.StatusOK {
		return nil, fmt.Errorf("it answered with status %d", response.StatusCode)
	}
	var a answer
	if err := json.UnmarshalRead(io.LimitReader(response.Body, maxAnswerBytes), &a); err != nil {
		return nil, fmt.Errorf("its answer is not valid JSON of at most 1 MiB: %w", err)
	}
	if a.PostIDs == nil {
		return nil, errors.New("its answer has no postIds")
	}
	return slices.DeleteFunc(a.PostIDs, func(id string) bool { return strings.ContainsRune(id, 0) }), nil
}

// withoutAddress keeps a key in the URL's query out of the log.
func withoutAddress(err error) error {
	if failed, ok := errors.AsType[*url.Error](err); ok {
		return failed.Err
	}
	return err
}
