package model

import (
	"iter"
	"math"

	"twinfeed/feed"
)

// attribute is anything by which the model finds posts: a topic, or a term, author, region or language.
// Its name is its kind followed by its value.
type attribute struct {
	// newest starts the attribute's list of postings.
	newest Ref
	posts  int32
	// impressions and hits are totals over a label's posts.
	impressions, hits float32
	kind              Kind
}

// Kind is a kind of attribute.
type Kind byte

// The kinds. Those of topics have the letters with which feed.Filter.Topics starts its names.
const (
	Tag       Kind = 't'
	Category  Kind = 'c'
	Community Kind = 'g'
	Term      Kind = 'w'
	Author    Kind = 'a'
	Region    Kind = 'r'
	Language  Kind = 'l'
	Media     Kind = 'm'
	Channel   Kind = 'h'
	// ContentLabel is one of the labels that viewers may be kept from.
	ContentLabel Kind = 'x'
)

// IsLabel reports whether the attribute is a tag or a category.
func (k Kind) IsLabel() bool { return k == Tag || k == Category }

// IsLabelOrAuthor reports whether a reader would call two posts alike for sharing the attribute.
func (k Kind) IsLabelOrAuthor() bool { return k.IsLabel() || k == Author }

// Posting puts a post in an attribute's list, newest first. A post's postings lie side by side; an edit empties them.
type Posting struct {
	post, Attribute, older Ref
	Kind                   Kind
}

// FindAttribute is None if no post ever had the attribute.
func (m *Model) FindAttribute(kind Kind, value string) Ref {
	return m.attributes.find(string(kind) + value)
}

// Required lists groups of attributes. A post that a filter takes has one of each. A group is empty if no post ever had any.
func (m *Model) Required(filter *feed.Filter) (groups [][]Ref) {
	topics := filter.Topics()
	if len(filter.Channels) > 0 {
		topics = append(topics, nil)
	}
	for _, channel := range filter.Channels {
		topics[len(topics)-1] = append(topics[len(topics)-1], string(Channel)+channel)
	}
	for _, names := range topics {
		var group []Ref
		for _, name := range names {
			if attribute := m.attributes.find(name); attribute != None {
				group = append(group, attribute)
			}
		}
		groups = append(groups, group)
	}
	return groups
}

// KindOf is the attribute's kind.
func (m *Model) KindOf(attribute Ref) Kind { return m.attributes.at(attribute).kind }

// PostsWith counts the posts that have the attribute.
func (m *Model) PostsWith(attribute Ref) int { return int(m.attributes.at(attribute).posts) }

// ValueOf is the attribute's name without its kind, and empty for None.
func (m *Model) ValueOf(attribute Ref) string {
	if attribute == None {
		return ""
	}
	return m.attributes.name(attribute)[1:]
}

// PostingsOf yields a posting for each of the post's attributes.
func (m *Model) PostingsOf(p *Post) iter.Seq[*Posting] {
	return func(yield func(*Posting) bool) {
		for k := range Ref(p.postingCount) {
			if !yield(m.postings.at(p.firstPosting + k)) {
				return
			}
		}
	}
}

// Has reports whether the post has the attribute.
func (m *Model) Has(p *Post, attribute Ref) bool {
	for posting := range m.PostingsOf(p) {
		if posting.Attribute == attribute {
			return true
		}
	}
	return false
}

// ValueOfKind is the value of the post's first attribute of a kind, or empty.
func (m *Model) ValueOfKind(p *Post, kind Kind) string {
	for posting := range m.PostingsOf(p) {
		if posting.Kind == kind {
			return m.ValueOf(posting.Attribute)
		}
	}
	return ""
}

// NewestWith yields the posts that have an attribute, newest first, with None for each that an edit has removed.
func (m *Model) NewestWith(attribute Ref) iter.Seq[Ref] {
	return func(yield func(Ref) bool) {
		for i := m.attributes.at(attribute).newest; i != None; i = m.postings.at(i).older {
			if !yield(m.postings.at(i).post) {
				return
			}
		}
	}
}

// NewestBy is NewestWith for a user's own posts.
func (m *Model) NewestBy(user Ref) iter.Seq[Ref] { return m.NewestWith(m.User(user).asAuthor) }

// rarity is an attribute's inverse document frequency.
func (m *Model) rarity(attribute Ref) float64 {
	return math.Log(1 + float64(m.indexed)/float64(1+m.attributes.at(attribute).posts))
}

func (m *Model) isIndexedUnder(p *Post, names []string) bool {
	if int(p.postingCount) != len(names) {
		return false
	}
	for k, name := range names {
		if m.attributes.name(m.postings.at(p.firstPosting+Ref(k)).Attribute) != name {
			return false
		}
	}
	return true
}

func (m *Model) index(post Ref, names []string) {
	p := m.Post(post)
	p.firstPosting, p.postingCount = m.postings.size, uint8(len(names))
	m.indexed++
	for _, name := range names {
		id, _ := m.attributes.findOrAdd(name)
		a := m.attributes.at(id)
		a.kind = Kind(name[0])
		a.posts++
		link := &a.newest
		for steps := 0; steps < sortedInsertSteps && *link != None; steps++ {
			next := m.postings.at(*link)
			if next.post != None && m.Post(next.post).Published <= p.Published {
				break
			}
			link = &next.older
		}
		*link = m.postings.add(Posting{post: post, Attribute: id, older: *link, Kind: a.kind})
		p.countAttribute(a.kind)
	}
}

func (p *Post) countAttribute(kind Kind) {
	if kind == Term {
		p.TermCount++
	} else if kind.IsLabel() {
		p.LabelCount++
	}
}

func (m *Model) unindex(p *Post) {
	if p.postingCount > 0 {
		m.indexed--
	}
	for posting := range m.PostingsOf(p) {
		posting.post = None
		m.attributes.at(posting.Attribute).posts--
	}
	p.postingCount, p.LabelCount, p.TermCount = 0, 0, 0
}
