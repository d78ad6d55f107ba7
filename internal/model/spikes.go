package model

import (
	"cmp"
	"slices"
	"sort"
)

// Quantile returns the value at rank q among the turns, where each turn of a step has the step's value. It is 0 without turns.
func (s Series) Quantile(q float64, getValue func(Step) float64) float64 {
	steps := slices.DeleteFunc(slices.Clone(s), func(step Step) bool { return step.Turns == 0 })
	slices.SortFunc(steps, func(a, b Step) int { return cmp.Compare(getValue(a), getValue(b)) })
	rank := q * float64(s.Sum().Turns)
	for _, step := range steps {
		if rank -= float64(step.Turns); rank <= 0 {
			return getValue(step)
		}
	}
	return 0
}

// MeanMs is the mean duration of the step's turns.
func (s Step) MeanMs() float64 { return s.Ms / float64(max(s.Turns, 1)) }

// MedianMs is the duration of the median measured turn.
func (r *Recording) MedianMs() float64 {
	if len(r.TurnNanos) > 0 {
		return float64(r.TurnNanos.Quantile(0.5)) / 1e6
	}
	return r.Series.Quantile(0.5, Step.MeanMs)
}

// MedianGarbage is the heap plus off-heap bytes of the median measured turn.
func (r *Recording) MedianGarbage() int64 {
	if len(r.TurnGarbage) > 0 {
		return r.TurnGarbage.Quantile(0.5)
	}
	return int64(r.Series.Quantile(0.5, Step.Garbage))
}

// minSlowExcessMs keeps the routine minor collections of a quick loop from counting as slow turns.
const minSlowExcessMs = 2

// frameTolerance allows for jitter in the start of a frame, since a frame's duration includes its wait for the next.
const frameTolerance = 1.25

// DefaultSlowThresholdMs is the duration above which a turn is slow, unless the user chooses one.
func (r *Recording) DefaultSlowThresholdMs() float64 {
	if r.FrameIntervalMs > 0 {
		return frameTolerance * r.FrameIntervalMs
	}
	medianMs := r.MedianMs()
	return medianMs + max(medianMs, minSlowExcessMs)
}

const (
	minSpikeExcessBytes = 64_000
	// MaxCompilerBytes bounds the heap pages that V8's compiler threads add to one turn's counters, and to no site.
	MaxCompilerBytes = 512 << 10
)

// IsGarbageSpike reports whether a turn's garbage is over twice the median, and over 64 kB more.
func IsGarbageSpike(garbage, medianGarbage int64) bool {
	return garbage > medianGarbage+max(medianGarbage, minSpikeExcessBytes)
}

// DivideSamplesAmongSteps sets each step's Bytes to those of the samples of its turns, for a recording without
// a heap counter. It changes nothing if the turns of over a tenth of the sampled bytes are unknown.
func (r *Recording) DivideSamplesAmongSteps(firstTurn int) {
	starts := []int{firstTurn}
	for i, step := range r.Series {
		starts = append(starts, starts[i]+step.Turns)
	}
	bytes, total := make([]int64, len(r.Series)), int64(0)
	for _, sample := range r.Samples {
		for part := range sample.SplitByTurns() {
			for _, share := range part.Turns {
				end := share.First + share.Count
				for i := max(0, sort.SearchInts(starts, share.First+1)-1); i < len(bytes) && starts[i] < end; i++ {
					bytes[i] += share.Bytes * int64(min(end, starts[i+1])-max(share.First, starts[i])) / int64(share.Count)
				}
				total += share.Bytes
			}
		}
	}
	if total > 0 && 10*total >= 9*r.SampledBytes() {
		for i := range r.Series {
			r.Series[i].Bytes = bytes[i]
		}
	}
}
