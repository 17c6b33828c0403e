package importer

import (
	"context"
	"crypto/sha256"
	"encoding/base64"
	"encoding/binary"
	"encoding/json/jsontext"
	"encoding/json/v2"
	"fmt"
	"math"
	"regexp"
	"slices"

	"twinfeed/control/events"
	"twinfeed/feed"
	"twinfeed/services/intake/exporter"
	"twinfeed/services/intake/ingest"
)

const (
	// undated stands for the present until an event has its id.
	undated = feed.Time(math.MaxInt64)
	// maxCountedRows bounds the memory for telling identical rows apart.
	maxCountedRows = 1 << 20
	// exportedMember holds an exporter.EventState.
	exportedMember = "twinfeedExport"
)

func eventKind() *kind {
	return &kind{
		name: "events", fields: newFields(append(slices.Clone(ingest.EventFields), feed.Field{Name: exportedMember, Shape: feed.JSONShape})...),
		required: []string{"userId", "postId", "type"},
		dated:    "at", aliases: eventAliases, passesOver: func(string) bool { return true },
		load: func(ctx context.Context, r *fileRun) error { return loadEvents(ctx, r, ingest.EventDraft{}) },
	}
}

var eventAliases = map[string]string{
	"id": "eventid", "userId": "user", "postId": "post itemid item", "type": "eventtype event action feedbacktype",
	"at": "timestamp time createdat occurredat eventtime date datetime ts",
}

// otherReaction matches the folded names of columns that may turn a like into something else.
var otherReaction = regexp.MustCompile("^(is)?(un)?(liked?|collect(ed)?|saved)$|(type|kind|action|event|vote)$")

// toggleKind is a table of likes or collects, each row of which is one event.
func toggleKind(name string, eventType feed.EventType) *kind {
	return &kind{
		name: name, required: []string{"userId", "postId"}, dated: "at",
		fields: newFields(feed.Field{Name: "userId", Shape: feed.IDShape}, feed.Field{Name: "postId", Shape: feed.IDShape}, feed.Field{Name: "at", Shape: feed.TimeShape}),
		aliases: map[string]string{
			"userId": eventAliases["userId"] + " accountid", "postId": eventAliases["postId"] + " statusid", "at": eventAliases["at"] + " likedat savedat",
		},
		passesOver: func(column string) bool { return !mayRestrict(column) && !otherReaction.MatchString(fold(column)) },
		load: func(ctx context.Context, r *fileRun) error {
			return loadEvents(ctx, r, ingest.NewEventDraft(eventType))
		},
	}
}

// loadEvents starts each row's event from blank.
func loadEvents(ctx context.Context, r *fileRun, blank ingest.EventDraft) error {
	ids := eventIDs{occurrences: map[uint64]uint32{}}
	declared, err := r.declaredFeeds(ctx)
	if err != nil {
		return err
	}
	return load(ctx, r, loader[feed.Event]{
		build: func(row *row) (feed.Event, error) {
			e, err := r.buildEvent(blank, row)
			// An export may name a feed that is gone.
			if scene := e.Detail.Scene; err == nil && scene != "" && !e.Tallied && !declared.Knows(scene) {
				err = ingest.ErrUnknownScene
			}
			if err == nil && e.ID == "" {
				e.ID = ids.next(e, r.shift)
			}
			e.At = min(e.At, r.Clock())
			return e, err
		},
		owner: func(e *feed.Event) string { return e.UserID },
		store: checkingPosts(r.run, (*events.Store).RecordHistory, func(e *feed.Event) string { return e.PostID }),
	})
}

func (r *fileRun) buildEvent(draft ingest.EventDraft, row *row) (feed.Event, error) {
	var exported *exporter.EventState
	err := r.eachValue(row, func(name []byte, value jsontext.Value) error {
		if string(name) == exportedMember {
			return json.Unmarshal(value, &exported, json.RejectUnknownMembers(true))
		}
		return draft.Set(name, value)
	})
	if err != nil {
		return feed.Event{}, err
	}
	e, err := draft.Finish(undated)
	if err == nil && e.UserID == "" {
		err = feed.Invalid("userId", "is required")
	}
	if exported != nil {
		e.UserID, e.Throttled, e.Tallied = storedUser(e.UserID, exported.Guest), exported.Throttled, true
	}
	return e, err
}

// eventIDs names events by their content, so that the store knows them when they come again.
type eventIDs struct {
	occurrences map[uint64]uint32
	rows        uint64
	content     []byte
}

// next numbers identical rows, which are separate events. Once its memory is full it uses the row's number instead:
// that too is the same whenever this file is read, but not in another file that overlaps it.
func (ids *eventIDs) next(e feed.Event, shift feed.Time) string {
	if e.At != undated {
		e.At -= shift
	}
	ids.rows++
	b := append(append(append(append(ids.content[:0], e.UserID...), 0), e.PostID...), 0)
	for _, number := range [...]uint64{uint64(e.Type), uint64(e.At), uint64(e.DurationMs), uint64(math.Float32bits(e.Progress))} {
		b = binary.BigEndian.AppendUint64(b, number)
	}
	if d := e.Detail; d != (feed.EventDetail{}) {
		b = fmt.Appendf(b, "%t %t %t %q %q %d %q %q", d.TextExpanded, d.CommentViewed, d.AuthorClicked, d.Scene, d.FeedVersion, d.Position, d.Device, d.SessionID)
	}
	ids.content = b
	sum := sha256.Sum256(b)
	key, ordinal := binary.BigEndian.Uint64(sum[:]), ids.rows
	if earlier, counted := ids.occurrences[key]; counted || len(ids.occurrences) < maxCountedRows {
		ids.occurrences[key], ordinal = earlier+1, uint64(earlier)
	}
	return "~" + base64.RawURLEncoding.EncodeToString(binary.AppendUvarint(sum[:11], ordinal))
}
