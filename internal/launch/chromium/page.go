// Package chromium opens a page in a browser of gcprof's own, and follows its workers.
package chromium

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"regexp"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	cdpbrowser "github.com/chromedp/cdproto/browser"
	"github.com/chromedp/cdproto/cdp"
	cdpinspector "github.com/chromedp/cdproto/inspector"
	"github.com/chromedp/cdproto/log"
	cdppage "github.com/chromedp/cdproto/page"

	"gcprof/internal/launch/instance"
	"gcprof/internal/process"
	"gcprof/internal/recorder"
)

var webAddress = regexp.MustCompile(`(?i)^https?://`)

// IsURL reports whether a target is an http or https URL.
func IsURL(target string) bool { return webAddress.MatchString(target) }

// maxDocuments bounds how often a page may reload or redirect itself, as Vite does after it has bundled a dependency.
const maxDocuments = 10

var errCrashed = errors.New("the page crashed or was closed")

// A page is the Instance of an .html file or a URL.
type page struct {
	*instance.Emitter
	config  instance.Config
	alive   context.Context // ends with the browser
	die     context.CancelFunc
	browser *browser
	version string
	site    *site // nil for a URL
	frame   cdp.FrameID
	main    *pageThread
	console *console
	trace   *tabTrace

	documents chan struct{} // a new document waits before its first script
	loaded    atomic.Bool   // and has loaded since
	hasEnded  atomic.Bool   // by itself

	mu      sync.Mutex
	threads []*recorder.Thread // of the current document
}

// Start opens the config's file or URL.
func Start(ctx context.Context, config instance.Config) (_ instance.Instance, err error) {
	p := &page{Emitter: instance.NewEmitter(), config: config, documents: make(chan struct{}, maxDocuments)}
	p.alive, p.die = context.WithCancel(context.Background())
	p.console = &console{stdout: config.Stdout, stderr: config.Stderr}
	defer func() {
		if err != nil {
			p.Stop()
		}
	}()
	address := config.Name
	if !IsURL(address) {
		if p.site, err = serveSite(config); err != nil {
			return nil, err
		}
		address = p.site.urlOf(config.File)
	}
	if p.browser, err = startBrowser(ctx, config); err != nil {
		return nil, err
	}
	p.main, p.console.tidy = &pageThread{Target: p.browser.tab, label: "page"}, p.site.tidy
	p.trace = &tabTrace{tab: p.main.Conn}
	if err := p.prepareTab(); err != nil {
		return nil, err
	}
	go func() {
		if err := p.visit(address); err != nil && p.Context.Err() == nil {
			p.Fail(err)
		}
		p.Close()
	}()
	return p, nil
}

// Signal implements Instance. A page gets no signal.
func (p *page) Signal(os.Signal) {}

// Stop implements Instance. A page fails as a program does: by an error that nothing catches, after which it stops.
func (p *page) Stop() instance.Outcome {
	p.Close()
	failure := p.console.close()
	if p.die(); p.browser != nil {
		p.browser.close()
	}
	if p.site != nil {
		p.site.server.Close()
	}
	outcome := p.Outcome()
	if failure != "" && p.hasEnded.Load() {
		outcome.Failure = &process.ExitError{Status: 1, Reason: fmt.Sprintf("%s failed: %s", p.config.Name, failure)}
	} else if failure != "" {
		outcome.Warnings = append(outcome.Warnings, "the page went on after an error: "+failure)
	}
	return outcome
}

func (p *page) endsWhenIdle() bool { return p.config.Duration == 0 && !p.config.Headed }

// visit opens the address, and announces each document until the page has ended.
func (p *page) visit(address string) error {
	navigated := make(chan error, 1)
	go func() {
		result, err := cdp.Call(p.alive, p.main, cdppage.Navigate, cdppage.NavigateParams{URL: address})
		if err == nil && result.ErrorText != "" {
			err = fmt.Errorf("cannot load it (%s); is its server running?", result.ErrorText)
		}
		if err != nil {
			navigated <- err
		}
	}()
	var ended <-chan struct{}
	stopWatching := func() {}
	defer func() { stopWatching() }()
	for documentCount := 0; ; documentCount++ {
		select {
		case <-p.Context.Done():
			return nil
		case <-ended:
			p.hasEnded.Store(true)
			return nil
		case <-p.main.Closed():
			return errCrashed
		case err := <-navigated:
			return err
		case <-p.documents:
		}
		if documentCount == maxDocuments {
			return fmt.Errorf("it reloaded or redirected itself %d times, and never stayed long enough to measure", maxDocuments)
		}
		if stopWatching(); documentCount > 0 {
			p.abandonDocument()
		}
		if err := cmp.Or(p.checkDocument(p.Context, navigated), p.trace.restart(p.Context)); err != nil {
			return err
		}
		thread, err := p.openThread(p.main)
		if err != nil {
			ended = nil
			continue // a document that has gone already is followed by another
		}
		p.Emit(recorder.Event{Thread: thread})
		ended, stopWatching = p.watchForEnd(thread)
	}
}

func (p *page) abandonDocument() {
	p.mu.Lock()
	threads := p.threads
	p.threads = nil
	p.mu.Unlock()
	for _, thread := range threads {
		thread.Abandon()
	}
	p.Emit(recorder.Event{Restart: true})
}

func (p *page) listThreads() []*recorder.Thread {
	p.mu.Lock()
	defer p.mu.Unlock()
	return slices.Clone(p.threads)
}

// openThread opens a thread that has the meter and waits.
func (p *page) openThread(t *pageThread) (*recorder.Thread, error) {
	thread, err := recorder.Open(p.alive, t.Conn, p.config.Loop, nil)
	if err != nil {
		return nil, err
	}
	thread.Label, thread.Meter.Info.Version, thread.MapURL, thread.KeepSources = t.label, p.version, p.site.locate, p.keepRemoteSources
	if t == p.main || p.config.Loop == recorder.Calls {
		trace := p.trace.forThread(t.Conn)
		if thread.Collections, thread.ClockToleranceNs = trace, clockToleranceNs; t == p.main {
			thread.ReadPeakRSS = trace.readPeakRSS
		}
	}
	if t == p.main {
		thread.CheckCounters = (&offHeapWatch{conn: t.Conn, warn: sync.OnceFunc(func() { p.Warn(offHeapWarning) })}).check
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	p.threads = append(p.threads, thread)
	return thread, nil
}

func (p *page) prepareTab() error {
	ctx, tab := p.alive, p.main
	instance.HandleEvents(ctx, tab, cdppage.LoadEventFired, func(cdppage.EventLoadEventFired) { p.loaded.Store(true) })
	instance.HandleEvents(ctx, tab, cdpinspector.TargetCrashed, func(cdpinspector.EventTargetCrashed) { tab.Hangup() })
	if !p.config.Headed {
		instance.HandleEvents(ctx, tab, cdppage.JavascriptDialogOpening, func(dialog cdppage.EventJavascriptDialogOpening) {
			p.console.print(p.config.Stderr, string(dialog.Type)+": "+dialog.Message, false)
			tab.Send(ctx, cdppage.HandleJavaScriptDialog.Method, cdppage.HandleJavaScriptDialogParams{Accept: true}, nil)
		})
	}
	version, err := cdp.Call(ctx, p.browser.session, cdpbrowser.GetVersion, cdp.Empty{})
	if err != nil {
		return err
	}
	frames, err := cdp.Call(ctx, tab, cdppage.GetFrameTree, cdp.Empty{})
	if err != nil {
		return err
	}
	_, p.version, _ = strings.Cut(version.Product, "/") // as in Chrome/140.0.1.2
	p.frame = frames.FrameTree.Frame.ID
	return cmp.Or(
		p.prepare(tab),
		p.interceptScripts(),
		tab.Call(ctx, cdppage.Enable.Method, nil, nil),
		tab.Call(ctx, log.Enable.Method, nil, nil),
		tab.Call(ctx, cdppage.AddScriptToEvaluateOnNewDocument.Method, cdppage.AddScriptToEvaluateOnNewDocumentParams{Source: p.browserScript()}, nil),
	)
}

// checkDocument refuses the browser's page for an address that did not load, and a server's page for an error.
func (p *page) checkDocument(ctx context.Context, navigated <-chan error) error {
	var status int
	const ask = "location.protocol === 'chrome-error:' ? -1 : performance.getEntriesByType('navigation')[0]?.responseStatus ?? 0"
	if err := p.main.Evaluate(ctx, ask, &status); err != nil || status >= 0 && status < 400 {
		return context.Cause(ctx) // a document that has gone already is followed by another
	}
	if status > 0 {
		return fmt.Errorf("its server answered with status %d", status)
	}
	p.main.release(ctx)
	select {
	case err := <-navigated:
		return err
	case <-time.After(process.GracePeriod):
		return errors.New("it went to an address that cannot be loaded")
	}
}

// handleMessage acts on what browser.cjs says of a thread. After all messages but "resume", the thread waits.
func (p *page) handleMessage(t *pageThread, message string) {
	switch message {
	case "resume":
		t.resume(p.alive)
	case "start":
		p.loaded.Store(false)
		select {
		case p.documents <- struct{}{}:
		default:
		}
	case "stopping":
		// A Worker does not know its inspector's ID, so all of them are secured.
		go func() {
			var securing sync.WaitGroup
			for _, thread := range p.listThreads() {
				if thread.Conn != p.main.Conn && thread.Conn != t.Conn {
					securing.Go(thread.Secure)
				}
			}
			securing.Wait()
			t.release(p.alive)
		}()
	}
}
