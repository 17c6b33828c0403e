package following

import (
	"context"
	"slices"

	"twinfeed/feed"
	"twinfeed/services/serving/paging"
	"twinfeed/services/serving/visibility"
)

// explain judges every entry that could bring the post into the viewer's feed.
func (s *Service) explain(ctx context.Context, r *paging.Request, postID string) (e paging.Explanation, err error) {
	original, entries, err := s.entriesOf(ctx, r.View, postID)
	if err != nil {
		return e, err
	}
	ids := []string{postID}
	for _, entry := range slices.Backward(entries) {
		ids = append(ids, entry.ID)
	}
	items, err := r.JudgeIDs(ctx, ids, feed.ReasonFollowing)
	if err != nil {
		return e, err
	}
	e.Rule = items[0].Verdict
	if original != nil && original.ID != postID {
		// A repost has no card of its own.
		if e.Rule == "" || e.Rule == visibility.Duplicate {
			e.Rule = visibility.NotACandidate
		}
		e.ShownAs = original.ID
		return e, nil
	}
	for _, item := range items[1:] {
		if item.Verdict == "" {
			e.Shown, e.Rule, e.Sources = true, "", []feed.Reason{feed.ReasonFollowing}
			head, err := s.headOf(ctx, r)
			if err != nil {
				return e, err
			}
			return e, e.Locate(ctx, r, s.downward(r, head.Top, feed.Top), nil, postID)
		}
		if item.Verdict != visibility.Duplicate && (e.Rule == unfollowed || e.Rule == visibility.Duplicate) {
			e.Rule = item.Verdict
		}
	}
	return e, nil
}
