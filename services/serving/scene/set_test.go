package scene

import (
	"context"
	"strings"
	"testing"

	"twinfeed/feed"
	"twinfeed/services/serving/filters"
	"twinfeed/services/serving/paging"
	"twinfeed/services/serving/visibility"
)

func TestASceneThatLeavesSomethingOpenIsRefused(t *testing.T) {
	whole := func(name feed.Scene) *Scene {
		return &Scene{Name: name, Path: "/api/" + string(name), Page: func(context.Context, *paging.Request, *paging.Page) error { return nil }}
	}
	if _, err := NewSet(whole("likes"), whole("collects")); err != nil {
		t.Fatalf("whole scenes: %v", err)
	}
	for complaint, spoil := range map[string]func(*Scene){
		"needs a name":           func(s *Scene) { s.Name = "unlisted" },
		"needs a path":           func(s *Scene) { s.Path = "/collects" },
		"a variable in its path": func(s *Scene) { s.Path = "/api/posts/{id}/collects" },
		"has no Page":            func(s *Scene) { s.Page = nil },
		"a rule without":         func(s *Scene) { s.Policy.Own = []visibility.Rule{{Name: "UNFINISHED"}} },
		"takes the filter tag":   func(s *Scene) { s.Filters = []*filters.Filter{filters.Tag} },
		"the filter language":    func(s *Scene) { s.Filters, s.Policy.AccessOnly = []*filters.Filter{filters.Language}, true },
		"can be named in a mute": func(s *Scene) { s.Name, s.Policy.AccessOnly = feed.Hot, true },
		"of another":             func(s *Scene) { s.Path = "/api/likes" },
	} {
		spoiled := whole("collects")
		spoil(spoiled)
		if _, err := NewSet(whole("likes"), spoiled); err == nil || !strings.Contains(err.Error(), complaint) {
			t.Errorf("got %v, want a complaint with %q", err, complaint)
		}
	}
}
