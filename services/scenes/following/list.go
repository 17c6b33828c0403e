package following

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"twinfeed/control/cache"
	"twinfeed/control/changelog"
	"twinfeed/feed"
	"twinfeed/services/serving/filters"
	"twinfeed/services/serving/scene"
	"twinfeed/services/serving/visibility"
)

var errNoSuchList = fmt.Errorf("%w: no such list", feed.ErrNotFound)

// list is a user's list. One that does not exist is nil.
type list struct {
	routes
	public bool
}

func (l *list) bytes() int {
	if l == nil {
		return 0
	}
	return 400 + l.authors.Bytes() + l.topics.Bytes()
}

func newListTable(c *cache.Cache, store Facts) *cache.Table[*list] {
	table := cache.NewTable(c, "lists", 0.01, (*list).bytes, func(ctx context.Context, pairs []string) ([]*list, error) {
		stored, err := store.Lists(ctx, pairs)
		lists := make([]*list, len(pairs))
		for i, s := range stored {
			if s.Exists {
				// Only options can be damaged, and these have none.
				authors, _ := cache.NewFollows(s.Members)
				topics, _ := cache.NewFollows(s.Topics)
				lists[i] = &list{routes{&authors, &topics}, s.Public}
			}
		}
		return lists, err
	})
	c.OnTopic(changelog.List, table.Evict)
	return table
}

// ListScene describes a list's feed.
func (s *Service) ListScene() *scene.Scene {
	return &scene.Scene{
		Name: feed.ListFeed, Path: "/api/feed/list", Guests: true,
		Filters: slices.Concat(filters.OfFeeds, []*filters.Filter{filters.About, filters.Owner}),
		Policy:  visibility.Policy{Own: rules, Open: s.openList, Load: s.loadVolumes, Revise: s.revise},
		Page:    s.page, Explain: s.explain,
	}
}

// openList gives another user's list only if it is public, and the viewer may see inside its owner's account.
func (s *Service) openList(ctx context.Context, v *visibility.View) error {
	owner := cmp.Or(v.Filter.Owner, v.Viewer)
	if owner == "" {
		return feed.Invalid(filters.Owner.Name, "is required of a guest")
	}
	l, err := s.lists.Get(ctx, changelog.Pair(owner, v.Filter.About))
	if err != nil {
		return err
	}
	visible := owner == v.Viewer && !v.Relations.Deleted
	if l != nil && l.public && owner != v.Viewer {
		user, err := s.Cache.Users.Get(ctx, owner)
		if err != nil {
			return err
		}
		// A viewer needs no record to keep lists.
		visible = v.PersonVerdict(user) == "" && (!user.Private || v.FollowsPerson(user))
	}
	if l == nil || !visible {
		return errNoSuchList
	}
	changeState(v).list = l
	return nil
}
