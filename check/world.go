package check

import (
	"context"
	"fmt"
	"math/rand/v2"
	"net/http"
	"slices"

	"twinfeed/feed"
)

const (
	authorsPerWorld = 5
	// postsPerLife is when a world's users are removed and new ones made, so that a long run does not pile up data.
	postsPerLife = 250
)

// world is one viewer and a few private authors, whose posts nobody else in the deployment can see.
type world struct {
	*run
	number, step, life int
	random             *rand.Rand
	viewer             string
	authors            []*author
	// posts are newest first.
	posts   []*post
	version int
	born    feed.Time
}

type author struct {
	id                string
	followed, blocked bool
}

type post struct {
	feed.Position
	author         *author
	deleted, liked bool
	// answers and quotes refer to the viewer's one post.
	answers, quotes bool
}

func (p *post) accessible() bool { return !p.deleted && p.author.followed && !p.author.blocked }
func (p *post) text() string     { return "[check of " + p.ID + "]" }

func (w *world) live(ctx context.Context) *Finding {
	for w.step = 1; ctx.Err() == nil && (w.Steps == 0 || w.step <= w.Steps); w.step++ {
		var finding *Finding
		switch {
		case w.viewer == "" || len(w.posts) > postsPerLife:
			finding = w.renew()
		case w.random.IntN(3) == 0:
			finding = w.change()
		case w.random.IntN(10) == 0:
			finding = w.readFollowed()
		default:
			finding = w.scroll(w.someList())
		}
		if finding != nil {
			return finding
		}
		if w.steps.Add(1); w.OnStep != nil {
			w.OnStep()
		}
	}
	return nil
}

// write gives each operation a version, so that an attempt which failed but lands late undoes nothing.
func (w *world) write(operations ...object) *Finding {
	for _, operation := range operations {
		w.version++
		operation["version"] = w.version
	}
	return w.submit("/api/batch", "operations", operations...)
}

func (w *world) renew() *Finding {
	if finding := w.remove(); finding != nil {
		return finding
	}
	w.life++
	w.viewer, w.authors, w.posts, w.born = fmt.Sprintf("%s-%d-%d", w.prefix, w.number, w.life), nil, nil, feed.Now()
	operations := []object{
		{"type": "user", "id": w.viewer, "private": true},
		{"type": "post", "id": w.root(), "authorId": w.viewer, "publishedAt": w.born - feed.Day, "text": "[check]", "audience": "followers"},
	}
	var members []string
	for i := range authorsPerWorld {
		a := &author{id: fmt.Sprintf("%s-a%d", w.viewer, i), followed: i > 0}
		w.authors, members = append(w.authors, a), append(members, a.id)
		operations = append(operations, object{"type": "user", "id": a.id, "private": true}, w.edge("follow", a, a.followed))
	}
	operations = append(operations, object{"type": "list", "userId": w.viewer, "id": listID, "members": members[:listedAuthors], "tags": []string{w.viewer}})
	return w.write(append(operations, w.newPosts(80)...)...)
}

func (w *world) remove() *Finding {
	if w.viewer == "" {
		return nil
	}
	operations := []object{{"type": "user", "id": w.viewer, "delete": true}}
	for _, a := range w.authors {
		operations = append(operations, object{"type": "user", "id": a.id, "delete": true})
	}
	return w.write(operations...)
}

func (w *world) edge(kind string, a *author, present bool) object {
	return object{"type": kind, "userId": w.viewer, "targetId": a.id, "delete": !present}
}

func (w *world) newPosts(count int) (operations []object) {
	for range count {
		// Well in the past, whatever the gateways' clocks say, and coarse enough that some tie.
		at := w.born - feed.Hour - feed.Time(w.random.IntN(200))*feed.Minute
		p := &post{At: at, ID: fmt.Sprintf("%s-p%d", w.viewer, len(w.posts)), author: w.authors[w.random.IntN(len(w.authors))]}
		w.posts = append(w.posts, p)
		operation := object{"type": "post", "id": p.ID, "authorId": p.author.id, "publishedAt": at, "text": p.text(), "audience": "followers", "tags": []string{w.viewer}}
		switch w.random.IntN(4) {
		case 0:
			p.answers, operation["replyTo"] = true, w.root()
		case 1:
			p.quotes, operation["quoteOf"] = true, w.root()
		}
		operations = append(operations, operation)
	}
	slices.SortFunc(w.posts, func(a, b *post) int { return a.Compare(b.Position) })
	return operations
}

func (w *world) change() *Finding {
	a, p := w.authors[w.random.IntN(len(w.authors))], w.posts[w.random.IntN(len(w.posts))]
	switch w.random.IntN(6) {
	case 0:
		a.blocked = !a.blocked && w.random.IntN(2) == 0
		return w.write(w.edge("block", a, a.blocked))
	case 1:
		a.followed = !a.followed || w.random.IntN(2) == 0
		return w.write(w.edge("follow", a, a.followed))
	case 2:
		p.deleted = true
		return w.write(object{"type": "post", "id": p.ID, "delete": true})
	case 3:
		if p.liked {
			return nil // Another like would move it in the list of likes.
		}
		p.liked = true
		return w.submit("/api/events", "events", object{"type": "like", "userId": w.viewer, "postId": p.ID})
	default:
		return w.write(w.newPosts(1 + w.random.IntN(8))...)
	}
}

// missing tells a post that a scroll passed over from one that the deployment has lost.
func (w *world) missing(p *post, kind Kind, list string) *Finding {
	status, _, finding := w.call(http.MethodGet, "/api/posts/"+p.ID, nil, http.StatusNotFound)
	switch {
	case finding != nil:
		return finding
	case status == http.StatusNotFound:
		return found(LostWrite, "the post %s was acknowledged and is gone", p.ID)
	}
	return found(kind, "%s did not give %s, which was visible throughout", list, p.ID)
}
