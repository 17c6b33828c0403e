package e2e

import (
	"net/http"
	"strings"
	"testing"

	. "twinfeed/e2e/harness"
	"twinfeed/feed"
)

func TestAnAnswerEndsBeforeEightMiB(t *testing.T) {
	needFullSpeed(t)
	s, _ := timeline(t, 0)
	s.Unchecked = true
	media := make([]Op, 100)
	for i := range media {
		media[i] = Op{"url": strings.Repeat("u", 8000), "alt": strings.Repeat("a", 8000)}
	}
	ids := Names("big", 7)
	for i, id := range ids {
		s.Write(s.Post(id, "ann", feed.Time(i)*feed.Minute).With("media", media))
	}
	first := s.Page("bo", feed.Following)
	same(t, "the first page", []any{len(first.Items), first.HasMore, len(first.Raw) <= 8<<20}, []any{5, true, true})
	same(t, "the scroll", IDs(s.Rest("bo", feed.Following, first)), ids)
	var cards struct {
		Items     []Item
		Truncated bool
	}
	s.Call(http.MethodGet, "/api/cards?id="+strings.Join(ids, "&id="), Token("bo"), nil).OK().Decode(&cards)
	same(t, "cards", []any{IDs(cards.Items), cards.Truncated}, []any{ids[:5], true})
}

func TestAViewerMayHoldTenThousandMutes(t *testing.T) {
	t.Parallel()
	s := Start(t)
	var mutes []Op
	for _, target := range Names("t", feed.MaxMutedPeople) {
		mutes = append(mutes, Edge("mute", "bo", target))
	}
	s.Write(mutes...)
	s.Call(http.MethodPut, "/api/users/bo/mutes/more", Token("bo"), nil).Refused(http.StatusBadRequest, "INVALID_REQUEST")
	s.Write(mutes[0].With("scenes", []string{"hot"}), mutes[1].Deleted(), Edge("mute", "bo", "more"))
}
