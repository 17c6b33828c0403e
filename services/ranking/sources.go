package ranking

import (
	"iter"
	"math"
	"math/rand/v2"
	"slices"
	"sort"

	"twinfeed/feed"
)

const (
	// maxFollowsRead bounds the work for a viewer who follows thousands.
	maxFollowsRead = 1000
	activeFollowed = 40
	// deepestScan is how far the latest source reads to fill a pool for a viewer who has seen most posts.
	deepestScan = 12_000
)

// findFollowed picks the followed users who were active last.
func (b *build) findFollowed() {
	b.followed = nil
	if b.req.Viewer.Follows == nil {
		return
	}
	top, read := leaders{size: activeFollowed}, 0
	for id := range b.req.Viewer.Follows {
		if u := b.model.users.find(id); u != none {
			top.offer(u, float64(max(1, b.model.users.at(u).active)))
		}
		if read++; read == maxFollowsRead {
			break
		}
	}
	b.followed = top.sorted()
}

func (r *recall) byAuthor(author ref, n int) {
	r.takeWithin(r.model.newestOn(r.model.users.at(author).topic), n, stepsPerPost*n, none)
}

func byFollowed(r *recall) {
	for _, author := range r.followed {
		r.byAuthor(author.row, max(2, r.share(1, len(r.followed))))
	}
}

func fromExternal(r *recall) {
	r.take(func(yield func(ref) bool) {
		for _, id := range r.req.External {
			if !yield(r.model.posts.find(id)) {
				return
			}
		}
	}, r.quota, none)
}

// onTopic takes the topic's lasting posts and its newest, in equal parts where it has both.
func (r *recall) onTopic(topic ref, n int) {
	before := r.left
	r.take(slices.Values(r.model.boards.lasting[topic]), n/2, topic)
	r.take(r.model.newestOn(topic), n-(before-r.left), topic)
}

// onTopics divides a part of the quota among topics by their scores.
func (r *recall) onTopics(topics []scored, part float64) {
	var total float64
	for _, topic := range topics {
		total += topic.score
	}
	for _, topic := range topics {
		r.onTopic(topic.row, r.share(part*topic.score/total, 1))
	}
}

func onInterests(r *recall) {
	streaks := r.streaks()
	for _, streak := range streaks {
		r.onTopic(streak.row, r.share(0.5, len(streaks)))
	}
	labels := r.taste.strongest(10, tagTopic, categoryTopic)
	rest := 1 - 0.7*flag(len(labels) > 0)
	r.onTopics(labels, 1-rest)
	r.onTopics(r.taste.strongest(6, authorTopic), rest/3)
	r.onTopics(r.taste.strongest(12, termTopic), rest*2/3)
}

func inCommunities(r *recall) {
	const most = 20
	r.onTopics(r.taste.topics.best(most, func(l *leaning) float64 { return flag(l.joined) * (1 + l.liking) }), 1)
}

func inRegion(r *recall) { r.onTopic(r.region, r.quota) }

func twoHopsAway(r *recall) {
	const touchesRead, secondHopsRead = 5, 20
	var backers tally[float64]
	for _, friend := range r.followed {
		for t := range r.model.latestOf(friend.row, touchesRead) {
			// Views, collects and showMore are private, and in a small circle the reason would give them away.
			if t.approves() && t.standing&t.counted&(liked|commented|shared) != 0 {
				*backers.at(t.post) += decay(r.now-t.at(), 7*feed.Day)
			}
		}
	}
	r.take(rows(backers.best(2*r.quota, itself)), r.share(0.6, 1), none)
	hops := r.req.Viewer.SecondHop
	for _, id := range hops[:min(secondHopsRead, len(hops))] {
		r.byAuthor(r.model.users.find(id), max(1, r.left/len(hops)))
	}
}

// backed lists what peers engaged with, leaving room for the posts that the viewer has in common with them.
func (r *recall) backed(score func(*backing) float64) iter.Seq[ref] {
	return rows(r.peers.posts.best(2*r.quota+min(peerSeeds, len(r.taste.seeds)), score))
}

func fromPeers(r *recall) {
	r.take(r.backed(func(b *backing) float64 { return b.recent }), r.quota, none)
}

func withSharedAudience(r *recall) {
	r.take(r.backed(func(b *backing) float64 { return b.lasting }), r.quota, none)
}

func onRelatedTags(r *recall) {
	const postsRead = 12
	var beside tally[float64]
	for _, tag := range r.taste.strongest(3, tagTopic, categoryTopic) {
		read := 0
		for i := range r.model.newestOn(tag.row) {
			for entry := range r.model.postingsOf(r.model.posts.at(i)) {
				if entry.kind == tagTopic && r.taste.topics.find(entry.topic) == nil {
					*beside.at(entry.topic) += tag.score
				}
			}
			if read++; read == postsRead {
				break
			}
		}
	}
	r.onTopics(beside.best(3, itself), 1)
}

func trending(r *recall) {
	m := r.model
	if len(r.required) > 0 {
		r.take(slices.Values(m.boards.lasting[r.required[0]]), r.quota/2, none)
	}
	const lists = boardCount + 1
	for _, board := range m.boards.trending {
		r.take(rows(board), r.share(1, lists), none)
	}
	// What was engaged with last may have risen since the boards were drawn.
	r.take(func(yield func(ref) bool) {
		for id := m.touches.size - 1; id != none; id-- {
			t, i := m.touches.at(id), none
			if t.counted&positive != 0 {
				i = t.post
			}
			if !yield(i) {
				return
			}
		}
	}, min(r.left, r.share(1, lists)), none)
}

// latest also makes up for what the other sources could not find.
func latest(r *recall) {
	newest := func(yield func(ref) bool) {
		for _, entry := range slices.Backward(r.model.timeline) {
			if !yield(entry.post) {
				return
			}
		}
	}
	if len(r.required) > 0 {
		newest = r.model.newestOn(r.required[0])
	}
	r.takeWithin(newest, r.quota, deepestScan, none)
	if short := r.req.Size - len(r.candidates); short > 0 {
		r.left = short
		r.takeWithin(r.unmet(newest), short, deepestScan, none)
	}
}

// unmet blanks the posts that a source has already offered.
func (r *recall) unmet(posts iter.Seq[ref]) iter.Seq[ref] {
	return func(yield func(ref) bool) {
		for i := range posts {
			if r.met.find(i) != nil {
				i = none
			}
			if !yield(i) {
				return
			}
		}
	}
}

// dice give each viewer their own draws, the same for a minute.
func (b *build) dice() *rand.Rand {
	return rand.New(rand.NewPCG(feed.Fingerprint(b.req.Viewer.ID), uint64(b.now/feed.Minute)))
}

// littleSeen draws evenly from all new posts, so each has a chance however many are published.
func littleSeen(r *recall) {
	m := r.model
	young := m.timeline[sort.Search(len(m.timeline), func(i int) bool {
		return hours(r.now-m.timeline[i].at) <= r.cfg.Exploration.MaxAgeHours
	}):]
	drawn, dice := leaders{size: 2 * r.quota}, r.dice()
	for range min(4*r.quota, 2*len(young)) {
		i := young[dice.IntN(len(young))].post
		p := m.posts.at(i)
		author := m.users.at(p.author)
		drawn.offer(i, (0.5+dice.Float64())*r.novelty(p)/math.Log(3+float64(max(author.impressions, author.engagers))))
	}
	r.take(rows(drawn.sorted()), r.quota, none)
}

func outsideInterests(r *recall) {
	const weekly = 2
	board, dice := r.model.boards.trending[weekly], r.dice()
	if len(r.taste.seeds)+len(r.req.Viewer.Interests) == 0 {
		return
	}
	r.take(func(yield func(ref) bool) {
		for range min(len(board), 4*r.quota) {
			i := board[dice.IntN(len(board))].row
			if r.isOutside(r.model.posts.at(i)) && !yield(i) {
				return
			}
		}
	}, r.quota, none)
}

func (b *build) isOutside(p *post) bool {
	for entry := range b.model.postingsOf(p) {
		if (entry.kind.isLabel() || entry.kind == authorTopic) && b.taste.topics.find(entry.topic) != nil {
			return false
		}
	}
	return p.labelCount > 0
}
