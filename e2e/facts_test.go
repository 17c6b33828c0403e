package e2e

import (
	"fmt"
	"net/http"
	"net/url"
	"strings"
	"sync"
	"testing"

	. "twinfeed/e2e/harness"
	"twinfeed/feed"
)

func TestEveryFactIsWrittenReadListedAndDeleted(t *testing.T) {
	t.Parallel()
	// A worker would erase the follows of the user who is deleted here.
	s := Start(t, WithoutWorker)
	odd := url.PathEscape("a/b ?%é\"'{}")
	for path, fields := range map[string]Op{
		"/api/users/" + odd:                  {"name": "Ann", "private": true, "data": Op{"badge": "x"}},
		"/api/posts/" + odd:                  {"authorId": "ann", "tags": []string{"a,b"}, "media": []Op{{"type": "image", "url": "u"}}},
		"/api/users/bo/follows/" + odd:       {"reposts": false, "maxPerDay": 2},
		"/api/users/bo/blocks/" + odd:        {},
		"/api/users/bo/mutes/" + odd:         {"until": "2030-01-01T00:00:00.000Z", "scenes": []string{"hot"}},
		"/api/users/bo/muted-words/" + odd:   {},
		"/api/communities/" + odd:            {"name": "Club"},
		"/api/communities/c/members/m" + odd: {},
		"/api/admin/featured/" + odd:         {"scene": "hot", "position": 1},
		"/api/users/bo/settings":             {"interests": []string{"go"}, "showSensitive": true},
	} {
		s.Call(http.MethodGet, path, Admin, nil).Refused(http.StatusNotFound, "NOT_FOUND")
		s.Call(http.MethodPut, path, Admin, fields.With("version", 3)).OK()
		s.Call(http.MethodPut, path, Admin, Op{}).OK()
		if final := strings.HasPrefix(path, "/api/posts/") || path == "/api/users/"+odd; !final {
			s.Call(http.MethodDelete, path+"?version=2", Admin, nil).OK()
		}
		var record Op
		s.Call(http.MethodGet, path, Admin, nil).OK().Decode(&record)
		for name, want := range fields.With("version", 3) {
			same(t, path+" "+name, record[name], want)
		}
		if collection := path[:strings.LastIndex(path, "/")]; strings.HasSuffix(path, odd) {
			var list struct{ Items []Op }
			s.Call(http.MethodGet, collection, Admin, nil).OK().Decode(&list)
			same(t, collection, list.Items, []Op{record})
		}
		s.Call(http.MethodDelete, path, Admin, nil).OK()
		s.Call(http.MethodGet, path, Admin, nil).Refused(http.StatusNotFound, "NOT_FOUND")
	}
}

func TestListsPage(t *testing.T) {
	t.Parallel()
	s := Start(t)
	for _, target := range Names("t", 7) {
		s.Write(Edge("mute", "bo", target))
	}
	var got []string
	for cursor, first := "", true; first || cursor != ""; first = false {
		var list struct {
			Items      []struct{ TargetID string }
			NextCursor string
		}
		s.Call(http.MethodGet, "/api/users/bo/mutes"+Query("limit", "3", "cursor", cursor), Token("bo"), nil).OK().Decode(&list)
		for _, item := range list.Items {
			got = append(got, item.TargetID)
		}
		cursor = list.NextCursor
	}
	same(t, "the mutes", got, Names("t", 7))
}

func TestValuesComeBackAsTheyWereSent(t *testing.T) {
	t.Parallel()
	s := Start(t)
	const data = `{"z":9007199254740993,"a":[1.50,"<\u00e9>"]}`
	s.Call(http.MethodPost, "/api/batch", Backend, `{"operations":[{"type":"user","id":12345678901234567890},
		{"type":"post","id":"..","authorId":12345678901234567890,"publishedAt":"2020-02-03 04:05:06.789+01:00","data":`+data+`}]}`).OK()
	body := string(s.Call(http.MethodGet, "/api/cards?id=..", Token("bo"), nil).OK().Body)
	for _, want := range []string{`"data":` + data, `"author":{"id":"12345678901234567890"`, `"publishedAt":"2020-02-03T03:05:06.789Z"`} {
		if !strings.Contains(body, want) {
			t.Errorf("%s lacks %s", body, want)
		}
	}
}

func TestBadInputIsRefusedByNameAndChangesNothing(t *testing.T) {
	t.Parallel()
	s := Start(t)
	member := func(name, value string) string { return `{"authorId":"ann","` + name + `":` + value + `}` }
	for body, field := range map[string]string{
		member("visibility", `"private"`):                               "visibility",
		member("Audience", `"self"`):                                    "Audience",
		member("audience", `"friends"`):                                 "audience",
		member("audience", `"self","audience":"public"`):                "audience",
		member("hidden", `"true"`):                                      "hidden",
		member("text", `"a\u0000"`):                                     "text",
		member("text", "\"\xff\""):                                      "text",
		member("text", `"\ud800"`):                                      "text",
		member("text", `"`+strings.Repeat("x", 64<<10+1)+`"`):           "text",
		member("tags", `[`+strings.Repeat(`"t",`, 100)+`"t"]`):          "tags",
		member("tags", `[null]`):                                        "tags",
		member("media", `[{"href":"u"}]`):                               "media",
		member("data", strings.Repeat("[", 33)+strings.Repeat("]", 33)): "data",
		member("data", `{"k":"`+strings.Repeat("x", 16<<10)+`"}`):       "data",
		member("data", `{"\u0000":1}`):                                  "data",
		member("baseCounts", `{"likes":-1}`):                            "baseCounts",
		member("publishedAt", `"yesterday"`):                            "publishedAt",
		member("publishedAt", `"2999-01-01"`):                           "publishedAt",
		member("version", `1.5`):                                        "version",
		member("id", `"other"`):                                         "id",
		member("replyTo", `"p"`):                                        "replyTo",
		member("communityId", `"a\nb"`):                                 "communityId",
		`{}`:                                                            "authorId",
		`[]`:                                                            "body",
		`{"authorId":"ann"} {}`:                                         "body",
		`{"authorId":"ann"`:                                             "body",
		member("data", strings.Repeat("[", 100_000)):                    "body",
	} {
		got := s.Call(http.MethodPut, "/api/posts/p", Backend, body).Refused(http.StatusBadRequest, "INVALID_REQUEST")
		same(t, fmt.Sprintf("%.60s", body), got.Field, field)
	}
	s.Call(http.MethodGet, "/api/posts/p", Backend, nil).Refused(http.StatusNotFound, "NOT_FOUND")
	for path, field := range map[string]string{
		"/api/feed/latest?limit=0": "limit", "/api/feed/latest?limit=101": "limit", "/api/feed/latest?tag=%00": "tag", "/api/feed/latest?author=%ff": "author",
		"/api/feed/following?author=ann": "author", "/api/feed/following?order=top": "order", "/api/feed/hot?from=marker": "from",
		"/api/feed/following/status?feedVersion=fs_x": "feedVersion", "/api/users/" + strings.Repeat("x", 257) + "/mutes": "userId",
	} {
		same(t, path, s.Call(http.MethodGet, path, Token("bo"), nil).Refused(http.StatusBadRequest, "INVALID_REQUEST").Field, field)
	}
	s.Call(http.MethodPost, "/api/batch", Backend, Op{"operations": make([]Op, 1001)}).Refused(http.StatusBadRequest, "INVALID_REQUEST")
	s.Call(http.MethodPost, "/api/events", Backend, Op{"events": make([]Op, 101)}).Refused(http.StatusBadRequest, "INVALID_REQUEST")
	s.Call(http.MethodPut, "/api/users/bo/blocks/bo", Backend, nil).Refused(http.StatusBadRequest, "INVALID_REQUEST")
	s.Call(http.MethodPost, "/api/batch", Backend, strings.Repeat(" ", 4<<20+1)).Refused(http.StatusRequestEntityTooLarge, "TOO_LARGE")

	var words []Op
	for _, word := range Names("w", 1000) {
		words = append(words, Op{"type": "mutedWord", "userId": "bo", "word": word})
	}
	s.Write(words...)
	s.Call(http.MethodPut, "/api/users/bo/muted-words/more", Token("bo"), nil).Refused(http.StatusBadRequest, "INVALID_REQUEST")
}

func TestRacingWritersSettleOnTheHighestVersion(t *testing.T) {
	t.Parallel()
	s := Start(t)
	gateways := []*Server{s, s.Peer(), s.Peer()}
	var writers sync.WaitGroup
	for version := range 60 {
		writers.Go(func() {
			gateways[version%3].Write(User("ann").With("version", version, "name", fmt.Sprint("v", version)))
		})
	}
	writers.Wait()
	s.Write(Op{"type": "post", "id": "p", "authorId": "ann"})
	same(t, "the name", s.Page("bo", feed.Latest).Items[0].Post.Author.Name, "v59")
}

func TestEventsCountOnceAndFailAlone(t *testing.T) {
	s, ids := timeline(t, 1)
	post, now := ids[0], s.Clock.Now()
	s.Write(s.Post("secret", "cy", 0).With("audience", "followers"), s.Post("reply", "cy", 0).With("replyTo", post), User("bad").With("suspended", true))
	var outcomes Outcomes
	s.Call(http.MethodPost, "/api/events", Token("bo"), Op{"events": []Op{
		{"type": "like", "postId": post, "unknown": 1}, {"type": "like", "postId": "secret"}, {"type": "like", "postId": "nothing"},
		{"type": "comment", "postId": post}, Event("cy", "like", post), {"type": "view", "postId": post, "at": (now - 31*feed.Day).String()},
		{"type": "unlike", "postId": post, "at": (now - feed.Hour).String()}, {"type": "view", "postId": post, "durationMs": "1200"},
		{"type": "play", "postId": post}, {"type": "report", "postId": post}, {"type": "view", "postId": post, "progress": 2},
	}}).OK().Decode(&outcomes)
	same(t, "rejections", fmt.Sprint(outcomes), "{5 [{1 NOT_FOUND } {2 NOT_FOUND } {3 FORBIDDEN } {4 FORBIDDEN } {5 INVALID_REQUEST at} {10 INVALID_REQUEST progress}]}")
	s.Call(http.MethodPost, "/api/events", Backend, Op{"events": []Op{Event("bad", "like", post), {"type": "like", "postId": post}}}).OK().Decode(&outcomes)
	same(t, "from a backend", outcomes.Accepted, 0)
	for range 2 {
		s.Report(Event("cy", "comment", post).With("id", "e1"), Event("cy", "uncollect", post), Event("cy", "view", post).With("at", (now-2*feed.Day).String()), Event("cy", "view", post))
	}
	other := s.Peer()
	same(t, "liked at once", other.Page("bo", feed.Following).Items[0].Viewer.Liked, true)
	want := feed.Counts{Views: 3, Likes: 1, Comments: 2}
	same(t, "counts", other.Page("bo", feed.Following).Items[0].Post.Counts, want)
	s.Report(Event("di", "share", post))
	want.Shares++
	Until(t, "cached counts follow", func() bool { return other.Page("bo", feed.Following).Items[0].Post.Counts == want })
	same(t, "reports", string(s.Call(http.MethodGet, "/api/admin/reports", Admin, nil).OK().Body), `{"items":[{"postId":"p00000","reports":1}],"nextCursor":null}`)
}

func TestFloodsCountInTotalsButNotInRanking(t *testing.T) {
	s, ids := timeline(t, 2)
	s.Configure("events", "likesPerAddressPerMinute", 3)
	s.Configure("hot", "like", 1, "comment", 1, "decayExponent", 0)
	// To the start of a minute, so that all fall into one.
	s.Clock.Advance(feed.Minute - s.Clock.Now()%feed.Minute)
	for i, user := range Names("bot", 15) {
		s.Call(http.MethodPost, "/api/events", Token(user), Op{"events": []Op{{"type": "like", "postId": ids[0]}}}, "X-Forwarded-For", fmt.Sprintf("192.0.2.%d, 198.51.100.7", i)).OK()
		s.Report(Event("spam", "comment", ids[1]))
	}
	s.Settle()
	items := s.Page("bo", feed.Latest).Items
	same(t, "totals", []int64{items[0].Post.Counts.Likes, items[1].Post.Counts.Comments}, []int64{15, 15})
	same(t, "scores", []float64{s.Explain("bo", feed.Hot, ids[0]).Score, s.Explain("bo", feed.Hot, ids[1]).Score}, []float64{3, 10})
}
