package facts

import (
	"fmt"

	"twinfeed/control/pg"
	"twinfeed/control/queries"
	"twinfeed/feed"
)

// TombstoneSweeps are the statements that delete undone facts without a version, which ended before the stamp $1.
func TombstoneSweeps() (statements []string) {
	for _, kind := range feed.Kinds {
		sweep := "DELETE FROM " + pg.Table(kind.Table()) + " WHERE deleted AND version IS NULL AND deleted_stamp < $1"
		switch {
		case kind.Outlives != nil:
		case kind.OrdersScrolls:
			// Packs hold these too, where no erasure would find them any more.
			statements = append(statements, fmt.Sprintf(`WITH gone AS (%s RETURNING %s actor)
				INSERT INTO twinfeed.relation_packs (user_id, revision) SELECT DISTINCT actor, $1::bigint FROM gone ORDER BY 1
				ON CONFLICT (user_id) DO UPDATE SET revision = excluded.revision, pack = NULL`, sweep, kind.Keys[kind.KeyIndex(kind.Actor)].Column()))
		default:
			statements = append(statements, sweep)
		}
	}
	return append(statements, queries.SweepListRoutes)
}
