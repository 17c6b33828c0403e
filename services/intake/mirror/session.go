package mirror

import (
	"context"
	"errors"
	"time"

	"twinfeed/control/changelog"
	"twinfeed/control/source"
	"twinfeed/feed"
	"twinfeed/internal/spool"
)

// saveInterval is how often progress is saved and the slot moved on, whether or not anything changed.
const saveInterval = time.Second

var errRepairAsked = errors.New("a repair was asked for")

// session lasts as long as one connection to the source.
type session struct {
	*Mirror
	source  *source.Source
	binding *source.Binding
	refused refusals

	stream *source.Stream
	// history is the source's when the session began.
	history string
	// pending changes have been received, and are not yet in twinfeed. All commits before applied are.
	pending spool.Spool[source.Change]
	applied source.LSN
}

func (s *session) close() {
	if s.stream != nil {
		s.stream.Close()
	}
	s.pending.Close()
	s.source.Close()
}

func (s *session) receive(change source.Change) error {
	bytes := 96
	for _, value := range change.Values {
		bytes += len(value)
	}
	return s.pending.Add(change, bytes)
}

// start loads everything unless changes alone will do, and opens the stream. The session holds the lock.
func (s *session) start(ctx context.Context) error {
	state, err := s.Store.Sync.State(ctx)
	if err != nil {
		return err
	}
	setup, err := s.source.Setup(ctx, s.binding)
	if err != nil {
		return err
	}
	if setup.Unbounded {
		s.Log.Warn("while sync is stopped, the source keeps all its WAL; to bound that, run there: ALTER SYSTEM SET max_slot_wal_keep_size = '20GB'; SELECT pg_reload_conf();")
	}
	s.history = setup.History
	var reason string
	var repairs int64
	if state != nil {
		repairs = state.RepairsAsked
	}
	switch {
	case state == nil || state.Loaded == "":
		reason = "no whole load has been made"
	case state.RepairsAsked > state.RepairsDone:
		reason = errRepairAsked.Error()
	case !setup.Covered || !setup.Slot || setup.Lost:
		reason = "the slot or the publication is gone, or lacks a table"
	case state.Loaded != s.subject():
		reason = "the mapping has changed, or the source has failed over or been restored"
	case int64(setup.Confirmed) > state.AppliedLsn:
		reason = "twinfeed's database is older than what the slot has sent"
	default:
		return s.follow(ctx, setup.Confirmed, source.LSN(state.LoadedLsn))
	}
	s.Log.Info("loading everything", "because", reason)
	return s.load(ctx, setup, repairs)
}

// subject is what a load is of. With any other, following changes is not enough.
func (s *session) subject() string { return s.File.Sum() + " " + s.history }

func (s *session) follow(ctx context.Context, confirmed, loaded source.LSN) (err error) {
	s.stream, err = s.source.Follow(ctx, s.binding, confirmed, loaded, s.receive)
	return err
}

// load makes the slot before it takes its snapshot, so nothing falls between them. A change that is in both is merely read twice.
func (s *session) load(ctx context.Context, setup source.Setup, repairs int64) error {
	if err := s.Store.Sync.BeginLoad(ctx); err != nil {
		return err
	}
	if err := s.source.Publish(ctx, s.binding, setup); err != nil {
		return err
	}
	setup, err := s.source.Setup(ctx, s.binding)
	if err != nil {
		return err
	}
	var load steps
	defer load.close()
	var loaded source.LSN
	err = s.source.Read(ctx, s.binding, func(snapshot *source.Snapshot) error {
		loaded = snapshot.End
		return s.readAll(ctx, snapshot, &load)
	})
	if err != nil {
		return err
	}
	if err := s.applyLoad(ctx, &load); err != nil {
		return err
	}
	// Transactions ran side by side, so a reply may have missed the post whose author it notifies.
	if err := errors.Join(s.Store.Inbox.Tidy(ctx), s.Store.ChangeLog.Announce(ctx, changelog.SettledKey)); err != nil {
		return err
	}
	if err := s.Store.Sync.EndLoad(ctx, s.subject(), int64(loaded), int64(setup.Confirmed), repairs); err != nil {
		return err
	}
	return s.follow(ctx, setup.Confirmed, loaded)
}

// run makes rounds, until the first is done if once is set.
func (s *session) run(ctx context.Context, once bool, advanced func()) error {
	var savedAt time.Time
	for {
		asOf := s.Clock()
		if err := s.round(ctx); err != nil {
			return err
		}
		if time.Since(savedAt) >= saveInterval {
			if err := s.save(ctx, asOf); err != nil || once {
				return err
			}
			savedAt = time.Now()
			advanced()
		}
		patience := saveInterval
		if s.pending.Len() > 0 {
			// These have committed, and will be visible in a moment.
			patience = 10 * time.Millisecond
		}
		if err := s.stream.Await(ctx, patience); err != nil {
			return err
		}
	}
}

// round brings twinfeed from one state of the source to the present one.
// The stream says only which rows to read. Their values all come from one snapshot, so they belong together.
func (s *session) round(ctx context.Context) error {
	var round steps
	defer round.close()
	err := s.source.Read(ctx, s.binding, func(snapshot *source.Snapshot) error {
		if err := s.stream.CatchUp(ctx, snapshot); err != nil {
			return err
		}
		return s.stream.KeepAlive(ctx, func() error { return s.readChanged(ctx, snapshot, &round) })
	})
	if err != nil {
		return err
	}
	return s.stream.KeepAlive(ctx, func() error { return s.applyRound(ctx, &round) })
}

// save notes the position in twinfeed before the slot gets it, so a slot that is ahead proves that twinfeed was restored.
func (s *session) save(ctx context.Context, asOf feed.Time) error {
	setup, err := s.source.Setup(ctx, s.binding)
	if err != nil {
		return err
	}
	if !setup.Covered || setup.History != s.history {
		return source.ErrReshaped
	}
	if err := s.source.CheckPartitions(ctx, s.binding); err != nil {
		return err
	}
	repairDue, err := s.Store.Sync.Advance(ctx, int64(s.applied), asOf, setup.RetainedBytes, s.refused.unsaved.Swap(0))
	if err != nil {
		return err
	}
	if err := s.stream.Confirm(ctx, s.applied); err != nil || !repairDue {
		return err
	}
	return errRepairAsked
}
