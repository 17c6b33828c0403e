package main

import (
	"context"
	"fmt"
	"math/rand/v2"
	"os"
	"slices"
	"strconv"
	"time"

	"github.com/go-analyze/charts"
)

const following = "/api/feed/following"

func (b *bench) randomEvents(viewer, count int) object {
	events := make([]object, count)
	for i := range events {
		kind := "impression"
		if i%20 == 0 {
			kind = "like"
		} else if i%5 == 0 {
			kind = "view"
		}
		events[i] = object{"userId": user(viewer), "type": kind, "postId": "p" + strconv.Itoa(rand.IntN(b.world.posts))}
	}
	return object{"events": events}
}

func (b *bench) newPosts(count int) []object {
	posts := make([]object, count)
	for i := range posts {
		posts[i] = object{"type": "post", "id": fmt.Sprintf("n%x", rand.Uint64()), "authorId": user(rand.IntN(b.world.users)), "text": postText}
	}
	return posts
}

// publishing adds 500 posts a second until it is stopped.
func (b *bench) publishing() (stop func()) {
	ctx, cancel := context.WithCancel(b.ctx)
	done := make(chan struct{})
	go func() {
		defer close(done)
		for tick := time.Tick(100 * time.Millisecond); ctx.Err() == nil; <-tick {
			b.write(b.newPosts(50)...)
		}
	}()
	return func() { cancel(); <-done }
}

func (b *bench) throughput() {
	baselines, stop := b.startBaselines()
	defer stop()
	pageBytes := len(b.call("GET", following, b.tokens[0], nil))
	constant := b.asEachUser("GET", "/constant?"+strconv.Itoa(pageBytes))
	table(fmt.Sprintf("Throughput, %d connections, pages of %d bytes", connections, pageBytes), "path", "per second", "p99", "ceiling", "of the ceiling")
	var names []string
	var shares []float64
	compare := func(name, address string, each float64, next func(int) []byte) {
		own, ceiling := inTurns(*seconds/2, address, next, baselines, constant)
		share := 100 * each * own.perSecond / ceiling.perSecond
		names, shares = append(names, name), append(shares, share)
		row(name, int(each*own.perSecond), own.quantile(0.99), int(ceiling.perSecond), fmt.Sprintf("%.1f%%", share))
	}
	measure := func(name string, each float64, next func(int) []byte) {
		saturate(b.server.Address, time.Minute, min(b.world.users, int(2e5/each)), next)
		compare(name, b.server.Address, each, next)
	}
	compare("Following in plain SQL", baselines, 1, b.bestPlainSQL(baselines))

	measure("Following, first page", 1, b.asEachUser("GET", following))
	measure("Following, next page", 1, b.nextPages())
	measure("Hot", 1, b.asEachUser("GET", "/api/feed/hot"))
	measure("Latest", 1, b.asEachUser("GET", "/api/feed/latest"))
	measure("For You pool builds", 1, b.poolBuilds())
	measure("For You", 1, b.asEachUser("GET", "/api/feed/for-you"))
	stopPublishing := b.publishing()
	measure("Following refresh, 500 new posts a second", 1, b.asEachUser("POST", following+"/refresh"))
	stopPublishing()
	measure("publishing, one post a request", 1, func(n int) []byte {
		return request("PUT", fmt.Sprintf("/api/posts/n%x", rand.Uint64()), b.backend, object{"authorId": user(n % b.world.users), "text": postText})
	})
	measure("events, in batches of 100", 100, b.eachUser(func(i int) []byte { return request("POST", "/api/events", b.backend, b.randomEvents(i, 100)) }))
	if *chart != "" {
		drawShares(*chart, names, shares)
	}
}

func drawShares(file string, names []string, shares []float64) {
	// Bars are drawn from the bottom up.
	slices.Reverse(names)
	slices.Reverse(shares)
	options := charts.NewBarChartOptionWithData([][]float64{shares})
	options.Horizontal = true
	options.Title.Text, options.CategoryAxis.Labels = "Throughput as a share of net/http returning a constant page (%)", names
	options.ValueFormatter = func(v float64) string { return fmt.Sprintf("%.0f", v) }
	options.SeriesList[0].Label = charts.SeriesLabel{Show: new(true), ValueFormatter: options.ValueFormatter}
	painter := charts.NewPainter(charts.PainterOptions{OutputFormat: charts.ChartOutputSVG, Width: 860, Height: 420})
	check(painter.BarChart(options))
	check(os.WriteFile(file, must(painter.Bytes()), 0o644))
}

// bestPlainSQL gives the requests for the fastest of the plain queries.
func (b *bench) bestPlainSQL(baselines string) (plain func(int) []byte) {
	best := 0.0
	for path := range plainQueries {
		next := b.eachUser(func(i int) []byte { return request("GET", path+"?"+user(i), b.tokens[i], nil) })
		r := saturate(baselines, *seconds, 0, next)
		if r.perSecond > best {
			plain, best = next, r.perSecond
		}
	}
	return plain
}

func (b *bench) nextPages() func(int) []byte {
	return b.eachUser(func(i int) []byte {
		return request("GET", following+"?cursor="+b.page("GET", following, b.tokens[i]).NextCursor, b.tokens[i], nil)
	})
}

func (b *bench) poolBuilds() func(int) []byte {
	return b.eachUser(func(i int) []byte { return request("POST", "/api/admin/rebuild", b.admin, object{"viewer": user(i)}) })
}
