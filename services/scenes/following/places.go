package following

import (
	"context"
	"errors"
	"slices"
	"strconv"
	"strings"

	"twinfeed/control/cache"
	"twinfeed/feed"
	"twinfeed/services/serving/visibility"
)

func onDay(entries []feed.Position, original *cache.Post, day int64) []feed.Position {
	return slices.DeleteFunc(slices.Clone(entries), func(entry feed.Position) bool { return dayOf(original, entry.At) != day })
}

// entriesOf lists the entries of the viewer's Following feed for a post, or for the post that it reposts.
func (s *Service) entriesOf(ctx context.Context, v *visibility.View, postID string) (original *cache.Post, entries []feed.Position, err error) {
	loaded, err := v.Load(ctx, postID)
	if err != nil || loaded[0].Shown().Post == nil {
		return nil, nil, err
	}
	original = loaded[0].Shown().Post
	all, err := s.entriesFor(ctx, v, []group{{original, anyDay}})
	if err != nil {
		return nil, nil, err
	}
	return original, all[0], nil
}

// placeOfItem finds where a Following item stands. One that the viewer may not access is not found, like one that does not exist.
func (s *Service) placeOfItem(ctx context.Context, v *visibility.View, item string) (feed.Position, error) {
	place, err := s.place(ctx, v, item, 0)
	if cut := strings.LastIndex(item, daySuffix); errors.Is(err, feed.ErrNotFound) && cut > 0 {
		day, _ := strconv.ParseInt(item[cut+len(daySuffix):], 10, 64) // Anything else is day 0.
		return s.place(ctx, v, item[:cut], day)
	}
	return place, err
}

func (s *Service) place(ctx context.Context, v *visibility.View, postID string, day int64) (feed.Position, error) {
	original, entries, err := s.entriesOf(ctx, v, postID)
	if err != nil {
		return feed.Position{}, err
	}
	ids := []string{postID}
	for _, entry := range entries {
		ids = append(ids, entry.ID)
	}
	loaded, err := v.Load(ctx, ids...)
	if err != nil {
		return feed.Position{}, err
	}
	if !v.MayAccess(loaded[0]) || !v.MayAccess(loaded[0].Shown()) {
		return feed.Position{}, feed.ErrNotFound
	}
	var days []int64
	for i, entry := range entries {
		if v.MayAccess(loaded[i+1]) {
			days = append(days, dayOf(original, entry.At))
		}
	}
	switch {
	case slices.Contains(days, day):
		return onDay(entries, original, day)[0], nil
	case len(days) > 0:
		return onDay(entries, original, days[0])[0], nil
	case v.Relations.Follows.Ever(original.AuthorHash):
		return original.Position(), nil
	default:
		return feed.Position{}, feed.ErrNotFound
	}
}
