package e2e

import (
	"fmt"
	"net/http"
	"slices"

	"twinfeed/e2e/harness"
	"twinfeed/feed"
)

// listOf reads a whole list in small pages, through both gateways. It checks that nothing leaks or repeats.
func (tr *trial) listOf(viewer, path string, query ...string) []harness.Entry {
	tr.Helper()
	entries := harness.ReadList(tr.gateway, viewer, path, append(query, "limit", pick(tr, "1", "3", "20"))...)
	for _, entry := range entries {
		tr.searchForLeaks(viewer, entry.Raw)
	}
	return entries
}

func (tr *trial) expect(what string, got, want []string) {
	tr.Helper()
	if !slices.Equal(got, want) {
		tr.Fatalf("%s:\n got %q\nwant %q", what, got, want)
	}
}

func inAnyOrder(ids []string) []string { return slices.Sorted(slices.Values(ids)) }

// comparePostsLists reads the lists around a post that something refers to, if there is one.
func (tr *trial) comparePostsLists(viewer string) {
	tr.Helper()
	post := tr.somePost()
	if above := tr.above(post); above != nil && tr.chance(60) {
		post = above[0]
	}
	path, what := "/api/posts/"+post, fmt.Sprintf(" of %s for %s", post, viewer)
	if !tr.passes(viewer, feed.Cards, post) {
		route := pick(tr, "/replies", "/thread", "/quotes", "/likers", "/reposters")
		tr.gateway().Call(http.MethodGet, path+route, harness.Token(viewer), nil).Refused(http.StatusNotFound, "NOT_FOUND")
		return
	}
	replies := tr.referring(viewer, feed.RepliesTo, "replyTo", post)
	tr.expect("newest replies"+what, harness.EntryIDs(tr.listOf(viewer, path+"/replies", "order", "newest")), replies)
	tr.expect("top replies"+what, inAnyOrder(harness.EntryIDs(tr.listOf(viewer, path+"/replies", "order", "top"))), inAnyOrder(replies))
	slices.Reverse(replies)
	tr.expect("replies"+what, harness.EntryIDs(tr.listOf(viewer, path+"/replies")), replies)
	tr.expect("quotes"+what, harness.EntryIDs(tr.listOf(viewer, path+"/quotes")), tr.referring(viewer, feed.Quotes, "quoteOf", post))
	if original := tr.original(post); tr.get("post", original).text("replyTo") == "" || tr.above(original) != nil {
		thread := tr.gateway().Call(http.MethodGet, path+"/thread", harness.Token(viewer), nil).Page()
		tr.searchForLeaks(viewer, thread.Raw)
		tr.expect("thread"+what, harness.IDs(thread.Items), tr.thread(viewer, post))
	}
	if !tr.seesInside(viewer, tr.get("post", post).author()) {
		tr.gateway().Call(http.MethodGet, path+"/likers", harness.Token(viewer), nil).Refused(http.StatusForbidden, "FORBIDDEN")
		return
	}
	tr.expect("likers"+what, harness.EntryIDs(tr.listOf(viewer, path+"/likers")), latestFirst(tr.likesOf(viewer, post)))
	tr.expect("reposters"+what, inAnyOrder(harness.EntryIDs(tr.listOf(viewer, path+"/reposters"))), inAnyOrder(latestFirst(tr.repostsOf(viewer, feed.Reposters, post))))
}

func (tr *trial) seesInside(viewer, person string) bool {
	return tr.follows(viewer, person) || tr.get("user", person) != nil && !field(tr.get("user", person), "private", false)
}

func (tr *trial) comparePersonsLists(viewer string) {
	tr.Helper()
	person := pick(tr, people...)
	path, what := "/api/people/"+person, fmt.Sprintf(" of %s for %s", person, viewer)
	answer := tr.gateway().Call(http.MethodGet, path, harness.Token(viewer), nil)
	if !tr.seesPerson(viewer, person) || tr.get("user", person) == nil && !tr.follows(viewer, person) {
		answer.Refused(http.StatusNotFound, "NOT_FOUND")
		return
	}
	var got, want harness.Entry
	answer.OK().Decode(&got)
	for _, other := range people {
		if tr.get("user", other).gone() {
			// The counts have them until their erasure.
			want.Counts = got.Counts
			break
		}
		if tr.get("follow", other, person).live() {
			want.Counts.Followers++
		}
		if tr.get("follow", person, other).live() {
			want.Counts.Following++
		}
		want.Counts.Posts = len(tr.newestFirst(func(_ string, post *fact) bool { return post.author() == person && counts(post) }))
	}
	tr.expect("record"+what, []string{fmt.Sprint(got.Counts, got.Viewer.Following, got.Viewer.FollowedBy)},
		[]string{fmt.Sprint(want.Counts, tr.get("follow", viewer, person).live(), tr.get("follow", person, viewer).live())})
	if tr.seesInside(viewer, person) {
		tr.expect("followers"+what, inAnyOrder(harness.EntryIDs(tr.listOf(viewer, path+"/followers"))), inAnyOrder(latestFirst(tr.followsOf(viewer, person))))
		tr.expect("follows"+what, inAnyOrder(harness.EntryIDs(tr.listOf(viewer, path+"/following"))), inAnyOrder(latestFirst(tr.followsBy(viewer, person))))
	}
}

func (tr *trial) compareOwnLists(viewer string) {
	tr.Helper()
	var liked, notified []string
	for _, entry := range tr.listOf(viewer, "/api/feed/likes") {
		liked = append(liked, entry.Post.ID)
	}
	tr.expect("likes of "+viewer, liked, tr.likedBy(viewer))
	entries := tr.listOf(viewer, "/api/notifications")
	for i, n := range entries {
		notified = append(notified, fmt.Sprint(n.At, " ", n.Type, " ", n.Post.ID, " ", n.ActorCount))
		if i > 0 && n.At > entries[i-1].At {
			tr.Fatalf("the notifications of %s are out of order: %q", viewer, notified)
		}
	}
	tr.expect("notifications of "+viewer, inAnyOrder(notified), tr.notifications(viewer))
}
