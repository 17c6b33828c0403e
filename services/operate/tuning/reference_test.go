package tuning

import (
	"encoding/json/v2"
	"flag"
	"fmt"
	"os"
	"strings"
	"testing"
)

var update = flag.Bool("update", false, "rewrite the generated part of docs/config.md")

func TestReferencePageIsCurrent(t *testing.T) {
	const path, marker = "../../../docs/config.md", "-update -->\n"
	page, err := os.ReadFile(path)
	must(t, err)
	prose, _, found := strings.Cut(string(page), marker)
	if !found {
		t.Fatalf("%s has no %q", path, marker)
	}
	want := prose + marker + reference(t)
	if *update {
		must(t, os.WriteFile(path, []byte(want), 0o600))
	} else if string(page) != want {
		t.Errorf("%s is out of date: run go test ./services/operate/tuning -update", path)
	}
}

func reference(t *testing.T) string {
	var sections []string
	rows := map[string]string{}
	for _, s := range Default().Settings() {
		parts := strings.Split(s.Path, ".")
		depth := min(2, len(parts)-1)
		section, name, doc := strings.Join(parts[:depth], "."), strings.Join(parts[depth:], "."), s.Doc
		intro := s.SectionDoc + "\n\n"
		if len(parts) > depth+1 {
			// Small groups that repeat, such as the budgets of recall sources, share their parent's table.
			intro, doc = "", s.SectionDoc+" "+s.Doc
		}
		if rows[section] == "" {
			sections = append(sections, section)
			rows[section] = intro + "| Setting | Default | Range | Meaning |\n|---|---|---|---|\n"
		}
		value, err := json.Marshal(s.Value, json.Deterministic(true))
		must(t, err)
		limits, mark := s.Type, ""
		if s.Min != nil && s.Max != nil {
			limits = plain(*s.Min) + " to " + plain(*s.Max)
		}
		if s.Deployment {
			mark = " †"
		}
		rows[section] += fmt.Sprintf("| `%s`%s | `%s` | %s | %s |\n", name, mark, value, limits, doc)
	}
	var page strings.Builder
	for _, section := range sections {
		fmt.Fprintf(&page, "\n### %s\n\n%s", section, rows[section])
	}
	return page.String()
}

func TestEverySettingIsDescribedAndEveryNumberBounded(t *testing.T) {
	for _, s := range Default().Settings() {
		if s.Doc == "" || s.Type == "" {
			t.Errorf("%s has no doc tag, or an unknown type", s.Path)
		}
		if (s.Type == "integer" || s.Type == "number") && (s.Min == nil || s.Max == nil) {
			t.Errorf("%s has no min or no max", s.Path)
		}
	}
}
