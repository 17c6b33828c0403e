package visibility

import (
	"context"
	"encoding/json/jsontext"
	"encoding/json/v2"
	"fmt"

	"twinfeed/control/cache"
	"twinfeed/feed"
)

// loadLargeMedia looks for the viewer's muted words in the descriptions that are not cached with their posts.
func (v *View) loadLargeMedia(ctx context.Context, facts []*Facts) error {
	if v.Relations.MutedWords.Empty() {
		return nil
	}
	for _, f := range facts {
		if f.Post == nil || f.Post.LargeMedia == nil {
			continue
		}
		// Noted, so that a request which runs out of time leaves less for the next.
		key := fmt.Sprint(v.Viewer, "\x00", f.Post.ID, "\x00", f.Post.LargeMedia.Fingerprint)
		if v.service.cleanMedia.Get(key, v.Relations) {
			continue
		}
		err := v.service.cache.WithLargeMedia(ctx, f.Post, func(stored jsontext.Value) error {
			var media []feed.Media
			if err := json.Unmarshal(stored, &media); err != nil {
				return err
			}
			tokens := cache.Tokenize(nil, media)
			f.mutedInMedia = v.Relations.MutedWords.Match(tokens, v.holds)
			// A mute that does not hold here may hold in another scene.
			if !v.Relations.MutedWords.Match(tokens, func(feed.Mute) bool { return true }) {
				v.service.cleanMedia.Set(key, v.Relations, true)
			}
			return nil
		})
		if err != nil {
			return err
		}
	}
	return nil
}
