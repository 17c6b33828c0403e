//go:build clients

package clients

import (
	"bytes"
	"encoding/json/v2"
	"io"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	h "twinfeed/e2e/harness"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// Each program changes the text of the post p and the name of the user ann, and prints the text that ann then reads.
func TestAPartialUpdateSendsOnlyWhatWasSet(t *testing.T) {
	for language, script := range map[string]string{
		"go": "go tool oapi-codegen -generate types,client -package main -o client.go openapi.yaml && go run .",
		"typescript": "npm ci --no-audit --no-fund >&2 && npx openapi-typescript openapi.yaml -o schema.d.ts >&2 && " +
			"npx tsc --noEmit --strict --module nodenext --target es2023 main.ts >&2 && node main.ts",
	} {
		t.Run(language, func(t *testing.T) {
			t.Parallel()
			s := h.Start(t, h.WithoutWorker)
			s.Write(h.User("ann").With("private", true), h.Op{"type": "post", "id": "p", "authorId": "ann", "text": "old", "audience": "self"})
			sent := make(chan string, 10)
			address, err := url.Parse(s.URL)
			must(t, err)
			gateway := httputil.NewSingleHostReverseProxy(address)
			recorder := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
				body, _ := io.ReadAll(r.Body)
				r.Body = io.NopCloser(bytes.NewReader(body))
				sent <- string(body)
				gateway.ServeHTTP(w, r)
			}))
			defer recorder.Close()

			dir := t.TempDir()
			must(t, os.CopyFS(dir, os.DirFS(filepath.Join("testdata", language))))
			spec, err := os.ReadFile("../../gateway/openapi.yaml")
			must(t, err)
			must(t, os.WriteFile(filepath.Join(dir, "openapi.yaml"), spec, 0o600))
			program := exec.CommandContext(t.Context(), "sh", "-c", script)
			program.Dir, program.Stderr = dir, t.Output()
			program.Env = append(os.Environ(), "FEED_URL="+recorder.URL, "FEED_TOKEN="+h.Backend)
			read, err := program.Output()
			must(t, err)

			if post, user := <-sent, <-sent; post != `{"text":"new"}` || user != `{"name":"Ann"}` || string(read) != "new\n" {
				t.Errorf("it sent %s and %s, and read %q", post, user, read)
			}
			var stored struct {
				Audience string `json:"audience"`
			}
			must(t, json.Unmarshal(s.Call(http.MethodGet, "/api/posts/p", h.Backend, nil).OK().Body, &stored))
			if stored.Audience != "self" {
				t.Errorf("the audience became %q", stored.Audience)
			}
		})
	}
}
