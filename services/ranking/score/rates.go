package score

import (
	"math"

	"twinfeed/services/ranking/model"
)

// The features of what came of a post's impressions. They are the same for all posts of an app that sends none.
var (
	// Rate is the log of the share of impressions that led to an engagement, against the usual share. The next two decay.
	Rate   = &Feature{Name: "rate", Version: 1, Weight: 1, value: rate(model.Ever)}
	Rate1d = &Feature{Name: "rate1d", Version: 1, value: rate(model.LastDay)}
	Rate1h = &Feature{Name: "rate1h", Version: 1, value: rate(model.LastHour)}
	// Shown is the log of the impressions. The next two decay.
	Shown   = &Feature{Name: "shown", Version: 1, value: shown(model.Ever)}
	Shown1d = &Feature{Name: "shown1d", Version: 1, value: shown(model.LastDay)}
	Shown1h = &Feature{Name: "shown1h", Version: 1, value: shown(model.LastHour)}
	// ApprovalRate is Rate for finishes and explicit actions.
	ApprovalRate = &Feature{Name: "approvalRate", Version: 1, value: func(p *pair) float64 {
		return p.logLift(p.post.Approval, p.usual.Approval)
	}}
	// RejectionRate is Rate for negative actions and quick swipes.
	RejectionRate = &Feature{Name: "rejectionRate", Version: 1, value: func(p *pair) float64 {
		return p.logLift(p.post.Rejections, p.usual.Rejections)
	}}
	// WatchRate is Rate for the time spent.
	WatchRate = &Feature{Name: "watchRate", Version: 1, value: func(p *pair) float64 {
		return p.logLift(p.post.Watched, p.usual.Watched)
	}}
	// Quality compares the post's smoothed rate of approval with the deployment's, so that an average post has 0.5.
	Quality = &Feature{Name: "quality", Version: 1, Weight: 2, fallback: 0.5, value: quality}
	// AuthorRate is Rate for the author's other posts.
	AuthorRate = &Feature{Name: "authorRate", Version: 1, value: authorRate}
	// LabelRate is Rate for the other posts with its labels.
	LabelRate = &Feature{Name: "labelRate", Version: 1, value: func(p *pair) float64 {
		return logScaled(p.labelLifts/max(1, float64(p.post.LabelCount)), 1)
	}}

	// LabelOutcomes is how much more than others the viewer engaged with the post's labels, when shown them.
	// The next three are for its terms, its author and its factors.
	LabelOutcomes  = &Feature{Name: "labelOutcomes", Version: 1, value: func(p *pair) float64 { return meanSurprise(p.onLabels) }}
	TermOutcomes   = &Feature{Name: "termOutcomes", Version: 1, value: func(p *pair) float64 { return meanSurprise(p.onTerms) }}
	AuthorOutcomes = &Feature{Name: "authorOutcomes", Version: 1, value: func(p *pair) float64 { return meanSurprise(p.onAuthor) }}
	FactorOutcomes = &Feature{Name: "factorOutcomes", Version: 1, value: func(p *pair) float64 {
		return p.towardFactors(&p.Profile.Outcomes.InFactors)
	}}
)

func rate(span model.Span) func(*pair) float64 {
	return func(p *pair) float64 {
		if p.post.Impressions == 0 {
			return 0
		}
		impressions, hits := p.post.Shown(span, p.Now)
		return math.Log(model.Lift(hits, impressions, p.usual.Hits))
	}
}

func shown(span model.Span) func(*pair) float64 {
	return func(p *pair) float64 {
		impressions, _ := p.post.Shown(span, p.Now)
		return logScaled(impressions, 1)
	}
}

func (p *pair) logLift(count float32, usual float64) float64 {
	if p.post.Impressions == 0 {
		return 0
	}
	return math.Log(model.Lift(float64(count), float64(p.post.Reach()), usual))
}

func quality(p *pair) float64 {
	const minImpressions = 10
	if p.post.Impressions < minImpressions {
		return missing
	}
	usual := p.usual.Approval
	shown := float64(p.post.Reach()) + priorImpressions
	approval := (float64(p.post.Approval) + usual*priorImpressions) / shown
	return approval / (approval + usual + 2*float64(p.post.Rejections)/shown)
}

func authorRate(p *pair) float64 {
	author := p.Model.User(p.post.Author)
	if author.Impressions <= p.post.Impressions {
		return 0
	}
	return math.Log(model.Lift(float64(author.Hits-p.post.Hits), float64(author.Impressions-p.post.Impressions), p.usual.Hits))
}

func meanSurprise(s model.Surprise) float64 {
	const smoothing = 5
	return s.Sum / (s.Impressions + smoothing)
}
