package visibility

import (
	"cmp"
	"context"
	"strings"
	"sync"

	"twinfeed/control/cache"
	"twinfeed/feed"
	"twinfeed/feed/words"
)

// Service opens views.
type Service struct {
	cache       *cache.Cache
	clock       feed.Clock
	views       sync.Pool
	guestLabels func(context.Context) ([]string, error)
	// cleanMedia notes the large media in which a viewer has no muted word.
	cleanMedia *cache.Derived[bool]
}

// New builds the service. guestLabels gives the folded labels that guests are kept from.
func New(c *cache.Cache, clock feed.Clock, guestLabels func(context.Context) ([]string, error)) *Service {
	return &Service{
		cache: c, clock: clock, guestLabels: guestLabels, views: sync.Pool{New: func() any { return &View{} }},
		cleanMedia: cache.NewDerived(c, "clean-media", 0.002, func(bool) int { return 0 }),
	}
}

// Subject is who looks, and at what. A guest has no viewer.
type Subject struct {
	Viewer string
	// Scene decides which of the viewer's mutes hold.
	Scene feed.Scene
	// Feed names the feed that operators declared on the scene, if the viewer reads one.
	Feed feed.Scene
	// Policy is nil for the zero Policy.
	Policy *Policy
	Filter feed.Filter
	// Fenced is what the caller's pass of the fence returned.
	Fenced feed.Moment
}

// Name is what cursors and metrics call the list.
func (s *Subject) Name() feed.Scene { return cmp.Or(s.Feed, s.Scene) }

// View judges posts for one subject at one moment. It is for one goroutine.
type View struct {
	Subject
	Now       feed.Time
	Relations *cache.Relations
	Stances   *cache.Stances
	// State belongs to the scene's Policy.
	State any
	// Scroll runs from the scroll's first page to this request.
	Scroll feed.Span
	// LateEntries admits entries that arrived since then, for a scroll that leads up to them.
	LateEntries bool
	// AcrossBlocks judges as if nobody were blocked.
	AcrossBlocks bool

	service    *Service
	viewerHash uint64
	// moment is the last fence at which Relations were current. They were read at relationsReadAt on their table's clock.
	moment                  feed.Moment
	relationsReadAt         uint64
	languages, hiddenLabels []string
	facts                   slab[Facts]
	items                   slab[Item]
	pending                 []*Facts
	// ancestors has the posts above the replies that were judged, so that the replies of one thread share them.
	ancestors map[string]*Facts
}

var noStances = &cache.Stances{}

// Prefetch starts to load a viewer who is not in the cache. Called before the fence, it shares the fence's round trip.
func (s *Service) Prefetch(viewer string, policy *Policy) {
	if viewer == "" || s.cache.Relations.Holds(viewer) {
		return
	}
	s.cache.Relations.Prefetch(viewer)
	s.cache.Stances.Prefetch(viewer)
	if policy.Prefetch != nil {
		policy.Prefetch(viewer)
	}
}

// Open loads what the rules need to know about the viewer. The caller has passed the fence, and closes the view.
func (s *Service) Open(ctx context.Context, subject Subject) (*View, error) {
	subject.Policy = cmp.Or(subject.Policy, defaultPolicy)
	v := s.views.Get().(*View)
	*v = View{
		Subject: subject, Now: s.clock(), Scroll: feed.Span{Start: subject.Fenced, Now: subject.Fenced.Stamp},
		Relations: cache.Nobody, Stances: noStances,
		service: s, moment: subject.Fenced, facts: v.facts, items: v.items, pending: v.pending,
	}
	if err := v.loadViewer(ctx); err != nil {
		return nil, err
	}
	if err := v.loadPreferences(ctx); err != nil {
		return nil, err
	}
	if v.Policy.Open == nil {
		return v, nil
	}
	return v, v.Policy.Open(ctx, v)
}

func (v *View) loadViewer(ctx context.Context) (err error) {
	if v.Viewer == "" {
		return nil
	}
	v.viewerHash, v.relationsReadAt = cache.Hash(v.Viewer), v.service.cache.Relations.Clock()
	v.Relations, err = v.service.cache.Relations.Get(ctx, v.Viewer)
	if err != nil {
		return err
	}
	v.Stances, err = v.service.cache.Stances.Get(ctx, v.Viewer)
	return err
}

func (v *View) loadPreferences(ctx context.Context) (err error) {
	switch {
	case v.Policy.Conversation:
	case v.Filter.Language != "":
		v.languages = strings.Split(v.Filter.Language, ",")
	default:
		v.languages = v.Relations.Settings.Languages
	}
	v.hiddenLabels = v.Relations.HiddenLabels
	// A deleted user's token may outlive their record.
	if v.Viewer == "" || v.Relations.Deleted {
		v.hiddenLabels, err = v.service.guestLabels(ctx)
	}
	return err
}

// HiddenLabels are those that the viewer is kept from.
func (v *View) HiddenLabels() []string { return v.hiddenLabels }

// Close frees the view. The items that it judged are not valid afterwards.
func (v *View) Close() {
	v.facts.reset()
	v.items.reset()
	v.service.views.Put(v)
}

// Languages are those of the filter, or else of the viewer's settings.
func (v *View) Languages() []string { return v.languages }

// Owns reports whether the viewer wrote the post.
func (v *View) Owns(f *Facts) bool {
	return f.Post != nil && f.Post.AuthorHash == v.viewerHash && v.Viewer != ""
}

// Follows reports whether the viewer follows the post's author, or is that author.
func (v *View) Follows(f *Facts) bool { return v.Relations.Follows.Hashes.Has(f.Post.AuthorHash) }

// InScroll reports whether a post that arrived with that commit belongs to the scroll.
func (v *View) InScroll(arrived feed.Commit) bool { return v.LateEntries || !v.Scroll.Holds(arrived) }

func (v *View) blocks(f *Facts) bool {
	return v.Relations.Blocked.Has(f.Post.AuthorHash) && !v.AcrossBlocks
}

// Silences reports whether a block or a mute hides all that an author posts or reposts in this scene.
func (v *View) Silences(author uint64) bool {
	mute, muted := v.Relations.Mutes[author]
	return v.Relations.Blocked.Has(author) || muted && !v.Policy.AccessOnly && v.holds(mute)
}

// MutesWordIn reports whether a text has a word that the viewer has muted in this scene.
func (v *View) MutesWordIn(text string) bool {
	return !v.Relations.MutedWords.Empty() && v.Relations.MutedWords.Match(words.Tokenize(text), v.holds)
}

func (v *View) holds(mute feed.Mute) bool { return mute.Holds(v.Scene, v.Now) }

// slab hands out zeroed values from one array that later views use again, so an ordinary page allocates none.
type slab[T any] struct{ used []T }

const slabLength = 128

func (s *slab[T]) take(n int) []T {
	if s.used == nil {
		s.used = make([]T, 0, slabLength)
	}
	start := len(s.used)
	if start+n > slabLength {
		return make([]T, n)
	}
	s.used = s.used[:start+n]
	return s.used[start : start+n : start+n]
}

func (s *slab[T]) reset() {
	clear(s.used)
	s.used = s.used[:0]
}
