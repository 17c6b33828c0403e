// Package tuning holds the settings that operators change while the server runs, and gives each viewer theirs.
package tuning

import (
	"cmp"

	"twinfeed/feed"
	"twinfeed/services/ranking"
)

// Config is every weight, quota, interval and budget. It is shared between requests: never change one in place.
//
// The tags are the one table behind validation and docs/config.md. A setting with scope "deployment" acts on work
// that all viewers share, so an experiment cannot vary it.
type Config struct {
	Paging    Paging         `json:"paging" doc:"Applies to every scene."`
	Following Following      `json:"following" doc:"The Following scene."`
	ForYou    ForYou         `json:"forYou" doc:"When For You pools are built."`
	Hot       Hot            `json:"hot" doc:"The Hot scene."`
	Events    Events         `json:"events" doc:"What is kept and counted." scope:"deployment"`
	People    People         `json:"people" doc:"Who may list people." scope:"deployment"`
	Guests    Guests         `json:"guests" doc:"Callers without a token." scope:"deployment"`
	Feeds     Feeds          `json:"feeds" doc:"Further feeds, by name. Each has a scene, and may have a filter and a patch of this config." scope:"deployment"`
	Ranking   ranking.Config `json:"ranking" doc:"What For You pools hold."`
}

// Paging applies to every scene.
type Paging struct {
	ScanBudget int `json:"scanBudget" min:"100" max:"100000" doc:"Most candidates examined for one page. When they run out, the page is HIGH_FILTER_RATE."`
}

// Following tunes the Following scene.
type Following struct {
	FreshSeconds  int `json:"freshSeconds" min:"0" max:"3600" doc:"A first page serves a snapshot younger than this, even if there are new posts."`
	CatchUpWindow int `json:"catchUpWindow" min:"1" max:"20000" doc:"Entries since the marker that order=top ranks together."`
}

// ForYou tunes when pools are built. Ranking tunes what is in them.
type ForYou struct {
	PoolSize             int  `json:"poolSize" min:"10" max:"2000" doc:"Posts in a pool."`
	LowWatermark         int  `json:"lowWatermark" min:"0" max:"1999" doc:"The next pool is queued when this few posts are left. Below poolSize."`
	MaxAgeSeconds        int  `json:"maxAgeSeconds" min:"1" max:"604800" doc:"Reading a pool older than this queues a rebuild."`
	DebounceSeconds      int  `json:"debounceSeconds" min:"0" max:"3600" doc:"Least time between two queued rebuilds for a viewer."`
	RerankAfter          int  `json:"rerankAfter" min:"1" max:"2000" doc:"A scroll is ranked again after this many posts, if the viewer has viewed, finished or swiped any. Other feedback counts at once."`
	ServedIsSeen         bool `json:"servedIsSeen" doc:"Count a post as seen once it is served, as a swipe-style player needs."`
	TrainIntervalSeconds int  `json:"trainIntervalSeconds" min:"60" max:"2592000" scope:"deployment" doc:"Time between two trainings of the ranking weights."`
}

// Hot tunes the Hot scene.
type Hot struct {
	View            float64 `json:"view" min:"0" max:"1000000" doc:"Weight of a view."`
	Like            float64 `json:"like" min:"0" max:"1000000" doc:"Weight of a like."`
	Comment         float64 `json:"comment" min:"0" max:"1000000" doc:"Weight of a comment."`
	Collect         float64 `json:"collect" min:"0" max:"1000000" doc:"Weight of a collect."`
	Complete        float64 `json:"complete" min:"0" max:"1000000" doc:"Weight of a finished play."`
	DecayBase       float64 `json:"decayBase" min:"0.01" max:"10000" doc:"Hours added to a post's age before the decay."`
	DecayExponent   float64 `json:"decayExponent" min:"0" max:"6" doc:"The weighted counts are divided by (age in hours + decayBase) to this power."`
	WindowHours     float64 `json:"windowHours" min:"0.1" max:"87600" doc:"Posts up to this age are scored. Older ones follow, newest first."`
	IntervalSeconds int     `json:"intervalSeconds" min:"5" max:"86400" scope:"deployment" doc:"Time between two computations of the list."`
	Size            int     `json:"size" min:"10" max:"20000" doc:"Most scored posts in a list."`
	InterestBoost   float64 `json:"interestBoost" min:"0" max:"100" doc:"How much the viewer's interests raise a post. At 0 everyone gets the same order."`
}

// Formula is the part that scores a post.
func (h Hot) Formula() feed.HotFormula {
	return feed.HotFormula{
		Weights:   feed.HotTerms{View: h.View, Like: h.Like, Comment: h.Comment, Collect: h.Collect, Complete: h.Complete},
		DecayBase: h.DecayBase, DecayExponent: h.DecayExponent, WindowHours: h.WindowHours,
	}
}

// Events tunes what is kept and counted.
type Events struct {
	RetentionDays            int `json:"retentionDays" min:"31" max:"36500" doc:"Days that events are kept after they arrive. Lowering it deletes older ones for good; counts stay."`
	LikesPerAddressPerMinute int `json:"likesPerAddressPerMinute" min:"1" max:"1000000" doc:"Viewers' likes from one address beyond this rate do not count in ranking."`
}

// People opens lists of people. A private account's open only to its followers.
type People struct {
	ShowFollows bool `json:"showFollows" doc:"Let viewers list other people's followers and follows."`
	ShowLikers  bool `json:"showLikers" doc:"Let viewers list who liked and reposted other people's posts."`
}

// Guests says what callers without a token get.
type Guests struct {
	HiddenLabels []string `json:"hiddenLabels" doc:"Guests never get a post with one of these labels."`
}

// Default returns a new config with the defaults.
func Default() *Config {
	hot := feed.DefaultHotFormula
	weights := feed.DefaultHotWeights
	return &Config{
		Paging:    Paging{ScanBudget: 2000},
		Following: Following{FreshSeconds: 30, CatchUpWindow: 5000},
		ForYou:    ForYou{PoolSize: 150, LowWatermark: 40, MaxAgeSeconds: 900, DebounceSeconds: 5, RerankAfter: 40, TrainIntervalSeconds: 21600},
		Hot: Hot{
			View: weights.View, Like: weights.Like, Comment: weights.Comment, Collect: weights.Collect, Complete: weights.Complete,
			DecayBase: hot.DecayBase, DecayExponent: hot.DecayExponent, WindowHours: hot.WindowHours, IntervalSeconds: 600, Size: 5000,
		},
		Events:  Events{RetentionDays: 400, LikesPerAddressPerMinute: 120},
		Ranking: ranking.DefaultConfig(),
	}
}

// Validate names the first setting that is out of range or does not fit another.
func (c *Config) Validate() error {
	for _, setting := range c.Settings() {
		if err := setting.check(); err != nil {
			return err
		}
	}
	if c.ForYou.LowWatermark >= c.ForYou.PoolSize {
		return feed.Invalid("forYou.lowWatermark", "%d must be below forYou.poolSize, %d, or every page would queue a rebuild",
			c.ForYou.LowWatermark, c.ForYou.PoolSize)
	}
	return cmp.Or(c.Ranking.Validate(), c.validateFeeds())
}
