package feed

import (
	"encoding/json/jsontext"
	"encoding/json/v2"
	"maps"
	"slices"
)

// openedRecord is a record while a write changes it. A nil version means that no versioned write has touched the thing.
type openedRecord struct {
	kind    *Kind
	version *int64
	deleted bool
	fields  Fields
	// versions has the version of each field that a write has named. All other fields have the version unnamed.
	versions map[string]*int64
	unnamed  *int64
	// origins is for posts alone.
	origins []origin
}

// storedVersions is Record.FieldVersions. It leaves out what follows from the record, so most are an empty object.
type storedVersions struct {
	// Unset is the version of the fields that are neither set nor in Fields.
	Unset *int64 `json:"unset,omitzero"`
	// Fields leaves out the set fields that have the record's version.
	Fields map[string]*int64 `json:"fields,omitempty"`
	// Origins is left out when they are those of one write of the whole record.
	Origins []origin `json:"origins,omitempty"`
}

// below reports whether a stored version gives way to that of a write.
func below(stored *int64, version int64) bool { return stored == nil || *stored < version }

func sameVersion(a, b *int64) bool { return a == b || a != nil && b != nil && *a == *b }

func openRecord(kind *Kind, record *Record) (*openedRecord, error) {
	r := &openedRecord{kind: kind, fields: Fields{}, versions: map[string]*int64{}}
	if record == nil {
		return r, nil
	}
	r.version, r.deleted = record.Version, record.Deleted
	if err := json.Unmarshal(record.Fields, &r.fields); err != nil {
		return nil, err
	}
	stored := storedVersions{Unset: r.version, Origins: r.soleOrigin(nil)}
	if record.FieldVersions != nil {
		stored = storedVersions{}
		if err := json.Unmarshal(record.FieldVersions, &stored, json.RejectUnknownMembers(true)); err != nil {
			return nil, err
		}
	}
	for name := range r.fields {
		if r.hasOwnVersion(name) {
			r.versions[name] = r.version
		}
	}
	maps.Copy(r.versions, stored.Fields)
	r.unnamed, r.origins = stored.Unset, stored.Origins
	if r.origins == nil {
		r.origins = r.soleOrigin(r.version)
	}
	return r, nil
}

func (r *openedRecord) hasOwnVersion(name string) bool {
	return r.kind != KindPost || name != GuardsThreadField && !slices.Contains(originFields, name)
}

func (r *openedRecord) versionOf(name string) *int64 {
	if version, named := r.versions[name]; named {
		return version
	}
	return r.unnamed
}

// set gives a field a value, or with nil resets it, unless a write with this version or a higher one has set it.
// A write without a version always sets it, and leaves its version.
func (r *openedRecord) set(name string, value jsontext.Value, version *int64) {
	current := r.versionOf(name)
	switch {
	case version == nil:
		version = current
	case !below(current, *version):
		return
	}
	r.fields[name], r.versions[name] = value, version
}

// resetBelow resets every field whose version is lower, named or not.
func (r *openedRecord) resetBelow(version int64) {
	for name, current := range r.versions {
		if below(current, version) {
			delete(r.fields, name)
			delete(r.versions, name)
		}
	}
	if below(r.unnamed, version) {
		r.unnamed = &version
	}
}

func (r *openedRecord) keepOnly(names []string) {
	maps.DeleteFunc(r.fields, func(name string, _ jsontext.Value) bool { return !slices.Contains(names, name) })
	maps.DeleteFunc(r.versions, func(name string, _ *int64) bool { return !slices.Contains(names, name) })
}

func (r *openedRecord) encode() *Record {
	record := &Record{Version: r.version, Deleted: r.deleted, Fields: r.fields.Encode()}
	maps.DeleteFunc(r.versions, func(name string, version *int64) bool {
		if r.fields[name] != nil {
			return sameVersion(version, r.version)
		}
		return sameVersion(version, r.unnamed)
	})
	if len(r.versions) == 0 && sameVersion(r.unnamed, r.version) && sameOrigins(r.origins, r.soleOrigin(nil)) {
		return record
	}
	stored := storedVersions{Unset: r.unnamed, Fields: r.versions, Origins: r.origins}
	if sameOrigins(r.origins, r.soleOrigin(r.version)) {
		stored.Origins = nil
	}
	record.FieldVersions, _ = json.Marshal(&stored, json.Deterministic(true)) // It holds integers and validated JSON.
	return record
}
