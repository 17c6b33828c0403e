package gateway

import (
	"context"
	"net/http"
	"slices"
	"strconv"
	"sync"
	"time"

	"twinfeed/feed"
	"twinfeed/internal/wire"
	"twinfeed/services/serving/cards"
	"twinfeed/services/serving/cursors"
	"twinfeed/services/serving/paging"
	"twinfeed/services/serving/scene"
	"twinfeed/services/serving/visibility"
	"twinfeed/telemetry"
)

var buffers = sync.Pool{New: func() any { return new(make([]byte, 0, 16<<10)) }}

// sendBuilt answers with the JSON that build appends to a buffer, which holds the cards of the items.
func (x *exchange) sendBuilt(items []*visibility.Item, build func([]byte) ([]byte, error)) error {
	buffer := buffers.Get().(*[]byte)
	defer buffers.Put(buffer)
	body := (*buffer)[:0]
	if size := cards.Size(items); size > largePageBytes {
		held := reservation{budget: x.place.largePages, holder: x.holder}
		if err := held.growTo(size); err != nil {
			return err
		}
		defer held.release()
		body = make([]byte, 0, size)
	}
	body, err := build(body)
	if err != nil {
		return err
	}
	if cap(body) <= largePageBytes {
		*buffer = body
	}
	x.send(http.StatusOK, jsonType, body)
	return nil
}

// page serves every list: token, fence, version, the paging loop, cards, sealed cursor.
func (g *Gateway) page(s *scene.Scene, refresh bool) handler {
	return func(ctx context.Context, x *exchange) error {
		r, err := g.open(ctx, x, s)
		if err != nil {
			return err
		}
		defer r.Close()
		keys, err := g.Cursors.Get(ctx)
		if err != nil {
			return err
		}
		sealer := keys.ForScene(r.Name(), r.Viewer, &r.Filter)
		r.Refresh = refresh
		if s.Posted {
			r.Decode = x.decode
		}
		if err := g.readPageQuery(ctx, x, r, sealer); err != nil {
			return err
		}
		page := paging.NewPage()
		defer page.Release()
		start := time.Since(x.start)
		traced, end := telemetry.Span(ctx, "scene")
		err = s.Page(traced, r, page)
		end()
		if err != nil {
			return err
		}
		filled := time.Since(x.start)
		return x.sendBuilt(page.Items, func(b []byte) ([]byte, error) {
			traced, end := telemetry.Span(ctx, "cards")
			defer end()
			b, err := g.appendPage(traced, b, s, r, page, sealer)
			if err == nil {
				g.measure(x, s, r, page, start, filled)
			}
			return b, err
		})
	}
}

func (g *Gateway) readPageQuery(ctx context.Context, x *exchange, r *paging.Request, sealer cursors.Sealer) (err error) {
	if r.Limit, err = x.limit(); err != nil {
		return err
	}
	if r.Refresh && len(x.body) > 0 {
		var body struct {
			FeedVersion string `json:"feedVersion"`
		}
		if err := x.decode(&body); err != nil {
			return err
		}
		r.OnScreen, _ = feed.SplitVersion(body.FeedVersion)
	}
	if text := x.query.Get("cursor"); text != "" {
		state, err := sealer.Open(text)
		if err != nil {
			return err
		}
		in := wire.NewReader(state)
		if variant := in.Text(); variant != r.Tuned.Variant {
			r.Tuned, err = g.Tuning.Named(ctx, variant, r.Feed)
		}
		r.Cursor = in.Rest()
		return err
	}
	r.Options = x.query
	return nil
}

// appendPage writes a page. With the zero sealer it leaves out the cursors.
func (g *Gateway) appendPage(ctx context.Context, b []byte, s *scene.Scene, r *paging.Request, page *paging.Page, sealer cursors.Sealer) (_ []byte, err error) {
	if s.Encode != nil {
		b, err = s.Encode(ctx, append(b, '{'), r, page)
	} else {
		b, err = g.Cards.Append(ctx, append(b, `{"items":`...), page.Items)
	}
	if err != nil {
		return nil, err
	}
	if s.Unpaged {
		return closeUnpaged(b, page.Truncated), nil
	}
	variant := r.Tuned.Variant
	withVariant := func(state []byte) []byte {
		if state == nil {
			return nil
		}
		return append(wire.AppendString(make([]byte, 0, 2+len(variant)+len(state)), variant), state...)
	}
	b = sealer.Append(append(b, `,"nextCursor":`...), withVariant(page.Next))
	if page.HavePrevious {
		b = sealer.Append(append(b, `,"prevCursor":`...), withVariant(page.Previous))
	}
	b = strconv.AppendBool(append(b, `,"hasMore":`...), page.Next != nil)
	b = cards.AppendString(append(b, `,"feedVersion":`...), feed.JoinVersion(page.Version, variant))
	if variant != "" {
		b = cards.AppendString(append(b, `,"variant":`...), variant)
	}
	b, _ = page.BuiltAt.AppendText(append(b, `,"generatedAt":"`...)) // It never fails.
	b = strconv.AppendBool(append(b, `","refresh":{"accepted":`...), page.Refresh.Accepted())
	b = append(append(b, `,"reason":"`...), page.Refresh...)
	b = strconv.AppendInt(append(b, `","newCount":`...), int64(page.NewCount), 10)
	b = append(append(append(b, `},"condition":"`...), page.Condition...), `","degraded":[`...)
	for i, name := range page.Degraded {
		if i > 0 {
			b = append(b, ',')
		}
		b = cards.AppendString(b, name)
	}
	return append(b, "]}"...), nil
}

func closeUnpaged(b []byte, truncated bool) []byte {
	if truncated {
		b = append(b, `,"truncated":true`...)
	}
	return append(b, '}')
}

func (g *Gateway) measure(x *exchange, s *scene.Scene, r *paging.Request, page *paging.Page, start, filled time.Duration) {
	now := time.Since(x.start)
	g.Metrics.Stage(telemetry.StageVersion, filled-start-page.ScanTime)
	g.Metrics.Stage(telemetry.StageScan, page.ScanTime)
	g.Metrics.Stage(telemetry.StageCards, now-filled)
	for _, filtered := range page.Filtered {
		g.Metrics.Filtered(r.Name(), string(filtered.Verdict), filtered.Count)
	}
	authors, topics := make([]uint64, 0, 32), make([]uint64, 0, 32)
	for _, item := range page.Items {
		if item.Entry == nil {
			continue
		}
		post := item.Entry.Shown().Post
		if !slices.Contains(authors, post.AuthorHash) {
			authors = append(authors, post.AuthorHash)
		}
		if post.TopicHash != 0 && !slices.Contains(topics, post.TopicHash) {
			topics = append(topics, post.TopicHash)
		}
	}
	stats := telemetry.PageStats{
		Scene: r.Name(), Condition: page.Condition, First: r.Cursor == nil, Degraded: len(page.Degraded) > 0, Duration: now,
		Scanned: page.Scanned, Returned: len(page.Items), Authors: len(authors), Topics: len(topics), VersionAge: -1, CandidatesLeft: page.Left,
	}
	if stats.First && s.Stored {
		stats.VersionAge = max(0, r.Now-page.BuiltAt).Duration()
	}
	g.Metrics.Page(stats)
}
