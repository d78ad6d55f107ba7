package timeline

import (
	"math"
	"sort"

	"gcprof/internal/model"
	"gcprof/internal/recorder/sampler"
)

// An epoch is consecutive turns that were called through one trampoline. The meter moves on to the
// next once they have allocated one sampling interval, so a turn that allocates much is the last of its epoch.
type epoch struct {
	digit                int
	startBytes, endBytes float64 // of the window's turns
	parts                []model.TurnShare
}

// An epochList is the epochs of the open window.
type epochList []epoch

func (list *epochList) addTurns(digit int, turns model.TurnShare) {
	if count := len(*list); count == 0 {
		*list = epochList{{digit: digit}}
	} else if last := (*list)[count-1]; last.digit != digit {
		*list = append(*list, epoch{digit: digit, startBytes: last.endBytes, endBytes: last.endBytes})
	}
	e := &(*list)[len(*list)-1]
	// Turns that are small beside those before them share a part, unless they are a spike.
	earlierBytes := e.endBytes - e.startBytes
	if last := len(e.parts) - 1; last >= 0 && float64(turns.Bytes) <= earlierBytes/2 && !isSpike(turns, e.parts[last]) && (e.parts[last].Count > 1 || e.parts[last].Bytes <= 4*turns.Bytes) {
		e.parts[last].Count, e.parts[last].Bytes = turns.First+turns.Count-e.parts[last].First, e.parts[last].Bytes+turns.Bytes
	} else {
		e.parts = append(e.parts, turns)
	}
	e.endBytes += float64(turns.Bytes)
}

// An orderedSample is a sample of a turn, in the order of allocation.
type orderedSample struct {
	bytes float64
	digit int // of its trampoline, or -1
}

// assignTurns returns the turns that each sample belongs to, with the sample's bytes. A sample's position among
// the window's bytes gives its epoch roughly; the digit on its stack corrects that, and all positions after it.
func (list epochList) assignTurns(samples []orderedSample) []model.TurnShare {
	if len(list) == 0 {
		return nil
	}
	var sampledBytes float64
	for _, sample := range samples {
		sampledBytes += sample.bytes
	}
	scale := list[len(list)-1].endBytes / max(sampledBytes, 1)
	indexes := make([]int, len(samples))
	position, anchor := 0.0, 0
	for i, sample := range samples {
		index := max(anchor, min(len(list)-1, sort.Search(len(list), func(j int) bool { return list[j].endBytes >= position })))
		if sample.digit >= 0 {
			index = list.findNearest(sample.digit, anchor, index)
			anchor, position = index, min(max(position, list[index].startBytes), list[index].endBytes)
			for j := i - 1; j >= 0 && indexes[j] > index; j-- {
				indexes[j] = index
			}
		}
		indexes[i], position = index, position+scale*sample.bytes
	}
	turns := make([]model.TurnShare, 0, len(samples))
	for start, end := 0, 0; start < len(samples); start = end {
		for end < len(samples) && indexes[end] == indexes[start] {
			end++
		}
		turns = list[indexes[start]].appendTurns(turns, samples[start:end])
	}
	return turns
}

// findNearest returns the index of the epoch with a digit that is nearest to estimate, and not before first.
func (list epochList) findNearest(digit, first, estimate int) int {
	for distance := range sampler.EpochDigitCount {
		for _, index := range [2]int{estimate - distance, estimate + distance} {
			if index >= first && index < len(list) && list[index].digit == digit {
				return index
			}
		}
	}
	return estimate
}

// appendTurns divides the epoch's samples, in order, among its parts by their bytes.
func (e epoch) appendTurns(turns []model.TurnShare, samples []orderedSample) []model.TurnShare {
	var sampledBytes, cumulative float64
	for _, sample := range samples {
		sampledBytes += sample.bytes
	}
	partIndex, partEnd := 0, float64(e.parts[0].Bytes)
	for _, sample := range samples {
		middle := (cumulative + sample.bytes/2) / sampledBytes * (e.endBytes - e.startBytes)
		for cumulative += sample.bytes; partEnd < middle && partIndex < len(e.parts)-1; partEnd += float64(e.parts[partIndex].Bytes) {
			partIndex++
		}
		turns = append(turns, model.TurnShare{First: e.parts[partIndex].First, Count: e.parts[partIndex].Count, Bytes: int64(math.Round(sample.bytes))})
	}
	return turns
}

// appendShare adds a share, which is not before the last one, and joins the two if their turns overlap.
func appendShare(shares []model.TurnShare, share model.TurnShare) []model.TurnShare {
	if last := len(shares) - 1; last >= 0 && share.First < shares[last].First+shares[last].Count {
		shares[last].Count = max(shares[last].Count, share.First+share.Count-shares[last].First)
		shares[last].Bytes += share.Bytes
		return shares
	}
	return append(shares, share)
}

// A sampleSide is where a sample counts.
type sampleSide int

const (
	undecided sampleSide = iota
	inside
	outside
	dropped
)

// chooseSides decides for each estimate whether it is inside turns.
func (b *Builder) chooseSides(estimates []sampler.Estimate) []sampleSide {
	sides := make([]sampleSide, len(estimates))
	deficits := map[sampleSide]float64{inside: float64(b.inside.windowBytes), outside: float64(b.outside.windowBytes)}
	var roots []*model.Frame
	undecidedBytes := map[*model.Frame]float64{}
	for i, e := range estimates {
		switch isConclusive := !e.Truncated && !b.HasAsyncTurns; {
		case e.Relation == sampler.InTurn || b.Layout == WithoutTurns || b.Layout == Frames:
			sides[i] = inside
		case b.Layout == BackToBack && isConclusive:
			sides[i] = dropped // the event loop between two slices
		case b.Layout == BackToBack || !isConclusive && e.Relation == sampler.TurnCallee:
			sides[i] = inside
		case isConclusive || !e.Truncated && e.Relation == sampler.TurnCaller:
			sides[i] = outside
		default:
			if _, seen := undecidedBytes[e.Root]; !seen {
				roots = append(roots, e.Root)
			}
			undecidedBytes[e.Root] += e.Bytes
		}
		deficits[sides[i]] -= e.Bytes
	}
	// A stack that shows neither goes, with all others that start in its function, where the counters have more bytes to explain.
	sort.SliceStable(roots, func(i, j int) bool { return undecidedBytes[roots[i]] > undecidedBytes[roots[j]] })
	rootSides := map[*model.Frame]sampleSide{}
	for _, root := range roots {
		if rootSides[root] = outside; deficits[inside] >= deficits[outside] {
			rootSides[root] = inside
		}
		deficits[rootSides[root]] -= undecidedBytes[root]
	}
	for i, e := range estimates {
		if sides[i] == undecided {
			sides[i] = rootSides[e.Root]
		}
	}
	return sides
}

// isSpike reports whether a single turn has far more bytes than the mean of some others.
func isSpike(turn, others model.TurnShare) bool {
	return turn.Count == 1 && model.IsGarbageSpike(turn.Bytes, others.Bytes/int64(others.Count))
}
