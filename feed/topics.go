package feed

import (
	"slices"
	"strings"
)

// A topic is a term of the index of listed posts: a letter for its kind, then an id or a label. The empty topic has them all.
const (
	communityTopic = "g"
	tagTopic       = "t"
	categoryTopic  = "c"
	mediaTopic     = "m"
	languageTopic  = "l"
	mentionTopic   = "@"
)

// TagTopic is the topic of a folded tag.
func TagTopic(tag string) string { return tagTopic + tag }

// CommunityTopic is the topic of a community.
func CommunityTopic(id string) string { return communityTopic + id }

// MentionTopic lets erasure find the posts that mention a user, listed or not.
func MentionTopic(user string) string { return mentionTopic + user }

func prefixed(prefix string, values []string) []string {
	terms := make([]string, len(values))
	for i, value := range values {
		terms[i] = prefix + value
	}
	return terms
}

// InChannels gives the terms under which some topics' posts in some channels are filed. Each channel has an index of its
// own, so that no other list has to pass over its posts.
func InChannels(channels, topics []string) (terms []string) {
	if len(channels) == 0 {
		return topics
	}
	for _, channel := range channels {
		terms = append(terms, prefixed("h"+channel+"\x1f", topics)...)
	}
	return terms
}

// Topics lists the terms under which the post is filed.
func (p *Post) Topics() []string {
	terms := prefixed(mentionTopic, slices.Compact(slices.Sorted(slices.Values(p.Mentions))))
	if !p.Listed() {
		return terms
	}
	topics := slices.Concat(prefixed(tagTopic, p.Labels), p.MediaTopics(), p.LanguageTopics())
	if p.CommunityID != "" {
		topics = append(topics, CommunityTopic(p.CommunityID))
	}
	if p.CategoryLabel != "" {
		topics = append(topics, categoryTopic+p.CategoryLabel)
	}
	if p.ChannelLabel != "" {
		topics = InChannels([]string{p.ChannelLabel}, append(topics, ""))
	}
	return append(topics, terms...)
}

// MediaTopics are those of the post's types of media.
func (p *Post) MediaTopics() []string { return prefixed(mediaTopic, p.MediaTypes) }

// LanguageTopics files a listed post under its language, and as a variant under each broader one: zh-hant is also "zh-".
// A post without a language is filed under the empty one.
func (p *Post) LanguageTopics() []string {
	if !p.Listed() {
		return nil
	}
	label := LanguageLabel(p.Language)
	terms := []string{languageTopic + label}
	for _, broader := range broaderLanguages(label) {
		terms = append(terms, languageTopic+broader+"-")
	}
	return terms
}

// LanguageTopics lists the topics of which a post has at least one if, and only if, it is InLanguages.
func LanguageTopics(wanted []string) []string {
	terms := []string{languageTopic}
	for _, label := range wanted {
		terms = append(terms, languageTopic+label, languageTopic+label+"-")
		for _, broader := range broaderLanguages(label) {
			terms = append(terms, languageTopic+broader)
		}
	}
	return terms
}

func broaderLanguages(label string) (broader []string) {
	for end := strings.LastIndexByte(label, '-'); end > 0; end = strings.LastIndexByte(label[:end], '-') {
		broader = append(broader, label[:end])
	}
	return broader
}
