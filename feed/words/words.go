// Package words matches muted words and phrases against text.
//
// Both are cut into the same tokens: a word in scripts that use spaces, and a single character in those that do not.
// A phrase matches a run of tokens, which makes it a whole-word match in the first case and a substring in the second.
package words

import (
	"hash/maphash"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/cases"
	"golang.org/x/text/unicode/norm"
)

// Tokens is a text reduced to the hashes of its tokens.
type Tokens []uint64

// boundary separates the fields of a post, so that a phrase cannot match across two.
const boundary = 0

var (
	seed = maphash.MakeSeed()

	unspaced = []*unicode.RangeTable{
		unicode.Han, unicode.Hiragana, unicode.Katakana, unicode.Bopomofo, unicode.Thai, unicode.Lao, unicode.Khmer,
		unicode.Myanmar, unicode.Tibetan, unicode.Yi,
		{R16: []unicode.Range16{{Lo: 'ー', Hi: 'ー', Stride: 1}}},
	}
	// accents leaves out the marks that make another letter, such as Indic vowel signs and Japanese voicing marks.
	accents = &unicode.RangeTable{R16: []unicode.Range16{
		{Lo: 0x0300, Hi: 0x036f, Stride: 1}, // Latin, Greek and Cyrillic
		{Lo: 0x0591, Hi: 0x05bd, Stride: 1}, // Hebrew points
		{Lo: 0x05bf, Hi: 0x05c2, Stride: 1},
		{Lo: 0x0640, Hi: 0x0640, Stride: 1}, // Arabic stretching
		{Lo: 0x064b, Hi: 0x065f, Stride: 1}, // Arabic vowels
		{Lo: 0x1ab0, Hi: 0x1aff, Stride: 1},
		{Lo: 0x1dc0, Hi: 0x1dff, Stride: 1},
		{Lo: 0x20d0, Hi: 0x20ff, Stride: 1},
	}}
	// Unicode gives these accented letters no decomposition.
	stroked = map[rune]rune{'ø': 'o', 'ł': 'l', 'đ': 'd', 'ħ': 'h', 'ı': 'i', '’': '\''}
)

// Fold removes case, accents, width and invisible characters.
func Fold(text string) string {
	if !strings.ContainsFunc(text, func(r rune) bool { return r >= utf8.RuneSelf }) {
		return strings.ToLower(text)
	}
	folded := norm.NFKD.String(cases.Fold().String(norm.NFKD.String(text)))
	return norm.NFC.String(strings.Map(func(r rune) rune {
		if r < utf8.RuneSelf {
			return r
		}
		if unicode.In(r, accents, unicode.Cf, unicode.Variation_Selector) {
			return -1
		}
		if plain, ok := stroked[r]; ok {
			return plain
		}
		return r
	}, folded))
}

// Tokenize cuts the fields of a post, or a muted phrase, into tokens.
func Tokenize(fields ...string) Tokens {
	var tokens Tokens
	for _, field := range fields {
		if len(tokens) > 0 {
			tokens = append(tokens, boundary)
		}
		for rest := Fold(field); rest != ""; {
			size, isToken := next(rest)
			if isToken {
				tokens = append(tokens, maphash.String(seed, rest[:size]))
			}
			rest = rest[size:]
		}
	}
	return tokens
}

// next measures the token, or the separator, that text starts with.
func next(text string) (size int, isToken bool) {
	first, size := utf8.DecodeRuneInString(text)
	if !inSpacedWord(first) {
		return size, unicode.In(first, unicode.L, unicode.M, unicode.N, unicode.S)
	}
	size = wordLength(text)
	rest := text[size:]
	switch {
	case strings.HasPrefix(rest, "'t") && wordLength(rest[1:]) == 1:
		// "can't" is not "can", though "art's" and "l'art" are both "art".
		size += len("'t")
	case strings.HasPrefix(rest, "#") && wordLength(rest[1:]) == 0:
		// "c#" is not "c".
		size++
	}
	return size, true
}

func wordLength(text string) int {
	if end := strings.IndexFunc(text, func(r rune) bool { return !inSpacedWord(r) }); end >= 0 {
		return end
	}
	return len(text)
}

func inSpacedWord(r rune) bool {
	if r < utf8.RuneSelf {
		return unicode.IsLetter(r) || unicode.IsDigit(r)
	}
	return unicode.In(r, unicode.L, unicode.M, unicode.N) && !unicode.In(r, unspaced...)
}

// Matcher finds many phrases at a cost that does not depend on their number. The zero value holds none.
type Matcher[T any] struct {
	// firsts has a bit for each phrase's first token, so that most tokens of a text need no map lookup.
	firsts  *[256]uint64
	phrases map[uint64][]phrase[T]
}

type phrase[T any] struct {
	tokens Tokens
	value  T
}

// Add registers a phrase with a value that Match hands back.
func (m *Matcher[T]) Add(text string, value T) {
	tokens := Tokenize(text)
	if len(tokens) == 0 {
		return
	}
	if m.Empty() {
		m.firsts, m.phrases = new([256]uint64), map[uint64][]phrase[T]{}
	}
	first := tokens[0]
	m.firsts[uint8(first>>6)] |= 1 << (first % 64)
	m.phrases[first] = append(m.phrases[first], phrase[T]{tokens, value})
}

// Empty reports whether no phrase was added.
func (m *Matcher[T]) Empty() bool { return m.firsts == nil }

// Match reports whether the text holds a phrase whose value is accepted.
func (m *Matcher[T]) Match(text Tokens, accept func(T) bool) bool {
	if m.Empty() {
		return false
	}
	for i, token := range text {
		if m.firsts[uint8(token>>6)]&(1<<(token%64)) == 0 {
			continue
		}
		for _, p := range m.phrases[token] {
			if end := i + len(p.tokens); end <= len(text) && slices.Equal(text[i:end], p.tokens) && accept(p.value) {
				return true
			}
		}
	}
	return false
}
