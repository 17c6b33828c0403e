package ranking

import (
	"fmt"
	"runtime"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"twinfeed/feed"
	"twinfeed/services/ranking/model"
	"twinfeed/services/ranking/rankingtest"
	"twinfeed/services/ranking/recall"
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
		m := model.New(limit)
		for i := range 40_000 {
			id := fmt.Sprint(padding, i)
			m.Put(model.NewDraft(&feed.Post{ID: id, AuthorID: id, PublishedAt: noon, Labels: []string{id, fmt.Sprint(i % 500)}, Recommendable: true}))
			m.Observe(&feed.Event{UserID: "u" + id, PostID: id, Type: feed.Like, At: noon}, 1)
		}
		m.SetTopLists(m.ComputeTopLists(noon))
		if held := heapBytes() - before; !m.Full() || held > limit || held < limit/2 {
			t.Errorf("%s: full = %v, holding %d of %d bytes", name, m.Full(), held, limit)
		}
		if n := len(rank(m, request("bo"), nil).Candidates); n != 150 {
			t.Errorf("%s: a full model gave %d candidates", name, n)
		}
	}
}

func TestIndexesFollowEditsInAnyOrder(t *testing.T) {
	tags := []string{"a", "b", "c"}
	rapid.Check(t, func(t *rapid.T) {
		m, latest := model.New(rankingtest.ModelBytes), map[int]*feed.Post{}
		for range rapid.IntRange(1, 40).Draw(t, "writes") {
			n := rapid.IntRange(0, 12).Draw(t, "post")
			latest[n] = &feed.Post{
				ID: fmt.Sprint(n), AuthorID: "ann", PublishedAt: noon - feed.Time(n)*feed.Hour, Recommendable: true,
				Labels: rapid.SliceOfDistinct(rapid.SampledFrom(tags), rapid.ID).Draw(t, "tags"), Hidden: rapid.IntRange(0, 4).Draw(t, "hidden") == 0,
			}
			m.Put(model.NewDraft(latest[n]))
		}
		for _, tag := range append(tags, "") {
			var want []string
			for n := range 13 {
				if p := latest[n]; p != nil && !p.Hidden && (tag == "" || slices.Contains(p.Labels, tag)) && len(want) < 3 {
					want = append(want, p.ID)
				}
			}
			req := request("bo")
			req.Size, req.Filter.Tags, req.Config.Recall = 3, strings.Fields(tag), recall.Budgets{Latest: recall.Budget{Quota: 3}}
			req.Config.Pinned["completeness"] = 0
			if got := idsOf(rank(m, req, nil).Candidates); !slices.Equal(got, want) {
				t.Fatalf("newest on %q = %v, want %v", tag, got, want)
			}
		}
	})
}

func TestRepeatsAndFloodsDoNotInflateAPost(t *testing.T) {
	w := &rankingtest.World{}
	for _, id := range []string{"once", "toggled", "throttled", "guests", "ten", "spammed"} {
		w.Post(id, id+"-author", feed.Day)
	}
	w.Act("cy", feed.Like, feed.Hour, "once", "toggled", "throttled")
	for i := range feed.Time(50) {
		w.Act("cy", feed.Unlike, feed.Hour-2*i*feed.Second, "toggled")
		w.Act("cy", feed.Like, feed.Hour-(2*i+1)*feed.Second, "toggled")
		w.Events = append(w.Events, feed.Event{UserID: fmt.Sprint("bot", i), PostID: "throttled", Type: feed.Like, At: noon, Throttled: true})
		w.Act(feed.GuestPrefix+"address", feed.View, i*feed.Second, "guests")
		w.Act("cy", feed.Comment, feed.Hour-i*feed.Second, "spammed")
		if i < feed.RankedCommentsPerHour {
			w.Act("cy", feed.Comment, feed.Hour-i*feed.Second, "ten")
		}
	}
	m := w.Model(t)
	value := func(id, feature string) float64 { return explain(m, request("bo"), id).term(feature).Value }
	for _, feature := range []string{"hot", "pulse1d", "engagers"} {
		once := value("once", feature)
		if value("toggled", feature) != once || value("throttled", feature) != once || value("guests", feature) >= once ||
			value("spammed", feature) != value("ten", feature) {
			t.Errorf("%s was inflated", feature)
		}
	}
	if profile := profileOf(m, feed.GuestPrefix+"address"); len(profile.Authors) > 0 {
		t.Errorf("a guest has the profile %+v", profile)
	}
}

func TestQualityIsNeutralUntilTenImpressions(t *testing.T) {
	w := &rankingtest.World{}
	for _, id := range []string{"few", "loved", "finished", "ignored", "hated"} {
		w.Post(id, id+"-author", feed.Hour)
	}
	for i, user := range rankingtest.Numbered("u", 0, 30) {
		w.Act(user, feed.Impression, feed.Minute, "loved", "finished", "ignored", "hated")
		if i < 9 {
			w.Act(user, feed.Impression, feed.Minute, "few")
			w.Act(user, feed.Like, feed.Minute, "few", "loved")
			w.Act(user, feed.Complete, feed.Minute, "finished")
			w.Act(user, feed.Report, feed.Minute, "hated")
		}
	}
	m := w.Model(t)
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
	w := &rankingtest.World{}
	for _, tag := range []string{"liked", "collected", "finished", "lingered", "viewed", "faded", "swiped", "disliked", "unliked"} {
		w.Post(tag, "ann", 400*feed.Day, tag)
	}
	for id, did := range map[string]feed.EventType{
		"liked": feed.Like, "collected": feed.Collect, "finished": feed.Complete, "viewed": feed.View,
		"swiped": feed.SwipeAway, "disliked": feed.Dislike, "unliked": feed.Like,
	} {
		w.Act("bo", did, feed.Hour, id)
	}
	w.Act("bo", feed.Unlike, feed.Minute, "unliked")
	w.Act("bo", feed.Like, 100*feed.Day, "faded")
	w.Events = append(w.Events, feed.Event{UserID: "bo", PostID: "lingered", Type: feed.View, At: noon, DurationMs: 30_000})
	profile := profileOf(w.Model(t), "bo")
	names := func(interests []model.Interest) (all string) {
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
	w := rankingtest.FourTags()
	w.Post("theirs", "gone", feed.Minute)
	w.Act("gone", feed.Like, feed.Minute, "cats1", "cars50")
	w.Act("bo", feed.Like, feed.Minute, "cats1")
	m := w.Model(t)
	if explain(m, request("bo"), "cars50").term("similar").Value == 0 {
		t.Fatal("the users are not peers to begin with")
	}
	m.Forget("gone")
	m.Observe(&feed.Event{UserID: "gone", PostID: "cars50", Type: feed.Collect, At: noon}, 2)
	e := explain(m, request("bo"), "cars50")
	if e.term("similar").Value+e.term("engagers").Value+e.term("hot").Value != 0 || explain(m, request("bo"), "theirs").Outcome != Excluded ||
		len(profileOf(m, "gone").Tags) > 0 {
		t.Errorf("something is left: %+v", e)
	}
}
