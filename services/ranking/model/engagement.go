package model

import (
	"math/bits"

	"twinfeed/feed"
)

// HalfLife picks one of the rates at which a post's engagement is decayed.
type HalfLife int

// The half-lives.
const (
	QuarterHour HalfLife = iota
	OneHour
	FourHours
	OneDay
	OneWeek
	TwoMonths
)

var halfLives = [...]feed.Time{
	QuarterHour: 15 * feed.Minute, OneHour: feed.Hour, FourHours: 4 * feed.Hour, OneDay: feed.Day, OneWeek: 7 * feed.Day, TwoMonths: 60 * feed.Day,
}

// furtherAction is what each action after a user's first adds to a post's decayed engagement.
const furtherAction = 0.5

var (
	// The model keeps to the default formula, so that learned weights stay valid when an operator tunes Hot.
	hotFormula = feed.DefaultHotFormula
	hotPoints  = map[Actions]float32{
		Viewed: float32(hotFormula.Weights.View), Liked: float32(hotFormula.Weights.Like), Commented: float32(hotFormula.Weights.Comment),
		Collected: float32(hotFormula.Weights.Collect), Completed: float32(hotFormula.Weights.Complete),
	}
)

// Engagement sums the engagement with the post, each action decayed by its age.
func (p *Post) Engagement(h HalfLife, now feed.Time) float64 {
	if p.decayed[h] == 0 {
		return 0
	}
	return float64(p.decayed[h]) * Decay(now-p.Active, halfLives[h])
}

// Hot is the post's score by the default Hot formula, at any age.
func (p *Post) Hot(now feed.Time) float64 {
	if p.hotPoints() == 0 {
		return 0
	}
	return p.hotPoints() / p.hotDecay(now)
}

func (p *Post) hotPoints() float64 { return float64(p.points + p.basePoints) }

func (p *Post) hotDecay(now feed.Time) float64 {
	return hotFormula.Score(feed.Engagement{}, now-p.Published).Decay
}

// AllEngagers adds to Engagers an estimate of the people behind baseCounts.
func (p *Post) AllEngagers() float64 { return float64(p.Engagers) + p.baseEngagers() }

func (p *Post) baseEngagers() float64 { return float64(p.basePoints) / hotFormula.Weights.Like }

// Reach is how many people met the post. Engagers stand in where an app sends no impressions.
func (p *Post) Reach() float32 { return max(p.Impressions, p.Engagers) }

// lasting is the engagement at the longest half-life, with baseCounts dated at the post's publication.
func (p *Post) lasting(now feed.Time) float64 {
	lasting := p.Engagement(TwoMonths, now)
	if p.basePoints > 0 {
		lasting += p.baseEngagers() * Decay(now-p.Published, halfLives[TwoMonths])
	}
	return lasting
}

// weightOf is low for a guest, because anyone with many addresses is many guests.
func weightOf(userID string) float32 {
	if IsGuest(userID) {
		return 0.2
	}
	return 1
}

// count adds an action to its post's totals.
func (m *Model) count(id Ref, action Actions, e *feed.Event) {
	in := m.interactions.at(id)
	p, weight := m.Post(in.Post), weightOf(e.UserID)
	before := in.Counted
	in.Counted |= action
	in.countedInVisit |= action
	p.points += weight * hotPoints[action]
	addOutcome(p, &p.Rejections, &m.totals.Rejections, weight*(in.Counted.rejection()-before.rejection()))
	addOutcome(p, &p.Approval, &m.totals.Approval, weight*(in.Counted.approval()-before.approval()))
	switch {
	case action == Reported:
		p.Reports += weight
	case action&Positive == 0:
	case before&Positive != 0:
		p.addEngagement(e.At, weight*furtherAction)
	default:
		p.addEngagement(e.At, weight)
		m.addEngagers(p, weight)
		if !IsGuest(e.UserID) {
			in.olderOfPost = p.lastEngager
			p.lastEngager = id
			m.factors.foldIn(in.user, in.Post)
		}
	}
}

// uncount removes an interaction's part in its post's totals.
func (m *Model) uncount(in *Interaction) {
	p := m.Post(in.Post)
	if in.Counted&Positive != 0 {
		further := bits.OnesCount16(uint16(in.Counted&Positive)) - 1
		m.addEngagers(p, -1)
		p.addEngagement(in.At(), -1-furtherAction*float32(further))
	}
	for action := Viewed; action <= WantedMore; action <<= 1 {
		p.points = max(0, p.points-hotPoints[action&in.Counted&in.Actions])
	}
	addOutcome(p, &p.Approval, &m.totals.Approval, -in.Counted.approval())
	in.Counted = 0
}

func (m *Model) addEngagers(p *Post, change float32) {
	p.Engagers += change
	if p.Author != None {
		m.User(p.Author).Engagers += change
	}
}

// addEngagement adds to the decayed sums. A negative weight takes an engagement back.
func (p *Post) addEngagement(at feed.Time, weight float32) {
	if p.Active == 0 {
		p.Active = at
	}
	for h, halfLife := range halfLives {
		if at >= p.Active {
			p.decayed[h] = max(0, p.decayed[h]*float32(Decay(at-p.Active, halfLife))+weight)
		} else {
			p.decayed[h] = max(0, p.decayed[h]+weight*float32(Decay(p.Active-at, halfLife)))
		}
	}
	p.Active = max(p.Active, at)
}
