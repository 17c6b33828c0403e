-- +goose Up

CREATE TABLE deployment (
    one bool PRIMARY KEY DEFAULT true CHECK (one),
    -- Keeps deployments that share a Redis apart.
    id text NOT NULL DEFAULT left(md5(gen_random_uuid()::text), 8)
);
INSERT INTO deployment DEFAULT VALUES;

-- The newest key seals; all of them open.
CREATE TABLE cursor_keys (
    id smallint PRIMARY KEY,
    key bytea NOT NULL,
    created_at timestamptz NOT NULL DEFAULT now()
);

-- Active versions. The viewer is empty for lists that everyone shares.
CREATE TABLE pointers (
    serial bigint NOT NULL,
    built_ms bigint NOT NULL,
    basis bigint NOT NULL,
    viewer text COLLATE "C" NOT NULL,
    scene text COLLATE "C" NOT NULL,
    version_id text NOT NULL,
    PRIMARY KEY (viewer, scene)
) WITH (fillfactor = 60);

-- Durable commands, one for each subject: 'rebuild' a viewer's pool, 'erase' a user, run a 'periodic' job.
CREATE TABLE jobs (
    kind text COLLATE "C" NOT NULL,
    subject text COLLATE "C" NOT NULL,
    -- Counts requests, so that one which arrives during a run is not lost when the run ends.
    requests bigint NOT NULL DEFAULT 1,
    attempts int NOT NULL DEFAULT 0,
    requested_at timestamptz NOT NULL DEFAULT now(),
    due_at timestamptz NOT NULL,
    PRIMARY KEY (kind, subject)
);
CREATE INDEX jobs_due ON jobs (kind, due_at);

-- The change log: the cache keys that a transaction outdated. origin is set by a process that updates its own cache.
CREATE TABLE changes (
    xid xid8 NOT NULL DEFAULT pg_current_xact_id(),
    origin bigint NOT NULL DEFAULT 0,
    keys text[] NOT NULL
);
ALTER TABLE changes ALTER keys SET STORAGE EXTERNAL;
CREATE INDEX changes_xid ON changes (xid);

CREATE TABLE change_floor (floor xid8 NOT NULL, next xid8 NOT NULL);
INSERT INTO change_floor VALUES ('0', '0');

-- Crash recovery and promotion empty an unlogged table, and both may reuse transaction ids.
CREATE UNLOGGED TABLE fence_epoch (
    one bool PRIMARY KEY DEFAULT true CHECK (one),
    token uuid NOT NULL DEFAULT gen_random_uuid()
);
INSERT INTO fence_epoch DEFAULT VALUES;

-- Returns the keys of transactions that became visible since the snapshot prev. Comparing snapshots misses nothing;
-- a sequence number would, since transactions commit out of order. Stale statistics would turn the planner
-- to a sequential scan, hence the settings.
-- +goose StatementBegin
CREATE FUNCTION poll_changes(prev pg_snapshot, reader bigint, most int,
    OUT snap pg_snapshot, OUT stamp bigint, OUT epoch text, OUT behind bool, OUT changed text[])
LANGUAGE plpgsql STABLE SET enable_seqscan = off SET jit = off SET plan_cache_mode = force_generic_plan AS $$
BEGIN
    IF pg_is_in_recovery() THEN
        RAISE 'this server is a standby' USING ERRCODE = 'read_only_sql_transaction';
    END IF;
    snap := pg_current_snapshot();
    stamp := (date_part('epoch', clock_timestamp()) * 1e6)::bigint;
    SELECT token || '/' || xmin || '/' || date_part('epoch', pg_postmaster_start_time()) INTO epoch FROM fence_epoch;
    IF snap::text = prev::text THEN
        RETURN;
    END IF;
    SELECT (SELECT floor > pg_snapshot_xmin(prev) AND floor <= pg_snapshot_xmax(snap) FROM change_floor),
           array(SELECT unnest(keys) FROM (
                     SELECT keys, origin FROM changes WHERE xid >= pg_snapshot_xmax(prev) AND xid < pg_snapshot_xmax(snap)
                     UNION ALL
                     SELECT keys, origin FROM changes
                     WHERE xid = ANY (array(SELECT x FROM pg_snapshot_xip(prev) x WHERE pg_visible_in_snapshot(x, snap)))
                 ) visible WHERE origin <> reader LIMIT most)
    INTO behind, changed;
END $$;
-- +goose StatementEnd

-- Deletes what lay below the previous run's horizon, and rows that a restore left in the future.
-- +goose StatementBegin
CREATE FUNCTION prune_changes() RETURNS void LANGUAGE sql AS $$
    WITH moved AS (
        UPDATE change_floor SET floor = least(next, pg_snapshot_xmin(pg_current_snapshot())),
                                next = pg_snapshot_xmin(pg_current_snapshot()) RETURNING floor)
    DELETE FROM changes WHERE xid < (SELECT floor FROM moved) OR xid >= pg_snapshot_xmax(pg_current_snapshot())
$$;
-- +goose StatementEnd
