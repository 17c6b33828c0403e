package consumer

import (
	"context"
	"encoding/json/jsontext"
	"fmt"
	"slices"

	"github.com/twmb/franz-go/pkg/kgo"

	"twinfeed/feed"
	"twinfeed/services/intake/ingest"
	"twinfeed/services/operate/tuning"
)

// maxRecordBytes is the most that the API takes in one request.
const maxRecordBytes = 4 << 20

// isEvent tells an event from an operation. Both have a type "follow", and only the event names a post.
func isEvent(value []byte) (bool, error) {
	var kind string
	var namesPost bool
	err := ingest.Members("record", value, func(name []byte, value jsontext.Value) error {
		if string(name) == "type" {
			kind, _ = ingest.String(value, feed.MaxIDBytes) // Anything else is no known type.
		}
		namesPost = namesPost || string(name) == "postId"
		return nil
	})
	isKind := slices.ContainsFunc(feed.Kinds, func(k *feed.Kind) bool { return k.InBatch && k.Name == kind })
	return namesPost || !isKind && slices.Contains(feed.EventTypeNames, kind), err
}

func readEvent(record *kgo.Record, now feed.Time, declared tuning.Feeds) (feed.Event, error) {
	// An event without a time happened when it was sent, however long ago that is.
	sent := feed.TimeOf(record.Timestamp)
	e, err := ingest.Event(record.Value, now)
	if e.At == now && sent > 0 {
		e.At = min(now, sent)
	}
	switch scene := e.Detail.Scene; {
	case err != nil:
		return e, err
	case e.UserID == "":
		return e, feed.Invalid("userId", "is required")
	case scene != "" && !declared.Knows(scene):
		return e, ingest.ErrUnknownScene
	case e.ID == "":
		// The time tells apart the records of a topic that was made anew.
		e.ID = fmt.Sprintf("~%x", feed.Fingerprint(fmt.Sprintln(record.Topic, record.Partition, record.Offset, sent)))
	}
	return e, nil
}

// store makes the records durable, and gives each one's refusal or nil. The operations share one transaction, and the events another.
func (c *Consumer) store(ctx context.Context, records []*kgo.Record) ([]error, error) {
	declared, err := tuning.DeclaredFeeds(ctx, c.Store.Config)
	if err != nil {
		return nil, err
	}
	refusals := make([]error, len(records))
	var writes batch[feed.Write]
	var events batch[feed.Event]
	for i, record := range records {
		if record.Value == nil {
			// A tombstone is meant for the topic's compaction.
			continue
		}
		if len(record.Value) > maxRecordBytes {
			refusals[i] = feed.Invalid("record", "may be at most %d MiB long", maxRecordBytes>>20)
			continue
		}
		switch event, err := isEvent(record.Value); {
		case err != nil:
			refusals[i] = err
		case event:
			e, err := readEvent(record, c.Clock(), declared)
			refusals[i] = events.add(i, e, err)
		default:
			w, err := ingest.Operation(record.Value)
			w.HappensNow = true
			refusals[i] = writes.add(i, w, err)
		}
	}
	if err := writes.commit(ctx, c.Store.Facts.WriteInBulk, refusals); err != nil {
		return nil, err
	}
	// A user may have been suspended since they acted.
	return refusals, events.commit(ctx, c.Store.Events.RecordHistory, refusals)
}

// batch holds the valid items of one sort, with the places of their records.
type batch[T any] struct {
	items  []T
	places []int
}

func (b *batch[T]) add(place int, item T, refusal error) error {
	if refusal == nil {
		b.items, b.places = append(b.items, item), append(b.places, place)
	}
	return refusal
}

func (b *batch[T]) commit(ctx context.Context, store func(context.Context, []T) ([]error, error), refusals []error) error {
	if len(b.items) == 0 {
		return nil
	}
	refused, err := store(ctx, b.items)
	for i := range refused {
		refusals[b.places[i]] = refused[i]
	}
	return err
}
