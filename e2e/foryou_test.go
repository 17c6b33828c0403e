package e2e

import (
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"testing"

	. "twinfeed/e2e/harness"
	"twinfeed/feed"
)

// crowd starts a deployment with public posts by 50 authors.
func crowd(t *testing.T, posts int, options ...Option) (*Server, []string) {
	t.Parallel()
	s := Start(t, options...)
	ids := s.Posts("c", posts, Names("author", 50))
	s.Settle()
	return s, ids
}

func sorted(items []Item) []string { return slices.Sorted(slices.Values(IDs(items))) }

func TestForYouCrossesPoolsWithoutRepeatsOrAnEarlyEnd(t *testing.T) {
	s, all := crowd(t, 1200)
	s.Unchecked = true
	first := s.Page("bo", feed.ForYou, "limit", "100")
	s.Rebuild("bo", feed.ForYou)
	items := s.Peer().Rest("bo", feed.ForYou, first, "limit", "100")
	same(t, "the scroll", sorted(items), all)
	for i := 1; i < 500; i++ {
		if items[i].Post.Author.ID == items[i-1].Post.Author.ID {
			t.Fatalf("items %d and %d are both by %s", i, i+1, items[i].Post.Author.ID)
		}
	}
	second := s.Page("bo", feed.ForYou, "cursor", first.NextCursor, "limit", "100")
	same(t, "a cursor used again", IDs(second.Items), IDs(items[100:200]))
}

func TestRefreshGivesWhatWasNotServedAndServedIsNotSeen(t *testing.T) {
	s, all := crowd(t, 300, WithoutWorker)
	served := IDs(s.Page("bo", feed.ForYou).Items)
	var reasons []string
	for i := range 10 {
		if i == 2 {
			s.Rebuild("bo", feed.ForYou)
		}
		page := s.Refresh("bo", feed.ForYou)
		served, reasons = append(served, IDs(page.Items)...), append(reasons, page.Refresh.Reason)
	}
	same(t, "distinct posts", len(slices.Compact(slices.Sorted(slices.Values(served)))), 220)
	same(t, "reasons", reasons[:3], []string{"REBUILD_QUEUED", "CURRENT_VERSION_FRESH", "NEW_VERSION"})
	same(t, "a scroll from a refresh", sorted(s.Rest("bo", feed.ForYou, s.Refresh("bo", feed.ForYou))), all)

	s.Configure("forYou", "servedIsSeen", true)
	swiped := s.Page("bo", feed.ForYou).Items[0].PostID
	same(t, "with servedIsSeen", s.Explain("bo", feed.ForYou, swiped).Rule, "SEEN")
}

func TestSeenPostsReturnAfterTheirTimeButLikedOnesNever(t *testing.T) {
	s, all := crowd(t, 3)
	s.Report(Event("bo", "impression", all[0]), Event("bo", "like", all[1]))
	s.Clock.Advance(14 * feed.Day)
	same(t, "after 14 days", sorted(s.Scroll("bo", feed.ForYou)), all[2:])
	s.Clock.Advance(2 * feed.Day)
	same(t, "after 16 days", sorted(s.Scroll("bo", feed.ForYou)), []string{all[0], all[2]})
}

func TestAViewerWithVeryManyLikesKeepsThemAll(t *testing.T) {
	s, all := crowd(t, 2150)
	s.Unchecked = true
	var likes []Op
	for _, id := range all[:2100] {
		likes = append(likes, Event("bo", "like", id))
	}
	s.Report(append(likes, Event("bo", "view", all[2099]))...)
	same(t, "For You", sorted(s.Scroll("bo", feed.ForYou)), all[2100:])
	same(t, "liked", s.Page("bo", feed.History).Items[0].Viewer.Liked, true)
}

func TestALateBuildGivesRealPostsAndADurableCommand(t *testing.T) {
	s, all := crowd(t, 60, WithoutWorker)
	s.Report(Event("bo", "like", all[0]))
	s.Write(Edge("block", "author1", "bo"))
	answer := make(chan struct{})
	recommender := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		<-answer
		_, _ = w.Write([]byte("{}"))
	}))
	defer recommender.Close()
	s.Configure("ranking", "external", Op{"url": recommender.URL}, "recall", Op{"external": Op{"deadlineMs": 1500}})
	page := s.Page("bo", feed.ForYou)
	close(answer)
	same(t, "the fallback", []any{page.Condition, len(s.Rest("bo", feed.ForYou, page))}, []any{feed.Fallback, 57})
	same(t, "its next page", s.Page("bo", feed.ForYou, "cursor", page.NextCursor).Condition, feed.OK)
	s.Close()

	s = s.Peer(WithWorker)
	Until(t, "a worker builds the pool unasked", func() bool {
		return strings.Contains(string(s.Call(http.MethodGet, "/api/admin/viewers/bo", Admin, nil).OK().Body), `"scene":"for-you"`)
	})
	same(t, "afterwards", s.Page("bo", feed.ForYou).Condition, feed.OK)
}

func TestFeedbackAndTheLowWatermarkRenewThePool(t *testing.T) {
	s, all := crowd(t, 400)
	s.Configure("forYou", "debounceSeconds", 0)
	first := s.Page("bo", feed.ForYou, "limit", "60")
	s.Page("bo", feed.ForYou, "limit", "60", "cursor", first.NextCursor)
	Until(t, "the low watermark leads to a new pool", func() bool { return s.Page("bo", feed.ForYou).FeedVersion != first.FeedVersion })

	before := s.Page("bo", feed.ForYou).FeedVersion
	s.Report(Event("bo", "showLess", all[0]))
	if after := s.Refresh("bo", feed.ForYou); after.FeedVersion == before || after.Refresh.Reason != "NEW_VERSION" {
		t.Errorf("a refresh after feedback gave %s, %s", after.FeedVersion, after.Refresh.Reason)
	}
}

func TestTheSweepKeepsActiveVersionsAndCursorsLastAnHour(t *testing.T) {
	s, _ := crowd(t, 60, WithoutWorker)
	// A short page, so that no rebuild is queued for cy.
	old, active := s.Page("bo", feed.ForYou), s.Page("cy", feed.ForYou, "limit", "5")
	s.Rebuild("bo", feed.ForYou)
	s.Clock.Advance(3 * feed.Hour)
	s.Settle()
	s.Peer().Get("bo", feed.ForYou, "cursor", old.NextCursor).OK()
	s.Clock.Advance(30 * feed.Day)
	s.Settle()
	other := s.Peer()
	other.Get("bo", feed.ForYou, "cursor", old.NextCursor).Refused(http.StatusGone, "CURSOR_EXPIRED")
	other.Get("cy", feed.ForYou, "cursor", active.NextCursor).OK()
}

func TestHotHoldsStillWhileScoresMoveAndTakesNewPostsAtOnce(t *testing.T) {
	s, all := crowd(t, 50)
	s.Report(Event("x", "like", all[30]), Event("y", "like", all[30]), Event("x", "like", all[40]))
	s.Settle()
	first := s.Page("bo", feed.Hot, "limit", "10")
	s.Report(Event("x", "comment", all[49]), Event("y", "comment", all[49]), Event("z", "comment", all[49]))
	s.Settle()
	same(t, "the old scroll", IDs(s.Rest("bo", feed.Hot, first, "limit", "10")), slices.Concat([]string{all[30], all[40]}, all[:30], all[31:40], all[41:]))
	s.Write(s.Post("new", "ann", 0))
	same(t, "a new scroll", IDs(s.Page("bo", feed.Hot, "limit", "4").Items), []string{all[49], all[30], all[40], "new"})
	same(t, "its position", s.Explain("bo", feed.Hot, "new").Position, 4)

	s.Write(Op{"type": "post", "id": all[40], "tags": []string{"#Go"}}, Op{"type": "post", "id": all[2], "text": "in #GO"},
		Op{"type": "settings", "userId": "bo", "interests": []string{"go"}})
	same(t, "by tag", IDs(s.Scroll("bo", feed.Hot, "tag", "go")), []string{all[40], all[2]})
	fallback := s.Page("bo", feed.Hot, "category", "empty")
	same(t, "an empty category", []any{fallback.Condition, len(s.Rest("bo", feed.Hot, fallback, "category", "empty"))}, []any{feed.Fallback, 51})

	var preview struct{ Current, Proposed Page }
	s.Call(http.MethodPost, "/api/admin/config/preview", Admin, Op{"viewer": "bo", "scene": "hot", "patch": Op{"hot": Op{"interestBoost": 50}}}).OK().Decode(&preview)
	same(t, "a preview of the boost", []string{preview.Current.Items[0].ID, preview.Proposed.Items[0].ID, s.Page("bo", feed.Hot).Items[0].ID},
		[]string{all[49], all[40], all[49]})
}

func TestFeaturedSlotsObeyDatesAndRulesAndNeverRepeat(t *testing.T) {
	s, all := crowd(t, 45)
	for _, scene := range []feed.Scene{feed.Hot, feed.ForYou} {
		feature := func(post string, position int, more ...any) {
			s.Call(http.MethodPut, "/api/admin/featured/"+post, Admin, Op{"scene": scene, "position": position, "from": nil}.With(more...)).OK()
		}
		feature(all[44], 1)
		feature(all[0], 22)
		feature(all[1], 500)
		feature(all[2], 2, "from", (s.Clock.Now() + feed.Hour).String())
		feature(all[3], 3)
		s.Write(Edge("mute", "bo", "author3"))
		first := s.Page("bo", scene)
		feature(first.Items[5].ID, 30)
		items := s.Rest("bo", scene, first)
		s.Call(http.MethodDelete, "/api/admin/featured/"+first.Items[5].ID, Admin, nil).OK()
		var featured []any
		for i, item := range items {
			if item.Reason == "FEATURED" {
				featured = append(featured, i+1, item.ID)
			}
		}
		same(t, "featured in "+string(scene), featured, []any{1, all[44], 22, all[0], 44, all[1]})
		same(t, "all of "+string(scene), sorted(items), slices.Concat(all[:3], all[4:]))
	}
}
