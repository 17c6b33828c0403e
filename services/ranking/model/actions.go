package model

import (
	"math"
	"strings"

	"twinfeed/feed"
)

// Actions is a set of things that a user did with a post.
type Actions uint16

// The actions.
const (
	Viewed Actions = 1 << iota
	// Curious is for expanding the text, opening the comments or clicking the author.
	Curious
	Completed
	Liked
	Collected
	Commented
	Shared
	Followed
	WantedMore
	// Swiped is for swiping away quickly. A slow swipe is a view.
	Swiped
	Disliked
	Reported
	WantedLess
	// Hit goes with any positive action but a slow swipe, which only took its time to pass the post over. No event has it alone.
	Hit
	// timed goes with the first event that had a duration.
	timed
)

// The groups of actions. A quick swipe is in none.
const (
	Positive   = Viewed | Curious | Deliberate
	Deliberate = Completed | Explicit
	// Explicit actions take a tap on the post.
	Explicit = Liked | Collected | Commented | Shared | Followed | WantedMore
	Negative = Disliked | Reported | WantedLess
)

var (
	actionOf = [...]Actions{
		feed.View: Viewed, feed.Play: Viewed, feed.Complete: Completed, feed.Like: Liked, feed.Collect: Collected,
		feed.Comment: Commented, feed.Share: Shared, feed.FollowAuthor: Followed, feed.ShowMore: WantedMore,
		feed.Dislike: Disliked, feed.Report: Reported, feed.ShowLess: WantedLess, feed.Uncomment: 0,
	}
	undoneBy = map[feed.EventType]Actions{feed.Unlike: Liked, feed.Uncollect: Collected, feed.Uncomment: Commented}
)

// ActionOf names the action in an event, if there is one.
func ActionOf(e *feed.Event) Actions {
	const quickSwipeMs = 3000
	switch {
	case e.Type != feed.SwipeAway:
		return actionOf[e.Type]
	case e.DurationMs >= quickSwipeMs || e.Progress >= 0.5:
		return Viewed
	default:
		return Swiped
	}
}

// IsHit reports whether the event shows that an impression came to something.
func IsHit(e *feed.Event) bool { return actionOf[e.Type]&Positive != 0 }

// fullDwellMs is the longest stay on a post that counts.
const fullDwellMs = 60_000

// WatchedIn is the time spent, from 0 to 1. It is on a log scale, where 7 seconds are half and a minute is all.
func WatchedIn(e *feed.Event) float32 {
	if e.DurationMs <= 0 {
		return 0
	}
	return float32(min(1, math.Log1p(float64(e.DurationMs)/1000)/math.Log1p(fullDwellMs/1000)))
}

// IsGuest reports whether the id is one under which a guest's events are kept.
func IsGuest(userID string) bool { return strings.HasPrefix(userID, feed.GuestPrefix) }

// approval is 1 for an explicit action, and half for finishing.
func (a Actions) approval() float32 { return a.grade(Explicit, Completed, 0.5) }

// rejection is 1 for a negative action, and a tenth for a quick swipe.
func (a Actions) rejection() float32 { return a.grade(Negative, Swiped, 0.1) }

func (a Actions) grade(strong, weak Actions, weakGrade float32) float32 {
	switch {
	case a&strong != 0:
		return 1
	case a&weak != 0:
		return weakGrade
	default:
		return 0
	}
}
