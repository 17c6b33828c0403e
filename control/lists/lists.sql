-- name: RepliesOldestFirst :many
-- Each of these gives, for each owner in $1, up to $4 entries beyond ($2, $3). Lists of posts leave out the authors in $5.
SELECT n - 1 AS i, times, ids FROM unnest($1::text[]) WITH ORDINALITY wanted(owner, n), LATERAL (
    SELECT array_agg(at) times, array_agg(id) ids FROM (
        SELECT published_ms AS at, id FROM twinfeed.posts
        WHERE reply_to = owner AND NOT deleted AND (published_ms, id) > ($2::bigint, $3::text) AND author_id <> ALL (coalesce($5::text[], '{}'))
        ORDER BY published_ms, id LIMIT $4) top) list;

-- name: RepliesNewestFirst :many
SELECT n - 1 AS i, times, ids FROM unnest($1::text[]) WITH ORDINALITY wanted(owner, n), LATERAL (
    SELECT array_agg(at) times, array_agg(id) ids FROM (
        SELECT published_ms AS at, id FROM twinfeed.posts
        WHERE reply_to = owner AND NOT deleted AND (published_ms, id) < ($2::bigint, $3::text) AND author_id <> ALL (coalesce($5::text[], '{}'))
        ORDER BY published_ms DESC, id DESC LIMIT $4) top) list;

-- name: QuotesOf :many
SELECT n - 1 AS i, times, ids FROM unnest($1::text[]) WITH ORDINALITY wanted(owner, n), LATERAL (
    SELECT array_agg(at) times, array_agg(id) ids FROM (
        SELECT published_ms AS at, id FROM twinfeed.posts
        WHERE quote_of = owner AND NOT deleted AND (published_ms, id) < ($2::bigint, $3::text) AND author_id <> ALL (coalesce($5::text[], '{}'))
        ORDER BY published_ms DESC, id DESC LIMIT $4) top) list;

-- name: RepostsOfEachUser :many
-- One who reposted twice stands at the first.
SELECT n - 1 AS i, times, ids FROM unnest($1::text[]) WITH ORDINALITY wanted(owner, n), LATERAL (
    SELECT array_agg(at) times, array_agg(id) ids FROM (
        SELECT published_ms AS at, id FROM twinfeed.posts p
        WHERE repost_of = owner AND NOT deleted AND NOT withheld AND (published_ms, id) < ($2::bigint, $3::text)
            AND author_id <> ALL (coalesce($5::text[], '{}')) AND (
                SELECT true FROM twinfeed.posts e WHERE e.repost_of = owner AND e.author_id = p.author_id
                    AND e.deleted IS FALSE AND e.withheld IS FALSE AND (e.published_ms + 0, e.id) < (p.published_ms, p.id) LIMIT 1) IS NULL
        ORDER BY published_ms DESC, id DESC LIMIT $4) top) list;

-- name: LikersOf :many
SELECT n - 1 AS i, times, ids FROM unnest($1::text[]) WITH ORDINALITY wanted(owner, n), LATERAL (
    SELECT array_agg(at) times, array_agg(id) ids FROM (
        SELECT like_ms AS at, user_id AS id FROM twinfeed.reactions
        WHERE post_id = owner AND flags & 1 <> 0 AND (like_ms, user_id) < ($2::bigint, $3::text)
        ORDER BY like_ms DESC, user_id DESC LIMIT $4) top) list;

-- name: LikesBy :many
SELECT n - 1 AS i, times, ids FROM unnest($1::text[]) WITH ORDINALITY wanted(owner, n), LATERAL (
    SELECT array_agg(at) times, array_agg(id) ids FROM (
        SELECT like_ms AS at, post_id AS id FROM twinfeed.reactions
        WHERE user_id = owner AND flags & 1 <> 0 AND (like_ms, post_id) < ($2::bigint, $3::text)
        ORDER BY like_ms DESC, post_id DESC LIMIT $4) top) list;

-- name: CollectsBy :many
SELECT n - 1 AS i, times, ids FROM unnest($1::text[]) WITH ORDINALITY wanted(owner, n), LATERAL (
    SELECT array_agg(at) times, array_agg(id) ids FROM (
        SELECT collect_ms AS at, post_id AS id FROM twinfeed.reactions
        WHERE user_id = owner AND flags & 2 <> 0 AND (collect_ms, post_id) < ($2::bigint, $3::text)
        ORDER BY collect_ms DESC, post_id DESC LIMIT $4) top) list;

-- name: FollowersOf :many
SELECT n - 1 AS i, times, ids FROM unnest($1::text[]) WITH ORDINALITY wanted(owner, n), LATERAL (
    SELECT array_agg(at) times, array_agg(id) ids FROM (
        SELECT coalesce(at_ms, created_stamp / 1000) AS at, user_id AS id FROM twinfeed.follows
        WHERE target_id = owner AND NOT deleted AND (coalesce(at_ms, created_stamp / 1000), user_id) < ($2::bigint, $3::text)
        ORDER BY 1 DESC, 2 DESC LIMIT $4) top) list;

-- name: FollowedBy :many
SELECT n - 1 AS i, times, ids FROM unnest($1::text[]) WITH ORDINALITY wanted(owner, n), LATERAL (
    SELECT array_agg(at) times, array_agg(id) ids FROM (
        SELECT coalesce(at_ms, created_stamp / 1000) AS at, target_id AS id FROM twinfeed.follows
        WHERE user_id = owner AND NOT deleted AND (coalesce(at_ms, created_stamp / 1000), target_id) < ($2::bigint, $3::text)
        ORDER BY 1 DESC, 2 DESC LIMIT $4) top) list;

-- name: EngagedReplies :many
-- The counts are a bound on what ranking takes of them. $2 to $6 weigh views, likes, comments, collects and shares, and completes.
SELECT published_ms, id FROM (
    SELECT published_ms, id,
        $2::float8 * (coalesce(views, 0) + coalesce((base_counts->'views')::float8, 0)) +
        $3::float8 * (coalesce(ranked_likes, 0) + coalesce((base_counts->'likes')::float8, 0)) +
        $4::float8 * (coalesce(ranked_comments, 0) + coalesce((base_counts->'comments')::float8, 0)) +
        $5::float8 * (coalesce(collects + shares, 0) + coalesce((base_counts->'collects')::float8, 0) + coalesce((base_counts->'shares')::float8, 0)) +
        $6::float8 * coalesce(completes, 0) AS ceiling
    FROM twinfeed.posts LEFT JOIN LATERAL (
        SELECT views, ranked_likes, ranked_comments, collects, shares, completes FROM twinfeed.post_counts WHERE post_id = id LIMIT 1) c ON true
    WHERE reply_to = $1::text AND NOT deleted OFFSET 0) scored
WHERE ceiling > 0 ORDER BY ceiling DESC, published_ms, id LIMIT $7;

-- name: FollowsExist :many
SELECT n - 1 AS i FROM unnest($1::text[], $2::text[]) WITH ORDINALITY wanted(target, follower, n),
LATERAL (SELECT FROM twinfeed.follows WHERE user_id = follower AND target_id = target AND NOT deleted LIMIT 1) found;
