package visibility_test

import (
	"context"
	"fmt"
	"testing"

	"twinfeed/control/cache"
	"twinfeed/control/controltest"
	"twinfeed/devstores/storetest"
	"twinfeed/feed"
	"twinfeed/services/serving/visibility"
	"twinfeed/telemetry"
)

func TestMain(m *testing.M) { storetest.RunWithoutLeaks(m) }

// ruleCases has one post for each rule, with the verdict that the viewer gets on it.
var ruleCases = []struct {
	id, fields string
	want       visibility.Verdict
	preference bool
}{
	{"open", `"authorId":"ann"`, "", false},
	{"hidden", `"authorId":"ann","hidden":true`, visibility.Hidden, false},
	{"own-hidden", `"authorId":"viewer","hidden":true`, visibility.Hidden, false},
	{"own-draft", `"authorId":"viewer","audience":"self"`, "", false},
	{"suspended", `"authorId":"suspended"`, visibility.Suspended, false},
	{"blocking", `"authorId":"blocker"`, visibility.Blocked, false},
	{"for-followers", `"authorId":"ann","audience":"followers"`, visibility.Audience, false},
	{"for-followers-of-a-friend", `"authorId":"friend","audience":"followers"`, "", false},
	{"private", `"authorId":"private"`, visibility.Audience, false},
	{"unknown", `"authorId":"never-written"`, visibility.UnknownAuthor, false},
	{"in-a-club", `"authorId":"ann","communityId":"club"`, visibility.Community, false},
	{"in-our-club", `"authorId":"ann","communityId":"ours"`, "", false},
	{"reply-in-a-club", `"authorId":"ann","replyTo":"in-a-club"`, visibility.Thread, false},
	{"for-members", `"authorId":"friend","communityId":"square","audience":"community"`, visibility.Audience, false},
	{"private-for-members", `"authorId":"private","communityId":"ours","audience":"community"`, "", false},
	{"expired", `"authorId":"ann","expiresAt":"2020-01-01T00:00:00.000Z"`, visibility.Expired, false},
	{"own-expired", `"authorId":"viewer","expiresAt":"2020-01-01T00:00:00.000Z"`, "", false},
	{"not-yet-expired", `"authorId":"ann","expiresAt":"2999-01-01T00:00:00.000Z"`, "", false},
	{"labelled", `"authorId":"ann","labels":["ADULT"]`, visibility.Restricted, false},
	{"own-labelled", `"authorId":"viewer","labels":["adult"]`, visibility.Restricted, false},
	{"in-a-labelled-community", `"authorId":"ann","communityId":"bar"`, visibility.Restricted, false},
	{"in-a-sensitive-community", `"authorId":"ann","communityId":"ward"`, visibility.Sensitive, true},
	{"warned", `"authorId":"ann","contentWarning":"finale"`, visibility.MutedWord, true},
	{"marked-up", `"authorId":"ann","textFormat":"html","text":"<p>fin<b>al</b>&#101;</p><p>now</p>"`, visibility.MutedWord, true},
	{"only-in-markup", `"authorId":"ann","textFormat":"html","text":"<p class=finale>hi</p><style>finale</style>"`, "", false},
	{"sensitive", `"authorId":"ann","sensitive":true`, visibility.Sensitive, true},
	{"muted", `"authorId":"bore"`, visibility.MutedAuthor, true},
	{"spoiler", `"authorId":"ann","text":"The Finale!"`, visibility.MutedWord, true},
	{"foreign", `"authorId":"ann","language":"fi"`, visibility.Language, true},
}

// openWorld stores those posts, with a repost and a quote of each, and returns a function that judges one.
func openWorld(t *testing.T) func(*visibility.Policy, string) visibility.Item {
	store := controltest.Open(t, feed.Now)
	put := func(kind *feed.Kind, fields string, keys ...string) {
		controltest.Put(t, store, kind, "{"+fields+"}", keys...)
	}
	for _, user := range []string{"viewer", "ann", "friend", "blocker", "bore"} {
		put(feed.KindUser, "", user)
	}
	put(feed.KindUser, `"suspended":true`, "suspended")
	put(feed.KindUser, `"private":true`, "private")
	put(feed.KindCommunity, `"private":true`, "club")
	put(feed.KindCommunity, `"private":true`, "ours")
	put(feed.KindUser, `"hiddenLabels":["Adult"]`, "viewer")
	put(feed.KindCommunity, "", "square")
	put(feed.KindCommunity, `"labels":["adult"]`, "bar")
	put(feed.KindCommunity, `"sensitive":true`, "ward")
	put(feed.KindMember, "", "ours", "viewer")
	put(feed.KindFollow, "", "viewer", "friend")
	put(feed.KindBlock, "", "blocker", "viewer")
	put(feed.KindMute, "", "viewer", "bore")
	put(feed.KindMutedWord, "", "viewer", "finale")
	put(feed.KindSettings, `"languages":["en"]`, "viewer")
	for _, c := range ruleCases {
		put(feed.KindPost, c.fields, c.id)
		put(feed.KindPost, fmt.Sprintf(`"authorId":"friend","repostOf":%q`, c.id), "repost:"+c.id)
		put(feed.KindPost, fmt.Sprintf(`"authorId":"friend","quoteOf":%q`, c.id), "quote:"+c.id)
	}
	cached := cache.New(t.Context(), store, 1<<20, telemetry.New())
	views := visibility.New(cached, feed.Now, func(context.Context) ([]string, error) { return nil, nil })
	return func(policy *visibility.Policy, id string) visibility.Item {
		t.Helper()
		fenced, err := cached.Fence(t.Context())
		if err != nil {
			t.Fatal(err)
		}
		view, err := views.Open(t.Context(), visibility.Subject{Viewer: "viewer", Scene: "a scene that no rule knows", Policy: policy, Fenced: fenced})
		if err != nil {
			t.Fatal(err)
		}
		items, err := view.JudgeIDs(t.Context(), []string{id}, feed.ReasonLatest)
		if err != nil {
			t.Fatal(err)
		}
		return items[0]
	}
}

func TestASceneThatDeclaresNothingGetsEveryRuleForPostsAndReposts(t *testing.T) {
	judge := openWorld(t)
	for _, c := range ruleCases {
		for _, id := range []string{c.id, "repost:" + c.id} {
			if got := judge(nil, id).Verdict; got != c.want {
				t.Errorf("%s: %q, want %q", id, got, c.want)
			}
		}
	}
	if got := judge(nil, "never-sent").Verdict; got != visibility.Missing {
		t.Errorf("a post that has not arrived: %q", got)
	}
}

func TestAccessOnlyDropsThePreferencesAndNothingElse(t *testing.T) {
	judge := openWorld(t)
	for _, c := range ruleCases {
		want := c.want
		if c.preference {
			want = ""
		}
		if got := judge(visibility.AccessOnly, c.id).Verdict; got != want {
			t.Errorf("%s: %q, want %q", c.id, got, want)
		}
	}
}

func TestAQuoteShowsNoPostThatIsOutOfReach(t *testing.T) {
	judge := openWorld(t)
	for _, c := range ruleCases {
		shown := judge(visibility.AccessOnly, "quote:"+c.id).Entry.Quote != nil
		if !c.preference && shown != (c.want == "") {
			t.Errorf("the quote of %s shows it: %v", c.id, shown)
		}
	}
}

func TestAScenesOwnRuleComesAfterTheSharedOnesAndSparesOwnPosts(t *testing.T) {
	judge := openWorld(t)
	policy := &visibility.Policy{Own: []visibility.Rule{{Name: "NEVER", Hides: func(*visibility.View, *visibility.Facts) bool { return true }}}}
	for id, want := range map[string]visibility.Verdict{"open": "NEVER", "blocking": visibility.Blocked, "own-draft": ""} {
		if got := judge(policy, id).Verdict; got != want {
			t.Errorf("%s: %q, want %q", id, got, want)
		}
	}
}
