package e2e

import (
	"fmt"
	"math/rand/v2"
	"net/http"
	"sync"
	"testing"

	"twinfeed/control"
	"twinfeed/control/events"
	. "twinfeed/e2e/harness"
	"twinfeed/feed"
)

func countsOf(s *Server, id string) feed.Counts {
	s.Settle()
	return s.Call(http.MethodGet, "/api/cards?id="+id, Token("reader"), nil).Page().Items[0].Post.Counts
}

func TestCountsFollowResponsesThatComeAndGoOnSeveralGateways(t *testing.T) {
	t.Parallel()
	s := Start(t, WithoutWorker)
	s.Write(s.Post("p", "ann", 0))
	type response struct {
		author, reference string
		counts            bool
	}
	var writers sync.WaitGroup
	responses := make([][]response, 3)
	for w, gateway := range []*Server{s, s.Peer(), s.Peer()} {
		writers.Go(func() {
			random := rand.New(rand.NewPCG(uint64(w), 1))
			for i := range 25 {
				r := response{fmt.Sprint("u", random.IntN(4)), []string{"replyTo", "repostOf", "repostOf", "quoteOf"}[random.IntN(4)], true}
				post := gateway.Post(fmt.Sprint("r", w, "-", i), r.author, 0).With(r.reference, "p")
				gateway.Write(post.With("hidden", i%2 == 0))
				last := random.IntN(5)
				gateway.Write([]Op{post.Deleted(), post.With("hidden", true), post.With("audience", "self"), post.With("hidden", false), post.With("hidden", nil, "audience", "followers")}[last])
				r.counts = last > 2
				responses[w] = append(responses[w], r)
			}
		})
	}
	writers.Wait()
	var want feed.Counts
	reposters := map[string]bool{}
	for _, written := range responses {
		for _, r := range written {
			switch {
			case !r.counts:
			case r.reference == "replyTo":
				want.Comments++
			case r.reference == "quoteOf":
				want.Shares++
			default:
				reposters[r.author] = true
			}
		}
	}
	want.Shares += int64(len(reposters))
	same(t, "counts", countsOf(s, "p"), want)
}

// flatHot scores a post as its number of likes, comments, collects and completes.
func flatHot(s *Server) {
	s.Configure("hot", "view", 0, "like", 1, "comment", 1, "collect", 1, "complete", 1, "decayExponent", 0, "windowHours", 2000, "size", 10)
}

func engageInEveryWay(s *Server, user, post string) {
	for _, kind := range []string{"view", "like", "collect", "complete", "comment", "share"} {
		s.Report(Event(user, kind, post))
	}
	for i := range 3 {
		s.Write(reply(s, fmt.Sprint(user, "-on-", post, i), user, post))
	}
}

func TestAuthorsCannotLiftTheirOwnPosts(t *testing.T) {
	s, all := timeline(t, 45, WithoutWorker)
	flatHot(s)
	s.Report(Event("ann", "like", "early"))
	s.Write(s.Post("early", "ann", feed.Minute), s.Post("liked", "ann", feed.Day))
	// More posts than Hot first asks Postgres for, each with counts that only their author made.
	for _, id := range all {
		s.Report(Event("ann", "like", id), Event("ann", "collect", id))
	}
	engageInEveryWay(s, "ann", all[0])
	s.Report(Event("cy", "like", "liked"))
	s.Settle()
	same(t, "Hot", IDs(s.Page("bo", feed.Hot, "limit", "2").Items), []string{"liked", "early"})
	same(t, "catching up", s.Page("bo", feed.Following, "from", "marker", "order", "top").Items[0].PostID, "liked")
	for _, id := range []string{all[0], "early"} {
		same(t, "the features of "+id, engagementFeatures(s, id), engagementFeatures(s, "unknown to all"))
	}
	same(t, "the public counts", countsOf(s, all[0]), feed.Counts{Views: 1, Likes: 1, Comments: 4, Collects: 1, Shares: 1})
}

// engagementFeatures adds up what For You makes of the engagement with a post.
func engagementFeatures(s *Server, id string) (sum float64) {
	var e struct {
		Ranking struct {
			Terms []struct {
				Feature string
				Value   float64
			}
		}
	}
	s.Call(http.MethodGet, "/api/admin/explain"+Query("viewer", "reader", "scene", "for-you", "postId", id), Admin, nil).OK().Decode(&e)
	for _, term := range e.Ranking.Terms {
		if term.Feature == "hot" {
			sum += term.Value
		}
	}
	return sum
}

func TestSuspendedUsersStopCountingUntilTheyAreBack(t *testing.T) {
	s, all := timeline(t, 1, WithoutWorker)
	flatHot(s)
	scores := func() []any {
		s.Settle()
		return []any{s.Explain("bo", feed.Hot, all[0]).Score, engagementFeatures(s, all[0]) > 0}
	}
	engageInEveryWay(s, "bot", all[0])
	same(t, "at first", scores(), []any{7, true})
	s.Write(User("bot").With("suspended", true))
	same(t, "suspended", scores(), []any{0, false})
	s.Write(Op{"type": "post", "id": "bot-on-" + all[0] + "0"}.Deleted())
	s.Report(Event("cy", "comment", all[0]))
	same(t, "after a moderator's delete and another's comment", scores(), []any{1, true})
	s.Write(User("bot").With("suspended", false))
	same(t, "back", scores(), []any{7, true})
}

func TestBackdatingCountsOnce(t *testing.T) {
	s, _ := timeline(t, 0, WithoutWorker)
	flatHot(s)
	s.Write(s.Post("young", "ann", feed.Minute), s.Post("old", "ann", 40*feed.Day))
	for _, id := range []string{"young", "old"} {
		var events []Op
		for day := range feed.Time(29) {
			events = append(events, Op{"type": "complete", "postId": id, "at": s.Clock.Now() - (day+1)*feed.Day})
		}
		s.Call(http.MethodPost, "/api/events", Token("dee"), Op{"events": events}).OK()
		s.Settle()
		same(t, id, s.Explain("bo", feed.Hot, id).Score, 1)
	}
}

func TestThrottledLikesAreCountedAndStayInExperiments(t *testing.T) {
	s, all := timeline(t, 1)
	s.Configure("events", "likesPerAddressPerMinute", 2)
	s.Call(http.MethodPut, "/api/admin/config/experiments/trial", Admin, Op{"variants": []Op{{"name": "a", "share": 0.5}, {"name": "b", "share": 0.5, "patch": Op{}}}}).OK()
	s.Clock.Advance(feed.Minute - s.Clock.Now()%feed.Minute)
	for _, user := range Names("u", 6) {
		version := s.Page(user, feed.Latest).FeedVersion
		s.Call(http.MethodPost, "/api/events", Token(user), Op{"events": []Op{{"type": "like", "postId": all[0], "feedVersion": version}}}).OK()
	}
	same(t, "the metric", s.Metric("twinfeed_throttled_likes_total"), "4")
	store, err := control.Open(s.Settings.PostgresURL, feed.Now)
	same(t, "opening", err, nil)
	defer store.Close()
	var engaged int64
	for _, variant := range []string{"trial:a", "trial:b"} {
		same(t, "reading", store.Events.Outcomes(t.Context(), variant, feed.Now()+1000*feed.Day, func(o events.Outcome) { engaged += o.Engaged }), nil)
	}
	same(t, "engaged", engaged, 6)
}
