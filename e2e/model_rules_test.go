package e2e

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"twinfeed/e2e/harness"
	"twinfeed/feed"
)

const never = feed.Time(1 << 60)

// has reports whether the viewer's relation is in force. A deleted viewer keeps none but blocks.
func (m *model) has(kind, viewer string, ids ...string) bool {
	return !m.get("user", viewer).gone() && m.get(kind, ids...).live()
}

func (m *model) follows(viewer, author string) bool {
	return viewer == author || m.has("follow", viewer, viewer, author)
}

func (m *model) settings(viewer string) *fact {
	if m.has("settings", viewer, viewer) {
		return m.get("settings", viewer)
	}
	return nil
}

func (m *model) muted(kind, viewer, target string, scene feed.Scene) bool {
	mute := m.get(kind, viewer, target)
	scenes := field(mute, "scenes", []feed.Scene(nil))
	return m.has(kind, viewer, viewer, target) && field(mute, "until", never) > m.now() && (len(scenes) == 0 || slices.Contains(scenes, scene))
}

func (m *model) blocked(viewer, author string) bool {
	return m.get("block", viewer, author).live() || m.get("block", author, viewer).live()
}

func (m *model) inAudience(viewer string, post *fact) bool {
	audience := field(post, "audience", "public")
	if audience == "community" {
		community := post.text("communityId")
		if above := m.above(post.text("id")); community == "" && above != nil {
			community = m.get("post", above[len(above)-1]).text("communityId")
		}
		return post.author() == viewer || m.has("member", viewer, community, viewer)
	}
	forFollowers := audience == "followers" || field(m.get("user", post.author()), "private", false)
	return post.author() == viewer || audience != "self" && (!forFollowers || m.follows(viewer, post.author()))
}

func (m *model) authorUnknown(viewer string, post *fact) bool {
	return m.get("user", post.author()) == nil && !m.follows(viewer, post.author())
}

func (m *model) inCommunity(viewer string, post *fact) bool {
	id := post.text("communityId")
	community := m.get("community", id)
	return post.author() == viewer || id == "" || community.live() && !field(community, "private", false) || m.has("member", viewer, id, viewer)
}

// above lists the posts above a reply, nearest first. It is nil if one has not arrived, or in a cycle.
func (m *model) above(id string) (ids []string) {
	for post := m.get("post", id); ; post = m.get("post", id) {
		if id = cmp.Or(post.text("replyTo"), post.text("repostOf")); id == "" {
			return ids
		}
		if m.get("post", id).author() == "" || slices.Contains(ids, id) {
			return nil
		}
		ids = append(ids, id)
	}
}

func (m *model) inThread(viewer, id string) bool {
	above := m.above(id)
	inherits := m.get("post", id).text("audience") == ""
	for _, id := range above {
		post := m.get("post", id)
		if inherits && (!m.inAudience(viewer, post) || m.authorUnknown(viewer, post)) || post.text("replyTo") == "" && !m.inCommunity(viewer, post) {
			return false
		}
		inherits = inherits && (post.text("audience") == "" || post.text("repostOf") != "")
	}
	return above != nil
}

// access applies the rules that hold everywhere.
func (m *model) access(viewer, id string) string {
	post := m.get("post", id)
	author := m.get("user", post.author())
	switch {
	case post == nil || post.live() && post.author() == "":
		return "MISSING"
	case post.deleted || author.gone():
		return "DELETED"
	case field(post, "hidden", false):
		return "HIDDEN"
	case field(author, "suspended", false):
		return "SUSPENDED"
	case post.author() == viewer:
		return m.restriction(viewer, post)
	case m.blocked(viewer, post.author()):
		return "BLOCKED"
	case !m.inAudience(viewer, post):
		return "AUDIENCE"
	case m.authorUnknown(viewer, post):
		return "UNKNOWN_AUTHOR"
	case !m.inCommunity(viewer, post):
		return "COMMUNITY"
	case post.text("replyTo") != "" && !m.inThread(viewer, id):
		return "THREAD"
	case field(post, "expiresAt", never) <= m.now():
		return "EXPIRED"
	}
	return m.restriction(viewer, post)
}

func (f *fact) list(name string) []string { return field(f, name, []string(nil)) }

func (m *model) restriction(viewer string, post *fact) string {
	user, community := m.get("user", viewer), m.get("community", post.text("communityId"))
	if user.gone() {
		return ""
	}
	for _, label := range user.list("hiddenLabels") {
		unknownCommunity := post.text("communityId") != "" && !community.live()
		if unknownCommunity || slices.Contains(post.list("labels"), label) || slices.Contains(community.list("labels"), label) {
			return "RESTRICTED"
		}
	}
	return ""
}

// isFeed and isConversation say which preferences hold in a scene.
func isFeed(scene feed.Scene) bool {
	return slices.Contains(feed.Feeds, scene) || scene == feed.ListFeed
}

func isConversation(scene feed.Scene) bool {
	return slices.Contains([]feed.Scene{feed.RepliesTo, feed.Thread, feed.Quotes, feed.Notifications}, scene)
}

func (m *model) holdsMutedWord(viewer string, scene feed.Scene, post *fact) bool {
	return slices.ContainsFunc(strings.Fields(post.text("text")), func(word string) bool { return m.muted("mutedWord", viewer, plainSpelling[word], scene) })
}

func (m *model) shunsSensitive(viewer string, post *fact) bool {
	community := m.get("community", post.text("communityId"))
	sensitive := field(post, "sensitive", false) || community.live() && field(community, "sensitive", false)
	return post.author() != viewer && sensitive && !field(m.settings(viewer), "showSensitive", false)
}

// common applies the access rules, and in the feeds what the viewer chose not to see.
func (m *model) common(viewer string, scene feed.Scene, id string) string {
	post := m.get("post", id)
	if rule := m.access(viewer, id); rule != "" || post.author() == viewer || !isFeed(scene) && !isConversation(scene) {
		return rule
	}
	languages := field(m.settings(viewer), "languages", []string(nil))
	switch {
	case m.shunsSensitive(viewer, post):
		return "SENSITIVE"
	case m.muted("mute", viewer, post.author(), scene):
		return "MUTED_AUTHOR"
	case m.holdsMutedWord(viewer, scene, post):
		return "MUTED_WORD"
	case isFeed(scene) && post.text("repostOf") == "" && post.text("language") != "" && len(languages) > 0 && !slices.Contains(languages, strings.ToLower(post.text("language")[:2])):
		return "LANGUAGE"
	}
	return ""
}

func (m *model) original(id string) string {
	for m.get("post", id).text("repostOf") != "" {
		id = m.get("post", id).text("repostOf")
	}
	return id
}

// passes judges a post with its source and with the posts that it refers to.
func (m *model) passes(viewer string, scene feed.Scene, id string) bool {
	shown := m.get("post", m.original(id))
	if m.common(viewer, scene, id) != "" || m.common(viewer, scene, m.original(id)) != "" {
		return false
	}
	return shown.author() == viewer || !m.bringsBack(viewer, scene, m.original(id), shown.text("quoteOf"))
}

// bringsBack reports whether a post refers to someone or something that the viewer has put away.
func (m *model) bringsBack(viewer string, scene feed.Scene, id, quoted string) bool {
	referred := []string{quoted, m.original(quoted)}
	if parent := m.get("post", id).text("replyTo"); parent != "" {
		above := m.above(id)
		referred = append(referred, parent, m.original(parent), above[len(above)-1])
	}
	return slices.ContainsFunc(referred, func(id string) bool {
		post := m.get("post", id)
		if post.author() == "" || post.author() == viewer {
			return false
		}
		muted := m.muted("mute", viewer, post.author(), scene) || m.access(viewer, id) == "" && m.holdsMutedWord(viewer, scene, post)
		return m.blocked(viewer, post.author()) || muted && isFeed(scene)
	})
}

// quote is the id on a post's quote card, or "unavailable".
func (m *model) quote(viewer, id string) string {
	quoted := m.get("post", id).text("quoteOf")
	if quoted == "" {
		return ""
	}
	for _, id := range []string{quoted, m.original(quoted)} {
		if m.access(viewer, id) != "" || m.shunsSensitive(viewer, m.get("post", id)) {
			return "unavailable"
		}
	}
	return m.original(quoted)
}

func (m *model) newestFirst(keep func(id string, post *fact) bool) []string {
	ids := slices.DeleteFunc(slices.Clone(m.posts), func(id string) bool { return !keep(id, m.get("post", id)) })
	slices.SortFunc(ids, func(a, b string) int {
		return cmp.Or(cmp.Compare(m.get("post", b).at(), m.get("post", a).at()), strings.Compare(b, a))
	})
	return ids
}

// expected is one item of a scroll, and the entries that bring it.
type expected struct {
	post       string
	day        feed.Time
	entries    []string
	repostedBy []string
}

func (m *model) engaged(viewer, id string) bool {
	for event := range m.events {
		if event[0] == viewer && event[2] == id {
			return true
		}
	}
	return slices.ContainsFunc(m.posts, func(other string) bool {
		post := m.get("post", other)
		return post.live() && post.author() == viewer && cmp.Or(post.text("replyTo"), post.text("quoteOf"), m.original(post.text("repostOf"))) == id
	})
}

// scroll lists what a scene holds. Following and Latest are in order.
func (m *model) scroll(viewer string, scene feed.Scene) (items []expected) {
	if scene == feed.Following || scene == feed.ListFeed {
		return m.merged(viewer, scene)
	}
	for _, id := range m.newestFirst(func(id string, post *fact) bool {
		own := post.author() == viewer
		recommendable := own || field(post, "recommendable", true) && field(m.get("user", post.author()), "recommendable", true)
		switch {
		case !m.passes(viewer, scene, id):
			return false
		case scene == feed.History:
			return m.events[[3]string{viewer, "view", id}]
		case !m.withinFilter(id):
			return false
		case m.filter.Has("author"):
			return true
		case post.text("replyTo") != "" || post.text("repostOf") != "":
			return false
		case scene == feed.ForYou:
			return recommendable && !own && !m.engaged(viewer, id)
		default:
			return recommendable || scene == feed.Latest
		}
	}) {
		e := expected{post: m.original(id), entries: []string{id}}
		if e.post != id {
			e.repostedBy = []string{m.get("post", id).author()}
		}
		items = append(items, e)
	}
	return items
}

func (m *model) describe(viewer string, e expected) string {
	return fmt.Sprint(e.post, e.repostedBy, m.quote(viewer, e.post))
}

func describe(item harness.Item) string {
	var by []string
	for _, user := range item.RepostedBy {
		by = append(by, user.ID)
	}
	quote := ""
	if q := item.Post.Quote; q != nil {
		quote = cmp.Or(q.ID, "unavailable")
	}
	return fmt.Sprint(item.PostID, by, quote)
}
