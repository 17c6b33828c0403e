package scene

import (
	"context"

	"twinfeed/feed"
	"twinfeed/internal/stopwatch"
	"twinfeed/services/operate/tuning"
	"twinfeed/services/serving/paging"
	"twinfeed/services/serving/visibility"
	"twinfeed/telemetry"
)

// Reader starts requests for scenes.
type Reader struct {
	Fence interface {
		Fence(context.Context) (feed.Moment, error)
	}
	Tuning interface {
		For(ctx context.Context, viewer string) (tuning.Tuned, error)
	}
	Views   *visibility.Service
	Metrics *telemetry.Metrics
}

// Open passes the fence and loads the viewer. The caller closes the request.
func (rd *Reader) Open(ctx context.Context, s *Scene, viewer string, filter feed.Filter) (*paging.Request, error) {
	rd.Views.Prefetch(viewer, &s.Policy)
	fenced, err := rd.PassFence(ctx)
	if err != nil {
		return nil, err
	}
	return rd.open(ctx, s.Subject(viewer, filter, fenced))
}

// PassFence is the first part of Open, for a caller who must read the config to know the scene.
func (rd *Reader) PassFence(ctx context.Context) (feed.Moment, error) {
	start := stopwatch.Read()
	traced, end := telemetry.Span(ctx, "fence")
	defer end()
	fenced, err := rd.Fence.Fence(traced)
	if err == nil {
		rd.Metrics.Stage(telemetry.StageFence, stopwatch.Read()-start)
	}
	return fenced, err
}

// OpenAt is Open for a caller who has passed the fence.
func (rd *Reader) OpenAt(ctx context.Context, subject visibility.Subject) (*paging.Request, error) {
	rd.Views.Prefetch(subject.Viewer, subject.Policy)
	return rd.open(ctx, subject)
}

func (rd *Reader) open(ctx context.Context, subject visibility.Subject) (r *paging.Request, err error) {
	r = &paging.Request{Limit: paging.DefaultLimit}
	r.Tuned, err = rd.Tuning.For(ctx, subject.Viewer)
	if err != nil {
		return nil, err
	}
	r.Tuned, err = r.Tuned.In(subject.Feed)
	if err != nil {
		return nil, err
	}
	r.View, err = rd.Views.Open(ctx, subject)
	return r, err
}
