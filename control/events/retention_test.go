package events_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/jackc/pgx/v5"

	"twinfeed/control/packs"
	"twinfeed/control/queries"
	"twinfeed/feed"
)

const fullRetention, agedUsers, visitEvents = 59, 50, 22

// visit is a page's impressions, a view and a like.
func (w *world) visit(user string, at feed.Time) []feed.Event {
	events := make([]feed.Event, visitEvents)
	for i := range events {
		events[i] = feed.Event{ID: fmt.Sprintf("%032x", w.dice.Uint64()), UserID: user, PostID: fmt.Sprint(1e9 + w.dice.IntN(1e5)), At: at}
	}
	events[0].Type, events[1].Type = feed.View, feed.Like
	return events
}

// aged has users who each made some visits a week, in as many partitions as given. The last of those is next week's.
func aged(t testing.TB, partitions, visits int) *world {
	w := newWorld(t)
	for weeksAgo := partitions - 2; weeksAgo >= 0; weeksAgo-- {
		arrival := time.Now().UTC().Add(-time.Duration(weeksAgo) * week)
		w.run("SELECT twinfeed.add_event_partition($1)", arrival)
		for range visits {
			var events []feed.Event
			for user := range agedUsers {
				events = append(events, w.visit(fmt.Sprint("u", user), feed.Time(arrival.UnixMilli()))...)
			}
			_, err := w.Events.RecordHistory(t.Context(), events)
			w.must(err)
		}
		for _, table := range []string{"impression_packs", "action_packs"} {
			w.run("UPDATE twinfeed."+table+" SET received_at = $1 WHERE received_at > now() - interval '1 day'", arrival)
		}
	}
	return w
}

func TestARequestLocksFewPartitionsWhenRetentionIsFull(t *testing.T) {
	t.Parallel()
	w := aged(t, fullRetention, 0)
	since := time.Now().Add(-16 * 24 * time.Hour)
	for sql, args := range map[string][]any{
		queries.Exposures: {"u0", 0, 1, 0},
		queries.EventsOf:  {[]string{"u0"}, []int64{0}, []int64{1}, since, 0},
	} {
		var locked int
		var b pgx.Batch
		b.Queue(packs.FromWeekOf(since, sql), args...)
		b.Queue(`SELECT count(*) FROM pg_locks JOIN pg_inherits ON inhrelid = relation
			WHERE pid = pg_backend_pid() AND inhparent = 'twinfeed.impression_packs'::regclass`).QueryRow(func(row pgx.Row) error { return row.Scan(&locked) })
		w.must(w.DB.Send(t.Context(), &b))
		if name, _, _ := strings.Cut(sql, "\n"); locked < 4 || locked > 5 {
			t.Errorf("%s locks %d partitions", name, locked)
		}
	}
}

// A connection keeps its plans, so one that was made for empty tables must not read everyone's events.
func TestASeenSetIsReadByItsUserFromTheStart(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	w.run("ANALYZE twinfeed.action_packs")
	var plan string
	sql := "EXPLAIN (FORMAT JSON) " + packs.FromWeekOf(time.Now(), queries.Exposures)
	w.must(w.DB.QueryRow(t.Context(), sql, "u0", 0, 1, 0).Scan(&plan))
	if !strings.Contains(plan, "action_packs_revision") {
		t.Errorf("the plan is %s", plan)
	}
}

// BenchmarkRetention times what requests do with events, in a new deployment and in one whose retention is full.
func BenchmarkRetention(b *testing.B) {
	const visitsPerWeek = 7
	for _, partitions := range []int{2, 6, fullRetention} {
		w := aged(b, partitions, visitsPerWeek)
		w.run("VACUUM ANALYZE")
		revision := int64((partitions - 1) * visitsPerWeek)
		measure := func(name string, do func(user string) error) {
			b.Run(fmt.Sprintf("%s/%d partitions", name, partitions), func(b *testing.B) {
				for i := 0; b.Loop(); i++ {
					if err := do(fmt.Sprint("u", i%agedUsers)); err != nil {
						b.Fatal(err)
					}
				}
			})
		}
		seenAfter := func(after int64) func(string) error {
			return func(user string) error {
				return w.Events.Exposures(b.Context(), user, after, revision, w.now-15*feed.Day, func(string, feed.Time, bool) {})
			}
		}
		measure("catch a seen set up", seenAfter(revision-1))
		measure("fill a seen set", seenAfter(0))
		measure("catch the model up", func(user string) error {
			return w.History.EventsOf(b.Context(), []string{user}, []int64{revision - 1}, []int64{revision}, 0, time.Now().Add(-time.Hour), func(*feed.Event, int64) {})
		})
		measure("report a visit", func(user string) error {
			_, err := w.Events.Record(b.Context(), w.visit(user, w.now))
			return err
		})
	}
}
