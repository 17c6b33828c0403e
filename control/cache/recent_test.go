package cache_test

import (
	"encoding/json/jsontext"
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"

	"twinfeed/control/cache"
	"twinfeed/control/controltest"
	"twinfeed/feed"
	"twinfeed/telemetry"
)

// The cache is so small that its horizon keeps rising, and one author posts more than a list holds.
func TestRecentHoldsEveryEntryFromItsFloorUp(t *testing.T) {
	store := controltest.Open(t, feed.Now)
	cached := cache.New(t.Context(), store, 16<<10, telemetry.New())
	random := rand.New(rand.NewPCG(1, 2))
	authors := []string{"bot", "bot", "bot", "bot", "a", "b", "c", "d", "e", "f"}
	type entry struct {
		feed.Position
		author string
	}
	var timelines []entry
	start, compared, floors := feed.Now()-feed.Day, 0, map[feed.Position]bool{}
	for round := range 150 {
		var writes []feed.Write
		for i := range 12 {
			// Times repeat, and some lie far back.
			at := start + feed.Time(round-random.IntN(1+round)*random.IntN(2))*feed.Second
			e := entry{feed.Position{At: at, ID: fmt.Sprint("p", round, "-", i)}, authors[random.IntN(len(authors))]}
			fields := feed.Fields{"authorId": jsontext.Value(`"` + e.author + `"`), "publishedAt": jsontext.Value(`"` + at.String() + `"`)}
			if i%4 == 0 {
				fields["replyTo"] = jsontext.Value(`"elsewhere"`)
			}
			writes, timelines = append(writes, feed.Write{Key: feed.NewKey(feed.KindPost, e.ID), Fields: fields}), append(timelines, e)
		}
		gone := random.IntN(len(timelines))
		writes = append(writes, feed.Write{Key: feed.NewKey(feed.KindPost, timelines[gone].ID), Delete: true})
		timelines = slices.Delete(timelines, gone, gone+1)
		_, err := store.Facts.Write(t.Context(), writes)
		must(t, err)
		_, err = cached.Fence(t.Context())
		must(t, err)
		cached.Rebalance()

		followed := authors[3+random.IntN(3):][:1+random.IntN(5)]
		lists, floor, err := cached.Recent.Timelines(t.Context(), cache.Named(followed))
		must(t, err)
		var got, want []feed.Position
		for _, list := range lists {
			for _, candidate := range list.All() {
				if !floor.Above(candidate.Position) {
					got = append(got, candidate.Position)
				}
			}
		}
		for _, e := range timelines {
			if slices.Contains(followed, e.author) && !floor.Above(e.Position) {
				want = append(want, e.Position)
			}
		}
		slices.SortFunc(got, feed.Position.Compare)
		slices.SortFunc(want, feed.Position.Compare)
		if !slices.Equal(got, want) {
			t.Fatalf("round %d, %v from %v up:\n got %v\nwant %v", round, followed, floor, got, want)
		}
		compared, floors[floor] = compared+len(want), true
	}
	if compared < 1000 || len(floors) < 5 {
		t.Errorf("only %d entries were compared, above %d floors", compared, len(floors))
	}
}
