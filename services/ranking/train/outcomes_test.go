package train

import (
	"fmt"
	"math"
	"math/rand/v2"
	"testing"

	"twinfeed/feed"
	"twinfeed/services/ranking"
	"twinfeed/services/ranking/rankingtest"
	"twinfeed/services/ranking/recall"
	"twinfeed/services/ranking/score"
)

// shownWorld has a ranker that mostly shows the tag pushed. act says what a viewer then does with a post at a position.
func shownWorld(act func(dice *rand.Rand, tag string, position int) []feed.EventType) *rankingtest.World {
	w, dice := &rankingtest.World{}, rand.New(rand.NewPCG(5, 5))
	const each = 150
	for i := range each {
		w.Post(fmt.Sprint("pushed", i), fmt.Sprint("maker", i), 30*feed.Day, "pushed")
		w.Post(fmt.Sprint("rare", i), fmt.Sprint("artisan", i), 30*feed.Day, "rare")
	}
	for range 1500 {
		user, at := fmt.Sprint("user", dice.IntN(500)), noon-feed.Time(dice.Int64N(int64(10*feed.Day)))
		for position, tag := range []string{"pushed", "pushed", "pushed", "pushed", "pushed", "pushed", "rare", "rare"} {
			// The order is mostly that one.
			position = (position + dice.IntN(3)) % 8
			e := feed.Event{UserID: user, PostID: fmt.Sprint(tag, dice.IntN(each)), At: at, Detail: feed.EventDetail{Position: int64(position)}}
			for _, did := range append(act(dice, tag, position), feed.Impression) {
				e.Type = did
				w.Events = append(w.Events, e)
			}
		}
	}
	return w
}

func withChance(dice *rand.Rand, chance float64, did ...feed.EventType) []feed.EventType {
	if dice.Float64() < chance {
		return did
	}
	return nil
}

// withLittleRecall spares most of the time of pools, where only the shown posts matter.
func withLittleRecall() *ranking.Config {
	cfg := defaults()
	cfg.Recall = recall.Budgets{Trending: recall.Budget{Quota: 60}}
	return cfg
}

// preference is how much more the posts of the tag rare score than the others, for a new viewer.
func preference(t *testing.T, w *rankingtest.World, cfg *ranking.Config, trained score.Trained) (difference float64) {
	accounts := ranking.ScoreGiven(w.Model(t), ranking.Request{Now: noon, Config: cfg}, w.Posts, trained)
	for i, post := range w.Posts {
		if post.Labels[0] == "rare" {
			difference += accounts[i].Score
		} else {
			difference -= accounts[i].Score
		}
	}
	return difference / float64(len(w.Posts)/2)
}

func TestImpressionsTeachWhatIsWantedAndNotWhatWasShown(t *testing.T) {
	t.Parallel()
	w := shownWorld(func(dice *rand.Rand, tag string, _ int) []feed.EventType {
		return withChance(dice, map[string]float64{"pushed": 0.25, "rare": 0.5}[tag], feed.Like)
	})
	report, err := Evaluate(t.Context(), w.Window(), defaults(), noon)
	must(t, err)
	ours, byRate := report.Rankers[0], report.Rankers[len(report.Rankers)-2]
	if !report.Training.OutcomeTrial.Better || ours.AUC < 0.58 || ours.AUC < byRate.AUC || byRate.Name != "engagement per impression" {
		t.Fatalf("report = %+v", report)
	}
	pool := ranking.Rank(w.Model(t), ranking.Request{Viewer: ranking.Viewer{ID: "new"}, Now: noon, Config: defaults(), Size: 20}, report.Training.Trained)
	rare := 0
	for _, c := range pool.Candidates {
		if c.ID[0] == 'r' {
			rare++
		}
	}
	if rare < 12 {
		t.Errorf("%d of 20 are of the tag that was shown less and liked more often", rare)
	}
}

func TestAPositionEarnsAPostNothing(t *testing.T) {
	t.Parallel()
	w, cfg := shownWorld(func(dice *rand.Rand, _ string, position int) []feed.EventType {
		return withChance(dice, 0.9/float64(1+position), feed.Like)
	}), withLittleRecall()
	placed := preference(t, w, cfg, score.Trained{Outcome: train(t, w, cfg, score.Trained{}).OutcomeTrial.Weights})
	for i := range w.Events {
		w.Events[i].Detail.Position = 0
	}
	unplaced := preference(t, w, cfg, score.Trained{Outcome: train(t, w, cfg, score.Trained{}).OutcomeTrial.Weights})
	if math.Abs(placed) > math.Abs(unplaced)/2 {
		t.Errorf("the tag that was shown lower down scores %.2f with positions, and %.2f without", placed, unplaced)
	}
}

func TestGoalsDecideWhatIsLearned(t *testing.T) {
	t.Parallel()
	w := shownWorld(func(dice *rand.Rand, tag string, _ int) []feed.EventType {
		if tag == "rare" {
			return withChance(dice, 0.15, feed.View, feed.Complete)
		}
		return append(withChance(dice, 0.5, feed.View), withChance(dice, 0.1, feed.Dislike)...)
	})
	for name, c := range map[string]struct {
		goals       ranking.Goals
		prefersRare bool
	}{
		"views":            {ranking.Goals{View: 1}, false},
		"finishes":         {ranking.Goals{View: 1, Complete: 20}, true},
		"fewer complaints": {ranking.Goals{View: 1, Negative: 50}, true},
	} {
		cfg := withLittleRecall()
		cfg.Goals = c.goals
		run := train(t, w, cfg, score.Trained{})
		if got := preference(t, w, cfg, run.Trained); got > 0 != c.prefersRare {
			t.Errorf("aiming at %s, the tag rare scores %.2f more: %+v", name, got, run.OutcomeTrial)
		}
	}
}

func TestBatchesFitWhatOneBatchWould(t *testing.T) {
	cfg, dice := defaults(), rand.New(rand.NewPCG(2, 2))
	whole, inBatches := newFitter(cfg, cfg.Weights(nil), math.MaxInt64), newFitter(cfg, cfg.Weights(nil), 200<<10)
	for range 1000 {
		e, best, highest := newExample(8), 0, math.Inf(-1)
		for i := range 8 {
			values := make([]float32, width-1)
			values[0], values[1] = float32(dice.NormFloat64()), float32(dice.NormFloat64())
			e.add(values, 0, row{})
			if utility := float64(values[0]-values[1]/2) - math.Log(dice.ExpFloat64()); utility > highest {
				best, highest = i, utility
			}
		}
		e.rows[best].gain = 1
		must(t, whole.add(t.Context(), e))
		must(t, inBatches.add(t.Context(), e))
	}
	want, err := whole.learned(t.Context())
	must(t, err)
	got, err := inBatches.learned(t.Context())
	must(t, err)
	for key, truth := range map[string]float64{"age@1": 1, "freshness@1": -0.5} {
		if len(got) != 2 || math.Abs(got[key]-want[key]) > 0.04 || math.Abs(want[key]-truth) > 0.2 {
			t.Errorf("in batches: %v, in one: %v", got, want)
		}
	}
}
