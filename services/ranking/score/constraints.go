package score

import (
	"cmp"
	"math"
	"slices"

	"twinfeed/services/ranking/model"
)

// The placements, as explain shows them.
const (
	PlacedByStreak  = "STREAK"
	PlacedBySession = "SESSION"
	PlacedByChoice  = "CHOSEN_INTEREST"
	PlacedToExplore = "EXPLORATION"
)

// The head starts of floors. The second only makes up for rounding.
const leading, trailing = 0.99, 1e-9

// ExplorationFloor keeps places for the posts that were drawn for exploration, unless they are unwelcome.
// They come in the order of their draws: by score, the same posts would always win.
func ExplorationFloor(s *Scorer) []Floor {
	wasDrawn := func(c *Candidate) bool { return c.DrawOrder > 0 }
	var queue []*Candidate
	for _, c := range s.byScore {
		if wasDrawn(c) && !c.unwelcome {
			queue = append(queue, c)
		}
	}
	slices.SortStableFunc(queue, func(x, y *Candidate) int { return cmp.Compare(x.DrawOrder, y.DrawOrder) })
	return []Floor{{placement: PlacedToExplore, share: s.search.Exploration.Share, headStart: trailing, queue: queue, covers: wasDrawn}}
}

// StreakFloors keep places for each label that has many of the viewer's latest likes.
func StreakFloors(s *Scorer) []Floor {
	return s.labelFloors(s.search.Profile.Streaks(), PlacedByStreak, s.search.Taste.StreakShare)
}

// SessionFloors keep places for each label that the viewer has just taken to, so that a scroll follows them.
func SessionFloors(s *Scorer) []Floor {
	return s.labelFloors(s.search.Profile.InSession(), PlacedBySession, s.search.Taste.SessionShare)
}

func (s *Scorer) labelFloors(labels []model.Scored, placement string, share float64) (floors []Floor) {
	for _, label := range labels {
		floors = append(floors, Floor{
			placement: placement, share: share, headStart: leading, queue: s.byScore,
			covers: func(c *Candidate) bool { return s.has(c, label.Row) },
		})
	}
	return floors
}

// ChosenInterestsFloor keeps places for the interests that a viewer named. Its share fades as their actions say more.
func ChosenInterestsFloor(s *Scorer) []Floor {
	// halfEvidence is eight likes at their default weight.
	const halfEvidence = 40
	if len(s.search.Viewer.Interests) == 0 {
		return nil
	}
	share := s.search.Taste.StreakShare * (1 - saturate(s.search.Profile.Evidence, halfEvidence))
	return []Floor{{placement: PlacedByChoice, share: share, headStart: leading, queue: s.byScore, covers: func(c *Candidate) bool { return c.chosen }}}
}

// ShowLessCeilings halve the share of a label or an author for each showLess on it, unless the viewer has since made a
// streak of it, or is asking for it in the filter.
func ShowLessCeilings(s *Scorer) (ceilings []Ceiling) {
	profile := &s.search.Profile
	unwanted := profile.Preferences.Best(maxCeilings, func(pref *model.Preference) float64 {
		if !pref.Kind.IsLabelOrAuthor() || profile.OnStreak(pref) {
			return 0
		}
		return float64(pref.ShowLess)
	})
	for _, attribute := range unwanted {
		if !slices.Contains(slices.Concat(s.search.Required...), attribute.Row) {
			ceilings = append(ceilings, Ceiling{attribute: attribute.Row, share: math.Pow(0.5, attribute.Score)})
		}
	}
	return ceilings
}
