package telemetry

import (
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/prometheus/client_golang/prometheus/testutil"

	"twinfeed/feed"
)

var errFailed = errors.New("failed")

func recordPage(m *Metrics) {
	for stage := range stageNames {
		m.Stage(Stage(stage), time.Millisecond)
	}
	m.Page(PageStats{Scene: feed.ForYou, Condition: feed.OK, First: true, Duration: time.Millisecond, Scanned: 30, Returned: 20, Authors: 18, Topics: 5, VersionAge: time.Minute, CandidatesLeft: 90})
	m.Filtered(feed.ForYou, "SEEN", 10)
	m.Cache("posts", 29, 1)
	m.Request("/api/feed/for-you", http.StatusOK)
}

func recordAll(m *Metrics) {
	recordPage(m)
	m.Page(PageStats{Scene: feed.Following, Condition: feed.NoFollows, First: true, Degraded: true, VersionAge: -1, CandidatesLeft: -1})
	m.MissingPointer(feed.ForYou)
	m.Build(feed.ForYou, time.Second, errFailed)
	m.RebuildRequest("age", true)
	m.Backlog(7, time.Minute)
	m.Job("hot", time.Second, nil)
	m.RecallFailure("external")
	m.FeatureDefaults("quality", 3)
	m.Exposures(10, 4)
	m.ClientRefresh(feed.Following, "failed", time.Second)
	m.CacheBytes("posts", 512)
	m.CacheReset("epoch")
	m.FencePoll(5, 2, time.Millisecond, nil)
	m.Store(feed.Mongo, time.Millisecond, errFailed)
	m.StoreUp(feed.Redis, false)
	m.Streams(1)
	m.Writes(3, 1)
	m.Events(9, -1)
}

func scrape(t *testing.T, m *Metrics) string {
	answer := httptest.NewRecorder()
	m.Handler().ServeHTTP(answer, httptest.NewRequestWithContext(t.Context(), http.MethodGet, "/metrics", nil))
	return answer.Body.String()
}

func TestScrapeHoldsWhatWasRecorded(t *testing.T) {
	m := New()
	recordAll(m)
	scraped := scrape(t, m)
	for _, line := range []string{
		`pages_total{condition="NO_FOLLOWS",scene="following"} 1`, `pages_total{condition="FALLBACK",scene="for-you"} 0`,
		`empty_pages_total{scene="following"} 1`, `empty_pages_total{scene="for-you"} 0`,
		`version_age_seconds_sum{scene="for-you"} 60`, `version_age_seconds_count{scene="following"} 0`,
		`page_seconds_count{page="first",scene="for-you"} 1`, `filtered_total{rule="SEEN",scene="for-you"} 10`,
		`build_failures_total{scene="for-you"} 1`, `job_failures_total{name="hot"} 0`, `store_up{dependency="redis"} 0`,
		`rebuild_requests_total{cause="age",outcome="debounced"} 1`, `exposures_total{kind="first"} 6`,
		`cache_reads_total{result="miss",table="posts"} 1`, `http_requests_total{route="/api/feed/for-you",status="200"} 1`,
	} {
		if !strings.Contains(scraped, "\n"+prefix+line+"\n") {
			t.Errorf("the scrape lacks %s", line)
		}
	}
	if problems, err := testutil.GatherAndLint(m.registry); err != nil || len(problems) > 0 {
		t.Errorf("lint: %v, %v", problems, err)
	}
}

func TestRecordingAllocatesNothing(t *testing.T) {
	m := New()
	ctx := t.Context()
	if allocations := testing.AllocsPerRun(100, func() {
		recordAll(m)
		_, end := Span(ctx, "off")
		end()
	}); allocations != 0 {
		t.Errorf("%v allocations", allocations)
	}
}

func TestLabelsStayBoundedAndLoseNoCount(t *testing.T) {
	m := New()
	var callers sync.WaitGroup
	for range 4 {
		callers.Go(func() {
			for i := range 1000 {
				m.RecallFailure(fmt.Sprint("\xff", i))
			}
		})
	}
	callers.Wait()
	samples, err := m.Samples()
	var series, total float64
	for _, sample := range samples {
		if sample.Name == "recall_failures_total" {
			series, total = series+1, total+sample.Value
		}
	}
	if err != nil || series != maxLabelValues+1 || total != 4000 {
		t.Errorf("%v series count %v (%v)", series, total, err)
	}
}

func BenchmarkRecordPage(b *testing.B) {
	m := New()
	for b.Loop() {
		recordPage(m)
	}
}
