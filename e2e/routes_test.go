package e2e

import (
	"fmt"
	"net/http"
	"slices"
	"testing"

	. "twinfeed/e2e/harness"
	"twinfeed/feed"
)

func followTag(user, tag string) Op { return Op{"type": "followedTag", "userId": user, "tag": tag} }

func TestAPostWithSeveralRoutesIsOneItemWithAllItsReasons(t *testing.T) {
	t.Parallel()
	s := Start(t)
	s.Write(Op{"type": "community", "id": "g"}, Op{"type": "member", "communityId": "g", "userId": "bo", "inFollowing": true},
		Edge("follow", "bo", "ann"), followTag("bo", "#Go"),
		s.Post("all", "ann", feed.Minute).With("text", "#GO", "communityId", "g"), s.Post("grouped", "far", 2*feed.Minute).With("communityId", "g"),
		s.Post("tagged", "far", 3*feed.Minute).With("tags", []string{"go"}), s.Post("again", "ann", feed.Second).With("repostOf", "tagged"))
	var got []string
	for _, item := range s.List("bo", "/api/feed/following") {
		got = append(got, fmt.Sprint(item.ID, item.Reasons, item.ReasonTag))
	}
	same(t, "items", got, []string{"all[FOLLOWING COMMUNITY TAG]go", "grouped[COMMUNITY]", "tagged[FOLLOWING TAG]go"})
	s.Call(http.MethodGet, "/api/users/bo/followed-tags/GO", Token("bo"), nil).OK()
}

func TestARouteThatBeginsOrEndsInAScrollMovesNoItem(t *testing.T) {
	member := Op{"type": "member", "communityId": "g", "userId": "bo"}
	list := Op{"type": "list", "userId": "bo", "id": "l"}
	for name, c := range map[string]struct {
		path    string
		off, on Op
	}{
		"a tag":       {"/api/feed/following", followTag("bo", "go").Deleted(), followTag("bo", "go")},
		"a community": {"/api/feed/following", member.With("inFollowing", false), member.With("inFollowing", true)},
		"a member":    {"/api/feed/list", list.With("members", []string{"ann"}), list.With("members", []string{"ann", "far"})},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			s := Start(t)
			s.Write(Op{"type": "community", "id": "g"}, Edge("follow", "bo", "ann"), s.Post("again", "ann", feed.Minute).With("repostOf", "source"),
				s.Post("a", "ann", 2*feed.Minute), s.Post("b", "ann", 3*feed.Minute), s.Post("source", "far", feed.Hour).With("text", "#go", "communityId", "g"))
			scroll := func(before, meanwhile Op) []string {
				s.Write(before)
				query := []string{"limit", "1"}
				if c.path == "/api/feed/list" {
					query = append(query, "id", "l")
				}
				first := s.ListPage("bo", c.path, query...)
				s.Write(meanwhile)
				return EntryIDs(append(first.Entries, s.ListPage("bo", c.path, append(query[2:], "cursor", first.NextCursor)...).Entries...))
			}
			same(t, "when it begins", scroll(c.off, c.on), []string{"source", "a", "b"})
			same(t, "when it ends", scroll(c.on, c.off), []string{"a", "b", "source"})
		})
	}
}

func TestManyFollowedTagsMergeToAnyDepth(t *testing.T) {
	t.Parallel()
	s := Start(t)
	var writes []Op
	for _, tag := range Names("t", feed.MaxFollowedTags) {
		writes = append(writes, followTag("bo", tag))
	}
	want := Names("p", 1500)
	for i, id := range want {
		// One tag is on a third of the posts, and many posts have two.
		tags := []string{fmt.Sprint("t", i%40), fmt.Sprint("t", i%3*(i%200)%200)}
		writes = append(writes, s.Post(id, "far", feed.Time(i+1)*feed.Minute).With("tags", tags))
	}
	s.Write(writes...)
	same(t, "downward", IDs(s.Scroll("bo", feed.Following, "limit", "70")), want)
	s.Call(http.MethodPut, "/api/feed/following/marker", Token("bo"), Op{"itemId": "p400"}).OK()
	var above []string
	for page := s.Page("bo", feed.Following, "from", "marker"); page.PrevCursor != ""; {
		page = s.Page("bo", feed.Following, "cursor", page.PrevCursor, "limit", "100")
		above = append(IDs(page.Items), above...)
	}
	same(t, "upward", above, want[:400])
	same(t, "one too many", s.Call(http.MethodPut, "/api/users/bo/followed-tags/more", Token("bo"), nil).Refused(400, "INVALID_REQUEST").Field, "tag")
}

func TestAListIsItsOwnersUntilItIsPublic(t *testing.T) {
	t.Parallel()
	s := Start(t)
	list := Op{"type": "list", "userId": "bo", "id": "l", "members": []string{"ann", "shy"}}
	s.Write(User("shy").With("private", true), s.Post("a", "ann", feed.Minute), s.Post("s", "shy", feed.Minute), list)
	ask := func() Answer { return s.Get("cy", feed.ListFeed, "id", "l", "owner", "bo") }
	ask().Refused(http.StatusNotFound, "NOT_FOUND")
	s.Write(list.With("public", true))
	same(t, "a public list", IDs(ask().Page().Items), []string{"a"})
	for _, closing := range []Op{User("bo").With("private", true), Edge("block", "bo", "cy")} {
		s.Write(User("bo").With("private", false), closing)
		ask().Refused(http.StatusNotFound, "NOT_FOUND")
	}
	same(t, "without an id", s.Get("bo", feed.ListFeed).Refused(400, "INVALID_REQUEST").Field, "id")
}

func TestRareEntriesOfBusyTimelinesComeOnOnePage(t *testing.T) {
	t.Parallel()
	s := Start(t)
	s.Configure("paging", "scanBudget", 150)
	s.Write(Edge("follow", "bo", "ann"), followTag("bo", "go"), Edge("mute", "bo", "bot"))
	s.Posts("gone", 900, []string{"ann"}, "channel", "stories", "expiresAt", s.Clock.Now()-feed.Second)
	s.Posts("plain", 900, []string{"ann"})
	s.Posts("spam", 900, []string{"bot"}, "tags", []string{"go"})
	old := func(id string, fields ...any) Op { return s.Post(id, "ann", 9*feed.Day).With(fields...) }
	s.Write(old("clip", "media", []Op{{"type": "Video"}}), old("pin", "pinned", true), old("answer", "replyTo", "pin"),
		old("story", "channel", "Stories", "expiresAt", s.Clock.Now()+feed.Hour))
	for _, c := range []struct {
		scene feed.Scene
		want  string
		query []string
	}{
		{feed.Following, "clip", []string{"media", "video"}},
		{feed.Following, "story", []string{"channel", "stories"}},
		{feed.Latest, "clip", []string{"author", "ann", "media", "any"}},
		{feed.Latest, "pin", []string{"author", "ann", "pinned", "true"}},
		{feed.Latest, "answer", []string{"author", "ann", "kind", "replies"}},
		{feed.Latest, "clip", []string{"media", "video", "media", "audio"}},
	} {
		page := s.Page("bo", c.scene, c.query...)
		same(t, fmt.Sprint(c.scene, c.query), []any{IDs(page.Items), page.HasMore}, []any{[]string{c.want}, false})
	}
	s.Write(Op{"type": "post", "id": "plain00007", "pinned": true})
	same(t, "after an edit", IDs(s.Page("bo", feed.Latest, "author", "ann", "pinned", "true").Items), []string{"plain00007", "pin"})
	same(t, "the author's own stories", len(s.Page("ann", feed.Following, "channel", "stories").Items), 20)
}

func TestADeclaredFeedHasItsScenesRoutesAndItsOwnSettings(t *testing.T) {
	t.Parallel()
	s := Start(t)
	clips := s.Posts("clip", 30, Names("a", 30), "media", []Op{{"type": "video"}})
	s.Posts("text", 30, Names("a", 30))
	s.Get("bo", "reels").Refused(http.StatusNotFound, "NOT_FOUND")
	s.Peer().Configure("feeds", "reels", Op{"scene": "for-you", "filter": Op{"media": "video"}, "patch": Op{"forYou": Op{"servedIsSeen": true}}})
	s.Write(Edge("mute", "bo", "a0").With("scenes", []string{"for-you"}))
	first := s.Page("bo", "reels")
	s.Get("bo", feed.ForYou, "cursor", first.NextCursor, "media", "video").Refused(http.StatusBadRequest, "INVALID_CURSOR")
	same(t, "a scroll", sorted(s.Rest("bo", "reels", first)), clips[1:])
	same(t, "what was served is seen", len(s.Refresh("bo", "reels").Items), 0)
	same(t, "explain", s.Explain("bo", "reels", "text00001").Rule, "NOT_A_CANDIDATE")
	same(t, "its metrics", s.Metric(`twinfeed_returned_total{scene="reels"}`), "29")
	s.Report(Event("bo", "view", clips[1]).With("scene", "reels"))
	same(t, "a fixed filter", s.Get("bo", "reels", "media", "image").Refused(400, "INVALID_REQUEST").Field, "media")
	same(t, "another scene's parameter", s.Get("bo", "reels", "from", "marker").Refused(400, "INVALID_REQUEST").Field, "from")
	s.Call(http.MethodGet, "/api/feed/reels/marker", Token("bo"), nil).Refused(http.StatusNotFound, "NOT_FOUND")

	for field, feeds := range map[string]Op{
		"feeds.stream":                      {"stream": Op{"scene": "hot"}},
		"feeds.Big":                         {"Big": Op{"scene": "hot"}},
		"feeds.x.scene":                     {"x": Op{"scene": "likes"}},
		"feeds.x.filter.author":             {"x": Op{"scene": "hot", "filter": Op{"author": "ann"}}},
		"feeds.x.filter.language":           {"x": Op{"scene": "hot", "filter": Op{"language": "English"}}},
		"feeds.x.patch.hot.like":            {"x": Op{"scene": "hot", "patch": Op{"hot": Op{"like": -1}}}},
		"feeds.x.patch.guests.hiddenLabels": {"x": Op{"scene": "hot", "patch": Op{"guests": Op{"hiddenLabels": []string{"a"}}}}},
	} {
		same(t, "the field", s.Call(http.MethodPatch, "/api/admin/config", Admin, Op{"feeds": feeds}).Refused(400, "INVALID_REQUEST").Field, field)
	}
	same(t, "the scene itself", slices.ContainsFunc(s.Page("bo", feed.ForYou).Items, func(i Item) bool { return i.ID < "text" }), false)
}
