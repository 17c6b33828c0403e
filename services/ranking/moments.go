package ranking

import (
	"cmp"
	"context"
	"maps"
	"math"
	"math/rand/v2"
	"slices"

	"twinfeed/feed"
)

// moment is a past time, with what a sample of users did next.
type moment struct {
	at, until feed.Time
	sequels   map[string][]sequel
	// Users whose draw is above cutoff are outside the sample.
	cutoff uint64
}

type sequel struct {
	postID string
	action actions
}

// trial asks for one user's pool at a moment. Its answer is the posts that they first engaged with afterwards.
type trial struct {
	userID string
	wanted map[ref]actions
}

// pickMoments spaces up to n moments evenly over the actions of the training window, so quiet times get few.
// The first fifth of all actions only warm the model up. It returns none for a history too short to cut.
func pickMoments(ctx context.Context, w Window, cfg *TrainingConfig, now feed.Time, n int) ([]moment, error) {
	const keptTimes = 4096
	var times []feed.Time
	seen, stride := 0, 1
	err := w.History.ActionsBetween(ctx, w.ActionsAfter, now, func(e *feed.Event, _ int64) {
		if seen%stride == 0 {
			if times = append(times, e.At); len(times) == 2*keptTimes {
				for i := range keptTimes {
					times[i] = times[2*i]
				}
				times, stride = times[:keptTimes], 2*stride
			}
		}
		seen++
	})
	if err != nil || len(times) == 0 {
		return nil, err
	}
	last := times[len(times)-1]
	first, _ := slices.BinarySearch(times, last-days(cfg.WindowDays))
	// A quiet deployment needs a longer window to have enough to learn from.
	const leastActions = 20_000
	first = min(first, len(times)-leastActions/stride)
	times = times[max(first, len(times)/5):]
	horizon := min(days(cfg.HorizonDays), (last-times[0])/8)
	end, _ := slices.BinarySearch(times, last-horizon/2)
	// In a short history close moments repeat each other, and in a long one each costs a pass over a large model.
	const actionsPerMoment, fullUpTo = 100, 150_000
	n = max(n/4, min(n, seen/actionsPerMoment, n*fullUpTo/seen))
	var moments []moment
	dice := rand.New(rand.NewPCG(1, 1))
	for i := 0; i < n && horizon > 0 && end > 0; i++ {
		// Stepping back by up to a horizon puts moments in nights and weekends too.
		at := times[i*end/n] - feed.Time(dice.Int64N(int64(horizon)))
		moments = append(moments, moment{at: at, until: min(now, at+horizon), sequels: map[string][]sequel{}, cutoff: math.MaxUint64})
	}
	slices.SortFunc(moments, func(a, b moment) int { return cmp.Compare(a.at, b.at) })
	return slices.CompactFunc(moments, func(a, b moment) bool { return a.at == b.at }), nil
}

// readSequels finds out what up to about users people did after each moment.
func readSequels(ctx context.Context, history History, moments []moment, users int) error {
	open := moments
	return history.ActionsBetween(ctx, moments[0].at, moments[len(moments)-1].until, func(e *feed.Event, _ int64) {
		for len(open) > 0 && open[0].until < e.At {
			open = open[1:]
		}
		action := classify(e)
		if action&(positive|negative) == 0 || e.Throttled || isGuest(e.UserID) {
			return
		}
		for i := 0; i < len(open) && open[i].at < e.At; i++ {
			open[i].note(e.UserID, sequel{e.PostID, action}, users)
		}
	})
}

// draw is a user's place in the moment's random order.
func (m *moment) draw(userID string) uint64 {
	const odd = 0x9e3779b97f4a7c15
	return feed.Fingerprint(userID) * (2*uint64(m.at) + 1) * odd
}

func (m *moment) note(userID string, next sequel, users int) {
	const maxSequels = 32
	if m.draw(userID) > m.cutoff || len(m.sequels[userID]) == maxSequels {
		return
	}
	if m.sequels[userID] = append(m.sequels[userID], next); len(m.sequels) > users {
		m.cutoff -= m.cutoff / 4
		maps.DeleteFunc(m.sequels, func(id string, _ []sequel) bool { return m.draw(id) > m.cutoff })
	}
}

// trials lists up to limit users who went on to engage with a post that the model, as of the moment, could have given them.
func (m *moment) trials(model *Model, limit int) (trials []trial) {
	for _, userID := range slices.SortedFunc(maps.Keys(m.sequels), func(a, b string) int {
		return cmp.Or(cmp.Compare(m.draw(a), m.draw(b)), cmp.Compare(a, b))
	}) {
		viewer, wanted := model.users.find(userID), map[ref]actions{}
		if model.users.at(viewer).touches == 0 {
			continue
		}
		for _, next := range m.sequels[userID] {
			i := model.posts.find(next.postID)
			if p := model.posts.at(i); p.listed && p.author != viewer && model.findTouch(viewer, i) == none {
				wanted[i] |= next.action
			}
		}
		maps.DeleteFunc(wanted, func(_ ref, did actions) bool { return did&negative != 0 })
		if len(wanted) > 0 && len(trials) < limit {
			trials = append(trials, trial{userID, wanted})
		}
	}
	return trials
}

// pageSize is the length of the lists that are judged.
const pageSize = 20

// gatherFor runs recall for a trial. The past of follows and settings is unknown, so the viewer has none.
func (m *Model) gatherFor(t *trial, cfg *Config, at feed.Time) *build {
	viewer := m.users.find(t.userID)
	return m.gather(&Request{
		Viewer: Viewer{ID: t.userID}, Now: at, Config: cfg, Size: 2 * pageSize,
		Skip: func(postID string, _ uint64) bool { return m.findTouch(viewer, m.posts.find(postID)) != none },
	})
}

// page finishes the pipeline as serving does.
func (b *build) page(w *weights) []ref {
	m := b.model
	pool := b.rank(w, 2*pageSize)
	Spread(pool, nil,
		func(c *candidate) string { return m.users.name(m.posts.at(c.post).author) },
		func(c *candidate) string { return m.label(m.topicOfKind(m.posts.at(c.post), categoryTopic)) })
	page := make([]ref, min(pageSize, len(pool)))
	for i := range page {
		page[i] = pool[i].post
	}
	return page
}

// judge gives a page's NDCG and recall.
func (t *trial) judge(page []ref) (ndcg, recall float64) {
	var gain, ideal, hits float64
	for rank := range pageSize {
		worth := 1 / math.Log2(float64(rank+2))
		if rank < len(t.wanted) {
			ideal += worth
		}
		if rank < len(page) && t.wanted[page[rank]] != 0 {
			gain, hits = gain+worth, hits+1
		}
	}
	return gain / ideal, hits / float64(len(t.wanted))
}
