package timeline

import "gcprof/internal/model"

// boundRank is the rank above which a distribution holds upper bounds, where turns were batched.
const boundRank = 0.9

// A distribution is the values of a measure over turns, some of which are known only by the sums of their batches.
type distribution struct {
	means, bounds model.Histogram
	hasBatches    bool
}

// add adds so many turns whose values have that sum, and none of which exceeds limit.
func (d *distribution) add(sum int64, turnCount int, limit int64) {
	d.means.Add(sum/int64(turnCount), int64(turnCount))
	d.hasBatches = d.hasBatches || turnCount > 1
	// The turn of rank n, from the largest, has at most 1/n of the sum.
	for rank := 1; rank <= turnCount; rank *= 2 {
		d.bounds.Add(min(sum/int64(rank), limit), int64(min(rank, turnCount+1-rank)))
	}
}

// histogram returns the distribution with no value above limit.
func (d *distribution) histogram(limit int64) (clipped model.Histogram) {
	h := d.means
	if d.hasBatches {
		h = h.WithUpperTail(d.bounds, boundRank)
	}
	for _, bin := range h {
		clipped.Add(min(bin.Max, limit), bin.Count)
	}
	return clipped
}
