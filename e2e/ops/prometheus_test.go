package ops

import (
	"bufio"
	"encoding/json/v2"
	"fmt"
	"net/http"
	"net/http/httptest"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"twinfeed/devstores/storetest"
	"twinfeed/e2e/harness"
	"twinfeed/feed"
)

const rulesPath = "../../deploy/prometheus/alerts.yml"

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

func read(t *testing.T, path string) string {
	text, err := os.ReadFile(path)
	must(t, err)
	return string(text)
}

// matches returns the first group of each match.
func matches(pattern, text string) (found []string) {
	for _, match := range regexp.MustCompile(pattern).FindAllStringSubmatch(text, -1) {
		found = append(found, match[1])
	}
	return found
}

func TestAlertRulesPassTheirTests(t *testing.T) {
	t.Parallel()
	for _, arguments := range [][]string{{"check", "config", "prometheus.yml"}, {"test", "rules", "alerts_test.yml"}} {
		promtool := exec.CommandContext(t.Context(), program(t, "promtool"), arguments...)
		promtool.Dir = filepath.Dir(rulesPath)
		if output, err := promtool.CombinedOutput(); err != nil {
			t.Errorf("promtool %v: %v\n%s", arguments, err, output)
		}
	}
}

func TestEachAlertHasATestAndARunbookEntry(t *testing.T) {
	rules, tests := read(t, rulesPath), read(t, filepath.Dir(rulesPath)+"/alerts_test.yml")
	alerts, links := matches(`alert: (\w+)`, rules), matches(`runbook: docs/runbook.md#(\w+)`, rules)
	if entries := matches(`(?m)^## (\w+)`, read(t, "../../docs/runbook.md")); len(alerts) == 0 || !slices.Equal(alerts, entries) {
		t.Errorf("alerts = %v, runbook entries = %v", alerts, entries)
	}
	for i, alert := range alerts {
		if i >= len(links) || links[i] != strings.ToLower(alert) || !strings.Contains(tests, `alertname="`+alert+`"`) {
			t.Errorf("%s has no test, or no link to its entry", alert)
		}
	}
}

type prometheusAPI struct {
	t   *testing.T
	url string
}

func (p prometheusAPI) get(path string, into any) {
	response, err := http.Get(p.url + "/api/v1/" + path)
	must(p.t, err)
	defer func() { _ = response.Body.Close() }()
	if response.StatusCode != http.StatusOK {
		p.t.Fatalf("%s: %s", path, response.Status)
	}
	must(p.t, json.UnmarshalRead(response.Body, into))
}

// startPrometheus runs one that scrapes the target ten times a second.
func startPrometheus(t *testing.T, binary, target string) prometheusAPI {
	dir := t.TempDir()
	config := fmt.Sprintf("{global: {scrape_interval: 100ms}, scrape_configs: [{job_name: twinfeed, static_configs: [{targets: [%q]}]}]}", target)
	must(t, os.WriteFile(filepath.Join(dir, "prometheus.yml"), []byte(config), 0o600))
	prometheus := exec.CommandContext(t.Context(), binary, "--config.file=prometheus.yml", "--storage.tsdb.path=data", "--web.listen-address=127.0.0.1:0")
	prometheus.Dir = dir
	log, err := prometheus.StderrPipe()
	must(t, err)
	must(t, prometheus.Start())
	t.Cleanup(func() { _ = prometheus.Wait() })
	var said strings.Builder
	for lines := bufio.NewScanner(log); lines.Scan(); {
		said.WriteString(lines.Text() + "\n")
		address := matches(`"Listening on".* address=(\S+)`, said.String())
		if len(address) > 0 && strings.Contains(said.String(), "Server is ready") {
			return prometheusAPI{t, "http://" + address[0]}
		}
	}
	t.Fatalf("Prometheus did not start:\n%s", &said)
	return prometheusAPI{}
}

// answers reports whether a query gives at least one number.
func (p prometheusAPI) answers(query string) bool {
	var result struct {
		Data struct {
			Result []struct {
				Value [2]any `json:"value"`
			} `json:"result"`
		} `json:"data"`
	}
	p.get("query?query="+url.QueryEscape(query), &result)
	for _, series := range result.Data.Result {
		if series.Value[1] != "NaN" {
			return true
		}
	}
	return false
}

// useEverything makes each metric move.
func useEverything(s *harness.Server, round int, post string) {
	viewer := fmt.Sprint("user", round)
	s.Write(harness.Edge("follow", "bo", "author0"), harness.Edge("follow", "bo", "author1"), harness.Edge("mute", "bo", "author1"))
	for _, scene := range feed.Feeds {
		s.Page("bo", scene, "limit", "3", "cursor", s.Page("bo", scene, "limit", "3").NextCursor)
	}
	for _, kind := range []string{"like", "impression", "impression"} {
		s.Report(harness.Event(viewer, kind, post))
		s.Page(viewer, feed.ForYou)
	}
	s.Rebuild(viewer, feed.ForYou)
	operate(s, "POST", "/api/client-reports", `{"refreshes":[{"scene":"following","outcome":"new","spinnerMs":120}]}`)
	s.Settle()
}

func TestDashboardAndAlertsQueryWhatIsScraped(t *testing.T) {
	t.Parallel()
	// The dashboard has panels for their round trips.
	storetest.Need(t, feed.Mongo, feed.Redis)
	binary := program(t, "prometheus")
	server := harness.Start(t)
	prometheus := startPrometheus(t, binary, strings.TrimPrefix(server.OpsURL, "http://"))
	posts := server.Posts("p", 60, harness.Names("author", 10), "tags", []string{"travel"})
	broken := httptest.NewServer(http.NotFoundHandler())
	defer broken.Close()
	server.Configure("ranking", "external", harness.Op{"url": broken.URL})

	var dashboard struct {
		Panels []struct {
			Targets []struct {
				Expr string `json:"expr"`
			} `json:"targets"`
		} `json:"panels"`
	}
	must(t, json.Unmarshal([]byte(read(t, "../../deploy/grafana/twinfeed.json")), &dashboard))
	// A healthy server has no 5xx series, so of the alerts' selectors only those that match exactly are tried whole.
	silent := matches(`(twinfeed_\w+(\{[^}~]*\})?)`, read(t, rulesPath))
	for _, panel := range dashboard.Panels {
		for _, target := range panel.Targets {
			silent = append(silent, strings.ReplaceAll(target.Expr, "$__rate_interval", "1m"))
		}
	}
	t.Logf("%d queries", len(silent))

	// Prometheus takes some seconds to pick up its targets, and has no signal for that.
	pace := time.NewTicker(250 * time.Millisecond)
	defer pace.Stop()
	for round := 0; len(silent) > 0; <-pace.C {
		if round++; round > 160 {
			t.Fatalf("these queries give nothing:\n%s", strings.Join(silent, "\n"))
		}
		if prometheus.answers("up") {
			useEverything(server, round, posts[0])
			silent = slices.DeleteFunc(silent, prometheus.answers)
		}
	}

	var names struct {
		Data map[string]any `json:"data"`
	}
	prometheus.get("metadata", &names)
	reference := read(t, "../../docs/monitoring.md")
	for name := range names.Data {
		if short, ours := strings.CutPrefix(name, "twinfeed_"); ours && !strings.Contains(reference, "`"+short+"`") {
			t.Errorf("docs/monitoring.md lacks %s", name)
		}
	}
}
