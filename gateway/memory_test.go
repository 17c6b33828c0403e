package gateway

import (
	"errors"
	"io"
	"net/http/httptest"
	"strings"
	"testing"

	"twinfeed/feed"
	"twinfeed/gateway/auth"
)

func TestChunkedBodiesStayWithinTheirHoldersShare(t *testing.T) {
	l := newLimits(Settings{}, &Load{})
	upload := func(holder string) (*reservation, error) {
		body := io.MultiReader(strings.NewReader(strings.Repeat(" ", maxBodyBytes)))
		x := &exchange{r: httptest.NewRequest(post, "/", body), caller: &auth.Caller{Role: auth.Viewer}, holder: holder}
		held := l.bodyReservation(x)
		err := x.readBody(&held)
		if cap(x.body) > held.bytes {
			t.Errorf("a body holds %d bytes and reserved %d", cap(x.body), held.bytes)
		}
		return &held, err
	}
	first, firstErr := upload("bo")
	second, secondErr := upload("bo")
	others, othersErr := upload("cy")
	if firstErr != nil || !errors.Is(secondErr, feed.ErrOverloaded) || othersErr != nil {
		t.Errorf("the uploads gave %v, %v and %v; want only the second refused", firstErr, secondErr, othersErr)
	}
	for _, held := range []*reservation{first, second, others} {
		held.release()
	}
	if b := l.viewerBodies; b.used != 0 || len(b.byHolder) != 0 {
		t.Errorf("%d bytes and %d holders remain", b.used, len(b.byHolder))
	}
}
