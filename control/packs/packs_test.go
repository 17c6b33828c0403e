package packs

import (
	"cmp"
	"encoding/hex"
	"slices"
	"strings"
	"testing"
	"time"

	"pgregory.net/rapid"

	"twinfeed/feed"
)

// texts are spelled like the forms that are stored shorter, or nearly so.
var texts = rapid.OneOf(
	rapid.String(), rapid.StringMatching(`[0-9a-f]{0,20}`), rapid.StringMatching(`[0-9a-gA]{18}`),
	rapid.StringMatching(`[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{11}[0-9a-fF-]`), rapid.SampledFrom([]string{"", "same"}))

var anyEvent = rapid.Custom(func(t *rapid.T) feed.Event {
	return feed.Event{
		ID: texts.Draw(t, "id"), PostID: texts.Draw(t, "post"), Variant: rapid.SampledFrom([]string{"", "x:a"}).Draw(t, "variant"),
		Type:       feed.EventType(rapid.IntRange(0, len(feed.EventTypeNames)-1).Draw(t, "type")),
		At:         feed.Time(rapid.IntRange(1, 9).Draw(t, "at")) * 7 * feed.Hour,
		DurationMs: rapid.Int64Range(0, 1e12).Draw(t, "duration"), Progress: rapid.Float32Range(0, 1).Draw(t, "progress"),
		Throttled: rapid.Bool().Draw(t, "throttled"),
		Detail: feed.EventDetail{
			TextExpanded: rapid.Bool().Draw(t, "expanded"), CommentViewed: rapid.Bool().Draw(t, "comment"), AuthorClicked: rapid.Bool().Draw(t, "author"),
			Scene: feed.Scene(texts.Draw(t, "scene")), FeedVersion: texts.Draw(t, "version"), Position: rapid.Int64Min(0).Draw(t, "position"),
			Device: texts.Draw(t, "device"), SessionID: texts.Draw(t, "session"),
		},
	}
})

func split(batch Batch, events []feed.Event) []Pack {
	pointers := make([]*feed.Event, len(events))
	for i := range events {
		events[i].UserID, pointers[i] = batch.UserID, &events[i]
	}
	return Split(batch, pointers)
}

func TestEventsComeBackAsTheyWerePacked(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		events := rapid.SliceOfN(anyEvent, 0, 40).Draw(t, "events")
		missing := map[feed.Event]int{}
		for _, p := range split(Batch{UserID: "ann"}, events) {
			err := p.Each(func(e *feed.Event) {
				missing[*e]--
				if e.At < p.First || e.At > p.Last || p.Last > LastBound(e.At) || acts(e) != p.Acts {
					t.Fatalf("%+v is in the pack %+v", e, p)
				}
			})
			if err != nil {
				t.Fatal(err)
			}
		}
		for _, e := range events {
			missing[e]++
		}
		for e, n := range missing {
			if n != 0 {
				t.Fatalf("%+v is missing %d times", e, n)
			}
		}
	})
}

func TestMergedActionsAreInTheOrderOfAStableSort(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		var want, got []feed.Event
		var all []Pack
		for revision := range int64(3) {
			for _, user := range []string{"ann", "bo"} {
				events := rapid.SliceOfN(anyEvent.Filter(func(e feed.Event) bool { return acts(&e) }), 0, 8).Draw(t, "events")
				all = append(all, split(Batch{UserID: user, Revision: revision}, events)...)
				want = append(want, events...)
			}
		}
		slices.SortStableFunc(want, func(a, b feed.Event) int { return cmp.Compare(a.At, b.At) })
		slices.SortStableFunc(all, func(a, b Pack) int { return cmp.Compare(a.First, b.First) })
		merger := Merger{Visit: func(e *feed.Event, _ int64) { got = append(got, *e) }}
		for i := range all {
			if err := merger.Add(&all[i]); err != nil {
				t.Fatal(err)
			}
		}
		if err := merger.Finish(); err != nil || !slices.Equal(got, want) {
			t.Fatalf("merged %+v (%v), want %+v", got, err, want)
		}
	})
}

func TestTheStoredFormStaysReadable(t *testing.T) {
	events := []feed.Event{
		{Type: feed.View, At: 5, PostID: "00ff", ID: "01234567-89ab-cdef-0123-456789abcdef", DurationMs: 3, Progress: 0.5,
			Detail: feed.EventDetail{TextExpanded: true, Scene: "s", FeedVersion: "v", Position: 7, Device: "x", SessionID: "y"}},
		{Type: feed.Like, At: 6, PostID: "p", Throttled: true, Detail: feed.EventDetail{AuthorClicked: true, Scene: "s"}},
	}
	p := split(Batch{}, events)[0]
	forms := [][2]string{
		{"0102000900ff86010470", "9f0f420123456789abcdef0123456789abcdef0703808080f8030473047604780479c00e010101"},
		{"0202000900ff86010470", "9f0f420123456789abcdef0123456789abcdef0703808080f8030473047604780479c20e00010101"},
	}
	if got := [2]string{hex.EncodeToString(p.Brief), hex.EncodeToString(p.Details)}; got != forms[len(forms)-1] {
		t.Errorf("stored as %s", got)
	}
	for _, form := range forms {
		stored := Pack{First: p.First}
		stored.Brief, _ = hex.DecodeString(form[0])
		stored.Details, _ = hex.DecodeString(form[1])
		var read []feed.Event
		if err := stored.Each(func(e *feed.Event) { read = append(read, *e) }); err != nil || !slices.Equal(read, events) {
			t.Errorf("%s is read as %+v, %v", form[0], read, err)
		}
	}
	p.Brief = p.Brief[:len(p.Brief)-1]
	if err := p.Each(func(*feed.Event) {}); err == nil {
		t.Error("a pack that was cut short gave no error")
	}
}

func TestAQueryIsBoundToTheMondayBefore(t *testing.T) {
	sunday := time.Date(2027, time.January, 10, 23, 59, 0, 0, time.UTC)
	for at, want := range map[time.Time]string{sunday: "2027-01-04T00", sunday.Add(time.Minute): "2027-01-11T00", {}: "1969-12-29T00"} {
		if got := FromWeekOf(at, "'-infinity'"); !strings.Contains(got, want) {
			t.Errorf("%v gave %s", at, got)
		}
	}
}
