package e2e

import (
	"bufio"
	"fmt"
	"io"
	"net"
	"net/http"
	"runtime/debug"
	"slices"
	"strconv"
	"strings"
	"testing"

	. "twinfeed/e2e/harness"
	"twinfeed/feed"
)

func largeMedia(lastAlt string) []Op {
	media := make([]Op, 100)
	for i := range media {
		media[i] = Op{"url": strings.Repeat("u", 8000), "alt": "a picture"}
	}
	media[99] = Op{"url": "last", "alt": lastAlt}
	return media
}

func TestLargeMediaAreServedWholeAndNeverCached(t *testing.T) {
	needFullSpeed(t)
	t.Parallel()
	s := Start(t)
	s.Unchecked = true
	for i, id := range Names("big", 7) {
		s.Write(s.Post(id, "ann", feed.Time(i+1)*feed.Minute).With("media", largeMedia("an otter")))
	}
	s.Write(s.Post("quote", "ann", 0).With("quoteOf", "big0"))
	lastAlts := func() []string {
		type card struct{ Media []feed.Media }
		var page struct {
			Items []struct {
				Post struct {
					card
					Quote card
				}
			}
		}
		s.Get("bo", feed.Latest, "limit", "2").OK().Decode(&page)
		return []string{page.Items[0].Post.Quote.Media[99].Alt, page.Items[1].Post.Media[99].Alt}
	}
	same(t, "descriptions", lastAlts(), []string{"an otter", "an otter"})
	s.Write(Op{"type": "post", "id": "big0", "media": largeMedia("a heron")})
	same(t, "descriptions after an edit", lastAlts(), []string{"a heron", "a heron"})

	s.Call(http.MethodPut, "/api/users/cy/muted-words/otter", Token("cy"), nil).OK()
	same(t, "with a word muted", IDs(s.Scroll("cy", feed.Latest)), []string{"quote", "big0"})
	s.Write(Op{"type": "post", "id": "big0", "media": largeMedia("an otter again")})
	same(t, "after an edit brings the word", len(s.Scroll("cy", feed.Latest)), 0)

	var cached float64
	Until(t, "the cache is measured", func() bool {
		cached, _ = strconv.ParseFloat(s.Metric(`twinfeed_cache_bytes{table="posts"}`), 64)
		return cached > 0
	})
	same(t, "the cache holds less than one post", cached < 800_000, true)

	var list struct {
		Items      []struct{ ID string }
		NextCursor string
	}
	s.Call(http.MethodGet, "/api/posts", Backend, nil).OK().Decode(&list)
	same(t, "posts in a list", len(list.Items), 5)
	s.Call(http.MethodGet, "/api/posts"+Query("cursor", list.NextCursor), Backend, nil).OK().Decode(&list)
	same(t, "the rest of it", len(list.Items), 3)
}

// startUpload announces the largest body and sends none of it. It returns once the server waits for it, or has refused it.
func startUpload(t *testing.T, s *Server, path, token string) {
	conn, err := net.Dial("tcp", strings.TrimPrefix(s.URL, "http://"))
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = conn.Close() })
	fmt.Fprintf(conn, "POST %s HTTP/1.1\r\nHost: x\r\nAuthorization: Bearer %s\r\nExpect: 100-continue\r\nContent-Length: %d\r\n\r\n", path, token, 4<<20)
	if _, err := bufio.NewReader(conn).ReadString('\n'); err != nil {
		t.Fatal(err)
	}
}

func TestIdleUploadsHoldNoMemoryThatOthersNeed(t *testing.T) {
	t.Parallel()
	s := Start(t)
	s.Write(s.Post("p", "ann", 0))
	for _, viewer := range Names("idle", 13) {
		startUpload(t, s, "/api/nope", "")
		startUpload(t, s, "/api/events", "")
		startUpload(t, s, "/api/events", Token(viewer))
	}
	s.Call(http.MethodPost, "/api/events", Token("bo"), `{"events":[{"type":"view","postId":"p"}]}`+strings.Repeat(" ", 1<<20)).OK()
}

func TestAChunkedBodyMayBeFourMiB(t *testing.T) {
	t.Parallel()
	s := Start(t)
	const start = `{"operations":[]}`
	for size, want := range map[int]int{len(start): 200, 4 << 20: 200, 4<<20 + 1: 413} {
		// MultiReader hides the length.
		body := io.MultiReader(strings.NewReader(start + strings.Repeat(" ", size-len(start))))
		request, _ := http.NewRequestWithContext(t.Context(), http.MethodPost, s.URL+"/api/batch", body)
		request.Header.Set("Authorization", "Bearer "+Backend)
		response, err := http.DefaultClient.Do(request)
		if err != nil {
			t.Fatal(err)
		}
		response.Body.Close()
		same(t, fmt.Sprint(size, " bytes"), response.StatusCode, want)
	}
}

// needFullSpeed is for tests whose pages hold megabytes of JSON. The race detector slows those past a request's deadline.
func needFullSpeed(t *testing.T) {
	t.Helper()
	if build, ok := debug.ReadBuildInfo(); ok && slices.Contains(build.Settings, debug.BuildSetting{Key: "-race", Value: "true"}) {
		t.Skip("this runs only without the race detector")
	}
}
