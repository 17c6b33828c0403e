package notifications

import (
	"context"
	"errors"
	"slices"

	"twinfeed/control/cache"
	"twinfeed/control/inbox"
	"twinfeed/feed"
	"twinfeed/services/serving/paging"
	"twinfeed/services/serving/visibility"
)

const (
	// maxUnread is where counting stops.
	maxUnread = 100
	// windowsPerSource bounds the queries of one request.
	windowsPerSource = 10
)

// source gives notifications in order. An entry's time is only a bound, since its latest actors may be hidden. So entries
// are judged in order of that bound, and one is settled once no unjudged entry can lie above it.
type source struct {
	*Service
	view     *visibility.View
	readUpTo feed.Time
	// until and served are a cursor's.
	until  feed.Time
	served []uint32

	// window has the entries that may have an action below top. The first judged of them have become items.
	window  *inbox.Window
	top     feed.Position
	judged  int
	windows int
	hidden  feed.Sieve

	// items are in order. The first settled of them keep their places, and the first passed are behind the page.
	items           []*visibility.Item
	settled, passed int
	// place is how far the page has come.
	place feed.Position
}

// newSource starts at the top.
func (s *Service) newSource(ctx context.Context, v *visibility.View) (*source, error) {
	window, err := s.tops.Get(ctx, v.Viewer)
	if err != nil {
		return nil, err
	}
	if v.Relations.Deleted {
		window = &inbox.Window{Floor: feed.Bottom}
	}
	return &source{Service: s, view: v, readUpTo: window.ReadUpTo, until: feed.Top.At, window: window, top: feed.Top, place: feed.Top}, nil
}

// resumedAt makes the source of a later page.
func (s *source) resumedAt(c cursor) *source {
	return &source{
		Service: s.Service, view: s.view, readUpTo: s.readUpTo, until: c.started, served: c.served,
		window: &inbox.Window{Floor: c.after}, top: c.after, place: c.after,
	}
}

// settle goes on until n items are settled, or all. It may answer paging.ErrSpent.
func (s *source) settle(ctx context.Context, n int) error {
	for s.settled < n {
		var err error
		switch entries := s.window.Entries[s.judged:]; {
		case len(entries) > 0:
			entries = entries[:min(len(entries), max(n-s.settled, paging.DefaultLimit/2))]
			s.judged += len(entries)
			err = s.addItems(ctx, entries)
		case s.window.Floor == feed.Bottom:
			return nil
		default:
			err = s.nextWindow(ctx)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (s *source) addItems(ctx context.Context, entries []inbox.Entry) error {
	items, err := s.judge(ctx, entries)
	if err != nil {
		return err
	}
	for i := range items {
		if s.top.Above(items[i].Position) {
			s.items = append(s.items, &items[i])
		}
	}
	slices.SortFunc(s.items[s.settled:], func(a, b *visibility.Item) int { return a.Compare(b.Position) })
	isSettled := func(item *visibility.Item) bool {
		if s.judged < len(s.window.Entries) {
			return item.Above(s.window.Entries[s.judged].Position)
		}
		return !s.window.Floor.Above(item.Position)
	}
	for s.settled < len(s.items) && isSettled(s.items[s.settled]) {
		s.settled++
	}
	return nil
}

// nextWindow drops the items that are not settled. They have actions on both sides of the floor, so it has them again.
func (s *source) nextWindow(ctx context.Context) error {
	if s.windows == windowsPerSource {
		return paging.ErrSpent
	}
	s.view.Learn(&s.hidden, copies(s.items), 1)
	floor := s.window.Floor
	windows, err := s.Inbox.Windows(ctx, []string{s.view.Viewer}, floor, s.until, s.hidden.HiddenAuthors)
	if err != nil {
		return err
	}
	s.window, s.top, s.judged, s.items = windows[0], floor, 0, slices.Clip(s.items[:s.settled])
	s.windows++
	return nil
}

// Peek implements paging.Source.
func (s *source) Peek(ctx context.Context, to []feed.Candidate, n int) ([]feed.Candidate, error) {
	err := s.settle(ctx, s.passed+n)
	if errors.Is(err, paging.ErrSpent) && s.settled == s.passed {
		s.place = s.window.Floor
		return nil, err
	}
	if err != nil && !errors.Is(err, paging.ErrSpent) {
		return nil, err
	}
	for _, item := range s.items[s.passed:min(s.settled, s.passed+n)] {
		to = append(to, item.Candidate)
	}
	return to, nil
}

// Pass implements paging.Source.
func (s *source) Pass(examined []feed.Candidate) {
	s.passed, s.place = s.passed+len(examined), examined[len(examined)-1].Position
}

// Judge implements paging.Judging. The items have their verdicts, and get the people whom they name.
func (s *source) Judge(ctx context.Context, candidates []feed.Candidate) ([]visibility.Item, error) {
	items := copies(s.items[s.passed:][:len(candidates)])
	at := func(i int) (*notification, int) { return items[i/namedActors].Detail.(*notification), i % namedActors }
	return items, s.Cache.Users.Each(ctx, namedActors*len(items), func(i int) string {
		n, place := at(i)
		return n.actorIDs[place]
	}, func(i int, user *cache.User) {
		n, place := at(i)
		n.actors[place] = user
	})
}

func copies(items []*visibility.Item) []visibility.Item {
	copied := make([]visibility.Item, len(items))
	for i, item := range items {
		copied[i] = *item
	}
	return copied
}

func (s *source) countUnread(ctx context.Context) (count int, err error) {
	for i := 0; count < maxUnread; i++ {
		if i == s.settled && s.onlyReadIsLeft() {
			break
		}
		if i == s.settled {
			err = s.settle(ctx, i+paging.DefaultLimit+1)
		}
		if i == s.settled || s.items[i].At <= s.readUpTo {
			break
		}
		if s.items[i].Verdict == "" {
			count++
		}
	}
	if errors.Is(err, paging.ErrSpent) {
		return count, nil
	}
	return count, err
}

// onlyReadIsLeft reports whether all that is not settled lies at or below the marker.
func (s *source) onlyReadIsLeft() bool {
	next := s.window.Floor
	if s.judged < len(s.window.Entries) {
		next = s.window.Entries[s.judged].Position
	}
	return next.At <= s.readUpTo
}
