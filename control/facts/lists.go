package facts

import (
	"cmp"
	"context"
	"encoding/json/v2"

	"github.com/jackc/pgx/v5"

	"twinfeed/control/changelog"
	"twinfeed/control/pg"
	"twinfeed/control/queries"
	"twinfeed/feed"
)

// maxEndedRoutes bounds what a viewer can store by changing one list again and again.
const maxEndedRoutes = feed.MaxListMembers

// listRoute is a member or a topic of a list. See the table list_routes.
type listRoute struct {
	list     [2]string
	isMember bool
	target   string
}

var routeColumns = pg.Columns[listRoute]{
	pg.Col("user_id", "text", func(r listRoute) string { return r.list[0] }),
	pg.Col("list_id", "text", func(r listRoute) string { return r.list[1] }),
	pg.Col("is_member", "bool", func(r listRoute) bool { return r.isMember }),
	pg.Col("target", "text", func(r listRoute) string { return r.target }),
}

type listChanges struct {
	begun, ended []listRoute
	// kept says how many ended routes each list that lost some may keep.
	kept map[[2]string]int
}

func decodeList(r *feed.Record) (list feed.UserList, err error) {
	if live(r) {
		err = json.Unmarshal(r.Fields, &list)
	}
	return list, err
}

func routesOf(key feed.Key, r *feed.Record) map[listRoute]bool {
	list, _ := decodeList(r) // Its fields were validated.
	routes := map[listRoute]bool{}
	for _, member := range list.Members {
		routes[listRoute{key.IDs, true, member}] = true
	}
	for _, tag := range feed.Labels(list.Tags) {
		routes[listRoute{key.IDs, false, feed.TagTopic(tag)}] = true
	}
	for _, community := range list.Communities {
		routes[listRoute{key.IDs, false, feed.CommunityTopic(community)}] = true
	}
	return routes
}

func (e *factEffects) addList(row *factRow) {
	e.log(changelog.List, changelog.Pair(row.key.IDs[0], row.key.IDs[1]))
	before, after := routesOf(row.key, row.old), routesOf(row.key, row.next)
	for route := range after {
		if !before[route] {
			e.lists.begun = append(e.lists.begun, route)
		}
	}
	for route := range before {
		if !after[route] {
			e.lists.ended = append(e.lists.ended, route)
		}
	}
	if e.lists.kept == nil {
		e.lists.kept = map[[2]string]int{}
	}
	if !live(row.next) {
		e.lists.kept[row.key.IDs] = 0
	} else if len(before) > 0 {
		e.lists.kept[row.key.IDs] = maxEndedRoutes
	}
}

func (c *listChanges) queue(b *pgx.Batch) {
	if len(c.begun) > 0 {
		b.Queue(queries.BeginListRoutes, routeColumns.Arrays(c.begun)...)
	}
	if len(c.ended) > 0 {
		b.Queue(queries.EndListRoutes, routeColumns.Arrays(c.ended)...)
	}
	for list, kept := range c.kept {
		b.Queue(queries.TrimListRoutes, list[0], list[1], kept)
	}
}

// StoredList is a list as a feed needs it.
type StoredList struct {
	Exists, Public  bool
	Members, Topics []*Relation
}

// Lists reads lists by the changelog.Pair of their owner and id.
func (s *Store) Lists(ctx context.Context, pairs []string) ([]StoredList, error) {
	owners, ids, set := make([]string, len(pairs)), make([]string, len(pairs)), newFactSet(len(pairs))
	for i, pair := range pairs {
		owners[i], ids[i] = changelog.SplitPair(pair)
		set.include(feed.NewKey(feed.KindList, owners[i], ids[i]))
	}
	lists := make([]StoredList, len(pairs))
	var b pgx.Batch
	var i int
	var isMember bool
	var r Relation
	scans := []any{
		&i, &isMember, &r.Target, &r.Deleted, (*int64)(&r.Created.Stamp), (*int64)(&r.Ended.Stamp), (*lowXID)(&r.Created.XID), (*lowXID)(&r.Ended.XID),
	}
	pg.QueueRows(&b, queries.ListRoutes, []any{owners, ids}, scans, func() error {
		if isMember {
			lists[i].Members = append(lists[i].Members, new(r))
		} else {
			lists[i].Topics = append(lists[i].Topics, new(r))
		}
		return nil
	})
	// After the routes, so that members who were added as the list was made private are never read with its old flag.
	set.queueReads(&b, nil)
	err := s.db.Send(ctx, &b)
	for i := range lists {
		record := set.rows[feed.NewKey(feed.KindList, owners[i], ids[i])].old
		list, damage := decodeList(record)
		lists[i].Exists, lists[i].Public, err = live(record), list.Public, cmp.Or(err, damage)
	}
	return lists, err
}
