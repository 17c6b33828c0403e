// Package lists reads what belongs to one post or one user, in order of time: replies, likers, followers and the like.
package lists

import (
	"context"

	"twinfeed/control/changelog"
	"twinfeed/control/pg"
	"twinfeed/control/queries"
	"twinfeed/feed"
)

// Index is one sort of list. Each post or user, its owner, has a list of that sort.
type Index struct {
	letter, query string
	// OldestFirst is false for nearly all. OfPosts says that the entries are posts by other people than the owner.
	OldestFirst, OfPosts bool
}

var byLetter = map[string]*Index{}

func declare(x Index) *Index {
	byLetter[x.letter] = &x
	return &x
}

// The indexes.
var (
	OldestReplies = declare(Index{letter: "o", query: queries.RepliesOldestFirst, OfPosts: true, OldestFirst: true})
	NewestReplies = declare(Index{letter: "n", query: queries.RepliesNewestFirst, OfPosts: true})
	Quotes        = declare(Index{letter: "q", query: queries.QuotesOf, OfPosts: true})
	Reposts       = declare(Index{letter: "r", query: queries.RepostsOfEachUser, OfPosts: true})
	Likers        = declare(Index{letter: "k", query: queries.LikersOf})
	Likes         = declare(Index{letter: "l", query: queries.LikesBy})
	Collects      = declare(Index{letter: "c", query: queries.CollectsBy})
	Followers     = declare(Index{letter: "f", query: queries.FollowersOf})
	Followed      = declare(Index{letter: "g", query: queries.FollowedBy})
)

// Name names one owner's list.
func (x *Index) Name(owner string) string { return x.letter + owner }

// Key is the list's key in the change log.
func (x *Index) Key(owner string) string { return changelog.Top.Key(x.Name(owner)) }

// Start lies before every entry.
func (x *Index) Start() feed.Position {
	if x.OldestFirst {
		return feed.Bottom
	}
	return feed.Top
}

// Store reads the lists.
type Store struct{ db *pg.DB }

// New makes the store.
func New(db *pg.DB) *Store { return &Store{db: db} }

func (s *Store) read(ctx context.Context, x *Index, owners []string, after feed.Position, limit int, hiddenAuthors []string) ([]feed.List, error) {
	arguments := []any{int64(after.At), after.ID, limit}
	if x.OfPosts {
		arguments = append(arguments, hiddenAuthors)
	}
	return s.db.Lists(ctx, x.query, owners, arguments...)
}

// Tops reads the starts of lists by their Name.
func (s *Store) Tops(ctx context.Context, names []string, limit int) ([]feed.List, error) {
	owners, places := map[*Index][]string{}, map[*Index][]int{}
	for i, name := range names {
		x := byLetter[name[:1]]
		owners[x], places[x] = append(owners[x], name[1:]), append(places[x], i)
	}
	tops := make([]feed.List, len(names))
	for x := range owners {
		found, err := s.read(ctx, x, owners[x], x.Start(), limit, nil)
		if err != nil {
			return nil, err
		}
		for j, top := range found {
			tops[places[x][j]] = top
		}
	}
	return tops, nil
}

// After reads on in one list. If it is OfPosts, those of the hidden authors are left out.
func (s *Store) After(ctx context.Context, x *Index, owner string, after feed.Position, limit int, hiddenAuthors []string) ([]feed.Position, error) {
	found, err := pg.Read(ctx, s.db, func(ctx context.Context) ([]feed.List, error) {
		return s.read(ctx, x, []string{owner}, after, limit, hiddenAuthors)
	})
	if err != nil {
		return nil, err
	}
	return found[0].Positions(0, limit), nil
}

// EngagedReplies lists a post's replies that may have any points, those that may have the most first.
func (s *Store) EngagedReplies(ctx context.Context, post string, w feed.HotTerms, limit int) ([]feed.Position, error) {
	return s.db.Positions(ctx, queries.EngagedReplies, post, w.View, w.Like, w.Comment, w.Collect, w.Complete, limit)
}

// FollowsExist reports, for each changelog.Pair of a user and another, whether the other follows them.
func (s *Store) FollowsExist(ctx context.Context, pairs []string) ([]bool, error) {
	targets, followers, exist := make([]string, len(pairs)), make([]string, len(pairs)), make([]bool, len(pairs))
	for i, pair := range pairs {
		targets[i], followers[i] = changelog.SplitPair(pair)
	}
	var i int
	err := s.db.EachRow(ctx, queries.FollowsExist, []any{targets, followers}, []any{&i}, func() error { exist[i] = true; return nil })
	return exist, err
}
