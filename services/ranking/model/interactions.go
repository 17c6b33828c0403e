package model

import (
	"hash/maphash"
	"iter"
	"math"

	"twinfeed/feed"
)

// Interaction is all that one user did with one post. It is in the user's list, latest first, and in the post's.
// Most of a model's rows are these, so it is kept to 32 bytes and holds a single time.
type Interaction struct {
	user, Post                            Ref
	olderOfUser, newerOfUser, olderOfPost Ref
	// seconds is the Unix time of the latest action that was no mere repeat. It stays zero for a guest.
	seconds uint32
	// Actions were done and not undone. Counted are those that the post's totals have had.
	Actions, Counted Actions
	// countedInVisit are those that counted since the user last stayed away from the post for a day.
	countedInVisit Actions
	// dwell runs from 0 to fullDwell.
	dwell          uint8
	commentsInHour uint8
}

const fullDwell = 255

// At is the time of the latest action that was no mere repeat.
func (in *Interaction) At() feed.Time { return feed.Time(in.seconds) * feed.Second }

// Approves reports whether the interaction speaks for the post.
func (in *Interaction) Approves() bool { return in.Actions&Positive != 0 && in.Actions&Negative == 0 }

// FindInteraction is None if the user has not acted on the post.
func (m *Model) FindInteraction(user, post Ref) Ref {
	return m.byUserAndPost.find(pairHash(user, post), func(id Ref) bool {
		in := m.interactions.at(id)
		return in.user == user && in.Post == post
	})
}

// InteractionsOf yields up to limit of a user's interactions, latest first.
func (m *Model) InteractionsOf(user Ref, limit int) iter.Seq[*Interaction] {
	return func(yield func(*Interaction) bool) {
		for id := m.User(user).lastInteraction; id != None && limit > 0; limit-- {
			in := m.interactions.at(id)
			if !yield(in) {
				return
			}
			id = in.olderOfUser
		}
	}
}

// AllInteractions yields everyone's interactions, the one that began last first.
func (m *Model) AllInteractions() iter.Seq[*Interaction] {
	return func(yield func(*Interaction) bool) {
		for id := m.interactions.size - 1; id != None; id-- {
			if !yield(m.interactions.at(id)) {
				return
			}
		}
	}
}

// InteractionsSince counts the interactions with any post from that of this one's newest engager on. It is 0 without one.
func (m *Model) InteractionsSince(p *Post) int {
	if p.lastEngager == None {
		return 0
	}
	return int(m.interactions.size - p.lastEngager)
}

// Observe adds an event, from the batch of its user's that has the given revision.
func (m *Model) Observe(e *feed.Event, revision int64) {
	if !m.hasRoom() {
		return
	}
	user, _ := m.users.findOrAdd(e.UserID)
	u := m.User(user)
	u.revision = max(u.revision, revision)
	if u.deleted {
		return
	}
	if e.Type == feed.Impression {
		m.addImpression(user, m.FindPost(e.PostID), e)
		return
	}
	action := ActionOf(e)
	if action == 0 {
		m.undo(m.FindInteraction(user, m.FindPost(e.PostID)), undoneBy[e.Type], e.At)
		return
	}
	post, added := m.addPost(e.PostID)
	if added {
		m.unread = append(m.unread, post)
	}
	id := m.FindInteraction(user, post)
	if id == None {
		id = m.addInteraction(user, post)
	}
	m.act(id, action, e)
}

func pairHash(user, post Ref) uint64 {
	return maphash.Comparable(indexSeed, uint64(user)<<32|uint64(post))
}

func (m *Model) addInteraction(user, post Ref) Ref {
	id := m.interactions.add(Interaction{user: user, Post: post})
	m.byUserAndPost.add(id, func(id Ref) uint64 {
		in := m.interactions.at(id)
		return pairHash(in.user, in.Post)
	})
	m.User(user).Interactions++
	return id
}

func (m *Model) act(id Ref, action Actions, e *feed.Event) {
	in := m.interactions.at(id)
	in.dwell = max(in.dwell, uint8(fullDwell*min(1, max(0, float32(e.DurationMs)/fullDwellMs, e.Progress))))
	if d := &e.Detail; action&Positive != 0 && (d.TextExpanded || d.CommentViewed || d.AuthorClicked) {
		in.Actions |= Curious
	}
	isNew := in.admit(action, e.At)
	redone := !isNew && in.Actions&action == 0
	p := m.Post(in.Post)
	if p.Author != in.user && e.CountsInRanking(in.Counted&action == 0) {
		if e.DurationMs > 0 && in.Counted&timed == 0 {
			in.Counted |= timed
			addOutcome(p, &p.Watched, &m.totals.Watched, weightOf(e.UserID)*WatchedIn(e))
		}
		if IsHit(e) {
			m.addHit(in, e)
		}
		if isNew {
			m.count(id, action, e)
		} else if redone {
			// Undoing took only the points away.
			p.points += weightOf(e.UserID) * hotPoints[action]
		}
	}
	if action == WantedMore {
		in.Actions &^= WantedLess
	}
	// A showLess holds for some days from its own time, so nothing else may move the time while it stands.
	movesTime := action == WantedLess || in.Actions&WantedLess == 0 && (isNew || redone)
	in.Actions |= action
	if movesTime && !IsGuest(e.UserID) {
		m.moveTime(id, e.At)
	}
}

// admit notes an action, and reports whether it is new activity by the rules in feed: the first of its kind, a view or a
// finish on a later day, or a comment within the hourly cap. The day and the hour are measured from the interaction's one time.
func (in *Interaction) admit(action Actions, at feed.Time) bool {
	// Repeats cannot be told apart where the time stands still: for a guest, and under a showLess.
	datable := in.seconds != 0 && in.Actions&WantedLess == 0
	if datable && feed.DayApart(in.At(), at) {
		in.countedInVisit, in.commentsInHour = 0, 0
	}
	switch {
	case in.Counted&action == 0:
		if action == Commented {
			in.commentsInHour = 1
		}
		return true
	case !datable || at < in.At():
		return false
	case action == Commented && at >= in.At()+feed.Second: // An edited reply comes again, with its old time.
		hour := feed.CommentHour{Start: in.At(), Comments: int64(in.commentsInHour)}
		counts := hour.Add(at)
		in.commentsInHour = uint8(min(hour.Comments, feed.RankedCommentsPerHour))
		return counts
	default:
		return action&(Viewed|Completed)&^in.countedInVisit != 0
	}
}

func (m *Model) undo(id Ref, action Actions, at feed.Time) {
	in := m.interactions.at(id)
	if in.Actions&action == 0 || at < in.At() {
		return
	}
	in.Actions &^= action
	if in.Counted&action != 0 {
		p := m.Post(in.Post)
		p.points = max(0, p.points-hotPoints[action])
	}
}

// moveTime brings an interaction's time forward, and keeps its user's list in order.
func (m *Model) moveTime(id Ref, at feed.Time) {
	in := m.interactions.at(id)
	m.unlink(id)
	in.seconds = max(in.seconds, uint32(min(max(0, at/feed.Second), math.MaxUint32)))
	m.link(id)
	u := m.User(in.user)
	u.Active = max(u.Active, at)
}

func (m *Model) unlink(id Ref) {
	in := m.interactions.at(id)
	if u := m.User(in.user); u.lastInteraction == id {
		u.lastInteraction = in.olderOfUser
	} else if in.newerOfUser != None {
		m.interactions.at(in.newerOfUser).olderOfUser = in.olderOfUser
	}
	if in.olderOfUser != None {
		m.interactions.at(in.olderOfUser).newerOfUser = in.newerOfUser
	}
}

func (m *Model) link(id Ref) {
	in := m.interactions.at(id)
	link := &m.User(in.user).lastInteraction
	in.newerOfUser = None
	for steps := 0; steps < sortedInsertSteps && *link != None && m.interactions.at(*link).seconds > in.seconds; steps++ {
		in.newerOfUser = *link
		link = &m.interactions.at(*link).olderOfUser
	}
	in.olderOfUser = *link
	*link = id
	if in.olderOfUser != None {
		m.interactions.at(in.olderOfUser).newerOfUser = id
	}
}
