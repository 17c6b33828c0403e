package visibility

import (
	"context"
	"fmt"

	"twinfeed/feed"
)

// ErrTorn says that a commit fell between the reads of a post and of who may see it. Starting again from the fence mends that.
var ErrTorn = fmt.Errorf("%w: a post and who may see it changed while they were read", feed.ErrOverloaded)

// clocks are the times of the cache's tables before a load.
type clocks struct{ posts, users, communities uint64 }

func (v *View) readClocks() clocks {
	c := v.service.cache
	return clocks{c.Posts.Clock(), c.Users.Clock(), c.Communities.Clock()}
}

// checkOneMoment makes sure that the facts were all true at once. Each is at least as new as the fence, but one that was not cached may
// be newer. A post that was written just after its author went private would then be judged by the author as they were before.
func (v *View) checkOneMoment(ctx context.Context, facts []*Facts, before clocks) error {
	newPost, newPermission := false, v.moment.Precedes(v.Relations.WrittenBy)
	for _, f := range facts {
		newPost = newPost || f.Post != nil && v.moment.Precedes(f.Post.WrittenBy)
		newPermission = newPermission || f.Author != nil && v.moment.Precedes(f.Author.WrittenBy) ||
			f.Community != nil && v.moment.Precedes(f.Community.WrittenBy)
	}
	if !newPost && !newPermission {
		return nil
	}
	// After this, the cache has evicted whatever is outdated beside them.
	c := v.service.cache
	later, err := c.Fence(ctx)
	if err != nil {
		return err
	}
	torn := v.Viewer != "" && c.Relations.MayHaveChanged(v.Viewer, v.relationsReadAt)
	for _, f := range facts {
		if f.Post != nil {
			torn = torn || c.Users.MayHaveChanged(f.Post.AuthorID, before.users) ||
				f.Post.CommunityID != "" && c.Communities.MayHaveChanged(f.Post.CommunityID, before.communities) ||
				newPermission && c.Posts.MayHaveChanged(f.ID, before.posts)
		}
	}
	if torn {
		return ErrTorn
	}
	v.moment = later
	return nil
}
