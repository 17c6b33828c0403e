package model

import "math"

// profileImpressions is how many of a viewer's latest impressions their outcomes are summed from.
const profileImpressions = 100

// Surprise compares a viewer with everyone else, on the posts of some sort that they were shown.
type Surprise struct {
	// Sum adds up whether they engaged, less the chance that anyone would have.
	Sum         float64
	Impressions float64
}

// Outcomes is what a viewer did with what they were shown. Unlike their preferences, it knows what they passed over.
type Outcomes struct {
	// ByAttribute has the tags, categories, terms and authors.
	ByAttribute RowMap[Surprise]
	// InFactors points toward what they engaged with, and away from what they passed over.
	InFactors Vector
	posts     []Scored
}

func (o *Outcomes) sum(m *Model, user Ref, leastEngagers float32) {
	o.ByAttribute.Reset()
	o.InFactors, o.posts = Vector{}, o.posts[:0]
	usual := m.totals.Usual(m.totals.Hits)
	var total float64
	for post := range m.ImpressionsOf(user, profileImpressions) {
		p := m.Post(post)
		surprise := -usual * Lift(float64(p.Hits), float64(p.Impressions), usual)
		if in := m.interactions.at(m.FindInteraction(user, post)); in.Counted&Hit != 0 && in.Approves() {
			surprise++
		}
		o.posts = append(o.posts, Scored{post, surprise})
		total += surprise
	}
	// That they engage with more or less of everything says nothing about their taste.
	const smoothing = 5
	count := float64(len(o.posts))
	habit := total / (count + smoothing)
	for _, shown := range o.posts {
		p, surprise := m.Post(shown.Row), shown.Score-habit
		for posting := range m.PostingsOf(p) {
			if posting.Kind.IsLabelOrAuthor() || posting.Kind == Term {
				sum := o.ByAttribute.At(posting.Attribute)
				sum.Sum += surprise
				sum.Impressions++
			}
		}
		if v := m.FactorsOf(shown.Row); v != nil && p.Engagers >= leastEngagers {
			o.InFactors.Add(surprise/(v.Length()+1e-9)/math.Sqrt(count+2*smoothing), v)
		}
	}
}
