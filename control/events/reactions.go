package events

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgtype"

	"twinfeed/control/changelog"
	"twinfeed/control/inbox"
	"twinfeed/control/lists"
	"twinfeed/control/pg"
	"twinfeed/control/queries"
	"twinfeed/feed"
)

type reactionRow struct {
	userID, postID string
	feed.Reaction
	// stored is the zero value when the row does not exist: every event that reacts leaves a trace.
	stored feed.Reaction
}

// reactionFields pairs each column after the key with its place in a Reaction.
// The statements that name every column are built from it, as is COPY.
var reactionFields = []struct {
	name  string
	place func(*feed.Reaction) *int64
}{
	{"like_ms", func(r *feed.Reaction) *int64 { return (*int64)(&r.LikeAt) }},
	{"collect_ms", func(r *feed.Reaction) *int64 { return (*int64)(&r.CollectAt) }},
	{"viewed_ms", func(r *feed.Reaction) *int64 { return (*int64)(&r.ViewedAt) }},
	{"view_first_ms", func(r *feed.Reaction) *int64 { return (*int64)(&r.Views.First) }},
	{"view_last_ms", func(r *feed.Reaction) *int64 { return (*int64)(&r.Views.Last) }},
	{"complete_first_ms", func(r *feed.Reaction) *int64 { return (*int64)(&r.Completes.First) }},
	{"complete_last_ms", func(r *feed.Reaction) *int64 { return (*int64)(&r.Completes.Last) }},
	{"share_first_ms", func(r *feed.Reaction) *int64 { return (*int64)(&r.Shares.First) }},
	{"share_last_ms", func(r *feed.Reaction) *int64 { return (*int64)(&r.Shares.Last) }},
	{"views", func(r *feed.Reaction) *int64 { return &r.Views.Times }},
	{"completes", func(r *feed.Reaction) *int64 { return &r.Completes.Times }},
	{"shares", func(r *feed.Reaction) *int64 { return &r.Shares.Times }},
	{"comment_hour_ms", func(r *feed.Reaction) *int64 { return (*int64)(&r.CommentHour) }},
	{"comments_in_hour", func(r *feed.Reaction) *int64 { return &r.CommentsInHour }},
	{"comments", func(r *feed.Reaction) *int64 { return &r.Comments }},
	{"ranked_comments", func(r *feed.Reaction) *int64 { return &r.RankedComments }},
	{"flags", func(r *feed.Reaction) *int64 { return (*int64)(&r.Flags) }},
}

// requiredReactionColumns hold their zeros. The others are NULL for zero, which takes no room.
var requiredReactionColumns = []string{"like_ms", "viewed_ms", "view_first_ms", "view_last_ms", "views", "flags"}

var (
	reactionColumns = func() pg.Columns[*reactionRow] {
		cs := pg.Columns[*reactionRow]{
			pg.Col("user_id", "text", func(r *reactionRow) string { return r.userID }),
			pg.Col("post_id", "text", func(r *reactionRow) string { return r.postID }),
		}
		for _, field := range reactionFields {
			required := slices.Contains(requiredReactionColumns, field.name)
			cs = append(cs, pg.Col(field.name, "bigint", func(r *reactionRow) pgtype.Int8 {
				value := *field.place(&r.Reaction)
				return pgtype.Int8{Int64: value, Valid: required || value != 0}
			}))
		}
		return cs
	}()
	// reactionValues selects what reactionScans takes.
	reactionValues  = reactionColumns[2:].List("coalesce(%s, 0)")
	insertReactions = reactionColumns.Insert("reactions")
	upsertReactions = insertReactions + " ON CONFLICT (user_id, post_id) DO UPDATE SET " + reactionColumns[2:].List("%[1]s = excluded.%[1]s")
	readReactions   = "SELECT n - 1, " + reactionValues + ` FROM unnest($1::text[], $2::text[]) WITH ORDINALITY wanted(u, p, n),
		LATERAL (SELECT * FROM twinfeed.reactions WHERE user_id = u AND post_id = p LIMIT 1) found`
)

func reactionScans(r *feed.Reaction, before ...any) []any {
	for _, field := range reactionFields {
		before = append(before, field.place(r))
	}
	return before
}

// queueReactionReads links each event that reacts to its reaction, and returns those.
func queueReactionReads(b *pgx.Batch, events []eventRow) []*reactionRow {
	byKey := map[[2]string]*reactionRow{}
	var rows []*reactionRow
	for i, e := range events {
		if !e.Type.Reacts() || e.Tallied {
			continue
		}
		key := [2]string{e.UserID, e.PostID}
		if byKey[key] == nil {
			byKey[key] = &reactionRow{userID: e.UserID, postID: e.PostID}
			rows = append(rows, byKey[key])
		}
		events[i].reaction = byKey[key]
	}
	if len(rows) > 0 {
		queueStoredReactions(b, rows)
	}
	return rows
}

// queueStoredReactions sorts distinct rows, and fills in those that exist.
func queueStoredReactions(b *pgx.Batch, rows []*reactionRow) {
	slices.SortFunc(rows, func(a, b *reactionRow) int {
		return cmp.Or(strings.Compare(a.userID, b.userID), strings.Compare(a.postID, b.postID))
	})
	var i int
	var found feed.Reaction
	pg.QueueRows(b, readReactions, reactionColumns[:2].Arrays(rows), reactionScans(&found, &i),
		func() error { rows[i].Reaction, rows[i].stored = found, found; return nil })
}

// queueReactionWrites stores the reactions that changed, and returns their log keys. The caller holds the users' locks.
func queueReactionWrites(tx *pg.Transaction, rows []*reactionRow, notified *inbox.Changes) (keys []string) {
	var created, updated []*reactionRow
	for _, row := range rows {
		switch row.stored {
		case row.Reaction:
		case feed.Reaction{}:
			created = append(created, row)
		default:
			updated = append(updated, row)
		}
		keys = row.noteChange(keys, notified)
	}
	pg.InsertRows(tx, "reactions", reactionColumns, insertReactions, created)
	if len(updated) > 0 {
		tx.Queue(upsertReactions, reactionColumns.Arrays(updated)...)
	}
	return keys
}

// since is the time of a like or a collect, and zero while there is none.
func since(r *feed.Reaction, flag feed.ReactionFlags) feed.Time {
	switch r.Flags & flag {
	case feed.Liked:
		return r.LikeAt
	case feed.Collected:
		return r.CollectAt
	default:
		return 0
	}
}

// noteChange appends the log keys of what the row's change outdates, and moves its like among the notifications.
func (row *reactionRow) noteChange(keys []string, notified *inbox.Changes) []string {
	likedBefore, liked := since(&row.stored, feed.Liked), since(&row.Reaction, feed.Liked)
	if row.Flags != row.stored.Flags || liked != likedBefore || since(&row.stored, feed.Collected) != since(&row.Reaction, feed.Collected) {
		keys = append(keys, changelog.Reactions.Key(row.userID))
	}
	if liked == likedBefore {
		return keys
	}
	if likedBefore != 0 {
		notified.Count(feed.LikeNotification, row.postID, likedBefore, -1)
	}
	if liked != 0 {
		notified.Count(feed.LikeNotification, row.postID, liked, 1)
	}
	return append(keys, lists.Likers.Key(row.postID))
}

// Stance is where a user stands with one post.
type Stance struct {
	PostID string
	Flags  feed.ReactionFlags
	// RepostID is set if the stance is that of a repost.
	RepostID string
}

// Stances reads up to limit stances for each user. A post may occur twice.
func (s *Store) Stances(ctx context.Context, userIDs []string, limit int) ([][]Stance, error) {
	all := make([][]Stance, len(userIDs))
	var i int
	var stance Stance
	err := s.db.EachRow(ctx, queries.Stances,
		[]any{int64(feed.Engaged), userIDs, limit}, []any{&i, &stance.PostID, (*int64)(&stance.Flags), &stance.RepostID},
		func() error { all[i] = append(all[i], stance); return nil })
	return all, err
}

// StancesOn reads one user's stances on some posts.
func (s *Store) StancesOn(ctx context.Context, userID string, postIDs []string) ([]Stance, error) {
	rows, _ := s.db.Query(ctx, queries.StancesOn, int64(feed.Engaged), userID, postIDs)
	return pgx.CollectRows(rows, pgx.RowToStructByPos[Stance])
}

// Viewed lists what a user viewed or played below a position, whose time is that of the last viewing.
func (s *Store) Viewed(ctx context.Context, userID string, below feed.Position, limit int) ([]feed.Position, error) {
	return s.db.Positions(ctx, queries.ViewedBelow, userID, int64(below.At), below.ID, limit)
}

// Reactions reads reactions by user and post. One that was never made is zero.
func (s *Store) Reactions(ctx context.Context, keys [][2]string) ([]feed.Reaction, error) {
	rows := make([]*reactionRow, len(keys))
	for i, key := range keys {
		rows[i] = &reactionRow{userID: key[0], postID: key[1]}
	}
	var b pgx.Batch
	queueStoredReactions(&b, slices.Clone(rows))
	if err := s.db.Send(ctx, &b); err != nil {
		return nil, err
	}
	reactions := make([]feed.Reaction, len(keys))
	for i, row := range rows {
		reactions[i] = row.Reaction
	}
	return reactions, nil
}
