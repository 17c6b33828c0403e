package feed

import (
	"testing"

	"pgregory.net/rapid"
)

func TestATallyIsTheSumOfItsReactions(t *testing.T) {
	event := rapid.Custom(func(t *rapid.T) Event {
		return Event{
			Type:      EventType(rapid.IntRange(0, len(EventTypeNames)-1).Draw(t, "type")),
			At:        Day + Time(rapid.IntRange(0, 200).Draw(t, "at"))*20*Minute,
			Throttled: rapid.Bool().Draw(t, "throttled"),
		}
	})
	rapid.Check(t, func(t *rapid.T) {
		var reaction Reaction
		var running, summed Tally
		var lastToggle Event
		for _, e := range rapid.SliceOf(event).Draw(t, "events") {
			reaction.Apply(&e, &running)
			if (e.Type == Like || e.Type == Unlike) && e.At >= lastToggle.At {
				lastToggle = e
			}
		}
		reaction.AddTo(&summed, 1)
		if running != summed || (running.Likes == 1) != (lastToggle.Type == Like) || running.Views > 3 || running.Reports > 1 {
			t.Fatalf("the events add up to %+v, the reaction to %+v, and the last toggle is %v", running, summed, lastToggle.Type)
		}
	})
}

func TestWhatOneUserCanAddToRanking(t *testing.T) {
	var reaction Reaction
	var tally Tally
	for day := range Time(30) {
		reaction.Apply(&Event{Type: Complete, At: (1 + day) * Day, Throttled: true}, &tally)
		reaction.Apply(&Event{Type: Comment, At: Day + day*Minute}, &tally)
	}
	if want := (Tally{Comments: 30, Completes: 1, RankedComments: RankedCommentsPerHour}); tally != want {
		t.Errorf("got %+v, want %+v", tally, want)
	}
}
