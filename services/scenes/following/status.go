package following

import (
	"context"

	"twinfeed/feed"
	"twinfeed/services/serving/paging"
)

func (s *Service) newCount(ctx context.Context, r *paging.Request, head *mergedTop, version string) (int, error) {
	top, known, err := s.topOfVersion(ctx, r.Viewer, version)
	if !known {
		return 0, err
	}
	count, _, err := s.countAbove(ctx, r, head, top, paging.MaxNewCount)
	return count, err
}

// status counts what is new above a version, or above the active one if none is given.
func (s *Service) status(ctx context.Context, r *paging.Request) (status paging.Status, err error) {
	head, err := s.headOf(ctx, r)
	if err != nil {
		return status, err
	}
	pointer, err := s.activeVersion(ctx, r, head)
	if err != nil {
		return status, err
	}
	status = paging.Status{ActiveVersion: pointer.VersionID, GeneratedAt: pointer.BuiltAt}
	if pointer.Serial == 0 {
		status = paging.Status{ActiveVersion: head.VersionID, GeneratedAt: r.Now}
	}
	version := r.OnScreen
	if version == "" {
		version = status.ActiveVersion
	} else if _, known, err := s.topOfVersion(ctx, r.Viewer, version); err == nil && !known {
		return status, feed.Invalid("feedVersion", "is not a version of this viewer's Following feed")
	}
	if version != head.VersionID {
		status.NewCount, err = s.newCount(ctx, r, head, version)
	}
	return status, err
}

// rebuild stores the present head and makes it active.
func (s *Service) rebuild(ctx context.Context, r *paging.Request) (version string, err error) {
	head, err := s.headOf(ctx, r)
	if err != nil {
		return "", err
	}
	pointer, err := s.activeVersion(ctx, r, head)
	if err != nil {
		return "", err
	}
	if r.Relations.Deleted || !isPlain(r.View) {
		return head.VersionID, nil
	}
	return head.VersionID, <-s.activateMeanwhile(ctx, r, pointer, head)
}

// newest names the version that a refresh would give now.
func (s *Service) newest(ctx context.Context, r *paging.Request) (version string, err error) {
	head, err := s.headOf(ctx, r)
	if err != nil {
		return "", err
	}
	return head.VersionID, nil
}
