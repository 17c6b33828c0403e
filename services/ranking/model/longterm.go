package model

import (
	"cmp"
	"math"
	"slices"
	"unsafe"

	"twinfeed/feed"
)

// A long-term taste keeps this many attributes and seeds.
const longTermAttributes, longTermSeeds = 96, 32

// LongTerm is a user's taste from before a model's window. Its size is fixed, whatever they did. It lies outside the model,
// where old events of a few users would make old posts look unpopular, and it names that model's rows.
type LongTerm struct {
	attributes []remembered
	seeds      []Scored
	habits     Habits
	embeddings []Embedding
}

type remembered struct {
	attribute                Ref
	liking, aversion, swipes float32
	showLess                 uint8
	kind                     Kind
}

// Bytes is the memory that it takes.
func (l *LongTerm) Bytes() int {
	return int(unsafe.Sizeof(*l)) + cap(l.attributes)*int(unsafe.Sizeof(remembered{})) +
		cap(l.seeds)*int(unsafe.Sizeof(Scored{})) + cap(l.embeddings)*int(unsafe.Sizeof(Embedding{}))
}

// Past is what one user did before a model's window.
type Past struct {
	// PostIDs has the post of each interaction, latest first.
	PostIDs      []string
	interactions []Interaction
}

// NewPast folds one user's events into interactions, and keeps the latest. It reorders the events.
func NewPast(events []feed.Event) (past Past) {
	slices.SortStableFunc(events, func(a, b feed.Event) int { return cmp.Compare(a.At, b.At) })
	m := New(math.MaxInt64)
	for i := range events {
		m.Observe(&events[i], 0)
	}
	for in := range m.InteractionsOf(m.users.size-1, ProfileInteractions) {
		past.PostIDs, past.interactions = append(past.PostIDs, m.PostID(in.Post)), append(past.interactions, *in)
	}
	return past
}

// Condense sums a past as a profile would, and keeps its strongest entries. posts has those of its posts that still exist.
func (m *Model) Condense(past Past, posts map[string]*feed.Post, req *ProfileRequest) *LongTerm {
	p := Profile{taste: req.Taste}
	for i, id := range past.PostIDs {
		if post := posts[id]; post != nil && post.Listed() {
			p.addOutsider(m, req, &past.interactions[i], m.Describe(post))
		}
	}
	l := &LongTerm{seeds: slices.Clone(p.Seeds[:min(longTermSeeds, len(p.Seeds))]), habits: p.Habits, embeddings: p.Embeddings.Means}
	strongest := TopK{K: longTermAttributes}
	for i, attribute := range p.Preferences.Keys {
		pref := &p.Preferences.Values[i]
		strength := (pref.Liking + pref.Aversion) * m.rarity(attribute)
		if pref.Kind == Term {
			strength /= MaxTerms
		} else if pref.ShowLess > 0 {
			// It is a promise, and must not give way to mere taste.
			strength = math.MaxFloat32
		}
		if pref.Kind == Term || pref.Kind.IsLabelOrAuthor() {
			strongest.Offer(attribute, strength)
		}
	}
	for attribute := range Rows(strongest.Sorted()) {
		pref := p.Preferences.Find(attribute)
		l.attributes = append(l.attributes, remembered{
			attribute, float32(pref.Liking), float32(pref.Aversion), float32(pref.Swipes), uint8(pref.ShowLess), pref.Kind,
		})
	}
	return l
}

func (p *Profile) addLongTerm(l *LongTerm) {
	for _, r := range l.attributes {
		pref := p.preference(r.attribute, r.kind)
		pref.Liking += float64(r.liking)
		pref.Aversion += float64(r.aversion)
		pref.Swipes += float64(r.swipes)
		pref.ShowLess += int32(r.showLess)
	}
	p.Seeds = append(p.Seeds, l.seeds...)
	p.LastVisit = max(p.LastVisit, l.habits.LastVisit)
	p.Activity += l.habits.Activity
	p.Evidence += l.habits.Evidence
	p.LogAge = Mean{p.LogAge.Sum + l.habits.LogAge.Sum, p.LogAge.Count + l.habits.LogAge.Count}
	for i := range l.embeddings {
		p.Embeddings.addToMean(&l.embeddings[i], 1)
	}
}
