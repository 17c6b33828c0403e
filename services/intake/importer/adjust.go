package importer

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"twinfeed/feed"
)

// valueRule is one --set, or one --replace.
type valueRule struct {
	given string
	// kind is nil for all kinds.
	kind            *kind
	field, old, new string
	used            bool
}

func (r *valueRule) fieldIn(f *file) *field {
	if r.kind != nil && r.kind != f.kind {
		return nil
	}
	return f.kind.field(r.field)
}

// valueRules give rows the values that their files lack or spell otherwise.
type valueRules struct{ sets, replaces []*valueRule }

func newValueRules(o Options) (*valueRules, error) {
	var rules valueRules
	for _, given := range o.Set {
		field, value, _ := strings.Cut(given, "=")
		k, field := cutKind(field)
		if field == "" || value == "" {
			return nil, fmt.Errorf("--set %s: write it as field=value", given)
		}
		rules.sets = append(rules.sets, &valueRule{given: given, kind: k, field: fold(field), new: value})
	}
	for _, given := range o.Replace {
		field, change, _ := strings.Cut(given, ":")
		old, value, complete := strings.Cut(change, "=")
		k, field := cutKind(field)
		if field == "" || !complete {
			return nil, fmt.Errorf("--replace %s: write it as field:old=new", given)
		}
		rules.replaces = append(rules.replaces, &valueRule{given: given, kind: k, field: fold(field), old: strings.TrimSpace(old), new: value})
	}
	return &rules, nil
}

// replacement is a --replace in one file.
type replacement struct {
	field    *field
	old, new string
}

// bind gives a file, whose columns have their fields, the rules that apply to it.
func (rules *valueRules) bind(f *file) error {
	var problems []error
	for _, r := range rules.replaces {
		if field := r.fieldIn(f); field != nil && f.has(field.Name) {
			r.used = true
			f.replacements = append(f.replacements, replacement{field, r.old, r.new})
		}
	}
	for _, r := range rules.sets {
		field := r.fieldIn(f)
		if field == nil {
			continue
		}
		r.used = true
		if f.has(field.Name) {
			problems = append(problems, fmt.Errorf("%s: --set %s: %s is given already; --ignore its column, or change its values with --replace",
				f.path, r.given, field.Name))
		}
		f.constants = append(f.constants, cell{field: field, text: r.new})
	}
	return errors.Join(problems...)
}

// unused reports the rules that apply to no file, since a misspelt one might have restricted rows.
func (rules *valueRules) unused() (problems []error) {
	for _, r := range rules.sets {
		if !r.used {
			problems = append(problems, fmt.Errorf("--set %s: no file's kind has that field", r.given))
		}
	}
	for _, r := range rules.replaces {
		if !r.used {
			problems = append(problems, fmt.Errorf("--replace %s: no file has a column for that field; it is written field:old=new", r.given))
		}
	}
	return problems
}

// adjust applies --replace and --set to a row. No cell is replaced twice, so two values can be swapped.
func (f *file) adjust(r *row) {
	var replaced []*field
	for _, change := range f.replacements {
		i := slices.IndexFunc(r.cells, func(c cell) bool { return c.field == change.field })
		old := ""
		if i >= 0 && r.cells[i].json.Kind() != 'n' {
			old = strings.TrimSpace(r.cells[i].spelling())
		}
		if !change.matches(old) || slices.Contains(replaced, change.field) {
			continue
		}
		replaced = append(replaced, change.field)
		if i >= 0 {
			r.cells = slices.Delete(r.cells, i, i+1)
		}
		if change.new != "" {
			r.cells = append(r.cells, cell{field: change.field, text: change.new})
		}
	}
	r.cells = append(r.cells, f.constants...)
}

// matches ignores letter case, except in ids.
func (c replacement) matches(text string) bool {
	return text == c.old || c.field.Shape != feed.IDShape && strings.EqualFold(text, c.old)
}
