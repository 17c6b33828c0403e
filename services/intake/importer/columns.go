package importer

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"unicode"
)

type column struct {
	name string
	// field is nil for a column that is not read.
	field            *field
	unnamed, ignored bool
	// opened is a JSON member that a --map reaches into, and nested is one inside such a member.
	opened, nested bool
}

// rule is one --map or --ignore.
type rule struct {
	given string
	// kind is nil for all kinds, and field is empty for --ignore.
	kind          *kind
	field, column string
	used          bool
}

func (r *rule) covers(k *kind, name string) bool {
	return (r.kind == nil || r.kind == k) && r.column == fold(name)
}

// naming matches columns to fields.
type naming struct {
	maps, ignores []*rule
	values        *valueRules
}

// How surely a column means a field. Of two columns for one field, the surer is read and the other is unknown.
const (
	byAlias = iota + 1
	byName
	byMap
)

// fold drops what does not tell names apart.
func fold(name string) string {
	return strings.Map(func(r rune) rune {
		if r == '_' || r == '-' || r == '\ufeff' || unicode.IsSpace(r) {
			return -1
		}
		return unicode.ToLower(r)
	}, name)
}

func cutKind(text string) (*kind, string) {
	if prefix, rest, found := strings.Cut(text, "."); found && kindNamed(prefix) != nil {
		return kindNamed(prefix), rest
	}
	return nil, text
}

func newNaming(o Options) (*naming, error) {
	values, err := newValueRules(o)
	if err != nil {
		return nil, err
	}
	n := naming{values: values}
	for _, given := range o.Map {
		field, column, _ := strings.Cut(given, "=")
		k, field := cutKind(field)
		if field == "" || column == "" {
			return nil, fmt.Errorf("--map %s: write it as field=column", given)
		}
		n.maps = append(n.maps, &rule{given: given, kind: k, field: fold(field), column: fold(column)})
	}
	for _, given := range o.Ignore {
		k, column := cutKind(given)
		n.ignores = append(n.ignores, &rule{given: given, kind: k, column: fold(column)})
	}
	return &n, nil
}

func (n *naming) match(k *kind, name string) (*field, int) {
	for _, r := range n.maps {
		if f := k.field(r.field); f != nil && r.covers(k, name) {
			r.used = true
			return f, byMap
		}
	}
	if f := k.field(fold(name)); f != nil {
		return f, byName
	}
	for _, f := range k.fields {
		if slices.Contains(strings.Fields(k.aliases[f.Name]), fold(name)) {
			return f, byAlias
		}
	}
	return nil, 0
}

// bind gives each column its field, and says what stands in the way.
func (n *naming) bind(files []*file) error {
	// --ignore created_at, added for follows, must not take the time from posts.
	unknown := map[string]bool{}
	for _, f := range files {
		_ = n.assign(f) // It is assigned again below.
		for _, c := range f.columns {
			unknown[fold(c.name)] = unknown[fold(c.name)] || c.field == nil && f.kind.passesOver == nil
		}
	}
	var problems []error
	for _, f := range files {
		for i := range f.columns {
			c := &f.columns[i]
			c.ignored = slices.ContainsFunc(n.ignores, func(r *rule) bool {
				return r.covers(f.kind, c.name) && (r.kind != nil || c.field == nil || !unknown[r.column])
			})
		}
		several := slices.ContainsFunc(files, func(other *file) bool { return other.kind != f.kind })
		problems = append(problems, n.assign(f), n.values.bind(f), f.checkColumns(several))
	}
	for _, r := range n.maps {
		if !r.used {
			problems = append(problems, fmt.Errorf("--map %s: no file has both that field and that column; it is written field=column", r.given))
		}
	}
	return errors.Join(append(problems, n.values.unused()...)...)
}

func (n *naming) assign(f *file) error {
	sureness := make([]int, len(f.columns))
	surest := map[*field]int{}
	for i := range f.columns {
		c := &f.columns[i]
		if c.field = nil; !c.ignored {
			if c.field, sureness[i] = n.match(f.kind, c.name); c.opened && sureness[i] == byAlias {
				c.field = nil
			}
			surest[c.field] = max(surest[c.field], sureness[i])
		}
	}
	var problems []error
	taken := map[*field]string{}
	for i := range f.columns {
		c := &f.columns[i]
		earlier, repeated := taken[c.field]
		switch {
		case c.field == nil:
		case sureness[i] < surest[c.field]:
			c.field = nil
		case !repeated:
			taken[c.field] = c.name
		case fold(earlier) != fold(c.name):
			problems = append(problems, fmt.Errorf("%s: the columns %q and %q both mean %s; add --ignore %s or --ignore %s",
				f.path, earlier, c.name, c.field.Name, shellWord(earlier), shellWord(c.name)))
		case f.dialect != nil:
			problems = append(problems, fmt.Errorf("%s: the column %q occurs twice; remove or rename one", f.path, c.name))
		}
	}
	return errors.Join(problems...)
}

func (f *file) has(name string) bool {
	return slices.ContainsFunc(f.columns, func(c column) bool { return c.field != nil && c.field.Name == name }) ||
		slices.ContainsFunc(f.constants, func(c cell) bool { return c.field.Name == name })
}

func (f *file) checkColumns(amongOtherKinds bool) error {
	scope := ""
	if amongOtherKinds {
		scope = f.kind.name + "."
	}
	var problems []error
	var passedOver []string
	for _, c := range f.columns {
		switch {
		case c.field != nil || c.ignored || c.unnamed || c.opened:
		case f.kind.passesOver != nil && f.kind.passesOver(c.name), c.nested && !mayRestrict(c.name[strings.LastIndex(c.name, ".")+1:]):
			passedOver = append(passedOver, c.name)
		default:
			problems = append(problems, fmt.Errorf("%s: the column %q is not known; %s", f.path, c.name, f.advise(c.name, scope)))
		}
	}
	for _, name := range f.kind.required {
		if len(f.columns) > 0 && !f.has(name) {
			problems = append(problems, fmt.Errorf("%s: no column gives %s; add --map %s%[2]s=COLUMN, or --set %[3]s%[2]s=VALUE", f.path, name, scope))
		}
	}
	if len(problems) > 0 {
		return errors.Join(append(problems, fmt.Errorf("  (the fields of %s: %s)", f.kind.name, f.kind.fieldNames()))...)
	}
	if len(passedOver) > 0 {
		f.note("these columns are passed over, so every row counts whatever they say: %q", passedOver)
	}
	if dated := f.kind.dated; dated != "" && len(f.columns) > 0 && !f.has(dated) {
		f.note("no column gives %s, so new rows are dated now; --map %[1]s=COLUMN names one", dated)
	}
	return nil
}
