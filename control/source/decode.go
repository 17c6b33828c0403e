package source

import (
	"slices"

	"github.com/jackc/pglogrepl"
)

// Change says that some row of a mapped table may be different now. It does not say how: that is read from a snapshot.
type Change struct {
	// Table is an index of the binding's Tables.
	Table int
	// Values are the row's key columns, or if it is Watched its primary key.
	Values  []string
	Watched bool
	// Removed says that a row with these values was deleted, or given others.
	Removed bool
	XID     uint32
	Commit  LSN
}

// layout says where a trigger's columns are in a relation's rows.
type layout struct {
	trigger
	places []int
	// broken says that a column is gone, or is no longer logged for a deleted row.
	broken bool
}

type decoder struct {
	triggers []trigger
	loaded   LSN
	visit    func(Change) error
	layouts  map[uint32][]layout
	begin    pglogrepl.BeginMessage
	changes  int64
}

func (d *decoder) decode(message pglogrepl.Message) error {
	switch m := message.(type) {
	case *pglogrepl.BeginMessage:
		d.begin = *m
	case *pglogrepl.RelationMessage:
		d.describe(m)
	case *pglogrepl.InsertMessage:
		return d.changed(m.RelationID, nil, m.Tuple)
	case *pglogrepl.UpdateMessage:
		return d.changed(m.RelationID, m.OldTuple, m.NewTuple)
	case *pglogrepl.DeleteMessage:
		return d.changed(m.RelationID, m.OldTuple, nil)
	case *pglogrepl.TruncateMessage:
		for _, t := range d.triggers {
			if slices.Contains(m.RelationIDs, t.relation.oid) && d.begin.FinalLSN >= d.loaded {
				return setupError(nil, "%s was truncated (TRUNCATE), which does not say which rows went. "+
					"Once it holds what it should, run twinfeed sync --repair", t.relation.name)
			}
		}
	}
	return nil
}

// describe runs again after each change to a table's columns.
func (d *decoder) describe(m *pglogrepl.RelationMessage) {
	var layouts []layout
	for _, t := range d.triggers {
		if t.relation.oid != m.RelationID {
			continue
		}
		l := layout{trigger: t}
		for _, c := range t.columns {
			place := slices.IndexFunc(m.Columns, func(sent *pglogrepl.RelationMessageColumn) bool { return sent.Name == c.Name })
			// The flags of a partitioned table say nothing about its partitions.
			l.broken = l.broken || place < 0 || m.Columns[place].Flags == 0 && !t.relation.partitioned
			l.places = append(l.places, place)
		}
		layouts = append(layouts, l)
	}
	d.layouts[m.RelationID] = layouts
}

func (d *decoder) changed(relation uint32, old, next *pglogrepl.TupleData) error {
	for _, l := range d.layouts[relation] {
		if l.broken && d.begin.FinalLSN >= d.loaded {
			return ErrReshaped
		}
		if l.broken {
			continue
		}
		before, after := l.values(old, nil), l.values(next, old)
		if before != nil && !slices.Equal(before, after) {
			if err := d.emit(l, before, true); err != nil {
				return err
			}
		}
		if after != nil {
			if err := d.emit(l, after, false); err != nil {
				return err
			}
		}
	}
	return nil
}

func (d *decoder) emit(l layout, values []string, removed bool) error {
	d.changes++
	return d.visit(Change{Table: l.table, Values: values, Watched: l.watched, Removed: removed, XID: d.begin.Xid, Commit: d.begin.FinalLSN})
}

// values is nil if one of them is NULL, since such a row names no fact. A large value that did not change is only in the old row.
func (l layout) values(row, old *pglogrepl.TupleData) (values []string) {
	if row == nil {
		return nil
	}
	for _, place := range l.places {
		value := row.Columns[place]
		if value.DataType == pglogrepl.TupleDataTypeToast && old != nil {
			value = old.Columns[place]
		}
		if value.DataType != pglogrepl.TupleDataTypeText {
			return nil
		}
		values = append(values, string(value.Data))
	}
	return values
}
