package ranking

import (
	"fmt"
	"math"
	"math/rand/v2"
	"runtime"
	"slices"
	"syscall"
	"testing"

	"twinfeed/feed"
	"twinfeed/services/ranking/model"
	"twinfeed/services/ranking/rankingtest"
)

const benchUsers, benchPosts = 10_000, 300_000

// crowdedModel has a month of posts with two tags each, and events that favour the newest.
func crowdedModel(posts, events int) *model.Model {
	m, dice := model.New(math.MaxInt64), rand.New(rand.NewPCG(1, 1))
	published := func(i int) feed.Time { return noon - 30*feed.Day*feed.Time(posts-i)/feed.Time(posts) }
	for i := range posts {
		m.Put(model.NewDraft(&feed.Post{
			ID: fmt.Sprint("p", i), AuthorID: fmt.Sprint("u", dice.IntN(benchUsers)), PublishedAt: published(i), Recommendable: true,
			Text:   fmt.Sprint("word", i),
			Labels: []string{fmt.Sprint("t", int(200*math.Pow(dice.Float64(), 2))), fmt.Sprint("s", dice.IntN(200))},
		}))
	}
	for n := range events {
		age := int(float64(posts) * math.Pow(1-float64(n)/float64(events), 4))
		i := max(0, posts-1-age-int(math.Pow(dice.Float64(), 4)*float64(posts)/10))
		m.Observe(&feed.Event{
			UserID: fmt.Sprint("u", dice.IntN(benchUsers)), PostID: fmt.Sprint("p", i), Type: []feed.EventType{feed.Like, feed.View}[n%2], At: published(posts - age),
		}, 1)
	}
	m.SetTopLists(m.ComputeTopLists(noon))
	return m
}

func cpuTime(b *testing.B) int64 {
	runtime.GC()
	var usage syscall.Rusage
	must(b, syscall.Getrusage(syscall.RUSAGE_SELF, &usage))
	return usage.Utime.Nano() + usage.Stime.Nano()
}

func BenchmarkRank(b *testing.B) {
	users := rankingtest.Numbered("u", 0, benchUsers)
	for _, scale := range [][2]int{{1, 1}, {10, 1}, {1, 10}, {10, 10}} {
		b.Run(fmt.Sprintf("posts=%dx/events=%dx", scale[0], scale[1]), func(b *testing.B) {
			m, req, n := crowdedModel(scale[0]*benchPosts, scale[1]*benchPosts), request(""), 0
			req.Size = 170
			before := cpuTime(b)
			for b.Loop() {
				n = (n + 7919) % (benchUsers - 200)
				follows := users[n+1 : n+201]
				req.Viewer = Viewer{
					ID: users[n], Follows: slices.Values(follows), SecondHop: users[:20],
					IsFollowed: func(id string) bool { return feed.Fingerprint(id)%50 == 0 },
				}
				if len(rank(m, req, nil).Candidates) != req.Size {
					b.Fatal("the pool is short")
				}
			}
			b.ReportMetric(float64(cpuTime(b)-before)/float64(b.N), "cpu-ns/op")
			b.ReportMetric(float64(m.Bytes())/(1<<20), "model-MiB")
		})
	}
}

func BenchmarkComputeTopLists(b *testing.B) {
	m := crowdedModel(benchPosts, benchPosts)
	for b.Loop() {
		m.ComputeTopLists(noon)
	}
}
