package model

import (
	"fmt"
	"math"
	"reflect"
	"slices"
	"testing"

	"pgregory.net/rapid"

	"twinfeed/feed"
)

func TestRowsHoldNoPointers(t *testing.T) {
	for _, row := range []any{Post{}, User{}, attribute{}, Posting{}, Interaction{}, Dated{}, exposure{}, impression{}} {
		for field := range reflect.TypeOf(row).Fields() {
			kind := field.Type.Kind()
			if kind == reflect.Array {
				kind = field.Type.Elem().Kind()
			}
			if kind > reflect.Float64 && field.Type != reflect.TypeFor[exposure]() {
				t.Errorf("%T.%s is a %v", row, field.Name, kind)
			}
		}
	}
}

func TestTerms(t *testing.T) {
	for text, want := range map[string][]string{
		"Crème brûlée, at https://example.com/x by @ann": {"creme", "brulee"},
		"東京の天気":  {"東京", "京の", "の天", "天気"},
		"ㄅㄆㄇ":    {"ㄅㄆ", "ㄆㄇ"},
		"":       {},
		"\u200b": {},
	} {
		if got := terms(text); !slices.Equal(got, want) {
			t.Errorf("terms(%q) = %q, want %q", text, got, want)
		}
	}
	long := terms("the cat and the dog and the hen saw the old fox eat one big red fig near sourdough starters, for sourdough")
	if len(long) != MaxTerms || long[0] != "sourdough" {
		t.Errorf("terms of a long text = %q", long)
	}
}

func TestTopKMatchASort(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		top, all := TopK{K: rapid.IntRange(0, 8).Draw(t, "size")}, []Scored{}
		for row, score := range rapid.SliceOf(rapid.IntRange(-1, 6)).Draw(t, "scores") {
			top.Offer(Ref(row), float64(score))
			if score > 0 {
				all = slices.Insert(all, 0, Scored{Ref(row), float64(score)})
			}
		}
		slices.SortStableFunc(all, func(a, b Scored) int { return int(b.Score - a.Score) })
		if got, want := top.Sorted(), all[:min(top.K, len(all))]; !slices.Equal(got, want) {
			t.Fatalf("top = %v, want %v", got, want)
		}
	})
}

const noon feed.Time = 1_800_000_000_000

func modelWithPost() (*Model, *Post) {
	m := New(1 << 30)
	m.Put(NewDraft(&feed.Post{ID: "p", AuthorID: "ann", PublishedAt: noon, Recommendable: true}))
	return m, m.Post(m.FindPost("p"))
}

// The model keeps one time for a user and a post, where a feed.Reaction keeps several. They agree as long as the user's
// visits are short and over a day apart.
func TestEventsCountAsInTheStoredTotals(t *testing.T) {
	types := []feed.EventType{feed.View, feed.Play, feed.Complete, feed.Like, feed.Unlike, feed.Collect, feed.Uncollect, feed.Share, feed.Comment}
	rapid.Check(t, func(t *rapid.T) {
		m, p := modelWithPost()
		var reaction feed.Reaction
		var totals feed.Tally
		at := noon
		for range rapid.IntRange(1, 4).Draw(t, "visits") {
			at += 25 * feed.Hour
			for range rapid.IntRange(0, 12).Draw(t, "kinds") {
				e := feed.Event{UserID: "bo", PostID: "p", Type: rapid.SampledFrom(types).Draw(t, "type")}
				e.Throttled = e.Type == feed.Complete && rapid.Bool().Draw(t, "backdated")
				for range rapid.IntRange(1, 12).Draw(t, "times") {
					at += feed.Second
					e.At = at
					m.Observe(&e, 1)
					reaction.Apply(&e, &totals)
				}
			}
		}
		want := feed.DefaultHotFormula.Score(feed.Engagement{
			Views: float64(totals.Views), Likes: float64(totals.RankedLikes), Comments: float64(totals.RankedComments),
			Collects: float64(totals.Collects), Completes: float64(totals.Completes),
		}, at-noon).Value()
		if got := p.Hot(at); math.Abs(got-want) > 1e-6 {
			t.Fatalf("Hot is %v in the model, and %v by the totals %+v", got, want, totals)
		}
	})
}

func TestRepeatsAfterAShowLessDoNotInflateAPost(t *testing.T) {
	m, p := modelWithPost()
	act := func(at feed.Time, types ...feed.EventType) {
		for _, did := range types {
			m.Observe(&feed.Event{UserID: "bo", PostID: "p", Type: did, At: at}, 1)
		}
	}
	act(noon, feed.View, feed.Comment, feed.ShowLess)
	want := p.Hot(noon)
	for i := range feed.Time(50) {
		act(noon+2*feed.Day+i*feed.Second, feed.View, feed.Comment)
	}
	if got := p.Hot(noon); got != want {
		t.Errorf("Hot rose from %v to %v", want, got)
	}
}

func TestTheHotListMatchesASort(t *testing.T) {
	m := New(1 << 30)
	for i := range int64(5 * topListSize) {
		m.Put(NewDraft(&feed.Post{
			ID: fmt.Sprint(i), AuthorID: "ann", PublishedAt: noon - feed.Time(i)*feed.Minute, Recommendable: true,
			BaseCounts: &feed.Counts{Likes: i * 7919 % 1000},
		}))
	}
	want := TopK{K: topListSize}
	for _, entry := range m.Timeline() {
		want.Offer(entry.Post, m.Post(entry.Post).Hot(noon))
	}
	if !slices.Equal(m.ComputeTopLists(noon).Hot, want.Sorted()) {
		t.Error("the lists differ")
	}
}
