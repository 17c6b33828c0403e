package ranking

import (
	"context"
	"errors"
	"slices"

	"twinfeed/feed"
)

// History is a deployment's past. Each span of time leaves out its start and includes its end.
type History interface {
	// PostsBetween visits listed posts, oldest first.
	PostsBetween(ctx context.Context, after, through feed.Time, visit func(*feed.Post)) error
	// PostsByID visits those of the posts that exist.
	PostsByID(ctx context.Context, ids []string, visit func(*feed.Post)) error
	// ActionsBetween visits all events but impressions and heartbeats, oldest first, with replies, reposts and quotes as events.
	ActionsBetween(ctx context.Context, after, through feed.Time, visit func(e *feed.Event, revision int64)) error
	// ImpressionsBetween visits each post's number of impressions.
	ImpressionsBetween(ctx context.Context, after, through feed.Time, visit func(postID string, count int)) error
}

// Window is the part of a history that fits in a model.
type Window struct {
	History History
	// PostsAfter and ActionsAfter are where it starts. Older posts come in when an action names them.
	PostsAfter, ActionsAfter feed.Time
	Bytes                    int64
}

// ErrWindowTooLarge says that a window does not fit in its bytes.
var ErrWindowTooLarge = errors.New("the history does not fit in the model's memory")

// replay feeds a model its history in order. Whatever is computed from it cannot have looked ahead.
type replay struct {
	Window
	model *Model
}

func newReplay(w Window) *replay { return &replay{Window: w, model: NewModel(w.Bytes)} }

// Load builds the model of a window as it was at a time.
func Load(ctx context.Context, w Window, through feed.Time) (*Model, error) {
	r := newReplay(w)
	return r.model, r.advance(ctx, through)
}

func (r *replay) advance(ctx context.Context, to feed.Time) error {
	m := r.model
	err := r.History.PostsBetween(ctx, r.PostsAfter, to, func(p *feed.Post) { m.Put(NewDraft(p)) })
	if err != nil {
		return err
	}
	err = r.History.ActionsBetween(ctx, r.ActionsAfter, to, func(e *feed.Event, revision int64) { m.Observe(e, revision) })
	if err != nil {
		return err
	}
	if err := r.readOlderPosts(ctx, to); err != nil {
		return err
	}
	err = r.History.ImpressionsBetween(ctx, r.ActionsAfter, to, func(postID string, count int) { m.impress(m.posts.find(postID), float32(count)) })
	if err != nil {
		return err
	}
	if m.Full() {
		return ErrWindowTooLarge
	}
	r.PostsAfter, r.ActionsAfter = max(r.PostsAfter, to), max(r.ActionsAfter, to)
	m.SetBoards(m.DrawBoards(to))
	return nil
}

func (r *replay) readOlderPosts(ctx context.Context, now feed.Time) error {
	const batchSize = 5000
	for ids := range slices.Chunk(r.model.TakeUnread(), batchSize) {
		var drafts []Draft
		err := r.History.PostsByID(ctx, ids, func(p *feed.Post) {
			if p.PublishedAt <= now {
				drafts = append(drafts, NewDraft(p))
			}
		})
		if err != nil {
			return err
		}
		r.model.Put(drafts...)
	}
	return nil
}
