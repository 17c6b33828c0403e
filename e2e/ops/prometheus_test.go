package ops

import (
	"bufio"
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

	"github.com/go-json-experiment/json"

	"twinfeed/devstores/storetest"
)

const rulesPath = "../../deploy/prometheus/alerts.yml"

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

// startPrometheus runs one that scrapes the target ten times a second.
func startPrometheus(t *testing.T, binary, target string) api {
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
			return api{TB: t, url: "http://" + address[0]}
		}
	}
	t.Fatalf("Prometheus did not start:\n%s", &said)
	return api{}
}

// answers reports whether a query gives at least one number.
func (a api) answers(query string) bool {
	var result struct {
		Data struct {
			Result []struct {
				Value [2]any `json:"value"`
			} `json:"result"`
		} `json:"data"`
	}
	a.call("GET", "/api/v1/query?query="+url.QueryEscape(query), nil, &result)
	for _, series := range result.Data.Result {
		if series.Value[1] != "NaN" {
			return true
		}
	}
	return false
}

// useEverything makes each metric move.
func useEverything(a api, round int) {
	viewer := fmt.Sprint("user", round)
	a.call("PUT", "/api/users/bo/mutes/author1", "{}", nil)
	for _, scene := range []string{"following", "for-you", "hot", "latest"} {
		first := a.page(scene, "bo", "&limit=5")
		a.page(scene, "bo", "&limit=5&cursor="+first.NextCursor)
	}
	for _, kind := range []string{"like", "impression", "impression"} {
		a.call("POST", "/api/events?viewer="+viewer, object{"events": []object{{"type": kind, "postId": "p2"}}}, nil)
		a.page("for-you", viewer, "")
	}
	a.call("POST", "/api/admin/rebuild", object{"viewer": viewer, "scene": "for-you"}, nil)
	a.call("POST", "/api/client-reports", `{"refreshes":[{"scene":"following","outcome":"new","spinnerMs":120}]}`, nil)
	if round%4 == 0 {
		a.call("POST", "/api/admin/jobs/run", nil, nil)
	}
}

func TestDashboardAndAlertsQueryWhatIsScraped(t *testing.T) {
	t.Parallel()
	binary := program(t, "prometheus")
	server, twinfeed := start(t, storetest.Fresh(t))
	prometheus := startPrometheus(t, binary, strings.TrimPrefix(server.OpsURL, "http://"))
	twinfeed.publish(60, func(i int) object { return object{"tags": []string{fmt.Sprint("tag", i%4)}} })
	broken := httptest.NewServer(http.NotFoundHandler())
	defer broken.Close()
	twinfeed.call("PATCH", configPath, object{"ranking": object{"external": object{"url": broken.URL}}}, nil)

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
			useEverything(twinfeed, round)
			silent = slices.DeleteFunc(silent, prometheus.answers)
		}
	}

	var names struct {
		Data map[string]any `json:"data"`
	}
	prometheus.call("GET", "/api/v1/metadata", nil, &names)
	reference := read(t, "../../docs/monitoring.md")
	for name := range names.Data {
		if short, ours := strings.CutPrefix(name, "twinfeed_"); ours && !strings.Contains(reference, "`"+short+"`") {
			t.Errorf("docs/monitoring.md lacks %s", name)
		}
	}
}
