package web_test

import (
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"twinfeed/web"
)

// site mounts both handlers beside an API that echoes what reached it.
func site(t *testing.T) *httptest.Server {
	mux := http.NewServeMux()
	mux.Handle("/console", web.Console())
	mux.Handle("/console/", web.Console())
	mux.Handle("/", web.Demo(web.DemoOptions{
		Users:        []web.DemoUser{{ID: "ann", Name: "Ann"}},
		ViewerToken:  func(user string) (string, error) { return "token-of-" + user, nil },
		BackendToken: func() (string, error) { return "backend", nil },
	}))
	mux.HandleFunc("/api/", func(w http.ResponseWriter, r *http.Request) {
		_, _ = fmt.Fprintln(w, r.Method, r.RequestURI, r.Header.Get("Authorization"))
	})
	server := httptest.NewServer(mux)
	t.Cleanup(server.Close)
	return server
}

type request struct{ method, path, host, fetchSite string }

func (r request) send(t *testing.T, server *httptest.Server) (status int, header http.Header, body string) {
	t.Helper()
	req, err := http.NewRequestWithContext(t.Context(), r.method, server.URL+r.path, nil)
	if err != nil {
		t.Fatal(err)
	}
	req.Host = r.host
	req.Header.Set("Sec-Fetch-Site", r.fetchSite)
	res, err := server.Client().Do(req)
	if err != nil {
		t.Fatal(err)
	}
	defer func() { _ = res.Body.Close() }()
	text, err := io.ReadAll(res.Body)
	if err != nil {
		t.Fatal(err)
	}
	return res.StatusCode, res.Header, string(text)
}

func TestOnlyTheDemoPageActsForUsers(t *testing.T) {
	server := site(t)
	const signIn = "/demo/users/ann/token"
	for name, tc := range map[string]struct {
		request
		status int
		body   string
	}{
		"own page":            {request{"POST", signIn, "", "same-origin"}, 200, "token-of-ann"},
		"own page, localhost": {request{"POST", signIn, "localhost:8080", "same-origin"}, 200, "token-of-ann"},
		"own page, IPv6":      {request{"POST", signIn, "[::1]:8080", "same-origin"}, 200, "token-of-ann"},
		"another site":        {request{"POST", signIn, "", "cross-site"}, 403, "own page"},
		"another local port":  {request{"PUT", "/demo/api/posts/p", "", "same-site"}, 403, "own page"},
		"no fetch metadata":   {request{"GET", "/demo/users", "", ""}, 403, "own page"},
		"a rebound name":      {request{"POST", signIn, "localhost.example:8080", "same-origin"}, 403, "loopback"},
		"a backend write":     {request{"PUT", "/demo/api/posts/a%2Fb", "", "same-origin"}, 200, "PUT /api/posts/a%2Fb Bearer backend"},
		"an unlisted route":   {request{"DELETE", "/demo/api/communities/club", "", "same-origin"}, 404, ""},
	} {
		t.Run(name, func(t *testing.T) {
			if status, _, body := tc.send(t, server); status != tc.status || !strings.Contains(body, tc.body) {
				t.Errorf("got %d %q, want %d with %q", status, body, tc.status, tc.body)
			}
		})
	}
}

func TestEachSiteServesItsOwnFilesUnderThePolicy(t *testing.T) {
	server := site(t)
	for path, want := range map[string]int{
		"/": 200, "/static/app/main.js": 200, "/console": 200, "/console/": 200, "/console/static/client/index.js": 200,
		"/console/static/app/backend.js": 404, "/console/static/client/": 404, "/static/client/..%2Fconsole%2Fmain.js": 404,
	} {
		status, header, _ := request{method: "GET", path: path}.send(t, server)
		policy := header.Get("Content-Security-Policy")
		if status != want || !strings.Contains(policy, "script-src 'self';") || strings.Contains(policy, "unsafe") {
			t.Errorf("GET %s = %d under %q, want %d under a strict policy", path, status, policy, want)
		}
	}
}
