package learning

import (
	"context"

	"twinfeed/control/history"
	"twinfeed/feed"
	"twinfeed/internal/bounded"
	"twinfeed/services/ranking"
	"twinfeed/services/ranking/model"
)

const (
	// pastActions is how many of a viewer's older actions are read.
	pastActions = 600
	// longTermLife lets a taste fade, and take in what was imported or deleted since.
	longTermLife = feed.Hour
	// longTermShare is their part of a model's bytes.
	longTermShare = 12
)

// longTerm has no taste for a viewer without a past.
type longTerm struct {
	taste *model.LongTerm
	at    feed.Time
}

func newLongTerms(modelBytes int64) bounded.Map[longTerm] {
	const entryBytes = 160
	return bounded.ByWeight(modelBytes/longTermShare, func(viewer string, l longTerm) int {
		if l.taste == nil {
			return entryBytes + len(viewer)
		}
		return entryBytes + len(viewer) + l.taste.Bytes()
	})
}

// longTermOf condenses what the viewer did before the model's window. It is nil if there is nothing.
func (s *Service) longTermOf(ctx context.Context, g *generation, req *ranking.Request) (*model.LongTerm, error) {
	if g.actionsAfter == history.Beginning {
		return nil, nil
	}
	if kept, found := g.longTerms.Get(req.Viewer.ID); found && req.Now-kept.at < longTermLife {
		return kept.taste, nil
	}
	events, err := s.store.ActionsUpTo(ctx, req.Viewer.ID, g.actionsAfter, pastActions)
	if err != nil {
		return nil, err
	}
	var taste *model.LongTerm
	if len(events) > 0 {
		past, posts := model.NewPast(events), map[string]*feed.Post{}
		if err := s.store.PostsByID(ctx, past.PostIDs, func(p *feed.Post) { posts[p.ID] = p }); err != nil {
			return nil, err
		}
		g.read(func() { taste = g.model.Condense(past, posts, req.ProfileRequest(g.model)) })
	}
	g.longTerms.Set(req.Viewer.ID, longTerm{taste, req.Now})
	return taste, nil
}
