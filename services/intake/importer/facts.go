package importer

import (
	"context"
	"encoding/json/jsontext"

	"twinfeed/feed"
	"twinfeed/services/intake/exporter"
	"twinfeed/services/intake/ingest"
)

func factKinds() (all []*kind) {
	for _, fact := range feed.Kinds {
		all = append(all, factKind(fact))
	}
	return all
}

func factKind(fact *feed.Kind) *kind {
	var declared []feed.Field
	for _, key := range fact.Keys {
		declared = append(declared, key.Field)
	}
	declared = append(declared, fact.Fields...)
	declared = append(declared,
		feed.Field{Name: "version", Shape: feed.NumberShape},
		feed.Field{Name: "delete", Shape: feed.BoolShape},
		feed.Field{Name: exporter.FieldVersionsMember, Shape: feed.JSONShape})
	k := &kind{name: fact.Plural, required: fact.KeyNames(), aliases: map[string]string{}}
	for _, f := range declared {
		k.aliases[f.Name] = f.Aliases
	}
	if fact == feed.KindPost {
		declared = append(declared, feed.Field{Name: feed.GuardsThreadField, Shape: feed.BoolShape})
		k.dated = "publishedAt"
	}
	k.fields = newFields(declared...)
	k.load = func(ctx context.Context, r *fileRun) error {
		return load(ctx, r, loader[feed.Write]{
			build: func(row *row) (feed.Write, error) { return r.buildWrite(fact, row) },
			owner: func(w *feed.Write) string { return w.IDs[0] },
			store: r.storeWrites,
			check: r.checkWrite,
		})
	}
	return k
}

func (r *fileRun) buildWrite(fact *feed.Kind, row *row) (feed.Write, error) {
	draft := ingest.NewDraft(fact)
	var remove, guardsThread bool
	var fieldVersions jsontext.Value
	err := r.eachValue(row, func(name []byte, value jsontext.Value) (err error) {
		switch member := string(name); {
		case member != "delete" && member != feed.GuardsThreadField && member != exporter.FieldVersionsMember:
			err = draft.Set(name, value)
		case value.Kind() == 'n':
		case member == "delete":
			remove, err = ingest.Bool(value)
		case member == feed.GuardsThreadField:
			guardsThread, err = ingest.Bool(value)
		default:
			fieldVersions = value.Clone()
		}
		return err
	})
	if err != nil {
		return feed.Write{}, err
	}
	draft.Restoring = r.file.exported || fieldVersions != nil || guardsThread
	// A deleted post brings its fields along, since it keeps some.
	w, err := draft.Finish(remove && fact != feed.KindPost)
	w.Delete, w.Restored, w.FieldVersions = remove, draft.Restoring, fieldVersions
	if remove && guardsThread {
		w.Fields = w.Fields.With(feed.GuardsThreadField, jsontext.Value("true"))
	}
	return w, err
}

func (r *fileRun) storeWrites(ctx context.Context, writes []feed.Write) ([]error, error) {
	refusals, err := r.Store.Facts.WriteInBulk(ctx, writes)
	if err == nil && writes[0].Kind == feed.KindPost {
		err = r.checkStoredPosts(ctx, writes)
	}
	return refusals, err
}

// checkWrite takes each row as a new record, except in a file of posts that names no authors: those are edits.
func (r *fileRun) checkWrite(w *feed.Write) error {
	var old *feed.Record
	if w.Kind == feed.KindPost && !r.file.has("authorId") {
		old = &feed.Record{Fields: jsontext.Value(`{"authorId":"someone"}`)}
	}
	_, err := w.Apply(old, r.Clock())
	return err
}

// valueIn spells a field of a write, or else the write's key.
func valueIn(w *feed.Write, name string) string {
	if value := w.Fields[name]; value != nil {
		return (&cell{json: value}).spelling()
	}
	if name == "word" || name == "tag" {
		return w.IDs[1]
	}
	return ""
}
