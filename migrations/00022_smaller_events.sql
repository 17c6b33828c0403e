-- +goose Up

-- Most reactions are a view and a like, and a NULL takes no room where a zero takes eight bytes. Stored zeros stay as they are.
ALTER TABLE twinfeed.reactions
    ALTER collect_ms DROP NOT NULL,
    ALTER complete_first_ms DROP NOT NULL, ALTER complete_last_ms DROP NOT NULL, ALTER completes DROP NOT NULL,
    ALTER share_first_ms DROP NOT NULL, ALTER share_last_ms DROP NOT NULL, ALTER shares DROP NOT NULL,
    ALTER comment_hour_ms DROP NOT NULL, ALTER comments_in_hour DROP NOT NULL, ALTER comments DROP NOT NULL, ALTER ranked_comments DROP NOT NULL;

-- A tenth of a page still has room for the largest new version of a row.
ALTER TABLE twinfeed.event_id_buckets SET (fillfactor = 90);
ALTER TABLE twinfeed.notification_groups SET (fillfactor = 90);

-- An older binary could read neither these NULLs nor the packs that are written from here on, and would show what sync withholds.
UPDATE twinfeed.compatibility SET oldest_schema = 22;
