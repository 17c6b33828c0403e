package recall

import (
	"cmp"
	"iter"
	"slices"
	"strings"
	"time"

	"twinfeed/feed"
	"twinfeed/services/ranking/model"
)

// Viewer is whom a pool is for. Its labels are folded, and its functions may be nil.
type Viewer struct {
	// ID is empty for the pool that guests and fallbacks share.
	ID          string
	Interests   []string
	Region      string
	Communities []string
	// Languages, if any, are those that the viewer reads. A filter's take their place.
	Languages []string
	// ClosedCommunities and HiddenAuthors are some of those whose posts the viewer may not see.
	ClosedCommunities, HiddenAuthors []string
	// HiddenLabels are those that the viewer is kept from.
	HiddenLabels []string
	Follows      iter.Seq[string]
	IsFollowed   func(string) bool
	// SecondHop is a sample of the users whom followed users follow.
	SecondHop []string
}

// Request is what recall needs of a ranking.Request, which describes the fields, and of its config.
type Request struct {
	Viewer    Viewer
	Now       feed.Time
	Filter    feed.Filter
	Size      int
	Skip      func(postID string, fingerprint uint64) bool
	Explain   string
	Fetched   Fetched
	Stopwatch func() time.Duration
	Discreet  bool
	LongTerm  *model.LongTerm
	Like      *feed.Post

	Budgets     *Budgets
	External    *ExternalConfig
	Exploration *ExplorationConfig
	Actions     *model.ActionWeights
	Taste       *model.TasteConfig
}

// Candidate is a post that one or more sources found.
type Candidate struct {
	Post model.Ref
	// Label is the tag or category by which it was first found, if any.
	Label   model.Ref
	Sources SourceSet
	// Bonus is the highest of its sources'.
	Bonus float64
	// DrawOrder is above 0 for a post that was drawn for exploration, and lower the earlier it was drawn.
	DrawOrder float32
}

// Search is one viewer's recall: what is known of them, and what the sources found. It can be used again after Release.
type Search struct {
	Request
	Model   *model.Model
	Profile model.Profile
	Peers   model.Peers
	// Required has the groups of attributes that the filter asks for one of.
	Required   [][]model.Ref
	Candidates []Candidate
	// Late names the sources that ran out of time.
	Late []string
	// Explained is the post to account for, and CutBy the sources that would have reached it with a larger quota.
	Explained model.Ref
	CutBy     SourceSet

	viewer    model.Ref
	languages []string
	// barred has the attributes of the closed communities, and of the hidden authors and labels.
	barred []model.Ref
	// activeFollowed lists followed users, the one who was active last first.
	activeFollowed []model.Scored
	// places has each post that was judged: its place in Candidates counting from 1, or excluded.
	places model.RowMap[int32]
}

const excluded = -1

// Prepare works out what the sources and features need to know of the viewer.
func (s *Search) Prepare(m *model.Model, req Request) {
	s.Model, s.Request = m, req
	s.viewer, s.Explained = m.FindUser(req.Viewer.ID), m.FindPost(req.Explain)
	s.Candidates, s.Late, s.CutBy = s.Candidates[:0], nil, 0
	s.Required = m.Required(&req.Filter)
	s.languages = req.Viewer.Languages
	if req.Filter.Language != "" {
		s.languages = strings.Split(req.Filter.Language, ",")
	}
	s.barred = s.appendAttributes(s.barred[:0], model.Community, req.Viewer.ClosedCommunities)
	s.barred = s.appendAttributes(s.barred, model.Author, req.Viewer.HiddenAuthors)
	s.barred = s.appendAttributes(s.barred, model.ContentLabel, req.Viewer.HiddenLabels)
	profile := &model.ProfileRequest{
		User: s.viewer, Interests: req.Viewer.Interests, Communities: req.Viewer.Communities, Actions: req.Actions, Taste: req.Taste, Now: req.Now,
		LeastEngagers: s.LeastEngagers(), LongTerm: req.LongTerm,
	}
	if req.Like != nil {
		profile.Like = m.Describe(req.Like)
	}
	s.Profile.Sum(m, profile)
	s.Peers.Find(m, s.viewer, s.Profile.Seeds, req.Now)
	if req.Discreet {
		s.Peers.DropVotesOfFew()
	}
	s.activeFollowed = s.findActiveFollowed()
	s.excludeActedOn()
}

// LeastEngagers is the audience that a post needs for its factors to count. The viewer may be one of it.
func (s *Search) LeastEngagers() float32 {
	if s.Discreet {
		return feed.LeastCrowd + 1
	}
	return 0
}

func (s *Search) appendAttributes(to []model.Ref, kind model.Kind, values []string) []model.Ref {
	for _, value := range values {
		if attribute := s.Model.FindAttribute(kind, value); attribute != model.None {
			to = append(to, attribute)
		}
	}
	return to
}

// narrowest lists the attributes whose posts are worth reading under a filter: its rarest group, and the viewer's
// languages where they are rarer still, and so rare that the lists of all posts would yield few.
func (s *Search) narrowest() (attributes []model.Ref) {
	const rareShare = 4
	postsWith := func(group []model.Ref) (posts int) {
		for _, attribute := range group {
			posts += s.Model.PostsWith(attribute)
		}
		return posts
	}
	most := len(s.Model.Timeline()) / rareShare
	if len(s.Required) > 0 {
		attributes = slices.MinFunc(s.Required, func(a, b []model.Ref) int { return cmp.Compare(postsWith(a), postsWith(b)) })
		most = min(most, postsWith(attributes))
	}
	languages := s.appendAttributes(nil, model.Language, s.languages)
	if postsWith(languages) < most {
		return append(languages, attributes...)
	}
	return attributes
}

// excludeActedOn leaves older interactions, and posts that were only viewed, for Skip to judge.
func (s *Search) excludeActedOn() {
	s.places.Reset()
	for in := range s.Model.InteractionsOf(s.viewer, model.ProfileInteractions) {
		if in.Actions&(model.Explicit|model.Negative) != 0 {
			*s.places.At(in.Post) = excluded
		}
	}
}

// Run collects the sources' candidates, each source within its budget.
func (s *Search) Run(sources Sources) {
	r := new(run)
	for i, source := range sources {
		budget := source.Budget(s.Budgets)
		if budget.Quota == 0 {
			continue
		}
		*r = run{Search: s, source: source, bit: 1 << i, quota: budget.Quota, left: budget.Quota}
		if s.Stopwatch != nil {
			r.deadline = s.Stopwatch() + budget.deadline()
		}
		source.find(r)
		if r.late {
			s.Late = append(s.Late, source.Name)
		}
	}
}

// Release lets go of the model and the request, and keeps the working memory.
func (s *Search) Release() { s.Model, s.Request = nil, Request{} }

// Follows reports whether the viewer follows a user.
func (s *Search) Follows(user model.Ref) bool {
	return s.Viewer.IsFollowed != nil && s.Viewer.IsFollowed(s.Model.UserID(user))
}

// Eligible applies what the model knows of the visibility rules, to spare the pool posts that they would hide.
func (s *Search) Eligible(post model.Ref) bool {
	m, p := s.Model, s.Model.Post(post)
	if !p.Recommendable || p.Author == s.viewer || p.FollowersOnly && !s.Follows(p.Author) {
		return false
	}
	if p.InChannel && len(s.Filter.Channels) == 0 || p.Expires != 0 && p.Expires <= s.Now {
		return false
	}
	for _, group := range s.Required {
		if !slices.ContainsFunc(group, func(attribute model.Ref) bool { return m.Has(p, attribute) }) {
			return false
		}
	}
	for _, attribute := range s.barred {
		if m.Has(p, attribute) {
			return false
		}
	}
	if len(s.languages) > 0 && !feed.InLanguages(m.ValueOfKind(p, model.Language), s.languages) {
		return false
	}
	return s.Skip == nil || !s.Skip(m.PostID(post), p.Fingerprint)
}

// Excluded reports whether a post could not be a candidate, whichever source found it.
func (s *Search) Excluded(post model.Ref) bool {
	return s.places.Get(post) == excluded || !s.Eligible(post)
}

// candidate finds or adds a post's candidate, and is nil for an excluded post. The pointer is good until the next call.
func (s *Search) candidate(post model.Ref) *Candidate {
	place := s.places.At(post)
	if *place == 0 {
		*place = excluded
		if s.Eligible(post) {
			s.Candidates = append(s.Candidates, Candidate{Post: post})
			*place = int32(len(s.Candidates))
		}
	}
	if *place == excluded {
		return nil
	}
	return &s.Candidates[*place-1]
}
