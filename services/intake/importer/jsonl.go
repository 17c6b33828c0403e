package importer

import (
	"bufio"
	"bytes"
	"context"
	"encoding/json/jsontext"
	"errors"
	"fmt"
	"io"

	"twinfeed/feed"
	"twinfeed/services/intake/ingest"
)

const maxMemberNames = 1000

// eachLine visits the lines that are not blank. One that is too long is nil.
func eachLine(text io.Reader, visit func(number int, line []byte) error) error {
	reader := bufio.NewReaderSize(text, maxRowBytes)
	for number := 1; ; number++ {
		line, err := reader.ReadSlice('\n')
		line = bytes.TrimSpace(bytes.TrimPrefix(line, []byte("\ufeff")))
		long := errors.Is(err, bufio.ErrBufferFull)
		for errors.Is(err, bufio.ErrBufferFull) {
			line = nil
			_, err = reader.ReadSlice('\n')
		}
		if err != nil && !errors.Is(err, io.EOF) {
			return fmt.Errorf("line %d: %w", number, err)
		}
		if long || len(line) > 0 {
			if err := visit(number, line); err != nil {
				return err
			}
		}
		if err != nil {
			return nil
		}
	}
}

// surveyJSON reads the whole file, since any line may bring a member that is not known.
func (f *file) surveyJSON(ctx context.Context, text io.Reader) error {
	seen := map[string]bool{}
	return eachLine(text, func(number int, line []byte) error {
		if len(seen) == 0 && string(line) == "{" {
			return errors.New("spreads an object over several lines, but JSON Lines has one on each; jq -c converts it")
		}
		if len(seen) == 0 && bytes.Contains(line, []byte("}\r{")) {
			return errors.New(`ends its lines with CR alone, but JSON Lines needs LF; convert it with: tr '\r' '\n'`)
		}
		// A bad line is reported when the file is loaded.
		_ = ingest.Members("row", line, func(name []byte, _ jsontext.Value) error {
			if len(seen) <= maxMemberNames && !seen[string(name)] {
				seen[string(name)] = true
				f.columns = append(f.columns, column{name: string(name[:min(len(name), headBytes)])})
			}
			return nil
		})
		if len(seen) > maxMemberNames {
			return fmt.Errorf("line %d: the rows have more than %d different members", number, maxMemberNames)
		}
		return ctx.Err()
	})
}

func (f *file) eachJSONRow(text io.Reader, visit func(*row) error) error {
	fields := map[string]*field{}
	for _, c := range f.columns {
		fields[c.name] = c.field
	}
	var r row
	add := func(name []byte, value jsontext.Value) error {
		field, surveyed := fields[string(name)]
		if !surveyed {
			return fmt.Errorf("has a member %.80q that it did not have when the import began", name)
		}
		for _, earlier := range r.cells {
			if earlier.field == field {
				return fmt.Errorf("gives %s twice", field.Name)
			}
		}
		if field != nil {
			r.cells = append(r.cells, cell{field: field, json: value})
		}
		return nil
	}
	return eachLine(text, func(number int, line []byte) error {
		r = row{line: number, bytes: len(line), cells: r.cells[:0]}
		if line == nil {
			r.fault = &BadRow{Cause: fmt.Sprintf("is longer than %d MiB", maxRowBytes>>20)}
		} else if invalid, ok := errors.AsType[*feed.InvalidError](ingest.Members("row", line, add)); ok {
			r.fault = &BadRow{Value: string(line), Cause: invalid.Cause}
		}
		return visit(&r)
	})
}
