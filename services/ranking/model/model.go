// Package model is what ranking knows of posts, and of what users did with them, held in memory.
//
// Posts, users, attributes and interactions are rows of tables, and name each other by Ref. Other packages read rows
// through the pointers that they are given, and never change them.
package model

import (
	"math"

	"twinfeed/feed"
)

// Model only grows, up to a limit in bytes; its owner then loads a new one.
// Any number of goroutines may read it while none changes it.
type Model struct {
	posts        named[Post]
	users        named[User]
	attributes   named[attribute]
	postings     table[Posting]
	interactions table[Interaction]
	// byUserAndPost finds an interaction.
	byUserAndPost index
	// timeline holds the posts that were ever listed, oldest first.
	timeline []Dated
	// indexed counts the posts that have postings.
	indexed int
	// unread posts have events, but their records were not asked for yet.
	unread  []Ref
	top     TopLists
	factors Factors
	spaces  []*space
	shown   impressionLog
	totals  Totals
	limit   int64
	full    bool
}

// User is a user, as an author and as one who acts on posts.
type User struct {
	// revision is the last batch of the user's events that the model holds.
	revision int64
	// Active is when the user last published or acted.
	Active feed.Time
	// asAuthor is the attribute under which the user's posts are indexed.
	asAuthor, lastInteraction Ref
	Interactions              int32
	lastImpression            uint32
	// Posts, Engagers, Impressions and Hits are totals over what the user wrote.
	Posts, Engagers, Impressions, Hits float32
	deleted                            bool
}

// sortedInsertSteps bounds the walk that puts a late arrival in its place in a list. One that belongs deeper stays out of
// order until the next load.
const sortedInsertSteps = 64

// New makes an empty model that will not grow past limit bytes.
func New(limit int64) *Model {
	m := &Model{limit: limit}
	m.posts.init()
	m.users.init()
	m.attributes.init()
	m.postings.add(Posting{})
	m.interactions.add(Interaction{})
	return m
}

// Bytes is the memory that the model holds, or will once its next row is added.
func (m *Model) Bytes() int64 {
	const datedBytes, nextPages = 16, 256 << 10
	tables := m.posts.bytes() + m.users.bytes() + m.attributes.bytes() + m.postings.bytes() + m.interactions.bytes() + m.byUserAndPost.bytes()
	tables += m.shown.bytes() + m.factors.bytes()
	for _, s := range m.spaces {
		tables += s.bytes()
	}
	return tables + int64(cap(m.timeline))*datedBytes*5/4 + int64(cap(m.unread))*4 + m.top.bytes + nextPages
}

// Full reports whether the model has had to refuse something.
func (m *Model) Full() bool { return m.full }

func (m *Model) hasRoom() bool {
	m.full = m.full || m.Bytes() > m.limit
	return !m.full
}

// FindUser is None for a user whom the model has not met.
func (m *Model) FindUser(id string) Ref { return m.users.find(id) }

// User is the user's row.
func (m *Model) User(user Ref) *User { return m.users.at(user) }

// UserID is the id by which the app knows the user.
func (m *Model) UserID(user Ref) string { return m.users.name(user) }

// Revision is the last batch of the user's events that the model holds.
func (m *Model) Revision(userID string) int64 { return m.User(m.FindUser(userID)).revision }

// Advance notes that the model holds the user's events up to a revision.
func (m *Model) Advance(userID string, revision int64) {
	if m.hasRoom() {
		user, _ := m.users.findOrAdd(userID)
		u := m.User(user)
		u.revision = max(u.revision, revision)
	}
}

// Forget removes a deleted user's profile, posts and part in other posts' totals, and ignores the user from then on.
func (m *Model) Forget(userID string) {
	user := m.FindUser(userID)
	if user == None {
		return
	}
	for in := range m.InteractionsOf(user, math.MaxInt) {
		m.uncount(in)
		in.Actions, in.dwell, in.seconds = 0, 0, 0
	}
	for post := range m.NewestBy(user) {
		if post != None {
			m.Post(post).Recommendable = false
			m.unindex(m.Post(post))
		}
	}
	m.factors.forget(user)
	u := m.User(user)
	*u = User{deleted: true, revision: u.revision}
}

// Decay is the share that is left after a time.
func Decay(elapsed, halfLife feed.Time) float64 {
	// Most calls fall to one side or the other, and spare the exponential.
	const negligibleAfter = 24
	switch {
	case elapsed <= 0:
		return 1
	case elapsed > negligibleAfter*halfLife:
		return 0
	default:
		return math.Exp(-math.Ln2 * float64(elapsed) / float64(halfLife))
	}
}

// Hours measures a span of time. A negative one has none.
func Hours(span feed.Time) float64 { return float64(max(0, span)) / float64(feed.Hour) }

// Days is the span of n days.
func Days(n float64) feed.Time { return feed.Time(n * float64(feed.Day)) }
