package gateway

import "context"

func (g *Gateway) stats(ctx context.Context, x *exchange) error {
	return x.jsonOr(g.Insight.Report(ctx, x.query.Get("range")))
}
