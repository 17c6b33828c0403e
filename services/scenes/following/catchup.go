package following

import (
	"cmp"
	"context"
	"slices"
	"strconv"

	"twinfeed/feed"
	"twinfeed/readmodels/seen"
	"twinfeed/readmodels/versions"
	"twinfeed/services/serving/paging"
	"twinfeed/services/serving/visibility"
)

const (
	// catchUpLife is how long a ranked list is kept. Engagement moves, so a lost one cannot be made again.
	catchUpLife   = 30 * feed.Day
	catchUpPrefix = "cu_"
	// postsPerTurn is how many of an author's posts come before anyone's next ones.
	postsPerTurn = 2
)

type catchUpPlace struct {
	list  string
	index int
}

// catchUp is the source of what came since the marker, ranked. It takes a window of entries at a time, newest first.
type catchUp struct {
	paging.Listed
	service *Service
	request *paging.Request
	head    *mergedTop
	marker  feed.Position
	list    *versions.Version
	built   bool
}

func (s *Service) fillCatchUp(ctx context.Context, r *paging.Request, head *mergedTop, c cursor, page *paging.Page) (err error) {
	if r.Relations.Deleted {
		return nil // They follow nobody.
	}
	source := &catchUp{service: s, request: r, head: head, marker: c.after}
	if c.catchUp.list == "" {
		err = source.openFirst(ctx)
	} else if source.list, err = s.Versions.Get(ctx, r.Viewer, c.catchUp.list); source.list != nil {
		source.Listed = paging.Listed{List: source.list.Candidates, Index: c.catchUp.index}
	} else if err == nil {
		err = feed.ErrCursorExpired
	}
	if err != nil {
		return err
	}
	more, err := paging.Fill(ctx, r, source, nil, page)
	if more {
		c.catchUp = catchUpPlace{source.list.ID, source.Index}
		page.Next = c.encode()
	}
	return err
}

// BuildNext implements paging.Builder. A request ranks one window at most.
func (c *catchUp) BuildNext(ctx context.Context) (bool, error) {
	switch {
	case c.list.Complete:
		return false, nil
	case c.built:
		return false, paging.ErrSpent
	default:
		id := feed.DerivedID(catchUpPrefix, c.list.ID, strconv.FormatInt(int64(c.request.Scroll.Start.Stamp), 36))
		return true, c.open(ctx, id, func() (feed.Version, error) { return c.rank(ctx, c.list.Resume) })
	}
}

// openFirst names the first list after its content, so that equal requests store it once.
func (c *catchUp) openFirst(ctx context.Context) error {
	list, err := c.rank(ctx, feed.Top)
	if err != nil {
		return err
	}
	// With the day in its name, a list is not met again so late that its cursors would soon lose it.
	day := c.request.Now.StartOfDay().Compact()
	id := feed.DerivedID(catchUpPrefix, day, c.marker.ID, list.Resume.ID, strconv.FormatBool(list.Complete), string(list.Candidates))
	return c.open(ctx, id, func() (feed.Version, error) { return list, nil })
}

func (c *catchUp) open(ctx context.Context, id string, rank func() (feed.Version, error)) (err error) {
	c.built = true
	c.list, err = c.service.Versions.Ensure(ctx, c.request.Viewer, id, catchUpLife+feed.Day, rank)
	if err == nil {
		c.Listed = paging.Listed{List: c.list.Candidates}
	}
	return err
}

func (c *catchUp) rank(ctx context.Context, below feed.Position) (feed.Version, error) {
	r := c.request
	list := feed.Version{Scene: feed.Following, BuiltAt: r.Now}
	source := &until{Keyset: c.service.downward(r, c.head.Top, below), end: c.marker}
	var items []visibility.Item
	for len(items) < r.Tuned.Following.CatchUpWindow && !list.Complete {
		candidates, err := source.Peek(ctx, nil, r.Tuned.Following.CatchUpWindow-len(items))
		if err != nil {
			return list, err
		}
		list.Complete = len(candidates) == 0 || source.ended
		if len(candidates) > 0 {
			judged, err := r.Judge(ctx, candidates)
			if err != nil {
				return list, err
			}
			items = append(items, judged...)
			source.Pass(candidates)
		}
	}
	list.Resume = source.After
	read, err := c.service.readAlready(ctx, r.View)
	if err != nil {
		return list, err
	}
	items = slices.DeleteFunc(items, func(item visibility.Item) bool {
		return item.Verdict != "" || read.Has(item.Entry.Shown().Post.Fingerprint, r.Now)
	})
	ids := make([]string, len(items))
	for i := range items {
		ids[i] = items[i].Entry.Shown().ID
	}
	engagements, err := c.service.Counts.Engagements(ctx, ids)
	weights := r.Tuned.Hot.Formula().Weights
	for i, e := range engagements {
		items[i].Score = float32(weights.Points(e))
	}
	list.Candidates = feed.Pack(inTurns(items))
	return list, err
}

// readAlready has the posts that the viewer has seen, if their marker keeps the others unread.
func (s *Service) readAlready(ctx context.Context, v *visibility.View) (*seen.Set, error) {
	marker, err := s.marker(ctx, v)
	if err != nil || marker == nil || marker.Unread == nil {
		return &seen.Set{}, err
	}
	activity, err := s.Cache.Activity.Get(ctx, v.Viewer)
	if err != nil {
		return nil, err
	}
	return s.Seen.Seen(ctx, v.Viewer, activity.Revision, v.Now)
}

// inTurns orders by engagement, with at most two posts of an author before anyone's third, and so on.
func inTurns(items []visibility.Item) []feed.Candidate {
	slices.SortStableFunc(items, func(a, b visibility.Item) int { return cmp.Compare(b.Score, a.Score) })
	var turns [][]feed.Candidate
	earlier := map[uint64]int{}
	for i := range items {
		author := items[i].Entry.Shown().Post.AuthorHash
		turn := earlier[author] / postsPerTurn
		earlier[author]++
		if turn == len(turns) {
			turns = append(turns, nil)
		}
		// The score has done its work, and would make each like a new list.
		turns[turn] = append(turns[turn], feed.Candidate{Position: items[i].Position})
	}
	return slices.Concat(turns...)
}
