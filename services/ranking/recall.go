package ranking

import (
	"iter"
	"math/bits"
	"time"

	"twinfeed/feed"
)

// source is one way to find candidates.
type source struct {
	name   string
	reason feed.Reason
	// bonus is the value of the source feature.
	bonus  float64
	budget func(*RecallConfig) Budget
	run    func(*recall)
}

// sources run in this order. The first that recalls a post gives it its main reason.
var sources = [...]source{
	{"following", feed.ReasonFollowing, 0, func(c *RecallConfig) Budget { return c.Following }, byFollowed},
	{"external", feed.ReasonExternal, 1, func(c *RecallConfig) Budget { return c.External }, fromExternal},
	{"interests", feed.ReasonInterest, 0, func(c *RecallConfig) Budget { return c.Interests }, onInterests},
	{"community", feed.ReasonCommunity, 0.7, func(c *RecallConfig) Budget { return c.Community }, inCommunities},
	{"network", feed.ReasonNetwork, 0.3, func(c *RecallConfig) Budget { return c.Network }, twoHopsAway},
	{"peers", feed.ReasonSimilar, 0, func(c *RecallConfig) Budget { return c.Peers }, fromPeers},
	{"similar", feed.ReasonSimilar, 0, func(c *RecallConfig) Budget { return c.Similar }, withSharedAudience},
	{"related", feed.ReasonSimilar, 0, func(c *RecallConfig) Budget { return c.Related }, onRelatedTags},
	{"local", feed.ReasonLocal, 0.5, func(c *RecallConfig) Budget { return c.Local }, inRegion},
	{"trending", feed.ReasonTrend, 0, func(c *RecallConfig) Budget { return c.Trending }, trending},
	{"latest", feed.ReasonLatest, 0, func(c *RecallConfig) Budget { return c.Latest }, latest},
	{"fresh", feed.ReasonExploration, 0, func(c *RecallConfig) Budget { return c.Fresh }, littleSeen},
	{"outside", feed.ReasonExploration, 0, func(c *RecallConfig) Budget { return c.Outside }, outsideInterests},
}

// sourceSet has a bit for each source.
type sourceSet uint16

func (s sourceSet) all(yield func(*source) bool) {
	for ; s != 0 && yield(&sources[bits.TrailingZeros16(uint16(s))]); s &= s - 1 {
	}
}

func (s sourceSet) names() (names []string) {
	for source := range s.all {
		names = append(names, source.name)
	}
	return names
}

func (s sourceSet) reasons() (main feed.Reason, all feed.Reasons) {
	for source := range s.all {
		if all == 0 {
			main = source.reason
		}
		all = all.With(source.reason)
	}
	return main, all
}

func (s sourceSet) bonus() (bonus float64) {
	for source := range s.all {
		bonus = max(bonus, source.bonus)
	}
	return bonus
}

const (
	excluded = -1
	// stepsPerPost and spareSteps bound how far a list is read for the posts wanted from it.
	stepsPerPost, spareSteps = 8, 64
	// explainedSteps is how far past its quota a list is searched for the explained post.
	explainedSteps = 1000
)

// recall is the run of one source.
type recall struct {
	*build
	source         sourceSet
	quota, left    int
	deadline       time.Duration
	late, explores bool
}

func (b *build) runSources() {
	for k := range sources {
		budget := sources[k].budget(&b.cfg.Recall)
		if budget.Quota == 0 {
			continue
		}
		b.recall = recall{build: b, source: 1 << k, quota: budget.Quota, left: budget.Quota, explores: sources[k].reason == feed.ReasonExploration}
		if b.req.Stopwatch != nil {
			b.recall.deadline = b.req.Stopwatch() + time.Duration(budget.DeadlineMs)*time.Millisecond
		}
		if sources[k].run(&b.recall); b.recall.late {
			b.degraded = append(b.degraded, sources[k].name)
		}
	}
}

// take recalls up to n posts of a list, which has a bounded number of steps to give them.
func (r *recall) take(posts iter.Seq[ref], n int, topic ref) {
	r.takeWithin(posts, n, stepsPerPost*n+spareSteps, topic)
}

func (r *recall) takeWithin(posts iter.Seq[ref], n, steps int, topic ref) {
	n = min(n, r.left)
	beyond := 0
	if r.explained != none {
		beyond = explainedSteps
	}
	if n+beyond <= 0 || r.overdue() {
		return
	}
	if !r.model.topics.at(topic).kind.isLabel() {
		topic = none
	}
	for i := range posts {
		if n > 0 && steps > 0 {
			if steps--; r.offer(i, topic) {
				n--
				r.left--
			}
		} else if beyond--; i == r.explained {
			r.cutBy |= r.source
		}
		if (n <= 0 || steps <= 0) && beyond <= 0 {
			return
		}
	}
}

func (r *recall) overdue() bool {
	r.late = r.late || r.req.Stopwatch != nil && r.req.Stopwatch() > r.deadline
	return r.late
}

// offer merges a post into the candidates, and reports whether that used up some of the quota.
func (r *recall) offer(i, tag ref) bool {
	position := r.met.at(i)
	if *position == 0 {
		if *position = excluded; r.eligible(i) {
			r.candidates = append(r.candidates, candidate{post: i})
			*position = int32(len(r.candidates))
		}
	}
	if *position == excluded {
		return false
	}
	c := &r.candidates[*position-1]
	if c.tag == none {
		c.tag = tag
	}
	fresh := c.sources&r.source == 0
	if c.sources |= r.source; r.explores && c.draw == 0 {
		c.draw = float32(1+r.quota-r.left) / float32(r.quota)
	}
	return fresh
}

// share divides a part of the quota among n lists, rounding up.
func (r *recall) share(part float64, n int) int {
	return int(part*float64(r.quota)/float64(max(1, n))) + 1
}

func rows(list []scored) iter.Seq[ref] {
	return func(yield func(ref) bool) {
		for _, entry := range list {
			if !yield(entry.row) {
				return
			}
		}
	}
}
