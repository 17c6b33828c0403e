// Package versions keeps immutable lists: Following snapshots, For You pools and Hot lists. They live in MongoDB, or
// without it in Postgres. They hold ids and scores, never content, and each can be built again.
package versions

import (
	"context"
	"errors"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"golang.org/x/time/rate"

	"twinfeed/control/pg"
	"twinfeed/feed"
	"twinfeed/internal/bounded"
	"twinfeed/internal/hashset"
	"twinfeed/internal/rescue"
	"twinfeed/telemetry"
)

// Timeout bounds a round trip, and leaves a request the time to answer without the list.
const Timeout = 1300 * time.Millisecond

// Version is a stored version.
type Version struct {
	feed.Version
	// Members holds the fingerprints of the candidates.
	Members func() hashset.Set

	// home is nil for a version that is not stored.
	home      *home
	keptUntil atomic.Int64
}

// Wrap makes a version usable without storing it.
func Wrap(v feed.Version) *Version {
	return &Version{Version: v, Members: sync.OnceValue(func() hashset.Set {
		members := make([]uint64, v.Candidates.Len())
		for i := range members {
			members[i] = feed.Fingerprint(v.Candidates.Position(i).ID)
		}
		return hashset.Of(members)
	})}
}

// Options say where versions live.
type Options struct {
	Postgres *pg.DB
	// MongoURL may be empty.
	MongoURL string
	// OthersLackMongo reports whether some instance runs without MongoDB. New versions then go to Postgres, where all find them.
	OthersLackMongo func(context.Context) (bool, error)
	CacheBytes      int64
	Metrics         *telemetry.Metrics
}

// Store reads and writes versions, and caches those that this process used lately.
type Store struct {
	// homes has Postgres, and then MongoDB if there is one.
	homes           []*home
	mongo           *mongoBackend
	othersLackMongo func(context.Context) (bool, error)
	metrics         *telemetry.Metrics
	cached          bounded.Map[*Version]
	allowances      bounded.Map[*rate.Limiter]
	prompt          *rate.Limiter
	behind          chan *insertion
	stop            context.CancelFunc
}

// Open prepares the store. It connects on first use.
func Open(o Options) (s *Store, err error) {
	s = &Store{
		othersLackMongo: o.OthersLackMongo, metrics: o.Metrics,
		prompt: rate.NewLimiter(promptPerSecond, promptBurst), behind: make(chan *insertion, maxBehind),
		allowances: bounded.ByCount[*rate.Limiter](trackedViewers),
		cached:     bounded.ByWeight(o.CacheBytes, func(_ string, v *Version) int { return 400 + len(v.Candidates) + 8*len(v.Earlier) }),
	}
	if o.MongoURL != "" {
		s.mongo, err = openMongo(o.MongoURL, o.Metrics)
		if err != nil {
			return nil, err
		}
	}
	life, stop := context.WithCancel(context.Background())
	s.stop = stop
	s.homes = []*home{newHome(life, feed.Postgres, postgresBackend{o.Postgres}, o.Metrics)}
	if s.mongo != nil {
		s.homes = append(s.homes, newHome(life, feed.Mongo, s.mongo, o.Metrics))
	}
	go rescue.Loop(life, s.writeBehind)
	return s, nil
}

// Close ends the background work, and the connection to MongoDB.
func (s *Store) Close() {
	s.stop()
	if s.mongo != nil {
		s.mongo.close()
	}
}

// Ping checks that MongoDB answers, if there is one.
func (s *Store) Ping(ctx context.Context) error {
	if s.mongo == nil {
		return nil
	}
	return s.mongo.ping(ctx)
}

// CacheBytes is the memory that cached versions take.
func (s *Store) CacheBytes() int64 { return s.cached.Weight() }

// homesInOrder starts with the one that takes new versions. The other may still hold some from before a store was
// added or dropped.
func (s *Store) homesInOrder(ctx context.Context) ([]*home, error) {
	if s.mongo == nil {
		return s.homes, nil
	}
	lacking, err := s.othersLackMongo(ctx)
	if lacking || err != nil {
		return s.homes, err
	}
	return []*home{s.homes[1], s.homes[0]}, nil
}

// Get returns a version, or nil if it is gone.
func (s *Store) Get(ctx context.Context, viewer, id string) (*Version, error) {
	key := keyOf(viewer, id)
	if v, ok := s.cached.Get(key); ok {
		s.metrics.Cache("versions", 1, 0)
		return v, nil
	}
	s.metrics.Cache("versions", 0, 1)
	homes, err := s.homesInOrder(ctx)
	if err != nil {
		return nil, err
	}
	for _, h := range homes {
		v, err := h.get(ctx, key)
		if err != nil {
			return nil, err
		}
		if v != nil {
			s.cached.Set(key, v)
			return v, nil
		}
	}
	return nil, nil
}

// Put stores a version, to be kept for a time at least, and for as long as it is active. If its id is taken it returns
// the version that has it, so that all who derive a list under one id go on with the same one.
//
// If Postgres should hold it and does not take it, the error is a pg.ErrNotStored and comes with a version that only
// this process has. Pages may be served from that, but no pointer may name it.
func (s *Store) Put(ctx context.Context, v feed.Version, keep feed.Time) (*Version, error) {
	if err := s.admit(&v, keep); err != nil {
		return nil, err
	}
	h, existed, err := s.add(ctx, &v, keep)
	if errors.Is(err, pg.ErrNotStored) {
		return s.holdInMemory(v), err
	}
	if err != nil {
		return nil, err
	}
	if existed {
		if stored, err := s.Get(ctx, v.Viewer, v.ID); stored != nil || err != nil {
			return stored, err
		}
	}
	return s.remember(v, h), nil
}

// holdInMemory gives the version an id of its own. Another process may derive a different list under the first id,
// and a cursor that went from one to the other would repeat and skip posts.
func (s *Store) holdInMemory(v feed.Version) *Version {
	v.ID = feed.NewID(v.ID)
	v.Degraded = slices.Concat(v.Degraded, []string{string(feed.Postgres)})
	return s.remember(v, nil)
}

func (s *Store) remember(v feed.Version, h *home) *Version {
	version := Wrap(v)
	version.home = h
	s.cached.Set(keyOf(v.Viewer, v.ID), version)
	return version
}

func (s *Store) add(ctx context.Context, v *feed.Version, keep feed.Time) (h *home, existed bool, err error) {
	homes, err := s.homesInOrder(ctx)
	if err != nil {
		return nil, false, err
	}
	existed, err = homes[0].add(ctx, encode(v, keep))
	return homes[0], existed, err
}

// Ensure returns the version with that id, building and storing it if there is none. While Postgres should hold it
// and refuses writes, the version is one that only this process has, under another id.
func (s *Store) Ensure(ctx context.Context, viewer, id string, keep feed.Time, build func() (feed.Version, error)) (*Version, error) {
	if v, err := s.Get(ctx, viewer, id); v != nil || err != nil {
		return v, err
	}
	v, err := build()
	if err != nil {
		return nil, err
	}
	v.Viewer, v.ID = viewer, id
	stored, err := s.Put(ctx, v, keep)
	if errors.Is(err, pg.ErrNotStored) {
		return stored, nil
	}
	return stored, err
}
