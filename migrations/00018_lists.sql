-- +goose Up

-- New kinds of fact.
CREATE TABLE twinfeed.followed_tags (
    version bigint,
    created_stamp bigint NOT NULL,
    deleted_stamp bigint,
    revision bigint NOT NULL,
    created_xid xid8 DEFAULT pg_current_xact_id(),
    deleted_xid xid8,
    deleted boolean NOT NULL,
    fields json NOT NULL,
    field_versions json,
    user_id text COLLATE "C" NOT NULL,
    tag text COLLATE "C" NOT NULL,
    PRIMARY KEY (user_id, tag)
);

CREATE TABLE twinfeed.lists (
    version bigint,
    created_stamp bigint NOT NULL,
    deleted_stamp bigint,
    revision bigint NOT NULL,
    deleted boolean NOT NULL,
    fields json NOT NULL,
    field_versions json,
    user_id text COLLATE "C" NOT NULL,
    id text COLLATE "C" NOT NULL,
    PRIMARY KEY (user_id, id)
);

CREATE TABLE twinfeed.notification_markers (LIKE twinfeed.markers, PRIMARY KEY (user_id));
CREATE TABLE twinfeed.feed_markers (LIKE twinfeed.markers, feed text COLLATE "C", PRIMARY KEY (user_id, feed));

ALTER TABLE twinfeed.members ADD created_xid xid8, ADD deleted_xid xid8;
ALTER TABLE twinfeed.members ALTER created_xid SET DEFAULT pg_current_xact_id();

-- Each member and topic of a list, with when it came and went, as follows have it. A scroll keeps to those that it started with.
CREATE TABLE twinfeed.list_routes (
    created_stamp bigint NOT NULL,
    deleted_stamp bigint,
    created_xid xid8 NOT NULL DEFAULT pg_current_xact_id(),
    deleted_xid xid8,
    deleted boolean NOT NULL DEFAULT false,
    is_member boolean NOT NULL,
    user_id text COLLATE "C" NOT NULL,
    list_id text COLLATE "C" NOT NULL,
    target text COLLATE "C" NOT NULL,
    PRIMARY KEY (user_id, list_id, is_member, target)
);
CREATE INDEX list_routes_member ON twinfeed.list_routes (target) WHERE is_member;

-- A transaction that has yet to happen here came with a restore from another server, and reads as zero.
CREATE FUNCTION twinfeed.known_xid(id xid8, snapshot pg_snapshot) RETURNS xid8 LANGUAGE sql IMMUTABLE PARALLEL SAFE
    RETURN CASE WHEN pg_visible_in_snapshot(id, snapshot) THEN id ELSE '0' END;

-- A post in a channel is not "listed": its channel's topics have it. media_types and labels have a unit separator
-- between their entries. retagged_stamp is when an edit last changed what filters see of the post.
ALTER TABLE twinfeed.posts
    ADD channel text COLLATE "C", ADD expires_ms bigint, ADD pinned boolean NOT NULL DEFAULT false,
    ADD media_types text COLLATE "C", ADD labels text COLLATE "C", ADD retagged_stamp bigint;
CREATE INDEX posts_pinned ON twinfeed.posts (author_id, published_ms, id) WHERE pinned;
-- What has expired lies apart from what has not. A repost never expires here, since others' reposts may stand at its place.
CREATE INDEX posts_in_channel ON twinfeed.posts
    (author_id, channel, coalesce(CASE WHEN repost_of IS NULL THEN expires_ms END, 9223372036854775807), published_ms, id)
    WHERE channel IS NOT NULL;
CREATE INDEX posts_replies_by_time ON twinfeed.posts (reply_to, published_ms, id) WHERE reply_to IS NOT NULL AND NOT deleted;
CREATE INDEX posts_quotes_by_time ON twinfeed.posts (quote_of, published_ms, id) WHERE quote_of IS NOT NULL AND NOT deleted;
CREATE INDEX posts_reposts_by_time ON twinfeed.posts (repost_of, published_ms, id) WHERE repost_of IS NOT NULL AND NOT deleted AND NOT withheld;

-- The flags 1 and 2 are liked and collected.
CREATE INDEX reactions_likers ON twinfeed.reactions (post_id, like_ms, user_id) WHERE flags & 1 <> 0;
CREATE INDEX reactions_likes ON twinfeed.reactions (user_id, like_ms, post_id) WHERE flags & 1 <> 0;
CREATE INDEX reactions_collects ON twinfeed.reactions (user_id, collect_ms, post_id) WHERE flags & 2 <> 0;

-- A follow without a time stands at that of its arrival.
ALTER TABLE twinfeed.follows ADD at_ms bigint;
CREATE INDEX follows_target_by_time ON twinfeed.follows (target_id, coalesce(at_ms, created_stamp / 1000), user_id);
DROP INDEX twinfeed.follows_target;

CREATE TABLE twinfeed.person_counts (
    followers bigint NOT NULL,
    following bigint NOT NULL,
    posts bigint NOT NULL,
    user_id text COLLATE "C" PRIMARY KEY
) WITH (fillfactor = 80);
INSERT INTO twinfeed.person_counts (user_id, followers, following, posts)
SELECT person, sum(followers), sum(following), sum(posts) FROM (
    SELECT target_id person, count(*) followers, 0 following, 0 posts FROM twinfeed.follows WHERE NOT deleted GROUP BY 1
    UNION ALL SELECT user_id, 0, count(*), 0 FROM twinfeed.follows WHERE NOT deleted GROUP BY 1
    UNION ALL SELECT author_id, 0, 0, count(*) FROM twinfeed.posts WHERE NOT deleted AND NOT withheld AND author_id IS NOT NULL GROUP BY 1
) counted GROUP BY person;

-- Both tables say only where to look: who did it, and whether that still holds, is read with the page.
-- user_id is whom a row notifies. It is empty until the post that it is about has arrived.

-- The likes or reposts of one post, or the follows of one user, on one UTC day. No index has a column that a like changes.
CREATE TABLE twinfeed.notification_groups (
    day bigint NOT NULL,
    first_ms bigint NOT NULL,
    last_ms bigint NOT NULL,
    actions bigint NOT NULL,
    type text COLLATE "C" NOT NULL,
    subject text COLLATE "C" NOT NULL,
    user_id text COLLATE "C" NOT NULL,
    PRIMARY KEY (subject, type, day)
) WITH (fillfactor = 80);
CREATE INDEX notification_groups_user ON twinfeed.notification_groups (user_id, day);
CREATE INDEX notification_groups_waiting ON twinfeed.notification_groups (subject) WHERE user_id = '';
INSERT INTO twinfeed.notification_groups (type, subject, user_id, day, first_ms, last_ms, actions)
SELECT type, subject, coalesce((SELECT author_id FROM twinfeed.posts WHERE id = subject), ''), at / 86400000, min(at), max(at), count(*) FROM (
    SELECT 'like' type, post_id subject, like_ms at FROM twinfeed.reactions WHERE flags & 1 <> 0
    UNION ALL SELECT 'repost', repost_of, published_ms FROM twinfeed.posts WHERE repost_of IS NOT NULL AND NOT deleted AND NOT withheld
) actions WHERE at > date_part('epoch', now() - interval '91 days') * 1000 GROUP BY type, subject, at / 86400000;

-- A post that answers or quotes the post subject, or that mentions the user subject.
CREATE TABLE twinfeed.notifying_posts (
    at_ms bigint NOT NULL,
    is_mention boolean NOT NULL,
    post_id text COLLATE "C" NOT NULL,
    author_id text COLLATE "C" NOT NULL,
    subject text COLLATE "C" NOT NULL,
    user_id text COLLATE "C" NOT NULL,
    PRIMARY KEY (post_id, is_mention, subject)
);
CREATE INDEX notifying_posts_user ON twinfeed.notifying_posts (user_id, at_ms, post_id);
CREATE INDEX notifying_posts_waiting ON twinfeed.notifying_posts (subject) WHERE user_id = '';
INSERT INTO twinfeed.notifying_posts (post_id, author_id, is_mention, subject, user_id, at_ms)
SELECT DISTINCT p.id, p.author_id, false, subject, coalesce(target.author_id, ''), p.published_ms
FROM twinfeed.posts p CROSS JOIN unnest(array[p.reply_to, p.quote_of]) subject LEFT JOIN twinfeed.posts target ON target.id = subject
WHERE subject IS NOT NULL AND NOT p.deleted AND p.author_id <> coalesce(target.author_id, '')
    AND p.published_ms > date_part('epoch', now() - interval '91 days') * 1000;

-- An older binary would serve restricted and expired posts, and leave all of this outdated.
UPDATE twinfeed.compatibility SET oldest_schema = 18;
