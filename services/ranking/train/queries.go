package train

import (
	"cmp"
	"context"
	"maps"
	"slices"

	"twinfeed/feed"
	"twinfeed/services/ranking"
	"twinfeed/services/ranking/model"
	"twinfeed/services/ranking/score"
)

const (
	// pageSize is the length of the lists that are judged.
	pageSize = 20
	// sampledPerQuery allows for the users who turn out to be new, or to have engaged only with later posts.
	sampledPerQuery = 4
)

// query asks for one user's pool at a cutoff. Its answer is the posts that they first engaged with afterwards.
type query struct {
	userID string
	wanted map[model.Ref]model.Actions
	// hasPool is false for a query that is only about what was shown.
	hasPool bool
	// shown has the posts that they were first shown afterwards.
	shown []shownPost
}

type shownPost struct {
	*laterPost
	row model.Ref
	// values are its features at the cutoff.
	values []float32
}

// visitor takes the queries of a replay.
type visitor struct {
	// pools and shown are the most queries of each cutoff that get a pool, and that get their shown posts described.
	// The second cost a fraction of the first, and each says far less.
	pools, shown int
	visit        func(*ranking.Build, *query) error
	// shownUntil keeps an impression out of a second query, where futures overlap.
	shownUntil model.RowMap[feed.Time]
}

// run advances a replay to each cutoff. It reads the futures of as many cutoffs at a time as fit in an eighth of the window's bytes.
func (v *visitor) run(ctx context.Context, r *model.Replay, cutoffs []cutoff, cfg *ranking.Config) error {
	room := int(r.Bytes / 8 / futureBytes)
	for i := range cutoffs {
		c := &cutoffs[i]
		if err := r.Advance(ctx, c.at); err != nil {
			return err
		}
		if c.later == nil {
			queries := v.pools
			if r.Model.Totals().Impressions > 0 {
				queries = max(queries, v.shown)
			}
			users := min(sampledPerQuery*queries, room)
			if err := readFutures(ctx, r.History, cutoffs[i:min(len(cutoffs), i+room/users)], users); err != nil {
				return err
			}
		}
		for _, q := range v.queries(r.Model, c) {
			b := q.build(r.Model, cfg, c.at)
			err := v.visit(b, &q)
			b.Release()
			if err != nil {
				return err
			}
		}
		c.later = nil
	}
	return nil
}

func hasMet(m *model.Model, user, post model.Ref) bool {
	return m.FindInteraction(user, post) != model.None || m.WasShown(user, post)
}

// queries lists users who went on to engage with a post that the model, as of the cutoff, could have given them.
func (v *visitor) queries(m *model.Model, c *cutoff) (queries []query) {
	pools, shown := v.pools, v.shown
	sample := slices.SortedFunc(maps.Keys(c.later), func(a, b string) int {
		return cmp.Or(cmp.Compare(c.draw(a), c.draw(b)), cmp.Compare(a, b))
	})
	for _, userID := range sample {
		viewer := m.FindUser(userID)
		q, later := query{userID: userID, wanted: map[model.Ref]model.Actions{}}, c.later[userID].posts
		for i, next := range later {
			post := m.FindPost(next.id)
			if p := m.Post(post); !p.Recommendable || p.Author == viewer || hasMet(m, viewer, post) {
				continue
			}
			if next.engaged() {
				q.wanted[post] = next.did
			}
			if next.shown {
				q.shown = append(q.shown, shownPost{laterPost: &later[i], row: post})
			}
		}
		q.hasPool = pools > 0 && len(q.wanted) > 0 && m.User(viewer).Interactions > 0
		if q.hasPool {
			pools--
		}
		if shown == 0 || len(q.shown) < 2 || v.shownUntil.Get(viewer) > c.at {
			q.shown = nil
		} else {
			*v.shownUntil.At(viewer) = c.until
			shown--
		}
		if q.hasPool || q.shown != nil {
			queries = append(queries, q)
		}
	}
	return queries
}

func (p *laterPost) engaged() bool { return p.did&model.Hit != 0 && p.did&model.Negative == 0 }

// build recalls and describes the candidates, and describes the shown posts. The past of follows and settings is unknown, so
// the viewer has none.
func (q *query) build(m *model.Model, cfg *ranking.Config, at feed.Time) *ranking.Build {
	viewer := m.FindUser(q.userID)
	build := ranking.NewBareBuild
	if q.hasPool {
		build = ranking.NewBuild
	}
	b := build(m, &ranking.Request{
		Viewer: ranking.Viewer{ID: q.userID}, Now: at, Config: cfg, Size: 2 * pageSize,
		Skip: func(postID string, _ uint64) bool { return hasMet(m, viewer, m.FindPost(postID)) },
	})
	for i := range q.shown {
		q.shown[i].values = b.Scorer.DescribeOther(q.shown[i].row).Values
	}
	return b
}

// firstPage finishes the pipeline as serving does.
func firstPage(b *ranking.Build, w score.Weights) []model.Ref {
	m, pool := b.Search.Model, b.Pool(w)
	ranking.Spread(pool, nil,
		func(c *score.Candidate) string { return m.UserID(m.Post(c.Post).Author) },
		func(c *score.Candidate) string { return m.ValueOfKind(m.Post(c.Post), model.Category) })
	page := make([]model.Ref, min(pageSize, len(pool)))
	for i := range page {
		page[i] = pool[i].Post
	}
	return page
}
