package feed

import (
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	"golang.org/x/text/cases"
	"golang.org/x/text/unicode/norm"
)

// Audience is who a post is for. Empty means public.
type Audience string

// The audiences.
const (
	Public    Audience = "public"
	Followers Audience = "followers"
	Self      Audience = "self"
)

// Limits on a post's labels, written tags and hashtags together.
const (
	MaxTags       = 100
	MaxLabelBytes = 256
)

// Media is an attachment.
type Media struct {
	Type string `json:"type,omitempty"`
	URL  string `json:"url,omitempty"`
	Alt  string `json:"alt,omitempty"`
}

// Counts are a post's public totals.
type Counts struct {
	Views    int64 `json:"views"`
	Likes    int64 `json:"likes"`
	Comments int64 `json:"comments"`
	Collects int64 `json:"collects"`
	Shares   int64 `json:"shares"`
}

// Post is a post's record, decoded. A deleted one keeps only its place and what it reposted.
type Post struct {
	// What every page reads lies together, in the fewest cache lines.
	Deleted       bool     `json:"-"`
	Hidden        bool     `json:"hidden"`
	Sensitive     bool     `json:"sensitive"`
	Recommendable bool     `json:"recommendable"`
	BaseCounts    *Counts  `json:"baseCounts"`
	Audience      Audience `json:"audience"`
	CommunityID   string   `json:"communityId"`
	RepostOf      string   `json:"repostOf"`
	ReplyTo       string   `json:"replyTo"`
	QuoteOf       string   `json:"quoteOf"`
	AuthorID      string   `json:"authorId"`

	ID          string         `json:"-"`
	PublishedAt Time           `json:"publishedAt"`
	Text        string         `json:"text"`
	Tags        []string       `json:"tags"`
	Category    string         `json:"category"`
	Language    string         `json:"language"`
	Region      string         `json:"region"`
	Media       []Media        `json:"media"`
	Data        jsontext.Value `json:"data"`

	// Labels are the tags and the text's hashtags, folded and distinct.
	Labels        []string `json:"-"`
	CategoryLabel string   `json:"-"`
}

var hashtag = regexp.MustCompile(`(?:^|[^\p{Latin}\p{N}_&/])[#＃]([\p{L}\p{M}\p{N}_]+)`)

// DecodePost reads the stored fields of a post.
func DecodePost(id string, deleted bool, fields []byte) (*Post, error) {
	p := &Post{ID: id, Deleted: deleted, Recommendable: true}
	if err := json.Unmarshal(fields, p); err != nil {
		return nil, err
	}
	p.CategoryLabel = Label(p.Category)
	for _, tag := range p.Tags {
		p.addLabel(tag)
	}
	if strings.ContainsAny(p.Text, "#＃") {
		for _, match := range hashtag.FindAllStringSubmatch(p.Text, -1) {
			p.addLabel(match[1])
		}
	}
	return p, nil
}

func (p *Post) addLabel(tag string) {
	label := Label(tag)
	if label != "" && len(label) <= MaxLabelBytes && len(p.Labels) < 2*MaxTags && !slices.Contains(p.Labels, label) {
		p.Labels = append(p.Labels, label)
	}
}

// Position is the post's place in chronological feeds.
func (p *Post) Position() Position { return Position{At: p.PublishedAt, ID: p.ID} }

// Listed reports whether For You, Hot and Latest may hold the post: they take no replies or reposts.
func (p *Post) Listed() bool { return !p.Deleted && p.ReplyTo == "" && p.RepostOf == "" }

// Topics lists the index terms under which Hot and Latest find the post.
func (p *Post) Topics() []string {
	if !p.Listed() {
		return nil
	}
	return topics(p.CommunityID, p.Labels, p.CategoryLabel)
}

// Label folds a tag, category, language or region for comparison.
func Label(text string) string {
	if !strings.ContainsFunc(text, func(r rune) bool { return r >= utf8.RuneSelf }) {
		return strings.ToLower(strings.TrimLeft(strings.TrimSpace(text), "#"))
	}
	return cases.Fold().String(strings.TrimLeft(strings.TrimSpace(norm.NFKC.String(text)), "#"))
}

// LanguageLabel is Label for a language, which some systems spell en_GB.
func LanguageLabel(text string) string { return strings.ReplaceAll(Label(text), "_", "-") }

// SameLanguage reports whether two language labels are equal, or one is a variant of the other.
func SameLanguage(a, b string) bool {
	if len(a) > len(b) {
		a, b = b, a
	}
	return strings.HasPrefix(b, a) && (len(a) == len(b) || b[len(a)] == '-')
}
