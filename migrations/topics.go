package migrations

import (
	"context"
	"database/sql"

	"twinfeed/feed"
)

// topicRows are rows to add to post_topics.
type topicRows struct {
	topics, topicPosts []string
	times              []int64
}

func (r *topicRows) file(post *feed.Post, topics []string) {
	for _, topic := range topics {
		r.topics = append(r.topics, topic)
		r.times = append(r.times, int64(post.PublishedAt))
		r.topicPosts = append(r.topicPosts, post.ID)
	}
}

func (r *topicRows) insert(ctx context.Context, tx *sql.Tx) error {
	_, err := tx.ExecContext(ctx, `INSERT INTO post_topics (topic, published_ms, post_id)
		SELECT unnest($1::text[]), unnest($2::bigint[]), unnest($3::text[]) ON CONFLICT DO NOTHING`, r.topics, r.times, r.topicPosts)
	return err
}
