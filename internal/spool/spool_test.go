package spool

import "testing"

func TestItemsComeBackInOrderFromMemoryAndFile(t *testing.T) {
	for _, count := range []int{0, 3, 8, 21} {
		var s Spool[int]
		for i := range count {
			if err := s.Add(i, inMemory/4); err != nil {
				t.Fatal(err)
			}
		}
		for range 2 {
			want := 0
			for got, err := range s.All() {
				if got != want || err != nil {
					t.Fatalf("item %d of %d is %d, %v", want, count, got, err)
				}
				want++
			}
			if want != count || len(s.held) > 3 {
				t.Errorf("%d of %d came back, and %d are in memory", want, count, len(s.held))
			}
		}
		s.Close()
	}
}
