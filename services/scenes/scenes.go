// Package scenes lists the scenes. Each lives in a package below this one.
package scenes

import (
	"slices"

	"twinfeed/control"
	"twinfeed/control/cache"
	"twinfeed/feed"
	"twinfeed/readmodels/seen"
	"twinfeed/readmodels/versions"
	"twinfeed/services/operate/tuning"
	"twinfeed/services/ranking/learning"
	"twinfeed/services/scenes/following"
	"twinfeed/services/scenes/foryou"
	"twinfeed/services/scenes/history"
	"twinfeed/services/scenes/hot"
	"twinfeed/services/scenes/latest"
	"twinfeed/services/scenes/notifications"
	"twinfeed/services/scenes/people"
	"twinfeed/services/scenes/rank"
	"twinfeed/services/scenes/similar"
	"twinfeed/services/scenes/threads"
	"twinfeed/services/scenes/trending"
	"twinfeed/services/serving/cursors"
	"twinfeed/services/serving/indexed"
	"twinfeed/services/serving/scene"
	"twinfeed/services/serving/timelines"
	"twinfeed/telemetry"
)

// Parts are what scenes are made from. Each takes only what it needs.
type Parts struct {
	Store    *control.Store
	Cache    *cache.Cache
	Versions *versions.Store
	Seen     *seen.Store
	Keys     *cache.Value[cursors.Keys]
	Tuning   *tuning.Service
	Reader   *scene.Reader
	Ranker   *learning.Service
	Clock    feed.Clock
	Metrics  *telemetry.Metrics
}

// Scenes is the list, with the two services that workers call too.
type Scenes struct {
	scene.Set
	ForYou *foryou.Service
	Hot    *hot.Service
}

// New builds them all.
func New(p Parts) (s Scenes, err error) {
	merged, indexes := timelines.New(p.Store.Facts, p.Cache), indexed.New(p.Store.Lists, p.Cache)
	newest := latest.New(p.Store.Facts, p.Cache, merged)
	s.Hot = hot.New(p.Store.Counts, p.Cache, p.Versions, newest, p.Tuning, p.Clock, p.Metrics)
	s.ForYou = foryou.New(foryou.Parts{
		Jobs: p.Store.Jobs, Events: p.Store.Events, Cache: p.Cache, Versions: p.Versions, Seen: p.Seen,
		Reader: p.Reader, Latest: newest, Ranker: p.Ranker, Metrics: p.Metrics,
	})
	follows := following.New(following.Parts{
		Facts: p.Store.Facts, Counts: p.Store.Counts, Cache: p.Cache, Timelines: merged, Versions: p.Versions, Seen: p.Seen,
		Keys: p.Keys, Metrics: p.Metrics,
	})
	s.Set, err = scene.NewSet(slices.Concat(
		[]*scene.Scene{
			follows.Scene(), s.ForYou.Scene(), s.Hot.Scene(), newest.Scene(), follows.ListScene(),
			history.Scene(p.Store.Events), history.Likes(indexes), history.Collects(indexes),
			notifications.New(notifications.Parts{Inbox: p.Store.Inbox, Facts: p.Store.Facts, Cache: p.Cache}).Scene(),
			rank.Scene(p.Ranker), similar.Scene(p.Ranker, p.Cache),
			trending.Scene(trending.Parts{Finder: p.Ranker, Cache: p.Cache, Views: p.Reader.Views}),
		},
		threads.New(threads.Parts{Replies: p.Store.Lists, Counts: p.Store.Counts, Cache: p.Cache, Lists: indexes, Versions: p.Versions}).Scenes(),
		people.New(people.Parts{
			Counts: p.Store.Counts, Follows: p.Store.Lists, Ranker: p.Ranker, Views: p.Reader.Views, Cache: p.Cache, Lists: indexes,
		}).Scenes(),
	)...)
	for _, each := range s.Set {
		p.Metrics.ExpectScene(each.Name)
	}
	return s, err
}
