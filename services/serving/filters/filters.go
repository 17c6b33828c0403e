// Package filters reads the query parameters that narrow a list.
package filters

import (
	"errors"
	"fmt"
	"net/url"
	"slices"
	"strings"

	"twinfeed/feed"
	"twinfeed/services/intake/ingest"
)

// MaxValues is the most values that one filter takes.
const MaxValues = 20

// Filter is one such parameter.
type Filter struct {
	Name string
	set  func(f *feed.Filter, values []string) error
}

// The filters.
var (
	Language  = &Filter{"language", setLanguages}
	Tag       = anyOf("tag", readLabel, func(f *feed.Filter) *[]string { return &f.Tags })
	Category  = anyOf("category", readLabel, func(f *feed.Filter) *[]string { return &f.Categories })
	Community = anyOf("community", readID, func(f *feed.Filter) *[]string { return &f.Communities })
	Media     = anyOf("media", readLabel, func(f *feed.Filter) *[]string { return &f.Media })
	Channel   = anyOf("channel", readLabel, func(f *feed.Filter) *[]string { return &f.Channels })

	Author = oneID("author", func(f *feed.Filter) *string { return &f.Author })
	Kind   = anyOf("kind", readKind, func(f *feed.Filter) *[]string { return &f.Kinds })
	Pinned = &Filter{"pinned", setPinned}

	// About is required by a scene that has it. Where the scene's path has an {id}, that is its value.
	About = oneID("id", func(f *feed.Filter) *string { return &f.About })
	Owner = oneID("owner", func(f *feed.Filter) *string { return &f.Owner })
)

// Sets of filters.
var (
	// OfFeeds are those that every feed takes, and OfLatest adds a profile's.
	OfFeeds  = []*Filter{Language, Tag, Category, Community, Media, Channel}
	OfLatest = slices.Concat(OfFeeds, []*Filter{Author, Kind, Pinned})
	All      = slices.Concat(OfLatest, []*Filter{About, Owner})
)

// Names lists the filters' parameters.
func Names(filters []*Filter) []string {
	names := make([]string, len(filters))
	for i, filter := range filters {
		names[i] = filter.Name
	}
	return names
}

// Parse reads the filters in a query. One that the scene does not take is refused, since passing over it would
// show what was not asked for.
func Parse(scene feed.Scene, taken []*Filter, query url.Values) (f feed.Filter, err error) {
	if len(query) == 0 {
		return f, nil
	}
	parsed := &feed.Filter{}
	for _, filter := range All {
		values := query[filter.Name]
		switch {
		case len(values) == 0 || len(values) == 1 && values[0] == "":
		case !slices.Contains(taken, filter):
			err = fmt.Errorf("is not a filter of %s", scene)
		case len(values) > MaxValues:
			err = fmt.Errorf("may be given at most %d times", MaxValues)
		case slices.ContainsFunc(values, tooLong):
			err = errTooLong
		default:
			err = filter.set(parsed, values)
		}
		if err == nil && parsed.Author == "" && (len(parsed.Kinds) > 0 || parsed.Pinned) {
			err = errors.New("is a filter of a profile, so it needs author")
		}
		if err != nil {
			return f, ingest.Blame(filter.Name, err)
		}
	}
	return *parsed, nil
}

var (
	errTooLong = fmt.Errorf("may be at most %d bytes long", feed.MaxLabelBytes)
	errOnce    = errors.New("may be given once")
)

func tooLong(value string) bool { return len(value) > feed.MaxLabelBytes }

func anyOf(name string, read func(string) (string, error), place func(*feed.Filter) *[]string) *Filter {
	return &Filter{name, func(f *feed.Filter, given []string) (err error) {
		values := make([]string, len(given))
		for i := 0; i < len(given) && err == nil; i++ {
			values[i], err = read(given[i])
		}
		slices.Sort(values)
		*place(f) = slices.Compact(values)
		return err
	}}
}

func oneID(name string, place func(*feed.Filter) *string) *Filter {
	return &Filter{name, func(f *feed.Filter, values []string) (err error) {
		if len(values) > 1 {
			return errOnce
		}
		*place(f), err = readID(values[0])
		return err
	}}
}

// ReadLabels reads a parameter that is no filter, but takes labels as one does. It passes over empty values.
func ReadLabels(name string, given []string) (labels []string, err error) {
	given = slices.DeleteFunc(given, func(text string) bool { return strings.TrimSpace(text) == "" })
	switch {
	case len(given) == 0:
		return nil, nil
	case len(given) > MaxValues:
		err = fmt.Errorf("may name at most %d", MaxValues)
	case slices.ContainsFunc(given, tooLong):
		err = errTooLong
	default:
		var read feed.Filter
		err = Tag.set(&read, given)
		labels = read.Tags
	}
	return labels, ingest.Blame(name, err)
}

func readID(text string) (string, error) { return text, ingest.CheckID(text) }

func readLabel(text string) (string, error) {
	label := feed.Label(text)
	if label == "" {
		return "", errors.New("names nothing")
	}
	return label, nil
}

func readKind(text string) (string, error) {
	if !slices.Contains([]feed.PostKind{feed.Originals, feed.Replies, feed.Reposts}, feed.PostKind(text)) {
		return "", errors.New("must be posts, replies or reposts")
	}
	return text, nil
}

func setPinned(f *feed.Filter, values []string) error {
	if len(values) > 1 {
		return errOnce
	}
	if values[0] != "true" {
		return errors.New("must be true, or left out")
	}
	f.Pinned = true
	return nil
}

func setLanguages(f *feed.Filter, values []string) error {
	joined := strings.Join(values, ",")
	if tooLong(joined) {
		return errTooLong
	}
	var languages []string
	for given := range strings.SplitSeq(joined, ",") {
		language, err := feed.ParseLanguage(given)
		if err != nil {
			return err
		}
		if language != "" {
			languages = append(languages, language)
		}
	}
	f.Language = strings.Join(languages, ",")
	return nil
}
