package importer

import (
	"bytes"
	"compress/gzip"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"twinfeed/control"
	"twinfeed/control/controltest"
	"twinfeed/feed"
)

// now is 2026-08-07T10:00:00Z.
const now = feed.Time(1786096800000)

func clock() feed.Time { return now }

// folder writes files, given as names and contents.
func folder(t testing.TB, files ...string) string {
	dir := t.TempDir()
	for i := 0; i < len(files); i += 2 {
		if err := os.WriteFile(filepath.Join(dir, files[i]), []byte(files[i+1]), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	return dir
}

func zipped(text string) string {
	var b bytes.Buffer
	w := gzip.NewWriter(&b)
	_, _ = w.Write([]byte(text))
	_ = w.Close()
	return b.String()
}

// attempt returns the bad rows, and last the error if there is one.
func attempt(t testing.TB, target Target, dir string, o Options) (summary Summary, messages []string) {
	target.Reject = func(bad BadRow) { messages = append(messages, bad.String()) }
	plan, err := Prepare(t.Context(), []string{dir}, o)
	if err == nil {
		summary, err = plan.Load(t.Context(), target)
	}
	if err != nil {
		messages = append(messages, err.Error())
	}
	for i := range messages {
		messages[i] = strings.ReplaceAll(messages[i], dir+"/", "")
	}
	return summary, messages
}

func mustLoad(t testing.TB, target Target, dir string, o Options) Summary {
	t.Helper()
	summary, messages := attempt(t, target, dir, o)
	if len(messages) > 0 {
		t.Fatal(messages)
	}
	return summary
}

func stored(t *testing.T, store *control.Store, kind *feed.Kind, ids ...string) string {
	t.Helper()
	records, err := store.Facts.Records(t.Context(), kind, []feed.Key{feed.NewKey(kind, ids...)})
	if err != nil {
		t.Fatal(err)
	}
	if records[0] == nil || records[0].Deleted {
		return "none"
	}
	return string(records[0].Fields)
}

func expect[T comparable](t *testing.T, what string, got, want T) {
	t.Helper()
	if got != want {
		t.Errorf("%s = %v, want %v", what, got, want)
	}
}

func TestGoodRowsLoadAndBadOnesAreNamed(t *testing.T) {
	t.Parallel()
	store := controltest.Open(t, clock)
	dir := folder(t, "README.md", "hello", "Users.CSV", "id\nann\n",
		"follows-2026-08.csv.gz", zipped("follower_id,followee_id\nbo,ann\nbo,bo\n"),
		"posts.csv", "id,author,created_at,text,visibility\np1,ann,2026-08-01,\"two\nlines\",Followers\np2,ann,2026-08-01,,friends\np3,cy,2026-08-01,,\np4,ann,2030-01-01,,\n")
	want := []string{
		`follows-2026-08.csv.gz:3: targetId "bo": a user cannot follow themselves`,
		`posts.csv:4: audience "friends": must be one of public, followers, community, self`,
		`posts.csv:6: publishedAt "2030-01-01T00:00:00.000Z": 2030-01-01T00:00:00.000Z is more than 5 minutes ahead`,
	}
	for _, target := range []*control.Store{nil, store} {
		expect(t, "p1 before", stored(t, store, feed.KindPost, "p1"), "none")
		summary, messages := attempt(t, Target{Store: target, Clock: clock}, dir, Options{})
		expect(t, "messages", strings.Join(messages, "\n"), strings.Join(want, "\n"))
		expect(t, "posts", summary.Files[2], FileSummary{Path: dir + "/posts.csv", Kind: "posts", Good: 2, Bad: 2})
		if target != nil {
			expect(t, "unknown authors", fmt.Sprint(summary.UnknownAuthors), "[cy]")
		}
	}
	expect(t, "p1", stored(t, store, feed.KindPost, "p1"),
		`{"audience":"followers","authorId":"ann","publishedAt":"2026-08-01T00:00:00.000Z","text":"two\nlines"}`)
	expect(t, "follow", stored(t, store, feed.KindFollow, "bo", "ann"), "{}")
}

func TestUnknownColumnStopsAllUntilItIsNamed(t *testing.T) {
	t.Parallel()
	target := Target{Store: controltest.Open(t, clock), Clock: clock}
	dir := folder(t, "users.jsonl", `{"id":"bo"}`+"\n"+`{"id":"ann","is_private":true}`, "follows.csv", "user_id,target_id,created_at\nbo,ann,2026-01-01\n",
		"posts.csv", "id,author_id,created_at\np1,ann,2026-01-01\n")
	_, messages := attempt(t, target, dir, Options{})
	for _, advice := range []string{"--map users.private=is_private", "--ignore created_at"} {
		if len(messages) != 1 || !strings.Contains(messages[0], advice) {
			t.Errorf("%q lacks %s", messages, advice)
		}
	}
	expect(t, "bo", stored(t, target.Store, feed.KindUser, "bo"), "none")
	mustLoad(t, target, dir, Options{Map: []string{"users.private=is_private"}, Ignore: []string{"created_at"}})
	expect(t, "ann", stored(t, target.Store, feed.KindUser, "ann"), `{"private":true}`)
	expect(t, "p1", stored(t, target.Store, feed.KindPost, "p1"), `{"authorId":"ann","publishedAt":"2026-01-01T00:00:00.000Z"}`)
}

func TestImportingTwiceChangesNothing(t *testing.T) {
	t.Parallel()
	at := now
	target := Target{Clock: func() feed.Time { return at }}
	target.Store = controltest.Open(t, target.Clock)
	dir := folder(t, "posts.csv", "id,authorId,publishedAt\np1,ann,2016-08-06T10:00:00Z\np2,ann,2016-08-06T10:00:00Z\n",
		"mutes.csv", "userId,targetId,until\nbo,ann,2016-08-09T10:00:00Z\n",
		"events.csv", "userId,postId,type,at\nbo,p1,comment,2016-08-07T10:00:00Z\nbo,p1,comment,2016-08-07T10:00:00Z\ncy,p1,comment,\ndee,p1,comment,2099-01-01\n")
	for round := range int64(2) {
		summary := mustLoad(t, target, dir, Options{ShiftToNow: true})
		expect(t, "obsolete posts", summary.Files[1].Obsolete, round)
		expect(t, "p1", stored(t, target.Store, feed.KindPost, "p1"), `{"authorId":"ann","publishedAt":"2026-08-06T10:00:00.000Z"}`)
		expect(t, "mute", stored(t, target.Store, feed.KindMute, "bo", "ann"), `{"until":"2026-08-09T10:00:00.000Z"}`)
		counts, err := target.Store.Counts.Counts(t.Context(), []string{"p1"})
		if err != nil {
			t.Fatal(err)
		}
		expect(t, "comments", counts[0].Comments, 4)
		mustLoad(t, target, folder(t, "posts.csv", "id,delete\np2,yes\n"), Options{})
		at += feed.Day
	}
}

func TestLastRowOfAKeyWinsAcrossChunks(t *testing.T) {
	t.Parallel()
	const users, rounds = 1000, 3 * lanes * chunkRows / 1000
	target, text := Target{Store: controltest.Open(t, clock), Clock: clock}, []byte("userId,targetId,maxPerDay\n")
	for i := range users * rounds {
		text = fmt.Appendf(text, "u%d,ann,%d\n", i%users, 1+i/users)
	}
	mustLoad(t, target, folder(t, "follows.csv", string(text)), Options{})
	for i := 0; i < users; i += 97 {
		expect(t, "follow", stored(t, target.Store, feed.KindFollow, fmt.Sprint("u", i), "ann"), fmt.Sprintf(`{"maxPerDay":%d}`, rounds))
	}
}

func TestDamagedFileKeepsBackWhatItRestricts(t *testing.T) {
	t.Parallel()
	target, text := Target{Store: controltest.Open(t, clock), Clock: clock}, []byte("userId,targetId,filler\n")
	for i := range 2000 {
		text = fmt.Appendf(text, "u%d,troll,%0200d\n", i, i)
	}
	blocks := zipped(string(text))
	_, messages := attempt(t, target, folder(t, "blocks.csv.gz", blocks[:len(blocks)-100], "posts.csv", "id,authorId\np1,troll\n"), Options{Ignore: []string{"filler"}})
	expect(t, "messages", fmt.Sprint(messages), "[blocks.csv.gz: the compressed file is cut short]")
	expect(t, "first block", stored(t, target.Store, feed.KindBlock, "u0", "troll"), "{}")
	expect(t, "p1", stored(t, target.Store, feed.KindPost, "p1"), "none")
}

func TestIdenticalEventsStayApartWhenTheirMemoryIsFull(t *testing.T) {
	ids := eventIDs{occurrences: make(map[uint64]uint32, maxCountedRows)}
	for i := range uint64(maxCountedRows) {
		ids.occurrences[i] = 1
	}
	e := feed.Event{UserID: "bo", PostID: "p1", At: now}
	named := []string{ids.next(e, 0), ids.next(e, 0)}
	expect(t, "distinct ids", len(slices.Compact(named)), 2)
	expect(t, "rows remembered", len(ids.occurrences), maxCountedRows)
}

func BenchmarkImport(b *testing.B) {
	const rows = 100_000
	for _, tc := range []struct{ kind, header, row string }{
		{"follows", "userId,targetId", "u%[1]d,a%[2]d"},
		{"posts", "id,authorId,publishedAt,text,tags", "p%[2]d,u%[1]d,%[3]s,A few words about one thing and another,t%[4]d|news"},
		{"events", "userId,postId,at,type", "u%[1]d,p%[4]d,%[3]s,view"},
	} {
		b.Run(tc.kind, func(b *testing.B) {
			text := []byte(tc.header + "\n")
			for i := range rows {
				text = fmt.Appendf(text, tc.row+"\n", i/20, i*7919%rows, now-feed.Time(rows-i)*feed.Second, i%499)
			}
			dir := folder(b, tc.kind+".csv", string(text))
			for b.Loop() {
				b.StopTimer()
				target := Target{Store: controltest.Open(b, clock), Clock: clock}
				b.StartTimer()
				mustLoad(b, target, dir, Options{})
			}
			b.ReportMetric(float64(rows*b.N)/b.Elapsed().Seconds(), "rows/s")
		})
	}
}
