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
)

// backing is what a viewer's peers say for a post, each as a share of the most that they could say.
type backing struct{ recent, lasting float64 }

type peers struct {
	overlaps tally[float64]
	posts    tally[backing]
	cursors  []cursor
}

// cursor is a place in a list of touches. Walking many lists in step lets the processor wait for them all at once.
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
	for range engagersPerSeed {
		for i := range c.cursors {
			if at := &c.cursors[i]; at.touch != none {
				t := m.touches.at(at.touch)
				if at.touch = t.olderOfPost; t.user != viewer && t.approves() {
					*c.overlaps.at(t.user) += at.weight
				}
			}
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
	for range touchesPerPeer {
		for i := range c.cursors {
			if at := &c.cursors[i]; at.touch != none {
				t := m.touches.at(at.touch)
				if at.touch = t.olderOfUser; t.approves() && t.counted != 0 {
					b, share := c.posts.at(t.post), at.weight/total
					b.lasting += share
					b.recent += share * decay(now-t.at(), peerHalfLife)
				}
			}
		}
	}
}
