-- +goose Up

-- The columns that every kind of fact has. Stamps are microseconds on this server's clock.
CREATE TEMPORARY TABLE fact (
    version bigint,
    created_stamp bigint NOT NULL,
    deleted_stamp bigint,
    -- Counts the row's changes, so that a write based on an outdated read is noticed.
    revision bigint NOT NULL,
    deleted bool NOT NULL,
    -- json, not jsonb: a post's data must come back untouched.
    fields json NOT NULL
) ON COMMIT DROP;

CREATE TABLE users (
    LIKE fact INCLUDING DEFAULTS,
    id text COLLATE "C" NOT NULL,
    PRIMARY KEY (id)
);

CREATE TABLE settings (
    LIKE fact INCLUDING DEFAULTS,
    user_id text COLLATE "C" NOT NULL,
    PRIMARY KEY (user_id)
);

CREATE TABLE markers (
    LIKE fact INCLUDING DEFAULTS,
    user_id text COLLATE "C" NOT NULL,
    PRIMARY KEY (user_id)
);

-- The columns after id repeat fields that indexes need.
CREATE TABLE posts (
    LIKE fact INCLUDING DEFAULTS,
    id text COLLATE "C" NOT NULL,
    author_id text COLLATE "C",
    published_ms bigint,
    listed bool NOT NULL,
    repost_of text COLLATE "C",
    reply_to text COLLATE "C",
    quote_of text COLLATE "C",
    base_counts jsonb,
    PRIMARY KEY (id)
);
-- An undone repost stays in timelines, unseen, because it may hold the place of other people's reposts.
CREATE INDEX posts_timeline ON posts (author_id, published_ms, id) WHERE NOT deleted OR repost_of IS NOT NULL;
CREATE INDEX posts_latest ON posts (published_ms, id) INCLUDE (base_counts) WHERE listed;
CREATE INDEX posts_reposts ON posts (repost_of, author_id) WHERE repost_of IS NOT NULL;
CREATE INDEX posts_responses ON posts (author_id, published_ms) WHERE NOT deleted AND coalesce(repost_of, reply_to, quote_of) IS NOT NULL;
CREATE INDEX posts_deleted ON posts (author_id) WHERE deleted AND author_id IS NOT NULL;

-- Listed posts by tag ('t'), category ('c') and community ('g').
CREATE TABLE post_topics (
    published_ms bigint NOT NULL,
    topic text COLLATE "C" NOT NULL,
    post_id text COLLATE "C" NOT NULL,
    PRIMARY KEY (topic, published_ms, post_id)
);

CREATE TABLE follows (
    LIKE fact INCLUDING DEFAULTS,
    user_id text COLLATE "C" NOT NULL,
    target_id text COLLATE "C" NOT NULL,
    PRIMARY KEY (user_id, target_id)
);
CREATE INDEX follows_target ON follows (target_id);
CREATE INDEX follows_ended ON follows (deleted_stamp) WHERE deleted AND version IS NULL;

CREATE TABLE blocks (
    LIKE fact INCLUDING DEFAULTS,
    user_id text COLLATE "C" NOT NULL,
    target_id text COLLATE "C" NOT NULL,
    PRIMARY KEY (user_id, target_id)
);
CREATE INDEX blocks_target ON blocks (target_id);

CREATE TABLE mutes (
    LIKE fact INCLUDING DEFAULTS,
    user_id text COLLATE "C" NOT NULL,
    target_id text COLLATE "C" NOT NULL,
    PRIMARY KEY (user_id, target_id)
);
CREATE INDEX mutes_target ON mutes (target_id);

CREATE TABLE muted_words (
    LIKE fact INCLUDING DEFAULTS,
    user_id text COLLATE "C" NOT NULL,
    word text COLLATE "C" NOT NULL,
    PRIMARY KEY (user_id, word)
);

CREATE TABLE communities (
    LIKE fact INCLUDING DEFAULTS,
    id text COLLATE "C" NOT NULL,
    PRIMARY KEY (id)
);

CREATE TABLE members (
    LIKE fact INCLUDING DEFAULTS,
    community_id text COLLATE "C" NOT NULL,
    user_id text COLLATE "C" NOT NULL,
    PRIMARY KEY (community_id, user_id)
);
CREATE INDEX members_user ON members (user_id);

CREATE TABLE featured (
    LIKE fact INCLUDING DEFAULTS,
    post_id text COLLATE "C" NOT NULL,
    PRIMARY KEY (post_id)
);

-- +goose StatementBegin
CREATE FUNCTION expect_rows(written bigint, expected bigint) RETURNS void LANGUAGE plpgsql AS $$
BEGIN
    IF written <> expected THEN
        RAISE 'another transaction changed one of these facts' USING ERRCODE = 'serialization_failure';
    END IF;
END $$;
-- +goose StatementEnd
