// Package viewers describes a request's viewer to ranking.
package viewers

import (
	"strings"

	"twinfeed/control/cache"
	"twinfeed/feed"
	"twinfeed/services/ranking"
	"twinfeed/services/serving/visibility"
)

// Describe gives what the viewer has said of themselves. The result outlives the view.
func Describe(v *visibility.View) ranking.Viewer {
	id, relations := v.Viewer, v.Relations
	viewer := Stranger(v)
	viewer.ID, viewer.Interests, viewer.Region = id, relations.Settings.Interests, relations.Settings.Region
	viewer.Communities = relations.Targets(feed.KindMember)
	viewer.IsFollowed = func(author string) bool { return author != id && relations.Follows.Hashes.Has(cache.Hash(author)) }
	return viewer
}

// Stranger gives only what narrows the posts, for a result that viewers share.
func Stranger(v *visibility.View) ranking.Viewer {
	return ranking.Viewer{Languages: v.Languages(), HiddenLabels: v.HiddenLabels()}
}

// StrangerKey is the same for the views that have the same Stranger and the same filter.
func StrangerKey(v *visibility.View) string {
	return v.Filter.Key() + "\x1f" + strings.Join(v.Languages(), "\x00") + "\x1f" + strings.Join(v.HiddenLabels(), "\x00")
}

// DailySalt makes a viewer's samples change daily, and be the same in every process.
func DailySalt(v *visibility.View) uint64 {
	return feed.Fingerprint(v.Viewer + v.Now.StartOfDay().Compact())
}
