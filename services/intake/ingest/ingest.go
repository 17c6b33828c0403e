// Package ingest validates facts. REST, batches and imports all build their writes here.
package ingest

import (
	"context"
	"encoding/json/jsontext"
	"errors"
	"math"
	"strings"

	"twinfeed/feed"
)

// MaxOperations is the most that one batch may hold.
const MaxOperations = 1000

var errRepeated = errors.New("is given twice")

// Draft is a write whose members are still being set.
type Draft struct {
	// Restoring is set for a record that twinfeed itself once stored. It is spared the rules that only new values must meet.
	Restoring bool

	write feed.Write
}

// NewDraft starts a write. Keys that are known already, from a path, come in the order of the kind's Keys.
func NewDraft(kind *feed.Kind, keys ...string) Draft {
	return Draft{write: feed.Write{Key: feed.NewKey(kind, keys...)}}
}

// Set validates a key, a field or "version".
func (d *Draft) Set(name []byte, value jsontext.Value) error {
	if err := d.set(name, value); err != nil {
		return Blame(string(name), err)
	}
	return nil
}

func (d *Draft) set(name []byte, value jsontext.Value) error {
	if i := d.write.Kind.KeyIndex(string(name)); i >= 0 {
		id, err := ID(value)
		if given := d.write.IDs[i]; err == nil && given != "" && given != id {
			return errors.New("differs from the one given before it, or in the path")
		}
		d.write.IDs[i] = id
		return err
	}
	if string(name) != "version" {
		if d.write.Fields == nil {
			d.write.Fields = feed.Fields{}
		}
		return setField(d.write.Fields, d.write.Kind.Fields, name, value)
	}
	if d.write.Version != nil {
		return errRepeated
	}
	if value.Kind() == 'n' {
		return nil
	}
	version, err := Integer(value, math.MinInt64, math.MaxInt64)
	d.write.Version = &version
	return err
}

// Finish checks the write as a whole.
func (d *Draft) Finish(remove bool) (feed.Write, error) {
	w := d.write
	for i := range w.Kind.Keys {
		name := w.Kind.Keys[i].Name
		if w.IDs[i] == "" {
			return w, feed.Invalid(name, "is required")
		}
		if err := CheckID(w.IDs[i]); err != nil {
			return w, Blame(name, err)
		}
	}
	w.Key = w.Folded()
	switch last := len(w.Kind.Keys) - 1; {
	case w.IDs[last] == "" || len(w.IDs[last]) > feed.MaxIDBytes:
		return w, feed.Invalid(w.Kind.Keys[last].Name, "must be 1 to %d bytes long when normalised", feed.MaxIDBytes)
	case remove:
		w.Delete, w.Fields = true, nil
		return w, nil
	case w.Kind.TiesTwoUsers() && w.IDs[0] == w.IDs[1]:
		return w, feed.Invalid(w.Kind.Keys[1].Name, "a user cannot %s themselves", w.Kind.Name)
	case d.Restoring:
		return w, nil
	default:
		return w, d.admit()
	}
}

// admit applies the rules that only new values must meet.
func (d *Draft) admit() error {
	kind := d.write.Kind
	for i := range kind.Fields {
		f := &kind.Fields[i]
		if err := admit(f, d.write.Fields[f.Name]); err != nil {
			return Blame(f.Name, err)
		}
	}
	if kind.Admit == nil {
		return nil
	}
	return kind.Admit(&d.write)
}

// kindInBatch finds the kind that an operation's type names.
func kindInBatch(value jsontext.Value) (*feed.Kind, error) {
	name, _ := String(value, feed.MaxIDBytes) // Anything else is no known type.
	names := make([]string, 0, 16)
	for _, kind := range feed.Kinds {
		switch {
		case !kind.InBatch:
		case kind.Name == name:
			return kind, nil
		default:
			names = append(names, kind.Name)
		}
	}
	return nil, feed.Invalid("type", "must be one of %s", strings.Join(names, ", "))
}

// Operation reads one operation of a batch.
func Operation(raw []byte) (feed.Write, error) {
	type member struct{ name, value []byte }
	var kind *feed.Kind
	var remove bool
	members := make([]member, 0, 8)
	err := Members("operation", raw, func(name []byte, value jsontext.Value) (err error) {
		switch string(name) {
		case "type":
			kind, err = kindInBatch(value)
			return err
		case "delete":
			remove, err = Bool(value)
		default:
			members = append(members, member{name, value})
		}
		return Blame("delete", err)
	})
	if err != nil {
		return feed.Write{}, err
	}
	if kind == nil {
		return feed.Write{}, feed.Invalid("type", "is required")
	}
	draft := NewDraft(kind)
	for _, m := range members {
		if err := draft.Set(m.name, m.value); err != nil {
			return feed.Write{}, err
		}
	}
	return draft.Finish(remove)
}

// List reads a body that holds one list and nothing else.
func List(body []byte, member string, most int) (elements []jsontext.Value, err error) {
	found := false
	err = Members("body", body, func(name []byte, value jsontext.Value) (err error) {
		switch {
		case string(name) != member:
			return feed.Invalid(string(name), "is not a known field (known: %s)", member)
		case found:
			return Blame(member, errRepeated)
		}
		found = true
		elements, err = Elements(value, most)
		return Blame(member, err)
	})
	if err == nil && !found {
		err = feed.Invalid(member, "is required")
	}
	return elements, err
}

// Commit stores the items that have not been refused yet, and adds the store's refusals to the others.
func Commit[T any](ctx context.Context, items []T, refusals []error, store func(context.Context, []T) ([]error, error)) ([]error, error) {
	valid := items[:0]
	for i := range items {
		if refusals[i] == nil {
			valid = append(valid, items[i])
		}
	}
	stored, err := store(ctx, valid)
	if err != nil {
		return nil, err
	}
	for i := range refusals {
		if refusals[i] == nil {
			refusals[i], stored = stored[0], stored[1:]
		}
	}
	return refusals, nil
}
