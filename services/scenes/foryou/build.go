package foryou

import (
	"context"
	"strings"
	"time"

	"twinfeed/feed"
	"twinfeed/internal/rescue"
	"twinfeed/readmodels/versions"
	"twinfeed/services/serving/paging"
	"twinfeed/services/serving/visibility"
)

const poolPrefix = "fp_"

// basisOf packs what a pool was built from: the viewer's settings, and how much feedback they had given.
func basisOf(view *visibility.View) int64 {
	return int64(view.Relations.SettingsSum)<<32 | int64(uint32(pastOf(view).FeedbackRevision))
}

func sameSettings(a, b int64) bool { return a>>32 == b>>32 }

// Rebuild builds, validates and stores a pool for the viewer, then makes it active. The empty viewer has the pool
// that guests and fallbacks share. If anything fails, the active pool stays as it is.
//
// It reports false if another build switched first.
func (s *Service) Rebuild(ctx context.Context, viewer string, fenced feed.Moment) (pool *versions.Version, won bool, err error) {
	defer func(start time.Time) { s.Metrics.Build(feed.ForYou, time.Since(start), err) }(time.Now())
	pointer, err := s.Cache.Pointer(ctx, feed.ForYou, viewer)
	if err != nil {
		return nil, false, err
	}
	r, err := s.Reader.OpenAt(ctx, s.scene.Subject(viewer, feed.Filter{}, fenced))
	if err != nil {
		return nil, false, err
	}
	defer r.Close()
	if r.Relations.Deleted {
		return nil, false, feed.ErrUserDeleted
	}
	composed, err := s.composeRoot(ctx, r, plan{})
	if err != nil {
		return nil, false, err
	}
	composed.ID = feed.NewID(poolPrefix)
	if pool, err = s.Versions.Put(ctx, composed, versions.Grace); err != nil {
		return pool, false, err
	}
	won, err = s.Cache.Switch(ctx, pointer, &pool.Version, basisOf(r.View))
	return pool, won, err
}

// buildFor builds the pool that a request waits for. An onlooker's does not become the viewer's.
func (s *Service) buildFor(ctx context.Context, r *paging.Request) (*versions.Version, error) {
	if r.Passive() {
		return s.derive(ctx, r, feed.NewID(poolPrefix), func() (feed.Version, error) { return s.composeRoot(ctx, r, plan{}) })
	}
	pool, _, err := s.Rebuild(ctx, r.Viewer, r.Fenced)
	return pool, err
}

// filtered returns the pool for the request's filter. Nothing is stored for one that no post can match.
func (s *Service) filtered(ctx context.Context, r *paging.Request, root *versions.Version) (*versions.Version, error) {
	if unknown, err := s.Latest.Unknown(ctx, &r.Filter); unknown || err != nil {
		return versions.Wrap(feed.Version{Complete: true}), err
	}
	id := feed.DerivedID(poolPrefix, root.ID, filterKey(r))
	return s.derive(ctx, r, id, func() (feed.Version, error) { return s.composeRoot(ctx, r, plan{}) })
}

// RebuildNow is Rebuild for a caller who needs the pool to be active: the build that won may have read older facts.
func (s *Service) RebuildNow(ctx context.Context, viewer string, fenced feed.Moment) (version string, err error) {
	for {
		pool, won, err := s.Rebuild(ctx, viewer, fenced)
		if err != nil {
			return "", err
		}
		if won {
			return pool.ID, nil
		}
	}
}

// requestRebuild leaves a durable command for a worker, at most once in each debounce period. It reports whether it did.
func (s *Service) requestRebuild(ctx context.Context, r *paging.Request, cause string, builtAt feed.Time) (bool, error) {
	if r.Passive() || r.Viewer == "" {
		return false, nil
	}
	debounce := feed.Time(r.Tuned.ForYou.DebounceSeconds) * feed.Second
	last, asked := s.requested.Get(r.Viewer)
	debounced := asked && last >= builtAt && r.Now-last < debounce
	s.Metrics.RebuildRequest(cause, debounced)
	if debounced {
		return false, nil
	}
	if err := s.Jobs.RequestRebuild(ctx, r.Viewer, max(0, builtAt+debounce-r.Now).Duration()); err != nil {
		return false, err
	}
	s.requested.Set(strings.Clone(r.Viewer), r.Now)
	return true, nil
}

// shared returns the pool of public posts. It is made on demand, so it is there whenever the stores are.
func (s *Service) shared(ctx context.Context, r *paging.Request) (*versions.Version, error) {
	const maxAge = feed.Minute
	_, pool, err := s.active(ctx, "")
	if err != nil || pool != nil && r.Now-pool.BuiltAt < maxAge {
		return pool, err
	}
	fenced := r.Fenced
	built := s.sharedBuilds.DoChan("", func() (any, error) {
		ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), 10*time.Second)
		defer cancel()
		return rescue.Value(func() (*versions.Version, error) {
			pool, _, err := s.Rebuild(ctx, "", fenced)
			return pool, err
		})
	})
	if pool != nil && r.Now-pool.BuiltAt < feed.Time(r.Tuned.ForYou.MaxAgeSeconds)*feed.Second {
		return pool, nil
	}
	select {
	case result := <-built:
		return result.Val.(*versions.Version), result.Err
	case <-ctx.Done():
		return nil, feed.ErrOverloaded
	}
}

// active returns the viewer's pointer and its pool, which is nil if either is missing.
func (s *Service) active(ctx context.Context, viewer string) (feed.Pointer, *versions.Version, error) {
	pointer, err := s.Cache.Pointer(ctx, feed.ForYou, viewer)
	if err != nil || pointer.Serial == 0 {
		return pointer, nil, err
	}
	pool, err := s.Versions.Get(ctx, viewer, pointer.VersionID)
	return pointer, pool, err
}
