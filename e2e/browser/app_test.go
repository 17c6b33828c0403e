package browser_test

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"slices"
	"testing"

	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"
)

const (
	followingPath = "/api/feed/following"
	refreshPath   = followingPath + "/refresh"
	spinning      = `$('.refresh').ariaBusy === 'true' && $('.refresh .icon').getAnimations().length > 0`
)

func TestRefreshUnderDelayFailureAndSuccess(t *testing.T) {
	s := newSite(t)
	s.backlog("ann", 3)
	page := open(t, s.url)
	page.until(`cards().length === 3`)
	page.click(".refresh")
	page.reads(".toast", "up to date")

	s.write(post("fresh", "ann", "Just in"))
	mend := s.fail(refreshPath)
	page.click(".refresh")
	page.reads(".toast", "Couldn’t refresh")
	page.expect(`cards().join() === 'ann-0,ann-1,ann-2' && !(` + spinning + `)`)
	mend()

	arrived, release := s.hold(refreshPath)
	page.click(".refresh")
	page.click(".refresh")
	page.press("r")
	page.expect(`cards().join() === 'ann-0,ann-1,ann-2' && ` + spinning)
	release()
	page.until(`cards().join() === 'fresh,ann-0,ann-1,ann-2' && !(` + spinning + `)`)
	if len(arrived) > 1 {
		t.Errorf("three presses made %d requests", len(arrived))
	}
	for _, want := range []string{"unchanged", "failed", "new"} {
		if got := s.nextReport(func(r report) bool { return r.Outcome != "" }); got.Outcome != want {
			t.Errorf("reported %q, want %q", got.Outcome, want)
		}
	}
}

func TestScrollHasNoRepeatsWhilePostsArriveAndAPageFails(t *testing.T) {
	s := newSite(t)
	want := s.backlog("ann", 70)
	page := open(t, s.url)
	page.until(`cards().length === 20`)

	mend := s.fail(followingPath)
	page.press(kb.End)
	page.reads(".feed-end", "Couldn’t load more")
	page.expect(`cards().length === 20 && !shown('.the-end')`)
	mend()
	page.click(".feed-end button")
	for count := 40; count < len(want); count += 20 {
		page.until(fmt.Sprintf("cards().length >= %d", count))
		s.write(post(fmt.Sprint("meanwhile-", count), "ann", "Posted during the scroll"))
		page.run(`scrollTo(0, document.body.scrollHeight)`)
	}
	page.until(`shown('.the-end')`)
	if got := value[[]string](page, "cards()"); !slices.Equal(got, want) {
		t.Errorf("scroll = %v, want %v", got, want)
	}
}

func TestPillCountsNewPostsAndLeadsToThem(t *testing.T) {
	s := newSite(t)
	s.backlog("ann", 3)
	page := open(t, s.url)
	s.nextReport(func(r report) bool { return r.Type == "impression" })
	page.expect(`!shown('.pill')`)

	s.write(post("new-1", "ann", "One"), post("new-2", "ann", "Two"), post("unfollowed", "cy", "Three"))
	page.reads(".pill:not([hidden])", "2 new posts")
	page.expect(`cards().length === 3`)
	page.click(".pill")
	page.until(`cards().join() === 'new-2,new-1,ann-0,ann-1,ann-2' && $('.you-were-here + .card')?.dataset.id === 'ann-0'`)
	page.expect(`!shown('.pill')`)
}

func TestMarkerFromAnotherDeviceLeadsUpToTheTop(t *testing.T) {
	s := newSite(t)
	want := s.backlog("ann", 12)
	s.call("PUT", followingPath+"/marker?viewer=bo", object{"itemId": "ann-7"})
	page := open(t, s.url)
	page.until(`$('.you-were-here + .card')?.dataset.id === 'ann-7'`)
	page.click(".chip", "Where I left off")
	page.until(`cards()[0] === 'ann-7'`)
	page.click(".newer")
	page.until(`!shown('.newer')`)
	if got := value[[]string](page, "cards()"); !slices.Equal(got, want) {
		t.Errorf("cards = %v, want %v", got, want)
	}
}

func TestLeavingThePageSendsEventsAndSavesThePlace(t *testing.T) {
	s := newSite(t)
	s.backlog("ann", 3)
	page := open(t, s.url)
	s.nextReport(func(r report) bool { return r.Type == "impression" })
	page.do(chromedp.Navigate("about:blank"))
	s.nextReport(func(r report) bool { return r.Type == "view" })

	s.write(post("since", "ann", "While you were away"))
	s.call("POST", "/api/admin/rebuild", object{"viewer": "bo", "scene": "following"})
	open(t, s.url).until(`$('.you-were-here + .card')?.dataset.id === 'ann-0'`)
}

func TestAnotherSiteCannotSignIn(t *testing.T) {
	s := newSite(t)
	other := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Type", "text/html")
	}))
	t.Cleanup(other.Close)
	page := open(t, other.URL)
	page.run(fmt.Sprintf(`document.body.innerHTML = '<form method="post" action="%s/demo/users/bo/token">';
		$('form').submit()`, s.url))
	page.reads("body", "Only the demo's own page")
}

func TestImpressionsAreOnlyForCardsInView(t *testing.T) {
	s := newSite(t)
	s.backlog("ann", 20)
	page := open(t, s.url)
	page.until(`cards().length === 20`)
	// Each stop's impressions arrive before the next stop's, so one for a card passed over cannot hide behind the last.
	for _, top := range []string{"0", "document.body.scrollHeight"} {
		inView := value[[]string](page, `scrollTo(0, `+top+`); $$('.card').filter((card) => {
			const {top, bottom} = card.getBoundingClientRect(), middle = (top + bottom) / 2;
			return middle >= 0 && middle <= innerHeight;
		}).map((card) => card.dataset.id)`)
		if len(inView) == 0 || len(inView) >= 10 {
			t.Fatalf("%d cards in view: the two stops must leave some between them", len(inView))
		}
		for len(inView) > 0 {
			got := s.nextReport(func(r report) bool { return r.Type == "impression" })
			i := slices.Index(inView, got.PostID)
			if i < 0 {
				t.Fatalf("an impression for %s, while only %v are due", got.PostID, inView)
			}
			inView = slices.Delete(inView, i, i+1)
		}
	}
}

const markup = `<img src=x onerror="window.ran=1"><script>window.ran=1</script>`

func TestMarkupAndScriptLinksStayText(t *testing.T) {
	s := newSite(t)
	const script = "javascript:window.ran=1"
	text := markup + ` <a href="` + script + `">tap</a> ` + script + ` https://example.com/a?b=1.`
	odd := post("odd", "ann", text)
	odd["tags"] = []string{markup}
	odd["media"] = []object{{"type": "image", "url": script, "alt": markup}, {"type": "video", "url": "data:text/html," + markup}}
	s.write(object{"type": "user", "id": "ann", "name": markup, "avatarUrl": script}, odd)

	page := open(t, s.url)
	page.until(`cards().length === 1`)
	page.expect(fmt.Sprintf(`text('.text') === %q && text('.author') === %q`, text, markup))
	page.expect(`!window.ran && !$('.card :is(img, video, script, [onerror])')`)
	page.expect(`$$('.card a').filter((a) => a.origin !== location.origin).map((a) => a.href).join() === 'https://example.com/a?b=1'`)
	// Had the app a careless line, the policy would stop it.
	page.breachExpected.Store(true)
	page.expect(`(() => { try { $('.text').innerHTML = '<b>x</b>' } catch (error) { return error instanceof TypeError } })()`)
}

func TestEachEmptyOrFailedFeedHasItsOwnWords(t *testing.T) {
	s := newSite(t)
	mend := s.fail(followingPath)
	page := open(t, s.url)
	page.reads(".outage", "on our side")
	mend()
	page.click(".outage button")
	page.reads(".empty", "No posts yet")

	s.backlog("ann", 2)
	page.press("u")
	page.enter("dialog input", "a newcomer/1")
	page.press(kb.Enter)
	page.reads(".empty", "You don’t follow anyone yet")
	page.press("2")
	page.reads(".notices", "You’re new here")
	page.until(`$$('.card .reason').length === 2`)
}

func TestActionsByKeyboardReachTheServer(t *testing.T) {
	s := newSite(t)
	s.backlog("cy", 3)
	page := open(t, s.url+"/#/latest")
	page.until(`cards().length === 3 && shown('.follow')`)

	mend := s.fail("/api/events")
	page.press("jl")
	page.reads(".toast", "didn’t go through")
	page.expect(`$('.like').ariaPressed === 'false'`)
	mend()
	page.press("l")
	s.nextReport(func(r report) bool { return r.Type == "like" })
	s.expect("/api/cards?viewer=bo&id=cy-0", `"liked":true`)

	page.press("t")
	page.reads(".toast", "Reposted")
	s.expect("/api/feed/latest?viewer=ann&author=bo", `"postId":"cy-0"`)

	page.press("jm" + kb.Enter)
	page.until(`cards().join() === 'cy-0,cy-2' && document.activeElement.dataset.id === 'cy-2'`)
	s.nextReport(func(r report) bool { return r.Type == "showLess" && r.PostID == "cy-1" })

	page.click(".follow")
	page.until(`!shown('.follow')`)
	s.expect("/api/users/bo/follows", `"cy"`)

	page.press("n")
	page.enter("textarea", "Just")
	page.press(" 1 line")
	page.do(chromedp.KeyEvent(kb.Enter, chromedp.KeyModifiers(chromedp.ModifierCtrl)))
	page.reads(".toast", "Posted")
	page.press("1")
	page.until(`text('.card .text') === 'Just 1 line'`)

	page.press("4")
	page.click(`[data-id="cy-2"] .more`)
	page.click(".menu button", "Mute Cy")
	page.until(`cards().length === 0`)
	s.expect("/api/users/bo/mutes", `"cy"`)
	page.click(".me")
	page.click(".menu button", "Muted")
	page.click("dialog button", "Unmute")
	page.until(`cards().includes('cy-2')`)
}

func TestPhoneLayoutFitsTheScreen(t *testing.T) {
	s := newSite(t)
	s.write(post("long", "ann", fmt.Sprintf("%0300d", 0)), object{"type": "user", "id": "ann", "name": fmt.Sprintf("%0100d", 0)})
	page := open(t, s.url)
	page.do(chromedp.EmulateViewport(340, 700))
	page.until(`cards().length === 1`)
	page.expect(`document.documentElement.scrollWidth <= innerWidth`)
	page.click(".nav-link", "Hot")
	page.until(`text('h1') === 'Hot'`)
}
