package ingest

import (
	"encoding/json/jsontext"
	"math"
	"slices"
	"strings"

	"twinfeed/feed"
)

// MaxEvents is the most that one request may report.
const MaxEvents = 100

const (
	completeProgress = 0.95
	maxVersionBytes  = 1024
	maxVariantBytes  = 200
)

var sceneNames = feed.Strings(feed.Scenes)

// EventFields lists the members of an event that are kept.
var EventFields = []feed.Field{
	{Name: "type", Choices: feed.EventTypeNames}, {Name: "postId", Shape: feed.IDShape}, {Name: "userId", Shape: feed.IDShape}, {Name: "id", Shape: feed.IDShape},
	{Name: "at", Shape: feed.TimeShape}, {Name: "durationMs", Shape: feed.NumberShape}, {Name: "progress", Shape: feed.NumberShape},
	{Name: "textExpanded", Shape: feed.BoolShape}, {Name: "commentViewed", Shape: feed.BoolShape}, {Name: "authorClicked", Shape: feed.BoolShape},
	{Name: "scene", Choices: sceneNames}, {Name: "feedVersion"}, {Name: "position", Shape: feed.NumberShape}, {Name: "device"}, {Name: "sessionId"},
}

// EventDraft is an event whose members are still being set. The zero value is ready.
type EventDraft struct {
	event        feed.Event
	typed, dated bool
}

// NewEventDraft starts an event whose type is known already.
func NewEventDraft(eventType feed.EventType) EventDraft {
	return EventDraft{event: feed.Event{Type: eventType}, typed: true}
}

// Set validates one member. It passes over those that it does not know, and nulls.
func (d *EventDraft) Set(name []byte, value jsontext.Value) (err error) {
	if value.Kind() == 'n' {
		return nil
	}
	e := &d.event
	var choice int
	var number float64
	switch string(name) {
	case "type":
		choice, err = Choose(value, feed.EventTypeNames)
		e.Type, d.typed = feed.EventType(choice), true
	case "postId":
		e.PostID, err = ID(value)
	case "userId":
		e.UserID, err = ID(value)
	case "id":
		e.ID, err = ID(value)
	case "at":
		e.At, err = Time(value)
		d.dated = true
	case "durationMs":
		number, err = Number(value, 0, 1e12)
		e.DurationMs = int64(number)
	case "progress":
		number, err = Number(value, 0, 1)
		e.Progress = float32(number)
	case "textExpanded":
		e.Detail.TextExpanded, err = Bool(value)
	case "commentViewed":
		e.Detail.CommentViewed, err = Bool(value)
	case "authorClicked":
		e.Detail.AuthorClicked, err = Bool(value)
	case "scene":
		e.Detail.Scene, err = scene(value)
	case "feedVersion":
		e.Detail.FeedVersion, err = String(value, maxVersionBytes)
	case "position":
		e.Detail.Position, err = Integer(value, 0, math.MaxInt32)
	case "device":
		e.Detail.Device, err = literal(value, feed.MaxIDBytes)
	case "sessionId":
		e.Detail.SessionID, err = literal(value, feed.MaxIDBytes)
	}
	if err != nil {
		return Blame(string(name), err)
	}
	return nil
}

// ErrUnknownScene refuses an event's scene.
var ErrUnknownScene = feed.Invalid("scene", "must be a declared feed, or one of %s", strings.Join(sceneNames, ", "))

// scene takes any name that a feed could have. Whether one has it is for the caller to check, who knows the config.
func scene(value jsontext.Value) (feed.Scene, error) {
	name, _ := String(value, feed.MaxIDBytes) // Anything else is no name.
	if scene := feed.Scene(name); slices.Contains(feed.Scenes, scene) || scene.WellFormed() {
		return scene, nil
	}
	return "", ErrUnknownScene
}

// Finish checks the event as a whole. Its user may still be empty.
func (d *EventDraft) Finish(now feed.Time) (feed.Event, error) {
	e := d.event
	switch {
	case !d.typed:
		return e, feed.Invalid("type", "is required")
	case e.PostID == "":
		return e, feed.Invalid("postId", "is required")
	case d.dated && e.At <= 0:
		return e, feed.Invalid("at", "must lie after 1970-01-01")
	case !d.dated || e.At > now:
		e.At = now
	}
	if e.Type == feed.SwipeAway && e.Progress >= completeProgress {
		e.Type = feed.Complete
	}
	if _, variant := feed.SplitVersion(e.Detail.FeedVersion); len(variant) <= maxVariantBytes && strings.Contains(variant, ":") {
		e.Variant = variant
	}
	return e, nil
}

// Event reads one event.
func Event(raw []byte, now feed.Time) (feed.Event, error) {
	var draft EventDraft
	if err := Members("event", raw, draft.Set); err != nil {
		return feed.Event{}, err
	}
	return draft.Finish(now)
}
