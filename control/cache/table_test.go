package cache

import (
	"context"
	"strconv"
	"sync"
	"testing"

	"twinfeed/control"
	"twinfeed/control/pg"
	"twinfeed/telemetry"
)

func TestAFillThatRacedWithAnEvictionIsNeitherKeptNorJoined(t *testing.T) {
	for name, outdate := range map[string]func(*Table[string]){
		"evicted": func(table *Table[string]) { table.Evict("k") },
		"cleared": (*Table[string]).clear,
	} {
		t.Run(name, func(t *testing.T) {
			loading, loaded := make(chan struct{}, 2), make(chan string, 2)
			c := &Cache{store: &control.Store{DB: &pg.DB{}}, life: t.Context(), bytes: 1 << 20, metrics: telemetry.New()}
			table := NewTable(c, "users", 1, func(string) int { return 0 }, func(context.Context, []string) ([]string, error) {
				loading <- struct{}{}
				return []string{<-loaded}, nil
			})
			var readers sync.WaitGroup
			expect := func(want string) {
				if got, err := table.Get(t.Context(), "k"); got != want {
					t.Errorf("got %q (%v), want %q", got, err, want)
				}
			}
			readers.Go(func() { expect("old") })
			<-loading
			outdate(table)
			readers.Go(func() { expect("new") })
			loaded <- "old"
			loaded <- "new"
			readers.Wait()
			expect("new")
		})
	}
}

func TestUnusedMemoryIsLentAndTakenBack(t *testing.T) {
	const total, entry = 1 << 20, 1 << 10
	c := &Cache{store: &control.Store{DB: &pg.DB{}}, life: t.Context(), bytes: total, metrics: telemetry.New()}
	half := func() *Table[int] {
		return NewTable(c, "users", 0.5, func(int) int { return entry }, func(_ context.Context, ids []string) ([]int, error) {
			return make([]int, len(ids)), nil
		})
	}
	fill := func(table *Table[int]) int64 {
		for range 2 {
			if err := table.Each(t.Context(), 2*total/entry, strconv.Itoa, func(int, int) {}); err != nil {
				t.Fatal(err)
			}
			c.rebalance()
		}
		return table.entries.Weight()
	}
	first, second := half(), half()
	if alone := fill(first); alone < total*9/10 {
		t.Errorf("a table alone uses %d of %d bytes", alone, total)
	}
	if both := fill(second) + first.entries.Weight(); both > total {
		t.Errorf("two tables use %d of %d bytes", both, total)
	}
}
