package threads

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"sync/atomic"

	"twinfeed/control/lists"
	"twinfeed/feed"
	"twinfeed/internal/wire"
	"twinfeed/readmodels/versions"
	"twinfeed/services/serving/costly"
	"twinfeed/services/serving/paging"
)

const (
	// maxRanked replies are in order of engagement. The others follow, oldest first.
	maxRanked     = 1000
	rankingPrefix = "tr_"
)

// ranking is the replies to one post that have any engagement, best first. All viewers share it.
type ranking struct {
	*versions.Version
	// stored is set once a cursor has needed it.
	stored atomic.Pointer[versions.Version]
}

func (r *ranking) bytes() int { return 400 + 2*len(r.Candidates) }

var unranked = &ranking{Version: versions.Wrap(feed.Version{})}

func (s *Service) topReplies(ctx context.Context, r *paging.Request, page *paging.Page) error {
	post := r.Filter.About
	s.Lists.Prefetch(lists.OldestReplies, post)
	if _, err := r.Accessible(ctx, post); err != nil {
		return err
	}
	source := &paging.RankedThenRest{After: feed.Bottom}
	source.OpenRest = func(ctx context.Context, after feed.Position) (*paging.Keyset, error) {
		return s.Lists.Source(ctx, r.View, lists.OldestReplies, post, after)
	}
	ranked, err := s.rankingOfScroll(ctx, r, source, page)
	if err != nil {
		return err
	}
	source.List, source.Ranked = ranked.Candidates, ranked.Members
	page.Version, page.BuiltAt = cmp.Or(ranked.ID, rankingPrefix), cmp.Or(ranked.BuiltAt, r.Now)
	more, err := paging.Fill(ctx, r, source, nil, page)
	if r.Cursor == nil && !more && len(page.Items) == 0 {
		page.Condition = feed.NoPosts
	}
	if !more || err != nil {
		return err
	}
	id, err := s.keepForCursor(ctx, r, ranked)
	b := wire.AppendPosition(wire.AppendInt(wire.AppendString(make([]byte, 0, 96), id), source.Index), source.After)
	page.Next = wire.AppendMoment(b, r.Scroll.Start)
	return err
}

// rankingOfScroll gives a first page the present ranking, and a later one that of its cursor, with the source's place.
func (s *Service) rankingOfScroll(ctx context.Context, r *paging.Request, source *paging.RankedThenRest, page *paging.Page) (*ranking, error) {
	if r.Cursor == nil {
		return s.presentRanking(ctx, r, page)
	}
	cursor := wire.NewReader(r.Cursor)
	id := cursor.Text()
	source.Index, source.After = int(cursor.Int()), cursor.Position()
	cursor.Moment(&r.Scroll.Start)
	if !cursor.Done() {
		return nil, feed.ErrInvalidCursor
	}
	if id == "" {
		return unranked, nil
	}
	stored, err := s.Versions.Get(ctx, "", id)
	if stored == nil {
		return nil, cmp.Or(err, feed.ErrCursorExpired)
	}
	ranked := &ranking{Version: stored}
	ranked.stored.Store(stored)
	return ranked, nil
}

// keepForCursor stores a ranking, and returns the id by which any gateway finds it. An empty one needs none.
func (s *Service) keepForCursor(ctx context.Context, r *paging.Request, ranked *ranking) (id string, err error) {
	if ranked.Candidates.Len() == 0 || r.DryRun {
		return "", nil
	}
	stored := ranked.stored.Load()
	if stored == nil {
		stored, err = s.Versions.Ensure(ctx, "", ranked.ID, versions.Grace, func() (feed.Version, error) { return ranked.Version.Version, nil })
		if err != nil {
			return "", err
		}
		ranked.stored.Store(stored)
	}
	s.Versions.Keep(ctx, stored, r.Now)
	return stored.ID, nil
}

// presentRanking gives none, rather than keep a page waiting for a long thread's first.
func (s *Service) presentRanking(ctx context.Context, r *paging.Request, page *paging.Page) (*ranking, error) {
	post, now, weights := r.Filter.About, r.Now, r.Tuned.Hot.Formula().Weights
	ranked, err := s.rankings.Get(ctx, r, post, func(ctx context.Context) (*ranking, error) { return s.rank(ctx, post, weights, now) })
	if errors.Is(err, costly.ErrLate) {
		page.Condition = feed.Fallback
		return unranked, nil
	}
	return ranked, err
}

func (s *Service) rank(ctx context.Context, post string, weights feed.HotTerms, now feed.Time) (*ranking, error) {
	engaged, err := s.Replies.EngagedReplies(ctx, post, weights, maxRanked)
	if err != nil {
		return nil, err
	}
	ids := make([]string, len(engaged))
	for i, reply := range engaged {
		ids[i] = reply.ID
	}
	engagements, err := s.Counts.Engagements(ctx, ids)
	if err != nil {
		return nil, err
	}
	var best []feed.Candidate
	for i, e := range engagements {
		if points := weights.Points(e); points > 0 {
			best = append(best, feed.Candidate{Position: engaged[i], Score: float32(points), Reason: feed.ReasonTrend})
		}
	}
	slices.SortFunc(best, func(a, b feed.Candidate) int { return cmp.Or(cmp.Compare(b.Score, a.Score), b.Compare(a.Position)) })
	// The score has done its work, and would make each like a new list.
	for i := range best {
		best[i].At, best[i].Score = 0, 0
	}
	list := feed.Version{Scene: feed.RepliesTo, BuiltAt: now, Candidates: feed.Pack(best)}
	list.ID = feed.DerivedID(rankingPrefix, post, string(list.Candidates))
	return &ranking{Version: versions.Wrap(list)}, nil
}
