package facts

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/jackc/pgx/v5"

	"twinfeed/control/changelog"
	"twinfeed/control/pg"
	"twinfeed/feed"
)

// columnsNaming lists the key columns of a kind that hold the id of a user, or of a post.
func columnsNaming(referent feed.Referent, kind *feed.Kind) (columns []string) {
	for _, key := range kind.Keys {
		if key.Names == referent {
			columns = append(columns, key.Column())
		}
	}
	return columns
}

// DeletedFor says how long ago a user was deleted, or returns feed.ErrNotFound for one who is not.
func (s *Store) DeletedFor(ctx context.Context, user string) (time.Duration, error) {
	var microseconds int64
	err := s.db.QueryRow(ctx, "SELECT (date_part('epoch', clock_timestamp()) * 1e6)::bigint - deleted_stamp FROM twinfeed.users WHERE id = $1 AND deleted",
		user).Scan(&microseconds)
	if errors.Is(err, pgx.ErrNoRows) {
		return 0, feed.ErrNotFound
	}
	return time.Duration(microseconds) * time.Microsecond, pg.Unavailable(err)
}

// Erase removes all of a deleted user's facts but the tombstones of the user and their posts.
func (s *Store) Erase(ctx context.Context, user string) error {
	steps := []pg.Step{func(ctx context.Context) (int64, error) { return s.deletePosts(ctx, user) }}
	for _, kind := range feed.Kinds {
		for _, column := range columnsNaming(feed.AUser, kind) {
			steps = append(steps, s.eraseFacts(kind, column+" = $1", user))
		}
		for _, column := range columnsNaming(feed.APost, kind) {
			steps = append(steps, s.eraseFacts(kind, column+" IN (SELECT id FROM twinfeed.posts WHERE author_id = $1)", user))
		}
	}
	steps = append(steps, s.dropFromLists(user), s.dropFromMentions(user))
	// It comes last, since the posts can no longer be found by their author after it.
	steps = append(steps, func(ctx context.Context) (int64, error) { return s.stripPosts(ctx, user) })
	if err := pg.RunSteps(ctx, steps...); err != nil {
		return err
	}
	_, err := s.db.Queries.EraseListRoutes(ctx, user)
	return errors.Join(err, s.db.Queries.ErasePersonCounts(ctx, user), s.db.Queries.ErasePack(ctx, user))
}

// FinishErasure drops what the user's tombstone says, once no post is left whose audience depends on it.
func (s *Store) FinishErasure(ctx context.Context, user string) error {
	var b pgx.Batch
	b.Queue("UPDATE twinfeed.users SET fields = '{}', field_versions = NULL, revision = revision + 1 WHERE id = $1 AND deleted", user)
	changelog.Log(&b, changelog.User.Key(user))
	return s.db.Send(ctx, &b)
}

// eraseWith commits a statement's deletions together with the effects that visit makes of the rows that it returned.
func (s *Store) eraseWith(ctx context.Context, user, statement string, scans []any, visit func(*factEffects)) (removed int64, err error) {
	var b pgx.Batch
	effects := factEffects{now: s.db.Clock()}
	pg.QueueRows(&b, statement, []any{user, pg.RowsPerStep}, scans, func() error {
		removed++
		visit(&effects)
		return nil
	})
	err = s.db.DeleteWith(ctx, &b, effects.queue)
	return removed, err
}

// deletePosts takes the ordinary path, which removes content and index rows and takes back the counts of replies and reposts.
func (s *Store) deletePosts(ctx context.Context, user string) (int64, error) {
	var writes []feed.Write
	var id string
	err := s.db.EachRow(ctx, "SELECT id FROM twinfeed.posts WHERE author_id = $1 AND NOT deleted LIMIT $2", []any{user, pg.RowsPerStep}, []any{&id}, func() error {
		writes = append(writes, feed.Write{Key: feed.NewKey(feed.KindPost, id), Delete: true})
		return nil
	})
	if err != nil || len(writes) == 0 {
		return 0, err
	}
	refusals, err := s.WriteInBulk(ctx, writes)
	return int64(len(writes)), cmp.Or(err, errors.Join(refusals...))
}

// erasedFields is what stays of the post p, whose author is the user gone: what restricts its replies. Nobody follows
// an erased user, so an audience that needed a follow becomes self, as does that of a repost, which loses its source.
const erasedFields = `(SELECT coalesce('{' || string_agg(to_json(name) || ':' || value, ',' ORDER BY name) || '}', '{}')::json
	FROM (VALUES
		('audience', CASE WHEN (NOT p.deleted OR p.fields->'guardsThread' IS NOT NULL)
		              AND (p.fields->>'audience' = 'followers' OR p.repost_of IS NOT NULL
		                   OR gone.fields->>'private' = 'true' AND p.fields->>'audience' IS DISTINCT FROM 'community')
		             THEN '"self"' ELSE (p.fields->'audience')::text END),
		('communityId', (p.fields->'communityId')::text),
		('replyTo', (p.fields->'replyTo')::text)) kept(name, value)
	WHERE value IS NOT NULL)`

// stripPosts takes from deleted posts what they still say of the user: whose they were, when, and what they reposted.
func (s *Store) stripPosts(ctx context.Context, user string) (int64, error) {
	const strip = `WITH old AS (SELECT id, repost_of FROM twinfeed.posts WHERE author_id = $1 AND deleted LIMIT $2),
		stripped AS (UPDATE twinfeed.posts p SET fields = ` + erasedFields + `, field_versions = NULL,
		                 author_id = NULL, published_ms = 0, repost_of = NULL, revision = p.revision + 1
		             FROM twinfeed.users gone WHERE gone.id = $1 AND p.id = ANY (array(SELECT id FROM old)))
		SELECT id, coalesce(repost_of, '') FROM old`
	var id, source string
	return s.eraseWith(ctx, user, strip, []any{&id, &source}, func(effects *factEffects) {
		effects.log(changelog.Removal, user)
		effects.log(changelog.Post, id)
		if source != "" {
			effects.reposted = append(effects.reposted, source)
		}
	})
}

// eraseFacts deletes the facts that meet a condition, in which $1 is the user.
func (s *Store) eraseFacts(kind *feed.Kind, condition, user string) pg.Step {
	table := factTables[kind]
	statement := fmt.Sprintf("DELETE FROM %[1]s WHERE ctid = ANY (array(SELECT ctid FROM %[1]s WHERE %[2]s LIMIT $2)) RETURNING deleted, fields, %[3]s",
		pg.Table(table.name), condition, strings.Join(table.keys, ", "))
	return func(ctx context.Context) (int64, error) {
		row := factRow{key: feed.Key{Kind: kind}, old: &feed.Record{}}
		scans := []any{&row.old.Deleted, (*[]byte)(&row.old.Fields), &row.key.IDs[0], &row.key.IDs[1]}
		return s.eraseWith(ctx, user, statement, scans[:2+len(table.keys)], func(effects *factEffects) { effects.add(&row) })
	}
}
