package browser_test

import (
	"fmt"
	"net/http"
	"strings"
	"testing"

	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"

	"twinfeed/e2e/harness"
)

// scrollToCard puts a card at the top of the screen, loading pages as it must.
func (p *tab) scrollToCard(id string) {
	p.t.Helper()
	p.until(fmt.Sprintf(`cards().includes(%q) || void scrollTo(0, document.body.scrollHeight)`, id))
	p.run(fmt.Sprintf(`$('[data-id=%q]').scrollIntoView()`, id))
}

func (p *tab) expectOnScreen(id string) {
	p.t.Helper()
	p.until(fmt.Sprintf(`scrollY > 0 && ((box) => box?.bottom > 0 && box.top < innerHeight)($('[data-id=%q]')?.getBoundingClientRect())`, id))
}

func (p *tab) choose(card, words string) {
	p.t.Helper()
	p.click(fmt.Sprintf(`[data-id=%q] .more`, card))
	p.click(".menu button", words)
}

func TestTheReadersPlaceAndUnreadPostsOutlastAGlance(t *testing.T) {
	s := newSite(t)
	s.backlog("ann", 40)
	page := open(t, s.url)
	page.scrollToCard("ann-39")
	page.scrollToCard("ann-19")
	s.nextReport(func(r report) bool { return r.Type == "impression" && r.PostID == "ann-19" })
	page.click(".nav-link", "Hot")
	s.await(followingPath+"/marker?viewer=bo", "ann-19")

	for i := range 12 {
		s.write(post(fmt.Sprintf("new-%02d", i), "ann", "Meanwhile"))
	}
	s.call("POST", "/api/admin/rebuild", object{"viewer": "bo", "scene": "following"})
	page = open(t, s.url)
	s.nextReport(func(r report) bool { return r.Type == "impression" && r.PostID == "new-11" })
	page.do(chromedp.Reload())
	page.click(".chip", "Where I left off")
	page.until(`cards()[0] === 'ann-19'`)
	page.click(".chip", "Catch up")
	page.until(`shown('.the-end') || void scrollTo(0, document.body.scrollHeight)`)
	page.expect(`cards().includes('new-00') && cards().includes('ann-28') && !cards().includes('new-11') && !cards().includes('ann-19')`)
}

func TestActionsAndBackKeepTheReadersPlace(t *testing.T) {
	s := newSite(t)
	s.backlog("ann", 30)
	s.backlog("cy", 30)
	s.write(object{"type": "follow", "userId": "bo", "targetId": "cy"})
	page := open(t, s.url)
	page.scrollToCard("cy-15")

	page.choose("ann-15", "Quote")
	page.enter("textarea", "Worth a read")
	page.click("dialog button", "Post")
	page.reads(".toast", "Posted")
	page.expectOnScreen("ann-15")

	page.choose("cy-15", "Mute")
	page.until(`!cards().includes('cy-15')`)
	page.press("z")
	page.until(`cards().includes('cy-15')`)
	page.expectOnScreen("ann-15")

	page.choose("cy-15", "Unfollow")
	page.until(`!cards().includes('cy-15')`)
	page.expectOnScreen("ann-15")

	page.click(`[data-id="ann-15"] .author`)
	page.reads(".profile", "30 posts")
	page.scrollToCard("ann-25")
	page.click(`[data-id="ann-25"] .when`)
	page.reads("h1", "Post")
	page.click(`[aria-label="Back"]`)
	page.expectOnScreen("ann-25")
	page.click(`[aria-label="Back"]`)
	page.expectOnScreen("ann-15")
}

func TestNoFailureLeavesASpinnerOrSaysNothing(t *testing.T) {
	s := newSite(t)
	s.backlog("ann", 30)
	page := open(t, s.url)
	page.until(`cards().length === 20`)
	mend := s.fail(refreshPath)
	page.click(".refresh")
	page.reads(".toast", "Couldn’t refresh")
	mend()
	page.until(`shown('.the-end') || void scrollTo(0, document.body.scrollHeight)`)

	mend = s.fail(followingPath)
	page.click(".me")
	page.click(".menu button", "Muted")
	page.enter("dialog input", "words")
	page.press(kb.Enter)
	page.reads(".toast", "Couldn’t update the list")
	page.press(kb.Escape)
	mend()

	// Each deadline ends at once, so a retry after one would show as a second request.
	page.run(`const wait = setTimeout; window.setTimeout = (run, ms) => wait(run, ms === 10000 ? 500 : ms)`)
	arrived, release := s.hold(refreshPath)
	defer release()
	page.click(".refresh")
	page.reads(".toast", "can’t reach the server")
	if len(arrived) != 1 {
		t.Errorf("a hanging refresh was tried %d times", len(arrived))
	}
}

// await asks until the answer has the words, for a write that the page sends on its way out.
func (s *site) await(path, words string) {
	s.t.Helper()
	harness.Until(s.t, path+" has "+words, func() bool { return strings.Contains(s.call(http.MethodGet, path, nil), words) })
}
