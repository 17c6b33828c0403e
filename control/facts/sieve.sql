-- name: SiftBelow :many
-- It reads up to $5 entries below ($1, $2) from each list in $4: a topic's, that of all posts (''), or the viewer's ('own').
-- It gives those that pass, and the last one read of a list that has more. The viewer, $6, may see their own in any language.
-- $7 to $14 are feed.Sieve.Arguments.
WITH groups AS MATERIALIZED (SELECT array_agg(name) AS terms FROM (SELECT unnest($7::text[]) AS name, unnest($8::int[]) AS n) t GROUP BY n)
SELECT published_ms, id, bool_or(cut)::bool AS cut FROM unnest($4::text[]) term, LATERAL (
    SELECT published_ms, id, step = $5::bigint AS cut FROM (
        SELECT published_ms, id, author_id, community_id, labels, expires_ms, listed, row_number() OVER () AS step FROM (
            (SELECT published_ms, id, author_id, community_id, labels, expires_ms, listed FROM twinfeed.posts
             WHERE term = '' AND listed AND (published_ms, id) < ($1::bigint, $2::text)
             ORDER BY published_ms DESC, id DESC LIMIT $5)
            UNION ALL
            (SELECT published_ms, id, author_id, community_id, labels, expires_ms, listed OR channel IS NOT NULL FROM twinfeed.posts
             WHERE term = 'own' AND author_id = $6::text AND (NOT deleted OR repost_of IS NOT NULL) AND (published_ms, id) < ($1, $2)
             ORDER BY published_ms DESC, id DESC LIMIT $5)
            UNION ALL
            (SELECT t.published_ms, post_id, p.author_id, p.community_id, p.labels, p.expires_ms, true FROM twinfeed.post_topics t,
                 LATERAL (SELECT author_id, community_id, labels, expires_ms FROM twinfeed.posts WHERE id = post_id LIMIT 1) p
             WHERE topic = term AND (t.published_ms, post_id) < ($1, $2)
             ORDER BY t.published_ms DESC, post_id DESC LIMIT $5)) entries) e
    WHERE step = $5 OR listed AND author_id <> ALL (coalesce($10::text[], '{}'))
        AND (string_to_array(labels, E'\x1f') && $11::text[]) IS NOT TRUE
        AND (expires_ms IS NULL OR expires_ms > $14::bigint OR author_id = $6)
        AND (community_id IS NULL OR $12::text[] IS NULL OR author_id = $6 OR community_id = ANY ($13::text[])
            OR community_id <> ALL ($12) AND (
                SELECT NOT c.deleted AND c.fields->>'private' IS DISTINCT FROM 'true' FROM twinfeed.communities c WHERE c.id = community_id))
        AND ($7 IS NULL OR NOT EXISTS (SELECT FROM groups WHERE term <> ALL (terms) AND (
            SELECT true FROM twinfeed.post_topics o WHERE o.topic = ANY (terms) AND (o.published_ms, o.post_id) = (e.published_ms, e.id) LIMIT 1) IS NULL))
        AND ($9::text[] IS NULL OR term = ANY ($9) OR author_id = $6 OR (
            SELECT true FROM twinfeed.post_topics o WHERE o.topic = ANY ($9) AND (o.published_ms, o.post_id) = (e.published_ms, e.id) LIMIT 1))
    LIMIT $3) found
GROUP BY published_ms, id ORDER BY published_ms DESC, id DESC LIMIT $3;

-- name: PassingEntries :many
-- It gives the places in $1 of the timeline entries that may be shown to the viewer $2. $3 to $7 are a filter's channels, kinds,
-- pinned, media and communities. $8 has the authors whose reposts are off, and $9 to $16 are feed.Sieve.Arguments, without channels.
-- What looks at the post on the card, s, passes all of a group of reposts or none. So a group never loses the entry that places it.
-- For the same reason, a repost that is off is left out only if it can place no group but its own.
WITH groups AS MATERIALIZED (SELECT array_agg(name) AS terms FROM (SELECT unnest($9::text[]) AS name, unnest($10::int[]) AS n) t GROUP BY n)
SELECT n - 1 AS i FROM unnest($1::text[]) WITH ORDINALITY wanted(entry, n)
CROSS JOIN LATERAL (SELECT author_id, published_ms, channel, pinned, reply_to, repost_of FROM twinfeed.posts WHERE id = entry LIMIT 1) e
LEFT JOIN LATERAL (
    SELECT id, published_ms, author_id, community_id, labels, expires_ms, media_types, reply_to, repost_of,
        coalesce('h' || channel || E'\x1f', '') AS prefix
    FROM twinfeed.posts WHERE id = coalesce(e.repost_of, entry) LIMIT 1) s ON true
WHERE CASE WHEN $3::text[] IS NULL THEN e.channel IS NULL ELSE e.channel = ANY ($3) END
    AND ($4::text[] IS NULL OR CASE WHEN e.repost_of IS NOT NULL THEN 'reposts' WHEN e.reply_to IS NOT NULL THEN 'replies' ELSE 'posts' END = ANY ($4))
    AND (e.pinned OR NOT $5::bool)
    AND (e.repost_of IS NULL OR e.author_id <> ALL (coalesce($8::text[], '{}')) OR s.repost_of IS NOT NULL OR e.published_ms <= s.published_ms
        OR (SELECT true FROM twinfeed.posts o WHERE o.repost_of = e.repost_of AND o.author_id < e.author_id LIMIT 1)
        OR (SELECT true FROM twinfeed.posts o WHERE o.repost_of = e.repost_of AND o.author_id > e.author_id LIMIT 1)
        OR (SELECT true FROM twinfeed.posts o WHERE o.repost_of = entry LIMIT 1))
    AND (s.author_id IS NULL OR s.repost_of IS NOT NULL
        OR ($6::text[] IS NULL OR string_to_array(media_types, E'\x1f') && $6)
        AND ($7::text[] IS NULL OR community_id = ANY ($7))
        AND s.author_id <> ALL (coalesce($12::text[], '{}'))
        AND (string_to_array(labels, E'\x1f') && $13::text[]) IS NOT TRUE
        AND (s.author_id = $2::text OR (expires_ms IS NULL OR expires_ms > $16::bigint)
            AND (community_id = ANY ($15::text[]) OR (community_id = ANY ($14::text[])) IS NOT TRUE)
            AND ($11::text[] IS NULL OR s.reply_to IS NOT NULL OR (
                SELECT true FROM unnest($11) term, twinfeed.post_topics o
                WHERE (o.topic, o.published_ms, o.post_id) = (prefix || term, s.published_ms, s.id) LIMIT 1)))
        AND ($9 IS NULL OR s.reply_to IS NOT NULL OR NOT EXISTS (SELECT FROM groups WHERE (
            SELECT true FROM unnest(terms) term, twinfeed.post_topics o
            WHERE (o.topic, o.published_ms, o.post_id) = (prefix || term, s.published_ms, s.id) LIMIT 1) IS NULL)))
ORDER BY n;
