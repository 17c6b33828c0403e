package capacity

import (
	"encoding/json/jsontext"
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"strings"
	"testing"

	"twinfeed/control"
	"twinfeed/control/controltest"
	"twinfeed/feed"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// id has the 18 digits of a snowflake id.
func id(n int) string { return fmt.Sprintf("1%017d", feed.Fingerprint(fmt.Sprint(n))%1e17) }

func uuid(random *rand.Rand) string {
	return fmt.Sprintf("%08x-%04x-%04x-%04x-%012x", random.Uint32(), random.IntN(1<<16), random.IntN(1<<16), random.IntN(1<<16), random.Int64N(1<<48))
}

func quoted(text string) jsontext.Value { return jsontext.Value(`"` + text + `"`) }

const (
	worldUsers, followsEach, worldPosts = 2000, 5, 4000
	activeUsers, pagesEach              = 1000, 5
	pageImpressions, pageLikes          = 20, 2
)

// fill writes a world in which everyone follows one star, and half of the posts are from the last day.
func fill(t *testing.T, store *control.Store) {
	random, now := rand.New(rand.NewPCG(1, 2)), feed.Now()
	var writes []feed.Write
	for user := range worldUsers {
		writes = append(writes,
			feed.Write{Key: feed.NewKey(feed.KindUser, id(user)), Fields: feed.Fields{"name": quoted("Generated User"), "avatarUrl": quoted("https://example.com/avatars/" + id(user))}},
			feed.Write{Key: feed.NewKey(feed.KindSettings, id(user)), Fields: feed.Fields{"languages": jsontext.Value(`["en"]`), "interests": jsontext.Value(`["travel","food"]`)}},
			feed.Write{Key: feed.NewKey(feed.KindFollow, id(user), id(-1))})
		for n := 1; n < followsEach; n++ {
			writes = append(writes, feed.Write{Key: feed.NewKey(feed.KindFollow, id(user), id((user+n*37)%worldUsers))})
		}
	}
	for post := range worldPosts {
		writes = append(writes, feed.Write{Key: feed.NewKey(feed.KindPost, id(post)), Fields: feed.Fields{
			"authorId": quoted(id(random.IntN(worldUsers))), "text": quoted(strings.Repeat("ten bytes ", 20)), "category": quoted("outdoors"),
			"tags":        jsontext.Value(fmt.Sprintf(`["tag%d","topic%d"]`, random.IntN(100), random.IntN(100))),
			"publishedAt": quoted((now - feed.Time(post) - feed.Time(post%2)*2*feed.Day).String()),
		}})
	}
	refusals, err := store.Facts.WriteInBulk(t.Context(), writes)
	must(t, errors.Join(append(refusals, err)...))
	record := func(events ...feed.Event) {
		refusals, err := store.Events.RecordHistory(t.Context(), events)
		must(t, errors.Join(append(refusals, err)...))
	}
	for range pagesEach {
		var events []feed.Event
		for user := range activeUsers {
			events = append(events, pageEvents(random, id(user), now)...)
		}
		record(events...)
	}
	record(feed.Event{UserID: id(activeUsers), PostID: id(0), At: now - 2*feed.Day})
}

// pageEvents are what the client library sends for one page.
func pageEvents(random *rand.Rand, user string, now feed.Time) []feed.Event {
	first, version := random.IntN(worldPosts), feed.NewID("fp_")
	events := make([]feed.Event, pageImpressions+pageLikes)
	for n := range events {
		events[n] = feed.Event{
			ID: uuid(random), UserID: user, PostID: id((first + n) % worldPosts), At: now,
			Detail: feed.EventDetail{Scene: feed.ForYou, FeedVersion: version, Position: int64(n)},
		}
		if n >= pageImpressions {
			events[n].Type = feed.Like
		}
	}
	return events
}

func TestStorageCosts(t *testing.T) {
	store := controltest.Open(t, feed.Now)
	in := NewInputs()
	must(t, in.Measure(t.Context(), store.Stats, store.Config))
	if in.sources[&in.Users] != Assumed || in.sources[&in.EventBytes] != Assumed {
		t.Errorf("an empty deployment gave %+v", in)
	}
	if assumed := NewInputs(); in.PoolSize != assumed.PoolSize || in.RetentionDays != assumed.RetentionDays {
		t.Errorf("the defaults %+v are not those of the config", assumed)
	}

	fill(t, store)
	must(t, in.Measure(t.Context(), store.Stats, store.Config))
	exact := map[string]float64{
		"users": worldUsers, "active-share": 0.5, "follows": followsEach, "top-followers": worldUsers,
		"posts-per-day": worldPosts / 2 / activeUsers, "impressions": pagesEach * pageImpressions, "actions": pagesEach * pageLikes,
	}
	for _, input := range in.All() {
		if want, known := exact[input.Name]; known && *input.Value != want {
			t.Errorf("%s = %v, want %v", input.Name, *input.Value, want)
		}
		if strings.HasSuffix(input.Name, "-bytes") {
			t.Logf("%s: %.0f", input.Name, *input.Value)
			if in.sources[input.Value] != Measured || math.Abs(*input.Value/input.Default-1) > 0.2 {
				t.Errorf("%s is %.0f, far from its default of %v", input.Name, *input.Value, input.Default)
			}
		}
	}
}
