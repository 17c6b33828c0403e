package feed

// Limits on single values.
const (
	MaxIDBytes   = 256
	MaxTextBytes = 64 << 10

	maxNameBytes = 1024
	maxURLBytes  = 8192
	maxMedia     = 100
	maxMentions  = 50
	// MaxEntries is the longest that any list of a fact may be.
	MaxEntries = 2048
	// maxCount is the largest integer that JavaScript holds exactly.
	maxCount = 1 << 53
)

// Shape is the JSON that a field takes.
type Shape uint8

// The shapes.
const (
	TextShape Shape = iota
	IDShape
	TimeShape
	BoolShape
	NumberShape
	// ListShape is a list of strings or numbers.
	ListShape
	// JSONShape is an object of Members, a list of Entry, or with neither the app's own data.
	JSONShape
)

// Field describes one member of a fact. Package ingest checks values against it.
type Field struct {
	Name  string
	Shape Shape
	// Least and Most bound a number. Most also bounds the bytes of a text, and the entries of a list.
	Least, Most int64
	// Choices, if set, are all the values that it, or each entry of it, may have.
	Choices []string
	// Label marks a text that is compared in the form that Label gives it. Language marks a label that is a language tag.
	Label, Language bool
	// Fraction marks a number that need not be whole, and Planned a time that may lie ahead.
	Fraction, Planned bool
	Entry             *Field
	Members           []Field

	// Default is the JSON that a read shows while the field is not set.
	Default string
	// Aliases are other names of its column in an imported file: in lower case, letters only, with spaces between them.
	Aliases string
}

func textField(name string, most int64) Field { return Field{Name: name, Most: most} }

func labelField(name string) Field { return Field{Name: name, Most: MaxLabelBytes, Label: true} }

func languageField(name string) Field {
	return Field{Name: name, Most: MaxLabelBytes, Label: true, Language: true}
}

func choiceField[T ~string](name string, choices ...T) Field {
	return Field{Name: name, Choices: Strings(choices)}
}

func idField(name string) Field { return Field{Name: name, Shape: IDShape} }

func timeField(name string) Field { return Field{Name: name, Shape: TimeShape} }

func plannedField(name string) Field { return Field{Name: name, Shape: TimeShape, Planned: true} }

// offField and onField are flags, named for how they start.
func offField(name string) Field { return Field{Name: name, Shape: BoolShape, Default: "false"} }

func onField(name string) Field { return Field{Name: name, Shape: BoolShape, Default: "true"} }

func integerField(name string, least, most int64) Field {
	return Field{Name: name, Shape: NumberShape, Least: least, Most: most}
}

func countField(name string) Field { return integerField(name, 0, maxCount) }

func fractionField(name string) Field { return Field{Name: name, Shape: NumberShape, Fraction: true} }

func dataField(name string) Field { return Field{Name: name, Shape: JSONShape} }

func objectField(name string, members ...Field) Field {
	return Field{Name: name, Shape: JSONShape, Members: members}
}

// listField makes a list of strings or numbers, under the name of its entry.
func listField(entry Field) Field {
	return Field{Name: entry.Name, Shape: ListShape, Most: MaxTags, Choices: entry.Choices, Entry: &entry}
}

func objectListField(name string, most int64, members ...Field) Field {
	return Field{Name: name, Shape: JSONShape, Most: most, Entry: new(objectField(name, members...))}
}

func (f Field) upTo(entries int64) Field {
	f.Most = entries
	return f
}

func (f Field) byDefault(value string) Field {
	f.Default = value
	return f
}

func (f Field) alias(names string) Field {
	f.Aliases = names
	return f
}

// Strings converts the values of a string type.
func Strings[T ~string](values []T) []string {
	texts := make([]string, len(values))
	for i, value := range values {
		texts[i] = string(value)
	}
	return texts
}
