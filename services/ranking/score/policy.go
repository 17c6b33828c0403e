package score

// The features whose weights are fixed.
var (
	// Followed is 1 for a followed author.
	Followed = &Feature{Name: "followed", Version: 1, Weight: 1, Fixed: true, value: func(p *pair) float64 {
		return oneIf(p.Follows(p.post.Author))
	}}
	// Chosen is 1 for a label that the viewer named as an interest.
	Chosen = &Feature{Name: "chosen", Version: 1, Weight: 1, Fixed: true, value: func(p *pair) float64 {
		return oneIf(p.chosen)
	}}
	// Source is the highest bonus of the sources that found the post.
	Source = &Feature{Name: "source", Version: 1, Weight: 1, Fixed: true, value: func(p *pair) float64 {
		return p.sourceBonus
	}}
	// Completeness is a quarter each for text, a longer text, a label and media.
	Completeness = &Feature{Name: "completeness", Version: 1, Weight: 0.1, Fixed: true, value: func(p *pair) float64 {
		return p.post.Completeness()
	}}
	// Exploration falls from 1 to 0 as a new post gets its share of impressions.
	Exploration = &Feature{Name: "exploration", Version: 1, Weight: 0.1, Fixed: true, value: func(p *pair) float64 {
		return p.Exploration.Novelty(p.post, p.Now)
	}}
	// Aversion is how much the viewer's negative actions count against the post's attributes, from 0 to 1.
	Aversion = &Feature{Name: "aversion", Version: 1, Weight: -4, Fixed: true, value: func(p *pair) float64 {
		return saturate(p.aversion, halfAversion)
	}}
	// Risk is the smoothed share of the post's audience that reported it. It reaches a half at one in ten.
	Risk = &Feature{Name: "risk", Version: 1, Weight: -5, Fixed: true, value: func(p *pair) float64 {
		return saturate(float64(p.post.Reports/(p.post.Reach()+priorImpressions)), 0.1)
	}}
	// Repetition rises with the author's posts that score higher. Scorer.Order sets it, once the others have given an order.
	Repetition = &Feature{Name: "repetition", Version: 1, Weight: -0.5, Fixed: true, value: func(*pair) float64 { return 0 }}
)

const (
	// halfAversion is the weight of the actions that give half of the full aversion: one showLess.
	halfAversion = 15
	// priorImpressions is how many average impressions a post's rates are smoothed with.
	priorImpressions = 20
)
