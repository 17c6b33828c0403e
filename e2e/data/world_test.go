package data

import (
	"fmt"
	"net/http"
	"slices"
	"strings"
	"testing"

	"github.com/jackc/pgx/v5"

	"twinfeed/app"
	"twinfeed/control"
	h "twinfeed/e2e/harness"
	"twinfeed/feed"
	"twinfeed/services/intake/exporter"
	"twinfeed/services/intake/importer"
)

func must[T any](value T, err error) func(testing.TB) T {
	return func(t testing.TB) T {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
		return value
	}
}

func storeOf(s *h.Server) *control.Store {
	store := must(control.Open(s.Settings.PostgresURL, s.Clock.Now))(s.T)
	s.T.Cleanup(store.Close)
	return store
}

// query returns the one text column of a statement's rows, sorted.
func query(s *h.Server, sql string, args ...any) []string {
	s.T.Helper()
	conn := must(pgx.Connect(s.T.Context(), s.Settings.PostgresURL))(s.T)
	defer conn.Close(s.T.Context())
	rows, _ := conn.Query(s.T.Context(), sql, args...)
	return slices.Sorted(slices.Values(must(pgx.CollectRows(rows, pgx.RowTo[string]))(s.T)))
}

func export(s *h.Server) string {
	dir := s.T.TempDir()
	must(exporter.Export(s.T.Context(), storeOf(s), dir))(s.T)
	return dir
}

func load(s *h.Server, dir string) {
	s.T.Helper()
	plan := must(importer.Prepare(s.T.Context(), []string{dir}, importer.Options{}))(s.T)
	must(plan.Load(s.T.Context(), importer.Target{Store: storeOf(s), Clock: s.Clock.Now, Reject: func(bad importer.BadRow) { s.T.Error(bad) }}))(s.T)
}

func withGuests(s *app.Settings) { s.Gateway.Guests = true }

// populate writes something of every kind.
func populate(s *h.Server) {
	s.T.Helper()
	ago := func(age feed.Time) string { return (s.Clock.Now() - age).String() }
	s.Posts("p", 12, []string{"ann", "cy", "dee"}, "tags", []string{"a,b", "c|d"})
	s.Write(
		h.User("bo").With("name", " =cmd|' /C calc'!A0", "version", 7, "data", "a string"), h.User("NULL"), h.User("1.0").With("private", true),
		h.Op{"type": "settings", "userId": "bo", "languages": []string{"en"}, "showSensitive": true},
		h.Op{"type": "community", "id": "club", "private": true}, h.Op{"type": "member", "communityId": "club", "userId": "bo"},
		h.Edge("follow", "bo", "ann"), h.Edge("follow", "bo", "cy").With("maxPerDay", 1000), h.Edge("follow", "bo", "troll"),
		h.Edge("follow", "bo", "dee").With("version", 3).Deleted(), h.Edge("block", "bo", "troll"),
		h.Edge("mute", "bo", "dee").With("until", ago(-feed.Day), "scenes", []string{"hot"}), h.Op{"type": "mutedWord", "userId": "bo", "word": "#spoiler"},
		s.Post("awkward", "ann", feed.Minute).With("text", " =1+1 \"quoted\",\r\nsecond line 🙂\u2028", "data", h.Op{"n": 9007199254740993},
			"media", []h.Op{{"url": "https://example.com/a.png"}}, "baseCounts", h.Op{"likes": 5}, "communityId", "club"),
		h.Op{"type": "followedTag", "userId": "bo", "tag": "#Boats"}, h.Op{"type": "member", "communityId": "bar", "userId": "bo", "inFollowing": true},
		h.Op{"type": "community", "id": "bar", "labels": []string{"drink"}, "sensitive": true}, h.User("cy").With("hiddenLabels", []string{"drink"}),
		h.Op{"type": "list", "userId": "bo", "id": "work", "name": "Work", "members": []string{"ann", "dee"}, "tags": []string{"Boats"}, "public": true},
		s.Post("rich", "dee", 3*feed.Minute).With("text", "<p>#<b>boats</b></p>", "textFormat", "html", "contentWarning", "water", "pinned", true,
			"mentions", []string{"bo", "cy"}, "labels", []string{"sea"}, "embedding", []float64{0.25, -1e-7, 3}, "expiresAt", ago(-feed.Day),
			"media", []h.Op{{"type": "video", "width": 720, "height": 1280, "durationMs": 9000, "previewUrl": "https://example.com/p.png"}}),
		s.Post("story", "ann", feed.Minute).With("channel", "stories"), s.Post("round", "dee", feed.Minute).With("communityId", "bar", "audience", "community"),
		s.Post("rude", "troll", feed.Minute), s.Post("ending", "ann", feed.Minute).With("text", "a #spoiler"),
		s.Post("reply", "cy", feed.Minute).With("replyTo", "p00000"), s.Post("quote", "cy", feed.Minute).With("quoteOf", "p00000"),
		s.Post("undone", "ann", 4*feed.Minute).With("repostOf", "p00002"), s.Post("repost", "cy", 2*feed.Minute).With("repostOf", "p00002"),
		s.Post("edited", "ann", feed.Hour).With("version", 1, "audience", "self"), h.Op{"type": "post", "id": "edited", "version": 3, "hidden": nil},
		h.Op{"type": "post", "id": "waiting", "version": 2, "text": "early"},
		s.Post("fans", "dee", feed.Hour).With("audience", "followers"), s.Post("to-fans", "ann", 0).With("replyTo", "fans"), h.Op{"type": "post", "id": "fans"}.Deleted(),
		h.Op{"type": "post", "id": "undone", "delete": true}, h.Op{"type": "post", "id": "never", "delete": true, "version": 2},
	)
	s.Report(
		h.Event("bo", "like", "p00000"), h.Event("bo", "collect", "p00001").With("id", "e1"), h.Event("cy", "report", "p00003"),
		h.Event("bo", "comment", "p00000"), h.Event("bo", "comment", "p00000"), h.Event("dee", "like", "p00000"), h.Event("dee", "unlike", "p00000"),
		h.Event("bo", "view", "p00003").With("at", ago(3*feed.Day)), h.Event("bo", "view", "p00003").With("at", ago(feed.Day)),
		h.Event("bo", "play", "p00004").With("durationMs", 1234, "progress", 0.3, "scene", "hot", "device", "phone", "feedVersion", "v"),
		h.Event("cy", "share", "p00004"), h.Event("cy", "complete", "p00004"), h.Event("cy", "impression", "p00005"),
	)
	s.Call(http.MethodPost, "/api/events", "", h.Op{"events": []h.Op{{"type": "view", "postId": "p00000"}}}).OK()
	s.Call(http.MethodPut, "/api/feed/following/marker", h.Token("bo"), h.Op{"itemId": "p00003"}).OK()
	s.Call(http.MethodPut, "/api/admin/featured/p00007", h.Admin, h.Op{"scene": "hot", "position": 1}).OK()
	s.Configure("feeds", "stories", h.Op{"scene": "following", "filter": h.Op{"channel": "stories"}})
	s.Call(http.MethodPut, "/api/feed/stories/marker", h.Token("bo"), h.Op{"itemId": "story"}).OK()
	s.Report(h.Event("bo", "impression", "story").With("scene", "stories"))
	s.Call(http.MethodPut, "/api/notifications/marker", h.Token("ann"), h.Op{"at": ago(30 * feed.Second)}).OK()
	s.Configure("hot", "like", 9)
	s.Configure("hot", "view", 2)
	s.Call(http.MethodPut, "/api/admin/config/experiments/trial", h.Admin, h.Op{"variants": []h.Op{
		{"name": "a", "share": 0.5}, {"name": "b", "share": 0.5, "patch": h.Op{"hot": h.Op{"like": 8}}},
	}}).OK()
}

// observe lists what users and operators are shown.
func observe(s *h.Server) (seen []string) {
	s.T.Helper()
	s.Settle()
	for _, viewer := range []string{"bo", "cy"} {
		for _, scene := range []feed.Scene{feed.Following, feed.Latest, feed.History} {
			for _, item := range s.Scroll(viewer, scene) {
				item.Post.Quote = nil
				seen = append(seen, fmt.Sprintf("%s %s %d %+v", viewer, scene, len(seen), item))
			}
		}
		// Their order moves with the clock.
		for _, scene := range []feed.Scene{feed.Hot, feed.ForYou} {
			seen = append(seen, fmt.Sprint(viewer, scene, slices.Sorted(slices.Values(h.IDs(s.Scroll(viewer, scene))))))
		}
	}
	seen = append(seen, fmt.Sprint(h.IDs(s.Page("bo", feed.Following, "from", "marker").Items)), s.Page("bo", feed.Hot).Items[0].PostID)
	for _, path := range []string{
		"notifications?viewer=ann", "notifications?viewer=bo", "people/ann?viewer=bo", "people/ann/followers?viewer=ann", "posts/p00000/likers?viewer=ann",
		"posts/p00000/replies?viewer=bo", "feed/list?id=work&viewer=bo", "feed/likes?viewer=bo", "feed/stories/marker?viewer=bo",
	} {
		answer, _, _ := strings.Cut(string(s.Call(http.MethodGet, "/api/"+path, h.Admin, nil).OK().Body), `"nextCursor"`)
		seen = append(seen, answer)
	}
	for _, path := range []string{"posts/rich", "admin/config", "admin/reports", "admin/config/experiments", "posts/awkward", "users/bo", "users/bo/mutes"} {
		seen = append(seen, string(s.Call(http.MethodGet, "/api/"+path, h.Admin, nil).OK().Body))
	}
	return seen
}

func same(t testing.TB, what string, got, want []string) {
	t.Helper()
	if !slices.Equal(got, want) {
		only := func(a, b []string) string {
			return strings.Join(slices.DeleteFunc(slices.Clone(a), func(line string) bool { return slices.Contains(b, line) }), "\n")
		}
		t.Errorf("%s: got %d lines, want %d\nextra:\n%s\nmissing:\n%s", what, len(got), len(want), only(got, want), only(want, got))
	}
}
