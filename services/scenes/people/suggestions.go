package people

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"strconv"
	"strings"

	"twinfeed/control/cache"
	"twinfeed/feed"
	"twinfeed/services/ranking"
	"twinfeed/services/ranking/learning"
	"twinfeed/services/serving/paging"
	"twinfeed/services/serving/scene"
	"twinfeed/services/serving/viewers"
	"twinfeed/services/serving/visibility"
)

const (
	// The network is read from this many of the viewer's follows, and this many of each one's.
	followsAsked, followsRead = 100, 1000
	// Each of the two sources gives this many people at most.
	fromNetwork, fromPosts = 200, 100
)

const (
	alreadyFollowed visibility.Verdict = "FOLLOWED"
	private         visibility.Verdict = "PRIVATE"
)

func (s *Service) suggestionsScene() *scene.Scene {
	return &scene.Scene{
		Name: feed.SuggestedPeople, Path: "/api/suggestions/people", Guests: true,
		// The policy judges the posts for whose sake their authors are suggested.
		Policy: visibility.Policy{Own: []visibility.Rule{visibility.OnlyRecommendable}},
		Page:   s.suggestions, Encode: encodePeople, Explain: s.explain(s.suggestions, unsuggestable),
	}
}

// unsuggestable names the rule that keeps a person out of the viewer's suggestions.
func unsuggestable(v *visibility.View, person *cache.User) visibility.Verdict {
	mute, muted := v.Relations.Mutes[person.Hash]
	switch verdict := v.PersonVerdict(person); {
	case verdict != "":
		return verdict
	case !person.Written:
		return visibility.UnknownAuthor
	case person.ID == v.Viewer || v.FollowsPerson(person):
		return alreadyFollowed
	case muted && !mute.Ended(v.Now):
		return visibility.MutedAuthor
	case person.Private:
		return private
	case !person.Recommendable:
		return visibility.NotRecommendable
	default:
		return ""
	}
}

// suggested is the source of a page of suggestions.
type suggested struct {
	paging.Unserved
	judge
}

// Judge implements paging.Judging.
func (s *suggested) Judge(ctx context.Context, candidates []feed.Candidate) ([]visibility.Item, error) {
	items, err := s.judgePeople(ctx, asPeople(candidates))
	for i := 0; i < len(items) && err == nil; i++ {
		person := items[i].Detail.(*record)
		items[i].Verdict, person.hasReason = unsuggestable(s.view, person.User), true
	}
	return items, err
}

func (s *Service) suggestions(ctx context.Context, r *paging.Request, page *paging.Page) error {
	least := feed.LeastCrowd
	if r.Tuned.People.ShowFollows {
		least = 1
	}
	subject := r.Subject
	req := ranking.Request{Viewer: viewers.Describe(r.View), Now: r.Now, Config: &r.Tuned.Ranking, Size: fromPosts, Discreet: true}
	// A new follow changes the relations' load, and so shows in the next page.
	key := r.Viewer + "\x00" + strconv.FormatUint(r.Relations.Load(), 36) + "\x00" + strconv.Itoa(least)
	list, err := s.suggestionLists.Get(ctx, r, key, func(ctx context.Context) ([]feed.Candidate, error) { return s.suggest(ctx, subject, req, least) })
	if err != nil {
		return err
	}
	source := &suggested{paging.Unserved{List: list}, judge{service: s, view: r.View}}
	return source.Fill(ctx, r, source, page)
}

// suggest lists the network first, and then the authors of the posts that suit the viewer.
func (s *Service) suggest(ctx context.Context, subject visibility.Subject, req ranking.Request, least int) ([]feed.Candidate, error) {
	v, err := s.Views.Open(ctx, subject)
	if err != nil {
		return nil, err
	}
	defer v.Close()
	list, err := s.followedByFollowed(ctx, v, least)
	if err != nil {
		return nil, err
	}
	authors, err := s.suitingAuthors(ctx, v, req)
	for _, author := range authors {
		if !slices.ContainsFunc(list, func(c feed.Candidate) bool { return c.ID == author.ID }) {
			list = append(list, author)
		}
	}
	return list, err
}

func suggestion(id string, reason feed.Reason, score float32) feed.Candidate {
	return feed.Candidate{ID: id, Reason: reason, Score: score}
}

func highestFirst(a, b feed.Candidate) int {
	return cmp.Or(cmp.Compare(b.Score, a.Score), cmp.Compare(a.ID, b.ID))
}

// followedByFollowed lists those whom at least so many of the viewer's follows follow, by how many do.
func (s *Service) followedByFollowed(ctx context.Context, v *visibility.View, least int) (list []feed.Candidate, err error) {
	asked := v.Relations.Follows.Sample(viewers.DailySalt(v), followsAsked, func(name string) bool { return name != v.Viewer })
	hidden := make([]bool, len(asked))
	err = s.Cache.Users.Each(ctx, len(asked), func(i int) string { return asked[i] }, func(i int, person *cache.User) {
		hidden[i] = v.PersonVerdict(person) != ""
	})
	if err != nil {
		return nil, err
	}
	followers := map[uint64]int{}
	names := map[uint64]string{}
	err = s.Cache.Relations.Each(ctx, len(asked), func(i int) string { return asked[i] }, func(i int, theirs *cache.Relations) {
		hashes := theirs.Follows.Hashes
		for place := 0; place < min(len(hashes), followsRead) && !hidden[i]; place++ {
			hash := hashes[place]
			followers[hash]++
			if followers[hash] == least && !v.Relations.Follows.Hashes.Has(hash) && !v.Relations.Blocked.Has(hash) {
				names[hash] = theirs.Follows.Name(place)
			}
		}
	})
	for hash, name := range names {
		list = append(list, suggestion(name, feed.ReasonNetwork, float32(followers[hash])))
	}
	slices.SortFunc(list, highestFirst)
	list = slices.Clone(list[:min(fromNetwork, len(list))])
	for i := range list {
		// A name is a slice of all that its follower follows.
		list[i].ID = strings.Clone(list[i].ID)
	}
	return list, err
}

// suitingAuthors takes the authors of the posts that For You would offer, with those posts' reasons. One whose posts
// were merely new needs a few followers.
func (s *Service) suitingAuthors(ctx context.Context, v *visibility.View, req ranking.Request) ([]feed.Candidate, error) {
	ranked, err := s.Ranker.Rank(ctx, req)
	if err == nil && slices.Contains(ranked.Degraded, learning.DegradedModel) {
		err = learning.ErrNoModel
	}
	if err != nil {
		return nil, err
	}
	judged, err := v.Judge(ctx, ranked.Candidates)
	if err != nil {
		return nil, err
	}
	authors := map[string]feed.Candidate{}
	for place := range judged {
		const smoothing = 10
		if item := &judged[place]; item.Verdict == "" {
			id := item.Entry.Author.ID
			author, found := authors[id]
			if !found || isMerelyNew(author.Reason) {
				author.ID, author.Reason = id, item.Reason
			}
			author.Score += 1 / float32(smoothing+place)
			authors[id] = author
		}
	}
	list := slices.SortedFunc(maps.Values(authors), highestFirst)
	err = s.counts.Each(ctx, len(list), func(i int) string { return list[i].ID }, func(i int, counts feed.PersonCounts) {
		if isMerelyNew(list[i].Reason) && counts.Followers >= feed.LeastCrowd {
			list[i].Reason = feed.ReasonTrend
		}
	})
	return slices.DeleteFunc(list, func(c feed.Candidate) bool { return isMerelyNew(c.Reason) }), err
}

func isMerelyNew(reason feed.Reason) bool {
	return reason == feed.ReasonLatest || reason == feed.ReasonExploration
}
