package ranking

import (
	"maps"
	"math"
	"net/url"
	"slices"

	"twinfeed/feed"
)

// Config steers For You. It is the "ranking" member of the operator's config.
type Config struct {
	Preset      string             `json:"preset" doc:"Where weights come from: learned (the defaults until a training run beats them), or the fixed blends social and content."`
	Pinned      map[string]float64 `json:"pinned" doc:"Weights by feature name that replace those of the preset. Training leaves them alone." min:"-100" max:"100"`
	Recall      RecallConfig       `json:"recall" doc:"The sources of candidates."`
	External    ExternalConfig     `json:"external" doc:"An optional recommender of your own."`
	Actions     ActionWeights      `json:"actions" doc:"What each action adds to, or takes from, an interest profile."`
	Taste       TasteConfig        `json:"taste" doc:"How fast profiles change."`
	Exploration ExplorationConfig  `json:"exploration" doc:"The chance that new posts get."`
	Training    TrainingConfig     `json:"training" doc:"The periodic job that learns weights."`
}

// Budget limits one recall source.
type Budget struct {
	Quota      int `json:"quota" doc:"The most candidates that this source adds to a build. 0 turns it off." min:"0" max:"2000"`
	DeadlineMs int `json:"deadlineMs" doc:"After this long the source stops with what it has, and is named in degraded." min:"1" max:"1500"`
}

// RecallConfig has a budget for each source.
type RecallConfig struct {
	Following Budget `json:"following" doc:"Recent posts of followed authors."`
	Interests Budget `json:"interests" doc:"New and lasting posts on the viewer's tags, categories, terms and authors."`
	Related   Budget `json:"related" doc:"Posts on tags that occur beside the viewer's."`
	Peers     Budget `json:"peers" doc:"What similar users engaged with lately."`
	Similar   Budget `json:"similar" doc:"Posts of any age that share their audience with the viewer's."`
	Network   Budget `json:"network" doc:"Two hops away: what followed users engaged with, and whom they follow."`
	Community Budget `json:"community" doc:"Posts in the viewer's communities."`
	Local     Budget `json:"local" doc:"Posts from the viewer's region."`
	External  Budget `json:"external" doc:"The answer of the external recommender."`
	Trending  Budget `json:"trending" doc:"Posts of any age with the most engagement over hours, days and months."`
	Latest    Budget `json:"latest" doc:"The newest posts."`
	Fresh     Budget `json:"fresh" doc:"A sample of new posts that few have seen, little-seen authors first."`
	Outside   Budget `json:"outside" doc:"Popular posts outside the viewer's interests."`
}

// ExternalConfig names the external recommender.
type ExternalConfig struct {
	URL string `json:"url" doc:"Each build of a viewer's pool posts to this address and takes the post ids in the answer as candidates. Empty for none."`
}

// ActionWeights weigh what a viewer did with a post.
type ActionWeights struct {
	View       float64 `json:"view" doc:"A view or play." min:"0" max:"100"`
	Dwell      float64 `json:"dwell" doc:"A minute or more on the post, or all of it played; less counts in proportion." min:"0" max:"100"`
	Curiosity  float64 `json:"curiosity" doc:"Expanding the text, opening the comments or clicking the author." min:"0" max:"100"`
	Complete   float64 `json:"complete" doc:"Finishing." min:"0" max:"100"`
	Like       float64 `json:"like" doc:"A like." min:"0" max:"100"`
	Collect    float64 `json:"collect" doc:"A collect." min:"0" max:"100"`
	Comment    float64 `json:"comment" doc:"A comment or reply." min:"0" max:"100"`
	Share      float64 `json:"share" doc:"A share, repost or quote." min:"0" max:"100"`
	Follow     float64 `json:"follow" doc:"Following the author from the post." min:"0" max:"100"`
	ShowMore   float64 `json:"showMore" doc:"Asking for more." min:"0" max:"100"`
	QuickSwipe float64 `json:"quickSwipe" doc:"Counts against: swiping away within 3 seconds." min:"0" max:"100"`
	Dislike    float64 `json:"dislike" doc:"Counts against: a dislike." min:"0" max:"100"`
	Report     float64 `json:"report" doc:"Counts against: a report." min:"0" max:"100"`
	ShowLess   float64 `json:"showLess" doc:"Counts against: asking for less." min:"0" max:"100"`
}

// TasteConfig says how feedback shapes a pool, whatever the weights are.
type TasteConfig struct {
	HalfLifeDays float64 `json:"halfLifeDays" doc:"The age at which an action counts half in a profile." min:"0.1" max:"3650"`
	ShowLessDays float64 `json:"showLessDays" doc:"How long showLess holds, at full strength." min:"0" max:"365"`
	StreakLikes  int     `json:"streakLikes" doc:"This many likes on one tag, among twice as many latest likes, make a streak." min:"1" max:"50"`
	StreakShare  float64 `json:"streakShare" doc:"The least share of a pool for a streak's tag, or for a newcomer's chosen interests." min:"0" max:"1"`
}

// ExplorationConfig bounds what is shown in order to learn.
type ExplorationConfig struct {
	Share       float64 `json:"share" doc:"The share of a pool's places kept for the fresh and outside sources." min:"0" max:"0.5"`
	MaxAgeHours float64 `json:"maxAgeHours" doc:"A post counts as new for this long." min:"0.1" max:"8760"`
	Impressions int     `json:"impressions" doc:"A new post stops being explored after this many impressions." min:"1" max:"1000000"`
}

// TrainingConfig steers the learning of weights.
type TrainingConfig struct {
	Enabled     bool    `json:"enabled" doc:"Whether to learn. Weights that are already live stay."`
	WindowDays  float64 `json:"windowDays" doc:"How far back the moments that are learned from lie. They go further if that holds under 20,000 actions." min:"0.01" max:"3650"`
	HorizonDays float64 `json:"horizonDays" doc:"How long after a moment an engagement counts as predicted. Short histories use less." min:"0.001" max:"90"`
	MinHeldOut  int     `json:"minHeldOut" doc:"The fewest held-out cases on which new weights may go live." min:"1" max:"1000"`
}

// DefaultConfig is the config of a new deployment.
func DefaultConfig() Config {
	quota := func(n int) Budget { return Budget{Quota: n, DeadlineMs: 500} }
	return Config{
		Preset: presetLearned,
		Pinned: map[string]float64{},
		Recall: RecallConfig{
			Following: quota(40), Interests: quota(80), Related: quota(12), Peers: quota(40), Similar: quota(40),
			Network: quota(20), Community: quota(30), Local: quota(20), External: Budget{Quota: 50, DeadlineMs: 200},
			Trending: quota(120), Latest: quota(50), Fresh: quota(10), Outside: quota(5),
		},
		Actions: ActionWeights{
			View: 1, Dwell: 2, Curiosity: 1, Complete: 3, Like: 5, Collect: 4, Comment: 4, Share: 4, Follow: 5, ShowMore: 10,
			QuickSwipe: 1, Dislike: 5, Report: 10, ShowLess: 15,
		},
		Taste:       TasteConfig{HalfLifeDays: 30, ShowLessDays: 14, StreakLikes: 8, StreakShare: 0.6},
		Exploration: ExplorationConfig{Share: 0.05, MaxAgeHours: 48, Impressions: 50},
		Training:    TrainingConfig{Enabled: true, WindowDays: 180, HorizonDays: 7, MinHeldOut: 30},
	}
}

const maxWeight = 100

// Validate checks what the ranges in the struct tags cannot express.
func (c Config) Validate() error {
	if _, fixed := presets[c.Preset]; !fixed && c.Preset != presetLearned {
		return feed.Invalid("ranking.preset", "%q is not one of learned, social and content", c.Preset)
	}
	for _, name := range slices.Sorted(maps.Keys(c.Pinned)) {
		if !slices.ContainsFunc(features[:], func(f feature) bool { return f.name == name }) {
			return feed.Invalid("ranking.pinned."+name, "is not a feature")
		}
		if !(math.Abs(c.Pinned[name]) <= maxWeight) {
			return feed.Invalid("ranking.pinned."+name, "must lie between -%[1]d and %[1]d", maxWeight)
		}
	}
	if c.Recall.Trending.Quota+c.Recall.Latest.Quota == 0 {
		return feed.Invalid("ranking.recall.latest.quota", "cannot be 0 while trending's is: a newcomer would get no candidates")
	}
	if c.Taste.StreakShare+c.Exploration.Share > 1 {
		return feed.Invalid("ranking.taste.streakShare", "and exploration.share add up to more than 1")
	}
	if c.External.URL != "" {
		address, err := url.Parse(c.External.URL)
		if err != nil || address.Host == "" || address.Scheme != "http" && address.Scheme != "https" {
			return feed.Invalid("ranking.external.url", "must be an http or https address")
		}
	}
	return nil
}
