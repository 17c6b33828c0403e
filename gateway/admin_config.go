package gateway

import (
	"context"
	"math"
	"net/http"
	"strconv"
	"strings"
	"time"

	"github.com/gorilla/mux"

	"twinfeed/feed"
	"twinfeed/gateway/auth"
	"twinfeed/internal/wire"
	"twinfeed/services/operate/tuning"
)

func (g *Gateway) configRoutes() []route {
	const config, experiment = "/api/admin/config", "/api/admin/config/experiments/{name}"
	return []route{
		at(get, config, auth.Operator, g.config),
		at(patch, config, auth.Operator, g.patchConfig).taking("note"),
		at(get, config+"/settings", auth.Operator, g.configSettings),
		at(get, config+"/history", auth.Operator, g.configHistory).paged(),
		at(post, config+"/rollback", auth.Operator, g.rollBackConfig).taking("note"),
		at(get, config+"/experiments", auth.Operator, g.listExperiments),
		at(put, experiment, auth.Operator, g.startExperiment),
		at(get, experiment, auth.Operator, g.experiment),
		at(remove, experiment, auth.Operator, g.stopExperiment),
		at(get, experiment+"/results", auth.Operator, g.experimentResults).within(5 * time.Minute),
	}
}

func (g *Gateway) baseConfig(ctx context.Context) (tuning.Tuned, error) {
	if err := g.Fence(ctx); err != nil {
		return tuning.Tuned{}, err
	}
	return g.Tuning.For(ctx, "")
}

func entityTag(version int64) string { return `"` + strconv.FormatInt(version, 10) + `"` }

func (x *exchange) config(tuned tuning.Tuned, err error) error {
	if err != nil {
		return err
	}
	x.w.Header().Set("ETag", entityTag(tuned.Version))
	return x.json(http.StatusOK, tuned.Config)
}

// jsonOr answers with a value, unless getting it failed.
func (x *exchange) jsonOr(value any, err error) error {
	if err != nil {
		return err
	}
	return x.json(http.StatusOK, value)
}

func (x *exchange) edit() tuning.Edit {
	edit := tuning.Edit{Actor: x.caller.User, Note: x.query.Get("note")}
	if headers := x.r.Header.Values("If-Match"); len(headers) > 0 {
		edit.Expects = func(version int64) bool {
			for tag := range strings.SplitSeq(strings.Join(headers, ","), ",") {
				// A proxy that compresses the answer weakens its tag, which still names the version.
				if tag = strings.TrimPrefix(strings.TrimSpace(tag), "W/"); tag == "*" || tag == entityTag(version) {
					return true
				}
			}
			return false
		}
	}
	return edit
}

func (g *Gateway) config(ctx context.Context, x *exchange) error { return x.config(g.baseConfig(ctx)) }

func (g *Gateway) patchConfig(ctx context.Context, x *exchange) error {
	return x.config(g.Tuning.Update(ctx, x.body, x.edit()))
}

func (g *Gateway) rollBackConfig(ctx context.Context, x *exchange) error {
	var body struct {
		Version *int64 `json:"version"`
	}
	if err := x.decode(&body); err != nil {
		return err
	}
	if body.Version == nil {
		return feed.Invalid("version", "is required; 0 is the defaults")
	}
	return x.config(g.Tuning.Rollback(ctx, *body.Version, x.edit()))
}

func (g *Gateway) configSettings(ctx context.Context, x *exchange) error {
	tuned, err := g.baseConfig(ctx)
	if err != nil {
		return err
	}
	x.w.Header().Set("ETag", entityTag(tuned.Version))
	return x.json(http.StatusOK, map[string]any{"items": tuned.Describe()})
}

func (g *Gateway) configHistory(ctx context.Context, x *exchange) error {
	return g.list(ctx, x, "config", func(place []byte, limit int) (any, []byte, error) {
		below := int64(math.MaxInt64)
		if place != nil {
			in := wire.NewReader(place)
			below = in.Int()
		}
		revisions, more, err := g.Tuning.History(ctx, below, limit)
		if !more {
			return revisions, nil, err
		}
		return revisions, wire.AppendInt(nil, revisions[limit-1].Version), err
	})
}

func (g *Gateway) listExperiments(ctx context.Context, x *exchange) error {
	all, err := g.Experiments.List(ctx)
	return x.jsonOr(map[string]any{"items": all}, err)
}

func (g *Gateway) startExperiment(ctx context.Context, x *exchange) error {
	var body struct {
		Note     string         `json:"note"`
		Variants []feed.Variant `json:"variants"`
		EndsAt   *feed.Time     `json:"endsAt"`
	}
	if err := x.decode(&body); err != nil {
		return err
	}
	return x.jsonOr(g.Experiments.Start(ctx, feed.Experiment{
		Name: mux.Vars(x.r)["name"], Note: body.Note, Actor: x.caller.User, Variants: body.Variants, EndsAt: body.EndsAt,
	}))
}

func (g *Gateway) experiment(ctx context.Context, x *exchange) error {
	return x.jsonOr(g.Experiments.Get(ctx, mux.Vars(x.r)["name"]))
}

func (g *Gateway) stopExperiment(ctx context.Context, x *exchange) error {
	if err := g.Experiments.Stop(ctx, mux.Vars(x.r)["name"]); err != nil {
		return err
	}
	return x.noContent()
}

func (g *Gateway) experimentResults(ctx context.Context, x *exchange) error {
	return x.jsonOr(g.Experiments.Results(ctx, mux.Vars(x.r)["name"]))
}
