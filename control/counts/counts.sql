-- name: AddToCounts :exec
INSERT INTO twinfeed.post_counts AS c (post_id, views, likes, comments, collects, shares, completes, ranked_likes, ranked_comments, reports)
SELECT unnest($1::text[]), unnest($2::bigint[]), unnest($3::bigint[]), unnest($4::bigint[]), unnest($5::bigint[]),
    unnest($6::bigint[]), unnest($7::bigint[]), unnest($8::bigint[]), unnest($9::bigint[]), unnest($10::bigint[])
ON CONFLICT (post_id) DO UPDATE SET
    views = greatest(0, c.views + excluded.views),
    likes = greatest(0, c.likes + excluded.likes),
    comments = greatest(0, c.comments + excluded.comments),
    collects = greatest(0, c.collects + excluded.collects),
    shares = greatest(0, c.shares + excluded.shares),
    completes = greatest(0, c.completes + excluded.completes),
    ranked_likes = greatest(0, c.ranked_likes + excluded.ranked_likes),
    ranked_comments = greatest(0, c.ranked_comments + excluded.ranked_comments),
    reports = greatest(0, c.reports + excluded.reports);

-- name: Counts :many
SELECT n - 1 AS i, views, likes, comments, collects, shares
FROM unnest($1::text[]) WITH ORDINALITY wanted(id, n),
LATERAL (SELECT views, likes, comments, collects, shares FROM twinfeed.post_counts WHERE post_id = id LIMIT 1) found;

-- name: ReportedPosts :many
SELECT post_id, reports FROM twinfeed.post_counts
WHERE reports > 0 AND (reports, post_id) < ($1::bigint, $2::text)
    AND NOT EXISTS (SELECT FROM twinfeed.posts WHERE id = post_id AND (deleted OR (fields->>'dismissedReports')::bigint >= reports))
ORDER BY reports DESC, post_id DESC LIMIT $3;

-- name: LockUser :exec
SELECT FROM twinfeed.users WHERE id = $1 FOR NO KEY UPDATE;

-- name: DeleteDiscounts :exec
DELETE FROM twinfeed.discounts WHERE user_id = $1;

-- name: EraseDiscounts :execrows
DELETE FROM twinfeed.discounts WHERE ctid = ANY (array(SELECT ctid FROM twinfeed.discounts d WHERE d.user_id = $1 LIMIT $2));

-- name: HotCandidates :many
-- $1 to $5 are the weights, $6 and $7 the decay's base and exponent, $8 the present and $9 the window's start.
-- $11 has the topics whose lists are read, if not that of all posts. $12 says whether to sift, and $13 to $20 are feed.Sieve.Arguments.
WITH groups AS MATERIALIZED (SELECT array_agg(name) AS terms FROM (SELECT unnest($13::text[]) AS name, unnest($14::int[]) AS n) t GROUP BY n),
unsifted AS (
    SELECT id, published_ms, base_counts, author_id, community_id, labels, expires_ms, '' AS term FROM twinfeed.posts
    WHERE $11::text[] IS NULL AND $12::bool AND listed AND published_ms >= $9::bigint
    UNION ALL
    SELECT post_id, published_ms, base_counts, author_id, community_id, labels, expires_ms, term FROM (
        SELECT DISTINCT ON (post_id) post_id, published_ms, topic AS term FROM twinfeed.post_topics WHERE topic = ANY ($11) AND published_ms >= $9) t,
        LATERAL (SELECT base_counts, author_id, community_id, labels, expires_ms FROM twinfeed.posts WHERE id = post_id LIMIT 1) p),
candidates AS (
    -- Unfiltered, the index has all that is needed.
    SELECT id, published_ms, base_counts FROM twinfeed.posts WHERE $11 IS NULL AND NOT $12 AND listed AND published_ms >= $9
    UNION ALL
    SELECT id, published_ms, base_counts FROM unsifted e
    WHERE author_id <> ALL (coalesce($16::text[], '{}'))
        AND (string_to_array(labels, E'\x1f') && $17::text[]) IS NOT TRUE AND (expires_ms IS NULL OR expires_ms > $20::bigint)
        AND (community_id IS NULL OR $18::text[] IS NULL OR community_id = ANY ($19::text[]) OR community_id <> ALL ($18) AND (
            SELECT NOT c.deleted AND c.fields->>'private' IS DISTINCT FROM 'true' FROM twinfeed.communities c WHERE c.id = community_id))
        AND (1 > ALL ($14) AND term = ANY ($13) OR NOT EXISTS (SELECT FROM groups WHERE term <> ALL (terms) AND (
            SELECT true FROM twinfeed.post_topics o WHERE o.topic = ANY (terms) AND (o.published_ms, o.post_id) = (e.published_ms, e.id) LIMIT 1) IS NULL))
        AND ($15::text[] IS NULL OR term = ANY ($15) OR (
            SELECT true FROM twinfeed.post_topics o WHERE o.topic = ANY ($15) AND (o.published_ms, o.post_id) = (e.published_ms, e.id) LIMIT 1)))
SELECT published_ms, id, ceiling FROM (
    SELECT published_ms, id, (
        $1::float8 * (coalesce(views, 0) + coalesce((base_counts->'views')::float8, 0)) +
        $2::float8 * (coalesce(ranked_likes, 0) + coalesce((base_counts->'likes')::float8, 0)) +
        $3::float8 * (coalesce(ranked_comments, 0) + coalesce((base_counts->'comments')::float8, 0)) +
        $4::float8 * (coalesce(collects, 0) + coalesce((base_counts->'collects')::float8, 0)) +
        $5::float8 * coalesce(completes, 0)
    ) / power(greatest(0, $8::bigint - published_ms)::float8 / 3600000 + $6::float8, $7::float8) ceiling
    FROM candidates LEFT JOIN LATERAL (
        SELECT post_id, views, ranked_likes, ranked_comments, collects, completes FROM twinfeed.post_counts WHERE post_id = id LIMIT 1) c ON true
    WHERE post_id IS NOT NULL OR base_counts IS NOT NULL OFFSET 0) scored
WHERE ceiling > 0 ORDER BY ceiling DESC, published_ms DESC, id DESC LIMIT $10;

-- name: AddToPersonCounts :exec
INSERT INTO twinfeed.person_counts AS c (user_id, followers, following, posts)
SELECT unnest($1::text[]), unnest($2::bigint[]), unnest($3::bigint[]), unnest($4::bigint[])
ON CONFLICT (user_id) DO UPDATE SET
    followers = c.followers + excluded.followers, following = c.following + excluded.following, posts = c.posts + excluded.posts;

-- name: PersonCounts :many
SELECT n - 1 AS i, greatest(0, followers) AS followers, greatest(0, following) AS following, greatest(0, posts) AS posts
FROM unnest($1::text[]) WITH ORDINALITY wanted(id, n),
LATERAL (SELECT followers, following, posts FROM twinfeed.person_counts WHERE user_id = id LIMIT 1) found;

-- name: ErasePersonCounts :exec
DELETE FROM twinfeed.person_counts WHERE user_id = $1;
