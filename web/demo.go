package web

import (
	"encoding/json/v2"
	"net"
	"net/http"
	"net/http/httputil"
	"net/netip"
	"net/url"
	"strings"
)

// DemoUser is an entry in the app's user switcher.
type DemoUser struct {
	ID   string `json:"id"`
	Name string `json:"name"`
	// About is a short line under the name, such as the user's tastes.
	About string `json:"about,omitempty"`
}

// DemoOptions are what the reference app needs in place of a login and a backend.
type DemoOptions struct {
	// Users fill the switcher, and the first is signed in at the start. The switcher also takes any other id.
	Users []DemoUser
	// ViewerToken signs a token with no scope for the user.
	ViewerToken func(user string) (string, error)
	// BackendToken signs a token with the backend scope. It never reaches the browser.
	BackendToken func() (string, error)
}

// backendRoutes are the calls that an app leaves to its own backend. The demo makes them for the page.
var backendRoutes = []string{
	"PUT /demo/api/posts/{id}",
	"DELETE /demo/api/posts/{id}",
	"PUT /demo/api/users/{id}",
	"GET /demo/api/users/{id}/blocks",
	"PUT /demo/api/users/{id}/blocks/{target}",
	"DELETE /demo/api/users/{id}/blocks/{target}",
	"PUT /demo/api/users/{id}/follows/{target}",
	"DELETE /demo/api/users/{id}/follows/{target}",
}

// Demo serves the reference app at /, with /static and /demo below it. It must share a plain HTTP listener with the
// API. Its page may act as any user, so it belongs on loopback, in development only.
func Demo(options DemoOptions) http.Handler {
	backend := http.NewServeMux()
	backend.HandleFunc("GET /demo/users", func(w http.ResponseWriter, _ *http.Request) {
		writeJSON(w, http.StatusOK, map[string]any{"items": options.Users})
	})
	backend.HandleFunc("POST /demo/users/{id}/token", options.signIn)
	backend.HandleFunc("GET /demo/pictures/{name}", picture)
	for _, route := range backendRoutes {
		backend.HandleFunc(route, options.callAsBackend)
	}

	mux := http.NewServeMux()
	mux.Handle("GET /{$}", page("app"))
	mux.Handle("GET /static/{dir}/{file...}", assets("app"))
	mux.Handle("/demo/", ownPageOnly(backend))
	return withPolicy(basePolicy+"img-src 'self' https:; media-src 'self' https:", mux)
}

// ownPageOnly refuses other sites in the same browser. No script can set Sec-Fetch-Site, and another port on this
// machine is only "same-site". A site that rebinds its name to 127.0.0.1 is same-origin, but its Host gives it away.
func ownPageOnly(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		switch {
		case !isLoopback(r.Host):
			refuse(w, http.StatusForbidden, "FORBIDDEN", "Open the demo at localhost or a loopback address.")
		case r.Header.Get("Sec-Fetch-Site") != "same-origin":
			refuse(w, http.StatusForbidden, "FORBIDDEN", "Only the demo's own page may act as a demo user.")
		default:
			next.ServeHTTP(w, r)
		}
	})
}

func isLoopback(hostPort string) bool {
	host := (&url.URL{Host: hostPort}).Hostname()
	address, err := netip.ParseAddr(host)
	return host == "localhost" || err == nil && address.IsLoopback()
}

func (o DemoOptions) signIn(w http.ResponseWriter, r *http.Request) {
	token, err := o.ViewerToken(r.PathValue("id"))
	if err != nil {
		refuse(w, http.StatusBadRequest, "INVALID_REQUEST", err.Error())
		return
	}
	writeJSON(w, http.StatusOK, map[string]string{"token": token})
}

// callAsBackend passes the request to the API on the very socket address that it came in by, so that no header
// decides where the backend's token goes.
func (o DemoOptions) callAsBackend(w http.ResponseWriter, r *http.Request) {
	token, err := o.BackendToken()
	if err != nil {
		refuse(w, http.StatusInternalServerError, "INTERNAL", err.Error())
		return
	}
	self := r.Context().Value(http.LocalAddrContextKey).(net.Addr)
	proxy := httputil.ReverseProxy{Rewrite: func(call *httputil.ProxyRequest) {
		call.Out.URL.Path = strings.TrimPrefix(r.URL.Path, "/demo")
		call.Out.URL.RawPath = strings.TrimPrefix(r.URL.RawPath, "/demo")
		call.SetURL(&url.URL{Scheme: "http", Host: self.String()})
		call.Out.Header.Set("Authorization", "Bearer "+token)
	}}
	proxy.ServeHTTP(w, r)
}

func refuse(w http.ResponseWriter, status int, code, detail string) {
	writeJSON(w, status, map[string]any{"code": code, "detail": detail, "retryable": false})
}

func writeJSON(w http.ResponseWriter, status int, body any) {
	w.Header().Set("Content-Type", "application/json")
	w.Header().Set("Cache-Control", "no-store")
	w.WriteHeader(status)
	_ = json.MarshalWrite(w, body) // It fails only when the page has gone.
}
