package mirror

import (
	"encoding/json/jsontext"
	"slices"

	"twinfeed/control/source"
	"twinfeed/feed"
	"twinfeed/services/intake/ingest"
)

// threadFields place a post in its thread, and say nothing of its content.
var threadFields = []string{"authorId", "replyTo", "repostOf", "audience", "communityId"}

// translation is the write that makes twinfeed equal to one row of the source.
type translation struct {
	feed.Write
	// named is false for a row whose keys are refused, which has no write.
	named bool
	// refusal is why the write closes the fact in place of storing the row.
	refusal error
}

// draft validates a row's keys as the API does, with those of its fields that keep accepts.
func draft(kind *feed.Kind, row []byte, remove bool, keep func(field string) bool) (feed.Write, error) {
	d := ingest.NewDraft(kind)
	err := ingest.Members("row", row, func(name []byte, value jsontext.Value) error {
		if kind.KeyIndex(string(name)) < 0 && !keep(string(name)) {
			return nil
		}
		return d.Set(name, value)
	})
	if err != nil {
		return feed.Write{}, err
	}
	return d.Finish(remove)
}

func only(fields ...string) func(string) bool {
	return func(field string) bool { return slices.Contains(fields, field) }
}

func everything(string) bool { return true }

// admitted is draft for a write that will be stored. What the store would refuse is found here, while there is time to close the fact first.
func admitted(kind *feed.Kind, row []byte, now feed.Time, keep func(string) bool) (feed.Write, error) {
	w, err := draft(kind, row, false, keep)
	if err == nil && kind.Check != nil {
		_, err = w.Apply(nil, now)
	}
	return w, err
}

func translate(kind *feed.Kind, row source.Row, now feed.Time) translation {
	refusal := row.Fault
	if row.Matches {
		w, err := admitted(kind, row.JSON, now, everything)
		if err == nil {
			return translation{Write: inForce(w), named: true}
		}
		refusal = err
	}
	removal, err := draft(kind, row.JSON, true, only())
	t := translation{Write: removal, named: err == nil, refusal: refusal}
	switch {
	case !t.named, row.Removed:
	case kind == feed.KindPost && !row.Absent:
		t.Write = withheldPost(removal.Key, row.JSON, now)
	case hides(kind) && refusal != nil:
		// A mute with a bad option still mutes.
		t.Write, err = draft(kind, row.JSON, false, only())
		t.named = err == nil
	default:
		t.Write = closed(removal.Key)
	}
	return t
}

// inForce completes the write of a row that matches.
func inForce(w feed.Write) feed.Write {
	if w.Kind.Outlives != nil {
		w.Fields = w.Fields.With(feed.WithheldField, nil)
	}
	// A follow without a time keeps the one that it was given when it arrived.
	if w.Fields[w.Kind.Dated] == nil {
		delete(w.Fields, w.Kind.Dated)
	}
	return w
}

// closed takes a fact out of force in a way that can be undone.
func closed(key feed.Key) feed.Write {
	if key.Kind.Outlives == nil {
		return feed.Write{Key: key, Delete: true}
	}
	return feed.Write{Key: key, Fields: feed.Fields{feed.WithheldField: jsontext.Value("true")}}
}

// withheldPost keeps as much of the post's place as is valid. One that is not even that stays unknown, which closes its replies too.
func withheldPost(key feed.Key, row []byte, now feed.Time) feed.Write {
	withheld := closed(key)
	for _, fields := range [][]string{slices.Concat(threadFields, []string{"publishedAt"}), threadFields} {
		if w, err := admitted(feed.KindPost, row, now, only(fields...)); err == nil {
			w.Fields[feed.WithheldField] = withheld.Fields[feed.WithheldField]
			return w
		}
	}
	return withheld
}
