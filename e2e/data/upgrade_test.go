package data

import (
	"fmt"
	"net/http"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/jackc/pgx/v5"

	"twinfeed/devstores/storetest"
	h "twinfeed/e2e/harness"
	"twinfeed/feed"
)

// openFixture starts a server on a kept database, to which a statement adds rows as that release wrote them.
func openFixture(t *testing.T, fixture, more string) *h.Server {
	urls := storetest.Fresh(t)
	conn := must(pgx.Connect(t.Context(), urls.Postgres))(t)
	defer conn.Close(t.Context())
	must(conn.Exec(t.Context(), "SET check_function_bodies = off;"+string(must(os.ReadFile(fixture))(t))+more))(t)
	return h.Start(t, h.On(urls), h.WithoutWorker)
}

const firstReleaseRows = `
INSERT INTO posts (version, created_stamp, revision, deleted, id, author_id, published_ms, listed, reply_to, repost_of, fields)
SELECT 5, 1, 1, deleted, id, author, 86400000, NOT deleted AND fields->>'replyTo' IS NULL AND fields->>'repostOf' IS NULL, fields->>'replyTo', fields->>'repostOf',
	(fields || jsonb_build_object('authorId', author, 'publishedAt', '1970-01-02T00:00:00.000Z'))::json
FROM (VALUES
	('old', 'ann', false, '{"text": "#col·lecció https://e.example/a_(b)#rules", "category": "İzmir", "language": "English"}'::jsonb),
	('shown', 'cy', false, '{"replyTo": "old"}'), ('hidden', 'cy', false, '{"replyTo": "old", "hidden": true}'),
	('again', 'cy', false, '{"repostOf": "old"}'), ('twice', 'cy', false, '{"repostOf": "old"}'), ('quiet', 'dee', false, '{"repostOf": "old", "audience": "self"}'),
	('gone', '1.0', true, '{}'), ('to-gone', 'cy', false, '{"replyTo": "gone"}')) p(id, author, deleted, fields);
INSERT INTO post_topics VALUES (86400000, 'tcol', 'old'), (86400000, 'trules', 'old'), (86400000, U&'ci\0307zmir', 'old');
INSERT INTO post_counts VALUES (0, 0, 2, 0, 3, 0, 0, 2, 0, 'old');`

func TestTheFirstReleasesPostsFollowTodaysRules(t *testing.T) {
	t.Parallel()
	upgraded := openFixture(t, "testdata/schema-6.sql", firstReleaseRows)
	copied := h.Start(t)
	load(copied, export(upgraded))
	for _, s := range []*h.Server{upgraded, copied} {
		s.Write(h.Op{"type": "post", "id": "old", "version": 4, "hidden": true})
		cards := s.Call(http.MethodGet, "/api/cards?id=old&id=to-gone", h.Token("stranger"), nil).Page().Items
		same(t, "cards", h.IDs(cards), []string{"old", "to-gone"})
		same(t, "counts", []string{fmt.Sprint(cards[0].Post.Counts)}, []string{fmt.Sprint(feed.Counts{Comments: 1, Shares: 1})})
		same(t, "ranked comments", query(s, "SELECT ranked_comments::text FROM twinfeed.post_counts WHERE post_id = 'old'"), []string{"1"})
		same(t, "its index rows", query(s, "SELECT topic FROM twinfeed.post_topics WHERE post_id = 'old'"), []string{"cizmir", "l", "tcol·lecció"})
		same(t, "for a reader of English", h.IDs(s.Scroll("bo", feed.Latest, "tag", "col·lecció")), []string{"old"})
	}
}

const filteredRows = `
INSERT INTO posts (created_stamp, revision, deleted, id, author_id, published_ms, listed, fields)
VALUES (1, 1, false, 'large', 'ann', 86400000, true, json_build_object(
	'authorId', 'ann', 'publishedAt', '1970-01-02T00:00:00.000Z', 'language', 'en_GB', 'communityId', 'club',
	'media', (SELECT json_agg(json_build_object('url', repeat('u', 8000))) FROM generate_series(1, 10))));`

func TestStoredPostsGetWhatFiltersRead(t *testing.T) {
	t.Parallel()
	s := openFixture(t, "testdata/schema-6.sql", filteredRows)
	same(t, "topics", query(s, "SELECT topic FROM twinfeed.post_topics WHERE post_id = 'large'"), []string{"len-", "len-gb", "many"})
	same(t, "columns", query(s, "SELECT community_id || (outline->>'media') FROM twinfeed.posts WHERE id = 'large'"), []string{"club[{}]"})
	var cards struct {
		Items []struct{ Post struct{ Media []feed.Media } }
	}
	s.Call(http.MethodGet, "/api/cards?id=large", h.Token("ann"), nil).OK().Decode(&cards)
	same(t, "its last attachment", []string{cards.Items[0].Post.Media[9].URL}, []string{strings.Repeat("u", 8000)})
}

const listedRows = `
INSERT INTO posts (created_stamp, revision, deleted, id, author_id, published_ms, listed, reply_to, quote_of, fields)
SELECT 1, 1, false, id, author, ms, fields->>'replyTo' IS NULL, fields->>'replyTo', fields->>'quoteOf',
	(fields || jsonb_build_object('authorId', author, 'publishedAt', to_timestamp(ms / 1000)))::json
FROM (VALUES
	('film', 'maker', '{"media": [{"type": "video", "url": "https://example.com/f"}]}'::jsonb),
	('answer', 'fan', '{"replyTo": "film"}'), ('praise', 'fan', '{"quoteOf": "film"}')) p(id, author, fields),
	LATERAL (SELECT (date_part('epoch', now())::bigint - 60) * 1000 ms) minute_ago;
INSERT INTO follows (created_stamp, revision, deleted, fields, user_id, target_id) VALUES (1, 1, false, '{}', 'fan', 'maker');
INSERT INTO reactions SELECT published_ms, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 1, 'fan', 'film' FROM posts WHERE id = 'film';`

func TestWhatWasStoredBeforeTheListsIsInThem(t *testing.T) {
	t.Parallel()
	s := openFixture(t, "testdata/schema-6.sql", listedRows)
	s.Write(h.User("maker"), h.User("fan"))
	for path, want := range map[string]string{
		"/api/posts/film/replies": "answer", "/api/posts/film/quotes": "praise", "/api/posts/film/likers": "fan", "/api/people/maker/followers": "fan",
	} {
		same(t, path, h.EntryIDs(s.List("maker", path)), []string{want})
	}
	same(t, "likes", h.EntryIDs(s.List("fan", "/api/feed/likes")), []string{"film"})
	same(t, "videos", h.IDs(s.Scroll("fan", feed.Latest, "author", "maker", "media", "video")), []string{"film"})
	var types []string
	for _, notification := range s.List("maker", "/api/notifications") {
		types = append(types, notification.Type)
	}
	same(t, "notifications", slices.Sorted(slices.Values(types)), []string{"like", "quote", "reply"})
	var person h.Entry
	s.Call(http.MethodGet, "/api/people/maker", h.Token("fan"), nil).OK().Decode(&person)
	same(t, "counts", []string{fmt.Sprintf("%+v", person.Counts)}, []string{"{Followers:1 Following:0 Posts:1}"})
}
