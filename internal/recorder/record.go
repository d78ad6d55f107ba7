package recorder

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"sync"
	"time"

	"gcprof/inspector"
	"gcprof/internal/model"
	"gcprof/internal/recorder/meter"
)

// Options says what to record. The zero value chooses everything from the run itself.
type Options struct {
	Turns     int           // to measure
	Warmup    *int          // turns to run first
	Duration  time.Duration // stop after measuring for this long
	Exact     bool          // count every allocation
	Interval  int64         // or sample with this many bytes between samples
	EveryTurn bool          // measure even the quickest turns individually, so that the largest is known

	// Bounded ends a program's own loop after a default number of turns, as a workload's is.
	Bounded bool
	// ExactOffHeap records what each collection frees off the heap from the start, whatever that costs.
	ExactOffHeap bool
	// TimingOnly leaves the sampler and the off-heap profiler off, since both lengthen pauses, and reads the peak RSS.
	// The recording has no sites, and its off-heap bytes are a lower bound.
	TimingOnly bool

	// Progress is called about twice a second.
	Progress func(Progress)
}

func (o Options) countsOffHeapExactly() bool { return o.ExactOffHeap || o.Exact || o.EveryTurn }

// Progress says how far a run is.
type Progress struct {
	Warming   bool
	Turns, Of int // Of is 0 if not known
	Elapsed   time.Duration
}

// An Event is news of a program's threads. Exactly one of its fields is set.
type Event struct {
	Thread     *Thread // has started; it waits to be recorded or detached
	Unfollowed string  // a sentence on a thread or process that cannot be recorded
	Restart    bool    // the threads so far have gone, and what they did does not count
}

// ErrRestart is the error of a recording that an Event has discarded.
var ErrRestart = errors.New("the program started again")

// A Result is the recording of a program.
type Result struct {
	// Recording is nil if the program had no thread, or should have had turns and had none.
	Recording *model.Recording
	Threads   []*Thread

	// IsComplete says that the turns or the time that were asked for have passed, and the program still runs.
	IsComplete bool
	// Waiting is the thread that then waits between two turns. With Ended, it is the one that ended.
	Waiting *Thread
	// Ended is set if a workload ended, or a program turned out to be one.
	Ended *Ended
}

// A part is a recording of one thread.
type part struct {
	model.Labelled
	phase    phase
	hasTurns bool
}

// A group is the state of one call of Record.
type group struct {
	options Options
	phases  *phaseCoordinator
	stop    context.CancelCauseFunc

	mu     sync.Mutex
	result Result
	parts  []part
	gaps   []string
	err    error

	peakRSS map[*Thread]int64 // by the main thread of each process; 0 is unknown
}

// Record records each thread that events announce, until they end, the options' limits are reached or ctx
// ends. With an error it still returns what was recorded. Threads that have exited are detached; no other is.
func Record(ctx context.Context, events <-chan Event, o Options) (Result, error) {
	recording, stop := context.WithCancelCause(ctx)
	defer stop(nil)
	g := &group{options: o, stop: stop, phases: newPhaseCoordinator(), peakRSS: map[*Thread]int64{}}
	var running sync.WaitGroup
	for recording.Err() == nil {
		select {
		case <-recording.Done():
		case event, open := <-events:
			switch {
			case !open:
				stop(ErrStop)
			case event.Restart:
				stop(ErrRestart)
			case event.Thread == nil:
				g.gaps = append(g.gaps, event.Unfollowed)
			default:
				event.Thread.isTimingOnly = o.TimingOnly
				threadCtx, release := event.Thread.Acquire(recording)
				follower := g.phases.join(event.Thread)
				g.mu.Lock()
				g.result.Threads = append(g.result.Threads, event.Thread)
				g.mu.Unlock()
				running.Go(func() {
					defer release()
					g.recordThread(threadCtx, follower)
				})
			}
		}
	}
	running.Wait()
	if cause := context.Cause(recording); !errors.Is(cause, ErrStop) {
		g.err = cause
	}
	if !errors.Is(g.err, ErrRestart) {
		g.result.Recording = g.combine()
	}
	return g.result, g.err
}

// Record records a single thread. The thread is left with sampling off.
func (t *Thread) Record(ctx context.Context, o Options) (*model.Recording, error) {
	events, done := make(chan Event, 1), make(chan struct{})
	defer close(done)
	events <- Event{Thread: t}
	go func() {
		select {
		case <-t.Conn.Closed():
		case <-t.Exited():
		case <-done:
		}
		close(events)
	}()
	result, err := Record(ctx, events, o)
	return result.Recording, err
}

// recordThread records a thread until it ends or ctx does.
func (g *group) recordThread(ctx context.Context, f *follower) {
	t := f.thread
	var err error
	switch t.Loop {
	case Whole:
		g.phases.leave(f)
		err = g.recordWhole(ctx, t)
	case Driven:
		err = g.recordTurns(ctx, f)
	default:
		if err = g.followPhases(ctx, f); errors.Is(err, errFirstTurn) {
			err = g.recordTurns(ctx, f)
		}
	}
	g.phases.leave(f)

	g.mu.Lock()
	ended, hasEnded := errors.AsType[*Ended](err)
	switch {
	case hasEnded && (t.Loop == Driven || ended.Reason == meter.Workload):
		g.result.Waiting, g.result.Ended = t, ended
		g.stop(ErrStop)
	case hasEnded:
		defer t.Detach()
	case errors.Is(err, inspector.ErrClosed) || errors.Is(err, context.DeadlineExceeded) || ctx.Err() != nil:
	case err == nil:
		if g.result.IsComplete = true; t.Loop != Whole && g.result.Waiting == nil {
			g.result.Waiting = t
		}
		g.stop(ErrStop)
	default:
		g.err = cmp.Or(g.err, err)
		g.stop(ErrStop)
	}
	g.mu.Unlock()
}

// addPart keeps a recording, which is partial if err says that its thread was lost.
func (g *group) addPart(t *Thread, recording *model.Recording, p phase, hasTurns bool, err error) {
	switch {
	case errors.Is(err, inspector.ErrClosed) && !t.isSecured.Load():
		recording.Partial = t.Label + " died, and its last window with it"
	case errors.Is(err, context.DeadlineExceeded):
		recording.Partial = t.Label + " did not answer for its last window"
	}
	t.mu.Lock()
	isLeaving := t.isFinished || t.ended != nil
	t.mu.Unlock()
	if isLeaving {
		t.KeepSourcesIfAlive(recording)
	}
	g.readPeakRSS(t)
	g.mu.Lock()
	defer g.mu.Unlock()
	g.parts = append(g.parts, part{model.Labelled{Label: t.Label, Recording: recording}, p, hasTurns})
}

func (g *group) recordWhole(ctx context.Context, t *Thread) error {
	s, began := t.newStream(Whole, 0), time.Now()
	if g.options.Progress != nil {
		s.onReport = func() { g.options.Progress(Progress{Elapsed: time.Since(began)}) }
	}
	var deadline time.Time
	if g.options.Duration > 0 {
		deadline = began.Add(g.options.Duration)
	}
	err := g.runWithoutTurns(ctx, s, 0, deadline)
	recording, event, finishErr := s.finish(ctx, true)
	if errors.Is(err, ErrStop) {
		err = nil
	}
	g.addPart(t, recording, noTurns, false, cmp.Or(finishErr, err))
	return cmp.Or(event, finishErr, err)
}

func (g *group) runWithoutTurns(ctx context.Context, s *stream, plannedMs float64, deadline time.Time) error {
	s.isMeasuring, s.thread.offHeap.isRequired = true, g.options.countsOffHeapExactly()
	commands, cancel := extendTimeout(ctx)
	defer cancel()
	if err := cmp.Or(s.maintainOffHeapProfiler(commands), s.openWindow(commands, newSamplingPolicy(g.options, plannedMs))); err != nil {
		return err
	}
	return s.runSlice(ctx, meter.Plan{}, deadline)
}

func (g *group) recordTurns(ctx context.Context, f *follower) error {
	t := f.thread
	g.phases.lead(ctx, f, warmingUp, 0)
	r := &turnRecorder{thread: t, options: g.options, onMeasuring: func(plannedMs float64) { g.phases.lead(ctx, f, measuring, plannedMs) }}
	recording, err := r.record(ctx)
	if err == nil && ctx.Err() == nil {
		g.phases.awaitScheduledWork(ctx, f)
	}
	recordedPhase := measuring
	if !r.stream.isMeasuring || r.stream.turnCount == 0 {
		recordedPhase = warmingUp
	}
	g.addPart(t, recording, recordedPhase, true, err)
	return err
}

// followPhases records a thread without turns whenever another has some. It returns errFirstTurn if this one gets turns too.
func (g *group) followPhases(ctx context.Context, f *follower) error {
	t := f.thread
	for {
		current, phaseCtx, cancel := g.phases.current(ctx)
		var err error
		if current.phase == noTurns && t.Loop != Frames {
			g.phases.acknowledge(f, current)
			if err = t.AwaitFirstTurn(phaseCtx); err == nil {
				err = errFirstTurn
			}
		} else if err = t.Conn.Evaluate(phaseCtx, "0", nil); err == nil { // a thread that is blocked runs no JavaScript, and is left alone
			err = g.recordPhase(phaseCtx, f, current)
		}
		cancel()
		if errors.Is(err, errFirstTurn) && t.Loop == Frames && g.phases.hasLeader() {
			err = errNextPhase // the page's frames are the turns, not those of a worker's canvas
		}
		if !errors.Is(err, errNextPhase) {
			return err
		}
	}
}

func (g *group) recordPhase(ctx context.Context, f *follower, current phaseState) error {
	t := f.thread
	s := t.newStream(Whole, 0)
	s.onReport = func() { g.phases.acknowledge(f, current) }
	s.info.HasHeapCounter = s.info.HasHeapCounter && s.info.HasOffHeapCounter // a page's has both in one
	err := g.runWithoutTurns(ctx, s, current.plannedMs, time.Time{})
	isSuperseded := errors.Is(err, errFirstTurn) && current.phase != measuring || errors.Is(err, errNextPhase) && g.phases.isPast(current.phase)
	// Without a counter, only a window's samples tell the rate for the next.
	recording, event, finishErr := s.finish(ctx, !isSuperseded || !s.info.HasHeapCounter && current.phase == warmingUp)
	if recording.Ms > 0 && recording.HeapBytes != nil {
		t.bytesPerMs = max(float64(*recording.HeapBytes), 1) / recording.Ms
	}
	if !isSuperseded {
		g.addPart(t, recording, current.phase, false, cmp.Or(finishErr, err))
	}
	return cmp.Or(event, finishErr, err)
}

// combine joins the parts of the latest phase that any thread with turns has reached.
func (g *group) combine() *model.Recording {
	latest := noTurns
	for _, p := range g.parts {
		if p.hasTurns && (p.Turns > 0 || p.Partial != "") {
			latest = max(latest, p.phase)
		}
	}
	order := func(p part) int {
		return slices.IndexFunc(g.result.Threads, func(t *Thread) bool { return t.Label == p.Label })
	}
	slices.SortStableFunc(g.parts, func(a, b part) int { return cmp.Compare(order(a), order(b)) })
	var withTurns, without []model.Labelled
	for _, p := range g.parts {
		switch {
		case p.phase != latest || p.hasTurns && p.Turns == 0 && p.Partial == "":
		case p.hasTurns:
			withTurns = append(withTurns, p.Labelled)
		case len(without) == 0 || p.Garbage() > 0 || p.Partial != "":
			without = append(without, p.Labelled)
		}
	}
	var recording *model.Recording
	switch {
	case len(withTurns) == 1:
		recording = withTurns[0].Recording
		recording.AddBackground(withTurns[0].Label, without)
	case len(withTurns) > 1:
		recording = model.Combine(withTurns)
		recording.AddBackground("", without)
	case len(without) > 0:
		recording = model.Combine(without)
		recording.GC = cmp.Or(recording.GC, without[0].GC) // a browser lists only those of the page
	default:
		return nil
	}
	recording.PeakRSSBytes = g.sumPeakRSS()
	for _, gap := range g.gaps {
		recording.AddGap(model.GapThread, gap)
	}
	return recording
}
