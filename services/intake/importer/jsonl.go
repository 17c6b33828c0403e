package importer

import (
	"bufio"
	"bytes"
	"context"
	"encoding/json/jsontext"
	"errors"
	"fmt"
	"io"
	"strings"

	"twinfeed/feed"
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
func (f *file) surveyJSON(ctx context.Context, text io.Reader, names *naming) error {
	// seen says of each member whether it is opened.
	seen := map[string]bool{}
	return eachLine(text, func(number int, line []byte) error {
		if len(seen) == 0 && string(line) == "{" {
			return errors.New("spreads an object over several lines, but JSON Lines has one on each; jq -c converts it")
		}
		if len(seen) == 0 && bytes.Contains(line, []byte("}\r{")) {
			return errors.New(`ends its lines with CR alone, but JSON Lines needs LF; convert it with: tr '\r' '\n'`)
		}
		// A bad line is reported when the file is loaded.
		_ = eachMember(line, "", func(path []byte, _ jsontext.Value) (bool, error) {
			opened, known := seen[string(path)]
			if !known && len(seen) <= maxMemberNames {
				c := column{name: string(path[:min(len(path), headBytes)])}
				parent := c.name[:max(0, strings.LastIndex(c.name, "."))]
				c.opened, c.nested = names.opens(f.kind, c.name), seen[parent]
				f.columns = append(f.columns, c)
				opened, seen[string(path)] = c.opened, c.opened
			}
			return opened, nil
		})
		if len(seen) > maxMemberNames {
			return fmt.Errorf("line %d: the rows have more than %d different members", number, maxMemberNames)
		}
		return ctx.Err()
	})
}

func (f *file) eachJSONRow(text io.Reader, visit func(*row) error) error {
	columns := map[string]column{}
	for _, c := range f.columns {
		columns[c.name] = c
	}
	var r row
	add := func(path []byte, value jsontext.Value) (open bool, err error) {
		c, surveyed := columns[string(path)]
		switch {
		case !surveyed:
			return false, fmt.Errorf("has a member %.80q that it did not have when the import began", path)
		case c.field == nil && c.opened && value.Kind() != '{' && value.Kind() != 'n':
			return false, fmt.Errorf("has a member %.80q that is no object, though --map reaches into it", path)
		case c.field == nil:
			return c.opened, nil
		}
		for _, earlier := range r.cells {
			if earlier.field == c.field {
				return false, fmt.Errorf("gives %s twice", c.field.Name)
			}
		}
		// An app's own data stays as it is.
		if !f.exported && c.field.Name != "data" {
			value = unwrap(value)
		}
		r.cells = append(r.cells, cell{field: c.field, json: value})
		return c.opened, nil
	}
	return eachLine(text, func(number int, line []byte) error {
		r = row{line: number, bytes: len(line), cells: r.cells[:0]}
		if line == nil {
			r.fault = &BadRow{Cause: fmt.Sprintf("is longer than %d MiB", maxRowBytes>>20)}
		} else if invalid, ok := errors.AsType[*feed.InvalidError](eachMember(line, "", add)); ok {
			r.fault = &BadRow{Value: string(line), Cause: invalid.Cause}
		}
		return visit(&r)
	})
}
