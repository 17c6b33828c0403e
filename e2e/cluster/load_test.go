//go:build cluster

package cluster

import (
	"errors"
	"fmt"
	"net/http"
	"slices"
	"sync"
	"sync/atomic"
	"time"
)

const (
	readerCount = 4
	// Enough that For You never runs out of unseen posts.
	catalogueSize = 1000
)

// reader follows one author, whose posts nobody else writes, and so knows what each answer must be.
type reader struct {
	*fleet
	id, author string
	visible    []string // newest first
	seen       []string
	// whole counts the rounds in which For You came from a pool that a worker built, with no store missing.
	whole atomic.Int64
}

// load is readers who write and read without pause, through all gateways.
type load struct {
	*fleet
	readers []*reader
	done    atomic.Bool
	running sync.WaitGroup
}

func (f *fleet) startLoad() *load {
	var catalogue []object
	for i := range catalogueSize {
		author := fmt.Sprint("writer-", i%50)
		catalogue = append(catalogue, object{"type": "user", "id": author},
			object{"type": "post", "id": fmt.Sprint("catalogue-", i), "authorId": author, "text": fmt.Sprint("story ", i)})
	}
	for batch := range slices.Chunk(catalogue, 500) {
		f.must(f.write(batch...))
	}
	l := &load{fleet: f}
	for i := range readerCount {
		r := &reader{fleet: f, id: fmt.Sprint("reader-", i), author: fmt.Sprint("author-", i)}
		f.must(f.write(object{"type": "user", "id": r.author}, object{"type": "follow", "userId": r.id, "targetId": r.author}))
		l.readers = append(l.readers, r)
	}
	for _, r := range l.readers {
		l.running.Go(func() {
			for round := 0; !l.done.Load(); round++ {
				if err := errors.Join(r.checkFollowing(round), r.checkForYou()); err != nil && !l.done.Swap(true) {
					l.Errorf("%s, round %d: %v", r.id, round, err)
				}
			}
		})
	}
	f.Cleanup(l.stop)
	l.awaitWholeRounds()
	return l
}

func (l *load) stop() {
	l.done.Store(true)
	l.running.Wait()
}

// awaitWholeRounds returns once every reader has been served in full ten more times.
func (l *load) awaitWholeRounds() {
	l.Helper()
	began := time.Now()
	for _, r := range l.readers {
		goal := r.whole.Load() + 10
		l.eventually(r.id+" is served in full", func() error {
			if l.Failed() {
				l.FailNow()
			}
			if r.whole.Load() < goal {
				return errors.New("pages are refused, degraded or fallbacks")
			}
			return nil
		})
	}
	l.Logf("served in full after %s, and %d answers of 503", time.Since(began).Round(100*time.Millisecond), l.refused.Swap(0))
}

// finish runs what the load does not: all periodic work, and an erasure.
func (l *load) finish() {
	l.stop()
	l.must(l.call(http.MethodDelete, "/api/users/"+l.readers[0].id, nil, nil))
	l.must(l.call(http.MethodPost, "/api/admin/jobs/run", nil, nil))
	var hot page
	l.must(l.call(http.MethodGet, "/api/feed/hot?viewer="+l.readers[1].id, nil, &hot))
	if len(hot.Items) != 20 || hot.Condition != "OK" {
		l.Errorf("Hot has %d items and is %s, want a full page that is OK", len(hot.Items), hot.Condition)
	}
	l.must(l.readers[1].expectFollowing(l.readers[1].visible))
}

// checkFollowing publishes a post, hides an old one, and now and then blocks the author for a moment.
func (r *reader) checkFollowing(round int) error {
	id := fmt.Sprintf("%s-post-%06d", r.author, round)
	operations := []object{{"type": "post", "id": id, "authorId": r.author, "text": id}}
	r.visible = slices.Insert(r.visible, 0, id)
	if round%2 == 1 {
		middle := len(r.visible) / 2
		operations = append(operations, object{"type": "post", "id": r.visible[middle], "hidden": true})
		r.visible = slices.Delete(r.visible, middle, middle+1)
	}
	if err := errors.Join(r.write(operations...), r.expectFollowing(r.visible)); err != nil || round%5 != 4 {
		return err
	}
	block := "/api/users/" + r.author + "/blocks/" + r.id
	return errors.Join(r.call(http.MethodPut, block, object{}, nil), r.expectFollowing(nil), r.call(http.MethodDelete, block, nil, nil))
}

func (r *reader) expectFollowing(want []string) error {
	got, err := r.following(r.id)
	if err == nil && !slices.Equal(got, want) {
		return fmt.Errorf("the Following feed is %v, want %v", got, want)
	}
	return err
}

func (r *reader) checkForYou() error {
	var p page
	if err := r.call(http.MethodGet, "/api/feed/for-you?limit=5&viewer="+r.id, nil, &p); err != nil {
		return err
	}
	ids := p.postIDs()
	if len(ids) == 0 {
		if p.Condition == "HIGH_FILTER_RATE" {
			return nil
		}
		return fmt.Errorf("the For You page is empty, as %s", p.Condition)
	}
	if !slices.Contains(p.Degraded, "redis") && slices.ContainsFunc(ids, func(id string) bool { return slices.Contains(r.seen, id) }) {
		return fmt.Errorf("the For You page %v holds a post that was seen", ids)
	}
	if p.Condition == "OK" && len(p.Degraded) == 0 {
		r.whole.Add(1)
	}
	r.seen = append(r.seen, ids[0])
	err := r.submit("/api/events", "events", object{"type": "impression", "userId": r.id, "postId": ids[0]})
	time.Sleep(50 * time.Millisecond) // a reader's pace, which leaves the stores some of the machine
	return err
}
