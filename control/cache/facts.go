package cache

import (
	"cmp"
	"context"
	"encoding/json/v2"
	"slices"
	"sync"

	"twinfeed/control/facts"
	"twinfeed/control/pg"
	"twinfeed/feed"
	"twinfeed/feed/words"
)

// MaxCachedReposts is the most reposts that Cache.Reposts holds for a post. One more says that the list is cut short.
const MaxCachedReposts = 256

// Memo holds something that is derived from a cached entry, and so is evicted with it.
type Memo[T any] struct {
	once  sync.Once
	value T
}

// Get derives the value on first use.
func (m *Memo[T]) Get(derive func() T) T {
	m.once.Do(func() { m.value = derive() })
	return m.value
}

// Card is the JSON of a post that no viewer, author or count changes: the start of its card, its id alone, and the members that
// its community may add to.
type Card struct{ Start, ID, Marks string }

// Post is a cached post. One that has not arrived is nil.
type Post struct {
	inIndex indexed[*Post]

	AuthorHash, Fingerprint uint64
	// TopicHash stands for the category, or else the first tag. It is zero without either.
	TopicHash  uint64
	Arrived    feed.Commit
	Reposted   bool
	WrittenBy  uint32
	Card       Memo[Card]
	AuthorLink Link[*User]
	CountsLink Link[feed.Counts]
	feed.Post
	LanguageLabel string
	// Retagged is when an edit last changed what filters see of it.
	Retagged feed.Stamp
	tokens   Memo[words.Tokens]
}

func (p *Post) indexed() *indexed[*Post] {
	if p == nil {
		return nil
	}
	return &p.inIndex
}

// bytes allows for the card and the tokens.
func (p *Post) bytes() int {
	if p == nil {
		return 0
	}
	content := len(p.ID) + len(p.AuthorID) + len(p.Text) + len(p.ContentWarning) + len(p.Data)
	if p.TextFormat == feed.HTML {
		content += len(p.Text) / 2
	}
	for _, texts := range [...][]string{p.Tags, p.Mentions, p.ContentLabels} {
		for _, text := range texts {
			content += 16 + len(text)
		}
	}
	for _, media := range p.Media {
		content += 64 + len(media.Type) + len(media.URL) + len(media.Alt) + len(media.PreviewURL)
	}
	if p.Sketch != nil {
		content += feed.SketchSize / 2
	}
	return 900 + 3*content
}

func (c *Cache) loadPosts(ctx context.Context, ids []string) ([]*Post, error) {
	// The clocks are read before pg.Read takes the position that a standby must have, which then covers all that they do.
	usersAt, countsAt := c.Users.clock.Load(), c.Counts.clock.Load()
	stored, err := pg.Read(ctx, c.store.DB, func(ctx context.Context) ([]facts.StoredPost, error) { return c.store.Facts.Posts(ctx, ids) })
	if err != nil {
		return nil, err
	}
	posts := make([]*Post, len(ids))
	for i := range stored {
		s := &stored[i]
		if s.Post == nil {
			continue
		}
		posts[i] = newPost(s)
		posts[i].CountsLink.set(ids[i], countsAt, s.Counts)
		author, err := c.Users.offer(s.Post.AuthorID, usersAt, func() (*User, error) { return newUser(s.Post.AuthorID, &s.Author) })
		if err != nil {
			return nil, err
		}
		posts[i].AuthorLink.set(s.Post.AuthorID, usersAt, author)
	}
	return posts, nil
}

func newPost(s *facts.StoredPost) *Post {
	p := &Post{
		Post: *s.Post, AuthorHash: Hash(s.Post.AuthorID), Fingerprint: feed.Fingerprint(s.Post.ID),
		Arrived: s.Arrived, Retagged: s.Retagged, Reposted: s.Reposted, WrittenBy: s.WrittenBy, LanguageLabel: feed.LanguageLabel(s.Post.Language),
	}
	p.inIndex.hash, p.inIndex.value = Hash(p.ID), p
	if p.CategoryLabel != "" {
		p.TopicHash = Hash(p.CategoryLabel)
	} else if len(p.Labels) > 0 {
		p.TopicHash = Hash(p.Labels[0])
	}
	return p
}

// User is a cached user.
type User struct {
	Written, Deleted bool
	WrittenBy        uint32
	Card             Memo[string]
	feed.User
	ID   string
	Hash uint64
}

func (u *User) bytes() int { return 160 + 2*(len(u.ID)+len(u.Name)+len(u.AvatarURL)+len(u.Data)) }

func (c *Cache) records(ctx context.Context, kind *feed.Kind, ids []string) ([]*feed.Record, error) {
	keys := make([]feed.Key, len(ids))
	for i, id := range ids {
		keys[i] = feed.NewKey(kind, id)
	}
	return c.store.Facts.Records(ctx, kind, keys)
}

func (c *Cache) loadUsers(ctx context.Context, ids []string) ([]*User, error) {
	records, err := c.records(ctx, feed.KindUser, ids)
	users := make([]*User, len(ids))
	for i := 0; err == nil && i < len(ids); i++ {
		users[i], err = newUser(ids[i], records[i])
	}
	return users, err
}

func newUser(id string, record *feed.Record) (*User, error) {
	user := &User{ID: id, Hash: Hash(id), Recommendable: true}
	if record == nil || record.Fields == nil {
		return user, nil
	}
	user.Written, user.Deleted, user.WrittenBy = true, record.Deleted, record.WrittenBy
	err := json.Unmarshal(record.Fields, &user.User)
	user.Suspended = user.Suspended || record.Has(feed.WithheldField)
	return user, err
}

// Community is a cached community. One that is unknown or deleted is nil.
type Community struct {
	Private   bool `json:"private"`
	Sensitive bool `json:"sensitive"`
	// Labels are folded.
	Labels    []string `json:"labels"`
	WrittenBy uint32   `json:"-"`
}

func (c *Community) bytes() int {
	if c == nil {
		return 0
	}
	return 32 + 48*len(c.Labels)
}

func (c *Cache) loadCommunities(ctx context.Context, ids []string) ([]*Community, error) {
	records, err := c.records(ctx, feed.KindCommunity, ids)
	communities := make([]*Community, len(ids))
	for i, record := range records {
		if record != nil && !record.Deleted {
			communities[i] = &Community{WrittenBy: record.WrittenBy}
			err = cmp.Or(err, json.Unmarshal(record.Fields, communities[i]))
			communities[i].Labels = feed.Labels(communities[i].Labels)
		}
	}
	return communities, err
}

func (c *Cache) loadFeatured(ctx context.Context) ([]feed.Featured, error) {
	const most = 100_000
	facts, err := c.store.Facts.List(ctx, feed.KindFeatured, "", "", most)
	slots := make([]feed.Featured, len(facts))
	for i, fact := range facts {
		slots[i].PostID = fact.IDs[0]
		err = cmp.Or(err, json.Unmarshal(fact.Fields, &slots[i]))
	}
	slices.SortStableFunc(slots, func(a, b feed.Featured) int { return cmp.Compare(a.Position, b.Position) })
	return slots, err
}
