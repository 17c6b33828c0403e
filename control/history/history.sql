-- name: NewestPosts :one
SELECT count(*) AS found, coalesce(min(published_ms), 0)::bigint AS oldest_ms
FROM (SELECT published_ms FROM twinfeed.posts WHERE listed ORDER BY 1 DESC LIMIT sqlc.arg(most)::bigint) newest;

-- name: NewestActions :one
-- A pack's events count at the time of its last, so no more than were found lie after oldest_ms.
SELECT coalesce(sum(events), 0)::bigint AS found, coalesce(min(last_ms), 0)::bigint AS oldest_ms FROM (
    SELECT last_ms, events, sum(events) OVER (ORDER BY last_ms DESC ROWS UNBOUNDED PRECEDING) - events AS newer FROM (
        (SELECT last_ms, events FROM twinfeed.packs WHERE acts ORDER BY 1 DESC LIMIT sqlc.arg(most)::bigint)
        UNION ALL
        (SELECT published_ms, 1::smallint FROM twinfeed.posts WHERE NOT deleted AND coalesce(repost_of, reply_to, quote_of) IS NOT NULL
         ORDER BY 1 DESC LIMIT sqlc.arg(most)::bigint)) newest) counted
WHERE newer < sqlc.arg(most)::bigint;

-- name: PostsBetween :many
-- A deleted user's rows stay until they are erased, but must not come back into the model, here or below.
SELECT p.id, p.deleted, coalesce(p.outline, p.fields) AS fields FROM twinfeed.posts p
WHERE (listed OR NOT listed AND NOT deleted AND channel IS NOT NULL) AND published_ms > $1 AND published_ms <= $2
    AND NOT EXISTS (SELECT FROM twinfeed.users u WHERE u.deleted AND u.id = author_id)
ORDER BY published_ms, p.id;

-- name: PostsByID :many
SELECT id, deleted OR EXISTS (SELECT FROM twinfeed.users u WHERE u.deleted AND u.id = author_id) AS deleted, fields
FROM unnest($1::text[]) wanted(post),
LATERAL (SELECT id, deleted, author_id, coalesce(outline, fields) AS fields FROM twinfeed.posts WHERE id = post LIMIT 1) found;

-- name: ActionsBetween :many
-- $3 is the packs.LastBound of $2. $4 is the type of event that stands for a reply, and $5 that for a repost or quote.
SELECT first_ms, revision, user_id, place, brief, details FROM (
    SELECT first_ms, revision, user_id, place, brief, details
    FROM twinfeed.packs WHERE acts AND last_ms > $1::bigint AND first_ms <= $2::bigint AND last_ms <= $3::bigint
    UNION ALL
    SELECT published_ms, 0, author_id, 0, twinfeed.single_event(type, 0, 0, false, target, NULL, NULL), ''
    FROM twinfeed.posts, LATERAL (VALUES (reply_to, $4::smallint), (coalesce(repost_of, quote_of), $5::smallint)) response(target, type)
    WHERE NOT deleted AND coalesce(repost_of, reply_to, quote_of) IS NOT NULL
        AND NOT withheld AND published_ms > $1::bigint AND published_ms <= $2::bigint AND target IS NOT NULL
) actions
WHERE NOT EXISTS (SELECT FROM twinfeed.users u WHERE (u.deleted OR twinfeed.suspended(u.fields)) AND u.id = user_id)
ORDER BY first_ms, revision, user_id, place;

-- name: ImpressionsBetween :many
-- $3 is the packs.LastBound of $2.
SELECT first_ms, revision, user_id, place, brief, ''::bytea AS details FROM twinfeed.packs
WHERE shows AND last_ms > $1::bigint AND first_ms <= $2::bigint AND last_ms <= $3::bigint
    AND NOT EXISTS (SELECT FROM twinfeed.users u WHERE (u.deleted OR twinfeed.suspended(u.fields)) AND u.id = user_id)
ORDER BY last_ms, user_id, revision, place;

-- name: ImpressionsOf :many
-- IS TRUE keeps the planner from reading all that each of the users was ever shown.
SELECT first_ms, revision, user_id, place, brief, details FROM twinfeed.packs
WHERE shows AND last_ms > $1::bigint AND first_ms <= $2::bigint AND last_ms <= $3::bigint
    AND (user_id IN (SELECT unnest($4::text[]))) IS TRUE
ORDER BY last_ms, user_id, revision, place;

-- name: ActionsUpTo :many
-- $4 and $5 are those of ActionsBetween.
SELECT first_ms, revision, user_id, place, brief, details FROM (
    SELECT first_ms, revision, user_id, place, brief, details FROM (
        SELECT first_ms, revision, user_id, place, brief, details, sum(events) OVER (ORDER BY revision DESC, place DESC) - events AS later FROM (
            SELECT first_ms, revision, user_id, place, brief, details, events FROM twinfeed.packs
            WHERE user_id = $1::text AND acts AND first_ms + 0 <= $2::bigint ORDER BY revision DESC LIMIT $3::bigint) last) counted
    WHERE later < $3::bigint
    UNION ALL
    SELECT published_ms, 0, author_id, 0, twinfeed.single_event(type, 0, 0, false, target, NULL, NULL), '' FROM (
        SELECT published_ms, author_id, reply_to, repost_of, quote_of, withheld FROM twinfeed.posts
        WHERE author_id = $1::text AND NOT deleted AND coalesce(repost_of, reply_to, quote_of) IS NOT NULL AND published_ms <= $2::bigint
        ORDER BY published_ms DESC LIMIT $3::bigint) responses,
    LATERAL (VALUES (reply_to, $4::smallint), (coalesce(repost_of, quote_of), $5::smallint)) response(target, type)
    WHERE NOT withheld AND target IS NOT NULL
) actions
WHERE NOT EXISTS (SELECT FROM twinfeed.users u WHERE (u.deleted OR twinfeed.suspended(u.fields)) AND u.id = $1::text)
ORDER BY revision, place;

-- name: Standings :many
SELECT coalesce((SELECT revision FROM twinfeed.activity WHERE user_id = wanted), 0)::bigint AS revision,
    EXISTS (SELECT FROM twinfeed.users WHERE id = wanted AND deleted) AS deleted,
    EXISTS (SELECT FROM twinfeed.users WHERE id = wanted AND twinfeed.suspended(fields)) AS suspended
FROM unnest($1::text[]) WITH ORDINALITY w(wanted, n) ORDER BY n;

-- name: EventsOf :many
-- packs.FromWeekOf completes this. IS TRUE keeps the planner from the index that holds everyone's unpacked actions.
SELECT first_ms, revision, user_id, place, brief, details
FROM unnest($1::text[], $2::bigint[], $3::bigint[]) w(wanted, after, through), LATERAL (
    SELECT first_ms, revision, user_id, place, brief, (CASE WHEN acts THEN details END)::bytea AS details FROM twinfeed.packs
    WHERE user_id = wanted AND revision > after AND revision <= through AND last_ms + 0 > $5::bigint
        AND (acts IS TRUE OR received_at >= '-infinity' AND received_at >= $4::timestamptz)
    ORDER BY revision, place) found;

-- name: ServerTime :one
SELECT now()::timestamptz;

-- name: LiveTraining :one
SELECT coalesce((SELECT training FROM twinfeed.ranking_weights), 'null')::json AS training;

-- name: SetLiveTraining :exec
INSERT INTO twinfeed.ranking_weights (training) VALUES (sqlc.arg(training))
ON CONFLICT (one) DO UPDATE SET training = excluded.training, trained_at = now();

-- name: AddTrainingRun :exec
WITH pruned AS (DELETE FROM twinfeed.training_runs WHERE at_ms <= (SELECT at_ms FROM twinfeed.training_runs ORDER BY at_ms DESC OFFSET 99 LIMIT 1))
INSERT INTO twinfeed.training_runs (at_ms, trials) VALUES ($1, $2) ON CONFLICT (at_ms) DO NOTHING;

-- name: TrainingRuns :many
SELECT at_ms, trials FROM twinfeed.training_runs ORDER BY at_ms DESC;
