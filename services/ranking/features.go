package ranking

import (
	"math"

	"twinfeed/feed"
)

// feature is one term of the score.
type feature struct {
	name string
	// version rises when the meaning changes, which retires weights that were learned for the old one.
	version int
	// weight is the default. All weights are on one scale: a difference of 1 in score makes a post e times as likely.
	weight float64
	// fixed weights are policy, or rest on facts whose past is unknown, such as follows. Training leaves them alone.
	fixed bool
	// fallback stands in for a value that is missing, or not a finite number.
	fallback float64
	value    func(*pair) float64
}

var missing = math.NaN()

var features = [featureCount]feature{
	{name: "age", version: 1, weight: -0.3, value: func(p *pair) float64 { return p.logAge }},
	{name: "freshness", version: 1, weight: 0.5, value: func(p *pair) float64 { return decay(p.age, feed.Day) }},
	{name: "justPublished", version: 1, value: func(p *pair) float64 { return decay(p.age, 3*feed.Hour) }},
	{name: "thisWeek", version: 1, value: func(p *pair) float64 { return decay(p.age, 7*feed.Day) }},
	{name: "newerPosts", version: 1, value: func(p *pair) float64 { return lift(float64(len(p.model.timeline)-1-int(p.place)), 1) }},
	{name: "engagementsSince", version: 1, value: engagementsSince},
	{name: "idle", version: 1, weight: -0.3, value: func(p *pair) float64 { return p.logIdle }},
	{name: "pulse4h", version: 1, weight: 0.1, value: pulse(0)},
	{name: "pulse1d", version: 1, weight: 0.2, value: pulse(1)},
	{name: "pulse7d", version: 1, weight: 0.2, value: pulse(2)},
	{name: "pulse60d", version: 1, weight: 0.1, value: pulse(3)},
	{name: "engagers", version: 1, value: func(p *pair) float64 { return math.Log1p(float64(p.engagers) + p.earlierEngagers()) }},
	{name: "hot", version: 1, weight: 0.2, value: func(p *pair) float64 { return lift(p.hot(p.now), 10) }},
	{name: "hotShare", version: 1, value: func(p *pair) float64 { return min(1, p.hot(p.now)/p.model.boards.topHot) }},
	{name: "authorDraw", version: 1, weight: 0.1, value: authorDraw},
	{name: "untouched", version: 1, value: func(p *pair) float64 { return flag(p.engagers == 0) }},

	{name: "peers", version: 1, weight: 0.3, value: func(p *pair) float64 { return lift(p.backing.recent, 30) }},
	{name: "similar", version: 1, weight: 0.3, value: func(p *pair) float64 { return lift(p.backing.lasting, 30) }},
	{name: "similarNiche", version: 1, value: func(p *pair) float64 { return lift(p.backing.lasting/math.Sqrt(1+float64(p.engagers)), 30) }},
	{name: "interest", version: 1, weight: 3, value: func(p *pair) float64 { return p.labelMatch / math.Sqrt(float64(p.labelCount)) }},
	{name: "terms", version: 1, weight: 3, value: func(p *pair) float64 { return p.termMatch / math.Sqrt(float64(p.termCount)) }},
	{name: "author", version: 1, weight: 1.5, value: func(p *pair) float64 { return saturate(p.authorLiking, 5) }},
	{name: "sinceVisit", version: 1, weight: 0.5, value: func(p *pair) float64 { return p.sinceVisit(p.published) }},
	{name: "activeSinceVisit", version: 1, value: func(p *pair) float64 { return p.sinceVisit(max(p.published, p.active)) }},
	{name: "ageHabit", version: 1, weight: 0.05, value: func(p *pair) float64 { return p.logAge * (p.taste.habit - usualLogAge) }},
	{name: "crowdHabit", version: 1, value: func(p *pair) float64 { return lift(float64(p.engagers), 1) * (p.taste.crowd - usualLogCrowd) }},
	{name: "ageActivity", version: 1, value: func(p *pair) float64 { return p.logAge * (lift(p.taste.activity, 1) - usualLogActivity) }},
	{name: "ageAway", version: 1, value: func(p *pair) float64 { return p.logAge * p.away }},
	{name: "idleHabit", version: 1, value: func(p *pair) float64 { return p.logIdle * (p.taste.habit - usualLogAge) }},

	{name: "followed", version: 1, weight: 1, fixed: true, value: func(p *pair) float64 { return flag(p.follows(p.author)) }},
	{name: "chosen", version: 1, weight: 1, fixed: true, value: func(p *pair) float64 { return flag(p.chosen) }},
	{name: "source", version: 1, weight: 1, fixed: true, value: func(p *pair) float64 { return p.sources.bonus() }},
	{name: "quality", version: 1, weight: 2, fixed: true, fallback: 0.5, value: quality},
	{name: "completeness", version: 1, weight: 0.1, fixed: true, value: func(p *pair) float64 { return float64(p.completenessParts) / completenessWhole }},
	{name: "exploration", version: 1, weight: 0.1, fixed: true, value: func(p *pair) float64 { return p.novelty(p.post) }},
	{name: "aversion", version: 1, weight: -4, fixed: true, value: func(p *pair) float64 { return saturate(p.aversion, 15) }},
	{name: "risk", version: 1, weight: -5, fixed: true, value: risk},
	// Its value comes from the order that all the others give.
	{name: "repetition", version: 1, weight: -0.5, fixed: true, value: func(*pair) float64 { return 0 }},
}

const (
	featureCount = 38
	repetition   = featureCount - 1

	// These only centre the products of two features: a day in hours, a handful of engagers, two posts a week.
	usualLogAge, usualLogCrowd, usualLogActivity = 3, 2, 1

	minImpressions = 10
	// priorImpressions is how many average impressions a post's rates are smoothed with.
	priorImpressions = 20
)

// pair is a candidate and its viewer, with what several features need.
type pair struct {
	*build
	*post
	sources                                       sourceSet
	backing                                       backing
	age                                           feed.Time
	logAge, logIdle                               float64
	labelMatch, termMatch, authorLiking, aversion float64
	chosen                                        bool
}

type vector [featureCount]float32

// describe fills in a candidate's features.
func (b *build) describe(c *candidate) {
	p := &b.pair
	*p = pair{build: b, post: b.model.posts.at(c.post), sources: c.sources, backing: b.peers.posts.get(c.post)}
	p.age = b.now - p.published
	p.logAge = math.Log(1 + hours(p.age))
	p.logIdle = math.Log(1 + hours(b.now-max(p.published, p.active)))
	for entry := range b.model.postingsOf(p.post) {
		if l := b.taste.topics.find(entry.topic); l != nil {
			p.lean(l)
		}
	}
	c.unwelcome = p.aversion > 0 || p.reports > 0
	for k := range features {
		value := float32(features[k].value(p))
		if value-value != 0 { // NaN or infinite.
			value = float32(features[k].fallback)
			c.defaulted |= 1 << k
		}
		c.features[k] = value
	}
}

func (p *pair) lean(l *leaning) {
	against := max(0, l.aversion-l.liking)
	if l.showLess > 0 && l.streak == 0 {
		// Asking for less outranks whatever was liked before.
		against = l.aversion
	}
	switch {
	case l.kind.isLabel():
		p.labelMatch += l.affinity
		p.aversion += against
		p.chosen = p.chosen || l.chosen
	case l.kind == termTopic:
		p.termMatch += l.affinity
		p.aversion += against / maxTerms
	case l.kind == authorTopic:
		p.authorLiking = max(0, l.liking-l.aversion)
		p.aversion += against
	}
}

func (p *pair) sinceVisit(at feed.Time) float64 {
	if p.taste.lastVisit == 0 {
		return missing
	}
	return flag(at > p.taste.lastVisit)
}

func pulse(k int) func(*pair) float64 {
	return func(p *pair) float64 { return lift(p.pulse(k, p.now), 1) }
}

// engagementsSince is idleness on a clock that slows down at night: how much happened since the post's newest engager.
func engagementsSince(p *pair) float64 {
	return flag(p.lastTouch != none) * lift(float64(p.model.touches.size-p.lastTouch), 0.1)
}

// authorDraw is the usual audience of the author's other posts.
func authorDraw(p *pair) float64 {
	author := p.model.users.at(p.author)
	return lift(float64(max(0, author.engagers-p.engagers)/author.posts), 1)
}

// quality compares the post's smoothed rate of approval with the deployment's, so that an average post has 0.5.
func quality(p *pair) float64 {
	if p.impressions < minImpressions {
		return missing
	}
	usual := (p.model.approval + 1) / (p.model.impressions + priorImpressions)
	shown := float64(max(p.impressions, p.engagers)) + priorImpressions
	approval := (float64(p.approval) + usual*priorImpressions) / shown
	return approval / (approval + usual + 2*float64(p.rejections)/shown)
}

// risk is the smoothed share of the post's audience that reported it. It reaches a half at one in ten.
func risk(p *pair) float64 {
	return saturate(float64(p.reports/(max(p.impressions, p.engagers)+priorImpressions)), 0.1)
}

// novelty falls from 1 to 0 as a new post gets its share of impressions.
func (b *build) novelty(p *post) float64 {
	cfg := &b.cfg.Exploration
	if hours(b.now-p.published) > cfg.MaxAgeHours {
		return 0
	}
	return max(0, 1-float64(max(p.impressions, p.engagers))/float64(cfg.Impressions))
}

// lift is log(1 + scale·x).
func lift(x, scale float64) float64 {
	if x == 0 {
		return 0
	}
	return math.Log(1 + scale*x)
}

func saturate(x, half float64) float64 { return x / (x + half) }

func flag(set bool) float64 {
	if set {
		return 1
	}
	return 0
}
