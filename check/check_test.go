package check_test

import (
	"bytes"
	"cmp"
	"encoding/json"
	"io"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"slices"
	"strings"
	"testing"
	"time"

	"twinfeed/check"
	"twinfeed/e2e/harness"
)

func options(gateways ...string) check.Options {
	return check.Options{Gateways: gateways, BackendToken: harness.Backend, Seed: 1, Worlds: 2, Steps: 60, SlowAfter: time.Minute, Patience: 10 * time.Second}
}

func TestASoundDeploymentPassesAndIsLeftClean(t *testing.T) {
	s := harness.Start(t)
	report, err := check.Run(t.Context(), options(s.URL, s.Peer().URL))
	if err != nil || len(report.Findings) > 0 || report.Steps != 120 || report.Pages < 100 {
		t.Fatalf("%+v %v %v", report, report.Findings, err)
	}
	var users struct{ Items []any }
	if s.Call(http.MethodGet, "/api/users", harness.Backend, nil).OK().Decode(&users); len(users.Items) > 0 {
		t.Errorf("left behind: %v", users.Items)
	}
}

type document = map[string]any

// fault changes pages on their way back, or the batches on their way in.
type fault struct {
	// path is part of the pages' path. It is empty for Following.
	path      string
	page      func(page document, items []any)
	operation func(operation document)
}

func rewrite(body io.Reader, change func(document)) (io.ReadCloser, int64) {
	var d document
	if err := json.NewDecoder(body).Decode(&d); err != nil {
		panic(err)
	}
	change(d)
	encoded, _ := json.Marshal(d)
	return io.NopCloser(bytes.NewReader(encoded)), int64(len(encoded))
}

func (f fault) before(target *url.URL) http.Handler {
	return &httputil.ReverseProxy{
		Rewrite: func(r *httputil.ProxyRequest) {
			if r.SetURL(target); f.operation != nil && r.In.URL.Path == "/api/batch" {
				r.Out.Body, r.Out.ContentLength = rewrite(r.In.Body, func(d document) {
					for _, operation := range d["operations"].([]any) {
						f.operation(operation.(document))
					}
				})
			}
		},
		ModifyResponse: func(r *http.Response) error {
			if f.page != nil && strings.Contains(r.Request.URL.Path, cmp.Or(f.path, "/api/feed/following")) && r.StatusCode == http.StatusOK {
				r.Header.Del("Content-Length")
				r.Body, r.ContentLength = rewrite(r.Body, func(d document) {
					if items := d["items"].([]any); len(items) > 2 {
						f.page(d, items)
					}
				})
			}
			return nil
		},
	}
}

func TestPlantedFaultsAreFound(t *testing.T) {
	target, _ := url.Parse(harness.Start(t).URL)
	for kind, planted := range map[check.Kind]fault{
		check.Repeat:    {page: func(_ document, items []any) { items[1] = items[0] }},
		check.Hole:      {page: func(page document, items []any) { page["items"] = slices.Delete(items, 1, 2) }},
		check.FalseEnd:  {page: func(page document, _ []any) { page["hasMore"], page["nextCursor"] = false, nil }},
		check.BadAnswer: {page: func(page document, _ []any) { page["hasMore"], page["nextCursor"] = true, nil }},
		check.StaleBlock: {operation: func(o document) {
			if o["type"] == "block" {
				o["delete"] = true
			}
		}},
		check.Leak: {operation: func(o document) {
			if o["type"] == "follow" {
				o["delete"] = false
			}
		}},
		check.LostWrite: {operation: func(o document) {
			if id, _ := o["id"].(string); o["type"] == "post" && strings.HasSuffix(id, "7") {
				o["delete"] = true
			}
		}},
	} {
		t.Run(string(kind), func(t *testing.T) {
			proxy := httptest.NewServer(planted.before(target))
			defer proxy.Close()
			report, err := check.Run(t.Context(), options(proxy.URL))
			if err != nil || len(report.Findings) == 0 || report.Findings[0].Kind != kind {
				t.Fatalf("findings %v, error %v", report.Findings, err)
			}
			again, _ := check.Run(t.Context(), options(proxy.URL))
			if len(again.Findings) == 0 || again.Findings[0].Step != report.Findings[0].Step {
				t.Errorf("the same seed found %v, then %v", report.Findings, again.Findings)
			}
		})
	}
}

func TestEachListIsChecked(t *testing.T) {
	target, _ := url.Parse(harness.Start(t).URL)
	for _, path := range []string{"/feed/list", "/feed/latest", "/replies", "/quotes", "/notifications", "/people/"} {
		t.Run(path, func(t *testing.T) {
			proxy := httptest.NewServer(fault{path: path, page: func(page document, items []any) { items[1] = items[0] }}.before(target))
			defer proxy.Close()
			long := options(proxy.URL)
			long.Worlds, long.Steps = 1, 2000
			if report, err := check.Run(t.Context(), long); err != nil || len(report.Findings) == 0 {
				t.Errorf("findings %v, error %v", report.Findings, err)
			}
		})
	}
}
