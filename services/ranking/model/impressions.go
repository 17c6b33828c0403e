package model

import (
	"iter"
	"math"

	"twinfeed/feed"
)

// Span picks how far back a post's impressions are counted.
type Span int

// The spans. The first two decay at that half-life.
const (
	LastHour Span = iota
	LastDay
	Ever
)

const (
	// priorImpressions is how many average impressions a rate is smoothed with.
	priorImpressions = 15
	// modelBytesPerImpression sizes the log of impressions, to about a tenth of the model.
	modelBytesPerImpression = 128
)

var spanHalfLives = [Ever]feed.Time{LastHour: feed.Hour, LastDay: feed.Day}

// exposure counts a post's recent impressions, and the hits among them: those whose user engaged with it.
type exposure struct {
	at                feed.Time
	impressions, hits [Ever]float32
}

func (x *exposure) add(at feed.Time, impressions, hits float32) {
	for span, halfLife := range spanHalfLives {
		kept, added := float32(Decay(at-x.at, halfLife)), float32(Decay(x.at-at, halfLife))
		x.impressions[span] = kept*x.impressions[span] + added*impressions
		x.hits[span] = kept*x.hits[span] + added*hits
	}
	x.at = max(x.at, at)
}

// Shown gives the post's impressions in a span, and the hits among them.
func (p *Post) Shown(span Span, now feed.Time) (impressions, hits float64) {
	if span == Ever || p.Impressions == 0 {
		return float64(p.Impressions), float64(p.Hits)
	}
	left := Decay(now-p.recently.at, spanHalfLives[span])
	return left * float64(p.recently.impressions[span]), left * float64(p.recently.hits[span])
}

// ShownWith is Shown, Ever, for all posts with a label.
func (m *Model) ShownWith(label Ref) (impressions, hits float64) {
	a := m.attributes.at(label)
	return float64(a.impressions), float64(a.hits)
}

// Totals are sums over the posts that have impressions.
type Totals struct{ Impressions, Hits, Approval, Rejections, Watched float64 }

// Totals are all zero for an app that sends no impressions.
func (m *Model) Totals() *Totals { return &m.totals }

// Usual is a total for each impression. It is never zero.
func (t *Totals) Usual(total float64) float64 {
	return (total + 1) / (t.Impressions + priorImpressions)
}

// Lift compares a smoothed rate for each impression with the usual one. It is 1 without impressions.
func Lift(count, impressions, usual float64) float64 {
	return (count/usual + priorImpressions) / (impressions + priorImpressions)
}

// impression is an entry of the log. Entries are numbered from 1, and older names the same user's one before.
type impression struct {
	post  Ref
	older uint32
}

// impressionLog holds the latest impressions of all users, and writes over the oldest. So its size does not depend on how
// many an app sends.
type impressionLog struct {
	entries table[impression]
	last    uint32
	// marks has a short hash of each recent pair of a user and a post. A later pair may take its place.
	marks []uint32
}

func (l *impressionLog) bytes() int64 { return l.entries.bytes() + 4*int64(len(l.marks)) }

func (l *impressionLog) markOf(user, post Ref) (place *uint32, mark uint32) {
	const odd = 0x9e3779b97f4a7c15
	hash := (uint64(user)<<32 | uint64(post)) * odd
	hash = (hash ^ hash>>29) * odd
	return &l.marks[(hash>>32)*uint64(len(l.marks))>>32], uint32(hash) | 1
}

func (l *impressionLog) has(user, post Ref) bool {
	if l.marks == nil {
		return false
	}
	place, mark := l.markOf(user, post)
	return *place == mark
}

func (l *impressionLog) at(number uint32) *impression {
	return l.entries.at(Ref((number - 1) % uint32(len(l.marks))))
}

// ImpressionsOf yields up to limit of the posts that a user was shown, latest first.
func (m *Model) ImpressionsOf(user Ref, limit int) iter.Seq[Ref] {
	return func(yield func(Ref) bool) {
		log := &m.shown
		for number := m.User(user).lastImpression; number != 0 && log.last-number < uint32(len(log.marks)) && limit > 0; limit-- {
			entry := log.at(number)
			if !yield(entry.post) {
				return
			}
			number = entry.older
		}
	}
}

// WasShown reports whether a user had an impression of a post. It may miss one that lies far back.
func (m *Model) WasShown(user, post Ref) bool { return m.shown.has(user, post) }

// addImpression counts a user's impressions of a post once, or one user could talk any post's rates down.
func (m *Model) addImpression(user, post Ref, e *feed.Event) {
	p, log := m.Post(post), &m.shown
	if p.Author == None || p.Author == user || e.Throttled || log.has(user, post) {
		return
	}
	if log.marks == nil {
		const most = 1 << 24
		log.marks = make([]uint32, min(most, m.limit/modelBytesPerImpression))
	}
	place, mark := log.markOf(user, post)
	*place = mark
	if u := m.User(user); !IsGuest(e.UserID) && log.last < math.MaxUint32 {
		log.last++
		if int(log.last) <= len(log.marks) {
			log.entries.add(impression{})
		}
		*log.at(log.last) = impression{post, u.lastImpression}
		u.lastImpression = log.last
	}
	if p.Impressions == 0 {
		m.totals.Approval += float64(p.Approval)
		m.totals.Rejections += float64(p.Rejections)
		m.totals.Watched += float64(p.Watched)
	}
	weight := weightOf(e.UserID)
	var hits float32
	if m.interactions.at(m.FindInteraction(user, post)).Counted&Hit != 0 {
		hits = weight
	}
	m.expose(p, e.At, weight, hits)
}

// addHit and addImpression pair a hit with its impression, whichever comes second.
func (m *Model) addHit(in *Interaction, e *feed.Event) {
	if in.Counted&Hit == 0 && m.WasShown(in.user, in.Post) {
		m.expose(m.Post(in.Post), e.At, 0, weightOf(e.UserID))
	}
	in.Counted |= Hit
}

func (m *Model) expose(p *Post, at feed.Time, impressions, hits float32) {
	p.recently.add(at, impressions, hits)
	p.Impressions += impressions
	p.Hits += hits
	author := m.User(p.Author)
	author.Impressions += impressions
	author.Hits += hits
	for posting := range m.PostingsOf(p) {
		if posting.Kind.IsLabel() {
			label := m.attributes.at(posting.Attribute)
			label.impressions += impressions
			label.hits += hits
		}
	}
	m.totals.Impressions += float64(impressions)
	m.totals.Hits += float64(hits)
}

// addOutcome adds to one of a post's sums, and to the total of that sum.
func addOutcome(p *Post, sum *float32, total *float64, change float32) {
	*sum += change
	if p.Impressions > 0 {
		*total += float64(change)
	}
}
