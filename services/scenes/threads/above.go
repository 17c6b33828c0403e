package threads

import (
	"context"
	"slices"

	"twinfeed/feed"
	"twinfeed/services/serving/paging"
	"twinfeed/services/serving/visibility"
)

// thread gives the posts above one, the first first, and then the post itself. The viewer asked for that by name, so
// their preferences count only for the others.
func thread(ctx context.Context, r *paging.Request, page *paging.Page) error {
	asked, err := r.Accessible(ctx, r.Filter.About)
	if err != nil {
		return err
	}
	items, err := r.JudgeIDs(ctx, idsAbove(asked.Shown()), feed.ReasonLatest)
	if err != nil {
		return err
	}
	for i := range items {
		if items[i].Verdict != "" {
			items[i] = visibility.Item{}
		}
	}
	self := feed.Candidate{ID: asked.Shown().ID, Reason: feed.ReasonLatest}
	items = append(items, visibility.Item{Candidate: self, ItemID: self.ID, Entry: asked.Shown()})
	for i := range items {
		page.Add(&items[i], len(items))
	}
	return nil
}

// idsAbove lists the nearest posts above one and the thread's first, from the top down. A repost stands for its source, which comes next.
func idsAbove(post *visibility.Facts) (ids []string) {
	above := post.Above()
	for depth := 0; above != nil && depth < visibility.MaxAbove; above, depth = above.Above(), depth+1 {
		if above.ID == post.ID || slices.Contains(ids, above.ID) {
			break
		}
		if above.Post == nil || above.Post.RepostOf == "" {
			ids = append(ids, above.ID)
		}
	}
	if first := post.First(); first != nil && !slices.Contains(ids, first.ID) {
		ids = append(ids, first.ID)
	}
	slices.Reverse(ids)
	return ids
}
