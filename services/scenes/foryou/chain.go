package foryou

import (
	"context"
	"slices"
	"strconv"
	"strings"

	"twinfeed/feed"
	"twinfeed/internal/hashset"
	"twinfeed/readmodels/versions"
	"twinfeed/services/serving/paging"
)

const (
	// maxDepth ends a scroll. It is above the promised 10,000, since some candidates are hidden by the time they are read.
	maxDepth = 12_000
	// Pools grow as a scroll goes on, since each repeats the fingerprints of all before it.
	maxChildSize = 1000
	// childrenPerPage bounds the work of one request.
	childrenPerPage = 4
)

// chain is the source of a scroll: a pool, then pools made for this scroll alone, each without the posts of those before it.
type chain struct {
	paging.Listed
	service  *Service
	request  *paging.Request
	pool     *versions.Version
	started  feed.Stamp
	children int
}

func (s *Service) newChain(r *paging.Request, pool *versions.Version, started feed.Stamp) *chain {
	return &chain{Listed: paging.Listed{List: pool.Candidates}, service: s, request: r, pool: pool, started: started}
}

// BuildNext implements paging.Builder.
func (c *chain) BuildNext(ctx context.Context) (bool, error) {
	if c.pool.Complete {
		return false, nil
	}
	c.children++
	if c.children > childrenPerPage || c.children > 1 && c.List.Len() == 0 {
		return false, paging.ErrSpent
	}
	r, parent := c.request, c.pool
	id := feed.DerivedID(poolPrefix, parent.ID, filterKey(r), strconv.FormatInt(int64(c.started), 36))
	child, err := c.service.derive(ctx, r, id, func() (feed.Version, error) { return c.service.composeChild(ctx, r, parent) })
	if err != nil {
		return false, err
	}
	c.pool, c.Listed = child, paging.Listed{List: child.Candidates}
	return true, nil
}

func (s *Service) composeChild(ctx context.Context, r *paging.Request, parent *versions.Version) (feed.Version, error) {
	earlier := hashset.Of(slices.Concat(parent.Earlier, []uint64(parent.Members())))
	size := max(r.Tuned.ForYou.PoolSize, min(len(earlier), maxChildSize))
	child, err := s.compose(ctx, r, plan{
		size: size, excluded: earlier, resume: parent.Resume,
		previous: parent.Candidates.AppendRange(nil, max(0, parent.Candidates.Len()-2), 2),
	})
	child.Earlier, child.Complete = earlier, child.Complete || len(earlier) >= maxDepth
	return child, err
}

// composeRoot makes a pool that scrolls start from. It may be read long after, so it claims nothing about what follows.
func (s *Service) composeRoot(ctx context.Context, r *paging.Request, p plan) (feed.Version, error) {
	p.size, p.resume = max(r.Tuned.ForYou.PoolSize, p.atLeast), feed.Top
	pool, err := s.compose(ctx, r, p)
	pool.Complete, pool.Resume = false, feed.Top
	return pool, err
}

func (s *Service) derive(ctx context.Context, r *paging.Request, id string, compose func() (feed.Version, error)) (*versions.Version, error) {
	if r.DryRun {
		pool, err := compose()
		return versions.Wrap(pool), err
	}
	return s.Versions.Ensure(ctx, r.Owner(), id, versions.Grace, compose)
}

// hasOwnPools reports whether the request reads a pool that is derived from the viewer's active one, and not that itself.
func hasOwnPools(r *paging.Request) bool {
	return r.Feed != "" || r.Filter.Language != "" || r.Filter.Narrows()
}

// filterKey sums up what a derived pool is narrowed and tuned by. It names the viewer, who may not be the pool's owner.
func filterKey(r *paging.Request) string {
	parts := []string{r.Viewer, r.Filter.Key()}
	if declared := r.Tuned.Feed; declared != nil {
		parts = append(parts, string(declared.Name), strconv.FormatUint(declared.Sum, 36))
	}
	return strings.Join(parts, "\x1f")
}
