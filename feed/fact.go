package feed

import (
	"bytes"
	"encoding/json/jsontext"
	"encoding/json/v2"
	"maps"
	"slices"
)

// Key identifies a fact. Kinds with one key leave the second empty.
type Key struct {
	Kind *Kind
	IDs  [2]string
}

// NewKey builds a key from one or two ids.
func NewKey(kind *Kind, ids ...string) Key {
	key := Key{Kind: kind}
	copy(key.IDs[:], ids)
	return key
}

// Folded gives the key as it is stored.
func (k Key) Folded() Key {
	for i := range k.Kind.Keys {
		if k.Kind.Keys[i].Label {
			k.IDs[i] = Label(k.IDs[i])
		}
	}
	return k
}

// Fields are a fact's fields as validated JSON.
type Fields map[string]jsontext.Value

// Write is one validated change to a fact.
type Write struct {
	Key
	Delete  bool
	Version *int64
	// Fields that are absent keep their value; nil resets one.
	Fields Fields
	// HappensNow says that the write tells of the present, as one through the API does and one from a file does not.
	HappensNow bool
	// Restored says that the write is a whole record from an export, with that record's FieldVersions.
	Restored      bool
	FieldVersions jsontext.Value
}

// Record is the stored state of a fact.
type Record struct {
	// Version is the highest that a write has had. For a deleted post or user it is that of the delete.
	Version *int64
	Deleted bool
	// Fields is a JSON object with sorted names and no nulls.
	Fields jsontext.Value
	// FieldVersions says which version last set each field. Nil means that every field, set or not, has Version.
	FieldVersions jsontext.Value
	// WrittenBy is the transaction that last wrote a record which was read from the store.
	WrittenBy uint32
}

// AwaitsCreation reports whether the record holds only edits that overtook the creation of their post.
func (r *Record) AwaitsCreation(kind *Kind) bool {
	if kind != KindPost || r.Deleted {
		return false
	}
	var fields struct {
		AuthorID string `json:"authorId"`
	}
	return json.Unmarshal(r.Fields, &fields) == nil && fields.AuthorID == ""
}

// Has reports whether the record is there, with a flag set.
func (r *Record) Has(flag string) bool {
	if r == nil || r.Deleted || !bytes.Contains(r.Fields, []byte(`"`+flag+`":true`)) {
		return false
	}
	// The words may also have stood in the app's own data.
	var fields Fields
	return json.Unmarshal(r.Fields, &fields) == nil && bytes.Equal(fields[flag], jsonTrue)
}

// Suspended reports whether the record is that of a user who is suspended, or withheld.
func (r *Record) Suspended() bool { return r.Has("suspended") || r.Has(WithheldField) }

// MaxClockLead is how far ahead a post's time may lie and still count as now.
const MaxClockLead = 5 * Minute

func isReset(_ string, value jsontext.Value) bool { return value == nil }

// Actor is the user who makes the write, if the write names one.
func (w *Write) Actor() string {
	if i := w.Kind.KeyIndex(w.Kind.Actor); i >= 0 {
		return w.IDs[i]
	}
	return w.Fields.Text(w.Kind.Actor)
}

// Text returns a field that is a string, or "" if it is not set.
func (f Fields) Text(name string) string {
	text, _ := jsontext.AppendUnquote(nil, f[name]) // It fails only for a field that is not set.
	return string(text)
}

// With sets a field, also of nil Fields.
func (f Fields) With(name string, value jsontext.Value) Fields {
	if f == nil {
		f = Fields{}
	}
	f[name] = value
	return f
}

// Encode writes the fields that are not reset. It relies on validation: names need no escaping, and values are compact JSON.
func (f Fields) Encode() jsontext.Value {
	maps.DeleteFunc(f, isReset)
	if len(f) == 0 {
		return jsontext.Value("{}")
	}
	size := 1
	for name, value := range f {
		size += len(name) + len(value) + len(`,"":`)
	}
	b := make([]byte, 0, size)
	for _, name := range slices.Sorted(maps.Keys(f)) {
		b = append(append(append(append(b, `,"`...), name...), `":`...), f[name]...)
	}
	b[0] = '{'
	return append(b, '}')
}
