package e2e

import (
	"fmt"
	"net/http"
	"strings"
	"testing"

	. "twinfeed/e2e/harness"
	"twinfeed/feed"
)

const notifications = "/api/notifications"

// atNoon starts a deployment whose clock is far from a change of day.
func atNoon(t *testing.T) *Server {
	t.Parallel()
	s := Start(t)
	s.Clock.Advance(s.Clock.Now().StartOfDay() + 36*feed.Hour - s.Clock.Now())
	return s
}

func like(s *Server, user, post string, age feed.Time) Op {
	return Event(user, "like", post).With("at", s.Clock.Now()-age)
}

func summarize(entries []Entry) (lines []string) {
	for _, n := range entries {
		lines = append(lines, fmt.Sprint(n.Type, " ", n.Post.ID, " ", n.ActorCount, n.Actors))
	}
	return lines
}

func TestAGroupThatMovesIsNeitherRepeatedNorSkipped(t *testing.T) {
	s := atNoon(t)
	s.Posts("p", 3, []string{"ann"})
	s.Report(like(s, "bo", "p00000", feed.Minute), like(s, "cy", "p00000", feed.Hour), like(s, "bo", "p00001", 2*feed.Minute), like(s, "bo", "p00002", 3*feed.Minute))
	first := s.ListPage("ann", notifications, "limit", "1")
	s.Clock.Advance(feed.Second)
	s.Report(Event("bo", "unlike", "p00000"), Event("dee", "like", "p00002"))
	rest := s.ListPage("ann", notifications, "cursor", first.NextCursor)
	same(t, "the scroll", summarize(append(first.Entries, rest.Entries...)), []string{"like p00000 2 [{bo} {cy}]", "like p00001 1 [{bo}]", "like p00002 1 [{bo}]"})
	same(t, "a new one", summarize(s.List("ann", notifications)), []string{"like p00002 2 [{dee} {bo}]", "like p00001 1 [{bo}]", "like p00000 1 [{cy}]"})
}

func TestAHiddenActorMakesNothingUnread(t *testing.T) {
	s := atNoon(t)
	s.Write(s.Post("p", "ann", feed.Day), Edge("mute", "ann", "bore"), User("crook"))
	s.Report(like(s, "bo", "p", feed.Hour))
	mark := func(at feed.Time) { s.Call(http.MethodPut, notifications+"/marker", Token("ann"), Op{"at": at}).OK() }
	mark(s.ListPage("ann", notifications).Entries[0].At)
	mark(s.Clock.Now() - feed.Day)
	s.Report(like(s, "bore", "p", feed.Minute), like(s, "crook", "p", feed.Minute), like(s, "ann", "p", feed.Minute))
	same(t, "before the suspension", s.ListPage("ann", notifications).UnreadCount, 1)
	s.Write(User("crook").With("suspended", true))
	page := s.ListPage("ann", notifications)
	same(t, "after it", []any{page.UnreadCount, page.Entries[0].Unread, summarize(page.Entries)}, []any{0, false, []string{"like p 1 [{bo}]"}})

	mark(s.Clock.Now() + feed.Day)
	s.Clock.Advance(feed.Second)
	s.Write(Edge("follow", "bo", "ann"))
	same(t, "after a marker that lay ahead", s.ListPage("ann", notifications).UnreadCount, 1)
	s.Clock.Advance(91 * feed.Day)
	same(t, "after 90 days", len(s.List("ann", notifications)), 0)
}

func TestManyNotificationsComeWholeAndInOrder(t *testing.T) {
	s := atNoon(t)
	posts := s.Posts("p", 260, []string{"ann"})
	var likes, writes []Op
	var want []string
	for i, post := range posts {
		// The muted like puts every group's row at the top. Many of the others tie.
		likes = append(likes, like(s, "bore", post, feed.Second), Event("bo", "like", post).With("at", s.Clock.Now().StartOfDay()+feed.Time(i/130)*feed.Hour))
		want = append([]string{"like " + post + " 1 [{bo}]"}, want...)
	}
	for i, fan := range Names("fan", 300) {
		likes = append(likes, like(s, fan, "viral", feed.Minute+feed.Time(i)))
		writes = append(writes, s.Post(fmt.Sprint("spam", i), "bore", feed.Second).With("replyTo", "viral"))
		if i < 20 {
			writes = append(writes, Edge("block", "ann", fan))
		}
	}
	// The likes come before their post.
	s.Report(likes...)
	s.Write(append(writes, s.Post("viral", "ann", feed.Hour), Edge("mute", "ann", "bore"))...)
	want = append([]string{"like viral 280 [{fan20} {fan21} {fan22}]"}, want...)
	same(t, "all", summarize(s.List("ann", notifications, "limit", "30")), want)
	same(t, "unread", s.ListPage("ann", notifications).UnreadCount, 100)
}

func TestTheStreamCountsUnreadNotifications(t *testing.T) {
	s := atNoon(t)
	s.Write(s.Post("p", "ann", feed.Hour))
	_, lines := openStream(t, s, Token("ann"))
	next := func() string {
		for lines.Scan() && !strings.Contains(lines.Text(), "unreadCount") {
			continue
		}
		return lines.Text()
	}
	s.Peer().Write(s.Post("hello", "bo", 0).With("mentions", []string{"ann"}, "replyTo", "p"))
	same(t, "after a reply that also mentions", next(), `data: {"unreadCount":1}`)
	s.Write(Edge("block", "ann", "bo"))
	same(t, "after a block", next(), `data: {"unreadCount":0}`)
}
