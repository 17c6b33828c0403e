package mapping

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"

	"go.yaml.in/yaml/v4"

	"twinfeed/feed"
)

// Read reads a mapping file, and reports all the mistakes in its form at once.
func Read(path string) (*File, error) {
	text, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	p := parser{File: &File{Path: path}}
	decoder := yaml.NewDecoder(bytes.NewReader(text))
	var document, second yaml.Node
	switch err := decoder.Decode(&document); {
	case errors.Is(err, io.EOF):
		return nil, p.Mistake(1, "maps nothing")
	case err != nil:
		return nil, fmt.Errorf("%s: %w", path, err)
	case !errors.Is(decoder.Decode(&second), io.EOF):
		return nil, p.Mistake(max(1, second.Line), "has more than one YAML document; remove the line with ---")
	}
	p.eachMember(document.Content[0], "the file", p.addEntry)
	if len(p.Entries) == 0 && len(p.mistakes) == 0 {
		p.blame(1, "maps nothing")
	}
	return p.File, errors.Join(p.mistakes...)
}

type parser struct {
	*File
	mistakes []error
}

func (p *parser) blame(line int, format string, args ...any) {
	p.mistakes = append(p.mistakes, p.Mistake(line, format, args...))
}

var withoutSeparators = strings.NewReplacer("_", "", "-", "")

func sameName(a, b string) bool {
	return strings.EqualFold(withoutSeparators.Replace(a), withoutSeparators.Replace(b))
}

func resolve(node *yaml.Node) *yaml.Node {
	if node.Kind == yaml.AliasNode {
		return node.Alias
	}
	return node
}

func (p *parser) eachMember(node *yaml.Node, what string, visit func(name Text, value *yaml.Node)) {
	if node = resolve(node); node.Kind != yaml.MappingNode {
		p.blame(node.Line, "%s must hold names with values, as in {name: value}", what)
		return
	}
	var earlier []string
	for pair := range slices.Chunk(node.Content, 2) {
		name := Text{pair[0].Value, pair[0].Line}
		if slices.ContainsFunc(earlier, func(other string) bool { return sameName(other, name.Value) }) {
			p.blame(name.Line, "%s has %s twice", what, name.Value)
			continue
		}
		earlier = append(earlier, name.Value)
		visit(name, pair[1])
	}
}

func (p *parser) text(name Text, node *yaml.Node) Text {
	switch node = resolve(node); {
	case node.Kind != yaml.ScalarNode:
		p.blame(node.Line, "%s must be one line or block of text; put it in double quotes if it starts with [ or {", name.Value)
	case strings.TrimSpace(node.Value) == "":
		p.blame(name.Line, "%s is empty", name.Value)
	}
	return Text{strings.TrimSpace(node.Value), node.Line}
}

func (p *parser) addEntry(name Text, node *yaml.Node) {
	i := slices.IndexFunc(Kinds, func(k *feed.Kind) bool { return sameName(k.Plural, name.Value) })
	if i < 0 {
		var known []string
		for _, kind := range Kinds {
			known = append(known, kind.Plural)
		}
		p.blame(name.Line, "%q is no kind that can be synced (known: %s)", name.Value, strings.Join(known, ", "))
		return
	}
	e := &Entry{Kind: Kinds[i], Where: Text{"true", name.Line}}
	p.eachMember(node, name.Value, func(member Text, value *yaml.Node) {
		switch strings.ToLower(member.Value) {
		case "table":
			e.Table = p.text(member, value)
		case "where":
			e.Where = p.text(member, value)
		case "fields":
			p.eachMember(value, "fields", func(field Text, sql *yaml.Node) { p.addField(e, field, sql) })
		case "watch":
			p.eachMember(value, "watch", func(table Text, column *yaml.Node) {
				e.Watches = append(e.Watches, Watch{table, p.text(table, column)})
			})
		default:
			p.blame(member.Line, "%q is not known (known: table, where, fields, watch)%s", member.Value, commaHint(value))
		}
	})
	if e.Table.Line == 0 {
		p.blame(name.Line, "%s needs a table", name.Value)
	}
	required := e.Kind.KeyNames()
	if e.Kind == feed.KindPost {
		required = append(required, "authorId")
	}
	for _, field := range required {
		if !slices.ContainsFunc(e.Fields, func(f Field) bool { return f.Name == field }) {
			p.blame(name.Line, "%s needs the field %s", name.Value, field)
		}
	}
	p.Entries = append(p.Entries, e)
}

// commaHint explains a name without a value, which is what YAML makes of the rest of an expression after a comma.
func commaHint(value *yaml.Node) string {
	if value.Kind == yaml.ScalarNode && value.Value == "" {
		return "; inside { }, SQL with a comma needs double quotes"
	}
	return ""
}

func (p *parser) addField(e *Entry, name Text, sql *yaml.Node) {
	var known []*feed.Field
	for i := range e.Kind.Keys {
		known = append(known, &e.Kind.Keys[i].Field)
	}
	for i := range e.Kind.Fields {
		// That one follows from where.
		if e.Kind.Fields[i].Name != feed.WithheldField {
			known = append(known, &e.Kind.Fields[i])
		}
	}
	var names []string
	for _, field := range known {
		if sameName(field.Name, name.Value) {
			e.Fields = append(e.Fields, Field{field, p.text(name, sql)})
			return
		}
		names = append(names, field.Name)
	}
	p.blame(name.Line, "%q is no field of %s (known: %s)%s", name.Value, e.Kind.Plural, strings.Join(names, ", "), commaHint(sql))
}
