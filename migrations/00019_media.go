package migrations

import (
	"context"
	"database/sql"
	"errors"
	"strings"

	"twinfeed/feed"
)

// indexMedia notes the types of the stored posts' media, in their rows, their outlines and their topics.
func indexMedia(ctx context.Context, tx *sql.Tx) error {
	for after := ""; ; {
		part, err := readMedia(ctx, tx, after)
		if err != nil || len(part.posts) == 0 {
			return err
		}
		if err := part.store(ctx, tx); err != nil {
			return err
		}
		after = part.posts[len(part.posts)-1]
	}
}

type mediaRows struct {
	topicRows
	posts, types, outlines []string
}

func readMedia(ctx context.Context, tx *sql.Tx, after string) (part mediaRows, err error) {
	rows, err := tx.QueryContext(ctx, `SELECT id, fields::text FROM posts WHERE id > $1 AND fields::text LIKE '%"media"%' ORDER BY id LIMIT 200`, after)
	if err != nil {
		return part, err
	}
	defer rows.Close()
	for rows.Next() {
		var id string
		var fields []byte
		scanErr := rows.Scan(&id, &fields)
		post, err := feed.DecodePost(id, false, fields)
		if err = errors.Join(scanErr, err); err != nil {
			return part, err
		}
		part.posts = append(part.posts, id)
		part.types = append(part.types, strings.Join(post.MediaTypes, "\x1f"))
		part.outlines = append(part.outlines, string(feed.Outline(fields)))
		if post.Listed() {
			part.file(post, post.MediaTopics())
		}
	}
	return part, rows.Err()
}

func (r *mediaRows) store(ctx context.Context, tx *sql.Tx) error {
	if err := r.insert(ctx, tx); err != nil {
		return err
	}
	_, err := tx.ExecContext(ctx, `UPDATE posts SET media_types = nullif(c.types, ''), outline = nullif(c.outline, '')::json
		FROM unnest($1::text[], $2::text[], $3::text[]) c(post, types, outline) WHERE id = c.post AND id = ANY ($1)`,
		r.posts, r.types, r.outlines)
	return err
}
