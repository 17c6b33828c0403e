package cache

import (
	"context"
	"encoding/json/jsontext"
)

// WithLargeMedia reads the media of a post that has LargeMedia. They are never cached, and use must not keep them.
func (c *Cache) WithLargeMedia(ctx context.Context, post *Post, use func(jsontext.Value) error) error {
	return c.store.Facts.WithLargeMedia(ctx, &post.Post, use)
}
