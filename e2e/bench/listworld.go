package main

import (
	"fmt"
	"math/rand/v2"
	"slices"

	"github.com/jackc/pgx/v5"

	"twinfeed/feed"
)

// threads is how many posts have a full page of replies, quotes, reposts and likes. They are the world's oldest.
const threads = 500

// plainListTables keeps the lists as a team would in SQL. Its notifications are a row for each action, with no grouping.
const plainListTables = `
	CREATE TABLE list_posts AS SELECT id, author_id, published_ms, fields->>'text' AS text, reply_to, quote_of, repost_of FROM twinfeed.posts ORDER BY published_ms;
	CREATE TABLE list_likes AS SELECT user_id, post_id, like_ms AS at FROM twinfeed.reactions WHERE flags & 1 <> 0;
	CREATE TABLE list_collects AS SELECT user_id, post_id, collect_ms AS at FROM twinfeed.reactions WHERE flags & 2 <> 0;
	CREATE TABLE list_follows AS SELECT user_id, target_id, created_stamp AS at FROM twinfeed.follows;
	CREATE TABLE list_members AS SELECT user_id, target FROM twinfeed.list_routes WHERE is_member;
	CREATE TABLE list_notifications AS SELECT p.author_id AS user_id, l.user_id AS actor, post_id, at FROM list_likes l JOIN list_posts p ON p.id = post_id;
	CREATE UNIQUE INDEX ON list_posts (id);
	CREATE INDEX ON list_posts (author_id, published_ms, id);
	CREATE INDEX ON list_posts (reply_to, published_ms, id) WHERE reply_to IS NOT NULL;
	CREATE INDEX ON list_posts (quote_of, published_ms, id) WHERE quote_of IS NOT NULL;
	CREATE INDEX ON list_posts (repost_of, published_ms, id) WHERE repost_of IS NOT NULL;
	CREATE INDEX ON list_likes (user_id, at, post_id);
	CREATE INDEX ON list_likes (post_id, at, user_id);
	CREATE INDEX ON list_collects (user_id, at, post_id);
	CREATE INDEX ON list_follows (target_id, at, user_id);
	CREATE INDEX ON list_follows (user_id, at, target_id);
	CREATE INDEX ON list_members (user_id, target);
	CREATE INDEX ON list_notifications (user_id, at)`

// plainLists has a query for each list. $1 is the viewer, and $2 the post or person that the list is about.
var plainLists = map[string]string{
	"replies":       plainPosts("SELECT id post, -published_ms place FROM list_posts WHERE reply_to = $2"),
	"top":           plainPosts("SELECT id post, coalesce(likes, 0) place FROM list_posts LEFT JOIN twinfeed.post_counts ON post_id = id WHERE reply_to = $2"),
	"quotes":        plainPosts("SELECT id post, published_ms place FROM list_posts WHERE quote_of = $2"),
	"profile":       plainPosts("SELECT id post, published_ms place FROM list_posts WHERE author_id = $2 AND reply_to IS NULL AND repost_of IS NULL"),
	"likes":         plainPosts("SELECT post_id post, at place FROM list_likes WHERE user_id = $2"),
	"collects":      plainPosts("SELECT post_id post, at place FROM list_collects WHERE user_id = $2"),
	"notifications": plainPosts("SELECT post_id post, at place FROM list_notifications WHERE user_id = $2 AND " + notBlocked("actor")),
	"list": plainPosts(`SELECT post, place FROM list_members, LATERAL (SELECT id post, published_ms place FROM list_posts
		WHERE author_id = target ORDER BY published_ms DESC LIMIT 20) recent WHERE user_id = $2 ORDER BY place DESC LIMIT 25`),
	"likers":    plainPeople("SELECT user_id person, at FROM list_likes WHERE post_id = $2"),
	"reposters": plainPeople("SELECT author_id person, published_ms at FROM list_posts WHERE repost_of = $2"),
	"followers": plainPeople("SELECT user_id person, at FROM list_follows WHERE target_id = $2"),
	"following": plainPeople("SELECT target_id person, at FROM list_follows WHERE user_id = $2"),
}

func notBlocked(person string) string {
	return "NOT EXISTS (SELECT FROM plain_blocks b WHERE b.user_id = $1 AND b.target_id = " + person + ")"
}

func plainPosts(entries string) string {
	return `SELECT p.id, author_id, name, text, published_ms FROM (` + entries + `) e JOIN list_posts p ON p.id = post
		JOIN plain_users u ON u.id = author_id WHERE ` + notBlocked("author_id") + ` ORDER BY place DESC LIMIT 20`
}

func plainPeople(entries string) string {
	return `SELECT id, '', name, '', at FROM (` + entries + `) e JOIN plain_users ON id = person WHERE ` + notBlocked("person") + ` ORDER BY at DESC LIMIT 20`
}

func (b *bench) report(events []object) {
	for part := range slices.Chunk(events, 100) {
		b.call("POST", "/api/events", b.backend, object{"events": part})
	}
}

// fillLists gives every list of every user a full page.
func (b *bench) fillLists() {
	const each = 25
	random := rand.New(rand.NewPCG(2, 2))
	someone := func() string { return user(random.IntN(b.world.users)) }
	var operations, events []object
	for thread := range threads {
		for i := range each {
			for _, reference := range []string{"replyTo", "quoteOf", "repostOf"} {
				post := shapedPost(fmt.Sprint(reference, thread, "-", i), someone(), 29*feed.Day-feed.Time(i)*feed.Minute)
				post[reference] = fmt.Sprint("p", thread)
				operations = append(operations, post)
			}
			events = append(events, object{"type": "like", "userId": someone(), "postId": fmt.Sprint("p", thread)})
		}
	}
	for i := range b.world.users {
		var members []string
		for range each {
			members = append(members, someone())
			post := fmt.Sprint("p", random.IntN(b.world.posts))
			events = append(events, object{"type": "like", "userId": user(i), "postId": post}, object{"type": "collect", "userId": user(i), "postId": post})
		}
		operations = append(operations, object{"type": "list", "userId": user(i), "id": "friends", "members": members})
	}
	b.write(operations...)
	b.report(events)
	b.call("PATCH", "/api/admin/config", b.admin, object{"people": object{"showFollows": true, "showLikers": true}})
	conn := must(pgx.Connect(b.ctx, b.URLs.Postgres))
	defer conn.Close(b.ctx)
	must(conn.Exec(b.ctx, plainListTables))
	must(conn.Exec(b.ctx, "VACUUM ANALYZE"))
}
