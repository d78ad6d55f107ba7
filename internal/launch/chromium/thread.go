package chromium

import (
	"cmp"
	"context"
	"net/url"
	"path"
	"strings"
	"time"

	"github.com/chromedp/cdproto/debugger"
	"github.com/chromedp/cdproto/runtime"
	cdptarget "github.com/chromedp/cdproto/target"

	"gcprof/inspector"
	"gcprof/internal/launch/instance"
	"gcprof/internal/recorder"
)

// browserBinding is the global function through which browser.cjs tells of its thread.
const browserBinding = "gcprof$browser"

// A pageThread is a page's main thread or one of its workers.
type pageThread struct {
	*inspector.Target
	label       string
	firstScript debugger.RemoveBreakpointParams // where a new worker stops
}

// browserScript is browser.cjs with the meter that it requires.
func (p *page) browserScript() string {
	return instance.Inject("browser.cjs", map[string]bool{"frames": p.config.Turn == "", "endsWhenIdle": p.endsWhenIdle()}, "undefined")
}

// prepare readies a thread that has run none of its own code yet.
func (p *page) prepare(t *pageThread) error {
	ctx := p.alive
	instance.HandleEvents(ctx, t, runtime.BindingCalled, func(called runtime.EventBindingCalled) {
		if called.Name == browserBinding {
			p.handleMessage(t, called.Payload)
		}
	})
	instance.HandleEvents(ctx, t, debugger.Paused, func(paused debugger.EventPaused) {
		if paused.Reason == "instrumentation" {
			go p.meterWorker(t)
			return
		}
		// Commands that were waiting are served before this one. A failure here shows in theirs.
		// An interruption can stop the thread in gcprof$pause too, just as it is leaving.
		var held bool
		_ = t.Evaluate(ctx, "globalThis.gcprof?.isHeld() ?? false", &held)
		if !held || len(paused.CallFrames) == 0 || paused.CallFrames[0].FunctionName != "gcprof$pause" {
			t.resume(ctx)
		}
	})
	p.console.follow(ctx, t)
	go t.interruptLongTasks(ctx)
	inspector.FollowTargets(ctx, t, p.adopt)
	return cmp.Or(
		t.Call(ctx, runtime.Enable.Method, nil, nil),
		t.Call(ctx, runtime.AddBinding.Method, runtime.AddBindingParams{Name: browserBinding}, nil),
		t.Call(ctx, debugger.Enable.Method, nil, nil),
		t.Call(ctx, cdptarget.SetAutoAttach.Method, map[string]any{
			"autoAttach": true, "waitForDebuggerOnStart": true, "flatten": false, "filter": []map[string]string{{"type": "worker"}},
		}, nil),
	)
}

// adopt readies a new worker, and lets it go as far as its first script. Until then it lacks some of its globals.
func (p *page) adopt(worker *inspector.Target) {
	t := &pageThread{Target: worker, label: strings.TrimSpace("worker " + workerName(worker))}
	// A worker that fails here has ended already.
	if p.prepare(t) == nil {
		_ = t.Call(p.alive, debugger.SetInstrumentationBreakpoint.Method, map[string]string{"instrumentation": "beforeScriptExecution"}, &t.firstScript)
	}
	t.Send(p.alive, runtime.RunIfWaitingForDebugger.Method, nil, nil)
}

// meterWorker puts the meter into a worker that has stopped before its first script. The recorder lets it go on.
func (p *page) meterWorker(t *pageThread) {
	if t.Call(p.alive, debugger.RemoveBreakpoint.Method, t.firstScript, nil) == nil && t.Evaluate(p.alive, p.browserScript(), nil) == nil {
		if thread, err := p.openThread(t); err == nil {
			p.Emit(recorder.Event{Thread: thread})
			return
		}
	}
	t.resume(p.alive)
}

// workerName is the name that the page gave a worker, or else that of its script.
func workerName(worker *inspector.Target) string {
	if !strings.Contains(worker.URL, worker.Title) {
		return worker.Title
	}
	if address, err := url.Parse(worker.URL); err == nil && address.Path != "" {
		return path.Base(address.Path)
	}
	return ""
}

func (t *pageThread) resume(ctx context.Context) {
	t.Send(ctx, debugger.Resume.Method, nil, nil)
}

// release lets go of a thread that has told gcprof something and waits.
func (t *pageThread) release(ctx context.Context) {
	_ = t.Evaluate(ctx, "gcprof.release()", nil) // it may have gone
}

// interruptLongTasks gets commands served during a script that does not return, by pausing it for a moment.
func (t *pageThread) interruptLongTasks(ctx context.Context) {
	const silenceTimeout = 300 * time.Millisecond
	ticker := time.NewTicker(silenceTimeout / 3)
	defer ticker.Stop()
	for {
		select {
		case <-t.Closed():
			return
		case <-ticker.C:
			if t.Silence() > silenceTimeout {
				_ = t.Call(ctx, debugger.Pause.Method, nil, nil) // a failure shows in the command that waits
			}
		}
	}
}
