package source

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"time"

	"github.com/jackc/pglogrepl"
	"github.com/jackc/pgx/v5/pgconn"
	"github.com/jackc/pgx/v5/pgproto3"
)

const (
	// gatherTime lets changes that come close together share a round.
	gatherTime = 20 * time.Millisecond
	// statusInterval and silenceLimit lie on either side of wal_sender_timeout.
	statusInterval = 5 * time.Second
	silenceLimit   = 90 * time.Second
)

// LSN is a position in the source's WAL.
type LSN = pglogrepl.LSN

// Stream tells which rows changed, in the order of their commits. It is not for concurrent use.
type Stream struct {
	conn    *pgconn.PgConn
	decoder decoder
	// Position lies after every commit that has been received.
	Position  LSN
	confirmed LSN
	heardAt   time.Time
}

func (s *Source) connectToReplicate(ctx context.Context) (*pgconn.PgConn, error) {
	config := s.conn.Config().Config.Copy()
	config.RuntimeParams["replication"] = "database"
	conn, err := pgconn.ConnectConfig(ctx, config)
	if hasCode(err, notAllowed) {
		return nil, setupError([]string{"ALTER ROLE " + s.role + " REPLICATION"}, "%s may not replicate", s.role)
	}
	if err != nil {
		return nil, connectError(err)
	}
	return conn, nil
}

// Follow starts reading the slot from where it was confirmed, and passes each change to visit.
// A load has covered all commits before loaded, so what was wrong with those no longer matters.
func (s *Source) Follow(ctx context.Context, b *Binding, confirmed, loaded LSN, visit func(Change) error) (*Stream, error) {
	conn, err := s.connectToReplicate(ctx)
	if err != nil {
		return nil, err
	}
	options := pglogrepl.StartReplicationOptions{PluginArgs: []string{"proto_version '1'", "publication_names '" + s.name + "'"}}
	if err := pglogrepl.StartReplication(ctx, conn, s.name, confirmed, options); err != nil {
		closeSoon(conn)
		return nil, err
	}
	return &Stream{
		conn: conn, Position: confirmed, confirmed: confirmed, heardAt: time.Now(),
		decoder: decoder{triggers: b.triggers, loaded: loaded, visit: visit, layouts: map[uint32][]layout{}},
	}, nil
}

// Close ends the stream.
func (s *Stream) Close() { closeSoon(s.conn) }

// Await receives until a moment after the first change, or for this long if there is none.
func (s *Stream) Await(ctx context.Context, patience time.Duration) error {
	before := s.decoder.changes
	if err := s.receive(ctx, patience, func() bool { return s.decoder.changes > before }); err != nil || s.decoder.changes == before {
		return err
	}
	return s.receive(ctx, gatherTime, func() bool { return false })
}

// CatchUp receives every commit that the snapshot sees.
func (s *Stream) CatchUp(ctx context.Context, snapshot *Snapshot) error {
	target, start, onlyFlushed := snapshot.End, time.Now(), false
	reached := func() bool { return s.Position >= target }
	for pause := time.Millisecond; !reached(); pause = min(2*pause, 100*time.Millisecond) {
		// WAL that holds no commit may stay unflushed for long, and there is no need to wait for that.
		if !onlyFlushed && time.Since(start) > snapshot.flushDelay {
			var flushed LSN
			if err := snapshot.conn.QueryRow(ctx, "SELECT pg_current_wal_flush_lsn()::text").Scan(&flushed); err != nil {
				return err
			}
			target, onlyFlushed = min(target, flushed), true
		}
		if err := s.sendStatus(ctx, true); err != nil {
			return err
		}
		if err := s.receive(ctx, pause, reached); err != nil {
			return err
		}
	}
	return nil
}

// Confirm lets the source forget the commits before a position.
func (s *Stream) Confirm(ctx context.Context, position LSN) error {
	s.confirmed = max(s.confirmed, position)
	return s.sendStatus(ctx, true)
}

// KeepAlive keeps the source from hanging up while work runs, which must not use the stream.
func (s *Stream) KeepAlive(ctx context.Context, work func() error) error {
	done := make(chan struct{})
	var sending sync.WaitGroup
	sending.Go(func() {
		for {
			select {
			case <-done:
				return
			case <-time.After(statusInterval):
				_ = s.sendStatus(ctx, false) // The next use of the stream meets the error again.
			}
		}
	})
	err := work()
	close(done)
	sending.Wait()
	s.heardAt = time.Now()
	return err
}

func (s *Stream) sendStatus(ctx context.Context, wantReply bool) error {
	return pglogrepl.SendStandbyStatusUpdate(ctx, s.conn, pglogrepl.StandbyStatusUpdate{
		WALWritePosition: s.Position, WALFlushPosition: s.confirmed, WALApplyPosition: s.confirmed, ReplyRequested: wantReply,
	})
}

// receive handles messages for this long, or until done.
func (s *Stream) receive(ctx context.Context, patience time.Duration, done func() bool) error {
	waiting, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	for !done() {
		message, err := s.conn.ReceiveMessage(waiting)
		switch {
		case err == nil:
			s.heardAt = time.Now()
		case waiting.Err() == nil || s.conn.IsClosed():
			return err
		case time.Since(s.heardAt) > silenceLimit:
			return errors.New("the source has stopped answering")
		default:
			return ctx.Err()
		}
		if err := s.handle(ctx, message); err != nil {
			return err
		}
	}
	return nil
}

func (s *Stream) handle(ctx context.Context, message pgproto3.BackendMessage) error {
	switch message := message.(type) {
	case *pgproto3.ErrorResponse:
		return pgconn.ErrorResponseToPgError(message)
	case *pgproto3.CopyDone, *pgproto3.CommandComplete:
		return errors.New("the source has ended the stream")
	case *pgproto3.CopyData:
		if message.Data[0] == pglogrepl.XLogDataByteID {
			return s.handleData(message.Data[1:])
		}
		keepalive, err := pglogrepl.ParsePrimaryKeepaliveMessage(message.Data[1:])
		// This is what moves the slot on while the mapped tables are idle.
		s.Position = max(s.Position, keepalive.ServerWALEnd)
		if err != nil || !keepalive.ReplyRequested {
			return err
		}
		return s.sendStatus(ctx, false)
	}
	return nil
}

func (s *Stream) handleData(data []byte) error {
	logged, err := pglogrepl.ParseXLogData(data)
	if err != nil {
		return err
	}
	message, err := pglogrepl.Parse(logged.WALData)
	if err != nil {
		return fmt.Errorf("the source's stream: %w", err)
	}
	if commit, ok := message.(*pglogrepl.CommitMessage); ok {
		s.Position = max(s.Position, commit.TransactionEndLSN)
	}
	return s.decoder.decode(message)
}
