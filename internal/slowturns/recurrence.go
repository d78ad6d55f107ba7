package slowturns

import (
	"cmp"
	"maps"
	"math"
	"slices"

	"gcprof/internal/model"
)

const (
	minOccurrenceCount = 4
	// minHitRate is the share of the turns that a period predicts which must be spikes.
	minHitRate = 0.9
	// maxChance bounds the probability that spikes at random turns fit some period as well.
	maxChance = 1e-4
	// A turn that waits for the clock can lock to the scheduler's time slices, which are a few turns long.
	// Below minTimePeriod turns, a spike in time alone must therefore have no miss.
	minTimePeriod = 10
	// neighbourCount is how many later spikes each spike is paired with, to propose periods.
	neighbourCount = 16
	// maxCandidateCount bounds the periods that are tested in one search.
	maxCandidateCount = 32
)

// A group is the turns of one recurrence.
type group struct {
	Recurrence
	members       []Turn
	medianMs      float64
	medianGarbage float64
}

// A groupIndex has the group of each turn that recurs.
type groupIndex map[int]*group

// findByGarbage returns nil for a turn that has more in it than the recurring spike.
func (index groupIndex) findByGarbage(turn Turn) *group {
	if g := index[turn.Index]; g != nil && (!turn.IsLarge || float64(turn.Garbage()) <= 1.5*g.medianGarbage) {
		return g
	}
	return nil
}

// findByTime is findByGarbage, but also returns nil for a turn that a major collection made much slower than the rest of its group.
func (index groupIndex) findByTime(turn Turn) *group {
	if g := index.findByGarbage(turn); g != nil && (!turn.hasMajor || turn.Cause != CauseGC || turn.Ms <= 2*g.medianMs) {
		return g
	}
	return nil
}

// A periodSearch looks for periods among the spikes of one measure.
type periodSearch struct {
	timeline *timeline
	// mayHaveSpike tests a step of several turns by its maxima.
	mayHaveSpike func(model.Step) bool
	// isNoisy says that the operating system also causes such spikes, so a period must hold over all measured turns.
	isNoisy bool
}

// findRecurrences groups the spikes in garbage, and then the other turns that are slow without their pauses.
// Collections alone are no recurrence: every loop that allocates steadily has them at regular intervals.
func findRecurrences(t *timeline, b baseline, turns []Turn) groupIndex {
	index := groupIndex{}
	addGroup := func(g *group) {
		g.medianMs = findMedian(g.members, func(turn Turn) float64 { return turn.Ms })
		g.medianGarbage = findMedian(g.members, func(turn Turn) float64 { return float64(turn.Garbage()) })
		for _, turn := range g.members {
			index[turn.Index] = g
		}
	}
	selectSpikes := func(isSpike func(Turn) bool) []Turn {
		return slices.DeleteFunc(slices.Clone(turns), func(turn Turn) bool { return !isSpike(turn) })
	}
	large := selectSpikes(func(turn Turn) bool { return turn.IsLarge })
	search := periodSearch{t, func(step model.Step) bool { return model.IsGarbageSpike(step.LargestGarbage(), b.medianGarbage) }, false}
	for _, g := range search.findGroups(large, index) {
		addGroup(g)
	}
	for _, g := range findApproximateGroups(slices.DeleteFunc(large, func(turn Turn) bool { return index[turn.Index] != nil })) {
		addGroup(g)
	}
	search = periodSearch{t, func(step model.Step) bool { return step.LongestMs() > b.thresholdMs }, true}
	for _, g := range search.findGroups(selectSpikes(func(turn Turn) bool { return turn.Ms-turn.GCMs > b.thresholdMs }), index) {
		addGroup(g)
	}
	return index
}

func findMedian(turns []Turn, getValue func(Turn) float64) float64 {
	values := make([]float64, len(turns))
	for i, turn := range turns {
		values[i] = getValue(turn)
	}
	slices.Sort(values)
	return values[len(values)/2]
}

// findGroups repeatedly takes the period that explains the most spikes which are in no group yet.
func (s periodSearch) findGroups(spikes []Turn, existing groupIndex) (groups []*group) {
	isSpike := map[int]bool{}
	for _, turn := range spikes {
		isSpike[turn.Index] = true
	}
	spikes = slices.DeleteFunc(slices.Clone(spikes), func(turn Turn) bool { return existing[turn.Index] != nil })
	for len(spikes) >= minOccurrenceCount {
		var best *group
		for _, period := range proposePeriods(spikes) {
			if g := s.testPeriod(spikes, isSpike, period); g != nil && (best == nil || len(g.members) > len(best.members)) {
				best = g
			}
		}
		if best == nil {
			break
		}
		groups = append(groups, best)
		spikes = slices.DeleteFunc(spikes, func(turn Turn) bool { return (turn.Index-best.First)%best.Period == 0 })
	}
	return groups
}

// proposePeriods returns the most frequent distances between nearby spikes.
func proposePeriods(spikes []Turn) []int {
	counts := map[int]int{}
	for i, turn := range spikes {
		for _, later := range spikes[i+1 : min(i+1+neighbourCount, len(spikes))] {
			counts[later.Index-turn.Index]++
		}
	}
	maps.DeleteFunc(counts, func(period, count int) bool { return period < 2 || count < minOccurrenceCount/2 })
	periods := slices.SortedFunc(maps.Keys(counts), func(a, b int) int { return cmp.Or(cmp.Compare(counts[b], counts[a]), cmp.Compare(a, b)) })
	return periods[:min(len(periods), maxCandidateCount)]
}

// testPeriod returns the spikes at the period's most frequent phase, if they are regular beyond chance.
func (s periodSearch) testPeriod(spikes []Turn, isSpike map[int]bool, period int) *group {
	counts, phase := map[int]int{}, spikes[0].Index%period
	for _, turn := range spikes {
		if counts[turn.Index%period]++; counts[turn.Index%period] > counts[phase] {
			phase = turn.Index % period
		}
	}
	if counts[phase] < minOccurrenceCount {
		return nil
	}
	g := &group{Recurrence: Recurrence{Period: period, IsExact: true, First: math.MaxInt}}
	for _, turn := range spikes {
		if turn.Index%period == phase {
			g.members = append(g.members, turn)
		}
	}
	if s.isNoisy && !isMajorityOfPeers(g.members, spikes) {
		return nil
	}
	t := s.timeline
	tested := Range{g.members[0].Index, g.members[len(g.members)-1].Index}
	if s.isNoisy {
		tested = Range{min(tested.First, t.recording.Warmup), t.getRange().Last}
	}
	hitCount, missCount := 0, 0
	for index := tested.First + (phase-tested.First%period+period)%period; index <= tested.Last; index += period {
		switch step := t.steps[t.findStep(index)]; {
		case isSpike[index]:
			hitCount++
		case step.Turns == 1 || !s.mayHaveSpike(step):
			missCount++
			continue
		}
		g.Count, g.First, g.Last = g.Count+1, min(g.First, index), index
	}
	if float64(hitCount) < minHitRate*float64(hitCount+missCount) || s.isNoisy && period < minTimePeriod && missCount > 0 {
		return nil
	}
	// The density of the other spikes is the probability that a predicted turn is a spike by chance. Any two spikes define a period.
	otherCount := -hitCount
	for index := range isSpike {
		if tested.Contains(index) {
			otherCount++
		}
	}
	density := float64(otherCount) / float64(max(1, tested.Count()-hitCount))
	logChance := float64(hitCount-2)*math.Log(density) + float64(missCount)*math.Log(float64(hitCount+missCount)) + math.Log(float64(len(isSpike)*neighbourCount))
	if logChance > math.Log(maxChance) {
		return nil
	}
	return g
}

// isMajorityOfPeers reports whether members are most of the spikes of about their duration. Preemption at nearly
// equal intervals matches some multiple of that interval exactly, but leaves the spikes in between unexplained.
func isMajorityOfPeers(members, spikes []Turn) bool {
	const minShare, durationRatio = 0.55, 2
	medianMs, peerCount := findMedian(members, func(turn Turn) float64 { return turn.Ms }), 0
	for _, turn := range spikes {
		if turn.Ms > medianMs/durationRatio && turn.Ms < medianMs*durationRatio {
			peerCount++
		}
	}
	return float64(len(members)) >= minShare*float64(peerCount)
}

// findApproximateGroups finds spikes of about one size at about equal intervals, as a timer causes.
func findApproximateGroups(spikes []Turn) (groups []*group) {
	const sizeTolerance, intervalTolerance, minRegularShare = 1.25, 0.25, 0.8
	slices.SortFunc(spikes, func(a, b Turn) int { return cmp.Compare(a.Garbage(), b.Garbage()) })
	for len(spikes) > 0 {
		count := 1
		for count < len(spikes) && float64(spikes[count].Garbage()) <= sizeTolerance*float64(spikes[count-1].Garbage()) {
			count++
		}
		members := slices.SortedFunc(slices.Values(spikes[:count]), func(a, b Turn) int { return cmp.Compare(a.Index, b.Index) })
		if spikes = spikes[count:]; count < 2*minOccurrenceCount {
			continue
		}
		intervals := make([]int, count-1)
		for i := range intervals {
			intervals[i] = members[i+1].Index - members[i].Index
		}
		slices.Sort(intervals)
		period := intervals[len(intervals)/2]
		regular := slices.DeleteFunc(intervals, func(interval int) bool {
			return math.Abs(float64(interval-period)) > intervalTolerance*float64(period)
		})
		if period > 1 && float64(len(regular)) >= minRegularShare*float64(count-1) {
			groups = append(groups, &group{Recurrence: Recurrence{period, false, count, members[0].Index, members[count-1].Index}, members: members})
		}
	}
	return groups
}
