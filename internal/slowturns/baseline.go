package slowturns

import (
	"cmp"
	"math"
	"slices"

	"gcprof/internal/model"
)

// A baseline is what the ordinary measured turn of a recording is like.
type baseline struct {
	thresholdMs   float64
	medianMs      float64
	medianGarbage int64
	noiseBytes    int64 // how far sampling error can put a turn above medianGarbage

	// An interval between turns that is longer than maxOutsideMs delays the next turn by its excess over medianOutsideMs.
	medianOutsideMs, maxOutsideMs float64

	hasCauses, hasGarbage bool
	firstMeasuredTurn     int
}

// newBaseline chooses a threshold if thresholdMs is 0.
func newBaseline(t *timeline, thresholdMs float64) baseline {
	r := t.recording
	b := baseline{
		medianMs: r.MedianMs(), medianGarbage: r.MedianGarbage(), firstMeasuredTurn: r.Warmup,
		hasCauses: r.GC != nil, hasGarbage: r.HeapBytes != nil,
	}
	if r.HeapBytes == nil && slices.ContainsFunc(r.Samples, func(s model.Sample) bool { return s.Turns != nil }) {
		// A turn's bytes are the sum of its samples, whose number has a Poisson distribution.
		interval := float64(r.Interval)
		b.hasGarbage, b.noiseBytes = true, int64(5*math.Sqrt(interval*float64(b.medianGarbage))+8*interval)
	}
	b.thresholdMs = cmp.Or(thresholdMs, r.DefaultSlowThresholdMs())

	// The time between turns includes idle time, which varies widely where requests or substeps drive the turns.
	getOutsideMs := func(step model.Step) float64 { return step.OutsideMs / float64(step.Turns) }
	low, high := r.Series.Quantile(0.1, getOutsideMs), r.Series.Quantile(0.9, getOutsideMs)
	b.medianOutsideMs, b.maxOutsideMs = r.Series.Quantile(0.5, getOutsideMs), high+3*(high-low)
	// A timer is late by a millisecond or two on an idle machine.
	b.maxOutsideMs = math.Max(b.maxOutsideMs, 1.25*b.medianOutsideMs)
	return b
}

// classifyTurns returns the turns that are stored individually, in order, without their sites.
// It omits those that stand out only by a collection of what the program's setup allocated.
func (b baseline) classifyTurns(t *timeline) (turns []Turn) {
	for i, step := range t.steps {
		if step.Turns != 1 {
			continue
		}
		if turn := b.classifyTurn(t.starts[i], step); turn.IsLarge || turn.Cause != CauseGC || !t.pauses[turn.Index].FollowsSetup {
			turns = append(turns, turn)
		}
	}
	return turns
}

func (b baseline) classifyTurn(index int, step model.Step) Turn {
	turn := Turn{Index: index, Ms: step.Ms, GCMs: step.PauseMs, Bytes: step.Bytes, OffHeapBytes: step.OffHeap, IsWarmup: index < b.firstMeasuredTurn, hasMajor: step.Major > 0}
	if step.OutsideMs > b.maxOutsideMs {
		turn.DelayMs = step.OutsideMs - b.medianOutsideMs
		turn.Ms += turn.DelayMs
		turn.GCMs += min(step.OutsidePauseMs, turn.DelayMs)
	}
	turn.IsSlow = turn.Ms > b.thresholdMs
	turn.IsLarge = b.hasGarbage && model.IsGarbageSpike(turn.Garbage(), b.medianGarbage) && turn.Garbage() > b.medianGarbage+b.noiseBytes
	switch excessMs := turn.Ms - b.medianMs; {
	case turn.GCMs > 0 && 2*turn.GCMs >= excessMs:
		turn.Cause = CauseGC
	case turn.DelayMs > 0 && 2*turn.DelayMs >= excessMs:
		turn.Cause = CauseOutside
	case b.hasCauses:
		turn.Cause = CauseScript
	}
	return turn
}
