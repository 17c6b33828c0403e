// Package train learns the weights of the score from a deployment's history, and measures how well they rank.
//
// It replays the history, and stops at cutoffs. At each it builds pools for a sample of users, as serving would have,
// and compares them with what those users went on to do.
package train

import (
	"cmp"
	"context"
	"iter"
	"math/rand/v2"

	"twinfeed/feed"
	"twinfeed/services/ranking"
	"twinfeed/services/ranking/model"
	"twinfeed/services/ranking/score"
)

const (
	trainingCutoffs = 240
	// The most queries that are learned from, with a pool and with shown posts. A heldOutShare-th as many judge the result.
	maxPools, maxShown, heldOutShare = 4000, 24_000, 3
)

// Result is the outcome of a training run.
type Result struct {
	// Trained has the new weights of each score that is Better, and the current ones of the other.
	score.Trained
	// Reach is judged by the NDCG of first pages, and Outcome by the AUC of shown posts, graded by the goals.
	ReachTrial   Trial `json:"reach"`
	OutcomeTrial Trial `json:"outcome"`
}

// Trial compares a score's new weights with those in use.
type Trial struct {
	Weights score.Learned `json:"-"`
	// Examples were learned from. HeldOut cases lie after everything in them.
	Examples int `json:"examples"`
	HeldOut  int `json:"heldOut"`
	// New and Current are the measure on the held-out cases.
	New     float64 `json:"new"`
	Current float64 `json:"current"`
	// Better says that the new weights should go live.
	Better bool `json:"better"`
}

// Better reports whether any weights should go live.
func (r Result) Better() bool { return r.ReachTrial.Better || r.OutcomeTrial.Better }

// Trials yields those that had examples, by the name of their score.
func (r Result) Trials() iter.Seq2[string, Trial] {
	return func(yield func(string, Trial) bool) {
		if r.ReachTrial.Examples > 0 && !yield("reach", r.ReachTrial) {
			return
		}
		if r.OutcomeTrial.Examples > 0 {
			yield("outcome", r.OutcomeTrial)
		}
	}
}

// conclude returns the weights to use.
func (t *Trial) conclude(cfg *ranking.Config, ofNew, ofCurrent mean, current score.Learned) score.Learned {
	t.HeldOut, t.New, t.Current = ofNew.count, ofNew.value, ofCurrent.value
	t.Better = t.Examples > 0 && t.HeldOut >= cfg.Training.MinHeldOut && t.New > t.Current
	if t.Better {
		return t.Weights
	}
	return current
}

// trainer is one run.
type trainer struct {
	Result
	cfg    *ranking.Config
	replay *model.Replay
}

// Run learns weights from the earlier part of a window, and tries them against the current ones on the rest.
// It takes up to a quarter of the window's bytes on top of the model.
func Run(ctx context.Context, w model.Window, config *ranking.Config, current score.Trained, now feed.Time) (Result, error) {
	// Weights are learned for the day that the operator leaves a preset, too.
	cfg := *config
	cfg.Preset = ranking.PresetLearned
	t := trainer{Trained: current, cfg: &cfg, replay: model.NewReplay(w)}
	cutoffs, err := pickCutoffs(ctx, w, &cfg.Training, now, trainingCutoffs)
	split := heldOutFrom(cutoffs)
	if err != nil || split == 0 {
		return t.Result, err
	}
	for i := range cutoffs[:split] {
		cutoffs[i].until = min(cutoffs[i].until, cutoffs[split].at)
	}
	if err := t.learn(ctx, cutoffs[:split]); err != nil || t.ReachTrial.Examples+t.OutcomeTrial.Examples == 0 {
		return t.Result, err
	}
	err = t.try(ctx, cutoffs[split:])
	return t.Result, err
}

func heldOutFrom(cutoffs []cutoff) int { return len(cutoffs) * 7 / 8 }

func (t *trainer) worthOf(p *shownPost) float64 { return t.cfg.Goals.Worth(p.did, p.watched) }

func (t *trainer) learn(ctx context.Context, cutoffs []cutoff) error {
	batchBytes := t.replay.Bytes / 16
	reach := newFitter(t.cfg, t.cfg.Weights(nil), batchBytes)
	outcome := newFitter(t.cfg, t.outcomePrior(), batchBytes)
	// Whether a shown post is taken up is mostly chance.
	outcome.dropsNoise = true
	random := rand.New(rand.NewPCG(1, 2))
	v := visitor{pools: maxPools/len(cutoffs) + 1, shown: maxShown/len(cutoffs) + 1}
	v.visit = func(b *ranking.Build, q *query) error {
		return cmp.Or(
			reach.add(ctx, reachExample(b, q, reach.weights[:width-1], random)),
			outcome.add(ctx, outcomeExample(q, t.worthOf, welcomed)),
			outcome.add(ctx, outcomeExample(q, t.worthOf, rejected)))
	}
	err := v.run(ctx, t.replay, cutoffs, t.cfg)
	t.ReachTrial.Examples, t.OutcomeTrial.Examples = reach.examples, outcome.examples
	if err == nil {
		t.ReachTrial.Weights, err = reach.learned(ctx)
	}
	if err == nil {
		t.OutcomeTrial.Weights, err = outcome.learned(ctx)
	}
	return err
}

// outcomePrior expects little of any feature but the post's rate: the defaults are for choosing what to show.
func (t *trainer) outcomePrior() score.Weights {
	prior := score.Learned{}
	for _, feature := range ranking.Features() {
		prior[feature.Key()] = feature.Weight / 10
	}
	prior[score.Rate.Key()] = score.Rate.Weight
	return t.cfg.Weights(prior)
}

func (t *trainer) try(ctx context.Context, cutoffs []cutoff) error {
	newReach, currentReach := t.cfg.Weights(t.ReachTrial.Weights), t.cfg.Weights(t.Reach)
	newOutcome, currentOutcome := t.cfg.GivenWeights(score.Trained{Outcome: t.OutcomeTrial.Weights}), t.cfg.GivenWeights(t.Trained)
	var newNDCG, currentNDCG, newAUC, currentAUC, newReachAUC mean
	v := visitor{pools: maxPools / heldOutShare / len(cutoffs), shown: maxShown / heldOutShare / len(cutoffs)}
	v.visit = func(b *ranking.Build, q *query) error {
		if q.hasPool {
			ndcg, _ := q.judge(firstPage(b, newReach))
			newNDCG.add(ndcg)
			ndcg, _ = q.judge(firstPage(b, currentReach))
			currentNDCG.add(ndcg)
		}
		newAUC.addWeighted(q.auc(scoredBy(newOutcome), t.worthOf))
		currentAUC.addWeighted(q.auc(scoredBy(currentOutcome), t.worthOf))
		newReachAUC.addWeighted(q.auc(scoredBy(newReach), t.worthOf))
		return nil
	}
	if err := v.run(ctx, t.replay, cutoffs, t.cfg); err != nil {
		return err
	}
	t.Reach = t.ReachTrial.conclude(t.cfg, newNDCG, currentNDCG, t.Reach)
	if t.Outcome == nil && t.ReachTrial.Better {
		// Until there are weights for the outcome, those for reach stand in.
		currentAUC = newReachAUC
	}
	t.Outcome = t.OutcomeTrial.conclude(t.cfg, newAUC, currentAUC, t.Outcome)
	return nil
}
