package model

import (
	"fmt"
	"math"
	"slices"
	"testing"

	"pgregory.net/rapid"

	"twinfeed/feed"
)

func TestHitsAndImpressionsMatchANaiveCountInAnyOrder(t *testing.T) {
	types := []feed.EventType{feed.Impression, feed.View, feed.Like, feed.SwipeAway, feed.Dislike}
	rapid.Check(t, func(t *rapid.T) {
		m, p := modelWithPost()
		shown, engaged := map[int]bool{}, map[int]bool{}
		for range rapid.IntRange(0, 40).Draw(t, "events") {
			user, did := rapid.IntRange(0, 9).Draw(t, "user"), rapid.SampledFrom(types).Draw(t, "type")
			m.Observe(&feed.Event{UserID: fmt.Sprint(user), PostID: "p", Type: did, At: noon, DurationMs: 5000}, 1)
			if did == feed.Impression {
				shown[user] = true
			}
			engaged[user] = engaged[user] || did == feed.View || did == feed.Like
		}
		var hits float64
		for user := range shown {
			if engaged[user] {
				hits++
			}
		}
		for span, left := range map[Span]float64{Ever: 1, LastDay: math.Exp2(-1.0 / 24), LastHour: 0.5} {
			gotShown, gotHits := p.Shown(span, noon+feed.Hour)
			if math.Abs(gotShown-left*float64(len(shown))) > 1e-4 || math.Abs(gotHits-left*hits) > 1e-4 {
				t.Fatalf("span %d has %v hits of %v, want %v of %v, times %v", span, gotHits, gotShown, hits, len(shown), left)
			}
		}
	})
}

func TestTheLogOfImpressionsKeepsTheLatestInAFixedSize(t *testing.T) {
	const limit, posts = 2 << 20, 300
	m := New(limit)
	for i := range posts {
		m.Put(NewDraft(&feed.Post{ID: fmt.Sprint(i), AuthorID: "ann", PublishedAt: noon}))
	}
	show := func(users int, prefix string) {
		for n := range users * posts {
			m.Observe(&feed.Event{UserID: fmt.Sprint(prefix, n%users), PostID: fmt.Sprint(n / users), Type: feed.Impression, At: noon}, 1)
		}
	}
	latest := func(user string) (ids []string) {
		for post := range m.ImpressionsOf(m.FindUser(user), 3) {
			ids = append(ids, m.PostID(post))
		}
		return ids
	}
	show(100, "early")
	full := m.shown.bytes()
	show(100, "late")
	if m.shown.bytes() != full || latest("early0") != nil || !slices.Equal(latest("late0"), []string{"299", "298", "297"}) {
		t.Errorf("the log went from %d to %d bytes, and has %v and %v", full, m.shown.bytes(), latest("early0"), latest("late0"))
	}
}
