package ranking

import (
	"slices"
	"testing"

	"pgregory.net/rapid"
)

type card struct {
	rank             int
	author, category string
}

func spreadCards(items, before []card) []card {
	items = slices.Clone(items)
	Spread(items, before, func(c card) string { return c.author }, func(c card) string { return c.category })
	return items
}

func oneOf(t *rapid.T, names ...string) string { return rapid.SampledFrom(names).Draw(t, "name") }

func fitsAfter(placed []card, c card) bool {
	n := len(placed)
	return (n == 0 || placed[n-1].author != c.author) &&
		(n < 2 || c.category == "" || placed[n-1].category != c.category || placed[n-2].category != c.category)
}

// firstValidOrder tries every order, best ranks first.
func firstValidOrder(placed, rest []card) (order []card, ok bool) {
	for i, c := range rest {
		if !fitsAfter(placed, c) {
			continue
		}
		if tail, ok := firstValidOrder(append(slices.Clone(placed), c), slices.Delete(slices.Clone(rest), i, i+1)); ok {
			return append([]card{c}, tail...), true
		}
	}
	return nil, len(rest) == 0
}

func TestSpreadMatchesAnExhaustiveSearch(t *testing.T) {
	for name, draw := range map[string]func(*rapid.T, int) card{
		"authors": func(t *rapid.T, rank int) card {
			return card{rank, oneOf(t, "a", "b", "c"), ""}
		},
		"categories": func(t *rapid.T, rank int) card {
			return card{rank, string(rune('a' + rank)), oneOf(t, "x", "y", "")}
		},
		"both": func(t *rapid.T, rank int) card {
			return card{rank, oneOf(t, "a", "b", "c", "d"), oneOf(t, "x", "y", "")}
		},
	} {
		t.Run(name, rapid.MakeCheck(func(t *rapid.T) {
			cards := make([]card, rapid.IntRange(2, 8).Draw(t, "cards"))
			for i := range cards {
				cards[i] = draw(t, i)
			}
			cut := rapid.IntRange(0, 2).Draw(t, "before")
			before, items := cards[:cut], cards[cut:]
			got := spreadCards(items, before)
			if want, ok := firstValidOrder(before, items); ok && !slices.Equal(got, want) {
				t.Fatalf("after %v: %v, want %v", before, got, want)
			}
			if slices.SortFunc(got, func(a, b card) int { return a.rank - b.rank }); !slices.Equal(got, items) {
				t.Fatalf("items were lost: %v", got)
			}
		}))
	}
}

func TestSpreadKeepsTheTopApartWhenItCannotKeepAll(t *testing.T) {
	items := []card{{0, "a", ""}, {1, "a", ""}, {2, "a", ""}, {3, "a", ""}, {4, "b", ""}}
	if got := spreadCards(items, nil); !slices.Equal(got, []card{items[0], items[4], items[1], items[2], items[3]}) {
		t.Errorf("order = %v", got)
	}
}
