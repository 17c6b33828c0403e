package ranking

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"twinfeed/feed"
)

const (
	noon      feed.Time = 1_800_000_000_000
	testBytes           = 64 << 20
)

// world is a History in memory.
type world struct {
	posts  []*feed.Post
	events []feed.Event
}

func (w *world) post(id, author string, age feed.Time, tags ...string) *feed.Post {
	p := &feed.Post{ID: id, AuthorID: author, PublishedAt: noon - age, Labels: tags, Recommendable: true}
	w.posts = append(w.posts, p)
	return p
}

func (w *world) act(user string, did feed.EventType, age feed.Time, postIDs ...string) {
	for _, id := range postIDs {
		w.events = append(w.events, feed.Event{UserID: user, PostID: id, Type: did, At: noon - age})
	}
}

func (w *world) window() Window {
	slices.SortStableFunc(w.posts, func(a, b *feed.Post) int { return cmp.Compare(a.PublishedAt, b.PublishedAt) })
	slices.SortStableFunc(w.events, func(a, b feed.Event) int { return cmp.Compare(a.At, b.At) })
	return Window{History: w, Bytes: testBytes}
}

func (w *world) model(t testing.TB) *Model {
	t.Helper()
	m, err := Load(t.Context(), w.window(), noon)
	must(t, err)
	return m
}

func (w *world) PostsBetween(_ context.Context, after, through feed.Time, visit func(*feed.Post)) error {
	for _, p := range w.posts {
		if after < p.PublishedAt && p.PublishedAt <= through {
			visit(p)
		}
	}
	return nil
}

func (w *world) PostsByID(_ context.Context, ids []string, visit func(*feed.Post)) error {
	for _, p := range w.posts {
		if slices.Contains(ids, p.ID) {
			visit(p)
		}
	}
	return nil
}

func (w *world) ActionsBetween(_ context.Context, after, through feed.Time, visit func(*feed.Event, int64)) error {
	for i := range w.events {
		if e := &w.events[i]; after < e.At && e.At <= through && e.Type > feed.Heartbeat {
			visit(e, 1)
		}
	}
	return nil
}

func (w *world) ImpressionsBetween(_ context.Context, after, through feed.Time, visit func(string, int)) error {
	for i := range w.events {
		if e := &w.events[i]; after < e.At && e.At <= through && e.Type == feed.Impression {
			visit(e.PostID, 1)
		}
	}
	return nil
}

// fourTags has 120 posts on each of four tags, named like cats7.
func fourTags() *world {
	w := &world{}
	for _, tag := range []string{"cats", "cars", "code", "cake"} {
		for i := range 120 {
			w.post(fmt.Sprint(tag, i), fmt.Sprint(tag, "-author", i%40), feed.Time(1+i)*feed.Minute, tag)
		}
	}
	return w
}

// catalogue is an evergreen world: old items, each user with a favourite tag, and new items that few care for.
func catalogue(users int) *world {
	const items, tags = 600, 12
	w, dice := &world{}, rand.New(rand.NewPCG(7, 7))
	for i := range items {
		w.post(fmt.Sprint("item", i), fmt.Sprint("maker", i), feed.Time(items-i)*feed.Day, fmt.Sprint("genre", i%tags))
	}
	for u := range users {
		for range 20 {
			i := int(items * 0.8 * math.Pow(dice.Float64(), 2))
			if dice.IntN(4) > 0 {
				i += u%tags - i%tags
			}
			w.act(fmt.Sprint("user", u), feed.Collect, feed.Time(dice.Int64N(int64(100*feed.Day))), fmt.Sprint("item", i))
		}
	}
	return w
}

func numbered(prefix string, from, to int) (ids []string) {
	for i := from; i < to; i++ {
		ids = append(ids, fmt.Sprint(prefix, i))
	}
	return ids
}

func request(viewer string) Request {
	cfg := DefaultConfig()
	return Request{Viewer: Viewer{ID: viewer}, Now: noon, Config: &cfg, Size: 150}
}

func idsOf(candidates []feed.Candidate) (ids []string) {
	for _, c := range candidates {
		ids = append(ids, c.ID)
	}
	return ids
}

func onFirstPage(result Result, prefix string) (n int) {
	for _, c := range result.Candidates[:pageSize] {
		if strings.HasPrefix(c.ID, prefix) {
			n++
		}
	}
	return n
}

func explain(m *Model, req Request, postID string) *Explanation {
	req.Explain = postID
	return m.Rank(req, nil).Explanation
}

func (e *Explanation) term(name string) Term {
	return e.Terms[slices.IndexFunc(e.Terms, func(t Term) bool { return t.Feature == name })]
}

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
