package train

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"reflect"
	"testing"

	"twinfeed/feed"
	"twinfeed/services/ranking"
	"twinfeed/services/ranking/rankingtest"
	"twinfeed/services/ranking/score"
)

const noon = rankingtest.Noon

func defaults() *ranking.Config { return new(ranking.DefaultConfig()) }

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func train(t *testing.T, w *rankingtest.World, cfg *ranking.Config, current score.Trained) Result {
	t.Helper()
	run, err := Run(t.Context(), w.Window(), cfg, current, noon)
	must(t, err)
	return run
}

func TestLearningBeatsEveryBaselineOnAnEvergreenCatalogue(t *testing.T) {
	t.Parallel()
	report, err := Evaluate(t.Context(), rankingtest.Catalogue(120).Window(), defaults(), noon)
	must(t, err)
	if !report.Training.Better() || len(report.Rankers) != 5 {
		t.Fatalf("report = %+v", report)
	}
	ours := report.Rankers[0]
	for _, other := range report.Rankers[2:] {
		if ours.NDCG < 1.5*other.NDCG || ours.Recall < other.Recall || ours.Coverage < other.Coverage {
			t.Errorf("%+v against %+v", ours, other)
		}
	}
}

// Each post is engaged with by one random user, so the past says nothing and only a leak could predict anything.
func TestNoiseCannotBePredicted(t *testing.T) {
	t.Parallel()
	w, dice := &rankingtest.World{}, rand.New(rand.NewPCG(3, 3))
	for i := range 6000 {
		id := fmt.Sprint("p", i)
		w.Post(id, id, 200*feed.Day+feed.Time(dice.IntN(1e9)), fmt.Sprint("tag", dice.IntN(50)))
		if i%6 == 0 {
			w.Act(fmt.Sprint("u", dice.IntN(30)), feed.Like, feed.Time(dice.Int64N(int64(100*feed.Day))), id)
		}
	}
	if run := train(t, w, defaults(), score.Trained{}); run.ReachTrial.HeldOut < 50 || run.ReachTrial.New > 0.05 {
		t.Errorf("NDCG %.3f on %d cases", run.ReachTrial.New, run.ReachTrial.HeldOut)
	}
}

func TestHeldOutEventsDoNotShapeTheWeights(t *testing.T) {
	t.Parallel()
	w, cfg := rankingtest.Catalogue(40), defaults()
	want := train(t, w, cfg, score.Trained{})
	cutoffs, err := pickCutoffs(t.Context(), w.Window(), &cfg.Training, noon, trainingCutoffs)
	must(t, err)
	for i := range w.Events {
		if e := &w.Events[i]; e.At > cutoffs[heldOutFrom(cutoffs)].at {
			e.PostID = fmt.Sprint("item", i%600)
		}
	}
	if got := train(t, w, cfg, score.Trained{}); len(got.ReachTrial.Weights) == 0 || !reflect.DeepEqual(got.ReachTrial.Weights, want.ReachTrial.Weights) || got.ReachTrial.New == want.ReachTrial.New {
		t.Errorf("with other held-out events: %+v\nbefore: %+v", got, want)
	}
}

func TestWeightsGoLiveOnlyIfBetterOnEnoughCases(t *testing.T) {
	t.Parallel()
	w, cfg := rankingtest.Catalogue(40), defaults()
	good := train(t, w, cfg, score.Trained{})
	if !good.Better() {
		t.Fatalf("first run = %+v", good)
	}
	cfg.Training.MinHeldOut = good.ReachTrial.HeldOut + 1
	if train(t, w, cfg, score.Trained{}).Better() {
		t.Error("weights went live on too few cases")
	}

	// Until lately, these users chased the newest items instead.
	cfg.Training.MinHeldOut = 1
	for i := range w.Events {
		if e := &w.Events[i]; e.At < noon-18*feed.Day {
			e.PostID = fmt.Sprint("item", 599-int((noon-e.At)/feed.Day)-i%9)
		}
	}
	if stale := train(t, w, cfg, good.Trained); stale.Better() || stale.ReachTrial.New >= stale.ReachTrial.Current {
		t.Errorf("run on an outdated habit = %+v", stale)
	}
}

func TestShortHistories(t *testing.T) {
	burst := rankingtest.FourTags()
	burst.Act("bo", feed.Like, feed.Minute, rankingtest.Numbered("cats", 0, 50)...)
	for _, w := range []*rankingtest.World{{}, rankingtest.FourTags(), burst} {
		_, err := Evaluate(t.Context(), w.Window(), defaults(), noon)
		if run := train(t, w, defaults(), score.Trained{}); run.Better() || !errors.Is(err, ErrTooLittleHistory) {
			t.Errorf("training = %+v, evaluation: %v", run, err)
		}
	}
}
