-- +goose Up

-- How far twinfeed sync has come. There is a row from its first load until it is removed.
CREATE TABLE twinfeed.sync_state (
    one bool PRIMARY KEY DEFAULT true CHECK (one),
    -- What the last whole load was of: the mapping, and the source's history. Empty while a load is due.
    loaded text NOT NULL DEFAULT '',
    -- Positions in the source's WAL.
    loaded_lsn bigint NOT NULL DEFAULT 0,
    applied_lsn bigint NOT NULL DEFAULT 0,
    -- twinfeed has all that the source had at this time.
    as_of_ms bigint NOT NULL,
    retained_bytes bigint NOT NULL DEFAULT 0,
    refused bigint NOT NULL DEFAULT 0,
    repairs_asked bigint NOT NULL DEFAULT 0,
    repairs_done bigint NOT NULL DEFAULT 0,
    problem text NOT NULL DEFAULT ''
);

-- A user whom sync withholds counts as suspended. The planner inlines this, so queries that call it use the index.
CREATE FUNCTION twinfeed.suspended(fields json) RETURNS bool LANGUAGE sql IMMUTABLE PARALLEL SAFE
RETURN fields->>'suspended' = 'true' OR fields->>'withheld' = 'true';

CREATE INDEX users_inactive ON twinfeed.users (id) WHERE deleted OR twinfeed.suspended(fields);
DROP INDEX twinfeed.users_inactive_ids;
