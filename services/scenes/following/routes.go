package following

import (
	"cmp"
	"context"

	"twinfeed/control/cache"
	"twinfeed/feed"
	"twinfeed/services/serving/timelines"
	"twinfeed/services/serving/visibility"
)

// routes are the ways into a feed: the authors and the topics of a viewer's Following, or of a list.
type routes struct{ authors, topics *cache.Follows }

// state is the view's.
type state struct {
	// list is nil in Following.
	list *list
	floods
}

var plainState = &state{}

// stateOf returns the state for reading, and changeState for changing.
func stateOf(v *visibility.View) *state {
	s, _ := v.State.(*state)
	return cmp.Or(s, plainState)
}

func changeState(v *visibility.View) *state {
	if v.State == nil {
		v.State = &state{}
	}
	return stateOf(v)
}

func routesOf(v *visibility.View) routes {
	if l := stateOf(v).list; l != nil {
		return l.routes
	}
	return routes{&v.Relations.Follows, v.Relations.Topics}
}

// routesOfScroll are those that the scroll started with.
func routesOfScroll(v *visibility.View) routes {
	now := routesOf(v)
	return routes{now.authors.AtStart(&v.Scroll), now.topics.AtStart(&v.Scroll)}
}

// routesChanged reports whether one has begun or ended since the scroll started.
func routesChanged(v *visibility.View) bool { return routesOfScroll(v) != routesOf(v) }

func (r routes) all() timelines.Routes {
	return timelines.Routes{Authors: r.authors.All(), Topics: r.topics.All()}
}

// sum changes with the routes, and is the same in every process.
func (r routes) sum() int64 { return int64(r.authors.Sum + 3*r.topics.Sum) }

// viaTopics gives the reasons for which topics bring a post, and one of the tags that do.
func (r routes) viaTopics(post *cache.Post) (reasons feed.Reasons, tag string) {
	if len(r.topics.Hashes) == 0 || !post.Listed() {
		return 0, ""
	}
	if post.CommunityID != "" && r.topics.Hashes.Has(cache.Hash(feed.CommunityTopic(post.CommunityID))) {
		reasons = reasons.With(feed.ReasonCommunity)
	}
	for _, label := range post.Labels {
		if r.topics.Hashes.Has(cache.Hash(feed.TagTopic(label))) {
			return reasons.With(feed.ReasonTag), label
		}
	}
	return reasons, ""
}

func (r routes) hasTopicOf(post *cache.Post) bool {
	reasons, _ := r.viaTopics(post)
	return reasons != 0
}

// isPlain reports whether the view is of the viewer's whole Following feed, which alone has snapshots and a pointer.
func isPlain(v *visibility.View) bool {
	return v.Scene == feed.Following && v.Feed == "" && !v.Filter.Narrows()
}

// feedKey names the view's feed among those of all viewers.
func feedKey(v *visibility.View) string {
	if v.Scene == feed.Following && !v.Filter.Narrows() {
		return v.Viewer
	}
	return v.Viewer + "\x00" + v.Filter.Key()
}

// revise groups reposts, and says by which routes each item came.
func (s *Service) revise(ctx context.Context, v *visibility.View, items []visibility.Item) error {
	if err := s.groupReposts(ctx, v, items); err != nil {
		return err
	}
	routes := routesOf(v)
	if len(routes.topics.Hashes) == 0 {
		return nil
	}
	for i := range items {
		item := &items[i]
		// A group of a later day of the post's life has only reposts.
		if item.Verdict != "" || item.ItemID != item.Entry.Shown().ID {
			continue
		}
		post := item.Entry.Shown().Post
		reasons, tag := routes.viaTopics(post)
		item.Reasons, item.Tag = reasons, feed.RefTo(post.ID, tag)
		switch {
		case len(item.RepostedBy) > 0 || routes.authors.Hashes.Has(post.AuthorHash) && !stateOf(v).overLimit[post.ID]:
		case reasons.Has(feed.ReasonTag):
			item.Reason = feed.ReasonTag
		default:
			item.Reason = feed.ReasonCommunity
		}
	}
	return nil
}
