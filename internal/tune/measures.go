package tune

import (
	"gcprof/internal/compare"
	"gcprof/internal/model"
)

// A Measure is one figure of a run. Pause and Time are per turn, or totals in a program without turns.
type Measure int

// The measures. Times are in milliseconds.
const (
	Pause Measure = iota
	LongestPause
	P99
	Time // in the turns
	PeakRSS
	MinorCount
	MajorCount
)

// read returns the measure's value in a run.
func (m Measure) read(r *model.Recording) (value float64, isKnown bool) {
	turnCount := float64(max(r.Turns, 1))
	switch m {
	case Pause:
		return r.GC.PauseMs / turnCount, true
	case LongestPause:
		return r.GC.LongestPauseMs, true
	case P99:
		return float64(r.TurnNanos.Quantile(0.99)) / 1e6, len(r.TurnNanos) > 0
	case Time:
		return r.Ms / turnCount, r.Ms > 0
	case MinorCount:
		return float64(r.GC.Minor), true
	case MajorCount:
		return float64(r.GC.Major), true
	}
	if r.PeakRSSBytes == nil {
		return 0, false
	}
	return float64(*r.PeakRSSBytes), true
}

// listValues returns the measure's value in each run, or nil if any is unknown.
func (c *Candidate) listValues(m Measure) (values []float64) {
	for _, run := range c.Runs {
		value, isKnown := m.read(run)
		if !isKnown {
			return nil
		}
		values = append(values, value)
	}
	return values
}

// Median returns the measure's median over the runs, or nil if it is unknown.
func (c *Candidate) Median(m Measure) *float64 {
	if values := c.listValues(m); values != nil {
		return new(compare.Median(values))
	}
	return nil
}

// medianPauseOf returns the part of Pause that is minor collections, for MinorCount, or else major ones and their marking steps.
func (c *Candidate) medianPauseOf(kind Measure) float64 {
	var values []float64
	for _, run := range c.Runs {
		var ms float64
		for _, collection := range run.Collections {
			if collection.Kind != model.Minor && !collection.Forced {
				ms += collection.PauseMs
			}
		}
		if kind == MinorCount {
			ms = run.GC.PauseMs - ms // a long run lists only its longest pauses
		}
		values = append(values, ms/float64(max(run.Turns, 1)))
	}
	return compare.Median(values)
}

// isAtP99Boundary reports whether one more collection would put a pause into over 1% of the turns.
func (c *Candidate) isAtP99Boundary() bool {
	count, limit := *c.Median(MinorCount)+*c.Median(MajorCount), float64(c.Runs[0].Turns)/100
	return count <= limit && count+1 > limit
}
