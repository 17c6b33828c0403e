package main

import (
	"bufio"
	"bytes"
	"cmp"
	"encoding/json/v2"
	"fmt"
	"io"
	"log"
	"net"
	"net/http"
	"slices"
	"strconv"
	"sync"
	"sync/atomic"
	"time"

	"twinfeed/feed"
)

const connections = 32

type object = map[string]any

func request(method, path, token string, body any) []byte {
	var content []byte
	if body != nil {
		content = must(json.Marshal(body))
	}
	return fmt.Appendf(nil, "%s %s HTTP/1.1\r\nHost: bench\r\nAuthorization: Bearer %s\r\nContent-Length: %d\r\n\r\n%s", method, path, token, len(content), content)
}

// connection sends prepared bytes and reads only the status and the length. net/http's client would use
// more of the shared cores than the server does.
type connection struct {
	net.Conn
	in *bufio.Reader
}

func dial(address string) connection {
	conn := must(net.Dial("tcp", address))
	return connection{conn, bufio.NewReaderSize(conn, 32<<10)}
}

func (c connection) head(request []byte) (ok bool, length int) {
	must(c.Write(request))
	ok = bytes.HasPrefix(must(c.in.ReadSlice('\n')), []byte("HTTP/1.1 2"))
	for line := must(c.in.ReadSlice('\n')); len(line) > 2; line = must(c.in.ReadSlice('\n')) {
		if value, found := bytes.CutPrefix(line, []byte("Content-Length: ")); found {
			length = must(strconv.Atoi(string(bytes.TrimSpace(value))))
		}
	}
	return ok, length
}

func (c connection) exchange(request []byte) {
	ok, length := c.head(request)
	if !ok {
		log.Panicf("%.60s: %s", request, must(c.in.Peek(length)))
	}
	must(c.in.Discard(length))
}

type result struct {
	perSecond float64
	latencies []time.Duration
}

func (r result) quantile(q float64) time.Duration {
	slices.Sort(r.latencies)
	return r.latencies[int(q*float64(len(r.latencies)-1))]
}

// saturate keeps every connection busy until the time is over, or most requests were sent.
func saturate(address string, length time.Duration, most int, next func(n int) []byte) (r result) {
	var sent atomic.Int64
	var mu sync.Mutex
	var clients sync.WaitGroup
	start := time.Now()
	for range connections {
		clients.Go(func() {
			c := dial(address)
			defer c.Close()
			var latencies []time.Duration
			for n := int(sent.Add(1)); time.Since(start) < length && (most == 0 || n <= most); n = int(sent.Add(1)) {
				prepared, began := next(n), time.Now()
				c.exchange(prepared)
				latencies = append(latencies, time.Since(began))
			}
			mu.Lock()
			defer mu.Unlock()
			r.latencies = append(r.latencies, latencies...)
		})
	}
	clients.Wait()
	r.perSecond = float64(len(r.latencies)) / time.Since(start).Seconds()
	return r
}

// inTurns alternates short turns with a baseline's, since a shared machine's speed drifts, and gives the median pair.
func inTurns(turn time.Duration, address string, next func(int) []byte, baselines string, nextOfBaseline func(int) []byte) (own, baseline result) {
	var pairs [3][2]result
	for i := range pairs {
		pairs[i] = [2]result{saturate(address, turn, 0, next), saturate(baselines, turn/2, 0, nextOfBaseline)}
	}
	slices.SortFunc(pairs[:], func(a, b [2]result) int {
		return cmp.Compare(a[0].perSecond/a[1].perSecond, b[0].perSecond/b[1].perSecond)
	})
	return pairs[1][0], pairs[1][1]
}

// eachUser prepares one request for each user, to be sent in turn.
func (b *bench) eachUser(prepare func(i int) []byte) func(int) []byte {
	requests := make([][]byte, b.world.users)
	for i := range requests {
		requests[i] = prepare(i)
	}
	return func(n int) []byte { return requests[n%len(requests)] }
}

func (b *bench) asEachUser(method, path string) func(int) []byte {
	return b.eachUser(func(i int) []byte { return request(method, path, b.tokens[i], nil) })
}

var client = &http.Client{Transport: &http.Transport{MaxIdleConnsPerHost: 256}}

func (b *bench) call(method, path, token string, body any) []byte {
	var content []byte
	if body != nil {
		content = must(json.Marshal(body))
	}
	r := must(http.NewRequestWithContext(b.ctx, method, b.server.URL()+path, bytes.NewReader(content)))
	r.Header.Set("Authorization", "Bearer "+token)
	response := must(client.Do(r))
	defer response.Body.Close()
	answer := must(io.ReadAll(response.Body))
	if response.StatusCode >= http.StatusMultipleChoices || bytes.Contains(answer, []byte(`"rejected":[{`)) {
		log.Panicf("%s %s: %s %.300s", method, path, response.Status, answer)
	}
	return answer
}

func (b *bench) write(operations ...object) {
	for part := range slices.Chunk(operations, 1000) {
		b.call("POST", "/api/batch", b.backend, object{"operations": part})
	}
}

type page struct {
	Items []struct {
		ID   string `json:"id"`
		Post struct {
			PublishedAt feed.Time `json:"publishedAt"`
		} `json:"post"`
	} `json:"items"`
	NextCursor string `json:"nextCursor"`
}

func (b *bench) page(method, path, token string) (p page) {
	check(json.Unmarshal(b.call(method, path, token, nil), &p))
	return p
}
