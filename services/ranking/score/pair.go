package score

import (
	"math"

	"twinfeed/feed"
	"twinfeed/services/ranking/model"
	"twinfeed/services/ranking/recall"
)

// pair is a candidate and its viewer, with what several features need.
type pair struct {
	*recall.Search
	// logAway is of the hours since the viewer's last visit.
	logAway float64
	// usual has the deployment's rates for each impression.
	usual     model.Totals
	embedding model.Embedding
	pairPost
}

// pairPost is the part that each candidate sets anew.
type pairPost struct {
	post        *model.Post
	sourceBonus float64
	votes       model.Votes
	// factors is nil for a post that has none.
	factors       *model.Vector
	factorsLength float64
	age           feed.Time
	hot           float64
	// logAge and logIdle are of the hours since the post was published, and since it was last engaged with.
	logAge, logIdle, logEngagers float64
	// These sum the viewer's preferences for the post's attributes, and the next their outcomes.
	labelAffinity, termAffinity, authorLiking, aversion, swipes float64
	onLabels, onTerms, onAuthor                                 model.Surprise
	// labelLifts sums how far each label's other posts are above the usual rate.
	labelLifts float64
	chosen     bool
}

func (p *pair) setViewer(s *recall.Search) {
	totals := s.Model.Totals()
	p.Search, p.logAway = s, missing
	p.usual = model.Totals{
		Hits: totals.Usual(totals.Hits), Approval: totals.Usual(totals.Approval),
		Rejections: totals.Usual(totals.Rejections), Watched: totals.Usual(totals.Watched),
	}
	if s.Profile.LastVisit != 0 {
		p.logAway = math.Log1p(model.Hours(s.Now - s.Profile.LastVisit))
	}
}

func (p *pair) setCandidate(c *recall.Candidate) {
	p.setPost(c.Post, p.Model.Post(c.Post))
	p.sourceBonus = c.Bonus
	p.embedding.Load(p.Model, p.post)
	for posting := range p.Model.PostingsOf(p.post) {
		p.addAttribute(posting)
	}
}

func (p *pair) setOutsider(o *model.Outsider) {
	p.setPost(o.Row, &o.Post)
	p.embedding.LoadSketch(p.Model, o.Sketch)
	for i := range o.Postings {
		p.addAttribute(&o.Postings[i])
	}
}

func (p *pair) setPost(row model.Ref, post *model.Post) {
	p.pairPost = pairPost{post: post, votes: p.Peers.Votes.Get(row), age: p.Now - post.Published, hot: post.Hot(p.Now)}
	p.logAge = math.Log(1 + model.Hours(p.age))
	p.logIdle = math.Log(1 + model.Hours(p.Now-p.lastActive()))
	p.logEngagers = logScaled(post.AllEngagers(), 1)
	if factors := p.Model.FactorsOf(row); factors != nil && post.Engagers >= p.LeastEngagers() {
		p.factors, p.factorsLength = factors, factors.Length()+1e-9
	}
}

func (p *pair) lastActive() feed.Time { return max(p.post.Published, p.post.Active) }

func (p *pair) addAttribute(posting *model.Posting) {
	if pref := p.Profile.Preferences.Find(posting.Attribute); pref != nil {
		p.addPreference(pref)
	}
	if posting.Kind.IsLabel() && p.Model.Totals().Impressions > 0 {
		impressions, hits := p.Model.ShownWith(posting.Attribute)
		p.labelLifts += model.Lift(max(0, hits-float64(p.post.Hits)), max(0, impressions-float64(p.post.Impressions)), p.usual.Hits) - 1
	}
	found := p.Profile.Outcomes.ByAttribute.Find(posting.Attribute)
	if found == nil {
		return
	}
	sum := &p.onLabels
	if posting.Kind == model.Term {
		sum = &p.onTerms
	}
	if posting.Kind == model.Author {
		sum = &p.onAuthor
	}
	sum.Sum += found.Sum
	sum.Impressions += found.Impressions
}

func (p *pair) addPreference(pref *model.Preference) {
	against := max(0, pref.Aversion-pref.Liking)
	if pref.ShowLess > 0 && pref.Streak == 0 {
		// Asking for less outranks whatever was liked before.
		against = pref.Aversion
	}
	share := 1.0
	switch {
	case pref.Kind.IsLabel():
		p.labelAffinity += pref.Affinity
		p.chosen = p.chosen || pref.Chosen
	case pref.Kind == model.Term:
		p.termAffinity += pref.Affinity
		share = 1.0 / model.MaxTerms
	case pref.Kind == model.Author:
		p.authorLiking = max(0, pref.Liking-pref.Aversion)
	default:
		return
	}
	stated := min(against, pref.Aversion-pref.Swipes)
	p.aversion += share * stated
	p.swipes += share * (against - stated)
}
