-- name: CountActions :exec
-- The last parameter of each statement that changes rows is the area of the change log that names whom they notify.
WITH changed AS (
    INSERT INTO twinfeed.notification_groups AS g (type, subject, day, first_ms, last_ms, actions, user_id)
    SELECT type, subject, day, first_ms, last_ms, change,
        CASE type WHEN 'follow' THEN subject ELSE coalesce((SELECT author_id FROM twinfeed.posts WHERE id = subject), '') END
    FROM (SELECT unnest($1::text[]) AS type, unnest($2::text[]) AS subject, unnest($3::bigint[]) AS day,
                 unnest($4::bigint[]) AS first_ms, unnest($5::bigint[]) AS last_ms, unnest($6::bigint[]) AS change) given
    ON CONFLICT (subject, type, day) DO UPDATE SET
        actions = g.actions + excluded.actions, first_ms = least(g.first_ms, excluded.first_ms), last_ms = greatest(g.last_ms, excluded.last_ms)
    RETURNING user_id)
INSERT INTO twinfeed.changes (keys) SELECT array_agg($7::text || user_id) FROM changed WHERE user_id <> '' HAVING count(*) > 0;

-- name: AddNotifyingPosts :exec
WITH added AS (
    INSERT INTO twinfeed.notifying_posts (post_id, author_id, is_mention, subject, at_ms, user_id)
    SELECT post, author, is_mention, subject, at_ms, notified
    FROM (SELECT unnest($1::text[]) AS post, unnest($2::bool[]) AS is_mention, unnest($3::text[]) AS subject,
                 unnest($4::bigint[]) AS at_ms, unnest($5::text[]) AS author) given,
    LATERAL (SELECT CASE WHEN is_mention THEN subject ELSE coalesce((SELECT author_id FROM twinfeed.posts WHERE id = subject), '') END AS notified OFFSET 0) n
    WHERE notified <> author
    ON CONFLICT DO NOTHING RETURNING user_id)
INSERT INTO twinfeed.changes (keys) SELECT array_agg($6::text || user_id) FROM added WHERE user_id <> '' HAVING count(*) > 0;

-- name: RemoveNotifyingPosts :exec
WITH gone AS (DELETE FROM twinfeed.notifying_posts WHERE post_id = ANY ($1::text[]) RETURNING user_id)
INSERT INTO twinfeed.changes (keys) SELECT array_agg($2::text || user_id) FROM gone WHERE user_id <> '' HAVING count(*) > 0;

-- name: AddressWaiting :exec
-- It gives the rows that waited for the posts $1 to the authors $2.
WITH groups AS (
    UPDATE twinfeed.notification_groups SET user_id = ($2::text[])[array_position($1::text[], subject)]
    WHERE user_id = '' AND subject = ANY ($1) RETURNING user_id
), posts AS (
    UPDATE twinfeed.notifying_posts SET user_id = ($2::text[])[array_position($1::text[], subject)]
    WHERE user_id = '' AND subject = ANY ($1) RETURNING user_id)
INSERT INTO twinfeed.changes (keys)
SELECT array_agg(DISTINCT $3::text || user_id) FROM (SELECT user_id FROM groups UNION ALL SELECT user_id FROM posts) addressed HAVING count(*) > 0;

-- name: WaitingForArrivedPosts :many
SELECT subject, author_id::text AS author FROM (
    SELECT subject FROM twinfeed.notification_groups WHERE user_id = ''
    UNION SELECT subject FROM twinfeed.notifying_posts WHERE user_id = '') waiting,
LATERAL (SELECT author_id FROM twinfeed.posts WHERE id = subject AND author_id IS NOT NULL LIMIT 1) arrived LIMIT $1;

-- name: ExpireNotifications :exec
WITH groups AS (DELETE FROM twinfeed.notification_groups WHERE last_ms < $1::bigint)
DELETE FROM twinfeed.notifying_posts WHERE at_ms < $1::bigint;

-- name: EraseNotificationGroups :execrows
DELETE FROM twinfeed.notification_groups WHERE ctid = ANY (array(SELECT ctid FROM twinfeed.notification_groups g WHERE g.user_id = $1 LIMIT $2));

-- name: EraseNotifyingPosts :execrows
DELETE FROM twinfeed.notifying_posts WHERE ctid = ANY (array(SELECT ctid FROM twinfeed.notifying_posts p WHERE p.user_id = $1 LIMIT $2));

-- name: NotificationGroups :many
-- It gives up to $6 groups whose last action lies below ($2, $3), which is on the day $4, back to the day $5.
-- Up to $7 more have actions on both sides of that place. A user's reposts of one post are one share, and so one actor.
SELECT n - 1 AS i, type, subject, day, last_ms, id,
    CASE type WHEN 'repost' THEN least(actions, (SELECT shares FROM twinfeed.post_counts WHERE post_id = subject)) ELSE actions END AS actors
FROM unnest($1::text[]) WITH ORDINALITY wanted(viewer, n), LATERAL (
    (SELECT type, subject, day, last_ms, actions, type || ':' || day || ':' || subject AS id FROM twinfeed.notification_groups
     WHERE user_id = viewer AND day = $4::bigint AND actions > 0 AND first_ms <= $2::bigint
        AND (last_ms, type || ':' || day || ':' || subject) >= ($2::bigint, $3::text)
     ORDER BY last_ms DESC LIMIT $7)
    UNION ALL
    (SELECT type, subject, day, last_ms, actions, type || ':' || day || ':' || subject AS id FROM twinfeed.notification_groups
     WHERE user_id = viewer AND day BETWEEN $5::bigint AND $4::bigint AND actions > 0
        AND (last_ms, type || ':' || day || ':' || subject) < ($2::bigint, $3::text)
     ORDER BY day DESC, last_ms DESC, id DESC LIMIT $6)) found;

-- name: NotifyingPosts :many
SELECT n - 1 AS i, at_ms, post_id FROM unnest($1::text[]) WITH ORDINALITY wanted(viewer, n), LATERAL (
    SELECT DISTINCT at_ms, post_id FROM twinfeed.notifying_posts
    WHERE user_id = viewer AND at_ms BETWEEN $4::bigint AND $2::bigint AND (at_ms, 'post:' || post_id) < ($2::bigint, $3::text)
        AND author_id <> ALL (coalesce($6::text[], '{}'))
    ORDER BY at_ms DESC, post_id DESC LIMIT $5) found;

-- name: NotificationMarkers :many
SELECT n - 1 AS i, fields->>'at' AS at FROM unnest($1::text[]) WITH ORDINALITY wanted(viewer, n),
LATERAL (SELECT fields FROM twinfeed.notification_markers WHERE user_id = viewer AND fields->>'at' IS NOT NULL LIMIT 1) found;

-- name: NotificationActions :many
-- It gives each group's latest actions, without those of suspended and deleted users. A repost's action is the repost.
SELECT n - 1 AS i, at, actor, repost
FROM unnest($1::text[], $2::text[], $3::bigint[], $4::bigint[], $5::bigint[]) WITH ORDINALITY wanted(type, subject, since, until, most, n), LATERAL (
    (SELECT like_ms AS at, user_id AS actor, '' AS repost FROM twinfeed.reactions r
     WHERE type = 'like' AND post_id = subject AND flags & 1 <> 0 AND like_ms BETWEEN since AND until
        AND (SELECT true FROM twinfeed.users u WHERE u.id = r.user_id AND (u.deleted OR twinfeed.suspended(u.fields))) IS NULL
     ORDER BY like_ms DESC, user_id DESC LIMIT most)
    UNION ALL
    (SELECT at_ms, user_id, '' FROM twinfeed.follows f
     WHERE type = 'follow' AND target_id = subject AND NOT deleted AND at_ms IS NOT NULL AND coalesce(at_ms, created_stamp / 1000) BETWEEN since AND until
        AND (SELECT true FROM twinfeed.users u WHERE u.id = f.user_id AND (u.deleted OR twinfeed.suspended(u.fields))) IS NULL
     ORDER BY coalesce(at_ms, created_stamp / 1000) DESC, user_id DESC LIMIT most)
    UNION ALL
    (SELECT published_ms, author_id, id FROM twinfeed.posts
     WHERE type = 'repost' AND repost_of = subject AND NOT deleted AND NOT withheld AND published_ms BETWEEN since AND until
     ORDER BY published_ms DESC, id DESC LIMIT most)) found;
