package e2e

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"twinfeed/feed"
)

// action is one person's like, follow or repost, or any other dated id.
type action struct {
	id string
	at feed.Time
}

func latestFirst(actions []action) (ids []string) {
	slices.SortFunc(actions, func(a, b action) int { return cmp.Or(cmp.Compare(b.at, a.at), strings.Compare(b.id, a.id)) })
	for _, a := range actions {
		ids = append(ids, a.id)
	}
	return ids
}

// referring lists the replies to a post, or its quotes, newest first.
func (m *model) referring(viewer string, scene feed.Scene, reference, target string) []string {
	return m.newestFirst(func(id string, post *fact) bool {
		return post.text(reference) == target && post.text("channel") == "" && m.passes(viewer, scene, id)
	})
}

// thread has an empty id for each post that is out of reach.
func (m *model) thread(viewer, id string) []string {
	ids := []string{m.original(id)}
	for _, above := range m.above(m.original(id)) {
		switch {
		case m.get("post", above).text("repostOf") != "":
		case m.passes(viewer, feed.Thread, above):
			ids = append(ids, above)
		default:
			ids = append(ids, "")
		}
	}
	slices.Reverse(ids)
	return ids
}

func (m *model) likedBy(viewer string) (ids []string) {
	var likes []action
	for like, at := range m.likes {
		if like[0] == viewer && m.passes(viewer, feed.Likes, like[1]) {
			likes = append(likes, action{like[1], at})
		}
	}
	for _, id := range latestFirst(likes) {
		ids = append(ids, m.original(id))
	}
	return ids
}

func (m *model) seesPerson(viewer, person string) bool {
	user := m.get("user", person)
	return !user.gone() && !field(user, "suspended", false) && !m.blocked(viewer, person)
}

// The next four give what some people did, for a viewer who may see them.

func (m *model) likesOf(viewer, post string) (likes []action) {
	for _, person := range people {
		if at, liked := m.likes[[2]string{person, post}]; liked && m.seesPerson(viewer, person) {
			likes = append(likes, action{person, at})
		}
	}
	return likes
}

func (m *model) followsOf(viewer, target string) (follows []action) {
	for _, person := range people {
		if follow := m.get("follow", person, target); follow.live() && m.seesPerson(viewer, person) {
			follows = append(follows, action{person, field(follow, "at", feed.Time(0))})
		}
	}
	return follows
}

func (m *model) followsBy(viewer, follower string) (follows []action) {
	for _, person := range people {
		if m.get("follow", follower, person).live() && m.seesPerson(viewer, person) {
			follows = append(follows, action{id: person})
		}
	}
	return follows
}

// repostsOf has the oldest first. Unless it is for notifications, it has only each person's first.
func (m *model) repostsOf(viewer string, scene feed.Scene, target string) (reposts []action) {
	met := map[string]bool{}
	for _, id := range slices.Backward(m.newestFirst(func(_ string, post *fact) bool { return post.text("repostOf") == target && counts(post) })) {
		post := m.get("post", id)
		if m.passes(viewer, scene, id) && (scene == feed.Notifications || !met[post.author()]) {
			reposts = append(reposts, action{post.author(), post.at()})
		}
		met[post.author()] = true
	}
	return reposts
}

func counts(post *fact) bool {
	return post.live() && post.author() != "" && !field(post, "hidden", false) && post.text("audience") != "self"
}

// notifications describes each as its time, type, post and number of actors.
func (m *model) notifications(viewer string) (all []string) {
	group := func(kind, post string, actions []action) {
		latest, actors := map[feed.Time]feed.Time{}, map[feed.Time]map[string]bool{}
		for _, a := range actions {
			if day := a.at / feed.Day; a.at != 0 && a.id != viewer && !m.muted("mute", viewer, a.id, feed.Notifications) {
				if actors[day] == nil {
					actors[day] = map[string]bool{}
				}
				latest[day], actors[day][a.id] = max(latest[day], a.at), true
			}
		}
		for day, at := range latest {
			all = append(all, fmt.Sprint(at, " ", kind, " ", post, " ", len(actors[day])))
		}
	}
	group("follow", "", m.followsOf(viewer, viewer))
	for _, id := range m.posts {
		post := m.get("post", id)
		by := func(reference string) bool { return m.get("post", post.text(reference)).author() == viewer }
		itself := []action{{post.author(), post.at()}}
		switch {
		case !m.passes(viewer, feed.Notifications, id):
		case post.author() == viewer:
			group("like", m.original(id), m.likesOf(viewer, id))
			group("repost", m.original(id), m.repostsOf(viewer, feed.Notifications, id))
		case post.text("repostOf") != "":
		case by("replyTo"):
			group("reply", id, itself)
		case by("quoteOf"):
			group("quote", id, itself)
		case slices.Contains(post.list("mentions"), viewer):
			group("mention", id, itself)
		}
	}
	slices.Sort(all)
	return all
}
