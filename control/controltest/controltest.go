// Package controltest gives tests a Postgres store of their own.
package controltest

import (
	"encoding/json/v2"
	"errors"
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

// Put writes a fact whose fields are a JSON object, as they are stored.
func Put(t testing.TB, store *control.Store, kind *feed.Kind, fields string, keys ...string) {
	t.Helper()
	write := feed.Write{Key: feed.NewKey(kind, keys...)}
	if err := json.Unmarshal([]byte(fields), &write.Fields); err != nil {
		t.Fatal(err)
	}
	refusals, err := store.Facts.Write(t.Context(), []feed.Write{write})
	if err = errors.Join(append(refusals, err)...); err != nil {
		t.Fatalf("%s %v: %v", kind, keys, err)
	}
}
