CREATE FUNCTION public.add_event_partitions() RETURNS void
    LANGUAGE plpgsql
    SET "TimeZone" TO 'UTC'
    AS $$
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
CREATE FUNCTION public.expect_rows(written bigint, expected bigint) RETURNS void
    LANGUAGE plpgsql
    AS $$
BEGIN
    IF written <> expected THEN
        RAISE 'another transaction changed one of these facts' USING ERRCODE = 'serialization_failure';
    END IF;
END $$;
CREATE FUNCTION public.poll_changes(prev pg_snapshot, reader bigint, most integer, OUT snap pg_snapshot, OUT stamp bigint, OUT epoch text, OUT behind boolean, OUT changed text[]) RETURNS record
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
CREATE FUNCTION public.prune_changes() RETURNS void
    LANGUAGE sql
    AS $$
    WITH moved AS (
        UPDATE change_floor SET floor = least(next, pg_snapshot_xmin(pg_current_snapshot())),
                                next = pg_snapshot_xmin(pg_current_snapshot()) RETURNING floor)
    DELETE FROM changes WHERE xid < (SELECT floor FROM moved) OR xid >= pg_snapshot_xmax(pg_current_snapshot())
$$;
CREATE TABLE public.activity (
    revision bigint NOT NULL,
    feedback_revision bigint NOT NULL,
    user_id text NOT NULL COLLATE pg_catalog."C"
)
WITH (fillfactor='70');
CREATE TABLE public.blocks (
    version bigint,
    created_stamp bigint CONSTRAINT fact_created_stamp_not_null NOT NULL,
    deleted_stamp bigint,
    revision bigint CONSTRAINT fact_revision_not_null NOT NULL,
    deleted boolean CONSTRAINT fact_deleted_not_null NOT NULL,
    fields json CONSTRAINT fact_fields_not_null NOT NULL,
    user_id text NOT NULL COLLATE pg_catalog."C",
    target_id text NOT NULL COLLATE pg_catalog."C"
);
CREATE TABLE public.change_floor (
    floor xid8 NOT NULL,
    next xid8 NOT NULL
);
CREATE TABLE public.changes (
    xid xid8 DEFAULT pg_current_xact_id() NOT NULL,
    origin bigint DEFAULT 0 NOT NULL,
    keys text[] NOT NULL
);
ALTER TABLE ONLY public.changes ALTER COLUMN keys SET STORAGE EXTERNAL;
CREATE TABLE public.communities (
    version bigint,
    created_stamp bigint CONSTRAINT fact_created_stamp_not_null NOT NULL,
    deleted_stamp bigint,
    revision bigint CONSTRAINT fact_revision_not_null NOT NULL,
    deleted boolean CONSTRAINT fact_deleted_not_null NOT NULL,
    fields json CONSTRAINT fact_fields_not_null NOT NULL,
    id text NOT NULL COLLATE pg_catalog."C"
);
CREATE TABLE public.config_versions (
    version bigint NOT NULL,
    at_ms bigint NOT NULL,
    actor text NOT NULL,
    note text NOT NULL,
    overrides json NOT NULL,
    CONSTRAINT config_versions_version_check CHECK ((version > 0))
);
CREATE TABLE public.cursor_keys (
    id smallint NOT NULL,
    key bytea NOT NULL,
    created_at timestamp with time zone DEFAULT now() NOT NULL
);
CREATE TABLE public.deployment (
    one boolean DEFAULT true NOT NULL,
    id text DEFAULT "left"(md5((gen_random_uuid())::text), 8) NOT NULL,
    CONSTRAINT deployment_one_check CHECK (one)
);
CREATE TABLE public.event_ids (
    received_at timestamp with time zone DEFAULT now() NOT NULL,
    user_id text NOT NULL COLLATE pg_catalog."C",
    id text NOT NULL COLLATE pg_catalog."C"
);
CREATE TABLE public.events (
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
CREATE TABLE public.events_20270104 (
    received_at timestamp with time zone DEFAULT now() CONSTRAINT events_received_at_not_null NOT NULL,
    at_ms bigint CONSTRAINT events_at_ms_not_null NOT NULL,
    revision bigint CONSTRAINT events_revision_not_null NOT NULL,
    duration_ms bigint CONSTRAINT events_duration_ms_not_null NOT NULL,
    progress real CONSTRAINT events_progress_not_null NOT NULL,
    type smallint CONSTRAINT events_type_not_null NOT NULL,
    throttled boolean CONSTRAINT events_throttled_not_null NOT NULL,
    user_id text CONSTRAINT events_user_id_not_null NOT NULL COLLATE pg_catalog."C",
    post_id text CONSTRAINT events_post_id_not_null NOT NULL COLLATE pg_catalog."C",
    id text COLLATE pg_catalog."C",
    variant text COLLATE pg_catalog."C",
    detail json
);
CREATE TABLE public.events_20270111 (
    received_at timestamp with time zone DEFAULT now() CONSTRAINT events_received_at_not_null NOT NULL,
    at_ms bigint CONSTRAINT events_at_ms_not_null NOT NULL,
    revision bigint CONSTRAINT events_revision_not_null NOT NULL,
    duration_ms bigint CONSTRAINT events_duration_ms_not_null NOT NULL,
    progress real CONSTRAINT events_progress_not_null NOT NULL,
    type smallint CONSTRAINT events_type_not_null NOT NULL,
    throttled boolean CONSTRAINT events_throttled_not_null NOT NULL,
    user_id text CONSTRAINT events_user_id_not_null NOT NULL COLLATE pg_catalog."C",
    post_id text CONSTRAINT events_post_id_not_null NOT NULL COLLATE pg_catalog."C",
    id text COLLATE pg_catalog."C",
    variant text COLLATE pg_catalog."C",
    detail json
);
CREATE TABLE public.experiments (
    name text NOT NULL COLLATE pg_catalog."C",
    started_ms bigint NOT NULL,
    stopped_ms bigint,
    actor text NOT NULL,
    note text NOT NULL,
    variants json NOT NULL
);
CREATE TABLE public.featured (
    version bigint,
    created_stamp bigint CONSTRAINT fact_created_stamp_not_null NOT NULL,
    deleted_stamp bigint,
    revision bigint CONSTRAINT fact_revision_not_null NOT NULL,
    deleted boolean CONSTRAINT fact_deleted_not_null NOT NULL,
    fields json CONSTRAINT fact_fields_not_null NOT NULL,
    post_id text NOT NULL COLLATE pg_catalog."C"
);
CREATE UNLOGGED TABLE public.fence_epoch (
    one boolean DEFAULT true NOT NULL,
    token uuid DEFAULT gen_random_uuid() NOT NULL,
    CONSTRAINT fence_epoch_one_check CHECK (one)
);
CREATE TABLE public.follows (
    version bigint,
    created_stamp bigint CONSTRAINT fact_created_stamp_not_null NOT NULL,
    deleted_stamp bigint,
    revision bigint CONSTRAINT fact_revision_not_null NOT NULL,
    deleted boolean CONSTRAINT fact_deleted_not_null NOT NULL,
    fields json CONSTRAINT fact_fields_not_null NOT NULL,
    user_id text NOT NULL COLLATE pg_catalog."C",
    target_id text NOT NULL COLLATE pg_catalog."C"
);
CREATE TABLE public.goose_db_version (
    id integer NOT NULL,
    version_id bigint NOT NULL,
    is_applied boolean NOT NULL,
    tstamp timestamp without time zone DEFAULT now() NOT NULL
);
ALTER TABLE public.goose_db_version ALTER COLUMN id ADD GENERATED BY DEFAULT AS IDENTITY (
    SEQUENCE NAME public.goose_db_version_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1
);
CREATE TABLE public.goose_lock (
    lock_id bigint NOT NULL,
    locked boolean DEFAULT false NOT NULL,
    locked_at timestamp with time zone,
    locked_by text,
    lease_expires_at timestamp with time zone,
    updated_at timestamp with time zone
);
CREATE TABLE public.import_shifts (
    latest_ms bigint NOT NULL,
    shift_ms bigint NOT NULL
);
CREATE TABLE public.instances (
    id text NOT NULL COLLATE pg_catalog."C",
    seen_ms bigint NOT NULL,
    state json NOT NULL
);
CREATE TABLE public.jobs (
    kind text NOT NULL COLLATE pg_catalog."C",
    subject text NOT NULL COLLATE pg_catalog."C",
    requests bigint DEFAULT 1 NOT NULL,
    attempts integer DEFAULT 0 NOT NULL,
    requested_at timestamp with time zone DEFAULT now() NOT NULL,
    due_at timestamp with time zone NOT NULL
);
CREATE TABLE public.markers (
    version bigint,
    created_stamp bigint CONSTRAINT fact_created_stamp_not_null NOT NULL,
    deleted_stamp bigint,
    revision bigint CONSTRAINT fact_revision_not_null NOT NULL,
    deleted boolean CONSTRAINT fact_deleted_not_null NOT NULL,
    fields json CONSTRAINT fact_fields_not_null NOT NULL,
    user_id text NOT NULL COLLATE pg_catalog."C"
);
CREATE TABLE public.members (
    version bigint,
    created_stamp bigint CONSTRAINT fact_created_stamp_not_null NOT NULL,
    deleted_stamp bigint,
    revision bigint CONSTRAINT fact_revision_not_null NOT NULL,
    deleted boolean CONSTRAINT fact_deleted_not_null NOT NULL,
    fields json CONSTRAINT fact_fields_not_null NOT NULL,
    community_id text NOT NULL COLLATE pg_catalog."C",
    user_id text NOT NULL COLLATE pg_catalog."C"
);
CREATE TABLE public.muted_words (
    version bigint,
    created_stamp bigint CONSTRAINT fact_created_stamp_not_null NOT NULL,
    deleted_stamp bigint,
    revision bigint CONSTRAINT fact_revision_not_null NOT NULL,
    deleted boolean CONSTRAINT fact_deleted_not_null NOT NULL,
    fields json CONSTRAINT fact_fields_not_null NOT NULL,
    user_id text NOT NULL COLLATE pg_catalog."C",
    word text NOT NULL COLLATE pg_catalog."C"
);
CREATE TABLE public.mutes (
    version bigint,
    created_stamp bigint CONSTRAINT fact_created_stamp_not_null NOT NULL,
    deleted_stamp bigint,
    revision bigint CONSTRAINT fact_revision_not_null NOT NULL,
    deleted boolean CONSTRAINT fact_deleted_not_null NOT NULL,
    fields json CONSTRAINT fact_fields_not_null NOT NULL,
    user_id text NOT NULL COLLATE pg_catalog."C",
    target_id text NOT NULL COLLATE pg_catalog."C"
);
CREATE TABLE public.pointers (
    serial bigint NOT NULL,
    built_ms bigint NOT NULL,
    basis bigint NOT NULL,
    viewer text NOT NULL COLLATE pg_catalog."C",
    scene text NOT NULL COLLATE pg_catalog."C",
    version_id text NOT NULL
)
WITH (fillfactor='60');
CREATE TABLE public.post_counts (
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
CREATE TABLE public.post_topics (
    published_ms bigint NOT NULL,
    topic text NOT NULL COLLATE pg_catalog."C",
    post_id text NOT NULL COLLATE pg_catalog."C"
);
CREATE TABLE public.posts (
    version bigint,
    created_stamp bigint CONSTRAINT fact_created_stamp_not_null NOT NULL,
    deleted_stamp bigint,
    revision bigint CONSTRAINT fact_revision_not_null NOT NULL,
    deleted boolean CONSTRAINT fact_deleted_not_null NOT NULL,
    fields json CONSTRAINT fact_fields_not_null NOT NULL,
    id text NOT NULL COLLATE pg_catalog."C",
    author_id text COLLATE pg_catalog."C",
    published_ms bigint,
    listed boolean NOT NULL,
    repost_of text COLLATE pg_catalog."C",
    reply_to text COLLATE pg_catalog."C",
    quote_of text COLLATE pg_catalog."C",
    base_counts jsonb
);
CREATE TABLE public.ranking_weights (
    one boolean DEFAULT true NOT NULL,
    trained_at timestamp with time zone DEFAULT now() NOT NULL,
    training json NOT NULL,
    CONSTRAINT ranking_weights_one_check CHECK (one)
);
CREATE TABLE public.reactions (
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
CREATE TABLE public.settings (
    version bigint,
    created_stamp bigint CONSTRAINT fact_created_stamp_not_null NOT NULL,
    deleted_stamp bigint,
    revision bigint CONSTRAINT fact_revision_not_null NOT NULL,
    deleted boolean CONSTRAINT fact_deleted_not_null NOT NULL,
    fields json CONSTRAINT fact_fields_not_null NOT NULL,
    user_id text NOT NULL COLLATE pg_catalog."C"
);
CREATE TABLE public.stats (
    width_ms bigint NOT NULL,
    start_ms bigint NOT NULL,
    totals jsonb NOT NULL,
    peaks jsonb NOT NULL
);
CREATE TABLE public.users (
    version bigint,
    created_stamp bigint CONSTRAINT fact_created_stamp_not_null NOT NULL,
    deleted_stamp bigint,
    revision bigint CONSTRAINT fact_revision_not_null NOT NULL,
    deleted boolean CONSTRAINT fact_deleted_not_null NOT NULL,
    fields json CONSTRAINT fact_fields_not_null NOT NULL,
    id text NOT NULL COLLATE pg_catalog."C"
);
ALTER TABLE ONLY public.events ATTACH PARTITION public.events_20270104 FOR VALUES FROM ('2027-01-04 00:00:00+00') TO ('2027-01-11 00:00:00+00');
ALTER TABLE ONLY public.events ATTACH PARTITION public.events_20270111 FOR VALUES FROM ('2027-01-11 00:00:00+00') TO ('2027-01-18 00:00:00+00');
INSERT INTO public.activity VALUES
	(1, 1, 'bo'),
	(1, 1, 'cy'),
	(1, 1, 'dee'),
	(1, 0, '60e97e447311d41113671a5b');
INSERT INTO public.blocks VALUES
	(NULL, 1799068068672580, NULL, 1, false, '{}', 'bo', 'troll');
INSERT INTO public.change_floor VALUES
	('0', '0');
INSERT INTO public.changes VALUES
	('39106', 0, '{aann,acy,adee,l,"lta,b",ltc|d,pp00000,pp00001,pp00002,pp00003,pp00004,pp00005,pp00006,pp00007,pp00008,pp00009,pp00010,pp00011,uann,ucy,udee}'),
	('39107', 0, '{pp00002}'),
	('39107', 0, '{a,aann,acy,atroll,cp00000,cp00002,gclub,l,lgclub,ltspoiler,pawkward,pending,pnever,pquote,preply,prepost,prude,pundone,rcy,u1.0,uNULL,ubo,utroll,vbo,vtroll}'),
	('39108', 0, '{cp00000,cp00001,cp00003,cp00004,ebo,ecy,edee,rbo,rcy,rdee}'),
	('39109', 0, '{cp00000,e60e97e447311d41113671a5b}'),
	('39111', 0, '{kfeatured}'),
	('39112', 0, '{kconfig}'),
	('39113', 0, '{kconfig}'),
	('39114', 0, '{kconfig}'),
	('39115', 4363620830787693545, '{shot/}'),
	('39116', 4363620830787693545, '{sfor-you/}'),
	('39117', 4363620830787693545, '{ksettled}'),
	('39119', 4363620830787693545, '{sfollowing/bo}');
INSERT INTO public.communities VALUES
	(NULL, 1799068068672580, NULL, 1, false, '{"private":true}', 'club');
INSERT INTO public.config_versions VALUES
	(1, 1799068068699, 'operator', '', '{"hot":{"like":9}}'),
	(2, 1799068068700, 'operator', '', '{"hot":{"like":9,"view":2}}');
INSERT INTO public.cursor_keys VALUES
	(1, '\x03cb8b602c73ef1326ea388df1fdba5c872265593566f3504c2233b2a076ae5d', '2027-01-04 13:07:48.757697+00');
INSERT INTO public.deployment VALUES
	(true, 'd7f25a75');
INSERT INTO public.event_ids VALUES
	('2027-01-04 13:07:48.680301+00', 'bo', 'e1');
INSERT INTO public.events_20270104 VALUES
	('2027-01-04 13:07:48.680301+00', 1799068068679, 1, 0, 0, 6, false, 'bo', 'p00000', NULL, NULL, NULL),
	('2027-01-04 13:07:48.680301+00', 1799068068679, 1, 0, 0, 8, false, 'bo', 'p00001', 'e1', NULL, NULL),
	('2027-01-04 13:07:48.680301+00', 1799068068679, 1, 0, 0, 12, false, 'cy', 'p00003', NULL, NULL, NULL),
	('2027-01-04 13:07:48.680301+00', 1799068068679, 1, 0, 0, 16, false, 'bo', 'p00000', NULL, NULL, NULL),
	('2027-01-04 13:07:48.680301+00', 1799068068679, 1, 0, 0, 16, false, 'bo', 'p00000', NULL, NULL, NULL),
	('2027-01-04 13:07:48.680301+00', 1799068068679, 1, 0, 0, 6, false, 'dee', 'p00000', NULL, NULL, NULL),
	('2027-01-04 13:07:48.680301+00', 1799068068679, 1, 0, 0, 7, false, 'dee', 'p00000', NULL, NULL, NULL),
	('2027-01-04 13:07:48.680301+00', 1798808868679, 1, 0, 0, 2, false, 'bo', 'p00003', NULL, NULL, NULL),
	('2027-01-04 13:07:48.680301+00', 1798981668679, 1, 0, 0, 2, false, 'bo', 'p00003', NULL, NULL, NULL),
	('2027-01-04 13:07:48.680301+00', 1799068068679, 1, 1234, 0.3, 3, false, 'bo', 'p00004', NULL, NULL, '{"scene":"hot","feedVersion":"v","device":"phone"}'),
	('2027-01-04 13:07:48.680301+00', 1799068068679, 1, 0, 0, 10, false, 'cy', 'p00004', NULL, NULL, NULL),
	('2027-01-04 13:07:48.680301+00', 1799068068679, 1, 0, 0, 4, false, 'cy', 'p00004', NULL, NULL, NULL),
	('2027-01-04 13:07:48.680301+00', 1799068068679, 1, 0, 0, 0, false, 'cy', 'p00005', NULL, NULL, NULL),
	('2027-01-04 13:07:48.686861+00', 1799068068683, 1, 0, 0, 2, false, '60e97e447311d41113671a5b', 'p00000', NULL, NULL, NULL);
INSERT INTO public.experiments VALUES
	('trial', 1799068068702, NULL, 'operator', '', '[{"name":"a","share":0.5,"patch":{}},{"name":"b","share":0.5,"patch":{"hot":{"like":8}}}]');
INSERT INTO public.featured VALUES
	(NULL, 1799068068697666, NULL, 1, false, '{"position":1,"scene":"hot"}', 'p00007');
INSERT INTO public.fence_epoch VALUES
	(true, '5f672568-9b68-4280-8f8d-4fd237cd2647');
INSERT INTO public.follows VALUES
	(NULL, 1799068068672580, NULL, 1, false, '{}', 'bo', 'ann'),
	(NULL, 1799068068672580, NULL, 1, false, '{"maxPerDay":1000}', 'bo', 'cy'),
	(3, 1799068068672580, 1799068068672580, 1, true, '{}', 'bo', 'dee'),
	(NULL, 1799068068672580, NULL, 1, false, '{}', 'bo', 'troll');
INSERT INTO public.goose_db_version VALUES
	(1, 0, true, '2027-01-04 13:07:48.544307'),
	(2, 1, true, '2027-01-04 13:07:48.558942'),
	(3, 2, true, '2027-01-04 13:07:48.579645'),
	(4, 3, true, '2027-01-04 13:07:48.593051'),
	(5, 4, true, '2027-01-04 13:07:48.603022'),
	(6, 5, true, '2027-01-04 13:07:48.610862'),
	(7, 6, true, '2027-01-04 13:07:48.614843');
INSERT INTO public.goose_lock VALUES
	(4097083626, false, NULL, NULL, NULL, '2027-01-04 13:07:48.616821+00');
INSERT INTO public.jobs VALUES
	('rebuild', 'bo', 1, 0, '2027-01-04 13:07:48.773434+00', '2027-01-04 13:07:48.773434+00');
INSERT INTO public.markers VALUES
	(NULL, 1799068068695293, NULL, 1, false, '{"at":"2027-01-04T12:54:48.642Z","entryId":"p00003","itemId":"p00003"}', 'bo');
INSERT INTO public.members VALUES
	(NULL, 1799068068672580, NULL, 1, false, '{}', 'club', 'bo');
INSERT INTO public.muted_words VALUES
	(NULL, 1799068068672580, NULL, 1, false, '{}', 'bo', '#spoiler');
INSERT INTO public.mutes VALUES
	(NULL, 1799068068672580, NULL, 1, false, '{"scenes":["hot"],"until":"2027-01-05T13:07:48.671Z"}', 'bo', 'dee');
INSERT INTO public.pointers VALUES
	(1, 1799068068709, 8565002334464394820, '', 'hot', 'fh_tq44ye42dqyhcb3aaa52'),
	(1, 1799068068752, 0, '', 'for-you', 'fp_rdcvhs7j26mdhqzxa7sj'),
	(1, 1799068068757, 1861173538865537910, 'bo', 'following', 'fs_AQEAf0yDAL0d5Xm61HdoK-46BaeWtSb_dTbXOiuVrhLZLXfI02rVFKb-');
INSERT INTO public.post_counts VALUES
	(0, 0, 0, 0, 1, 0, 0, 0, 0, 'p00002'),
	(0, 0, 0, 1, 0, 0, 0, 0, 0, 'p00001'),
	(2, 0, 0, 0, 0, 0, 0, 0, 1, 'p00003'),
	(1, 0, 0, 0, 1, 1, 0, 0, 0, 'p00004'),
	(1, 1, 3, 0, 1, 0, 1, 3, 0, 'p00000');
INSERT INTO public.post_topics VALUES
	(1799067468642, 'ta,b', 'p00000'),
	(1799067468642, 'tc|d', 'p00000'),
	(1799067408642, 'ta,b', 'p00001'),
	(1799067408642, 'tc|d', 'p00001'),
	(1799067348642, 'ta,b', 'p00002'),
	(1799067348642, 'tc|d', 'p00002'),
	(1799067288642, 'ta,b', 'p00003'),
	(1799067288642, 'tc|d', 'p00003'),
	(1799067228642, 'ta,b', 'p00004'),
	(1799067228642, 'tc|d', 'p00004'),
	(1799067168642, 'ta,b', 'p00005'),
	(1799067168642, 'tc|d', 'p00005'),
	(1799067108642, 'ta,b', 'p00006'),
	(1799067108642, 'tc|d', 'p00006'),
	(1799067048642, 'ta,b', 'p00007'),
	(1799067048642, 'tc|d', 'p00007'),
	(1799066988642, 'ta,b', 'p00008'),
	(1799066988642, 'tc|d', 'p00008'),
	(1799066928642, 'ta,b', 'p00009'),
	(1799066928642, 'tc|d', 'p00009'),
	(1799066868642, 'ta,b', 'p00010'),
	(1799066868642, 'tc|d', 'p00010'),
	(1799066808642, 'ta,b', 'p00011'),
	(1799066808642, 'tc|d', 'p00011'),
	(1799068008671, 'gclub', 'awkward'),
	(1799068008671, 'tspoiler', 'ending');
INSERT INTO public.posts VALUES
	(NULL, 1799068068652764, NULL, 1, false, '{"authorId":"ann","publishedAt":"2027-01-04T12:57:48.642Z","tags":["a,b","c|d"],"text":"text of p00000"}', 'p00000', 'ann', 1799067468642, true, NULL, NULL, NULL, NULL),
	(NULL, 1799068068652764, NULL, 1, false, '{"authorId":"cy","publishedAt":"2027-01-04T12:56:48.642Z","tags":["a,b","c|d"],"text":"text of p00001"}', 'p00001', 'cy', 1799067408642, true, NULL, NULL, NULL, NULL),
	(NULL, 1799068068652764, NULL, 1, false, '{"authorId":"dee","publishedAt":"2027-01-04T12:55:48.642Z","tags":["a,b","c|d"],"text":"text of p00002"}', 'p00002', 'dee', 1799067348642, true, NULL, NULL, NULL, NULL),
	(NULL, 1799068068652764, NULL, 1, false, '{"authorId":"ann","publishedAt":"2027-01-04T12:54:48.642Z","tags":["a,b","c|d"],"text":"text of p00003"}', 'p00003', 'ann', 1799067288642, true, NULL, NULL, NULL, NULL),
	(NULL, 1799068068652764, NULL, 1, false, '{"authorId":"cy","publishedAt":"2027-01-04T12:53:48.642Z","tags":["a,b","c|d"],"text":"text of p00004"}', 'p00004', 'cy', 1799067228642, true, NULL, NULL, NULL, NULL),
	(NULL, 1799068068652764, NULL, 1, false, '{"authorId":"dee","publishedAt":"2027-01-04T12:52:48.642Z","tags":["a,b","c|d"],"text":"text of p00005"}', 'p00005', 'dee', 1799067168642, true, NULL, NULL, NULL, NULL),
	(NULL, 1799068068652764, NULL, 1, false, '{"authorId":"ann","publishedAt":"2027-01-04T12:51:48.642Z","tags":["a,b","c|d"],"text":"text of p00006"}', 'p00006', 'ann', 1799067108642, true, NULL, NULL, NULL, NULL),
	(NULL, 1799068068652764, NULL, 1, false, '{"authorId":"cy","publishedAt":"2027-01-04T12:50:48.642Z","tags":["a,b","c|d"],"text":"text of p00007"}', 'p00007', 'cy', 1799067048642, true, NULL, NULL, NULL, NULL),
	(NULL, 1799068068652764, NULL, 1, false, '{"authorId":"dee","publishedAt":"2027-01-04T12:49:48.642Z","tags":["a,b","c|d"],"text":"text of p00008"}', 'p00008', 'dee', 1799066988642, true, NULL, NULL, NULL, NULL),
	(NULL, 1799068068652764, NULL, 1, false, '{"authorId":"ann","publishedAt":"2027-01-04T12:48:48.642Z","tags":["a,b","c|d"],"text":"text of p00009"}', 'p00009', 'ann', 1799066928642, true, NULL, NULL, NULL, NULL),
	(NULL, 1799068068652764, NULL, 1, false, '{"authorId":"cy","publishedAt":"2027-01-04T12:47:48.642Z","tags":["a,b","c|d"],"text":"text of p00010"}', 'p00010', 'cy', 1799066868642, true, NULL, NULL, NULL, NULL),
	(NULL, 1799068068652764, NULL, 1, false, '{"authorId":"dee","publishedAt":"2027-01-04T12:46:48.642Z","tags":["a,b","c|d"],"text":"text of p00011"}', 'p00011', 'dee', 1799066808642, true, NULL, NULL, NULL, NULL),
	(NULL, 1799068068672580, NULL, 1, false, '{"authorId":"ann","baseCounts":{"likes":5},"communityId":"club","data":{"n":9007199254740993},"media":[{"url":"https://example.com/a.png"}],"publishedAt":"2027-01-04T13:06:48.671Z","text":" =1+1 \"quoted\",\r\nsecond line 🙂 "}', 'awkward', 'ann', 1799068008671, true, NULL, NULL, NULL, '{"likes": 5, "views": 0, "shares": 0, "collects": 0, "comments": 0}'),
	(NULL, 1799068068672580, NULL, 1, false, '{"authorId":"ann","publishedAt":"2027-01-04T13:06:48.671Z","text":"a #spoiler"}', 'ending', 'ann', 1799068008671, true, NULL, NULL, NULL, NULL),
	(2, 1799068068672580, 1799068068672580, 1, true, '{}', 'never', NULL, 0, false, NULL, NULL, NULL, NULL),
	(NULL, 1799068068672580, NULL, 1, false, '{"authorId":"cy","publishedAt":"2027-01-04T13:06:48.671Z","quoteOf":"p00000","text":"text of quote"}', 'quote', 'cy', 1799068008671, true, NULL, NULL, 'p00000', NULL),
	(NULL, 1799068068672580, NULL, 1, false, '{"authorId":"cy","publishedAt":"2027-01-04T13:06:48.671Z","replyTo":"p00000","text":"text of reply"}', 'reply', 'cy', 1799068008671, false, NULL, 'p00000', NULL, NULL),
	(NULL, 1799068068672580, NULL, 1, false, '{"authorId":"cy","publishedAt":"2027-01-04T13:05:48.671Z","repostOf":"p00002","text":"text of repost"}', 'repost', 'cy', 1799067948671, false, 'p00002', NULL, NULL, NULL),
	(NULL, 1799068068672580, NULL, 1, false, '{"authorId":"troll","publishedAt":"2027-01-04T13:06:48.671Z","text":"text of rude"}', 'rude', 'troll', 1799068008671, true, NULL, NULL, NULL, NULL),
	(NULL, 1799068068672580, 1799068068672580, 1, true, '{"authorId":"ann","publishedAt":"2027-01-04T13:03:48.671Z","repostOf":"p00002"}', 'undone', 'ann', 1799067828671, false, 'p00002', NULL, NULL, NULL);
INSERT INTO public.reactions VALUES
	(1799068068679, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 1799068068679, 2, 2, 2, 5, 'bo', 'p00000'),
	(0, 1799068068679, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 6, 'bo', 'p00001'),
	(0, 0, 1798981668679, 1798808868679, 1798981668679, 0, 0, 0, 0, 2, 0, 0, 0, 0, 0, 0, 0, 'bo', 'p00003'),
	(0, 0, 1799068068679, 1799068068679, 1799068068679, 0, 0, 0, 0, 1, 0, 0, 0, 0, 0, 0, 0, 'bo', 'p00004'),
	(0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 24, 'cy', 'p00003'),
	(0, 0, 0, 0, 0, 1799068068679, 1799068068679, 1799068068679, 1799068068679, 0, 1, 1, 0, 0, 0, 0, 4, 'cy', 'p00004'),
	(1799068068679, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 4, 'dee', 'p00000'),
	(0, 0, 1799068068683, 1799068068683, 1799068068683, 0, 0, 0, 0, 1, 0, 0, 0, 0, 0, 0, 0, '60e97e447311d41113671a5b', 'p00000');
INSERT INTO public.settings VALUES
	(NULL, 1799068068672580, NULL, 1, false, '{"languages":["en"],"showSensitive":true}', 'bo');
INSERT INTO public.users VALUES
	(NULL, 1799068068652764, NULL, 1, false, '{}', 'ann'),
	(NULL, 1799068068652764, NULL, 1, false, '{}', 'cy'),
	(NULL, 1799068068652764, NULL, 1, false, '{}', 'dee'),
	(NULL, 1799068068672580, NULL, 1, false, '{"private":true}', '1.0'),
	(NULL, 1799068068672580, NULL, 1, false, '{}', 'NULL'),
	(7, 1799068068672580, NULL, 1, false, '{"data":"a string","name":" =cmd|'' /C calc''!A0"}', 'bo'),
	(NULL, 1799068068672580, NULL, 1, false, '{}', 'troll');
SELECT pg_catalog.setval('public.goose_db_version_id_seq', 7, true);
ALTER TABLE ONLY public.activity
    ADD CONSTRAINT activity_pkey PRIMARY KEY (user_id);
ALTER TABLE ONLY public.blocks
    ADD CONSTRAINT blocks_pkey PRIMARY KEY (user_id, target_id);
ALTER TABLE ONLY public.communities
    ADD CONSTRAINT communities_pkey PRIMARY KEY (id);
ALTER TABLE ONLY public.config_versions
    ADD CONSTRAINT config_versions_pkey PRIMARY KEY (version);
ALTER TABLE ONLY public.cursor_keys
    ADD CONSTRAINT cursor_keys_pkey PRIMARY KEY (id);
ALTER TABLE ONLY public.deployment
    ADD CONSTRAINT deployment_pkey PRIMARY KEY (one);
ALTER TABLE ONLY public.event_ids
    ADD CONSTRAINT event_ids_pkey PRIMARY KEY (user_id, id);
ALTER TABLE ONLY public.experiments
    ADD CONSTRAINT experiments_pkey PRIMARY KEY (name);
ALTER TABLE ONLY public.featured
    ADD CONSTRAINT featured_pkey PRIMARY KEY (post_id);
ALTER TABLE ONLY public.fence_epoch
    ADD CONSTRAINT fence_epoch_pkey PRIMARY KEY (one);
ALTER TABLE ONLY public.follows
    ADD CONSTRAINT follows_pkey PRIMARY KEY (user_id, target_id);
ALTER TABLE ONLY public.goose_db_version
    ADD CONSTRAINT goose_db_version_pkey PRIMARY KEY (id);
ALTER TABLE ONLY public.goose_lock
    ADD CONSTRAINT goose_lock_pkey PRIMARY KEY (lock_id);
ALTER TABLE ONLY public.import_shifts
    ADD CONSTRAINT import_shifts_pkey PRIMARY KEY (latest_ms);
ALTER TABLE ONLY public.instances
    ADD CONSTRAINT instances_pkey PRIMARY KEY (id);
ALTER TABLE ONLY public.jobs
    ADD CONSTRAINT jobs_pkey PRIMARY KEY (kind, subject);
ALTER TABLE ONLY public.markers
    ADD CONSTRAINT markers_pkey PRIMARY KEY (user_id);
ALTER TABLE ONLY public.members
    ADD CONSTRAINT members_pkey PRIMARY KEY (community_id, user_id);
ALTER TABLE ONLY public.muted_words
    ADD CONSTRAINT muted_words_pkey PRIMARY KEY (user_id, word);
ALTER TABLE ONLY public.mutes
    ADD CONSTRAINT mutes_pkey PRIMARY KEY (user_id, target_id);
ALTER TABLE ONLY public.pointers
    ADD CONSTRAINT pointers_pkey PRIMARY KEY (viewer, scene);
ALTER TABLE ONLY public.post_counts
    ADD CONSTRAINT post_counts_pkey PRIMARY KEY (post_id);
ALTER TABLE ONLY public.post_topics
    ADD CONSTRAINT post_topics_pkey PRIMARY KEY (topic, published_ms, post_id);
ALTER TABLE ONLY public.posts
    ADD CONSTRAINT posts_pkey PRIMARY KEY (id);
ALTER TABLE ONLY public.ranking_weights
    ADD CONSTRAINT ranking_weights_pkey PRIMARY KEY (one);
ALTER TABLE ONLY public.reactions
    ADD CONSTRAINT reactions_pkey PRIMARY KEY (user_id, post_id);
ALTER TABLE ONLY public.settings
    ADD CONSTRAINT settings_pkey PRIMARY KEY (user_id);
ALTER TABLE ONLY public.stats
    ADD CONSTRAINT stats_pkey PRIMARY KEY (width_ms, start_ms);
ALTER TABLE ONLY public.users
    ADD CONSTRAINT users_pkey PRIMARY KEY (id);
CREATE INDEX blocks_target ON public.blocks USING btree (target_id);
CREATE INDEX changes_xid ON public.changes USING btree (xid);
CREATE INDEX event_ids_age ON public.event_ids USING brin (received_at);
CREATE INDEX events_recent ON ONLY public.events USING btree (at_ms) WHERE (type > 1);
CREATE INDEX events_20270104_at_ms_idx ON public.events_20270104 USING btree (at_ms) WHERE (type > 1);
CREATE INDEX events_impressions ON ONLY public.events USING brin (at_ms) WITH (autosummarize='on') WHERE (type = 0);
CREATE INDEX events_20270104_at_ms_idx1 ON public.events_20270104 USING brin (at_ms) WITH (autosummarize='on') WHERE (type = 0);
CREATE INDEX events_taste ON ONLY public.events USING btree (user_id, at_ms) WHERE (type > 1);
CREATE INDEX events_20270104_user_id_at_ms_idx ON public.events_20270104 USING btree (user_id, at_ms) WHERE (type > 1);
CREATE INDEX events_revision ON ONLY public.events USING btree (user_id, revision);
CREATE INDEX events_20270104_user_id_revision_idx ON public.events_20270104 USING btree (user_id, revision);
CREATE INDEX events_variant ON ONLY public.events USING btree (variant) WHERE (variant IS NOT NULL);
CREATE INDEX events_20270104_variant_idx ON public.events_20270104 USING btree (variant) WHERE (variant IS NOT NULL);
CREATE INDEX events_20270111_at_ms_idx ON public.events_20270111 USING btree (at_ms) WHERE (type > 1);
CREATE INDEX events_20270111_at_ms_idx1 ON public.events_20270111 USING brin (at_ms) WITH (autosummarize='on') WHERE (type = 0);
CREATE INDEX events_20270111_user_id_at_ms_idx ON public.events_20270111 USING btree (user_id, at_ms) WHERE (type > 1);
CREATE INDEX events_20270111_user_id_revision_idx ON public.events_20270111 USING btree (user_id, revision);
CREATE INDEX events_20270111_variant_idx ON public.events_20270111 USING btree (variant) WHERE (variant IS NOT NULL);
CREATE INDEX follows_ended ON public.follows USING btree (deleted_stamp) WHERE (deleted AND (version IS NULL));
CREATE INDEX follows_target ON public.follows USING btree (target_id);
CREATE INDEX jobs_due ON public.jobs USING btree (kind, due_at);
CREATE INDEX members_user ON public.members USING btree (user_id);
CREATE INDEX mutes_target ON public.mutes USING btree (target_id);
CREATE INDEX post_counts_reported ON public.post_counts USING btree (reports, post_id) WHERE (reports > 0);
CREATE INDEX posts_deleted ON public.posts USING btree (author_id) WHERE (deleted AND (author_id IS NOT NULL));
CREATE INDEX posts_latest ON public.posts USING btree (published_ms, id) INCLUDE (base_counts) WHERE listed;
CREATE INDEX posts_reposts ON public.posts USING btree (repost_of, author_id) WHERE (repost_of IS NOT NULL);
CREATE INDEX posts_responses ON public.posts USING btree (author_id, published_ms) WHERE ((NOT deleted) AND (COALESCE(repost_of, reply_to, quote_of) IS NOT NULL));
CREATE INDEX posts_responses_recent ON public.posts USING btree (published_ms) WHERE ((NOT deleted) AND (COALESCE(repost_of, reply_to, quote_of) IS NOT NULL));
CREATE INDEX posts_timeline ON public.posts USING btree (author_id, published_ms, id) WHERE ((NOT deleted) OR (repost_of IS NOT NULL));
CREATE INDEX reactions_history ON public.reactions USING btree (user_id, viewed_ms, post_id) WHERE (viewed_ms <> 0);
CREATE INDEX reactions_stances ON public.reactions USING btree (user_id, post_id) INCLUDE (flags) WHERE (flags <> 0);
CREATE INDEX users_deleted_ids ON public.users USING btree (id) WHERE deleted;
ALTER INDEX public.events_recent ATTACH PARTITION public.events_20270104_at_ms_idx;
ALTER INDEX public.events_impressions ATTACH PARTITION public.events_20270104_at_ms_idx1;
ALTER INDEX public.events_taste ATTACH PARTITION public.events_20270104_user_id_at_ms_idx;
ALTER INDEX public.events_revision ATTACH PARTITION public.events_20270104_user_id_revision_idx;
ALTER INDEX public.events_variant ATTACH PARTITION public.events_20270104_variant_idx;
ALTER INDEX public.events_recent ATTACH PARTITION public.events_20270111_at_ms_idx;
ALTER INDEX public.events_impressions ATTACH PARTITION public.events_20270111_at_ms_idx1;
ALTER INDEX public.events_taste ATTACH PARTITION public.events_20270111_user_id_at_ms_idx;
ALTER INDEX public.events_revision ATTACH PARTITION public.events_20270111_user_id_revision_idx;
ALTER INDEX public.events_variant ATTACH PARTITION public.events_20270111_variant_idx;
