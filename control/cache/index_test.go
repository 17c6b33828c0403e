package cache

import (
	"context"
	"sync"
	"testing"

	"twinfeed/telemetry"
)

func TestTheIndexNeverGivesAnOutdatedPost(t *testing.T) {
	loading, loaded := make(chan struct{}, 3), make(chan string, 3)
	c := &Cache{life: t.Context(), bytes: 1 << 20, metrics: telemetry.New()}
	table := makeTable(c, "posts", 1, (*Post).bytes, func(context.Context, []string) ([]*Post, error) {
		loading <- struct{}{}
		return []*Post{{Text: <-loaded}}, nil
	})
	table.readInBulk()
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
	// This load overlaps the eviction.
	var reader sync.WaitGroup
	reader.Go(func() { expect("old") })
	<-loading
	table.Evict("p")
	loaded <- "old"
	reader.Wait()

	loaded <- "new"
	expect("new")
	expect("new")
	table.entries.Clear()
	loaded <- "newer"
	expect("new")
	table.Evict("p")
	expect("newer")
}
