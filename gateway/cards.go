package gateway

import (
	"context"
	"slices"

	"twinfeed/feed"
	"twinfeed/services/intake/ingest"
	"twinfeed/services/serving/cards"
	"twinfeed/services/serving/paging"
	"twinfeed/services/serving/scene"
	"twinfeed/services/serving/visibility"
)

func (g *Gateway) cards(ctx context.Context, x *exchange) error {
	if len(x.query["id"]) > paging.MaxLimit {
		return feed.Invalid("id", "may be given at most %d times", paging.MaxLimit)
	}
	var ids []string
	for _, id := range x.query["id"] {
		if err := ingest.CheckID(id); err != nil {
			return ingest.Blame("id", err)
		}
		if !slices.Contains(ids, id) {
			ids = append(ids, id)
		}
	}
	x.query.Del("id") // Here it is no filter.
	r, err := g.open(ctx, x, scene.Cards)
	if err != nil {
		return err
	}
	defer r.Close()
	items, err := r.JudgeIDs(ctx, ids, feed.ReasonLatest)
	if err != nil {
		return err
	}
	var shown []*visibility.Item
	var budget cards.Budget
	truncated := false
	for i := 0; i < len(items) && !truncated; i++ {
		switch item := &items[i]; {
		case item.Verdict != "":
		case budget.Take(item):
			shown = append(shown, item)
		default:
			truncated = true
		}
	}
	return x.sendBuilt(shown, func(b []byte) ([]byte, error) {
		b, err := g.Cards.Append(ctx, append(b, `{"items":`...), shown)
		return closeUnpaged(b, truncated), err
	})
}
