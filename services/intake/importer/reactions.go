package importer

import (
	"context"
	"encoding/json/jsontext"
	"math"
	"slices"

	"twinfeed/control/events"
	"twinfeed/feed"
	"twinfeed/services/intake/exporter"
	"twinfeed/services/intake/ingest"
)

func storedUser(id string, guest bool) string {
	if guest {
		return feed.GuestPrefix + id
	}
	return id
}

func reactionKind() *kind {
	declared := []feed.Field{{Name: "userId", Shape: feed.IDShape}, {Name: "postId", Shape: feed.IDShape}, {Name: "guest", Shape: feed.BoolShape}}
	for _, m := range exporter.ReactionMembers {
		shape := feed.BoolShape
		if m.Time != nil {
			shape = feed.TimeShape
		} else if m.Count != nil {
			shape = feed.NumberShape
		}
		declared = append(declared, feed.Field{Name: m.Name, Shape: shape})
	}
	return &kind{name: "reactions", fields: newFields(declared...), required: []string{"userId", "postId"}, load: loadReactions}
}

func loadReactions(ctx context.Context, r *fileRun) error {
	return load(ctx, r, loader[events.UserReaction]{
		build: r.buildReaction,
		owner: func(reaction *events.UserReaction) string { return reaction.UserID },
		store: checkingPosts(r.run, (*events.Store).RestoreReactions, func(reaction *events.UserReaction) string { return reaction.PostID }),
	})
}

func (r *fileRun) buildReaction(row *row) (reaction events.UserReaction, err error) {
	var guest bool
	err = r.eachValue(row, func(name []byte, value jsontext.Value) (err error) {
		switch string(name) {
		case "userId":
			reaction.UserID, err = ingest.ID(value)
		case "postId":
			reaction.PostID, err = ingest.ID(value)
		case "guest":
			guest, err = ingest.Bool(value)
		default:
			i := slices.IndexFunc(exporter.ReactionMembers, func(m exporter.ReactionMember) bool { return m.Name == string(name) })
			err = setMember(&reaction.Reaction, &exporter.ReactionMembers[i], value, r.Clock())
		}
		return err
	})
	if err == nil {
		err = checkReaction(&reaction)
	}
	reaction.UserID = storedUser(reaction.UserID, guest)
	return reaction, err
}

func setMember(reaction *feed.Reaction, m *exporter.ReactionMember, value jsontext.Value, now feed.Time) (err error) {
	switch {
	case m.Time != nil:
		var at feed.Time
		at, err = ingest.Time(value)
		*m.Time(reaction) = min(at, now)
	case m.Count != nil:
		*m.Count(reaction), err = ingest.Integer(value, 0, math.MaxInt32)
	default:
		var on bool
		if on, err = ingest.Bool(value); on {
			reaction.Flags |= m.Flag
		}
	}
	return err
}

// checkReaction refuses what has no time, since merging goes by times and would drop it silently.
func checkReaction(r *events.UserReaction) error {
	for _, need := range []struct {
		field   string
		missing bool
	}{
		{"userId", r.UserID == ""},
		{"postId", r.PostID == ""},
		{"likeAt", r.Flags&feed.Liked != 0 && r.LikeAt <= 0},
		{"collectAt", r.Flags&feed.Collected != 0 && r.CollectAt <= 0},
		{"lastViewAt", r.Views.Times > 0 && r.Views.Last <= 0},
		{"lastCompleteAt", r.Completes.Times > 0 && r.Completes.Last <= 0},
		{"lastShareAt", r.Shares.Times > 0 && r.Shares.Last <= 0},
		{"commentHour", r.Comments > 0 && r.CommentHour <= 0},
	} {
		if need.missing {
			return feed.Invalid(need.field, "is required")
		}
	}
	if r.Reaction == (feed.Reaction{}) {
		return feed.Invalid("liked", "the row says nothing about the post; a list of likes is imported with --kind likes")
	}
	return nil
}
