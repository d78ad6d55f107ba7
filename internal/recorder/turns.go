package recorder

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"time"

	"github.com/dustin/go-humanize"

	"gcprof/internal/model"
	"gcprof/internal/recorder/meter"
	"gcprof/internal/recorder/timeline"
)

// The warm-up is examined after 2, 4, 8, … turns, and the default measurement is a power of two as well. The
// cost of a turn only chooses among those, and is its CPU time where possible, so a loaded machine runs the same turns.
const (
	// A warm-up costs at least minWarmupMs, or minQuickWarmupMs once it has optimisedTurnCount turns.
	minWarmupMs, minQuickWarmupMs = 500, 125
	// optimisedTurnCount is more calls than V8 needs to optimise a function fully.
	optimisedTurnCount = 8192
	// optimiserBytes is what V8 may allocate for itself in so many turns of a loop that allocates nothing.
	optimiserBytes = 64_000
	// A warm-up has minWarmupTurnCount turns, unless those would cost more than maxWarmupMs, where it ends in any case.
	minWarmupTurnCount = 32
	maxWarmupMs        = 3_000

	// It ends when garbage changes by less than settledShare. At its limit, more than unsettledShare counts as not settled.
	settledShare, unsettledShare = 0.02, 0.05

	// The default measurement costs at most minMeasurementMs, or up to maxMeasurementMs to reach preferredTurnCount.
	minMeasurementMs, maxMeasurementMs = 2_000, 4_500
	preferredTurnCount                 = 256
	minTurnCount, maxTurnCount         = 3, 1 << 26
	// It is cut short if it takes this many times as long as planned.
	measurementTimeFactor = 8
)

// A runtime that counts its work is paced by that, so that two runs are alike.
const (
	countedSliceWork, countedMeasurementWork            = 2_000_000, 30_000_000
	countedWarmupTurnCount, countedMeasurementTurnCount = 100, 1000
)

// A turnRecorder warms up and measures the thread that has the turns.
type turnRecorder struct {
	thread  *Thread
	options Options
	// onMeasuring is called when the warm-up is over, and the thread waits for its first measured turn.
	onMeasuring func(plannedMs float64)

	stream         *stream
	began          time.Time
	goalTurnCount  int     // of the stream; 0 if unknown
	work           int64   // of all slices
	turnCount      int     // likewise
	turnMs, costMs float64 // a turn's elapsed time and its cost in the last slice; 0 before the first
}

// record returns what was recorded, whatever ends the run. The error, if any, is an
// *Ended, the context's cause, or a fault of the connection. The thread is left with sampling off.
func (r *turnRecorder) record(ctx context.Context) (*model.Recording, error) {
	t := r.thread
	t.offHeap.isRequired = r.options.countsOffHeapExactly()
	r.beginStream(0)
	unsettled, err := r.warmUp(ctx)
	endsInWarmup := err != nil
	warmup, _, finishErr := r.stream.finish(ctx, endsInWarmup || !r.stream.info.HasHeapCounter || r.stream.hasWarmupSpike()) // without a counter, the samples tell the rate
	recording := warmup
	if err = cmp.Or(err, finishErr); err == nil {
		r.beginStream(warmup.Turns)
		r.stream.isMeasuring, t.joiner.OffHeap.UncertainCount = true, 0
		err = r.measure(ctx)
		recording, _, finishErr = r.stream.finish(ctx, true)
	}
	if errors.Is(err, ErrStop) {
		err = nil
	}
	if recording.Turns == 0 && warmup.Turns > 0 || endsInWarmup {
		if recording = warmup; warmup.Turns > 0 {
			recording.AddGap(model.GapWarmup, "the run ended during its warm-up, so these are the figures of code that may not be optimised yet")
		}
	} else {
		recording.Warmup, recording.WarmupSeries = warmup.Turns, warmup.Series.Coarsen(512)
		if r.options.Warmup == nil {
			recording.LateWarmup = timeline.ExtractLateWarmup(warmup, recording)
		}
		if unsettled != "" {
			recording.AddGap(model.GapWarmup, unsettled)
		}
	}
	return recording, cmp.Or(err, finishErr)
}

func (r *turnRecorder) beginStream(firstTurn int) {
	r.stream, r.began, r.goalTurnCount = r.thread.newStream(r.thread.Loop, firstTurn), time.Now(), 0
	if r.options.Progress != nil {
		r.stream.onReport = func() {
			r.options.Progress(Progress{Warming: !r.stream.isMeasuring, Turns: r.stream.turnCount, Of: r.goalTurnCount, Elapsed: time.Since(r.began)})
		}
	}
}

// runSlice runs turns until the stream has turnCount of them, or one of the plan's other limits ends the slice.
func (r *turnRecorder) runSlice(ctx context.Context, turnCount int, plan meter.Plan, deadline time.Time) error {
	s, t := r.stream, r.thread
	if err := s.maintainOffHeapProfiler(ctx); err != nil {
		return err
	}
	if s.isWindowFull() || s.window.isPauseRequested {
		if err := s.replaceWindow(ctx); err != nil {
			return err
		}
	}
	plan.Turns, plan.EveryTurn = max(0, turnCount-s.turnCount), r.options.EveryTurn || r.options.Exact
	if s.info.CountsAllocations {
		plan.Work = countedSliceWork
	}
	before, cpuBeforeMs := s.builder.Series().Sum(), s.lastReport.CPUMs
	err := s.runSlice(ctx, plan, deadline)
	after := s.builder.Series().Sum()
	turns := float64(after.Turns - before.Turns)
	if err != nil || turns == 0 {
		return err
	}
	s.checkCounters(ctx)
	r.work, r.turnCount = r.work+s.lastReport.Work, r.turnCount+int(turns)
	insideMs, outsideMs := after.Ms-before.Ms, after.OutsideMs-before.OutsideMs
	r.turnMs = max((insideMs+outsideMs)/turns, 1e-6)
	r.costMs = r.turnMs
	if cpuMs := (s.lastReport.CPUMs - cpuBeforeMs) / turns; cpuBeforeMs > 0 && !t.hasAsyncTurns && outsideMs < insideMs {
		r.costMs = min(max(cpuMs, r.turnMs/4), r.turnMs) // a turn may also sleep
	}
	if s.info.HasHeapCounter {
		bytes := after.Bytes - before.Bytes + after.OutsideBytes - before.OutsideBytes
		if bytes < optimiserBytes && turns >= optimisedTurnCount {
			bytes = 0
		}
		t.bytesPerMs = max(float64(bytes), 1) / turns / r.turnMs
	}
	t.offHeap.mostTurnsCollect = 2*float64(after.Minor+after.Major-before.Minor-before.Major) >= turns
	return nil
}

// runUntil runs slices until the stream has turnCount turns.
func (r *turnRecorder) runUntil(ctx context.Context, turnCount int) (err error) {
	for err == nil && r.stream.turnCount < turnCount {
		err = r.runSlice(ctx, turnCount, meter.Plan{}, time.Time{})
	}
	return err
}

// warmUp returns a sentence for the user if garbage has not settled.
func (r *turnRecorder) warmUp(ctx context.Context) (unsettled string, err error) {
	s := r.stream
	if r.options.Warmup != nil {
		r.goalTurnCount = *r.options.Warmup
	}
	if s.loop != Driven && (r.options.Warmup == nil || r.goalTurnCount > 0) {
		// A program may end before it is warm. Its samples are then all there is.
		policy := newSamplingPolicy(r.options, 0)
		if policy.isWarmup, r.thread.bytesPerMs = true, 0; r.options.Warmup != nil {
			policy.fixedInterval = 0
		}
		if err := s.openWindow(ctx, policy); err != nil {
			return "", err
		}
	}
	if r.options.Warmup != nil {
		// The last slice gives the rate of allocation, and those before it show whether the program makes buffers.
		for shift := 4; shift >= 0 && err == nil; shift-- {
			if s.loop != Frames || shift <= 1 {
				err = r.runUntil(ctx, r.goalTurnCount>>shift)
			}
		}
		return "", err
	}
	if s.keepsSpikes = true; s.info.CountsAllocations {
		return "", cmp.Or(r.sampleWarmup(ctx), r.runSlice(ctx, countedWarmupTurnCount, meter.Plan{}, time.Time{}))
	}
	for turnCount := 2; ; turnCount *= 2 {
		if err := cmp.Or(r.sampleWarmup(ctx), r.runUntil(ctx, turnCount)); err != nil {
			return "", err
		}
		costMs, trend := float64(turnCount)*r.costMs, timeline.MeasureTrend(s.builder.Series())
		isLongEnough := turnCount >= minWarmupTurnCount && (costMs >= minWarmupMs || costMs >= minQuickWarmupMs && turnCount >= optimisedTurnCount)
		switch {
		case isLongEnough && !trend.Exceeds(settledShare):
			return "", nil
		case costMs < maxWarmupMs || turnCount < 4:
			if costMs < minQuickWarmupMs/8 {
				turnCount *= 2 // each slice has a cost of its own
			}
		case trend.Exceeds(unsettledShare):
			return fmt.Sprintf("garbage had not settled after %d turns of warm-up: it went from %s to %s a turn in the last half of them; choose the turns with --warmup and --turns",
				turnCount, humanize.Bytes(uint64(trend.From)), humanize.Bytes(uint64(trend.To))), nil
		default:
			return "", nil
		}
	}
}

// chooseTurnCount returns the default number of turns to measure.
func (r *turnRecorder) chooseTurnCount() int {
	if r.stream.info.CountsAllocations {
		turnCount := min(countedMeasurementTurnCount, countedMeasurementWork*float64(r.turnCount)/float64(max(r.work, 1)))
		unit := math.Pow(10, max(0, math.Floor(math.Log10(max(turnCount, 1)))-1)) // two digits
		return max(minTurnCount, int(math.Floor(turnCount/unit)*unit))
	}
	costMs := min(max(preferredTurnCount*r.costMs, minMeasurementMs), maxMeasurementMs)
	return min(max(minTurnCount, int(math.Exp2(math.Floor(math.Log2(costMs/r.costMs))))), maxTurnCount)
}

func (r *turnRecorder) measure(ctx context.Context) error {
	s, o := r.stream, r.options
	usesDefault := o.Turns == 0 && o.Duration == 0 && (s.loop == Driven || o.Bounded)
	if r.goalTurnCount = o.Turns; usesDefault && r.turnMs > 0 {
		r.goalTurnCount = r.chooseTurnCount()
	}
	plannedMs := float64(r.goalTurnCount) * r.turnMs
	if durationMs := float64(o.Duration) / float64(time.Millisecond); durationMs > 0 && (plannedMs == 0 || durationMs < plannedMs) {
		plannedMs = durationMs
	}
	r.onMeasuring(plannedMs)
	s.checkCounters(ctx)
	policy := newSamplingPolicy(o, plannedMs)
	policy.isWarmup = r.turnMs == 0
	if err := s.openWindow(ctx, policy); err != nil {
		return err
	}
	if usesDefault && r.turnMs == 0 {
		// With no warm-up, the first turn tells the cost of one.
		if err := r.runUntil(ctx, 1); err != nil {
			return err
		}
		r.goalTurnCount = r.chooseTurnCount()
	}
	var deadline time.Time
	if o.Duration > 0 {
		deadline = time.Now().Add(o.Duration)
	} else if usesDefault && !s.info.CountsAllocations {
		deadline = time.Now().Add(time.Duration(measurementTimeFactor*max(float64(r.goalTurnCount)*r.turnMs, minMeasurementMs)) * time.Millisecond)
	}
	mayExtend := usesDefault && !s.info.CountsAllocations
	for r.goalTurnCount == 0 || s.turnCount < r.goalTurnCount {
		var plan meter.Plan
		if !deadline.IsZero() {
			if plan.Ms = float64(time.Until(deadline)) / float64(time.Millisecond); plan.Ms <= 0 {
				break
			}
		}
		hardDeadline := deadline
		if o.Duration == 0 {
			hardDeadline = time.Time{}
		}
		if err := r.runSlice(ctx, r.goalTurnCount, plan, hardDeadline); err != nil {
			return err
		}
		if mayExtend && s.turnCount >= r.goalTurnCount && timeline.HasFewSpikes(s.builder.Series()) {
			r.goalTurnCount, mayExtend = 2*r.goalTurnCount, false
		}
	}
	return nil
}
