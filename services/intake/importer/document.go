package importer

import (
	"bytes"
	"encoding/json/jsontext"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"twinfeed/services/intake/ingest"
)

// outline is what the start of a file shows of its first JSON object.
type outline struct {
	members []string
	// lists are the paths to its arrays of objects.
	lists [][]string
	// alone is false if another value follows it.
	alone bool
}

// outlineOf reads as far as the head goes, which may be the middle of the object.
func outlineOf(head []byte) outline {
	o := outline{alone: true}
	d := jsontext.NewDecoder(bytes.NewReader(head))
	arrays := 0
	for {
		token, err := d.ReadToken()
		if err != nil {
			// A broken first line is a bad row if others follow it.
			o.alone = !bytes.Contains(head, []byte("\n{"))
			return o
		}
		_, read := d.StackIndex(d.StackDepth())
		switch {
		case d.StackDepth() == 0:
			o.alone = d.PeekKind() == 0
			return o
		case d.StackDepth() == 1 && read%2 == 1:
			o.members = append(o.members, token.String())
		case token.Kind() == '[':
			if arrays == 0 && d.PeekKind() == '{' {
				o.lists = append(o.lists, slices.Collect(d.StackPointer().Tokens()))
			}
			arrays++
		case token.Kind() == ']':
			arrays--
		}
	}
}

// refuseDocument keeps one JSON document that wraps its rows from being read as a row.
func (f *file) refuseDocument(head []byte, names *naming) error {
	o := outlineOf(head)
	if f.exported || !o.alone || len(o.lists) == 0 {
		return nil
	}
	for _, path := range o.lists {
		// These wrappers may have an id of their own.
		switch name := path[len(path)-1]; {
		case path[0] == "data":
			// A row's own data may hold anything.
		case name == "orderedItems" || name == "items" && slices.Contains(o.members, "@context"):
			return documentError("an ActivityPub collection, such as an outbox", path)
		case kindNamed(name) == f.kind:
			return documentError("one JSON document", path)
		}
	}
	for _, required := range f.kind.required {
		given := slices.ContainsFunc(o.members, func(member string) bool {
			field, _ := names.match(f.kind, member)
			return field != nil && field.Name == required || names.opens(f.kind, member)
		})
		if !given && o.lists[0][0] != "media" {
			return documentError("one JSON document", o.lists[0])
		}
	}
	return nil
}

var jqName = regexp.MustCompile(`^[A-Za-z_]\w*$`)

func documentError(what string, path []string) error {
	var filter strings.Builder
	for _, name := range path {
		if !jqName.MatchString(name) {
			name = string(ingest.Quote(name))
		}
		filter.WriteString("." + name)
	}
	return fmt.Errorf("is %s, with its rows nested in %.80q, not JSON Lines; put each row on a line of its own with: jq -c %s",
		what, strings.Join(path, "."), shellWord(filter.String()+"[]"))
}
