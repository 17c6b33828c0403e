package main

import (
	"fmt"
	"strconv"
	"strings"
	"time"

	"twinfeed/feed"
)

// timedList is a list's route, with {} for what the list is about, and its query in plainLists.
type timedList struct {
	name, path, plain string
	about             func(viewer int) string
}

func (b *bench) timedLists() []timedList {
	thread := func(viewer int) string { return fmt.Sprint("p", viewer%threads) }
	other := func(viewer int) string { return user((viewer + 1) % b.world.users) }
	return []timedList{
		{"replies", "/api/posts/{}/replies", "replies", thread},
		{"top replies", "/api/posts/{}/replies?order=top", "top", thread},
		{"quotes", "/api/posts/{}/quotes", "quotes", thread},
		{"likers", "/api/posts/{}/likers", "likers", thread},
		{"reposters", "/api/posts/{}/reposters", "reposters", thread},
		{"followers", "/api/people/{}/followers", "followers", other},
		{"followed people", "/api/people/{}/following", "following", other},
		{"a profile's posts", "/api/feed/latest?kind=posts&author={}", "profile", other},
		{"own likes", "/api/feed/likes", "likes", user},
		{"own collects", "/api/feed/collects", "collects", user},
		{"a list", "/api/feed/list?id=friends", "list", user},
		{"notifications", "/api/notifications", "notifications", user},
	}
}

// requestsFor leaves out the viewers for whom a block makes the list a 404.
func (b *bench) requestsFor(l timedList) (next func(int) []byte, pageBytes int) {
	c := dial(b.server.Address)
	defer c.Close()
	var requests [][]byte
	for i, token := range b.tokens {
		prepared := request("GET", strings.Replace(l.path, "{}", l.about(i), 1), token, nil)
		ok, length := c.head(prepared)
		if must(c.in.Discard(length)); ok {
			requests, pageBytes = append(requests, prepared), pageBytes+length
		}
	}
	if len(requests) < len(b.tokens)*9/10 {
		check(fmt.Errorf("%s answered only %d viewers", l.name, len(requests)))
	}
	return func(n int) []byte { return requests[n%len(requests)] }, pageBytes / len(requests)
}

// lists leaves its posts in the world, so it runs after the feeds.
func (b *bench) lists() {
	b.fillLists()
	baselines, stop := b.startBaselines()
	defer stop()
	b.restart()
	requests := map[string]func(int) []byte{}
	table("Lists, warm", "list", "per second", "p99", "ceiling", "of the ceiling")
	for _, l := range b.timedLists() {
		next, pageBytes := b.requestsFor(l)
		requests[l.name] = next
		// The cache takes some seconds to move memory to a table that was idle.
		saturate(b.server.Address, *seconds, 0, next)
		own, ceiling := inTurns(*seconds/4, b.server.Address, next, baselines, b.asEachUser("GET", "/constant?"+strconv.Itoa(pageBytes)))
		row(l.name, int(own.perSecond), own.quantile(0.99), int(ceiling.perSecond), fmt.Sprintf("%.0f%%", 100*own.perSecond/ceiling.perSecond))
	}
	table("Lists, with a cache of "+b.restartCold()+" MiB", "list", "per second", "p99", "plain SQL", "times SQL")
	for _, l := range b.timedLists() {
		query := b.eachUser(func(i int) []byte {
			return request("GET", "/list/"+l.plain+"?"+user(i)+","+l.about(i), b.tokens[i], nil)
		})
		own, plain := inTurns(*seconds/4, b.server.Address, requests[l.name], baselines, query)
		row(l.name, int(own.perSecond), own.quantile(0.99), int(plain.perSecond), fmt.Sprintf("%.2f", own.perSecond/plain.perSecond))
	}
	b.restart()
	b.crowdedLists()
}

// crowdedLists sets lists with a crowd in them beside ordinary ones.
func (b *bench) crowdedLists() {
	const crowd, few = 100_000, 20
	operations := []object{
		{"type": "user", "id": "idol"}, {"type": "user", "id": "plain"}, shapedPost("hit", "idol", 40*feed.Day), shapedPost("miss", "plain", 40*feed.Day),
	}
	var events []object
	for _, subject := range []struct {
		author, post string
		fans         int
	}{{"idol", "hit", crowd}, {"plain", "miss", few}} {
		for i := range subject.fans {
			fan := fmt.Sprint("fan", i)
			reply := shapedPost(fmt.Sprint(subject.post, "-", i), fan, 39*feed.Day-feed.Time(i))
			reply["replyTo"] = subject.post
			operations = append(operations, object{"type": "user", "id": fan}, reply, object{"type": "follow", "userId": fan, "targetId": subject.author})
			for _, liker := range []string{fan, fan + "b"} {
				events = append(events, object{"type": "like", "userId": liker, "postId": subject.post})
			}
		}
	}
	for i := range 200 {
		operations = append(operations, object{"type": "followedTag", "userId": user(1), "tag": fmt.Sprint("t", i)})
	}
	b.write(operations...)
	b.report(events)
	table("A first page with a crowd behind it, median of single calls", "list", "ordinary", "crowded")
	timed := func(viewer, path string) time.Duration {
		token := sign(viewer, "")
		return median(200, func(int) { b.call("GET", path, token, nil) })
	}
	for _, c := range [][2]string{{"100,000 replies", "replies"}, {"100,000 replies, by likes", "replies?order=top"}, {"200,000 likers", "likers"}} {
		row(c[0], timed(user(0), "/api/posts/miss/"+c[1]), timed(user(0), "/api/posts/hit/"+c[1]))
	}
	row("100,000 followers", timed(user(0), "/api/people/plain/followers"), timed(user(0), "/api/people/idol/followers"))
	row("notifications of all that", timed("plain", "/api/notifications"), timed("idol", "/api/notifications"))
	row("Following with 200 followed tags", timed(user(0), following), timed(user(1), following))
	like := func(post string, n int) {
		b.report([]object{{"type": "like", "userId": fmt.Sprint("late", n), "postId": post}})
	}
	liked := func(post, author string) time.Duration {
		return median(100, func(n int) { like(post, 1000+n); b.call("GET", "/api/notifications", sign(author, ""), nil) })
	}
	row("a like", median(200, func(n int) { like("miss", n) }), median(200, func(n int) { like("hit", n) }))
	row("a like, then the author's notifications", liked("miss", "plain"), liked("hit", "idol"))
}
