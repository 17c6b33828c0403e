package mirror

import (
	"context"

	"twinfeed/control/source"
	"twinfeed/control/source/mapping"
	"twinfeed/control/syncs"
	"twinfeed/feed"
	"twinfeed/internal/spool"
)

// translate also reports a refusal.
func (s *session) translate(table *source.Table, row source.Row) translation {
	t := translate(table.Kind, row, s.Clock())
	if t.refusal != nil {
		name := string(row.JSON[:min(len(row.JSON), 80)])
		if t.named {
			name = describe(t.Key)
		}
		s.refuse(table.Kind, name, t.refusal)
	}
	return t
}

func heldOf(kind *feed.Kind) syncs.Held {
	if isReaction(kind) {
		return syncs.Reactions(toggleOf(kind).flag)
	}
	return syncs.Facts(kind)
}

// readAll adds the steps that make twinfeed equal to a snapshot, whatever it holds now.
func (s *session) readAll(ctx context.Context, snapshot *source.Snapshot, into *steps) error {
	for _, table := range s.binding.Tables {
		if err := s.readTable(ctx, snapshot, table, into); err != nil {
			return err
		}
	}
	return nil
}

func (s *session) readTable(ctx context.Context, snapshot *source.Snapshot, table *source.Table, into *steps) error {
	mayHaveExtras, err := s.Store.Sync.Any(ctx, heldOf(table.Kind))
	if err != nil {
		return err
	}
	var keys spool.Spool[[2]string]
	defer keys.Close()
	read := newProgress(s.Log, "reading the source", "kind", table.Kind.Plural)
	err = snapshot.All(ctx, table, func(row source.Row) error {
		read.add(1)
		t := s.translate(table, row)
		if !t.named || t.Delete {
			// If twinfeed has it, it is among the extras.
			return nil
		}
		if mayHaveExtras {
			if err := keys.Add(t.IDs, 32+len(t.IDs[0])+len(t.IDs[1])); err != nil {
				return err
			}
		}
		return into.put(t.Write)
	})
	if read.end(); err != nil || !mayHaveExtras {
		return err
	}
	return s.Store.Sync.Extras(ctx, heldOf(table.Kind), keys.All(), func(ids [2]string) error {
		return into.put(closed(feed.Key{Kind: table.Kind, IDs: ids}))
	})
}

// readChanged adds the steps for the pending changes that a snapshot sees. The others stay pending.
func (s *session) readChanged(ctx context.Context, snapshot *source.Snapshot, into *steps) error {
	received := s.pending
	defer received.Close()
	s.pending, s.applied = spool.Spool[source.Change]{}, s.stream.Position
	byTable := make([][]source.Change, len(s.binding.Tables))
	for change, err := range received.All() {
		switch {
		case err != nil:
		case !snapshot.Sees(change.XID):
			s.applied, err = min(s.applied, change.Commit), s.receive(change)
		default:
			if byTable[change.Table] = append(byTable[change.Table], change); len(byTable[change.Table]) == source.ChangesAtOnce {
				err = s.reread(ctx, snapshot, s.binding.Tables[change.Table], byTable[change.Table], into)
				byTable[change.Table] = nil
			}
		}
		if err != nil {
			return err
		}
	}
	for i, changes := range byTable {
		if err := s.reread(ctx, snapshot, s.binding.Tables[i], changes, into); err != nil {
			return err
		}
	}
	return nil
}

func (s *session) reread(ctx context.Context, snapshot *source.Snapshot, table *source.Table, changes []source.Change, into *steps) error {
	settled := make(map[[2]string]bool, len(changes))
	return snapshot.Changed(ctx, table, changes, func(row source.Row) error {
		t := s.translate(table, row)
		if !t.named || settled[t.IDs] {
			return nil
		}
		settled[t.IDs] = true
		return into.put(t.Write)
	})
}

// Preview visits the first facts of each kind, or the reason why a row is refused. It needs no twinfeed, and writes nothing.
// Its error says what stands in the way of a sync.
func Preview(ctx context.Context, file *mapping.File, url string, now feed.Time, visit func(w feed.Write, refusal error)) error {
	const rowsOfEachKind = 3
	from, err := source.Connect(ctx, url, "")
	if err != nil {
		return err
	}
	defer from.Close()
	binding, err := from.Bind(ctx, file)
	if err != nil {
		return err
	}
	err = from.Read(ctx, binding, func(snapshot *source.Snapshot) error {
		for _, table := range binding.Tables {
			err := snapshot.First(ctx, table, rowsOfEachKind, func(row source.Row) error {
				t := translate(table.Kind, row, now)
				t.Kind = table.Kind
				visit(t.Write, t.refusal)
				return nil
			})
			if err != nil {
				return file.Mistake(table.Table.Line, "%v", err)
			}
		}
		return nil
	})
	if err != nil {
		return err
	}
	return from.CheckReplication(ctx, binding)
}
