package browser_test

import (
	"testing"

	"github.com/chromedp/chromedp/kb"
)

func (s *site) signIn(page *tab, scope string) {
	token, err := sign("alice", scope)
	must(s.t, err)
	page.enter(".sign-in input", token)
	page.press(kb.Enter)
}

func (s *site) console(screen string) *tab {
	page := open(s.t, s.url+"/console#/"+screen)
	s.signIn(page, "twinfeed:admin")
	return page
}

func TestConsoleTakesOnlyAnAdminTokenAndShowsHealth(t *testing.T) {
	s := newSite(t)
	page := open(t, s.url+"/console")
	s.signIn(page, "twinfeed:backend")
	page.until(`text('.sign-in .form-error')`)

	mend := s.fail("/api/admin/stats")
	s.signIn(page, "twinfeed:admin")
	page.reads(".failure", "Postgres is unavailable")
	mend()
	page.click(".failure button")
	page.until(`shown('.health') && $$('.chart').length === 6`)

	page.run(`sessionStorage.setItem('admin-token', 'no.longer.valid'); location.reload()`)
	s.signIn(page, "twinfeed:admin")
	page.until(`shown('.health')`)
}

func TestConsoleExplainsAndRebuildsAViewersFeed(t *testing.T) {
	s := newSite(t)
	s.backlog("ann", 3)
	s.write(post("walled", "cy", "Not for Bo"), object{"type": "block", "userId": "cy", "targetId": "bo"})
	s.call("POST", "/api/admin/jobs/run", nil)
	page := s.console("viewers")
	page.enter(`[name="id"]`, "bo")
	page.press(kb.Enter)
	page.until(`$$('.why').length === 3`)
	page.click("button", "Rebuild")
	page.reads(".toast", "Built")
	page.click(".why")
	page.reads("dialog", "At position 1")
	page.reads("dialog th", "Weight")
	page.press(kb.Escape)
	page.enter(`[name="postId"]`, "walled")
	page.press(kb.Enter)
	page.reads("dialog", "BLOCKED")
}

func TestConsolePreviewsSavesAndRollsBackTheConfig(t *testing.T) {
	s := newSite(t)
	s.backlog("ann", 2)
	page := s.console("config")
	edit := func() {
		page.enter(`[type="search"]`, "hot.like")
		page.enter(`[name="hot.like"]`, "7")
		page.reads(".config .changes", "hot.like 3 → 7")
	}
	edit()
	page.enter(`[name="viewer"]`, "bo")
	page.click("button", "Preview")
	page.until(`$$('dialog tbody tr').length === 4`)
	page.press(kb.Escape)

	s.call("PATCH", "/api/admin/config", object{"hot": object{"view": 0.5}})
	page.click("button", "Save")
	page.reads(".toast", "Your edits are kept")
	s.expect("/api/admin/config", `"view":0.5,"like":3,`)
	page.reads("td", "hot.view 0.1 → 0.5")

	page.click(".nav-link", "Reports")
	page.reads("main", "No report is waiting")
	page.click(".nav-link", "Config")
	page.reads(".config .changes", "hot.like 3 → 7")
	page.click("button", "Save")
	page.reads("td", "alice")
	s.expect("/api/admin/config", `"view":0.5,"like":7,`)

	page.click("tr:last-child button", "Roll back")
	page.reads("dialog", "hot.like 7 → 3")
	page.click("dialog button", "Roll back")
	page.reads("td", "Rollback to version 0")
	s.expect("/api/admin/config", `"view":0.1,"like":3,`)
}

func TestConsoleRunsExperimentsSlotsAndReports(t *testing.T) {
	s := newSite(t)
	s.write(post("odd/1", "ann", markup))
	s.call("POST", "/api/events", object{"events": []object{{"type": "report", "postId": "odd/1", "userId": "bo"}}})
	s.call("POST", "/api/admin/jobs/run", nil)

	page := s.console("experiments")
	page.enter(`[name="name"]`, "pools")
	page.enter(`[name="patch1"]`, `{"forYou": {"poolSize": 300}}`)
	page.press(kb.Enter)
	page.reads("td", "Too few users")
	s.expect("/api/admin/config/experiments/pools", `"share":0.1,"patch":{"forYou":{"poolSize":300}}`)
	page.click("button", "Stop")
	page.click("dialog button", "Stop")
	page.reads("td", "Stopped")

	page.click(".nav-link", "Featured")
	page.enter(`[name="postId"]`, "odd/1")
	page.press(kb.Enter)
	page.reads("td", "Live")
	s.expect("/api/feed/for-you?viewer=cy", `"reason":"FEATURED"`)
	page.click("button", "Remove")
	page.reads("main", "No post is featured")

	page.click(".nav-link", "Reports")
	page.reads("td", markup)
	page.click("button", "Hide")
	page.reads("td", "Hidden")
	s.expect("/api/posts/odd%2F1", `"hidden":true`)
}
