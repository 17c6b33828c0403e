package versions

import (
	"fmt"
	"time"

	"golang.org/x/time/rate"

	"twinfeed/feed"
)

const (
	// burstBytes is what one viewer's lists of one scene may take at once. Within the time that those are kept,
	// refills times as much may follow.
	burstBytes, refills = 16 << 20, 3
	// trackedViewers bounds the allowances in memory. The map keeps those that are used most.
	trackedViewers = 20_000
)

// admit refuses a list once its viewer has made this process store too much, whatever made each list differ.
func (s *Store) admit(v *feed.Version, keep feed.Time) error {
	if v.Viewer == "" {
		return nil
	}
	key := keyOf(v.Viewer, string(v.Scene))
	allowance, known := s.allowances.Get(key)
	if !known {
		perSecond := refills * burstBytes / keep.Duration().Seconds()
		allowance = s.allowances.SetIfAbsent(key, rate.NewLimiter(rate.Limit(perSecond), burstBytes))
	}
	if !allowance.AllowN(time.Now(), len(v.Candidates)+8*len(v.Earlier)) {
		return fmt.Errorf("%w: this viewer has had too many new lists of %s ranked", feed.ErrRateLimited, v.Scene)
	}
	return nil
}
