package ops

import (
	"bytes"
	"fmt"
	"net/http"
	"testing"

	"twinfeed/e2e/harness"
	"twinfeed/feed"
	"twinfeed/services/operate/experiments"
	"twinfeed/services/operate/insight"
)

const experimentPath = configPath + "/experiments/x"

func twoVariants(patch harness.Op) harness.Op {
	return harness.Op{"variants": []harness.Op{{"name": "a", "share": 0.5, "patch": patch}, {"name": "b", "share": 0.5, "patch": patch}}}
}

func TestAnExperimentEndsByItselfAndItsResultsThenStand(t *testing.T) {
	t.Parallel()
	s := harness.Start(t)
	s.Write(harness.User("ann"), s.Post("p", "ann", feed.Hour))
	s.Call(http.MethodPut, experimentPath, harness.Admin, twoVariants(harness.Op{}).With("endsAt", s.Clock.Now())).Refused(400, "INVALID_REQUEST")
	operate(s, http.MethodPut, experimentPath, twoVariants(harness.Op{}).With("endsAt", s.Clock.Now()+feed.Hour))
	see := harness.Event("bo", "impression", "p").With("feedVersion", s.Page("bo", feed.Latest).FeedVersion)
	impressions := func(name string) int64 {
		var results experiments.Results
		operate(s, http.MethodGet, configPath+"/experiments/"+name+"/results", nil).Decode(&results)
		return results.Variants[0].Impressions + results.Variants[1].Impressions
	}
	s.Report(see)

	operate(s, http.MethodDelete, experimentPath, nil)
	stopped := s.Clock.Now()
	harness.Until(t, "the clock has moved", func() bool { return s.Clock.Now() > stopped+1 })
	s.Report(see)
	if got := impressions("x"); got != 1 {
		t.Errorf("a stopped experiment has %d impressions, want the 1 from before", got)
	}

	operate(s, http.MethodPut, configPath+"/experiments/y", twoVariants(harness.Op{}).With("endsAt", s.Clock.Now()+feed.Hour))
	s.Settle()
	before := s.Page("bo", feed.Latest).Variant
	s.Clock.Advance(feed.Hour)
	s.Settle()
	if after := s.Page("bo", feed.Latest).Variant; before == "" || after != "" {
		t.Errorf("the variant is %q before the end and %q after it", before, after)
	}
}

func TestPreviewPutsAPatchUnderTheViewersVariantAsSavingDoes(t *testing.T) {
	t.Parallel()
	s := harness.Start(t)
	operate(s, http.MethodPut, experimentPath, twoVariants(harness.Op{"forYou": harness.Op{"poolSize": 300}}))
	patch := harness.Op{"forYou": harness.Op{"poolSize": 200, "servedIsSeen": true}}
	body := operate(s, http.MethodPost, configPath+"/preview", harness.Op{"viewer": "bo", "scene": "latest", "patch": patch}).Body
	if bytes.Contains(body, []byte("poolSize")) || !bytes.Contains(body, []byte("servedIsSeen")) {
		t.Errorf("the preview is %s", body)
	}
}

func TestFiguresOfTwoGatewaysAddUpOverDays(t *testing.T) {
	t.Parallel()
	here := harness.Start(t, harness.WithoutWorker)
	there := here.Peer()
	for day := range 3 {
		if day > 0 {
			here.Clock.Advance(3 * feed.Day)
		}
		// A gateway saves its figures when it stops.
		for gateway, pages := range []int{1, 10} {
			peer := here.Peer()
			for range pages << day {
				peer.Page(fmt.Sprint("viewer", gateway), feed.Latest)
			}
			peer.Close()
		}
	}
	for span, want := range map[string]float64{"15m": 44, "24h": 44, "7d": 77, "30d": 77} {
		var report insight.Report
		operate(there, http.MethodGet, "/api/admin/stats?range="+span, nil).Decode(&report)
		var inPoints float64
		for _, point := range report.Points {
			inPoints += point.Scenes["latest"].Pages
		}
		if got := report.Summary.Scenes["latest"].Pages; got != want || inPoints != want {
			t.Errorf("over %s there are %v pages, and %v in the points; want %v", span, got, inPoints, want)
		}
	}
}
