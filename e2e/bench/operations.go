package main

import (
	"fmt"
	"path/filepath"
	"strconv"
	"time"

	"twinfeed/e2e/launch"
	"twinfeed/feed"
)

// median times one call at a time, after one that warms the caches.
func median(times int, call func(n int)) time.Duration {
	var r result
	call(0)
	for n := 1; n <= times; n++ {
		start := time.Now()
		call(n)
		r.latencies = append(r.latencies, time.Since(start))
	}
	return r.quantile(0.5)
}

func once(call func()) time.Duration {
	start := time.Now()
	call()
	return time.Since(start)
}

func (b *bench) timeCall(name string, times int, method, path, token string, body any) {
	row(name, median(times, func(int) { b.call(method, path, token, body) }))
}

func (b *bench) operations() {
	b.extremes()
	viewer := b.tokens[7]
	table("Other operations, one at a time", "operation", "median")
	for _, size := range []int{1, 1000} {
		row(fmt.Sprintf("batch of %d new posts", size), median(10, func(int) { b.write(b.newPosts(size)...) }))
	}
	ids := ""
	for i := range 100 {
		ids += "&id=p" + strconv.Itoa(i)
	}
	b.timeCall("100 cards", 50, "GET", "/api/cards?"+ids, viewer, nil)
	b.timeCall("status", 50, "GET", following+"/status", viewer, nil)
	b.timeCall("history", 50, "GET", "/api/history", viewer, nil)
	b.timeCall("list of 100 follows", 50, "GET", "/api/users/u7/follows?limit=100", b.backend, nil)
	b.timeCall("Latest by tag and category", 50, "GET", "/api/feed/latest?tag=t1&category=c1", viewer, nil)
	row("Hot of a tag, first request", median(20, func(n int) { b.call("GET", "/api/feed/hot?tag=t"+strconv.Itoa(n), viewer, nil) }))
	b.timeCall("For You refresh", 20, "POST", "/api/feed/for-you/refresh", viewer, nil)
	b.timeCall("catch-up over the newest 5,000 entries", 5, "GET", following+"?from=marker&order=top", viewer, nil)
	for _, scene := range feed.Feeds {
		b.timeCall("explain in "+string(scene), 10, "GET", fmt.Sprintf("/api/admin/explain?viewer=u7&scene=%s&postId=p%d", scene, b.world.posts-9), b.admin, nil)
	}
	b.timeCall("preview", 10, "POST", "/api/admin/config/preview", b.admin, object{"viewer": "u7", "patch": object{"forYou": object{"poolSize": 99}}})
	row("config change", median(10, func(n int) { b.call("PATCH", "/api/admin/config", b.admin, object{"hot": object{"size": 5000 + n}}) }))
	b.timeCall("console page", 20, "GET", "/console/", b.admin, nil)
	b.timeCall("console statistics", 20, "GET", "/api/admin/stats", b.admin, nil)
	b.timeCall("console viewer", 20, "GET", "/api/admin/viewers/u7", b.admin, nil)
	runJobs := func() { b.call("POST", "/api/admin/jobs/run", b.admin, nil) }
	row("all periodic jobs", once(runJobs))
	b.write(object{"type": "user", "id": "star", "delete": true})
	row("the same, erasing a user with 100,000 followers", once(runJobs))
	row("eval", b.run("eval"))
	row("export", b.run("export", filepath.Join(b.Dir, "export")))
	var second *launch.Server
	row("start-up until ready", once(func() { second = must(b.Serve(b.ctx)) }))
	second.Stop()
}

// extremes pairs each operation whose cost must not grow with an ordinary case of it.
func (b *bench) extremes() {
	var operations []object
	add := func(count int, operation func(n string) object) {
		for n := range count {
			operations = append(operations, operation(strconv.Itoa(n)))
		}
	}
	add(5000, func(n string) object { return object{"type": "follow", "userId": "heavy", "targetId": "u" + n} })
	add(1000, func(n string) object { return object{"type": "block", "userId": "heavy", "targetId": "troll" + n} })
	add(1000, func(n string) object { return object{"type": "mutedWord", "userId": "heavy", "word": "word" + n} })
	add(400, func(n string) object { return object{"type": "follow", "userId": "deep", "targetId": "u" + n} })
	add(100_000, func(n string) object { return object{"type": "follow", "userId": "fan" + n, "targetId": "star"} })
	add(10, func(n string) object { return object{"type": "follow", "userId": "fan" + n, "targetId": "minor"} })
	b.write(operations...)

	table("Costs that must not grow, median of single calls", "operation", "ordinary", "extreme")
	cached := func(token string) time.Duration {
		return median(500, func(int) { b.call("GET", following, token, nil) })
	}
	row("cached page: 120 follows; 5,000 follows, 1,000 blocks and 1,000 muted words", cached(b.tokens[7]), cached(sign("heavy", "")))

	deep, cursor := sign("deep", ""), ""
	var pages []time.Duration
	for range 520 {
		pages = append(pages, once(func() { cursor = b.page("GET", following+"?cursor="+cursor, deep).NextCursor }))
	}
	// Several pages share one query, so single pages differ and their mean does not.
	mean := func(from int) (sum time.Duration) {
		for _, took := range pages[from : from+24] {
			sum += took
		}
		return sum / 24
	}
	row("mean of 24 pages: from page 10; from page 490", mean(9), mean(489))

	for _, write := range []struct {
		name      string
		operation func(author string, n int) object
	}{
		{"publish", func(a string, n int) object {
			return object{"type": "post", "id": a + strconv.Itoa(n), "authorId": a, "text": postText}
		}},
		{"rename", func(a string, n int) object { return object{"type": "user", "id": a, "name": strconv.Itoa(n)} }},
		{"suspend", func(a string, n int) object { return object{"type": "user", "id": a, "suspended": n%2 == 1} }},
	} {
		cost := func(author string) time.Duration {
			return median(100, func(n int) { b.write(write.operation(author, n)) })
		}
		row(write.name+": 10 followers; 100,000", cost("minor"), cost("star"))
	}
}
