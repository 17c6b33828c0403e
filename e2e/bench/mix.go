package main

import (
	"fmt"
	"log"
	"math/rand/v2"
	"slices"
	"sync"
	"time"

	"twinfeed/feed"
)

const visitsPerSecond = 300

// mix starts visits on a schedule, whether or not earlier ones have ended, and times each from when it was due.
// So a stall shows in the figures. It ends the run at the first wrong answer.
func (b *bench) mix() {
	visits := []struct {
		name   string
		weight int
		run    func(viewer int)
		result
	}{
		{name: "read Following", weight: 25, run: func(v int) { b.scroll(v, "GET", following, "", 1) }},
		{name: "refresh Following and scroll 5 pages", weight: 10, run: func(v int) { b.scroll(v, "POST", following, "/refresh", 5) }},
		{name: "read For You", weight: 15, run: func(v int) { b.scroll(v, "GET", "/api/feed/for-you", "", 1) }},
		{name: "refresh For You and scroll 3 pages", weight: 5, run: func(v int) { b.scroll(v, "POST", "/api/feed/for-you", "/refresh", 3) }},
		{name: "read Hot", weight: 10, run: func(v int) { b.scroll(v, "GET", "/api/feed/hot", "", 1) }},
		{name: "report 20 events", weight: 25, run: func(v int) { b.call("POST", "/api/events", b.backend, b.randomEvents(v, 20)) }},
		{name: "post, and find it in one's own feed", weight: 10, run: func(v int) {
			post := b.newPosts(1)[0]
			post["authorId"] = user(v)
			if b.write(post); !slices.Contains(b.scroll(v, "GET", following, "", 1), post["id"].(string)) {
				log.Panicf("%s does not see their own new post", user(v))
			}
		}},
	}
	saturate(b.server.Address, time.Minute, b.world.users, b.asEachUser("GET", following))
	var mu sync.Mutex
	var running sync.WaitGroup
	random, start := rand.New(rand.NewPCG(2, 2)), time.Now()
	for due := start; due.Sub(start) < 4**seconds; {
		due = due.Add(time.Duration(random.ExpFloat64() * float64(time.Second) / visitsPerSecond))
		time.Sleep(time.Until(due))
		kind, viewer, began := 0, random.IntN(b.world.users), due
		for roll := random.IntN(100); roll >= visits[kind].weight; kind++ {
			roll -= visits[kind].weight
		}
		running.Go(func() {
			visits[kind].run(viewer)
			took := time.Since(began)
			mu.Lock()
			defer mu.Unlock()
			visits[kind].latencies = append(visits[kind].latencies, took)
		})
	}
	running.Wait()
	table(fmt.Sprintf("Open-loop mix, %d visits a second, answers checked", visitsPerSecond), "visit", "count", "p50", "p99")
	for _, visit := range visits {
		row(visit.name, len(visit.latencies), visit.quantile(0.5), visit.quantile(0.99))
	}
}

// scroll checks that pages are full and repeat nothing, and that Following is in order.
func (b *bench) scroll(viewer int, method, path, suffix string, pages int) (ids []string) {
	last := feed.Top
	for range pages {
		got := b.page(method, path+suffix, b.tokens[viewer])
		if len(got.Items) != 20 {
			log.Panicf("%s gave %s %d items", path, user(viewer), len(got.Items))
		}
		for _, item := range got.Items {
			position := feed.Position{At: item.Post.PublishedAt, ID: item.ID}
			if slices.Contains(ids, item.ID) || path == following && !last.Above(position) {
				log.Panicf("%s gave %s the item %s twice, or out of order", path, user(viewer), item.ID)
			}
			ids, last = append(ids, item.ID), position
		}
		method, suffix = "GET", "?cursor="+got.NextCursor
	}
	return ids
}
