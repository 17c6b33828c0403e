package feed

import (
	"slices"
	"strings"
)

// Filter narrows a scene. A post must have one of the values of each list that has any. Labels are folded, and lists sorted.
type Filter struct {
	// Language may name several, separated by commas.
	Language                             string
	Tags, Categories, Communities, Media []string
	// Without Channels, a post must have no channel.
	Channels []string

	// Kinds and Pinned narrow an Author's profile.
	Author string
	Kinds  []string
	Pinned bool

	// About is the post, person or list that the scene is about. Owner is the user whose list that is.
	About, Owner string
}

// AppendParts spells the filter, so that two filters have the same parts only if they are the same.
func (f *Filter) AppendParts(parts []string) []string {
	join := func(values []string) string { return strings.Join(values, "\x00") }
	parts = append(parts, f.Language, join(f.Tags), join(f.Categories), join(f.Communities), f.Author)
	if len(f.Media)+len(f.Channels)+len(f.Kinds)+len(f.About) == 0 && !f.Pinned {
		return parts
	}
	pinned := ""
	if f.Pinned {
		pinned = "pinned"
	}
	return append(parts, join(f.Media), join(f.Channels), join(f.Kinds), pinned, f.About, f.Owner)
}

// Key is the parts in one string.
func (f *Filter) Key() string { return strings.Join(f.AppendParts(nil), "\x00\x00") }

// Narrows reports whether the filter asks anything of posts but their language and author.
func (f *Filter) Narrows() bool {
	return len(f.Tags)+len(f.Categories)+len(f.Communities)+len(f.Media)+len(f.Channels)+len(f.Kinds) > 0 || f.Pinned
}

// Topics lists groups of topics. A post must have one of each group. They leave out the channel.
func (f *Filter) Topics() (groups [][]string) {
	add := func(letter string, values []string) {
		if len(values) > 0 {
			groups = append(groups, prefixed(letter, values))
		}
	}
	add(communityTopic, f.Communities)
	add(tagTopic, f.Tags)
	add(categoryTopic, f.Categories)
	add(mediaTopic, f.Media)
	return groups
}

// TakesChannel reports whether a post in that channel, or in none, belongs in the list.
func (f *Filter) TakesChannel(channel string) bool {
	if len(f.Channels) == 0 {
		return channel == ""
	}
	return slices.Contains(f.Channels, channel)
}

// TakesEntry applies what the filter asks of an entry itself, also of a repost.
func (f *Filter) TakesEntry(p *Post) bool {
	return f.TakesChannel(p.ChannelLabel) &&
		(f.Author == "" || f.Author == p.AuthorID) &&
		(len(f.Kinds) == 0 || slices.Contains(f.Kinds, string(p.Kind()))) &&
		(!f.Pinned || p.Pinned)
}

// TakesShown applies what it asks of the post on the card, but for the language, which is a visibility rule.
func (f *Filter) TakesShown(p *Post) bool {
	return (p.ChannelLabel == "" || f.TakesChannel(p.ChannelLabel)) &&
		(len(f.Tags) == 0 || ShareAny(f.Tags, p.Labels)) &&
		(len(f.Categories) == 0 || slices.Contains(f.Categories, p.CategoryLabel)) &&
		(len(f.Communities) == 0 || slices.Contains(f.Communities, p.CommunityID)) &&
		(len(f.Media) == 0 || ShareAny(f.Media, p.MediaTypes))
}
