package e2e

import (
	"testing"

	. "twinfeed/e2e/harness"
	"twinfeed/feed"
)

func TestAScrollGoesOnFromItsSnapshotOnAnotherGateway(t *testing.T) {
	t.Parallel()
	s := Start(t)
	s.Write(Edge("follow", "bo", "ann"), Edge("follow", "bo", "cy"))
	want := s.Posts("p", 100, []string{"ann", "cy"})
	page := s.Page("bo", feed.Following, "limit", "40")
	got := IDs(page.Items)
	s.Write(s.Post("newer", "ann", 0), s.Post("late", "cy", 55*feed.Minute+feed.Second))

	// Each new gateway has yet to load the timelines. A snapshot ends within the second page.
	for _, snapshotReads := range []string{"1", ""} {
		other := s.Peer(WithoutWorker)
		page = other.Page("bo", feed.Following, "limit", "40", "cursor", page.NextCursor)
		got = append(got, IDs(page.Items)...)
		same(t, "newCount", page.Refresh.NewCount, 1)
		same(t, "snapshots read", other.Metric(`twinfeed_cache_reads_total{result="miss",table="versions"}`), snapshotReads)
	}
	same(t, "the scroll", got, want)
}
