package gateway

import (
	"context"
	"fmt"
	"net"
	"net/http"
	"time"

	"twinfeed/feed"
	"twinfeed/services/serving/cards"
)

// streamWriteTimeout only passes when the client has left the whole socket buffer unread.
const streamWriteTimeout = time.Second

// stream takes the connection over from net/http, whose buffers and goroutines would cost five times as much
// for each idle client.
func (g *Gateway) stream(ctx context.Context, x *exchange) error {
	r, err := g.open(ctx, x, g.Live.Counted)
	if err != nil {
		return err
	}
	defer r.Close()
	r.OnScreen, _ = feed.SplitVersion(x.query.Get("feedVersion"))
	listener, err := g.Live.Join(ctx, r)
	if err != nil {
		return err
	}
	conn, buffered, err := http.NewResponseController(x.w).Hijack()
	if err != nil {
		g.Live.Leave(listener)
		return err
	}
	x.status = http.StatusOK
	header := x.w.Header().Clone()
	header.Set("Content-Type", "text/event-stream")
	header.Set("Cache-Control", "no-store")
	header.Set("Connection", "close")
	header.Set("X-Accel-Buffering", "no")
	// A failed write shows at once in the read below.
	_, _ = buffered.WriteString("HTTP/1.1 200 OK\r\n")
	_ = header.Write(buffered)
	_, _ = buffered.WriteString("\r\n: connected\n\n")
	_ = buffered.Flush()

	sink := eventStream{conn}
	g.Live.Attach(listener, sink)
	_ = conn.SetReadDeadline(x.caller.Expires)
	go func() {
		// A client sends nothing more, so this returns when it leaves, its token expires or the sink is closed.
		_, _ = conn.Read(make([]byte, 1))
		sink.Close()
		g.Live.Leave(listener)
	}()
	return nil
}

// eventStream writes server-sent events.
type eventStream struct{ conn net.Conn }

func (s eventStream) VersionChanged(scene feed.Scene, feedVersion string) {
	s.write("event: FeedVersionChanged\ndata: {\"scene\":%q,\"feedVersion\":%s}\n\n", scene, cards.AppendString(nil, feedVersion))
}

func (s eventStream) NewPosts(newCount int) {
	s.write("event: NewPosts\ndata: {\"newCount\":%d}\n\n", newCount)
}

func (s eventStream) NewNotifications(unreadCount int) {
	s.write("event: NewNotifications\ndata: {\"unreadCount\":%d}\n\n", unreadCount)
}

func (s eventStream) Heartbeat() { s.write(": heartbeat\n\n") }
func (s eventStream) Close()     { _ = s.conn.Close() }

func (s eventStream) write(format string, args ...any) {
	_ = s.conn.SetWriteDeadline(time.Now().Add(streamWriteTimeout)) // It fails only when closed, as the write then does.
	if _, err := fmt.Fprintf(s.conn, format, args...); err != nil {
		s.Close()
	}
}
