package facts

import (
	"context"
	"errors"
	"math/rand/v2"
	"slices"
	"strings"

	"github.com/jackc/pgx/v5"

	"twinfeed/control/pg"
	"twinfeed/control/queries"
	"twinfeed/feed"
	"twinfeed/internal/wire"
)

// A pack is a viewer's relations in one value. See the table relation_packs.

const (
	// minPackedRows spares the write where reading the facts themselves is about as quick.
	minPackedRows = 16
	// maxWaitingPacks is how many packs may wait to be stored. More are dropped, and made again by a later read.
	maxWaitingPacks = 2000
	packEncoding    = "1"
)

// packLayout changes with the kinds that a pack holds and with its encoding.
var packLayout = int64(feed.Fingerprint(packEncoding + relationFacts))

// The parts of a row that differ from those of the row before. Follows that were imported together differ in none.
const (
	otherKind = 1 << iota
	otherCreated
	hasEnded
	isDeleted
	hasFields
)

type newPack struct {
	viewer   string
	revision int64
	pack     []byte
}

var packColumns = pg.Columns[newPack]{
	pg.Col("user_id", "text", func(p newPack) string { return p.viewer }),
	pg.Col("revision", "bigint", func(p newPack) int64 { return p.revision }),
	pg.Col("pack", "bytea", func(p newPack) []byte { return p.pack }),
}

func encodePack(rows []Relation) []byte {
	// The targets come first and together, so that decoding copies them once.
	var targets strings.Builder
	for i := range rows {
		targets.WriteString(rows[i].Target)
	}
	b := wire.AppendInt(wire.AppendString(nil, targets.String()), len(rows))
	var last Relation
	for _, row := range rows {
		parts := 0
		for bit, present := range [...]bool{row.Kind != last.Kind, row.Created != last.Created, row.Ended != feed.Commit{}, row.Deleted, row.Fields != nil} {
			if present {
				parts |= 1 << bit
			}
		}
		b = wire.AppendInt(wire.AppendInt(b, parts), len(row.Target))
		if parts&otherKind != 0 {
			b = wire.AppendInt(b, slices.Index(feed.Kinds, row.Kind))
		}
		if parts&otherCreated != 0 {
			b = appendCommit(b, row.Created)
		}
		if parts&hasEnded != 0 {
			b = appendCommit(b, row.Ended)
		}
		if parts&hasFields != 0 {
			b = wire.AppendString(b, string(row.Fields))
		}
		last = row
	}
	return b
}

func appendCommit(b []byte, c feed.Commit) []byte {
	return wire.AppendInt(wire.AppendInt(b, c.Stamp), int64(c.XID))
}

func readCommit(r *wire.Reader) feed.Commit {
	return feed.Commit{Stamp: feed.Stamp(r.Int()), XID: uint32(r.Int())}
}

var errDamagedPack = errors.New("a row of relation_packs is damaged")

func decodePack(pack []byte) ([]Relation, error) {
	r := wire.NewReader(pack)
	targets := r.Text()
	rows := make([]Relation, r.Count())
	var kind *feed.Kind
	var created feed.Commit
	for i := range rows {
		row, parts, length := &rows[i], r.Int(), uint64(r.Int())
		if length > uint64(len(targets)) {
			return nil, errDamagedPack
		}
		if parts&otherKind != 0 {
			kind = feed.Kinds[r.Int()]
		}
		if parts&otherCreated != 0 {
			created = readCommit(&r)
		}
		row.Kind, row.Target, row.Created, row.Deleted = kind, targets[:length], created, parts&isDeleted != 0
		targets = targets[length:]
		if parts&hasEnded != 0 {
			row.Ended = readCommit(&r)
		}
		if parts&hasFields != 0 {
			row.Fields = []byte(r.Text())
		}
	}
	if !r.Done() {
		return nil, errDamagedPack
	}
	return rows, nil
}

// offerPack stores a viewer's relations, as read at a revision, in the background. Nothing is stored under a deleted user.
func (s *Store) offerPack(viewer string, revision int64, rows []Relation) {
	deleted := slices.ContainsFunc(rows, func(row Relation) bool { return row.Kind == feed.KindUser && row.Deleted })
	if len(rows) < minPackedRows || deleted {
		return
	}
	select {
	case s.newPacks <- newPack{viewer, revision, encodePack(rows)}:
		s.packWrites.Add(struct{}{}, 0)
	default:
	}
}

// storePacks may fail unnoticed: a viewer without a pack is read from the facts.
func (s *Store) storePacks(ctx context.Context, _ []struct{}) error {
	const packsPerWrite = 200
	for len(s.newPacks) > 0 {
		packs := make([]newPack, min(len(s.newPacks), packsPerWrite))
		for i := range packs {
			packs[i] = <-s.newPacks
		}
		// In the order in which writes lock these rows, and each once.
		slices.SortFunc(packs, func(a, b newPack) int { return strings.Compare(a.viewer, b.viewer) })
		packs = slices.CompactFunc(packs, func(a, b newPack) bool { return a.viewer == b.viewer })
		b := pg.Unsynced()
		b.Queue(queries.GiveWayToWrites)
		b.Queue(queries.StorePacks, append(packColumns.Arrays(packs), packLayout)...)
		if err := s.db.Send(ctx, b); err != nil {
			return err
		}
	}
	return nil
}

// queueDropPacks empties the packs of users whose relations change in the same transaction.
func queueDropPacks(b *pgx.Batch, users []string) {
	if len(users) == 0 {
		return
	}
	slices.Sort(users)
	// A counter could come to the same value twice, after a failover that lost commits.
	b.Queue(queries.DropPacks, slices.Compact(users), rand.Int64()|1)
}
