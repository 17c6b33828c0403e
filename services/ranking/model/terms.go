package model

import (
	"cmp"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"twinfeed/feed"
	"twinfeed/feed/words"
)

const (
	// MaxTerms is how many words of its text a post is indexed under.
	MaxTerms      = 10
	analysedBytes = 1024
	minTermRunes  = 3
	maxTermBytes  = 32
)

// terms picks the words that best stand for a text: the most repeated, then the longest. Length is a measure of
// rarity that needs no list of stop words for each language. Scripts without spaces give pairs of characters.
func terms(text string) []string {
	type counted struct {
		word  string
		count int
	}
	var found []counted
	add := func(word string) {
		if i := slices.IndexFunc(found, func(c counted) bool { return c.word == word }); i >= 0 {
			found[i].count++
		} else {
			found = append(found, counted{word, 1})
		}
	}
	for field := range strings.FieldsSeq(words.Fold(strings.ToValidUTF8(text[:min(len(text), analysedBytes)], ""))) {
		if strings.Contains(field, "://") || field[0] == '@' {
			continue
		}
		for word := range strings.FieldsFuncSeq(field, separates) {
			eachTerm(word, add)
		}
	}
	if len(found) > MaxTerms {
		// Short words repeat in any text, so repeats count only up to the word's length.
		weight := func(c counted) int { return min(len(c.word), 10) * min(c.count, len(c.word)/3) }
		slices.SortStableFunc(found, func(a, b counted) int { return cmp.Compare(weight(b), weight(a)) })
	}
	picked := make([]string, min(MaxTerms, len(found)))
	for i := range picked {
		picked[i] = found[i].word
	}
	return picked
}

func separates(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) && !unicode.IsMark(r) }

func eachTerm(word string, add func(string)) {
	if !strings.ContainsFunc(word, words.Unspaced) {
		if len(word) <= maxTermBytes && utf8.RuneCountInString(word) >= minTermRunes {
			add(word)
		}
		return
	}
	previous := -1
	for i, r := range word {
		if previous >= 0 {
			add(word[previous : i+utf8.RuneLen(r)])
		}
		previous = i
	}
}

// Completeness is the share that the post has of the parts that completenessParts counts.
func (p *Post) Completeness() float64 { return float64(p.completenessParts) / 4 }

// completenessParts counts which of text, a longer text, a label and media the post has.
func completenessParts(p *feed.Post) (parts uint8) {
	const longerText = 80
	for _, has := range []bool{p.PlainText() != "", len(p.PlainText()) >= longerText, len(p.Labels) > 0 || p.Category != "", len(p.Media) > 0} {
		if has {
			parts++
		}
	}
	return parts
}
