package ranking

import (
	"cmp"
	"math"
	"math/bits"
	"slices"
)

// The rules that place a post apart from its score.
const (
	placedByStreak  = "STREAK"
	placedByChoice  = "CHOSEN_INTEREST"
	placedToExplore = "EXPLORATION"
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

// ceilingSet has a bit for each of a build's ceilings.
type ceilingSet = uint16

const maxCeilings = 16

// arrange fills the pool by score, within floors and ceilings. They, not the weights, keep the promises about taste,
// since training may rightly find that tags predict little for most viewers.
func (b *build) arrange(size int) []*candidate {
	floors, ceilings := b.floors(), b.ceilings()
	for _, c := range b.order {
		c.under = 0
		for i := range ceilings {
			if b.isOn(c, ceilings[i].topic) {
				c.under |= 1 << i
			}
		}
	}
	pool := make([]*candidate, 0, min(size, len(b.order)))
	for rest := b.order; len(pool) < cap(pool); {
		for rest[0].placed {
			rest = rest[1:]
		}
		places := float64(len(pool) + 1)
		var reached ceilingSet
		for i, limit := range ceilings {
			if float64(limit.given+1) > limit.share*places {
				reached |= 1 << i
			}
		}
		c := pick(rest, floors, reached, places)
		c.placed, pool = true, append(pool, c)
		for i := range floors {
			if floors[i].holds(c) {
				floors[i].given++
			}
		}
		for i := range ceilings {
			ceilings[i].given += int(c.under >> i & 1)
		}
	}
	return pool
}

// pick chooses among the candidates that break the fewest ceilings. That may not be none: every post can share a category.
func pick(rest []*candidate, floors []floor, reached ceilingSet, places float64) (best *candidate) {
	breaks := func(c *candidate) int { return bits.OnesCount16(c.under & reached) }
	for _, c := range rest {
		if !c.placed && (best == nil || breaks(c) < breaks(best)) {
			if best = c; breaks(c) == 0 {
				break
			}
		}
	}
	for i := range floors {
		f := &floors[i]
		for ; len(f.queue) > 0 && float64(f.given+1) <= f.share*places+f.head; f.queue = f.queue[1:] {
			if c := f.queue[0]; !c.placed && f.holds(c) && breaks(c) <= breaks(best) {
				if c != best {
					c.placement = f.placement
				}
				return c
			}
		}
	}
	return best
}

func (b *build) isOn(c *candidate, topic ref) bool {
	return b.model.hasTopic(b.model.posts.at(c.post), topic)
}

func (b *build) onStreak(l *leaning) bool {
	return l.kind.isLabel() && int(l.streak) >= b.cfg.Taste.StreakLikes
}

const maxStreaks = 3

// streaks lists the labels that are on a streak, the most recent first, and of those the rarest.
func (b *build) streaks() []scored {
	return b.taste.topics.best(maxStreaks, func(l *leaning) float64 { return flag(b.onStreak(l)) / (2 + float64(l.streakSpan) - l.affinity) })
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
	for _, less := range b.taste.topics.best(maxCeilings, func(l *leaning) float64 {
		return flag((l.kind.isLabel() || l.kind == authorTopic) && !b.onStreak(l)) * float64(l.showLess)
	}) {
		if !slices.Contains(b.required, less.row) {
			ceilings = append(ceilings, ceiling{topic: less.row, share: math.Pow(0.5, less.score)})
		}
	}
	return ceilings
}
