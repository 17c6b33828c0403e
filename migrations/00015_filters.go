package migrations

import (
	"context"
	"database/sql"
	_ "embed"
	"errors"

	"twinfeed/feed"
)

//go:embed parts/00015_filters.sql
var addFilterColumns string

// indexFilters files the stored posts under their languages, and gives them their community's column and their outline.
// It decodes them here, since Postgres cannot look into JSON that has \u0000 anywhere.
func indexFilters(ctx context.Context, tx *sql.Tx) error {
	if _, err := tx.ExecContext(ctx, addFilterColumns); err != nil {
		return err
	}
	for after := ""; ; {
		part, err := readFilters(ctx, tx, after)
		if err != nil || part.last == "" {
			return err
		}
		if err := part.store(ctx, tx); err != nil {
			return err
		}
		after = part.last
	}
}

// filterRows is what a stretch of posts needs: rows of post_topics, and changes to posts.
type filterRows struct {
	last string
	topicRows
	changed, communities, outlines []string
}

func readFilters(ctx context.Context, tx *sql.Tx, after string) (part filterRows, err error) {
	rows, err := tx.QueryContext(ctx, "SELECT id, deleted, fields::text FROM posts WHERE id > $1 ORDER BY id LIMIT 2000", after)
	if err != nil {
		return part, err
	}
	defer rows.Close()
	for rows.Next() {
		var deleted bool
		var fields []byte
		scanErr := rows.Scan(&part.last, &deleted, &fields)
		post, err := feed.DecodePost(part.last, deleted, fields)
		if err = errors.Join(scanErr, err); err != nil {
			return part, err
		}
		part.add(post, feed.Outline(fields))
	}
	return part, rows.Err()
}

func (r *filterRows) add(post *feed.Post, outline []byte) {
	r.file(post, post.LanguageTopics())
	if post.CommunityID != "" || outline != nil {
		r.changed = append(r.changed, post.ID)
		r.communities = append(r.communities, post.CommunityID)
		r.outlines = append(r.outlines, string(outline))
	}
}

func (r *filterRows) store(ctx context.Context, tx *sql.Tx) error {
	if err := r.insert(ctx, tx); err != nil {
		return err
	}
	_, err := tx.ExecContext(ctx, `UPDATE posts SET community_id = nullif(c.community, ''), outline = nullif(c.outline, '')::json
		FROM unnest($1::text[], $2::text[], $3::text[]) c(post, community, outline) WHERE id = c.post AND id = ANY ($1)`,
		r.changed, r.communities, r.outlines)
	return err
}
