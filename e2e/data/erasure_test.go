package data

import (
	"bytes"
	"context"
	"encoding/hex"
	"fmt"
	"net/http"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/redis/go-redis/v9"
	"go.mongodb.org/mongo-driver/v2/bson"
	"go.mongodb.org/mongo-driver/v2/mongo"
	"go.mongodb.org/mongo-driver/v2/mongo/options"

	"twinfeed/devstores/storetest"
	h "twinfeed/e2e/harness"
	"twinfeed/feed"
)

const leaver, secret = "leaver-4711", "zanzibar"

func redisOf(s *h.Server) *redis.Client {
	client := redis.NewClient(must(redis.ParseURL(s.Settings.RedisURL))(s.T))
	s.T.Cleanup(func() { _ = client.Close() })
	return client
}

func redisKeys(s *h.Server) []string {
	if s.Settings.RedisURL == "" {
		return nil
	}
	return must(redisOf(s).Keys(s.T.Context(), "*"+query(s, "SELECT id FROM twinfeed.deployment")[0]+"*").Result())(s.T)
}

// traces lists the tables, collections and keys that hold the leaver's id or words.
func traces(s *h.Server) (found []string) {
	for _, table := range query(s, "SELECT relname::text FROM pg_class WHERE relnamespace = 'twinfeed'::regnamespace AND relkind IN ('r', 'p') AND NOT relispartition") {
		if len(query(s, "SELECT t::text FROM twinfeed."+table+" t WHERE t::text ~* $1", leaver+"|"+secret+"|"+hex.EncodeToString([]byte(leaver))+"|"+hex.EncodeToString([]byte(secret)))) > 0 {
			found = append(found, table)
		}
	}
	if s.Settings.MongoURL != "" && inMongo(s) {
		found = append(found, "MongoDB")
	}
	if slices.ContainsFunc(redisKeys(s), func(key string) bool { return strings.Contains(key, hex.EncodeToString([]byte(leaver))) }) {
		found = append(found, "Redis")
	}
	return found
}

func inMongo(s *h.Server) bool {
	t, ctx := s.T, s.T.Context()
	client := must(mongo.Connect(options.Client().ApplyURI(s.Settings.MongoURL)))(t)
	defer func() { _ = client.Disconnect(context.Background()) }()
	database := client.Database(must(url.Parse(s.Settings.MongoURL))(t).Path[1:])
	for _, name := range must(database.ListCollectionNames(ctx, bson.M{}))(t) {
		var documents []bson.Raw
		must(0, must(database.Collection(name).Find(ctx, bson.M{}))(t).All(ctx, &documents))(t)
		if slices.ContainsFunc(documents, func(d bson.Raw) bool { return bytes.Contains(d, []byte(leaver)) || bytes.Contains(d, []byte(secret)) }) {
			return true
		}
	}
	return false
}

// liveALife gives the leaver something of every kind, and of some more than one batch.
func liveALife(s *h.Server) {
	s.Posts("gone", 1100, []string{leaver}, "text", secret, "tags", []string{secret})
	s.Write(
		h.User(leaver).With("name", secret), h.Op{"type": "settings", "userId": leaver, "interests": []string{secret}},
		h.Op{"type": "mutedWord", "userId": leaver, "word": secret}, h.Op{"type": "member", "communityId": "club", "userId": leaver},
		h.Edge("follow", leaver, "ann"), h.Edge("follow", "bo", leaver), h.Edge("follow", "dee", leaver).With("version", 1).Deleted(),
		h.Edge("block", leaver, "dee"), h.Edge("block", "troll", leaver), h.Edge("mute", leaver, "troll"), h.Edge("mute", "dee", leaver),
		s.Post("gone-reply", leaver, 0).With("replyTo", "p00000"), s.Post("gone-repost", leaver, 0).With("repostOf", "p00001"),
		h.Op{"type": "followedTag", "userId": leaver, "tag": secret}, h.Op{"type": "list", "userId": leaver, "id": secret, "members": []string{"ann"}},
		h.Op{"type": "list", "userId": "dee", "id": "with-the-leaver", "members": []string{leaver, "ann"}},
		s.Post("gone-mention", leaver, 0).With("mentions", []string{"ann"}),
		s.Post("gone-before", leaver, 0), h.Op{"type": "post", "id": "gone-before", "delete": true},
	)
	var events []h.Op
	for _, kind := range []string{"impression", "like", "collect", "share", "complete", "comment", "comment", "report"} {
		events = append(events, h.Event(leaver, kind, "p00006").With("device", secret))
	}
	for i := range 1100 {
		events = append(events, h.Event(leaver, "view", []string{"p00000", fmt.Sprint("x", i)}[min(1, i/3)]).
			With("id", fmt.Sprint(secret, i), "at", (s.Clock.Now()-feed.Time(3-i%3)*feed.Day).String()))
	}
	s.Report(events...)
	s.Call(http.MethodPut, "/api/feed/following/marker", h.Token(leaver), h.Op{"itemId": "p00000"}).OK()
	s.Call(http.MethodPut, "/api/notifications/marker", h.Token(leaver), h.Op{"at": s.Clock.Now().String()}).OK()
	s.Call(http.MethodPut, "/api/admin/featured/gone00000", h.Admin, h.Op{"scene": "hot", "position": 2}).OK()
	s.Rebuild(leaver, feed.ForYou)
	s.Page(leaver, feed.ForYou)
	s.Page(leaver, feed.Following)
}

func counts(s *h.Server) []string {
	return query(s, "SELECT t::text FROM twinfeed.post_counts t WHERE views + likes + comments + collects + shares + completes + ranked_likes + ranked_comments + reports <> 0")
}

func TestErasureLeavesOnlyTheID(t *testing.T) {
	t.Parallel()
	s := h.Start(t, withGuests, h.WithoutWorker)
	populate(s)
	pages, totals := observe(s), counts(s)
	liveALife(s)
	s.Page("bo", feed.Following)
	s.Write(h.Op{"type": "settings", "userId": "fan", "interests": []string{secret}})
	s.Settle()
	if page := s.Page("fan", feed.ForYou); !bytes.Contains(page.Raw, []byte(`"reasonTag":"`+secret)) {
		t.Error("no pool recommends the leaver's tag")
	}
	s.Write(h.Op{"type": "settings", "userId": "fan", "interests": nil})
	before := traces(s)
	lists, served := "MongoDB", "Redis"
	if s.Settings.MongoURL == "" {
		lists = "versions"
	}
	if s.Settings.RedisURL == "" {
		served = "served"
	}
	for place := range strings.FieldsSeq(`users settings markers posts post_topics follows blocks mutes muted_words members
		followed_tags lists list_routes notification_markers notification_groups notifying_posts person_counts
		activity impression_packs action_packs event_id_buckets reactions pointers ` + lists + " " + served) {
		if !slices.Contains(before, place) {
			t.Errorf("the search finds nothing in %s before the erasure", place)
		}
	}
	s.Write(h.User(leaver).Deleted())

	dir := export(s)
	for _, entry := range must(os.ReadDir(dir))(t) {
		text := string(must(os.ReadFile(filepath.Join(dir, entry.Name())))(t))
		if strings.Contains(text, secret) || strings.Contains(text, leaver) != (entry.Name() == "users.jsonl") {
			t.Errorf("%s is wrong about a user who waits to be erased", entry.Name())
		}
	}

	worker := s.Peer(h.WithWorker)
	waiting := "SELECT subject FROM twinfeed.jobs WHERE kind = 'erase' AND attempts = 0 AND due_at > now()"
	h.Until(t, "the second pass is queued", func() bool { return len(query(s, waiting)) == 1 })
	worker.Close()
	same(t, "counts", counts(s), totals)
	same(t, "tombstones", query(s, `SELECT count(*)::text FROM twinfeed.posts WHERE id LIKE 'gone%' AND deleted AND fields::text = '{}'`), []string{"1102"})
	same(t, "what guards threads", query(s, `SELECT fields::text FROM twinfeed.posts WHERE id LIKE 'gone%' AND fields::text <> '{}'`),
		[]string{`{"audience":"self"}`, `{"replyTo":"p00000"}`})

	// A write that began before the deletion commits late, and the second pass falls due.
	query(s, "INSERT INTO twinfeed.activity VALUES (1, 1, $1) RETURNING user_id", leaver)
	query(s, "UPDATE twinfeed.users SET deleted_stamp = deleted_stamp - 3600e6 WHERE id = $1 RETURNING id", leaver)
	same(t, "pages", observe(s), pages)
	// Their token has not expired.
	for _, query := range [][]string{nil, {"tag", "a,b"}} {
		s.Rest(leaver, feed.ForYou, s.Refresh(leaver, feed.ForYou, query...), query...)
	}
	s.Page(leaver, feed.Following, "from", "marker", "order", "top")
	// The change log is pruned each minute.
	same(t, "traces", slices.DeleteFunc(traces(s), func(place string) bool { return place == "changes" }), []string{"users"})
	same(t, "the user's record", query(s, "SELECT fields::text FROM twinfeed.users WHERE id = $1", leaver), []string{"{}"})
	s.Call(http.MethodPut, "/api/posts/gone00001", h.Backend, h.Op{"authorId": "ann"}).Refused(http.StatusConflict, "POST_DELETED")
}

func TestErasureSparesAUserWhoIsNotDeleted(t *testing.T) {
	t.Parallel()
	s := h.Start(t, h.WithoutWorker)
	s.Write(s.Post("kept", "ann", 0))
	must(0, storeOf(s).Jobs.RequestErasure(t.Context(), "ann"))(t)
	s.Settle()
	same(t, "posts", h.IDs(s.Scroll("bo", feed.Latest)), []string{"kept"})
}

func TestAnErasureReachesAStoreThatItsWorkerLacked(t *testing.T) {
	t.Parallel()
	storetest.Need(t, feed.Mongo, feed.Redis)
	s := h.Start(t, h.WithoutWorker)
	s.Posts("p", 5, []string{"ann"})
	s.Page(leaver, feed.ForYou)
	s.Write(h.User(leaver).Deleted())
	outside := func() []string {
		return slices.DeleteFunc(traces(s), func(place string) bool { return place != "MongoDB" && place != "Redis" })
	}

	without := s.Peer(h.PostgresOnly, h.WithWorker)
	h.Until(t, "the console says what is left", func() bool {
		report := string(without.Call(http.MethodGet, "/api/admin/stats", h.Admin, nil).OK().Body)
		return strings.Contains(report, "left in mongo") && strings.Contains(report, "left in redis")
	})
	same(t, "what is left", outside(), []string{"MongoDB", "Redis"})
	without.Close()

	// The second pass is minutes away, so only what was handed over can do this.
	s.Peer(h.WithWorker)
	h.Until(t, "a worker with the stores has finished", func() bool { return len(outside()) == 0 })
}
