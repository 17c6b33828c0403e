package main

import (
	"fmt"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"twinfeed/feed"
)

// shapes measures inputs that are legal but extreme. It leaves its posts in the world, so it runs last.
func (b *bench) shapes() {
	b.crowds()
	b.rareViewers()
	b.manyTags()
	b.largestPosts()
}

func shapedPost(id, author string, age feed.Time) object {
	return object{"type": "post", "id": id, "authorId": author, "publishedAt": (feed.Now() - age).String(), "text": postText}
}

// crowds sets a page beside one that has 100,000 of something behind it. All of it is old, and so in no other feed's way.
func (b *bench) crowds() {
	const crowd, age = 100_000, 60 * feed.Day
	var operations []object
	add := func(post object, field, value string) {
		post[field] = value
		operations = append(operations, post)
	}
	follow := func(viewer string, authors ...string) {
		for _, author := range authors {
			operations = append(operations, object{"type": "user", "id": author}, object{"type": "follow", "userId": viewer, "targetId": author})
		}
	}
	for _, viewer := range []string{"quiet", "fan-of-viral", "talker", "bot-muter", "bot-limiter"} {
		follow(viewer, "steady")
	}
	follow("fan-of-viral", "sharer0")
	follow("bot-muter", "bot")
	follow("bot-limiter", "bot")
	operations = append(operations, shapedPost("viral", user(3), age+feed.Hour),
		object{"type": "mute", "userId": "bot-muter", "targetId": "bot"}, object{"type": "follow", "userId": "bot-limiter", "targetId": "bot", "maxPerDay": 2})
	for i := range 200 {
		operations = append(operations, shapedPost(fmt.Sprint("steady", i), "steady", age+feed.Time(i)*feed.Hour))
	}
	for i := range crowd {
		add(shapedPost(fmt.Sprint("share", i), fmt.Sprint("sharer", i), age), "repostOf", "viral")
		add(shapedPost(fmt.Sprint("talk", i), "talker", 2*age+feed.Time(i)), "replyTo", fmt.Sprint("p", i%b.world.posts))
		add(shapedPost(fmt.Sprint("spam", i), "bot", age-feed.Time(i)), "text", "spam")
	}
	b.write(operations...)
	b.restart()
	table("A first page of Following with 100,000 behind it, median of single calls", "shape", "time")
	for _, c := range []struct{ name, viewer string }{
		{"ordinary", "quiet"}, {"reposts of one of its posts", "fan-of-viral"}, {"replies by the viewer", "talker"},
		{"posts by a followed, muted bot", "bot-muter"}, {"posts by a bot with a daily limit", "bot-limiter"},
	} {
		b.timeCall(c.name, 50, "GET", following, sign(c.viewer, ""), nil)
	}
}

// rareViewers buries a few posts under a bot's, which are liked, in English, and in a community that outsiders cannot enter.
func (b *bench) rareViewers() {
	const flood, rareEvery = 50_000, 1000
	operations := []object{
		{"type": "community", "id": "club", "private": true},
		{"type": "member", "communityId": "club", "userId": "muter"}, {"type": "mute", "userId": "muter", "targetId": user(0)},
		{"type": "member", "communityId": "club", "userId": "member"},
	}
	for i := range flood {
		post := shapedPost(fmt.Sprint("flood", i), user(0), feed.Time(i))
		post["tags"], post["language"], post["baseCounts"] = []string{"all"}, "en", object{"likes": 200}
		if i%rareEvery == rareEvery-1 {
			post["authorId"], post["language"], post["category"], post["baseCounts"] = user(1+i/rareEvery), "cy", "rare", object{"likes": 20}
		} else {
			post["communityId"] = "club"
		}
		operations = append(operations, post)
	}
	b.write(operations...)
	b.restart()
	table("Twenty items under 50,000 posts that are not for the viewer", "hidden by", "scene", "requests", "first time", "again")
	for _, c := range []struct{ name, viewer, query string }{
		{"nothing", "member", ""}, {"language", "member", "language=cy"}, {"tag and category", "member", "tag=all&category=rare"},
		{"private community", "outsider", ""}, {"muted author", "muter", ""},
	} {
		for _, scene := range []feed.Scene{feed.Latest, feed.Hot, feed.ForYou} {
			requests := 0
			read := func() {
				requests = b.requestsForAPage(fmt.Sprintf("/api/feed/%s?%s", scene, c.query), sign(c.viewer, ""))
			}
			first, again := once(read), median(5, func(int) { read() })
			row(c.name, scene, requests, first, again)
		}
	}
}

func (b *bench) requestsForAPage(path, token string) (requests int) {
	for items, cursor := 0, ""; items < 20 && (requests == 0 || cursor != ""); requests++ {
		p := b.page("GET", path+"&cursor="+cursor, token)
		items, cursor = items+len(p.Items), p.NextCursor
	}
	return requests
}

func (b *bench) manyTags() {
	posts := make([]object, 1000)
	for i := range posts {
		var tags []string
		for n := range 2 * feed.MaxTags {
			tags = append(tags, fmt.Sprintf("t%dx%d", i, n))
		}
		posts[i] = shapedPost(fmt.Sprint("tagged", i), user(1), 0)
		posts[i]["tags"], posts[i]["text"] = tags[:feed.MaxTags], "#"+strings.Join(tags[feed.MaxTags:], " #")
	}
	done := make(chan time.Duration, 1)
	go func() { done <- once(func() { b.write(posts...) }) }()
	var slowest time.Duration
	for n := 0; len(done) == 0; n++ {
		block := object{"type": "block", "userId": fmt.Sprint("other", n), "targetId": "x"}
		slowest = max(slowest, once(func() { b.write(block) }))
	}
	table("A batch of 1,000 posts with 200 tags each", "the batch", "slowest other write meanwhile")
	row(<-done, slowest)
}

func (b *bench) largestPosts() {
	const posts, readers = 100, 12
	media := make([]object, 100)
	for i := range media {
		media[i] = object{"url": strings.Repeat("u", 8000), "alt": strings.Repeat("a", 8000)}
	}
	for i := range posts {
		post := shapedPost(fmt.Sprint("large", i), user(2), 0)
		post["text"], post["media"] = strings.Repeat("word ", 13_000), media
		b.write(post)
	}
	b.restart()
	before := b.server.PeakMiB()
	var reading sync.WaitGroup
	var served atomic.Int64
	for i := range readers {
		reading.Go(func() {
			c := dial(b.server.Address)
			defer c.Close()
			if ok, _ := c.head(request("GET", "/api/feed/latest?limit=100", b.tokens[i], nil)); ok {
				served.Add(1)
			}
		})
	}
	reading.Wait()
	table("Pages of the largest posts, at once", "asked for", "served; the rest get 503", "peak MiB before", "peak MiB after")
	row(readers, served.Load(), before, b.server.PeakMiB())
}
