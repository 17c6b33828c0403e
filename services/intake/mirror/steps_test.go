package mirror

import (
	"fmt"
	"math/rand/v2"
	"testing"

	"twinfeed/control/source"
	"twinfeed/feed"
)

type world map[feed.Key]*feed.Record

// readable is the naive rule for what the user "v" may read.
func (w world) readable() map[string]bool {
	live := func(kind *feed.Kind, ids ...string) bool {
		record := w[feed.NewKey(kind, ids...)]
		return record != nil && !record.Deleted
	}
	texts := map[string]bool{}
	for key, record := range w {
		if key.Kind != feed.KindPost || !live(feed.KindPost, key.IDs[0]) {
			continue
		}
		post, _ := feed.DecodePost(key.IDs[0], false, record.Fields)
		author := w[feed.NewKey(feed.KindUser, post.AuthorID)]
		open := post.Audience == feed.Public && author != nil && !author.Has("private")
		if !post.Withheld() && !author.Suspended() && !live(feed.KindBlock, post.AuthorID, "v") && (open || live(feed.KindFollow, "v", post.AuthorID)) {
			texts[post.Text] = true
		}
	}
	return texts
}

// randomSteps lead to a random state of the source, whose texts are new.
func randomSteps(t *testing.T, random *rand.Rand, state int) *steps {
	var all steps
	add := func(kind *feed.Kind, format string, args ...any) {
		row := source.Row{JSON: fmt.Appendf(nil, format, args...), Matches: random.IntN(4) > 0}
		if kind.Outlives == nil {
			row.Matches = random.IntN(2) > 0
			row.Absent = !row.Matches
		}
		if err := all.put(translate(kind, row, feed.Day).Write); err != nil {
			t.Fatal(err)
		}
	}
	// The order of the rows must not matter.
	for _, n := range random.Perm(12) {
		switch user := n % 3; n / 3 {
		case 0:
			add(feed.KindUser, `{"id": %d, "private": %t}`, user, random.IntN(2) > 0)
		case 1:
			add(feed.KindBlock, `{"userId": %d, "targetId": "v"}`, user)
		case 2:
			add(feed.KindFollow, `{"userId": "v", "targetId": %d}`, user)
		default:
			add(feed.KindPost, `{"id": %d, "authorId": %[1]d, "text": "%[1]d in %d", "audience": %q}`, user, state, []string{"public", "followers", "self", "bad"}[random.IntN(4)])
		}
	}
	return &all
}

func TestNoStateOnTheWayShowsMoreThanItsEnds(t *testing.T) {
	random, w := rand.New(rand.NewPCG(1, 2)), world{}
	shown := 0
	for state := range 3000 {
		before, onTheWay := w.readable(), map[string]bool{}
		err := eachChunk(randomSteps(t, random, state)[:], func(chunk []step) error {
			for i := range chunk {
				write := chunk[i].write()
				if next, err := write.Apply(w[write.Key], feed.Day); err == nil && next != nil {
					w[write.Key] = next
				}
				for text := range w.readable() {
					onTheWay[text] = true
				}
			}
			return nil
		})
		after := w.readable()
		for text := range onTheWay {
			if shown++; err != nil || !before[text] && !after[text] {
				t.Fatalf("on the way to state %d, %q was readable (%v)", state, text, err)
			}
		}
	}
	if shown < 100 {
		t.Errorf("only %d posts were ever readable", shown)
	}
}
