package following

import (
	"cmp"
	"context"
	"slices"
	"strconv"

	"twinfeed/control/cache"
	"twinfeed/control/facts"
	"twinfeed/feed"
	"twinfeed/services/serving/visibility"
)

// In Following, the entries for one post make one item for each 24 hours of the post's life. The item stands at the first
// of them, whether or not that one is still visible. Since that place depends on no page and no snapshot, no scroll
// can meet the item twice.

const (
	daySuffix = "~day"
	// repostsPerAuthor bounds the reposts of one followed author that are looked at for one viral post.
	repostsPerAuthor = 1000
	// anyDay stands for all the days of a post's life.
	anyDay = -1
)

func dayOf(original *cache.Post, at feed.Time) int64 {
	return int64(max(0, at-original.PublishedAt) / feed.Day)
}

// group is the entries for a post on one day of its life.
type group struct {
	original *cache.Post
	day      int64
}

func (g group) span() facts.RepostSpan {
	span := facts.RepostSpan{PostID: g.original.ID, Since: feed.Bottom.At, Until: feed.Top.At}
	start := g.original.PublishedAt + feed.Time(g.day)*feed.Day
	if g.day > 0 {
		span.Since = start
	}
	if g.day != anyDay {
		span.Until = start + feed.Day
	}
	return span
}

func itemID(original *cache.Post, day int64) string {
	if day == 0 {
		return original.ID
	}
	return original.ID + daySuffix + strconv.FormatInt(day, 10)
}

// groupReposts revises the verdicts on entries that share their post with others.
func (s *Service) groupReposts(ctx context.Context, v *visibility.View, items []visibility.Item) error {
	var shared []*visibility.Item
	var groups []group
	for i := range items {
		item := &items[i]
		original := item.Entry.Shown().Post
		switch {
		case original == nil, !original.Reposted && !item.Entry.IsRepost():
		case !v.InScroll(item.Entry.Post.Arrived):
			// Also on the first page, which must group as all later ones will.
			item.Verdict = visibility.NotACandidate
		default:
			shared = append(shared, item)
			groups = append(groups, group{original, dayOf(original, item.Entry.Post.PublishedAt)})
		}
	}
	if len(shared) == 0 {
		return nil
	}
	entries, err := s.entriesFor(ctx, v, groups)
	if err != nil {
		return err
	}
	var others []string
	sizes := map[*visibility.Item]int{}
	for i, item := range shared {
		if len(entries[i]) == 0 || entries[i][0].ID != item.ID {
			item.Verdict = cmp.Or(item.Verdict, visibility.Duplicate)
			continue
		}
		item.ItemID, item.RepostedBy = itemID(groups[i].original, groups[i].day), nil
		sizes[item] = len(entries[i]) - 1
		for _, entry := range entries[i][1:] {
			others = append(others, entry.ID)
		}
	}
	members, err := v.Load(ctx, others...)
	if err != nil {
		return err
	}
	for _, item := range shared {
		if size, leads := sizes[item]; leads {
			admit(v, item, append([]*visibility.Facts{item.Entry}, members[:size]...))
			members = members[size:]
		}
	}
	return nil
}

// admit shows the item if any of its entries passes.
func admit(v *visibility.View, item *visibility.Item, members []*visibility.Facts) {
	for _, member := range members {
		if v.Verdict(member) != "" {
			continue
		}
		if item.Verdict != "" {
			item.Verdict, item.Entry = "", member
		}
		if member.IsRepost() && !slices.ContainsFunc(item.RepostedBy, func(u *cache.User) bool { return u.ID == member.Author.ID }) {
			item.RepostedBy = append(item.RepostedBy, member.Author)
		}
	}
}

// entriesFor lists each group's entries by the routes of the scroll. They come oldest first, with those of sidelined authors last.
func (s *Service) entriesFor(ctx context.Context, v *visibility.View, groups []group) ([][]feed.Position, error) {
	reposts, err := s.repostsOf(ctx, v, groups)
	if err != nil {
		return nil, err
	}
	routes := routesOfScroll(v)
	entries := make([][]feed.Position, len(groups))
	for i, g := range groups {
		entries[i] = g.entriesAmong(v, routes, reposts[i])
	}
	return entries, nil
}

func (g group) entriesAmong(v *visibility.View, routes routes, reposts []facts.Repost) []feed.Position {
	var entries, last []feed.Position
	add := func(entry facts.Repost, byTopic bool) {
		byAuthor := routes.authors.Hashes.Has(cache.Hash(entry.AuthorID))
		switch {
		case g.day != anyDay && dayOf(g.original, entry.At) != g.day:
		case !byAuthor && !byTopic || !v.InScroll(entry.Arrived) || !v.Filter.TakesChannel(entry.Channel):
		case stateOf(v).isSidelined(entry.AuthorID):
			last = append(last, entry.Position)
		case !byAuthor && v.Scroll.Holds(feed.Commit{Stamp: g.original.Retagged}):
			// It may have got the topic after the scroll served it at a repost.
			last = append(last, entry.Position)
		default:
			entries = append(entries, entry.Position)
		}
	}
	original := g.original
	add(facts.Repost{Position: original.Position(), AuthorID: original.AuthorID, Channel: original.ChannelLabel, Arrived: original.Arrived}, routes.hasTopicOf(original))
	for _, repost := range reposts {
		add(repost, false)
	}
	oldestFirst := func(a, b feed.Position) int { return b.Compare(a) }
	slices.SortFunc(entries, oldestFirst)
	slices.SortFunc(last, oldestFirst)
	return append(entries, last...)
}

// repostsOf returns, for each group, reposts among which are all of its own. A viral post's are not cached.
func (s *Service) repostsOf(ctx context.Context, v *visibility.View, groups []group) ([][]facts.Repost, error) {
	reposts := make([][]facts.Repost, len(groups))
	var viral []facts.RepostSpan
	err := s.Cache.Reposts.Each(ctx, len(groups), func(i int) string { return groups[i].original.ID }, func(i int, found []facts.Repost) {
		reposts[i] = found
		if len(found) > cache.MaxCachedReposts && !slices.Contains(viral, groups[i].span()) {
			viral = append(viral, groups[i].span())
		}
	})
	if len(viral) == 0 || err != nil {
		return reposts, err
	}
	followed, err := s.Facts.RepostsBy(ctx, viral, routesOfScroll(v).authors.All().Names(), repostsPerAuthor)
	if err != nil {
		return nil, err
	}
	for i, g := range groups {
		if j := slices.Index(viral, g.span()); j >= 0 {
			reposts[i] = followed[j]
		}
	}
	return reposts, nil
}
