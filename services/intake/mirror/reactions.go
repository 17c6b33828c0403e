package mirror

import (
	"context"
	"encoding/json/v2"

	"twinfeed/control/source/mapping"
	"twinfeed/feed"
)

// toggle is a like or a collect.
type toggle struct {
	flag      feed.ReactionFlags
	on, off   feed.EventType
	settledAt func(*feed.Reaction) feed.Time
}

func toggleOf(kind *feed.Kind) toggle {
	if kind == mapping.Likes {
		return toggle{feed.Liked, feed.Like, feed.Unlike, func(r *feed.Reaction) feed.Time { return r.LikeAt }}
	}
	return toggle{feed.Collected, feed.Collect, feed.Uncollect, func(r *feed.Reaction) feed.Time { return r.CollectAt }}
}

// eachToggle visits the event for each step that would change something.
func (s *session) eachToggle(ctx context.Context, chunk []step, visit func(*feed.Write, feed.Event)) error {
	keys := make([][2]string, len(chunk))
	for i := range chunk {
		keys[i] = chunk[i].IDs
	}
	stored, err := s.Store.Events.Reactions(ctx, keys)
	now := s.Clock()
	for i := range stored {
		w := chunk[i].write()
		t := toggleOf(w.Kind)
		if isOn := stored[i].Flags&t.flag != 0; isOn != w.Delete {
			continue
		}
		event := feed.Event{UserID: w.IDs[0], PostID: w.IDs[1], Type: t.on, At: now}
		if w.Delete {
			event.Type = t.off
		}
		if at := w.Fields["at"]; at != nil {
			_ = json.Unmarshal(at, &event.At) // It was validated.
		}
		// The source's commits decide, so the event is never older than the one that it must overrule.
		event.At = max(1, min(event.At, now), t.settledAt(&stored[i]))
		visit(&w, event)
	}
	return err
}

func (s *session) storeReactions(ctx context.Context, chunk []step) error {
	var events []feed.Event
	err := s.eachToggle(ctx, chunk, func(_ *feed.Write, event feed.Event) { events = append(events, event) })
	if err == nil && len(events) > 0 {
		// Only a deleted user's are refused, and those are obsolete.
		_, err = s.Store.Events.RecordHistory(ctx, events)
	}
	return err
}
