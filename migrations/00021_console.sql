-- +goose Up

-- When a worker stops the experiment, if nobody has by then.
ALTER TABLE twinfeed.experiments ADD ends_ms bigint;

-- How the latest runs of training went, whether or not their weights went live.
CREATE TABLE twinfeed.training_runs (
    at_ms bigint PRIMARY KEY,
    trials json NOT NULL
);
