CREATE SCHEMA twinfeed;
CREATE FUNCTION twinfeed.add_event_partition(day date) RETURNS void
    LANGUAGE plpgsql
    SET "TimeZone" TO 'UTC'
    SET "DateStyle" TO 'ISO'
    AS $$
DECLARE
    week timestamptz := date_trunc('week', day::timestamptz);
    name text := 'twinfeed.impression_packs_' || to_char(week, 'YYYYMMDD');
BEGIN
    PERFORM pg_advisory_xact_lock(hashtext('twinfeed event partitions'));
    IF to_regclass(name) IS NOT NULL THEN
        RETURN;
    END IF;
    -- Attaching, unlike PARTITION OF, does not block reads and writes of events.
    EXECUTE format('CREATE TABLE %s (LIKE twinfeed.impression_packs INCLUDING STORAGE) WITH (toast_tuple_target = 8160)', name);
    EXECUTE format('ALTER TABLE %s REPLICA IDENTITY FULL', name);
    EXECUTE format('ALTER TABLE twinfeed.impression_packs ATTACH PARTITION %s FOR VALUES FROM (%L) TO (%L)', name, week, week + interval '7 days');
END $$;
CREATE FUNCTION twinfeed.add_event_partitions() RETURNS void
    LANGUAGE plpgsql
    SET "TimeZone" TO 'UTC'
    AS $$
BEGIN
    PERFORM twinfeed.add_event_partition(current_date);
    PERFORM twinfeed.add_event_partition(current_date + 7);
END $$;
CREATE FUNCTION twinfeed.await_replay(wanted_epoch text, wanted_lsn bigint, by_mark boolean, patience interval) RETURNS text
    LANGUAGE plpgsql
    AS $$
DECLARE
    mark twinfeed.standby_mark;
    streamed_timeline int;
    deadline timestamptz := clock_timestamp() + patience;
BEGIN
    IF NOT pg_is_in_recovery() THEN
        RETURN 'not a standby';
    END IF;
    SELECT received_tli INTO streamed_timeline FROM pg_stat_wal_receiver;
    IF NOT FOUND THEN
        RETURN 'not streaming';
    ELSIF streamed_timeline IS NULL THEN
        RETURN 'hiding its timeline: GRANT pg_read_all_stats TO ' || quote_ident(current_user);
    END IF;
    SELECT * INTO mark FROM twinfeed.standby_mark WHERE one;
    -- On a later timeline, it has left this primary for a server that was promoted.
    IF mark.epoch IS DISTINCT FROM wanted_epoch OR mark.timeline <> streamed_timeline THEN
        RETURN 'not following this primary';
    END IF;
    IF by_mark OR current_setting('transaction_isolation') <> 'read committed' THEN
        RETURN CASE WHEN mark.lsn >= wanted_lsn THEN 'ready' ELSE 'lagging' END;
    END IF;
    WHILE pg_last_wal_replay_lsn() - '0/0' < wanted_lsn LOOP
        IF clock_timestamp() >= deadline THEN
            RETURN 'lagging';
        END IF;
        PERFORM pg_sleep(0.001);
    END LOOP;
    RETURN 'ready';
END $$;
CREATE FUNCTION twinfeed.expect_rows(written bigint, expected bigint) RETURNS void
    LANGUAGE plpgsql
    AS $$
BEGIN
    IF written <> expected THEN
        RAISE 'another transaction changed one of these facts' USING ERRCODE = 'serialization_failure';
    END IF;
END $$;
CREATE FUNCTION twinfeed.known_xid(id xid8, snapshot pg_snapshot) RETURNS xid8
    LANGUAGE sql IMMUTABLE PARALLEL SAFE
    RETURN CASE WHEN pg_visible_in_snapshot(id, snapshot) THEN id ELSE '0'::xid8 END;
CREATE FUNCTION twinfeed.poll_changes(prev pg_snapshot, reader bigint, most integer, OUT snap pg_snapshot, OUT stamp bigint, OUT epoch text, OUT behind boolean, OUT changed text[]) RETURNS record
    LANGUAGE plpgsql STABLE
    SET enable_seqscan TO 'off'
    SET jit TO 'off'
    SET plan_cache_mode TO 'force_generic_plan'
    AS $$
BEGIN
    IF pg_is_in_recovery() THEN
        RAISE 'this server is a standby' USING ERRCODE = 'read_only_sql_transaction';
    END IF;
    snap := pg_current_snapshot();
    stamp := (date_part('epoch', clock_timestamp()) * 1e6)::bigint;
    SELECT token || '/' || xmin || '/' || date_part('epoch', pg_postmaster_start_time()) INTO epoch FROM twinfeed.fence_epoch;
    IF snap::text = prev::text THEN
        RETURN;
    END IF;
    SELECT (SELECT floor <= pg_snapshot_xmax(snap) AND (floor > pg_snapshot_xmax(prev) OR EXISTS (
                SELECT FROM pg_snapshot_xip(prev) x WHERE x < floor AND x <> ALL (floor_open) AND pg_visible_in_snapshot(x, snap)))
            FROM twinfeed.change_floor),
           array(SELECT unnest(keys) FROM (
                     SELECT keys, origin FROM twinfeed.changes WHERE xid >= pg_snapshot_xmax(prev) AND xid < pg_snapshot_xmax(snap)
                     UNION ALL
                     SELECT keys, origin FROM twinfeed.changes
                     WHERE xid = ANY (array(SELECT x FROM pg_snapshot_xip(prev) x WHERE pg_visible_in_snapshot(x, snap)))
                 ) visible WHERE origin <> reader LIMIT most)
    INTO behind, changed;
END $$;
CREATE FUNCTION twinfeed.prune_changes() RETURNS void
    LANGUAGE plpgsql
    AS $$
BEGIN
    -- One run at a time, so that the floor never moves back.
    PERFORM pg_advisory_xact_lock(hashtext('twinfeed change log'));
    WITH moved AS (
        UPDATE twinfeed.change_floor SET floor = least(next, pg_snapshot_xmax(snap)), floor_open = next_open,
                                         next = pg_snapshot_xmax(snap), next_open = array(SELECT pg_snapshot_xip(snap))
        FROM pg_current_snapshot() snap RETURNING floor, floor_open)
    DELETE FROM twinfeed.changes
    WHERE xid < (SELECT floor FROM moved) AND xid NOT IN (SELECT unnest(floor_open) FROM moved)
       OR xid >= pg_snapshot_xmax(pg_current_snapshot());
END $$;
CREATE FUNCTION twinfeed.single_event(type smallint, duration_ms bigint, progress real, throttled boolean, post_id text, id text, detail text) RETURNS bytea
    LANGUAGE sql STABLE PARALLEL SAFE
    AS $$
    SELECT '\x00'::bytea || int2send(type) || int8send(duration_ms) || float4send(progress) || boolsend(throttled)
        || textsend(post_id) || '\x00'::bytea || textsend(coalesce(id, '')) || '\x00'::bytea || textsend(coalesce(detail, ''))
$$;
CREATE TABLE twinfeed.action_packs (
    received_at timestamp with time zone NOT NULL,
    first_ms bigint NOT NULL,
    last_ms bigint NOT NULL,
    revision bigint NOT NULL,
    place integer NOT NULL,
    events smallint NOT NULL,
    impressions smallint NOT NULL,
    user_id text NOT NULL COLLATE pg_catalog."C",
    variant text COLLATE pg_catalog."C",
    brief bytea NOT NULL,
    details bytea NOT NULL
)
WITH (toast_tuple_target='8160');
ALTER TABLE ONLY twinfeed.action_packs ALTER COLUMN brief SET STORAGE EXTERNAL;
ALTER TABLE ONLY twinfeed.action_packs ALTER COLUMN details SET STORAGE EXTERNAL;
ALTER TABLE ONLY twinfeed.action_packs REPLICA IDENTITY FULL;
CREATE TABLE twinfeed.activity (
    revision bigint NOT NULL,
    feedback_revision bigint NOT NULL,
    user_id text NOT NULL COLLATE pg_catalog."C"
)
WITH (fillfactor='70');
CREATE TABLE twinfeed.blocks (
    version bigint,
    created_stamp bigint NOT NULL,
    deleted_stamp bigint,
    revision bigint NOT NULL,
    deleted boolean NOT NULL,
    fields json NOT NULL,
    user_id text NOT NULL COLLATE pg_catalog."C",
    target_id text NOT NULL COLLATE pg_catalog."C",
    field_versions json
);
CREATE TABLE twinfeed.change_floor (
    floor xid8 NOT NULL,
    next xid8 NOT NULL,
    floor_open xid8[] DEFAULT '{}'::xid8[] NOT NULL,
    next_open xid8[] DEFAULT '{}'::xid8[] NOT NULL
);
ALTER TABLE ONLY twinfeed.change_floor REPLICA IDENTITY FULL;
CREATE TABLE twinfeed.changes (
    xid xid8 DEFAULT pg_current_xact_id() NOT NULL,
    origin bigint DEFAULT 0 NOT NULL,
    keys text[] NOT NULL
);
ALTER TABLE ONLY twinfeed.changes ALTER COLUMN keys SET STORAGE EXTERNAL;
ALTER TABLE ONLY twinfeed.changes REPLICA IDENTITY FULL;
CREATE TABLE twinfeed.communities (
    version bigint,
    created_stamp bigint NOT NULL,
    deleted_stamp bigint,
    revision bigint NOT NULL,
    deleted boolean NOT NULL,
    fields json NOT NULL,
    id text NOT NULL COLLATE pg_catalog."C",
    field_versions json
);
CREATE TABLE twinfeed.compatibility (
    one boolean DEFAULT true NOT NULL,
    oldest_schema bigint NOT NULL,
    CONSTRAINT compatibility_one_check CHECK (one)
);
CREATE TABLE twinfeed.config_versions (
    version bigint NOT NULL,
    at_ms bigint NOT NULL,
    actor text NOT NULL,
    note text NOT NULL,
    overrides json NOT NULL,
    CONSTRAINT config_versions_version_check CHECK ((version > 0))
);
CREATE TABLE twinfeed.cursor_keys (
    id smallint NOT NULL,
    key bytea NOT NULL,
    created_at timestamp with time zone DEFAULT now() NOT NULL
);
CREATE TABLE twinfeed.deployment (
    one boolean DEFAULT true NOT NULL,
    id text DEFAULT "left"(md5((gen_random_uuid())::text), 8) NOT NULL,
    CONSTRAINT deployment_one_check CHECK (one)
);
CREATE TABLE twinfeed.discounts (
    views bigint NOT NULL,
    likes bigint NOT NULL,
    comments bigint NOT NULL,
    collects bigint NOT NULL,
    completes bigint NOT NULL,
    shares bigint NOT NULL,
    post_id text NOT NULL COLLATE pg_catalog."C",
    user_id text NOT NULL COLLATE pg_catalog."C"
);
CREATE TABLE twinfeed.event_id_buckets (
    low bigint NOT NULL,
    newest_week integer NOT NULL,
    user_id text NOT NULL COLLATE pg_catalog."C",
    entries bytea NOT NULL
)
WITH (fillfactor='80');
CREATE TABLE twinfeed.event_id_horizon (
    one boolean DEFAULT true NOT NULL,
    week integer NOT NULL,
    CONSTRAINT event_id_horizon_one_check CHECK (one)
);
CREATE TABLE twinfeed.experiments (
    name text NOT NULL COLLATE pg_catalog."C",
    started_ms bigint NOT NULL,
    stopped_ms bigint,
    actor text NOT NULL,
    note text NOT NULL,
    variants json NOT NULL
);
CREATE TABLE twinfeed.featured (
    version bigint,
    created_stamp bigint NOT NULL,
    deleted_stamp bigint,
    revision bigint NOT NULL,
    deleted boolean NOT NULL,
    fields json NOT NULL,
    post_id text NOT NULL COLLATE pg_catalog."C",
    field_versions json
);
CREATE TABLE twinfeed.feed_markers (
    version bigint,
    created_stamp bigint NOT NULL,
    deleted_stamp bigint,
    revision bigint NOT NULL,
    deleted boolean NOT NULL,
    fields json NOT NULL,
    user_id text NOT NULL COLLATE pg_catalog."C",
    field_versions json,
    feed text NOT NULL COLLATE pg_catalog."C"
);
CREATE UNLOGGED TABLE twinfeed.fence_epoch (
    one boolean DEFAULT true NOT NULL,
    token uuid DEFAULT gen_random_uuid() NOT NULL,
    CONSTRAINT fence_epoch_one_check CHECK (one)
);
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
    user_id text NOT NULL COLLATE pg_catalog."C",
    tag text NOT NULL COLLATE pg_catalog."C"
);
CREATE TABLE twinfeed.follows (
    version bigint,
    created_stamp bigint NOT NULL,
    deleted_stamp bigint,
    revision bigint NOT NULL,
    deleted boolean NOT NULL,
    fields json NOT NULL,
    user_id text NOT NULL COLLATE pg_catalog."C",
    target_id text NOT NULL COLLATE pg_catalog."C",
    field_versions json,
    created_xid xid8 DEFAULT pg_current_xact_id(),
    deleted_xid xid8,
    at_ms bigint
);
CREATE TABLE twinfeed.goose_db_version (
    id integer NOT NULL,
    version_id bigint NOT NULL,
    is_applied boolean NOT NULL,
    tstamp timestamp without time zone DEFAULT now() NOT NULL
);
ALTER TABLE twinfeed.goose_db_version ALTER COLUMN id ADD GENERATED BY DEFAULT AS IDENTITY (
    SEQUENCE NAME twinfeed.goose_db_version_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1
);
CREATE TABLE twinfeed.goose_lock (
    lock_id bigint NOT NULL,
    locked boolean DEFAULT false NOT NULL,
    locked_at timestamp with time zone,
    locked_by text,
    lease_expires_at timestamp with time zone,
    updated_at timestamp with time zone
);
CREATE TABLE twinfeed.import_shifts (
    latest_ms bigint NOT NULL,
    shift_ms bigint NOT NULL
);
CREATE TABLE twinfeed.impression_packs (
    received_at timestamp with time zone NOT NULL,
    first_ms bigint NOT NULL,
    last_ms bigint NOT NULL,
    revision bigint NOT NULL,
    place integer NOT NULL,
    events smallint NOT NULL,
    impressions smallint NOT NULL,
    user_id text NOT NULL COLLATE pg_catalog."C",
    variant text COLLATE pg_catalog."C",
    brief bytea NOT NULL,
    details bytea NOT NULL
)
PARTITION BY RANGE (received_at);
ALTER TABLE ONLY twinfeed.impression_packs ALTER COLUMN brief SET STORAGE EXTERNAL;
ALTER TABLE ONLY twinfeed.impression_packs ALTER COLUMN details SET STORAGE EXTERNAL;
ALTER TABLE ONLY twinfeed.impression_packs REPLICA IDENTITY FULL;
CREATE TABLE twinfeed.impression_packs_20270104 (
    received_at timestamp with time zone NOT NULL,
    first_ms bigint NOT NULL,
    last_ms bigint NOT NULL,
    revision bigint NOT NULL,
    place integer NOT NULL,
    events smallint NOT NULL,
    impressions smallint NOT NULL,
    user_id text NOT NULL COLLATE pg_catalog."C",
    variant text COLLATE pg_catalog."C",
    brief bytea NOT NULL,
    details bytea NOT NULL
)
WITH (toast_tuple_target='8160');
ALTER TABLE ONLY twinfeed.impression_packs_20270104 ALTER COLUMN brief SET STORAGE EXTERNAL;
ALTER TABLE ONLY twinfeed.impression_packs_20270104 ALTER COLUMN details SET STORAGE EXTERNAL;
ALTER TABLE ONLY twinfeed.impression_packs_20270104 REPLICA IDENTITY FULL;
CREATE TABLE twinfeed.impression_packs_20270111 (
    received_at timestamp with time zone NOT NULL,
    first_ms bigint NOT NULL,
    last_ms bigint NOT NULL,
    revision bigint NOT NULL,
    place integer NOT NULL,
    events smallint NOT NULL,
    impressions smallint NOT NULL,
    user_id text NOT NULL COLLATE pg_catalog."C",
    variant text COLLATE pg_catalog."C",
    brief bytea NOT NULL,
    details bytea NOT NULL
)
WITH (toast_tuple_target='8160');
ALTER TABLE ONLY twinfeed.impression_packs_20270111 ALTER COLUMN brief SET STORAGE EXTERNAL;
ALTER TABLE ONLY twinfeed.impression_packs_20270111 ALTER COLUMN details SET STORAGE EXTERNAL;
ALTER TABLE ONLY twinfeed.impression_packs_20270111 REPLICA IDENTITY FULL;
CREATE TABLE twinfeed.instances (
    id text NOT NULL COLLATE pg_catalog."C",
    seen_ms bigint NOT NULL,
    state json NOT NULL
);
CREATE TABLE twinfeed.jobs (
    kind text NOT NULL COLLATE pg_catalog."C",
    subject text NOT NULL COLLATE pg_catalog."C",
    requests bigint DEFAULT 1 NOT NULL,
    attempts integer DEFAULT 0 NOT NULL,
    requested_at timestamp with time zone DEFAULT now() NOT NULL,
    due_at timestamp with time zone NOT NULL
);
CREATE UNLOGGED TABLE twinfeed.like_counters (
    minute bigint NOT NULL,
    likes bigint NOT NULL,
    address bytea NOT NULL
);
CREATE TABLE twinfeed.list_routes (
    created_stamp bigint NOT NULL,
    deleted_stamp bigint,
    created_xid xid8 DEFAULT pg_current_xact_id() NOT NULL,
    deleted_xid xid8,
    deleted boolean DEFAULT false NOT NULL,
    is_member boolean NOT NULL,
    user_id text NOT NULL COLLATE pg_catalog."C",
    list_id text NOT NULL COLLATE pg_catalog."C",
    target text NOT NULL COLLATE pg_catalog."C"
);
CREATE TABLE twinfeed.lists (
    version bigint,
    created_stamp bigint NOT NULL,
    deleted_stamp bigint,
    revision bigint NOT NULL,
    deleted boolean NOT NULL,
    fields json NOT NULL,
    field_versions json,
    user_id text NOT NULL COLLATE pg_catalog."C",
    id text NOT NULL COLLATE pg_catalog."C"
);
CREATE TABLE twinfeed.markers (
    version bigint,
    created_stamp bigint NOT NULL,
    deleted_stamp bigint,
    revision bigint NOT NULL,
    deleted boolean NOT NULL,
    fields json NOT NULL,
    user_id text NOT NULL COLLATE pg_catalog."C",
    field_versions json
);
CREATE TABLE twinfeed.members (
    version bigint,
    created_stamp bigint NOT NULL,
    deleted_stamp bigint,
    revision bigint NOT NULL,
    deleted boolean NOT NULL,
    fields json NOT NULL,
    community_id text NOT NULL COLLATE pg_catalog."C",
    user_id text NOT NULL COLLATE pg_catalog."C",
    field_versions json,
    created_xid xid8 DEFAULT pg_current_xact_id(),
    deleted_xid xid8
);
CREATE TABLE twinfeed.muted_words (
    version bigint,
    created_stamp bigint NOT NULL,
    deleted_stamp bigint,
    revision bigint NOT NULL,
    deleted boolean NOT NULL,
    fields json NOT NULL,
    user_id text NOT NULL COLLATE pg_catalog."C",
    word text NOT NULL COLLATE pg_catalog."C",
    field_versions json
);
CREATE TABLE twinfeed.mutes (
    version bigint,
    created_stamp bigint NOT NULL,
    deleted_stamp bigint,
    revision bigint NOT NULL,
    deleted boolean NOT NULL,
    fields json NOT NULL,
    user_id text NOT NULL COLLATE pg_catalog."C",
    target_id text NOT NULL COLLATE pg_catalog."C",
    field_versions json
);
CREATE TABLE twinfeed.notification_groups (
    day bigint NOT NULL,
    first_ms bigint NOT NULL,
    last_ms bigint NOT NULL,
    actions bigint NOT NULL,
    type text NOT NULL COLLATE pg_catalog."C",
    subject text NOT NULL COLLATE pg_catalog."C",
    user_id text NOT NULL COLLATE pg_catalog."C"
)
WITH (fillfactor='80');
CREATE TABLE twinfeed.notification_markers (
    version bigint,
    created_stamp bigint NOT NULL,
    deleted_stamp bigint,
    revision bigint NOT NULL,
    deleted boolean NOT NULL,
    fields json NOT NULL,
    user_id text NOT NULL COLLATE pg_catalog."C",
    field_versions json
);
CREATE TABLE twinfeed.notifying_posts (
    at_ms bigint NOT NULL,
    is_mention boolean NOT NULL,
    post_id text NOT NULL COLLATE pg_catalog."C",
    author_id text NOT NULL COLLATE pg_catalog."C",
    subject text NOT NULL COLLATE pg_catalog."C",
    user_id text NOT NULL COLLATE pg_catalog."C"
);
CREATE TABLE twinfeed.optional_stores (
    name text NOT NULL,
    used boolean NOT NULL,
    lacked_ms bigint
);
CREATE TABLE twinfeed.unpacked_events (
    received_at timestamp with time zone DEFAULT now() NOT NULL,
    at_ms bigint NOT NULL,
    revision bigint NOT NULL,
    duration_ms bigint NOT NULL,
    progress real NOT NULL,
    type smallint NOT NULL,
    throttled boolean NOT NULL,
    user_id text NOT NULL COLLATE pg_catalog."C",
    post_id text NOT NULL COLLATE pg_catalog."C",
    id text COLLATE pg_catalog."C",
    variant text COLLATE pg_catalog."C",
    detail json
)
PARTITION BY RANGE (received_at);
ALTER TABLE ONLY twinfeed.unpacked_events REPLICA IDENTITY FULL;
CREATE VIEW twinfeed.single_packs AS
 SELECT (unpacked_events.type > 1) AS acts,
    (unpacked_events.type = 0) AS shows,
    unpacked_events.received_at,
    unpacked_events.at_ms AS first_ms,
    unpacked_events.at_ms AS last_ms,
    unpacked_events.revision,
    0 AS place,
    (1)::smallint AS events,
    (((unpacked_events.type = 0))::integer)::smallint AS impressions,
    unpacked_events.user_id,
    unpacked_events.variant,
    twinfeed.single_event(unpacked_events.type, unpacked_events.duration_ms, unpacked_events.progress, unpacked_events.throttled, unpacked_events.post_id, unpacked_events.id, (unpacked_events.detail)::text) AS brief,
    '\x'::bytea AS details
   FROM twinfeed.unpacked_events;
CREATE VIEW twinfeed.packs AS
 SELECT false AS acts,
    true AS shows,
    impression_packs.received_at,
    impression_packs.first_ms,
    impression_packs.last_ms,
    impression_packs.revision,
    impression_packs.place,
    impression_packs.events,
    impression_packs.impressions,
    impression_packs.user_id,
    impression_packs.variant,
    impression_packs.brief,
    impression_packs.details
   FROM twinfeed.impression_packs
UNION ALL
 SELECT true AS acts,
    false AS shows,
    action_packs.received_at,
    action_packs.first_ms,
    action_packs.last_ms,
    action_packs.revision,
    action_packs.place,
    action_packs.events,
    action_packs.impressions,
    action_packs.user_id,
    action_packs.variant,
    action_packs.brief,
    action_packs.details
   FROM twinfeed.action_packs
UNION ALL
 SELECT single_packs.acts,
    single_packs.shows,
    single_packs.received_at,
    single_packs.first_ms,
    single_packs.last_ms,
    single_packs.revision,
    single_packs.place,
    single_packs.events,
    single_packs.impressions,
    single_packs.user_id,
    single_packs.variant,
    single_packs.brief,
    single_packs.details
   FROM twinfeed.single_packs;
CREATE TABLE twinfeed.person_counts (
    followers bigint NOT NULL,
    following bigint NOT NULL,
    posts bigint NOT NULL,
    user_id text NOT NULL COLLATE pg_catalog."C"
)
WITH (fillfactor='80');
CREATE TABLE twinfeed.pointers (
    serial bigint NOT NULL,
    built_ms bigint NOT NULL,
    basis bigint NOT NULL,
    viewer text NOT NULL COLLATE pg_catalog."C",
    scene text NOT NULL COLLATE pg_catalog."C",
    version_id text NOT NULL
)
WITH (fillfactor='60');
CREATE TABLE twinfeed.post_counts (
    views bigint NOT NULL,
    likes bigint NOT NULL,
    comments bigint NOT NULL,
    collects bigint NOT NULL,
    shares bigint NOT NULL,
    completes bigint NOT NULL,
    ranked_likes bigint NOT NULL,
    ranked_comments bigint NOT NULL,
    reports bigint NOT NULL,
    post_id text NOT NULL COLLATE pg_catalog."C"
)
WITH (fillfactor='80');
CREATE TABLE twinfeed.post_topics (
    published_ms bigint NOT NULL,
    topic text NOT NULL COLLATE pg_catalog."C",
    post_id text NOT NULL COLLATE pg_catalog."C"
);
CREATE TABLE twinfeed.posts (
    version bigint,
    created_stamp bigint NOT NULL,
    deleted_stamp bigint,
    revision bigint NOT NULL,
    deleted boolean NOT NULL,
    fields json NOT NULL,
    id text NOT NULL COLLATE pg_catalog."C",
    author_id text COLLATE pg_catalog."C",
    published_ms bigint,
    listed boolean NOT NULL,
    repost_of text COLLATE pg_catalog."C",
    reply_to text COLLATE pg_catalog."C",
    quote_of text COLLATE pg_catalog."C",
    base_counts jsonb,
    field_versions json,
    created_xid xid8 DEFAULT pg_current_xact_id(),
    deleted_xid xid8,
    withheld boolean DEFAULT false NOT NULL,
    community_id text COLLATE pg_catalog."C",
    outline json,
    channel text COLLATE pg_catalog."C",
    expires_ms bigint,
    pinned boolean DEFAULT false NOT NULL,
    media_types text COLLATE pg_catalog."C",
    labels text COLLATE pg_catalog."C",
    retagged_stamp bigint
);
CREATE TABLE twinfeed.ranking_weights (
    one boolean DEFAULT true NOT NULL,
    trained_at timestamp with time zone DEFAULT now() NOT NULL,
    training json NOT NULL,
    CONSTRAINT ranking_weights_one_check CHECK (one)
);
CREATE TABLE twinfeed.reactions (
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
    user_id text NOT NULL COLLATE pg_catalog."C",
    post_id text NOT NULL COLLATE pg_catalog."C"
);
CREATE TABLE twinfeed.relation_packs (
    revision bigint NOT NULL,
    layout bigint,
    next_xid xid8,
    user_id text NOT NULL COLLATE pg_catalog."C",
    pack bytea
)
WITH (toast_tuple_target='8160');
ALTER TABLE ONLY twinfeed.relation_packs ALTER COLUMN pack SET STORAGE EXTERNAL;
CREATE UNLOGGED TABLE twinfeed.served (
    at_ms bigint NOT NULL,
    viewer text NOT NULL COLLATE pg_catalog."C",
    posts bytea NOT NULL
);
ALTER TABLE ONLY twinfeed.served REPLICA IDENTITY FULL;
CREATE TABLE twinfeed.settings (
    version bigint,
    created_stamp bigint NOT NULL,
    deleted_stamp bigint,
    revision bigint NOT NULL,
    deleted boolean NOT NULL,
    fields json NOT NULL,
    user_id text NOT NULL COLLATE pg_catalog."C",
    field_versions json
);
CREATE TABLE twinfeed.standby_mark (
    one boolean DEFAULT true NOT NULL,
    epoch text NOT NULL,
    timeline integer NOT NULL,
    lsn bigint NOT NULL,
    CONSTRAINT standby_mark_one_check CHECK (one)
);
CREATE TABLE twinfeed.stats (
    width_ms bigint NOT NULL,
    start_ms bigint NOT NULL,
    totals jsonb NOT NULL,
    peaks jsonb NOT NULL
);
CREATE TABLE twinfeed.unpacked_event_ids (
    received_at timestamp with time zone DEFAULT now() NOT NULL,
    user_id text NOT NULL COLLATE pg_catalog."C",
    id text NOT NULL COLLATE pg_catalog."C"
);
CREATE TABLE twinfeed.users (
    version bigint,
    created_stamp bigint NOT NULL,
    deleted_stamp bigint,
    revision bigint NOT NULL,
    deleted boolean NOT NULL,
    fields json NOT NULL,
    id text NOT NULL COLLATE pg_catalog."C",
    field_versions json
);
CREATE UNLOGGED TABLE twinfeed.versions (
    review_ms bigint NOT NULL,
    retired boolean DEFAULT false NOT NULL,
    key bytea NOT NULL,
    scene text NOT NULL,
    body bytea NOT NULL
)
WITH (toast_tuple_target='8160');
ALTER TABLE ONLY twinfeed.versions ALTER COLUMN body SET STORAGE EXTERNAL;
ALTER TABLE ONLY twinfeed.impression_packs ATTACH PARTITION twinfeed.impression_packs_20270104 FOR VALUES FROM ('2027-01-04 00:00:00+00') TO ('2027-01-11 00:00:00+00');
ALTER TABLE ONLY twinfeed.impression_packs ATTACH PARTITION twinfeed.impression_packs_20270111 FOR VALUES FROM ('2027-01-11 00:00:00+00') TO ('2027-01-18 00:00:00+00');
INSERT INTO twinfeed.action_packs VALUES
	('2027-01-04 21:15:32.430694+00', 1799097332430, 1799097332430, 1, 1, 3, 0, 'cy', NULL, '\x010c00187030303030330a0018703030303034040018703030303034', '\x000000'),
	('2027-01-04 21:15:32.430694+00', 1799097332430, 1799097332430, 1, 0, 2, 0, 'dee', NULL, '\x01060018703030303030070018703030303030', '\x0000'),
	('2027-01-04 21:15:32.430694+00', 1798838132429, 1798838132429, 1, 0, 1, 0, 'bo', NULL, '\x01020018703030303033', '\x00'),
	('2027-01-04 21:15:32.430694+00', 1799010932429, 1799010932429, 1, 1, 1, 0, 'bo', NULL, '\x01020018703030303033', '\x00'),
	('2027-01-04 21:15:32.430694+00', 1799097332430, 1799097332430, 1, 2, 5, 0, 'bo', NULL, '\x01060018703030303030080018703030303031100018703030303030100018703030303030030018703030303034', '\x000105e100008c07d2099ab3e6f4030c686f7404761470686f6e65'),
	('2027-01-04 21:15:32.443076+00', 1799097332433, 1799097332433, 1, 0, 1, 0, '60e97e447311d41113671a5b', NULL, '\x01020018703030303030', '\x00');
INSERT INTO twinfeed.activity VALUES
	(1, 1, 'cy'),
	(1, 1, 'dee'),
	(1, 0, '60e97e447311d41113671a5b'),
	(2, 1, 'bo');
INSERT INTO twinfeed.blocks VALUES
	(NULL, 1799097332422387, NULL, 1, false, '{}', 'bo', 'troll', NULL);
INSERT INTO twinfeed.change_floor VALUES
	('0', '0', '{}', '{}');
INSERT INTO twinfeed.changes VALUES
	('81850', 0, '{aann,acy,adee,l,ll,"lta,b",ltc|d,nann,ncy,ndee,pp00000,pp00001,pp00002,pp00003,pp00004,pp00005,pp00006,pp00007,pp00008,pp00009,pp00010,pp00011,uann,ucy,udee}'),
	('81851', 0, '{oann,oann,obo,ocy,odee}'),
	('81851', 0, '{oann,ocy,odee,otroll}'),
	('81851', 0, '{pp00002}'),
	('81851', 0, '{aann,acy,adee,atroll,cfans,cp00000,cp00002,fannbo,fcybo,fdeebo,ftrollbo,gbar,gclub,infans,inp00000,iofans,iop00000,iqp00000,irp00002,l,l@bo,l@cy,lgbar,lgclub,lhstories,lhstoriesl,ll,lmany,lmvideo,ltboats,ltspoiler,mbowork,nann,ncy,ndee,ntroll,pawkward,pedited,pending,pfans,pnever,pquote,preply,prepost,prich,pround,prude,pstory,pto-fans,pundone,pwaiting,rann,rcy,u1.0,uNULL,ubo,ucy,utroll,vbo,vcy,vtroll}'),
	('81852', 0, '{oann}'),
	('81852', 0, '{cp00000,cp00001,cp00003,cp00004,ebo,ecy,edee,ikp00000,rbo,rcy,rdee}'),
	('81853', 0, '{cp00000,e60e97e447311d41113671a5b}'),
	('81855', 0, '{kfeatured}'),
	('81856', 0, '{kconfig}'),
	('81858', 0, '{ebo}'),
	('81859', 0, '{oann}'),
	('81860', 0, '{kconfig}'),
	('81861', 0, '{kconfig}'),
	('81862', 0, '{kconfig}'),
	('81863', 967251736741014245, '{shot/}'),
	('81865', 967251736741014245, '{sfor-you/}'),
	('81866', 967251736741014245, '{ksettled}'),
	('81867', 967251736741014245, '{sfollowing/bo}'),
	('81869', 0, '{}');
INSERT INTO twinfeed.communities VALUES
	(NULL, 1799097332422387, NULL, 1, false, '{"labels":["drink"],"sensitive":true}', 'bar', NULL),
	(NULL, 1799097332422387, NULL, 1, false, '{"private":true}', 'club', NULL);
INSERT INTO twinfeed.compatibility VALUES
	(true, 18);
INSERT INTO twinfeed.config_versions VALUES
	(1, 1799097332453, 'operator', '', '{"feeds":{"stories":{"filter":{"channel":"stories"},"scene":"following"}}}'),
	(2, 1799097332463, 'operator', '', '{"feeds":{"stories":{"filter":{"channel":"stories"},"scene":"following"}},"hot":{"like":9}}'),
	(3, 1799097332465, 'operator', '', '{"feeds":{"stories":{"filter":{"channel":"stories"},"scene":"following"}},"hot":{"like":9,"view":2}}');
INSERT INTO twinfeed.cursor_keys VALUES
	(1, '\xfe32f0cfc7e72acbc89c9251b29cca7645120b77046b0fb8ee3833ead8cb472d', '2027-01-04 21:15:32.327217+00');
INSERT INTO twinfeed.deployment VALUES
	(true, '0ecbce2e');
INSERT INTO twinfeed.event_id_buckets VALUES
	(-9223372036854775808, 2975, 'bo', '\x8b5cc4df7eec7d320b9f');
INSERT INTO twinfeed.event_id_horizon VALUES
	(true, 2917);
INSERT INTO twinfeed.experiments VALUES
	('trial', 1799097332466, NULL, 'operator', '', '[{"name":"a","share":0.5,"patch":{}},{"name":"b","share":0.5,"patch":{"hot":{"like":8}}}]');
INSERT INTO twinfeed.featured VALUES
	(NULL, 1799097332452052, NULL, 1, false, '{"position":1,"scene":"hot"}', 'p00007', NULL);
INSERT INTO twinfeed.feed_markers VALUES
	(NULL, 1799097332455758, NULL, 1, false, '{"at":"2027-01-04T21:14:32.420Z","entryId":"story","itemId":"story"}', 'bo', NULL, 'stories');
INSERT INTO twinfeed.fence_epoch VALUES
	(true, '3cdba2c6-b255-4011-bbed-a2617c993e52');
INSERT INTO twinfeed.followed_tags VALUES
	(NULL, 1799097332422387, NULL, 1, '81851', NULL, false, '{}', NULL, 'bo', 'boats');
INSERT INTO twinfeed.follows VALUES
	(NULL, 1799097332422387, NULL, 1, false, '{"at":"2027-01-04T21:15:32.421Z"}', 'bo', 'ann', NULL, '81851', NULL, 1799097332421),
	(NULL, 1799097332422387, NULL, 1, false, '{"at":"2027-01-04T21:15:32.421Z","maxPerDay":1000}', 'bo', 'cy', NULL, '81851', NULL, 1799097332421),
	(3, 1799097332422387, 1799097332422387, 1, true, '{}', 'bo', 'dee', NULL, '81851', NULL, NULL),
	(NULL, 1799097332422387, NULL, 1, false, '{"at":"2027-01-04T21:15:32.421Z"}', 'bo', 'troll', NULL, '81851', NULL, 1799097332421);
INSERT INTO twinfeed.goose_db_version VALUES
	(1, 0, true, '2027-01-04 21:15:32.286211'),
	(2, 1, true, '2027-01-04 21:15:32.295533'),
	(3, 2, true, '2027-01-04 21:15:32.306984'),
	(4, 3, true, '2027-01-04 21:15:32.315379'),
	(5, 4, true, '2027-01-04 21:15:32.320921'),
	(6, 5, true, '2027-01-04 21:15:32.324402'),
	(7, 6, true, '2027-01-04 21:15:32.326623'),
	(8, 7, true, '2027-01-04 21:15:32.327217'),
	(9, 8, true, '2027-01-04 21:15:32.329491'),
	(10, 9, true, '2027-01-04 21:15:32.331122'),
	(11, 10, true, '2027-01-04 21:15:32.334711'),
	(12, 11, true, '2027-01-04 21:15:32.33637'),
	(13, 12, true, '2027-01-04 21:15:32.338212'),
	(14, 13, true, '2027-01-04 21:15:32.342169'),
	(15, 15, true, '2027-01-04 21:15:32.351753'),
	(16, 16, true, '2027-01-04 21:15:32.352575'),
	(17, 17, true, '2027-01-04 21:15:32.353729'),
	(18, 18, true, '2027-01-04 21:15:32.355264'),
	(19, 19, true, '2027-01-04 21:15:32.366499');
INSERT INTO twinfeed.goose_lock VALUES
	(4097083626, false, NULL, NULL, NULL, '2027-01-04 21:15:32.36777+00');
INSERT INTO twinfeed.impression_packs_20270104 VALUES
	('2027-01-04 21:15:32.430694+00', 1799097332430, 1799097332430, 1, 0, 1, 1, 'cy', NULL, '\x01000018703030303035', '\x00'),
	('2027-01-04 21:15:32.456595+00', 1799097332456, 1799097332456, 2, 0, 1, 1, 'bo', NULL, '\x0100001473746f7279', '\x80011c73746f72696573');
INSERT INTO twinfeed.instances VALUES
	('zvgo6n75ej', 1799097332400, '{"id":"zvgo6n75ej","host":"vm","version":"","roles":["gateway"],"startedAt":"2027-01-04T21:15:32.379Z","seenAt":"2027-01-04T21:15:32.400Z","alive":false,"stores":{"mongo":true,"postgres":true,"redis":true},"streams":0,"cacheBytes":0,"memoryBytes":18684168}');
INSERT INTO twinfeed.jobs VALUES
	('rebuild', 'bo', 1, 0, '2027-01-04 21:15:32.544769+00', '2027-01-04 21:15:32.544769+00');
INSERT INTO twinfeed.list_routes VALUES
	(1799097332425972, NULL, '81851', NULL, false, true, 'bo', 'work', 'ann'),
	(1799097332425972, NULL, '81851', NULL, false, true, 'bo', 'work', 'dee'),
	(1799097332425972, NULL, '81851', NULL, false, false, 'bo', 'work', 'tboats');
INSERT INTO twinfeed.lists VALUES
	(NULL, 1799097332422387, NULL, 1, false, '{"members":["ann","dee"],"name":"Work","public":true,"tags":["Boats"]}', NULL, 'bo', 'work');
INSERT INTO twinfeed.markers VALUES
	(NULL, 1799097332449953, NULL, 1, false, '{"at":"2027-01-04T21:02:32.391Z","entryId":"p00003","itemId":"p00003"}', 'bo', NULL);
INSERT INTO twinfeed.members VALUES
	(NULL, 1799097332422387, NULL, 1, false, '{"inFollowing":true}', 'bar', 'bo', NULL, '81851', NULL),
	(NULL, 1799097332422387, NULL, 1, false, '{}', 'club', 'bo', NULL, '81851', NULL);
INSERT INTO twinfeed.muted_words VALUES
	(NULL, 1799097332422387, NULL, 1, false, '{}', 'bo', '#spoiler', NULL);
INSERT INTO twinfeed.mutes VALUES
	(NULL, 1799097332422387, NULL, 1, false, '{"scenes":["hot"],"until":"2027-01-05T21:15:32.420Z"}', 'bo', 'dee', NULL);
INSERT INTO twinfeed.notification_groups VALUES
	(20822, 1799097332421, 1799097332421, 1, 'follow', 'ann', 'ann'),
	(20822, 1799097332421, 1799097332421, 1, 'follow', 'cy', 'cy'),
	(20822, 1799097212420, 1799097212420, 1, 'repost', 'p00002', 'dee'),
	(20822, 1799097332421, 1799097332421, 1, 'follow', 'troll', 'troll'),
	(20822, 1799097332430, 1799097332430, 1, 'like', 'p00000', 'ann');
INSERT INTO twinfeed.notification_markers VALUES
	(1799097302457, 1799097332460711, NULL, 1, false, '{"at":"2027-01-04T21:15:02.457Z"}', 'ann', '{}');
INSERT INTO twinfeed.notifying_posts VALUES
	(1799097272420, false, 'quote', 'cy', 'p00000', 'ann'),
	(1799097272420, false, 'reply', 'cy', 'p00000', 'ann'),
	(1799097152420, true, 'rich', 'dee', 'bo', 'bo'),
	(1799097152420, true, 'rich', 'dee', 'cy', 'cy'),
	(1799097332420, false, 'to-fans', 'ann', 'fans', 'dee');
INSERT INTO twinfeed.optional_stores VALUES
	('mongo', true, NULL),
	('redis', true, NULL);
INSERT INTO twinfeed.person_counts VALUES
	(1, 0, 8, 'ann'),
	(0, 3, 0, 'bo'),
	(1, 0, 7, 'cy'),
	(0, 0, 6, 'dee'),
	(1, 0, 1, 'troll');
INSERT INTO twinfeed.pointers VALUES
	(1, 1799097332472, 8565002334464394820, '', 'hot', 'fh_trr6yunjrvr5ernrojax'),
	(1, 1799097332525, 0, '', 'for-you', 'fp_iwgoxb5gv2sukv5jacqs'),
	(1, 1799097332530, -1362266011637938728, 'bo', 'following', 'fs_AQEAuqRMpwvppMRSclt6-e3WzeMB26ohiHBl_dwkQAPIWnxLVOQZ8ZcK3t-5');
INSERT INTO twinfeed.post_counts VALUES
	(0, 0, 1, 0, 0, 0, 0, 1, 0, 'fans'),
	(0, 0, 0, 0, 1, 0, 0, 0, 0, 'p00002'),
	(0, 0, 0, 1, 0, 0, 0, 0, 0, 'p00001'),
	(2, 0, 0, 0, 0, 0, 0, 0, 1, 'p00003'),
	(1, 0, 0, 0, 1, 1, 0, 0, 0, 'p00004'),
	(1, 1, 3, 0, 1, 0, 1, 3, 0, 'p00000');
INSERT INTO twinfeed.post_topics VALUES
	(1799096492391, 'l', 'p00004'),
	(1799096072391, 'l', 'p00011'),
	(1799096732391, 'l', 'p00000'),
	(1799096132391, 'l', 'p00010'),
	(1799096192391, 'l', 'p00009'),
	(1799096672391, 'l', 'p00001'),
	(1799096252391, 'l', 'p00008'),
	(1799096312391, 'l', 'p00007'),
	(1799096612391, 'l', 'p00002'),
	(1799096372391, 'l', 'p00006'),
	(1799096432391, 'l', 'p00005'),
	(1799096552391, 'l', 'p00003'),
	(1799096372391, 'ta,b', 'p00006'),
	(1799096252391, 'ta,b', 'p00008'),
	(1799096492391, 'ta,b', 'p00004'),
	(1799096432391, 'ta,b', 'p00005'),
	(1799096072391, 'ta,b', 'p00011'),
	(1799096672391, 'ta,b', 'p00001'),
	(1799096732391, 'ta,b', 'p00000'),
	(1799096132391, 'ta,b', 'p00010'),
	(1799096552391, 'ta,b', 'p00003'),
	(1799096312391, 'ta,b', 'p00007'),
	(1799096192391, 'ta,b', 'p00009'),
	(1799096612391, 'ta,b', 'p00002'),
	(1799096612391, 'tc|d', 'p00002'),
	(1799096252391, 'tc|d', 'p00008'),
	(1799096492391, 'tc|d', 'p00004'),
	(1799096312391, 'tc|d', 'p00007'),
	(1799096192391, 'tc|d', 'p00009'),
	(1799096672391, 'tc|d', 'p00001'),
	(1799096372391, 'tc|d', 'p00006'),
	(1799096132391, 'tc|d', 'p00010'),
	(1799096552391, 'tc|d', 'p00003'),
	(1799096432391, 'tc|d', 'p00005'),
	(1799096072391, 'tc|d', 'p00011'),
	(1799096732391, 'tc|d', 'p00000'),
	(1799097152420, '@bo', 'rich'),
	(1799097152420, '@cy', 'rich'),
	(1799097272420, 'gbar', 'round'),
	(1799097272420, 'gclub', 'awkward'),
	(1799097272420, 'hstories', 'story'),
	(1799097272420, 'hstoriesl', 'story'),
	(1799093732420, 'l', 'edited'),
	(1799097272420, 'l', 'quote'),
	(1799097272420, 'l', 'rude'),
	(1799097272420, 'l', 'ending'),
	(1799097152420, 'l', 'rich'),
	(1799097272420, 'l', 'round'),
	(1799097272420, 'l', 'awkward'),
	(1799097152420, 'many', 'rich'),
	(1799097272420, 'many', 'awkward'),
	(1799097152420, 'mvideo', 'rich'),
	(1799097152420, 'tboats', 'rich'),
	(1799097272420, 'tspoiler', 'ending');
INSERT INTO twinfeed.posts VALUES
	(NULL, 1799097332398497, NULL, 1, false, '{"authorId":"ann","publishedAt":"2027-01-04T21:05:32.391Z","tags":["a,b","c|d"],"text":"text of p00000"}', 'p00000', 'ann', 1799096732391, true, NULL, NULL, NULL, NULL, NULL, '81850', NULL, false, NULL, NULL, NULL, NULL, false, NULL, NULL, NULL),
	(NULL, 1799097332398497, NULL, 1, false, '{"authorId":"cy","publishedAt":"2027-01-04T21:04:32.391Z","tags":["a,b","c|d"],"text":"text of p00001"}', 'p00001', 'cy', 1799096672391, true, NULL, NULL, NULL, NULL, NULL, '81850', NULL, false, NULL, NULL, NULL, NULL, false, NULL, NULL, NULL),
	(NULL, 1799097332398497, NULL, 1, false, '{"authorId":"dee","publishedAt":"2027-01-04T21:03:32.391Z","tags":["a,b","c|d"],"text":"text of p00002"}', 'p00002', 'dee', 1799096612391, true, NULL, NULL, NULL, NULL, NULL, '81850', NULL, false, NULL, NULL, NULL, NULL, false, NULL, NULL, NULL),
	(NULL, 1799097332398497, NULL, 1, false, '{"authorId":"ann","publishedAt":"2027-01-04T21:02:32.391Z","tags":["a,b","c|d"],"text":"text of p00003"}', 'p00003', 'ann', 1799096552391, true, NULL, NULL, NULL, NULL, NULL, '81850', NULL, false, NULL, NULL, NULL, NULL, false, NULL, NULL, NULL),
	(NULL, 1799097332398497, NULL, 1, false, '{"authorId":"cy","publishedAt":"2027-01-04T21:01:32.391Z","tags":["a,b","c|d"],"text":"text of p00004"}', 'p00004', 'cy', 1799096492391, true, NULL, NULL, NULL, NULL, NULL, '81850', NULL, false, NULL, NULL, NULL, NULL, false, NULL, NULL, NULL),
	(NULL, 1799097332398497, NULL, 1, false, '{"authorId":"dee","publishedAt":"2027-01-04T21:00:32.391Z","tags":["a,b","c|d"],"text":"text of p00005"}', 'p00005', 'dee', 1799096432391, true, NULL, NULL, NULL, NULL, NULL, '81850', NULL, false, NULL, NULL, NULL, NULL, false, NULL, NULL, NULL),
	(NULL, 1799097332398497, NULL, 1, false, '{"authorId":"ann","publishedAt":"2027-01-04T20:59:32.391Z","tags":["a,b","c|d"],"text":"text of p00006"}', 'p00006', 'ann', 1799096372391, true, NULL, NULL, NULL, NULL, NULL, '81850', NULL, false, NULL, NULL, NULL, NULL, false, NULL, NULL, NULL),
	(NULL, 1799097332398497, NULL, 1, false, '{"authorId":"cy","publishedAt":"2027-01-04T20:58:32.391Z","tags":["a,b","c|d"],"text":"text of p00007"}', 'p00007', 'cy', 1799096312391, true, NULL, NULL, NULL, NULL, NULL, '81850', NULL, false, NULL, NULL, NULL, NULL, false, NULL, NULL, NULL),
	(NULL, 1799097332398497, NULL, 1, false, '{"authorId":"dee","publishedAt":"2027-01-04T20:57:32.391Z","tags":["a,b","c|d"],"text":"text of p00008"}', 'p00008', 'dee', 1799096252391, true, NULL, NULL, NULL, NULL, NULL, '81850', NULL, false, NULL, NULL, NULL, NULL, false, NULL, NULL, NULL),
	(NULL, 1799097332398497, NULL, 1, false, '{"authorId":"ann","publishedAt":"2027-01-04T20:56:32.391Z","tags":["a,b","c|d"],"text":"text of p00009"}', 'p00009', 'ann', 1799096192391, true, NULL, NULL, NULL, NULL, NULL, '81850', NULL, false, NULL, NULL, NULL, NULL, false, NULL, NULL, NULL),
	(NULL, 1799097332398497, NULL, 1, false, '{"authorId":"cy","publishedAt":"2027-01-04T20:55:32.391Z","tags":["a,b","c|d"],"text":"text of p00010"}', 'p00010', 'cy', 1799096132391, true, NULL, NULL, NULL, NULL, NULL, '81850', NULL, false, NULL, NULL, NULL, NULL, false, NULL, NULL, NULL),
	(NULL, 1799097332398497, NULL, 1, false, '{"authorId":"dee","publishedAt":"2027-01-04T20:54:32.391Z","tags":["a,b","c|d"],"text":"text of p00011"}', 'p00011', 'dee', 1799096072391, true, NULL, NULL, NULL, NULL, NULL, '81850', NULL, false, NULL, NULL, NULL, NULL, false, NULL, NULL, NULL),
	(NULL, 1799097332422387, NULL, 1, false, '{"authorId":"ann","baseCounts":{"likes":5},"communityId":"club","data":{"n":9007199254740993},"media":[{"url":"https://example.com/a.png"}],"publishedAt":"2027-01-04T21:14:32.420Z","text":" =1+1 \"quoted\",\r\nsecond line 🙂 "}', 'awkward', 'ann', 1799097272420, true, NULL, NULL, NULL, '{"likes": 5, "views": 0, "shares": 0, "collects": 0, "comments": 0}', NULL, '81851', NULL, false, 'club', NULL, NULL, NULL, false, 'any', NULL, NULL),
	(3, 1799097332422387, NULL, 1, false, '{"audience":"self","authorId":"ann","publishedAt":"2027-01-04T20:15:32.420Z","text":"text of edited"}', 'edited', 'ann', 1799093732420, true, NULL, NULL, NULL, NULL, '{"fields":{"audience":1,"hidden":3,"text":1},"origins":[{"version":1,"authorId":"ann","publishedAt":"2027-01-04T20:15:32.420Z","self":true}]}', '81851', NULL, true, NULL, NULL, NULL, NULL, false, NULL, NULL, NULL),
	(NULL, 1799097332422387, NULL, 1, false, '{"authorId":"ann","publishedAt":"2027-01-04T21:14:32.420Z","text":"a #spoiler"}', 'ending', 'ann', 1799097272420, true, NULL, NULL, NULL, NULL, NULL, '81851', NULL, false, NULL, NULL, NULL, NULL, false, NULL, NULL, NULL),
	(NULL, 1799097332422387, 1799097332422387, 1, true, '{"audience":"followers","authorId":"dee","guardsThread":true,"publishedAt":"2027-01-04T20:15:32.420Z"}', 'fans', 'dee', 1799093732420, false, NULL, NULL, NULL, NULL, NULL, '81851', NULL, false, NULL, NULL, NULL, NULL, false, NULL, NULL, NULL),
	(2, 1799097332422387, 1799097332422387, 1, true, '{"guardsThread":true}', 'never', NULL, 0, false, NULL, NULL, NULL, NULL, '{}', '81851', NULL, false, NULL, NULL, NULL, NULL, false, NULL, NULL, NULL),
	(NULL, 1799097332422387, NULL, 1, false, '{"authorId":"cy","publishedAt":"2027-01-04T21:14:32.420Z","quoteOf":"p00000","text":"text of quote"}', 'quote', 'cy', 1799097272420, true, NULL, NULL, 'p00000', NULL, NULL, '81851', NULL, false, NULL, NULL, NULL, NULL, false, NULL, NULL, NULL),
	(NULL, 1799097332422387, NULL, 1, false, '{"authorId":"cy","publishedAt":"2027-01-04T21:14:32.420Z","replyTo":"p00000","text":"text of reply"}', 'reply', 'cy', 1799097272420, false, NULL, 'p00000', NULL, NULL, NULL, '81851', NULL, false, NULL, NULL, NULL, NULL, false, NULL, NULL, NULL),
	(NULL, 1799097332422387, NULL, 1, false, '{"authorId":"cy","publishedAt":"2027-01-04T21:13:32.420Z","repostOf":"p00002","text":"text of repost"}', 'repost', 'cy', 1799097212420, false, 'p00002', NULL, NULL, NULL, NULL, '81851', NULL, false, NULL, NULL, NULL, NULL, false, NULL, NULL, NULL),
	(NULL, 1799097332422387, NULL, 1, false, '{"authorId":"dee","contentWarning":"water","embedding":[0.25,-1e-07,3],"expiresAt":"2027-01-05T21:15:32.420Z","labels":["sea"],"media":[{"durationMs":9000,"height":1280,"previewUrl":"https://example.com/p.png","type":"video","width":720}],"mentions":["bo","cy"],"pinned":true,"publishedAt":"2027-01-04T21:12:32.420Z","text":"<p>#<b>boats</b></p>","textFormat":"html"}', 'rich', 'dee', 1799097152420, true, NULL, NULL, NULL, NULL, NULL, '81851', NULL, false, NULL, '{"authorId":"dee","contentWarning":"water","expiresAt":"2027-01-05T21:15:32.420Z","labels":["sea"],"media":[{"durationMs":9000,"height":1280,"previewUrl":"https://example.com/p.png","type":"video","width":720}],"mentions":["bo","cy"],"pinned":true,"publishedAt":"2027-01-04T21:12:32.420Z","text":"<p>#<b>boats</b></p>","textFormat":"html"}', NULL, 1799183732420, true, 'anyvideo', 'sea', NULL),
	(NULL, 1799097332422387, NULL, 1, false, '{"audience":"community","authorId":"dee","communityId":"bar","publishedAt":"2027-01-04T21:14:32.420Z","text":"text of round"}', 'round', 'dee', 1799097272420, true, NULL, NULL, NULL, NULL, NULL, '81851', NULL, false, 'bar', NULL, NULL, NULL, false, NULL, NULL, NULL),
	(NULL, 1799097332422387, NULL, 1, false, '{"authorId":"troll","publishedAt":"2027-01-04T21:14:32.420Z","text":"text of rude"}', 'rude', 'troll', 1799097272420, true, NULL, NULL, NULL, NULL, NULL, '81851', NULL, false, NULL, NULL, NULL, NULL, false, NULL, NULL, NULL),
	(NULL, 1799097332422387, NULL, 1, false, '{"authorId":"ann","channel":"stories","publishedAt":"2027-01-04T21:14:32.420Z","text":"text of story"}', 'story', 'ann', 1799097272420, false, NULL, NULL, NULL, NULL, NULL, '81851', NULL, false, NULL, NULL, 'stories', NULL, false, NULL, NULL, NULL),
	(NULL, 1799097332422387, NULL, 1, false, '{"authorId":"ann","publishedAt":"2027-01-04T21:15:32.420Z","replyTo":"fans","text":"text of to-fans"}', 'to-fans', 'ann', 1799097332420, false, NULL, 'fans', NULL, NULL, NULL, '81851', NULL, false, NULL, NULL, NULL, NULL, false, NULL, NULL, NULL),
	(NULL, 1799097332422387, 1799097332422387, 1, true, '{"authorId":"ann","guardsThread":true,"publishedAt":"2027-01-04T21:11:32.420Z","repostOf":"p00002"}', 'undone', 'ann', 1799097092420, false, 'p00002', NULL, NULL, NULL, NULL, '81851', NULL, false, NULL, NULL, NULL, NULL, false, NULL, NULL, NULL),
	(2, 1799097332422387, NULL, 1, false, '{"text":"early"}', 'waiting', NULL, 0, false, NULL, NULL, NULL, NULL, '{}', '81851', NULL, false, NULL, NULL, NULL, NULL, false, NULL, NULL, NULL);
INSERT INTO twinfeed.reactions VALUES
	(1799097332430, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 1799097332430, 2, 2, 2, 5, 'bo', 'p00000'),
	(0, 1799097332430, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 6, 'bo', 'p00001'),
	(0, 0, 1799010932429, 1798838132429, 1799010932429, 0, 0, 0, 0, 2, 0, 0, 0, 0, 0, 0, 0, 'bo', 'p00003'),
	(0, 0, 1799097332430, 1799097332430, 1799097332430, 0, 0, 0, 0, 1, 0, 0, 0, 0, 0, 0, 0, 'bo', 'p00004'),
	(0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 24, 'cy', 'p00003'),
	(0, 0, 0, 0, 0, 1799097332430, 1799097332430, 1799097332430, 1799097332430, 0, 1, 1, 0, 0, 0, 0, 4, 'cy', 'p00004'),
	(1799097332430, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 4, 'dee', 'p00000'),
	(0, 0, 1799097332433, 1799097332433, 1799097332433, 0, 0, 0, 0, 1, 0, 0, 0, 0, 0, 0, 0, '60e97e447311d41113671a5b', 'p00000');
INSERT INTO twinfeed.relation_packs VALUES
	(9031414907536963457, NULL, NULL, 'bo', NULL),
	(9031414907536963457, NULL, NULL, 'cy', NULL),
	(9031414907536963457, NULL, NULL, 'troll', NULL);
INSERT INTO twinfeed.settings VALUES
	(NULL, 1799097332422387, NULL, 1, false, '{"languages":["en"],"showSensitive":true}', 'bo', NULL);
INSERT INTO twinfeed.stats VALUES
	(10000, 1799097330000, '{}', '{"backlog": 0, "oldest_wait": 0}'),
	(300000, 1799097300000, '{}', '{"backlog": 0, "oldest_wait": 0}'),
	(3600000, 1799096400000, '{}', '{"backlog": 0, "oldest_wait": 0}');
INSERT INTO twinfeed.users VALUES
	(NULL, 1799097332398497, NULL, 1, false, '{}', 'ann', NULL),
	(NULL, 1799097332398497, NULL, 1, false, '{}', 'dee', NULL),
	(NULL, 1799097332422387, NULL, 1, false, '{"private":true}', '1.0', NULL),
	(NULL, 1799097332422387, NULL, 1, false, '{}', 'NULL', NULL),
	(7, 1799097332422387, NULL, 1, false, '{"data":"a string","name":" =cmd|'' /C calc''!A0"}', 'bo', '{}'),
	(NULL, 1799097332398497, NULL, 2, false, '{"hiddenLabels":["drink"]}', 'cy', NULL),
	(NULL, 1799097332422387, NULL, 1, false, '{}', 'troll', NULL);
SELECT pg_catalog.setval('twinfeed.goose_db_version_id_seq', 19, true);
ALTER TABLE ONLY twinfeed.activity
    ADD CONSTRAINT activity_pkey PRIMARY KEY (user_id);
ALTER TABLE ONLY twinfeed.blocks
    ADD CONSTRAINT blocks_pkey PRIMARY KEY (user_id, target_id);
ALTER TABLE ONLY twinfeed.communities
    ADD CONSTRAINT communities_pkey PRIMARY KEY (id);
ALTER TABLE ONLY twinfeed.compatibility
    ADD CONSTRAINT compatibility_pkey PRIMARY KEY (one);
ALTER TABLE ONLY twinfeed.config_versions
    ADD CONSTRAINT config_versions_pkey PRIMARY KEY (version);
ALTER TABLE ONLY twinfeed.cursor_keys
    ADD CONSTRAINT cursor_keys_pkey PRIMARY KEY (id);
ALTER TABLE ONLY twinfeed.deployment
    ADD CONSTRAINT deployment_pkey PRIMARY KEY (one);
ALTER TABLE ONLY twinfeed.discounts
    ADD CONSTRAINT discounts_pkey PRIMARY KEY (post_id, user_id);
ALTER TABLE ONLY twinfeed.event_id_buckets
    ADD CONSTRAINT event_id_buckets_pkey PRIMARY KEY (user_id, low);
ALTER TABLE ONLY twinfeed.event_id_horizon
    ADD CONSTRAINT event_id_horizon_pkey PRIMARY KEY (one);
ALTER TABLE ONLY twinfeed.unpacked_event_ids
    ADD CONSTRAINT event_ids_pkey PRIMARY KEY (user_id, id);
ALTER TABLE ONLY twinfeed.experiments
    ADD CONSTRAINT experiments_pkey PRIMARY KEY (name);
ALTER TABLE ONLY twinfeed.featured
    ADD CONSTRAINT featured_pkey PRIMARY KEY (post_id);
ALTER TABLE ONLY twinfeed.feed_markers
    ADD CONSTRAINT feed_markers_pkey PRIMARY KEY (user_id, feed);
ALTER TABLE ONLY twinfeed.fence_epoch
    ADD CONSTRAINT fence_epoch_pkey PRIMARY KEY (one);
ALTER TABLE ONLY twinfeed.followed_tags
    ADD CONSTRAINT followed_tags_pkey PRIMARY KEY (user_id, tag);
ALTER TABLE ONLY twinfeed.follows
    ADD CONSTRAINT follows_pkey PRIMARY KEY (user_id, target_id);
ALTER TABLE ONLY twinfeed.goose_db_version
    ADD CONSTRAINT goose_db_version_pkey PRIMARY KEY (id);
ALTER TABLE ONLY twinfeed.goose_lock
    ADD CONSTRAINT goose_lock_pkey PRIMARY KEY (lock_id);
ALTER TABLE ONLY twinfeed.import_shifts
    ADD CONSTRAINT import_shifts_pkey PRIMARY KEY (latest_ms);
ALTER TABLE ONLY twinfeed.instances
    ADD CONSTRAINT instances_pkey PRIMARY KEY (id);
ALTER TABLE ONLY twinfeed.jobs
    ADD CONSTRAINT jobs_pkey PRIMARY KEY (kind, subject);
ALTER TABLE ONLY twinfeed.like_counters
    ADD CONSTRAINT like_counters_pkey PRIMARY KEY (minute, address);
ALTER TABLE ONLY twinfeed.list_routes
    ADD CONSTRAINT list_routes_pkey PRIMARY KEY (user_id, list_id, is_member, target);
ALTER TABLE ONLY twinfeed.lists
    ADD CONSTRAINT lists_pkey PRIMARY KEY (user_id, id);
ALTER TABLE ONLY twinfeed.markers
    ADD CONSTRAINT markers_pkey PRIMARY KEY (user_id);
ALTER TABLE ONLY twinfeed.members
    ADD CONSTRAINT members_pkey PRIMARY KEY (community_id, user_id);
ALTER TABLE ONLY twinfeed.muted_words
    ADD CONSTRAINT muted_words_pkey PRIMARY KEY (user_id, word);
ALTER TABLE ONLY twinfeed.mutes
    ADD CONSTRAINT mutes_pkey PRIMARY KEY (user_id, target_id);
ALTER TABLE ONLY twinfeed.notification_groups
    ADD CONSTRAINT notification_groups_pkey PRIMARY KEY (subject, type, day);
ALTER TABLE ONLY twinfeed.notification_markers
    ADD CONSTRAINT notification_markers_pkey PRIMARY KEY (user_id);
ALTER TABLE ONLY twinfeed.notifying_posts
    ADD CONSTRAINT notifying_posts_pkey PRIMARY KEY (post_id, is_mention, subject);
ALTER TABLE ONLY twinfeed.optional_stores
    ADD CONSTRAINT optional_stores_pkey PRIMARY KEY (name);
ALTER TABLE ONLY twinfeed.person_counts
    ADD CONSTRAINT person_counts_pkey PRIMARY KEY (user_id);
ALTER TABLE ONLY twinfeed.pointers
    ADD CONSTRAINT pointers_pkey PRIMARY KEY (viewer, scene);
ALTER TABLE ONLY twinfeed.post_counts
    ADD CONSTRAINT post_counts_pkey PRIMARY KEY (post_id);
ALTER TABLE ONLY twinfeed.post_topics
    ADD CONSTRAINT post_topics_pkey PRIMARY KEY (topic, published_ms, post_id);
ALTER TABLE ONLY twinfeed.posts
    ADD CONSTRAINT posts_pkey PRIMARY KEY (id);
ALTER TABLE ONLY twinfeed.ranking_weights
    ADD CONSTRAINT ranking_weights_pkey PRIMARY KEY (one);
ALTER TABLE ONLY twinfeed.reactions
    ADD CONSTRAINT reactions_pkey PRIMARY KEY (user_id, post_id);
ALTER TABLE ONLY twinfeed.relation_packs
    ADD CONSTRAINT relation_packs_pkey PRIMARY KEY (user_id);
ALTER TABLE ONLY twinfeed.settings
    ADD CONSTRAINT settings_pkey PRIMARY KEY (user_id);
ALTER TABLE ONLY twinfeed.standby_mark
    ADD CONSTRAINT standby_mark_pkey PRIMARY KEY (one);
ALTER TABLE ONLY twinfeed.stats
    ADD CONSTRAINT stats_pkey PRIMARY KEY (width_ms, start_ms);
ALTER TABLE ONLY twinfeed.users
    ADD CONSTRAINT users_pkey PRIMARY KEY (id);
ALTER TABLE ONLY twinfeed.versions
    ADD CONSTRAINT versions_pkey PRIMARY KEY (key);
CREATE INDEX action_packs_age ON twinfeed.action_packs USING btree (received_at) WHERE (events > 0);
CREATE INDEX action_packs_recent ON twinfeed.action_packs USING btree (last_ms);
CREATE INDEX action_packs_revision ON twinfeed.action_packs USING btree (user_id, revision, received_at);
CREATE INDEX action_packs_variant ON twinfeed.action_packs USING btree (variant) WHERE (variant IS NOT NULL);
CREATE INDEX blocks_target ON twinfeed.blocks USING btree (target_id);
CREATE INDEX changes_xid ON twinfeed.changes USING btree (xid);
CREATE INDEX discounts_user ON twinfeed.discounts USING btree (user_id);
CREATE INDEX event_ids_age ON twinfeed.unpacked_event_ids USING brin (received_at);
CREATE INDEX events_impressions ON ONLY twinfeed.unpacked_events USING brin (at_ms) WITH (autosummarize='on') WHERE (type = 0);
CREATE INDEX events_recent ON ONLY twinfeed.unpacked_events USING btree (at_ms) WHERE (type > 1);
CREATE INDEX events_revision ON ONLY twinfeed.unpacked_events USING btree (user_id, revision);
CREATE INDEX events_variant ON ONLY twinfeed.unpacked_events USING btree (variant) WHERE (variant IS NOT NULL);
CREATE INDEX follows_ended ON twinfeed.follows USING btree (deleted_stamp) WHERE (deleted AND (version IS NULL));
CREATE INDEX follows_target_by_time ON twinfeed.follows USING btree (target_id, COALESCE(at_ms, (created_stamp / 1000)), user_id);
CREATE INDEX impression_packs_recent ON ONLY twinfeed.impression_packs USING brin (last_ms) WITH (autosummarize='on');
CREATE INDEX impression_packs_20270104_last_ms_idx ON twinfeed.impression_packs_20270104 USING brin (last_ms) WITH (autosummarize='on');
CREATE INDEX impression_packs_revision ON ONLY twinfeed.impression_packs USING btree (user_id, revision);
CREATE INDEX impression_packs_20270104_user_id_revision_idx ON twinfeed.impression_packs_20270104 USING btree (user_id, revision);
CREATE INDEX impression_packs_variant ON ONLY twinfeed.impression_packs USING btree (variant) WHERE (variant IS NOT NULL);
CREATE INDEX impression_packs_20270104_variant_idx ON twinfeed.impression_packs_20270104 USING btree (variant) WHERE (variant IS NOT NULL);
CREATE INDEX impression_packs_20270111_last_ms_idx ON twinfeed.impression_packs_20270111 USING brin (last_ms) WITH (autosummarize='on');
CREATE INDEX impression_packs_20270111_user_id_revision_idx ON twinfeed.impression_packs_20270111 USING btree (user_id, revision);
CREATE INDEX impression_packs_20270111_variant_idx ON twinfeed.impression_packs_20270111 USING btree (variant) WHERE (variant IS NOT NULL);
CREATE INDEX jobs_due ON twinfeed.jobs USING btree (kind, due_at);
CREATE INDEX list_routes_member ON twinfeed.list_routes USING btree (target) WHERE is_member;
CREATE INDEX members_user ON twinfeed.members USING btree (user_id);
CREATE INDEX mutes_target ON twinfeed.mutes USING btree (target_id);
CREATE INDEX notification_groups_user ON twinfeed.notification_groups USING btree (user_id, day);
CREATE INDEX notification_groups_waiting ON twinfeed.notification_groups USING btree (subject) WHERE (user_id = ''::text);
CREATE INDEX notifying_posts_user ON twinfeed.notifying_posts USING btree (user_id, at_ms, post_id);
CREATE INDEX notifying_posts_waiting ON twinfeed.notifying_posts USING btree (subject) WHERE (user_id = ''::text);
CREATE INDEX post_counts_reported ON twinfeed.post_counts USING btree (reports, post_id) WHERE (reports > 0);
CREATE INDEX posts_deleted ON twinfeed.posts USING btree (author_id) WHERE (deleted AND (author_id IS NOT NULL));
CREATE INDEX posts_in_channel ON twinfeed.posts USING btree (author_id, channel, COALESCE(
CASE
    WHEN (repost_of IS NULL) THEN expires_ms
    ELSE NULL::bigint
END, '9223372036854775807'::bigint), published_ms, id) WHERE (channel IS NOT NULL);
CREATE INDEX posts_latest ON twinfeed.posts USING btree (published_ms, id) INCLUDE (base_counts) WHERE listed;
CREATE INDEX posts_pinned ON twinfeed.posts USING btree (author_id, published_ms, id) WHERE pinned;
CREATE INDEX posts_quotes ON twinfeed.posts USING btree (quote_of, author_id) WHERE (quote_of IS NOT NULL);
CREATE INDEX posts_quotes_by_time ON twinfeed.posts USING btree (quote_of, published_ms, id) WHERE ((quote_of IS NOT NULL) AND (NOT deleted));
CREATE INDEX posts_replies ON twinfeed.posts USING btree (reply_to, author_id) WHERE (reply_to IS NOT NULL);
CREATE INDEX posts_replies_by_time ON twinfeed.posts USING btree (reply_to, published_ms, id) WHERE ((reply_to IS NOT NULL) AND (NOT deleted));
CREATE INDEX posts_reposts ON twinfeed.posts USING btree (repost_of, author_id) WHERE (repost_of IS NOT NULL);
CREATE INDEX posts_reposts_by_author ON twinfeed.posts USING btree (author_id, published_ms, id) WHERE (repost_of IS NOT NULL);
CREATE INDEX posts_reposts_by_time ON twinfeed.posts USING btree (repost_of, published_ms, id) WHERE ((repost_of IS NOT NULL) AND (NOT deleted) AND (NOT withheld));
CREATE INDEX posts_responses ON twinfeed.posts USING btree (author_id, published_ms) WHERE ((NOT deleted) AND (COALESCE(repost_of, reply_to, quote_of) IS NOT NULL));
CREATE INDEX posts_responses_recent ON twinfeed.posts USING btree (published_ms) WHERE ((NOT deleted) AND (COALESCE(repost_of, reply_to, quote_of) IS NOT NULL));
CREATE INDEX posts_timeline ON twinfeed.posts USING btree (author_id, published_ms, id) WHERE ((NOT deleted) OR (repost_of IS NOT NULL));
CREATE INDEX posts_unlisted ON twinfeed.posts USING btree (published_ms) WHERE ((NOT listed) AND ((NOT deleted) OR (repost_of IS NOT NULL)));
CREATE INDEX reactions_collects ON twinfeed.reactions USING btree (user_id, collect_ms, post_id) WHERE ((flags & (2)::bigint) <> 0);
CREATE INDEX reactions_history ON twinfeed.reactions USING btree (user_id, viewed_ms, post_id) WHERE (viewed_ms <> 0);
CREATE INDEX reactions_likers ON twinfeed.reactions USING btree (post_id, like_ms, user_id) WHERE ((flags & (1)::bigint) <> 0);
CREATE INDEX reactions_likes ON twinfeed.reactions USING btree (user_id, like_ms, post_id) WHERE ((flags & (1)::bigint) <> 0);
CREATE INDEX reactions_stances ON twinfeed.reactions USING btree (user_id, post_id) INCLUDE (flags) WHERE (flags <> 0);
CREATE INDEX served_at ON twinfeed.served USING btree (at_ms);
CREATE INDEX served_viewer ON twinfeed.served USING btree (viewer, at_ms);
CREATE INDEX users_deleted_ids ON twinfeed.users USING btree (id) WHERE deleted;
CREATE INDEX users_inactive_ids ON twinfeed.users USING btree (id) WHERE (deleted OR ((fields ->> 'suspended'::text) = 'true'::text));
CREATE INDEX versions_review ON twinfeed.versions USING btree (review_ms);
ALTER INDEX twinfeed.impression_packs_recent ATTACH PARTITION twinfeed.impression_packs_20270104_last_ms_idx;
ALTER INDEX twinfeed.impression_packs_revision ATTACH PARTITION twinfeed.impression_packs_20270104_user_id_revision_idx;
ALTER INDEX twinfeed.impression_packs_variant ATTACH PARTITION twinfeed.impression_packs_20270104_variant_idx;
ALTER INDEX twinfeed.impression_packs_recent ATTACH PARTITION twinfeed.impression_packs_20270111_last_ms_idx;
ALTER INDEX twinfeed.impression_packs_revision ATTACH PARTITION twinfeed.impression_packs_20270111_user_id_revision_idx;
ALTER INDEX twinfeed.impression_packs_variant ATTACH PARTITION twinfeed.impression_packs_20270111_variant_idx;
