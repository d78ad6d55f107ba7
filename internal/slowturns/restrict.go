package slowturns

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"gcprof/internal/model"
)

// A Range is the turns from First to Last inclusive, counted from 0, warm-up included.
type Range struct{ First, Last int }

// ParseRange reads "A..B", "A..", "..B" or "A".
func ParseRange(text string) (Range, error) {
	first, last, hasDots := strings.Cut(text, "..")
	if !hasDots {
		last = first
	}
	from, firstErr := strconv.ParseUint(cmp.Or(first, "0"), 10, 31)
	to, lastErr := strconv.ParseUint(cmp.Or(last, strconv.Itoa(math.MaxInt32-1)), 10, 31)
	if firstErr != nil || lastErr != nil || first+last == "" {
		return Range{}, errors.New("expected turn indexes such as 100..200, or 333 for one turn")
	}
	if from > to {
		return Range{}, fmt.Errorf("the first turn, %d, is after the last, %d", from, to)
	}
	return Range{int(from), int(to)}, nil
}

// Count is the number of turns in the range.
func (r Range) Count() int { return max(0, r.Last-r.First+1) }

// Contains reports whether the range has the turn with that index.
func (r Range) Contains(index int) bool { return r.First <= index && index <= r.Last }

// String writes the range as ParseRange reads it.
func (r Range) String() string { return fmt.Sprintf("%d..%d", r.First, r.Last) }

func (r Range) intersect(other Range) Range {
	return Range{max(r.First, other.First), min(r.Last, other.Last)}
}

func scale(value int64, fraction float64) int64 { return int64(math.Round(float64(value) * fraction)) }

// Restrict returns a recording of those turns of r that are in the range. Its Warmup is the index of
// its first turn, and its Whole is r. It fails if r has none of those turns.
func Restrict(r *model.Recording, turns Range) (*model.Recording, error) {
	if r.Turns == 0 || len(r.Series) == 0 {
		return nil, errors.New("the recording has no turns; record a workload, a page, or a program with --turn")
	}
	t := newTimeline(r)
	selected := turns.intersect(t.getRange())
	if selected.Count() == 0 {
		return nil, fmt.Errorf("the recording has only turns %s", t.getRange())
	}
	part := &model.Recording{
		Runtime: r.Runtime, Target: r.Target, Started: r.Started, Turns: selected.Count(), Warmup: selected.First,
		Exact: r.Exact, Interval: r.Interval, Lines: r.Lines, Whole: cmp.Or(r.Whole, r),
		FrameIntervalMs: r.FrameIntervalMs, SlowThresholdMs: r.SlowThresholdMs,
		Gaps: slices.Clone(r.Gaps), Partial: r.Partial, Warnings: slices.Clone(r.Warnings), Samples: t.selectSamples(selected),
	}
	t.copySteps(part, selected)
	t.copyTotals(part, selected)
	if selected.First < r.Warmup && float64(part.SampledBytes()) < 0.5*float64(part.Bytes()) {
		part.Warn(fmt.Sprintf("turns before %d are warm-up, where only spikes have sites; record with --warmup %d for all of them", r.Warmup, selected.First))
	}
	if slices.ContainsFunc(r.Samples, func(s model.Sample) bool { return s.Turns == nil && s.Bytes*100 > r.Garbage() }) {
		part.Warn("sites whose turns are unknown are left out: those of other threads, and all in a recording of format 1")
	}
	return part, nil
}

// copySteps sets the series and the histograms of part.
func (t *timeline) copySteps(part *model.Recording, selected Range) {
	for i := t.findStep(selected.First); i < len(t.steps) && t.starts[i] <= selected.Last; i++ {
		step := t.steps[i]
		if overlap := t.getStepRange(i).intersect(selected); overlap.Count() < step.Turns {
			part.Warn(fmt.Sprintf("turns %s are stored as one sum, so the figures for %s are their means", t.getStepRange(i), overlap))
			step = sliceStep(step, overlap.First-t.starts[i], overlap.Count())
		}
		part.Series = append(part.Series, step)
		if step.Turns == 1 {
			part.IndividualTurnCount++
		}
		addToHistogram(&part.TurnNanos, step.Turns, int64(step.Ms*1e6), int64(step.LongestMs()*1e6))
		if t.recording.TurnGarbage != nil {
			addToHistogram(&part.TurnBytes, step.Turns, step.Bytes, step.LargestGarbage())
			addToHistogram(&part.TurnGarbage, step.Turns, step.Bytes+step.OffHeap, step.LargestGarbage())
		}
	}
}

// addToHistogram adds one turn with the maximum, and the other turns of a step with their mean.
func addToHistogram(h *model.Histogram, turnCount int, sum, maximum int64) {
	h.Add(min(sum, maximum), 1)
	if turnCount > 1 {
		h.Add(sum/int64(turnCount), int64(turnCount-1))
	}
}

// sliceStep returns the mean of a step for turnCount of its turns, from offset.
func sliceStep(step model.Step, offset, turnCount int) model.Step {
	fraction := float64(turnCount) / float64(step.Turns)
	return model.Step{
		Turns: turnCount, StartMs: step.StartMs + float64(offset)*(step.Ms+step.OutsideMs)/float64(step.Turns),
		Bytes: scale(step.Bytes, fraction), OffHeap: scale(step.OffHeap, fraction), Ms: step.Ms * fraction,
		Minor: int(scale(int64(step.Minor), fraction)), Major: int(scale(int64(step.Major), fraction)), PauseMs: step.PauseMs * fraction,
		OutsideMs: step.OutsideMs * fraction, OutsidePauseMs: step.OutsidePauseMs * fraction, OutsideBytes: scale(step.OutsideBytes, fraction),
	}
}

// copyTotals sets the totals and the collections of part from its series.
func (t *timeline) copyTotals(part *model.Recording, selected Range) {
	sum := part.Series.Sum()
	part.Ms = sum.Ms
	if t.recording.HeapBytes != nil {
		part.HeapBytes = &sum.Bytes
	}
	if t.recording.OffHeapBytes != nil {
		part.OffHeapBytes = &sum.OffHeap
	}
	if t.recording.GC == nil {
		return
	}
	var listed model.GC
	for _, source := range t.parts {
		for _, c := range source.Collections {
			if !isBackground(c) && selected.Contains(c.Turn) {
				part.Collections = append(part.Collections, c)
				listed.AddCollection(c)
			}
		}
	}
	// The list of a long run lacks its shortest pauses, which the series includes.
	part.GC = &model.GC{Minor: sum.Minor, Major: sum.Major, PauseMs: sum.PauseMs + sum.OutsidePauseMs, LongestPauseMs: listed.LongestPauseMs, Forced: listed.Forced}
	if elapsedMs := sum.Ms + sum.OutsideMs; elapsedMs > 0 {
		part.GC.TimeShare = part.GC.PauseMs / elapsedMs
	}
}
