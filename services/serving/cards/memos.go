package cards

import (
	"encoding/json/jsontext"
	"encoding/json/v2"
	"slices"

	"twinfeed/control/cache"
	"twinfeed/feed"
	"twinfeed/services/serving/visibility"
)

type postCard struct {
	ID             string         `json:"id"`
	PublishedAt    feed.Time      `json:"publishedAt"`
	Text           string         `json:"text"`
	Tags           []string       `json:"tags"`
	Media          *[]feed.Media  `json:"media,omitzero"`
	Category       string         `json:"category,omitzero"`
	Language       string         `json:"language,omitzero"`
	Region         string         `json:"region,omitzero"`
	Audience       feed.Audience  `json:"audience,omitzero"`
	CommunityID    string         `json:"communityId,omitzero"`
	ReplyTo        string         `json:"replyTo,omitzero"`
	QuoteOf        string         `json:"quoteOf,omitzero"`
	TextFormat     string         `json:"textFormat,omitzero"`
	ContentWarning string         `json:"contentWarning,omitzero"`
	Mentions       []string       `json:"mentions,omitempty"`
	Channel        string         `json:"channel,omitzero"`
	ExpiresAt      *feed.Time     `json:"expiresAt,omitzero"`
	Pinned         bool           `json:"pinned,omitzero"`
	Recommendable  *bool          `json:"recommendable,omitzero"`
	Data           jsontext.Value `json:"data,omitzero"`
}

type authorCard struct {
	ID        string         `json:"id"`
	Name      string         `json:"name"`
	AvatarURL string         `json:"avatarUrl,omitzero"`
	Data      jsontext.Value `json:"data,omitzero"`
}

func encoded(p *cache.Post) cache.Card {
	return p.Card.Get(func() cache.Card {
		start := encodePost(&p.Post)
		return cache.Card{Start: start, ID: start[len(`{"id":`):][:len(AppendString(nil, p.ID))], Marks: encodeMarks(p.Sensitive, p.ContentLabels)}
	})
}

func encodePost(p *feed.Post) string {
	card := postCard{
		ID: p.ID, PublishedAt: p.PublishedAt, Text: p.Text, Tags: p.Tags, Category: p.Category, Language: p.Language,
		Region: p.Region, Audience: p.Audience, CommunityID: p.CommunityID, ReplyTo: p.ReplyTo, QuoteOf: p.QuoteOf,
		TextFormat: p.TextFormat, ContentWarning: p.ContentWarning, Mentions: p.Mentions, Channel: p.Channel, ExpiresAt: p.ExpiresAt,
		Pinned: p.Pinned, Data: p.Data,
	}
	if p.LargeMedia == nil {
		card.Media = &p.Media
	}
	if !p.Recommendable {
		card.Recommendable = new(false)
	}
	encoded := encode(&card)
	return string(encoded[:len(encoded)-1]) + `,"author":`
}

// marksOf gives the members that say how to treat a post with care. Its community's count as its own.
func marksOf(f *visibility.Facts) string {
	community := f.Community
	if community == nil || !community.Sensitive && len(community.Labels) == 0 {
		return encoded(f.Post).Marks
	}
	return encodeMarks(f.Post.Sensitive || community.Sensitive, feed.Labels(slices.Concat(f.Post.ContentLabels, community.Labels)))
}

func encodeMarks(sensitive bool, labels []string) (members string) {
	if sensitive {
		members = `,"sensitive":true`
	}
	if len(labels) > 0 {
		members += `,"labels":` + string(encode(labels))
	}
	return members
}

func encodedAuthor(u *cache.User) string {
	return u.Card.Get(func() string {
		return string(encode(&authorCard{ID: u.ID, Name: u.Name, AvatarURL: u.AvatarURL, Data: u.Data}))
	})
}

func encode(card any) []byte {
	encoded, _ := json.Marshal(card, jsontext.PreserveRawStrings(true)) // All of it was decoded from valid JSON.
	return encoded
}
