package model

import (
	"sort"

	"twinfeed/feed"
)

// Outsider is a post as the model would hold it. It lets a caller have any post scored, without filling the model with them.
type Outsider struct {
	Post
	// Row is None unless the model has heard of the post.
	Row Ref
	// Postings has those of its attributes that other posts have too.
	Postings []Posting
	Sketch   *feed.Sketch
}

// Describe takes the post's fields as given, and what users did with it from the model.
func (m *Model) Describe(p *feed.Post) *Outsider {
	o := &Outsider{Row: m.FindPost(p.ID), Sketch: p.Sketch}
	o.Post = *m.Post(o.Row)
	o.copyFields(p)
	o.Fingerprint, o.Author, o.Published = feed.Fingerprint(p.ID), m.FindUser(p.AuthorID), p.PublishedAt
	o.timelineIndex = int32(sort.Search(len(m.timeline), func(i int) bool { return m.timeline[i].At > p.PublishedAt })) - 1
	o.LabelCount, o.TermCount = 0, 0
	for _, name := range attributesOf(p) {
		kind := Kind(name[0])
		o.countAttribute(kind)
		if attribute := m.attributes.find(name); attribute != None {
			o.Postings = append(o.Postings, Posting{Attribute: attribute, Kind: kind})
		}
	}
	return o
}

func (o *Outsider) postings(yield func(*Posting) bool) {
	for i := range o.Postings {
		if !yield(&o.Postings[i]) {
			return
		}
	}
}
