package model

import "twinfeed/feed"

// signal is what one interaction adds to each attribute of its post.
type signal struct {
	liking, aversion, swipes float64
	showLess                 int32
	inStreak, inSession      bool
}

func (p *Profile) signalOf(req *ProfileRequest, in *Interaction) (s signal) {
	elapsed := req.Now - in.At()
	fade := Decay(elapsed, Days(req.Taste.HalfLifeDays))
	s.liking, s.aversion = req.Actions.weigh(in)
	// Old actions keep a little weight, so that someone who returns after a year still has a profile.
	s.liking *= max(fade, 0.1)
	switch {
	case in.Actions&WantedLess == 0:
		s.aversion *= fade
	case elapsed < Days(req.Taste.ShowLessDays):
		s.showLess = 1
	default:
		s.aversion = 0
	}
	if in.Actions&Negative == 0 {
		s.swipes = s.aversion
	}
	s.inStreak = in.Approves() && in.Actions&(Liked|WantedMore) != 0 && p.likes < 2*req.Taste.StreakLikes && fade >= 0.5
	if s.inStreak {
		p.likes++
	}
	s.inSession = in.Approves() && in.Actions&Deliberate != 0 && p.deliberate < 2*req.Taste.SessionLikes && elapsed < feed.Hour
	if s.inSession {
		p.deliberate++
	}
	return s
}

func (w *ActionWeights) weigh(in *Interaction) (liking, aversion float64) {
	// Both lists are in the order of the actions' bits.
	for bit, weight := range [...]float64{w.View, w.Curiosity, w.Complete, w.Like, w.Collect, w.Comment, w.Share, w.Follow, w.ShowMore} {
		liking += weight * float64(in.Actions>>bit&1)
	}
	for bit, weight := range [...]float64{w.QuickSwipe, w.Dislike, w.Report, w.ShowLess} {
		if in.Actions&(Swiped<<bit) != 0 {
			aversion += weight
		}
	}
	switch {
	case in.Actions&Deliberate != 0 && in.Actions&Negative == 0:
		// A deliberate action outweighs a quick swipe.
		aversion = 0
	case in.Actions&^Positive != 0:
		return 0, aversion
	}
	return liking + w.Dwell*float64(in.dwell)/fullDwell, aversion
}

// OnStreak reports whether the preference is for a label that has enough of the viewer's latest likes to be a streak.
func (p *Profile) OnStreak(pref *Preference) bool {
	return pref.Kind.IsLabel() && int(pref.Streak) >= p.taste.StreakLikes
}

// Streaks lists the labels that are on a streak, the most recent first.
func (p *Profile) Streaks() []Scored {
	const most = 3
	return p.Preferences.Best(most, func(pref *Preference) float64 {
		if !p.OnStreak(pref) {
			return 0
		}
		// An affinity is below 1, so it only breaks ties between spans, in favour of the rarer label.
		return 1 / (2 + float64(pref.streakSpan) - pref.Affinity)
	})
}

// InSession lists the labels that have enough of the viewer's last few deliberate actions, the rarest first.
func (p *Profile) InSession() []Scored {
	const most = 3
	return p.Preferences.Best(most, func(pref *Preference) float64 {
		if !pref.Kind.IsLabel() || int(pref.inSession) < p.taste.SessionLikes {
			return 0
		}
		return pref.Affinity
	})
}
