package model

import (
	"slices"

	"twinfeed/feed"
)

const (
	topListSize = 500
	// The lasting posts of each attribute come from this many of the whole model's.
	lastingOverall      = 20_000
	lastingPerAttribute = 64
)

// TopLists are the most popular posts, best first. They take a pass over all posts, so they are computed now and then.
type TopLists struct {
	// Engaged has a list for each half-life from OneHour on.
	Engaged      [len(halfLives)][]Scored
	Hot, AllTime []Scored
	// InNoCommunity has the most lasting of those posts, for when private communities fill the other lists.
	InNoCommunity []Scored
	// Lasting has, for each attribute, the posts with the most engagement at the longest half-life.
	Lasting map[Ref][]Ref
	bytes   int64
}

// TopLists are those that were set last.
func (m *Model) TopLists() *TopLists { return &m.top }

// SetTopLists puts lists that were computed from this model to use.
func (m *Model) SetTopLists(lists TopLists) { m.top = lists }

// All is every list that is drawn from all posts.
func (t *TopLists) All() [][]Scored {
	return slices.Concat(t.Engaged[OneHour:], [][]Scored{t.Hot, t.AllTime})
}

// ComputeTopLists only reads the model, so builds can go on meanwhile.
func (m *Model) ComputeTopLists(now feed.Time) TopLists {
	var engaged [len(halfLives)]TopK
	for h := range engaged {
		engaged[h].K = topListSize
	}
	const modelBytesPerLastingPost = 8 << 10
	engaged[TwoMonths].K = int(min(lastingOverall, topListSize+m.limit/modelBytesPerLastingPost))
	hot, allTime, inNoCommunity := TopK{K: topListSize}, TopK{K: topListSize}, TopK{K: topListSize}
	// Decays are costly. Going newest first, the last one computed is a bound that rules out most posts without another.
	var leastHotDecay float64
	for _, entry := range slices.Backward(m.timeline) {
		p := m.Post(entry.Post)
		if !p.Recommendable || p.Engagers+p.basePoints <= 0 {
			continue
		}
		for h := OneHour; h < TwoMonths; h++ {
			if float64(p.decayed[h]) >= engaged[h].floor {
				engaged[h].Offer(entry.Post, p.Engagement(h, now))
			}
		}
		lasting := p.lasting(now)
		engaged[TwoMonths].Offer(entry.Post, lasting)
		if !p.inCommunity {
			inNoCommunity.Offer(entry.Post, lasting)
		}
		allTime.Offer(entry.Post, p.AllEngagers())
		if p.hotPoints()/leastHotDecay >= hot.floor {
			leastHotDecay = p.hotDecay(now)
			hot.Offer(entry.Post, p.hotPoints()/leastHotDecay)
		}
	}
	lists := TopLists{Hot: hot.Sorted(), AllTime: allTime.Sorted(), InNoCommunity: inNoCommunity.Sorted()}
	for h := range engaged {
		lists.Engaged[h] = engaged[h].Sorted()
	}
	const scoredBytes = 16
	for _, list := range append(lists.All(), lists.InNoCommunity) {
		lists.bytes += int64(cap(list)) * scoredBytes
	}
	lists.fileByAttribute(m)
	return lists
}

func (t *TopLists) fileByAttribute(m *Model) {
	const listBytes, entryBytes = 64, 8
	// An attribute with so few posts is read whole, newest first, anyway.
	const fewPosts = 4
	t.Lasting = map[Ref][]Ref{}
	for _, entry := range t.Engaged[TwoMonths] {
		for posting := range m.PostingsOf(m.Post(entry.Row)) {
			list := t.Lasting[posting.Attribute]
			if m.attributes.at(posting.Attribute).posts <= fewPosts || len(list) == lastingPerAttribute || t.bytes > m.limit/32 {
				continue
			}
			t.bytes += entryBytes
			if list == nil {
				t.bytes += listBytes
			}
			t.Lasting[posting.Attribute] = append(list, entry.Row)
		}
	}
}
