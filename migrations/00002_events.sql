-- +goose Up

-- One row for each user with events. Its lock orders that user's batches, and revision counts them.
CREATE TABLE activity (
    revision bigint NOT NULL,
    -- The revision of the last batch with more than viewing events.
    feedback_revision bigint NOT NULL,
    user_id text COLLATE "C" PRIMARY KEY
) WITH (fillfactor = 70);

-- Partitioned by arrival, so imported history gets a whole retention period. type is a feed.EventType.
CREATE TABLE events (
    received_at timestamptz NOT NULL DEFAULT now(),
    at_ms bigint NOT NULL,
    revision bigint NOT NULL,
    duration_ms bigint NOT NULL,
    progress real NOT NULL,
    type smallint NOT NULL,
    throttled bool NOT NULL,
    user_id text COLLATE "C" NOT NULL,
    post_id text COLLATE "C" NOT NULL,
    id text COLLATE "C",
    variant text COLLATE "C",
    detail json
) PARTITION BY RANGE (received_at);
CREATE INDEX events_revision ON events (user_id, revision);
-- Impressions (0) and heartbeats (1) are most events and say little about taste.
CREATE INDEX events_taste ON events (user_id, at_ms) WHERE type > 1;
CREATE INDEX events_recent ON events (at_ms) WHERE type > 1;

-- +goose StatementBegin
CREATE FUNCTION add_event_partitions() RETURNS void LANGUAGE plpgsql SET timezone = 'UTC' AS $$
DECLARE
    week timestamptz;
    name text;
BEGIN
    PERFORM pg_advisory_xact_lock(hashtext('twinfeed event partitions'));
    FOR week IN SELECT date_trunc('week', now()) + n * interval '7 days' FROM generate_series(0, 1) n LOOP
        name := 'events_' || to_char(week, 'YYYYMMDD');
        CONTINUE WHEN to_regclass(name) IS NOT NULL;
        -- Attaching, unlike PARTITION OF, does not block reads and writes of events.
        EXECUTE format('CREATE TABLE %I (LIKE events INCLUDING DEFAULTS)', name);
        EXECUTE format('ALTER TABLE events ATTACH PARTITION %I FOR VALUES FROM (%L) TO (%L)', name, week, week + interval '7 days');
    END LOOP;
END $$;
-- +goose StatementEnd
SELECT add_event_partitions();

CREATE TABLE event_ids (
    received_at timestamptz NOT NULL DEFAULT now(),
    user_id text COLLATE "C" NOT NULL,
    id text COLLATE "C" NOT NULL,
    PRIMARY KEY (user_id, id)
);
CREATE INDEX event_ids_age ON event_ids USING brin (received_at);

-- What a user's events on a post add up to (feed.Reaction). It outlives the events. A time of 0 means never.
CREATE TABLE reactions (
    like_ms bigint NOT NULL,
    collect_ms bigint NOT NULL,
    viewed_ms bigint NOT NULL,
    view_first_ms bigint NOT NULL,
    view_last_ms bigint NOT NULL,
    complete_first_ms bigint NOT NULL,
    complete_last_ms bigint NOT NULL,
    share_first_ms bigint NOT NULL,
    share_last_ms bigint NOT NULL,
    views bigint NOT NULL,
    completes bigint NOT NULL,
    shares bigint NOT NULL,
    comment_hour_ms bigint NOT NULL,
    comments_in_hour bigint NOT NULL,
    comments bigint NOT NULL,
    ranked_comments bigint NOT NULL,
    flags bigint NOT NULL,
    user_id text COLLATE "C" NOT NULL,
    post_id text COLLATE "C" NOT NULL,
    PRIMARY KEY (user_id, post_id)
);
CREATE INDEX reactions_history ON reactions (user_id, viewed_ms, post_id) WHERE viewed_ms <> 0;
CREATE INDEX reactions_stances ON reactions (user_id, post_id) INCLUDE (flags) WHERE flags <> 0;

-- Totals without a post's baseCounts. The ranked_ columns leave out what the abuse rules throttled.
CREATE TABLE post_counts (
    views bigint NOT NULL,
    likes bigint NOT NULL,
    comments bigint NOT NULL,
    collects bigint NOT NULL,
    shares bigint NOT NULL,
    completes bigint NOT NULL,
    ranked_likes bigint NOT NULL,
    ranked_comments bigint NOT NULL,
    reports bigint NOT NULL,
    post_id text COLLATE "C" PRIMARY KEY
) WITH (fillfactor = 80);
CREATE INDEX post_counts_reported ON post_counts (reports, post_id) WHERE reports > 0;
