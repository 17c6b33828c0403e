-- +goose Up

-- The training run whose weights are live (ranking.Training).
CREATE TABLE ranking_weights (
    one bool PRIMARY KEY DEFAULT true CHECK (one),
    trained_at timestamptz NOT NULL DEFAULT now(),
    training json NOT NULL
);

-- These let the ranking model read history by time. Impressions are too many for a B-tree, and arrive nearly in order.
CREATE INDEX events_impressions ON events USING brin (at_ms) WITH (autosummarize = on) WHERE type = 0;
CREATE INDEX posts_responses_recent ON posts (published_ms) WHERE NOT deleted AND coalesce(repost_of, reply_to, quote_of) IS NOT NULL;
CREATE INDEX users_deleted_ids ON users (id) WHERE deleted;
