package importer

import (
	"context"
	"slices"
	"strings"

	"twinfeed/feed"
)

// kind is what a file can hold.
type kind struct {
	name     string
	fields   []*field
	required []string
	// aliases lists, for a field, the other folded names of its column.
	aliases map[string]string
	// dated names the field that defaults to the present.
	dated string
	// passesOver, if set, says which unknown columns are no mistake.
	passesOver func(column string) bool
	load       func(context.Context, *fileRun) error
}

type field struct {
	feed.Field
	name []byte
	// choices finds an enumerated value by its folded spelling.
	choices map[string]string
}

// kinds is in the order of loading: what restricts comes before what it restricts.
var kinds = slices.Concat([]*kind{configKind(), experimentKind()}, factKinds(), []*kind{
	reactionKind(), eventKind(), toggleKind("likes", feed.Like), toggleKind("collects", feed.Collect),
})

func newFields(declared ...feed.Field) (fields []*field) {
	for _, d := range declared {
		f := &field{Field: d, name: []byte(d.Name)}
		if d.Choices != nil {
			f.choices = map[string]string{}
		}
		for _, choice := range d.Choices {
			f.choices[fold(choice)] = choice
		}
		fields = append(fields, f)
	}
	return fields
}

// happened reports whether the field is the time of something past, and not of something planned.
func (f *field) happened() bool {
	return f.Shape == feed.TimeShape && !f.Planned
}

// isWord reports whether the field is a key that may be any word, also one that elsewhere marks an empty cell.
func (f *field) isWord() bool { return f.Name == "word" || f.Name == "tag" }

func kindNamed(name string) *kind {
	name = fold(name)
	if name == "community" {
		name = "communities"
	}
	if i := slices.IndexFunc(kinds, func(k *kind) bool { return fold(k.name) == name || fold(k.name) == name+"s" }); i >= 0 {
		return kinds[i]
	}
	return nil
}

func kindNames() string {
	var names []string
	for _, k := range kinds {
		names = append(names, k.name)
	}
	return strings.Join(names, ", ")
}

func (k *kind) field(folded string) *field {
	if i := slices.IndexFunc(k.fields, func(f *field) bool { return strings.EqualFold(f.Name, folded) }); i >= 0 {
		return k.fields[i]
	}
	return nil
}

func (k *kind) fieldNames() string {
	var names []string
	for _, f := range k.fields {
		names = append(names, f.Name)
	}
	return strings.Join(names, ", ")
}
