package foryou

import (
	"context"

	"twinfeed/control/events"
	"twinfeed/feed"
	"twinfeed/readmodels/seen"
	"twinfeed/services/serving/visibility"
)

const (
	own         visibility.Verdict = "OWN"
	alreadySeen visibility.Verdict = "SEEN"
)

var rules = []visibility.Rule{
	visibility.OnlyListed,
	visibility.WithinFilter,
	visibility.OnlyRecommendable,
	{Name: own, EvenOwn: true, Hides: (*visibility.View).Owns},
	visibility.Undisliked,
	{Name: alreadySeen, Hides: func(v *visibility.View, f *visibility.Facts) bool {
		return f.Stance&feed.Engaged != 0 || pastOf(v).seen.Has(f.Post.Fingerprint, v.Now)
	}},
}

// past is the view's state: how much the viewer has done, and what they saw.
type past struct {
	events.Activity
	seen *seen.Set
}

var guestsPast = &past{seen: &seen.Set{}}

func pastOf(v *visibility.View) *past { return v.State.(*past) }

func (s *Service) prefetch(viewer string) {
	s.Cache.Activity.Prefetch(viewer)
	s.Cache.PrefetchPointer(feed.ForYou, viewer)
}

func (s *Service) loadPast(ctx context.Context, v *visibility.View) error {
	if v.Viewer == "" {
		v.State = guestsPast
		return nil
	}
	activity, err := s.Cache.Activity.Get(ctx, v.Viewer)
	if err != nil {
		return err
	}
	set, err := s.Seen.Seen(ctx, v.Viewer, activity.Revision, v.Now)
	v.State = &past{activity, set}
	return err
}
