package browser_test

import (
	"bytes"
	"encoding/json/v2"
	"fmt"
	"io"
	"log"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/golang-jwt/jwt/v5"

	"twinfeed/app"
	"twinfeed/devstores/storetest"
	"twinfeed/gateway/auth"
	"twinfeed/web"
)

const secret = "a secret of these tests, long enough"

type object = map[string]any

// site is a real server behind a proxy that can hold or fail requests, and that notes what the page reported.
// The page signs in as bo, who follows ann.
type site struct {
	t       *testing.T
	url     string
	proxy   http.Handler
	faults  sync.Map
	reports chan report
}

// report is an event, or the outcome of a refresh, that the server accepted.
type report struct {
	Type    string `json:"type"`
	PostID  string `json:"postId"`
	Outcome string `json:"outcome"`
}

func sign(user, scope string) (string, error) {
	claims := jwt.MapClaims{"sub": user, "scope": scope, "exp": time.Now().Add(time.Hour).Unix()}
	return jwt.NewWithClaims(jwt.SigningMethodHS256, claims).SignedString([]byte(secret))
}

// startServer returns the address of a server with both roles, on stores of its own.
func startServer(t *testing.T) string {
	stores := storetest.Fresh(t)
	server, err := app.Start(t.Context(), app.Settings{
		PostgresURL: stores.Postgres, MongoURL: stores.Mongo, RedisURL: stores.Redis,
		Auth: auth.Settings{JWTSecret: secret},
	}, app.Options{Log: slog.New(slog.NewTextHandler(t.Output(), &slog.HandlerOptions{Level: slog.LevelWarn}))})
	must(t, err)
	t.Cleanup(server.Close)
	return strings.TrimPrefix(server.URL, "http://")
}

func newSite(t *testing.T) *site {
	needBrowser(t)
	t.Parallel()
	proxy := httputil.NewSingleHostReverseProxy(&url.URL{Scheme: "http", Host: startServer(t)})
	proxy.ErrorLog = log.New(io.Discard, "", 0)
	s := &site{t: t, proxy: proxy, reports: make(chan report, 10_000)}
	mux := http.NewServeMux()
	mux.Handle("/api/", s)
	mux.Handle("/console", proxy)
	mux.Handle("/console/", proxy)
	mux.Handle("/", web.Demo(web.DemoOptions{
		Users:        []web.DemoUser{{ID: "bo", Name: "Bo"}, {ID: "ann", Name: "Ann"}},
		ViewerToken:  func(user string) (string, error) { return sign(user, "") },
		BackendToken: func() (string, error) { return sign("demo", "twinfeed:backend") },
	}))
	front := httptest.NewServer(mux)
	t.Cleanup(func() { front.CloseClientConnections(); front.Close() })
	s.url = front.URL
	s.write(object{"type": "user", "id": "ann", "name": "Ann"}, object{"type": "user", "id": "bo", "name": "Bo"},
		object{"type": "user", "id": "cy", "name": "Cy"}, object{"type": "follow", "userId": "bo", "targetId": "ann"})
	return s
}

func (s *site) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	if fault, ok := s.faults.Load(r.URL.Path); ok {
		fault.(http.HandlerFunc)(w, r)
		return
	}
	if r.URL.Path != "/api/events" && r.URL.Path != "/api/client-reports" {
		s.proxy.ServeHTTP(w, r)
		return
	}
	var sent bytes.Buffer
	r.Body = io.NopCloser(io.TeeReader(r.Body, &sent))
	answer := httptest.NewRecorder()
	s.proxy.ServeHTTP(answer, r)
	var lists map[string][]report
	if answer.Code < 300 && !strings.Contains(answer.Body.String(), `"index"`) && json.Unmarshal(sent.Bytes(), &lists) == nil {
		for _, one := range append(lists["events"], lists["refreshes"]...) {
			s.reports <- one
		}
	}
	w.WriteHeader(answer.Code)
	_, _ = answer.Body.WriteTo(w)
}

// nextReport waits for a report that matches, and drops those before it.
func (s *site) nextReport(matches func(report) bool) report {
	s.t.Helper()
	for timeout := time.After(patience); ; {
		select {
		case one := <-s.reports:
			if matches(one) {
				return one
			}
		case <-timeout:
			s.t.Fatal("the server never accepted the expected report")
		}
	}
}

// fail answers a path as the server does without Postgres.
func (s *site) fail(path string) (mend func()) {
	s.faults.Store(path, http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Retry-After", "0")
		w.WriteHeader(http.StatusServiceUnavailable)
		_, _ = io.WriteString(w, `{"code":"DEPENDENCY_UNAVAILABLE","detail":"Postgres is unavailable.","retryable":true}`)
	}))
	return func() { s.faults.Delete(path) }
}

// hold keeps a path's requests waiting. The channel has a value for each that arrived.
func (s *site) hold(path string) (arrived chan struct{}, release func()) {
	arrived, gate := make(chan struct{}, 100), make(chan struct{})
	s.faults.Store(path, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		arrived <- struct{}{}
		select {
		case <-gate:
			s.proxy.ServeHTTP(w, r)
		case <-s.t.Context().Done():
		}
	}))
	return arrived, func() { s.faults.Delete(path); close(gate) }
}

// call makes a request as an operator, and returns the body of its successful answer.
func (s *site) call(method, path string, body any) string {
	s.t.Helper()
	var encoded []byte
	token, err := sign("operator", "twinfeed:admin")
	must(s.t, err)
	if body != nil {
		encoded, err = json.Marshal(body)
		must(s.t, err)
	}
	request := httptest.NewRequestWithContext(s.t.Context(), method, path, bytes.NewReader(encoded))
	request.Header.Set("Authorization", "Bearer "+token)
	request.Header.Set("Content-Type", "application/json")
	answer := httptest.NewRecorder()
	s.proxy.ServeHTTP(answer, request)
	if answer.Code >= 300 || strings.Contains(answer.Body.String(), `"rejected":[{`) {
		s.t.Fatalf("%s %s: %d %s", method, path, answer.Code, answer.Body)
	}
	return answer.Body.String()
}

func (s *site) expect(path, words string) {
	s.t.Helper()
	if body := s.call("GET", path, nil); !strings.Contains(body, words) {
		s.t.Fatalf("GET %s lacks %s: %s", path, words, body)
	}
}

func (s *site) write(operations ...object) {
	s.t.Helper()
	s.call("POST", "/api/batch", object{"operations": operations})
}

func post(id, author, text string) object {
	return object{"type": "post", "id": id, "authorId": author, "text": text}
}

// backlog publishes earlier posts, with ids such as ann-0, and returns the ids newest first.
func (s *site) backlog(author string, count int) (ids []string) {
	s.t.Helper()
	var posts []object
	for i := range count {
		ids = append(ids, fmt.Sprintf("%s-%d", author, i))
		posts = append(posts, post(ids[i], author, "Words of "+ids[i]))
		posts[i]["publishedAt"] = time.Now().Add(-time.Duration(i+1) * time.Minute)
	}
	s.write(posts...)
	return ids
}
