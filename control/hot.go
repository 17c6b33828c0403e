package control

import (
	"context"

	"twinfeed/feed"
)

// HotFormula scores a post as its weighted counts over (ageHours + DecayBase) ^ DecayExponent.
type HotFormula struct {
	View, Like, Comment, Collect, Complete float64
	DecayBase, DecayExponent, WindowHours  float64
}

// HotPost is a scored post, with the terms of its score.
type HotPost struct {
	feed.Position `json:"-"`
	Views         float64 `json:"view"`
	Likes         float64 `json:"like"`
	Comments      float64 `json:"comment"`
	Collects      float64 `json:"collect"`
	Completes     float64 `json:"complete"`
	Decay         float64 `json:"decay"`
	Score         float64 `json:"-"`
}

// scoreHot follows a query named candidates. Its parameters start at $11.
const scoreHot = `SELECT published_ms, id, view_term, like_term, comment_term, collect_term, complete_term, decay, score FROM (
		SELECT published_ms, id,
			$1::float8 * (coalesce(views, 0) + coalesce((base_counts->'views')::float8, 0)) view_term,
			$2::float8 * (coalesce(ranked_likes, 0) + coalesce((base_counts->'likes')::float8, 0)) like_term,
			$3::float8 * (coalesce(ranked_comments, 0) + coalesce((base_counts->'comments')::float8, 0)) comment_term,
			$4::float8 * (coalesce(collects, 0) + coalesce((base_counts->'collects')::float8, 0)) collect_term,
			$5::float8 * coalesce(completes, 0) complete_term,
			power(greatest(0, $8::bigint - published_ms)::float8 / 3600000 + $6::float8, $7::float8) decay
		FROM candidates LEFT JOIN LATERAL (SELECT * FROM post_counts WHERE post_id = id LIMIT 1) c ON true
		WHERE post_id IS NOT NULL OR base_counts IS NOT NULL) terms,
	LATERAL (SELECT (view_term + like_term + comment_term + collect_term + complete_term) / decay score) total
	WHERE score > 0 ORDER BY score DESC, published_ms DESC, id DESC LIMIT $10`

// Hottest scores the listed posts of the formula's window that have all the topics, and returns the best that score at all.
func (s *Store) Hottest(ctx context.Context, formula HotFormula, topics []string, now feed.Time, limit int) ([]HotPost, error) {
	if len(topics) == 0 {
		return s.scoreHot(ctx, formula, now, limit, "SELECT id, published_ms, base_counts FROM posts WHERE listed AND published_ms >= $9")
	}
	return s.scoreHot(ctx, formula, now, limit, `SELECT post_id id, published_ms, (SELECT base_counts FROM posts WHERE id = post_id) base_counts
		FROM post_topics t WHERE topic = $11 AND published_ms >= $9 AND NOT EXISTS (
			SELECT FROM unnest($12::text[]) other WHERE NOT EXISTS (
				SELECT FROM post_topics o WHERE (o.topic, o.published_ms, o.post_id) = (other, t.published_ms, t.post_id)))`,
		topics[0], topics[1:])
}

// HotScore scores one post. It is zero outside the window.
func (s *Store) HotScore(ctx context.Context, formula HotFormula, postID string, now feed.Time) (HotPost, error) {
	scored, err := s.scoreHot(ctx, formula, now, 1, "SELECT id, published_ms, base_counts FROM posts WHERE id = $11 AND published_ms + 0 >= $9::bigint", postID)
	if len(scored) == 0 {
		return HotPost{}, err
	}
	return scored[0], err
}

func (s *Store) scoreHot(ctx context.Context, f HotFormula, now feed.Time, limit int, candidates string, more ...any) (scored []HotPost, err error) {
	since := now - feed.Time(f.WindowHours*float64(feed.Hour))
	args := append([]any{f.View, f.Like, f.Comment, f.Collect, f.Complete, f.DecayBase, f.DecayExponent, int64(now), int64(since), limit}, more...)
	var p HotPost
	err = s.eachRow(ctx, "WITH candidates AS ("+candidates+") "+scoreHot, args,
		[]any{(*int64)(&p.At), &p.ID, &p.Views, &p.Likes, &p.Comments, &p.Collects, &p.Completes, &p.Decay, &p.Score},
		func() error { scored = append(scored, p); return nil })
	return scored, err
}
