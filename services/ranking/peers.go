package ranking

import (
	"math"

	"twinfeed/feed"
)

// These bound the walk from a viewer's posts to others who engaged with them, and on to those people's posts.
const (
	peerSeeds       = 50
	engagersPerSeed = 30
	peerCount       = 80
	touchesPerPeer  = 25
	peerHalfLife    = 2 * feed.Day
	negligibleAfter = 8
)

// backing is what a viewer's peers say for a post, each as a share of the most that they could say.
type backing struct{ recent, lasting float64 }

type peers struct {
	overlaps tally[float64]
	posts    tally[backing]
	cursors  []cursor
	steps    []step
}

type step struct {
	touch
	weight float64
}

// cursor is a place in a list of touches.
type cursor struct {
	touch  ref
	weight float64
}

func (c *peers) find(m *Model, viewer ref, seeds []scored, now feed.Time) {
	c.overlaps.reset()
	c.posts.reset()
	c.cursors = c.cursors[:0]
	for _, seed := range seeds[:min(peerSeeds, len(seeds))] {
		p := m.posts.at(seed.row)
		c.cursors = append(c.cursors, cursor{p.lastTouch, math.Sqrt(seed.score) / math.Log(2+float64(p.engagers))})
	}
	for _, step := range c.walk(m, engagersPerSeed, true) {
		if step.user != viewer && step.approves() {
			*c.overlaps.at(step.user) += step.weight
		}
	}
	closest := leaders{size: peerCount}
	for i, peer := range c.overlaps.keys {
		closest.offer(peer, c.overlaps.values[i]/math.Sqrt(float64(m.users.at(peer).touches)+5))
	}
	c.gather(m, closest.sorted(), now)
}

func (c *peers) gather(m *Model, closest []scored, now feed.Time) {
	var total float64
	c.cursors = c.cursors[:0]
	for _, peer := range closest {
		c.cursors = append(c.cursors, cursor{m.users.at(peer.row).lastTouch, peer.score * peer.score})
		total += peer.score * peer.score
	}
	for _, step := range c.walk(m, touchesPerPeer, false) {
		if step.approves() && step.counted != 0 {
			b, share := c.posts.at(step.post), step.weight/total
			b.lasting += share
			if elapsed := now - step.at(); elapsed < negligibleAfter*peerHalfLife {
				b.recent += share * decay(elapsed, peerHalfLife)
			}
		}
	}
}

// walk reads the cursors' lists, of posts or of users, to a depth. Going through all of them in step, and doing nothing
// else meanwhile, lets the processor wait for many cache misses at once.
func (c *peers) walk(m *Model, depth int, ofPosts bool) []step {
	c.steps = c.steps[:0]
	for range depth {
		for i := range c.cursors {
			at := &c.cursors[i]
			if at.touch == none {
				continue
			}
			t := m.touches.at(at.touch)
			if c.steps, at.touch = append(c.steps, step{*t, at.weight}), t.olderOfUser; ofPosts {
				at.touch = t.olderOfPost
			}
		}
	}
	return c.steps
}
