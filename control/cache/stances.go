package cache

import (
	"context"

	"twinfeed/control/events"
	"twinfeed/feed"
	"twinfeed/internal/hashset"
)

// maxCachedStances bounds what one like makes the next page read again.
const maxCachedStances = 2000

// Stances says which posts a viewer liked, engaged with or disliked.
type Stances struct {
	// Partial says that the viewer has more than are held here. Cache.StancesOn is always right.
	Partial bool
	posts   hashset.Set
	flags   []uint8
	// reposts has the ids of the viewer's reposts, by their originals' fingerprints.
	reposts map[uint64]string
}

// On returns the stance on the post with that feed.Fingerprint.
func (s *Stances) On(post uint64) feed.ReactionFlags {
	if i := s.posts.Index(post); i >= 0 {
		return feed.ReactionFlags(s.flags[i])
	}
	return 0
}

// RepostOf returns the id of the viewer's repost of that post, if they have one.
func (s *Stances) RepostOf(post uint64) string { return s.reposts[post] }

func (s *Stances) bytes() int { return 72 + 9*len(s.posts) + 64*len(s.reposts) }

func newStances(stored []events.Stance) *Stances {
	posts := make([]uint64, len(stored))
	for i := range stored {
		posts[i] = feed.Fingerprint(stored[i].PostID)
	}
	s := &Stances{posts: hashset.Of(posts), flags: make([]uint8, len(stored))}
	for _, stance := range stored {
		post := feed.Fingerprint(stance.PostID)
		s.flags[s.posts.Index(post)] |= uint8(stance.Flags)
		if stance.RepostID == "" {
			continue
		}
		if s.reposts == nil {
			s.reposts = map[uint64]string{}
		}
		s.reposts[post] = max(s.reposts[post], stance.RepostID)
	}
	return s
}

func (c *Cache) loadStances(ctx context.Context, viewers []string) ([]*Stances, error) {
	stored, err := c.store.Events.Stances(ctx, viewers, maxCachedStances+1)
	all := make([]*Stances, len(viewers))
	for i := range stored {
		all[i] = newStances(stored[i])
		all[i].Partial = len(stored[i]) > maxCachedStances
	}
	return all, err
}

// StancesOn reads a viewer's stances on some posts from Postgres.
func (c *Cache) StancesOn(ctx context.Context, viewer string, postIDs []string) (*Stances, error) {
	stored, err := c.store.Events.StancesOn(ctx, viewer, postIDs)
	return newStances(stored), err
}
