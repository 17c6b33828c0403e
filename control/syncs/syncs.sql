-- name: SyncState :one
SELECT loaded, loaded_lsn, applied_lsn, as_of_ms, retained_bytes, refused, repairs_asked, repairs_done, problem FROM twinfeed.sync_state;

-- name: BeginSyncLoad :exec
INSERT INTO twinfeed.sync_state (as_of_ms) VALUES ($1) ON CONFLICT (one) DO UPDATE SET loaded = '', problem = '';

-- name: EndSyncLoad :exec
UPDATE twinfeed.sync_state SET loaded = $1, loaded_lsn = $2, applied_lsn = $3, repairs_done = $4;

-- name: AdvanceSync :one
UPDATE twinfeed.sync_state SET applied_lsn = greatest(applied_lsn, sqlc.arg(applied_lsn)::bigint), as_of_ms = sqlc.arg(as_of_ms),
    retained_bytes = sqlc.arg(retained_bytes), refused = refused + sqlc.arg(refused), problem = ''
RETURNING (repairs_asked > repairs_done)::bool AS repair_due;

-- name: AskSyncRepair :one
INSERT INTO twinfeed.sync_state (as_of_ms, repairs_asked) VALUES ($1, 1) ON CONFLICT (one) DO UPDATE SET repairs_asked = sync_state.repairs_asked + 1
RETURNING repairs_asked;

-- name: NoteSyncProblem :exec
UPDATE twinfeed.sync_state SET problem = $1;

-- name: ForgetSync :exec
DELETE FROM twinfeed.sync_state;
