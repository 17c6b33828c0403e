package feed

import "regexp"

// Scene is a list that a viewer reads.
type Scene string

// The scenes.
const (
	Following Scene = "following"
	ForYou    Scene = "for-you"
	Hot       Scene = "hot"
	Latest    Scene = "latest"
	ListFeed  Scene = "list"

	History  Scene = "history"
	Likes    Scene = "likes"
	Collects Scene = "collects"
	Cards    Scene = "cards"

	RepliesTo Scene = "replies"
	Thread    Scene = "thread"
	Quotes    Scene = "quotes"

	Person        Scene = "person"
	FollowersOf   Scene = "followers"
	FollowedBy    Scene = "followed"
	Likers        Scene = "likers"
	Reposters     Scene = "reposters"
	Notifications Scene = "notifications"

	Rank            Scene = "rank"
	Similar         Scene = "similar"
	SuggestedPeople Scene = "suggested-people"
	TrendingTags    Scene = "trending-tags"
)

// Scenes lists them all. Events may name these, and the feeds that operators declare.
var Scenes = []Scene{
	Following, ForYou, Hot, Latest, ListFeed, History, Likes, Collects, Cards, RepliesTo, Thread, Quotes,
	Person, FollowersOf, FollowedBy, Likers, Reposters, Notifications, Rank, Similar, SuggestedPeople, TrendingTags,
}

var sceneName = regexp.MustCompile(`^[a-z0-9][a-z0-9_-]{0,39}$`)

// WellFormed reports whether a scene or a declared feed could have this name.
func (s Scene) WellFormed() bool { return sceneName.MatchString(string(s)) }

// DefaultScene is the one that an operator's request means if it names none.
const DefaultScene = ForYou

// Feeds are the scenes that mutes may name, and that feeds may be declared on.
var Feeds = []Scene{Following, ForYou, Hot, Latest}

// Reason says why a post is on a page.
type Reason uint8

// The reasons. Stored versions hold their numbers, so new ones go last.
const (
	ReasonFollowing Reason = iota
	ReasonInterest
	ReasonSimilar
	ReasonNetwork
	ReasonCommunity
	ReasonTrend
	ReasonExploration
	ReasonLatest
	ReasonFeatured
	ReasonExternal
	ReasonLocal
	ReasonHistory
	ReasonTag
	ReasonCount
)

var reasonNames = [ReasonCount]string{
	"FOLLOWING", "INTEREST", "SIMILAR", "NETWORK", "COMMUNITY", "TREND",
	"EXPLORATION", "LATEST", "FEATURED", "EXTERNAL", "LOCAL", "HISTORY", "TAG",
}

func (r Reason) String() string { return reasonNames[r] }

// MarshalText writes the reason's name.
func (r Reason) MarshalText() ([]byte, error) { return []byte(r.String()), nil }

// Reasons is a set of reasons.
type Reasons uint16

// With adds a reason.
func (s Reasons) With(r Reason) Reasons { return s | 1<<r }

// Has reports whether the set holds the reason.
func (s Reasons) Has(r Reason) bool { return s&(1<<r) != 0 }

// Condition tells an app what kind of page it got.
type Condition string

// The conditions.
const (
	OK             Condition = "OK"
	ColdStart      Condition = "COLD_START"
	Fallback       Condition = "FALLBACK"
	HighFilterRate Condition = "HIGH_FILTER_RATE"
	NoFollows      Condition = "NO_FOLLOWS"
	NoPosts        Condition = "NO_POSTS"
	AllSeen        Condition = "ALL_SEEN"
)
