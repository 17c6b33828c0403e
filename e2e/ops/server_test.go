// Package ops tests what operators use, against a running server: config, experiments, statistics, alerts and the dashboard.
package ops

import (
	"bytes"
	"fmt"
	"io"
	"log/slog"
	"net/http"
	"os"
	"os/exec"
	"strings"
	"testing"
	"time"

	"github.com/go-json-experiment/json"

	"twinfeed/app"
	"twinfeed/devstores"
	"twinfeed/gateway/auth"
)

type object = map[string]any

var (
	tokens = auth.Settings{JWTSecret: strings.Repeat("test-", 8), JWTUserClaim: "sub"}
	client = &http.Client{Transport: &http.Transport{MaxIdleConnsPerHost: 64}}
)

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// program finds a program of Prometheus's. Only outside CI may it be missing.
func program(t *testing.T, name string) string {
	t.Helper()
	path, err := exec.LookPath(name)
	if err != nil && os.Getenv("CI") != "true" {
		t.Skipf("%s is not on PATH; Debian's prometheus package has it", name)
	}
	must(t, err)
	return path
}

// api calls a gateway with one token.
type api struct {
	testing.TB
	url, token string
}

func operator(t testing.TB, url string) api {
	token, err := tokens.Sign("op", auth.AdminScope, time.Hour)
	must(t, err)
	return api{t, url, token}
}

func start(t testing.TB, stores devstores.URLs, changes ...func(*app.Settings)) (*app.App, api) {
	settings := app.Settings{Database: app.Database{PostgresURL: stores.Postgres}, MongoURL: stores.Mongo, RedisURL: stores.Redis, Auth: tokens}
	for _, change := range changes {
		change(&settings)
	}
	log := slog.New(slog.NewTextHandler(t.Output(), &slog.HandlerOptions{Level: slog.LevelWarn}))
	running, err := app.Start(t.Context(), settings, app.Options{Log: log})
	must(t, err)
	t.Cleanup(running.Close)
	return running, operator(t, running.URL)
}

type answer struct {
	status int
	header http.Header
	body   []byte
}

// send takes a body that is JSON text already, or a value to encode, and then names and values of headers.
func (a api) send(method, path string, body any, headers ...string) (answer, error) {
	text, isText := body.(string)
	encoded := []byte(text)
	if !isText && body != nil {
		encoded, _ = json.Marshal(body)
	}
	request, err := http.NewRequestWithContext(a.Context(), method, a.url+path, bytes.NewReader(encoded))
	if err != nil {
		return answer{}, err
	}
	request.Header.Set("Authorization", "Bearer "+a.token)
	for i := 0; i < len(headers); i += 2 {
		request.Header.Set(headers[i], headers[i+1])
	}
	response, err := client.Do(request)
	if err != nil {
		return answer{}, err
	}
	defer func() { _ = response.Body.Close() }()
	read, err := io.ReadAll(response.Body)
	return answer{response.StatusCode, response.Header, read}, err
}

// call expects success, and decodes the answer into out unless that is nil.
func (a api) call(method, path string, body, out any) {
	a.Helper()
	got, err := a.send(method, path, body)
	must(a, err)
	if got.status >= 300 || bytes.Contains(got.body, []byte(`"rejected":[{`)) {
		a.Fatalf("%s %s: %d %s", method, path, got.status, got.body)
	}
	if out != nil {
		must(a, json.Unmarshal(got.body, out))
	}
}

type page struct {
	Items []struct {
		PostID string `json:"postId"`
	} `json:"items"`
	NextCursor  string `json:"nextCursor"`
	FeedVersion string `json:"feedVersion"`
	Variant     string `json:"variant"`
}

func (a api) page(scene, viewer, query string) (p page) {
	a.Helper()
	a.call("GET", "/api/feed/"+scene+"?viewer="+viewer+query, nil, &p)
	return p
}

// publish writes posts p0, p1 and so on by ten authors, whom bo follows.
func (a api) publish(posts int, fields func(i int) object) {
	var operations []object
	for i := range 10 {
		author := fmt.Sprint("author", i)
		operations = append(operations, object{"type": "user", "id": author}, object{"type": "follow", "userId": "bo", "targetId": author})
	}
	for i := range posts {
		post := fields(i)
		post["type"], post["id"], post["authorId"] = "post", fmt.Sprint("p", i), fmt.Sprint("author", i%10)
		operations = append(operations, post)
	}
	a.call("POST", "/api/batch", object{"operations": operations}, nil)
}
