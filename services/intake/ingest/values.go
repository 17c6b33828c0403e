package ingest

import (
	"bytes"
	"encoding/json/jsontext"
	"errors"
	"fmt"
	"io"
	"math"
	"strconv"
	"strings"
	"sync"
	"time"
	"unicode"
	"unicode/utf8"

	"twinfeed/feed"
)

// Limits on the data that an app adds to a user or a post.
const (
	MaxDataBytes = 16 << 10
	MaxDataDepth = 32
)

var errNotObject = errors.New("must be a JSON object")

var decoders = sync.Pool{New: func() any { return &jsontext.Decoder{} }}

// walk visits the members of an object or the elements of an array. The values are slices of raw. It lets through
// bad strings and repeated names inside them, so that each is refused for itself and under its own name.
func walk(raw []byte, kind jsontext.Kind, visit func(name []byte, value jsontext.Value) error) error {
	d := decoders.Get().(*jsontext.Decoder)
	defer decoders.Put(d)
	d.Reset(bytes.NewBuffer(raw), jsontext.AllowInvalidUTF8(true), jsontext.AllowDuplicateNames(true))
	if first, err := d.ReadToken(); err != nil || first.Kind() != kind {
		if kind == '{' {
			return errNotObject
		}
		return errors.New("must be a list")
	}
	next := func() ([]byte, error) {
		value, err := d.ReadValue()
		end := int(d.InputOffset())
		return raw[end-len(value) : end], err
	}
	for d.PeekKind() != '}' && d.PeekKind() != ']' {
		var name, value []byte
		var err error
		if kind == '{' {
			if name, err = next(); err == nil {
				name, err = unquote(name)
			}
		}
		if err == nil {
			value, err = next()
		}
		if err != nil {
			return fmt.Errorf("is not valid JSON: %w", err)
		}
		if err := visit(name, value); err != nil {
			return err
		}
	}
	if _, err := d.ReadToken(); err != nil {
		return fmt.Errorf("is not valid JSON: %w", err)
	}
	if _, err := d.ReadToken(); !errors.Is(err, io.EOF) {
		return errors.New("has more after its JSON value")
	}
	return nil
}

// Members visits the members of a JSON object. Its errors are those of visit, or name the object as what.
func Members(what string, raw []byte, visit func(name []byte, value jsontext.Value) error) error {
	return Blame(what, walk(raw, '{', visit))
}

// Elements lists the elements of a JSON array, and refuses more than most.
func Elements(raw []byte, most int) (elements []jsontext.Value, err error) {
	err = walk(raw, '[', func(_ []byte, value jsontext.Value) error {
		if len(elements) == most {
			return fmt.Errorf("may hold at most %d entries", most)
		}
		elements = append(elements, value)
		return nil
	})
	return elements, err
}

// Blame turns the cause of a refusal into an error that names its field.
func Blame(field string, cause error) error {
	if cause == nil {
		return nil
	}
	if _, named := errors.AsType[*feed.InvalidError](cause); named {
		return cause
	}
	return &feed.InvalidError{Field: field, Cause: cause.Error()}
}

func unquote(quoted []byte) (text []byte, err error) {
	text = quoted[1 : len(quoted)-1]
	if bytes.IndexByte(text, '\\') >= 0 {
		text, err = jsontext.AppendUnquote(nil, quoted)
	}
	switch {
	case err != nil || !utf8.Valid(text):
		return nil, errors.New("is not valid UTF-8")
	case bytes.IndexByte(text, 0) >= 0:
		return nil, errors.New("must not hold the NUL character")
	}
	return text, nil
}

// String reads a JSON string of at most that many bytes.
func String(value jsontext.Value, most int) (string, error) {
	if value.Kind() != '"' {
		return "", errors.New("must be a string")
	}
	text, err := unquote(value)
	if len(text) > most {
		return "", fmt.Errorf("may be at most %d bytes long", most)
	}
	return string(text), err
}

// literal reads a string, or a number digit for digit.
func literal(value jsontext.Value, most int) (string, error) {
	if value.Kind() == '0' && len(value) <= most {
		return string(value), nil
	}
	return String(value, most)
}

// ID reads an id.
func ID(value jsontext.Value) (string, error) {
	id, err := literal(value, feed.MaxIDBytes)
	if err != nil {
		return "", err
	}
	return id, CheckID(id)
}

// CheckID says what is wrong with an id.
func CheckID(id string) error {
	switch {
	case id == "" || len(id) > feed.MaxIDBytes:
		return fmt.Errorf("must be 1 to %d bytes long", feed.MaxIDBytes)
	case !utf8.ValidString(id):
		return errors.New("is not valid UTF-8")
	case strings.ContainsFunc(id, unicode.IsControl):
		return errors.New("must not hold control characters")
	}
	return nil
}

// Bool reads true or false.
func Bool(value jsontext.Value) (bool, error) {
	if kind := value.Kind(); kind != 't' && kind != 'f' {
		return false, errors.New("must be true or false")
	}
	return value.Kind() == 't', nil
}

// Integer reads a whole number in a range.
func Integer(value jsontext.Value, least, most int64) (int64, error) {
	digits, fraction, _ := strings.Cut(withoutExponent(string(value)), ".")
	n, err := strconv.ParseInt(digits, 10, 64)
	if err != nil || strings.Trim(fraction, "0") != "" || n < least || n > most {
		return 0, fmt.Errorf("must be a whole number from %d to %d", least, most)
	}
	return n, nil
}

// withoutExponent writes out a number such as 5E+00, if it is small enough that no digit can be lost.
func withoutExponent(number string) string {
	if !strings.ContainsAny(number, "eE") {
		return number
	}
	n, err := strconv.ParseFloat(number, 64)
	if err != nil || math.Abs(n) >= 1<<53 {
		return number
	}
	return strconv.FormatFloat(n, 'f', -1, 64)
}

// Number reads a number in a range, which may be written as a string.
func Number(value jsontext.Value, least, most float64) (float64, error) {
	text, _ := literal(value, 64) // Anything else is no number either.
	n, err := strconv.ParseFloat(text, 64)
	if err != nil || !(n >= least && n <= most) {
		return 0, fmt.Errorf("must be a number from %s to %s", strconv.FormatFloat(least, 'f', -1, 64), strconv.FormatFloat(most, 'f', -1, 64))
	}
	return n, nil
}

// Time reads a time from a string or a number.
func Time(value jsontext.Value) (feed.Time, error) {
	text, _ := literal(value, 64) // Anything else is no time either.
	return ParseTime(text)
}

var (
	errTime = errors.New("must be a time in the years 1 to 9999: RFC 3339 (2026-08-07T10:00:00Z), a date, or Unix seconds or milliseconds")
	// Go reads a fraction after the seconds without its being in the layout.
	timeLayouts = []string{
		time.RFC3339, "2006-01-02T15:04:05", time.DateOnly, "2006-01-02T15:04:05Z07", "2006-01-02T15:04:05Z0700",
		"2006-01-02T15:04", "2006-01-02T15:04Z07:00",
	}
	firstTime, lastTime = feed.TimeOf(time.Time{}), feed.TimeOf(time.Date(10000, 1, 1, 0, 0, 0, 0, time.UTC)) - 1
)

// ParseTime reads RFC 3339, the same with a space, without a zone or as a date alone, and Unix seconds or milliseconds.
func ParseTime(text string) (feed.Time, error) {
	t, ok := parseCalendar(text)
	if !ok {
		t, ok = parseUnix(text)
	}
	if !ok || t < firstTime || t > lastTime {
		return 0, errTime
	}
	return t, nil
}

func parseCalendar(text string) (feed.Time, bool) {
	date := len(time.DateOnly)
	if len(text) < date || text[4] != '-' {
		return 0, false
	}
	if text = strings.ToUpper(text); len(text) > date && text[date] == ' ' {
		text = text[:date] + "T" + strings.Replace(text[date+1:], " ", "", 1)
	}
	text = strings.Replace(text, "UTC", "Z", 1)
	for _, layout := range timeLayouts {
		if t, err := time.Parse(layout, text); err == nil {
			return feed.TimeOf(t), true
		}
	}
	return 0, false
}

func parseUnix(text string) (feed.Time, bool) {
	// As seconds this is the year 5138, and as milliseconds 1973.
	const firstMilliseconds = 1e11
	n, err := strconv.ParseFloat(text, 64)
	if err != nil || strings.ContainsAny(text, "xX_") || !(math.Abs(n) < 1e15) {
		return 0, false
	}
	if math.Abs(n) < firstMilliseconds {
		n *= 1000
	}
	return feed.Time(math.Round(n)), true
}

// data checks free-form JSON, and takes out only the space between its tokens.
func data(value jsontext.Value) (jsontext.Value, error) {
	value = value.Clone()
	if err := value.Compact(); err != nil {
		return nil, err
	}
	if len(value) > MaxDataBytes {
		return nil, fmt.Errorf("may be at most %d bytes (16 KiB) long", MaxDataBytes)
	}
	d := jsontext.NewDecoder(bytes.NewBuffer(value))
	for {
		token, err := d.ReadToken()
		switch {
		case errors.Is(err, io.EOF):
			return value, nil
		case err != nil:
			return nil, fmt.Errorf("is not valid JSON: %w", err)
		case d.StackDepth() > MaxDataDepth:
			return nil, fmt.Errorf("may be nested at most %d levels deep", MaxDataDepth)
		case token.Kind() == '"' && strings.IndexByte(token.String(), 0) >= 0:
			return nil, errors.New("must not hold the NUL character")
		}
	}
}

// Quote makes a JSON string.
func Quote(text string) jsontext.Value {
	quoted, _ := jsontext.AppendQuote(make([]byte, 0, len(text)+2), text) // It was read as valid UTF-8.
	return quoted
}

// Choose returns the index of a value among the choices.
func Choose(value jsontext.Value, choices []string) (int, error) {
	if value.Kind() == '"' {
		given, _ := unquote(value) // A bad string is none of the choices.
		for i, choice := range choices {
			if choice == string(given) {
				return i, nil
			}
		}
	}
	return 0, errors.New("must be one of " + strings.Join(choices, ", "))
}
