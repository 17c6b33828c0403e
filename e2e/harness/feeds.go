package harness

import (
	"fmt"
	"maps"
	"net/http"
	"slices"
	"strconv"

	"twinfeed/feed"
)

// Op is one operation of a batch, or one event.
type Op map[string]any

// With returns a copy with more members, given as names and values.
func (o Op) With(pairs ...any) Op {
	o = maps.Clone(o)
	for i := 0; i < len(pairs); i += 2 {
		o[pairs[i].(string)] = pairs[i+1]
	}
	return o
}

// Deleted returns the operation that undoes this one.
func (o Op) Deleted() Op { return o.With("delete", true) }

// User writes a user.
func User(id string) Op { return Op{"type": "user", "id": id} }

// Edge writes a follow, a block or a mute.
func Edge(kind, user, target string) Op { return Op{"type": kind, "userId": user, "targetId": target} }

// Event is an event as a backend reports it.
func Event(user, kind, post string) Op { return Op{"userId": user, "type": kind, "postId": post} }

// Post writes a post of some age.
func (s *Server) Post(id, author string, age feed.Time) Op {
	return Op{"type": "post", "id": id, "authorId": author, "publishedAt": (s.Clock.Now() - age).String(), "text": "text of " + id}
}

// Posts writes posts a minute apart by authors in turn, and returns their ids, newest first.
func (s *Server) Posts(prefix string, count int, authors []string, fields ...any) []string {
	s.T.Helper()
	ids, operations := make([]string, count), make([]Op, count)
	for i := range count {
		ids[i] = fmt.Sprintf("%s%05d", prefix, i)
		operations[i] = s.Post(ids[i], authors[i%len(authors)], feed.Time(10+i)*feed.Minute).With(fields...)
	}
	s.Write(operations...)
	return ids
}

// Names makes up that many ids.
func Names(prefix string, count int) []string {
	names := make([]string, count)
	for i := range names {
		names[i] = prefix + strconv.Itoa(i)
	}
	return names
}

// Outcomes is the answer to a batch.
type Outcomes struct {
	Accepted int
	Rejected []struct {
		Index       int
		Code, Field string
	}
}

// Write applies the operations, after writing each post's author.
func (s *Server) Write(operations ...Op) {
	s.T.Helper()
	authors := map[string]Op{}
	for _, o := range operations {
		if author, ok := o["authorId"].(string); ok {
			authors[author] = User(author)
		}
	}
	s.submit("/api/batch", "operations", 1000, append(slices.Collect(maps.Values(authors)), operations...))
}

// Report sends events as the backend.
func (s *Server) Report(events ...Op) {
	s.T.Helper()
	s.submit("/api/events", "events", 100, events)
}

func (s *Server) submit(path, member string, most int, entries []Op) {
	s.T.Helper()
	for part := range slices.Chunk(entries, most) {
		var outcomes Outcomes
		answer := s.Call(http.MethodPost, path, Backend, Op{member: part}).OK()
		if answer.Decode(&outcomes); outcomes.Accepted != len(part) {
			s.T.Fatalf("%s: %.500s", path, answer.Body)
		}
	}
}

// Settle runs all periodic work.
func (s *Server) Settle() {
	s.T.Helper()
	s.Call(http.MethodPost, "/api/admin/jobs/run", Admin, nil).OK()
}

// Rebuild builds a version and returns its name.
func (s *Server) Rebuild(viewer string, scene feed.Scene) string {
	s.T.Helper()
	var built struct{ FeedVersion string }
	s.Call(http.MethodPost, "/api/admin/rebuild", Admin, Op{"viewer": viewer, "scene": scene}).OK().Decode(&built)
	return built.FeedVersion
}

// Configure patches the config.
func (s *Server) Configure(section string, pairs ...any) {
	s.T.Helper()
	s.Call(http.MethodPatch, "/api/admin/config", Admin, Op{section: Op{}.With(pairs...)}).OK()
}

// Card is a post on a page.
type Card struct {
	PublishedAt feed.Time
	ID, Text    string
	Author      struct{ ID, Name string }
	Category    string
	Counts      feed.Counts
	Quote       *Card
	Unavailable bool
}

// Item is an entry of a page.
type Item struct {
	ID, PostID, Reason string
	RepostedBy         []struct{ ID string }
	Viewer             struct{ Liked, Collected bool }
	Post               Card
}

// Page is a page, with the bytes that it came as.
type Page struct {
	Items                  []Item
	NextCursor, PrevCursor string
	HasMore                bool
	FeedVersion, Variant   string
	Condition              feed.Condition
	Degraded               []string
	Refresh                struct {
		Accepted bool
		Reason   string
		NewCount int
	}
	Raw []byte `json:"-"`
}

// Page reads a page.
func (a Answer) Page() (page Page) {
	a.t.Helper()
	a.OK().Decode(&page)
	page.Raw = a.Body
	return page
}

// IDs lists the posts of the items.
func IDs(items []Item) []string {
	ids := make([]string, len(items))
	for i, item := range items {
		ids[i] = item.PostID
	}
	return ids
}

// Get asks for a page. The query comes as names and values.
func (s *Server) Get(viewer string, scene feed.Scene, query ...string) Answer {
	s.T.Helper()
	path := "/api/feed/" + string(scene)
	if scene == feed.History {
		path = "/api/history"
	}
	return s.Call(http.MethodGet, path+Query(query...), Token(viewer), nil)
}

// Page reads a page.
func (s *Server) Page(viewer string, scene feed.Scene, query ...string) Page {
	s.T.Helper()
	return s.Get(viewer, scene, query...).Page()
}

// Refresh asks for a newer first page.
func (s *Server) Refresh(viewer string, scene feed.Scene, query ...string) Page {
	s.T.Helper()
	return s.Call(http.MethodPost, "/api/feed/"+string(scene)+"/refresh"+Query(query...), Token(viewer), nil).Page()
}

// Rest returns the items of a page and all after it, and checks what every scroll promises.
func (s *Server) Rest(viewer string, scene feed.Scene, page Page, query ...string) (items []Item) {
	s.T.Helper()
	limit := 20
	if i := slices.Index(query, "limit"); i >= 0 {
		limit, _ = strconv.Atoi(query[i+1])
	}
	served := map[string]bool{}
	for {
		for _, item := range page.Items {
			if served[item.ID] {
				s.T.Fatalf("the scroll repeats %s", item.ID)
			}
			served[item.ID] = true
		}
		items = append(items, page.Items...)
		if page.HasMore != (page.NextCursor != "") || page.HasMore && len(page.Items) != limit && page.Condition != feed.HighFilterRate {
			s.T.Fatalf("a page has %d of %d items, hasMore %v, condition %s", len(page.Items), limit, page.HasMore, page.Condition)
		}
		if !page.HasMore {
			return items
		}
		page = s.Page(viewer, scene, append([]string{"cursor", page.NextCursor}, query...)...)
	}
}

// Scroll reads a whole feed from its newest version.
func (s *Server) Scroll(viewer string, scene feed.Scene, query ...string) []Item {
	s.T.Helper()
	if scene == feed.Following {
		return s.Rest(viewer, scene, s.Refresh(viewer, scene, query...), query...)
	}
	return s.Rest(viewer, scene, s.Page(viewer, scene, query...), query...)
}

// Explanation is the answer of explain.
type Explanation struct {
	Shown    bool
	Rule     string
	Position int
	Score    float64
}

// Explain asks why a post is in a scene, or is not.
func (s *Server) Explain(viewer string, scene feed.Scene, post string, filter ...string) (e Explanation) {
	s.T.Helper()
	s.Call(http.MethodGet, "/api/admin/explain"+Query(append(filter, "viewer", viewer, "scene", string(scene), "postId", post)...), Admin, nil).OK().Decode(&e)
	return e
}
