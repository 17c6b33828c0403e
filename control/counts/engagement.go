package counts

import (
	"context"
	"encoding/json/v2"
	"fmt"

	"github.com/jackc/pgx/v5"

	"twinfeed/control/changelog"
	"twinfeed/control/pg"
	"twinfeed/control/queries"
	"twinfeed/feed"
)

// contributions selects what the user `actor` has added to the ranked counts of the posts that meet a condition, which
// has %s for the column that names the post. Two statements must agree on this, and sqlc cannot share a part of one.
func contributions(condition string) string {
	on := func(column string) string { return fmt.Sprintf(condition, column) }
	const counted = "FROM twinfeed.posts WHERE author_id = actor AND NOT deleted AND NOT withheld AND "
	return fmt.Sprintf(`SELECT post_id, views, (flags & %d = %d)::int likes, coalesce(ranked_comments, 0) comments, (flags & %d <> 0)::int collects,
			coalesce(completes, 0) completes, coalesce(shares, 0) shares
		FROM twinfeed.reactions WHERE user_id = actor AND `, feed.Liked|feed.LikeThrottled, feed.Liked, feed.Collected) + on("post_id") +
		fmt.Sprintf(" UNION ALL SELECT reply_to, 0, 0, least(count(*), %d), 0, 0, 0 ", feed.RankedCommentsPerHour) +
		counted + on("reply_to") + " GROUP BY reply_to, published_ms / 3600000" +
		" UNION ALL SELECT repost_of, 0, 0, 0, 0, 0, 1 " + counted + on("repost_of") + " GROUP BY repost_of" +
		" UNION ALL SELECT quote_of, 0, 0, 0, 0, 0, 1 " + counted + on("quote_of")
}

const sumContributions = `sum(views) views, sum(likes) likes, sum(comments) comments, sum(collects) collects, sum(completes) completes, sum(shares) shares`

var (
	readEngagement = `SELECT n - 1, base_counts,
			greatest(0, c.views - coalesce(off.views, 0)), greatest(0, c.ranked_likes - coalesce(off.likes, 0)),
			greatest(0, c.ranked_comments - coalesce(off.comments, 0)), greatest(0, c.collects - coalesce(off.collects, 0)),
			greatest(0, c.completes - coalesce(off.completes, 0)), greatest(0, c.shares - coalesce(off.shares, 0))
		FROM unnest($1::text[]) WITH ORDINALITY wanted(post, n)
		CROSS JOIN LATERAL (SELECT author_id actor, base_counts FROM twinfeed.posts WHERE id = post LIMIT 1) p
		LEFT JOIN LATERAL (SELECT * FROM twinfeed.post_counts WHERE post_id = post LIMIT 1) c ON true
		LEFT JOIN LATERAL (SELECT ` + sumContributions + ` FROM (` + contributions("%s = post") + `
			UNION ALL SELECT post_id, views, likes, comments, collects, completes, shares FROM twinfeed.discounts WHERE post_id = post AND user_id <> actor
		) parts WHERE c.post_id IS NOT NULL) off ON true`

	storeDiscounts = `INSERT INTO twinfeed.discounts (user_id, post_id, views, likes, comments, collects, completes, shares)
		SELECT actor, post_id, ` + sumContributions + `
		FROM (SELECT id actor FROM twinfeed.users WHERE id = $1 AND NOT deleted AND twinfeed.suspended(fields)) u,
		LATERAL (` + contributions("%s IS NOT NULL") + `) parts GROUP BY actor, post_id`
)

// Engagements reads what counts for each post in ranking.
func (s *Store) Engagements(ctx context.Context, postIDs []string) ([]feed.Engagement, error) {
	all := make([]feed.Engagement, len(postIDs))
	var i int
	var base []byte
	var e feed.Engagement
	scans := []any{&i, &base, &e.Views, &e.Likes, &e.Comments, &e.Collects, &e.Completes, &e.Shares}
	err := s.db.EachRow(ctx, readEngagement, []any{postIDs}, scans, func() error {
		var earlier feed.Counts
		if base != nil {
			if err := json.Unmarshal(base, &earlier); err != nil {
				return err
			}
		}
		all[i] = e.Plus(earlier)
		return nil
	})
	return all, err
}

// Discount runs a jobs.Discount.
func (s *Store) Discount(ctx context.Context, user string) error {
	var b pgx.Batch
	// The lock makes two runs for one user take turns, and a deletion wait, so that its erasure finds these rows.
	b.Queue(queries.LockUser, user)
	b.Queue(queries.DeleteDiscounts, user)
	b.Queue(storeDiscounts, user)
	changelog.Log(&b, changelog.SuspensionsKey)
	return pg.RetryConflicts(func() error { return s.db.Send(ctx, &b) })
}

// Erase removes what is taken off for a user.
func (s *Store) Erase(ctx context.Context, user string) error {
	return pg.RunSteps(ctx, s.db.DeleteStep(queries.EraseDiscounts, user))
}
