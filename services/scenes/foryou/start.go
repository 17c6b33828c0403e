package foryou

import (
	"context"
	"slices"
	"strconv"
	"time"

	"twinfeed/feed"
	"twinfeed/readmodels/seen"
	"twinfeed/readmodels/versions"
	"twinfeed/services/serving/paging"
)

const (
	// staleAges is how many times older than forYou.maxAgeSeconds a pool must be for a reader to wait for a new one.
	staleAges = 4
	// retryDegraded is how soon a pool that lacks a recall source is built again.
	retryDegraded = 30 * feed.Second
	// buildWait is how long a page waits for a build that it can do without.
	buildWait         = 900 * time.Millisecond
	firstBuildsAtOnce = 16
)

// start chooses the pool of a first page.
func (s *Service) start(ctx context.Context, r *paging.Request, page *paging.Page) (c cursor, pool *versions.Version, err error) {
	c.started = r.Fenced.Stamp
	if r.DryRun {
		pool, err = s.derive(ctx, r, "", func() (feed.Version, error) { return s.composeRoot(ctx, r, plan{}) })
		c.builtAt = r.Now
		return c, pool, err
	}
	c.feedback, c.activity = uint32(pastOf(r.View).FeedbackRevision), uint32(pastOf(r.View).Revision)
	if pool, err = s.root(ctx, r, &c, page); err != nil {
		return c, nil, err
	}
	c.version, c.builtAt = pool.ID, pool.BuiltAt
	root := pool
	if hasOwnPools(r) {
		pool, err = s.filtered(ctx, r, root)
	}
	if err == nil && r.Refresh {
		pool, err = s.refresh(ctx, r, root, pool, page)
	}
	return c, pool, err
}

// root returns the viewer's active pool, a new one if they should not be served that, or else the shared one.
// It notes in the cursor if the pool knows less of the viewer than there is to know.
func (s *Service) root(ctx context.Context, r *paging.Request, c *cursor, page *paging.Page) (*versions.Version, error) {
	if r.Viewer == "" || r.Relations.Deleted {
		pool, err := s.shared(ctx, r)
		return pool, page.Excuse(err)
	}
	pointer, pool, err := s.active(ctx, r.Viewer)
	if err != nil {
		return nil, err
	}
	if pool == nil && !coldStart(r) && !r.Refresh {
		return s.firstPool(ctx, r, c, page)
	}
	basis, age, maxAge := basisOf(r.View), r.Now-pointer.BuiltAt, feed.Time(r.Tuned.ForYou.MaxAgeSeconds)*feed.Second
	switch {
	case pool == nil, !sameSettings(basis, pointer.Basis), age > staleAges*maxAge, r.Refresh && basis != pointer.Basis:
		built, err := s.buildFor(ctx, r)
		if store, failed := versions.Failure(err); failed && pool != nil {
			page.Degrade(string(store))
			c.feedback = uint32(pointer.Basis)
			return pool, nil
		}
		if r.Refresh {
			page.Refresh = paging.NewVersion
		}
		return built, page.Excuse(err)
	case basis != pointer.Basis:
		c.feedback = uint32(pointer.Basis)
		_, err = s.requestRebuild(ctx, r, "feedback", pointer.BuiltAt)
	case age > maxAge, len(pool.Degraded) > 0 && age > retryDegraded:
		_, err = s.requestRebuild(ctx, r, "age", pointer.BuiltAt)
	}
	return pool, page.Excuse(err)
}

// firstPool builds one for a viewer who has a history. If that fails or runs late, the shared pool serves, and a worker takes over.
func (s *Service) firstPool(ctx context.Context, r *paging.Request, c *cursor, page *paging.Page) (*versions.Version, error) {
	if !r.Passive() {
		s.Metrics.MissingPointer(feed.ForYou)
	}
	pool, err := s.buildInTime(ctx, r)
	if page.Excuse(err) == nil && pool != nil {
		return pool, nil
	}
	if _, err := s.requestRebuild(ctx, r, "missing", 0); page.Excuse(err) != nil {
		return nil, err
	}
	c.fallback = true
	pool, err = s.shared(ctx, r)
	return pool, page.Excuse(err)
}

func (s *Service) buildInTime(ctx context.Context, r *paging.Request) (*versions.Version, error) {
	ctx, cancel := context.WithTimeout(ctx, buildWait)
	defer cancel()
	done, err := s.firstBuilds.Take(ctx, r.Viewer)
	if err != nil {
		return nil, err
	}
	defer done()
	// Another request of theirs may have built it meanwhile.
	if _, pool, err := s.active(ctx, r.Viewer); pool != nil || err != nil {
		return pool, err
	}
	return s.buildFor(ctx, r)
}

// refresh returns the part of the pool that was not served yet, and says what became of the refresh.
func (s *Service) refresh(ctx context.Context, r *paging.Request, root, pool *versions.Version, page *paging.Page) (*versions.Version, error) {
	served, err := s.Seen.Served(ctx, r.Viewer, r.Now)
	if err != nil {
		page.Degrade(string(seen.Culprit(err)))
	}
	newer := r.OnScreen != root.ID
	if r.OnScreen == "" {
		newer = err == nil && r.Viewer != "" && !served.Has(feed.Fingerprint(root.ID))
	}
	if newer {
		page.Refresh = paging.NewVersion
	}
	if page.Refresh != paging.NewVersion {
		queued, err := s.requestRebuild(ctx, r, "refresh", root.BuiltAt)
		err = page.Excuse(err)
		if err != nil {
			return nil, err
		}
		if queued {
			page.Refresh = paging.RebuildQueued
		}
	}
	if !slices.ContainsFunc(pool.Members(), served.Has) {
		return pool, nil
	}
	id := feed.DerivedID(poolPrefix, pool.ID, "refresh", r.Viewer, strconv.FormatInt(int64(r.Fenced.Stamp), 36))
	// Served is not seen: the pools after this one bring those posts back.
	unserved := plan{excluded: served, atLeast: r.Limit + 1}
	// Of a new pool, what was served lies all over, and taking it out would upset the floors. So that is ranked again.
	if page.Refresh != paging.NewVersion {
		unserved.kept = pool.Candidates.AppendRange(nil, 0, pool.Candidates.Len())
	}
	window, err := s.composeRoot(ctx, r, unserved)
	if err != nil {
		return nil, err
	}
	window.ID = id
	pool, err = s.Versions.Put(ctx, window, versions.Grace)
	return pool, page.Excuse(err)
}
