package importer

import (
	"bufio"
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/klauspost/compress/gzip"
	"golang.org/x/text/encoding/htmlindex"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"twinfeed/services/intake/exporter"
)

const (
	// maxRowBytes is the most that the API takes in one request.
	maxRowBytes = 4 << 20
	// headBytes is how far into a file its header is looked for.
	headBytes = 64 << 10
)

var (
	// A number or date may follow the kind. A word may not: follows-pending.csv holds no follows.
	fileName      = regexp.MustCompile(`^([a-z][a-z_ -]*[a-z])[\d_ ().-]*(\.[a-z]+)*$`)
	dataExtension = regexp.MustCompile(`\.(csv|tsv|jsonl|ndjson|json|xlsx?|ods|parquet)(\.[a-z0-9]+)?$`)
	jsonArray     = regexp.MustCompile(`^\s*\[\s*[{\]]`)
	otherFormats  = regexp.MustCompile(`^(PK\x03\x04|PAR1|PGDMP|SQLite format)`)
)

type file struct {
	path    string
	size    int64
	kind    *kind
	options *Options
	// exported says that twinfeed wrote the file. Its rows were stored once, so they load even where today's rules would refuse them.
	exported bool
	// dialect is nil for JSON Lines.
	dialect *dialect
	columns []column
	// constants and replacements come from --set and --replace.
	constants    []cell
	replacements []replacement
	notes        []string
}

// row is one record. Its cells are valid until the next row is read.
type row struct {
	line  int
	bytes int
	cells []cell
	// fault says why the row could not be split into cells.
	fault *BadRow
}

func (f *file) note(format string, args ...any) {
	f.notes = append(f.notes, f.path+": "+fmt.Sprintf(format, args...))
}

func kindOfFile(path string) *kind {
	match := fileName.FindStringSubmatch(strings.ToLower(filepath.Base(path)))
	if match == nil {
		return nil
	}
	return kindNamed(match[1])
}

func (p *Plan) find(path string, o *Options) error {
	info, err := os.Stat(path)
	if err != nil {
		return err
	}
	if !info.IsDir() {
		return p.add(path, info, o)
	}
	entries, err := os.ReadDir(path)
	if err != nil {
		return err
	}
	if slices.ContainsFunc(entries, func(e os.DirEntry) bool { return e.Name() == exporter.IncompleteFile }) {
		return fmt.Errorf("%s is an export that did not finish; export again", path)
	}
	before := len(p.files)
	for _, entry := range entries {
		name, inside := strings.ToLower(entry.Name()), filepath.Join(path, entry.Name())
		if strings.HasPrefix(name, ".") || strings.HasPrefix(name, "~$") {
			continue
		}
		info, err := os.Stat(inside)
		switch {
		case err != nil:
			return err
		case info.IsDir() && kindOfFile(name) != nil:
			return fmt.Errorf("%s is a folder inside a folder; import it by itself with --kind %s", inside, kindOfFile(name).name)
		case info.IsDir() || kindOfFile(name) == nil && !dataExtension.MatchString(name):
			p.Notes = append(p.Notes, inside+": passed over, as it is not a data file")
		default:
			if err := p.add(inside, info, o); err != nil {
				return err
			}
		}
	}
	if len(p.files) == before {
		return fmt.Errorf("%s holds no CSV or JSON Lines file", path)
	}
	return nil
}

func (p *Plan) add(path string, info os.FileInfo, o *Options) error {
	f := &file{path: path, size: info.Size(), kind: kindOfFile(path), options: o, exported: isExported(path)}
	if o.Kind != "" {
		if f.kind = kindNamed(o.Kind); f.kind == nil {
			return fmt.Errorf("--kind must be one of %s", kindNames())
		}
	}
	switch {
	case !info.Mode().IsRegular():
		return fmt.Errorf("%s is not a regular file; a file is read twice, so save it first", path)
	case f.kind == nil:
		return fmt.Errorf("%s: its name does not say what it holds; rename it, or import it with --kind (%s)", path, kindNames())
	}
	p.files = append(p.files, f)
	return nil
}

// read passes the file's text to use, unpacked and as UTF-8.
func (f *file) read(progress io.Writer, use func(*bufio.Reader) error) error {
	var decoder transform.Transformer = transform.Nop
	if f.options.Encoding != "" {
		encoding, err := htmlindex.Get(f.options.Encoding)
		if err != nil {
			return fmt.Errorf("--encoding %q is not known; examples are windows-1252, utf-16le and shift_jis", f.options.Encoding)
		}
		// The UTF-8 decoder would replace bad bytes silently.
		if encoding != unicode.UTF8 {
			decoder = encoding.NewDecoder()
		}
	}
	opened, err := os.Open(f.path)
	if err != nil {
		return err
	}
	defer opened.Close()
	var source io.Reader = opened
	if progress != nil {
		source = io.TeeReader(source, progress)
	}
	buffered := bufio.NewReaderSize(source, headBytes)
	source = buffered
	if magic, _ := buffered.Peek(2); string(magic) == "\x1f\x8b" {
		if source, err = gzip.NewReader(source); err != nil {
			return err
		}
	}
	err = use(bufio.NewReaderSize(transform.NewReader(source, unicode.BOMOverride(decoder)), headBytes))
	if errors.Is(err, io.ErrUnexpectedEOF) {
		return errors.New("the compressed file is cut short")
	}
	return err
}

// survey finds the file's format and the names of its columns.
func (f *file) survey(ctx context.Context, names *naming) error {
	return f.read(nil, func(text *bufio.Reader) error {
		head, err := text.Peek(headBytes)
		if err != nil && !errors.Is(err, io.EOF) {
			return err
		}
		start := bytes.TrimSpace(head)
		switch {
		case len(start) == 0:
			// An export has an empty file for each kind without rows. An empty CSV file lacks even its header.
			if filepath.Ext(f.path) != ".jsonl" {
				f.note("is empty")
			}
			return nil
		case otherFormats.Match(head) || bytes.IndexByte(head[:min(len(head), 16)], 0) >= 0:
			return errors.New("is not UTF-8 text; save a workbook as CSV, unpack an archive, or add --encoding utf-16le for UTF-16 without a byte-order mark")
		case jsonArray.Match(head):
			return errors.New("is one JSON array, not JSON Lines; convert it with: jq -c '.[]'")
		case start[0] == '{' && len(f.options.Columns) == 0:
			if err := f.refuseDocument(head, names); err != nil {
				return err
			}
			return f.surveyJSON(ctx, text, names)
		default:
			if err := f.surveyCSV(head, names); err != nil {
				return err
			}
			return f.surveyEscapes(ctx, text)
		}
	})
}

func (f *file) eachRow(ctx context.Context, progress io.Writer, visit func(*row) error) error {
	rows := 0
	heeding := func(r *row) error {
		if rows++; rows%1024 == 0 && ctx.Err() != nil {
			return ctx.Err()
		}
		f.adjust(r)
		return visit(r)
	}
	return f.read(progress, func(text *bufio.Reader) error {
		if f.dialect == nil {
			return f.eachJSONRow(text, heeding)
		}
		return f.eachCSVRow(text, heeding)
	})
}
