package seen

import (
	"context"
	"encoding/binary"
	"strconv"
	"strings"
	"time"

	"github.com/redis/go-redis/v9"

	"twinfeed/feed"
	"twinfeed/internal/hashset"
	"twinfeed/internal/stopwatch"
)

const (
	// servedPeriod is the stretch that one key covers. A refresh reads the current key and the one before.
	servedPeriod = feed.Hour
	// servedBytesRead bounds a refresh to the last 10,000 or so of each.
	servedBytesRead = 8 * 10_000
	// answerLasts is how long an answer shows that Redis is there, which spares a busy gateway most of its pings.
	answerLasts = 5 * time.Millisecond
)

func (s *Store) servedKey(viewer string, at feed.Time) string {
	return s.key("served", viewer) + ":" + strconv.FormatInt(int64(at/servedPeriod), 10)
}

// Serve notes the fingerprints of what a page held. Its error tells whether Redis answers now, even when there is
// nothing to note.
func (s *Store) Serve(ctx context.Context, viewer string, fingerprints []uint64, now feed.Time) error {
	sum := uint64(now / feed.Minute)
	for _, fingerprint := range fingerprints {
		sum += fingerprint
	}
	if last, _ := s.lastServed.Get(viewer); last == sum || viewer == "" {
		if stopwatch.Read()-time.Duration(s.answeredAt.Load()) < answerLasts {
			return nil
		}
		return s.do(ctx, nil)
	}
	var packed []byte
	for _, fingerprint := range fingerprints {
		packed = binary.LittleEndian.AppendUint64(packed, fingerprint)
	}
	key := s.servedKey(viewer, now)
	err := s.do(ctx, func(ctx context.Context, p redis.Pipeliner) {
		p.Append(ctx, key, string(packed))
		p.Expire(ctx, key, 2*servedPeriod.Duration())
	})
	if err == nil {
		s.lastServed.Set(strings.Clone(viewer), sum)
	}
	return err
}

// Served returns what Serve noted in the last one to two hours.
func (s *Store) Served(ctx context.Context, viewer string, now feed.Time) (hashset.Set, error) {
	var periods [2]*redis.StringCmd
	err := s.do(ctx, func(ctx context.Context, p redis.Pipeliner) {
		for i := range periods {
			periods[i] = p.GetRange(ctx, s.servedKey(viewer, now-feed.Time(i)*servedPeriod), -servedBytesRead, -1)
		}
	})
	if err != nil {
		return nil, err
	}
	var served []uint64
	for packed := []byte(periods[0].Val() + periods[1].Val()); len(packed) >= 8; packed = packed[8:] {
		served = append(served, binary.LittleEndian.Uint64(packed))
	}
	return hashset.Of(served), nil
}

// CountLikes adds to the likes that came from an address this minute, and returns their number.
func (s *Store) CountLikes(ctx context.Context, address string, likes int, now feed.Time) (int, error) {
	key := s.key("likes", address) + ":" + strconv.FormatInt(int64(now/feed.Minute), 10)
	var total *redis.IntCmd
	err := s.do(ctx, func(ctx context.Context, p redis.Pipeliner) {
		total = p.IncrBy(ctx, key, int64(likes))
		p.Expire(ctx, key, 2*feed.Minute.Duration())
	})
	if err != nil {
		return 0, err
	}
	return int(total.Val()), nil
}
