package instance

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"os"
	"sync"
	"time"

	"github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/runtime"

	"gcprof/inspector"
	"gcprof/internal/model"
	"gcprof/internal/process"
	"gcprof/internal/recorder"
	"gcprof/internal/recorder/meter"
)

// noticeBinding is the global function through which notices.cjs sends a notice.
const noticeBinding = "gcprof$notice"

// A notice is what a thread says of another one. Exactly one field is set.
type notice struct {
	Stopping   string `json:"stopping"` // the ID of a thread that it is about to kill; it waits for an answer
	Unfollowed string `json:"unfollowed"`
}

// A Program is an Instance that is a process of gcprof's, with all that it starts.
type Program struct {
	*Emitter
	Config Config
	Root   *process.Process
	// Connections lasts until the program is stopped.
	Connections context.Context
	// AfterExit, if set, is called by Stop.
	AfterExit func()
	// BeforeStopping, if set, is called when a thread is about to kill one whose ID it does not know.
	BeforeStopping func()

	disconnect context.CancelFunc
	threads    sync.Map // by their IDs
}

// NewProgram returns the instance for a started process.
func NewProgram(config Config, root *process.Process) *Program {
	p := &Program{Emitter: NewEmitter(), Config: config, Root: root}
	p.Connections, p.disconnect = context.WithCancel(context.Background())
	go func() {
		select {
		case <-root.Exited():
			p.Close()
		case <-p.Context.Done():
		}
	}()
	return p
}

// Signal implements Instance.
func (p *Program) Signal(signal os.Signal) { p.Root.Signal(signal) }

// Stop implements Instance.
func (p *Program) Stop() Outcome {
	p.Close()
	p.disconnect()
	if p.Root.Stop(process.GracePeriod); p.AfterExit != nil {
		p.AfterExit()
	}
	outcome := p.Outcome()
	outcome.Failure = p.Root.Failure()
	return outcome
}

// A ThreadInfo is what notices.cjs says of its thread.
type ThreadInfo struct {
	ID     string `json:"id"`
	Script string `json:"script"` // the base name of its process's main module
	PID    int    `json:"pid"`
}

// OpenThread opens a thread once its script has made it ready; the inspector answers before any script has run.
// main is the main thread of a worker's process.
func (p *Program) OpenThread(conn *inspector.Conn, loop recorder.Loop, main *recorder.Thread, timeout time.Duration) (*recorder.Thread, ThreadInfo, error) {
	ctx := p.Connections
	var info ThreadInfo
	if err := AwaitTrue(ctx, conn, "globalThis.gcprof?.thread !== undefined", timeout); err != nil {
		return nil, info, err
	}
	HandleEvents(ctx, conn, runtime.BindingCalled, func(called runtime.EventBindingCalled) {
		var n notice
		switch {
		case called.Name != noticeBinding || json.Unmarshal([]byte(called.Payload), &n) != nil:
		case n.Stopping == "":
			p.Emit(recorder.Event{Unfollowed: n.Unfollowed})
		default:
			if thread, found := p.threads.Load(n.Stopping); found {
				thread.(*recorder.Thread).Finish()
			} else if p.BeforeStopping != nil {
				p.BeforeStopping()
			}
			_ = conn.Evaluate(ctx, "gcprof.answerNotice()", nil) // it may have gone
		}
	})
	conn.Send(ctx, runtime.AddBinding.Method, runtime.AddBindingParams{Name: noticeBinding}, nil) // a failure shows in the next call
	if err := conn.Evaluate(ctx, "gcprof.connectNotices()", &info); err != nil {
		return nil, info, err
	}
	thread, err := recorder.Open(ctx, conn, loop, main)
	if err != nil {
		return nil, info, err
	}
	thread.KeepSources = func(r *model.Recording) { p.Config.Sources.KeepCompiled(conn, r) }
	if main == nil {
		thread.ReadPeakRSS = func() int64 { return p.readPeakRSS(conn, info.PID) }
	}
	p.threads.Store(info.ID, thread)
	go func() {
		<-conn.Closed()
		p.threads.CompareAndDelete(info.ID, thread)
	}()
	return thread, info, nil
}

// readPeakRSS prefers the kernel's figure, since on Linux that of getrusage includes the parent's size at the fork.
func (p *Program) readPeakRSS(conn *inspector.Conn, pid int) int64 {
	bytes := process.ReadPeakRSS(pid)
	if bytes == 0 {
		ctx, cancel := context.WithTimeout(p.Connections, process.GracePeriod)
		defer cancel()
		_ = conn.Evaluate(ctx, "process.resourceUsage().maxRSS * 1024", &bytes) // Deno has no resourceUsage, which leaves 0
	}
	return bytes
}

// EmitMain announces the main thread. A workload is loaded first.
func (p *Program) EmitMain(thread *recorder.Thread) {
	if thread.Label = "main"; thread.Loop == recorder.Driven {
		if err := LoadWorkload(p.Connections, thread, p.Config); err != nil {
			p.Fail(err)
			thread.Detach()
			return
		}
	}
	p.Emit(recorder.Event{Thread: thread})
}

// AwaitTrue polls an expression until it is true. A timeout of 0 is none.
func AwaitTrue(ctx context.Context, conn *inspector.Conn, expression string, timeout time.Duration) error {
	began := time.Now()
	for {
		var isTrue bool
		err := conn.Evaluate(ctx, expression, &isTrue)
		switch {
		case isTrue:
			return nil
		case ctx.Err() != nil || errors.Is(err, inspector.ErrClosed):
			return cmp.Or(context.Cause(ctx), err)
		case timeout > 0 && time.Since(began) > timeout:
			return meter.ErrNoMeter
		}
		time.Sleep(time.Millisecond + time.Since(began)/10)
	}
}

// HandleEvents handles a session's events of one kind in order, in a goroutine of their own.
func HandleEvents[E any](ctx context.Context, session cdp.Session, event cdp.Event[E], handle func(E)) {
	events := cdp.Events(ctx, session, event)
	go func() {
		for payload, err := range events {
			if err == nil {
				handle(payload)
			}
		}
	}()
}
