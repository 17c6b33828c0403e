package harness

import (
	"encoding/json"
	"net/http"

	"twinfeed/feed"
)

// Entry is an item of any list: a post, a person or a notification.
type Entry struct {
	ID, Type, Reason, ReasonTag string
	Reasons                     []string
	At                          feed.Time
	Post                        Card
	Actors                      []struct{ ID string }
	ActorCount                  int
	Unread                      bool
	Counts                      struct{ Followers, Following, Posts int }
	Viewer                      struct {
		Following, FollowedBy, Muted bool
		RepostID                     string
	}
	Raw []byte `json:"-"`
}

// EntryIDs lists the items' ids.
func EntryIDs(entries []Entry) (ids []string) {
	for _, entry := range entries {
		ids = append(ids, entry.ID)
	}
	return ids
}

// ListPage is a page of any list.
type ListPage struct {
	Entries     []Entry
	NextCursor  string
	UnreadCount int
}

// ListPage reads one page. The query comes as names and values.
func (s *Server) ListPage(viewer, path string, query ...string) ListPage {
	s.T.Helper()
	var page struct {
		ListPage
		Items []json.RawMessage
	}
	s.Call(http.MethodGet, path+Query(query...), Token(viewer), nil).OK().Decode(&page)
	for _, item := range page.Items {
		entry := Entry{Raw: item}
		s.must(json.Unmarshal(item, &entry))
		page.Entries = append(page.Entries, entry)
	}
	return page.ListPage
}

// ReadList reads a list to its end, each page from the server that gateway gives, and checks that nothing repeats.
func ReadList(gateway func() *Server, viewer, path string, query ...string) (all []Entry) {
	served := map[string]bool{}
	for cursor := ""; ; {
		s := gateway()
		s.T.Helper()
		page := s.ListPage(viewer, path, append([]string{"cursor", cursor}, query...)...)
		for _, entry := range page.Entries {
			if served[entry.ID] {
				s.T.Fatalf("%s repeats %s", path, entry.ID)
			}
			served[entry.ID] = true
		}
		all, cursor = append(all, page.Entries...), page.NextCursor
		if cursor == "" {
			return all
		}
	}
}

// List is ReadList from one server.
func (s *Server) List(viewer, path string, query ...string) []Entry {
	s.T.Helper()
	return ReadList(func() *Server { return s }, viewer, path, query...)
}
