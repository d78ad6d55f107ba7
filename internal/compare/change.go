package compare

import (
	"math"
	"slices"

	"github.com/aclements/go-moremath/stats"
)

// confidence is that of every interval. It is high because a comparison looks at
// its runs after each round, and because CI repeats it on every commit.
const confidence = 0.99

// MinRuns is the fewest runs a side whose order alone can reach that confidence.
const MinRuns = 5

// A Change is one figure on both sides.
type Change struct {
	Before float64 `json:"before"` // the median run
	After  float64 `json:"after"`
	Low    float64 `json:"low"` // the interval of after − before
	High   float64 `json:"high"`
	Clear  bool    `json:"clear"` // noise does not explain it, and it is large enough to matter
}

// Difference is after − before.
func (c Change) Difference() float64 { return c.After - c.Before }

// estimate compares the runs' values by rank, since the optimiser gives runs distinct
// modes and not a bell curve. The interval is Hodges and Lehmann's, widened by margin.
// With fewer than MinRuns it spans every pair of runs. A change is clear if it is past
// tolerance and all of the interval is past half of that.
func estimate(before, after []float64, margin, tolerance float64) Change {
	var differences []float64
	for _, b := range before {
		for _, a := range after {
			differences = append(differences, a-b)
		}
	}
	slices.Sort(differences)
	trim := 0
	for ranks := (stats.UDist{N1: len(before), N2: len(after)}); ranks.CDF(float64(trim+1)) <= (1-confidence)/2; {
		trim++
	}
	c := Change{
		Before: median(before), After: median(after),
		Low: differences[trim] - margin, High: differences[len(differences)-1-trim] + margin,
	}

	c.Clear = c.Difference() > tolerance && c.Low > tolerance/2 || c.Difference() < -tolerance && c.High < -tolerance/2
	c.Low = max(c.Low, -c.Before) // no figure is negative
	return c
}

func median(values []float64) float64 {
	sorted := slices.Sorted(slices.Values(values))
	return (sorted[len(sorted)/2] + sorted[(len(sorted)-1)/2]) / 2
}

// marginOfMean is half the interval of the mean of independent values.
func marginOfMean(values []float64) float64 {
	if len(values) < 2 {
		return 0
	}
	mean, _, high := stats.MeanCI(values, confidence)
	return high - mean
}

// marginOfVariance is half the interval of a normal error.
func marginOfVariance(variance float64) float64 {
	return stats.StdNormal.InvCDF((1+confidence)/2) * math.Sqrt(variance)
}

func mapRuns[Run, Value any](runs []Run, value func(Run) Value) []Value {
	values := make([]Value, len(runs))
	for i, run := range runs {
		values[i] = value(run)
	}
	return values
}

// Values compares independent measurements of one figure.
func Values(before, after []float64) Change { return estimate(before, after, 0, 0) }
