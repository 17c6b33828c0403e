package inbox

import (
	"context"
	"slices"

	"github.com/jackc/pgx/v5"

	"twinfeed/control/pg"
	"twinfeed/control/queries"
	"twinfeed/feed"
)

const (
	// MaxExact is the most actors for which all are read. Of a larger group, a few of the latest are.
	MaxExact  = 101
	fewActors = 8
	// A window has shortWindow entries, or up to longWindow if that many are unread.
	shortWindow, longWindow = 24, 110
	// maxStraddling bounds the groups that are looked at again because some of their actions lie below a window's top.
	maxStraddling = 300

	// PostPrefix starts the id of an entry that is one post.
	PostPrefix = "post:"
)

// Entry is a possible notification: a group, or one post.
type Entry struct {
	// Position has its id, and the latest time that it can have.
	feed.Position
	// Type is empty for one post, and Subject is then that post.
	Type    feed.NotificationType
	Subject string
	// Actors counts a group's actors, hidden ones too. Actions has the latest first.
	Actors  int
	Actions []Action
}

// Action is one like, repost or follow.
type Action struct {
	At            feed.Time
	Actor, Repost string
}

// Window is a stretch of a user's entries, latest first.
type Window struct {
	Entries []Entry
	// Floor is the place down to which it has them all. It is feed.Bottom if nothing lies below.
	Floor feed.Position
	// ReadUpTo is the user's marker.
	ReadUpTo feed.Time
}

// Windows reads each user's entries that may have an action below a position. It leaves out actions after until, and
// the posts of the hidden authors.
func (s *Store) Windows(ctx context.Context, users []string, below feed.Position, until feed.Time, hiddenAuthors []string) ([]*Window, error) {
	windows, err := s.entries(ctx, users, below, hiddenAuthors)
	if err != nil {
		return nil, err
	}
	var wanted []actionsWanted
	for _, w := range windows {
		w.trim(below)
		for i := range w.Entries {
			switch e := &w.Entries[i]; {
			case e.Type == "":
			case e.Actors > MaxExact:
				wanted = append(wanted, actionsWanted{e, until, fewActors})
			default:
				// One user may have reposted several times.
				wanted = append(wanted, actionsWanted{e, until, 2 * MaxExact})
			}
		}
	}
	return windows, s.readActions(ctx, wanted)
}

func (s *Store) entries(ctx context.Context, users []string, below feed.Position, hiddenAuthors []string) ([]*Window, error) {
	windows := make([]*Window, len(users))
	for i := range windows {
		windows[i] = &Window{Floor: feed.Bottom}
	}
	since := s.db.Clock() - feed.NotificationLife
	var b pgx.Batch
	var i int
	var e Entry
	var day int64
	var marker string
	pg.QueueRows(&b, queries.NotificationGroups, []any{users, int64(below.At), below.ID, dayOf(below.At), dayOf(since), longWindow, maxStraddling},
		[]any{&i, (*string)(&e.Type), &e.Subject, &day, (*int64)(&e.At), &e.ID, &e.Actors}, func() error {
			windows[i].Entries = append(windows[i].Entries, e)
			return nil
		})
	pg.QueueRows(&b, queries.NotifyingPosts, []any{users, int64(below.At), below.ID, int64(since), longWindow, hiddenAuthors},
		[]any{&i, (*int64)(&e.At), &e.Subject}, func() error {
			windows[i].Entries = append(windows[i].Entries, Entry{At: e.At, ID: PostPrefix + e.Subject, Subject: e.Subject})
			return nil
		})
	pg.QueueRows(&b, queries.NotificationMarkers, []any{users}, []any{&i, &marker}, func() error {
		return windows[i].ReadUpTo.UnmarshalText([]byte(marker))
	})
	return windows, s.db.Send(ctx, &b)
}

// trim puts the entries in order, and keeps no more than a page and the count of unread ones will need.
// Both queries gave up to longWindow, so none is missing among the first longWindow of them together.
func (w *Window) trim(below feed.Position) {
	slices.SortFunc(w.Entries, func(a, b Entry) int { return a.Compare(b.Position) })
	kept := 0
	for i, e := range w.Entries {
		if below.Above(e.Position) {
			kept++
		}
		if kept == longWindow || kept >= shortWindow && e.At <= w.ReadUpTo {
			w.Entries, w.Floor = slices.Clone(w.Entries[:i+1]), e.Position
			return
		}
	}
}

type actionsWanted struct {
	group *Entry
	until feed.Time
	most  int64
}

var actionColumns = pg.Columns[actionsWanted]{
	pg.Col("type", "text", func(w actionsWanted) string { return string(w.group.Type) }),
	pg.Col("subject", "text", func(w actionsWanted) string { return w.group.Subject }),
	pg.Col("since", "bigint", func(w actionsWanted) int64 { return int64(w.group.At.StartOfDay()) }),
	pg.Col("until", "bigint", func(w actionsWanted) int64 { return int64(min(w.until, w.group.At)) }),
	pg.Col("most", "bigint", func(w actionsWanted) int64 { return w.most }),
}

func (s *Store) readActions(ctx context.Context, wanted []actionsWanted) error {
	if len(wanted) == 0 {
		return nil
	}
	var i int
	var a Action
	return s.db.EachRow(ctx, queries.NotificationActions, actionColumns.Arrays(wanted), []any{&i, (*int64)(&a.At), &a.Actor, &a.Repost}, func() error {
		wanted[i].group.Actions = append(wanted[i].group.Actions, a)
		return nil
	})
}

// MoreActions reads further into a large group whose latest actors are hidden.
func (s *Store) MoreActions(ctx context.Context, group Entry, until feed.Time, most int64) ([]Action, error) {
	group.Actions = nil
	err := s.readActions(ctx, []actionsWanted{{&group, until, most}})
	return group.Actions, err
}
