// Package signals decides which reported events are taken, and stores them.
package signals

import (
	"context"
	"crypto/hmac"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json/jsontext"
	"fmt"

	"twinfeed/control/cache"
	"twinfeed/feed"
	"twinfeed/readmodels/seen"
	"twinfeed/services/intake/ingest"
	"twinfeed/services/operate/tuning"
	"twinfeed/services/serving/visibility"
	"twinfeed/telemetry"
)

// maxViewerBackdating is how far back a viewer's device may date an event.
const maxViewerBackdating = 30 * feed.Day

// Store commits events, and returns for each nil or the reason for refusing it.
type Store interface {
	Record(ctx context.Context, events []feed.Event) ([]error, error)
}

// Service takes events.
type Service struct {
	Store   Store
	Cache   *cache.Cache
	Seen    *seen.Store
	Views   *visibility.Service
	Tuning  *tuning.Service
	Clock   feed.Clock
	Metrics *telemetry.Metrics
	// AddressKey keeps callers' addresses out of the stores: only a keyed hash of one is written.
	AddressKey []byte
}

// Reporter is who sends events. A guest has no viewer; a backend's viewer is the user of events that name none.
type Reporter struct {
	Viewer  string
	Backend bool
	Address string
}

// Report stores the valid events, and returns for each nil or the reason for refusing it.
func (s *Service) Report(ctx context.Context, from Reporter, raw []jsontext.Value) ([]error, error) {
	now := s.Clock()
	events, refusals := make([]feed.Event, len(raw)), make([]error, len(raw))
	for i := range raw {
		if events[i], refusals[i] = ingest.Event(raw[i], now); refusals[i] == nil {
			refusals[i] = s.attribute(from, &events[i], now)
		}
	}
	if err := s.refuseUnknownScenes(ctx, events, refusals); err != nil {
		return nil, err
	}
	if !from.Backend {
		if err := s.screen(ctx, from, events, refusals); err != nil {
			return nil, err
		}
	}
	return ingest.Commit(ctx, events, refusals, s.Store.Record)
}

// refuseUnknownScenes passes the fence only for a name that this process does not know yet.
func (s *Service) refuseUnknownScenes(ctx context.Context, events []feed.Event, refusals []error) error {
	unknown := func(declared tuning.Feeds) (places []int) {
		for i := range events {
			if scene := events[i].Detail.Scene; refusals[i] == nil && scene != "" && !declared.Knows(scene) {
				places = append(places, i)
			}
		}
		return places
	}
	if unknown(nil) == nil {
		return nil
	}
	tuned, err := s.Tuning.For(ctx, "")
	if err != nil || unknown(tuned.Feeds) == nil {
		return err
	}
	if _, err := s.Cache.Fence(ctx); err != nil {
		return err
	}
	tuned, err = s.Tuning.For(ctx, "")
	if err != nil {
		return err
	}
	for _, i := range unknown(tuned.Feeds) {
		refusals[i] = ingest.ErrUnknownScene
	}
	return nil
}

// attribute settles whose event it is.
func (s *Service) attribute(from Reporter, e *feed.Event, now feed.Time) error {
	named := e.UserID
	if named == "" {
		e.UserID = from.Viewer
	}
	switch {
	case from.Backend && e.UserID == "":
		return feed.Invalid("userId", "is required from a backend")
	case from.Backend:
		return nil
	case e.UserID != from.Viewer:
		return fmt.Errorf("%w: only a backend reports another user's events", feed.ErrForbidden)
	case e.Type == feed.Comment || e.Type == feed.Uncomment:
		return fmt.Errorf("%w: only a backend reports comments", feed.ErrForbidden)
	case e.At < now-maxViewerBackdating:
		return feed.Invalid("at", "may lie at most 30 days back")
	case from.Viewer != "":
		return nil
	case !e.Type.Viewing():
		return fmt.Errorf("%w: a guest reports viewing events only", feed.ErrForbidden)
	}
	e.UserID = feed.GuestPrefix + s.pseudonym(from.Address)
	return nil
}

func (s *Service) pseudonym(address string) string {
	mac := hmac.New(sha256.New, s.AddressKey)
	mac.Write([]byte(address))
	return hex.EncodeToString(mac.Sum(nil)[:12])
}
