// Package inspect tells an operator what is held about one viewer, and which posts were reported.
package inspect

import (
	"context"

	"twinfeed/control/cache"
	"twinfeed/control/counts"
	"twinfeed/control/history"
	"twinfeed/feed"
	"twinfeed/readmodels/versions"
	"twinfeed/services/ranking/learning"
	"twinfeed/services/serving/scene"
)

// Service gathers overviews.
type Service struct {
	Cache    *cache.Cache
	Versions *versions.Store
	Learning *learning.Service
	Reader   *scene.Reader
	Counts   interface {
		Reports(ctx context.Context, after counts.Report, limit int) ([]counts.Report, error)
	}
	Training interface {
		TrainingRuns(ctx context.Context) ([]history.TrainingRun, error)
	}
}

// Overview is one viewer's state.
type Overview struct {
	ID      string `json:"id"`
	Name    string `json:"name"`
	Known   bool   `json:"known"`
	Deleted bool   `json:"deleted"`
	Variant string `json:"variant,omitzero"`
	Follows int    `json:"follows"`
	// Blocks counts both directions.
	Blocks       int              `json:"blocks"`
	Mutes        int              `json:"mutes"`
	Communities  int              `json:"communities"`
	EventBatches int64            `json:"eventBatches"`
	Settings     feed.Settings    `json:"settings"`
	Versions     []Version        `json:"versions"`
	Profile      learning.Profile `json:"profile"`
}

// Version describes an active version.
type Version struct {
	Scene       feed.Scene `json:"scene"`
	FeedVersion string     `json:"feedVersion"`
	GeneratedAt feed.Time  `json:"generatedAt"`
	Builds      int64      `json:"builds"`
	// Stored is false when the pointer names a version that MongoDB has lost.
	Stored     bool     `json:"stored"`
	Candidates int      `json:"candidates"`
	Degraded   []string `json:"degraded"`
}

// Viewer describes a viewer.
func (s Service) Viewer(ctx context.Context, id string) (*Overview, error) {
	r, err := s.Reader.Open(ctx, scene.Cards, id, feed.Filter{})
	if err != nil {
		return nil, err
	}
	defer r.Close()
	activity, err := s.Cache.Activity.Get(ctx, id)
	if err != nil {
		return nil, err
	}
	user, err := s.Cache.Users.Get(ctx, r.Viewer)
	if err != nil {
		return nil, err
	}
	o := &Overview{
		ID: r.Viewer, Name: user.Name, Known: user.Written, Deleted: user.Deleted, Variant: r.Tuned.Variant,
		Follows: len(r.Relations.Follows.Hashes) - 1, Blocks: len(r.Relations.Blocked), Mutes: len(r.Relations.Mutes),
		Communities: len(r.Relations.Targets(feed.KindMember)), EventBatches: activity.Revision, Settings: r.Relations.Settings,
	}
	for _, scene := range []feed.Scene{feed.Following, feed.ForYou} {
		pointer, err := s.Cache.Pointer(ctx, scene, r.Viewer)
		if err != nil {
			return nil, err
		}
		if pointer.Serial == 0 {
			continue
		}
		stored, err := s.Versions.Get(ctx, r.Viewer, pointer.VersionID)
		if err != nil {
			return nil, err
		}
		v := Version{Scene: scene, FeedVersion: pointer.VersionID, GeneratedAt: pointer.BuiltAt, Builds: pointer.Serial, Stored: stored != nil}
		if stored != nil {
			v.Candidates, v.Degraded = stored.Candidates.Len(), stored.Degraded
		}
		o.Versions = append(o.Versions, v)
	}
	o.Profile, err = s.Learning.Profile(ctx, r.Viewer)
	return o, err
}
