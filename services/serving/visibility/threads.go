package visibility

import (
	"context"
	"slices"

	"twinfeed/feed"
)

const (
	// MaxAbove is how many of the posts above a reply the rules read, besides the thread's first.
	MaxAbove = 100
	// shallowThread is the depth up to which climbing a post at a time is quicker than asking for the whole way up.
	shallowThread = 2
)

// loadThreads links each reply to the posts above it, and returns those that were not loaded before.
func (v *View) loadThreads(ctx context.Context, facts []*Facts) (ancestors []*Facts, err error) {
	var replies []*Facts
	for _, f := range facts {
		if f.Post != nil && f.Post.ReplyTo != "" && !f.Post.Deleted {
			replies = append(replies, f)
		}
	}
	if len(replies) == 0 {
		return nil, nil
	}
	climb := &threadClimb{View: v, tops: slices.Clone(replies)}
	// One step more than MaxAbove, since a reply's parent is judged too.
	for depth := 0; depth <= MaxAbove && climb.step(); depth++ {
		if err := climb.loadAdded(ctx, depth); err != nil {
			return nil, err
		}
	}
	for i, reply := range replies {
		first, err := climb.firstFrom(ctx, climb.tops[i])
		if err != nil {
			return nil, err
		}
		for f, depth := reply, 0; f != nil && depth <= MaxAbove; f, depth = f.above, depth+1 {
			f.first = first
		}
	}
	return climb.added, nil
}

// threadClimb goes up several threads side by side.
type threadClimb struct {
	*View
	// tops has the highest post reached in each thread.
	tops []*Facts
	// added has the ancestors that the view did not know. The first loaded of them have their posts.
	added  []*Facts
	loaded int
}

func (c *threadClimb) ancestor(id string) *Facts {
	if c.ancestors == nil {
		c.ancestors = map[string]*Facts{}
	}
	if c.ancestors[id] == nil {
		c.ancestors[id] = c.newFacts(id)
		c.added = append(c.added, c.ancestors[id])
	}
	return c.ancestors[id]
}

// step moves each top up by one post, and reports whether any could move.
func (c *threadClimb) step() (moved bool) {
	for i, top := range c.tops {
		if top.Post == nil || top.Post.Above() == "" {
			continue
		}
		if top.above == nil {
			top.above = c.ancestor(top.Post.Above())
		}
		c.tops[i], moved = top.above, true
	}
	return moved
}

func (c *threadClimb) loadAdded(ctx context.Context, depth int) error {
	fresh := c.added[c.loaded:]
	c.loaded = len(c.added)
	if depth >= shallowThread && depth < MaxAbove {
		ids := make([]string, len(fresh))
		for i, f := range fresh {
			ids[i] = f.ID
		}
		if err := c.service.cache.Threads.Prefetch(ctx, ids, MaxAbove-depth); err != nil {
			return err
		}
	}
	return c.loadPosts(ctx, fresh)
}

// firstFrom returns the first post of the thread that a climb has ended in, or nil if the thread is not whole.
func (c *threadClimb) firstFrom(ctx context.Context, top *Facts) (*Facts, error) {
	if top.Post != nil && top.Post.Above() != "" {
		id, err := c.service.cache.Threads.First(ctx, top.ID)
		if id == "" {
			return nil, err
		}
		top = c.ancestor(id)
		if err := c.loadAdded(ctx, MaxAbove); err != nil {
			return nil, err
		}
	}
	if top.Post == nil || top.Post.Pending {
		return nil, nil
	}
	return top, nil
}

// outsideThread keeps a reply from being wider than its thread.
func outsideThread(v *View, f *Facts) bool {
	if f.Post.ReplyTo == "" {
		return false
	}
	if f.first == nil || !v.Owns(f.first) && outsideCommunity(v, f.first) {
		return true
	}
	inherits := f.Post.Audience == ""
	for above, depth := f.above, 0; above != nil && depth < MaxAbove; above, depth = above.above, depth+1 {
		if above.Post == nil || inherits && restrictsReplies(v, above) {
			return true
		}
		// Whoever answers a repost answers its source, so a repost adds its own limits and ends none.
		if above.Post.RepostOf == "" {
			inherits = inherits && above.Post.Audience == ""
		} else if !v.Owns(above) && outsideCommunity(v, above) {
			return true
		}
	}
	return inherits && restrictsReplies(v, f.first)
}

// restrictsReplies reports whether the viewer is outside the audience of a post above a reply. It may be deleted.
func restrictsReplies(v *View, f *Facts) bool {
	switch {
	case v.Owns(f):
		return false
	case f.Post.Deleted && !f.Post.GuardsThread:
		return f.Post.Audience == feed.Self || f.Post.Audience == feed.Members && outsideAudience(v, f)
	default:
		return f.Post.Pending || outsideAudience(v, f) || unknownAuthor(v, f)
	}
}
