package syncs

import (
	"context"
	"fmt"
	"iter"

	"github.com/jackc/pgx/v5"

	"twinfeed/control/pg"
	"twinfeed/feed"
)

// Held is the SQL for the two keys of all that twinfeed holds of one kind.
type Held string

// Facts are the live facts of a kind.
func Facts(kind *feed.Kind) Held {
	second := "''"
	if len(kind.Keys) > 1 {
		second = kind.Keys[1].Column()
	}
	return Held(fmt.Sprintf("SELECT %s, %s FROM %s WHERE NOT deleted", kind.Keys[0].Column(), second, pg.Table(kind.Table())))
}

// Reactions are the users and posts whose reaction has a flag.
func Reactions(flag feed.ReactionFlags) Held {
	return Held(fmt.Sprintf("SELECT user_id, post_id FROM twinfeed.reactions WHERE flags & %d <> 0", flag))
}

// Any reports whether there is any.
func (s *Store) Any(ctx context.Context, held Held) (found bool, err error) {
	err = s.db.QueryRow(pg.InBackground(ctx), fmt.Sprintf("SELECT EXISTS (%s)", held)).Scan(&found)
	return found, err
}

// Extras visits the held keys that are not among the given ones. Postgres compares them, so neither side need fit in memory.
func (s *Store) Extras(ctx context.Context, held Held, given iter.Seq2[[2]string, error], visit func([2]string) error) error {
	next, stop := iter.Pull2(given)
	defer stop()
	return s.db.Begin(pg.InBackground(ctx), func(tx pgx.Tx) error {
		if _, err := tx.Exec(ctx, `SET LOCAL enable_seqscan = on; SET LOCAL statement_timeout = 0;
			CREATE TEMPORARY TABLE given (first text COLLATE "C", second text COLLATE "C") ON COMMIT DROP`); err != nil {
			return err
		}
		_, err := tx.CopyFrom(ctx, pgx.Identifier{"pg_temp", "given"}, []string{"first", "second"}, pgx.CopyFromFunc(func() ([]any, error) {
			key, err, more := next()
			if !more {
				return nil, nil
			}
			return []any{key[0], key[1]}, err
		}))
		if err != nil {
			return err
		}
		if _, err := tx.Exec(ctx, "ANALYZE pg_temp.given"); err != nil {
			return err
		}
		var key [2]string
		rows, _ := tx.Query(ctx, fmt.Sprintf(`SELECT * FROM (%s) held(first, second)
			WHERE NOT EXISTS (SELECT FROM pg_temp.given WHERE given.first = held.first AND given.second = held.second)`, held)) // The rows carry the error.
		_, err = pgx.ForEachRow(rows, []any{&key[0], &key[1]}, func() error { return visit(key) })
		return err
	})
}
