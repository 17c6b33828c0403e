package model

import (
	"math"

	"twinfeed/feed"
)

// These bound the walk from a viewer's posts to others who engaged with them, and on to those people's posts.
const (
	// PeerSeeds is how many of the viewer's posts it starts from.
	PeerSeeds           = 50
	engagersPerSeed     = 30
	peerCount           = 120
	interactionsPerPeer = 25
	// A sequence starts from the first few seeds, and reads what each engager did just after and just before.
	sequenceSeeds, stepsAfter, stepsBefore = 6, 5, 2
)

// Votes is what other users' interactions say of a post, for one viewer. Each sum runs from 0 to 1.
type Votes struct {
	// Recent and AllTime are the share of the viewer's peers who approved, each weighted by their similarity squared.
	// Recent decays each vote by its age.
	Recent, AllTime float64
	// Next is how often it was met just after the viewer's last posts.
	Next float64
	// Peers counts the peers who approved.
	Peers int32
}

// Peers is user-based collaborative filtering. A viewer's peers are the users who most engaged with the same posts.
type Peers struct {
	// Votes is by post.
	Votes RowMap[Votes]
	// overlaps is by user.
	overlaps                   RowMap[float64]
	cursors, forward, backward []cursor
	steps                      []step
}

// cursor is a place in a list of interactions.
type cursor struct {
	next   Ref
	weight float64
}

// step is an interaction that a cursor passed.
type step struct {
	Interaction
	weight float64
	// list is the cursor's index, and depth counts from 1.
	list, depth int32
}

// Find replaces the votes with those of the viewer's peers.
func (p *Peers) Find(m *Model, viewer Ref, seeds []Scored, now feed.Time) {
	p.Votes.Reset()
	engagers := p.engagersOf(m, seeds[:min(PeerSeeds, len(seeds))])
	p.startSequences(m, viewer, seeds, engagers)
	p.collectVotes(m, p.closest(m, viewer, engagers), now)
	p.followSequences(m)
}

// DropVotesOfFew leaves the votes that tell nothing of any one user.
func (p *Peers) DropVotesOfFew() {
	for i := range p.Votes.Values {
		if p.Votes.Values[i].Peers < feed.LeastCrowd {
			p.Votes.Values[i] = Votes{}
		}
	}
}

// engagersOf weighs a popular post's less.
func (p *Peers) engagersOf(m *Model, seeds []Scored) []step {
	p.cursors = p.cursors[:0]
	for _, seed := range seeds {
		post := m.Post(seed.Row)
		p.cursors = append(p.cursors, cursor{post.lastEngager, math.Sqrt(seed.Score) / math.Log(2+float64(post.Engagers))})
	}
	return p.walk(m, p.cursors, engagersPerSeed, alongPosts)
}

// closest lists the peers by similarity. A user who engages with everything says less.
func (p *Peers) closest(m *Model, viewer Ref, engagers []step) []Scored {
	p.overlaps.Reset()
	for i := range engagers {
		if step := &engagers[i]; step.user != viewer && step.Approves() {
			*p.overlaps.At(step.user) += step.weight
		}
	}
	closest := TopK{K: peerCount}
	for i, user := range p.overlaps.Keys {
		closest.Offer(user, p.overlaps.Values[i]/math.Sqrt(float64(m.User(user).Interactions)+5))
	}
	return closest.Sorted()
}

func (p *Peers) collectVotes(m *Model, peers []Scored, now feed.Time) {
	const halfLife = 2 * feed.Day
	const negligibleAfter = 8 * halfLife
	var total float64
	p.cursors = p.cursors[:0]
	for _, peer := range peers {
		p.cursors = append(p.cursors, cursor{m.User(peer.Row).lastInteraction, peer.Score * peer.Score})
		total += peer.Score * peer.Score
	}
	for _, step := range p.walk(m, p.cursors, interactionsPerPeer, towardOlder) {
		if !step.vouches() {
			continue
		}
		votes, share := p.Votes.At(step.Post), step.weight/total
		votes.Peers++
		votes.AllTime += share
		if elapsed := now - step.At(); elapsed < negligibleAfter {
			votes.Recent += share * Decay(elapsed, halfLife)
		}
	}
}

// vouches reports whether an interaction speaks for its post to other users.
func (in *Interaction) vouches() bool { return in.Approves() && in.Counted != 0 }

// startSequences puts a cursor to each side of where others met the viewer's last posts.
func (p *Peers) startSequences(m *Model, viewer Ref, seeds []Scored, engagers []step) {
	const halfLifeInSeeds, backwardShare = 3, 0.5
	p.forward, p.backward = p.forward[:0], p.backward[:0]
	for i := range engagers {
		step := &engagers[i]
		if int(step.list) >= sequenceSeeds || step.user == viewer || !step.Approves() {
			continue
		}
		read := min(float64(engagersPerSeed), float64(m.Post(seeds[step.list].Row).Engagers))
		weight := math.Exp2(-float64(step.list)/halfLifeInSeeds) / max(1, read)
		p.forward = append(p.forward, cursor{step.newerOfUser, weight})
		p.backward = append(p.backward, cursor{step.olderOfUser, backwardShare * weight})
	}
}

func (p *Peers) followSequences(m *Model) {
	var total float64
	vote := func(steps []step) {
		for i := range steps {
			if step := &steps[i]; step.vouches() {
				weight := step.weight / float64(step.depth)
				p.Votes.At(step.Post).Next += weight
				total += weight
			}
		}
	}
	vote(p.walk(m, p.forward, stepsAfter, towardNewer))
	vote(p.walk(m, p.backward, stepsBefore, towardOlder))
	for i := 0; i < len(p.Votes.Values) && total > 0; i++ {
		p.Votes.Values[i].Next /= total
	}
}

// direction says whether a walk follows posts' lists of interactions, or users' in one direction or the other.
type direction int

const (
	alongPosts direction = iota
	towardOlder
	towardNewer
)

// walk reads the cursors' lists to a depth. Going through all of them in step, and doing nothing else meanwhile,
// lets the processor wait for many cache misses at once. The result is good until the next walk.
func (p *Peers) walk(m *Model, cursors []cursor, depth int, along direction) []step {
	p.steps = p.steps[:0]
	for level := range int32(depth) {
		for i := range cursors {
			c := &cursors[i]
			if c.next == None {
				continue
			}
			in := m.interactions.at(c.next)
			p.steps = append(p.steps, step{*in, c.weight, int32(i), level + 1})
			c.next = [...]Ref{alongPosts: in.olderOfPost, towardOlder: in.olderOfUser, towardNewer: in.newerOfUser}[along]
		}
	}
	return p.steps
}
