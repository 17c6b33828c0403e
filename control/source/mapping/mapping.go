// Package mapping reads the file that says which of an app's tables hold which facts.
package mapping

import (
	"crypto/sha256"
	"fmt"
	"slices"

	"twinfeed/feed"
)

// Likes and Collects are mapped like facts, though they are stored as events.
var Likes, Collects = reactionKind("like"), reactionKind("collect")

// Kinds lists all that can be mapped.
var Kinds = append(slices.Clone(feed.Kinds), Likes, Collects)

func reactionKind(name string) *feed.Kind {
	return &feed.Kind{
		Name: name, Plural: name + "s", Actor: "userId",
		Keys:   []feed.KeyField{{Name: "userId", Shape: feed.IDShape, Names: feed.AUser}, {Name: "postId", Shape: feed.IDShape, Names: feed.APost}},
		Fields: []feed.Field{{Name: "at", Shape: feed.TimeShape}},
	}
}

// File is a mapping whose form is right. Only the source can tell whether its SQL is.
type File struct {
	Path    string
	Entries []*Entry
}

// Entry maps one table to one kind.
type Entry struct {
	Kind  *feed.Kind
	Table Text
	// Where is "true" if the file gives none.
	Where   Text
	Fields  []Field
	Watches []Watch
}

// Text is a value in the file.
type Text struct {
	Value string
	Line  int
}

// Field is a key or a field, with the SQL that gives it.
type Field struct {
	*feed.Field
	SQL Text
}

// Watch names a column of another table that holds the mapped table's primary key.
type Watch struct{ Table, Column Text }

// Keys are the fields that identify a fact.
func (e *Entry) Keys() []Field {
	return slices.DeleteFunc(slices.Clone(e.Fields), func(f Field) bool { return e.Kind.KeyIndex(f.Name) < 0 })
}

// Sum changes with the file's meaning, and not with its comments or layout.
func (f *File) Sum() string {
	var lines []string
	for _, e := range f.Entries {
		lines = append(lines, fmt.Sprintf("%s from %q where %q", e.Kind.Name, e.Table.Value, e.Where.Value))
		for _, field := range e.Fields {
			lines = append(lines, fmt.Sprintf("%s.%s is %q", e.Kind.Name, field.Name, field.SQL.Value))
		}
		for _, watch := range e.Watches {
			lines = append(lines, fmt.Sprintf("%s watches %q %q", e.Kind.Name, watch.Table.Value, watch.Column.Value))
		}
	}
	slices.Sort(lines)
	return fmt.Sprintf("%x", sha256.Sum256(fmt.Append(nil, lines)))
}

// Mistake is something wrong on a line of the file.
type Mistake struct {
	Path  string
	Line  int
	Cause string
}

func (m *Mistake) Error() string { return fmt.Sprintf("%s:%d: %s", m.Path, m.Line, m.Cause) }

// Mistake blames a line.
func (f *File) Mistake(line int, format string, args ...any) error {
	return &Mistake{Path: f.Path, Line: line, Cause: fmt.Sprintf(format, args...)}
}
