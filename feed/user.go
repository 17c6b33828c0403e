package feed

import (
	"encoding/json/jsontext"
	"slices"
)

// The most that one user may have at a time.
const (
	MaxMutedWords   = 1000
	MaxMutedPeople  = 10_000
	MaxFollowedTags = 200
	MaxLists        = 100
	MaxListMembers  = 1000
)

// User is a user's record, decoded.
type User struct {
	// Every page reads the flags, which come first to share a cache line with what is around them.
	Private       bool           `json:"private"`
	Suspended     bool           `json:"suspended"`
	Recommendable bool           `json:"recommendable"`
	Name          string         `json:"name"`
	AvatarURL     string         `json:"avatarUrl"`
	Data          jsontext.Value `json:"data"`
}

// PersonCounts are a user's public totals.
type PersonCounts struct {
	Followers, Following, Posts int64
}

// UserList is the record of a KindList, decoded.
type UserList struct {
	Public      bool     `json:"public"`
	Members     []string `json:"members"`
	Tags        []string `json:"tags"`
	Communities []string `json:"communities"`
}

// Settings are what a viewer chose.
type Settings struct {
	Interests     []string `json:"interests"`
	Languages     []string `json:"languages"`
	Region        string   `json:"region"`
	ShowSensitive bool     `json:"showSensitive"`
}

// Fold makes the labels ready for comparison, and drops the languages that name none.
func (s *Settings) Fold() {
	for i, interest := range s.Interests {
		s.Interests[i] = Label(interest)
	}
	for i, language := range s.Languages {
		s.Languages[i] = LanguageLabel(language)
	}
	s.Languages = slices.DeleteFunc(s.Languages, func(label string) bool { return label == "" })
	s.Region = Label(s.Region)
}

// Follow holds the options of one follow.
type Follow struct {
	Reposts bool `json:"reposts"`
	Replies bool `json:"replies"`
	// MaxPerDay is zero when there is no limit.
	MaxPerDay int `json:"maxPerDay"`
}

// DefaultFollow is a follow with no option set.
var DefaultFollow = Follow{Reposts: true, Replies: true}

// Mute says when and where a person or a word is muted.
type Mute struct {
	Until  *Time   `json:"until"`
	Scenes []Scene `json:"scenes"`
}

// Holds reports whether the mute applies now, in the scene. With no scenes named it applies in all.
func (m Mute) Holds(scene Scene, now Time) bool {
	return !m.Ended(now) && (len(m.Scenes) == 0 || slices.Contains(m.Scenes, scene))
}

// Ended reports whether its time is up.
func (m Mute) Ended(now Time) bool { return m.Until != nil && *m.Until <= now }

// Featured is an operator's slot for a post.
type Featured struct {
	PostID   string `json:"postId"`
	Scene    Scene  `json:"scene"`
	Position int    `json:"position"`
	From     *Time  `json:"from,omitzero"`
	Until    *Time  `json:"until,omitzero"`
}

// Holds reports whether the slot applies now, in the scene.
func (f Featured) Holds(scene Scene, now Time) bool {
	return f.Scene == scene && (f.From == nil || *f.From <= now) && (f.Until == nil || now < *f.Until)
}
