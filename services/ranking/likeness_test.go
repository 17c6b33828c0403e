package ranking

import (
	"fmt"
	"math"
	"slices"
	"testing"

	"twinfeed/feed"
	"twinfeed/services/ranking/model"
	"twinfeed/services/ranking/rankingtest"
	"twinfeed/services/ranking/score"
)

func TestSequenceFindsWhatComesNext(t *testing.T) {
	w, episodes := rankingtest.FourTags(), rankingtest.Numbered("episode", 0, 60)
	for i, id := range episodes {
		w.Post(id, id, 300*feed.Day)
		for _, fan := range rankingtest.Numbered("fan", 0, 5) {
			w.Act(fan, feed.Complete, feed.Time(200-i)*feed.Day, id)
		}
	}
	w.Act("bo", feed.Complete, feed.Day, "episode10")
	m := w.Model(t)
	next, later, before := explain(m, request("bo"), "episode11"), explain(m, request("bo"), "episode13"), explain(m, request("bo"), "episode9")
	value := func(e *Explanation) float64 { return e.term("sequence").Value }
	if !slices.Contains(next.Sources, "sequence") || value(next) <= value(later) || value(next) <= value(before) || value(explain(m, request("bo"), "episode40")) != 0 {
		t.Errorf("the next has %v from %v, a later one %v and the one before %v", value(next), next.Sources, value(later), value(before))
	}
}

func TestANewPostFindsItsFirstAudienceByItsEmbedding(t *testing.T) {
	w := &rankingtest.World{}
	for i := range 3000 {
		embedding := make([]float64, 30)
		embedding[i%30] = 1
		w.Post(fmt.Sprint("topic", i%30, "-", i), fmt.Sprint("author", i), feed.Time(1+i)*feed.Minute).Sketch = feed.NewSketch(embedding)
	}
	w.Act("bo", feed.Like, feed.Hour, "topic7-2977")
	explored := slices.DeleteFunc(rank(w.Model(t), request("bo"), nil).Candidates, func(c feed.Candidate) bool {
		return !c.Reasons.Has(feed.ReasonExploration) || c.ID[:7] != "topic7-"
	})
	if len(explored) < 5 {
		t.Errorf("only %v were tried on a viewer whom they suit", idsOf(explored))
	}
}

func TestChosenInterestsFadeAndASessionLeads(t *testing.T) {
	firstPage := func(likes int, age feed.Time) (cake, cars int) {
		w := rankingtest.FourTags()
		for _, fan := range rankingtest.Numbered("fan", 0, 20) {
			w.Act(fan, feed.Like, feed.Minute, rankingtest.Numbered("code", 0, 40)...)
		}
		for i := range likes {
			// Over many labels, they make no streak.
			w.Post(fmt.Sprint("misc", i), "someone", feed.Day, fmt.Sprint("misc", i))
			w.Act("bo", feed.Like, 2*feed.Hour, fmt.Sprint("misc", i))
		}
		if age > 0 {
			w.Act("bo", feed.Complete, age, "cars1", "cars2", "cars3")
		}
		req := request("bo")
		req.Viewer.Interests, req.Config.Pinned["chosen"] = []string{"cake"}, 0
		result := rank(w.Model(t), req, score.Learned{"interest@1": 0, "engagers@1": 5})
		return onFirstPage(result, "cake"), onFirstPage(result, "cars")
	}
	afterOne, _ := firstPage(1, 0)
	afterMany, _ := firstPage(80, 0)
	_, inSession := firstPage(0, feed.Minute)
	_, nextDay := firstPage(0, feed.Day)
	if afterOne < 7 || afterMany > 3 || inSession < 8 || nextDay > 3 {
		t.Errorf("of 20: %d chosen after one like and %d after 80; %d of a session's tag, and %d the next day", afterOne, afterMany, inSession, nextDay)
	}
}

func TestWhatWasPassedOverCountsAgainstItsTag(t *testing.T) {
	w := rankingtest.FourTags()
	w.Act("bo", feed.Impression, feed.Hour, slices.Concat(rankingtest.Numbered("cats", 0, 10), rankingtest.Numbered("cars", 0, 10))...)
	w.Act("bo", feed.View, feed.Hour, rankingtest.Numbered("cats", 0, 6)...)
	m := w.Model(t)
	value := func(id string) float64 { return explain(m, request("bo"), id).term("labelOutcomes").Value }
	if value("cats50") <= 0 || value("cars50") >= 0 || value("code50") != 0 {
		t.Errorf("taken up: %v, passed over: %v, never shown: %v", value("cats50"), value("cars50"), value("code50"))
	}
}

func TestGivenPostsScoreAsHeldOnesDoButTellNothingOfOneUser(t *testing.T) {
	w := rankingtest.FourTags()
	w.Act("bo", feed.Like, feed.Hour, "cats1")
	w.Act("ann", feed.Like, feed.Hour, "cats1", "cars1")
	w.Act("cy", feed.Like, feed.Hour, "code1")
	for _, fan := range rankingtest.Numbered("fan", 0, 3) {
		w.Act(fan, feed.Like, feed.Hour, "cats1", "cake1")
	}
	m := w.Model(t)
	given := func(id string) *Explanation {
		req := request("bo")
		req.Explain = id
		post := w.Posts[slices.IndexFunc(w.Posts, func(p *feed.Post) bool { return p.ID == id })]
		return ScoreGiven(m, req, []*feed.Post{post}, score.Trained{})[0]
	}
	for _, name := range []string{"interest", "age", "engagers", "authorDraw"} {
		if got, want := given("cats9").term(name), explain(m, request("bo"), "cats9").term(name); got != want {
			t.Errorf("given: %+v, held: %+v", got, want)
		}
	}
	// Only ann ties cars1 to bo, and nobody code1. They differ in nothing else but their places in the timeline.
	if ofAnn, ofCy := given("cars1"), given("code1"); math.Abs(ofAnn.Score-ofCy.Score) > 1e-6 || given("cake1").term("similar").Value == 0 {
		t.Errorf("ann's like scores %v and cy's %v; three fans' has %+v", ofAnn.Score, ofCy.Score, given("cake1").term("similar"))
	}
}

func TestALongTermTasteStandsForTheEventsBeforeTheWindow(t *testing.T) {
	w := rankingtest.FourTags()
	posts := map[string]*feed.Post{}
	for _, p := range w.Posts {
		posts[p.ID] = p
	}
	w.Act("bo", feed.Like, 20*feed.Day, rankingtest.Numbered("cats", 0, 30)...)
	w.Act("bo", feed.Unlike, 19*feed.Day, rankingtest.Numbered("cats", 0, 25)...)
	w.Act("bo", feed.ShowLess, 3*feed.Day, "cars1", "cars2")
	past := model.NewPast(slices.Clone(w.Events))
	w.Act("bo", feed.Collect, feed.Hour, "code1")
	window := w.Window()
	window.ActionsAfter = noon - feed.Day
	short, err := model.Load(t.Context(), window, noon)
	must(t, err)
	req, whole := request("bo"), w.Model(t)
	req.LongTerm = short.Condense(past, posts, req.ProfileRequest(short))
	for _, id := range []string{"cats67", "cars50", "code50"} {
		for _, name := range []string{"interest", "author", "aversion", "ageHabit"} {
			if got, want := explain(short, req, id).term(name), explain(whole, request("bo"), id).term(name); math.Abs(got.Value-want.Value) > 1e-4 {
				t.Errorf("%s: %+v, but %+v with the whole history", id, got, want)
			}
		}
	}
}
