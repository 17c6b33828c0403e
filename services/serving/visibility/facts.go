package visibility

import (
	"cmp"
	"context"
	"fmt"

	"twinfeed/control/cache"
	"twinfeed/feed"
)

// maxRepostChain ends the search for an original, which a loop of reposts does not have.
const maxRepostChain = 32

// Facts is what is known about one post.
type Facts struct {
	ID string
	// Post is nil if it has not arrived.
	Post   *cache.Post
	Author *cache.User
	// Community is nil if the post has none, or if that is unknown or deleted.
	Community *cache.Community
	// Stance, Followed and RepostID are set for the post on a card: what the viewer did with it, whether they follow its
	// author, and their own repost of it.
	Stance   feed.ReactionFlags
	Followed bool
	RepostID string
	// ReplyingTo is the author of the parent, if there is one and the viewer may access it.
	ReplyingTo *cache.User
	// Quote is the quoted post, if there is one and the viewer may see it.
	Quote *Facts

	source, quoted *Facts
	// above is the next post up a thread. first is the thread's first post, and nil while the thread is not whole.
	above, first *Facts
	// mutedInMedia says that the post's large media have a muted word.
	mutedInMedia bool
}

// Shown is the post on the card: the original, for a repost.
func (f *Facts) Shown() *Facts {
	if f.source != nil {
		return f.source
	}
	return f
}

// IsRepost reports whether the card shows another post than this one.
func (f *Facts) IsRepost() bool { return f.source != nil }

// Above is the next post up a reply's thread. It is there for MaxAbove steps from a reply that passes the access rules.
func (f *Facts) Above() *Facts { return f.above }

// First is the first post of such a reply's thread.
func (f *Facts) First() *Facts { return f.first }

// Quoted is the post that it quotes, whoever may see that.
func (f *Facts) Quoted() *Facts { return f.quoted }

// Item is a judged candidate.
type Item struct {
	feed.Candidate
	// Verdict is empty if the item is shown.
	Verdict Verdict
	// ItemID is stable, and unique in a scroll.
	ItemID string
	// Entry is nil for an item that shows no post.
	Entry      *Facts
	RepostedBy []*cache.User
	// Scored says that the card shows the candidate's score.
	Scored bool
	// Detail is what a scene shows in place of a card, or beside it.
	Detail interface{ Bytes() int }
}

// Judge loads the facts of the candidates in bulk, and gives each its verdict.
func (v *View) Judge(ctx context.Context, candidates []feed.Candidate) ([]Item, error) {
	items := v.items.take(len(candidates))
	for i := range candidates {
		items[i].Candidate = candidates[i]
	}
	return v.judge(ctx, items)
}

func (v *View) judge(ctx context.Context, items []Item) ([]Item, error) {
	entries := v.facts.take(len(items))
	v.pending = v.pending[:0]
	for i := range items {
		entries[i].ID = items[i].ID
		items[i].ItemID, items[i].Entry = items[i].ID, &entries[i]
		v.pending = append(v.pending, &entries[i])
	}
	if err := v.load(ctx, v.pending); err != nil {
		return nil, err
	}
	for i := range items {
		item := &items[i]
		item.Verdict = v.Verdict(item.Entry)
		if item.Verdict == "" && item.Entry.source != nil {
			item.RepostedBy = []*cache.User{item.Entry.Author}
		}
	}
	v.dropLateArrivals(items)
	if v.Policy.Revise == nil {
		return items, nil
	}
	return items, v.Policy.Revise(ctx, v, items)
}

// JudgeIDs is Judge for posts that are known only by id.
func (v *View) JudgeIDs(ctx context.Context, ids []string, reason feed.Reason) ([]Item, error) {
	items := v.items.take(len(ids))
	for i, id := range ids {
		items[i].ID, items[i].Reason = id, reason
	}
	return v.judge(ctx, items)
}

// Accessible returns a post that /api/cards would give the viewer, and otherwise feed.ErrNotFound.
func (v *View) Accessible(ctx context.Context, id string) (*Facts, error) {
	defer func(own *Policy) { v.Policy = own }(v.Policy)
	v.Policy = AccessOnly
	loaded, err := v.Load(ctx, id)
	if err != nil {
		return nil, err
	}
	if v.Verdict(loaded[0]) != "" {
		return nil, ErrNoSuchPost
	}
	return loaded[0], nil
}

// ErrNoSuchPost is the same for a post that does not exist and for one that the viewer may not access.
var ErrNoSuchPost = fmt.Errorf("%w: no such post", feed.ErrNotFound)

// Load loads the facts of posts without judging them.
func (v *View) Load(ctx context.Context, ids ...string) ([]*Facts, error) {
	facts := make([]*Facts, len(ids))
	for i, id := range ids {
		facts[i] = v.newFacts(id)
	}
	return facts, v.load(ctx, facts)
}

func (v *View) newFacts(id string) *Facts {
	f := &v.facts.take(1)[0]
	f.ID = id
	return f
}

// load fills in the entries, their originals, and the posts that those refer to.
func (v *View) load(ctx context.Context, entries []*Facts) error {
	before := v.readClocks()
	all, err := v.loadWithSources(ctx, entries)
	if err != nil {
		return err
	}
	var quoted []*Facts
	for _, entry := range entries {
		shown := entry.Shown()
		if shown.Post != nil && shown.Post.QuoteOf != "" {
			shown.quoted = v.newFacts(shown.Post.QuoteOf)
			quoted = append(quoted, shown.quoted)
		}
	}
	if quoted, err = v.loadWithSources(ctx, quoted); err != nil {
		return err
	}
	all = append(all, quoted...)
	ancestors, err := v.loadThreads(ctx, all)
	if err != nil {
		return err
	}
	all = append(all, ancestors...)
	if err := v.loadSurroundings(ctx, all); err != nil {
		return err
	}
	if err := v.checkOneMoment(ctx, all, before); err != nil {
		return err
	}
	if err := v.loadLargeMedia(ctx, all); err != nil {
		return err
	}
	if err := v.loadStances(ctx, entries); err != nil {
		return err
	}
	if v.Policy.Load == nil {
		return nil
	}
	return v.Policy.Load(ctx, v, entries)
}

// loadWithSources returns the facts followed by the originals of those that are reposts.
func (v *View) loadWithSources(ctx context.Context, facts []*Facts) ([]*Facts, error) {
	if err := v.loadPosts(ctx, facts); err != nil {
		return nil, err
	}
	var sources []*Facts
	for _, f := range facts {
		if f.Post != nil && f.Post.RepostOf != "" {
			f.source = v.newFacts(f.Post.RepostOf)
			sources = append(sources, f.source)
		}
	}
	for unresolved, depth := sources, 1; len(unresolved) > 0; depth++ {
		if err := v.loadPosts(ctx, unresolved); err != nil {
			return nil, err
		}
		var deeper []*Facts
		for _, f := range unresolved {
			if f.Post == nil || f.Post.RepostOf == "" {
				continue
			}
			f.ID, f.Post = f.Post.RepostOf, nil
			if depth < maxRepostChain {
				deeper = append(deeper, f)
			}
		}
		unresolved = deeper
	}
	return append(facts, sources...), nil
}

func (v *View) loadPosts(ctx context.Context, facts []*Facts) error {
	return v.service.cache.Posts.Each(ctx, len(facts),
		func(i int) string { return facts[i].ID }, func(i int, post *cache.Post) { facts[i].Post = post })
}

func (v *View) loadSurroundings(ctx context.Context, facts []*Facts) error {
	err := v.service.cache.Users.EachLinked(ctx, len(facts), func(i int) (string, *cache.Link[*cache.User]) {
		if post := facts[i].Post; post != nil && post.AuthorID != "" {
			return post.AuthorID, &post.AuthorLink
		}
		return "", nil
	}, func(i int, author *cache.User) { facts[i].Author = author })
	if err != nil {
		return err
	}
	return v.service.cache.Communities.Each(ctx, len(facts), func(i int) string {
		if post := facts[i].Post; post != nil {
			return post.CommunityID
		}
		return ""
	}, func(i int, community *cache.Community) { facts[i].Community = community })
}

func (v *View) loadStances(ctx context.Context, entries []*Facts) (err error) {
	stances := v.Stances
	if stances.Partial {
		ids := make([]string, len(entries))
		for i, entry := range entries {
			ids[i] = entry.Shown().ID
		}
		if stances, err = v.service.cache.StancesOn(ctx, v.Viewer, ids); err != nil {
			return err
		}
	}
	for _, entry := range entries {
		if shown := entry.Shown(); shown.Post != nil {
			shown.Stance = stances.On(shown.Post.Fingerprint)
			shown.RepostID = cmp.Or(stances.RepostOf(shown.Post.Fingerprint), v.Stances.RepostOf(shown.Post.Fingerprint))
			shown.Followed = v.Follows(shown) && !v.Owns(shown)
		}
	}
	return nil
}
