package paging_test

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"testing"

	"pgregory.net/rapid"

	"twinfeed/control/cache"
	"twinfeed/control/controltest"
	"twinfeed/devstores/storetest"
	"twinfeed/feed"
	"twinfeed/services/operate/tuning"
	"twinfeed/services/serving/paging"
	"twinfeed/services/serving/visibility"
	"twinfeed/telemetry"
)

func TestMain(m *testing.M) { storetest.RunWithoutLeaks(m) }

const postCount = 60

func postID(i int) string { return fmt.Sprintf("p%02d", i) }

// requests stores postCount public posts, and returns a function that opens a request to which some of them are hidden.
func requests(t *testing.T) func(hidden func(id string) bool, limit, budget int) *paging.Request {
	store := controltest.Open(t, feed.Now)
	controltest.Put(t, store, feed.KindUser, "{}", "ann")
	for i := range postCount {
		controltest.Put(t, store, feed.KindPost, `{"authorId":"ann"}`, postID(i))
	}
	cached := cache.New(t.Context(), store, 1<<20, telemetry.New())
	fenced, err := cached.Fence(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	views := visibility.New(cached, feed.Now, func(context.Context) ([]string, error) { return nil, nil })
	return func(hidden func(string) bool, limit, budget int) *paging.Request {
		rule := visibility.Rule{Name: "DRAWN", Hides: func(_ *visibility.View, f *visibility.Facts) bool { return hidden(f.ID) }}
		view, err := views.Open(t.Context(), visibility.Subject{Policy: &visibility.Policy{Own: []visibility.Rule{rule}}, Fenced: fenced})
		if err != nil {
			t.Fatal(err)
		}
		r := &paging.Request{View: view, Limit: limit, Tuned: tuning.Tuned{Config: &tuning.Config{}}}
		r.Tuned.Paging.ScanBudget = budget
		return r
	}
}

func listOf(n int) *paging.Listed {
	candidates := make([]feed.Candidate, n)
	for i := range candidates {
		candidates[i].ID = postID(i)
	}
	return &paging.Listed{List: feed.Pack(candidates)}
}

func TestAScrollGivesEachVisiblePostOnceAndInOrder(t *testing.T) {
	open := requests(t)
	rapid.Check(t, func(rt *rapid.T) {
		isHidden := rapid.SliceOfN(rapid.Bool(), 0, postCount).Draw(rt, "hidden")
		limit, budget := rapid.IntRange(1, 25).Draw(rt, "limit"), rapid.IntRange(1, 80).Draw(rt, "budget")
		var want, got []string
		for i, hidden := range isHidden {
			if !hidden {
				want = append(want, postID(i))
			}
		}
		source := listOf(len(isHidden))
		for more := true; more; {
			r, page := open(func(id string) bool { return !slices.Contains(want, id) }, limit, budget), paging.NewPage()
			before := source.Index
			var err error
			if more, err = paging.Fill(t.Context(), r, source, nil, page); err != nil {
				rt.Fatal(err)
			}
			switch short := len(page.Items) < limit; {
			case len(page.Items) > limit || page.Scanned > max(budget, limit+1):
				rt.Fatalf("%d items from %d candidates", len(page.Items), page.Scanned)
			case more && source.Index == before:
				rt.Fatal("the page passed nothing, so the scroll would never end")
			case (more && short) != (page.Condition == feed.HighFilterRate):
				rt.Fatalf("a page of %d, with more to come: %v, says %s", len(page.Items), more, page.Condition)
			}
			for _, item := range page.Items {
				got = append(got, item.ID)
			}
		}
		if !slices.Equal(got, want) {
			rt.Fatalf("got %v, want %v", got, want)
		}
	})
}

func nothing(string) bool { return false }

func TestAFullLastPageSaysThatNothingFollows(t *testing.T) {
	more, err := paging.Fill(t.Context(), requests(t)(nothing, 20, 100), listOf(20), nil, paging.NewPage())
	if more || err != nil {
		t.Errorf("more: %v, error: %v", more, err)
	}
}

func TestASourceThatFailsIsNoEmptyPage(t *testing.T) {
	down := errors.New("the store is down")
	source := &paging.Keyset{After: feed.Top, Read: func(context.Context, feed.Position, int) ([]feed.Position, error) { return nil, down }}
	if _, err := paging.Fill(t.Context(), requests(t)(nothing, 20, 100), source, nil, paging.NewPage()); !errors.Is(err, down) {
		t.Errorf("got %v", err)
	}
}
