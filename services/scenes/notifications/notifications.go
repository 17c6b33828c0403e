// Package notifications is the scene of what others did to a viewer and their posts.
package notifications

import (
	"context"
	"encoding/json/jsontext"
	"errors"
	"net/http"

	"twinfeed/control/cache"
	"twinfeed/control/changelog"
	"twinfeed/control/inbox"
	"twinfeed/feed"
	"twinfeed/services/intake/ingest"
	"twinfeed/services/serving/cards"
	"twinfeed/services/serving/paging"
	"twinfeed/services/serving/scene"
	"twinfeed/services/serving/visibility"
)

// Parts are what the service is made from.
type Parts struct {
	Inbox interface {
		Windows(ctx context.Context, users []string, below feed.Position, until feed.Time, hiddenAuthors []string) ([]*inbox.Window, error)
		MoreActions(ctx context.Context, group inbox.Entry, until feed.Time, most int64) ([]inbox.Action, error)
	}
	Facts interface {
		Write(ctx context.Context, writes []feed.Write) ([]error, error)
	}
	Cache *cache.Cache
}

// Service serves it.
type Service struct {
	Parts
	cards cards.Encoder
	// tops has each viewer's first window.
	tops *cache.Table[*inbox.Window]
}

// New builds the service.
func New(p Parts) *Service {
	s := &Service{Parts: p, cards: cards.Encoder{Cache: p.Cache}}
	s.tops = cache.NewTable(p.Cache, "notifications", 0.02, windowBytes, func(ctx context.Context, viewers []string) ([]*inbox.Window, error) {
		return p.Inbox.Windows(ctx, viewers, feed.Top, feed.Top.At, nil)
	})
	p.Cache.OnTopic(changelog.Inbox, s.tops.Evict)
	// Postgres leaves out the actions of those who are suspended or deleted.
	p.Cache.OnKey(changelog.StandingKey, s.tops.EvictAll)
	return s
}

func windowBytes(w *inbox.Window) int {
	bytes := 100
	for i := range w.Entries {
		bytes += 128 + 2*len(w.Entries[i].ID) + 72*len(w.Entries[i].Actions)
	}
	return bytes
}

// Scene describes notifications.
func (s *Service) Scene() *scene.Scene {
	return &scene.Scene{
		Name: feed.Notifications, Path: "/api/notifications",
		Policy: visibility.Policy{Conversation: true, Prefetch: func(viewer string) { s.tops.Prefetch(viewer) }},
		Page:   s.page, Encode: s.encode, Badge: s,
		Actions: []scene.Action{
			{Method: http.MethodGet, Path: "/marker", Do: s.readMarker},
			{Method: http.MethodPut, Path: "/marker", Do: s.writeMarker},
		},
	}
}

func (s *Service) page(ctx context.Context, r *paging.Request, page *paging.Page) error {
	top, err := s.newSource(ctx, r.View)
	if err != nil {
		return err
	}
	page.UnreadCount, err = top.countUnread(ctx)
	if err != nil {
		return err
	}
	c, source := cursor{started: r.Now}, top
	if r.Cursor != nil {
		c, err = decodeCursor(r.Cursor, &r.Scroll.Start)
		source = top.resumedAt(c)
	} else if entries := top.window.Entries; len(entries) > 0 {
		// Another gateway's clock may be ahead.
		c.started = max(c.started, entries[0].At)
	}
	if err != nil {
		return err
	}
	page.Version, page.BuiltAt = "at_"+c.started.Compact(), c.started
	more, err := paging.Fill(ctx, r, source, nil, page)
	if more {
		page.Next = c.movedTo(source.place, page.Items).encode(r.Scroll.Start)
	}
	if r.Cursor == nil && page.Empty() {
		page.Condition = feed.NoPosts
	}
	return err
}

// Unread implements scene.Badge.
func (s *Service) Unread(ctx context.Context, r *paging.Request) (count int, mark uint64, err error) {
	mark = s.tops.Clock()
	top, err := s.newSource(ctx, r.View)
	if err == nil {
		count, err = top.countUnread(ctx)
	}
	return count, mark, err
}

// MayHaveChanged implements scene.Badge.
func (s *Service) MayHaveChanged(viewer string, mark uint64) bool {
	return s.tops.MayHaveChanged(viewer, mark)
}

func (s *Service) readMarker(ctx context.Context, r *paging.Request, _ func(any) error) (any, error) {
	top, err := s.tops.Get(ctx, r.Viewer)
	if err != nil || top.ReadUpTo == 0 {
		return map[string]any{"at": nil}, err
	}
	return map[string]any{"at": top.ReadUpTo}, nil
}

// writeMarker never moves the marker back, as a device that is behind would; nor ahead of what there is to read.
func (s *Service) writeMarker(ctx context.Context, r *paging.Request, decode func(any) error) (any, error) {
	var body struct {
		At jsontext.Value `json:"at"`
	}
	if err := decode(&body); err != nil {
		return nil, err
	}
	at, err := ingest.Time(body.At)
	if body.At == nil {
		err = errors.New("is required")
	}
	if err != nil {
		return nil, ingest.Blame("at", err)
	}
	top, err := s.tops.Get(ctx, r.Viewer)
	if err != nil {
		return nil, err
	}
	latest := r.Now
	if len(top.Entries) > 0 {
		latest = max(latest, top.Entries[0].At)
	}
	at = min(at, latest)
	// With the time as its version, the later of two writes wins in any order.
	write := feed.Write{Key: feed.NewKey(feed.KindNotificationMarker, r.Viewer), Version: new(int64(at)), Fields: feed.Fields{"at": ingest.Quote(at.String())}}
	refusals, err := s.Facts.Write(ctx, []feed.Write{write})
	if err != nil {
		return nil, err
	}
	return nil, refusals[0]
}
