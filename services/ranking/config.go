package ranking

import (
	"maps"
	"net/url"
	"slices"

	"twinfeed/feed"
	"twinfeed/services/ranking/model"
	"twinfeed/services/ranking/recall"
	"twinfeed/services/ranking/score"
)

// PresetLearned is the preset under which trained weights apply.
const PresetLearned = "learned"

// Config steers For You. It is the "ranking" member of the operator's config.
type Config struct {
	Preset      string                   `json:"preset" doc:"Where weights come from: learned (the defaults until a training run beats them), or the fixed blends social and content."`
	Pinned      map[string]float64       `json:"pinned" doc:"Weights by feature name that replace those of the preset. Training leaves them alone." min:"-100" max:"100"`
	Recall      recall.Budgets           `json:"recall" doc:"The sources of candidates."`
	External    recall.ExternalConfig    `json:"external" doc:"An optional recommender of your own."`
	Actions     model.ActionWeights      `json:"actions" doc:"What each action adds to, or takes from, an interest profile."`
	Taste       model.TasteConfig        `json:"taste" doc:"How fast profiles change."`
	Exploration recall.ExplorationConfig `json:"exploration" doc:"The chance that new posts get."`
	Goals       Goals                    `json:"goals" doc:"What a shown post is worth when the viewer does these. Training on impressions aims at their sum."`
	Training    TrainingConfig           `json:"training" doc:"The periodic job that learns weights."`
}

// Goals say what training on impressions aims at.
type Goals struct {
	View     float64 `json:"view" doc:"Any engagement, a bare view or play included. Swiping away is none." min:"0" max:"100"`
	Watch    float64 `json:"watch" doc:"A minute or more on the post. Less counts on a log scale: 7 seconds are half." min:"0" max:"100"`
	Complete float64 `json:"complete" doc:"Finishing." min:"0" max:"100"`
	Like     float64 `json:"like" doc:"A like, or asking for more." min:"0" max:"100"`
	Collect  float64 `json:"collect" doc:"A collect." min:"0" max:"100"`
	Comment  float64 `json:"comment" doc:"A comment or reply." min:"0" max:"100"`
	Share    float64 `json:"share" doc:"A share, repost or quote." min:"0" max:"100"`
	Follow   float64 `json:"follow" doc:"Following the author from the post." min:"0" max:"100"`
	Negative float64 `json:"negative" doc:"Counts against: a dislike, a report or asking for less." min:"0" max:"100"`
}

// Worth sums the goals that a viewer met on a post. watched runs from 0 to 1.
func (g *Goals) Worth(did model.Actions, watched float32) (worth float64) {
	if did&model.Negative != 0 {
		return -g.Negative
	}
	for _, goal := range [...]struct {
		actions model.Actions
		worth   float64
	}{
		{model.Hit, g.View}, {model.Positive, g.Watch * float64(watched)}, {model.Completed, g.Complete}, {model.Liked | model.WantedMore, g.Like},
		{model.Collected, g.Collect}, {model.Commented, g.Comment}, {model.Shared, g.Share}, {model.Followed, g.Follow},
	} {
		if did&goal.actions != 0 {
			worth += goal.worth
		}
	}
	return worth
}

// TrainingConfig steers the learning of weights.
type TrainingConfig struct {
	Enabled     bool    `json:"enabled" doc:"Whether to learn. Weights that are already live stay."`
	WindowDays  float64 `json:"windowDays" doc:"How far back the cutoffs that are learned from lie. They go further if that holds under 20,000 actions." min:"0.01" max:"3650"`
	HorizonDays float64 `json:"horizonDays" doc:"How long after a cutoff an engagement counts as predicted. Short histories use less, and quiet ones more." min:"0.001" max:"90"`
	ReachShare  float64 `json:"reachShare" doc:"With impressions, how much of the score for what viewers meet next is added to that for the goals." min:"0" max:"10"`
	MinHeldOut  int     `json:"minHeldOut" doc:"The fewest held-out cases on which new weights may go live." min:"1" max:"1000"`
}

// DefaultConfig is the config of a new deployment.
func DefaultConfig() Config {
	return Config{
		Preset: PresetLearned,
		Pinned: map[string]float64{},
		Recall: pipeline.sources.DefaultBudgets(),
		Actions: model.ActionWeights{
			View: 1, Dwell: 2, Curiosity: 1, Complete: 3, Like: 5, Collect: 4, Comment: 4, Share: 4, Follow: 5, ShowMore: 10,
			QuickSwipe: 1, Dislike: 5, Report: 10, ShowLess: 15,
		},
		Taste:       model.TasteConfig{HalfLifeDays: 30, ShowLessDays: 14, StreakLikes: 8, StreakShare: 0.6, SessionLikes: 3, SessionShare: 0.5},
		Exploration: recall.ExplorationConfig{Share: 0.05, MaxAgeHours: 48, Impressions: 50},
		Goals:       Goals{View: 1, Watch: 0.5, Complete: 0.25, Like: 1, Collect: 1, Comment: 1, Share: 1, Follow: 1, Negative: 2},
		Training:    TrainingConfig{Enabled: true, WindowDays: 180, HorizonDays: 0.5, ReachShare: 0.5, MinHeldOut: 30},
	}
}

// Weights gives each feature its weight under this config.
func (c *Config) Weights(learned score.Learned) score.Weights {
	return pipeline.features.Weights(c.Pinned, score.Presets[c.Preset], learned)
}

// PoolWeights are those that order For You.
func (c *Config) PoolWeights(t score.Trained) score.Weights {
	return c.Weights(t.Blend(pipeline.features, c.Training.ReachShare))
}

// GivenWeights order posts that the caller has already chosen to show. Their reach then no longer matters.
func (c *Config) GivenWeights(t score.Trained) score.Weights {
	return c.Weights(t.Blend(pipeline.features, 0))
}

// Validate checks what the ranges in the struct tags cannot express.
func (c Config) Validate() error {
	if _, fixed := score.Presets[c.Preset]; !fixed && c.Preset != PresetLearned {
		return feed.Invalid("ranking.preset", "%q is not one of learned, social and content", c.Preset)
	}
	for _, name := range slices.Sorted(maps.Keys(c.Pinned)) {
		if !slices.ContainsFunc(pipeline.features, func(f *score.Feature) bool { return f.Name == name }) {
			return feed.Invalid("ranking.pinned."+name, "is not a feature")
		}
		if !score.ValidWeight(c.Pinned[name]) {
			return feed.Invalid("ranking.pinned."+name, "must lie between -%[1]d and %[1]d", score.MaxWeight)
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
