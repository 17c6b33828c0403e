package learning

import (
	"context"
	"maps"
	"slices"
	"sync"
	"time"

	"twinfeed/feed"
	"twinfeed/internal/rescue"
	"twinfeed/services/ranking/model"
)

const (
	postsPerRead, usersPerRead = 1000, 200
	// maxBatchesRead is how far back a user's events are read when the model has none of them.
	maxBatchesRead = 1000
	readTimeout    = 30 * time.Second

	// Upkeep rests for restFactor times as long as it worked, so that under load it works in larger, cheaper batches.
	restFactor          = 8
	leastRest, mostRest = 20 * time.Millisecond, time.Second

	topListInterval = 20 * time.Second
	// The model is replaced when it is this full, which leaves room for what arrives during the load.
	reloadAt = 0.9
	// suspensionInterval is how often at most suspensions make the model load again.
	suspensionInterval = 10 * time.Minute
	// A service that only serves waits this long before it loads the events that it missed, and at least
	// missedRestFactor times as long as the last load took. So loading is a fixed share of its time, whatever the traffic.
	missedInterval   = 5 * time.Minute
	missedRestFactor = 100
)

// Run loads the model and keeps it up to date until ctx ends.
func (s *Service) Run(ctx context.Context) {
	var group sync.WaitGroup
	group.Go(func() { rescue.Loop(ctx, s.follow) })
	rescue.Loop(ctx, s.maintain)
	group.Wait()
}

// follow applies the backlog.
func (s *Service) follow(ctx context.Context) {
	for {
		select {
		case <-ctx.Done():
			return
		case <-s.backlog.wake:
		}
		start := time.Now()
		err := s.drain(ctx)
		rest := min(max(leastRest, restFactor*time.Since(start)), mostRest)
		if err != nil {
			s.warn(ctx, "the ranking model is behind", err)
			s.backlog.nudge()
			rest = mostRest
		}
		pause(ctx, rest)
	}
}

// maintain loads a model when there is none or it is nearly full, refreshes its top lists and factors, and picks up trained weights.
func (s *Service) maintain(ctx context.Context) {
	for refreshed := time.Now(); ctx.Err() == nil; pause(ctx, time.Second) {
		var err error
		if s.needsLoad() {
			err = s.loadIf(ctx, s.needsLoad)
		} else if time.Since(refreshed) >= topListInterval {
			refreshed = time.Now()
			g := s.live.Load()
			changed := g.changed.Swap(false)
			if changed {
				g.refreshTopLists(s.clock())
				s.refreshFactors(g)
			}
			err = s.readWeights(ctx)
		}
		if err != nil {
			s.warn(ctx, "the ranking model could not be loaded", err)
		}
	}
}

func (s *Service) warn(ctx context.Context, message string, err error) {
	if ctx.Err() == nil {
		s.log.WarnContext(ctx, message, "error", err)
	}
}

func pause(ctx context.Context, d time.Duration) {
	select {
	case <-ctx.Done():
	case <-time.After(d):
	}
}

func (s *Service) needsLoad() bool {
	g := s.live.Load()
	g.RLock()
	defer g.RUnlock()
	return g.since.IsZero() || float64(g.model.Bytes()) > reloadAt*float64(s.modelBytes) || s.backlog.hasOverflowed() ||
		s.suspensionsChanged.Load() && time.Since(g.loadedAt) > suspensionInterval ||
		s.missedEvents.Load() && time.Since(g.loadedAt) > max(missedInterval, missedRestFactor*g.loadTook)
}

// read holds the read lock while look runs, and lets go of it after a panic too.
func (g *generation) read(look func()) {
	g.RLock()
	defer g.RUnlock()
	look()
}

func (g *generation) refreshTopLists(now feed.Time) {
	var lists model.TopLists
	g.read(func() { lists = g.model.ComputeTopLists(now) })
	g.Lock()
	defer g.Unlock()
	g.model.SetTopLists(lists)
}

// refreshFactors computes them beside the old ones, in the memory of the spare model. While that is in use, they wait.
func (s *Service) refreshFactors(g *generation) {
	if !s.spare.TryAcquire(1) {
		return
	}
	defer s.spare.Release(1)
	var graph *model.Graph
	g.read(func() {
		if g.model.FactorsAreStale() {
			graph = g.model.Graph(s.clock())
		}
	})
	if graph == nil {
		return
	}
	factors := graph.Factorize()
	g.Lock()
	defer g.Unlock()
	g.model.SetFactors(factors)
}

func (s *Service) drain(ctx context.Context) error {
	if s.live.Load().since.IsZero() {
		return nil
	}
	ctx, cancel := context.WithTimeout(ctx, readTimeout)
	defer cancel()
	// Taken first: a model that goes live after this brings its own backlog.
	posts, users := s.backlog.take()
	g := s.live.Load()
	for done := 0; done < len(posts); done += postsPerRead {
		if err := s.readPosts(ctx, g, posts[done:min(len(posts), done+postsPerRead)]); err != nil {
			s.backlog.addPosts(posts[done:])
			return err
		}
	}
	for ids := range slices.Chunk(slices.Sorted(maps.Keys(users)), usersPerRead) {
		marks := make(map[string]int64, len(ids))
		for _, id := range ids {
			marks[id] = users[id]
		}
		if err := s.catchUp(ctx, g, marks, false); err != nil {
			return err
		}
	}
	return nil
}

func (s *Service) readPosts(ctx context.Context, g *generation, ids []string) error {
	if len(ids) == 0 {
		return nil
	}
	var drafts []model.Draft
	var responses []feed.Event
	err := s.store.PostsByID(ctx, ids, func(p *feed.Post) {
		drafts = append(drafts, model.NewDraft(p))
		for _, response := range p.Responses() {
			responses = append(responses, feed.Event{UserID: p.AuthorID, PostID: response.PostID, Type: response.Type, At: p.PublishedAt})
		}
	})
	if err != nil {
		return err
	}
	var unread []string
	g.change(func(m *model.Model) {
		m.Put(drafts...)
		for i := range responses {
			m.Observe(&responses[i], 0)
		}
		unread = m.TakeUnread()
	})
	if len(unread) > 0 {
		s.backlog.addPosts(unread)
	}
	return nil
}

type revisedEvent struct {
	feed.Event
	revision int64
}

// catchUp adds the users' new events to a model, with the posts that they name, and clears their marks.
// Revisions make each event count once, however many catch-ups of one user overlap.
func (s *Service) catchUp(ctx context.Context, g *generation, marks map[string]int64, forViewer bool) error {
	ids := slices.Sorted(maps.Keys(marks))
	standings, err := s.store.Standings(ctx, ids)
	if err != nil {
		return err
	}
	after, through := make([]int64, len(ids)), make([]int64, len(ids))
	g.read(func() {
		for i, id := range ids {
			held := g.model.Revision(id)
			after[i], through[i] = max(held, standings[i].Revision-maxBatchesRead), standings[i].Revision
			if standings[i].Suspended {
				after[i], through[i] = held, held
			}
		}
	})
	var events []revisedEvent
	if !slices.Equal(after, through) {
		err = s.store.EventsOf(ctx, ids, after, through, g.actionsAfter, g.since, func(e *feed.Event, revision int64) {
			events = append(events, revisedEvent{*e, revision})
		})
	}
	if err == nil {
		err = s.readPosts(ctx, g, g.missingPosts(events, forViewer))
	}
	if err != nil {
		return err
	}
	g.change(func(m *model.Model) {
		var user string
		var held int64
		for i := range events {
			e := &events[i]
			if e.UserID != user {
				user = e.UserID
				held = m.Revision(user)
			}
			if e.revision > held {
				m.Observe(&e.Event, e.revision)
			}
		}
		for i, id := range ids {
			m.Advance(id, through[i])
			if standings[i].Deleted {
				m.Forget(id)
			}
		}
		// Drop the list of unread posts: missingPosts chose those worth reading, and one that does not exist yet comes in
		// when it is written.
		m.TakeUnread()
	})
	for i, id := range ids {
		if standings[i].Deleted || standings[i].Suspended {
			g.longTerms.Delete(id)
		}
	}
	s.backlog.clearUsers(marks)
	return nil
}

// missingPosts lists the posts that actions name and the model does not hold. An impression brings none in, nor
// does a single view, unless a pool is being built from it: browsing an archive would fill the model with posts that nobody wants.
func (g *generation) missingPosts(events []revisedEvent, forViewer bool) (ids []string) {
	g.RLock()
	defer g.RUnlock()
	for i := range events {
		e := &events[i]
		if e.Type == feed.Impression || g.model.Holds(e.PostID) {
			continue
		}
		if forViewer || !e.Type.Viewing() || g.model.HasHeardOf(e.PostID) {
			ids = append(ids, e.PostID)
		}
	}
	slices.Sort(ids)
	return slices.Compact(ids)
}
