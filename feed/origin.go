package feed

import (
	"bytes"
	"encoding/json/jsontext"
	"encoding/json/v2"
	"slices"
)

// originFields are those that a post's edits do not change. Each comes from the lowest version that names it.
var originFields = []string{"authorId", "publishedAt", "replyTo"}

var (
	errNoAuthor = Invalid("authorId", "is required to create a post")

	jsonNull = jsontext.Value("null")
	jsonSelf = jsontext.Value(`"` + Self + `"`)
)

// origin is what one write said about the origin fields, and about whether the post is a draft. A record keeps the few
// that decide those, in version order, so that a write which arrives late can take its place among them.
type origin struct {
	Version     *int64         `json:"version,omitzero"`
	AuthorID    jsontext.Value `json:"authorId,omitzero"`
	PublishedAt jsontext.Value `json:"publishedAt,omitzero"`
	ReplyTo     jsontext.Value `json:"replyTo,omitzero"`
	// Self and Open say that the write named the audience: as self, or as any other.
	Self bool `json:"self,omitzero"`
	Open bool `json:"open,omitzero"`
}

func (o origin) namesAuthor() bool   { return o.AuthorID != nil }
func (o origin) namesTime() bool     { return o.PublishedAt != nil }
func (o origin) namesParent() bool   { return o.ReplyTo != nil }
func (o origin) namesAudience() bool { return o.Self || o.Open }
func (o origin) opens() bool         { return o.Open }

// originOf reads a write. One without a version names all that it leaves out, since no write can come before it.
func originOf(fields Fields, version *int64) origin {
	o := origin{Version: version, AuthorID: fields["authorId"], PublishedAt: fields["publishedAt"], ReplyTo: fields["replyTo"]}
	if _, named := fields["replyTo"]; o.ReplyTo == nil && (named || version == nil) {
		o.ReplyTo = jsonNull
	}
	audience, named := fields["audience"]
	// A post that sync withholds from the start is a draft too.
	o.Self = bytes.Equal(audience, jsonSelf) || version == nil && bytes.Equal(fields[WithheldField], jsonTrue)
	o.Open = !o.Self && (named || version == nil)
	return o
}

// soleOrigin is the origins of a post that one write created as it is now.
func (r *openedRecord) soleOrigin(version *int64) []origin {
	if r.kind != KindPost || r.fields["authorId"] == nil {
		return nil
	}
	return []origin{originOf(r.fields, version)}
}

func sameOrigins(a, b []origin) bool {
	return slices.EqualFunc(a, b, func(a, b origin) bool {
		return sameVersion(a.Version, b.Version) && a.Self == b.Self && a.Open == b.Open &&
			bytes.Equal(a.AuthorID, b.AuthorID) && bytes.Equal(a.PublishedAt, b.PublishedAt) && bytes.Equal(a.ReplyTo, b.ReplyTo)
	})
}

// setOrigin takes in what a write says about the origin fields.
func (r *openedRecord) setOrigin(w *Write, now Time) error {
	added := originOf(w.Fields, w.Version)
	created := r.fields["authorId"] != nil
	place := len(r.origins)
	switch {
	case w.Version != nil:
		for place > 0 && r.origins[place-1].Version != nil && *r.origins[place-1].Version > *w.Version {
			place--
		}
	case !created && !added.namesAuthor():
		return errNoAuthor
	case !created:
		place = 0
	default:
		// All that an edit without a version can do here is to open a draft.
		_, namesAudience := w.Fields["audience"]
		_, namesWithheld := w.Fields[WithheldField]
		if !namesAudience && !namesWithheld || originOf(r.fields, nil).Self || !isDraft(r.origins) {
			return nil
		}
		added = origin{Version: r.version, PublishedAt: added.PublishedAt, Open: true}
	}

	var tooFarAhead error
	if added.namesTime() || w.Version == nil && !created {
		added.PublishedAt, tooFarAhead = publicationTime(added.PublishedAt, now)
	}
	before := resolve(r.origins)
	all := slices.Insert(r.origins, place, added)
	if tooFarAhead != nil && datingOrigin(all) == place {
		return tooFarAhead
	}
	r.origins = deciding(all)

	// Only what changed is set, since an import may have moved the time away from what the origins say.
	for name, value := range resolve(r.origins) {
		if !bytes.Equal(value, before[name]) {
			r.fields[name] = value
		}
	}
	if r.fields["authorId"] != nil && r.fields["publishedAt"] == nil {
		r.fields["publishedAt"] = timeValue(now)
	}
	return nil
}

// resolve gives the origin fields that some write has named.
func resolve(origins []origin) Fields {
	fields := Fields{}
	if i := slices.IndexFunc(origins, origin.namesAuthor); i >= 0 {
		fields["authorId"] = origins[i].AuthorID
	}
	if i := datingOrigin(origins); i >= 0 {
		fields["publishedAt"] = origins[i].PublishedAt
	}
	if i := slices.IndexFunc(origins, origin.namesParent); i >= 0 {
		fields["replyTo"] = origins[i].ReplyTo
		if bytes.Equal(origins[i].ReplyTo, jsonNull) {
			fields["replyTo"] = nil
		}
	}
	return fields
}

// datingOrigin finds the write that gives the post its time: the one that opened a draft, or else the first to name one.
func datingOrigin(origins []origin) int {
	opening := slices.IndexFunc(origins, origin.opens)
	if opening >= 0 && origins[opening].namesTime() && isDraft(origins[:opening]) {
		return opening
	}
	return slices.IndexFunc(origins, origin.namesTime)
}

// isDraft reports whether the post was created for its author alone, and has not been opened.
func isDraft(origins []origin) bool {
	creation := slices.IndexFunc(origins, origin.namesAuthor)
	return slices.ContainsFunc(origins[:creation+1], origin.namesAudience) && !slices.ContainsFunc(origins, origin.opens)
}

// deciding keeps the origins that are the first to say something. No write that arrives later can make another count.
func deciding(origins []origin) (kept []origin) {
	sayings := []func(origin) bool{origin.namesAuthor, origin.namesTime, origin.namesParent, origin.namesAudience, origin.opens}
	for _, o := range origins {
		isFirst := func(says func(origin) bool) bool { return says(o) && !slices.ContainsFunc(kept, says) }
		if slices.ContainsFunc(sayings, isFirst) {
			kept = append(kept, o)
		}
	}
	return kept
}

// publicationTime is the given time, or the present for one that is missing or ahead. Far ahead is an error too.
func publicationTime(given jsontext.Value, now Time) (jsontext.Value, error) {
	if given == nil {
		return timeValue(now), nil
	}
	var at Time
	if err := json.Unmarshal(given, &at); err != nil || at <= now {
		return given, err
	}
	if at > now+MaxClockLead {
		return timeValue(now), Invalid("publishedAt", "%s is more than 5 minutes ahead", at)
	}
	return timeValue(now), nil
}

func timeValue(at Time) jsontext.Value { return jsontext.Value(`"` + at.String() + `"`) }
