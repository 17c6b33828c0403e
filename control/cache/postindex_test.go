package cache

import (
	"context"
	"sync"
	"testing"

	"twinfeed/feed"
	"twinfeed/telemetry"
)

func TestTheIndexNeverGivesAnOutdatedPost(t *testing.T) {
	loading, loaded := make(chan struct{}, 3), make(chan string, 3)
	c := &Cache{life: t.Context(), bytes: 1 << 20, metrics: telemetry.New()}
	table := &PostTable{Table: makeTable(c, "posts", 1, (*Post).bytes, func(context.Context, []string) ([]*Post, error) {
		loading <- struct{}{}
		return []*Post{{idHash: Hash("p"), Post: feed.Post{Text: <-loaded}}}, nil
	})}
	table.resize(c.bytes)
	expect := func(want string) {
		err := table.Each(t.Context(), 1, func(int) string { return "p" }, func(_ int, post *Post) {
			if post.Text != want {
				t.Errorf("got %q, want %q", post.Text, want)
			}
		})
		if err != nil {
			t.Error(err)
		}
	}
	// This load overlaps the eviction, and so reaches the index after it.
	var reader sync.WaitGroup
	reader.Go(func() { expect("old") })
	<-loading
	table.Evict("p")
	loaded <- "old"
	reader.Wait()

	loaded <- "new"
	expect("new")
	table.entries.Clear()
	loaded <- "not from the index"
	expect("new")
}
