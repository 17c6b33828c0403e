// Package live tells connected apps that a feed has a new version, that posts wait above the one on screen, or that there are notifications.
//
// It looks at each listener on a timer, never for each post, so a post by a celebrity costs no more than any other.
// What it reads comes through the fence, which is how news from other gateways arrives.
package live

import (
	"context"
	"fmt"
	"sync"
	"time"

	"twinfeed/control/cache"
	"twinfeed/control/pg"
	"twinfeed/feed"
	"twinfeed/internal/rescue"
	"twinfeed/services/serving/paging"
	"twinfeed/services/serving/scene"
	"twinfeed/telemetry"
)

// Limits on open streams.
const (
	MaxPerViewer = 16
	MaxStreams   = 50_000
)

const (
	checkInterval     = time.Second
	heartbeatInterval = 15 * time.Second
	// Listeners that are checked together share their loads from Postgres.
	checkWidth = 32
)

// Sink is one connection. A call that cannot be completed quickly must close it.
type Sink interface {
	VersionChanged(scene feed.Scene, feedVersion string)
	NewPosts(newCount int)
	NewNotifications(unreadCount int)
	Heartbeat()
	Close()
}

// Hub serves this process's streams.
type Hub struct {
	Cache   *cache.Cache
	Reader  *scene.Reader
	Metrics *telemetry.Metrics
	// Counted is the scene whose new posts streams count. watched are those whose new versions they announce.
	Counted *scene.Scene
	watched []*scene.Scene
	// badged is the scene whose unread items they count.
	badged *scene.Scene

	mu        sync.Mutex
	listeners map[*Listener]Sink
	perViewer map[string]int
	stopped   bool
}

// NewHub serves streams about the scenes that can be refreshed.
func NewHub(scenes scene.Set, c *cache.Cache, reader *scene.Reader, metrics *telemetry.Metrics) *Hub {
	h := &Hub{Cache: c, Reader: reader, Metrics: metrics}
	for _, s := range scenes {
		if s.Status != nil {
			h.watched = append(h.watched, s)
		}
		if s.Newest != nil {
			h.Counted = s
		}
		if s.Badge != nil {
			h.badged = s
		}
	}
	return h
}

// Listener is what one stream has been told.
type Listener struct {
	viewer string
	active []string
	// onScreen is the version that new posts are counted from. One that the app named stays, whatever its other devices do.
	onScreen string
	named    bool
	// counted is the newest version for which newCount was worked out.
	counted  string
	newCount int
	badge    badge
}

// Join notes the viewer's present versions, and takes a place for a stream. The caller must Leave.
func (h *Hub) Join(ctx context.Context, r *paging.Request) (*Listener, error) {
	status, err := h.Counted.Status(ctx, r)
	if err != nil {
		return nil, err
	}
	l := &Listener{viewer: r.Viewer, onScreen: r.OnScreen, named: r.OnScreen != ""}
	if l.onScreen == "" {
		l.onScreen = status.ActiveVersion
	}
	if l.badge, err = h.countUnread(ctx, r); err != nil {
		return nil, err
	}
	for _, watched := range h.watched {
		pointer, err := h.Cache.Pointer(ctx, watched.Name, r.Viewer)
		if err != nil {
			return nil, err
		}
		l.active = append(l.active, pointer.VersionID)
	}
	h.mu.Lock()
	defer h.mu.Unlock()
	switch {
	case h.stopped || len(h.listeners) >= MaxStreams:
		return nil, feed.ErrOverloaded
	case h.perViewer[l.viewer] >= MaxPerViewer:
		return nil, fmt.Errorf("%w: a viewer may have %d streams open", feed.ErrRateLimited, MaxPerViewer)
	case h.listeners == nil:
		h.listeners, h.perViewer = map[*Listener]Sink{}, map[string]int{}
	}
	h.listeners[l] = nil
	h.perViewer[l.viewer]++
	h.Metrics.Streams(1)
	return l, nil
}

// Attach starts sending.
func (h *Hub) Attach(l *Listener, sink Sink) {
	h.mu.Lock()
	defer h.mu.Unlock()
	h.listeners[l] = sink
	if h.stopped {
		sink.Close()
	}
}

// Leave gives up the listener's place.
func (h *Hub) Leave(l *Listener) {
	h.mu.Lock()
	defer h.mu.Unlock()
	delete(h.listeners, l)
	h.perViewer[l.viewer]--
	if h.perViewer[l.viewer] == 0 {
		delete(h.perViewer, l.viewer)
	}
	h.Metrics.Streams(-1)
}

// Run serves the streams until the context ends, and then closes them.
func (h *Hub) Run(ctx context.Context) {
	check, heartbeat := time.NewTicker(checkInterval), time.NewTicker(heartbeatInterval)
	defer check.Stop()
	defer heartbeat.Stop()
	for {
		select {
		case <-check.C:
			if fenced, err := h.Cache.Fence(ctx); err == nil {
				// A listener whose check fails is as it was, and the next check tries again.
				h.each(func(l *Listener, sink Sink) { _ = h.check(ctx, l, sink, fenced) })
			}
		case <-heartbeat.C:
			h.each(func(_ *Listener, sink Sink) { sink.Heartbeat() })
		case <-ctx.Done():
			h.mu.Lock()
			h.stopped = true
			h.mu.Unlock()
			h.each(func(_ *Listener, sink Sink) { sink.Close() })
			return
		}
	}
}

func (h *Hub) each(visit func(*Listener, Sink)) {
	type stream struct {
		listener *Listener
		sink     Sink
	}
	h.mu.Lock()
	streams := make(chan stream, len(h.listeners))
	for l, sink := range h.listeners {
		if sink != nil {
			streams <- stream{l, sink}
		}
	}
	h.mu.Unlock()
	close(streams)
	var workers sync.WaitGroup
	for range min(checkWidth, len(streams)) {
		workers.Go(func() {
			for s := range streams {
				rescue.Run(func() { visit(s.listener, s.sink) })
			}
		})
	}
	workers.Wait()
}

func (h *Hub) check(ctx context.Context, l *Listener, sink Sink, fenced feed.Moment) error {
	ctx, cancel := context.WithTimeout(ctx, pg.Timeout)
	defer cancel()
	r, err := h.Reader.OpenAt(ctx, h.Counted.Subject(l.viewer, feed.Filter{}, fenced))
	if err != nil {
		return err
	}
	defer r.Close()
	for i, watched := range h.watched {
		pointer, err := h.Cache.Pointer(ctx, watched.Name, l.viewer)
		if err != nil {
			return err
		}
		if pointer.Serial == 0 || pointer.VersionID == l.active[i] {
			continue
		}
		l.active[i] = pointer.VersionID
		sink.VersionChanged(watched.Name, feed.JoinVersion(pointer.VersionID, r.Tuned.Variant))
		if watched == h.Counted && !l.named && pointer.VersionID != l.onScreen {
			// Only a read builds a snapshot, so an app of this viewer has it on screen.
			l.onScreen, l.counted, l.newCount = pointer.VersionID, "", 0
		}
	}
	if err := h.checkBadge(ctx, r, l, sink); err != nil {
		return err
	}
	r.OnScreen = l.onScreen
	newest, err := h.Counted.Newest(ctx, r)
	// While a count is showing, a mute or a block can lower it without any timeline changing.
	if err != nil || newest == l.counted && (l.newCount == 0 || r.Now/feed.Second%4 != 0) {
		return err
	}
	status, err := h.Counted.Status(ctx, r)
	if err != nil {
		return err
	}
	l.counted = newest
	if status.NewCount != l.newCount {
		l.newCount = status.NewCount
		sink.NewPosts(l.newCount)
	}
	return nil
}
