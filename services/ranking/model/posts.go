package model

import (
	"cmp"
	"slices"

	"twinfeed/feed"
)

// Post is a post, with the totals of what users did with it. In each total a guest counts as a fraction of a user.
type Post struct {
	Fingerprint uint64
	Published   feed.Time
	// Expires is zero for a post that never does.
	Expires feed.Time
	// Active is the time of the latest engagement.
	Active feed.Time
	// decayed is the engagement at each half-life, as it stood at the time Active.
	decayed [len(halfLives)]float32
	// points are the numerator of the Hot formula, and basePoints are what baseCounts add to them.
	points, basePoints float32
	timelineIndex      int32
	// Engagers counts the users who did anything positive, and Hits those of them who are among the Impressions.
	Engagers, Impressions, Hits float32
	// Approval, Rejections and Watched sum each user's grade, from 0 to 1.
	Approval, Rejections, Watched, Reports float32
	recently                               exposure
	// Author is None for a post that is known only from events.
	Author       Ref
	firstPosting Ref
	// lastEngager is the interaction of the newest engager who is no guest.
	lastEngager Ref
	// sketch is the post's row in its space. Spaces count from 1, and a post without an embedding has none.
	sketch                                                 Ref
	space                                                  uint8
	postingCount, LabelCount, TermCount, completenessParts uint8
	Recommendable, FollowersOnly, InChannel, inCommunity   bool
	// Marked posts are sensitive, or have a label or a content warning.
	Marked bool
}

// Dated is an entry of the timeline. Its post is None once that has moved to another time.
type Dated struct {
	At   feed.Time
	Post Ref
}

// FindPost is None for a post that the model has not heard of.
func (m *Model) FindPost(id string) Ref { return m.posts.find(id) }

// Post is the post's row.
func (m *Model) Post(post Ref) *Post { return m.posts.at(post) }

// PostID is the id by which the app knows the post.
func (m *Model) PostID(post Ref) string { return m.posts.name(post) }

// Holds reports whether the model has the post's record.
func (m *Model) Holds(postID string) bool { return m.Post(m.FindPost(postID)).Author != None }

// HasHeardOf reports whether the model has the post's record or any action on it.
func (m *Model) HasHeardOf(postID string) bool { return m.FindPost(postID) != None }

// Timeline lists the posts that were ever listed, oldest first.
func (m *Model) Timeline() []Dated { return m.timeline }

// PostsSince counts the posts that were published after this one.
func (m *Model) PostsSince(p *Post) int { return len(m.timeline) - 1 - int(p.timelineIndex) }

// Draft is a post cut down to what the model keeps. Making one needs no lock on the model.
type Draft struct {
	post       *feed.Post
	attributes []string
}

// NewDraft analyses a post.
func NewDraft(p *feed.Post) Draft {
	if !p.Listed() {
		return Draft{post: p}
	}
	return Draft{post: p, attributes: attributesOf(p)}
}

func attributesOf(p *feed.Post) (names []string) {
	const maxTags, maxOthers = 32, 16
	add := func(kind Kind, values ...string) {
		for _, value := range values {
			if value != "" {
				names = append(names, string(kind)+value)
			}
		}
	}
	add(Author, p.AuthorID)
	add(Tag, p.Labels[:min(maxTags, len(p.Labels))]...)
	add(Category, p.CategoryLabel)
	add(Term, terms(p.PlainText())...)
	add(Community, p.CommunityID)
	add(Region, feed.Label(p.Region))
	add(Language, feed.LanguageLabel(p.Language))
	add(Media, p.MediaTypes[:min(maxOthers, len(p.MediaTypes))]...)
	add(Channel, p.ChannelLabel)
	add(ContentLabel, p.ContentLabels[:min(maxOthers, len(p.ContentLabels))]...)
	return names
}

// Put adds posts, or replaces what was known of them.
func (m *Model) Put(drafts ...Draft) {
	sorted := len(m.timeline)
	for _, d := range drafts {
		known := m.FindPost(d.post.ID)
		if known != None {
			m.Post(known).Recommendable = false
		}
		if d.post.Listed() && m.hasRoom() {
			m.put(d)
		} else if known != None {
			m.unindex(m.Post(known))
		}
	}
	m.mergeTimeline(sorted)
}

func (m *Model) put(d Draft) {
	post, _ := m.addPost(d.post.ID)
	author, _ := m.users.findOrAdd(d.post.AuthorID)
	p := m.Post(post)
	if p.Author != author || p.Published != d.post.PublishedAt {
		m.publish(post, author, d.post.PublishedAt)
	}
	if m.User(author).deleted {
		return
	}
	p.copyFields(d.post)
	m.putSketch(post, d.post.Sketch)
	if !m.isIndexedUnder(p, d.attributes) {
		m.unindex(p)
		m.index(post, d.attributes)
		// A draft's first attribute is its author.
		m.User(author).asAuthor = m.postings.at(p.firstPosting).Attribute
	}
}

func (p *Post) copyFields(from *feed.Post) {
	p.Recommendable = from.MayBeRecommended()
	p.FollowersOnly = from.Audience == feed.Followers
	p.InChannel, p.Expires = from.ChannelLabel != "", 0
	if from.ExpiresAt != nil {
		p.Expires = max(1, *from.ExpiresAt)
	}
	p.Marked = from.Sensitive || len(from.ContentLabels) > 0 || from.ContentWarning != ""
	p.inCommunity = from.CommunityID != ""
	p.completenessParts = completenessParts(from)
	p.basePoints = 0
	if counts := from.BaseCounts; counts != nil {
		p.basePoints = float32(hotFormula.Weights.Times(feed.Engagement{}.Plus(*counts)).Sum())
	}
}

// publish gives a post its author and its time: when it arrives, and again if either changes.
func (m *Model) publish(post, author Ref, at feed.Time) {
	p := m.Post(post)
	if p.Author != None {
		m.unindex(p)
		m.timeline[p.timelineIndex].Post = None
		earlier := m.User(p.Author)
		earlier.Posts--
		earlier.Engagers -= p.Engagers
	}
	p.Author, p.Published = author, at
	m.timeline = append(m.timeline, Dated{at, post})
	u := m.User(author)
	u.Posts++
	u.Active = max(u.Active, at)
	u.Engagers += p.Engagers
	// The author's own events may have come before the post did.
	if own := m.FindInteraction(author, post); own != None {
		m.uncount(m.interactions.at(own))
	}
}

func (m *Model) addPost(id string) (post Ref, added bool) {
	post, added = m.posts.findOrAdd(id)
	if added {
		m.Post(post).Fingerprint = feed.Fingerprint(id)
	}
	return post, added
}

// mergeTimeline puts the entries after the sorted part in their places, filling the timeline from its end.
func (m *Model) mergeTimeline(sorted int) {
	added := slices.Clone(m.timeline[sorted:])
	slices.SortStableFunc(added, func(a, b Dated) int { return cmp.Compare(a.At, b.At) })
	for to := len(m.timeline) - 1; len(added) > 0; to-- {
		last := added[len(added)-1]
		if sorted > 0 && m.timeline[sorted-1].At > last.At {
			sorted--
			m.timeline[to] = m.timeline[sorted]
		} else {
			m.timeline[to] = last
			added = added[:len(added)-1]
		}
		m.Post(m.timeline[to].Post).timelineIndex = int32(to)
	}
}

// TakeUnread lists, once, the posts that events named before the model had them.
func (m *Model) TakeUnread() (ids []string) {
	for _, post := range m.unread {
		if m.Post(post).Author == None {
			ids = append(ids, m.PostID(post))
		}
	}
	m.unread = nil
	return ids
}
