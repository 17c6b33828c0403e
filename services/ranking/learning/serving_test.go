package learning

import (
	"fmt"
	"testing"

	"twinfeed/feed"
)

func TestAServiceThatOnlyServesReadsJustItsViewersEvents(t *testing.T) {
	d := newDeployment(t)
	d.ServeOnly()
	d.pets()
	d.must(d.Reload(t.Context()))
	for i := range 8 {
		d.act("bo", feed.Like, fmt.Sprint("cats7", i))
		d.act("cy", feed.Like, fmt.Sprint("dogs7", i))
	}
	knows := func(user string) bool { return d.live.Load().model.Revision(user) > 0 }
	d.must(d.drain(t.Context()))
	if cats := count(d.rank(d.Service, "bo", ""), "cats"); cats < 10 || knows("cy") {
		t.Errorf("bo's pool has %d cats of 20; cy's events were read: %v", cats, knows("cy"))
	}

	outwait := func() { d.live.Load().loadedAt = d.live.Load().loadedAt.Add(-feed.Day.Duration()) }
	if d.needsLoad() {
		t.Error("a fresh model is loaded again")
	}
	outwait()
	d.must(d.loadIf(t.Context(), d.needsLoad))
	outwait()
	if !knows("cy") || d.needsLoad() {
		t.Errorf("a day later cy is known: %v; with no new events a load is due: %v", knows("cy"), d.needsLoad())
	}
}
