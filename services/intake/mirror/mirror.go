// Package mirror keeps twinfeed equal to an app's own Postgres. It is the command twinfeed sync.
package mirror

import (
	"context"
	"errors"
	"log/slog"
	"strings"
	"time"

	"twinfeed/control"
	"twinfeed/control/pg"
	"twinfeed/control/source"
	"twinfeed/control/source/mapping"
	"twinfeed/feed"
)

const (
	firstPause, longestPause = 100 * time.Millisecond, 5 * time.Second
	lockInterval             = 200 * time.Millisecond
	// attemptsOnce is how many failures in a row end a run that was to end anyway.
	attemptsOnce = 7
)

// errDoneByOther ends the wait for a lock that is no longer needed.
var errDoneByOther = errors.New("the running copy has done it")

// Mirror is one mapping of one source.
type Mirror struct {
	File      *mapping.File
	SourceURL string
	Store     *control.Store
	Clock     feed.Clock
	Log       *slog.Logger
}

// Follow syncs until ctx ends, through any outage. It returns early only for what a person must put right.
func (m *Mirror) Follow(ctx context.Context) error {
	if err := m.keepTrying(ctx, false, nil); ctx.Err() == nil {
		return err
	}
	return nil
}

// Once syncs until twinfeed has all that the source had when it was called.
func (m *Mirror) Once(ctx context.Context) error { return m.keepTrying(ctx, true, nil) }

// Repair loads everything again, or has the running copy do so.
func (m *Mirror) Repair(ctx context.Context) error {
	// A mistake in the file must not set anything going.
	s, err := m.connect(ctx)
	if err != nil {
		return err
	}
	s.close()
	ticket, err := m.Store.Sync.AskRepair(ctx)
	if err != nil {
		return err
	}
	return m.keepTrying(ctx, true, func() (bool, error) {
		state, err := m.Store.Sync.State(ctx)
		return state != nil && state.RepairsDone >= ticket, err
	})
}

// Remove drops the slot and the publication. The facts stay.
func (m *Mirror) Remove(ctx context.Context) error {
	from, err := m.connectToSource(ctx)
	if err != nil {
		return err
	}
	defer from.Close()
	// A copy that was just killed may hold the lock for a moment longer.
	const patience = 3 * time.Second
	start := time.Now()
	err = m.lock(ctx, from, func() (bool, error) {
		if time.Since(start) > patience {
			return false, errors.New("twinfeed sync is running; stop it first")
		}
		return false, nil
	})
	if err != nil {
		return err
	}
	if err := m.Store.Sync.Forget(ctx); err != nil {
		return err
	}
	return from.Remove(ctx)
}

func (m *Mirror) connectToSource(ctx context.Context) (*source.Source, error) {
	deployment, err := m.Store.Deployment.ID(ctx)
	if err != nil {
		return nil, err
	}
	return source.Connect(ctx, m.SourceURL, deployment)
}

// connect checks the mapping against the source.
func (m *Mirror) connect(ctx context.Context) (s *session, err error) {
	s = &session{Mirror: m}
	s.refused.logging.First, s.refused.logging.Interval = 100, time.Second
	if s.source, err = m.connectToSource(ctx); err != nil {
		return nil, err
	}
	if s.binding, err = s.source.Bind(ctx, m.File); err != nil {
		s.close()
		return nil, err
	}
	return s, nil
}

// lock waits until no other copy runs, or until needless says that there is nothing left to do.
func (m *Mirror) lock(ctx context.Context, from *source.Source, needless func() (bool, error)) error {
	for first := true; ; first = false {
		if locked, err := from.TryLock(ctx); locked || err != nil {
			return err
		}
		if first {
			m.Log.Info("waiting, since another copy is running")
		}
		if needless != nil {
			if done, err := needless(); err != nil {
				return err
			} else if done {
				return errDoneByOther
			}
		}
		if err := sleep(ctx, lockInterval); err != nil {
			return err
		}
	}
}

func (m *Mirror) attempt(ctx context.Context, once bool, needless func() (bool, error), advanced func()) error {
	s, err := m.connect(ctx)
	if err != nil {
		return err
	}
	defer s.close()
	if err := s.source.CheckReplication(ctx, s.binding); err != nil {
		return err
	}
	if err := m.lock(ctx, s.source, needless); err != nil {
		return err
	}
	if err := s.start(ctx); err != nil {
		return err
	}
	m.Log.Info("following changes")
	err = s.run(ctx, once, advanced)
	if errors.Is(err, source.ErrReshaped) {
		return errors.Join(err, m.Store.Sync.BeginLoad(ctx))
	}
	return err
}

func (m *Mirror) keepTrying(ctx context.Context, once bool, needless func() (bool, error)) error {
	failures := 0
	for {
		err := m.attempt(ctx, once, needless, func() { failures = 0 })
		switch {
		case err == nil || errors.Is(err, errDoneByOther):
			return nil
		case ctx.Err() != nil:
			return ctx.Err()
		case errors.Is(err, errRepairAsked):
			continue
		}
		m.noteProblem(ctx, err)
		if failures++; needsPerson(err) || once && failures == attemptsOnce {
			return err
		}
		m.Log.Warn("the sync was interrupted, and will resume", "error", err)
		if err := sleep(ctx, min(longestPause, firstPause<<min(failures-1, 10))); err != nil {
			return err
		}
	}
}

func needsPerson(err error) bool {
	_, mistake := errors.AsType[*mapping.Mistake](err)
	_, setup := errors.AsType[*source.SetupError](err)
	return mistake || setup
}

// noteProblem shows the cause in the console, until some copy advances.
func (m *Mirror) noteProblem(ctx context.Context, problem error) {
	ctx, cancel := context.WithTimeout(ctx, pg.Timeout)
	defer cancel()
	_ = m.Store.Sync.NoteProblem(ctx, strings.ToValidUTF8(problem.Error(), "?")) // It is in the log too, and may be that Postgres is down.
}

func sleep(ctx context.Context, pause time.Duration) error {
	select {
	case <-time.After(pause):
		return nil
	case <-ctx.Done():
		return ctx.Err()
	}
}
