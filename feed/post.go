package feed

import (
	"cmp"
	"encoding/json/jsontext"
	"encoding/json/v2"
)

// Audience is who a post is for. Empty means public.
type Audience string

// The audiences.
const (
	Public    Audience = "public"
	Followers Audience = "followers"
	Members   Audience = "community"
	Self      Audience = "self"
)

// Limits on a post's labels, written tags and hashtags together.
const (
	MaxTags       = 100
	MaxLabelBytes = 256
)

// Media is an attachment.
type Media struct {
	Type       string `json:"type,omitempty"`
	URL        string `json:"url,omitempty"`
	Alt        string `json:"alt,omitempty"`
	Width      int64  `json:"width,omitzero"`
	Height     int64  `json:"height,omitzero"`
	DurationMs int64  `json:"durationMs,omitzero"`
	PreviewURL string `json:"previewUrl,omitempty"`
}

// Counts are a post's public totals.
type Counts struct {
	Views    int64 `json:"views"`
	Likes    int64 `json:"likes"`
	Comments int64 `json:"comments"`
	Collects int64 `json:"collects"`
	Shares   int64 `json:"shares"`
}

// Post is a post's record, decoded. A deleted one keeps only its place, and what restricts its replies.
type Post struct {
	// What every page reads lies together, in the fewest cache lines.
	Deleted bool `json:"-"`
	// Pending says that the write which creates the post has yet to arrive: an edit or the delete overtook it.
	Pending bool `json:"-"`
	// GuardsThread is the field GuardsThreadField.
	GuardsThread bool `json:"guardsThread"`
	// Hidden is also set for a post that is withheld by sync.
	Hidden        bool    `json:"hidden"`
	HeldBySync    bool    `json:"withheld"`
	Sensitive     bool    `json:"sensitive"`
	Recommendable bool    `json:"recommendable"`
	BaseCounts    *Counts `json:"baseCounts"`
	ExpiresAt     *Time   `json:"expiresAt"`
	// ChannelLabel is the channel, folded.
	ChannelLabel string   `json:"-"`
	Audience     Audience `json:"audience"`
	CommunityID  string   `json:"communityId"`
	RepostOf     string   `json:"repostOf"`
	ReplyTo      string   `json:"replyTo"`
	QuoteOf      string   `json:"quoteOf"`
	AuthorID     string   `json:"authorId"`
	// LargeMedia is set in place of Media for a post that was read from its Outline.
	LargeMedia *LargeMedia `json:"largeMedia"`
	ID         string      `json:"-"`

	PublishedAt    Time     `json:"publishedAt"`
	Text           string   `json:"text"`
	TextFormat     string   `json:"textFormat"`
	ContentWarning string   `json:"contentWarning"`
	Channel        string   `json:"channel"`
	Pinned         bool     `json:"pinned"`
	Mentions       []string `json:"mentions"`
	// ContentLabels say what viewers may be kept from. They are folded.
	ContentLabels []string       `json:"labels"`
	Tags          []string       `json:"tags"`
	Category      string         `json:"category"`
	Language      string         `json:"language"`
	Region        string         `json:"region"`
	Media         []Media        `json:"media"`
	Data          jsontext.Value `json:"data"`

	// Labels are the tags and the text's hashtags, folded and distinct.
	Labels        []string `json:"-"`
	CategoryLabel string   `json:"-"`
	// MediaTypes are folded and distinct. They start with AnyMedia if there are any media. An outline brings its own.
	MediaTypes []string `json:"mediaTypes"`
	// Links are the addresses in the markup of an HTML text.
	Links         []string `json:"-"`
	withoutMarkup string

	// Sketch stands for the embedding, in a post that was read from its Outline.
	Sketch *Sketch `json:"sketch"`
}

// DecodePost reads the stored fields of a post.
func DecodePost(id string, deleted bool, fields []byte) (*Post, error) {
	p := &Post{ID: id, Deleted: deleted, Recommendable: true}
	if err := json.Unmarshal(fields, p); err != nil {
		return nil, err
	}
	if p.AuthorID == "" && (!deleted || p.GuardsThread) {
		return &Post{ID: id, Deleted: deleted, Pending: true}, nil
	}
	p.Hidden = p.Hidden || p.HeldBySync
	if p.TextFormat == HTML {
		p.withoutMarkup, p.Links = stripMarkup(p.Text)
	}
	if p.LargeMedia == nil {
		p.MediaTypes = mediaTypes(p.Media)
	}
	p.deriveLabels()
	return p, nil
}

// Position is the post's place in chronological feeds.
func (p *Post) Position() Position { return Position{At: p.PublishedAt, ID: p.ID} }

// Listed reports whether For You, Hot and Latest may hold the post: they take no replies or reposts.
func (p *Post) Listed() bool { return !p.Deleted && !p.Pending && p.ReplyTo == "" && p.RepostOf == "" }

// ExpiredAt reports whether the post's time is up.
func (p *Post) ExpiredAt(now Time) bool { return p.ExpiresAt != nil && *p.ExpiresAt <= now }

// InTimeline reports whether the post has a place in its author's timeline. An undone repost keeps its place, unseen,
// because other people's reposts may stand there.
func (p *Post) InTimeline() bool { return p.AuthorID != "" && (!p.Deleted || p.RepostOf != "") }

// Withheld reports whether nobody but its author could ever be shown the post. It then adds to no count.
func (p *Post) Withheld() bool { return p.Hidden || p.Audience == Self }

// Response is what a post counts for on another.
type Response struct {
	PostID string
	Type   EventType
	// Once says that a user's responses of this sort to one post count as one.
	Once bool
}

// Responses counts a reply as a comment, and a repost or a quote as a share.
func (p *Post) Responses() (responses []Response) {
	if p.Deleted || p.Withheld() {
		return nil
	}
	for _, response := range [...]Response{{p.ReplyTo, Comment, false}, {p.RepostOf, Share, true}, {p.QuoteOf, Share, false}} {
		if response.PostID != "" {
			responses = append(responses, response)
		}
	}
	return responses
}

// Above is the next post up the thread: the parent of a reply, or the source of a repost that somebody answered.
func (p *Post) Above() string { return cmp.Or(p.ReplyTo, p.RepostOf) }

// PostKind sorts the posts of a profile into its tabs.
type PostKind string

// The kinds of post. A quote is one of the Originals.
const (
	Originals PostKind = "posts"
	Replies   PostKind = "replies"
	Reposts   PostKind = "reposts"
)

// Kind is the post's tab.
func (p *Post) Kind() PostKind {
	switch {
	case p.RepostOf != "":
		return Reposts
	case p.ReplyTo != "":
		return Replies
	default:
		return Originals
	}
}
