// Package people has the scenes whose items are people: one person, their followers and follows, a post's likers and reposters,
// and people to follow.
package people

import (
	"context"
	"fmt"

	"twinfeed/control/cache"
	"twinfeed/control/changelog"
	"twinfeed/control/lists"
	"twinfeed/feed"
	"twinfeed/services/ranking"
	"twinfeed/services/serving/costly"
	"twinfeed/services/serving/filters"
	"twinfeed/services/serving/indexed"
	"twinfeed/services/serving/paging"
	"twinfeed/services/serving/scene"
	"twinfeed/services/serving/visibility"
)

// Parts are what the service is made from.
type Parts struct {
	Counts interface {
		OfPeople(ctx context.Context, userIDs []string) ([]feed.PersonCounts, error)
	}
	Follows interface {
		FollowsExist(ctx context.Context, pairs []string) ([]bool, error)
	}
	Ranker interface {
		Rank(context.Context, ranking.Request) (ranking.Result, error)
	}
	Views *visibility.Service
	Cache *cache.Cache
	Lists *indexed.Lists
}

// Service serves them.
type Service struct {
	Parts
	counts *cache.Table[feed.PersonCounts]
	// follows says, for the changelog.Pair of a viewer and a person, whether the person follows the viewer.
	follows         *cache.Table[bool]
	suggestionLists *costly.Results[[]feed.Candidate]
}

// New builds the service.
func New(p Parts) *Service {
	s := &Service{Parts: p, suggestionLists: costly.New(p.Cache, "suggested-people", 0.005, paging.ListBytes)}
	s.counts = cache.NewTable(p.Cache, "person-counts", 0.01, func(feed.PersonCounts) int { return 24 }, cache.Together(p.Counts.OfPeople))
	s.follows = cache.NewTable(p.Cache, "follows-back", 0.005, func(bool) int { return 0 }, cache.Together(p.Follows.FollowsExist))
	p.Cache.OnTopic(changelog.Person, s.counts.Evict)
	p.Cache.OnTopic(changelog.Follow, func(pair string) {
		target, follower := changelog.SplitPair(pair)
		s.follows.Evict(pair)
		s.counts.Evict(target)
		s.counts.Evict(follower)
	})
	return s
}

// Scenes describes them.
func (s *Service) Scenes() []*scene.Scene {
	return []*scene.Scene{
		{
			Name: feed.Person, Path: "/api/people/{id}", Guests: true, Unpaged: true, Filters: []*filters.Filter{filters.About},
			Policy: visibility.Policy{AccessOnly: true}, Page: s.person, Encode: encodePerson, Explain: s.explain(s.person, (*visibility.View).PersonVerdict),
		},
		s.list(feed.FollowersOf, "/api/people/{id}/followers", lists.Followers, mayListFollows),
		s.list(feed.FollowedBy, "/api/people/{id}/following", lists.Followed, mayListFollows),
		s.list(feed.Likers, "/api/posts/{id}/likers", lists.Likers, mayListLikers),
		s.list(feed.Reposters, "/api/posts/{id}/reposters", lists.Reposts, mayListLikers),
		s.suggestionsScene(),
	}
}

type (
	pageFunc    = func(context.Context, *paging.Request, *paging.Page) error
	explainFunc = func(context.Context, *paging.Request, string) (paging.Explanation, error)
)

func (s *Service) list(name feed.Scene, path string, index *lists.Index, mayList func(context.Context, *paging.Request) error) *scene.Scene {
	page := func(ctx context.Context, r *paging.Request, page *paging.Page) error {
		s.Lists.Prefetch(index, r.Filter.About)
		if err := mayList(ctx, r); err != nil {
			return err
		}
		return paging.FillByTime(ctx, r, page, feed.Top, func(after feed.Position) (*source, error) {
			entries, err := s.Lists.Source(ctx, r.View, index, r.Filter.About, after)
			return &source{entries, judge{s, r.View, index}}, err
		})
	}
	return &scene.Scene{
		Name: name, Path: path, Guests: true, Filters: []*filters.Filter{filters.About},
		Policy: visibility.Policy{AccessOnly: true}, Page: page, Encode: encodePeople, Explain: s.explain(page, (*visibility.View).PersonVerdict),
	}
}

func mayListFollows(ctx context.Context, r *paging.Request) error {
	person, err := r.Person(ctx, r.Filter.About)
	if err != nil {
		return err
	}
	return mayList(r, person, r.Tuned.People.ShowFollows, "followers and follows")
}

func mayListLikers(ctx context.Context, r *paging.Request) error {
	post, err := r.Accessible(ctx, r.Filter.About)
	if err != nil {
		return err
	}
	return mayList(r, post.Author, r.Tuned.People.ShowLikers, "likers and reposters")
}

func mayList(r *paging.Request, owner *cache.User, opened bool, what string) error {
	switch {
	case owner.ID == r.Viewer:
		return nil
	case !opened:
		return fmt.Errorf("%w: a viewer gets only their own %s", feed.ErrForbidden, what)
	case !r.SeesInside(owner):
		return fmt.Errorf("%w: only its followers get a private account's %s", feed.ErrForbidden, what)
	default:
		return nil
	}
}

func (s *Service) person(ctx context.Context, r *paging.Request, page *paging.Page) error {
	id := r.Filter.About
	items, err := judge{service: s, view: r.View}.judgePeople(ctx, []visibility.Item{{ItemID: id}})
	if err != nil {
		return err
	}
	if _, err := r.Person(ctx, id); err != nil {
		return err
	}
	page.Add(&items[0], 1)
	return nil
}

// explain takes a person's id.
func (s *Service) explain(read pageFunc, verdictOn func(*visibility.View, *cache.User) visibility.Verdict) explainFunc {
	return func(ctx context.Context, r *paging.Request, id string) (paging.Explanation, error) {
		person, err := s.Cache.Users.Get(ctx, id)
		if err != nil {
			return paging.Explanation{}, err
		}
		if verdict := verdictOn(r.View, person); verdict != "" {
			return paging.Explanation{Rule: verdict}, nil
		}
		return paging.ExplainByFinding(ctx, r, id, read)
	}
}
