package compare

import (
	"math"
	"slices"

	"gcprof/internal/launch"
	"gcprof/internal/model"
)

type recording = model.Recording

const (
	// leastBytes is the least change a turn that counts; the smallest object is larger.
	leastBytes = 8
	// oneOffBytes is what the optimiser may allocate in a run, for code and feedback,
	// however many turns the run has.
	oneOffBytes = 64_000
	// blocks is the number of stretches whose spread stands in for that of runs, where a side has only one.
	blocks = 10
)

// judge works out the figures and the verdict from the runs so far.
func judge(before, after Side, threshold float64) *Result {
	r := &Result{Before: before, After: after, Threshold: threshold, Verdict: Unchanged}
	bytes := r.tolerance()
	r.Garbage = *r.measure(bytes, func(run *recording) (float64, bool) { return totalGarbage(run), true }, model.Step.Garbage)
	r.Heap = r.measure(bytes, func(run *recording) (float64, bool) { return float64(run.Bytes()), true },
		func(s model.Step) float64 { return float64(s.Bytes) / float64(s.Turns) })
	r.OffHeap = r.measure(leastBytes, offHeapBytes,
		func(s model.Step) float64 { return float64(s.OffHeap) / float64(s.Turns) })
	r.Allocations = r.measureAllocations()
	r.Collections = r.measureCollections(func(gc *model.GC) int { return gc.Minor + gc.Major })
	r.Minor = r.measureCollections(func(gc *model.GC) int { return gc.Minor })
	r.Major = r.measureCollections(func(gc *model.GC) int { return gc.Major })
	r.MeasureSlowTurns(0)
	r.Pauses = r.measureCost(func(run *recording) (float64, bool) {
		if run.GC == nil {
			return 0, false
		}
		return run.GC.PauseMs, true
	})
	r.Time = r.measureCost(func(run *recording) (float64, bool) { return run.Ms, run.Ms > 0 })

	if r.Garbage.Clear && r.isOneOff() {
		r.Garbage.Clear, r.Heap.Clear = false, false
	}
	switch {
	case r.Garbage.Clear && r.Garbage.Difference() < 0:
		r.Verdict = Better
	case r.Garbage.Clear:
		r.Verdict = Worse
	}
	r.judgeOutside()
	return r
}

// measureCollections compares a count of collections.
func (r *Result) measureCollections(getCount func(*model.GC) int) *Change {
	c := r.measureCost(func(run *recording) (float64, bool) {
		if run.GC == nil {
			return 0, false
		}
		return float64(getCount(run.GC)), true
	})
	if first := r.Before.Runs[0]; c != nil {
		counted := isExact(first) && c.Low == c.High
		// One more or less depends on how full the heap was at the first turn.
		c.Clear = (c.Clear || counted) && math.Abs(c.Difference()) > perTurn(first, 1.5)
	}
	return c
}

// tolerance is the largest change in garbage that is not worth a verdict.
func (r *Result) tolerance() float64 {
	return max(r.Threshold*median(mapRuns(r.Before.Runs, garbage)), leastBytes)
}

// decided reports whether more runs are unlikely to change the verdict.
func (r *Result) decided() bool {
	// Where most runs of both sides agree, the rest are outliers that more runs would only outvote.
	agreeing, all := 0, slices.Concat(r.Before.Runs, r.After.Runs)
	for _, run := range all {
		if math.Abs(garbage(run)-r.Garbage.Before) <= r.tolerance()/2 {
			agreeing++
		}
	}
	return r.Garbage.Clear || r.isNarrow() || 3*agreeing > 2*len(all)
}

// isNarrow reports whether the interval rules out any change that matters.
func (r *Result) isNarrow() bool {
	return max(-r.Garbage.Low, r.Garbage.High) <= r.tolerance() || r.isOneOff()
}

// isOneOff reports whether the sides differ by no more than the optimiser's own
// allocations, which leave the median turn as it is.
func (r *Result) isOneOff() bool {
	turns := float64(max(min(r.Before.Runs[0].Turns, r.After.Runs[0].Turns), 1))
	if isExact(r.Before.Runs[0]) || max(-r.Garbage.Low, r.Garbage.High)*turns > oneOffBytes {
		return false
	}
	medianTurn := func(run *recording) float64 { return float64(run.TurnGarbage.Quantile(0.5)) }
	moved := median(mapRuns(r.After.Runs, medianTurn)) - median(mapRuns(r.Before.Runs, medianTurn))
	return math.Abs(moved) < leastBytes
}

// isExact reports whether a second run would count the same bytes.
func isExact(run *recording) bool { return run.Runtime.Name == launch.Engine }

func offHeapBytes(run *recording) (float64, bool) {
	if run.OffHeapBytes == nil {
		return 0, false
	}
	return float64(*run.OffHeapBytes), true
}

func totalGarbage(run *recording) float64 { return float64(run.Garbage()) }

func garbage(run *recording) float64 { return perTurn(run, totalGarbage(run)) }

func perTurn(run *recording, total float64) float64 { return total / float64(max(run.Turns, 1)) }

// values returns a figure for each run of each side, unless a run lacks it.
func (r *Result) values(total func(*recording) (float64, bool)) (before, after []float64, known bool) {
	known = true
	value := func(run *recording) float64 {
		sum, has := total(run)
		known = known && has
		return perTurn(run, sum)
	}
	before, after = mapRuns(r.Before.Runs, value), mapRuns(r.After.Runs, value)
	return before, after, known
}

// measure compares a figure in bytes; rate gives the same figure for a stretch of turns.
func (r *Result) measure(tolerance float64, total func(*recording) (float64, bool), rate func(model.Step) float64) *Change {
	before, after, known := r.values(total)
	if !known {
		return nil
	}
	margin := 0.0
	if first, second := r.Before.Runs[0], r.After.Runs[0]; min(len(before), len(after)) == 1 {
		margin = marginWithinRuns(first, second, rate)
	}
	return new(estimate(before, after, margin, tolerance))
}

// marginWithinRuns estimates the noise of a difference from two runs alone. Where both
// ran the same turns, what the turns make by design is no noise: the question is only
// whether one side stays above the other.
func marginWithinRuns(before, after *recording, rate func(model.Step) float64) float64 {
	switch {
	case before.HeapBytes == nil || after.HeapBytes == nil:
		return marginOfVariance(samplingVariance(before) + samplingVariance(after))
	case before.Turns == 0 || isExact(before) && sameTurns(before, after):
		return 0
	}
	b, a := mapRuns(before.Series.Coarsen(blocks), rate), mapRuns(after.Series.Coarsen(blocks), rate)
	if !sameTurns(before, after) || len(a) != len(b) {
		return math.Hypot(marginOfMean(b), marginOfMean(a))
	}
	for i := range a {
		a[i] -= b[i]
	}
	return marginOfMean(a)
}

func sameTurns(a, b *recording) bool { return a.Warmup == b.Warmup && a.Turns == b.Turns }

func samplingVariance(run *recording) (variance float64) {
	for _, s := range run.Samples {
		variance += run.Variance(s)
	}
	return perTurn(run, perTurn(run, variance))
}

// measureAllocations compares counts, which come from samples and carry their error.
func (r *Result) measureAllocations() *Change {
	before, after, known := r.values(func(run *recording) (float64, bool) {
		count, known := run.Allocations()
		return float64(count), known
	})
	if !known {
		return nil
	}
	variance := 0.0
	for _, side := range []Side{r.Before, r.After} {
		run := side.Runs[0]
		for _, s := range run.Samples {
			if s.Count > 0 && s.Bytes > 0 {
				perByte := perTurn(run, float64(s.Count)/float64(s.Bytes))
				variance += run.Variance(s) * perByte * perByte / float64(len(side.Runs))
			}
		}
	}
	return new(estimate(before, after, marginOfVariance(variance), max(r.Threshold*median(before), 0.5)))
}

// measureCost compares a figure that depends on the machine, and so is never clear from a few runs.
func (r *Result) measureCost(total func(*recording) (float64, bool)) *Change {
	before, after, known := r.values(total)
	if !known {
		return nil
	}
	c := estimate(before, after, 0, r.Threshold*slices.Min(before))
	if min(len(before), len(after)) < MinRuns {
		// So few runs cannot rule out that nothing changed.
		if c.Clear = false; c.Low < c.High {
			c.Low, c.High = min(c.Low, 0), max(c.High, 0)
		}
	}
	return &c
}
