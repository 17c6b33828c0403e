package feed

import "slices"

// The visibility rules decide what is shown. The ranker asks these same questions earlier, so that a pool is not spent on
// posts that the rules would then hide.

// MayBeRecommended reports whether the post's own fields let For You and Hot offer it to anyone.
func (p *Post) MayBeRecommended() bool { return p.Listed() && !p.Withheld() && p.Recommendable }

// Admits reports whether the audience includes a viewer other than the author. An unknown audience includes nobody.
// The audience Members is judged by its community instead.
func (a Audience) Admits(followsAuthor bool) bool {
	switch a {
	case "", Public:
		return true
	case Followers:
		return followsAuthor
	default:
		return false
	}
}

// InLanguages reports whether a post's language label suits a viewer who wants some languages.
// A post without a language suits everyone, and a viewer who names none takes all.
func InLanguages(label string, wanted []string) bool {
	return len(wanted) == 0 || label == "" || slices.ContainsFunc(wanted, func(one string) bool { return SameLanguage(one, label) })
}

// LeastCrowd is how many people must share a follow, a like or a tag before a suggestion may rest on it. Fewer could be told apart.
const LeastCrowd = 3
