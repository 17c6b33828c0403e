package facts

import (
	"context"
	"fmt"
	"math"
	"slices"

	"twinfeed/control/changelog"
	"twinfeed/feed"
)

// Span is the part of some lists that a merge reads: strictly between two positions, and up to Limit entries. It takes
// those nearest to Upper, newest first; or, going Upward, those nearest to Lower, oldest first.
type Span struct {
	Upper, Lower feed.Position
	Upward       bool
	Limit        int
}

// mergeQueries has a merge's statement for each direction. They are built here since ORDER BY takes no parameter for it.
type mergeQueries struct{ upward, downward string }

// Each of these selects the entries of the list called owner.
var (
	ofTimelines = mergesOf(`SELECT published_ms, id FROM twinfeed.posts WHERE author_id = owner AND (NOT deleted OR repost_of IS NOT NULL)`)
	ofPinned    = mergesOf(`SELECT published_ms, id FROM twinfeed.posts WHERE author_id = owner AND pinned`)
	ofTopics    = mergesOf(`SELECT published_ms, post_id AS id FROM twinfeed.post_topics WHERE topic = owner`)
	// The owner is a pair of an author and a channel. $8 is the present, and $9 an author who also gets what has expired.
	ofLasting = mergesOf(inChannel + ` = 9223372036854775807`)
	// These are few, so sorting them costs little.
	ofExpiring = mergesOf(inChannel + ` BETWEEN CASE split_part(owner, E'\x1f', 1) WHEN $9::text THEN -9223372036854775807 ELSE $8::bigint END AND 9223372036854775806`)
)

const inChannel = `SELECT published_ms, id FROM twinfeed.posts
	WHERE author_id = split_part(owner, E'\x1f', 1) AND channel = substr(owner, strpos(owner, E'\x1f') + 1)
		AND coalesce(CASE WHEN repost_of IS NULL THEN expires_ms END, 9223372036854775807)`

func mergesOf(list string) mergeQueries {
	return mergeQueries{mergeGoing(list, "ASC", "<=", "max", math.MaxInt64), mergeGoing(list, "DESC", ">=", "min", -math.MaxInt64)}
}

// mergeGoing first samples a few entries of each list. That bounds how far the page can reach, and only a list whose
// whole sample lies within the bound is read further.
func mergeGoing(list, way, within, farthest string, unbounded int64) string {
	order := "published_ms " + way + ", id " + way
	entries := `SELECT published_ms, id FROM (` + list + `) p WHERE (p.published_ms, p.id) < ($2, $3) AND (p.published_ms, p.id) > ($4, $5)`
	return fmt.Sprintf(`WITH sampled AS (SELECT owner, published_ms, id FROM unnest($1::text[]) owner, LATERAL (%[1]s ORDER BY %[2]s LIMIT $7) e),
		sample AS (SELECT DISTINCT published_ms, id FROM sampled ORDER BY %[2]s LIMIT $6),
		bound AS (SELECT CASE WHEN count(*) = $6 THEN %[4]s(published_ms) ELSE %[5]d END reach FROM sample)
		SELECT published_ms, id FROM sample
		UNION
		SELECT e.published_ms, e.id FROM (SELECT owner FROM sampled WHERE published_ms %[3]s (SELECT reach FROM bound) GROUP BY owner HAVING count(*) = $7) busy,
			LATERAL (%[1]s AND p.published_ms %[3]s (SELECT reach FROM bound) ORDER BY %[2]s LIMIT $6) e
		ORDER BY %[2]s LIMIT $6`, entries, order, within, farthest, unbounded)
}

func (s *Store) merge(ctx context.Context, q mergeQueries, owners []string, span Span, more ...any) ([]feed.Position, error) {
	if len(owners) == 0 {
		return nil, nil
	}
	sql := q.downward
	if span.Upward {
		sql = q.upward
	}
	sample := min(span.Limit, 1+2*span.Limit/len(owners))
	args := []any{owners, int64(span.Upper.At), span.Upper.ID, int64(span.Lower.At), span.Lower.ID, span.Limit, sample}
	return s.deepPage(ctx, sql, append(args, more...)...)
}

// MergeTimelines merges the authors' timelines.
func (s *Store) MergeTimelines(ctx context.Context, authors []string, span Span) ([]feed.Position, error) {
	return s.merge(ctx, ofTimelines, authors, span)
}

// MergePinned merges the authors' pinned posts.
func (s *Store) MergePinned(ctx context.Context, authors []string, span Span) ([]feed.Position, error) {
	return s.merge(ctx, ofPinned, authors, span)
}

// MergeTopics merges the lists of topics.
func (s *Store) MergeTopics(ctx context.Context, topics []string, span Span) ([]feed.Position, error) {
	return s.merge(ctx, ofTopics, topics, span)
}

// MergeChannels merges the authors' entries in some channels. Of what has expired it reads only the viewer's own.
func (s *Store) MergeChannels(ctx context.Context, authors, channels []string, viewer string, now feed.Time, span Span) ([]feed.Position, error) {
	var pairs []string
	for _, channel := range channels {
		for _, author := range authors {
			pairs = append(pairs, changelog.Pair(author, channel))
		}
	}
	lasting, err := s.merge(ctx, ofLasting, pairs, span)
	if err != nil {
		return nil, err
	}
	expiring, err := s.merge(ctx, ofExpiring, pairs, span, int64(now), viewer)
	return span.Join(lasting, expiring), err
}

// Join merges what was read of the span from several lists.
func (span Span) Join(parts ...[]feed.Position) []feed.Position {
	all := slices.Concat(parts...)
	slices.SortFunc(all, feed.Position.Compare)
	all = slices.Compact(all)
	if span.Upward {
		slices.Reverse(all)
	}
	return all[:min(span.Limit, len(all))]
}
