package model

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
	// ImpressionsBetween visits impressions, roughly oldest first. They may lack their details.
	ImpressionsBetween(ctx context.Context, after, through feed.Time, visit func(*feed.Event)) error
	// ImpressionsOf visits those of some users, in the same order and with their details.
	ImpressionsOf(ctx context.Context, userIDs []string, after, through feed.Time, visit func(*feed.Event)) error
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

// Replay feeds a model its history in order. Whatever is computed from it cannot have looked ahead.
type Replay struct {
	Window
	Model *Model
}

// NewReplay starts with an empty model.
func NewReplay(w Window) *Replay { return &Replay{Window: w, Model: New(w.Bytes)} }

// Load builds the model of a window as it was at a time.
func Load(ctx context.Context, w Window, through feed.Time) (*Model, error) {
	r := NewReplay(w)
	return r.Model, r.Advance(ctx, through)
}

// Advance adds all that happened up to a time.
func (r *Replay) Advance(ctx context.Context, to feed.Time) error {
	m := r.Model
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
	err = r.History.ImpressionsBetween(ctx, r.ActionsAfter, to, func(e *feed.Event) { m.Observe(e, 0) })
	if err != nil {
		return err
	}
	if m.Full() {
		return ErrWindowTooLarge
	}
	r.PostsAfter, r.ActionsAfter = max(r.PostsAfter, to), max(r.ActionsAfter, to)
	m.SetTopLists(m.ComputeTopLists(to))
	if m.FactorsAreStale() {
		m.SetFactors(m.Graph(to).Factorize())
	}
	return nil
}

func (r *Replay) readOlderPosts(ctx context.Context, now feed.Time) error {
	const batchSize = 5000
	for ids := range slices.Chunk(r.Model.TakeUnread(), batchSize) {
		var drafts []Draft
		err := r.History.PostsByID(ctx, ids, func(p *feed.Post) {
			if p.PublishedAt <= now {
				drafts = append(drafts, NewDraft(p))
			}
		})
		if err != nil {
			return err
		}
		r.Model.Put(drafts...)
	}
	return nil
}
