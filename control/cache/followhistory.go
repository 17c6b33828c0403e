package cache

import (
	"slices"
	"strings"

	"twinfeed/control/facts"
	"twinfeed/feed"
	"twinfeed/internal/wire"
)

// followHistory says when follows began and ended, so that a scroll keeps to those that it started with.
// Nearly every page needs only last.
type followHistory struct {
	// last is the latest stamp of a beginning or an end, with the latest transaction among the commits near that.
	last feed.Commit
	// beginnings has the commit that began each live follow, packed as its difference from last.
	beginnings []byte
	// ended has the follows that were undone, whether or not they were made again.
	ended map[uint64]endedFollow
}

type endedFollow struct {
	name          string
	since, until  feed.Commit
	followedAgain bool
}

func (h *followHistory) noteEnd(hash uint64, row *facts.Relation) {
	if row.Ended.Stamp == 0 {
		return
	}
	if h.ended == nil {
		h.ended = map[uint64]endedFollow{}
	}
	h.ended[hash] = endedFollow{strings.Clone(row.Target), row.Created, row.Ended, !row.Deleted}
}

// noteBeginnings takes the live follows in their order, after all ends were noted.
func (h *followHistory) noteBeginnings(live []*facts.Relation) {
	const usualFollows = 256
	commits := make([]feed.Commit, 0, usualFollows)
	for _, row := range live {
		commits = append(commits, row.Created)
	}
	for _, ended := range h.ended {
		commits = append(commits, ended.since, ended.until)
	}
	for _, commit := range commits {
		h.last.Stamp = max(h.last.Stamp, commit.Stamp)
	}
	sinceLast := feed.Span{Start: feed.Moment{Stamp: h.last.Stamp}}
	for _, commit := range commits {
		if sinceLast.MayHold(commit.Stamp) && commit.XID != 0 && (h.last.XID == 0 || int32(commit.XID-h.last.XID) > 0) {
			h.last.XID = commit.XID
		}
	}
	packed := make([]byte, 0, 12*usualFollows)
	for _, row := range live {
		packed = wire.AppendInt(packed, h.last.Stamp-row.Created.Stamp)
		packed = wire.AppendInt(packed, int64(int32(h.last.XID-row.Created.XID)))
	}
	h.beginnings = slices.Clone(packed)
}

// Ever reports whether the author is followed, or was lately.
func (f *Follows) Ever(author uint64) bool {
	_, ended := f.history.ended[author]
	return ended || f.Hashes.Has(author)
}

// AtStart returns the follows as they were when the scroll started, without their options. It is f itself if they are the same.
func (f *Follows) AtStart(scroll *feed.Span) *Follows {
	h := &f.history
	// A stamp lies in the future if the clock was set back, or a follow committed just after the fence.
	if h.last.Stamp <= scroll.Now && scroll.BeganAfter(h.last) {
		return f
	}
	var then []*facts.Relation
	changed := false
	beginnings := wire.NewReader(h.beginnings)
	for i, author := range f.Hashes {
		since := feed.Commit{Stamp: h.last.Stamp - feed.Stamp(beginnings.Int()), XID: h.last.XID - uint32(beginnings.Int())}
		ended, wasUndone := h.ended[author]
		if scroll.Holds(since) && (!wasUndone || !scroll.Holds(ended.until)) {
			changed = true
		} else {
			then = append(then, &facts.Relation{Target: f.Name(i)})
		}
	}
	for _, ended := range h.ended {
		if !ended.followedAgain && scroll.Holds(ended.until) && !scroll.Holds(ended.since) {
			then, changed = append(then, &facts.Relation{Target: ended.name}), true
		}
	}
	if !changed {
		return f
	}
	atStart, _ := NewFollows(then) // Only options can be damaged.
	return &atStart
}
