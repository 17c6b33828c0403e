package gateway

import (
	"cmp"
	"context"
	"encoding/json/jsontext"
	"errors"
	"net/http"

	"twinfeed/feed"
	"twinfeed/services/intake/ingest"
	"twinfeed/services/operate/tuning"
	"twinfeed/services/serving/cursors"
	"twinfeed/services/serving/paging"
	"twinfeed/services/serving/scene"
)

// target is the viewer and scene in the body of an operator's request.
type target struct {
	Viewer jsontext.Value `json:"viewer"`
	Scene  feed.Scene     `json:"scene"`
}

// openTarget starts a request for the target. The caller closes it.
func (g *Gateway) openTarget(ctx context.Context, x *exchange, t target) (*scene.Scene, *paging.Request, error) {
	s, err := g.findScene(ctx, x, cmp.Or(t.Scene, feed.DefaultScene))
	if err != nil {
		return nil, nil, err
	}
	viewer := ""
	if t.Viewer != nil {
		viewer, err = ingest.ID(t.Viewer)
	} else if !s.Shared {
		err = errors.New("is required")
	}
	if err != nil {
		return nil, nil, ingest.Blame("viewer", err)
	}
	r, err := g.openFor(ctx, x, s, viewer)
	return s, r, err
}

func (g *Gateway) runJobs(ctx context.Context, x *exchange) error {
	if err := g.RunJobs(ctx); err != nil {
		return err
	}
	return x.noContent()
}

func (g *Gateway) rebuild(ctx context.Context, x *exchange) error {
	var body target
	if err := x.decode(&body); err != nil {
		return err
	}
	s, r, err := g.openTarget(ctx, x, body)
	if err != nil {
		return err
	}
	defer r.Close()
	if s.Rebuild == nil {
		return feed.Invalid("scene", "%s has no versions to rebuild", s.Name)
	}
	version, err := s.Rebuild(ctx, r)
	if err != nil {
		return err
	}
	return x.json(http.StatusOK, map[string]string{"feedVersion": feed.JoinVersion(version, r.Tuned.Variant)})
}

func (g *Gateway) explain(ctx context.Context, x *exchange) error {
	postID := x.query.Get("postId")
	s, err := g.findScene(ctx, x, feed.Scene(x.query.Get("scene")))
	if err := cmp.Or(err, ingest.Blame("postId", ingest.CheckID(postID))); err != nil {
		return err
	}
	r, err := g.open(ctx, x, s)
	if err != nil {
		return err
	}
	defer r.Close()
	explanation, err := s.Account(ctx, r, postID)
	if err != nil {
		return err
	}
	explanation.Variant = r.Tuned.Variant
	return x.json(http.StatusOK, &explanation)
}

// preview builds a first page under the config in force and under a proposed one. Both are built afresh, so that they
// differ only by the patch.
func (g *Gateway) preview(ctx context.Context, x *exchange) error {
	var body struct {
		target
		Patch jsontext.Value `json:"patch"`
	}
	if err := x.decode(&body); err != nil {
		return err
	}
	if body.Patch == nil {
		return feed.Invalid("patch", "is required")
	}
	s, r, err := g.openTarget(ctx, x, body.target)
	if err != nil {
		return err
	}
	defer r.Close()
	if r.Limit, err = x.limit(); err != nil {
		return err
	}
	proposed, err := g.Tuning.Propose(ctx, r.Viewer, body.Patch)
	if err == nil {
		proposed, err = proposed.In(r.Feed)
	}
	if err != nil {
		return err
	}
	answer := map[string]any{"changes": tuning.Diff(r.Tuned.Config, proposed.Config)}
	filter, page := r.Filter, paging.NewPage()
	defer page.Release()
	for name, tuned := range map[string]tuning.Tuned{"current": r.Tuned, "proposed": proposed} {
		page.Reset()
		r.Tuned, r.Filter, r.DryRun = tuned, filter, true
		if err := s.Page(ctx, r, page); err != nil {
			return err
		}
		encoded, err := g.appendPage(ctx, nil, s, r, page, cursors.Sealer{})
		if err != nil {
			return err
		}
		answer[name] = jsontext.Value(encoded)
	}
	return x.json(http.StatusOK, answer)
}

func (g *Gateway) viewerOverview(ctx context.Context, x *exchange) error {
	viewer, err := x.pathID("id")
	if err != nil {
		return err
	}
	return x.jsonOr(g.Inspect.Viewer(ctx, viewer))
}

func (g *Gateway) trainingRuns(ctx context.Context, x *exchange) error {
	runs, err := g.Inspect.Training.TrainingRuns(ctx)
	return x.jsonOr(map[string]any{"items": runs}, err)
}

func (g *Gateway) reports(ctx context.Context, x *exchange) error {
	return g.list(ctx, x, "reports", func(place []byte, limit int) (any, []byte, error) { return g.Inspect.Reports(ctx, place, limit) })
}
