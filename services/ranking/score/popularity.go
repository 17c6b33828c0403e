package score

import "twinfeed/services/ranking/model"

// The features of how popular a post is.
var (
	// Pulse15m is the log of the engagement, decayed at a half-life of 15 minutes. The next five differ in the half-life.
	Pulse15m = &Feature{Name: "pulse15m", Version: 1, value: decayedEngagement(model.QuarterHour)}
	Pulse1h  = &Feature{Name: "pulse1h", Version: 1, value: decayedEngagement(model.OneHour)}
	Pulse4h  = &Feature{Name: "pulse4h", Version: 1, Weight: 0.1, value: decayedEngagement(model.FourHours)}
	Pulse1d  = &Feature{Name: "pulse1d", Version: 1, Weight: 0.2, value: decayedEngagement(model.OneDay)}
	Pulse7d  = &Feature{Name: "pulse7d", Version: 1, Weight: 0.2, value: decayedEngagement(model.OneWeek)}
	Pulse60d = &Feature{Name: "pulse60d", Version: 1, Weight: 0.1, value: decayedEngagement(model.TwoMonths)}
	// Engagers is the log of the people who engaged.
	Engagers = &Feature{Name: "engagers", Version: 1, value: func(p *pair) float64 {
		return p.logEngagers
	}}
	// Untouched is 1 if nobody engaged.
	Untouched = &Feature{Name: "untouched", Version: 1, value: func(p *pair) float64 {
		return oneIf(p.post.Engagers == 0)
	}}
	// Hot is the log of the Hot score.
	Hot = &Feature{Name: "hot", Version: 1, Weight: 0.2, value: func(p *pair) float64 {
		return logScaled(p.hot, 10)
	}}
	// HotShare is the Hot score as a share of the highest.
	HotShare = &Feature{Name: "hotShare", Version: 1, value: hotShare}
	// AuthorDraw is the log of the usual audience of the author's other posts.
	AuthorDraw = &Feature{Name: "authorDraw", Version: 1, Weight: 0.1, value: authorDraw}
)

func decayedEngagement(h model.HalfLife) func(*pair) float64 {
	return func(p *pair) float64 { return logScaled(p.post.Engagement(h, p.Now), 1) }
}

func hotShare(p *pair) float64 {
	var highest float64
	if hottest := p.Model.TopLists().Hot; len(hottest) > 0 {
		highest = hottest[0].Score
	}
	return min(1, p.hot/highest)
}

func authorDraw(p *pair) float64 {
	author := p.Model.User(p.post.Author)
	return logScaled(float64(max(0, author.Engagers-p.post.Engagers)/author.Posts), 1)
}
