package events

import (
	"context"

	"twinfeed/control/facts"
	"twinfeed/control/packs"
	"twinfeed/control/pg"
	"twinfeed/control/queries"
	"twinfeed/feed"
)

// ExportReactions visits all reactions.
func ExportReactions(ctx context.Context, s pg.Snapshot, visit func(*UserReaction) error) error {
	var r UserReaction
	return s.EachRow(ctx, "SELECT user_id, post_id, "+reactionValues+" FROM twinfeed.reactions t WHERE "+facts.UserIsLive("user_id"),
		reactionScans(&r.Reaction, &r.UserID, &r.PostID), func() error { return visit(&r) })
}

// ExportEvents visits the events that are still kept.
func ExportEvents(ctx context.Context, s pg.Snapshot, visit func(*feed.Event) error) error {
	var p packs.Pack
	return s.EachRow(ctx, queries.ExportEvents, []any{&p.UserID, (*int64)(&p.First), &p.Brief, &p.Details}, func() error {
		r := p.Reader()
		for r.Next() {
			if err := visit(&r.Event); err != nil {
				return err
			}
		}
		return r.Err()
	})
}
