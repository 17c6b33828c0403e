package feed

import (
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/cases"
	"golang.org/x/text/unicode/norm"

	"twinfeed/feed/words"
)

// A hashtag is an identifier in the sense of Unicode's UAX 31, which may also start with a digit.
const (
	hashSigns = "#＃"
	// tagStart takes no mark, which keeps out the keycap emoji.
	tagStart    = `[\pL\pN_]`
	tagContinue = `[\pL\pN\p{Mn}\p{Mc}\p{Pc}]`
	// tagMedial counts only inside a tag: the joiners, the middle dots, Hebrew's geresh and gershayim, and Tibetan's tsheg.
	tagMedial = `[\x{200c}\x{200d}\x{b7}\x{30fb}\x{ff65}\x{5f3}\x{5f4}\x{f0b}]`
)

var hashtag = regexp.MustCompile(`(?:^|[^\p{Latin}\pN_&/])[` + hashSigns + `](` + tagStart + `(?:` + tagMedial + `*` + tagContinue + `)*)`)

// deriveLabels folds the post's category, channel and labels, its tags and the hashtags of its text.
func (p *Post) deriveLabels() {
	p.CategoryLabel, p.ChannelLabel, p.ContentLabels = Label(p.Category), Label(p.Channel), Labels(p.ContentLabels)
	for _, tag := range p.Tags {
		p.addLabel(tag)
	}
	if !strings.ContainsAny(p.PlainText(), hashSigns) {
		return
	}
	for word := range strings.FieldsSeq(p.PlainText()) {
		if !strings.ContainsAny(word, hashSigns) {
			continue
		}
		for _, match := range hashtag.FindAllStringSubmatch(words.CutFragments(word), -1) {
			// The selector of an emoji's style is a mark too, as in a keycap that ends the tag.
			p.addLabel(strings.TrimSuffix(match[1], "\ufe0f"))
		}
	}
}

func (p *Post) addLabel(tag string) {
	label := Label(tag)
	if label != "" && len(label) <= MaxLabelBytes && len(p.Labels) < 2*MaxTags && !slices.Contains(p.Labels, label) {
		p.Labels = append(p.Labels, label)
	}
}

// AnyMedia stands for every type of media.
const AnyMedia = "any"

func mediaTypes(attached []Media) (types []string) {
	for _, media := range attached {
		for _, label := range [...]string{AnyMedia, Label(media.Type)} {
			if label != "" && len(label) <= MaxLabelBytes && !slices.Contains(types, label) {
				types = append(types, label)
			}
		}
	}
	return types
}

// Labels folds texts, and gives those that name something, sorted and distinct.
func Labels(texts []string) (labels []string) {
	for _, text := range texts {
		if label := Label(text); label != "" {
			labels = append(labels, label)
		}
	}
	slices.Sort(labels)
	return slices.Compact(labels)
}

// ShareAny reports whether two lists have an entry in common.
func ShareAny(a, b []string) bool {
	return slices.ContainsFunc(a, func(entry string) bool { return slices.Contains(b, entry) })
}

// Label folds a tag, category or region for comparison.
func Label(text string) string {
	if !strings.ContainsFunc(text, func(r rune) bool { return r >= utf8.RuneSelf }) {
		return strings.ToLower(strings.TrimLeft(strings.TrimSpace(text), "#"))
	}
	folded := cases.Fold().String(strings.TrimLeft(strings.TrimSpace(norm.NFKC.String(text)), "#"))
	// Unicode folds İ to an i with a second dot, which nobody types.
	return strings.ReplaceAll(folded, "i\u0307", "i")
}
