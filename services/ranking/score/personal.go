package score

import (
	"math"

	"twinfeed/feed"
)

// The features of how a post suits this viewer.
var (
	// Interest is the cosine of the post's labels and the profile's.
	Interest = &Feature{Name: "interest", Version: 1, Weight: 3, value: func(p *pair) float64 {
		return p.labelAffinity / math.Sqrt(float64(p.post.LabelCount))
	}}
	// Terms is the cosine of the post's terms and the profile's.
	Terms = &Feature{Name: "terms", Version: 1, Weight: 3, value: func(p *pair) float64 {
		return p.termAffinity / math.Sqrt(float64(p.post.TermCount))
	}}
	// Author is how much the viewer likes the author, from 0 to 1.
	Author = &Feature{Name: "author", Version: 1, Weight: 1.5, value: func(p *pair) float64 {
		return saturate(p.authorLiking, 5)
	}}
	// Swiped is how much the viewer's quick swipes count against the post's attributes, from 0 to 1.
	Swiped = &Feature{Name: "swiped", Version: 1, Weight: -4, value: func(p *pair) float64 {
		return saturate(p.swipes, halfAversion)
	}}
	// SinceVisit is 1 for a post that was published since the viewer's last visit.
	SinceVisit = &Feature{Name: "sinceVisit", Version: 1, Weight: 0.5, value: func(p *pair) float64 {
		return p.afterLastVisit(p.post.Published)
	}}
	// ActiveSinceVisit is 1 for one that was published or engaged with since.
	ActiveSinceVisit = &Feature{Name: "activeSinceVisit", Version: 1, value: func(p *pair) float64 {
		return p.afterLastVisit(p.lastActive())
	}}
	// AgeHabit lets age cost less for a viewer who usually engages with old posts.
	AgeHabit = &Feature{Name: "ageHabit", Version: 1, Weight: 0.05, value: func(p *pair) float64 {
		return p.logAge * (p.Profile.LogAge.Value() - typicalLogHours)
	}}
	// IdleHabit does the same for idleness.
	IdleHabit = &Feature{Name: "idleHabit", Version: 1, value: func(p *pair) float64 {
		return p.logIdle * (p.Profile.LogAge.Value() - typicalLogHours)
	}}
	// CrowdHabit lets popularity count more for a viewer who usually engages with popular posts.
	CrowdHabit = &Feature{Name: "crowdHabit", Version: 1, value: func(p *pair) float64 {
		return logScaled(float64(p.post.Engagers), 1) * (p.Profile.LogEngagers.Value() - typicalLogEngagers)
	}}
	// AgeActivity lets the cost of age depend on how active the viewer is.
	AgeActivity = &Feature{Name: "ageActivity", Version: 1, value: func(p *pair) float64 {
		return p.logAge * (logScaled(p.Profile.Activity, 1) - typicalLogActivity)
	}}
	// AgeAway lets it depend on how long they were away.
	AgeAway = &Feature{Name: "ageAway", Version: 1, value: func(p *pair) float64 {
		return p.logAge * (p.logAway - typicalLogHours)
	}}
)

// These only centre the products of two values: about a day, a handful of engagers, and two posts a week.
const typicalLogHours, typicalLogEngagers, typicalLogActivity = 3, 2, 1

func (p *pair) afterLastVisit(at feed.Time) float64 {
	if p.Profile.LastVisit == 0 {
		return missing
	}
	return oneIf(at > p.Profile.LastVisit)
}
