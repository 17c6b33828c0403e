package exporter

import (
	"context"
	"encoding/json/v2"
	"strconv"
	"strings"

	"twinfeed/control/config"
	"twinfeed/control/events"
	"twinfeed/control/facts"
	"twinfeed/control/pg"
	"twinfeed/feed"
	"twinfeed/services/intake/ingest"
)

// FieldVersionsMember holds a record's feed.Record.FieldVersions.
const FieldVersionsMember = "fieldVersions"

type emitter func(line []byte) error

type source struct {
	kind string
	rows func(context.Context, pg.Snapshot, emitter) error
}

// sources lists the files of an export.
func sources() []source {
	all := []source{{"config", listed(config.ExportVersions)}, {"experiments", listed(config.ExportExperiments)}}
	for _, kind := range feed.Kinds {
		all = append(all, source{kind.Plural, factRows(kind)})
	}
	return append(all, source{"reactions", reactions}, source{"events", eventRows})
}

// object builds one line.
type object []byte

func (o *object) add(name string, value []byte) {
	*o = append(append(append(append(*o, `,"`...), name...), `":`...), value...)
}

func (o *object) flag(name string, on bool) {
	if on {
		o.add(name, []byte("true"))
	}
}

func (o *object) emit(emit emitter) error {
	line := append(*o, '}')
	line[0], *o = '{', line[:0]
	return emit(line)
}

func (e emitter) marshal(row any) error {
	line, err := json.Marshal(row)
	if err != nil {
		return err
	}
	return e(line)
}

func listed[T any](list func(context.Context, pg.Snapshot) ([]T, error)) func(context.Context, pg.Snapshot, emitter) error {
	return func(ctx context.Context, snapshot pg.Snapshot, emit emitter) error {
		rows, err := list(ctx, snapshot)
		for i := 0; err == nil && i < len(rows); i++ {
			err = emit.marshal(&rows[i])
		}
		return err
	}
}

func factRows(kind *feed.Kind) func(context.Context, pg.Snapshot, emitter) error {
	return func(ctx context.Context, snapshot pg.Snapshot, emit emitter) error {
		var o object
		return facts.Export(ctx, snapshot, kind, func(fact *facts.Fact) error {
			for i, key := range kind.Keys {
				o.add(key.Name, ingest.Quote(fact.IDs[i]))
			}
			if fact.Version != nil {
				o.add("version", strconv.AppendInt(nil, *fact.Version, 10))
			}
			if fact.FieldVersions != nil {
				o.add(FieldVersionsMember, fact.FieldVersions)
			}
			o.flag("delete", fact.Deleted)
			if members := fact.Fields[1 : len(fact.Fields)-1]; len(members) > 0 {
				o = append(append(o, ','), members...)
			}
			return o.emit(emit)
		})
	}
}

// ReactionMember is one member of a row in reactions.jsonl: a flag, a time or a count. It is left out when zero.
type ReactionMember struct {
	Name  string
	Flag  feed.ReactionFlags
	Time  func(*feed.Reaction) *feed.Time
	Count func(*feed.Reaction) *int64
}

// ReactionMembers lists all that follow userId, postId and guest.
var ReactionMembers = []ReactionMember{
	{Name: "liked", Flag: feed.Liked},
	{Name: "likeThrottled", Flag: feed.LikeThrottled},
	{Name: "likeAt", Time: func(r *feed.Reaction) *feed.Time { return &r.LikeAt }},
	{Name: "collected", Flag: feed.Collected},
	{Name: "collectAt", Time: func(r *feed.Reaction) *feed.Time { return &r.CollectAt }},
	{Name: "engaged", Flag: feed.Engaged},
	{Name: "disliked", Flag: feed.Disliked},
	{Name: "reported", Flag: feed.Reported},
	{Name: "viewedAt", Time: func(r *feed.Reaction) *feed.Time { return &r.ViewedAt }},
	{Name: "views", Count: func(r *feed.Reaction) *int64 { return &r.Views.Times }},
	{Name: "firstViewAt", Time: func(r *feed.Reaction) *feed.Time { return &r.Views.First }},
	{Name: "lastViewAt", Time: func(r *feed.Reaction) *feed.Time { return &r.Views.Last }},
	{Name: "completes", Count: func(r *feed.Reaction) *int64 { return &r.Completes.Times }},
	{Name: "firstCompleteAt", Time: func(r *feed.Reaction) *feed.Time { return &r.Completes.First }},
	{Name: "lastCompleteAt", Time: func(r *feed.Reaction) *feed.Time { return &r.Completes.Last }},
	{Name: "shares", Count: func(r *feed.Reaction) *int64 { return &r.Shares.Times }},
	{Name: "firstShareAt", Time: func(r *feed.Reaction) *feed.Time { return &r.Shares.First }},
	{Name: "lastShareAt", Time: func(r *feed.Reaction) *feed.Time { return &r.Shares.Last }},
	{Name: "comments", Count: func(r *feed.Reaction) *int64 { return &r.Comments }},
	{Name: "rankedComments", Count: func(r *feed.Reaction) *int64 { return &r.RankedComments }},
	{Name: "commentHour", Time: func(r *feed.Reaction) *feed.Time { return &r.CommentHour }},
	{Name: "commentsInHour", Count: func(r *feed.Reaction) *int64 { return &r.CommentsInHour }},
}

func reactions(ctx context.Context, snapshot pg.Snapshot, emit emitter) error {
	var o object
	return events.ExportReactions(ctx, snapshot, func(r *events.UserReaction) error {
		user, guest := strings.CutPrefix(r.UserID, feed.GuestPrefix)
		o.add("userId", ingest.Quote(user))
		o.add("postId", ingest.Quote(r.PostID))
		o.flag("guest", guest)
		for _, m := range ReactionMembers {
			switch {
			case m.Time != nil && *m.Time(&r.Reaction) != 0:
				o.add(m.Name, ingest.Quote(m.Time(&r.Reaction).String()))
			case m.Count != nil && *m.Count(&r.Reaction) != 0:
				o.add(m.Name, strconv.AppendInt(nil, *m.Count(&r.Reaction), 10))
			default:
				o.flag(m.Name, r.Flags&m.Flag != 0)
			}
		}
		return o.emit(emit)
	})
}

// EventState is what the store knows about an event beyond what was reported.
// An event that carries it is not counted again, since the export's reactions hold its effect.
type EventState struct {
	Guest     bool `json:"guest,omitzero"`
	Throttled bool `json:"throttled,omitzero"`
}

type eventRow struct {
	UserID     string    `json:"userId"`
	PostID     string    `json:"postId"`
	Type       string    `json:"type"`
	At         feed.Time `json:"at"`
	ID         string    `json:"id,omitzero"`
	DurationMs int64     `json:"durationMs,omitzero"`
	Progress   float32   `json:"progress,omitzero"`
	feed.EventDetail
	State EventState `json:"twinfeedExport"`
}

func eventRows(ctx context.Context, snapshot pg.Snapshot, emit emitter) error {
	return events.ExportEvents(ctx, snapshot, func(e *feed.Event) error {
		user, guest := strings.CutPrefix(e.UserID, feed.GuestPrefix)
		return emit.marshal(&eventRow{user, e.PostID, e.Type.String(), e.At, e.ID, e.DurationMs, e.Progress, e.Detail, EventState{guest, e.Throttled}})
	})
}
