package feed

// Marker is where a viewer stopped reading Following.
type Marker struct {
	ItemID  string `json:"itemId"`
	EntryID string `json:"entryId"`
	At      Time   `json:"at"`
	// Unread, if set, is where catching up ends in place of the marker. It then leaves out what the viewer has seen.
	Unread *MarkerPlace `json:"unread,omitzero"`
}

// MarkerPlace is a place in Following. The zero value is its end.
type MarkerPlace struct {
	EntryID string `json:"entryId,omitzero"`
	At      Time   `json:"at,omitzero"`
}

// Position is the place in the order of the feed.
func (p MarkerPlace) Position() Position {
	if p.EntryID == "" {
		return Bottom
	}
	return Position{At: p.At, ID: p.EntryID}
}

// Place is where the viewer stopped, or the end if there is no marker.
func (m *Marker) Place() MarkerPlace {
	if m == nil {
		return MarkerPlace{}
	}
	return MarkerPlace{m.EntryID, m.At}
}

// UnreadAbove is the place above which posts count as unread.
func (m *Marker) UnreadAbove() MarkerPlace {
	if m != nil && m.Unread != nil {
		return *m.Unread
	}
	return m.Place()
}

var markerFields = []Field{textField("itemId", 2*MaxIDBytes), idField("entryId"), timeField("at"), objectField("unread", idField("entryId"), timeField("at"))}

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
