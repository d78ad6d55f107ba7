package tune

import (
	"math"

	"gcprof/internal/compare"
)

// A tolerance is the change in a measure that does not matter: a share of the defaults' value, or an absolute amount if that is more.
type tolerance struct{ share, minMs float64 }

var tolerances = map[Measure]tolerance{Pause: {share: 0.2}, LongestPause: {0.3, 2}, P99: {0.2, 1}, Time: {share: 0.1}}

const (
	// minPauseShare is the share of the turns' time below which a change in Pause does not matter.
	minPauseShare = 0.02
	// memoryWeight is what a doubling of peak RSS costs in a score, where a halving of one measure of time gains 1.
	memoryWeight = 0.5
)

// A Difference is one measure with the defaults and with a candidate.
type Difference struct {
	Measure Measure
	compare.Change
	tolerance float64
}

// A Verdict compares a candidate with the defaults.
type Verdict struct {
	// Gains lists the measures that clearly fell. Losses lists those that clearly rose, or whose median rose by twice the tolerance.
	Gains, Losses []Difference
	// IsPostponed says that the candidate had no collection of a kind that the defaults had. It may only have moved those past the end of the run.
	IsPostponed bool

	// isPromising says that the median of a measure fell by more than half its tolerance. Among such candidates, a higher score is better.
	isPromising bool
	score       float64
}

func (v Verdict) isClearGain() bool { return len(v.Gains) > 0 && len(v.Losses) == 0 }

func computeTolerance(defaults *Candidate, m Measure) float64 {
	minMs := tolerances[m].minMs
	if time := defaults.Median(Time); m == Pause && time != nil {
		minMs = minPauseShare * *time
	}
	return max(tolerances[m].share**defaults.Median(m), minMs, math.SmallestNonzeroFloat64)
}

// judge compares the runs of a candidate with those of the defaults.
func judge(defaults, candidate *Candidate) (v Verdict) {
	// A run may end just before a collection. So a candidate with fewer of a kind than the
	// defaults is charged one more, and one with none is charged what they cost the defaults.
	var postponedMs float64
	for _, kind := range []Measure{MinorCount, MajorCount} {
		switch count := *candidate.Median(kind); {
		case count >= *defaults.Median(kind):
		case count >= 1:
			postponedMs += candidate.medianPauseOf(kind) / count
		default:
			v.IsPostponed, postponedMs = true, postponedMs+defaults.medianPauseOf(kind)
		}
	}
	for _, m := range []Measure{Pause, LongestPause, P99, Time} {
		before, after := defaults.listValues(m), candidate.listValues(m)
		if before == nil || after == nil {
			continue
		}
		d := Difference{Measure: m, tolerance: computeTolerance(defaults, m)}
		d.Change = compare.ValuesWithTolerance(before, after, d.tolerance)
		isSignificant := d.Clear && min(len(before), len(after)) >= compare.MinRuns
		if d.Difference() > 2*d.tolerance || d.Difference() > 0 && isSignificant {
			v.Losses = append(v.Losses, d)
		}
		// A shorter turn counts as a gain only through the collector: as a lower p99, if its pauses were long enough to set that.
		canGain := m != Time && (m == Pause || !v.IsPostponed) && (m != P99 || *defaults.Median(LongestPause) > d.tolerance && !candidate.isAtP99Boundary())
		charged := d.Change
		if m == Pause {
			charged = compare.ValuesWithTolerance(before, addToEach(after, postponedMs), d.tolerance)
		}
		if !canGain {
			charged.After = max(charged.After, charged.Before)
		}
		if isSignificant && charged.Clear && charged.Difference() < 0 {
			v.Gains = append(v.Gains, d)
		}
		v.isPromising = v.isPromising || charged.Difference() < -d.tolerance/2
		v.score += math.Log2((charged.Before + d.tolerance) / (charged.After + d.tolerance))
	}
	if before, after := defaults.Median(PeakRSS), candidate.Median(PeakRSS); before != nil && after != nil {
		v.score -= memoryWeight * math.Log2(*after / *before)
	}
	return v
}

func addToEach(values []float64, addend float64) []float64 {
	sums := make([]float64, len(values))
	for i, value := range values {
		sums[i] = value + addend
	}
	return sums
}
