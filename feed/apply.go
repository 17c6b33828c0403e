package feed

import (
	"bytes"
	"encoding/json/jsontext"
	"maps"
	"slices"
)

// GuardsThreadField marks a deleted post whose author still counts in the rules for its replies. Without the mark, as
// after an erasure, the fields that remain say all.
const GuardsThreadField = "guardsThread"

var jsonTrue = jsontext.Value("true")

// Apply returns the record that the write leaves; old is nil for a fact that was never written.
// It returns old itself when the write changes nothing. Versioned writes leave the same record in any order.
func (w *Write) Apply(old *Record, now Time) (*Record, error) {
	final := w.Kind.Outlives != nil
	switch {
	case old == nil && w.Restored:
		return w.restore(now)
	case old == nil && w.Delete && !final && w.Version == nil:
		return nil, nil
	case old != nil && w.Restored && w.addsNothingTo(old):
		return old, nil
	}
	r, err := openRecord(w.Kind, old)
	if err != nil {
		return old, err
	}
	switch {
	case final && w.Delete:
		err = r.deleteForGood(w, now)
	case final && r.deleted:
		err = r.putAfterDelete(w, now)
	case w.Delete:
		r.undo(w.Version)
	default:
		err = r.put(w, now)
		r.date(w.HappensNow && (old == nil || old.Deleted), now)
	}
	if err != nil {
		return old, err
	}
	next := r.encode()
	if old != nil && next.equal(old) {
		return old, nil
	}
	return next, nil
}

// addsNothingTo reports whether the stored record is at least as new as an exported one.
func (w *Write) addsNothingTo(old *Record) bool {
	return w.Version != nil && !below(old.Version, *w.Version) && (old.Deleted || !w.Delete)
}

// restore makes the record as it was exported.
func (w *Write) restore(now Time) (*Record, error) {
	r, err := openRecord(w.Kind, &Record{Version: w.Version, Deleted: w.Delete, Fields: maps.Clone(w.Fields).Encode(), FieldVersions: w.FieldVersions})
	if err != nil {
		return nil, Invalid("fieldVersions", "is not as an export writes it")
	}
	if w.Delete {
		r.keepOnly(w.Kind.Outlives)
		return r.encode(), nil
	}
	if w.Kind == KindPost && w.FieldVersions == nil && r.fields["authorId"] == nil {
		return nil, errNoAuthor
	}
	if w.Kind == KindPost && r.fields["authorId"] != nil {
		if r.fields["publishedAt"], err = publicationTime(r.fields["publishedAt"], now); err != nil {
			return nil, err
		}
	}
	return r.encode(), r.check()
}

func (r *openedRecord) put(w *Write, now Time) error {
	switch {
	case w.Version == nil:
		r.deleted = false
	case below(r.version, *w.Version):
		r.deleted, r.version = false, w.Version
	case r.deleted:
		return nil
	}
	if err := r.setFields(w, now); err != nil {
		return err
	}
	return r.check()
}

// date gives the present to a fact that begins without its time, or with one that lies ahead.
func (r *openedRecord) date(begins bool, now Time) {
	if name := r.kind.Dated; name != "" && !r.deleted && (begins || r.fields[name] != nil) {
		r.fields[name], _ = publicationTime(r.fields[name], now) // However far ahead, it is the present.
	}
}

// undo deletes a fact that may come back. A late delete leaves the fact, and resets only what was written before it.
func (r *openedRecord) undo(version *int64) {
	if version == nil {
		r.deleted = true
		clear(r.fields)
		return
	}
	if below(r.version, *version) {
		r.deleted, r.version = true, version
	}
	r.resetBelow(*version)
}

// deleteForGood wins whatever its version.
func (r *openedRecord) deleteForGood(w *Write, now Time) error {
	if !r.deleted && r.kind == KindPost {
		// A file may give a deleted post with its fields.
		if w.Fields["authorId"] != nil && r.fields["authorId"] == nil {
			if err := r.setFields(w, now); err != nil {
				return err
			}
		}
		r.fields[GuardsThreadField] = jsonTrue
	}
	if w.Version != nil && (!r.deleted || r.version == nil || *w.Version < *r.version) {
		r.version = w.Version
	}
	r.deleted = true
	r.keepOnly(r.kind.Outlives)
	return nil
}

// putAfterDelete refuses a write that was made after the delete. One that the delete overtook adds what would have outlived it.
func (r *openedRecord) putAfterDelete(w *Write, now Time) error {
	switch late := w.Version != nil && !below(r.version, *w.Version); {
	case !late && r.kind == KindPost:
		return ErrPostDeleted
	case !late:
		return ErrUserDeleted
	case r.kind == KindPost && r.fields[GuardsThreadField] == nil:
		return nil
	}
	err := r.setFields(w, now)
	r.keepOnly(r.kind.Outlives)
	return err
}

func (r *openedRecord) setFields(w *Write, now Time) error {
	for name, value := range w.Fields {
		if r.kind != KindPost || !slices.Contains(originFields, name) {
			r.set(name, value, w.Version)
		}
	}
	if r.kind == KindPost {
		return r.setOrigin(w, now)
	}
	return nil
}

func (r *openedRecord) check() error {
	if r.kind.Check == nil {
		return nil
	}
	return r.kind.Check(r.fields)
}

func (r *Record) equal(other *Record) bool {
	return r.Deleted == other.Deleted && sameVersion(r.Version, other.Version) &&
		bytes.Equal(r.Fields, other.Fields) && bytes.Equal(r.FieldVersions, other.FieldVersions)
}
