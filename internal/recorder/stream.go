package recorder

import (
	"cmp"
	"context"
	"errors"
	"math"
	"time"

	"github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/runtime"

	"gcprof/inspector"
	"gcprof/internal/model"
	"gcprof/internal/recorder/meter"
	"gcprof/internal/recorder/sampler"
	"gcprof/internal/recorder/timeline"
)

const (
	// stallTimeout is how long a thread with turns may go without a report before it is asked for one.
	stallTimeout = 700 * time.Millisecond
	// A thread without turns is watched at intervals that grow between these two. One that is sampled
	// sparsely can wait longer, since no sudden rise in its rate of allocation could flood the sampler.
	minWatchInterval, maxWatchInterval, sparseWatchInterval = 2 * time.Millisecond, 20 * time.Millisecond, 100 * time.Millisecond
	sparseInterval                                          = 128 << 10
	// activityBytes is a change in the heap's size that calls for a reading.
	activityBytes = 64 << 10
	// minLoopCount is how many iterations of the event loop show that a program without turns runs in tasks.
	minLoopCount = 20
	// syncTimeout bounds the wait for a trace that only another thread can flush.
	syncTimeout = 2 * time.Second
)

// errFirstTurn ends the slice of a thread without turns when it gets one.
var errFirstTurn = errors.New("the thread has begun its first turn")

// A stream is one part of a thread's recording while it is made: its warm-up, its measurement, or a time without turns.
type stream struct {
	thread  *Thread
	loop    Loop
	info    meter.RuntimeInfo
	builder *timeline.Builder
	window  samplingWindow
	// pending is the windows whose segments are not all resolved.
	pending []pendingWindow

	isPassive   bool // its user runs the sampler, and the thread is never interrupted
	isMeasuring bool
	keepsSpikes bool // it is an automatic warm-up, whose samples are fetched if it has a spike
	isRunning   bool
	turnCount   int // that have been reported, resolved or not
	lastReport  *meter.Report
	onReport    func()

	lastUsage runtime.GetHeapUsageResult
	lastPoll  time.Time
}

type pendingWindow struct {
	endNs    int64
	profile  *sampler.Profile // nil if the samples were discarded
	interval int64
}

func (t *Thread) newStream(loop Loop, firstTurn int) *stream {
	t.joiner.ToleranceNs, t.joiner.IsTraced = t.ClockToleranceNs, t.Collections != nil
	builder := &timeline.Builder{Layout: loop, FirstTurn: firstTurn, Stacks: &sampler.StackTable{}}
	return &stream{thread: t, loop: loop, info: t.Meter.Info, builder: builder, lastReport: &meter.Report{}, onReport: func() {}}
}

// extendTimeout returns a context that ends finishTimeout after ctx does. Commands on
// their way are seen through, or what they fetch would be lost.
func extendTimeout(ctx context.Context) (context.Context, context.CancelFunc) {
	extended, cancel := context.WithCancelCause(context.WithoutCancel(ctx))
	stop := context.AfterFunc(ctx, func() { time.AfterFunc(finishTimeout, func() { cancel(context.DeadlineExceeded) }) })
	return extended, func() { stop(); cancel(nil) }
}

// runSlice runs a slice to its end, and resolves its segments. With a deadline, it gives up then with ErrStop.
func (s *stream) runSlice(ctx context.Context, plan meter.Plan, deadline time.Time) error {
	t := s.thread
	if t.ended != nil {
		return t.ended
	}
	if err := context.Cause(ctx); err != nil {
		return err
	}
	commands, cancel := extendTimeout(ctx)
	defer cancel()
	plan.Whole, plan.Interval, plan.Sampler = s.loop == Whole, s.window.interval, s.window.settings
	plan.SkipsTurns, s.isRunning = t.HasHadTurn(), true
	if err := t.Meter.Begin(commands, plan); err != nil {
		return err
	}
	if s.loop == Whole {
		s.onReport()
	}
	began := time.Now()
	timer := time.NewTimer(s.nextWatchInterval(0))
	defer timer.Stop()
	for {
		var err error
		select {
		case <-ctx.Done():
			return context.Cause(ctx)
		case report, open := <-t.Meter.Reports:
			if !open {
				return t.Meter.Err()
			}
			if err := s.addReport(report); err != nil || !s.isRunning {
				return cmp.Or(err, s.sync(commands))
			}
			err = s.maintain(commands)
		case done := <-t.secureRequests:
			err = s.secure(commands)
			close(done)
		case <-timer.C:
			if !deadline.IsZero() && !time.Now().Before(deadline) {
				return ErrStop
			}
			err = s.watch(commands)
		}
		if err != nil || !s.isRunning {
			return err
		}
		interval := s.nextWatchInterval(time.Since(began))
		if s.loop == Whole && !deadline.IsZero() {
			interval = min(interval, time.Until(deadline))
		}
		timer.Reset(interval)
	}
}

func (s *stream) nextWatchInterval(elapsed time.Duration) time.Duration {
	switch {
	case s.isPassive:
		return time.Hour
	case s.thread.offHeap.wantsProbe(s):
		return offHeapProbeInterval
	case s.loop != Whole:
		return stallTimeout
	case s.window.currentInterval >= sparseInterval && elapsed > time.Second || !s.info.UsesNodeTrace && elapsed > sparseWatchInterval:
		return sparseWatchInterval
	}
	return min(max(elapsed/2, minWatchInterval), maxWatchInterval)
}

// watch is called when the thread has been silent. Asking for the heap's size leaves no garbage in it, and polling the meter does.
func (s *stream) watch(ctx context.Context) error {
	t := s.thread
	switch {
	case t.offHeap.wantsProbe(s):
		return s.probeOffHeap(ctx)
	case s.loop != Whole && s.info.CountsAllocations:
		return nil // an interruption would make two runs differ
	case s.loop == Whole && !s.info.HasHeapCounter && time.Since(s.lastPoll) < stallTimeout:
		return nil
	case s.loop == Whole && s.info.UsesNodeTrace:
		usage, err := cdp.Call(ctx, t.Conn, runtime.GetHeapUsage, cdp.Empty{})
		change := math.Abs(usage.UsedSize-s.lastUsage.UsedSize) + math.Abs(usage.BackingStorageSize-s.lastUsage.BackingStorageSize)
		if err != nil || change < activityBytes && time.Since(s.lastPoll) < stallTimeout {
			return err
		}
		s.lastUsage = usage
	}
	s.lastPoll = time.Now()
	s.resolve()
	return t.Meter.Poll(ctx)
}

// addReport returns an *Ended or errFirstTurn if the report says so.
func (s *stream) addReport(report *meter.Report) error {
	t := s.thread
	err := t.noteReport(report)
	s.lastReport, s.builder.HasAsyncTurns = report, report.HasAsyncTurns
	s.isRunning = s.isRunning && report.Reason == meter.Progress
	for _, reading := range report.Readings {
		s.turnCount += reading.TurnCount
	}
	t.joiner.TurnsYield = report.HasAsyncTurns || s.loop == Frames || s.loop == Whole && max(report.LoopCount, t.loopCount) >= minLoopCount
	t.loopCount = max(t.loopCount, report.LoopCount)
	t.joiner.AddReadings(report.Readings)
	t.joiner.AddCollections(report.Collections)
	if report.Profile != nil {
		s.pending = append(s.pending, pendingWindow{t.joiner.LastReadingNs(), report.Profile, report.ProfileInterval})
		s.window.currentInterval = cmp.Or(report.NextInterval, report.ProfileInterval)
	}
	s.resolve()
	s.onReport()
	if report.Reason == meter.FirstTurn {
		return errFirstTurn
	}
	return err
}

// resolve passes to the builder all segments whose collections are known, and the windows among them.
func (s *stream) resolve() {
	completeNs := int64(math.MaxInt64)
	if source := s.thread.Collections; source != nil {
		var collections []meter.Collection
		collections, completeNs = source.TakeCollections()
		s.thread.joiner.AddCollections(collections)
	}
	s.resolveUntil(completeNs)
}

func (s *stream) resolveUntil(completeNs int64) {
	t := s.thread
	for ; len(s.pending) > 0 && s.pending[0].endNs <= completeNs; s.pending = s.pending[1:] {
		window := s.pending[0]
		if t.joiner.Resolve(window.endNs, s.builder.AddSegment); window.profile == nil {
			s.builder.SkipWindow()
			continue
		}
		s.builder.AddWindow(s.builder.Stacks.Decode(window.profile, t.SamplerParameters(window.interval)))
		s.pending[0].profile = nil
	}
	t.joiner.Resolve(completeNs, s.builder.AddSegment)
}

// sync resolves all segments so far. Collections that do not arrive in time count as lost.
func (s *stream) sync(ctx context.Context) (err error) {
	if source := s.thread.Collections; source != nil {
		if s.info.UsesNodeTrace && s.info.ThreadID != 0 {
			var cancel context.CancelFunc
			ctx, cancel = context.WithTimeoutCause(ctx, syncTimeout, errSyncTimeout)
			defer cancel()
		}
		if err = source.Sync(ctx, s.thread.joiner.LastReadingNs()); errors.Is(err, errSyncTimeout) {
			err = nil
		}
	}
	s.resolve()
	s.resolveUntil(math.MaxInt64)
	return err
}

var errSyncTimeout = errors.New("the main thread did not flush the trace")

// maintain is called after each report of a running slice.
func (s *stream) maintain(ctx context.Context) error {
	if s.isPassive {
		return nil
	}
	s.checkCounters(ctx)
	return cmp.Or(s.maintainOffHeapProfiler(ctx), s.maintainWindow(ctx))
}

// secure fetches the readings and the samples so far, in the middle of a slice.
func (s *stream) secure(ctx context.Context) error {
	if s.isPassive {
		return nil
	}
	if err := s.thread.Meter.Flush(ctx); err != nil {
		return err
	}
	select {
	case <-ctx.Done():
	case report, open := <-s.thread.Meter.Reports:
		if !open {
			return s.thread.Meter.Err()
		}
		if err := s.addReport(report); err != nil || !s.isRunning {
			return err
		}
	}
	return s.replaceWindow(ctx)
}

func (s *stream) checkCounters(ctx context.Context) {
	if check := s.thread.CheckCounters; check != nil && s.loop != Whole {
		check(ctx, &s.info, s.isMeasuring)
	}
}

// stopSlice ends a running slice wherever it is. It returns errFirstTurn or an *Ended if one of those came first.
func (s *stream) stopSlice(ctx context.Context) (event, err error) {
	t := s.thread
	if !s.isRunning {
		return nil, nil
	}
	// The meter answers with a report; one that it sent by itself may come first.
	for err = t.Meter.Stop(ctx); err == nil || errors.Is(err, inspector.ErrClosed); {
		select {
		case <-ctx.Done():
			return event, context.Cause(ctx)
		case report, open := <-t.Meter.Reports:
			if !open {
				return event, t.Meter.Err()
			}
			if event = cmp.Or(s.addReport(report), event); report.Reason == meter.Stopped {
				return event, nil
			}
		}
	}
	return event, err
}

// finish stops the measuring wherever it is, and fetches what the thread still holds, or with keepsSamples unset
// avoids the collection that this may force. The recording has all that arrived, whatever the error.
func (s *stream) finish(ctx context.Context, keepsSamples bool) (recording *model.Recording, event, err error) {
	t, isRestarting := s.thread, errors.Is(context.Cause(ctx), ErrRestart)
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), finishTimeout+s.estimateFetchTime())
	defer cancel()
	if isRestarting { // the meter has gone with its document, and the sampler has not
		return &model.Recording{}, nil, cmp.Or(s.closeWindow(ctx, false), ErrRestart)
	}
	// The thread may be running on, so the sampler stops before anything slow.
	if event, err = s.stopSlice(ctx); err == nil {
		closed := s.sendCloseWindow(ctx, keepsSamples)
		s.checkCounters(ctx)
		err = cmp.Or(closed(), s.sync(ctx))
	}
	if err == nil && (s.isMeasuring || keepsSamples) {
		err = s.fetchOffHeapProfile(ctx, false)
	}
	s.resolve()
	s.resolveUntil(math.MaxInt64)

	// Without what its collections freed, a counter means nothing.
	hasCollections := t.Collections != nil || s.info.ListsCollections
	if s.builder.LostCollectionCount() > 0 && err == nil && s.info.HasHeapCounter && !s.info.UsesNodeTrace && t.Collections != nil {
		hasCollections, s.info.HasHeapCounter = false, false
	}
	recording = s.builder.Finish(s.info, hasCollections)
	if !hasCollections && t.Collections != nil {
		recording.Warn("the browser lost part of its trace, as it may on a busy machine, so the collections are unknown and the totals are from samples")
	}
	if t.joiner.OffHeap.UncertainCount > 0 && s.isMeasuring {
		recording.AddGap(model.GapOffHeap, "off-heap bytes are a lower bound: collections freed ArrayBuffer storage before gcprof saw any being made; --every-turn counts from the start")
	}
	if t.hasForeignSampler {
		recording.AddGap(model.GapSites, "the program runs V8's heap sampler itself and keeps it, so sites are unknown for that time")
	}
	if s.info.CountsAllocations {
		recording.Runtime.Note = "the engine allocates where V8 does with inlining off, at 64-bit Node's sizes; times and pauses are its own"
	}
	return recording, event, err
}
