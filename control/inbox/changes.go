package inbox

import (
	"cmp"
	"maps"
	"slices"

	"github.com/jackc/pgx/v5"

	"twinfeed/control/changelog"
	"twinfeed/control/pg"
	"twinfeed/control/queries"
	"twinfeed/feed"
)

// kept is how long rows are kept: whole days, since a group is.
const kept = feed.NotificationLife + feed.Day

// area is the last argument of each statement that changes rows.
const area = string(changelog.Inbox)

type groupKey struct {
	kind    feed.NotificationType
	subject string
	day     int64
}

type groupChange struct {
	groupKey
	first, last feed.Time
	actions     int64
}

var groupColumns = pg.Columns[*groupChange]{
	pg.Col("type", "text", func(g *groupChange) string { return string(g.kind) }),
	pg.Col("subject", "text", func(g *groupChange) string { return g.subject }),
	pg.Col("day", "bigint", func(g *groupChange) int64 { return g.day }),
	pg.Col("first_ms", "bigint", func(g *groupChange) int64 { return int64(g.first) }),
	pg.Col("last_ms", "bigint", func(g *groupChange) int64 { return int64(g.last) }),
	pg.Col("actions", "bigint", func(g *groupChange) int64 { return g.actions }),
}

// reference is a post's answer to, or quote of, the post subject; or its mention of the user subject.
type reference struct {
	post      *feed.Post
	isMention bool
	subject   string
}

var referenceColumns = pg.Columns[reference]{
	pg.Col("post_id", "text", func(r reference) string { return r.post.ID }),
	pg.Col("is_mention", "bool", func(r reference) bool { return r.isMention }),
	pg.Col("subject", "text", func(r reference) string { return r.subject }),
	pg.Col("at_ms", "bigint", func(r reference) int64 { return int64(r.post.PublishedAt) }),
	pg.Col("author", "text", func(r reference) string { return r.post.AuthorID }),
}

func referencesOf(post *feed.Post) (references []reference) {
	if post.Deleted {
		return nil
	}
	for _, subject := range [...]string{post.ReplyTo, post.QuoteOf} {
		if subject != "" {
			references = append(references, reference{post, false, subject})
		}
	}
	for _, user := range post.Mentions {
		references = append(references, reference{post, true, user})
	}
	return references
}

// Changes are what one transaction does to notifications. The zero value is ready.
type Changes struct {
	groups map[groupKey]*groupChange
	added  []reference
	// removed are posts whose references go, before any are added. arrived are posts that rows may have waited for.
	removed, arrived, authors []string
}

// Count adds a like, a repost or a follow to its group, or with a change of -1 takes it away.
func (c *Changes) Count(kind feed.NotificationType, subject string, at feed.Time, change int64) {
	key := groupKey{kind, subject, dayOf(at)}
	if c.groups == nil {
		c.groups = map[groupKey]*groupChange{}
	}
	if c.groups[key] == nil {
		c.groups[key] = &groupChange{groupKey: key, first: at, last: at}
	}
	g := c.groups[key]
	g.first, g.last, g.actions = min(g.first, at), max(g.last, at), g.actions+change
}

// ChangePost notes whom a post answers, quotes and mentions.
func (c *Changes) ChangePost(old, post *feed.Post) {
	if old.AuthorID == "" && post.AuthorID != "" {
		c.arrived, c.authors = append(c.arrived, post.ID), append(c.authors, post.AuthorID)
	}
	before, after := referencesOf(old), referencesOf(post)
	same := func(a, b reference) bool { return a.isMention == b.isMention && a.subject == b.subject }
	// A change of who may see the post changes no row, but streams learn of it this way.
	sameReach := old.Audience == post.Audience && old.Hidden == post.Hidden
	if slices.EqualFunc(before, after, same) && sameReach && old.AuthorID == post.AuthorID && old.PublishedAt == post.PublishedAt {
		return
	}
	if len(before) > 0 {
		c.removed = append(c.removed, post.ID)
	}
	c.added = append(c.added, after...)
}

// Queue adds the changes to a transaction, after its posts. What is too old to notify anyone takes no row.
func (c *Changes) Queue(b *pgx.Batch, now feed.Time) {
	if len(c.arrived) > 0 {
		b.Queue(queries.AddressWaiting, c.arrived, c.authors, area)
	}
	if len(c.removed) > 0 {
		b.Queue(queries.RemoveNotifyingPosts, c.removed, area)
	}
	added := slices.DeleteFunc(c.added, func(r reference) bool { return r.post.PublishedAt < now-kept })
	if len(added) > 0 {
		b.Queue(queries.AddNotifyingPosts, append(referenceColumns.Arrays(added), area)...)
	}
	maps.DeleteFunc(c.groups, func(_ groupKey, g *groupChange) bool { return g.last < now-kept })
	if len(c.groups) == 0 {
		return
	}
	// One order for all transactions keeps them from deadlocking.
	groups := slices.SortedFunc(maps.Values(c.groups), func(a, b *groupChange) int {
		return cmp.Or(cmp.Compare(a.subject, b.subject), cmp.Compare(a.kind, b.kind), cmp.Compare(a.day, b.day))
	})
	b.Queue(queries.CountActions, append(groupColumns.Arrays(groups), area)...)
}
