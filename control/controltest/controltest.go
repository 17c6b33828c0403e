// Package controltest gives tests a Postgres store of their own.
package controltest

import (
	"testing"

	"twinfeed/control"
	"twinfeed/devstores/storetest"
	"twinfeed/feed"
)

// Open returns a store on a new, migrated database, which lasts until the test ends.
func Open(t testing.TB, clock feed.Clock) *control.Store {
	t.Helper()
	store, err := control.Open(storetest.Fresh(t).Postgres, clock)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(store.Close)
	if _, err := store.Migrate(t.Context()); err != nil {
		t.Fatal(err)
	}
	return store
}
