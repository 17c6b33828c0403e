package control

import (
	"slices"

	"twinfeed/feed"
)

// factEffects is all that must be committed with changed facts: log keys, index rows, counts and jobs.
type factEffects struct {
	keys                       []string
	topicsAdded, topicsRemoved []topicRow
	tallies                    tallies
	replies                    []replyRow
	reposted                   []string
	erased                     []string
}

type topicRow struct {
	topic string
	feed.Position
}

type replyRow struct {
	post   *feed.Post
	change int64
}

var (
	topicColumns = columns[topicRow]{
		col("topic", "text", func(r topicRow) string { return r.topic }),
		col("published_ms", "bigint", func(r topicRow) int64 { return int64(r.At) }),
		col("post_id", "text", func(r topicRow) string { return r.ID }),
	}
	insertTopics = topicColumns.insert("post_topics")

	replyColumns = columns[replyRow]{
		col("author_id", "text", func(r replyRow) string { return r.post.AuthorID }),
		col("reply_to", "text", func(r replyRow) string { return r.post.ReplyTo }),
		col("hour", "bigint", func(r replyRow) int64 { return int64(r.post.PublishedAt - r.post.PublishedAt%feed.Hour) }),
		col("change", "bigint", func(r replyRow) int64 { return r.change }),
	}
)

const (
	deleteTopics = `DELETE FROM post_topics WHERE ctid = ANY (array(
		SELECT (SELECT ctid FROM post_topics t WHERE (t.topic, t.published_ms, t.post_id) = (gone.topic, gone.at, gone.id))
		FROM unnest($1::text[], $2::bigint[], $3::text[]) gone(topic, at, id)))`

	// It runs after the replies are stored, and compares each hour's capped number with what it was before.
	rankReplies = `UPDATE post_counts c SET ranked_comments = greatest(0, ranked_comments + capped.change) FROM (
		SELECT parent, sum(least(stored, $5) - least(stored - change, $5)) change
		FROM (SELECT author, parent, hour, sum(change) change
		      FROM unnest($1::text[], $2::text[], $3::bigint[], $4::bigint[]) r(author, parent, hour, change) GROUP BY 1, 2, 3) r,
		LATERAL (SELECT count(*) stored FROM posts
		         WHERE author_id = author AND published_ms >= hour AND published_ms < hour + 3600000 AND reply_to = parent
		           AND NOT deleted AND coalesce(repost_of, reply_to, quote_of) IS NOT NULL) s
		GROUP BY parent) capped
		WHERE c.post_id = capped.parent AND c.post_id = ANY ($2)`

	// A post is cached with all its reposts, those of reposts too, so a repost outdates every post up its chain.
	logRepostSources = `WITH RECURSIVE chain(id) AS (
			SELECT unnest($1::text[]) COLLATE "C"
			UNION SELECT (SELECT repost_of FROM posts p WHERE p.id = chain.id) FROM chain WHERE id IS NOT NULL)
		INSERT INTO changes (keys) SELECT array_agg($2::text || id) FROM chain WHERE id IS NOT NULL`
)

func (e *factEffects) log(topic Topic, id string) { e.keys = append(e.keys, topic.Key(id)) }

func (e *factEffects) add(row *factRow) {
	first, second := row.key.IDs[0], row.key.IDs[1]
	switch row.key.Kind {
	case feed.KindUser:
		e.log(UserTopic, first)
		if row.next.Deleted {
			e.log(RelationsTopic, first)
			e.erased = append(e.erased, first)
		}
	case feed.KindSettings, feed.KindFollow, feed.KindMute, feed.KindMutedWord:
		e.log(RelationsTopic, first)
	case feed.KindBlock:
		e.log(RelationsTopic, first)
		e.log(RelationsTopic, second)
	case feed.KindCommunity:
		e.log(CommunityTopic, first)
	case feed.KindMember:
		e.log(RelationsTopic, second)
	case feed.KindFeatured:
		e.keys = append(e.keys, FeaturedKey)
	case feed.KindPost:
		e.addPost(row.oldPost, row.post)
	case feed.KindMarker, feed.KindCount:
	}
}

func (e *factEffects) addPost(old, post *feed.Post) {
	e.log(PostTopic, post.ID)
	switch {
	case old == nil:
		old = &feed.Post{Deleted: true}
		e.log(TimelineTopic, post.AuthorID)
	case post.Deleted && !old.Deleted && post.RepostOf == "":
		e.log(RemovalTopic, post.AuthorID)
	}
	if old.Listed() != post.Listed() {
		e.log(LatestTopic, "")
	}
	before, after := old.Topics(), post.Topics()
	e.topicsRemoved = e.appendTopics(e.topicsRemoved, post, before, after)
	e.topicsAdded = e.appendTopics(e.topicsAdded, post, after, before)
	if old.Deleted != post.Deleted || old.ReplyTo != post.ReplyTo || old.RepostOf != post.RepostOf || old.QuoteOf != post.QuoteOf {
		e.countResponse(old, -1)
		e.countResponse(post, 1)
	}
}

func (e *factEffects) appendTopics(rows []topicRow, post *feed.Post, topics, except []string) []topicRow {
	for _, topic := range topics {
		if !slices.Contains(except, topic) {
			rows = append(rows, topicRow{topic, post.Position()})
			e.log(LatestTopic, topic)
		}
	}
	return rows
}

// countResponse counts a reply as a comment, and a repost or a quote as a share.
func (e *factEffects) countResponse(post *feed.Post, change int64) {
	if post.RepostOf != "" {
		e.reposted = append(e.reposted, post.RepostOf)
	}
	if post.Deleted || post.ReplyTo == "" && post.RepostOf == "" && post.QuoteOf == "" {
		return
	}
	e.log(ReactionsTopic, post.AuthorID)
	if post.ReplyTo != "" {
		e.tallies.of(post.ReplyTo).Comments += change
		e.replies = append(e.replies, replyRow{post, change})
	}
	for _, shared := range []string{post.RepostOf, post.QuoteOf} {
		if shared != "" {
			e.tallies.of(shared).Shares += change
		}
	}
}

func (e *factEffects) queue(tx *transaction) {
	if len(e.topicsRemoved) > 0 {
		tx.Queue(deleteTopics, topicColumns.arrays(e.topicsRemoved)...)
	}
	insertRows(tx, "post_topics", topicColumns, insertTopics, e.topicsAdded)
	e.keys = e.tallies.queue(&tx.Batch, e.keys)
	if len(e.replies) > 0 {
		tx.Queue(rankReplies, append(replyColumns.arrays(e.replies), feed.RankedCommentsPerHour)...)
	}
	if len(e.erased) > 0 {
		queueJobs(&tx.Batch, EraseJob, e.erased, make([]int64, len(e.erased)))
	}
	if len(e.reposted) > 0 {
		// Two links of one chain that commit together would each miss the other.
		tx.Queue("SELECT pg_advisory_xact_lock(hashtext('twinfeed repost chains'))")
		tx.Queue(logRepostSources, e.reposted, string(PostTopic))
	}
	logChanges(&tx.Batch, e.keys...)
}
