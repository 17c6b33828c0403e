package importer

import (
	"bytes"
	"encoding/json/jsontext"
	"encoding/json/v2"
	"slices"
	"strconv"
	"strings"

	"twinfeed/feed"
	"twinfeed/services/intake/ingest"
)

// opens reports whether a --map reaches into the member with this path.
func (n *naming) opens(k *kind, path string) bool {
	return slices.ContainsFunc(n.maps, func(r *rule) bool {
		return (r.kind == nil || r.kind == k) && strings.HasPrefix(r.column, fold(path)+".")
	})
}

// eachMember visits the members of a row, and by their dotted paths those of the objects that visit opens.
func eachMember(object []byte, prefix string, visit func(path []byte, value jsontext.Value) (open bool, err error)) error {
	return ingest.Members("row", object, func(path []byte, value jsontext.Value) error {
		if prefix != "" {
			path = append([]byte(prefix), path...)
		}
		open, err := visit(path, value)
		if err != nil || !open || value.Kind() != '{' {
			return err
		}
		return eachMember(value, string(path)+".", visit)
	})
}

// extendedJSON is how mongoexport wraps the values that JSON has no type for.
type extendedJSON struct {
	OID     jsontext.Value `json:"$oid"`
	Date    jsontext.Value `json:"$date"`
	Long    *string        `json:"$numberLong"`
	Int     *string        `json:"$numberInt"`
	Double  *string        `json:"$numberDouble"`
	Decimal *string        `json:"$numberDecimal"`
}

// unwrap turns extended JSON into plain JSON, also inside lists and objects. What it cannot read is left for validation to refuse.
func unwrap(value jsontext.Value) jsontext.Value {
	if !bytes.Contains(value, []byte(`"$`)) {
		return value
	}
	var wrapper extendedJSON
	if json.Unmarshal(value, &wrapper, json.RejectUnknownMembers(true)) == nil {
		return wrapper.plain()
	}
	var list []jsontext.Value
	var object map[string]jsontext.Value
	var plain any
	switch {
	case json.Unmarshal(value, &list) == nil:
		for i := range list {
			list[i] = unwrapFlat(list[i])
		}
		plain = list
	case json.Unmarshal(value, &object) == nil:
		for name := range object {
			object[name] = unwrapFlat(object[name])
		}
		plain = object
	default:
		return value
	}
	encoded, _ := json.Marshal(plain, json.Deterministic(true)) // Its parts were just read.
	return encoded
}

// unwrapFlat goes into no list, and no deeper than the members of an attachment, so that nesting cannot make it slow.
func unwrapFlat(value jsontext.Value) jsontext.Value {
	const mostObjects = 8
	if value.Kind() != '{' || bytes.Count(value, []byte("{")) > mostObjects {
		return value
	}
	return unwrap(value)
}

func (w *extendedJSON) plain() jsontext.Value {
	for _, number := range []*string{w.Long, w.Int, w.Double, w.Decimal} {
		if number == nil {
			continue
		}
		if value := jsontext.Value(*number); value.Kind() == '0' && value.IsValid() {
			return value
		}
		return ingest.Quote(*number)
	}
	if w.OID != nil {
		return w.OID
	}
	date := unwrapFlat(w.Date)
	// A number is milliseconds, however small it is.
	if milliseconds, err := strconv.ParseInt(string(date), 10, 64); err == nil {
		return timeValue(feed.Time(milliseconds))
	}
	return date
}
