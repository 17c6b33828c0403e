package feed

// Marker is where a viewer stopped reading Following.
type Marker struct {
	ItemID  string `json:"itemId"`
	EntryID string `json:"entryId"`
	At      Time   `json:"at"`
}

var markerFields = []Field{textField("itemId", 2*MaxIDBytes), idField("entryId"), timeField("at")}

// KindMarker is the place in Following where a viewer stopped reading.
var KindMarker = &Kind{
	Name: "marker", Plural: "markers",
	Keys:   []KeyField{keyField("userId", AUser, "")},
	Fields: markerFields,
	Actor:  "userId",
	Writer: ByScene,
	Cached: NotCached,
}

// KindFeedMarker is the same for a feed that operators declared on Following.
var KindFeedMarker = &Kind{
	Name: "feedMarker", Plural: "feed-markers",
	Keys:   []KeyField{keyField("userId", AUser, ""), keyField("feed", NoReferent, "")},
	Fields: markerFields,
	Actor:  "userId",
	Writer: ByScene,
	Cached: NotCached,
}

// KindNotificationMarker is the time up to which a viewer has read their notifications.
var KindNotificationMarker = &Kind{
	Name: "notificationMarker", Plural: "notification-markers",
	Keys:   []KeyField{keyField("userId", AUser, "")},
	Fields: []Field{timeField("at")},
	Actor:  "userId",
	Writer: ByScene,
	Cached: OnItsOwn,
}
