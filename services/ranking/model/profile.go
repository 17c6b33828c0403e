package model

import (
	"iter"
	"math"
	"slices"

	"twinfeed/feed"
)

const (
	// ProfileInteractions is how many of a user's latest interactions their profile is summed from.
	ProfileInteractions = 200
	profileOwnPosts     = 10
	// chosenWeight is what a chosen interest adds to a profile: as much as two likes.
	chosenWeight = 10
)

// Preference is what a viewer's actions say of one attribute.
type Preference struct {
	// Liking and Aversion sum the weights of the actions for and against it. Swipes is the part of Aversion from quick swipes.
	Liking, Aversion, Swipes float64
	// Affinity is, for a label or a term, its entry in the viewer's TF-IDF vector of labels or of terms.
	Affinity float64
	// Streak counts the viewer's latest likes that have the attribute and came after any showLess on it.
	Streak int32
	// ShowLess counts the showLess events that still hold.
	ShowLess int32
	// streakSpan is how many of the latest likes it took to make the streak.
	streakSpan int32
	// inSession is Streak for the last few deliberate actions within the hour.
	inSession int32
	Kind      Kind
	// Chosen is for an interest that the viewer named, and Joined for a community of theirs.
	Chosen, Joined bool
}

// Profile is a viewer's taste. It is summed from their latest interactions for each build, so it is never out of date.
type Profile struct {
	// Preferences is by attribute.
	Preferences RowMap[Preference]
	// Seeds are the posts that the viewer approved of, latest first, each with its weight.
	Seeds []Scored
	Habits
	Factors    FactorTaste
	Embeddings EmbeddingTaste
	Outcomes   Outcomes

	taste *TasteConfig
	// likes and deliberate count the actions so far that could make a streak, and a session.
	likes, deliberate int
}

// Habits say how a viewer engages, whatever with.
type Habits struct {
	// LastVisit is when the viewer last acted or published, or zero.
	LastVisit feed.Time
	// Activity counts the posts that they approved of, halving each week. Evidence sums the weights of those actions.
	Activity, Evidence float64
	// LogAge is of the hours that the posts were old at the time, and LogEngagers of their audiences.
	LogAge, LogEngagers Mean
}

// Mean is a mean in the making.
type Mean struct{ Sum, Count float64 }

// Add takes in a value.
func (m *Mean) Add(value float64) { m.Sum, m.Count = m.Sum+value, m.Count+1 }

// Value is NaN without any.
func (m Mean) Value() float64 { return m.Sum / m.Count }

// ProfileRequest says whose profile to sum, and how.
type ProfileRequest struct {
	User                   Ref
	Interests, Communities []string
	// LongTerm, if set, has what the user did before the model's window.
	LongTerm *LongTerm
	// Like, if set, is a post that counts as liked just now.
	Like    *Outsider
	Actions *ActionWeights
	Taste   *TasteConfig
	Now     feed.Time
	// LeastEngagers is the audience below which a post's factors are left out, since they would tell of single users.
	LeastEngagers float32
}

// Sum replaces the profile, and reuses its memory.
func (p *Profile) Sum(m *Model, req *ProfileRequest) {
	p.Preferences.Reset()
	*p = Profile{
		Preferences: p.Preferences, Seeds: p.Seeds[:0], Embeddings: EmbeddingTaste{Means: p.Embeddings.Means[:0]}, Outcomes: p.Outcomes,
		taste: req.Taste,
	}
	for in := range m.InteractionsOf(req.User, ProfileInteractions) {
		p.addHeld(m, req, in)
	}
	if req.Like != nil {
		p.addOutsider(m, req, &Interaction{Actions: Liked, seconds: uint32(req.Now / feed.Second)}, req.Like)
	}
	if req.LongTerm != nil {
		p.addLongTerm(req.LongTerm)
	}
	p.addOwnPosts(m, req)
	p.addSettings(m, req)
	p.setAffinities(m)
	p.Embeddings.normalize()
	p.Factors.sum(m, p.Seeds, req.LeastEngagers)
	p.Outcomes.sum(m, req.User, req.LeastEngagers)
}

func (p *Profile) addSettings(m *Model, req *ProfileRequest) {
	for _, interest := range req.Interests {
		for _, kind := range []Kind{Tag, Category} {
			if label := m.FindAttribute(kind, interest); label != None {
				pref := p.preference(label, kind)
				pref.Chosen = true
				pref.Liking += chosenWeight
			}
		}
	}
	for _, id := range req.Communities {
		if community := m.FindAttribute(Community, id); community != None {
			p.preference(community, Community).Joined = true
		}
	}
}

func (p *Profile) preference(attribute Ref, kind Kind) *Preference {
	pref := p.Preferences.At(attribute)
	pref.Kind = kind
	return pref
}

func (p *Profile) addHeld(m *Model, req *ProfileRequest, in *Interaction) {
	post := m.Post(in.Post)
	s := p.add(req, in, post, m.PostingsOf(post))
	if s.liking > 0 && post.Author != None {
		p.Seeds = append(p.Seeds, Scored{in.Post, s.liking})
		p.LogEngagers.Add(math.Log1p(float64(post.Engagers)))
	}
	if post.space != 0 && p.Embeddings.wantsMore() {
		var e Embedding
		e.Load(m, post)
		p.Embeddings.add(&e, s.liking-s.aversion)
	}
}

func (p *Profile) addOutsider(m *Model, req *ProfileRequest, in *Interaction, o *Outsider) {
	s := p.add(req, in, &o.Post, o.postings)
	if s.liking > 0 && o.Row != None {
		p.Seeds = append(p.Seeds, Scored{o.Row, s.liking})
	}
	var e Embedding
	e.LoadSketch(m, o.Sketch)
	if e.Exists() && p.Embeddings.wantsMore() {
		p.Embeddings.add(&e, s.liking-s.aversion)
	}
}

// add must get the interactions latest first.
func (p *Profile) add(req *ProfileRequest, in *Interaction, post *Post, postings iter.Seq[*Posting]) signal {
	s := p.signalOf(req, in)
	p.LastVisit = max(p.LastVisit, in.At())
	if s.liking > 0 && post.Published != 0 {
		p.LogAge.Add(math.Log1p(Hours(in.At() - post.Published)))
		p.Activity += Decay(req.Now-in.At(), 7*feed.Day)
		p.Evidence += s.liking
	}
	for posting := range postings {
		pref := p.preference(posting.Attribute, posting.Kind)
		pref.Liking += s.liking
		pref.Aversion += s.aversion
		pref.Swipes += s.swipes
		pref.ShowLess += s.showLess
		if s.inStreak && pref.ShowLess == 0 && int(pref.Streak) < p.taste.StreakLikes {
			pref.Streak++
			pref.streakSpan = int32(p.likes)
		}
		if s.inSession && pref.ShowLess == 0 {
			pref.inSession++
		}
	}
	return s
}

// addOwnPosts takes writing about something as an interest in it.
func (p *Profile) addOwnPosts(m *Model, req *ProfileRequest) {
	read := 0
	for own := range m.NewestBy(req.User) {
		if read == profileOwnPosts {
			break
		}
		read++
		post := m.Post(own)
		p.LastVisit = max(p.LastVisit, post.Published)
		liking := req.Actions.Comment * Decay(req.Now-post.Published, Days(req.Taste.HalfLifeDays))
		for posting := range m.PostingsOf(post) {
			if posting.Kind != Author {
				p.preference(posting.Attribute, posting.Kind).Liking += liking
			}
		}
	}
}

// setAffinities weighs labels and terms by their rarity, and divides each of the two vectors by its length.
func (p *Profile) setAffinities(m *Model) {
	// The squared lengths start above zero, so that one glance does not make a sure profile.
	const smoothing = 25.0
	labels, terms := smoothing, smoothing
	for i, attribute := range p.Preferences.Keys {
		pref := &p.Preferences.Values[i]
		net := pref.Liking - pref.Aversion
		if net <= 0 || !pref.Kind.IsLabel() && pref.Kind != Term {
			continue
		}
		rarity := m.rarity(attribute)
		if pref.Kind == Term {
			net = math.Sqrt(net)
			terms += net * net * rarity * rarity
		} else {
			labels += net * net * rarity * rarity
		}
		pref.Affinity = net * rarity
	}
	labels, terms = math.Sqrt(labels), math.Sqrt(terms)
	for i := range p.Preferences.Values {
		pref := &p.Preferences.Values[i]
		if pref.Kind == Term {
			pref.Affinity /= terms
		} else {
			pref.Affinity /= labels
		}
	}
}

// Strongest lists the attributes of some kinds that the viewer likes most.
func (p *Profile) Strongest(n int, kinds ...Kind) []Scored {
	return p.Preferences.Best(n, func(pref *Preference) float64 {
		switch {
		case !slices.Contains(kinds, pref.Kind):
			return 0
		case pref.Kind == Author:
			return pref.Liking - pref.Aversion
		default:
			return pref.Affinity
		}
	})
}
