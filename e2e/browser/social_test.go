package browser_test

import (
	"maps"
	"testing"

	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"
)

func with(operation, more object) object {
	maps.Copy(operation, more)
	return operation
}

func TestANewUsersPostIsPublicAndOutlastsAStrayKey(t *testing.T) {
	s := newSite(t)
	page := open(t, s.url)
	page.reads(".empty", "No posts yet")
	page.press("u")
	page.enter("dialog input", "newcomer")
	page.press(kb.Enter)
	page.reads(".empty", "You don’t follow anyone yet")

	page.press("n")
	page.enter("textarea", "Hello @ann")
	page.press(kb.Escape)
	page.reads(".toast", "draft is kept")
	page.click(".write")
	page.until(`$('textarea')?.value === 'Hello @ann'`)
	page.click("dialog button", "Post")
	page.until(`cards().length === 1`)
	s.expect("/api/feed/latest?viewer=cy", "Hello @ann")
	s.expect("/api/notifications?viewer=ann", `"mention"`)

	page.click(".more")
	page.click(".menu button", "Delete")
	page.reads("dialog", "gone for good")
	s.expect("/api/feed/latest?viewer=cy", "Hello @ann")
	page.click("dialog .primary")
	page.until(`cards().length === 0`)
}

func TestMutingAndBlockingTakeAllOfAPersonAway(t *testing.T) {
	s := newSite(t)
	s.write(object{"type": "follow", "userId": "bo", "targetId": "cy"}, object{"type": "user", "id": "di"},
		post("by-cy", "cy", "Mine"), post("by-di", "di", "Far away"), post("plain", "ann", "Unrelated"),
		with(post("repost", "cy", ""), object{"repostOf": "by-di"}), with(post("quote", "ann", "Look"), object{"quoteOf": "by-cy"}))
	page := open(t, s.url)
	for _, how := range [][2]string{{"Mute", "mutes"}, {"Block", "blocks"}} {
		page.until(`cards().length === 4`)
		page.choose("by-cy", how[0]+" Cy")
		page.until(`cards().join() === 'plain'`)
		s.expect("/api/users/bo/"+how[1], `"cy"`)
		page.click(".me")
		page.click(".menu button", "Muted and blocked")
		page.click("dialog li button", "Un")
		page.reads("dialog", "You haven’t")
		page.press(kb.Escape)
	}
	page.until(`cards().length === 4`)
}

func TestRepostsAndRepliesTellTheTruth(t *testing.T) {
	s := newSite(t)
	s.write(post("open", "ann", "For all"), with(post("close", "ann", "For some"), object{"audience": "followers"}))
	page := open(t, s.url)
	page.click(`[data-id="close"] .repost`)
	page.reads(".toast", "can’t be reposted")
	page.click(`[data-id="open"] .repost`)
	page.reads(".toast", "Reposted")

	page.click(`[data-id="close"] .reply`)
	page.enter("textarea", "Between us")
	page.click("dialog button", "Post")
	page.reads(`[data-id="close"] .reply`, "1")
	s.expect("/api/feed/latest?viewer=ann&author=bo", "Between us")
	s.expect("/api/feed/latest?viewer=cy&author=bo&kind=replies", `"items":[]`)

	second := open(t, s.url+"/#/latest")
	second.click(`[data-id="open"] .repost[aria-pressed="true"]`)
	second.reads(".toast", "Repost removed")
}

func TestEachScreenShowsItsList(t *testing.T) {
	s := newSite(t)
	s.write(with(post("first", "bo", "On #birds"), object{"media": []object{{"type": "image", "url": "/demo/pictures/1"}}}),
		with(post("answer", "ann", "The ending"), object{"replyTo": "first", "contentWarning": "Spoilers"}),
		post("other", "cy", "More on #birds"), with(post("quote", "cy", "Quoted"), object{"quoteOf": "first"}))
	s.call("POST", "/api/events", object{"events": []object{
		{"type": "like", "userId": "cy", "postId": "first"}, {"type": "collect", "userId": "bo", "postId": "other"}, {"type": "view", "userId": "bo", "postId": "quote"},
	}})
	s.call("POST", "/api/admin/jobs/run", nil)
	page := open(t, s.url)
	page.reads(".badge", "3")
	page.click(".nav-link", "Notifications")
	page.reads(".notification.unread", "Cy liked your post")
	page.until(`!shown('.badge')`)

	page.click(".notification a", "replied")
	page.until(`cards().join() === 'first,answer' && $('.thread img')?.naturalWidth > 0 && !shown('.warning .text')`)
	page.click("summary", "Spoilers")
	page.reads(".warning .text", "The ending")
	page.click(".card .text", "On")
	page.until(`location.hash.endsWith('id=first') && $$('section > .cards .card').length === 1`)
	page.click(".counts a", "Likes")
	page.click(".person-row button", "Follow")
	page.reads(".person-row", "Unfollow")

	for route, condition := range map[string]string{
		"quotes?id=first":             `cards().join() === 'quote'`,
		"similar?id=first":            `cards().includes('other')`,
		"profile?id=bo&tab=media":     `cards().join() === 'first' && text('.profile').includes('2 following')`,
		"profile?id=nobody":           `text('.empty')`,
		"people?list=followers&id=cy": `text('.empty')?.includes('Only its owner')`,
		"saved":                       `cards().join() === 'other'`,
		"saved?tab=history":           `cards().includes('quote')`,
	} {
		page.run(`location.hash = '#/` + route + `'`)
		page.until(condition)
	}

	page.run(`location.hash = '#/latest?tag=birds'`)
	page.click("button", "Follow #birds")
	page.reads("button", "Unfollow #birds")
	page.click(".nav-link", "Explore")
	page.reads(".explore .chip", "#birds")

	page.click(".nav-link", "Lists")
	page.click("button", "New list")
	page.enter(`[name="name"]`, "Near")
	page.enter(`[name="members"]`, "@cy")
	page.press(kb.Enter)
	page.until(`text('.chip[aria-current="true"]') === 'Near' && cards().toSorted().join() === 'other,quote'`)
}

func TestFocusStaysInSightAndTargetsFitAFinger(t *testing.T) {
	s := newSite(t)
	s.backlog("cy", 20)
	page := open(t, s.url+"/#/latest")
	page.scrollToCard("cy-10")
	page.run(`$('[data-id="cy-10"] .author').focus()`)
	for range 12 {
		page.do(chromedp.KeyEvent(kb.Tab, chromedp.KeyModifiers(chromedp.ModifierShift)))
		page.expect(`document.activeElement.getBoundingClientRect().top >= $('.feed-head').getBoundingClientRect().bottom`)
	}

	page.do(chromedp.EmulateViewport(360, 700))
	for route, ready := range map[string]string{"latest": ".card", "profile?id=cy": ".profile h2", "post?id=cy-1": ".thread .card", "lists": ".lists button"} {
		page.run(`location.hash = '#/` + route + `'`)
		page.until(`shown('` + ready + `')`)
		small := value[[]string](page, `$$('a, button').filter((e) => e.checkVisibility() && !e.closest('.text') &&
			Math.min(e.offsetWidth, e.offsetHeight) < 44).map((e) => e.className + ' ' + e.innerText)`)
		if len(small) > 0 || !value[bool](page, `document.documentElement.scrollWidth <= innerWidth`) {
			t.Errorf("%s is too wide, or these are under 44 px: %q", route, small)
		}
	}
}
