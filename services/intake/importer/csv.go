package importer

import (
	"bufio"
	"bytes"
	"encoding/csv"
	"errors"
	"fmt"
	"io"
	"regexp"
	"slices"
	"strings"
)

// maxTitleLines is how many lines may stand above a header.
const maxTitleLines = 30

var (
	separatorLine = regexp.MustCompile(`(?i)^"?sep=(.)"?[,;\t]*$`)
	errLongRow    = fmt.Errorf("a row is longer than %d MiB, or a quote is never closed", maxRowBytes>>20)
)

// dialect is how a file spells its table.
type dialect struct {
	separator rune
	// skip counts the lines before the first row.
	skip int
	// padded files have a space after each separator.
	padded   bool
	comments bool
	// bareReturns end lines, as on old Macs.
	bareReturns bool
	// escaped files are in Postgres's text format: backslashes escape, and quotes are text.
	escaped bool
}

// recordReader returns the cells of the next row and the line on which it starts, or io.EOF.
type recordReader func() (record []string, line int, err error)

func (d *dialect) records(text *bufio.Reader) recordReader {
	if d.escaped {
		return escapedRecords(text, d.comments)
	}
	reader := d.reader(text)
	return func() (record []string, line int, err error) {
		record, err = reader.Read()
		if err == nil {
			line, _ = reader.FieldPos(0)
		}
		return record, line, err
	}
}

// leftOut reports whether a cell holds no value. Postgres's text format has its own mark for that, so NULL is text there.
func (d *dialect) leftOut(f *field, text string) bool {
	if d.escaped {
		return isBlank(text)
	}
	return f.leftOut(text)
}

func (d *dialect) reader(text io.Reader) *csv.Reader {
	reader := csv.NewReader(text)
	reader.Comma, reader.FieldsPerRecord, reader.ReuseRecord = d.separator, -1, true
	reader.TrimLeadingSpace = d.padded || d.separator == ' '
	if d.comments {
		reader.Comment = '#'
	}
	return reader
}

func (d *dialect) split(line string) []string {
	reader := d.reader(strings.NewReader(line))
	reader.LazyQuotes = true
	cells, _ := reader.Read() // A line that does not parse has no cells.
	for len(cells) > 0 && isBlank(cells[len(cells)-1]) {
		cells = cells[:len(cells)-1]
	}
	return cells
}

func isBlank(text string) bool { return strings.TrimSpace(text) == "" }

func hasValue(text string) bool { return !isBlank(text) }

func (f *file) surveyCSV(head []byte, names *naming) error {
	end := bytes.IndexAny(head, "\r\n")
	f.dialect = &dialect{separator: ',', bareReturns: end >= 0 && head[end] == '\r' && !bytes.HasPrefix(bytes.TrimLeft(head[end:], "\r"), []byte("\n"))}
	lineEnd := "\n"
	if f.dialect.bareReturns {
		lineEnd = "\r"
	}
	lines := strings.Split(string(head), lineEnd)
	separators := []rune{',', ';', '\t', '|'}
	if match := separatorLine.FindStringSubmatch(strings.TrimRight(lines[0], "\r")); match != nil {
		separators, lines[0], f.dialect.skip = []rune(match[1]), "", 1
	}
	if len(f.options.Columns) > 0 {
		f.findSeparator(lines, separators)
		return nil
	}
	return f.findHeader(lines[:min(len(lines), maxTitleLines+1)], separators, names)
}

// findSeparator takes the one that splits most lines into the columns that were named.
func (f *file) findSeparator(lines []string, separators []rune) {
	f.setColumns(f.options.Columns)
	// A muted word may be a hashtag.
	f.dialect.comments = fold(f.options.Columns[0]) != "word"
	if len(separators) > 1 && len(f.columns) > 1 {
		separators = append(separators, ' ')
	}
	best := 0
	for _, separator := range separators {
		trial, fitting := *f.dialect, 0
		trial.separator = separator
		for _, line := range lines[:min(len(lines), 200)] {
			if cells := len(trial.split(line)); cells > 1 && cells <= len(f.columns) {
				fitting++
			}
		}
		if fitting > best {
			best, f.dialect.separator = fitting, separator
		}
	}
}

// findHeader takes the line and separator that name most fields.
func (f *file) findHeader(lines []string, separators []rune, names *naming) error {
	var header []string
	best, first := 0, slices.IndexFunc(lines, func(line string) bool { return strings.Trim(line, " \t\r,;\"") != "" })
	if first < 0 {
		return errors.New("has no header in its first lines")
	}
	for i, line := range lines {
		for _, separator := range separators {
			trial := dialect{separator: separator, skip: i + 1, bareReturns: f.dialect.bareReturns}
			trial.padded = separator != '\t' && strings.Contains(line, string(separator)+" ")
			cells, known := trial.split(line), 0
			for _, name := range cells {
				if field, _ := names.match(f.kind, name); field != nil {
					known++
				}
			}
			if known > best {
				best, header, *f.dialect = known, cells, trial
			}
		}
	}
	if best == 0 {
		return fmt.Errorf("line %d, %.80q, names no field of %s (%s); name its columns with --map field=column, or with --columns if it has no header",
			first+1, strings.TrimSpace(lines[first]), f.kind.name, f.kind.fieldNames())
	}
	// Several lines as wide as the header are no title.
	tabular := 0
	for _, line := range lines[first : f.dialect.skip-1] {
		if cells := f.dialect.split(line); len(cells) > 1 && len(cells) >= len(header)-1 && !strings.HasPrefix(line, "#") {
			tabular++
		}
	}
	if tabular > 2 {
		return fmt.Errorf("has rows of data above the header on line %d; a file holds one table, with its header first", f.dialect.skip)
	}
	if first+1 < f.dialect.skip {
		f.note("the header is on line %d; what stands above it is passed over", f.dialect.skip)
	}
	f.setColumns(header)
	return nil
}

func (f *file) setColumns(names []string) {
	for i, name := range names {
		c := column{name: strings.TrimSpace(name)}
		if c.unnamed = c.name == ""; c.unnamed {
			c.name = fmt.Sprint("column", i+1)
		}
		f.columns = append(f.columns, c)
	}
}

// rowLimiter keeps the CSV reader from gathering an endless row, and turns bare returns into line feeds.
type rowLimiter struct {
	text        io.Reader
	left        int
	bareReturns bool
}

func (l *rowLimiter) Read(p []byte) (int, error) {
	if l.left <= 0 {
		return 0, errLongRow
	}
	n, err := l.text.Read(p)
	l.left -= n
	for i := 0; l.bareReturns && i < n; i++ {
		if p[i] == '\r' {
			p[i] = '\n'
		}
	}
	return n, err
}

func (f *file) eachCSVRow(text io.Reader, visit func(*row) error) error {
	limiter := &rowLimiter{text: text, left: maxRowBytes, bareReturns: f.dialect.bareReturns}
	buffered := bufio.NewReaderSize(limiter, headBytes)
	for range f.dialect.skip {
		if _, err := buffered.ReadString('\n'); err != nil && !errors.Is(err, io.EOF) {
			return err
		}
	}
	nextRecord := f.dialect.records(buffered)
	r := row{line: f.dialect.skip}
	for {
		limiter.left = maxRowBytes
		record, line, err := nextRecord()
		r.cells, r.bytes, r.fault = r.cells[:0], 0, nil
		malformed, isMalformed := errors.AsType[*csv.ParseError](err)
		switch {
		case errors.Is(err, io.EOF):
			return nil
		case isMalformed:
			r.line, r.fault = f.dialect.skip+malformed.StartLine, f.dialect.quoteFault(malformed)
		case err != nil:
			return fmt.Errorf("after line %d: %w", r.line, err)
		case !slices.ContainsFunc(record, hasValue) || f.repeatsHeader(record):
			continue
		default:
			r.line, r.fault = f.dialect.skip+line, f.fill(&r, record)
		}
		if err := visit(&r); err != nil {
			return err
		}
	}
}

func (d *dialect) quoteFault(e *csv.ParseError) *BadRow {
	cause := fmt.Sprintf(`has a stray or unclosed quote at character %d; put the cell in quotes, and write each quote inside it as ""`, e.Column)
	if e.Line > e.StartLine {
		cause = fmt.Sprintf("opens a quote that is not closed properly, so all up to line %d is left out", d.skip+e.Line)
	}
	if d.separator == '\t' {
		cause += "; if Postgres wrote the file, add --tsv postgres"
	}
	return &BadRow{Cause: cause}
}

// repeatsHeader finds the headers inside files that were joined together. A lone cell might be an id.
func (f *file) repeatsHeader(record []string) bool {
	if len(record) < len(f.columns) || len(f.columns) == 1 && len(f.options.Columns) == 0 {
		return false
	}
	for i, c := range f.columns {
		// Few rows get past the cheap test of the first letter.
		name := strings.TrimLeft(record[i], " \ufeff")
		if !c.unnamed && (name == "" || name[0]|0x20 != c.name[0]|0x20 || fold(name) != fold(c.name)) {
			return false
		}
	}
	return true
}

func (f *file) fill(r *row, record []string) *BadRow {
	// In a short row, the missing cell might have said "private".
	if len(record) < len(f.columns) || slices.ContainsFunc(record[len(f.columns):], hasValue) {
		return &BadRow{
			Value: strings.Join(record, string(f.dialect.separator)),
			Cause: fmt.Sprintf("has %d cells, but there are %d columns; a cell that holds %q needs quotes", len(record), len(f.columns), f.dialect.separator),
		}
	}
	for i, c := range f.columns {
		r.bytes += len(record[i])
		switch {
		case c.field != nil:
			if !f.dialect.leftOut(c.field, record[i]) {
				r.cells = append(r.cells, cell{field: c.field, text: record[i]})
			}
		case c.unnamed && !c.ignored && f.kind.passesOver == nil && hasValue(record[i]):
			return &BadRow{Value: record[i], Cause: "stands in a column without a name; " + f.advise(c.name, "")}
		}
	}
	return nil
}
