package source

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/jackc/pglogrepl"
	"github.com/jackc/pgx/v5"
)

// From this version on, a publication has to say what it does with generated columns.
const publishesGenerated = 18_0000

// A table's replica identity is the columns that Postgres logs of a row that is deleted. Each partition has its own.
const listIdentities = `SELECT c.oid::regclass::text, relreplident = 'f',
		EXISTS (SELECT FROM pg_attribute WHERE attrelid = c.oid AND attgenerated = 'v' AND NOT attisdropped),
		array(SELECT attname::text FROM pg_index JOIN pg_attribute ON attrelid = indrelid AND attnum = ANY ((indkey::int2[])[0:indnkeyatts - 1])
			WHERE indrelid = c.oid AND indimmediate AND CASE relreplident WHEN 'd' THEN indisprimary WHEN 'i' THEN indisreplident END)
	FROM pg_class c WHERE relkind = 'r' AND (c.oid = $1 OR c.oid IN (SELECT relid FROM pg_partition_tree($1::oid::regclass))) ORDER BY 1`

// CheckReplication says all that stands in the way of following changes. It writes nothing.
// It must pass before Publish, since Postgres refuses the app's own updates to a published table that has no replica identity.
func (s *Source) CheckReplication(ctx context.Context, b *Binding) error {
	var level string
	var standby bool
	if err := s.conn.QueryRow(ctx, "SELECT current_setting('wal_level'), pg_is_in_recovery()").Scan(&level, &standby); err != nil {
		return err
	}
	if standby {
		// This is no SetupError, since during a failover it passes.
		return errors.New("the source is a standby; TWINFEED_SOURCE_URL must lead to the primary")
	}
	problems := []error{s.checkIdentities(ctx, b.triggers)}
	if level != "logical" {
		problems = append(problems, setupError([]string{"ALTER SYSTEM SET wal_level = logical"}, "wal_level is %s, and changing it takes a restart", level))
	}
	conn, err := s.connectToReplicate(ctx)
	if err == nil {
		closeSoon(conn)
	}
	return errors.Join(append(problems, err)...)
}

// CheckPartitions finds a partition that was added without the replica identity, which the stream does not show.
func (s *Source) CheckPartitions(ctx context.Context, b *Binding) error {
	err := s.checkIdentities(ctx, slices.DeleteFunc(slices.Clone(b.triggers), func(t trigger) bool { return !t.relation.partitioned }))
	if _, lacking := errors.AsType[*SetupError](err); lacking {
		return ErrReshaped
	}
	return err
}

func (s *Source) checkIdentities(ctx context.Context, triggers []trigger) error {
	var statements []string
	for _, t := range triggers {
		var table string
		var full, virtual bool
		var logged []string
		rows, _ := s.conn.Query(ctx, listIdentities, t.relation.oid) // The rows carry the error.
		_, err := pgx.ForEachRow(rows, []any{&table, &full, &virtual, &logged}, func() error {
			lacking := slices.ContainsFunc(t.columns, func(c column) bool { return !slices.Contains(logged, c.Name) })
			switch {
			case virtual && (full || lacking):
				return setupError(nil, "%s has a virtual column, so its REPLICA IDENTITY must be USING INDEX, with a unique index that has %s", table, columnList(t.columns))
			case lacking && !full:
				statements = append(statements, "ALTER TABLE "+table+" REPLICA IDENTITY FULL")
			}
			return nil
		})
		if err != nil {
			return err
		}
	}
	if len(statements) > 0 {
		slices.Sort(statements)
		return setupError(slices.Compact(statements), "a deleted row would not say which fact it was")
	}
	return nil
}

// Setup is the state of the slot and the publication.
type Setup struct {
	// History changes when the source becomes another server, another timeline of one, or other tables.
	History string
	// Published says that there is a publication, Covered that it has all that is needed, and Exact that it has nothing else.
	Published, Covered, Exact bool
	// Slot says that there is one, Lost that it can no longer be read, and Active that it is being read.
	Slot, Lost, Active bool
	Confirmed          LSN
	// RetainedBytes is the WAL that the source keeps for the slot.
	RetainedBytes int64
	// Unbounded says that the source would keep any amount.
	Unbounded bool
}

const describeSetup = `SELECT p.oid IS NOT NULL, coalesce(pubinsert AND pubupdate AND pubdelete AND pubtruncate AND pubviaroot AND tables @> $2, false), tables <@ $2,
		slot_name IS NOT NULL, coalesce(wal_status = 'lost', false), coalesce(active, false), coalesce(confirmed_flush_lsn, '0/0')::text,
		coalesce(pg_current_wal_lsn() - restart_lsn, 0)::bigint, current_setting('max_slot_wal_keep_size') = '-1',
		substr(pg_walfile_name(pg_current_wal_lsn()), 1, 8) || '/' || (SELECT oid FROM pg_database WHERE datname = current_database())
	FROM (SELECT) one LEFT JOIN pg_publication p ON pubname = $1 LEFT JOIN pg_replication_slots ON slot_name = $1,
		LATERAL (SELECT array(SELECT prrelid FROM pg_publication_rel WHERE prpubid = p.oid AND prqual IS NULL AND prattrs IS NULL) tables) published`

// Setup reads the state of the slot and the publication.
func (s *Source) Setup(ctx context.Context, b *Binding) (setup Setup, err error) {
	err = s.conn.QueryRow(ctx, describeSetup, s.name, append([]uint32{}, b.oids()...)).Scan(&setup.Published, &setup.Covered, &setup.Exact,
		&setup.Slot, &setup.Lost, &setup.Active, &setup.Confirmed, &setup.RetainedBytes, &setup.Unbounded, &setup.History)
	setup.History += fmt.Sprint(b.oids())
	return setup, err
}

// Publish creates or mends the publication and the slot. Changes from before that are not followed.
func (s *Source) Publish(ctx context.Context, b *Binding, setup Setup) error {
	// A slot cannot be read from before its publication was made.
	if setup.Slot && (setup.Lost || !setup.Published) {
		if err := s.dropSlot(ctx); err != nil {
			return err
		}
		setup.Slot = false
	}
	if !setup.Covered || !setup.Exact {
		statements := s.publishing(b, setup)
		if err := s.run(ctx, statements); hasCode(err, notAllowed) && !setup.Covered {
			return setupError(statements, "%s may not publish these tables, which takes their owner", s.role)
		} else if err != nil && !hasCode(err, notAllowed) {
			return err
		}
	}
	if setup.Slot {
		return nil
	}
	_, err := s.conn.Exec(ctx, "SELECT pg_create_logical_replication_slot($1, 'pgoutput')", s.name)
	if hasCode(err, noSlotLeft) {
		return setupError(nil, "the source has no replication slot left; drop one, or raise max_replication_slots and restart it")
	}
	return err
}

func (s *Source) publishing(b *Binding, setup Setup) []string {
	options := "publish = 'insert, update, delete, truncate', publish_via_partition_root = true"
	if s.version >= publishesGenerated {
		// Or else the app could not update a table that has one and REPLICA IDENTITY FULL.
		options += ", publish_generated_columns = stored"
	}
	if !setup.Published {
		return []string{fmt.Sprintf("CREATE PUBLICATION %s FOR TABLE %s WITH (%s)", s.name, b.relationList(), options)}
	}
	return []string{
		fmt.Sprintf("ALTER PUBLICATION %s SET TABLE %s", s.name, b.relationList()),
		fmt.Sprintf("ALTER PUBLICATION %s SET (%s)", s.name, options),
	}
}

func (s *Source) run(ctx context.Context, statements []string) error {
	for _, statement := range statements {
		if _, err := s.conn.Exec(ctx, statement); err != nil {
			return err
		}
	}
	return nil
}

// dropSlot waits for a reader that has just gone to let go.
func (s *Source) dropSlot(ctx context.Context) error {
	conn, err := s.connectToReplicate(ctx)
	if err != nil {
		return err
	}
	defer closeSoon(conn)
	return pglogrepl.DropReplicationSlot(ctx, conn, s.name, pglogrepl.DropReplicationSlotOptions{Wait: true})
}

// Remove drops the slot and the publication, if they are there.
func (s *Source) Remove(ctx context.Context) error {
	setup, err := s.Setup(ctx, &Binding{})
	if err == nil && setup.Slot {
		err = s.dropSlot(ctx)
	}
	if err != nil || !setup.Published {
		return err
	}
	statements := []string{"DROP PUBLICATION " + s.name}
	if err = s.run(ctx, statements); hasCode(err, notAllowed) {
		return setupError(statements, "the slot is gone, but %s does not own the publication", s.role)
	}
	return err
}
