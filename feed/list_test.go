package feed

import (
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"
)

func TestAPackedListReadsLikeASlice(t *testing.T) {
	position := rapid.Custom(func(t *rapid.T) Position {
		return Position{At: Time(rapid.Int64Range(-3, 3).Draw(t, "at")), ID: rapid.StringN(1, 5, -1).Draw(t, "id")}
	})
	candidate := rapid.Custom(func(t *rapid.T) Candidate {
		c := Candidate{Position: position.Draw(t, "position")}
		switch rapid.IntRange(0, 9).Draw(t, "extra") {
		case 1:
			c.Score = rapid.Float32().Draw(t, "score")
		case 2:
			c.Reason, c.Reasons, c.Tag = ReasonLocal, 5, TagRef(rapid.Uint16().Draw(t, "tag"))
		case 3:
			c.ID += strings.Repeat("x", 40_000)
		}
		return c
	})
	rapid.Check(t, func(t *rapid.T) {
		candidates, place := rapid.SliceOf(candidate).Draw(t, "candidates"), position.Draw(t, "place")
		slices.SortFunc(candidates, func(a, b Candidate) int { return a.Compare(b.Position) })
		list := Pack(candidates)
		below := slices.DeleteFunc(slices.Clone(candidates), func(c Candidate) bool { return c.At > place.At || c.At == place.At && c.ID >= place.ID })
		if got := list.AppendRange(nil, list.Below(place), len(candidates)); !slices.Equal(got, below) || list.Check() != nil {
			t.Fatalf("below %v: got %v, want %v", place, got, below)
		}
		if cut := list[:rapid.IntRange(0, len(list)-1).Draw(t, "cut")]; cut.Check() == nil {
			t.Fatalf("%d of %d bytes pass for a list", len(cut), len(list))
		}
	})
}
