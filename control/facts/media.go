package facts

import (
	"context"
	"encoding/json/jsontext"

	"twinfeed/feed"
)

// mediaReaders is how many posts' large media are in memory at once. Each takes up to about 20 MiB while it is decoded.
const mediaReaders = 3

// WithLargeMedia reads the media that a post's outline leaves out. They count as in memory until use returns.
func (s *Store) WithLargeMedia(ctx context.Context, post *feed.Post, use func(jsontext.Value) error) error {
	if err := s.mediaReads.Acquire(ctx, 1); err != nil {
		return feed.ErrOverloaded
	}
	defer s.mediaReads.Release(1)
	stored, err := s.db.Queries.PostFields(ctx, post.ID)
	if err != nil {
		return err
	}
	media, err := post.LargeMedia.From(stored)
	if err != nil {
		return err
	}
	return use(media)
}
