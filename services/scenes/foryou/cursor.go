package foryou

import (
	"context"
	"slices"
	"strings"

	"twinfeed/feed"
	"twinfeed/internal/wire"
	"twinfeed/services/ranking/learning"
	"twinfeed/services/serving/filters"
	"twinfeed/services/serving/paging"
)

// cursor is what a scroll keeps besides its place in a pool.
type cursor struct {
	// version is the pool that was active at the start. It names the scroll on every page.
	version  string
	builtAt  feed.Time
	started  feed.Stamp
	fallback bool
	// feedback and activity are the viewer's revisions that the scroll's ranking has taken in.
	feedback, activity uint32
}

func (c *cursor) encode(r *paging.Request, source *chain, slots *paging.Slots) []byte {
	b := wire.AppendInt(wire.AppendInt(wire.AppendString(make([]byte, 0, 112), c.version), c.builtAt), c.started)
	b = wire.AppendString(wire.AppendBool(wire.AppendBool(b, c.fallback), source.pool.Viewer == ""), source.pool.ID)
	b = slots.Append(wire.AppendInt(b, source.Index))
	b = wire.AppendInt(wire.AppendInt(wire.AppendInt(b, int64(c.feedback)), int64(c.activity)), len(r.Interests))
	for _, interest := range r.Interests {
		b = wire.AppendString(b, interest)
	}
	return b
}

func (s *Service) open(ctx context.Context, r *paging.Request, page *paging.Page) (c cursor, source *chain, slots *paging.Slots, err error) {
	if r.Cursor != nil {
		c, source, slots, err = s.resume(ctx, r)
		if err == nil && c.isBehind(r, source) {
			s.catchUp(ctx, r, &c, source)
		}
		return c, source, slots, err
	}
	r.Interests, err = filters.ReadLabels(interestsOption, strings.Split(strings.Join(r.Options[interestsOption], ","), ","))
	if err != nil {
		return c, nil, nil, err
	}
	c, pool, err := s.start(ctx, r, page)
	if err != nil {
		return c, nil, nil, err
	}
	slots, err = paging.NewSlots(ctx, s.Cache, r)
	return c, s.newChain(r, pool, c.started), slots, err
}

const interestsOption = "interests"

func (s *Service) resume(ctx context.Context, r *paging.Request) (cursor, *chain, *paging.Slots, error) {
	in := wire.NewReader(r.Cursor)
	c := cursor{version: in.Text(), builtAt: feed.Time(in.Int()), started: feed.Stamp(in.Int()), fallback: in.Bool()}
	shared, id, index, slots := in.Bool(), in.Text(), int(in.Int()), paging.ReadSlots(s.Cache, &in)
	c.feedback, c.activity = uint32(in.Int()), uint32(in.Int())
	for range in.Count() {
		r.Interests = append(r.Interests, in.Text())
	}
	if !in.Done() {
		// The seal held, so another release wrote it.
		return c, nil, nil, feed.ErrCursorExpired
	}
	owner := r.Viewer
	if shared {
		owner = ""
	}
	pool, err := s.Versions.Get(ctx, owner, id)
	if err != nil {
		return c, nil, nil, err
	}
	if pool == nil {
		return c, nil, nil, feed.ErrCursorExpired
	}
	source := s.newChain(r, pool, c.started)
	source.Index = index
	return c, source, slots, nil
}

// isBehind reports whether the rest of the scroll should be ranked again. Feedback counts at once. Views, finishes and
// swipes come with every page, so they count after some more.
func (c *cursor) isBehind(r *paging.Request, source *chain) bool {
	if r.Viewer == "" || r.Relations.Deleted {
		return false
	}
	past := pastOf(r.View)
	return c.fallback || c.feedback != uint32(past.FeedbackRevision) ||
		c.activity != uint32(past.Revision) && source.Index >= r.Tuned.ForYou.RerankAfter ||
		slices.Contains(source.pool.Degraded, learning.DegradedModel)
}

// catchUp goes on from a pool of what the scroll has not passed, ranked now. If that cannot be built in time, the old one serves.
func (s *Service) catchUp(ctx context.Context, r *paging.Request, c *cursor, source *chain) {
	ctx, cancel := context.WithTimeout(ctx, buildWait)
	defer cancel()
	if source.cutHere(ctx) == nil {
		past := pastOf(r.View)
		c.fallback, c.feedback, c.activity = false, uint32(past.FeedbackRevision), uint32(past.Revision)
	}
}
