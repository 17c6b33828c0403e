package signals

import (
	"context"

	"twinfeed/feed"
	"twinfeed/internal/rescue"
	"twinfeed/services/serving/visibility"
)

// crossesBlocks reports whether an event is taken from either side of a block. People must be able to report whoever
// blocked them, and to take back what they gave.
func crossesBlocks(t feed.EventType) bool {
	return t == feed.Report || t == feed.Unlike || t == feed.Uncollect
}

// screen refuses a viewer's events on posts that they may not access, and keeps the others from gaming the ranking.
func (s *Service) screen(ctx context.Context, from Reporter, events []feed.Event, refusals []error) error {
	// The viewer, the posts and the count of likes all share the fence's round trip.
	s.Views.Prefetch(from.Viewer, visibility.AccessOnly)
	var likes []int
	var posts []string
	for i := range events {
		if refusals[i] == nil {
			posts = append(posts, events[i].PostID)
		}
		if refusals[i] == nil && events[i].Type == feed.Like {
			likes = append(likes, i)
		}
	}
	s.Cache.Posts.Prefetch(posts...)
	earlierLikes := s.countLikesMeanwhile(ctx, from.Address, len(likes))

	fenced, err := s.Cache.Fence(ctx)
	if err != nil {
		return err
	}
	view, err := s.Views.Open(ctx, visibility.Subject{Viewer: from.Viewer, Policy: visibility.AccessOnly, Fenced: fenced})
	if err != nil {
		return err
	}
	defer view.Close()
	for _, across := range []bool{false, true} {
		view.AcrossBlocks = across
		if err := screenAccess(ctx, view, events, refusals); err != nil {
			return err
		}
	}
	var accepted []*feed.Event
	for _, i := range likes {
		if refusals[i] == nil {
			accepted = append(accepted, &events[i])
		}
	}
	return s.throttle(ctx, accepted, <-earlierLikes)
}

// screenAccess judges those of the events that cross blocks, or those that do not, as the view is set.
func screenAccess(ctx context.Context, view *visibility.View, events []feed.Event, refusals []error) error {
	var places []int
	var ids []string
	for i, e := range events {
		if refusals[i] == nil && crossesBlocks(e.Type) == view.AcrossBlocks {
			places, ids = append(places, i), append(ids, e.PostID)
		}
	}
	if len(ids) == 0 {
		return nil
	}
	items, err := view.JudgeIDs(ctx, ids, feed.ReasonHistory)
	for j, item := range items {
		switch i := places[j]; {
		case view.Relations.Deleted:
			refusals[i] = feed.ErrUserDeleted
		case item.Verdict != "":
			refusals[i] = visibility.ErrNoSuchPost
		default:
			limitBackdating(&events[i], item.Entry.Post.PublishedAt, view.Now)
		}
	}
	return err
}

// limitBackdating keeps one request from counting as a visit on each of many days.
func limitBackdating(e *feed.Event, published, now feed.Time) {
	e.At = max(e.At, min(published, now))
	daily := e.Type == feed.View || e.Type == feed.Play || e.Type == feed.Complete || e.Type == feed.SwipeAway
	e.Throttled = daily && e.At <= now-feed.Day
}

// countLikesMeanwhile adds to an address's likes of this minute, and gives their number before that.
func (s *Service) countLikesMeanwhile(ctx context.Context, address string, likes int) <-chan int {
	earlier := make(chan int, 1)
	if likes == 0 {
		close(earlier)
		return earlier
	}
	go func() {
		// Events need only Postgres. Without Redis, only this request's likes are counted.
		total, _ := rescue.Value(func() (int, error) { return s.Seen.CountLikes(ctx, s.pseudonym(address), likes, s.Clock()) })
		earlier <- max(0, total-likes)
	}()
	return earlier
}

// throttle marks the likes that come in a flood from one address.
func (s *Service) throttle(ctx context.Context, likes []*feed.Event, earlier int) error {
	if len(likes) == 0 {
		return nil
	}
	tuned, err := s.Tuning.For(ctx, "")
	if err != nil {
		return err
	}
	throttled := likes[min(len(likes), max(0, tuned.Events.LikesPerAddressPerMinute-earlier)):]
	for _, like := range throttled {
		like.Throttled = true
	}
	s.Metrics.ThrottledLikes(len(throttled))
	return nil
}
