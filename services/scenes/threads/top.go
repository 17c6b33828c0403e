package threads

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"sync/atomic"
	"time"

	"twinfeed/control/cache"
	"twinfeed/control/lists"
	"twinfeed/control/pg"
	"twinfeed/feed"
	"twinfeed/internal/rescue"
	"twinfeed/internal/wire"
	"twinfeed/readmodels/versions"
	"twinfeed/services/serving/paging"
)

const (
	// maxRanked replies are in order of engagement. The others follow, oldest first.
	maxRanked = 1000
	// A ranking is used for minRankingLife, and for lifePerCost times as long as it took to make.
	minRankingLife, lifePerCost = 2 * feed.Second, 100
	// A request waits rankingWait for a new ranking if it has none, and staleWait if it has an old one.
	rankingWait, staleWait = 1200 * time.Millisecond, 20 * time.Millisecond
	rankingTimeout         = time.Minute
	rankingsAtOnce         = 4
	rankingPrefix          = "tr_"
)

// ranking is the replies to one post that have any engagement, best first. All viewers share it.
type ranking struct {
	*versions.Version
	freshUntil feed.Time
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

// presentRanking does not keep a page waiting for a long thread: it serves the old ranking, or none, until the new one is there.
func (s *Service) presentRanking(ctx context.Context, r *paging.Request, page *paging.Page) (*ranking, error) {
	post, viewer, now, weights := r.Filter.About, r.Viewer, r.Now, r.Tuned.Hot.Formula().Weights
	key := post + "\x00" + r.Tuned.Variant
	if r.DryRun {
		return s.rank(ctx, post, weights, now)
	}
	old, wait := s.rankings.Get(key, cache.Nobody), rankingWait
	if old != nil && now < old.freshUntil {
		return old, nil
	}
	if old != nil {
		wait = staleWait
	}
	built := s.builds.DoChan(key, func() (any, error) {
		return rescue.Value(func() (*ranking, error) { return s.rankInTurn(ctx, key, post, viewer, weights, now) })
	})
	select {
	case result := <-built:
		if !errors.Is(result.Err, feed.ErrOverloaded) {
			return result.Val.(*ranking), result.Err
		}
	case <-time.After(wait):
	}
	if old == nil {
		page.Condition = feed.Fallback
	}
	return cmp.Or(old, unranked), nil
}

// rankInTurn goes on after the request that started it has given up, unless it has not got its turn by then.
func (s *Service) rankInTurn(ctx context.Context, key, post, viewer string, weights feed.HotTerms, now feed.Time) (*ranking, error) {
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), rankingTimeout)
	defer cancel()
	waiting, stopWaiting := context.WithTimeout(ctx, pg.Timeout)
	defer stopWaiting()
	done, err := s.turns.Take(waiting, viewer)
	if err != nil {
		return nil, feed.ErrOverloaded
	}
	defer done()
	ranked, err := s.rank(ctx, post, weights, now)
	if err == nil {
		s.rankings.Set(key, cache.Nobody, ranked)
	}
	return ranked, err
}

func (s *Service) rank(ctx context.Context, post string, weights feed.HotTerms, now feed.Time) (*ranking, error) {
	start := time.Now()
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
	life := max(minRankingLife, lifePerCost*feed.Time(time.Since(start).Milliseconds()))
	return &ranking{Version: versions.Wrap(list), freshUntil: now + life}, nil
}
