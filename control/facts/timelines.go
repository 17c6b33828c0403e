package facts

import (
	"context"

	"twinfeed/control/pg"
	"twinfeed/control/queries"
	"twinfeed/feed"
)

// RecentByAuthors reads the top of each author's timeline, down to a time.
func (s *Store) RecentByAuthors(ctx context.Context, authors []string, since feed.Time, limit int) ([]feed.List, error) {
	return s.db.Lists(ctx, queries.RecentByAuthors, authors, limit, int64(since))
}

// NewestEntries visits the newest entries of all timelines, newest first. It returns the time from which it visited all.
func (s *Store) NewestEntries(ctx context.Context, limit int, visit func(author string, entry feed.Position)) (horizon feed.Time, err error) {
	var author string
	var entry feed.Position
	visited := 0
	err = s.db.EachRow(ctx, queries.NewestEntries, []any{limit}, []any{&author, (*int64)(&entry.At), &entry.ID}, func() error {
		visit(author, entry)
		visited++
		return nil
	})
	if visited < limit {
		return feed.Bottom.At, err
	}
	return entry.At + 1, err
}

// FirstOfEachDayBelow merges, below a position, each author's first few entries of every UTC day and all their reposts.
func (s *Store) FirstOfEachDayBelow(ctx context.Context, authors []string, perDay []int, below feed.Position, limit int) ([]feed.Position, error) {
	return s.deepPage(ctx, queries.FirstOfEachDayBelow, authors, perDay, int64(below.At), below.ID, limit)
}

// RecentByTopics reads the top of Latest for each topic. The empty topic is the unfiltered list.
func (s *Store) RecentByTopics(ctx context.Context, topics []string, limit int) ([]feed.List, error) {
	return s.db.Lists(ctx, queries.RecentByTopics, topics, limit)
}

// LatestBelow lists the listed posts of one topic, or of all, below a position.
func (s *Store) LatestBelow(ctx context.Context, topic string, below feed.Position, limit int) ([]feed.Position, error) {
	if topic == "" {
		return s.deepPage(ctx, queries.LatestBelow, int64(below.At), below.ID, limit)
	}
	return s.deepPage(ctx, queries.LatestOfTopicBelow, int64(below.At), below.ID, limit, topic)
}

// deepPage reads positions beyond the cached top of a list, from a standby if one is ready.
func (s *Store) deepPage(ctx context.Context, sql string, args ...any) ([]feed.Position, error) {
	return pg.Read(ctx, s.db, func(ctx context.Context) ([]feed.Position, error) { return s.db.Positions(ctx, sql, args...) })
}

// EarlierThatDay counts, up to limit, the author's entries before each post on its UTC day.
func (s *Store) EarlierThatDay(ctx context.Context, posts []*feed.Post, limit int) ([]int, error) {
	arguments := pg.Columns[*feed.Post]{
		pg.Col("author", "text", func(p *feed.Post) string { return p.AuthorID }),
		pg.Col("day", "bigint", func(p *feed.Post) int64 { return int64(p.PublishedAt.StartOfDay()) }),
		pg.Col("at", "bigint", func(p *feed.Post) int64 { return int64(p.PublishedAt) }),
		pg.Col("post", "text", func(p *feed.Post) string { return p.ID }),
	}.Arrays(posts)
	counts := make([]int, len(posts))
	var i, count int
	err := s.db.EachRow(ctx, queries.EarlierThatDay, append(arguments, limit), []any{&i, &count}, func() error { counts[i] = count; return nil })
	return counts, err
}
