package e2e

import (
	"cmp"
	"maps"
	"net/url"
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
	// likes has the time of each user's like of each post.
	likes map[[2]string]feed.Time
	now   func() feed.Time
	// filter is that of the scroll that is being compared.
	filter url.Values
}

type fact struct {
	fields  harness.Op
	version *int
	deleted bool
	// setAt has each field's version, and under "" that of the last versioned delete.
	setAt map[string]int
}

var keysOf = map[string][]string{
	"user": {"id"}, "post": {"id"}, "community": {"id"}, "settings": {"userId"}, "member": {"communityId", "userId"},
	"follow": {"userId", "targetId"}, "block": {"userId", "targetId"}, "mute": {"userId", "targetId"}, "mutedWord": {"userId", "word"},
	"followedTag": {"userId", "tag"}, "list": {"userId", "id"},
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
		if kind == "post" && old.live() && old.author() == "" {
			old.deleted = true
		}
		return "USER_DELETED"
	}
	if m.get("user", actor).gone() && kind != "post" {
		return ""
	}
	version, versioned := op["version"].(int)
	newer := versioned && (old == nil || old.version == nil || version > *old.version)
	permanent := kind == "post" || kind == "user"
	switch {
	case permanent && old.gone() && !remove && (!versioned || newer):
		return strings.ToUpper(kind) + "_DELETED"
	case kind == "post" && !remove && !versioned && actor == "":
		return "INVALID_REQUEST"
	case old == nil:
		old = &fact{fields: harness.Op{}, setAt: map[string]int{}, deleted: !permanent}
		m.facts[kind+"/"+strings.Join(ids, "/")] = old
		if kind == "post" {
			m.posts = append(m.posts, ids[0])
		}
	}
	switch {
	case permanent && remove:
		if versioned && (!old.deleted || !newer || old.version == nil) {
			old.version = &version
		}
		old.deleted = true
		return ""
	case newer:
		old.version, old.deleted = &version, remove
	case !versioned:
		old.deleted = remove
	}
	old.change(op, permanent)
	return ""
}

// change sets or resets the fields. Test versions start at 1.
func (f *fact) change(op harness.Op, permanent bool) {
	version, versioned := op["version"].(int)
	yields := func(name string) bool { return !versioned || max(f.setAt[name], f.setAt[""]) < version }
	if op["delete"] == true {
		maps.DeleteFunc(f.fields, func(name string, _ any) bool { return yields(name) })
		f.setAt[""] = max(f.setAt[""], version)
		return
	}
	for name, value := range op {
		if yields(name) && (permanent || !f.deleted) {
			f.fields[name], f.setAt[name] = value, max(f.setAt[name], version)
		}
	}
}
