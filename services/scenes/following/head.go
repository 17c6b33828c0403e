package following

import (
	"context"

	"twinfeed/control/cache"
	"twinfeed/feed"
	"twinfeed/internal/wire"
	"twinfeed/services/serving/cursors"
	"twinfeed/services/serving/paging"
)

const (
	headLength    = cache.TimelineLength
	versionPrefix = "fs_"
	// unmerged stands for the entries of a head that is not known. A known one is never the empty string.
	unmerged feed.List = ""
)

// mergedTop is a viewer's head: the top of the followed authors' timelines, merged at a moment of cache.AuthorChanges.
type mergedTop struct {
	Moment    uint64
	Entries   feed.List
	VersionID string
	KeyID     int16
}

// headOf returns the top of the viewer's merged timelines as of the fence. While none of the authors has posted,
// that costs one comparison for each, or none.
func (s *Service) headOf(ctx context.Context, r *paging.Request) (*mergedTop, error) {
	return s.mergeHead(ctx, r, s.merge)
}

func (s *Service) mergeHead(ctx context.Context, r *paging.Request, merge merger) (*mergedTop, error) {
	keys, err := s.keys.Get(ctx)
	if err != nil {
		return nil, err
	}
	follows, moment := &r.Relations.Follows, s.cache.Authors.Clock()
	old := s.heads.Get(r.Viewer, r.Relations)
	if old != nil && old.KeyID != keys.ID() {
		old = nil
	}
	if old != nil && old.Moment >= moment {
		return old, nil
	}
	next := &mergedTop{Moment: moment, KeyID: keys.ID()}
	next.Entries, err = s.newestEntries(ctx, follows, old, merge)
	if err != nil {
		return nil, err
	}
	if old != nil && old.Entries == next.Entries {
		next.VersionID = old.VersionID
	} else {
		next.VersionID = next.name(r, keys)
	}
	s.heads.Set(r.Viewer, r.Relations, next)
	return next, nil
}

// newestEntries adds to an old head what was posted since, or else merges all the timelines.
func (s *Service) newestEntries(ctx context.Context, follows *cache.Follows, old *mergedTop, merge merger) (feed.List, error) {
	authors, lower := follows.All(), feed.Bottom
	var kept feed.List
	if old != nil {
		changed, onlyAdded := s.cache.Authors.Since(old.Moment, follows.Authors, make([]int, 0, 32))
		if onlyAdded && len(changed) == 0 {
			return old.Entries, nil
		}
		if onlyAdded {
			authors, kept = follows.Some(changed), old.Entries
		}
	}
	if kept.Len() == headLength {
		lower = kept.Position(headLength - 1)
	}
	entries, err := merge(ctx, authors, feed.Top, lower, headLength)
	if kept.Len() > 0 {
		entries = mergeLists([]feed.List{kept, feed.PackPositions(entries)}, feed.Top, feed.Bottom, headLength)
	}
	return feed.PackPositions(entries), err
}

// name makes the id of the head as a version.
func (h *mergedTop) name(r *paging.Request, keys cursors.Keys) string {
	content := wire.AppendInt(wire.AppendInt(nil, basisOf(r)), int64(feed.Fingerprint(string(h.Entries))))
	top := wire.AppendPosition(make([]byte, 0, 64), topOf(h.Entries))
	return string(keys.Name(append(make([]byte, 0, 96), versionPrefix...), top, []byte(r.Viewer), content))
}

// topOf is the newest entry of a version. All that lies above it is new.
func topOf(entries feed.List) feed.Position {
	if entries.Len() == 0 {
		return feed.Bottom
	}
	return entries.Position(0)
}

// topOfVersion reads the top out of a version's id, which outlives the snapshot.
func (s *Service) topOfVersion(ctx context.Context, viewer, id string) (top feed.Position, known bool, err error) {
	keys, err := s.keys.Get(ctx)
	if err != nil || len(id) < len(versionPrefix) {
		return top, false, err
	}
	secret, known := keys.OpenName(id[len(versionPrefix):], []byte(viewer))
	reader := wire.NewReader(secret)
	return reader.Position(), known, nil
}
