package timeline

import (
	"cmp"
	"slices"

	"gcprof/internal/model"
)

const (
	// settledStepCount is how many steps in a row show that the first, unoptimised turns are over.
	settledStepCount = 8
	// A spike is rare unless more than maxRareCount turns are within sizeTolerance of its garbage.
	maxRareCount, sizeTolerance = 3, 0.2
	// minSpikeCount is how many spikes a default measurement needs to show their period and their share of the mean.
	minSpikeCount = 8
	// maxWarmupSpikeCount bounds the turns of a warm-up whose samples are kept.
	maxWarmupSpikeCount = 16
	// lateWarmupStepCount is the resolution of a late warm-up's series, beside its worst turns.
	lateWarmupStepCount = 512
)

// A spike is a single turn with far more garbage than the median.
type spike struct {
	index   int
	garbage int64
}

// findSpikes returns, largest first, the spikes with at least minExcessBytes above the median.
func findSpikes(series model.Series, firstTurn int, medianGarbage, minExcessBytes int64) (spikes []spike) {
	for _, step := range series {
		if garbage := step.Bytes + step.OffHeap; step.Turns == 1 && model.IsGarbageSpike(garbage, medianGarbage) && garbage-medianGarbage >= minExcessBytes {
			spikes = append(spikes, spike{firstTurn, garbage})
		}
		firstTurn += step.Turns
	}
	slices.SortStableFunc(spikes, func(a, b spike) int { return cmp.Compare(b.garbage, a.garbage) })
	return spikes
}

// isRare reports whether few of all spikes have about the garbage of s.
func (s spike) isRare(all []spike) bool {
	count := 0
	for _, other := range all {
		if float64(max(other.garbage-s.garbage, s.garbage-other.garbage)) <= sizeTolerance*float64(s.garbage) {
			if count++; count > maxRareCount {
				return false
			}
		}
	}
	return true
}

// skipUnoptimised returns the steps of a warm-up from the first one at which
// turns are about as quick and as small as the medians, and the index of its first turn.
func skipUnoptimised(warmup model.Series, medianMs float64, medianGarbage int64) (late model.Series, firstTurn int) {
	for start := 1; start+settledStepCount <= len(warmup); start++ {
		settledCount := 0
		for _, step := range warmup[start : start+settledStepCount] {
			if step.MeanMs() <= 2*medianMs+0.05 && step.Garbage() <= 1.25*float64(medianGarbage)+4096 {
				settledCount++
			} else if settledCount == 0 {
				break
			}
		}
		if 2*settledCount >= settledStepCount {
			return warmup[start:], warmup[:start].Sum().Turns
		}
	}
	return nil, 0
}

// HasRareSpike reports whether a warm-up has, from firstTurn on, a notable spike that the measurement is unlikely to repeat.
func HasRareSpike(warmup model.Series, firstTurn int) bool {
	lastHalf := warmup[len(warmup)/2:]
	medianGarbage := int64(lastHalf.Quantile(0.5, model.Step.Garbage))
	late, lateTurn := skipUnoptimised(warmup, lastHalf.Quantile(0.5, model.Step.MeanMs), medianGarbage)
	spikes := findSpikes(late, lateTurn, medianGarbage, model.MaxCompilerBytes)
	return slices.ContainsFunc(spikes, func(s spike) bool { return s.index >= firstTurn && s.isRare(spikes) })
}

// HasFewSpikes reports whether a measurement has notable spikes, but too few to show their period.
func HasFewSpikes(series model.Series) bool {
	count := len(findSpikes(series, 0, int64(series.Quantile(0.5, model.Step.Garbage)), model.MaxCompilerBytes))
	return count > 0 && count < minSpikeCount
}

// findSlowest returns the indexes of the slow turns of a warm-up that are among the slowest of the whole run.
func findSlowest(warmup model.Series, firstTurn int, measured *model.Recording) (indexes []int) {
	const rank = 10
	all := slices.Concat(warmup, measured.Series)
	minMs := max(all.Quantile(1-rank/float64(all.Sum().Turns), model.Step.MeanMs), measured.DefaultSlowThresholdMs())
	for _, step := range warmup {
		if step.Turns == 1 && step.Ms > minMs {
			indexes = append(indexes, firstTurn)
		}
		firstTurn += step.Turns
	}
	return indexes
}

// ExtractLateWarmup returns the model.Recording.LateWarmup of a measurement, or nil if the warm-up has no such part.
func ExtractLateWarmup(warmup, measured *model.Recording) *model.Recording {
	medianGarbage := measured.MedianGarbage()
	series, firstTurn := skipUnoptimised(warmup.Series, measured.MedianMs(), medianGarbage)
	if series == nil {
		return nil
	}
	late := &model.Recording{
		Warmup: firstTurn, Turns: warmup.Turns - firstTurn, Exact: warmup.Exact, Interval: warmup.Interval, Lines: warmup.Lines,
		Series: slices.Clone(series.Summarize(lateWarmupStepCount)),
	}
	offsetMs := float64(warmup.Started.Sub(measured.Started).Microseconds()) / 1e3
	for i := range late.Series {
		late.Series[i].StartMs += offsetMs
	}
	minorCount := 0
	for _, c := range warmup.Collections {
		if c.Kind == model.Minor {
			minorCount++
			c.FollowsSetup = minorCount <= 2
		}
		if c.StartMs += offsetMs; c.Turn >= firstTurn && c.Turn < warmup.Turns && !c.Forced {
			late.Collections = append(late.Collections, c)
		}
	}
	// A frequent spike has its samples in the measurement, and pprof would add these to its totals.
	spikes := findSpikes(series, firstTurn, medianGarbage, 0)
	all := slices.Concat(spikes, findSpikes(measured.Series, warmup.Turns, medianGarbage, 0))
	isKept := map[int]bool{}
	for _, s := range spikes {
		if len(isKept) < maxWarmupSpikeCount && (len(all) <= maxWarmupSpikeCount || s.isRare(all)) {
			isKept[s.index] = true
		}
	}
	for _, index := range findSlowest(series, firstTurn, measured) {
		isKept[index] = true
	}
	for _, sample := range warmup.Samples {
		for part := range sample.SplitByTurns() {
			if part.Turns != nil && part.Turns[0].Count == 1 && isKept[part.Turns[0].First] {
				late.Samples = append(late.Samples, part)
			}
		}
	}
	return late
}
