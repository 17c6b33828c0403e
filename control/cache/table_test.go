package cache

import (
	"context"
	"sync"
	"testing"

	"twinfeed/telemetry"
)

func TestAFillThatRacedWithAnEvictionIsNeitherKeptNorJoined(t *testing.T) {
	for name, outdate := range map[string]func(*Table[string]){
		"evicted": func(table *Table[string]) { table.evict("k") },
		"cleared": (*Table[string]).clear,
	} {
		t.Run(name, func(t *testing.T) {
			loading, loaded := make(chan struct{}, 2), make(chan string, 2)
			c := &Cache{life: t.Context(), bytes: 1 << 20, metrics: telemetry.New()}
			table := newTable(c, "users", 1, func(string) int { return 0 }, func(context.Context, []string) ([]string, error) {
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
