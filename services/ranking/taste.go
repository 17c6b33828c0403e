package ranking

import (
	"math"
	"slices"

	"twinfeed/feed"
)

const (
	profileTouches = 200
	ownPosts       = 10
	// chosenWeight is what a chosen interest adds to a profile: as much as two likes.
	chosenWeight = 10
)

// leaning is where a viewer stands with a topic.
type leaning struct {
	liking, aversion float64
	// affinity is the liking times the topic's rarity, over the length of the profile of its kind.
	affinity float64
	// streak counts the latest likes that came after any showLess.
	streak, showLess int32
	// streakSpan is how many of the latest likes it took to make the streak.
	streakSpan     int32
	kind           topicKind
	chosen, joined bool
}

// taste is a viewer's profile. It is summed from their latest touches for each build, so it is never out of date.
type taste struct {
	topics tally[leaning]
	// seeds are the posts that the viewer approved of, latest first, each with its weight.
	seeds     []scored
	lastVisit feed.Time
	// habit is the mean log age in hours of the seeds when the viewer engaged with them, and crowd their mean log engagers.
	habit, crowd float64
	// activity counts the seeds, halving each week.
	activity float64
}

func (w *ActionWeights) weigh(t *touch) (liking, aversion float64) {
	for bit, weight := range [...]float64{w.View, w.Curiosity, w.Complete, w.Like, w.Collect, w.Comment, w.Share, w.Follow, w.ShowMore} {
		liking += weight * float64(t.standing>>bit&1)
	}
	for bit, weight := range [...]float64{w.QuickSwipe, w.Dislike, w.Report, w.ShowLess} {
		if t.standing&(swiped<<bit) != 0 {
			aversion += weight
		}
	}
	switch {
	case t.standing&deliberate != 0 && t.standing&negative == 0:
		aversion = 0
	case t.standing&^positive != 0:
		return 0, aversion
	}
	return liking + w.Dwell*float64(t.dwell)/fullDwell, aversion
}

func days(n float64) feed.Time { return feed.Time(n * float64(feed.Day)) }

func (t *taste) sum(m *Model, viewer ref, v *Viewer, cfg *Config, now feed.Time) {
	t.topics.reset()
	t.seeds, t.lastVisit = t.seeds[:0], 0
	t.addTouches(m, viewer, cfg, now)
	t.addOwnPosts(m, viewer, cfg, now)
	for _, interest := range v.Interests {
		for _, kind := range []topicKind{tagTopic, categoryTopic} {
			if topic := m.findTopic(kind, interest); topic != none {
				l := t.topics.at(topic)
				l.kind, l.chosen, l.liking = kind, true, l.liking+chosenWeight
			}
		}
	}
	for _, community := range v.Communities {
		if topic := m.findTopic(communityTopic, community); topic != none {
			t.topics.at(topic).joined = true
		}
	}
	t.normalise(m)
}

func (t *taste) addTouches(m *Model, viewer ref, cfg *Config, now feed.Time) {
	var ages, crowds, aged float64
	t.activity = 0
	likes := 0
	for touch := range m.latestOf(viewer, profileTouches) {
		t.lastVisit = max(t.lastVisit, touch.at())
		p, elapsed := m.posts.at(touch.post), now-touch.at()
		liking, aversion := cfg.Actions.weigh(touch)
		fade := decay(elapsed, days(cfg.Taste.HalfLifeDays))
		var showLess int32
		switch {
		case touch.standing&wantedLess == 0:
			aversion *= fade
		case elapsed < days(cfg.Taste.ShowLessDays):
			showLess = 1
		default:
			aversion = 0
		}
		inStreak := touch.approves() && touch.standing&(liked|wantedMore) != 0 && likes < 2*cfg.Taste.StreakLikes && fade >= 0.5
		if inStreak {
			likes++
		}
		// Old actions keep a little weight, so that someone who returns after a year still has a profile.
		liking *= max(fade, 0.1)
		if liking > 0 && p.author != none {
			t.seeds = append(t.seeds, scored{touch.post, liking})
			ages, aged = ages+math.Log1p(hours(touch.at()-p.published)), aged+1
			crowds += math.Log1p(float64(p.engagers))
			t.activity += decay(elapsed, 7*feed.Day)
		}
		for entry := range m.postingsOf(p) {
			l := t.topics.at(entry.topic)
			l.kind, l.liking, l.aversion = entry.kind, l.liking+liking, l.aversion+aversion
			if l.showLess += showLess; l.showLess == 0 && inStreak && int(l.streak) < cfg.Taste.StreakLikes {
				l.streak, l.streakSpan = l.streak+1, int32(likes)
			}
		}
	}
	t.habit, t.crowd = ages/aged, crowds/aged
}

// addOwnPosts takes writing about something as an interest in it.
func (t *taste) addOwnPosts(m *Model, viewer ref, cfg *Config, now feed.Time) {
	left := ownPosts
	for i := range m.newestOn(m.users.at(viewer).topic) {
		if left--; left < 0 {
			break
		}
		p := m.posts.at(i)
		t.lastVisit = max(t.lastVisit, p.published)
		liking := cfg.Actions.Comment * decay(now-p.published, days(cfg.Taste.HalfLifeDays))
		for entry := range m.postingsOf(p) {
			if entry.kind != authorTopic {
				l := t.topics.at(entry.topic)
				l.kind, l.liking = entry.kind, l.liking+liking
			}
		}
	}
}

func (t *taste) normalise(m *Model) {
	// The lengths start above zero, so that one glance does not make a sure profile.
	const doubt = 25
	labels, terms := float64(doubt), float64(doubt)
	for i := range t.topics.values {
		l := &t.topics.values[i]
		net := l.liking - l.aversion
		if net <= 0 || !l.kind.isLabel() && l.kind != termTopic {
			continue
		}
		rarity := m.rarity(t.topics.keys[i])
		if l.kind == termTopic {
			net = math.Sqrt(net)
			terms += net * net * rarity * rarity
		} else {
			labels += net * net * rarity * rarity
		}
		l.affinity = net * rarity
	}
	labels, terms = math.Sqrt(labels), math.Sqrt(terms)
	for i := range t.topics.values {
		if l := &t.topics.values[i]; l.kind == termTopic {
			l.affinity /= terms
		} else {
			l.affinity /= labels
		}
	}
}

// strongest lists the topics of some kinds that the viewer likes most.
func (t *taste) strongest(n int, kinds ...topicKind) []scored {
	return t.topics.best(n, func(l *leaning) float64 {
		switch {
		case !slices.Contains(kinds, l.kind):
			return 0
		case l.kind == authorTopic:
			return l.liking - l.aversion
		default:
			return l.affinity
		}
	})
}

// Profile shows a user's taste.
type Profile struct {
	Tags       []Interest `json:"tags"`
	Categories []Interest `json:"categories"`
	Terms      []Interest `json:"terms"`
	Authors    []Interest `json:"authors"`
	// Avoided holds the tags and categories that the user's actions count against.
	Avoided []Interest `json:"avoided"`
	// Posts is the number of posts that the model knows the user to have acted on.
	Posts int `json:"posts"`
}

// Interest is one entry of a profile. Weights compare within a list.
type Interest struct {
	Name   string  `json:"name"`
	Weight float64 `json:"weight"`
}

// Profile sums up what a user did.
func (m *Model) Profile(userID string, cfg *Config, now feed.Time) Profile {
	const shown = 10
	var t taste
	viewer := m.users.find(userID)
	t.sum(m, viewer, &Viewer{}, cfg, now)
	spell := func(topics []scored) []Interest {
		interests := make([]Interest, len(topics))
		for i, topic := range topics {
			interests[i] = Interest{m.label(topic.row), topic.score}
		}
		return interests
	}
	return Profile{
		Tags: spell(t.strongest(shown, tagTopic)), Categories: spell(t.strongest(shown, categoryTopic)),
		Terms: spell(t.strongest(shown, termTopic)), Authors: spell(t.strongest(shown, authorTopic)),
		Avoided: spell(t.topics.best(shown, func(l *leaning) float64 {
			if !l.kind.isLabel() {
				return 0
			}
			return l.aversion - l.liking
		})),
		Posts: int(m.users.at(viewer).touches),
	}
}
