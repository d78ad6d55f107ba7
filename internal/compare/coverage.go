package compare

import (
	"fmt"
	"slices"

	"github.com/dustin/go-humanize"

	"gcprof/internal/model"
)

// judgeOutside keeps garbage that has only moved between the turns from counting as a gain.
func (r *Result) judgeOutside() {
	measureOutside := func(run *recording) (float64, bool) {
		if run.Outside == nil {
			return 0, false
		}
		return float64(run.Outside.Garbage()), true
	}
	rate := func(s model.Step) float64 { return float64(s.OutsideBytes) / float64(s.Turns) }
	before, _, isKnown := r.values(measureOutside)
	if !isKnown {
		return
	}
	// The event loop's own garbage varies with its timing.
	const eventLoopNoiseBytes = 256
	r.Outside = r.measure(max(r.tolerance(), r.Threshold*median(before), eventLoopNoiseBytes), measureOutside, rate)
	rise, net := r.Outside.Difference(), r.Outside.Difference()+r.Garbage.Difference()
	tolerance := max(r.tolerance(), r.Threshold*(r.Garbage.Before+r.Outside.Before), eventLoopNoiseBytes)
	switch {
	case r.Verdict != Worse && r.Outside.Clear && rise > 0 && net > tolerance && r.Outside.Low+r.Garbage.Low > tolerance/2:
		r.Verdict, r.Reason = Worse, fmt.Sprintf("but %s a turn more is made outside turns", humanize.Bytes(uint64(rise)))
	case r.Verdict == Better && r.Outside.Low > 0 && net > -r.tolerance()-rise/20:
		r.Verdict, r.Reason = Unchanged, fmt.Sprintf("but %s a turn has moved outside turns", humanize.Bytes(uint64(rise)))
	}
}

// checkCoverage withdraws a verdict that claims more than the runs measured. pilots are earlier runs that chose the warm-up.
func (r *Result) checkCoverage(pilots []*recording) {
	var err error
	for _, pilot := range pilots {
		// One that ended in its warm-up had no say in it.
		if pilot.Warmup > 0 && pilot.HasGap(model.GapWarmup) {
			err = pilot.CheckCoverage()
		}
	}
	for _, run := range slices.Concat(r.Before.Runs, r.After.Runs) {
		// Garbage that is missing from the side after cannot have made it worse.
		gap := run.CheckCoverage(model.GapOffHeap)
		isExcused := r.Verdict == Worse && model.IsLowerBound(gap) && (slices.Contains(r.After.Runs, run) || r.After.Runs[0].CheckCoverage(model.GapOffHeap) != nil)
		if err == nil && !isExcused {
			err = gap
		}
	}
	if err != nil {
		r.Verdict, r.Reason, r.Withdrawn = NoVerdict, err.Error(), false
	}
}
