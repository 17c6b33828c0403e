package check

import (
	"encoding/json/v2"
	"net/http"
	"net/url"
	"slices"
)

const (
	// listID names the viewer's list. It has the first listedAuthors of the authors, and the tag that every post has.
	listID        = "check"
	listedAuthors = 2
)

// list is a list of posts that a world scrolls, and what it must hold.
type list struct {
	name, path string
	query      url.Values
	// holds picks among the posts that the viewer may access.
	holds func(*post) bool
	// refreshes says that a scroll starts with POST refresh.
	refreshes bool
	// newestFirst is false where the check cannot know the order.
	newestFirst bool
	// ranked is true for For You, which also holds the deployment's own posts, and nothing that the viewer has liked.
	ranked bool
}

func (w *world) root() string { return w.viewer + "-root" }

func (w *world) someList() list {
	switch w.random.IntN(4) {
	case 0:
		return list{name: "for-you", path: "/api/feed/for-you", refreshes: true, ranked: true, holds: func(p *post) bool { return !p.liked && !p.answers }}
	case 1:
		others := w.otherLists()
		return others[w.random.IntN(len(others))]
	default:
		return list{name: "following", path: "/api/feed/following", refreshes: true, newestFirst: true, holds: func(*post) bool { return true }}
	}
}

func (w *world) otherLists() []list {
	someone, ofRoot := w.authors[w.random.IntN(len(w.authors))], "/api/posts/"+w.root()
	return []list{
		{
			name: "list", path: "/api/feed/list", query: url.Values{"id": {listID}}, newestFirst: true,
			holds: func(p *post) bool { return !p.answers || slices.Contains(w.authors[:listedAuthors], p.author) },
		},
		{
			name: "profile", path: "/api/feed/latest", query: url.Values{"author": {someone.id}, "kind": {"posts"}}, newestFirst: true,
			holds: func(p *post) bool { return p.author == someone && !p.answers },
		},
		{name: "replies", path: ofRoot + "/replies", query: url.Values{"order": {"newest"}}, newestFirst: true, holds: func(p *post) bool { return p.answers }},
		{name: "top replies", path: ofRoot + "/replies", query: url.Values{"order": {"top"}}, holds: func(p *post) bool { return p.answers }},
		{name: "quotes", path: ofRoot + "/quotes", newestFirst: true, holds: func(p *post) bool { return p.quotes }},
		{name: "likes", path: "/api/feed/likes", holds: func(p *post) bool { return p.liked }},
		{name: "notifications", path: "/api/notifications", holds: func(p *post) bool { return p.answers || p.quotes }},
	}
}

// readFollowed compares the list of the people whom the viewer follows.
func (w *world) readFollowed() *Finding {
	_, body, finding := w.call(http.MethodGet, "/api/people/"+w.viewer+"/following?viewer="+w.viewer, nil)
	if finding != nil {
		return finding
	}
	w.pages.Add(1)
	var got page
	if json.Unmarshal(body, &got) != nil {
		return found(BadAnswer, "the list of followed people is %.200s", body)
	}
	for _, a := range w.authors {
		switch listed := slices.ContainsFunc(got.Items, func(i item) bool { return i.ID == a.id }); {
		case listed && !a.followed:
			return found(Leak, "%s is listed as followed after an unfollow", a.id)
		case listed && a.blocked:
			return found(StaleBlock, "%s is listed as followed after a block", a.id)
		case !listed && a.followed && !a.blocked:
			return found(Hole, "%s is not listed as followed", a.id)
		}
	}
	return nil
}
