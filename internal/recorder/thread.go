// Package recorder records the threads of a program: it warms them up, runs their
// samplers, and feeds what their meters report to package timeline.
package recorder

import (
	"context"
	"errors"
	"sync"
	"sync/atomic"
	"time"

	"gcprof/inspector"
	"gcprof/internal/model"
	"gcprof/internal/recorder/meter"
	"gcprof/internal/recorder/sampler"
	"gcprof/internal/recorder/timeline"
)

// A Loop says where a thread's turns come from.
type Loop = timeline.Layout

// The loops.
const (
	Whole  = timeline.WithoutTurns // a program without turns
	Driven = timeline.BackToBack   // a workload, whose turns gcprof calls
	Frames = timeline.Frames       // a page's animation frames, if it asks for any
	Calls  = timeline.Calls        // the calls of a function of the program's, if this thread makes any
)

// finishTimeout bounds the wait for a thread that may be blocked outside JavaScript.
const finishTimeout = 10 * time.Second

// ErrStop, as the cause of a cancelled context, ends a recording as complete rather than cut short.
var ErrStop = errors.New("the recording was stopped")

// A CollectionSource has the GC events of a thread whose meter does not list them.
type CollectionSource interface {
	// TakeCollections returns the collections since the last call, and the time up to which none is missing.
	TakeCollections() (collections []meter.Collection, completeNs int64)
	// Sync waits until that time is at least timeNs.
	Sync(ctx context.Context, timeNs int64) error
}

// A Thread is a JavaScript thread with the meter in it. Its fields must be set before it is used.
// Finish, Secure and Abandon may be called at any time; all else by one goroutine at a time.
type Thread struct {
	Conn  *inspector.Conn
	Meter *meter.Client
	Loop  Loop
	Label string

	// Collections is nil if the meter lists the collections, or nothing does.
	Collections CollectionSource
	// ClockToleranceNs is how far apart the meter and Collections may put one moment.
	ClockToleranceNs int64
	// MapURL, if set, turns a script's URL into the name that frames should have.
	MapURL func(url string) string
	// CheckCounters, if set, is called at the start and the end of the measurement and with each
	// report between, and clears the flags of the counters that cannot be trusted.
	CheckCounters func(ctx context.Context, info *meter.RuntimeInfo, isMeasuring bool)

	// KeepSources, if set, fetches the scripts that a recording's frames need, before the thread goes.
	KeepSources func(*model.Recording)

	// ReadPeakRSS is set on the main thread of a process, and returns that process's peak resident set size in bytes, or 0.
	ReadPeakRSS func() int64

	isTimingOnly      bool // see Options.TimingOnly
	joiner            timeline.Joiner
	ended             *Ended
	hasForeignSampler bool // the program runs V8's one sampler itself
	turnName          string
	hasAsyncTurns     bool
	loopCount         int
	hasHadTurn        atomic.Bool
	bytesPerMs        float64 // its latest rate of allocation; 0 if unknown
	offHeap           offHeapState

	exited                 chan struct{}
	detaching              sync.Once
	secureRequests         chan chan struct{}
	isSecured, isAbandoned atomic.Bool

	mu         sync.Mutex
	workers    []*Thread
	isFinished bool
	cancel     context.CancelCauseFunc // of its current user
	released   chan struct{}
}

// Open connects to the meter of a thread. On Node, a worker needs the main thread of its process.
func Open(ctx context.Context, conn *inspector.Conn, loop Loop, main *Thread) (*Thread, error) {
	client, err := meter.Connect(ctx, conn)
	if err != nil {
		return nil, err
	}
	t := &Thread{Conn: conn, Meter: client, Loop: loop, exited: make(chan struct{}), secureRequests: make(chan chan struct{})}
	t.hasForeignSampler = client.Info.UsesNodeTrace && sampler.IsRunning(ctx, conn)
	t.joiner.OffHeap.KnowsFreedBytes = !client.Info.UsesNodeTrace
	switch {
	case !client.Info.UsesNodeTrace:
	case main == nil:
		trace, err := meter.StartNodeTrace(ctx, client)
		t.Collections = trace.ForThread(client.Info.ThreadID)
		return t, err
	default:
		t.Collections = main.Collections.(meter.ThreadTrace).ForThread(client.Info.ThreadID)
		err = client.Flush(ctx) // which names the thread in the trace
	}
	if main != nil {
		main.mu.Lock()
		defer main.mu.Unlock()
		main.workers = append(main.workers, t)
	}
	return t, err
}

// Ended is the error of a thread that will run no more turns. It waits, so its samples can still be fetched.
type Ended struct {
	Reason meter.Reason // Exit, Failed or Workload
	Detail string       // the exit status, or what was thrown and where
}

func (e *Ended) Error() string {
	if e.Reason == meter.Exit {
		return "the program exited with status " + e.Detail
	}
	return e.Detail
}

// Acquire returns a context that Finish cancels with ErrStop, and the function that lets Finish return.
func (t *Thread) Acquire(ctx context.Context) (context.Context, func()) {
	ctx, cancel := context.WithCancelCause(ctx)
	released := make(chan struct{})
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.cancel, t.released = cancel, released; t.isFinished {
		cancel(ErrStop)
	}
	return ctx, sync.OnceFunc(func() { cancel(nil); close(released) })
}

// Finish ends the recording of a thread that is about to be killed, and of its workers, and waits for it.
func (t *Thread) Finish() {
	t.finishWorkers()
	t.cancelUser(ErrStop)
}

// Abandon drops a thread whose connection now leads to another, as after a page has reloaded.
func (t *Thread) Abandon() {
	t.isAbandoned.Store(true)
	t.cancelUser(ErrRestart)
	t.Meter.Close()
}

func (t *Thread) cancelUser(cause error) {
	t.mu.Lock()
	cancel, released := t.cancel, t.released
	t.isFinished = true
	t.mu.Unlock()
	if cancel != nil {
		cancel(cause)
		<-released
	}
}

// Secure fetches what a thread that may be about to be killed still holds. Its recording goes on if it is not.
func (t *Thread) Secure() {
	const requestTimeout = 200 * time.Millisecond // no slice is running, so there is nothing to fetch
	done := make(chan struct{})
	t.isSecured.Store(true)
	select {
	case t.secureRequests <- done:
		<-done
	case <-time.After(requestTimeout):
	}
}

// HasHadTurn reports whether the program has called its turn function on this thread.
func (t *Thread) HasHadTurn() bool { return t.hasHadTurn.Load() }

// Exited is closed when the thread has said that it exits, and has been detached.
func (t *Thread) Exited() <-chan struct{} { return t.exited }

// KeepSourcesIfAlive calls KeepSources, unless the thread has gone.
func (t *Thread) KeepSourcesIfAlive(recording *model.Recording) {
	select {
	case <-t.exited:
	case <-t.Conn.Closed():
	default:
		if t.KeepSources != nil && !t.isAbandoned.Load() {
			t.KeepSources(recording)
		}
	}
}

func (t *Thread) finishWorkers() {
	t.mu.Lock()
	workers := t.workers
	t.workers = nil
	t.mu.Unlock()
	var finishing sync.WaitGroup
	for _, worker := range workers {
		finishing.Go(worker.Finish)
	}
	finishing.Wait()
}

// Detach lets the thread go on unmeasured. It does not wait for one that is blocked.
func (t *Thread) Detach() {
	if t.isAbandoned.Load() {
		return
	}
	t.detaching.Do(func() {
		if t.Meter.Close(); t.ended == nil {
			t.Meter.SendDetach()
			return
		}
		t.finishWorkers() // they end with it
		ctx, cancel := context.WithTimeout(context.Background(), finishTimeout)
		defer cancel()
		_ = t.Meter.Detach(ctx) // it may end before it answers
		close(t.exited)
	})
}

// noteReport keeps what a report says of the thread, and returns its Ended, if it has one.
func (t *Thread) noteReport(report *meter.Report) error {
	t.hasForeignSampler = t.hasForeignSampler || report.HasForeignSampler
	t.turnName, t.hasAsyncTurns = report.TurnName, report.HasAsyncTurns
	if report.Reason == meter.FirstTurn {
		t.hasHadTurn.Store(true)
	}
	if report.Reason == meter.Exit || report.Reason == meter.Failed || report.Reason == meter.Workload {
		t.ended = &Ended{report.Reason, report.Detail}
		return t.ended
	}
	return nil
}

// AwaitFirstTurn releases a thread that has no slice, and returns when it waits before its first turn.
func (t *Thread) AwaitFirstTurn(ctx context.Context) error {
	if t.Loop == Driven {
		return nil
	}
	t.Meter.SendResume()
	for {
		select {
		case <-ctx.Done():
			return context.Cause(ctx)
		case report, open := <-t.Meter.Reports:
			if !open {
				return t.Meter.Err()
			}
			if err := t.noteReport(report); err != nil || report.Reason == meter.FirstTurn {
				return err
			}
		}
	}
}

// Await evaluates an expression that gives a promise, between slices. Unlike the
// connection's Await, it gives up with an *Ended if the thread exits meanwhile.
func (t *Thread) Await(ctx context.Context, expression string, result any) error {
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	settled := make(chan error, 1)
	go func() { settled <- t.Conn.Await(ctx, expression, result) }()
	for {
		select {
		case err := <-settled:
			return err
		case report, open := <-t.Meter.Reports:
			if !open {
				cancel(t.Meter.Err())
				return <-settled
			}
			if err := t.noteReport(report); err != nil {
				cancel(err)
				return <-settled
			}
		}
	}
}

// Revive lets a thread that ended as a program be used as a workload.
func (t *Thread) Revive() { t.ended, t.Loop = nil, Driven }

// StartSampling starts the protocol's sampler, with a mean of interval bytes between samples.
func (t *Thread) StartSampling(ctx context.Context, interval int64, retention sampler.Retention) error {
	return sampler.SendStart(ctx, t.Conn, interval, retention, t.Meter.Info.CountsAllocations && interval == sampler.Census)()
}

// StopSampling stops it, which forces a full collection, and returns what it saw.
func (t *Thread) StopSampling(ctx context.Context) (*sampler.Profile, error) {
	return t.sendStopSampling(ctx)()
}

func (t *Thread) sendStopSampling(ctx context.Context) (wait func() (*sampler.Profile, error)) {
	stopped := sampler.SendStop(ctx, t.Conn)
	return func() (*sampler.Profile, error) {
		profile, err := stopped()
		if err == nil && t.MapURL != nil {
			profile.MapURLs(t.MapURL)
		}
		return profile, err
	}
}

// SamplerParameters says how to read the turns' allocations from a profile that this thread gave at that interval.
func (t *Thread) SamplerParameters(interval int64) sampler.Parameters {
	parameters := sampler.Parameters{Interval: interval, HeapNumberSize: t.Meter.Info.HeapNumberSize, TurnName: t.turnName}
	if hasAsyncTurns := t.hasAsyncTurns; t.Loop == Driven || t.Loop == Calls {
		parameters.Include = func(e sampler.Estimate) bool {
			return e.Relation == sampler.InTurn || e.Truncated || hasAsyncTurns && (t.Loop == Driven || e.Relation != sampler.TurnCaller)
		}
	}
	return parameters
}

// A Slice is what some turns allocated.
type Slice struct {
	TurnCount int
	HeapBytes int64
}

// RunSlice runs one slice, and leaves the thread waiting between two turns. If the
// thread ends first, the error is an *Ended and the slice has what did run.
func (t *Thread) RunSlice(ctx context.Context, plan meter.Plan) (Slice, error) {
	s := t.newStream(t.Loop, 0)
	if plan.Whole {
		s = t.newStream(Whole, 0)
	}
	s.isPassive = true
	err := s.runSlice(ctx, plan, time.Time{})
	return Slice{s.builder.TurnCount(), s.builder.Series().Sum().Bytes}, err
}
