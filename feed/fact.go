package feed

import (
	"bytes"
	"maps"
	"slices"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
)

// Kind is a kind of fact.
type Kind uint8

// The kinds of fact.
const (
	KindUser Kind = iota
	KindSettings
	KindCommunity
	KindMember
	KindBlock
	KindMute
	KindMutedWord
	KindFollow
	KindPost
	KindMarker
	KindFeatured
	KindCount
)

// Key identifies a fact. Kinds with one key leave the second empty.
type Key struct {
	Kind Kind
	IDs  [2]string
}

// NewKey builds a key from one or two ids.
func NewKey(kind Kind, ids ...string) Key {
	key := Key{Kind: kind}
	copy(key.IDs[:], ids)
	return key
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
}

// Record is the stored state of a fact.
type Record struct {
	Version *int64
	Deleted bool
	// Fields is a JSON object with sorted names and no nulls.
	Fields jsontext.Value
}

// MaxClockLead is how far ahead a post's time may lie and still count as now.
const MaxClockLead = 5 * Minute

func isReset(_ string, value jsontext.Value) bool { return value == nil }

// Actor is the user who makes the write, if the write names one.
func (w *Write) Actor() string {
	switch w.Kind {
	case KindSettings, KindBlock, KindMute, KindMutedWord, KindFollow, KindMarker:
		return w.IDs[0]
	case KindMember:
		return w.IDs[1]
	case KindPost:
		var author string
		_ = json.Unmarshal(w.Fields["authorId"], &author) // An edit may leave it out.
		return author
	default:
		return ""
	}
}

// Apply returns the record that the write leaves; old is nil for a fact that was never written.
// It returns old itself when the write changes nothing.
func (w *Write) Apply(old *Record, now Time) (*Record, error) {
	permanent := w.Kind == KindPost || w.Kind == KindUser
	next := &Record{Version: w.Version, Deleted: w.Delete}
	if old == nil {
		if w.Delete && !permanent && w.Version == nil {
			return nil, nil
		}
		return next, w.merge(next, nil, now)
	}
	versioned := w.Version != nil && old.Version != nil
	if versioned && *w.Version <= *old.Version {
		return old, nil
	}
	if permanent && old.Deleted && !w.Delete {
		switch {
		case versioned:
			return old, nil
		case w.Kind == KindPost:
			return old, ErrPostDeleted
		default:
			return old, ErrUserDeleted
		}
	}
	if w.Version == nil {
		next.Version = old.Version
	}
	if err := w.merge(next, old, now); err != nil {
		return old, err
	}
	if w.Version == nil && next.Deleted == old.Deleted && bytes.Equal(next.Fields, old.Fields) {
		return old, nil
	}
	return next, nil
}

func (w *Write) merge(next, old *Record, now Time) error {
	var stored Fields
	if old != nil {
		if err := json.Unmarshal(old.Fields, &stored); err != nil {
			return err
		}
	}
	fields := Fields{}
	if !w.Delete {
		maps.Copy(fields, stored)
		maps.Copy(fields, w.Fields)
	} else if w.Kind == KindPost {
		// Markers and other people's reposts still need the deleted post's place.
		fields["repostOf"] = stored["repostOf"]
		// An import can bring that place with the deletion.
		if old == nil && w.Fields["authorId"] != nil && w.Fields["publishedAt"] != nil {
			fields = Fields{"authorId": w.Fields["authorId"], "publishedAt": w.Fields["publishedAt"], "repostOf": w.Fields["repostOf"]}
		}
	}
	if w.Kind == KindPost && old != nil {
		fields["authorId"], fields["publishedAt"] = stored["authorId"], stored["publishedAt"]
	}
	maps.DeleteFunc(fields, isReset)
	if !w.Delete {
		if err := w.complete(fields, old == nil, now); err != nil {
			return err
		}
	}
	next.Fields = fields.Encode()
	return nil
}

// complete checks what only the merged record can show, and dates a new post.
func (w *Write) complete(fields Fields, created bool, now Time) error {
	if w.Kind == KindFeatured {
		return checkFeatured(fields)
	}
	if w.Kind != KindPost {
		return nil
	}
	if fields["repostOf"] != nil && (fields["replyTo"] != nil || fields["quoteOf"] != nil) {
		return Invalid("repostOf", "a repost cannot also be a reply or a quote")
	}
	if !created {
		return nil
	}
	if fields["authorId"] == nil {
		return Invalid("authorId", "is required to create a post")
	}
	if given := fields["publishedAt"]; given != nil {
		var at Time
		if err := json.Unmarshal(given, &at); err != nil || at <= now {
			return err
		}
		if at > now+MaxClockLead {
			return Invalid("publishedAt", "%s is more than 5 minutes ahead", at)
		}
	}
	fields["publishedAt"] = jsontext.Value(`"` + now.String() + `"`)
	return nil
}

func checkFeatured(fields Fields) error {
	var slot Featured
	switch err := json.Unmarshal(fields.Encode(), &slot); {
	case err != nil:
		return err
	case slot.Scene == "":
		return Invalid("scene", "is required")
	case slot.Position == 0:
		return Invalid("position", "is required")
	case slot.Until != nil && slot.From != nil && *slot.Until <= *slot.From:
		return Invalid("until", "must lie after from")
	}
	return nil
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
