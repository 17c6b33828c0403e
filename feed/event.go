package feed

// EventType is what a viewer did. Postgres holds the numbers, so new ones go last.
type EventType int16

// The event types. Those up to SwipeAway are viewing events.
const (
	Impression EventType = iota
	Heartbeat
	View
	Play
	Complete
	SwipeAway
	Like
	Unlike
	Collect
	Uncollect
	Share
	FollowAuthor
	Report
	Dislike
	ShowMore
	ShowLess
	Comment
	Uncomment
)

// EventTypeNames spells each type, in the order of their numbers.
var EventTypeNames = []string{
	"impression", "heartbeat", "view", "play", "complete", "swipeAway", "like", "unlike", "collect", "uncollect",
	"share", "follow", "report", "dislike", "showMore", "showLess", "comment", "uncomment",
}

func (t EventType) String() string { return EventTypeNames[t] }

// Viewing reports whether the event only shows that the post was on screen.
func (t EventType) Viewing() bool { return t <= SwipeAway }

// GuestPrefix starts the user id under which a guest's events are kept. No real id holds a control character.
const GuestPrefix = "\x01"

// Event is one thing that a user did with a post.
type Event struct {
	ID         string
	UserID     string
	PostID     string
	Type       EventType
	At         Time
	DurationMs int64
	Progress   float32
	// Variant is "experiment:variant" when the page that held the post was part of an experiment.
	Variant string
	// Throttled events count in a post's public totals but not in ranking.
	Throttled bool
	// Tallied events come from an export, whose reactions already hold their effect.
	Tallied bool
	Detail  EventDetail
}

// EventDetail holds an event's rarer fields.
type EventDetail struct {
	TextExpanded  bool   `json:"textExpanded,omitzero"`
	CommentViewed bool   `json:"commentViewed,omitzero"`
	AuthorClicked bool   `json:"authorClicked,omitzero"`
	Scene         Scene  `json:"scene,omitzero"`
	FeedVersion   string `json:"feedVersion,omitzero"`
	Position      int64  `json:"position,omitzero"`
	Device        string `json:"device,omitzero"`
	SessionID     string `json:"sessionId,omitzero"`
}
