// Package rankingtest makes histories in memory, for the tests of ranking.
package rankingtest

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"twinfeed/feed"
	"twinfeed/services/ranking/model"
)

const (
	// Noon is the present of every world.
	Noon feed.Time = 1_800_000_000_000
	// ModelBytes is room enough for any of them.
	ModelBytes = 64 << 20
)

// World is a model.History in memory.
type World struct {
	Posts  []*feed.Post
	Events []feed.Event
}

// Post adds a post, which the caller may go on to change.
func (w *World) Post(id, author string, age feed.Time, tags ...string) *feed.Post {
	p := &feed.Post{ID: id, AuthorID: author, PublishedAt: Noon - age, Labels: tags, Recommendable: true}
	w.Posts = append(w.Posts, p)
	return p
}

// Act adds an event on each of the posts.
func (w *World) Act(user string, did feed.EventType, age feed.Time, postIDs ...string) {
	for _, id := range postIDs {
		w.Events = append(w.Events, feed.Event{UserID: user, PostID: id, Type: did, At: Noon - age})
	}
}

// Window is the whole history.
func (w *World) Window() model.Window {
	slices.SortStableFunc(w.Posts, func(a, b *feed.Post) int { return cmp.Compare(a.PublishedAt, b.PublishedAt) })
	slices.SortStableFunc(w.Events, func(a, b feed.Event) int { return cmp.Compare(a.At, b.At) })
	return model.Window{History: w, Bytes: ModelBytes}
}

// Model loads the history up to Noon.
func (w *World) Model(t testing.TB) *model.Model {
	t.Helper()
	m, err := model.Load(t.Context(), w.Window(), Noon)
	if err != nil {
		t.Fatal(err)
	}
	return m
}

func (w *World) PostsBetween(_ context.Context, after, through feed.Time, visit func(*feed.Post)) error {
	for _, p := range w.Posts {
		if after < p.PublishedAt && p.PublishedAt <= through {
			visit(p)
		}
	}
	return nil
}

func (w *World) PostsByID(_ context.Context, ids []string, visit func(*feed.Post)) error {
	for _, p := range w.Posts {
		if slices.Contains(ids, p.ID) {
			visit(p)
		}
	}
	return nil
}

func (w *World) ActionsBetween(_ context.Context, after, through feed.Time, visit func(*feed.Event, int64)) error {
	for i := range w.Events {
		if e := &w.Events[i]; after < e.At && e.At <= through && e.Type > feed.Heartbeat {
			visit(e, 1)
		}
	}
	return nil
}

func (w *World) ImpressionsBetween(_ context.Context, after, through feed.Time, visit func(*feed.Event)) error {
	for i := range w.Events {
		if e := &w.Events[i]; after < e.At && e.At <= through && e.Type == feed.Impression {
			visit(e)
		}
	}
	return nil
}

func (w *World) ImpressionsOf(ctx context.Context, userIDs []string, after, through feed.Time, visit func(*feed.Event)) error {
	users := slices.Sorted(slices.Values(userIDs))
	return w.ImpressionsBetween(ctx, after, through, func(e *feed.Event) {
		if _, found := slices.BinarySearch(users, e.UserID); found {
			visit(e)
		}
	})
}

// FourTags has 120 posts on each of four tags, named like cats7.
func FourTags() *World {
	w := &World{}
	for _, tag := range []string{"cats", "cars", "code", "cake"} {
		for i := range 120 {
			w.Post(fmt.Sprint(tag, i), fmt.Sprint(tag, "-author", i%40), feed.Time(1+i)*feed.Minute, tag)
		}
	}
	return w
}

// Catalogue is an evergreen world: old items, each user with a favourite tag, and new items that few care for.
func Catalogue(users int) *World {
	const items, tags = 600, 12
	w, dice := &World{}, rand.New(rand.NewPCG(7, 7))
	for i := range items {
		w.Post(fmt.Sprint("item", i), fmt.Sprint("maker", i), feed.Time(items-i)*feed.Day, fmt.Sprint("genre", i%tags))
	}
	for u := range users {
		for range 20 {
			i := int(items * 0.8 * math.Pow(dice.Float64(), 2))
			if dice.IntN(4) > 0 {
				i += u%tags - i%tags
			}
			w.Act(fmt.Sprint("user", u), feed.Collect, feed.Time(dice.Int64N(int64(100*feed.Day))), fmt.Sprint("item", i))
		}
	}
	return w
}

// Numbered makes ids such as cats7, leaving out the number to.
func Numbered(prefix string, from, to int) (ids []string) {
	for i := from; i < to; i++ {
		ids = append(ids, fmt.Sprint(prefix, i))
	}
	return ids
}
