package facts

import (
	"context"
	"fmt"

	"github.com/jackc/pgx/v5"

	"twinfeed/control/pg"
	"twinfeed/control/queries"
	"twinfeed/feed"
)

// Fact is a stored record with its key.
type Fact struct {
	feed.Key
	feed.Record
}

// Records reads facts of one kind by key. One that was never written is nil.
func (s *Store) Records(ctx context.Context, kind *feed.Kind, keys []feed.Key) ([]*feed.Record, error) {
	set := newFactSet(len(keys))
	for _, key := range keys {
		set.include(feed.Key{Kind: kind, IDs: key.IDs})
	}
	var b pgx.Batch
	set.queueReads(&b, nil)
	if err := s.db.Send(ctx, &b); err != nil {
		return nil, err
	}
	records := make([]*feed.Record, len(keys))
	for i, key := range keys {
		records[i] = set.rows[key].old
	}
	return records, nil
}

// List reads the live facts of a kind in the order of their last key, after the given one.
// For a kind with two keys, owner is the first.
func (s *Store) List(ctx context.Context, kind *feed.Kind, owner, after string, limit int) (facts []Fact, err error) {
	table := factTables[kind]
	last := len(table.keys) - 1
	scope := "$1 = ''"
	if last > 0 {
		scope = table.keys[0] + " = $1"
	}
	fact := Fact{Key: feed.NewKey(kind, owner)}
	err = s.db.EachRow(ctx, fmt.Sprintf("SELECT %[1]s, version, fields FROM %[2]s WHERE %[3]s AND %[1]s > $2 AND NOT deleted ORDER BY %[1]s LIMIT $3",
		table.keys[last], pg.Table(table.name), scope),
		[]any{owner, after, limit}, []any{&fact.IDs[last], &fact.Version, (*[]byte)(&fact.Fields)},
		func() error { facts = append(facts, fact); return nil })
	return facts, err
}

// StoredPost is a post as the cache needs it. Post is nil if it has not arrived.
type StoredPost struct {
	Post      *feed.Post
	Arrived   feed.Commit
	Retagged  feed.Stamp
	Reposted  bool
	WrittenBy uint32
	// Author and Counts come in the same round trip, since a page needs them next. Author has no Fields if never written.
	Author feed.Record
	Counts feed.Counts
}

// Posts reads posts by id.
func (s *Store) Posts(ctx context.Context, ids []string) ([]StoredPost, error) {
	posts := make([]StoredPost, len(ids))
	var i int
	var p StoredPost
	var deleted bool
	var fields []byte
	scans := []any{
		&i, &deleted, &fields, (*int64)(&p.Arrived.Stamp), (*lowXID)(&p.Arrived.XID), (*int64)(&p.Retagged), &p.Reposted,
		&p.Author.Deleted, (*[]byte)(&p.Author.Fields),
		&p.Counts.Views, &p.Counts.Likes, &p.Counts.Comments, &p.Counts.Collects, &p.Counts.Shares, &p.WrittenBy, &p.Author.WrittenBy,
	}
	err := s.db.EachRow(ctx, queries.Posts, []any{ids}, scans, func() (err error) {
		p.Post, err = feed.DecodePost(ids[i], deleted, fields)
		if err == nil && (deleted || !p.Post.Pending) {
			posts[i] = p
		}
		return err
	})
	return posts, err
}

// PostsAbove lists, for each post, up to limit of the posts above it in its thread, nearest first. The last is the
// thread's first, one that has not arrived, or the one at the limit. A cycle goes round until the limit.
func (s *Store) PostsAbove(ctx context.Context, ids []string, limit int) ([][]string, error) {
	all := make([][]string, len(ids))
	var i int
	var above []string
	err := s.db.EachRow(ctx, queries.PostsAbove,
		[]any{ids, limit}, []any{&i, &above}, func() error { all[i] = above; return nil })
	return all, err
}

// Repost is one repost of a post, undone or not, directly or through other reposts.
type Repost struct {
	feed.Position
	AuthorID, Channel string
	Arrived           feed.Commit
}

// Reposts reads up to limit reposts of each post.
func (s *Store) Reposts(ctx context.Context, postIDs []string, limit int) ([][]Repost, error) {
	return s.reposts(ctx, len(postIDs), queries.Reposts, postIDs, limit)
}

// RepostSpan asks for the reposts of a post from one time until another.
type RepostSpan struct {
	PostID       string
	Since, Until feed.Time
}

// RepostsBy reads the reposts that some authors made in each span. It looks at up to limit reposts of each author.
func (s *Store) RepostsBy(ctx context.Context, spans []RepostSpan, authors []string, limit int) ([][]Repost, error) {
	arguments := pg.Columns[RepostSpan]{
		pg.Col("post", "text", func(s RepostSpan) string { return s.PostID }),
		pg.Col("since", "bigint", func(s RepostSpan) int64 { return int64(s.Since) }),
		pg.Col("until", "bigint", func(s RepostSpan) int64 { return int64(s.Until) }),
	}.Arrays(spans)
	return s.reposts(ctx, len(spans), queries.RepostsBy, append(arguments, authors, limit)...)
}

func (s *Store) reposts(ctx context.Context, posts int, sql string, arguments ...any) ([][]Repost, error) {
	all := make([][]Repost, posts)
	var i int
	var r Repost
	scans := []any{&i, (*int64)(&r.At), &r.ID, &r.AuthorID, &r.Channel, (*int64)(&r.Arrived.Stamp), (*lowXID)(&r.Arrived.XID)}
	err := s.db.EachRow(ctx, sql, arguments, scans, func() error { all[i] = append(all[i], r); return nil })
	return all, err
}
