-- name: BeginListRoutes :exec
INSERT INTO twinfeed.list_routes (user_id, list_id, is_member, target, created_stamp)
SELECT unnest($1::text[]), unnest($2::text[]), unnest($3::bool[]), unnest($4::text[]), (date_part('epoch', now()) * 1e6)::bigint
ON CONFLICT (user_id, list_id, is_member, target) DO UPDATE
SET deleted = false, created_stamp = excluded.created_stamp, created_xid = excluded.created_xid;

-- name: EndListRoutes :exec
UPDATE twinfeed.list_routes SET deleted = true, deleted_stamp = (date_part('epoch', now()) * 1e6)::bigint, deleted_xid = pg_current_xact_id()
WHERE ctid = ANY (array(
    SELECT (SELECT ctid FROM twinfeed.list_routes r WHERE (r.user_id, r.list_id, r.is_member, r.target) = (owner, list, member, name))
    FROM (SELECT unnest($1::text[]) AS owner, unnest($2::text[]) AS list, unnest($3::bool[]) AS member, unnest($4::text[]) AS name) ended));

-- name: TrimListRoutes :exec
-- A list keeps the latest $3 of the routes that it has lost.
DELETE FROM twinfeed.list_routes WHERE ctid = ANY (array(
    SELECT ctid FROM twinfeed.list_routes r WHERE r.user_id = $1 AND r.list_id = $2 AND r.deleted ORDER BY r.deleted_stamp DESC OFFSET $3));

-- name: SweepListRoutes :exec
DELETE FROM twinfeed.list_routes WHERE deleted AND deleted_stamp < $1;

-- name: EraseListRoutes :execrows
DELETE FROM twinfeed.list_routes WHERE is_member AND target = $1;

-- name: ListRoutes :many
SELECT n - 1 AS i, is_member, target, deleted, created_stamp, coalesce(deleted_stamp, 0) AS deleted_stamp,
    twinfeed.known_xid(created_xid, (SELECT pg_current_snapshot())) AS created_xid,
    twinfeed.known_xid(deleted_xid, (SELECT pg_current_snapshot())) AS deleted_xid
FROM unnest($1::text[], $2::text[]) WITH ORDINALITY wanted(owner, list, n), LATERAL (
    SELECT is_member, target, deleted, created_stamp, deleted_stamp, created_xid, deleted_xid FROM twinfeed.list_routes
    WHERE user_id = owner AND list_id = list OFFSET 0) found;

-- name: ListsHolding :many
SELECT l.user_id, l.id, l.fields FROM twinfeed.list_routes r,
LATERAL (SELECT user_id, id, fields FROM twinfeed.lists WHERE user_id = r.user_id AND id = r.list_id LIMIT 1) l
WHERE is_member AND target = $1 AND NOT r.deleted AND NOT EXISTS (SELECT FROM twinfeed.users u WHERE u.deleted AND u.id = l.user_id) LIMIT $2;

-- name: UsersToErase :many
SELECT id FROM twinfeed.jobs JOIN twinfeed.users ON id = subject WHERE kind = 'erase' AND deleted;
