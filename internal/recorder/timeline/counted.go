package timeline

import (
	"math"

	"gcprof/internal/model"
	"gcprof/internal/recorder/sampler"
)

// assignCounted gives turns to the estimates of a runtime that keeps exact sums, whose stacks have the whole identifier of their
// epoch; see counted-epochs.cjs. It calls add with each key's shares in the order of their turns.
func (list epochList) assignCounted(estimates []sampler.Estimate, add func(sampler.Key, model.TurnShare)) {
	if len(list) == 0 {
		return
	}
	bytesByDigit := map[int]map[sampler.Key]float64{}
	for _, e := range estimates {
		if bytesByDigit[e.EpochDigit] == nil {
			bytesByDigit[e.EpochDigit] = map[sampler.Key]float64{}
		}
		bytesByDigit[e.EpochDigit][e.Key] += e.Bytes
	}
	// What a turn runs from the event loop has no trampoline on its stack, and is divided as the counters' remainder is.
	untagged, remainders, totalRemainder := bytesByDigit[-1], make([]float64, len(list)), 0.0
	for i, e := range list {
		remainders[i] = e.endBytes - e.startBytes
		for _, bytes := range bytesByDigit[e.digit] {
			remainders[i] -= bytes
		}
		remainders[i] = max(remainders[i], 1)
		totalRemainder += remainders[i]
	}
	for i, e := range list {
		if bytesByDigit[e.digit] == nil {
			bytesByDigit[e.digit] = map[sampler.Key]float64{}
		}
		for key, bytes := range untagged {
			bytesByDigit[e.digit][key] += bytes * remainders[i] / totalRemainder
		}
	}
	for i, e := range list {
		earlier, last := e.splitAtLastTurn()
		reference := -1
		if e.endsWithSpike() {
			reference = list.findOrdinary(i)
		}
		for key, bytes := range bytesByDigit[e.digit] {
			if reference < 0 {
				add(key, model.TurnShare{First: earlier.First, Count: earlier.Count + last.Count, Bytes: int64(math.Ceil(bytes))})
				continue
			}
			// The turns before the spike are taken to allocate what ordinary turns do.
			ordinary := list[reference]
			earlierBytes := min(bytes, bytesByDigit[ordinary.digit][key]*float64(earlier.Bytes)/max(ordinary.endBytes-ordinary.startBytes, 1))
			for _, share := range []model.TurnShare{
				{First: earlier.First, Count: earlier.Count, Bytes: int64(math.Round(earlierBytes))},
				{First: last.First, Count: last.Count, Bytes: int64(math.Round(bytes - earlierBytes))},
			} {
				if share.Bytes > 0 {
					add(key, share)
				}
			}
		}
	}
}

// splitAtLastTurn returns the epoch's parts but the last, joined, and the last.
func (e epoch) splitAtLastTurn() (earlier, last model.TurnShare) {
	last = e.parts[len(e.parts)-1]
	return model.TurnShare{First: e.parts[0].First, Count: last.First - e.parts[0].First, Bytes: int64(e.endBytes-e.startBytes) - last.Bytes}, last
}

// endsWithSpike reports whether the last of several turns has over 1.5 times the mean garbage of the others.
func (e epoch) endsWithSpike() bool {
	earlier, last := e.splitAtLastTurn()
	return earlier.Count > 0 && last.Count == 1 && 2*last.Bytes*int64(earlier.Count) > 3*earlier.Bytes
}

// findOrdinary returns the index of the epoch near an index whose turns are most like those before that epoch's spike, or -1.
func (list epochList) findOrdinary(index int) int {
	const maxDistance = 4
	earlier, _ := list[index].splitAtLastTurn()
	best, bestDifference := -1, math.Inf(1)
	for i := max(0, index-maxDistance); i < min(index+maxDistance+1, len(list)); i++ {
		e := list[i]
		if e.endsWithSpike() {
			continue
		}
		others, last := e.splitAtLastTurn()
		difference := math.Abs((e.endBytes-e.startBytes)/float64(others.Count+last.Count) - float64(earlier.Bytes)/float64(earlier.Count))
		if difference <= bestDifference {
			best, bestDifference = i, difference
		}
	}
	return best
}
