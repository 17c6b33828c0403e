package following

import (
	"context"
	"slices"

	"twinfeed/feed"
	"twinfeed/services/serving/visibility"
)

const (
	unfollowed visibility.Verdict = "UNFOLLOWED"
	repostsOff visibility.Verdict = "REPOSTS_OFF"
	reply      visibility.Verdict = "REPLY"
	volume     visibility.Verdict = "VOLUME"
)

var rules = []visibility.Rule{
	{Name: unfollowed, EvenOwn: true, Hides: hasNoRoute},
	visibility.WithinFilter,
	{Name: repostsOff, Hides: func(v *visibility.View, f *visibility.Facts) bool { return f.IsRepost() && !followOf(v, f).Reposts }},
	{Name: reply, Hides: strayReply},
	{Name: volume, Hides: func(v *visibility.View, f *visibility.Facts) bool {
		return stateOf(v).overLimit[f.ID] && !routesOf(v).hasTopicOf(f.Post)
	}},
}

func hasNoRoute(v *visibility.View, f *visibility.Facts) bool {
	routes := routesOf(v)
	return !routes.authors.Hashes.Has(f.Post.AuthorHash) && !routes.hasTopicOf(f.Post)
}

// knowsAuthor reports whether the viewer follows a post's author, or reads a list that has them.
func knowsAuthor(v *visibility.View, f *visibility.Facts) bool {
	return v.Follows(f) || routesOf(v).authors.Hashes.Has(f.Post.AuthorHash)
}

func followOf(v *visibility.View, f *visibility.Facts) feed.Follow {
	return v.Relations.Follows.Options(f.Post.AuthorHash)
}

// strayReply keeps conversations with strangers out of Following, also where their author goes on by answering themselves.
func strayReply(v *visibility.View, f *visibility.Facts) bool {
	if f.Post.ReplyTo == "" {
		return false
	}
	if !followOf(v, f).Replies {
		return true
	}
	answered := f.Above()
	for depth := 1; answered.Post.AuthorHash == f.Post.AuthorHash && answered.Post.ReplyTo != ""; depth++ {
		if v.ThreadVerdict(answered) != "" {
			return true
		}
		if depth == visibility.MaxAbove {
			return !knowsAuthor(v, f.First())
		}
		answered = answered.Above()
	}
	return !knowsAuthor(v, answered)
}

func (s *Service) loadVolumes(ctx context.Context, v *visibility.View, entries []*visibility.Facts) error {
	if !v.Relations.Follows.HasOptions() {
		return nil
	}
	var posts []*feed.Post
	var limits []int
	for _, f := range entries {
		if f.Post != nil && followOf(v, f).MaxPerDay > 0 {
			posts = append(posts, &f.Post.Post)
			limits = append(limits, followOf(v, f).MaxPerDay)
		}
	}
	if len(posts) == 0 {
		return nil
	}
	state := changeState(v)
	if state.overLimit == nil {
		state.overLimit = map[string]bool{}
	}
	earlier, err := s.Facts.EarlierThatDay(ctx, posts, slices.Max(limits))
	for i, count := range earlier {
		state.overLimit[posts[i].ID] = count >= limits[i]
	}
	return err
}
