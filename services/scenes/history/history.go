// Package history has the scenes of what a viewer did: viewed or played, liked, and collected.
package history

import (
	"context"

	"twinfeed/control/lists"
	"twinfeed/feed"
	"twinfeed/services/serving/indexed"
	"twinfeed/services/serving/paging"
	"twinfeed/services/serving/scene"
	"twinfeed/services/serving/visibility"
)

// Store lists what a user viewed, last viewed first.
type Store interface {
	Viewed(ctx context.Context, userID string, below feed.Position, limit int) ([]feed.Position, error)
}

// Scene describes the history.
func Scene(store Store) *scene.Scene {
	return &scene.Scene{
		Name: feed.History, Path: "/api/history",
		Policy: visibility.Policy{AccessOnly: true},
		Page: func(ctx context.Context, r *paging.Request, page *paging.Page) error {
			read := func(ctx context.Context, below feed.Position, n int) ([]feed.Position, error) {
				return store.Viewed(ctx, r.Viewer, below, n)
			}
			return paging.FillByTime(ctx, r, page, feed.Top, func(after feed.Position) (*paging.Keyset, error) {
				return &paging.Keyset{After: after, Reason: feed.ReasonHistory, Read: read}, nil
			})
		},
	}
}

// Likes describes the viewer's likes.
func Likes(l *indexed.Lists) *scene.Scene { return reactions(feed.Likes, lists.Likes, l) }

// Collects describes what the viewer collected.
func Collects(l *indexed.Lists) *scene.Scene { return reactions(feed.Collects, lists.Collects, l) }

func reactions(name feed.Scene, index *lists.Index, l *indexed.Lists) *scene.Scene {
	return &scene.Scene{
		Name: name, Path: "/api/feed/" + string(name),
		Policy: visibility.Policy{AccessOnly: true, Prefetch: func(viewer string) { l.Prefetch(index, viewer) }},
		Page: func(ctx context.Context, r *paging.Request, page *paging.Page) error {
			return l.Fill(ctx, r, page, index, r.Viewer, feed.ReasonHistory)
		},
	}
}
