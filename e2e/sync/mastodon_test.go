package sync

import (
	"fmt"

	"twinfeed/control/source/mapping"
	h "twinfeed/e2e/harness"
	"twinfeed/feed"
)

// mastodonTables have the columns that the mapping reads, with Mastodon's types and keys.
const mastodonTables = `
CREATE TABLE accounts (id bigint PRIMARY KEY, username varchar, domain varchar, display_name varchar DEFAULT '', silenced_at timestamp, suspended_at timestamp);
CREATE TABLE statuses (id bigint PRIMARY KEY, account_id bigint, text text DEFAULT '', spoiler_text text DEFAULT '', sensitive bool DEFAULT false,
	visibility int DEFAULT 0, language varchar, local bool, uri varchar, in_reply_to_id bigint, reblog_of_id bigint,
	created_at timestamp DEFAULT timezone('UTC', now()), deleted_at timestamp);
CREATE TABLE follows (id bigserial PRIMARY KEY, account_id bigint, target_account_id bigint, show_reblogs bool DEFAULT true, created_at timestamp);
CREATE TABLE blocks (id bigserial PRIMARY KEY, account_id bigint, target_account_id bigint);
CREATE TABLE mutes (id bigserial PRIMARY KEY, account_id bigint, target_account_id bigint, expires_at timestamp);
CREATE TABLE tags (id bigint PRIMARY KEY, name varchar);
CREATE TABLE tag_follows (id bigserial PRIMARY KEY, account_id bigint, tag_id bigint);
CREATE TABLE statuses_tags (status_id bigint, tag_id bigint, PRIMARY KEY (tag_id, status_id));
CREATE TABLE status_pins (id bigserial PRIMARY KEY, account_id bigint, status_id bigint);
CREATE TABLE mentions (id bigserial PRIMARY KEY, account_id bigint, status_id bigint, silent bool DEFAULT false);
CREATE TABLE media_attachments (id bigserial PRIMARY KEY, account_id bigint, status_id bigint, type int, remote_url varchar DEFAULT '', description text);
CREATE TABLE favourites (id bigserial PRIMARY KEY, account_id bigint, status_id bigint, created_at timestamp);
CREATE TABLE bookmarks (id bigserial PRIMARY KEY, account_id bigint, status_id bigint, created_at timestamp);

INSERT INTO accounts (id, username) VALUES (1, 'ann'), (2, 'bo'), (3, 'cy');
INSERT INTO statuses (id, account_id, visibility, text) SELECT n, 1, n - 1, text
	FROM unnest(ARRAY['public', 'unlisted', 'private', 'direct', 'limited']) WITH ORDINALITY t(text, n);
INSERT INTO follows (account_id, target_account_id) VALUES (2, 1);
INSERT INTO tags VALUES (1, 'Birds');
INSERT INTO tag_follows (account_id, tag_id) VALUES (3, 1);
INSERT INTO mentions (account_id, status_id) VALUES (2, 1);
INSERT INTO media_attachments (status_id, type) VALUES (1, 1);
INSERT INTO bookmarks (account_id, status_id) VALUES (2, 3);`

func mastodon(r *rig) {
	r.File = must(mapping.Read("../../docs/mappings/mastodon.yaml"))(r.T)
	r.obey(r.Once(r.T.Context()))
	r.change("")
	r.expect("2", "private public unlisted")
	r.expect("3", "public")
	r.change("INSERT INTO statuses_tags VALUES (1, 1), (2, 1)")
	lists := func() string {
		return fmt.Sprint(h.IDs(r.Scroll("3", feed.Latest)), h.IDs(r.Refresh("3", feed.Following).Items),
			h.IDs(r.Scroll("2", feed.Following, "media", "video")), h.IDs(r.Scroll("2", feed.Collects)))
	}
	if got := lists(); got != "[1] [1] [1] [3]" {
		r.T.Errorf("Latest, a followed tag, videos and bookmarks hold %s", got)
	}
	r.change("DELETE FROM tag_follows; DELETE FROM media_attachments; DELETE FROM bookmarks")
	if got := lists(); got != "[1] [] [] []" {
		r.T.Errorf("after the deletes they hold %s", got)
	}
	r.expectDifferences()
}
