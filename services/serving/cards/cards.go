// Package cards turns judged items into JSON. Each post and author is encoded once, and spliced into every page.
package cards

import (
	"context"
	"encoding/json/jsontext"
	"runtime"
	"strconv"

	"twinfeed/control/cache"
	"twinfeed/feed"
	"twinfeed/services/serving/visibility"
)

// Encoder writes cards with their present counts.
type Encoder struct{ Cache *cache.Cache }

// Append writes the items as a JSON array. One without an entry is a post that is out of reach.
func (e Encoder) Append(ctx context.Context, b []byte, items []*visibility.Item) ([]byte, error) {
	var few [24]ItemCounts
	counts, err := e.Counts(ctx, few[:0], items)
	if err != nil {
		return nil, err
	}
	preload(items)
	b = append(b, '[')
	for i, item := range items {
		if i > 0 {
			b = append(b, ',')
		}
		if item.Entry == nil {
			b = append(b, unavailable...)
			continue
		}
		b, err = e.AppendCard(ctx, append(appendOpenItem(b, item), `,"post":`...), item.Entry.Shown(), &counts[i])
		if err != nil {
			return nil, err
		}
		b = append(b, '}')
	}
	return append(b, ']'), nil
}

const unavailable = `{"unavailable":true}`

// ItemCounts are those of an item's post, and of the post that it quotes.
type ItemCounts [2]feed.Counts

// Counts reads the items' counts into an empty slice.
func (e Encoder) Counts(ctx context.Context, counts []ItemCounts, items []*visibility.Item) ([]ItemCounts, error) {
	counts = append(counts, make([]ItemCounts, len(items))...)
	err := e.Cache.Counts.EachLinked(ctx, 2*len(items), func(i int) (string, *cache.Link[feed.Counts]) {
		if items[i/2].Entry == nil {
			return "", nil
		}
		f := items[i/2].Entry.Shown()
		if i%2 == 1 {
			f = f.Quote
		}
		if f == nil {
			return "", nil
		}
		return f.Post.ID, &f.Post.CountsLink
	}, func(i int, found feed.Counts) { counts[i/2][i%2] = found })
	return counts, err
}

// preload reads a byte of each cache line of the cards. They lie all over the heap: in this loop the processor waits for
// many of them at once, where copying would wait for each in turn.
func preload(items []*visibility.Item) {
	const lineBytes, mostBytes = 64, 1024
	var sum byte
	for _, item := range items {
		if item.Entry == nil {
			continue
		}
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
	if item.Scored {
		b = strconv.AppendFloat(append(b, `,"score":`...), float64(item.Score), 'g', -1, 32)
	}
	b = append(b, `,"repostedBy":[`...)
	for i, user := range item.RepostedBy {
		if i > 0 {
			b = append(b, ',')
		}
		b = append(appendName(append(b, '{'), user), '}')
	}
	b = strconv.AppendBool(append(b, `],"viewer":{"liked":`...), shown.Stance&feed.Liked != 0)
	b = strconv.AppendBool(append(b, `,"collected":`...), shown.Stance&feed.Collected != 0)
	b = strconv.AppendBool(append(b, `,"following":`...), shown.Followed)
	if shown.RepostID != "" {
		b = AppendString(append(b, `,"repostId":`...), shown.RepostID)
	}
	return append(b, '}')
}

func appendName(b []byte, user *cache.User) []byte {
	return AppendString(append(AppendString(append(b, `"id":`...), user.ID), `,"name":`...), user.Name)
}

// AppendPerson writes the members that are a user's id, name and picture.
func AppendPerson(b []byte, user *cache.User) []byte {
	b = appendName(b, user)
	if user.AvatarURL != "" {
		b = AppendString(append(b, `,"avatarUrl":`...), user.AvatarURL)
	}
	return b
}

// AppendCard writes a post, with what it quotes.
func (e Encoder) AppendCard(ctx context.Context, b []byte, shown *visibility.Facts, counts *ItemCounts) ([]byte, error) {
	b, err := e.appendOpenCard(ctx, b, shown, &counts[0])
	switch {
	case err != nil:
		return nil, err
	case shown.Quote != nil:
		b, err = e.appendOpenCard(ctx, append(b, `,"quote":`...), shown.Quote, &counts[1])
		b = append(b, '}')
	case shown.Post.QuoteOf != "":
		b = append(b, `,"quote":`+unavailable...)
	}
	return append(b, '}'), err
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
	b = append(b, marksOf(f)...)
	if f.ReplyingTo != nil {
		b = append(appendName(append(b, `,"replyingTo":{`...), f.ReplyingTo), '}')
	}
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
	err := e.Cache.WithLargeMedia(ctx, post, func(media jsontext.Value) error {
		b = append(append(b, `,"media":`...), media...)
		return nil
	})
	return b, err
}
