package facts

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"twinfeed/control/pg"
	"twinfeed/feed"
)

// Relation is one row of what ties a viewer to others. Kind is KindUser only if the viewer is deleted, or may have hidden labels.
type Relation struct {
	Kind *feed.Kind
	// Target is the key that is not the viewer's, if there is one.
	Target         string
	Deleted        bool
	Created, Ended feed.Commit
	// Fields is nil when none is set.
	Fields []byte
}

// relationFacts selects the relations of one viewer from their tables.
var relationFacts = func() string {
	parts := []string{relationRows(feed.KindUser, 0, `(deleted OR fields::text LIKE '%"hiddenLabels"%')`)}
	for _, kind := range feed.Kinds {
		// A scroll must know what it began with, so it needs the facts that have ended too.
		wanted := "NOT deleted"
		if kind.OrdersScrolls {
			wanted = "true"
		}
		if kind.OrdersScrolls && kind.Limit > 0 {
			// A viewer can leave any number of those.
			wanted += fmt.Sprintf(" ORDER BY deleted, deleted_stamp DESC LIMIT %d", 2*kind.Limit)
		}
		switch kind.Cached {
		case feed.WithActor:
			parts = append(parts, relationRows(kind, kind.KeyIndex(kind.Actor), wanted))
		case feed.WithBothUsers:
			parts = append(parts, relationRows(kind, 0, wanted), relationRows(kind, 1, wanted))
		case feed.NotCached, feed.OnItsOwn:
		}
	}
	return strings.Join(parts, " UNION ALL ")
}()

// readRelations gives each viewer a row of kind -1, with the revision, the pack and its transaction. The facts follow if there is no pack.
var readRelations = fmt.Sprintf(`SELECT n - 1, found.* FROM unnest($1::text[]) WITH ORDINALITY wanted(viewer, n)
	LEFT JOIN LATERAL (
		SELECT revision, CASE WHEN layout = %d AND next_xid <= (SELECT pg_snapshot_xmax(pg_current_snapshot())) THEN pack END pack, xmin written_by
		FROM twinfeed.relation_packs WHERE user_id = viewer LIMIT 1) own ON true,
	LATERAL (
		SELECT -1, '', false, coalesce(revision, 0), 0::bigint, pack, coalesce(written_by, '0')::text::xid8, '0'::xid8
		UNION ALL SELECT * FROM (%s OFFSET 0) facts WHERE pack IS NULL OFFSET 0) found`, packLayout, relationFacts)

// relationRows selects the facts of a kind that have the viewer in one of their keys.
func relationRows(kind *feed.Kind, viewerKey int, condition string) string {
	viewer, target := kind.Keys[viewerKey].Column(), kind.Keys[len(kind.Keys)-1-viewerKey].Column()
	transactions := "'0'::xid8 created_xid, '0'::xid8 deleted_xid"
	if kind.OrdersScrolls {
		transactions = "twinfeed.known_xid(created_xid, (SELECT pg_current_snapshot())), twinfeed.known_xid(deleted_xid, (SELECT pg_current_snapshot()))"
	}
	fields := "nullif(fields::text, '{}')"
	if kind.Dated != "" {
		// No page needs the time, and it is as a rule the only field. Fields are in order of name, and no other ends so.
		fields = fmt.Sprintf(`CASE WHEN fields::text NOT LIKE '{"%s":"%%Z"}' THEN %s END`, kind.Dated, fields)
	}
	return fmt.Sprintf(`(SELECT %d kind, %s target, deleted, created_stamp, coalesce(deleted_stamp, 0) ended, textsend(%s) fields, %s
		FROM %s WHERE %s = viewer AND %s)`, slices.Index(feed.Kinds, kind), target, fields, transactions, pg.Table(kind.Table()), viewer, condition)
}

// Relations reads, for each viewer, the facts of every kind that is cached with them, and the transaction that last wrote any.
func (s *Store) Relations(ctx context.Context, viewers []string) (all [][]Relation, writtenBy []uint32, err error) {
	all, writtenBy = make([][]Relation, len(viewers)), make([]uint32, len(viewers))
	var i, kind int
	var r Relation
	scans := []any{
		&i, &kind, &r.Target, &r.Deleted, (*int64)(&r.Created.Stamp), (*int64)(&r.Ended.Stamp), &r.Fields,
		(*lowXID)(&r.Created.XID), (*lowXID)(&r.Ended.XID),
	}
	// unpacked has the revision of each viewer who is read from the facts.
	unpacked := map[int]int64{}
	err = s.db.EachRow(ctx, readRelations, []any{viewers}, scans, func() (err error) {
		if kind < 0 {
			writtenBy[i] = r.Created.XID
		}
		switch {
		case kind >= 0:
			r.Kind = feed.Kinds[kind]
			all[i] = append(all[i], r)
		case r.Fields != nil:
			all[i], err = decodePack(r.Fields)
		default:
			unpacked[i] = int64(r.Created.Stamp)
		}
		return err
	})
	if err != nil {
		return nil, nil, err
	}
	for i, revision := range unpacked {
		s.offerPack(viewers[i], revision, all[i])
	}
	return all, writtenBy, nil
}
