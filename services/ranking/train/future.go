package train

import (
	"context"
	"maps"
	"math"
	"slices"

	"twinfeed/feed"
	"twinfeed/services/ranking/model"
)

const (
	// A user's future ends after this many posts that they acted on, or were shown.
	mostActedOn, mostShown = 32, 64
	// futureBytes is a generous mean of what one takes.
	futureBytes = 1500
)

// future is what one user went on to do after a cutoff.
type future struct {
	posts []laterPost
	// knownUntil is when their actions stopped being noted. What they were shown after that has no known outcome.
	knownUntil feed.Time
	shown      int
}

type laterPost struct {
	id       string
	did      model.Actions
	shown    bool
	watched  float32
	position int32
}

func (f *future) find(postID string) *laterPost {
	if i := slices.IndexFunc(f.posts, func(p laterPost) bool { return p.id == postID }); i >= 0 {
		return &f.posts[i]
	}
	return nil
}

func (f *future) add(postID string) *laterPost {
	f.posts = append(f.posts, laterPost{id: postID})
	return &f.posts[len(f.posts)-1]
}

// readFutures finds out what up to about users people did after each cutoff, and what they were shown.
func readFutures(ctx context.Context, history model.History, cutoffs []cutoff, users int) error {
	for i := range cutoffs {
		cutoffs[i].later, cutoffs[i].maxDraw = map[string]*future{}, math.MaxUint64
	}
	after, through := cutoffs[0].at, cutoffs[len(cutoffs)-1].until
	err := history.ActionsBetween(ctx, after, through, func(e *feed.Event, _ int64) {
		action := model.ActionOf(e)
		if action&(model.Positive|model.Negative) == 0 || e.Throttled || model.IsGuest(e.UserID) {
			return
		}
		open := openAt(cutoffs, e.At)
		for i := range open {
			open[i].noteAction(e, action, users)
		}
	})
	if err != nil {
		return err
	}
	var sampled []string
	for i := range cutoffs {
		sampled = slices.AppendSeq(sampled, maps.Keys(cutoffs[i].later))
	}
	slices.Sort(sampled)
	return history.ImpressionsOf(ctx, slices.Compact(sampled), after, through, func(e *feed.Event) {
		open := openAt(cutoffs, e.At)
		for i := range open {
			open[i].noteImpression(e)
		}
	})
}

// openAt gives the cutoffs whose futures hold a time.
func openAt(cutoffs []cutoff, at feed.Time) []cutoff {
	for len(cutoffs) > 0 && cutoffs[0].until < at {
		cutoffs = cutoffs[1:]
	}
	for len(cutoffs) > 0 && cutoffs[len(cutoffs)-1].at >= at {
		cutoffs = cutoffs[:len(cutoffs)-1]
	}
	return cutoffs
}

// draw is a user's place in the cutoff's random order.
func (c *cutoff) draw(userID string) uint64 {
	const odd = 0x9e3779b97f4a7c15
	return feed.Fingerprint(userID) * (2*uint64(c.at) + 1) * odd
}

func (c *cutoff) noteAction(e *feed.Event, action model.Actions, users int) {
	if c.draw(e.UserID) > c.maxDraw {
		return
	}
	f := c.later[e.UserID]
	if f == nil {
		f = &future{knownUntil: c.until}
		c.later[e.UserID] = f
	}
	post := f.find(e.PostID)
	if post == nil && len(f.posts) == mostActedOn {
		f.knownUntil = min(f.knownUntil, e.At-feed.Minute)
		return
	}
	if post == nil {
		post = f.add(e.PostID)
	}
	post.did |= action
	if model.IsHit(e) {
		post.did |= model.Hit
	}
	post.watched = max(post.watched, model.WatchedIn(e))
	if len(c.later) > users {
		// The sample is too large: drop about a quarter of it.
		c.maxDraw -= c.maxDraw / 4
		maps.DeleteFunc(c.later, func(id string, _ *future) bool { return c.draw(id) > c.maxDraw })
	}
}

func (c *cutoff) noteImpression(e *feed.Event) {
	f := c.later[e.UserID]
	if f == nil || f.shown == mostShown || e.At > f.knownUntil {
		return
	}
	post := f.find(e.PostID)
	if post == nil {
		post = f.add(e.PostID)
	}
	if !post.shown {
		post.shown, post.position = true, int32(min(e.Detail.Position, math.MaxInt32))
		f.shown++
	}
}
