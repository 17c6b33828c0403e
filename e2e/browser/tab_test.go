// Package browser_test drives the reference app and the console in Chromium, against a real server.
package browser_test

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/chromedp/chromedp"
)

// patience bounds a wait that should end at once, on however busy a machine.
const patience = 45 * time.Second

func findChromium(t *testing.T) string {
	for _, name := range []string{"chromium", "chromium-browser", "google-chrome"} {
		if path, err := exec.LookPath(name); err == nil {
			return path
		}
	}
	if os.Getenv("CI") == "true" {
		t.Fatal("Chromium is not on PATH, and CI must run the browser tests")
	}
	t.Skip("the browser tests are skipped, since Chromium is not on PATH")
	return ""
}

var (
	launch       sync.Once
	browser      context.Context
	errLaunch    error
	closeBrowser = func() {}
)

func TestMain(m *testing.M) {
	defer func() { closeBrowser() }()
	m.Run()
}

func needBrowser(t *testing.T) {
	path := findChromium(t)
	launch.Do(func() {
		var allocator context.Context
		allocator, closeBrowser = chromedp.NewExecAllocator(context.Background(), append(chromedp.DefaultExecAllocatorOptions[:],
			chromedp.ExecPath(path), chromedp.DisableGPU, chromedp.Flag("disable-component-update", true),
			chromedp.Flag("host-resolver-rules", "MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"))...)
		browser, _ = chromedp.NewContext(allocator)
		errLaunch = chromedp.Do(browser)
	})
	must(t, errLaunch)
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// tab is a page with storage of its own. An uncaught exception or a breach of the policy fails the test.
type tab struct {
	t              *testing.T
	ctx            context.Context
	breachExpected atomic.Bool
}

func open(t *testing.T, url string) *tab {
	ctx, cancel := chromedp.NewContext(browser, chromedp.WithNewBrowserContext())
	page := &tab{t: t, ctx: ctx}
	messages := chromedp.Console(ctx)
	var watching sync.WaitGroup
	watching.Go(func() {
		for message, err := range messages {
			if err != nil {
				return
			}
			if message.IsException() || message.Source == "security" && !page.breachExpected.Load() {
				t.Errorf("the page logged: %s", message)
			}
		}
	})
	t.Cleanup(func() { cancel(); watching.Wait() })
	page.do(chromedp.EmulateViewport(1280, 800), chromedp.Navigate(url))
	return page
}

func (p *tab) do(steps ...chromedp.Action[chromedp.Void]) {
	p.t.Helper()
	ctx, cancel := context.WithTimeout(p.ctx, patience)
	defer cancel()
	must(p.t, chromedp.Do(ctx, steps...))
}

// helpers are in scope in each expression. One that finds no element gives undefined.
const helpers = `const $ = (s) => document.querySelector(s), $$ = (s) => [...document.querySelectorAll(s)];
	const cards = () => $$('.card').map((card) => card.dataset.id), text = (s) => $(s)?.innerText;
	const shown = (s) => $(s)?.checkVisibility() ?? false;`

func evaluate[T any](p *tab, expression string) (T, error) {
	return chromedp.Run(p.ctx, chromedp.Evaluate[T]("{"+helpers+expression+"}", chromedp.EvalAwaitPromise))
}

func value[T any](p *tab, expression string) T {
	p.t.Helper()
	result, err := evaluate[T](p, expression)
	must(p.t, err)
	return result
}

func (p *tab) run(script string) { p.t.Helper(); value[chromedp.Void](p, script) }

// until waits for an expression to be truthy. Unlike chromedp.Poll, it outlasts a reload and needs no eval in the page.
func (p *tab) until(expression string) {
	p.t.Helper()
	for deadline := time.Now().Add(patience); ; time.Sleep(25 * time.Millisecond) {
		holds, err := evaluate[bool](p, "Boolean("+expression+")")
		if holds {
			return
		}
		if time.Now().After(deadline) {
			p.t.Fatalf("never true: %s (%v)\n%s", expression, err, value[string](p, "text('body').slice(0, 1500)"))
		}
	}
}

func (p *tab) expect(expression string) {
	p.t.Helper()
	if !value[bool](p, "Boolean("+expression+")") {
		p.t.Fatalf("not true: %s\n%s", expression, value[string](p, "text('body').slice(0, 1500)"))
	}
}

func (p *tab) reads(selector, words string) {
	p.t.Helper()
	p.until(fmt.Sprintf("$$(%q).some((element) => element.innerText.includes(%q))", selector, words))
}

// click presses the mouse on the first visible match that holds the words, so a covered control fails to work.
func (p *tab) click(selector string, words ...string) {
	p.t.Helper()
	find := fmt.Sprintf("$$(%q).find((e) => e.checkVisibility() && e.innerText.includes(%q))", selector, strings.Join(words, " "))
	p.until(find)
	at := value[[2]float64](p, `const e = `+find+`; e.scrollIntoViewIfNeeded();
		const box = e.getBoundingClientRect(); [box.x + box.width / 2, box.y + box.height / 2]`)
	p.do(chromedp.MouseClickXY(at[0], at[1]))
}

func (p *tab) press(keys string) { p.t.Helper(); p.do(chromedp.KeyEvent(keys)) }

// enter replaces the text of a field.
func (p *tab) enter(selector, text string) {
	p.t.Helper()
	p.until(fmt.Sprintf("shown(%q)", selector))
	p.run(fmt.Sprintf("$(%[1]q).focus(); $(%[1]q).select(); document.execCommand('insertText', false, %q)", selector, text))
}
