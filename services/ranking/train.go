package ranking

import (
	"context"
	"math/rand/v2"

	"twinfeed/feed"
)

const (
	trainingMoments = 240
	maxExamples     = 4000
	maxHeldOut      = 2000
)

// Training is the outcome of a training run.
type Training struct {
	Learned Learned `json:"weights"`
	// Examples were learned from. HeldOut cases lie after everything in them.
	Examples int `json:"examples"`
	HeldOut  int `json:"heldOut"`
	// NDCG and CurrentNDCG are those of the new and the current weights on the held-out cases.
	NDCG        float64 `json:"ndcg"`
	CurrentNDCG float64 `json:"currentNdcg"`
	// Better says that the new weights should go live.
	Better bool `json:"better"`
}

// Train learns weights from the earlier part of a window, and tries them against the current ones on the rest.
// Its examples take up to a quarter of the window's bytes on top of the model.
func Train(ctx context.Context, w Window, config *Config, current Learned, now feed.Time) (Training, error) {
	// Weights are learned for the day that the operator leaves a preset, too.
	cfg := *config
	cfg.Preset = presetLearned
	moments, err := pickMoments(ctx, w, &cfg.Training, now, trainingMoments)
	split := heldOutFrom(moments)
	if err != nil || split == 0 {
		return Training{}, err
	}
	for i := range moments[:split] {
		moments[i].until = min(moments[i].until, moments[split].at)
	}
	perMoment := min(maxExamples, int(w.Bytes/4/exampleBytes))/split + 1
	if err := readSequels(ctx, w.History, moments, 6*perMoment); err != nil {
		return Training{}, err
	}

	r, prior, dice := newReplay(w), cfg.weights(nil), rand.New(rand.NewPCG(1, 2))
	var examples []example
	err = r.try(ctx, moments[:split], &cfg, perMoment, func(b *build, t *trial) {
		if e, ok := newExample(b, t, &prior, dice); ok {
			examples = append(examples, e)
		}
	})
	if err != nil || len(examples) == 0 {
		return Training{}, err
	}
	result := Training{Examples: len(examples)}
	if result.Learned, err = fit(ctx, examples, &cfg); err != nil {
		return Training{}, err
	}

	challenger, holder := cfg.weights(result.Learned), cfg.weights(current)
	err = r.try(ctx, moments[split:], &cfg, maxHeldOut/(len(moments)-split), func(b *build, t *trial) {
		ndcg, _ := t.judge(b.page(&challenger))
		currentNDCG, _ := t.judge(b.page(&holder))
		result.HeldOut++
		result.NDCG += (ndcg - result.NDCG) / float64(result.HeldOut)
		result.CurrentNDCG += (currentNDCG - result.CurrentNDCG) / float64(result.HeldOut)
	})
	result.Better = err == nil && result.HeldOut >= cfg.Training.MinHeldOut && result.NDCG > result.CurrentNDCG
	return result, err
}

// try advances to each moment, and visits the candidates of up to limit trials there.
func (r *replay) try(ctx context.Context, moments []moment, cfg *Config, limit int, visit func(*build, *trial)) error {
	for i := range moments {
		if err := r.advance(ctx, moments[i].at); err != nil {
			return err
		}
		for _, t := range moments[i].trials(r.model, limit) {
			b := r.model.gatherFor(&t, cfg, moments[i].at)
			visit(b, &t)
			b.release()
		}
		moments[i].sequels = nil
	}
	return nil
}

func heldOutFrom(moments []moment) int { return len(moments) * 7 / 8 }
