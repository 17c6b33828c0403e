-- name: AddEventPartitions :exec
SELECT twinfeed.add_event_partitions();

-- name: LockActors :many
-- This counts a batch for each user who may act. $2 says whose batch holds feedback, and $3 whether suspended users may act.
-- Each deleted or suspended user has a row with revision 0, besides any other.
WITH inactive AS (
    SELECT id, deleted FROM twinfeed.users WHERE id = ANY ($1::text[]) AND (deleted OR twinfeed.suspended(fields))
), counted AS (
    INSERT INTO twinfeed.activity (user_id, revision, feedback_revision)
    SELECT actor, 1, feedback::integer FROM (SELECT unnest($1::text[]) AS actor, unnest($2::bool[]) AS feedback) actors
    WHERE actor NOT IN (SELECT id FROM inactive WHERE deleted OR NOT $3::bool)
    ON CONFLICT (user_id) DO UPDATE SET revision = activity.revision + 1,
        feedback_revision = CASE excluded.feedback_revision WHEN 0 THEN activity.feedback_revision ELSE activity.revision + 1 END
    RETURNING user_id, revision
)
SELECT user_id, revision, now()::timestamptz AS received_at, false AS deleted FROM counted
UNION ALL
SELECT id, 0, now(), deleted FROM inactive;

-- name: IDBuckets :many
-- Each bucket comes once, however many of the hashes it covers.
SELECT user_id, low, entries, (SELECT week FROM twinfeed.event_id_horizon WHERE one) AS horizon
FROM twinfeed.event_id_buckets WHERE ctid = ANY (array(
    SELECT (SELECT b.ctid FROM twinfeed.event_id_buckets b WHERE b.user_id = actor AND b.low <= hash ORDER BY b.low DESC LIMIT 1)
    FROM (SELECT unnest($1::text[]) AS actor, unnest($2::bigint[]) AS hash) wanted))
ORDER BY low;

-- name: StoreIDBuckets :exec
INSERT INTO twinfeed.event_id_buckets (user_id, low, newest_week, entries)
SELECT unnest($1::text[]), unnest($2::bigint[]), unnest($3::integer[]), unnest($4::bytea[])
ON CONFLICT (user_id, low) DO UPDATE SET newest_week = excluded.newest_week, entries = excluded.entries;

-- name: Activities :many
SELECT n - 1 AS i, revision, feedback_revision
FROM unnest($1::text[]) WITH ORDINALITY wanted(id, n),
LATERAL (SELECT revision, feedback_revision FROM twinfeed.activity WHERE user_id = id LIMIT 1) found;

-- name: Exposures :many
-- packs.FromWeekOf completes this.
SELECT first_ms, brief FROM twinfeed.packs
WHERE user_id = $1 AND revision > $2 AND revision <= $3 AND last_ms + 0 >= $4::bigint AND received_at >= '-infinity';

-- name: Outcomes :many
SELECT user_id, sum(impressions) AS impressions, (array_agg(brief) FILTER (WHERE acts))::bytea[] AS briefs
FROM twinfeed.packs WHERE variant = $1 AND received_at < $2 GROUP BY user_id;

-- name: Stances :many
-- Replying to, reposting or quoting a post is engaging with it, which has the flag $1. A repost of a repost is one of the original.
SELECT n - 1 AS i, post_id, flags, repost FROM unnest($2::text[]) WITH ORDINALITY wanted(u, n), LATERAL (
    SELECT post_id, flags, '' AS repost FROM twinfeed.reactions WHERE user_id = u AND flags <> 0
    UNION ALL
    SELECT target, $1::bigint, CASE WHEN p.repost_of IS NULL THEN '' ELSE p.id END FROM twinfeed.posts p, LATERAL (
        WITH RECURSIVE up(target) AS (
            SELECT unnest(array[p.repost_of, p.reply_to, p.quote_of])
            UNION SELECT (SELECT repost_of FROM twinfeed.posts WHERE id = target) FROM up WHERE target IS NOT NULL AND p.repost_of IS NOT NULL)
        SELECT target FROM up WHERE target IS NOT NULL) targets
    WHERE author_id = u AND NOT deleted AND coalesce(repost_of, reply_to, quote_of) IS NOT NULL
    LIMIT $3) found;

-- name: StancesOn :many
-- IS FALSE, unlike NOT, rules out the indexes that would walk all of the user's posts.
SELECT post_id, flags, '' AS repost FROM twinfeed.reactions WHERE user_id = $2::text AND flags <> 0 AND post_id = ANY ($3::text[])
UNION ALL
SELECT target, $1::bigint, repost FROM unnest($3::text[]) target, LATERAL (
    SELECT id AS repost FROM twinfeed.posts WHERE repost_of = target AND author_id = $2::text AND deleted IS FALSE
    UNION ALL SELECT '' FROM twinfeed.posts WHERE reply_to = target AND author_id = $2::text AND deleted IS FALSE
    UNION ALL SELECT '' FROM twinfeed.posts WHERE quote_of = target AND author_id = $2::text AND deleted IS FALSE
    LIMIT 1) response;

-- name: ViewedBelow :many
SELECT viewed_ms, post_id FROM twinfeed.reactions
WHERE user_id = $1 AND viewed_ms <> 0 AND (viewed_ms, post_id) < ($2::bigint, $3::text)
ORDER BY viewed_ms DESC, post_id DESC LIMIT $4;

-- name: ExportEvents :many
SELECT user_id, first_ms, brief, details FROM twinfeed.packs p
WHERE NOT EXISTS (SELECT FROM twinfeed.users gone WHERE gone.id = p.user_id AND gone.deleted);

-- name: EraseImpressionPacks :execrows
DELETE FROM twinfeed.impression_packs p WHERE p.user_id = $1 AND p.revision <= (
    SELECT max(revision) FROM (SELECT revision FROM twinfeed.impression_packs o WHERE o.user_id = $1 ORDER BY revision LIMIT $2) oldest);

-- name: EraseActionPacks :execrows
DELETE FROM twinfeed.action_packs WHERE ctid = ANY (array(SELECT ctid FROM twinfeed.action_packs p WHERE p.user_id = $1 LIMIT $2));

-- name: EraseIDBuckets :execrows
DELETE FROM twinfeed.event_id_buckets WHERE ctid = ANY (array(SELECT ctid FROM twinfeed.event_id_buckets b WHERE b.user_id = $1 LIMIT $2));

-- name: LockActivities :exec
SELECT FROM twinfeed.activity WHERE user_id = ANY ($1::text[]) ORDER BY user_id FOR UPDATE;

-- name: DeleteActivity :exec
DELETE FROM twinfeed.activity WHERE user_id = $1;
