package ranking

import (
	"fmt"
	"math"
	"reflect"
	"slices"
	"strings"
	"testing"
	"time"

	"twinfeed/feed"
	"twinfeed/services/ranking/rankingtest"
	"twinfeed/services/ranking/recall"
	"twinfeed/services/ranking/score"
)

func TestSameInputGivesTheSamePool(t *testing.T) {
	w := rankingtest.Catalogue(100)
	first, second := w.Model(t), w.Model(t)
	for _, viewer := range []string{"", "user1", "user2", "stranger"} {
		want := rank(first, request(viewer), nil)
		rank(second, request("user9"), nil) // It leaves its traces in the working memory.
		if got := rank(second, request(viewer), nil); len(want.Candidates) != 150 || !reflect.DeepEqual(got, want) {
			t.Errorf("pools of %q differ or are short:\n%v\n%v", viewer, idsOf(got.Candidates), idsOf(want.Candidates))
		}
	}
}

func TestMissingValuesAndBrokenWeightsAreDefaulted(t *testing.T) {
	w := &rankingtest.World{}
	w.Post("bare", "ann", feed.Hour)
	m := w.Model(t)
	req := request("newcomer")
	req.Explain = "bare"
	result := rank(m, req, score.Learned{"age@1": math.NaN(), "idle@1": math.Inf(1), "pulse1d@0": 50})
	for _, name := range []string{"quality", "interest", "sinceVisit", "ageHabit", "hotShare"} {
		if !result.Explanation.term(name).Defaulted || result.Defaulted[name] != 1 {
			t.Errorf("%s was not defaulted: %+v", name, result.Explanation.term(name))
		}
	}
	got, want := result.Explanation.Score, explain(m, req, "bare").Score
	if got != want || math.IsNaN(got) || result.Explanation.term("pulse1d").Weight == 50 {
		t.Errorf("score = %v, want the defaults' %v", got, want)
	}
}

func TestALateSourceIsNamedAndTheOthersGoOn(t *testing.T) {
	req := request("bo")
	req.Viewer.Interests = []string{"cats"}
	req.Config.Recall.Interests.DeadlineMs = 1
	var elapsed time.Duration
	req.Stopwatch = func() time.Duration { elapsed += 2 * time.Millisecond; return elapsed }
	result := rank(rankingtest.FourTags().Model(t), req, nil)
	if !slices.Equal(result.Degraded, []string{"interests"}) || len(result.Candidates) != req.Size {
		t.Errorf("degraded = %v with %d candidates", result.Degraded, len(result.Candidates))
	}
}

func TestTastePromisesHoldWhateverTheWeights(t *testing.T) {
	for name, learned := range map[string]score.Learned{
		"defaults":       nil,
		"blind to taste": {"interest@1": 0, "author@1": 0, "pulse4h@1": 10},
		"against taste":  {"interest@1": -20, "age@1": -5},
		"all taste":      {"interest@1": 90},
	} {
		t.Run(name, func(t *testing.T) {
			w := rankingtest.FourTags()
			for _, p := range w.Posts {
				p.Labels = append(p.Labels, "everywhere")
			}
			for _, fan := range rankingtest.Numbered("fan", 0, 20) {
				w.Act(fan, feed.Like, feed.Minute, rankingtest.Numbered("cars", 0, 40)...)
			}
			w.Act("bo", feed.Like, 55*feed.Minute, rankingtest.Numbered("cats", 60, 90)...)
			w.Act("bo", feed.Like, 50*feed.Minute, rankingtest.Numbered("code", 60, 90)...)
			w.Act("bo", feed.Like, 2*feed.Second, rankingtest.Numbered("cats", 100, 108)...)
			liked := onFirstPage(rank(w.Model(t), request("bo"), learned), "cats")
			w.Act("bo", feed.ShowLess, feed.Second, rankingtest.Numbered("cats", 110, 113)...)
			m, req := w.Model(t), request("bo")
			req.Now += 13 * feed.Day
			soon, later := onFirstPage(rank(m, request("bo"), learned), "cats"), onFirstPage(rank(m, req, learned), "cats")
			if liked < 10 || max(soon, later) > liked/2 {
				t.Errorf("%d of 20 after eight likes, %d after three showLess, and %d 13 days on", liked, soon, later)
			}
			req.Now += 2 * feed.Day
			if explain(m, req, "cats0").term("aversion").Value != 0 {
				t.Error("showLess still holds after 15 days")
			}
		})
	}
}

func TestChosenInterestsLeadANewcomersPool(t *testing.T) {
	w := rankingtest.FourTags()
	for _, fan := range rankingtest.Numbered("fan", 0, 50) {
		w.Act(fan, feed.Like, feed.Minute, rankingtest.Numbered("cars", 0, 40)...)
	}
	req := request("bo")
	req.Viewer.Interests = []string{"cake"}
	result := rank(w.Model(t), req, score.Learned{"interest@1": 0})
	if top := result.Candidates[0]; top.Tag != feed.RefTo(top.ID, "cake") || top.Reason != feed.ReasonInterest || onFirstPage(result, "cake") < 10 {
		t.Errorf("top = %+v, %d on the first page", top, onFirstPage(result, "cake"))
	}
}

func TestEachSourceReachesWhatOnlyItCan(t *testing.T) {
	const old = 300 * feed.Day
	w := rankingtest.FourTags()
	w.Post("by-friend", "friend", old).Audience = feed.Followers
	w.Post("by-hop", "hop", old)
	w.Post("friend-liked", "x1", old)
	w.Post("friend-viewed", "x1", old)
	w.Post("in-club", "x2", old).CommunityID = "club"
	w.Post("nearby", "x3", old).Region = "DE"
	w.Post("suggested", "x4", old)
	w.Post("seed", "x5", old, "owls").Text = "Nocturnal hunters"
	w.Post("same-tag", "x6", old, "owls", "forests")
	w.Post("same-word", "x7", old).Text = "NOCTURNAL trains"
	w.Post("beside", "x8", old, "forests")
	w.Post("twin-liked", "x9", old)
	w.Act("bo", feed.Like, feed.Day, "seed")
	w.Act("twin", feed.Like, feed.Day, "seed", "twin-liked")
	w.Act("friend", feed.Like, feed.Hour, "friend-liked")
	w.Act("friend", feed.View, feed.Hour, "friend-viewed")
	req := request("bo")
	req.Size, req.Fetched = 1000, recall.Fetched{"external": {"unknown", "suggested"}}
	req.Viewer = Viewer{
		ID: "bo", Region: "de", Communities: []string{"club"}, SecondHop: []string{"hop"},
		Follows: slices.Values([]string{"friend"}), IsFollowed: func(id string) bool { return id == "friend" },
	}
	got := map[string]feed.Candidate{}
	for _, c := range rank(w.Model(t), req, nil).Candidates {
		got[c.ID] = c
	}
	for id, want := range map[string]feed.Reason{
		"by-friend": feed.ReasonFollowing, "by-hop": feed.ReasonNetwork, "friend-liked": feed.ReasonNetwork, "friend-viewed": feed.ReasonTrend,
		"in-club": feed.ReasonCommunity, "nearby": feed.ReasonLocal, "suggested": feed.ReasonExternal, "same-tag": feed.ReasonInterest,
		"same-word": feed.ReasonInterest, "beside": feed.ReasonSimilar, "twin-liked": feed.ReasonSimilar,
	} {
		if c, ok := got[id]; !ok || c.Reason != want {
			t.Errorf("%s came as %+v, want %v", id, c, want)
		}
	}
	if got["same-tag"].Tag != feed.RefTo("same-tag", "owls") || !got["twin-liked"].Reasons.Has(feed.ReasonTrend) {
		t.Errorf("a tag or a further reason is lost: %+v, %+v", got["same-tag"], got["twin-liked"])
	}
}

func TestPoolsHoldOnlyEligiblePosts(t *testing.T) {
	w := &rankingtest.World{}
	for _, id := range []string{"fine", "liked", "disliked", "skipped"} {
		w.Post(id, "ann", feed.Hour, "go")
	}
	w.Post("own", "bo", feed.Hour, "go")
	w.Post("untagged", "ann", feed.Hour)
	w.Post("hidden", "ann", feed.Hour, "go").Hidden = true
	w.Post("unwanted", "ann", feed.Hour, "go").Recommendable = false
	w.Post("diary", "ann", feed.Hour, "go").Audience = feed.Self
	w.Post("closed", "ann", feed.Hour, "go").Audience = feed.Followers
	w.Post("reply", "ann", feed.Hour, "go").ReplyTo = "fine"
	w.Post("german", "ann", feed.Hour, "go").Language = "de"
	w.Post("british", "ann", 2*feed.Hour, "go").Language = "en_GB"
	w.Act("bo", feed.Like, feed.Minute, "liked")
	w.Act("bo", feed.Dislike, feed.Minute, "disliked")
	m, req := w.Model(t), request("bo")
	req.Filter = feed.Filter{Tags: []string{"go"}, Language: "en"}
	req.Skip = func(id string, fingerprint uint64) bool {
		return id == "skipped" && fingerprint == feed.Fingerprint(id)
	}
	if got := idsOf(rank(m, req, nil).Candidates); !slices.Equal(got, []string{"fine", "british"}) {
		t.Errorf("pool = %v", got)
	}
	req.Filter.Tags = []string{"unheard-of"}
	if got := idsOf(rank(m, req, nil).Candidates); got != nil {
		t.Errorf("pool of an unknown tag = %v", got)
	}
}

func TestEveryNewPostGetsABoundedChance(t *testing.T) {
	w := &rankingtest.World{}
	for i := range 200 {
		w.Post(fmt.Sprint("new", i), fmt.Sprint("newcomer", i), feed.Time(1+i)*10*feed.Minute)
		w.Post(fmt.Sprint("hit", i), fmt.Sprint("star", i), 3*feed.Day)
	}
	for _, fan := range rankingtest.Numbered("fan", 0, 60) {
		w.Act(fan, feed.Like, feed.Minute, rankingtest.Numbered("hit", 0, 200)...)
		w.Act(fan, feed.Impression, feed.Minute, "new150")
	}
	m, explored := w.Model(t), map[string]bool{}
	for _, viewer := range rankingtest.Numbered("viewer", 0, 1000) {
		req := request(viewer)
		req.Size = 100
		pool := rank(m, req, score.Learned{"engagers@1": 10}).Candidates
		pool = slices.DeleteFunc(pool, func(c feed.Candidate) bool { return c.Reason != feed.ReasonExploration })
		if len(pool) > 5 {
			t.Fatalf("%d of 100 places explore", len(pool))
		}
		for _, c := range pool {
			explored[c.ID] = true
		}
	}
	if len(explored) != 199 || explored["new150"] {
		t.Errorf("%d of the 199 little-seen posts were explored; the well-seen one: %v", len(explored), explored["new150"])
	}
}

func TestExplainAgreesWithThePoolAndSaysWhyNot(t *testing.T) {
	w := rankingtest.FourTags()
	for i := range 1200 {
		w.Post(fmt.Sprint("old", i), "archivist", feed.Time(10+i)*feed.Day)
	}
	w.Act("bo", feed.Like, feed.Minute, "cats3")
	m, req := w.Model(t), request("bo")
	req.Size = 20
	pool := rank(m, req, nil).Candidates
	for i, c := range pool {
		if e := explain(m, req, c.ID); e.Outcome != Ranked || e.Rank != i+1 || math.Abs(e.Score-float64(c.Score)) > 1e-4 || len(e.Sources) == 0 {
			t.Errorf("%+v at %d is explained as %+v", c, i+1, e)
		}
	}
	for id, want := range map[string]Outcome{"cars9": RankedTooLow, "old0": CutByQuota, "old1199": NeverRecalled, "cats3": Excluded, "nope": NotInModel} {
		req.Explain = id
		if result := rank(m, req, nil); result.Explanation.Outcome != want || !slices.Equal(result.Candidates, pool) {
			t.Errorf("%s: %s, want %s with the pool unchanged", id, result.Explanation.Outcome, want)
		}
	}
}

func TestPinnedWeightsOutrankPresetsAndTraining(t *testing.T) {
	m, req := rankingtest.FourTags().Model(t), request("bo")
	req.Explain, req.Config.Pinned["age"] = "cats0", 7
	learned := score.Learned{"age@1": -1, "freshness@1": 9, "risk@1": 9}
	for preset, want := range map[string][3]float64{PresetLearned: {7, 9, -5}, "social": {7, 0.15, -1}} {
		req.Config.Preset = preset
		e := rank(m, req, learned).Explanation
		if got := [3]float64{e.term("age").Weight, e.term("freshness").Weight, e.term("risk").Weight}; got != want {
			t.Errorf("%s: weights = %v, want %v", preset, got, want)
		}
	}
	for preset, blend := range score.Presets {
		if cfg := (Config{Preset: preset, Pinned: blend, Recall: req.Config.Recall}); cfg.Validate() != nil {
			t.Errorf("%s: %v", preset, cfg.Validate())
		}
	}
}

func TestValidateNamesTheSetting(t *testing.T) {
	for field, spoil := range map[string]func(*Config){
		"ranking.preset":              func(c *Config) { c.Preset = "best" },
		"ranking.pinned.luck":         func(c *Config) { c.Pinned["luck"] = 1 },
		"ranking.pinned.age":          func(c *Config) { c.Pinned["age"] = math.NaN() },
		"ranking.recall.latest.quota": func(c *Config) { c.Recall.Latest.Quota, c.Recall.Trending.Quota = 0, 0 },
		"ranking.taste.streakShare":   func(c *Config) { c.Taste.StreakShare = 1 },
		"ranking.external.url":        func(c *Config) { c.External.URL = "recommender:80" },
	} {
		cfg := DefaultConfig()
		must(t, cfg.Validate())
		spoil(&cfg)
		if err := cfg.Validate(); err == nil || !strings.HasPrefix(err.Error(), field+":") {
			t.Errorf("%s: %v", field, err)
		}
	}
}
