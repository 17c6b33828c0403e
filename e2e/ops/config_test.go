package ops

import (
	"bytes"
	"fmt"
	"slices"
	"testing"
	"time"

	"twinfeed/devstores/storetest"
	"twinfeed/services/experiments"
	"twinfeed/services/insight"
	"twinfeed/services/tuning"
)

const configPath = "/api/admin/config"

func TestConfigIsVersionedAcrossGateways(t *testing.T) {
	t.Parallel()
	stores := storetest.Fresh(t)
	_, here := start(t, stores)
	_, there := start(t, stores)
	for _, step := range []struct {
		via                         api
		method, path, body, ifMatch string
		status                      int
		tag, holds                  string
	}{
		{there, "GET", "", "", "", 200, `"0"`, `"like":3,`},
		{here, "PATCH", "?note=fewer+likes", `{"hot":{"like":1}}`, `"0"`, 200, `"1"`, `"like":1,`},
		{there, "GET", "", "", "", 200, `"1"`, `"like":1,`},
		{there, "PATCH", "", `{"hot":{"like":2}}`, `"0"`, 412, "", "CONFIG_CHANGED"},
		{there, "PATCH", "", `{"hot":{"decayBase":-2}}`, "", 400, "", `"field":"hot.decayBase"`},
		{there, "PATCH", "", `[]`, "", 400, "", "INVALID_REQUEST"},
		{there, "PATCH", "", `{"hot":{"like":2}}`, `"7", W/"1"`, 200, `"2"`, `"like":2,`},
		{here, "GET", "/settings", "", "", 200, `"2"`, `"path":"hot.like","type":"number","value":2,"default":3,"min":0`},
		{here, "POST", "/rollback", `{}`, "", 400, "", `"field":"version"`},
		{here, "POST", "/rollback", `{"version":1}`, `"1"`, 412, "", "CONFIG_CHANGED"},
		{here, "POST", "/rollback", `{"version":1}`, "*", 200, `"3"`, `"like":1,`},
		{there, "GET", "/history", "", "", 200, "", `"actor":"op","note":"fewer likes","overrides":{"hot":{"like":1}},"changes":[{"path":"hot.like","from":3,"to":1}]`},
		{there, "GET", "/experiments", "", "", 200, "", `{"items":[]}`},
		{there, "GET", "/experiments/none/results", "", "", 404, "", "NOT_FOUND"},
	} {
		var headers []string
		if step.ifMatch != "" {
			headers = []string{"If-Match", step.ifMatch}
		}
		got, err := step.via.send(step.method, configPath+step.path, step.body, headers...)
		must(t, err)
		if got.status != step.status || got.header.Get("ETag") != step.tag || !bytes.Contains(got.body, []byte(step.holds)) {
			t.Fatalf("%s %s %s: %d %s %s, want %d %s with %s", step.method, step.path, step.body, got.status, got.header.Get("ETag"), got.body, step.status, step.tag, step.holds)
		}
	}

	var versions []int64
	for query := ""; query != "&cursor="; {
		var history struct {
			Items []struct {
				Version int64 `json:"version"`
			} `json:"items"`
			NextCursor string `json:"nextCursor"`
		}
		here.call("GET", configPath+"/history?limit=2"+query, nil, &history)
		for _, item := range history.Items {
			versions = append(versions, item.Version)
		}
		query = "&cursor=" + history.NextCursor
	}
	if !slices.Equal(versions, []int64{3, 2, 1}) {
		t.Errorf("history = %v", versions)
	}

	var whole tuning.Config
	here.call("GET", configPath, nil, &whole)
	here.call("PATCH", configPath, &whole, nil)
}

// Simulated users like a third of the posts that were collected before, and one in twenty of those that were only viewed.
// The variant that leads Hot with the collected ones must win.
func TestExperimentFindsAPlantedImprovement(t *testing.T) {
	t.Parallel()
	stores := storetest.Fresh(t)
	_, here := start(t, stores)
	_, there := start(t, stores)
	good := map[string]bool{}
	here.publish(40, func(i int) object {
		counts := object{"views": 1000}
		if good[fmt.Sprint("p", i)] = i%2 == 0; i%2 == 0 {
			counts = object{"collects": 10}
		}
		return object{"baseCounts": counts, "publishedAt": time.Now().Add(-time.Hour).Unix()}
	})
	earlier := here.page("hot", "bo", "&limit=5")
	const path = configPath + "/experiments/collects"
	here.call("PUT", path, `{"variants":[{"name":"control","share":0.5},{"name":"more","share":0.5,"patch":{"hot":{"collect":40}}}]}`, nil)
	if next := there.page("hot", "bo", "&cursor="+earlier.NextCursor); next.Variant != "" || there.page("hot", "bo", "").Variant == "" {
		t.Errorf("an open scroll moved to %q, or a new one has no variant", next.Variant)
	}

	var events []object
	for user := range 300 {
		viewer := fmt.Sprint("user", user)
		shown := here.page("hot", viewer, "&limit=5")
		if user < 20 && there.page("latest", viewer, "").Variant != shown.Variant {
			t.Fatalf("the gateways disagree about %s", viewer)
		}
		for position, item := range shown.Items {
			report := func(kind string) {
				events = append(events, object{"type": kind, "userId": viewer, "postId": item.PostID, "feedVersion": shown.FeedVersion})
			}
			report("impression")
			if turn := user + position; turn%20 == 0 || good[item.PostID] && turn%3 == 0 {
				report("like")
			}
		}
	}
	for batch := range slices.Chunk(events, 100) {
		there.call("POST", "/api/events", object{"events": batch}, nil)
	}
	here.call("DELETE", path, nil, nil)
	var results experiments.Results
	there.call("GET", path+"/results", nil, &results)
	if v := results.Variants; results.Winner == nil || *results.Winner != "more" || v[0].Impressions+v[1].Impressions != 1500 {
		t.Errorf("results = %+v", results)
	}
	if variant := there.page("hot", "bo", "").Variant; variant != "" || results.Experiment.StoppedAt == nil {
		t.Errorf("after the stop a page has the variant %q", variant)
	}
}

func TestStatisticsCoverOtherGateways(t *testing.T) {
	t.Parallel()
	stores := storetest.Fresh(t)
	_, here := start(t, stores)
	leaving, there := start(t, stores)
	there.page("following", "nobody", "")
	leaving.Close()
	var report insight.Report
	here.call("GET", "/api/admin/stats?range=15m", nil, &report)
	if following := report.Summary.Scenes["following"]; following.Pages != 1 || *following.EmptyRate != 1 || len(report.Health.Instances) > 1 {
		t.Errorf("summary = %+v, health = %+v", report.Summary, report.Health)
	}
	if got, err := here.send("GET", "/api/admin/stats?range=1y", nil); err != nil || got.status != 400 {
		t.Errorf("an unknown range gave %d, %v", got.status, err)
	}
}
