package following

import (
	"cmp"
	"context"
	"net/url"

	"twinfeed/feed"
	"twinfeed/services/serving/paging"
)

// opening is where a first page starts.
type opening struct {
	// atMarker starts where the viewer stopped; with byEngagement, it ranks what came since.
	atMarker, byEngagement bool
}

func readOpening(options url.Values) (opening, error) {
	from, order := options.Get("from"), options.Get("order")
	o := opening{atMarker: from != "", byEngagement: order != ""}
	switch {
	case o.atMarker && from != "marker":
		return o, feed.Invalid("from", "must be marker")
	case o.byEngagement && (order != "top" || !o.atMarker):
		return o, feed.Invalid("order", "must be top, and needs from=marker")
	}
	return o, nil
}

// firstPage serves the active version while it is fresh, and otherwise the head, which then becomes the active one.
func (s *Service) firstPage(ctx context.Context, r *paging.Request, page *paging.Page) error {
	opening, err := readOpening(r.Options)
	if err != nil {
		return err
	}
	head, err := s.headOf(ctx, r)
	if err != nil {
		return err
	}
	pointer, err := s.activeVersion(ctx, r, head)
	if err != nil {
		return err
	}
	c := cursor{started: r.Fenced, sidelined: stateOf(r.View).sidelined, after: feed.Top, version: head.VersionID, builtAt: r.Now}
	if r.Refresh && (pointer.VersionID != head.VersionID || r.OnScreen != "" && r.OnScreen != head.VersionID) {
		page.Refresh = paging.NewVersion
	}
	if pointer.VersionID == head.VersionID {
		c.builtAt = pointer.BuiltAt
		return s.fillFirst(ctx, r, head, c, opening, page)
	}
	if mayStayOn(r, pointer, head) && !opening.atMarker {
		top, good, err := s.stillGood(ctx, r, pointer, head)
		if good {
			// Past the top, so that the scroll starts there even if it has to read on from Postgres at once.
			c.version, c.builtAt, c.after = pointer.VersionID, pointer.BuiltAt, top.JustAbove()
		}
		if good || err != nil {
			return cmp.Or(doWithoutSnapshot(page, err), s.fillFirst(ctx, r, head, c, opening, page))
		}
	}
	if r.Passive() {
		return s.fillFirst(ctx, r, head, c, opening, page)
	}
	// The store's round trips run beside those for the page's posts.
	activated := s.activateMeanwhile(ctx, r, pointer, head)
	err = s.fillFirst(ctx, r, head, c, opening, page)
	return cmp.Or(err, doWithoutSnapshot(page, page.Excuse(<-activated)))
}

// activeVersion is the viewer's pointer. A feed that has none always stands at its head.
func (s *Service) activeVersion(ctx context.Context, r *paging.Request, head *mergedTop) (feed.Pointer, error) {
	if !isPlain(r.View) {
		return feed.Pointer{VersionID: head.VersionID, BuiltAt: r.Now}, nil
	}
	return s.Cache.Pointer(ctx, feed.Following, r.Viewer)
}

func mayStayOn(r *paging.Request, active feed.Pointer, head *mergedTop) bool {
	fresh := r.Now-active.BuiltAt < feed.Time(r.Tuned.Following.FreshSeconds)*feed.Second
	return fresh && active.Basis == head.Basis && !r.Refresh && !r.DryRun
}

func (s *Service) fillFirst(ctx context.Context, r *paging.Request, head *mergedTop, c cursor, opening opening, page *paging.Page) error {
	err := s.describe(ctx, r, head, c, page)
	switch {
	case err != nil:
		return err
	case opening.atMarker:
		err = s.fromMarker(ctx, r, head, c, opening.byEngagement, page)
	default:
		err = s.fillDownward(ctx, r, head.Top, c, page)
	}
	if page.Empty() {
		page.Condition = feed.NoPosts
		// Following always has the viewer.
		routes := routesOf(r.View)
		if r.Scene == feed.Following && len(routes.authors.Hashes)+len(routes.topics.Hashes) <= 1 {
			page.Condition = feed.NoFollows
		}
	}
	return err
}
