package sampler

import (
	"cmp"
	"math"
	"slices"
)

// V8 does not report a sampled object's size s. With interval R it reports
// s × round(w), where w = 1/(1 − e^(−s/R)) is how many objects one sample stands
// for. Several sizes give the same report. But it also reports each node's
// selfSize, the sum of s × round(n × w) over its sizes, and usually just one
// choice among the candidates adds up to that.

// Most objects are at most smallSize bytes. Few are above largeSize, and fewer have any one such size.
const smallSize, largeSize = 128, 1024

// maxChoices bounds the search among one node's candidate sizes.
const maxChoices = 20_000

// alignment is what every size is a multiple of, given the size of a HeapNumber.
func alignment(heapNumber int64) int64 {
	if heapNumber%8 != 0 {
		return 4
	}
	return 8
}

func weight(size, interval int64) float64 {
	return -1 / math.Expm1(-float64(size)/float64(interval))
}

// scaled is V8's estimate of the bytes behind n samples of one size.
func scaled(size, n, interval int64) int64 {
	return size * int64(float64(n)*weight(size, interval)+0.5)
}

// DistinctInterval returns an interval up to a third above the target at which
// as many small sizes as possible, and HeapNumbers first, share their report with no
// size below largeSize.
func DistinctInterval(target, heapNumber int64) int64 {
	align := alignment(heapNumber)
	best, bestScore := target, int64(-1)
	first := target - target%align
	for interval := first; interval <= min(target+target/3, first+300*align); interval += align {
		var score int64
		for size := heapNumber; size <= smallSize; size += align {
			// Well below the interval, a size's report is its next multiple above that.
			report, shared := size*(interval/size+1), int64(largeSize+1)
			for other := max(heapNumber, report-interval); other < shared; other += align {
				if other != size && report%other == 0 {
					shared = other
				}
			}
			// One function often makes several small sizes, and two that share a report cannot be parted.
			points := int64(0)
			if shared > largeSize {
				points = 4
			} else if shared > smallSize {
				points = 3
			}
			if score += points; size == heapNumber {
				score += 16 * points
			}
		}
		if score > bestScore {
			best, bestScore = interval, score
		}
	}
	return best
}

// A sizeGroup is a node's samples that have the same reported size.
type sizeGroup struct {
	reported, n  int64
	objectSize   int64   // the true size, if V8 reported it
	candidates   []int64 // true sizes that give this report, rising
	size         int64   // 0 if unknown
	count, bytes float64 // estimates of all that was allocated
}

// A sizer recovers sizes at one interval.
type sizer struct {
	interval   int64 // 0 if unknown
	align      int64 // every size is a multiple of this
	candidates map[int64][]int64
}

func (z *sizer) candidatesFor(reported int64) []int64 {
	found, known := z.candidates[reported]
	if known {
		return found
	}
	if words := reported / z.align; reported%z.align == 0 && reported > 3*z.interval {
		found = []int64{reported} // so large an object stands only for itself
	} else if reported%z.align == 0 {
		for d := int64(1); d*d <= words; d++ {
			if words%d == 0 {
				found = append(found, d*z.align, words/d*z.align)
			}
		}
	}
	found = slices.DeleteFunc(found, func(size int64) bool { return size < 2*z.align || scaled(size, 1, z.interval) != reported })
	slices.Sort(found)
	found = slices.Compact(found)
	z.candidates[reported] = found
	return found
}

// resolve fills in the size, count and bytes of one node's groups.
func (z *sizer) resolve(groups []sizeGroup, selfSize float64) {
	slices.SortFunc(groups, func(a, b sizeGroup) int { return cmp.Or(cmp.Compare(b.n, a.n), cmp.Compare(a.reported, b.reported)) })
	if len(groups) > 0 && groups[0].objectSize != 0 && z.interval > Census {
		for i := range groups {
			g := &groups[i]
			g.size, g.count = g.objectSize, float64(g.n)*weight(g.objectSize, z.interval)
			g.bytes = g.count * float64(g.size)
		}
		return
	}
	if z.interval == Census {
		for i := range groups {
			g := &groups[i]
			g.size, g.count, g.bytes = g.reported, float64(g.n), float64(g.n*g.reported)
		}
		return
	}
	if z.interval != 0 {
		for i := range groups {
			groups[i].candidates = z.candidatesFor(groups[i].reported)
		}
		z.solve(groups, int64(selfSize))
		for i := range groups {
			groups[i].size = likelySize(groups[i].candidates)
		}
	}
	var sum float64
	for i := range groups {
		g := &groups[i]
		g.bytes = float64(g.n * g.reported)
		if g.size != 0 {
			g.bytes = float64(g.n*g.size) * weight(g.size, z.interval)
		}
		sum += g.bytes
	}
	// Reports overcount objects near the interval's size, and selfSize does not.
	for i := range groups {
		g := &groups[i]
		g.bytes *= selfSize / max(sum, 1)
		if g.size != 0 {
			g.count = g.bytes / float64(g.size)
		} else if len(g.candidates) > 0 {
			// The size stays unknown, but a count of all allocations is better off with the likeliest than with none.
			g.count = g.bytes / float64(g.candidates[0])
		}
	}
}

// solve narrows each group's candidates to those that can add up to selfSize.
func (z *sizer) solve(groups []sizeGroup, selfSize int64) {
	// Groups whose candidates all add the same, as a single sample's do, tell nothing.
	var open []*sizeGroup
	var lows, highs []int64
	for i := range groups {
		g := &groups[i]
		if len(g.candidates) == 0 {
			return
		}
		if g.n == 1 {
			selfSize -= g.reported
			continue
		}
		low, high := int64(math.MaxInt64), int64(0)
		for _, size := range g.candidates {
			adds := scaled(size, g.n, z.interval)
			low, high = min(low, adds), max(high, adds)
		}
		if low == high {
			selfSize -= low
		} else {
			open, lows, highs = append(open, g), append(lows, low), append(highs, high)
		}
	}
	if len(open) == 0 {
		return
	}
	// The least and the most that the open groups from i on can add.
	least, most := append(lows, 0), append(highs, 0)
	for i := len(open) - 1; i >= 0; i-- {
		least[i] += least[i+1]
		most[i] += most[i+1]
	}
	// A few samples of another size with the same report spoil an exact sum. Sizes are
	// at least 4 bytes apart, which is 2 a sample in the sum, so a little less is allowed.
	slack := z.interval
	for _, g := range open {
		slack += g.n * z.align / 5
	}
	for _, slack := range []int64{0, slack} {
		// If the search is too wide, the rarest groups are left open and only their bounds used.
		for depth := len(open); depth > 0; depth /= 2 {
			s := sumSearch{sizer: z, groups: open[:depth], least: least, most: most, slack: slack, chosen: make([]int64, depth), possible: make([][]int64, depth)}
			if s.try(0, selfSize); s.tries > maxChoices {
				continue
			}
			if len(s.possible[0]) == 0 {
				break
			}
			for i, sizes := range s.possible {
				open[i].candidates = sizes
			}
			return
		}
	}
}

// A sumSearch tries each choice of one candidate from each group.
type sumSearch struct {
	*sizer
	groups      []*sizeGroup
	least, most []int64
	slack       int64
	tries       int
	chosen      []int64
	possible    [][]int64 // each group's sizes in the choices that add up, rising
}

func (s *sumSearch) try(i int, rest int64) {
	if s.tries++; s.tries > maxChoices || rest < s.least[i]-s.slack || rest > s.most[i]+s.slack {
		return
	}
	if i == len(s.groups) {
		for j, size := range s.chosen {
			if at, found := slices.BinarySearch(s.possible[j], size); !found {
				s.possible[j] = slices.Insert(s.possible[j], at, size)
			}
		}
		return
	}
	for _, size := range s.groups[i].candidates {
		s.chosen[i] = size
		s.try(i+1, rest-scaled(size, s.groups[i].n, s.interval))
	}
}

// likelySize picks among candidates where that is no guess: there is only one, or
// one is small and the rest are large.
func likelySize(candidates []int64) int64 {
	if len(candidates) == 1 || len(candidates) > 1 && candidates[0] <= smallSize && candidates[1] > largeSize {
		return candidates[0]
	}
	return 0
}
