package e2e

import (
	"slices"
	"strings"

	"twinfeed/feed"
)

func tagsOf(post *fact) []string {
	if strings.Contains(post.text("text"), "#Art") {
		return append(slices.Clone(post.list("tags")), "art")
	}
	return post.list("tags")
}

func kindOf(post *fact) string {
	switch {
	case post.text("repostOf") != "":
		return "reposts"
	case post.text("replyTo") != "":
		return "replies"
	}
	return "posts"
}

// asksFor reports whether the filter lacks a parameter, or has one of the values for it.
func (m *model) asksFor(name string, values ...string) bool {
	return !m.filter.Has(name) || slices.ContainsFunc(values, func(value string) bool { return slices.Contains(m.filter[name], value) })
}

func (m *model) inChannel(post *fact) bool {
	return m.filter.Has("channel") == (post.text("channel") != "") && m.asksFor("channel", post.text("channel"))
}

func (m *model) withinFilter(id string) bool {
	entry, shown := m.get("post", id), m.get("post", m.original(id))
	var media []string
	for _, attached := range field(shown, "media", []map[string]string(nil)) {
		media = append(media, "any", attached["type"])
	}
	return m.inChannel(entry) && (shown.text("channel") == "" || m.inChannel(shown)) &&
		m.asksFor("author", entry.author()) && m.asksFor("kind", kindOf(entry)) && (!m.filter.Has("pinned") || field(entry, "pinned", false)) &&
		m.asksFor("tag", tagsOf(shown)...) && m.asksFor("community", shown.text("communityId")) && m.asksFor("media", media...)
}

// byAuthor and byTopic are the routes into Following, or into the viewer's list.
func (m *model) byAuthor(viewer string, scene feed.Scene, author string) bool {
	if scene == feed.ListFeed {
		return slices.Contains(m.get("list", viewer, "l").list("members"), author)
	}
	return m.follows(viewer, author)
}

func (m *model) byTopic(viewer string, scene feed.Scene, post *fact) bool {
	list, community := m.get("list", viewer, "l"), post.text("communityId")
	followsTag := func(tag string) bool { return m.has("followedTag", viewer, viewer, tag) }
	followsCommunity := m.has("member", viewer, community, viewer) && field(m.get("member", community, viewer), "inFollowing", false)
	if scene == feed.ListFeed {
		followsTag = func(tag string) bool { return slices.Contains(list.list("tags"), tag) }
		followsCommunity = slices.Contains(list.list("communities"), community)
	}
	return post.live() && post.author() != "" && kindOf(post) == "posts" && (followsCommunity || slices.ContainsFunc(tagsOf(post), followsTag))
}

// answersSomeoneKnown follows a chain of replies to oneself up to the post that it started from.
func (m *model) answersSomeoneKnown(viewer string, scene feed.Scene, reply *fact) bool {
	id := reply.text("replyTo")
	parent := m.get("post", id)
	if parent.author() != reply.author() || parent.text("replyTo") == "" {
		return m.follows(viewer, parent.author()) || m.byAuthor(viewer, scene, parent.author())
	}
	return (parent.deleted || m.common(viewer, scene, id) == "") && !m.bringsBack(viewer, scene, id, "") && m.answersSomeoneKnown(viewer, scene, parent)
}

func (m *model) entryPasses(viewer string, scene feed.Scene, id string) bool {
	post := m.get("post", id)
	if !m.passes(viewer, scene, id) || !m.withinFilter(id) {
		return false
	}
	if post.author() == viewer || m.byTopic(viewer, scene, post) {
		return true
	}
	var follow *fact
	if m.follows(viewer, post.author()) {
		follow = m.get("follow", viewer, post.author())
	}
	sameDay := m.newestFirst(func(_ string, other *fact) bool {
		return other.live() && other.author() == post.author() && other.at()/feed.Day == post.at()/feed.Day
	})
	return (post.text("repostOf") == "" || field(follow, "reposts", true)) &&
		(post.text("replyTo") == "" || field(follow, "replies", true) && m.answersSomeoneKnown(viewer, scene, post)) &&
		len(sameDay)-slices.Index(sameDay, id) <= field(follow, "maxPerDay", len(sameDay))
}

// merged lists Following, or the viewer's list.
func (m *model) merged(viewer string, scene feed.Scene) []expected {
	var items []expected
	entries := m.newestFirst(func(_ string, post *fact) bool {
		return (m.byAuthor(viewer, scene, post.author()) || m.byTopic(viewer, scene, post)) && m.inChannel(post)
	})
	for _, id := range slices.Backward(entries) {
		post, original := m.get("post", id), m.original(id)
		day := max(0, post.at()-m.get("post", original).at()) / feed.Day
		i := slices.IndexFunc(items, func(e expected) bool { return e.post == original && e.day == day })
		if i < 0 {
			i, items = len(items), append(items, expected{post: original, day: day})
		}
		if m.entryPasses(viewer, scene, id) {
			items[i].entries = append(items[i].entries, id)
			if id != original && !slices.Contains(items[i].repostedBy, post.author()) {
				items[i].repostedBy = append(items[i].repostedBy, post.author())
			}
		}
	}
	slices.Reverse(items)
	return slices.DeleteFunc(items, func(e expected) bool { return len(e.entries) == 0 })
}
