package gateway

import (
	"context"
	"encoding/json/jsontext"
	"net/http"
	"strings"

	"twinfeed/feed"
	"twinfeed/gateway/auth"
	"twinfeed/services/intake/ingest"
)

var writerRoles = map[feed.Writer]auth.Role{feed.ByViewer: auth.Viewer, feed.ByBackend: auth.Backend, feed.ByOperator: auth.Operator}

// factRoutes serves one kind of fact. The path's variables are named after its keys. Where viewers may call, the first is theirs.
func (g *Gateway) factRoutes(kind *feed.Kind) []route {
	role, served := writerRoles[kind.Writer]
	if !served {
		return nil
	}
	path, keyNames := kind.Path, kind.KeyNames()
	keyed := func(names []string, handle func(context.Context, *exchange, *feed.Kind, []string) error) handler {
		return func(ctx context.Context, x *exchange) (err error) {
			keys := make([]string, len(names))
			for i, name := range names {
				if keys[i], err = x.pathID(name); err != nil {
					return err
				}
			}
			if role == auth.Viewer {
				if err := x.actsFor(keys[0]); err != nil {
					return err
				}
			}
			return handle(ctx, x, kind, keys)
		}
	}
	routes := []route{
		at(put, path, role, keyed(keyNames, g.putFact)).taking("version"),
		at(remove, path, role, keyed(keyNames, g.deleteFact)).taking("version"),
		at(get, path, role, keyed(keyNames, g.getFact)),
	}
	if collection, _, ok := strings.Cut(path, "/{"+keyNames[len(keyNames)-1]+"}"); ok && strings.HasSuffix(path, "}") {
		routes = append(routes, at(get, collection, role, keyed(keyNames[:len(keyNames)-1], g.listFacts)).paged())
	}
	return routes
}

func (g *Gateway) putFact(ctx context.Context, x *exchange, kind *feed.Kind, keys []string) error {
	draft, err := x.draft(kind, keys)
	if err == nil {
		err = ingest.Members("body", x.object(), draft.Set)
	}
	return g.writeOne(ctx, x, &draft, false, err)
}

func (g *Gateway) deleteFact(ctx context.Context, x *exchange, kind *feed.Kind, keys []string) error {
	draft, err := x.draft(kind, keys)
	return g.writeOne(ctx, x, &draft, true, err)
}

func (x *exchange) draft(kind *feed.Kind, keys []string) (ingest.Draft, error) {
	draft := ingest.NewDraft(kind, keys...)
	if version := x.query.Get("version"); version != "" {
		if !jsontext.Value(version).IsValid() {
			return draft, feed.Invalid("version", "must be a whole number")
		}
		return draft, draft.Set([]byte("version"), jsontext.Value(version))
	}
	return draft, nil
}

func (g *Gateway) writeOne(ctx context.Context, x *exchange, draft *ingest.Draft, remove bool, refusal error) error {
	var write feed.Write
	if refusal == nil {
		write, refusal = draft.Finish(remove)
	}
	refusals, err := g.write(ctx, []feed.Write{write}, []error{refusal})
	if err != nil {
		return err
	}
	if refusals[0] != nil {
		return refusals[0]
	}
	return x.noContent()
}

func (g *Gateway) write(ctx context.Context, writes []feed.Write, refusals []error) ([]error, error) {
	refusals, err := g.Records.Write(ctx, writes, refusals)
	g.Metrics.Writes(tally(refusals))
	return refusals, err
}

func (g *Gateway) batch(ctx context.Context, x *exchange) error {
	operations, err := ingest.List(x.body, "operations", ingest.MaxOperations)
	if err != nil {
		return err
	}
	writes, refusals := make([]feed.Write, len(operations)), make([]error, len(operations))
	for i, operation := range operations {
		writes[i], refusals[i] = ingest.Operation(operation)
	}
	if refusals, err = g.write(ctx, writes, refusals); err != nil {
		return err
	}
	return x.outcomes(refusals)
}

func tally(refusals []error) (accepted, rejected int) {
	for _, refusal := range refusals {
		if refusal == nil {
			accepted++
		}
	}
	return accepted, len(refusals) - accepted
}

// outcomes answers a batch.
func (x *exchange) outcomes(refusals []error) error {
	type rejection struct {
		Index  int    `json:"index"`
		Code   string `json:"code"`
		Detail string `json:"detail"`
		Field  string `json:"field,omitzero"`
	}
	var answer struct {
		Accepted int         `json:"accepted"`
		Rejected []rejection `json:"rejected"`
	}
	for i, refusal := range refusals {
		if refusal == nil {
			answer.Accepted++
			continue
		}
		p := problemFor(refusal)
		answer.Rejected = append(answer.Rejected, rejection{i, p.Code, p.Detail, p.Field})
	}
	return x.json(http.StatusOK, &answer)
}

func (g *Gateway) getFact(ctx context.Context, x *exchange, kind *feed.Kind, keys []string) error {
	record, err := g.Records.Get(ctx, feed.NewKey(kind, keys...))
	if err != nil {
		return err
	}
	x.send(http.StatusOK, jsonType, record)
	return nil
}

func (g *Gateway) listFacts(ctx context.Context, x *exchange, kind *feed.Kind, keys []string) error {
	owner := strings.Join(keys, "")
	return g.list(ctx, x, kind.Name+"/"+owner, func(after []byte, limit int) (any, []byte, error) {
		items, next, err := g.Records.List(ctx, kind, owner, string(after), limit)
		return items, []byte(next), err
	})
}

// list answers {"items", "nextCursor"}. The place that read returns is empty at the end.
func (g *Gateway) list(ctx context.Context, x *exchange, name string, read func(after []byte, limit int) (items any, next []byte, err error)) error {
	limit, err := x.limit()
	if err != nil {
		return err
	}
	if err := g.Fence(ctx); err != nil {
		return err
	}
	keys, err := g.Cursors.Get(ctx)
	if err != nil {
		return err
	}
	sealer := keys.For("list", name)
	var after []byte
	if text := x.query.Get("cursor"); text != "" {
		after, err = sealer.Open(text)
	}
	if err != nil {
		return err
	}
	items, next, err := read(after, limit)
	if err != nil {
		return err
	}
	if len(next) == 0 {
		next = nil
	}
	return x.json(http.StatusOK, map[string]any{"items": items, "nextCursor": jsontext.Value(sealer.Append(nil, next))})
}
