// Package control is Postgres: the facts, events, active pointers, jobs and the change log, in a package for each subject.
package control

import (
	"context"

	"twinfeed/control/changelog"
	"twinfeed/control/config"
	"twinfeed/control/counts"
	"twinfeed/control/deployment"
	"twinfeed/control/events"
	"twinfeed/control/facts"
	"twinfeed/control/history"
	"twinfeed/control/inbox"
	"twinfeed/control/jobs"
	"twinfeed/control/lists"
	"twinfeed/control/pg"
	"twinfeed/control/pointers"
	"twinfeed/control/stats"
	"twinfeed/control/syncs"
	"twinfeed/feed"
)

// Store has every subject on one connection. A service takes only the part of one that it needs.
type Store struct {
	DB         *pg.DB
	Facts      *facts.Store
	Events     *events.Store
	Counts     *counts.Store
	Lists      *lists.Store
	Inbox      *inbox.Store
	Pointers   *pointers.Store
	Jobs       *jobs.Store
	ChangeLog  *changelog.Store
	Config     *config.Store
	History    *history.Store
	Stats      *stats.Store
	Deployment *deployment.Store
	Sync       *syncs.Store
}

// Open prepares the connections. They are made on first use, and again after a failure.
func Open(url string, clock feed.Clock) (*Store, error) {
	db, err := pg.Open(url, clock)
	if err != nil {
		return nil, err
	}
	return &Store{
		DB: db, Facts: facts.New(db), Events: events.New(db), Counts: counts.New(db), Pointers: pointers.New(db), Jobs: jobs.New(db),
		ChangeLog: changelog.New(db), Config: config.New(db), History: history.New(db), Stats: stats.New(db), Deployment: deployment.New(db),
		Lists: lists.New(db), Inbox: inbox.New(db), Sync: syncs.New(db),
	}, nil
}

// Close ends all connections.
func (s *Store) Close() { s.DB.Close() }

// Erase removes a deleted user from every subject, but for the tombstones of the user and their posts.
func (s *Store) Erase(ctx context.Context, user string) error {
	for _, erase := range []func(context.Context, string) error{s.Facts.Erase, s.Events.Erase, s.Counts.Erase, s.Inbox.Erase, s.Jobs.Erase, s.Pointers.Erase} {
		if err := erase(ctx, user); err != nil {
			return err
		}
	}
	return nil
}
