// Package cards turns judged items into JSON. Each post and author is encoded once, and spliced into every page.
package cards

import (
	"context"
	"runtime"
	"strconv"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"twinfeed/control/cache"
	"twinfeed/feed"
	"twinfeed/services/serving/visibility"
)

// Encoder writes cards with their present counts.
type Encoder struct{ Cache *cache.Cache }

// Append writes the items as a JSON array.
func (e Encoder) Append(ctx context.Context, b []byte, items []*visibility.Item) ([]byte, error) {
	// Each item has two places: its post, and the post that it quotes.
	var few [2 * 24]feed.Counts
	counts := few[:]
	if 2*len(items) > len(few) {
		counts = make([]feed.Counts, 2*len(items))
	}
	err := e.Cache.Counts.EachLinked(ctx, 2*len(items), func(i int) (string, *cache.Link[feed.Counts]) {
		f := items[i/2].Entry.Shown()
		if i%2 == 1 {
			f = f.Quote
		}
		if f == nil {
			return "", nil
		}
		return f.Post.ID, &f.Post.CountsLink
	}, func(i int, found feed.Counts) { counts[i] = found })
	if err != nil {
		return nil, err
	}
	preload(items)
	b = append(b, '[')
	for i, item := range items {
		if i > 0 {
			b = append(b, ',')
		}
		b, err = e.appendPosts(ctx, appendOpenItem(b, item), item.Entry.Shown(), &counts[2*i], &counts[2*i+1])
		if err != nil {
			return nil, err
		}
	}
	return append(b, ']'), nil
}

// preload reads a byte of each cache line of the cards. They lie all over the heap: in this loop the processor waits for
// many of them at once, where copying would wait for each in turn.
func preload(items []*visibility.Item) {
	const lineBytes, mostBytes = 64, 1024
	var sum byte
	for _, item := range items {
		shown := item.Entry.Shown()
		card := encoded(shown.Post).Start
		for i := 0; i < min(len(card), mostBytes); i += lineBytes {
			sum += card[i]
		}
		sum += encodedAuthor(shown.Author)[0]
	}
	runtime.KeepAlive(sum)
}

// AppendString writes a JSON string.
func AppendString(b []byte, text string) []byte {
	b, _ = jsontext.AppendQuote(b, text) // Stored text is valid UTF-8.
	return b
}

// appendOpenItem writes all of an item but its post.
func appendOpenItem(b []byte, item *visibility.Item) []byte {
	shown := item.Entry.Shown()
	postID := encoded(shown.Post).ID
	b = append(b, `{"id":`...)
	if item.ItemID == shown.ID {
		b = append(b, postID...)
	} else {
		b = AppendString(b, item.ItemID)
	}
	b = append(append(b, `,"postId":`...), postID...)
	b = appendReasons(b, item)
	b = append(b, `,"repostedBy":[`...)
	for i, user := range item.RepostedBy {
		if i > 0 {
			b = append(b, ',')
		}
		b = AppendString(append(b, `{"id":`...), user.ID)
		b = append(AppendString(append(b, `,"name":`...), user.Name), '}')
	}
	b = strconv.AppendBool(append(b, `],"viewer":{"liked":`...), shown.Stance&feed.Liked != 0)
	b = strconv.AppendBool(append(b, `,"collected":`...), shown.Stance&feed.Collected != 0)
	return append(b, '}')
}

// appendPosts writes an item's post and what that quotes, and closes the item.
func (e Encoder) appendPosts(ctx context.Context, b []byte, shown *visibility.Facts, counts, quoteCounts *feed.Counts) ([]byte, error) {
	b, err := e.appendOpenCard(ctx, append(b, `,"post":`...), shown, counts)
	switch {
	case err != nil:
		return nil, err
	case shown.Quote != nil:
		b, err = e.appendOpenCard(ctx, append(b, `,"quote":`...), shown.Quote, quoteCounts)
		b = append(b, '}')
	case shown.Post.QuoteOf != "":
		b = append(b, `,"quote":{"unavailable":true}`...)
	}
	return append(b, "}}"...), err
}

func appendReasons(b []byte, item *visibility.Item) []byte {
	first := item.Reason.String()
	b = append(append(append(append(b, `,"reason":"`...), first...), `","reasons":["`...), first...)
	for reason := feed.Reason(0); item.Reasons>>reason != 0; reason++ {
		if reason != item.Reason && item.Reasons.Has(reason) {
			b = append(append(b, `","`...), reason.String()...)
		}
	}
	b = append(b, `"]`...)
	if tag := item.Tag.In(&item.Entry.Shown().Post.Post); tag != "" {
		b = AppendString(append(b, `,"reasonTag":`...), tag)
	}
	return b
}

// appendOpenCard leaves the card's object open.
func (e Encoder) appendOpenCard(ctx context.Context, b []byte, f *visibility.Facts, counts *feed.Counts) (_ []byte, err error) {
	b = append(b, encoded(f.Post).Start...)
	b = append(b, encodedAuthor(f.Author)...)
	if f.Post.LargeMedia != nil {
		b, err = e.appendLargeMedia(ctx, b, f.Post)
	}
	var base feed.Counts
	if f.Post.BaseCounts != nil {
		base = *f.Post.BaseCounts
	}
	b = strconv.AppendInt(append(b, `,"counts":{"views":`...), base.Views+counts.Views, 10)
	b = strconv.AppendInt(append(b, `,"likes":`...), base.Likes+counts.Likes, 10)
	b = strconv.AppendInt(append(b, `,"comments":`...), base.Comments+counts.Comments, 10)
	b = strconv.AppendInt(append(b, `,"collects":`...), base.Collects+counts.Collects, 10)
	b = strconv.AppendInt(append(b, `,"shares":`...), base.Shares+counts.Shares, 10)
	return append(b, '}'), err
}

func (e Encoder) appendLargeMedia(ctx context.Context, b []byte, post *cache.Post) ([]byte, error) {
	err := e.Cache.WithLargeMedia(ctx, post, func(media []feed.Media) {
		b = append(append(b, `,"media":`...), encode(media)...)
	})
	return b, err
}

type postCard struct {
	ID            string         `json:"id"`
	PublishedAt   feed.Time      `json:"publishedAt"`
	Text          string         `json:"text"`
	Tags          []string       `json:"tags"`
	Media         *[]feed.Media  `json:"media,omitzero"`
	Category      string         `json:"category,omitzero"`
	Language      string         `json:"language,omitzero"`
	Region        string         `json:"region,omitzero"`
	Audience      feed.Audience  `json:"audience,omitzero"`
	CommunityID   string         `json:"communityId,omitzero"`
	ReplyTo       string         `json:"replyTo,omitzero"`
	QuoteOf       string         `json:"quoteOf,omitzero"`
	Sensitive     bool           `json:"sensitive,omitzero"`
	Recommendable *bool          `json:"recommendable,omitzero"`
	Data          jsontext.Value `json:"data,omitzero"`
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
		return cache.Card{Start: start, ID: start[len(`{"id":`):][:len(AppendString(nil, p.ID))]}
	})
}

func encodePost(p *feed.Post) string {
	card := postCard{
		ID: p.ID, PublishedAt: p.PublishedAt, Text: p.Text, Tags: p.Tags, Category: p.Category, Language: p.Language,
		Region: p.Region, Audience: p.Audience, CommunityID: p.CommunityID, ReplyTo: p.ReplyTo, QuoteOf: p.QuoteOf,
		Sensitive: p.Sensitive, Data: p.Data,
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

func encodedAuthor(u *cache.User) string {
	return u.Card.Get(func() string {
		return string(encode(&authorCard{ID: u.ID, Name: u.Name, AvatarURL: u.AvatarURL, Data: u.Data}))
	})
}

func encode(card any) []byte {
	encoded, _ := json.Marshal(card, jsontext.PreserveRawStrings(true)) // All of it was decoded from valid JSON.
	return encoded
}
