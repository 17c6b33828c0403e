package control_test

import (
	"testing"

	"twinfeed/feed"
)

// A kind whose migration is missing or incomplete fails here, and not at the first write or erasure.
func TestEachKindHasItsTableWithAnIndexOnEachKeyThatIsSearched(t *testing.T) {
	d := newDatabase(t)
	for _, kind := range feed.Kinds {
		write := feed.Write{Key: feed.NewKey(kind, []string{"a", "b"}[:len(kind.Keys)]...), Delete: true, Version: new(int64(1))}
		if refusals, err := d.store.Facts.Write(t.Context(), []feed.Write{write}); err != nil || refusals[0] != nil {
			t.Errorf("a write of a %s: %v %v", kind, refusals, err)
		}
		for _, key := range kind.Keys {
			var indexed bool
			d.must(d.operator.QueryRow(t.Context(), `SELECT EXISTS (
				SELECT FROM pg_index JOIN pg_attribute ON attrelid = indrelid AND attnum = indkey[0]
				WHERE indrelid = $1::text::regclass AND attname = $2 AND indpred IS NULL)`, "twinfeed."+kind.Table(), key.Column()).Scan(&indexed))
			if !indexed && key.Names != feed.NoReferent {
				t.Errorf("no index of %s starts with %s, by which erasure searches", kind.Table(), key.Column())
			}
		}
	}
	if _, _, err := d.store.Facts.Relations(t.Context(), []string{"a"}); err != nil {
		t.Errorf("relations: %v", err)
	}
}
