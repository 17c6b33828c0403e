package facts

import (
	"github.com/jackc/pgx/v5"

	"twinfeed/control/changelog"
	"twinfeed/control/lists"
	"twinfeed/control/pg"
	"twinfeed/control/queries"
	"twinfeed/feed"
)

// responseRow is a reply or a repost that begins or ceases to count.
type responseRow struct {
	author, target string
	at             feed.Time
	change         int64
}

var responseColumns = pg.Columns[responseRow]{
	pg.Col("author", "text", func(r responseRow) string { return r.author }),
	pg.Col("target", "text", func(r responseRow) string { return r.target }),
	pg.Col("change", "bigint", func(r responseRow) int64 { return r.change }),
	pg.Col("hour", "bigint", func(r responseRow) int64 { return int64(r.at - r.at%feed.Hour) }),
}

// countResponses adds what a post counts for on others, or with a change of -1 takes it away.
func (e *factEffects) countResponses(post *feed.Post, change int64) {
	if post.RepostOf != "" {
		e.reposted = append(e.reposted, post.RepostOf)
	}
	if !post.Deleted && (post.Above() != "" || post.QuoteOf != "") {
		e.log(changelog.Reactions, post.AuthorID)
	}
	if post.ReplyTo != "" {
		e.keys = append(e.keys, lists.OldestReplies.Key(post.ReplyTo), lists.NewestReplies.Key(post.ReplyTo))
	}
	if post.QuoteOf != "" {
		e.keys = append(e.keys, lists.Quotes.Key(post.QuoteOf))
	}
	for _, response := range post.Responses() {
		row := responseRow{post.AuthorID, response.PostID, post.PublishedAt, change}
		switch {
		case response.Type == feed.Comment:
			e.tallies.Locked(response.PostID).Comments += change
			e.replies = append(e.replies, row)
		case response.Once:
			e.tallies.Locked(response.PostID)
			e.reposts = append(e.reposts, row)
			e.keys = append(e.keys, lists.Reposts.Key(response.PostID))
			e.notified.Count(feed.RepostNotification, response.PostID, post.PublishedAt, change)
		default:
			e.tallies.Of(response.PostID).Shares += change
		}
	}
}

// queueCappedCounts must come after the posts are stored and the rows of their counts are locked. Each statement
// compares a capped number of one user's responses with what it was before.
func (e *factEffects) queueCappedCounts(b *pgx.Batch) {
	if len(e.replies) > 0 {
		b.Queue(queries.CapReplies, append(responseColumns.Arrays(e.replies), feed.RankedCommentsPerHour)...)
	}
	if len(e.reposts) > 0 {
		b.Queue(queries.CapReposts, responseColumns[:3].Arrays(e.reposts)...)
	}
}
