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
	return &chain{List: pool.Candidates, service: s, request: r, pool: pool, started: started}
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
	err := c.branch(ctx, c.pool.Resume)
	return err == nil, err
}

// cutHere drops the rest of the pool. That may hold posts from far down Latest, so the next one reads that from its top again.
func (c *chain) cutHere(ctx context.Context) error {
	return c.branch(ctx, feed.Top, strconv.Itoa(c.Index), strconv.FormatInt(pastOf(c.request.View).Revision, 36))
}

// branch moves on to a pool without the posts that the scroll has passed. The id's further parts tell it from other such pools.
func (c *chain) branch(ctx context.Context, resume feed.Position, idParts ...string) error {
	r := c.request
	id := feed.DerivedID(poolPrefix, append([]string{c.pool.ID, filterKey(r), strconv.FormatInt(int64(c.started), 36)}, idParts...)...)
	child, err := c.service.derive(ctx, r, id, func() (feed.Version, error) { return c.composeChild(ctx, resume) })
	if err == nil {
		c.pool, c.Listed = child, paging.Listed{List: child.Candidates}
	}
	return err
}

func (c *chain) composeChild(ctx context.Context, resume feed.Position) (feed.Version, error) {
	passed := c.List.AppendRange(nil, 0, c.Index)
	posts := slices.Clone(c.pool.Earlier)
	for _, candidate := range passed {
		posts = append(posts, feed.Fingerprint(candidate.ID))
	}
	earlier := hashset.Of(posts)
	size := c.request.Tuned.ForYou.PoolSize
	if c.Left() == 0 {
		size = max(size, min(len(earlier), maxChildSize))
	}
	child, err := c.service.compose(ctx, c.request, plan{size: size, excluded: earlier, resume: resume, previous: passed[max(0, len(passed)-2):]})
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
	return r.Feed != "" || r.Filter.Language != "" || r.Filter.Narrows() || len(r.Interests) > 0
}

// filterKey sums up what a derived pool is narrowed and tuned by. It names the viewer, who may not be the pool's owner.
func filterKey(r *paging.Request) string {
	parts := append([]string{r.Viewer, r.Filter.Key()}, r.Interests...)
	if declared := r.Tuned.Feed; declared != nil {
		parts = append(parts, string(declared.Name), strconv.FormatUint(declared.Sum, 36))
	}
	return strings.Join(parts, "\x1f")
}
