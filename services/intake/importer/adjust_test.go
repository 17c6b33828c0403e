package importer

import (
	"encoding/json/v2"
	"fmt"
	"strings"
	"testing"

	"twinfeed/control/controltest"
	"twinfeed/feed"
)

func TestFlagsAloneLoadOtherProgramsFiles(t *testing.T) {
	t.Parallel()
	store := controltest.Open(t, clock)
	target := Target{Store: store, Clock: clock}

	mustLoad(t, target, folder(t, "following_accounts.csv", "Account address,Show boosts,Notify on new posts\nann@a.example,false,false\n"),
		Options{Kind: "follows", Set: []string{"userId=bo"}, Map: []string{"targetId=Account address", "reposts=Show boosts"}, Ignore: []string{"Notify on new posts"}})
	expect(t, "follow", stored(t, store, feed.KindFollow, "bo", "ann@a.example"), `{"reposts":false}`)

	mustLoad(t, target, folder(t, "posts.jsonl", `{"_id": {"$oid": "65f1"}, "author": {"ref": {"id": {"$numberLong": "9007199254740993"}}, "name": "Ann"},`+
		`"createdAt": {"$date": {"$numberLong": "86400000"}}, "mentions": [{"$oid": "a1"}], "data": {"$oid": "kept"}, "visibility": 1}`),
		Options{Map: []string{"authorId=author.ref.id"}, Replace: []string{"audience:0=public", "audience:1=followers"}})
	expect(t, "post", stored(t, store, feed.KindPost, "65f1"),
		`{"audience":"followers","authorId":"9007199254740993","data":{"$oid":"kept"},"mentions":["a1"],"publishedAt":"1970-01-02T00:00:00.000Z"}`)

	mustLoad(t, target, folder(t, "posts.csv", "id,author,date,visibility\np1,a,2026-01-01,Self\np2,a,2026-01-01,public\np3,a,2026-01-01,\n"),
		Options{Replace: []string{"audience:self=public", "audience:public=self", "audience:=followers"}})
	for id, audience := range map[string]string{"p1": "public", "p2": "self", "p3": "followers"} {
		expect(t, id, strings.Contains(stored(t, store, feed.KindPost, id), audience), true)
	}

	reactions := folder(t, "likes.csv", "id,account_id,status_id,created_at\n1,bo,p1,2026-08-01\n", "collects.csv", "id,user,post\n1,bo,p1\n1,bo,p2\n")
	mustLoad(t, target, reactions, Options{})
	mustLoad(t, target, reactions, Options{})
	got, err := store.Events.Reactions(t.Context(), [][2]string{{"bo", "p1"}, {"bo", "p2"}})
	expect(t, "reactions", fmt.Sprint(err, got[0].Flags&(feed.Liked|feed.Collected), got[1].Flags&(feed.Liked|feed.Collected), got[0].LikeAt),
		fmt.Sprint(nil, feed.Liked|feed.Collected, feed.Collected, now-6*feed.Day-10*feed.Hour))
}

func TestFlagsThatWouldLoseARestrictionAreRefused(t *testing.T) {
	t.Parallel()
	nested := Options{Map: []string{"audience=privacy.level"}}
	for _, c := range []struct {
		name, content string
		options       Options
		want          string
	}{
		{"users.csv", "id\nann\n", Options{Set: []string{"privat=true"}}, "--set privat=true: no file's kind has that field"},
		{"users.csv", "id,private\nann,no\n", Options{Set: []string{"private=true"}}, "private is given already"},
		{"users.csv", "id\nann\n", Options{Replace: []string{"private:x=true"}}, "no file has a column for that field"},
		{"users.csv", "id\nann\n", Options{Replace: []string{"private=true"}}, "write it as field:old=new"},
		{"likes.csv", "user,post,deleted_at\nbo,p,\n", Options{}, `the column "deleted_at" is not known`},
		{"likes.csv", "user,post,type\nbo,p,unlike\n", Options{}, `the column "type" is not known`},
		{"posts.jsonl", `{"id": 1, "privacy": {"level": "self", "hidden": true}}`, nested, `the column "privacy.hidden" is not known`},
		{"posts.jsonl", "{\"id\": 1, \"privacy\": {\"level\": \"self\"}}\n{\"id\": 2, \"privacy\": \"self\"}", nested, `"privacy" that is no object`},
	} {
		_, messages := attempt(t, Target{Clock: clock}, folder(t, c.name, c.content), c.options)
		if got := strings.Join(messages, "\n"); !strings.Contains(got, c.want) {
			t.Errorf("%q with %+v: %q, want %q", c.content, c.options, got, c.want)
		}
	}
}

func TestADryRunOfEveryKindNeedsNoStore(t *testing.T) {
	t.Parallel()
	for _, k := range kinds {
		row := map[string]string{}
		for _, name := range k.required {
			row[name] = name
		}
		line, _ := json.Marshal(row)
		summary, messages := attempt(t, Target{Clock: clock}, folder(t, k.name+".jsonl", string(line)), Options{})
		if len(summary.Files) != 1 || summary.Files[0].Good+summary.Files[0].Bad != 1 {
			t.Errorf("%s: %+v, %q", k.name, summary.Files, messages)
		}
	}
}
