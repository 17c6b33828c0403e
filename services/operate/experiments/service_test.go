package experiments

import (
	"encoding/json/v2"
	"errors"
	"fmt"
	"testing"

	"twinfeed/control/controltest"
	"twinfeed/feed"
	"twinfeed/services/operate/tuning"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func TestStartRefusesByName(t *testing.T) {
	store := controltest.Open(t, feed.Now)
	s := New(store.Config, store.Events, store.DB.Clock)
	const half = `{"name":"a","share":0.5},`
	for _, step := range []struct{ name, variants, refused string }{
		{"a:b", half + `{"name":"b","share":0.5}`, "name"},
		{"x", `{"name":"a","share":1}`, "variants"},
		{"x", half + `{"name":"a","share":0.5}`, "variants.1.name"},
		{"x", half + `{"name":"b","share":50}`, "variants.1.share"},
		{"x", half + `{"name":"b"}`, "variants.1.share"},
		{"x", half + `{"name":"b","share":0.6}`, "variants"},
		{"x", half + `{"name":"b","share":0.5,"patch":{"forYou":{"poolSize":0}}}`, "variants.1.patch.forYou.poolSize"},
		{"x", half + `{"name":"b","share":0.5,"patch":{"events":{"retentionDays":40}}}`, "variants.1.patch.events.retentionDays"},
		{"part", half + `{"name":"b","share":0.1}`, ""},
		{"part", half + `{"name":"b","share":0.1,"patch":{ }}`, ""},
		{"part", half + `{"name":"b","share":0.2}`, "variants"},
		{"rest", half + `{"name":"b","share":0.5}`, ""},
		{"no-room", half + `{"name":"b","share":0.5}`, "variants"},
	} {
		e := feed.Experiment{Name: step.name}
		must(t, json.Unmarshal([]byte("["+step.variants+"]"), &e.Variants))
		_, err := s.Start(t.Context(), e)
		if invalid, _ := errors.AsType[*feed.InvalidError](err); (err != nil || step.refused != "") && (invalid == nil || invalid.Field != step.refused) {
			t.Errorf("Start(%s, %s) = %v, want a refusal of %q", step.name, step.variants, err, step.refused)
		}
	}
	must(t, s.Stop(t.Context(), "rest"))
	all, err := s.List(t.Context())
	must(t, err)
	if len(all) != 2 || all[0].StoppedAt == nil || all[1].StoppedAt != nil {
		t.Fatalf("experiments = %+v", all)
	}
	if _, err := s.Start(t.Context(), feed.Experiment{Name: "rest", Variants: all[0].Variants}); err == nil {
		t.Error("a stopped experiment's name was used again")
	}
	if err := s.Stop(t.Context(), "unknown"); !errors.Is(err, feed.ErrNotFound) {
		t.Errorf("stopping an unknown experiment = %v", err)
	}
}

func TestResultsComeFromCreditedEvents(t *testing.T) {
	store := controltest.Open(t, feed.Now)
	s := New(store.Config, store.Events, store.DB.Clock)
	e, err := s.Start(t.Context(), evenly(2))
	must(t, err)
	results, err := s.Results(t.Context(), e.Name)
	must(t, err)
	if _, err := json.Marshal(results); err != nil || results.Variants[1].Verdict != TooFewUsers {
		t.Errorf("with no events: %+v, %v", results, err)
	}

	var events []feed.Event
	var users, liked [2]int64
	for n := range 400 {
		user := fmt.Sprint("user", n)
		variant, _ := tuning.SplitOf(e).Assign(user)
		add := func(kind feed.EventType, post int, label string) {
			events = append(events, feed.Event{UserID: user, PostID: fmt.Sprint(post), Type: kind, At: feed.Now(), Variant: label})
		}
		users[variant]++
		for post := range 5 {
			add(feed.Impression, post, e.Label(variant))
			if post < n%2+variant {
				liked[variant]++
				add(feed.Like, post, e.Label(variant))
				add(feed.Share, post, e.Label(variant))
			}
		}
		add(feed.Like, 5, "")
		add(feed.Impression, 6, e.Label(1-variant))
	}
	_, err = store.Events.RecordHistory(t.Context(), events)
	must(t, err)
	results, err = s.Results(t.Context(), e.Name)
	must(t, err)
	for i, v := range results.Variants {
		if want := float64(liked[i]) / float64(5*users[i]); v.Users != users[i] || v.Impressions != 5*users[i] || v.Engagement.Value != want {
			t.Errorf("variant %d = %+v at %+v, want %d users at %v", i, v, v.Engagement, users[i], want)
		}
	}
	if results.Winner == nil || *results.Winner != "b" {
		t.Errorf("results = %+v, want b to win", results)
	}
}
