package e2e

import (
	"fmt"
	"math/rand/v2"
	"net/http"
	"slices"
	"strings"
	"testing"

	"twinfeed/app"
	. "twinfeed/e2e/harness"
	"twinfeed/feed"
)

// topical starts a deployment with 100 posts on each of five tags, named like birds7. Each tag has five fans.
func topical(t *testing.T) (s *Server, all []string) {
	t.Parallel()
	s = Start(t, func(s *app.Settings) { s.Gateway.Guests = true })
	var posts, likes []Op
	for _, tag := range []string{"birds", "cars", "food", "go", "music"} {
		for i := range 100 {
			id := fmt.Sprint(tag, i)
			all, posts = append(all, id), append(posts, s.Post(id, fmt.Sprint(tag, "-author", i%20), feed.Time(1+i)*feed.Minute).With("text", "", "tags", []string{tag}))
			if i%2 == 0 {
				likes = append(likes, Event(fmt.Sprint(tag, "-fan", i%5), "like", id))
			}
		}
	}
	s.Write(posts...)
	s.Report(likes...)
	s.Settle()
	slices.Sort(all)
	return s, all
}

func on(tag string, items []Item) int {
	return len(slices.DeleteFunc(IDs(items), func(id string) bool { return !strings.HasPrefix(id, tag) }))
}

func TestTheFirstForYouPageIsTheViewersOwn(t *testing.T) {
	s, _ := topical(t)
	if page := s.Page("food-fan3", feed.ForYou); page.Condition != feed.OK || on("food", page.Items) < 10 {
		t.Errorf("%s: %v", page.Condition, IDs(page.Items))
	}
}

func TestAScrollFollowsFeedback(t *testing.T) {
	s, _ := topical(t)
	next := func(viewer string, page Page) Page { return s.Page(viewer, feed.ForYou, "cursor", page.NextCursor) }
	did := func(viewer, kind string) {
		s.Report(Event(viewer, kind, "birds97"), Event(viewer, kind, "birds98"), Event(viewer, kind, "birds99"))
	}
	liker, swiper, fan := s.Page("liker", feed.ForYou), s.Page("swiper", feed.ForYou), s.Page("birds-fan0", feed.ForYou)
	did("liker", "like")
	did("swiper", "complete")
	did("birds-fan0", "showLess")
	for name, page := range map[string]Page{"likes": next("liker", next("liker", liker)), "finishes": next("swiper", next("swiper", swiper))} {
		if on("birds", page.Items) < 8 {
			t.Errorf("two pages after three %s: %v", name, IDs(page.Items))
		}
	}
	if page := next("birds-fan0", fan); on("birds", page.Items) > on("birds", fan.Items)/2 {
		t.Errorf("after three showLess: %v, before: %v", IDs(page.Items), IDs(fan.Items))
	}
}

func TestAScrollThatIsRankedAgainRepeatsAndSkipsNothing(t *testing.T) {
	s, all := topical(t)
	s.Unchecked = true
	gateways, dice := []*Server{s, s.Peer()}, rand.New(rand.NewPCG(4, 4))
	var served []Item
	for page := s.Page("bo", feed.ForYou); ; {
		served = append(served, page.Items...)
		if !page.HasMore {
			break
		}
		for range dice.IntN(3) {
			kinds := []string{"like", "impression", "complete", "showLess", "dislike"}
			s.Report(Event("bo", kinds[dice.IntN(len(kinds))], served[dice.IntN(len(served))].PostID))
		}
		page = gateways[dice.IntN(2)].Page("bo", feed.ForYou, "cursor", page.NextCursor, "limit", fmt.Sprint(1+dice.IntN(40)))
	}
	same(t, "the scroll", sorted(served), all)
}

func TestAGuestMayNameInterests(t *testing.T) {
	s, _ := topical(t)
	get := func(query string) Answer { return s.Call(http.MethodGet, "/api/feed/for-you?"+query, "", nil) }
	first := get("interests=Cars,%23go&interests=unheard-of").Page()
	for name, page := range map[string]Page{"first": first, "second": get("cursor=" + first.NextCursor).Page()} {
		if on("cars", page.Items)+on("go", page.Items) < 12 {
			t.Errorf("the %s page: %v", name, IDs(page.Items))
		}
	}
	if other := get("interests=music").Page(); on("music", other.Items) < 12 {
		t.Errorf("another guest's page: %v", IDs(other.Items))
	}
	same(t, "the field", get("interests="+strings.Repeat("a,", 21)).Refused(http.StatusBadRequest, "INVALID_REQUEST").Field, "interests")
}

func TestEmbeddingsAloneCarryTaste(t *testing.T) {
	t.Parallel()
	s := Start(t)
	var posts []Op
	for i := range 400 {
		embedding := slices.Repeat([]float64{1}, 8)
		embedding[i%8] += 0.5
		posts = append(posts, s.Post(fmt.Sprint("axis", i%8, "-", i), fmt.Sprint("author", i), feed.Time(1+i)*feed.Hour).With("text", "", "embedding", embedding))
	}
	s.Write(posts...)
	s.Report(Event("bo", "like", "axis3-395"), Event("bo", "like", "axis3-387"))
	s.Settle()
	if page := s.Page("bo", feed.ForYou); on("axis3", page.Items) < 15 {
		t.Errorf("For You: %v", IDs(page.Items))
	}
	same(t, "similar posts on the axis", on("axis5", s.Call(http.MethodGet, "/api/posts/axis5-5/similar", Token("bo"), nil).Page().Items), 20)
}

func TestOneLikeDoesNotEraseChosenInterests(t *testing.T) {
	s, _ := topical(t)
	s.Write(Op{"type": "settings", "userId": "bo", "interests": []string{"birds", "music"}})
	s.Page("bo", feed.ForYou)
	s.Report(Event("bo", "like", "food4"))
	if items := s.Refresh("bo", feed.ForYou).Items; on("birds", items)+on("music", items) < 7 || on("food", items) == 0 {
		t.Errorf("after the like: %v", IDs(items))
	}
}
