package importer

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"unicode"
)

var (
	// restrictingName matches the folded names of columns that tend to say which rows are in force, or for whom.
	restrictingName = regexp.MustCompile(strings.Join([]string{
		"status|state|pending|approv|accept|confirm|request|invit|reject|declin|denied",
		"delet|remov|trash|discard|archiv|revok|cancel|expir|ended|endsat|leftat|unfollow|activ|enabled|disabled",
		"priva|public|visib|audience|scope|access|secret|restrict|protect|locked|unlisted|hidden|only$",
		"draft|publish|schedul|moderat|suspend|banned|blocked|silenc|spam|sensitiv|nsfw",
	}, "|"))
	// harmlessName clears such names as statuses_count.
	harmlessName = regexp.MustCompile("(count|url)$")
)

func mayRestrict(column string) bool {
	return restrictingName.MatchString(fold(column)) && !harmlessName.MatchString(fold(column))
}

// advise says what to do about a column that gives no field. Ignoring one loads each row as if nothing restricted it,
// so that is not offered where the name hints at a restriction, and never without its meaning.
func (f *file) advise(name, scope string) string {
	mapping := "if it holds a field, add --map " + shellWord(scope+f.guessField(name)+"="+name)
	if mayRestrict(name) {
		return mapping + ". It may mark rows as pending, private or deleted, and without it they would load as in force and public: " +
			"filter those rows out of the file, and then remove the column"
	}
	return fmt.Sprintf("%s. With --ignore %s every row loads as in force and public, whatever the column says: "+
		"first filter out any rows that it marks as pending, private or deleted", mapping, shellWord(name))
}

// guessField suggests a field for a column such as is_private. A column that may say the opposite gets none.
func (f *file) guessField(name string) string {
	name = fold(name)
	for _, candidate := range f.kind.fields {
		own := fold(candidate.Name)
		if !f.has(candidate.Name) && slices.Contains([]string{own, own + "d", own + "id", own + "s"}, strings.TrimPrefix(name, "is")) {
			return candidate.Name
		}
	}
	return "FIELD"
}

var plainWord = regexp.MustCompile(`^[\pL\pN_.=-]+$`)

// shellWord makes a suggestion safe to paste, and to print.
func shellWord(text string) string {
	if plainWord.MatchString(text) {
		return text
	}
	text = strings.Map(func(r rune) rune {
		if unicode.IsControl(r) {
			return ' '
		}
		return r
	}, text)
	return "'" + strings.NewReplacer("'", `'\''`, ",", `\,`).Replace(text) + "'"
}
