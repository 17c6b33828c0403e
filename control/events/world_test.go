package events_test

import (
	"cmp"
	"encoding/json/v2"
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"
	"time"

	"twinfeed/control"
	"twinfeed/control/controltest"
	"twinfeed/control/events"
	"twinfeed/control/pg"
	"twinfeed/feed"
)

const week = 7 * 24 * time.Hour

// world is a store, and a plain list of the events that it should hold.
type world struct {
	testing.TB
	*control.Store
	now       feed.Time
	dice      *rand.Rand
	kept      []keptEvent
	revisions map[string]int64
}

type keptEvent struct {
	feed.Event
	revision int64
}

func newWorld(t testing.TB) *world {
	w := &world{TB: t, now: feed.Now(), dice: rand.New(rand.NewPCG(1, 2)), revisions: map[string]int64{}}
	w.Store = controltest.Open(t, func() feed.Time { return w.now })
	return w
}

func (w *world) must(err error) {
	w.Helper()
	if err != nil {
		w.Fatal(err)
	}
}

func (w *world) run(sql string, args ...any) {
	w.Helper()
	_, err := w.DB.Pool.Exec(w.Context(), sql, args...)
	w.must(err)
}

func (w *world) count(from string) (n int) {
	w.Helper()
	w.must(w.DB.Pool.QueryRow(w.Context(), "SELECT count(*) FROM "+from).Scan(&n))
	return n
}

// batch makes up events of the two days before a time.
func (w *world) batch(user string, size int, before feed.Time) []feed.Event {
	made := make([]feed.Event, size)
	for i := range made {
		made[i] = feed.Event{
			ID: fmt.Sprintf("%x", w.dice.Uint64()), UserID: user, PostID: fmt.Sprint("é", w.dice.IntN(30)), At: before - feed.Time(w.dice.Int64N(int64(2*feed.Day))),
			Type: feed.EventType(w.dice.IntN(2) * w.dice.IntN(len(feed.EventTypeNames))), Throttled: w.dice.IntN(9) == 0,
		}
		if i%3 == 0 {
			made[i].Variant, made[i].DurationMs, made[i].Progress = "x:a", 1e12, w.dice.Float32()
			made[i].Detail = feed.EventDetail{CommentViewed: true, Scene: feed.ForYou, FeedVersion: "v", Position: int64(i), Device: "\"\\ü", SessionID: "s"}
		}
	}
	return made
}

// keep notes a batch, without its repeats.
func (w *world) keep(batch []feed.Event) {
	user := batch[0].UserID
	w.revisions[user]++
	for _, e := range batch {
		if !slices.ContainsFunc(w.kept, func(k keptEvent) bool { return k.ID == e.ID && k.UserID == user }) {
			w.kept = append(w.kept, keptEvent{e, w.revisions[user]})
		}
	}
}

func (w *world) record(batch []feed.Event) {
	w.Helper()
	w.keep(batch)
	refusals, err := w.Events.Record(w.Context(), batch)
	w.must(errors.Join(append(refusals, err)...))
}

// recordUnpacked stores a batch as schema 12 did, some weeks ago, and as the next migration leaves it.
func (w *world) recordUnpacked(batch []feed.Event, weeksAgo int) {
	w.keep(batch)
	user, arrival := batch[0].UserID, time.Now().UTC().Add(-time.Duration(weeksAgo)*week)
	monday := arrival.Truncate(week)
	w.run(fmt.Sprintf("CREATE TABLE IF NOT EXISTS twinfeed.events_%s PARTITION OF twinfeed.unpacked_events FOR VALUES FROM ('%s') TO ('%s')",
		monday.Format("20060102"), monday.Format(time.RFC3339), monday.Add(week).Format(time.RFC3339)))
	w.run("SELECT twinfeed.add_event_partition($1)", monday)
	w.run("INSERT INTO twinfeed.activity VALUES ($1, 0, $2) ON CONFLICT (user_id) DO UPDATE SET revision = $1", w.revisions[user], user)
	var rows []map[string]any
	for _, e := range batch {
		row := map[string]any{
			"received_at": arrival, "at_ms": int64(e.At), "revision": w.revisions[user], "duration_ms": e.DurationMs, "progress": e.Progress,
			"type": int(e.Type), "throttled": e.Throttled, "user_id": user, "post_id": e.PostID, "id": e.ID,
		}
		if e.Variant != "" {
			row["variant"], row["detail"] = e.Variant, e.Detail
		}
		rows = append(rows, row)
	}
	encoded, err := json.Marshal(rows)
	w.must(err)
	for _, table := range []string{"twinfeed.unpacked_events", "twinfeed.unpacked_event_ids"} {
		w.run("INSERT INTO "+table+" SELECT * FROM json_populate_recordset(NULL::"+table+", $1)", string(encoded))
	}
}

// lines collects what a reader gave, or should give.
type lines []string

func (l *lines) add(parts ...any) { *l = append(*l, fmt.Sprintln(parts...)) }

func (w *world) same(reader string, got, want lines) {
	w.Helper()
	slices.Sort(got)
	slices.Sort(want)
	if len(want) == 0 || !slices.Equal(got, want) {
		w.Errorf("%s gave %d lines, want %d:\n%.600v\n%.600v", reader, len(got), len(want), fmt.Sprint(got), fmt.Sprint(want))
	}
}

func exportedLine(e feed.Event) string {
	e.Variant = "" // It follows from the feed version.
	return fmt.Sprintln(e)
}

func (w *world) exported(snapshot pg.Snapshot) (got lines) {
	w.must(events.ExportEvents(w.Context(), snapshot, func(e *feed.Event) error { got = append(got, exportedLine(*e)); return nil }))
	return got
}

// checkReaders compares every reader of events with the plain list.
func (w *world) checkReaders() {
	w.Helper()
	var got, want lines
	for _, e := range w.kept {
		want = append(want, exportedLine(e.Event))
	}
	w.must(w.DB.Snapshot(w.Context(), func(s pg.Snapshot) error { got = w.exported(s); return nil }))
	w.same("export", got, want)
	w.checkUserReaders()
	w.checkOutcomes()
	w.checkSpan(w.now-8*feed.Day, w.now-feed.Day)
}

func (w *world) checkUserReaders() {
	var gotSeen, wantSeen, gotEvents, wantEvents lines
	since := w.now - 15*feed.Day
	for user, revision := range w.revisions {
		w.must(w.Events.Exposures(w.Context(), user, 1, revision, since,
			func(post string, at feed.Time, impression bool) { gotSeen.add(user, post, at, impression) }))
		w.must(w.History.EventsOf(w.Context(), []string{user}, []int64{0}, []int64{revision}, 0, time.Now().Add(-week/2),
			func(e *feed.Event, revision int64) { gotEvents.add(e.UserID, e.PostID, e.Type, e.At, revision) }))
	}
	for _, e := range w.kept {
		if e.revision > 1 && e.Type.Viewing() && e.At >= since {
			wantSeen.add(e.UserID, e.PostID, e.At, e.Type == feed.Impression)
		}
		if e.Type > feed.Heartbeat || e.Type == feed.Impression && e.At > w.now-3*feed.Day {
			wantEvents.add(e.UserID, e.PostID, e.Type, e.At, e.revision)
		}
	}
	w.same("Exposures", gotSeen, wantSeen)
	w.same("EventsOf", gotEvents, wantEvents)
}

func (w *world) checkOutcomes() {
	var got, want lines
	w.must(w.Events.Outcomes(w.Context(), "x:a", feed.Now()+1000*feed.Day, func(o events.Outcome) { got.add(o.UserID, o.Impressions, o.Engaged) }))
	for user := range w.revisions {
		impressions, engaged := 0, map[string]bool{}
		for _, e := range w.kept {
			switch {
			case e.UserID != user || e.Variant == "":
			case e.Type == feed.Impression:
				impressions++
			case e.Type.Engages():
				engaged[e.PostID] = true
			}
		}
		want.add(user, impressions, len(engaged))
	}
	w.same("Outcomes", got, want)
}

func (w *world) checkSpan(after, through feed.Time) {
	var gotActions, wantActions, gotShown, wantShown lines
	var times []feed.Time
	w.must(w.History.ActionsBetween(w.Context(), after, through, func(e *feed.Event, revision int64) {
		gotActions.add(e.UserID, e.PostID, e.Type, e.At, e.DurationMs, e.Progress, e.Throttled, e.Detail, revision)
		times = append(times, e.At)
	}))
	w.must(w.History.ImpressionsBetween(w.Context(), after, through, func(e *feed.Event) {
		if !e.Throttled {
			gotShown.add(e.PostID)
		}
	}))
	const limit = 100
	newest, err := w.History.NewestActions(w.Context(), limit)
	w.must(err)
	inExtent := 0
	for _, e := range w.kept {
		inSpan := e.At > after && e.At <= through
		if inSpan && e.Type > feed.Heartbeat {
			wantActions.add(e.UserID, e.PostID, e.Type, e.At, e.DurationMs, e.Progress, e.Throttled, e.Detail, e.revision)
		}
		if inSpan && e.Type == feed.Impression && !e.Throttled {
			wantShown.add(e.PostID)
		}
		if e.At > newest.After && e.Type > feed.Heartbeat {
			inExtent++
		}
	}
	w.same("ActionsBetween", gotActions, wantActions)
	w.same("ImpressionsBetween", gotShown, wantShown)
	if !slices.IsSortedFunc(times, cmp.Compare) || inExtent > limit || inExtent < limit/4 {
		w.Errorf("the actions are out of order, or the newest %d are %d", limit, inExtent)
	}
}
