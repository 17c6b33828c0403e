package e2e

import (
	"fmt"
	"net/http"
	"slices"
	"strings"
	"testing"

	. "twinfeed/e2e/harness"
	"twinfeed/feed"
)

func TestTopRepliesHoldStillAndEndWithTheRest(t *testing.T) {
	t.Parallel()
	s := Start(t)
	s.Write(s.Post("root", "ann", feed.Day))
	replies := s.Posts("r", 70, Names("u", 70), "replyTo", "root")
	slices.Reverse(replies)
	s.Report(Event("bo", "like", replies[60]), Event("cy", "like", replies[60]), Event("bo", "like", replies[5]), Event("u0", "like", replies[69]))
	first := s.ListPage("bo", "/api/posts/root/replies", "order", "top", "limit", "1")
	s.Report(Event("bo", "like", replies[9]), Event("cy", "like", replies[9]), Event("dee", "like", replies[9]))
	s.Settle()
	rest := s.Peer().ListPage("bo", "/api/posts/root/replies", "cursor", first.NextCursor, "limit", "100")
	want := slices.Concat(replies[60:61], replies[5:6], replies[:5], replies[6:60], replies[61:])
	same(t, "the scroll, in which a like of one's own counts for nothing", EntryIDs(append(first.Entries, rest.Entries...)), want)
	same(t, "a new one", s.ListPage("bo", "/api/posts/root/replies", "order", "top").Entries[0].ID, replies[9])
	same(t, "a bad order", s.Call(http.MethodGet, "/api/posts/root/replies?order=best", Token("bo"), nil).Refused(400, "INVALID_REQUEST").Field, "order")
}

func TestAMutedBotsRepliesCostNoPage(t *testing.T) {
	t.Parallel()
	s := Start(t)
	s.Configure("paging", "scanBudget", 700)
	s.Write(s.Post("root", "ann", 9*feed.Day), s.Post("kind", "cy", feed.Second).With("replyTo", "root"), Edge("mute", "bo", "bot"), Edge("mute", "bo", "ann"))
	s.Posts("spam", 1500, []string{"bot"}, "replyTo", "root")
	same(t, "one page", EntryIDs(s.ListPage("bo", "/api/posts/root/replies").Entries), []string{"kind"})
}

func TestALongThreadGivesItsFirstPostAndTheNearestHundred(t *testing.T) {
	t.Parallel()
	s := Start(t)
	ids := Names("p", 150)
	writes := []Op{s.Post(ids[0], "ann", feed.Day)}
	for i, id := range ids[1:] {
		writes = append(writes, s.Post(id, "ann", feed.Hour).With("replyTo", ids[i]))
	}
	s.Write(writes...)
	same(t, "the thread", IDs(s.Call(http.MethodGet, "/api/posts/p149/thread", Token("bo"), nil).Page().Items), append(ids[:1:1], ids[49:]...))
}

func TestACardSaysWhatTheViewerAndTheCommunityAddToAPost(t *testing.T) {
	t.Parallel()
	s := Start(t)
	s.Write(User("cy").With("name", "Cy"), Op{"type": "community", "id": "g", "sensitive": true, "labels": []string{"Drink"}}, Edge("follow", "bo", "ann"),
		s.Post("parent", "cy", feed.Hour), s.Post("relay", "dee", feed.Minute).With("repostOf", "p"), s.Post("mine", "bo", 0).With("repostOf", "relay"),
		s.Post("p", "ann", feed.Minute).With("replyTo", "parent", "communityId", "g", "labels", []string{"loud"}, "audience", "public", "embedding", []float64{0.125}))
	card := func() string { return string(s.Call(http.MethodGet, "/api/cards?id=p", Token("bo"), nil).OK().Body) }
	for _, part := range []string{`"following":true,"repostId":"mine"`, `"sensitive":true,"labels":["drink","loud"]`, `"replyingTo":{"id":"cy","name":"Cy"}`} {
		same(t, part, strings.Contains(card(), part), true)
	}
	s.Write(Op{"type": "post", "id": "parent", "audience": "self"}, Op{"type": "post", "id": "mine"}.Deleted())
	for _, part := range []string{"replyingTo", "repostId", "0.125"} {
		same(t, part, strings.Contains(card(), part), false)
	}
}

func TestListsOfPeopleAreClosedByDefault(t *testing.T) {
	t.Parallel()
	s := Start(t)
	s.Write(s.Post("p", "ann", feed.Hour), Edge("mute", "ann", "fan1").With("scenes", []string{"hot"}), Edge("follow", "ann", "fan1"))
	var writes []Op
	for i, fan := range Names("fan", 60) {
		writes = append(writes, Edge("follow", fan, "ann").With("at", s.Clock.Now()-feed.Time(i+1)*feed.Minute))
	}
	s.Write(writes...)
	followers := s.List("ann", "/api/people/ann/followers")
	same(t, "their own, latest first", EntryIDs(followers), Names("fan", 60))
	same(t, "a record", fmt.Sprint(followers[1].Counts, followers[1].Viewer), "{1 1 0} {true true true }")
	for _, path := range []string{"/api/people/ann/followers", "/api/people/ann/following", "/api/posts/p/likers", "/api/posts/p/reposters"} {
		s.Call(http.MethodGet, path, Token("fan0"), nil).Refused(http.StatusForbidden, "FORBIDDEN")
	}
}
