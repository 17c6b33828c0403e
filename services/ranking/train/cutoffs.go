package train

import (
	"cmp"
	"context"
	"math/rand/v2"
	"slices"

	"twinfeed/feed"
	"twinfeed/services/ranking"
	"twinfeed/services/ranking/model"
)

// cutoff is a past time at which the replay stops, with what a sample of users did from then until a later time.
type cutoff struct {
	at, until feed.Time
	later     map[string]*future
	// Users whose draw is above maxDraw are outside the sample.
	maxDraw uint64
}

// pickCutoffs spaces up to n cutoffs evenly over the actions of the training window, so quiet times get few.
// The first fifth of all actions only warm the model up. It returns none for a history too short to cut.
func pickCutoffs(ctx context.Context, w model.Window, cfg *ranking.TrainingConfig, now feed.Time, n int) ([]cutoff, error) {
	times, stride, seen, err := sampleTimes(ctx, w, now)
	if err != nil || len(times) == 0 {
		return nil, err
	}
	last := times[len(times)-1]
	first, _ := slices.BinarySearch(times, last-model.Days(cfg.WindowDays))
	// A quiet deployment needs a longer window to have enough to learn from.
	const leastActions = 20_000
	first = min(first, len(times)-leastActions/stride)
	times = times[max(first, len(times)/5):]
	// A short horizon teaches sharper weights, but it must hold something to learn from.
	const leastActionsInHorizon = 100
	span := last - times[0]
	horizon := min(max(model.Days(cfg.HorizonDays), span*leastActionsInHorizon/feed.Time(len(times)*stride)), span/8)
	end, _ := slices.BinarySearch(times, last-horizon/2)
	// In a short history close cutoffs repeat each other, and in a long one each costs a pass over a large model.
	const actionsPerCutoff, fullUpTo = 100, 150_000
	n = max(n/4, min(n, seen/actionsPerCutoff, n*fullUpTo/seen))
	var cutoffs []cutoff
	random := rand.New(rand.NewPCG(1, 1))
	for i := 0; i < n && horizon > 0 && end > 0; i++ {
		// Stepping back by up to a horizon puts cutoffs in nights and weekends too.
		at := times[i*end/n] - feed.Time(random.Int64N(int64(horizon)))
		cutoffs = append(cutoffs, cutoff{at: at, until: min(now, at+horizon)})
	}
	slices.SortFunc(cutoffs, func(a, b cutoff) int { return cmp.Compare(a.at, b.at) })
	return slices.CompactFunc(cutoffs, func(a, b cutoff) bool { return a.at == b.at }), nil
}

// sampleTimes lists the time of every stride-th action, and counts all as seen. The stride doubles to keep the list short.
func sampleTimes(ctx context.Context, w model.Window, now feed.Time) (times []feed.Time, stride, seen int, err error) {
	const keptTimes = 4096
	stride = 1
	err = w.History.ActionsBetween(ctx, w.ActionsAfter, now, func(e *feed.Event, _ int64) {
		if seen%stride == 0 {
			times = append(times, e.At)
			if len(times) == 2*keptTimes {
				for i := range keptTimes {
					times[i] = times[2*i]
				}
				times, stride = times[:keptTimes], 2*stride
			}
		}
		seen++
	})
	return times, stride, seen, err
}
