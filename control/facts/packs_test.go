package facts_test

import (
	"fmt"
	"reflect"
	"slices"
	"testing"

	"pgregory.net/rapid"

	"twinfeed/control/controltest"
	"twinfeed/control/facts"
	"twinfeed/devstores/storetest"
	"twinfeed/feed"
)

func TestMain(m *testing.M) { storetest.RunWithoutLeaks(m) }

func TestAPackGivesBackItsRows(t *testing.T) {
	commit := rapid.SampledFrom([]feed.Commit{{}, {Stamp: 5}, {Stamp: 1 << 52, XID: 1<<32 - 1}})
	row := rapid.Custom(func(t *rapid.T) facts.Relation {
		return facts.Relation{
			Kind: rapid.SampledFrom(feed.Kinds).Draw(t, "kind"), Target: rapid.String().Draw(t, "target"), Deleted: rapid.Bool().Draw(t, "deleted"),
			Created: commit.Draw(t, "created"), Ended: commit.Draw(t, "ended"), Fields: rapid.SampledFrom([][]byte{nil, []byte(`{"a":1}`)}).Draw(t, "fields"),
		}
	})
	rapid.Check(t, func(t *rapid.T) {
		rows := rapid.SliceOfN(row, 1, 20).Draw(t, "rows")
		if got, err := facts.DecodePack(facts.EncodePack(rows)); err != nil || !reflect.DeepEqual(got, rows) {
			t.Fatalf("got %v, %v", got, err)
		}
	})
}

func TestAPackThatWasReadBeforeAWriteIsNeverStored(t *testing.T) {
	must := func(err error) {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
	}
	store := controltest.Open(t, feed.Now)
	s, db := store.Facts, store.DB
	var follows []feed.Write
	for i := range facts.MinPackedRows {
		follows = append(follows, feed.Write{Key: feed.NewKey(feed.KindFollow, "bo", fmt.Sprint("a", i))})
	}
	_, err := s.Write(t.Context(), follows)
	must(err)
	read := func() []facts.Relation {
		all, _, err := s.Relations(t.Context(), []string{"bo"})
		must(err)
		must(s.AwaitPacks(t.Context()))
		return all[0]
	}
	stored := func() (revision int64, packed bool) {
		must(db.QueryRow(t.Context(), "SELECT revision, pack IS NOT NULL FROM twinfeed.relation_packs WHERE user_id = 'bo'").Scan(&revision, &packed))
		return revision, packed
	}
	before := read()
	revision, packed := stored()
	if !packed || !reflect.DeepEqual(read(), before) {
		t.Fatalf("packed: %v; read from it: %v", packed, read())
	}

	_, err = s.Write(t.Context(), []feed.Write{{Key: feed.NewKey(feed.KindBlock, "a1", "bo")}})
	must(err)
	s.OfferPack("bo", revision, before)
	must(s.AwaitPacks(t.Context()))
	if !slices.ContainsFunc(read(), func(r facts.Relation) bool { return r.Kind == feed.KindBlock && r.Target == "a1" }) {
		t.Error("a late pack hid the block")
	}
}
