package e2e

import (
	"bytes"
	"flag"
	"fmt"
	"math/rand/v2"
	"net/http"
	"net/url"
	"slices"
	"strconv"
	"testing"

	"twinfeed/e2e/harness"
	"twinfeed/feed"
)

var (
	firstSeed = flag.Int("first-seed", 1, "first seed of the property test")
	seeds     = flag.Int("seeds", 4, "number of seeds of the property test")

	plainSpelling = map[string]string{"CAFÉ": "cafe", "ｃａｆｅ": "cafe", "#Art": "art", "art!": "art", "party": "party", "明日は東京へ": "東京", "京都": "京都"}
	spellings     = []string{"CAFÉ", "ｃａｆｅ", "#Art", "art!", "party", "明日は東京へ", "京都", "plain", "plain", "plain"}
	people        = harness.Names("u", 7)
	scenes        = []feed.Scene{feed.Following, feed.Following, feed.Following, feed.ForYou, feed.Hot, feed.Latest, feed.Latest, feed.History, feed.ListFeed}
)

// trial makes random writes through two gateways, and compares what either serves with the model.
type trial struct {
	*testing.T
	*model
	random   *rand.Rand
	gateways [2]*harness.Server
	written  int
	// retagged has the posts that an edit has moved between topics or channels.
	retagged map[string]bool
}

func TestFeedsMatchANaiveModel(t *testing.T) {
	for seed := *firstSeed; seed < *firstSeed+*seeds; seed++ {
		t.Run("seed"+strconv.Itoa(seed), func(t *testing.T) {
			t.Parallel()
			first := harness.Start(t, harness.WithoutWorker)
			first.Unchecked = true
			tr := &trial{
				T: t, random: rand.New(rand.NewPCG(uint64(seed), 0)), gateways: [2]*harness.Server{first, first.Peer()},
				model:    &model{facts: map[string]*fact{}, events: map[[3]string]bool{}, likes: map[[2]string]feed.Time{}, now: first.Clock.Now},
				retagged: map[string]bool{},
			}
			first.Configure("forYou", "poolSize", 10, "lowWatermark", 2)
			first.Configure("people", "showFollows", true, "showLikers", true)
			for _, user := range people[1:] {
				tr.send(harness.User(user))
			}
			tr.change(80)
			for range 50 {
				tr.change(10)
				viewer, scene := pick(tr, people...), pick(tr, scenes...)
				if scene == feed.ListFeed && !tr.has("list", viewer, viewer, "l") {
					scene = feed.Following
				}
				tr.filter = tr.someFilter(scene)
				tr.compareQuietScroll(viewer, scene)
				tr.compareBusyScroll(viewer, scene)
				// What a deleted user is told depends on how far their erasure has come.
				if !tr.get("user", viewer).gone() {
					tr.comparePostsLists(viewer)
					tr.comparePersonsLists(viewer)
					tr.compareOwnLists(viewer)
				}
			}
		})
	}
}

func pick[T any](tr *trial, choices ...T) T { return choices[tr.random.IntN(len(choices))] }
func (tr *trial) chance(percent int) bool   { return tr.random.IntN(100) < percent }
func (tr *trial) gateway() *harness.Server  { return pick(tr, tr.gateways[:]...) }

// somePost is usually a recent one, and now and then one that has yet to arrive.
func (tr *trial) somePost() string {
	return "p" + strconv.Itoa(max(0, tr.written+1-int(tr.random.ExpFloat64()*20)))
}

func (tr *trial) sometimes(op harness.Op, percent int, name string, values ...any) {
	if tr.chance(percent) {
		op[name] = pick(tr, values...)
	}
}

func (tr *trial) someFilter(scene feed.Scene) url.Values {
	filter := url.Values{}
	sometimes := func(percent int, name string, values ...[]string) {
		if scene != feed.History && tr.chance(percent) {
			filter[name] = pick(tr, values...)
		}
	}
	sometimes(15, "tag", []string{"a"}, []string{"b", "art"})
	sometimes(15, "media", []string{"video"}, []string{"any"})
	sometimes(8, "community", []string{"g0", "g1"})
	sometimes(12, "channel", []string{"c0"}, []string{"c0", "c1"})
	if scene == feed.Latest && tr.chance(50) {
		filter.Set("author", pick(tr, people...))
		sometimes(50, "kind", []string{"posts"}, []string{"replies", "reposts"})
		sometimes(15, "pinned", []string{"true"})
	}
	if scene == feed.ListFeed {
		filter.Set("id", "l")
	}
	return filter
}

// query adds the filter to names and values.
func (tr *trial) query(pairs ...string) []string {
	for name, values := range tr.filter {
		for _, value := range values {
			pairs = append(pairs, name, value)
		}
	}
	return pairs
}

func (tr *trial) somePeople() []string {
	return []string{pick(tr, people...), pick(tr, people...), pick(tr, people...)}
}

func (tr *trial) newPost() harness.Op {
	id := "p" + strconv.Itoa(tr.written)
	tr.written++
	// Whole hours, so that many posts tie.
	at := tr.now() - tr.now()%feed.Hour - feed.Time(tr.random.IntN(72))*feed.Hour
	op := harness.Op{"type": "post", "id": id, "authorId": pick(tr, people...), "publishedAt": at, "text": "secret/" + id + "/ " + pick(tr, spellings...)}
	if target := tr.somePost(); tr.chance(45) && tr.original(target) != id {
		reference := pick(tr, "repostOf", "repostOf", "replyTo", "replyTo", "quoteOf")
		op[reference] = target
		if author := tr.get("post", target).author(); reference == "replyTo" && author != "" && tr.chance(40) {
			op["authorId"] = author
		}
	}
	if op["repostOf"] == nil {
		tr.sometimes(op, 12, "channel", "c0", "c0", "c1")
	}
	op = tr.restrict(op, 6)
	if op["audience"] == "community" {
		op["communityId"] = pick(tr, "g0", "g1")
	}
	return op
}

func (tr *trial) restrict(op harness.Op, percent int) harness.Op {
	tr.sometimes(op, 2*percent, "audience", "followers", "self", "public", "community", nil)
	tr.sometimes(op, percent, "communityId", "g0", "g1", nil)
	tr.sometimes(op, percent, "sensitive", true, true, false)
	tr.sometimes(op, percent, "hidden", true, false, nil)
	tr.sometimes(op, percent, "recommendable", false, nil)
	tr.sometimes(op, 2*percent, "language", "en", "EN-gb", "de", nil)
	tr.sometimes(op, 3*percent, "tags", []string{"a"}, []string{"a", "b"}, nil)
	tr.sometimes(op, 3*percent, "media", []map[string]string{{"type": "video"}}, []map[string]string{{"type": "image"}}, nil)
	tr.sometimes(op, percent, "mentions", tr.somePeople(), nil)
	tr.sometimes(op, percent, "pinned", true, true, false)
	tr.sometimes(op, percent, "labels", []string{"x"}, nil)
	// Off the hour, so that none ends in the middle of a comparison.
	tr.sometimes(op, percent, "expiresAt", tr.now()+90*feed.Minute, tr.now()-feed.Minute, nil)
	return op
}

func (tr *trial) randomWrite() harness.Op {
	order := tr.random.Perm(len(people))
	user, other := people[order[0]], people[order[1]]
	var op harness.Op
	undo := 60
	switch roll := tr.random.IntN(112); {
	case roll < 42:
		return tr.newPost()
	case roll < 52:
		op, undo = tr.restrict(harness.Op{"type": "post", "id": tr.somePost()}, 20), 40
		tr.retagged[op["id"].(string)] = true
	case roll < 74:
		op, undo = harness.Edge("follow", user, other).With("at", tr.now()-feed.Time(1+tr.random.IntN(50))*feed.Hour), 25
		tr.sometimes(op, 15, "reposts", false, nil)
		tr.sometimes(op, 15, "replies", false, true)
		tr.sometimes(op, 20, "maxPerDay", 1, 3, nil)
	case roll < 78:
		op = harness.Edge("block", user, other)
	case roll < 86:
		op, undo = pick(tr, harness.Edge("mute", user, other), harness.Op{"type": "mutedWord", "userId": user, "word": pick(tr, "cafe", "art", "東京")}), 40
		// Off the hour, so that none ends in the middle of a comparison.
		tr.sometimes(op, 40, "until", tr.now()+30*feed.Minute, tr.now()-feed.Minute, nil)
		tr.sometimes(op, 40, "scenes", []feed.Scene{feed.Following}, []feed.Scene{feed.Hot, feed.ForYou}, nil)
	case roll < 90:
		op, undo = harness.Op{"type": "settings", "userId": user}, 15
		tr.sometimes(op, 50, "showSensitive", true, false)
		tr.sometimes(op, 50, "languages", []string{"en"}, []string{"de", "en"}, nil)
	case roll < 95:
		op, undo = harness.User(user), 2
		tr.sometimes(op, 40, "private", true, false)
		tr.sometimes(op, 60, "suspended", true, false, false, nil)
		tr.sometimes(op, 30, "recommendable", false, true)
		tr.sometimes(op, 30, "hiddenLabels", []string{"x"}, nil)
	case roll < 98:
		op, undo = harness.Op{"type": "community", "id": pick(tr, "g0", "g1"), "private": tr.chance(40)}, 20
		tr.sometimes(op, 30, "sensitive", true, false)
		tr.sometimes(op, 30, "labels", []string{"x"}, nil)
	case roll < 103:
		op, undo = harness.Op{"type": "member", "communityId": pick(tr, "g0", "g1"), "userId": user}, 30
		tr.sometimes(op, 70, "inFollowing", true, true, false)
	case roll < 107:
		op, undo = harness.Op{"type": "followedTag", "userId": user, "tag": pick(tr, "a", "b", "art")}, 35
	default:
		// A scroll of a list that is deleted ends with 404.
		op, undo = harness.Op{"type": "list", "userId": user, "id": "l", "members": tr.somePeople()}, 0
		tr.sometimes(op, 50, "tags", []string{"a"}, []string{"art"}, nil)
		tr.sometimes(op, 50, "communities", []string{"g0"}, nil)
	}
	tr.sometimes(op, 25, "version", 1, 2, 3, 4)
	if tr.chance(undo) {
		return op.Deleted()
	}
	return op
}

func (tr *trial) send(operations ...harness.Op) {
	tr.Helper()
	var outcomes harness.Outcomes
	tr.gateway().Call(http.MethodPost, "/api/batch", harness.Backend, harness.Op{"operations": operations}).OK().Decode(&outcomes)
	got := make([]string, len(operations))
	for _, rejection := range outcomes.Rejected {
		got[rejection.Index] = rejection.Code
	}
	for i, op := range operations {
		if want := tr.apply(op); got[i] != want {
			tr.Fatalf("%v was answered %q, want %q", op, got[i], want)
		}
	}
}

func (tr *trial) change(writes int) {
	tr.Helper()
	// One at a time where a new post could close a loop of reposts that the model has not seen yet.
	var operations []harness.Op
	for range writes {
		if operations = append(operations, tr.randomWrite()); operations[len(operations)-1]["repostOf"] != nil {
			tr.send(operations...)
			operations = nil
		}
	}
	if operations != nil {
		tr.send(operations...)
	}
	user, kind, post := pick(tr, people...), pick(tr, "view", "view", "impression", "like", "like", "like", "dislike"), tr.somePost()
	if account := tr.get("user", user); !account.gone() && !field(account, "suspended", false) {
		// Each like has a later time than the one before, since an earlier one would change nothing.
		at := max(tr.now()-feed.Time(1+tr.random.IntN(50))*feed.Hour, tr.likes[[2]string{user, post}]+1)
		event := harness.Event(user, kind, post)
		if kind == "like" {
			event["at"], tr.likes[[2]string{user, post}] = at, at
		}
		tr.gateway().Report(event)
		tr.events[[3]string{user, kind, post}] = true
	}
	if writes > 5 && tr.chance(10) {
		tr.gateways[0].Clock.Advance(feed.Hour)
		tr.gateway().Rebuild(user, feed.Hot)
	}
}

func (tr *trial) searchForLeaks(viewer string, body []byte) {
	tr.Helper()
	for _, id := range tr.posts {
		if rule := tr.access(viewer, id); rule != "" && bytes.Contains(body, []byte("secret/"+id+"/")) {
			tr.Fatalf("%s got the text of %s despite %s", viewer, id, rule)
		}
	}
}

func (tr *trial) firstPage(viewer string, scene feed.Scene, limit string) harness.Page {
	if scene == feed.Following || scene == feed.ForYou && tr.chance(40) {
		return tr.gateway().Refresh(viewer, scene, tr.query("limit", limit)...)
	}
	return tr.gateway().Page(viewer, scene, tr.query("limit", limit)...)
}

func inOrder(scene feed.Scene) bool {
	return scene == feed.Following || scene == feed.ListFeed || scene == feed.Latest
}

func (tr *trial) compareQuietScroll(viewer string, scene feed.Scene) {
	tr.Helper()
	limit := pick(tr, "7", "20", "100")
	items := tr.gateway().Rest(viewer, scene, tr.firstPage(viewer, scene, limit), tr.query("limit", limit)...)
	var got, want []string
	for _, item := range items {
		got = append(got, describe(item))
	}
	for _, e := range tr.scroll(viewer, scene) {
		want = append(want, tr.describe(viewer, e))
	}
	if !inOrder(scene) {
		slices.Sort(got)
		slices.Sort(want)
	}
	if !slices.Equal(got, want) {
		tr.Fatalf("%s of %s, with %v:\n got %v\nwant %v", scene, viewer, tr.filter, got, want)
	}
	var asked, accessible []string
	for range 4 {
		id := tr.somePost()
		if scene != feed.History && !tr.filter.Has("author") {
			if e := tr.gateway().Explain(viewer, scene, id, tr.query()...); e.Shown != slices.Contains(harness.IDs(items), id) || e.Shown == (e.Rule != "") {
				tr.Fatalf("explain of %s in %s of %s is %+v, and the scroll holds %v", id, scene, viewer, e, harness.IDs(items))
			}
		}
		if asked = append(asked, "id", id); tr.passes(viewer, feed.Cards, id) && slices.Index(asked, id) == len(asked)-1 {
			accessible = append(accessible, tr.original(id))
		}
	}
	cards := tr.gateway().Call(http.MethodGet, "/api/cards"+harness.Query(asked...), harness.Token(viewer), nil).Page()
	if tr.searchForLeaks(viewer, cards.Raw); !slices.Equal(harness.IDs(cards.Items), accessible) {
		tr.Fatalf("cards %v for %s: got %v, want %v", asked, viewer, harness.IDs(cards.Items), accessible)
	}
}

// compareBusyScroll writes between the pages. Each item must be visible when served, and all that stayed visible must come.
func (tr *trial) compareBusyScroll(viewer string, scene feed.Scene) {
	tr.Helper()
	lasting := tr.scroll(viewer, scene)
	clear(tr.retagged)
	page := tr.firstPage(viewer, scene, "5")
	var served []harness.Item
	for {
		tr.searchForLeaks(viewer, page.Raw)
		current := tr.scroll(viewer, scene)
		for _, item := range page.Items {
			if slices.ContainsFunc(served, func(earlier harness.Item) bool { return earlier.ID == item.ID }) {
				tr.Fatalf("%s of %s repeats %s", scene, viewer, item.ID)
			}
			if !slices.ContainsFunc(current, func(e expected) bool { return e.post == item.PostID }) {
				tr.Fatalf("%s of %s holds %s, which is not visible now", scene, viewer, item.ID)
			}
			served = append(served, item)
		}
		if !page.HasMore {
			break
		}
		for range 2 {
			tr.change(1)
			current = tr.scroll(viewer, scene)
			for i := range lasting {
				lasting[i].entries = slices.DeleteFunc(lasting[i].entries, func(entry string) bool {
					return !slices.ContainsFunc(current, func(e expected) bool { return slices.Contains(e.entries, entry) })
				})
			}
		}
		if scene == feed.ListFeed && tr.get("user", viewer).gone() {
			return
		}
		limit := 3 + tr.random.IntN(25)
		if page = tr.gateway().Page(viewer, scene, tr.query("cursor", page.NextCursor, "limit", fmt.Sprint(limit))...); page.HasMore && len(page.Items) != limit {
			tr.Fatalf("%s of %s has a short page: %d of %d, %s", scene, viewer, len(page.Items), limit, page.Condition)
		}
	}
	// Viewing a post again moves it to the top of the history.
	if scene == feed.History {
		return
	}
	rest := harness.IDs(served)
	for _, e := range lasting {
		// An edit of a post's topics can move its group of reposts.
		if len(e.entries) == 0 || tr.retagged[e.post] && len(e.repostedBy) > 0 {
			continue
		}
		i := slices.Index(rest, e.post)
		if i < 0 {
			tr.Fatalf("%s of %s lacks %s, or has it out of order: %v", scene, viewer, e.post, harness.IDs(served))
		}
		if inOrder(scene) {
			rest = rest[i+1:]
		}
	}
}
