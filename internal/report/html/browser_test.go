package html_test

import (
	"context"
	"fmt"
	"io"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/input"
	"github.com/chromedp/cdproto/log"
	"github.com/chromedp/cdproto/network"
	"github.com/chromedp/cdproto/runtime"
	"github.com/chromedp/chromedp"

	"gcprof/internal/testenv"
)

// A tab is a page in a real Chromium. Any error in its console, and any request, fails the test.
type tab struct {
	testing.TB
	ctx context.Context
}

func startBrowser(t testing.TB) context.Context {
	options := append(chromedp.DefaultExecAllocatorOptions[:],
		chromedp.ExecPath(testenv.Program(t, "chromium")), chromedp.WindowSize(1280, 900), chromedp.WSURLReadTimeout(2*time.Minute),
		chromedp.DisableGPU, chromedp.Flag("disable-quic", true), chromedp.Flag("disable-component-update", true))
	allocator, stopAllocator := chromedp.NewExecAllocator(context.Background(), options...)
	browser, stopBrowser := chromedp.NewContext(allocator)
	t.Cleanup(func() {
		stopBrowser()
		stopAllocator()
	})
	if err := chromedp.Do(browser); err != nil {
		t.Fatal(err)
	}
	return browser
}

// savePage writes a page to a file and returns its address.
func savePage(t testing.TB, write func(io.Writer) error) string {
	var page strings.Builder
	if err := write(&page); err != nil {
		t.Fatal(err)
	}
	name := filepath.Join(t.TempDir(), "report.html")
	if err := os.WriteFile(name, []byte(page.String()), 0o644); err != nil {
		t.Fatal(err)
	}
	return (&url.URL{Scheme: "file", Path: filepath.ToSlash(name)}).String()
}

// loadCount makes each address unique, so that a navigation loads the page and does not only change its fragment.
var loadCount atomic.Int64

// openTab loads a page in the browser's only tab. A new tab for each test would start a renderer process.
func openTab(t testing.TB, browser context.Context, address string) tab {
	file, fragment, hasFragment := strings.Cut(address, "#")
	file = fmt.Sprint(file, "?", loadCount.Add(1))
	if address = file; hasFragment {
		address += "#" + fragment
	}
	ctx, stopListening := context.WithCancel(browser)
	var mutex sync.Mutex
	var faults []string
	err := chromedp.Listen(ctx, func(event any) {
		mutex.Lock()
		defer mutex.Unlock()
		switch event := event.(type) {
		case *runtime.EventExceptionThrown:
			faults = append(faults, event.ExceptionDetails.Exception.Description)
		case *log.EventEntryAdded:
			faults = append(faults, event.Entry.Text)
		case *network.EventRequestWillBeSent:
			if !strings.HasPrefix(event.Request.URL, "file:") || event.Type != network.ResourceTypeDocument {
				faults = append(faults, "a request for "+event.Request.URL)
			}
		}
	})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() {
		stopListening()
		mutex.Lock()
		defer mutex.Unlock()
		for _, fault := range faults {
			t.Error("in the page:", fault)
		}
	})
	page := tab{t, browser}
	page.do(chromedp.EmulateViewport(1280, 900), chromedp.Navigate(address))
	return page
}

func (p tab) do(actions ...chromedp.Action[chromedp.Void]) {
	p.Helper()
	ctx, cancel := context.WithTimeout(p.ctx, time.Minute)
	defer cancel()
	if err := chromedp.Do(ctx, actions...); err != nil {
		p.Fatal(err)
	}
}

// press focuses an element and types keys.
func (p tab) press(selector, keys string) {
	p.Helper()
	p.do(chromedp.Focus(chromedp.CSS(selector)), chromedp.KeyEvent(keys))
}

func (p tab) evaluate(expression string) string {
	p.Helper()
	result, err := chromedp.Run(p.ctx, chromedp.Evaluate[string]("String("+expression+")"))
	if err != nil {
		p.Fatal(err)
	}
	return result
}

// getText returns the text of the first element that a selector finds.
func (p tab) getText(selector string) string {
	p.Helper()
	return p.evaluate("document.querySelector('" + selector + "')?.textContent")
}

// expect checks that the first element that a selector finds contains a text.
func (p tab) expect(selector, expected string) {
	p.Helper()
	if actual := p.getText(selector); !strings.Contains(actual, expected) {
		p.Errorf("%s has the text %q, expected it to contain %q", selector, actual, expected)
	}
}

// expectValue checks the value of a JavaScript expression, as a string.
func (p tab) expectValue(expression, expected string) {
	p.Helper()
	if actual := p.evaluate(expression); actual != expected {
		p.Errorf("%s is %q, expected %q", expression, actual, expected)
	}
}

// getPoint scrolls an element into view, and returns the point at a fraction of its width and half of its height.
func (p tab) getPoint(selector string, fraction float64) (x, y float64) {
	p.Helper()
	p.evaluate("document.querySelector('" + selector + "').scrollIntoView({block: 'nearest'})")
	p.do(nextFrame, nextFrame) // input is hit-tested against the last composited frame
	bounds, err := chromedp.Run(p.ctx, chromedp.Evaluate[struct{ Left, Top, Width, Height float64 }](
		"(({left, top, width, height}) => ({Left: left, Top: top, Width: width, Height: height}))(document.querySelector('"+selector+"').getBoundingClientRect())"))
	if err != nil {
		p.Fatal(err)
	}
	return bounds.Left + fraction*bounds.Width, bounds.Top + bounds.Height/2
}

func (p tab) click(selector string) {
	p.Helper()
	p.do(chromedp.MouseClickXY(p.getPoint(selector, 0.5)))
}

// goBack returns after the page has handled the previous entry of its history.
func (p tab) goBack() {
	p.Helper()
	p.do(awaitPromise("new Promise((resolve) => { addEventListener('popstate', () => resolve(0), {once: true}); history.back(); })"))
}

func awaitPromise(expression string) chromedp.Action[chromedp.Void] {
	return chromedp.Func(func(ctx context.Context, t *chromedp.Target) error {
		_, err := chromedp.Evaluate[float64](expression, chromedp.EvalAwaitPromise)(ctx, t)
		return err
	})
}

// nextFrame waits for the page's next animation frame.
var nextFrame = awaitPromise("new Promise(requestAnimationFrame)")

// dispatchTouch sends a touch event with one finger at each of xs.
func dispatchTouch(eventType input.DispatchTouchEventType, y float64, xs ...float64) chromedp.Action[chromedp.Void] {
	points := []*input.TouchPoint{}
	for i, x := range xs {
		points = append(points, &input.TouchPoint{X: x, Y: y, ID: new(float64(i))})
	}
	return chromedp.Func(func(ctx context.Context, t *chromedp.Target) error {
		_, err := cdp.Call(ctx, t, input.DispatchTouchEvent, input.DispatchTouchEventParams{Type: eventType, TouchPoints: points})
		return err
	})
}

// setFragment navigates to a fragment that differs from the current one, and returns after the page has handled it.
func (p tab) setFragment(fragment string) {
	p.Helper()
	p.do(awaitPromise("new Promise((resolve) => { addEventListener('hashchange', () => resolve(0), {once: true}); location.hash = '" + fragment + "'; })"))
}

func (p tab) setViewport(width, height int64, options ...chromedp.EmulateViewportOption) {
	p.Helper()
	p.do(chromedp.EmulateViewport(width, height, options...))
	p.waitUntil(fmt.Sprint("innerWidth === ", width))
	p.do(nextFrame, nextFrame)
}

// waitUntil evaluates a condition in each animation frame until it holds.
func (p tab) waitUntil(condition string) {
	p.Helper()
	p.do(awaitPromise("(async () => { while (!(" + condition + ")) await new Promise(requestAnimationFrame); return 0; })()"))
}

// reload first waits until the browser process has the page's URL, which the renderer reports asynchronously after replaceState.
func (p tab) reload() {
	p.Helper()
	pageURL := p.evaluate("location.href")
	p.do(chromedp.Func(func(ctx context.Context, t *chromedp.Target) error {
		for {
			history, err := chromedp.NavigationEntries()(ctx, t)
			if err != nil || history.Entries[history.CurrentIndex].URL == pageURL {
				return err
			}
		}
	}), chromedp.Reload())
}
