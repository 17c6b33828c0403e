package ranking

import (
	"fmt"
	"reflect"
	"runtime"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"twinfeed/feed"
)

func heapBytes() int64 {
	var stats runtime.MemStats
	runtime.GC()
	runtime.GC()
	runtime.ReadMemStats(&stats)
	return int64(stats.HeapAlloc)
}

func TestModelStaysWithinItsBytes(t *testing.T) {
	const limit = 8 << 20
	for name, padding := range map[string]string{"short names": "", "long names": strings.Repeat("x", 200)} {
		before := heapBytes()
		m := NewModel(limit)
		for i := range 40_000 {
			id := fmt.Sprint(padding, i)
			m.Put(NewDraft(&feed.Post{ID: id, AuthorID: id, PublishedAt: noon, Labels: []string{id, fmt.Sprint(i % 500)}, Recommendable: true}))
			m.Observe(&feed.Event{UserID: "u" + id, PostID: id, Type: feed.Like, At: noon}, 1)
		}
		m.SetBoards(m.DrawBoards(noon))
		if held := heapBytes() - before; !m.Full() || held > limit || held < limit/2 {
			t.Errorf("%s: full = %v, holding %d of %d bytes", name, m.Full(), held, limit)
		}
		if n := len(m.Rank(request("bo"), nil).Candidates); n != 150 {
			t.Errorf("%s: a full model gave %d candidates", name, n)
		}
	}
}

func TestRowsHoldNoPointers(t *testing.T) {
	for _, row := range []any{post{}, user{}, topic{}, posting{}, touch{}, dated{}} {
		for field := range reflect.TypeOf(row).Fields() {
			kind := field.Type.Kind()
			if kind == reflect.Array {
				kind = field.Type.Elem().Kind()
			}
			if kind > reflect.Float64 {
				t.Errorf("%T.%s is a %v", row, field.Name, kind)
			}
		}
	}
}

func TestIndexesFollowEditsInAnyOrder(t *testing.T) {
	tags := []string{"a", "b", "c"}
	rapid.Check(t, func(t *rapid.T) {
		m, latest := NewModel(testBytes), map[int]*feed.Post{}
		for range rapid.IntRange(1, 40).Draw(t, "writes") {
			n := rapid.IntRange(0, 12).Draw(t, "post")
			latest[n] = &feed.Post{
				ID: fmt.Sprint(n), AuthorID: "ann", PublishedAt: noon - feed.Time(n)*feed.Hour, Recommendable: true,
				Labels: rapid.SliceOfDistinct(rapid.SampledFrom(tags), rapid.ID).Draw(t, "tags"), Hidden: rapid.IntRange(0, 4).Draw(t, "hidden") == 0,
			}
			m.Put(NewDraft(latest[n]))
		}
		for _, tag := range append(tags, "") {
			var want []string
			for n := range 13 {
				if p := latest[n]; p != nil && !p.Hidden && (tag == "" || slices.Contains(p.Labels, tag)) && len(want) < 3 {
					want = append(want, p.ID)
				}
			}
			req := request("bo")
			req.Size, req.Filter.Tag, req.Config.Recall = 3, tag, RecallConfig{Latest: Budget{Quota: 3}}
			req.Config.Pinned["completeness"] = 0
			if got := idsOf(m.Rank(req, nil).Candidates); !slices.Equal(got, want) {
				t.Fatalf("newest on %q = %v, want %v", tag, got, want)
			}
		}
	})
}

func TestRepeatsAndFloodsDoNotInflateAPost(t *testing.T) {
	w := &world{}
	for _, id := range []string{"once", "toggled", "throttled", "guests", "ten", "spammed"} {
		w.post(id, id+"-author", feed.Day)
	}
	w.act("cy", feed.Like, feed.Hour, "once", "toggled", "throttled")
	for i := range feed.Time(50) {
		w.act("cy", feed.Unlike, feed.Hour-2*i*feed.Second, "toggled")
		w.act("cy", feed.Like, feed.Hour-(2*i+1)*feed.Second, "toggled")
		w.events = append(w.events, feed.Event{UserID: fmt.Sprint("bot", i), PostID: "throttled", Type: feed.Like, At: noon, Throttled: true})
		w.act(feed.GuestPrefix+"address", feed.View, i*feed.Second, "guests")
		if w.act("cy", feed.Comment, feed.Hour-i*feed.Second, "spammed"); i < feed.RankedCommentsPerHour {
			w.act("cy", feed.Comment, feed.Hour-i*feed.Second, "ten")
		}
	}
	m := w.model(t)
	value := func(id, feature string) float64 { return explain(m, request("bo"), id).term(feature).Value }
	for _, feature := range []string{"hot", "pulse1d", "engagers"} {
		once := value("once", feature)
		if value("toggled", feature) != once || value("throttled", feature) != once || value("guests", feature) >= once ||
			value("spammed", feature) != value("ten", feature) {
			t.Errorf("%s was inflated", feature)
		}
	}
	if profile := m.Profile(feed.GuestPrefix+"address", request("").Config, noon); len(profile.Authors) > 0 {
		t.Errorf("a guest has the profile %+v", profile)
	}
}

func TestQualityIsNeutralUntilTenImpressions(t *testing.T) {
	w := &world{}
	for _, id := range []string{"few", "loved", "finished", "ignored", "hated"} {
		w.post(id, id+"-author", feed.Hour)
	}
	for i, user := range numbered("u", 0, 30) {
		w.act(user, feed.Impression, feed.Minute, "loved", "finished", "ignored", "hated")
		if i < 9 {
			w.act(user, feed.Impression, feed.Minute, "few")
			w.act(user, feed.Like, feed.Minute, "few", "loved")
			w.act(user, feed.Complete, feed.Minute, "finished")
			w.act(user, feed.Report, feed.Minute, "hated")
		}
	}
	m := w.model(t)
	var got []float64
	for _, id := range []string{"hated", "ignored", "finished", "loved"} {
		got = append(got, explain(m, request("bo"), id).term("quality").Value)
	}
	few := explain(m, request("bo"), "few").term("quality")
	if !slices.IsSorted(got) || got[1] >= 0.5 || got[3] <= 0.5 || !few.Defaulted || few.Value != 0.5 {
		t.Errorf("qualities = %v, and %+v under ten impressions", got, few)
	}
	if explain(m, request("bo"), "hated").term("risk").Contribution > -1 {
		t.Error("nine reports in thirty cost next to nothing")
	}
}

func TestProfileWeighsActionsDwellAndAge(t *testing.T) {
	w := &world{}
	for _, tag := range []string{"liked", "collected", "finished", "lingered", "viewed", "faded", "swiped", "disliked", "unliked"} {
		w.post(tag, "ann", 400*feed.Day, tag)
	}
	for id, did := range map[string]feed.EventType{
		"liked": feed.Like, "collected": feed.Collect, "finished": feed.Complete, "viewed": feed.View,
		"swiped": feed.SwipeAway, "disliked": feed.Dislike, "unliked": feed.Like,
	} {
		w.act("bo", did, feed.Hour, id)
	}
	w.act("bo", feed.Unlike, feed.Minute, "unliked")
	w.act("bo", feed.Like, 100*feed.Day, "faded")
	w.events = append(w.events, feed.Event{UserID: "bo", PostID: "lingered", Type: feed.View, At: noon, DurationMs: 30_000})
	profile := w.model(t).Profile("bo", request("").Config, noon)
	names := func(interests []Interest) (all string) {
		for _, interest := range interests {
			all += interest.Name + " "
		}
		return all
	}
	if tags, avoided := names(profile.Tags), names(profile.Avoided); tags != "liked collected finished lingered viewed faded " || avoided != "disliked swiped " {
		t.Errorf("tags: %s; avoided: %s", tags, avoided)
	}
}

func TestAForgottenUserLeavesNoTaste(t *testing.T) {
	w := fourTags()
	w.post("theirs", "gone", feed.Minute)
	w.act("gone", feed.Like, feed.Minute, "cats1", "cars50")
	w.act("bo", feed.Like, feed.Minute, "cats1")
	m := w.model(t)
	if explain(m, request("bo"), "cars50").term("similar").Value == 0 {
		t.Fatal("the users are not peers to begin with")
	}
	m.Forget("gone")
	m.Observe(&feed.Event{UserID: "gone", PostID: "cars50", Type: feed.Collect, At: noon}, 2)
	e := explain(m, request("bo"), "cars50")
	if e.term("similar").Value+e.term("engagers").Value+e.term("hot").Value != 0 || explain(m, request("bo"), "theirs").Outcome != Excluded ||
		len(m.Profile("gone", request("").Config, noon).Tags) > 0 {
		t.Errorf("something is left: %+v", e)
	}
}

func TestTerms(t *testing.T) {
	for text, want := range map[string][]string{
		"Crème brûlée, at https://example.com/x by @ann": {"creme", "brulee"},
		"東京の天気":  {"東京", "京の", "の天", "天気"},
		"":       {},
		"\u200b": {},
	} {
		if got := terms(text); !slices.Equal(got, want) {
			t.Errorf("terms(%q) = %q, want %q", text, got, want)
		}
	}
	long := terms("the cat and the dog and the hen saw the old fox eat one big red fig near sourdough starters, for sourdough")
	if len(long) != maxTerms || long[0] != "sourdough" {
		t.Errorf("terms of a long text = %q", long)
	}
}

func TestLeadersMatchASort(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		top, all := leaders{size: rapid.IntRange(0, 8).Draw(t, "size")}, []scored{}
		for row, score := range rapid.SliceOf(rapid.IntRange(-1, 6)).Draw(t, "scores") {
			if top.offer(ref(row), float64(score)); score > 0 {
				all = slices.Insert(all, 0, scored{ref(row), float64(score)})
			}
		}
		slices.SortStableFunc(all, func(a, b scored) int { return int(b.score - a.score) })
		if got, want := top.sorted(), all[:min(top.size, len(all))]; !slices.Equal(got, want) {
			t.Fatalf("leaders = %v, want %v", got, want)
		}
	})
}
