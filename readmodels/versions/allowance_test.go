package versions

import (
	"errors"
	"fmt"
	"testing"

	"twinfeed/feed"
)

func TestAViewerStoresOnlySoMuch(t *testing.T) {
	d := newDeployment(t, feed.Postgres)
	s := d.instance()
	put := func(viewer string, n int) error {
		large := list(viewer, fmt.Sprint("v", n), feed.Following, "p")
		large.Earlier = make([]uint64, burstBytes/8*2/5)
		_, err := s.Put(t.Context(), large, 30*feed.Day)
		return err
	}
	d.must(put("bo", 1))
	d.must(put("bo", 2))
	if err := put("bo", 3); !errors.Is(err, feed.ErrRateLimited) {
		t.Errorf("a third large list gives %v", err)
	}
	d.must(put("cy", 1))
	d.expectStored("bo", []string{"v1", "v2", "v3"}, "v1", "v2")
}
