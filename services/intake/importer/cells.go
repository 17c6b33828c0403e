package importer

import (
	"bytes"
	"encoding/csv"
	"encoding/json/jsontext"
	"errors"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"twinfeed/feed"
	"twinfeed/services/intake/ingest"
)

var (
	errEncoding  = errors.New("is not valid UTF-8; if the file is Windows-1252, as spreadsheets often save it, add --encoding windows-1252")
	errMangledID = errors.New("looks like an id that a spreadsheet or data frame turned into a number or an error; " +
		"save that column as text, or use a string in JSON Lines if the id is really spelled so")
	errGrouped = errors.New("could have a thousands separator or a decimal mark; write it without separators")
	errNotJSON = errors.New("must be JSON")

	mangledID     = regexp.MustCompile(`^(-?\d([.,]\d+)?[eE]\+\d+|-?\d+[.,]0+|-?\d{1,3}(,\d{3})+([.]0+)?|#[A-Z/0]+[!?])$`)
	onceGrouped   = regexp.MustCompile(`^-?[1-9]\d{0,2}[.,]\d{3}$`)
	plainlyGroups = regexp.MustCompile(`^-?\d{1,3}((,\d{3}){2,}|(\.\d{3}){2,}|([ '’\x{a0}\x{202f}]\d{3})+)$`)
	// A spreadsheet keeps only the first few digits of a number that has twelve or more.
	roundedNumber = regexp.MustCompile(`^-?\d(\.\d{1,5})?[eE]\+?(1[1-9]|[2-9]\d)$`)
	notDigits     = regexp.MustCompile(`[^\d-]`)
)

// cell is one value of a row: text from a table, or JSON.
type cell struct {
	field *field
	text  string
	json  jsontext.Value
}

// leftOut reports whether a table's cell holds no value. Databases write that as \N or NULL.
func (f *field) leftOut(text string) bool {
	switch strings.TrimSpace(text) {
	case "", `\N`:
		return true
	case "NULL":
		return !f.isWord()
	case "null":
		return f.Shape != feed.TextShape && f.Shape != feed.IDShape
	default:
		return false
	}
}

// spelling is the cell as text, without the quotes of a JSON string.
func (c *cell) spelling() string {
	if c.json == nil {
		return c.text
	}
	if text, err := ingest.String(c.json, maxRowBytes); err == nil {
		return text
	}
	return string(c.json)
}

func (c *cell) time(dateOrder string) (feed.Time, error) {
	return parseTime(strings.TrimSpace(c.spelling()), dateOrder)
}

// value turns the cell into the JSON that the API would be sent. Validating that is left to the API's code.
func (c *cell) value(dateOrder string, shift feed.Time) (jsontext.Value, error) {
	f, isJSON := c.field, c.json != nil
	switch kind := c.json.Kind(); {
	case !utf8.ValidString(c.text) || !utf8.Valid(c.json):
		return nil, errEncoding
	case !isJSON:
	case kind == '{' && f.Name == "baseCounts":
		return countsValue(c.json)
	case kind == 'n' || f.Shape == feed.JSONShape:
		return c.json, nil
	case kind == '"' && f.Choices == nil && (f.Shape == feed.TextShape || f.Shape == feed.IDShape):
		return c.json, nil
	case kind != '"' && (f.Shape == feed.TextShape || f.Shape == feed.NumberShape || kind != '0' && f.Shape != feed.ListShape):
		return c.json, nil
	}
	text := c.spelling()
	if f.Name != "text" {
		text = strings.TrimSpace(text)
	}
	switch f.Shape {
	case feed.IDShape:
		return idValue(text, f)
	case feed.TimeShape:
		at, err := parseTime(text, dateOrder)
		return timeValue(min(at+shift, lastTime)), err
	case feed.BoolShape:
		return boolValue(text), nil
	case feed.NumberShape:
		return numberValue(text, f.Name == "progress")
	case feed.ListShape:
		return f.listValue(text)
	case feed.JSONShape:
		if !jsontext.Value(text).IsValid() {
			return nil, errNotJSON
		}
		if f.Name == "baseCounts" && text[0] == '{' {
			return countsValue(jsontext.Value(text))
		}
		return jsontext.Value(text), nil
	default:
		return ingest.Quote(f.choose(text)), nil
	}
}

// choose spells an enumerated value as the API does.
func (f *field) choose(text string) string {
	if f.choices == nil {
		return text
	}
	if choice, ok := f.choices[fold(text)]; ok {
		return choice
	}
	return text
}

func idValue(text string, f *field) (jsontext.Value, error) {
	// This is how a CSV file keeps a spreadsheet from reading digits as a number.
	if len(text) > 3 && strings.HasPrefix(text, `="`) && strings.HasSuffix(text, `"`) {
		return ingest.Quote(text[2 : len(text)-1]), nil
	}
	if !f.isWord() && strings.ContainsAny(text, ".,+#") && mangledID.MatchString(text) {
		return nil, errMangledID
	}
	return ingest.Quote(text), nil
}

func boolValue(text string) jsontext.Value {
	switch strings.ToLower(text) {
	case "true", "t", "yes", "y", "on", "1", "1.0":
		return jsontext.Value("true")
	case "false", "f", "no", "n", "off", "0", "0.0":
		return jsontext.Value("false")
	default:
		return ingest.Quote(text)
	}
}

// numberValue reads a number. A fraction lies from 0 to 1, so it has no thousands, and may be a percentage.
func numberValue(text string, fraction bool) (jsontext.Value, error) {
	switch {
	case fraction:
	case onceGrouped.MatchString(text):
		return nil, errGrouped
	case plainlyGroups.MatchString(text):
		text = notDigits.ReplaceAllString(text, "")
	}
	text = strings.Replace(strings.TrimPrefix(text, "+"), ",", ".", 1)
	if percent, found := strings.CutSuffix(text, "%"); found && fraction {
		text = strings.TrimSpace(percent) + "e-2"
	}
	if strings.HasPrefix(text, ".") && len(text) > 1 {
		text = "0" + text
	}
	if whole, err := strconv.ParseInt(text, 10, 64); err == nil {
		return strconv.AppendInt(nil, whole, 10), nil
	}
	if roundedNumber.MatchString(text) {
		return nil, errRounded
	}
	if value := jsontext.Value(text); value.Kind() == '0' && value.IsValid() {
		return value, nil
	}
	return ingest.Quote(text), nil
}

// countsValue reads an object of numbers, which many exporters write as strings lest they lose digits.
func countsValue(object jsontext.Value) (jsontext.Value, error) {
	var members [][]byte
	err := ingest.Members("baseCounts", object, func(name []byte, value jsontext.Value) (err error) {
		if value.Kind() == '"' {
			value, err = numberValue(strings.TrimSpace((&cell{json: value}).spelling()), false)
		}
		members = append(members, slices.Concat(ingest.Quote(string(name)), []byte(":"), value))
		return err
	})
	return slices.Concat([]byte("{"), bytes.Join(members, []byte(",")), []byte("}")), err
}

// listValue reads JSON, a Postgres array, a Python list, or entries between bars or commas.
func (f *field) listValue(text string) (jsontext.Value, error) {
	entries, err := splitList(text)
	if err != nil {
		return nil, err
	}
	list := jsontext.Value("[")
	for _, entry := range entries {
		if len(list) > 1 {
			list = append(list, ',')
		}
		if name, err := ingest.String(entry, feed.MaxLabelBytes); err == nil && f.choices != nil {
			entry = ingest.Quote(f.choose(name))
		}
		if number, err := ingest.String(entry, feed.MaxLabelBytes); err == nil && f.Entry.Fraction && jsontext.Value(number).IsValid() {
			entry = jsontext.Value(number)
		}
		list = append(list, entry...)
	}
	return append(list, ']'), nil
}

var errList = errors.New(`must be a list: a|b, or a,b, or JSON such as ["a","b"]`)

func splitList(text string) (entries []jsontext.Value, err error) {
	var parts []string
	switch {
	case strings.HasPrefix(text, "['") && !strings.ContainsAny(text, `"\`):
		return splitList(strings.ReplaceAll(text, "'", `"`))
	case strings.HasPrefix(text, "["):
		if !jsontext.Value(text).IsValid() {
			return nil, errList
		}
		return ingest.Elements([]byte(text), feed.MaxEntries)
	case text == "{}":
	case strings.HasPrefix(text, "{"):
		inside, closed := strings.CutSuffix(text[1:], "}")
		reader := csv.NewReader(strings.NewReader(strings.NewReplacer(`\\`, `\`, `\"`, `""`).Replace(inside)))
		reader.TrimLeadingSpace = true
		records, err := reader.ReadAll()
		if err != nil || !closed || len(records) != 1 {
			return nil, errList
		}
		parts = records[0]
	case strings.Contains(text, "|"):
		parts = strings.Split(text, "|")
	default:
		parts = strings.FieldsFunc(text, func(r rune) bool { return r == ',' || r == ';' || r == '\n' })
	}
	for _, part := range parts {
		if part = strings.TrimSpace(part); part != "" {
			entries = append(entries, ingest.Quote(part))
		}
	}
	return entries, nil
}
