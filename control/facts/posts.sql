-- name: Posts :many
SELECT n - 1 AS i, deleted, fields, created_stamp,
    twinfeed.known_xid(created_xid, (SELECT pg_current_snapshot())) AS created_xid, coalesce(retagged_stamp, 0) AS retagged_stamp,
    (SELECT true FROM twinfeed.posts WHERE repost_of = post LIMIT 1) IS NOT NULL AS reposted,
    coalesce(author_deleted, false) AS author_deleted, author_fields,
    coalesce(views, 0) AS views, coalesce(likes, 0) AS likes, coalesce(comments, 0) AS comments,
    coalesce(collects, 0) AS collects, coalesce(shares, 0) AS shares, written_by, coalesce(author_written_by, '0') AS author_written_by
FROM unnest($1::text[]) WITH ORDINALITY wanted(post, n)
CROSS JOIN LATERAL (
    SELECT deleted, coalesce(outline, fields) AS fields, created_stamp, created_xid, retagged_stamp, author_id, xmin AS written_by
    FROM twinfeed.posts WHERE id = post LIMIT 1) found
LEFT JOIN LATERAL (SELECT deleted author_deleted, fields author_fields, xmin author_written_by FROM twinfeed.users WHERE id = author_id LIMIT 1) author ON true
LEFT JOIN LATERAL (SELECT views, likes, comments, collects, shares FROM twinfeed.post_counts WHERE post_id = post LIMIT 1) counts ON true;

-- name: PostFields :one
SELECT coalesce((SELECT fields FROM twinfeed.posts WHERE id = $1), '{}')::json AS fields;

-- name: LargePosts :many
SELECT id FROM twinfeed.posts WHERE id = ANY ($1::text[]) AND outline::text LIKE '%"largeMedia"%';

-- name: PostsAbove :many
SELECT n - 1 AS i, array(
    WITH RECURSIVE up(id, depth) AS (
        SELECT post COLLATE "C", 0
        UNION ALL
        SELECT (SELECT coalesce(reply_to, repost_of) FROM twinfeed.posts WHERE posts.id = up.id), depth + 1
        FROM up WHERE id IS NOT NULL AND depth < $2)
    SELECT id FROM up WHERE depth > 0 AND id IS NOT NULL) AS above
FROM unnest($1::text[]) WITH ORDINALITY wanted(post, n);

-- name: Reposts :many
SELECT n - 1 AS i, published_ms, id, coalesce(author_id, '') AS author_id, coalesce(channel, '') AS channel, created_stamp,
    twinfeed.known_xid(created_xid, (SELECT pg_current_snapshot())) AS created_xid
FROM unnest($1::text[]) WITH ORDINALITY wanted(post, n), LATERAL (
    WITH RECURSIVE below AS (
        SELECT published_ms, id, author_id, channel, created_stamp, created_xid FROM twinfeed.posts WHERE repost_of = post
        UNION
        SELECT p.published_ms, p.id, p.author_id, p.channel, p.created_stamp, p.created_xid FROM below, LATERAL (
            SELECT published_ms, id, author_id, channel, created_stamp, created_xid FROM twinfeed.posts WHERE repost_of = below.id OFFSET 0) p)
    SELECT published_ms, id, author_id, channel, created_stamp, created_xid FROM below LIMIT $2) found;

-- name: RepostsBy :many
-- The direct reposts are one probe for each author. Those of other reposts are found among each author's reposts in a
-- span of time, by climbing. So the work does not grow with how often the post was reposted.
SELECT n - 1 AS i, published_ms, id, author, coalesce(channel, '') AS channel, created_stamp,
    twinfeed.known_xid(created_xid, (SELECT pg_current_snapshot())) AS created_xid
FROM unnest($1::text[], $2::bigint[], $3::bigint[]) WITH ORDINALITY wanted(post, since, until, n), unnest($4::text[]) author, LATERAL (
    (SELECT published_ms, id, channel, created_stamp, created_xid FROM twinfeed.posts
     WHERE repost_of = post AND author_id = author AND published_ms + 0 >= since AND published_ms + 0 < until LIMIT $5)
    UNION ALL
    (SELECT published_ms, id, channel, created_stamp, created_xid FROM (
        SELECT published_ms, id, repost_of, channel, created_stamp, created_xid FROM twinfeed.posts
        WHERE author_id = author AND repost_of IS NOT NULL AND published_ms >= since AND published_ms < until
        ORDER BY published_ms, id LIMIT $5) theirs
     WHERE repost_of <> post AND EXISTS (
        WITH RECURSIVE up(source) AS (
            SELECT theirs.repost_of
            UNION SELECT (SELECT repost_of FROM twinfeed.posts p WHERE p.id = up.source) FROM up WHERE source IS NOT NULL)
        SELECT 1 FROM up WHERE source = post))) found;

-- name: RecentByAuthors :many
SELECT n - 1 AS i, times, ids FROM unnest($1::text[]) WITH ORDINALITY wanted(author, n), LATERAL (
    SELECT array_agg(published_ms) times, array_agg(id) ids FROM (
        SELECT published_ms, id FROM twinfeed.posts 
        WHERE author_id = author AND (NOT deleted OR repost_of IS NOT NULL) AND published_ms >= $3::bigint
        ORDER BY published_ms DESC, id DESC LIMIT $2) top) list;

-- name: NewestEntries :many
SELECT author_id, published_ms, id FROM (
    (SELECT author_id, published_ms, id FROM twinfeed.posts WHERE listed ORDER BY published_ms DESC, id DESC LIMIT $1)
    UNION ALL
    (SELECT author_id, published_ms, id FROM twinfeed.posts
     WHERE NOT listed AND (NOT deleted OR repost_of IS NOT NULL) AND author_id || '' IS NOT NULL
     ORDER BY published_ms DESC, id DESC LIMIT $1)
) entries ORDER BY published_ms DESC, id DESC LIMIT $1;

-- name: FirstOfEachDayBelow :many
-- It steps from day to day, so its work does not grow with what an author posts beyond the limit. The inner LIMIT may cut
-- a day short, but only after the days before it have given enough.
SELECT published_ms, id FROM unnest($1::text[], $2::bigint[]) limited(author, per_day), LATERAL (
    (WITH RECURSIVE days(day) AS (
        SELECT (SELECT published_ms - (published_ms % 86400000 + 86400000) % 86400000 FROM twinfeed.posts
                WHERE author_id = author AND NOT deleted AND (published_ms, id) < ($3::bigint, $4::text)
                ORDER BY published_ms DESC, id DESC LIMIT 1)
        UNION ALL
        SELECT (SELECT published_ms - (published_ms % 86400000 + 86400000) % 86400000 FROM twinfeed.posts
                WHERE author_id = author AND NOT deleted AND published_ms < day ORDER BY published_ms DESC, id DESC LIMIT 1)
        FROM days WHERE day IS NOT NULL)
     SELECT published_ms, id FROM days, LATERAL (
        SELECT published_ms, id FROM twinfeed.posts
        WHERE author_id = author AND NOT deleted AND published_ms >= day AND published_ms < day + 86400000
        ORDER BY published_ms, id LIMIT per_day) first
     WHERE (published_ms, id) < ($3::bigint, $4::text) LIMIT $5::bigint + per_day)
    UNION
    (SELECT published_ms, id FROM twinfeed.posts
     WHERE author_id = author AND repost_of IS NOT NULL AND (published_ms, id) < ($3::bigint, $4::text)
     ORDER BY published_ms DESC, id DESC LIMIT $5::bigint)) entries
ORDER BY published_ms DESC, id DESC LIMIT $5::bigint;

-- name: RecentByTopics :many
SELECT n - 1 AS i, times, ids FROM unnest($1::text[]) WITH ORDINALITY wanted(term, n), LATERAL (
    SELECT array_agg(published_ms) times, array_agg(id) ids FROM (
        (SELECT published_ms, id FROM twinfeed.posts WHERE term = '' AND listed ORDER BY published_ms DESC, id DESC LIMIT $2)
        UNION ALL
        (SELECT published_ms, post_id FROM twinfeed.post_topics WHERE topic = term ORDER BY published_ms DESC, post_id DESC LIMIT $2)
    ) top) list;

-- name: LatestBelow :many
SELECT published_ms, id FROM twinfeed.posts WHERE listed AND (published_ms, id) < ($1::bigint, $2::text)
ORDER BY published_ms DESC, id DESC LIMIT $3;

-- name: LatestOfTopicBelow :many
SELECT published_ms, post_id FROM twinfeed.post_topics WHERE topic = $4 AND (published_ms, post_id) < ($1::bigint, $2::text)
ORDER BY published_ms DESC, post_id DESC LIMIT $3;

-- name: EarlierThatDay :many
SELECT n - 1 AS i, (SELECT count(*) FROM (
    SELECT FROM twinfeed.posts
    WHERE author_id = author AND NOT deleted AND published_ms >= day AND (published_ms, id) < (at, post) LIMIT $5) earlier)
FROM unnest($1::text[], $2::bigint[], $3::bigint[], $4::text[]) WITH ORDINALITY wanted(author, day, at, post, n);

-- name: CapReplies :exec
-- It reads each author's hour once, however many of its replies have changed.
WITH changed AS (SELECT * FROM unnest($1::text[], $2::text[], $3::bigint[], $4::bigint[]) r(author, parent, change, hour)),
compared AS (
    SELECT parent, sum(change) change, sum(stored) stored FROM (
        SELECT author, hour, parent COLLATE "C" AS parent, change, 0 AS stored FROM changed
        UNION ALL
        SELECT author, hour, reply_to, 0, 1 FROM (SELECT DISTINCT author, hour FROM changed) hours,
        LATERAL (SELECT reply_to FROM twinfeed.posts
                 WHERE author_id = author AND published_ms >= hour AND published_ms < hour + 3600000
                   AND NOT withheld AND NOT deleted AND coalesce(repost_of, reply_to, quote_of) IS NOT NULL OFFSET 0) responses
    ) both_sides GROUP BY author, hour, parent HAVING sum(change) <> 0)
UPDATE twinfeed.post_counts c SET ranked_comments = greatest(0, ranked_comments + capped.change)
FROM (SELECT parent, sum(least(stored, $5) - least(stored - change, $5)) change FROM compared GROUP BY parent) capped
WHERE c.post_id = capped.parent AND c.post_id = ANY ($2);

-- name: CapReposts :exec
UPDATE twinfeed.post_counts c SET shares = greatest(0, shares + capped.change) FROM (
    SELECT source, sum(least(stored, 1) - least(stored - change, 1)) change
    FROM (SELECT author, source, sum(change) change
          FROM unnest($1::text[], $2::text[], $3::bigint[]) r(author, source, change) GROUP BY 1, 2) r,
    LATERAL (SELECT count(*) stored FROM (
             SELECT FROM twinfeed.posts WHERE repost_of = source AND author_id = author AND NOT deleted AND NOT withheld
             LIMIT greatest(change, 0) + 1) enough) s
    GROUP BY source) capped
WHERE c.post_id = capped.source AND c.post_id = ANY ($2);

-- name: NoteRetagged :exec
-- $2 is logged if any of them has reposts.
WITH noted AS (UPDATE twinfeed.posts SET retagged_stamp = (date_part('epoch', clock_timestamp()) * 1e6)::bigint WHERE id = ANY ($1::text[]))
INSERT INTO twinfeed.changes (keys) SELECT array[$2::text] WHERE EXISTS (SELECT FROM twinfeed.posts WHERE repost_of = ANY ($1));

-- name: PostsMentioning :many
SELECT id, fields FROM twinfeed.post_topics, LATERAL (SELECT id, author_id, fields FROM twinfeed.posts WHERE id = post_id LIMIT 1) p
WHERE topic = $1 AND NOT EXISTS (SELECT FROM twinfeed.users u WHERE u.deleted AND u.id = author_id) LIMIT $2;
