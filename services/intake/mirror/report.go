package mirror

import (
	"log/slog"
	"strings"
	"sync/atomic"
	"time"

	"golang.org/x/time/rate"

	"twinfeed/feed"
)

// describe spells a fact's keys.
func describe(key feed.Key) string { return strings.Join(key.IDs[:len(key.Kind.Keys)], " ") }

// refusals counts the rows that twinfeed refuses.
type refusals struct {
	// unsaved have yet to be added to the stored count.
	unsaved, total atomic.Int64
	logging        rate.Sometimes
}

// refuse counts every row, and logs the first hundred and then one a second.
func (s *session) refuse(kind *feed.Kind, name string, cause error) {
	s.refused.unsaved.Add(1)
	total := s.refused.total.Add(1)
	s.refused.logging.Do(func() {
		s.Log.Warn("refused a row", "kind", kind.Plural, "key", name, "cause", cause, "refused", total)
	})
}

// progress logs a count every few seconds, and at its end.
type progress struct {
	log             *slog.Logger
	message         string
	rows            int
	start, loggedAt time.Time
}

func newProgress(log *slog.Logger, message string, attributes ...any) *progress {
	return &progress{log: log.With(attributes...), message: message, start: time.Now(), loggedAt: time.Now()}
}

func (p *progress) add(rows int) {
	const interval = 3 * time.Second
	if p.rows += rows; time.Since(p.loggedAt) > interval {
		p.end()
	}
}

func (p *progress) end() {
	p.loggedAt = time.Now()
	p.log.Info(p.message, "rows", p.rows, "took", time.Since(p.start).Round(time.Millisecond))
}
