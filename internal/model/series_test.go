package model

import (
	"math"
	"slices"
	"testing"

	"pgregory.net/rapid"
)

func TestASeriesStaysShortAndKeepsItsSums(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		var series Series
		var want Step
		for range rapid.IntRange(1, 3).Draw(t, "runs") {
			step := Step{Turns: rapid.IntRange(1, 500).Draw(t, "turns"), Bytes: rapid.Int64Range(0, 1e7).Draw(t, "bytes"), Minor: 1}
			for range rapid.IntRange(1, 3000).Draw(t, "steps") {
				series = series.Append(step)
				want.Add(step)
			}
		}
		if len(series) > MaxSteps || series.Sum() != want || series.Coarsen(7).Sum() != want || len(series.Coarsen(7)) > 7 {
			t.Fatalf("%d steps add up to %+v, want %+v", len(series), series.Sum(), want)
		}
	})
}

func TestQuantilesAreRightToThreeDigits(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		values := rapid.SliceOfN(rapid.Int64Range(0, 1e12), 1, 200).Draw(t, "values")
		var h Histogram
		for _, value := range values {
			h.Add(value, 1)
		}
		slices.Sort(values)
		for _, q := range []float64{0.5, 0.99, 1} {
			want := values[int(math.Ceil(q*float64(len(values))))-1]
			if got := h.Quantile(q); got < want || float64(got) > 1.01*float64(want) || q == 1 && got != want {
				t.Fatalf("quantile %v is %d, want %d", q, got, want)
			}
		}
	})
}

func TestPhases(t *testing.T) {
	for name, c := range map[string]struct {
		bytes  func(turn int) int64
		starts []int
	}{
		"steady":         {func(i int) int64 { return 1000 + int64(i*7919%100) }, []int{10}},
		"regular spikes": {func(i int) int64 { return int64(i%50/49) * 4e6 }, []int{10}},
		"one spike":      {func(i int) int64 { return int64(min(1, max(0, 1-(i-500)*(i-500)))) * 4e6 }, []int{10}},
		"an early drop":  {func(i int) int64 { return int64(max(0, 1-i/12)) * 262144 }, []int{10, 22}},
		"two rises":      {func(i int) int64 { return 1000 << (i / 700 * 2) }, []int{10, 710, 1410}},
	} {
		r := Recording{Turns: 2000, Warmup: 10}
		for i := range r.Turns {
			r.Series = append(r.Series, Step{Turns: 1, Bytes: c.bytes(i)})
		}
		var starts []int
		for _, phase := range r.Phases() {
			starts = append(starts, phase.First)
		}
		if !slices.Equal(starts, c.starts) {
			t.Errorf("%s: phases start at %v, want %v", name, starts, c.starts)
		}
	}
}
