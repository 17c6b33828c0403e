package ranking

import (
	"cmp"
	"math"
	"slices"
)

// The rules that place a post apart from its score.
const (
	placedByStreak  = "STREAK"
	placedByChoice  = "CHOSEN_INTEREST"
	placedToExplore = "EXPLORATION"
	placedLast      = "SHOW_LESS"
)

// floor keeps a least share of every prefix of the pool for some candidates.
type floor struct {
	placement string
	share     float64
	// head is added to the places owed: near 1 the floor leads the pool, and at 0 it takes the last place that it can.
	head  float64
	holds func(*candidate) bool
	// queue is the order in which candidates get its places.
	queue []*candidate
	given int
}

// ceiling limits the share of a topic that the viewer asked to see less of.
type ceiling struct {
	topic ref
	share float64
	given int
}

// arrange fills the pool by score, within floors and ceilings. They, not the weights, keep the promises about taste,
// since training may rightly find that tags predict little for most viewers.
func (b *build) arrange(size int) []*candidate {
	floors, ceilings := b.floors(), b.ceilings()
	pool := make([]*candidate, 0, min(size, len(b.order)))
	rest := b.order
	for len(pool) < cap(pool) {
		for rest[0].placed {
			rest = rest[1:]
		}
		c := b.pick(rest, floors, ceilings, float64(len(pool)+1))
		c.placed, pool = true, append(pool, c)
		for i := range floors {
			if floors[i].holds(c) {
				floors[i].given++
			}
		}
		for i := range ceilings {
			if b.isOn(c, ceilings[i].topic) {
				ceilings[i].given++
			}
		}
	}
	return pool
}

func (b *build) pick(rest []*candidate, floors []floor, ceilings []ceiling, places float64) *candidate {
	open := func(c *candidate) bool {
		return !c.placed && !slices.ContainsFunc(ceilings, func(limit ceiling) bool {
			return float64(limit.given+1) > limit.share*places && b.isOn(c, limit.topic)
		})
	}
	best := slices.IndexFunc(rest, open)
	if best < 0 {
		rest[0].placement = placedLast
		return rest[0]
	}
	for i := range floors {
		f := &floors[i]
		if float64(f.given+1) > f.share*places+f.head {
			continue
		}
		for ; len(f.queue) > 0; f.queue = f.queue[1:] {
			if c := f.queue[0]; f.holds(c) && open(c) {
				if c != rest[best] {
					c.placement = f.placement
				}
				return c
			}
		}
	}
	return rest[best]
}

func (b *build) isOn(c *candidate, topic ref) bool {
	return b.model.hasTopic(b.model.posts.at(c.post), topic)
}

func (b *build) onStreak(l *leaning) bool {
	return l.kind.isLabel() && int(l.streak) >= b.cfg.Taste.StreakLikes
}

const maxStreaks = 3

// streaks lists the labels that are on a streak, the most recent first.
func (b *build) streaks() []scored {
	return b.taste.topics.best(maxStreaks, func(l *leaning) float64 { return flag(b.onStreak(l)) / float64(1+l.streakSpan) })
}

func (b *build) floors() []floor {
	const leading, rounding = 0.99, 1e-9
	floors := []floor{{
		placement: placedToExplore, share: b.cfg.Exploration.Share, head: rounding, queue: b.drawn(),
		holds: func(c *candidate) bool { return c.draw > 0 },
	}}
	for _, streak := range b.streaks() {
		floors = append(floors, floor{
			placement: placedByStreak, share: b.cfg.Taste.StreakShare, head: leading, queue: b.order,
			holds: func(c *candidate) bool { return b.isOn(c, streak.row) },
		})
	}
	if len(b.taste.seeds) == 0 && len(b.req.Viewer.Interests) > 0 {
		floors = append(floors, floor{
			placement: placedByChoice, share: b.cfg.Taste.StreakShare, head: leading, queue: b.order,
			holds: func(c *candidate) bool { return b.taste.topics.get(c.tag).chosen },
		})
	}
	return floors
}

// drawn lists what the exploring sources found, in the order of their draws: by score, the same posts would always win.
// What this viewer leans against, or anyone has reported, is not worth a place.
func (b *build) drawn() (drawn []*candidate) {
	for _, c := range b.order {
		if c.draw > 0 && !c.unwelcome {
			drawn = append(drawn, c)
		}
	}
	slices.SortStableFunc(drawn, func(x, y *candidate) int { return cmp.Compare(x.draw, y.draw) })
	return drawn
}

func (b *build) ceilings() (ceilings []ceiling) {
	const most = 16
	for _, less := range b.taste.topics.best(most, func(l *leaning) float64 {
		return flag((l.kind.isLabel() || l.kind == authorTopic) && !b.onStreak(l)) * float64(l.showLess)
	}) {
		if !slices.Contains(b.required, less.row) {
			ceilings = append(ceilings, ceiling{topic: less.row, share: math.Pow(0.5, less.score)})
		}
	}
	return ceilings
}
