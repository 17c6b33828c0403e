package browser_test

import (
	"fmt"
	"net/http"
	"strings"
	"testing"

	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"
)

func TestExplainOpensOnAShownAndAHiddenPostInEveryScene(t *testing.T) {
	s := newSite(t)
	s.write(post("shown", "ann", "Open"), post("walled", "cy", "Not for Bo"), object{"type": "block", "userId": "cy", "targetId": "bo"},
		with(post("quote", "ann", "Look"), object{"quoteOf": "walled"}))
	s.call("POST", "/api/events", object{"events": []object{{"type": "like", "postId": "shown", "userId": "cy"}}})
	s.call("POST", "/api/admin/jobs/run", nil)
	s.call("POST", "/api/admin/rebuild", object{"viewer": "bo", "scene": "following"})
	page := s.console("feeds")
	page.enter(`[name="name"]`, "reels")
	page.press(kb.Enter)
	page.reads("td", "/api/feed/reels")

	explain := func(id string, words ...string) {
		t.Helper()
		page.enter(`[name="postId"]`, id)
		page.press(kb.Enter)
		for _, part := range words {
			page.reads("dialog", part)
		}
		page.press(kb.Escape)
		page.until(`!$('dialog')`)
	}
	for _, scene := range []string{"for-you", "hot", "latest", "reels", "following"} {
		page.run(fmt.Sprintf(`location.hash = '#/viewers?id=bo&scene=%s'`, scene))
		page.until(fmt.Sprintf(`$('.chip[aria-current="true"]')?.href.endsWith(%q) && shown('.why')`, scene))
		explain("shown", "At position 1 of")
		explain("walled", "BLOCKED")
		explain("quote", "BLOCKED", "That is said of walled")
	}
	s.write(post("fresh", "ann", "Just in"))
	explain("fresh", "once the viewer refreshes")

	page.click(".nav-link", "Training")
	page.until(`$$('tbody tr').length > 0`)
}

func TestFeaturedAndReportsSayWhatWillHappen(t *testing.T) {
	s := newSite(t)
	long := strings.Repeat("A line.\n", 30) + "The last line."
	s.write(post("a", "ann", "A"), post("b", "ann", "B"), with(post("c", "ann", "C"), object{"audience": "self"}),
		with(post("long", "ann", long), object{"media": []object{{"type": "image", "url": "/demo/pictures/1"}}}),
		with(post("repost", "cy", ""), object{"repostOf": "long"}))
	for i, id := range []string{"a", "b", "c"} {
		s.call("PUT", "/api/admin/featured/"+id, object{"scene": "hot", "position": i + 1})
	}
	report := func(user string) {
		s.call("POST", "/api/events", object{"events": []object{{"type": "report", "postId": "repost", "userId": user}}})
		s.call("POST", "/api/admin/jobs/run", nil)
	}
	report("bo")

	page := s.console("featured")
	page.reads("tr:last-child", "Not shown")
	at := value[[2]float64](page, `const box = $('td button').getBoundingClientRect(); [box.x + 9, box.y + 9]`)
	page.do(chromedp.MouseClickXY(at[0], at[1]))
	page.until(`$$('tbody tr').length === 2`)
	at = value[[2]float64](page, `const box = $('td button').getBoundingClientRect(); [box.x + 9, box.y + 9]`)
	page.do(chromedp.MouseClickXY(at[0], at[1], chromedp.ClickCount(2)))
	page.enter(`[name="postId"]`, "b")
	page.press(kb.Enter)
	page.reads("dialog", "ends its slot at position 2 of Hot")
	s.expect("/api/admin/featured/b", `"hot"`)
	page.press(kb.Escape)

	page.click(".nav-link", "Reports")
	page.reads("blockquote", "The last line.")
	page.click("button", "Show picture")
	page.until(`$('td img')?.naturalWidth > 0`)
	page.click("button", "Dismiss")
	page.reads("main", "No report is waiting")
	report("ann")
	s.expect("/api/admin/reports", `"reports":2`)
}

func TestARollbackOutlastsAnExpiredToken(t *testing.T) {
	s := newSite(t)
	s.call("PATCH", "/api/admin/config", object{"hot": object{"like": 7}})
	page := s.console("config")
	page.click("tr:last-child button", "Roll back")
	const path = "/api/admin/config/rollback"
	s.faults.Store(path, http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		s.faults.Delete(path)
		w.WriteHeader(http.StatusUnauthorized)
	}))
	// The request's deadline passes while the operator looks for a token.
	page.run(`const wait = setTimeout; window.deadlines = []; window.setTimeout = (run, ms) => {
		const timer = wait(run, ms); if (ms === 10000) deadlines.push({timer, run}); return timer };
		const clear = clearTimeout; window.clearTimeout = (timer) => { deadlines = deadlines.filter((d) => d.timer !== timer); clear(timer) }`)
	page.click("dialog button", "Roll back")
	page.click(".sign-in input")
	page.run(`deadlines.forEach(({run}) => run())`)
	page.expect(`document.activeElement.matches('.sign-in input')`)
	s.signIn(page, "twinfeed:admin")
	page.reads("td", "Rollback to version 0")
}
