package insight

import (
	"context"
	"time"

	"twinfeed/feed"
)

// slowSync is the lag past which health names a problem. The alert rule has the same.
const slowSync = time.Minute

// Sync is the state of twinfeed sync.
type Sync struct {
	// Loading is true until a whole load is done.
	Loading bool `json:"loading"`
	// LagSeconds is the age of the last state of the source that twinfeed has whole. It grows while sync is stopped.
	LagSeconds float64 `json:"lagSeconds"`
	// RetainedBytes is the WAL that the source kept for sync at that time.
	RetainedBytes int64 `json:"retainedBytes"`
	RefusedRows   int64 `json:"refusedRows"`
	// Problem is why it last failed, until it advances again.
	Problem string `json:"problem"`
}

// readSync gives nil for a deployment that does not sync.
func (s *Service) readSync(ctx context.Context) (*Sync, error) {
	if s.options.SyncState == nil {
		return nil, nil
	}
	state, err := s.options.SyncState(ctx)
	if state == nil || err != nil {
		return nil, err
	}
	return &Sync{
		Loading: state.Loaded == "", LagSeconds: max(0, s.options.Clock()-feed.Time(state.AsOfMs)).Duration().Seconds(),
		RetainedBytes: state.RetainedBytes, RefusedRows: state.Refused, Problem: state.Problem,
	}, nil
}

func (s *Service) measureSync(ctx context.Context) error {
	sync, err := s.readSync(ctx)
	if err != nil {
		return err
	}
	if sync == nil {
		sync = &Sync{}
	}
	s.metrics.Sync(sync.LagSeconds, sync.RetainedBytes, sync.RefusedRows)
	return nil
}

func (h *Health) judgeSync() {
	if h.Sync != nil && h.Sync.LagSeconds > slowSync.Seconds() {
		lag := time.Duration(h.Sync.LagSeconds) * time.Second
		h.problem("Sync is %s behind its source, which keeps its WAL meanwhile.", lag)
	}
}
