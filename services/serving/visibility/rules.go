// Package visibility decides who sees what. Every scene, count, card, stream and explanation goes through the same rules.
package visibility

import (
	"twinfeed/feed"
)

// Rule hides posts for one reason.
type Rule struct {
	Name Verdict
	// Hides may assume that the rules before it passed. It does no I/O.
	Hides func(v *View, f *Facts) bool
	// EvenOwn makes it apply to the viewer's own posts too.
	EvenOwn bool
	// sparesQuotes lets a post that the rule hides still fill the box inside a post that quotes it.
	sparesQuotes bool
}

// Verdict is the name of the rule that leaves a post out. It is empty if the post is shown.
type Verdict string

// The verdicts of the rules that scenes share.
const (
	Missing          Verdict = "MISSING"
	Deleted          Verdict = "DELETED"
	Hidden           Verdict = "HIDDEN"
	Suspended        Verdict = "SUSPENDED"
	Blocked          Verdict = "BLOCKED"
	Audience         Verdict = "AUDIENCE"
	UnknownAuthor    Verdict = "UNKNOWN_AUTHOR"
	Community        Verdict = "COMMUNITY"
	Thread           Verdict = "THREAD"
	Expired          Verdict = "EXPIRED"
	Restricted       Verdict = "RESTRICTED"
	Sensitive        Verdict = "SENSITIVE"
	MutedAuthor      Verdict = "MUTED_AUTHOR"
	MutedWord        Verdict = "MUTED_WORD"
	Language         Verdict = "LANGUAGE"
	NotRecommendable Verdict = "NOT_RECOMMENDABLE"
	Disliked         Verdict = "DISLIKED"
	// Duplicate and NotACandidate are for a post that has another place in the scroll, or none in the scene.
	Duplicate     Verdict = "DUPLICATE"
	NotACandidate Verdict = "NOT_A_CANDIDATE"
)

// accessRules hold in every scene, whatever it declares, and for the posts that an entry reposts or quotes.
// The first that hides a post names the reason.
var accessRules = []Rule{
	{Name: Missing, EvenOwn: true, Hides: func(_ *View, f *Facts) bool { return f.Post == nil }},
	{Name: Deleted, EvenOwn: true, Hides: func(_ *View, f *Facts) bool { return f.Post.Deleted || f.Author.Deleted }},
	{Name: Hidden, EvenOwn: true, Hides: func(_ *View, f *Facts) bool { return f.Post.Hidden }},
	{Name: Suspended, EvenOwn: true, Hides: func(_ *View, f *Facts) bool { return f.Author.Suspended }},
	{Name: Blocked, Hides: (*View).blocks},
	{Name: Audience, Hides: outsideAudience},
	{Name: UnknownAuthor, Hides: unknownAuthor},
	{Name: Community, Hides: outsideCommunity},
	{Name: Thread, Hides: outsideThread},
	{Name: Expired, Hides: func(v *View, f *Facts) bool { return f.Post.ExpiredAt(v.Now) }},
	{Name: Restricted, EvenOwn: true, Hides: restricted},
}

// preferenceRules leave out what the viewer may access but chose not to see. They come next, unless a scene is AccessOnly.
var preferenceRules = []Rule{
	{Name: Sensitive, Hides: unwantedSensitive},
	{Name: MutedAuthor, Hides: mutedAuthor, sparesQuotes: true},
	{Name: MutedWord, Hides: mutedWord, sparesQuotes: true},
	{Name: Language, Hides: otherLanguage, sparesQuotes: true},
}

// Rules that several scenes take among their own.
var (
	// WithinFilter is needed because an edit can take a post out of a list after it was put there.
	WithinFilter = Rule{Name: NotACandidate, EvenOwn: true, Hides: outsideFilter}
	// OnlyListed keeps replies and reposts out of a list that is not an author's.
	OnlyListed = Rule{Name: NotACandidate, EvenOwn: true, Hides: func(v *View, f *Facts) bool { return v.Filter.Author == "" && !f.Post.Listed() }}
	// OnlyRecommendable is for scenes that bring posts to people who did not ask for their author.
	OnlyRecommendable = Rule{Name: NotRecommendable, Hides: func(_ *View, f *Facts) bool {
		return !f.Post.Recommendable || !f.Author.Recommendable
	}}
	// Undisliked is for the same scenes. It leaves out what the viewer has turned down.
	Undisliked = Rule{Name: Disliked, Hides: func(_ *View, f *Facts) bool { return f.Stance&feed.Disliked != 0 }}
)

func outsideAudience(v *View, f *Facts) bool {
	if f.Post.Audience == feed.Members {
		community := f.Post.CommunityID
		if community == "" && f.first != nil {
			community = f.first.Post.CommunityID
		}
		return !v.Relations.Has(feed.KindMember, community)
	}
	if f.Post.Audience.Admits(false) && !f.Author.Private {
		return false
	}
	return !v.Follows(f) || !f.Post.Audience.Admits(true)
}

func unknownAuthor(v *View, f *Facts) bool { return !f.Author.Written && !v.Follows(f) }

func outsideCommunity(v *View, f *Facts) bool {
	return f.Post.CommunityID != "" && (f.Community == nil || f.Community.Private) && !v.Relations.Has(feed.KindMember, f.Post.CommunityID)
}

func restricted(v *View, f *Facts) bool {
	return len(v.hiddenLabels) > 0 && (feed.ShareAny(v.hiddenLabels, f.Post.ContentLabels) || restrictedCommunity(v, f))
}

// restrictedCommunity takes a community that is not known to have any label.
func restrictedCommunity(v *View, f *Facts) bool {
	return f.Post.CommunityID != "" && (f.Community == nil || feed.ShareAny(v.hiddenLabels, f.Community.Labels))
}

func mutedAuthor(v *View, f *Facts) bool {
	mute, muted := v.Relations.Mutes[f.Post.AuthorHash]
	return muted && v.holds(mute)
}

func mutedWord(v *View, f *Facts) bool {
	return f.mutedInMedia || !v.Relations.MutedWords.Empty() && v.Relations.MutedWords.Match(f.Post.Tokens(), v.holds)
}

func unwantedSensitive(v *View, f *Facts) bool {
	return (f.Post.Sensitive || f.Community != nil && f.Community.Sensitive) && !v.Relations.Settings.ShowSensitive
}

// otherLanguage passes a repost, whose language is that of its source.
func otherLanguage(v *View, f *Facts) bool {
	return len(v.languages) > 0 && f.Post.RepostOf == "" && !feed.InLanguages(f.Post.LanguageLabel, v.languages)
}

func outsideFilter(v *View, f *Facts) bool {
	shown := f.Shown().Post
	return !v.Filter.TakesEntry(&f.Post.Post) || shown != nil && !v.Filter.TakesShown(&shown.Post)
}
