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

func TestRankOrdersWhatTheViewerMaySee(t *testing.T) {
	s, _ := topical(t)
	s.Write(s.Post("secret", "ann", 0).With("audience", "self"), s.Post("muted", "loud", 0), Edge("mute", "go-fan0", "loud"),
		s.Post("reply", "ann", feed.Minute).With("replyTo", "cars1", "tags", []string{"go"}))
	call := func(body any) Answer { return s.Call(http.MethodPost, "/api/rank", Token("go-fan0"), body) }
	ids := []string{"cars1", "secret", "go1", "nothing", "muted", "cars1", "reply"}
	var given struct {
		Items []struct {
			PostID string
			Score  float64
		}
	}
	call(Op{"postIds": ids, "order": "given"}).OK().Decode(&given)
	if items := given.Items; len(items) != 3 || items[0].PostID != "cars1" || items[0].Score >= min(items[1].Score, items[2].Score) {
		t.Errorf("in the given order: %+v", items)
	}
	same(t, "the worst", IDs(call(Op{"postIds": ids}).Page().Items)[2:], []string{"cars1"})
	same(t, "no posts", len(call(Op{"postIds": []string{}}).Page().Items), 0)
	same(t, "the rule", s.Explain("go-fan0", feed.Rank, "muted").Rule, "MUTED_AUTHOR")
	for body, field := range map[string]string{
		`{}`: "postIds", `{"postIds":[""]}`: "postIds", `{"postIds":[],"order":"best"}`: "order", `{"ids":[]}`: "ids",
		`{"postIds":[` + strings.Repeat(`"p",`, 500) + `"p"]}`: "postIds",
	} {
		same(t, "the field", call(body).Refused(http.StatusBadRequest, "INVALID_REQUEST").Field, field)
	}
}

func TestSimilarPostsShareTopicsOrACrowd(t *testing.T) {
	s, _ := topical(t)
	s.Write(s.Post("secret", "ann", 0).With("audience", "self"), Edge("block", "music-author1", "bo"))
	for _, id := range []string{"seed", "by-three", "by-one"} {
		s.Write(s.Post(id, id, feed.Hour).With("text", ""))
	}
	s.Report(Event("ann", "like", "seed"), Event("ann", "like", "by-one"))
	for _, fan := range Names("fan", 3) {
		s.Report(Event(fan, "like", "seed"), Event(fan, "like", "by-three"))
	}
	s.Settle()
	same(t, "by audience", EntryIDs(s.List("bo", "/api/posts/seed/similar")), []string{"by-three"})

	peer := s.Peer()
	gateways := []*Server{s, peer}
	similar := EntryIDs(ReadList(func() *Server { slices.Reverse(gateways); return gateways[0] }, "bo", "/api/posts/music3/similar", "limit", "7"))
	other := func(id string) bool { return !strings.HasPrefix(id, "music") || id == "music3" || id == "music21" }
	if len(similar) < 40 || slices.ContainsFunc(similar, other) {
		t.Errorf("by topic: %v", similar)
	}
	s.Call(http.MethodGet, "/api/posts/secret/similar", Token("bo"), nil).Refused(http.StatusNotFound, "NOT_FOUND")
}

func TestSuggestedPeople(t *testing.T) {
	s, _ := topical(t)
	pals, unwanted := Names("pal", 5), []string{"shy", "troll", "loud", "banned", "quiet", "gone", "unwritten"}
	writes := []Op{
		User("star"), User("starlet"), User("private-friend"), User("shy").With("private", true), User("troll"), Edge("block", "troll", "bo"),
		User("loud"), Edge("mute", "bo", "loud"), User("banned").With("suspended", true), User("quiet").With("recommendable", false),
	}
	for i, pal := range pals {
		writes = append(writes, User(pal), Edge("follow", "bo", pal), Edge("follow", pal, "bo"))
		for _, target := range append([]string{"star", []string{"starlet", "private-friend"}[i/3], pals[(i+1)%5]}, unwanted...) {
			writes = append(writes, Edge("follow", pal, target))
		}
	}
	s.Write(writes...)
	s.Write(User("gone").Deleted())
	s.Report(Event("bo", "like", "cars1"))
	inNetwork := func() (ids []string) {
		for _, person := range s.List("bo", "/api/suggestions/people", "limit", "3") {
			if person.Reason == "NETWORK" {
				ids = append(ids, person.ID)
			} else if !strings.Contains(person.ID, "-author") {
				t.Errorf("%s is suggested for %s", person.ID, person.Reason)
			}
		}
		return ids
	}
	same(t, "with follows closed", inNetwork(), []string{"star", "starlet"})
	if third := s.ListPage("bo", "/api/suggestions/people").Entries[2]; !strings.HasPrefix(third.ID, "cars-author") || third.Reason != "INTEREST" {
		t.Errorf("after the network comes %s, for %s", third.ID, third.Reason)
	}
	s.Configure("people", "showFollows", true)
	s.Write(Edge("follow", "bo", "star"))
	same(t, "with follows open, and one more followed", inNetwork(), []string{"starlet", "private-friend"})
	same(t, "the rule", s.Explain("bo", feed.SuggestedPeople, "shy").Rule, "PRIVATE")
}

func TestTrendingTagsCountPeopleInPublic(t *testing.T) {
	t.Parallel()
	s := Start(t)
	writes := []Op{{"type": "community", "id": "club", "private": true}, {"type": "community", "id": "bar", "labels": []string{"adult"}}}
	use := func(tag string, authors []string, age feed.Time, fields ...any) {
		for _, author := range authors {
			writes = append(writes, s.Post(fmt.Sprint("p", len(writes)), author, age).With("text", "", "tags", []string{tag}).With(fields...))
		}
	}
	for day := range feed.Time(9) {
		use("daily", Names("a", 30), day*feed.Day+feed.Hour)
	}
	use("eclipse", append(Names("a", 6), "a0"), feed.Hour, "language", "en")
	use("eclipse", Names("b", 4), feed.Hour, "communityId", "club")
	use("wahl", Names("c", 3), feed.Hour, "language", "de")
	use("pair", Names("a", 2), feed.Hour)
	use("buy", slices.Repeat([]string{"bot"}, 50), feed.Hour)
	use("shy", Names("shy", 5), feed.Hour)
	for tag, fields := range map[string][]any{
		"followers": {"audience", "followers"}, "adult": {"labels", []string{"adult"}}, "bar": {"communityId", "bar"}, "sensitive": {"sensitive", true},
		"unwanted": {"recommendable", false}, "hidden": {"hidden", true}, "story": {"channel", "stories"}, "expired": {"expiresAt", "2020-01-01"},
	} {
		use(tag, Names("a", 9), feed.Hour, fields...)
	}
	// These are enough to crowd out every public tag.
	for _, tag := range Names("club", 45) {
		use(tag, Names("b", 12), feed.Hour, "communityId", "club")
	}
	s.Write(writes...)
	s.Write(User("shy0").With("private", true), User("shy1").With("private", true), User("shy2").With("suspended", true))
	s.Settle()
	trending := func(query ...string) (tags []string) {
		var answer struct {
			Items []struct {
				Tag            string
				Authors, Posts int
			}
		}
		s.Call(http.MethodGet, "/api/trending/tags"+Query(query...), Token("bo"), nil).OK().Decode(&answer)
		for _, item := range answer.Items {
			tags = append(tags, fmt.Sprintf("%s %d/%d", item.Tag, item.Authors, item.Posts))
		}
		return tags
	}
	same(t, "all", trending(), []string{"eclipse 6/7", "wahl 3/3"})
	same(t, "in German", trending("language", "de"), []string{"wahl 3/3"})
	s.Write(User("c0").With("private", true))
	same(t, "once an author is private", trending(), []string{"eclipse 6/7"})
	s.Write(Op{"type": "mutedWord", "userId": "bo", "word": "Eclipse"})
	same(t, "with a muted word", trending(), nil)
}
