package compare

import (
	"cmp"
	"slices"

	"gcprof/internal/slowturns"
)

// MeasureSlowTurns sets P99, SlowTurns and SlowThresholdMs. Both sides have one threshold:
// thresholdMs or, if that is 0, the median of those of the runs before.
func (r *Result) MeasureSlowTurns(thresholdMs float64) {
	r.P99, r.SlowTurns = nil, nil
	if slices.ContainsFunc(slices.Concat(r.Before.Runs, r.After.Runs), func(run *recording) bool {
		return run.Turns == 0 || len(run.Series) == 0 || len(run.TurnNanos) == 0
	}) {
		return
	}
	r.SlowThresholdMs = cmp.Or(thresholdMs, median(mapRuns(r.Before.Runs, func(run *recording) float64 {
		return cmp.Or(run.SlowThresholdMs, run.DefaultSlowThresholdMs())
	})))
	// measureCost divides each value by its run's turns.
	r.P99 = r.measureCost(func(run *recording) (float64, bool) {
		return float64(run.TurnNanos.Quantile(0.99)) / 1e6 * float64(run.Turns), true
	})
	r.SlowTurns = r.measureCost(func(run *recording) (float64, bool) {
		judged := *run
		judged.SlowThresholdMs = r.SlowThresholdMs
		slowCount := slowturns.Analyze(&judged, slowturns.Options{CountsOnly: true}).MeasuredSlowCount
		return float64(slowCount) * float64(r.Before.Runs[0].Turns), true
	})
}
