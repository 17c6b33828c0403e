-- +goose Up

-- Every state that the config has had. Version 0, the defaults, has no row.
CREATE TABLE config_versions (
    version bigint PRIMARY KEY CHECK (version > 0),
    at_ms bigint NOT NULL,
    actor text NOT NULL,
    note text NOT NULL,
    -- Only what operators set, so that all else follows the defaults of the running release.
    overrides json NOT NULL
);

-- Events carry an experiment's name, so its row stays after it stops.
CREATE TABLE experiments (
    name text COLLATE "C" PRIMARY KEY,
    started_ms bigint NOT NULL,
    stopped_ms bigint,
    actor text NOT NULL,
    note text NOT NULL,
    variants json NOT NULL
);
CREATE INDEX events_variant ON events (variant) WHERE variant IS NOT NULL;

-- What each process last said about itself.
CREATE TABLE instances (
    id text COLLATE "C" PRIMARY KEY,
    seen_ms bigint NOT NULL,
    state json NOT NULL
);

-- The console's figures in buckets of time, which all processes add to. totals add up; of peaks the highest stays.
CREATE TABLE stats (
    width_ms bigint NOT NULL,
    start_ms bigint NOT NULL,
    totals jsonb NOT NULL,
    peaks jsonb NOT NULL,
    PRIMARY KEY (width_ms, start_ms)
);
