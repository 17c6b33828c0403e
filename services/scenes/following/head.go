package following

import (
	"context"

	"twinfeed/control/cache"
	"twinfeed/control/facts"
	"twinfeed/feed"
	"twinfeed/internal/wire"
	"twinfeed/services/serving/cursors"
	"twinfeed/services/serving/paging"
	"twinfeed/services/serving/timelines"
	"twinfeed/services/serving/visibility"
)

const (
	headLength    = cache.TimelineLength
	versionPrefix = "fs_"
)

// mergedTop is the head of a viewer's feed: the top of its routes' lists, merged.
type mergedTop struct {
	timelines.Top
	Moment timelines.Moment
	// Basis sums up the routes.
	Basis     int64
	VersionID string
	KeyID     int16
}

// headOf returns the head as of the fence. While none of the routes has a new post, that costs one comparison for each, or none.
func (s *Service) headOf(ctx context.Context, r *paging.Request) (*mergedTop, error) {
	return s.mergeHead(ctx, r, s.Timelines.Merge)
}

func (s *Service) mergeHead(ctx context.Context, r *paging.Request, merge timelines.Merger) (*mergedTop, error) {
	keys, err := s.Keys.Get(ctx)
	if err != nil {
		return nil, err
	}
	routes, key, now := routesOf(r.View), feedKey(r.View), s.Timelines.Now()
	old := s.heads.Get(key, r.Relations)
	if old != nil && (old.KeyID != keys.ID() || old.Basis != routes.sum()) {
		old = nil
	}
	if old != nil && old.Moment.Reached(now, len(routes.topics.Hashes) > 0) {
		return old, nil
	}
	next := &mergedTop{Moment: now, KeyID: keys.ID(), Basis: routes.sum()}
	next.Top, err = s.newestEntries(ctx, r.View, old, merge)
	if err != nil {
		return nil, err
	}
	if old != nil && old.Entries == next.Entries {
		next.VersionID = old.VersionID
	} else {
		next.VersionID = next.name(r.Viewer, keys)
	}
	s.heads.Set(key, r.Relations, next)
	return next, nil
}

// newestEntries adds to an old head what authors posted since, or else merges all the lists.
func (s *Service) newestEntries(ctx context.Context, v *visibility.View, old *mergedTop, merge timelines.Merger) (timelines.Top, error) {
	routes, filtered := routesOf(v), v.Filter.Narrows()
	var posted []int
	onlyThat := false
	if old != nil {
		posted, onlyThat = s.Timelines.Since(old.Moment, routes.authors.Hashes, topicsIn(v, routes), filtered)
	}
	switch {
	case onlyThat && len(posted) == 0:
		return old.Top, nil
	case filtered:
		return s.Timelines.FilteredTop(ctx, v, func(ctx context.Context, after feed.Position, n int) ([]feed.Position, error) {
			return s.Timelines.MergerFor(v)(ctx, routes.all(), below(after, n))
		})
	case !onlyThat:
		entries, err := merge(ctx, routes.all(), below(feed.Top, headLength))
		return headOfEntries(entries), err
	}
	span := below(feed.Top, headLength)
	if !old.Complete {
		span.Lower = old.Entries.Position(headLength - 1)
	}
	added, err := merge(ctx, timelines.Routes{Authors: routes.authors.Some(posted)}, span)
	return headOfEntries(timelines.MergeLists([]feed.List{old.Entries, feed.PackPositions(added)}, feed.Top, feed.Bottom, headLength)), err
}

// topicsIn gives the hashes under which the topics' changes in the view's channels are noted.
func topicsIn(v *visibility.View, r routes) []uint64 {
	if len(v.Filter.Channels) == 0 {
		return r.topics.Hashes
	}
	return cache.Named(feed.InChannels(v.Filter.Channels, r.topics.All().Names())).Hashes
}

func below(upper feed.Position, n int) facts.Span {
	return facts.Span{Upper: upper, Lower: feed.Bottom, Limit: n}
}

func headOfEntries(entries []feed.Position) timelines.Top {
	return timelines.Top{Entries: feed.PackPositions(entries), Complete: len(entries) < headLength}
}

// name makes the id of the head as a version.
func (h *mergedTop) name(viewer string, keys cursors.Keys) string {
	content := wire.AppendInt(wire.AppendInt(nil, h.Basis), int64(feed.Fingerprint(string(h.Entries))))
	top := wire.AppendPosition(make([]byte, 0, 64), h.First())
	return string(keys.Name(append(make([]byte, 0, 96), versionPrefix...), top, []byte(viewer), content))
}

// topOfVersion reads the top out of a version's id, which outlives the snapshot.
func (s *Service) topOfVersion(ctx context.Context, viewer, id string) (top feed.Position, known bool, err error) {
	keys, err := s.Keys.Get(ctx)
	if err != nil || len(id) < len(versionPrefix) {
		return top, false, err
	}
	secret, known := keys.OpenName(id[len(versionPrefix):], []byte(viewer))
	reader := wire.NewReader(secret)
	return reader.Position(), known, nil
}
