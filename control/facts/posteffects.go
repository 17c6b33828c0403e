package facts

import (
	"slices"

	"twinfeed/control/changelog"
	"twinfeed/control/pg"
	"twinfeed/feed"
)

type topicRow struct {
	topic string
	feed.Position
}

var (
	topicColumns = pg.Columns[topicRow]{
		pg.Col("topic", "text", func(r topicRow) string { return r.topic }),
		pg.Col("published_ms", "bigint", func(r topicRow) int64 { return int64(r.At) }),
		pg.Col("post_id", "text", func(r topicRow) string { return r.ID }),
	}
	insertTopics = topicColumns.Insert("post_topics")
)

const (
	deleteTopics = `DELETE FROM twinfeed.post_topics WHERE ctid = ANY (array(
		SELECT (SELECT ctid FROM twinfeed.post_topics t WHERE (t.topic, t.published_ms, t.post_id) = (gone.topic, gone.at, gone.id))
		FROM unnest($1::text[], $2::bigint[], $3::text[]) gone(topic, at, id)))`

	// A post is cached with all its reposts, those of reposts too, so a repost outdates every post up its chain.
	logRepostSources = `WITH RECURSIVE chain(id) AS (
			SELECT unnest($1::text[]) COLLATE "C"
			UNION SELECT (SELECT repost_of FROM twinfeed.posts p WHERE p.id = chain.id) FROM chain WHERE id IS NOT NULL)
		INSERT INTO twinfeed.changes (keys) SELECT array_agg($2::text || id) FROM chain WHERE id IS NOT NULL`
)

// moved reports whether a post has a new place, as when a draft opens or the write that creates it comes late.
func moved(old, post *feed.Post) bool {
	return old.AuthorID != post.AuthorID || old.PublishedAt != post.PublishedAt
}

// retagged reports whether an edit changed anything that a filter or a followed topic looks at.
func retagged(old, post *feed.Post) bool {
	sameExpiry := old.ExpiresAt == post.ExpiresAt || old.ExpiresAt != nil && post.ExpiresAt != nil && *old.ExpiresAt == *post.ExpiresAt
	return !sameExpiry || old.Pinned != post.Pinned || old.ChannelLabel != post.ChannelLabel || old.RepostOf != post.RepostOf ||
		old.ReplyTo != post.ReplyTo || old.CommunityID != post.CommunityID || old.CategoryLabel != post.CategoryLabel ||
		!slices.Equal(old.Labels, post.Labels) || !slices.Equal(old.MediaTypes, post.MediaTypes)
}

func (e *factEffects) countForAuthor(post *feed.Post, change int64) {
	if post.AuthorID != "" && !post.Deleted && !post.Withheld() {
		e.people.Of(post.AuthorID).Posts += change
		e.log(changelog.Person, post.AuthorID)
	}
}

func (e *factEffects) addPost(old, post *feed.Post) {
	if old == nil {
		old = &feed.Post{ID: post.ID, Pending: true}
	}
	e.log(changelog.Post, post.ID)
	hasMoved := moved(old, post)
	if old.InTimeline() && (hasMoved || !post.InTimeline()) {
		e.log(changelog.Removal, old.AuthorID)
	}
	if post.InTimeline() && (hasMoved || !old.InTimeline()) {
		e.log(changelog.Timeline, post.AuthorID)
	}
	if inOpenLists(old) != inOpenLists(post) || hasMoved && inOpenLists(post) {
		e.log(changelog.Latest, "")
	}
	if !old.Pending && !post.Deleted && retagged(old, post) {
		// Filtered timelines may lose or gain it anywhere.
		e.log(changelog.Removal, post.AuthorID)
		e.retagged = append(e.retagged, post.ID)
	}
	e.notified.ChangePost(old, post)
	if old.Above() != "" && old.Above() != post.Above() {
		e.keys = append(e.keys, changelog.ThreadsKey)
	}

	var unchanged []string
	if !hasMoved {
		kept := post.Topics()
		unchanged = slices.DeleteFunc(old.Topics(), func(topic string) bool { return !slices.Contains(kept, topic) })
	}
	e.topicsRemoved = appendTopics(e.topicsRemoved, old, unchanged)
	e.topicsAdded = appendTopics(e.topicsAdded, post, unchanged)

	if hasMoved || old.Deleted != post.Deleted || old.Withheld() != post.Withheld() ||
		old.ReplyTo != post.ReplyTo || old.RepostOf != post.RepostOf || old.QuoteOf != post.QuoteOf {
		e.countResponses(old, -1)
		e.countResponses(post, 1)
		e.countForAuthor(old, -1)
		e.countForAuthor(post, 1)
	}
}

func appendTopics(rows []topicRow, post *feed.Post, except []string) []topicRow {
	for _, topic := range post.Topics() {
		if !slices.Contains(except, topic) {
			rows = append(rows, topicRow{topic, post.Position()})
		}
	}
	return rows
}

// logTopics outdates all lists at once in place of very many. So many keys would make every process empty its whole cache.
func (e *factEffects) logTopics() {
	const mostKeys = 5000
	if len(e.topicsAdded)+len(e.topicsRemoved) > mostKeys {
		e.keys = append(e.keys, changelog.TopicsKey)
		return
	}
	for _, row := range slices.Concat(e.topicsAdded, e.topicsRemoved) {
		e.log(changelog.Latest, row.topic)
	}
}
