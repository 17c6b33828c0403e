package e2e

import (
	"bytes"
	"net/http"
	"slices"
	"strings"
	"testing"

	"github.com/getkin/kin-openapi/openapi3"

	"twinfeed/app"
	. "twinfeed/e2e/harness"
	"twinfeed/feed"
)

// plants gives, for each access rule, what hides a post from bo: fields of the post, and then further writes.
// Each post's author has the name of its rule.
var plants = map[string]struct {
	fields []any
	writes []Op
}{
	"DELETED":        {writes: []Op{Op{"type": "post", "id": "DELETED"}.Deleted()}},
	"HIDDEN":         {fields: []any{"hidden", true}},
	"SUSPENDED":      {writes: []Op{User("SUSPENDED").With("suspended", true)}},
	"BLOCKED":        {writes: []Op{Edge("block", "BLOCKED", "bo")}},
	"AUDIENCE":       {fields: []any{"audience", "community", "communityId", "square"}},
	"UNKNOWN_AUTHOR": {},
	"COMMUNITY":      {fields: []any{"communityId", "club"}},
	"THREAD":         {fields: []any{"replyTo", "in-the-club"}},
	"EXPIRED":        {fields: []any{"expiresAt", "2020-01-01"}},
	"RESTRICTED":     {fields: []any{"labels", []string{"adult"}}},
}

// plant writes a post with a mark, and every way in which it could reach bo or a guest.
func plant(s *Server, id string, fields ...any) {
	// Some forms of the post are for a list that the plain one is not in.
	forms := map[string][]any{"": nil, "-reply": {"replyTo", "bos"}, "-repost": {"repostOf", "bos"}, "-story": {"channel", "stories"}}
	var writes []Op
	for suffix, form := range forms {
		post := s.Post(id+suffix, id, feed.Minute).With("text", "mark-of-"+id, "tags", []string{"all"}, "mentions", []string{"bo"}, "pinned", true,
			"media", []Op{{"type": "video", "alt": "mark-of-" + id}}).With(fields...).With(form...)
		if post["repostOf"] == nil {
			post["quoteOf"] = "bos"
		}
		if suffix == "" || id != "THREAD" && id != "DELETED" {
			writes = append(writes, post)
		}
	}
	if id != "UNKNOWN_AUTHOR" {
		writes = append(writes, User(id), Edge("follow", "bo", id))
	}
	s.Call(http.MethodPost, "/api/batch", Backend, Op{"operations": writes}).OK()
	for _, reference := range []string{"repostOf", "quoteOf", "replyTo"} {
		s.Write(s.Post(reference+"-"+id, "pal", feed.Second).With(reference, id, "audience", "public", "mentions", []string{"bo"}))
	}
	s.Report(Event("bo", "like", id), Event("bo", "collect", id), Event("bo", "view", id), Event("pal", "like", id))
}

// readingPaths fills in each route of the reference that a viewer can read, which the gateway's tests hold equal to the router's.
func readingPaths(t *testing.T, subjects []string) (requests [][2]string) {
	reference, err := Reference()
	if err != nil {
		t.Fatal(err)
	}
	for pattern, item := range reference.Paths.Map() {
		for method, operation := range item.Operations() {
			if method != http.MethodGet && !strings.HasSuffix(pattern, "/refresh") && pattern != "/api/rank" || strings.HasSuffix(pattern, "/stream") {
				continue
			}
			for _, subject := range subjects {
				path := strings.NewReplacer("{id}", subject, "{userId}", "bo", "{name}", "reels", "{", "", "}", "").Replace(pattern)
				for _, query := range queriesFor(operation, subject) {
					requests = append(requests, [2]string{method, path + query})
				}
			}
		}
	}
	slices.SortFunc(requests, func(a, b [2]string) int { return strings.Compare(a[0]+a[1], b[0]+b[1]) })
	return slices.Compact(requests)
}

func queriesFor(operation *openapi3.Operation, subject string) (queries []string) {
	takes := func(name string) bool { return operation.Parameters.GetByInAndName("query", name) != nil }
	var always []string
	if takes("limit") {
		always = append(always, "limit", "100")
	}
	if takes("id") {
		always = append(always, "id", subject)
	}
	for _, pairs := range [][]string{
		{}, {"tag", "all"}, {"media", "video"}, {"channel", "stories"}, {"author", subject}, {"author", subject, "pinned", "true"},
		{"order", "top"}, {"from", "marker", "order", "top"}, {"owner", "bo"},
	} {
		if len(pairs) == 0 || takes(pairs[0]) {
			queries = append(queries, Query(slices.Concat(always, pairs)...))
		}
	}
	return queries
}

func TestNoRouteGivesAwayAPostThatAnAccessRuleHides(t *testing.T) {
	t.Parallel()
	s := Start(t, func(s *app.Settings) { s.Gateway.Guests = true })
	s.Unchecked = true
	s.Configure("people", "showFollows", true, "showLikers", true)
	s.Configure("guests", "hiddenLabels", []string{"Adult"})
	s.Configure("feeds", "reels", Op{"scene": "for-you", "filter": Op{"media": "video"}})
	s.Write(User("bo").With("hiddenLabels", []string{"adult"}), s.Post("bos", "bo", feed.Hour).With("tags", []string{"all"}), Edge("follow", "bo", "pal"),
		Op{"type": "community", "id": "square"}, Op{"type": "community", "id": "club", "private": true},
		s.Post("in-the-club", "pal", feed.Hour).With("communityId", "club"), Op{"type": "followedTag", "userId": "bo", "tag": "all"})
	subjects := []string{"bos", "bo", "pal", "OPEN"}
	plant(s, "OPEN")
	for rule, p := range plants {
		plant(s, rule, p.fields...)
		s.Write(p.writes...)
		s.Call(http.MethodPut, "/api/admin/featured/"+rule, Admin, Op{"scene": "hot", "position": 1}).OK()
		same(t, "the rule", s.Explain("bo", feed.Latest, rule).Rule, rule)
		subjects = append(subjects, rule, "repostOf-"+rule, "quoteOf-"+rule, "replyTo-"+rule)
	}
	s.Write(Op{"type": "list", "userId": "bo", "id": "bos", "public": true, "members": subjects, "tags": []string{"all"}})
	s.Settle()

	showsOpen := map[string]bool{}
	for _, request := range readingPaths(t, subjects) {
		for caller, token := range map[string]string{"bo": Token("bo"), "a guest": ""} {
			var body any
			if strings.HasPrefix(request[1], "/api/rank") {
				body = Op{"postIds": subjects}
			}
			answer := s.Call(request[0], request[1], token, body)
			if answer.Status >= http.StatusInternalServerError {
				t.Errorf("%s: %s", request, answer.Body)
			}
			for rule := range plants {
				if (rule != "BLOCKED" || caller == "bo") && bytes.Contains(answer.Body, []byte("mark-of-"+rule)) {
					t.Errorf("%s gives %s the post that %s hides", request, caller, rule)
				}
			}
			if bytes.Contains(answer.Body, []byte("mark-of-OPEN")) {
				path, _, _ := strings.Cut(request[1], "?")
				showsOpen[path[strings.LastIndex(path, "/")+1:]] = true
			}
		}
	}
	// The search would find a mark: the post that no rule hides is in every list of posts.
	for list := range strings.FieldsSeq("following for-you hot latest list likes collects reels refresh history cards replies thread quotes notifications rank similar") {
		same(t, list+" shows the open post", showsOpen[list], true)
	}
}
