package feed

import (
	"fmt"
	"slices"
)

// Sieve is the part of a viewer's filter and rules that Postgres can apply, so that a list which is mostly hidden from
// them is not judged post by post. It only spares work: all that passes it is judged as ever.
// A member that holds nothing is nil.
type Sieve struct {
	// A post must have a term of each group of Topics, and one of the Languages, if there are any.
	Topics    [][]string
	Languages []string
	// HiddenAuthors are those of whom the viewer may see nothing, and HiddenLabels what they are kept from.
	HiddenAuthors, HiddenLabels []string
	// Closed has the communities that were found to be closed to the viewer. If there are any, so are all others that
	// are not open or Joined.
	Closed, Joined []string
	// ExpiredBy, if set, leaves out the posts that have expired by then.
	ExpiredBy Time
}

// NewSieve passes what a filter takes.
func NewSieve(f *Filter) (s Sieve) {
	groups := f.Topics()
	if len(groups) == 0 && len(f.Channels) > 0 {
		groups = [][]string{{""}}
	}
	for _, group := range groups {
		s.Topics = append(s.Topics, InChannels(f.Channels, group))
	}
	return s
}

// RequireLanguages passes only posts that suit a viewer who wants those.
func (s *Sieve) RequireLanguages(f *Filter, languages []string) {
	if len(languages) > 0 {
		s.Languages = InChannels(f.Channels, LanguageTopics(languages))
	}
}

// Hides reports whether the sieve looks at more than a post's topics.
func (s *Sieve) Hides() bool {
	return len(s.HiddenAuthors)+len(s.HiddenLabels)+len(s.Closed) > 0 || s.ExpiredBy != 0
}

// Key is the same for sieves that pass the same posts.
func (s *Sieve) Key() string {
	key := fmt.Sprintf("%t %t %q", len(s.Closed) > 0, s.ExpiredBy != 0, s.Topics)
	for _, list := range [][]string{s.Languages, s.HiddenAuthors, s.HiddenLabels, s.Joined} {
		key += fmt.Sprintf("%q", slices.Sorted(slices.Values(list)))
	}
	return key
}

// Arguments gives the members in their order, as queries take them. Topics comes as its terms and the group of each.
func (s *Sieve) Arguments() []any {
	var terms []string
	var groups []int32
	for i, group := range s.Topics {
		terms, groups = append(terms, group...), append(groups, slices.Repeat([]int32{int32(i)}, len(group))...)
	}
	return []any{terms, groups, s.Languages, s.HiddenAuthors, s.HiddenLabels, s.Closed, s.Joined, int64(s.ExpiredBy)}
}
