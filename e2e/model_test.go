package e2e

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"twinfeed/e2e/harness"
	"twinfeed/feed"
)

// model is the contract, done naively: it keeps every write in a map, and filters and sorts all posts for each
// question. It shares no logic with the server.
type model struct {
	facts  map[string]*fact
	posts  []string
	events map[[3]string]bool
	now    func() feed.Time
}

type fact struct {
	fields  harness.Op
	version *int
	deleted bool
}

var keysOf = map[string][]string{
	"user": {"id"}, "post": {"id"}, "community": {"id"}, "settings": {"userId"}, "member": {"communityId", "userId"},
	"follow": {"userId", "targetId"}, "block": {"userId", "targetId"}, "mute": {"userId", "targetId"}, "mutedWord": {"userId", "word"},
}

func (m *model) get(kind string, ids ...string) *fact {
	return m.facts[kind+"/"+strings.Join(ids, "/")]
}

func (f *fact) live() bool { return f != nil && !f.deleted }
func (f *fact) gone() bool { return f != nil && f.deleted }

func field[T any](f *fact, name string, otherwise T) T {
	if f != nil {
		if value, set := f.fields[name].(T); set {
			return value
		}
	}
	return otherwise
}

func (f *fact) text(name string) string { return field(f, name, "") }
func (f *fact) author() string          { return f.text("authorId") }
func (f *fact) at() feed.Time           { return field(f, "publishedAt", feed.Time(0)) }

// apply returns the code with which the write must be rejected, if any.
func (m *model) apply(op harness.Op) string {
	kind, remove := op["type"].(string), op["delete"] == true
	var ids []string
	for _, key := range keysOf[kind] {
		ids = append(ids, op[key].(string))
	}
	old := m.get(kind, ids...)
	actor, _ := op["userId"].(string)
	if kind == "post" {
		given, _ := op["authorId"].(string)
		actor = cmp.Or(old.author(), given)
	}
	if m.get("user", actor).gone() && !remove {
		return "USER_DELETED"
	}
	version, versioned := op["version"].(int)
	both := versioned && old != nil && old.version != nil
	permanent := kind == "post" || kind == "user"
	switch {
	case both && version <= *old.version, both && permanent && old.deleted && !remove:
		return ""
	case permanent && old.gone() && !remove:
		return strings.ToUpper(kind) + "_DELETED"
	case kind == "post" && old == nil && !remove && actor == "":
		return "INVALID_REQUEST"
	}
	next := &fact{fields: harness.Op{}, deleted: remove}
	if old != nil {
		next.version = old.version
		if kind == "post" || !old.deleted {
			next.fields = old.fields.With()
		}
	} else if kind == "post" {
		m.posts = append(m.posts, ids[0])
	}
	if versioned {
		next.version = &version
	}
	for name, value := range op {
		if !remove && (old == nil || name != "authorId" && name != "publishedAt") {
			next.fields[name] = value
		}
	}
	m.facts[kind+"/"+strings.Join(ids, "/")] = next
	return ""
}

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
	return m.has(kind, viewer, viewer, target) && field(mute, "until", m.now()+1) > m.now() && (len(scenes) == 0 || slices.Contains(scenes, scene))
}

// access applies the first four rows.
func (m *model) access(viewer, id string) string {
	post := m.get("post", id)
	author := m.get("user", post.author())
	community := m.get("community", post.text("communityId"))
	audience := field(post, "audience", "public")
	switch {
	case post == nil:
		return "MISSING"
	case post.deleted || author.gone():
		return "DELETED"
	case field(post, "hidden", false):
		return "HIDDEN"
	case field(author, "suspended", false):
		return "SUSPENDED"
	case post.author() == viewer:
		return ""
	case m.get("block", viewer, post.author()).live() || m.get("block", post.author(), viewer).live():
		return "BLOCKED"
	case audience == "self" || !m.follows(viewer, post.author()) && (audience == "followers" || field(author, "private", false)):
		return "AUDIENCE"
	case author == nil && !m.follows(viewer, post.author()):
		return "UNKNOWN_AUTHOR"
	case post.text("communityId") != "" && (!community.live() || field(community, "private", false)) &&
		!m.has("member", viewer, post.text("communityId"), viewer):
		return "COMMUNITY"
	}
	return ""
}

func (m *model) shunsSensitive(viewer string, post *fact) bool {
	return post.author() != viewer && field(post, "sensitive", false) && !field(m.settings(viewer), "showSensitive", false)
}

// common applies the first seven rows, or the first four outside the feeds.
func (m *model) common(viewer string, scene feed.Scene, id string) string {
	post := m.get("post", id)
	if rule := m.access(viewer, id); rule != "" || post.author() == viewer || !slices.Contains(feed.Feeds, scene) {
		return rule
	}
	languages := field(m.settings(viewer), "languages", []string(nil))
	switch {
	case m.shunsSensitive(viewer, post):
		return "SENSITIVE"
	case m.muted("mute", viewer, post.author(), scene):
		return "MUTED_AUTHOR"
	case slices.ContainsFunc(strings.Fields(post.text("text")), func(word string) bool { return m.muted("mutedWord", viewer, plainSpelling[word], scene) }):
		return "MUTED_WORD"
	case post.text("language") != "" && len(languages) > 0 && !slices.Contains(languages, strings.ToLower(post.text("language")[:2])):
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
	return shown.author() == viewer || !slices.ContainsFunc([]string{shown.text("replyTo"), shown.text("quoteOf")}, func(referred string) bool {
		rule := cmp.Or(m.common(viewer, scene, referred), m.common(viewer, scene, m.original(referred)))
		return rule == "BLOCKED" || strings.HasPrefix(rule, "MUTED")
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

func (m *model) entryPasses(viewer, id string) bool {
	post := m.get("post", id)
	if !m.passes(viewer, feed.Following, id) {
		return false
	}
	if post.author() == viewer {
		return true
	}
	follow := m.get("follow", viewer, post.author())
	parent := m.get("post", post.text("replyTo"))
	sameDay := m.newestFirst(func(_ string, other *fact) bool {
		return other.live() && other.author() == post.author() && other.at()/feed.Day == post.at()/feed.Day
	})
	return (post.text("repostOf") == "" || field(follow, "reposts", true)) &&
		(post.text("replyTo") == "" || field(follow, "replies", true) && parent.author() != "" && m.follows(viewer, parent.author())) &&
		len(sameDay)-slices.Index(sameDay, id) <= field(follow, "maxPerDay", len(sameDay))
}

// expected is one item of a scroll, and the entries that bring it.
type expected struct {
	post       string
	day        feed.Time
	entries    []string
	repostedBy []string
}

func (m *model) following(viewer string) []expected {
	var items []expected
	for _, id := range slices.Backward(m.newestFirst(func(_ string, post *fact) bool { return m.follows(viewer, post.author()) })) {
		post, original := m.get("post", id), m.original(id)
		day := max(0, post.at()-m.get("post", original).at()) / feed.Day
		i := slices.IndexFunc(items, func(e expected) bool { return e.post == original && e.day == day })
		if i < 0 {
			i, items = len(items), append(items, expected{post: original, day: day})
		}
		if m.entryPasses(viewer, id) {
			items[i].entries = append(items[i].entries, id)
			if id != original && !slices.Contains(items[i].repostedBy, post.author()) {
				items[i].repostedBy = append(items[i].repostedBy, post.author())
			}
		}
	}
	slices.Reverse(items)
	return slices.DeleteFunc(items, func(e expected) bool { return len(e.entries) == 0 })
}

func (m *model) engaged(viewer, id string) bool {
	for event := range m.events {
		if event[0] == viewer && event[2] == id {
			return true
		}
	}
	return slices.ContainsFunc(m.posts, func(other string) bool {
		post := m.get("post", other)
		return post.live() && post.author() == viewer && slices.Contains([]string{post.text("replyTo"), post.text("repostOf"), post.text("quoteOf")}, id)
	})
}

// scroll lists what a scene holds. Following and Latest are in order.
func (m *model) scroll(viewer string, scene feed.Scene) (items []expected) {
	if scene == feed.Following {
		return m.following(viewer)
	}
	for _, id := range m.newestFirst(func(id string, post *fact) bool {
		own := post.author() == viewer
		recommendable := own || field(post, "recommendable", true) && field(m.get("user", post.author()), "recommendable", true)
		switch {
		case !m.passes(viewer, scene, id):
			return false
		case scene == feed.History:
			return m.events[[3]string{viewer, "view", id}]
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
