package live

import (
	"context"

	"twinfeed/feed"
	"twinfeed/services/serving/paging"
)

// recountEvery bounds how long a badge counts what was hidden or deleted since.
const recountEvery = 10 * feed.Second

// badge is a count of unread items, and what it was made from.
type badge struct {
	count           int
	mark, relations uint64
	at              feed.Time
}

// countUnread takes a request for another scene, for its viewer and its moment.
func (h *Hub) countUnread(ctx context.Context, other *paging.Request) (b badge, err error) {
	r, err := h.Reader.OpenAt(ctx, h.badged.Subject(other.Viewer, feed.Filter{}, other.Fenced))
	if err != nil {
		return b, err
	}
	defer r.Close()
	b.relations, b.at = r.Relations.Load(), r.Now
	b.count, b.mark, err = h.badged.Badge.Unread(ctx, r)
	return b, err
}

func (h *Hub) checkBadge(ctx context.Context, r *paging.Request, l *Listener, sink Sink) error {
	old := l.badge
	due := old.count > 0 && r.Now-old.at >= recountEvery
	if !due && old.relations == r.Relations.Load() && !h.badged.Badge.MayHaveChanged(l.viewer, old.mark) {
		return nil
	}
	counted, err := h.countUnread(ctx, r)
	if err != nil {
		return err
	}
	l.badge = counted
	if counted.count != old.count {
		sink.NewNotifications(counted.count)
	}
	return nil
}
