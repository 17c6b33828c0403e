package ingest

import (
	"encoding/json/jsontext"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"twinfeed/feed"
)

// setField checks a member against the known fields, and sets it as it is stored. Null resets it.
func setField(fields feed.Fields, known []feed.Field, name []byte, value jsontext.Value) (err error) {
	i := slices.IndexFunc(known, func(f feed.Field) bool { return f.Name == string(name) })
	if i < 0 {
		names := []string{}
		for _, f := range known {
			names = append(names, f.Name)
		}
		return fmt.Errorf("is not a known field (known: %s)", strings.Join(names, ", "))
	}
	f := &known[i]
	if _, repeated := fields[f.Name]; repeated {
		return errRepeated
	}
	if value.Kind() == 'n' {
		fields[f.Name] = nil
		return nil
	}
	fields[f.Name], err = clean(f, value)
	return err
}

// clean checks a value that is not null, and returns it as it is stored.
func clean(f *feed.Field, value jsontext.Value) (jsontext.Value, error) {
	switch {
	case f.Entry != nil:
		return cleanList(f, value)
	case f.Members != nil:
		return cleanObject(f, value)
	case f.Shape == feed.JSONShape:
		return data(value)
	case f.Shape == feed.BoolShape:
		on, err := Bool(value)
		return strconv.AppendBool(nil, on), err
	case f.Fraction:
		n, err := Number(value, -math.MaxFloat32, math.MaxFloat32)
		return strconv.AppendFloat(nil, n, 'g', -1, 64), err
	case f.Shape == feed.NumberShape:
		n, err := Integer(value, f.Least, f.Most)
		return strconv.AppendInt(nil, n, 10), err
	default:
		text, err := cleanString(f, value)
		return Quote(text), err
	}
}

func cleanString(f *feed.Field, value jsontext.Value) (string, error) {
	switch {
	case f.Shape == feed.IDShape:
		return ID(value)
	case f.Shape == feed.TimeShape:
		t, err := Time(value)
		return t.String(), err
	case f.Choices != nil:
		i, err := Choose(value, f.Choices)
		return f.Choices[i], err
	case f.Label:
		return cleanLabel(value)
	default:
		return String(value, int(f.Most))
	}
}

func cleanLabel(value jsontext.Value) (string, error) {
	// Normalising makes no text this many times longer, so short labels need no second look.
	const mostGrowth = 20
	label, err := literal(value, feed.MaxLabelBytes)
	if err == nil && len(label) > feed.MaxLabelBytes/mostGrowth && len(feed.Label(label)) > feed.MaxLabelBytes {
		err = fmt.Errorf("may be at most %d bytes long when normalised", feed.MaxLabelBytes)
	}
	return label, err
}

func cleanList(f *feed.Field, value jsontext.Value) (jsontext.Value, error) {
	elements, err := Elements(value, int(f.Most))
	if err != nil {
		return nil, err
	}
	cleaned := jsontext.Value("[")
	for i, element := range elements {
		element, err = clean(f.Entry, element)
		if err != nil {
			return nil, fmt.Errorf("entry %d %w", i+1, err)
		}
		if i > 0 {
			cleaned = append(cleaned, ',')
		}
		cleaned = append(cleaned, element...)
	}
	return append(cleaned, ']'), nil
}

func cleanObject(f *feed.Field, value jsontext.Value) (jsontext.Value, error) {
	fields := feed.Fields{}
	err := walk(value, '{', func(member []byte, value jsontext.Value) error {
		if err := setField(fields, f.Members, member, value); err != nil {
			return fmt.Errorf("has a member %q that %w", member, err)
		}
		return nil
	})
	return fields.Encode(), err
}

// admit checks a clean value further. Values that are stored already need not pass it.
func admit(f *feed.Field, value jsontext.Value) error {
	switch {
	case value == nil:
	case f.Language:
		tag, _ := String(value, feed.MaxLabelBytes) // It is clean.
		_, err := feed.ParseLanguage(tag)
		return err
	case f.Entry != nil && f.Entry.Language:
		elements, _ := Elements(value, int(f.Most)) // It is clean.
		for i, element := range elements {
			if err := admit(f.Entry, element); err != nil {
				return fmt.Errorf("entry %d %w", i+1, err)
			}
		}
	}
	return nil
}
