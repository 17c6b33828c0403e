package main

import (
	"fmt"
	"io"
	"net"
	"net/url"
	"time"

	"twinfeed/feed"
)

// storeDelay is far above a query's own time, so a call's time divided by it counts the round trips that it waited for.
const storeDelay = 25 * time.Millisecond

// trips serves from stores that seem far away.
func (b *bench) trips() {
	const calls = 15
	for i := range calls + 1 {
		b.call("POST", "/api/admin/rebuild", b.admin, object{"viewer": user(100 + i), "scene": "for-you"})
	}
	// Nobody has blocked their author, so any viewer may like them.
	posts := []object{{"type": "user", "id": "liked"}}
	for i := range 2 * (calls + 1) {
		posts = append(posts, shapedPost(fmt.Sprint("liked", i), "liked", 60*feed.Day))
	}
	b.write(posts...)
	near := b.URLs
	defer func() { b.URLs = near }()
	for _, store := range []*string{&b.URLs.Postgres, &b.URLs.Mongo, &b.URLs.Redis} {
		address := must(url.Parse(*store))
		listener := must(net.Listen("tcp", "127.0.0.1:0"))
		defer listener.Close()
		go delayAnswers(listener, address.Host)
		address.Host = listener.Addr().String()
		*store = address.String()
	}
	b.server.Stop()
	b.server = must(b.Serve(b.ctx, "--role", "gateway"))
	// This opens the connections and prepares their statements.
	saturate(b.server.Address, 5*time.Second, 0, func(n int) []byte { return request("GET", following, b.tokens[1000+n%1000], nil) })

	table("Round trips to the stores that a call waits for, one after another", "call", "median")
	count := func(name string, call func(n int)) {
		row(name, fmt.Sprintf("%.1f", float64(median(calls, call))/float64(storeDelay)))
	}
	like := func(token string, viewer, post int) {
		b.call("POST", "/api/events", token, object{"events": []object{{"type": "like", "postId": fmt.Sprint("liked", post), "userId": user(viewer)}}})
	}
	count("Following, a viewer who is not in the cache", func(n int) { b.call("GET", following, b.tokens[n], nil) })
	count("Following, again", func(n int) { b.call("GET", following, b.tokens[n], nil) })
	count("For You, a viewer who is not in the cache", func(n int) { b.call("GET", "/api/feed/for-you", b.tokens[100+n], nil) })
	count("a like by such a viewer", func(n int) { like(b.tokens[200+n], 200+n, n) })
	count("a like from a backend", func(n int) { like(b.backend, 300+n, calls+1+n) })
}

// delayAnswers passes connections on to a store until the listener closes.
func delayAnswers(listener net.Listener, store string) {
	for {
		client, err := listener.Accept()
		if err != nil {
			return
		}
		server := must(net.Dial("tcp", store))
		go func() {
			defer server.Close()
			_, _ = io.Copy(server, client) // It ends when either side leaves.
		}()
		go copyLate(client, server)
	}
}

// copyLate delays each part from its arrival, so that an answer in several parts is delayed once.
func copyLate(to io.WriteCloser, from io.Reader) {
	type part struct {
		bytes []byte
		due   time.Time
	}
	parts := make(chan part, 1024)
	go func() {
		defer close(parts)
		for {
			buffer := make([]byte, 16<<10)
			n, err := from.Read(buffer)
			if err != nil {
				return
			}
			parts <- part{buffer[:n], time.Now().Add(storeDelay)}
		}
	}()
	defer to.Close()
	for p := range parts {
		time.Sleep(time.Until(p.due))
		_, _ = to.Write(p.bytes) // If the client has left, the other direction ends the connection.
	}
}
