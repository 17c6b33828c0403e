package seen

import (
	"math/rand/v2"
	"testing"

	"twinfeed/feed"
)

func TestASetForgetsNothingWithinItsTimeAndSeldomErrs(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	set, seenAt := &Set{}, map[uint64]feed.Time{}
	now := 20_000 * feed.Day
	// 10,000 posts in every 15 days, for 50 days.
	for day := range 50 {
		now += feed.Day
		today := map[uint64]feed.Time{}
		for range 667 {
			post, at := random.Uint64(), now-feed.Time(random.Int64N(int64(2*feed.Day)))
			today[post], seenAt[post] = at, at
		}
		set = decodeSet(set.with(int64(day+1), today, now).encode())
		wrong, old := 0, 0
		for post, at := range seenAt {
			switch has := set.Has(post, now); {
			case at >= now-Memory && !has:
				t.Fatalf("day %d: forgot a post after %v", day, (now - at).Duration())
			case at < now-2*Memory:
				if old++; has {
					wrong++
				}
			}
		}
		const strangers = 5000
		for range strangers {
			if set.Has(random.Uint64(), now) {
				wrong++
			}
		}
		if 100*wrong > strangers+old || set.bytes() > 64<<10 {
			t.Fatalf("day %d: wrongly holds %d of %d, in %d bytes", day, wrong, strangers+old, set.bytes())
		}
	}
}

func TestADamagedSetIsRefilled(t *testing.T) {
	encoded := (&Set{}).with(7, map[uint64]feed.Time{1: 5, 2: 6}, 10).encode()
	for cut := range encoded {
		if set := decodeSet(encoded[:cut]); set.revision != 0 {
			t.Errorf("%d of %d bytes were taken for revision %d", cut, len(encoded), set.revision)
		}
	}
}
