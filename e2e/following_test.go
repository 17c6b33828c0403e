package e2e

import (
	"fmt"
	"net/http"
	"slices"
	"testing"

	. "twinfeed/e2e/harness"
	"twinfeed/feed"
)

func same[T any](t *testing.T, what string, got, want T) {
	t.Helper()
	if g, w := fmt.Sprintf("%v", got), fmt.Sprintf("%v", want); g != w {
		t.Fatalf("%s:\n got %.700s\nwant %.700s", what, g, w)
	}
}

// timeline starts a deployment in which bo follows ann, who has that many posts.
func timeline(t *testing.T, posts int, options ...Option) (*Server, []string) {
	t.Parallel()
	s := Start(t, options...)
	s.Write(Edge("follow", "bo", "ann"))
	return s, s.Posts("p", posts, []string{"ann"})
}

func newCount(s *Server, viewer, version string) int {
	var status struct{ NewCount int }
	s.Call(http.MethodGet, "/api/feed/following/status"+Query("feedVersion", version), Token(viewer), nil).OK().Decode(&status)
	return status.NewCount
}

func TestAScrollIsStableWhilePostsArrive(t *testing.T) {
	s, old := timeline(t, 300)
	first := s.Page("bo", feed.Following)
	s.Write(s.Post("new", "ann", 0), s.Post("unseen", "ann", 0).With("audience", "self"))

	kept := s.Page("bo", feed.Following)
	same(t, "a young snapshot", []any{kept.FeedVersion, kept.Items[0].ID, kept.Refresh.Reason, kept.Refresh.NewCount},
		[]any{first.FeedVersion, old[0], "NEWER_AVAILABLE", 1})
	s.Clock.Advance(31 * feed.Second)
	same(t, "after 30 s", s.Page("bo", feed.Following).Items[0].ID, "new")

	s.Write(slices.Collect(func(yield func(Op) bool) {
		for _, id := range Names("flood", 150) {
			yield(s.Post(id, "ann", 0))
		}
	})...)
	same(t, "newCount", newCount(s, "bo", first.FeedVersion), 100)
	same(t, "the old scroll", IDs(s.Peer().Rest("bo", feed.Following, first)), old)
	same(t, "refresh", s.Refresh("bo", feed.Following).Refresh.Reason, "NEW_VERSION")
	same(t, "a second refresh, elsewhere", s.Peer().Refresh("bo", feed.Following).Refresh.Reason, "CURRENT_VERSION_FRESH")
}

func TestOwnWritesAndLatePostsShowAtOnce(t *testing.T) {
	s, old := timeline(t, 3)
	s.Write(s.Post("older", "cy", feed.Day))
	for _, step := range []struct {
		write Op
		want  []string
	}{
		{User("bo"), old},
		{s.Post("mine", "bo", 0), slices.Concat([]string{"mine"}, old)},
		{Edge("follow", "bo", "cy"), slices.Concat([]string{"mine"}, old, []string{"older"})},
		{s.Post("late", "ann", feed.Hour), slices.Concat([]string{"mine"}, old, []string{"late", "older"})},
		{Edge("follow", "bo", "ann").Deleted(), []string{"mine", "older"}},
	} {
		s.Write(step.write)
		same(t, fmt.Sprint("after ", step.write), IDs(s.Page("bo", feed.Following).Items), step.want)
	}
}

func TestManyAuthorsMergeToAnyDepth(t *testing.T) {
	t.Parallel()
	s := Start(t)
	s.Unchecked = true
	// One author writes most of it, which is the hard case for a query that samples each author.
	authors := append(Names("a", 150), slices.Repeat([]string{"busy"}, 200)...)
	for _, author := range authors[:151] {
		s.Write(Edge("follow", "bo", author))
	}
	want := s.Posts("p", 1500, authors)
	same(t, "the scroll", IDs(s.Scroll("bo", feed.Following, "limit", "37")), want)
}

func TestAWallOfHiddenPostsIsNotTheEnd(t *testing.T) {
	s, _ := timeline(t, 0)
	s.Configure("paging", "scanBudget", 100)
	s.Posts("wall", 450, []string{"ann"}, "text", "a SPOILER!")
	s.Write(s.Post("behind", "ann", feed.Day), Op{"type": "mutedWord", "userId": "bo", "word": "spoiler"})
	first := s.Page("bo", feed.Following)
	same(t, "the first page", []any{len(first.Items), first.HasMore, first.Condition}, []any{0, true, feed.HighFilterRate})
	same(t, "the scroll", IDs(s.Rest("bo", feed.Following, first)), []string{"behind"})
}

func TestRepostsGroupAcrossPagesAndDays(t *testing.T) {
	s, _ := timeline(t, 150)
	s.Write(Edge("follow", "bo", "cy"), s.Post("p", "far", 30*feed.Hour), s.Post("first", "ann", 29*feed.Hour).With("repostOf", "p"),
		s.Post("second", "cy", 7*feed.Hour).With("repostOf", "first"), s.Post("next-day", "cy", 0).With("repostOf", "p"))
	reposts := func() (found []string) {
		for i, item := range s.Scroll("bo", feed.Following) {
			if item.PostID == "p" {
				found = append(found, fmt.Sprint(i, item.RepostedBy))
			}
		}
		return found
	}
	same(t, "grouped", reposts(), []string{"0 [{cy}]", "151 [{ann} {cy}]"})
	s.Write(Op{"type": "post", "id": "first"}.Deleted())
	same(t, "one undone", reposts(), []string{"0 [{cy}]", "151 [{cy}]"})
	s.Write(Edge("mute", "bo", "cy"), s.Post("again", "ann", 8*feed.Hour).With("repostOf", "p"))
	same(t, "one muted, one made again", reposts(), []string{"150 [{ann}]"})
}

func TestAViralPostListsOnlyFollowedReposters(t *testing.T) {
	s, _ := timeline(t, 0)
	s.Write(s.Post("viral", "far", feed.Day))
	s.Posts("r", 400, append(Names("fan", 399), "ann"), "repostOf", "viral")
	items := s.Scroll("bo", feed.Following)
	same(t, "the feed", fmt.Sprint(IDs(items), items[0].RepostedBy, items[0].Post.Counts.Shares), "[viral] [{ann}] 400")
}

func setMarker(s *Server, viewer string, item any) Answer {
	return s.Call(http.MethodPut, "/api/feed/following/marker", Token(viewer), Op{"itemId": item})
}

func TestTheMarkerLeadsThroughAllThatCameSince(t *testing.T) {
	s, all := timeline(t, 260)
	top := s.Page("bo", feed.Following, "from", "marker")
	same(t, "with no marker", []string{top.Items[0].ID, top.PrevCursor}, []string{all[0], ""})
	setMarker(s, "bo", "unknown").Refused(http.StatusNotFound, "NOT_FOUND")
	setMarker(s, "bo", all[200]).OK()
	s.Write(Op{"type": "post", "id": all[200]}.Deleted())

	other := s.Peer()
	page := other.Page("bo", feed.Following, "from", "marker")
	same(t, "downward", IDs(other.Rest("bo", feed.Following, page)), all[201:])
	s.Write(s.Post("meanwhile", "ann", 0))
	var above []string
	for page.PrevCursor != "" {
		page = s.Page("bo", feed.Following, "cursor", page.PrevCursor, "limit", "33")
		above = append(IDs(page.Items), above...)
	}
	same(t, "upward", above, append([]string{"meanwhile"}, all[:200]...))
}

func TestCatchUpRanksInTurnsAndHoldsStill(t *testing.T) {
	s, old := timeline(t, 30)
	s.Write(Edge("follow", "bo", "cy"))
	setMarker(s, "bo", old[0]).OK()
	for i, likes := range []int{5, 9, 7, 8, 6} {
		s.Write(s.Post(fmt.Sprint("ann", likes), "ann", feed.Time(i)).With("baseCounts", Op{"likes": likes}))
	}
	s.Write(s.Post("cy1", "cy", 0), s.Post("cy0", "cy", 1000))
	s.Report(Event("x", "like", "cy1"))
	s.Settle()
	first := s.Page("bo", feed.Following, "from", "marker", "order", "top", "limit", "2")
	s.Write(Op{"type": "post", "id": "ann5", "baseCounts": Op{"likes": 1000}})
	same(t, "the order", IDs(s.Peer().Rest("bo", feed.Following, first, "limit", "2")), []string{"ann9", "ann8", "cy1", "cy0", "ann7", "ann6", "ann5"})

	s.Configure("following", "catchUpWindow", 3)
	got := IDs(s.Rest("bo", feed.Following, s.Page("bo", feed.Following, "from", "marker", "order", "top")))
	slices.Sort(got)
	same(t, "across windows", got, []string{"ann5", "ann6", "ann7", "ann8", "ann9", "cy0", "cy1"})
}

func TestEmptyPagesSayWhy(t *testing.T) {
	s, _ := timeline(t, 0)
	conditions := func(viewer string) (all []feed.Condition) {
		for _, scene := range feed.Feeds {
			all = append(all, s.Page(viewer, scene).Condition)
		}
		return all
	}
	same(t, "nobody followed", conditions("cy"), []feed.Condition{feed.NoFollows, feed.NoPosts, feed.NoPosts, feed.NoPosts})
	s.Write(s.Post("only", "far", 0))
	same(t, "one post", conditions("bo"), []feed.Condition{feed.NoPosts, feed.ColdStart, feed.OK, feed.OK})
	s.Report(Event("bo", "impression", "only"))
	same(t, "one post, seen", conditions("bo"), []feed.Condition{feed.NoPosts, feed.AllSeen, feed.OK, feed.OK})
}

func TestHiddenCandidatesAreMadeUpForAndScannedOnce(t *testing.T) {
	s, all := timeline(t, 100)
	var hidden []Op
	var want []string
	for i, id := range all {
		if i < 30 && i%3 != 0 {
			hidden = append(hidden, Op{"type": "post", "id": id, "hidden": true})
		} else {
			want = append(want, id)
		}
	}
	s.Write(hidden...)
	if got := IDs(s.Scroll("bo", feed.Following)); !slices.Equal(got, want) {
		t.Errorf("got %v\nwant %v", got, want)
	}
	scanned, filtered := s.Metric(`twinfeed_scanned_total{scene="following"}`), s.Metric(`twinfeed_filtered_total{rule="HIDDEN",scene="following"}`)
	if scanned != "100" || filtered != "20" {
		t.Errorf("scanned %s and filtered %s, want 100 and 20", scanned, filtered)
	}
}
