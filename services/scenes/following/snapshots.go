package following

import (
	"context"
	"time"

	"twinfeed/control/cache"
	"twinfeed/control/facts"
	"twinfeed/feed"
	"twinfeed/internal/rescue"
	"twinfeed/readmodels/versions"
	"twinfeed/services/serving/paging"
	"twinfeed/services/serving/timelines"
)

const (
	// snapshotLife is how long a superseded snapshot is kept. No cursor needs it.
	snapshotLife = 2 * feed.Minute
	// snapshotPatience is how long a page waits for a snapshot that only spares it a query.
	snapshotPatience = 200 * time.Millisecond
)

// resume serves a later page on a gateway that could merge the viewer's head only by asking Postgres for every timeline.
// The scroll's snapshot has the same entries.
func (s *Service) resume(ctx context.Context, r *paging.Request, c cursor, page *paging.Page) error {
	if err := s.describe(ctx, r, nil, c, page); err != nil {
		return err
	}
	if !c.withinHead || !isPlain(r.View) {
		return s.fillDownward(ctx, r, timelines.Top{}, c, page)
	}
	brief, cancel := context.WithTimeout(ctx, snapshotPatience)
	defer cancel()
	snapshot, err := s.Versions.Get(brief, r.Viewer, c.version)
	if snapshot != nil {
		return s.fillDownward(ctx, r, topOf(snapshot), c, page)
	}
	if err := doWithoutSnapshot(page, err); err != nil {
		return err
	}
	return s.fillDownward(ctx, r, timelines.Top{}, c, page)
}

func topOf(snapshot *versions.Version) timelines.Top {
	return timelines.Top{Entries: snapshot.Candidates, Complete: snapshot.Complete}
}

// doWithoutSnapshot passes over a failure to read or store one, since the page is whole without it.
func doWithoutSnapshot(page *paging.Page, err error) error {
	store, failed := versions.Failure(err)
	if !failed {
		return err
	}
	page.Degrade(string(store))
	return nil
}

// stillGood gives the top of the active snapshot, unless starting there would hide a late post or one of the viewer's own.
func (s *Service) stillGood(ctx context.Context, r *paging.Request, pointer feed.Pointer, head *mergedTop) (top feed.Position, good bool, err error) {
	active, err := s.Versions.Get(ctx, r.Viewer, pointer.VersionID)
	if active == nil || !covers(active.Candidates, head.Entries) {
		return top, false, err
	}
	top = topOf(active).First()
	own, err := s.Timelines.Merge(ctx, timelines.Routes{Authors: cache.Named([]string{r.Viewer})}, facts.Span{Upper: feed.Top, Lower: top, Limit: 1})
	return top, len(own) == 0 && err == nil, err
}

// covers reports whether all that the head has beyond the snapshot lies above it. A post that arrived late with an
// earlier time lies inside, where no newCount would tell of it.
func covers(snapshot, head feed.List) bool {
	if snapshot.Len() == 0 {
		return false
	}
	next := 0
	for i := head.Below(snapshot.Position(0).JustAbove()); i < head.Len(); i++ {
		entry := head.Position(i)
		for next < snapshot.Len() && snapshot.Position(next).Above(entry) {
			next++
		}
		if next == headLength {
			break
		}
		if next == snapshot.Len() || snapshot.Position(next) != entry {
			return false
		}
	}
	return true
}

// activateMeanwhile stores the head as a snapshot and points to it. A build that loses the switch still serves its own version.
func (s *Service) activateMeanwhile(ctx context.Context, r *paging.Request, from feed.Pointer, head *mergedTop) <-chan error {
	done := make(chan error, 1)
	snapshot := &feed.Version{
		ID: head.VersionID, Viewer: r.Viewer, Scene: feed.Following, BuiltAt: r.Now,
		Candidates: head.Entries, Complete: head.Complete,
	}
	go func() {
		start := time.Now()
		err := rescue.Do(func() error {
			if err := s.Versions.PutSnapshot(ctx, snapshot, snapshotLife); err != nil {
				return err
			}
			_, err := s.Cache.Switch(ctx, from, snapshot, head.Basis)
			return err
		})
		s.Metrics.Build(feed.Following, time.Since(start), err)
		done <- err
	}()
	return done
}
