package compare

import (
	"math"
	"slices"
)

// V8 can inline a call thousands of turns into a run, at a moment that differs between
// runs, and the garbage falls when it does. This file finds the signs of that.

const (
	// lateFactor is how many times longer than one side another may take to be optimised alike.
	lateFactor = 4
	// plateauTurns is the least stay at one rate that is not just the first, unoptimised turns.
	plateauTurns = 100
	// plateauSpread is how far from its rate a plateau may stray, as a share of the rate.
	plateauSpread = 0.05
)

// byGarbage returns the side with more garbage, and the other.
func (r *Result) byGarbage() (higher, lower Side) {
	if r.Garbage.Difference() < 0 {
		return r.Before, r.After
	}
	return r.After, r.Before
}

// withdraw takes the verdict back, and says why.
func (r *Result) withdraw(format string, args ...any) {
	r.Verdict, r.Garbage.Clear, r.Heap.Clear = Unchanged, false, false
	if r.Allocations != nil {
		r.Allocations.Clear = false
	}
	r.Withdrawn = true
	r.warn("no verdict on the difference in garbage: "+format, args...)
}

// firstRate is the garbage a turn with which the measured turns begin.
func firstRate(runs []*recording) float64 {
	return median(mapRuns(runs, func(run *recording) float64 {
		if phases := run.Phases(); len(phases) > 1 {
			return phases[0].Garbage()
		}
		return garbage(run)
	}))
}

// lastRate is the garbage a turn with which they end.
func lastRate(runs []*recording) float64 {
	return median(mapRuns(runs, func(run *recording) float64 {
		if phases := run.Phases(); len(phases) > 1 {
			return phases[len(phases)-1].Garbage()
		}
		return garbage(run)
	}))
}

// fallTurn returns the latest turn at which a run left a long stay at rate for a clearly
// lower one, or 0. Warm-up counts.
func fallTurn(runs []*recording, rate float64) int {
	return slices.Max(mapRuns(runs, func(run *recording) int {
		turn, stayed, left, wasAtRate := 0, 0, 0, false
		for _, step := range slices.Concat(run.WarmupSeries, run.Series) {
			turn += step.Turns
			isAtRate := math.Abs(step.Garbage()-rate) <= plateauSpread*rate
			if isAtRate && (wasAtRate || step.Turns > 1) { // a single turn may be there by chance
				stayed, left = stayed+step.Turns, turn
			}
			wasAtRate = isAtRate
		}
		if stayed < max(plateauTurns, left/3) || left == turn || lastRate([]*recording{run}) > (1-2*plateauSpread)*rate {
			return 0
		}
		return left
	}))
}
