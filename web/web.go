// Package web serves the operator's console and the reference app. Both are plain ES modules, embedded as written.
package web

import (
	"embed"
	"io/fs"
	"net/http"
	"slices"
	"strings"
)

//go:embed app client console common
var files embed.FS

// Trusted Types with no policy make every HTML and script sink throw, so a post's text cannot become markup.
const basePolicy = "default-src 'none'; script-src 'self'; style-src 'self'; connect-src 'self'; base-uri 'none'; " +
	"form-action 'none'; frame-ancestors 'none'; require-trusted-types-for 'script'; trusted-types 'none'; "

// Console serves the console at /console and below. It holds no secret: the page asks for an admin token.
func Console() http.Handler {
	mux := http.NewServeMux()
	mux.Handle("GET /console", page("console"))
	mux.Handle("GET /console/{$}", page("console"))
	mux.Handle("GET /console/static/{dir}/{file...}", assets("console"))
	return withPolicy(basePolicy+"img-src 'self' https:", mux)
}

func page(site string) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		http.ServeFileFS(w, r, files, site+"/page.html")
	}
}

// assets serves one site's files and those that the sites share, and never lists a folder.
func assets(site string) http.HandlerFunc {
	dirs := []string{site, "client", "common"}
	return func(w http.ResponseWriter, r *http.Request) {
		name := r.PathValue("dir") + "/" + r.PathValue("file")
		info, err := fs.Stat(files, name)
		if err != nil || info.IsDir() || !slices.Contains(dirs, r.PathValue("dir")) || strings.HasSuffix(name, ".html") {
			http.NotFound(w, r)
			return
		}
		http.ServeFileFS(w, r, files, name)
	}
}

func withPolicy(policy string, next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		header := w.Header()
		header.Set("Content-Security-Policy", policy)
		header.Set("Cross-Origin-Opener-Policy", "same-origin")
		header.Set("Cross-Origin-Resource-Policy", "same-origin")
		header.Set("Referrer-Policy", "no-referrer")
		header.Set("X-Content-Type-Options", "nosniff")
		header.Set("Cache-Control", "no-cache")
		next.ServeHTTP(w, r)
	})
}
