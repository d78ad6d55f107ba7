package indexed

import (
	"slices"

	"gcprof/engine/internal/builtins/internal/support"
)

// A timSort orders a list of numbers, which stand for the things to sort.
//
// Any stable sort would meet the specification. This one asks the questions
// that V8's does, in the same order, because programs shuffle with a random
// comparison function, count its calls, and allocate in it.
type timSort struct {
	items, spare []int32
	// less reports whether x goes strictly before y.
	less       func(x, y int32) bool
	runs       []run
	minGallop  int
	mergeBytes int
}

// A run is a stretch of items that is already in order.
type run struct{ start, length int }

// gallopAfter is how many items in a row one run supplies before a merge starts to search instead of stepping.
const gallopAfter = 7

// sortLikeV8 returns how many bytes V8 would have allocated for merging.
func sortLikeV8(items []int32, less func(x, y int32) bool) (mergeBytes int) {
	if len(items) < 2 {
		return 0
	}
	s := timSort{items: items, less: less, minGallop: gallopAfter}
	minRun := minRunLength(len(items))
	for start := 0; start < len(items); {
		length := s.orderedPrefix(items[start:])
		if length < minRun {
			forced := min(minRun, len(items)-start)
			s.insertionSort(items[start:start+forced], length)
			length = forced
		}
		if length == len(items) {
			return 0
		}
		s.runs = append(s.runs, run{start, length})
		s.balance()
		start += length
	}
	for len(s.runs) > 1 {
		s.mergeSmallerPair()
	}
	return s.mergeBytes
}

// minRunLength returns a length from 32 to 64 that divides n into nearly a power of two of runs.
func minRunLength(n int) int {
	remainder := 0
	for ; n >= 64; n >>= 1 {
		remainder |= n & 1
	}
	return n + remainder
}

// orderedPrefix returns how many leading items ascend, after reversing them if they strictly descend.
func (s *timSort) orderedPrefix(items []int32) int {
	if len(items) == 1 {
		return 1
	}
	descending, n := s.less(items[1], items[0]), 2
	for n < len(items) && s.less(items[n], items[n-1]) == descending {
		n++
	}
	if descending {
		slices.Reverse(items[:n])
	}
	return n
}

func (s *timSort) insertionSort(items []int32, sorted int) {
	for ; sorted < len(items); sorted++ {
		pivot := items[sorted]
		place := bisect(0, sorted, func(i int) bool { return !s.less(pivot, items[i]) })
		copy(items[place+1:sorted+1], items[place:sorted])
		items[place] = pivot
	}
}

// bisect returns the first index from low up to high that is not before the place being sought.
func bisect(low, high int, before func(i int) bool) int {
	for low < high {
		if middle := low + (high-low)/2; before(middle) {
			low = middle + 1
		} else {
			high = middle
		}
	}
	return low
}

// gallop is bisect over n items, for a place that is likely to be near hint.
func gallop(n, hint int, before func(i int) bool) int {
	near, far := 0, 1
	if before(hint) {
		for far < n-hint && before(hint+far) {
			near, far = far, 2*far+1
		}
		return bisect(hint+near+1, min(hint+far, n), before)
	}
	for far <= hint && !before(hint-far) {
		near, far = far, 2*far+1
	}
	return bisect(max(hint-far+1, 0), hint-near, before)
}

// placeBefore returns where key goes in items, ahead of any equal to it.
func (s *timSort) placeBefore(key int32, items []int32, hint int) int {
	return gallop(len(items), hint, func(i int) bool { return s.less(items[i], key) })
}

// placeAfter returns where key goes in items, behind any equal to it.
func (s *timSort) placeAfter(key int32, items []int32, hint int) int {
	return gallop(len(items), hint, func(i int) bool { return !s.less(key, items[i]) })
}

// balance merges until each run is longer than the next two together.
func (s *timSort) balance() {
	outweighed := func(i int) bool { return i >= 2 && s.runs[i-2].length <= s.runs[i-1].length+s.runs[i].length }
	for len(s.runs) > 1 {
		switch last := len(s.runs) - 1; {
		case outweighed(last) || outweighed(last-1):
			s.mergeSmallerPair()
		case s.runs[last-1].length <= s.runs[last].length:
			s.mergeAt(last - 1)
		default:
			return
		}
	}
}

// mergeSmallerPair merges the last run but one with the shorter of its neighbours.
func (s *timSort) mergeSmallerPair() {
	i := len(s.runs) - 2
	if i > 0 && s.runs[i-1].length < s.runs[i+1].length {
		i--
	}
	s.mergeAt(i)
}

// mergeAt merges run i with the next, leaving alone the items at each end that are in place.
func (s *timSort) mergeAt(i int) {
	start, middle := s.runs[i].start, s.runs[i+1].start
	end := middle + s.runs[i+1].length
	s.runs[i].length = end - start
	s.runs = slices.Delete(s.runs, i+1, i+2)

	if start += s.placeAfter(s.items[middle], s.items[start:middle], 0); start == middle {
		return
	}
	if end = middle + s.placeBefore(s.items[middle-1], s.items[middle:end], end-middle-1); end == middle {
		return
	}
	if middle-start <= end-middle {
		s.mergeUpwards(s.items[start:end], middle-start)
	} else {
		s.mergeDownwards(s.items[start:end], middle-start)
	}
}

// setAside copies a run to the spare list, which grows as V8's does.
func (s *timSort) setAside(items []int32) []int32 {
	const leastSpare = 32
	if len(items) > len(s.spare) {
		s.spare = make([]int32, max(len(items), leastSpare))
		s.mergeBytes += support.ListBytes(len(s.spare))
	}
	return s.spare[:copy(s.spare, items)]
}

// A merger takes items from two runs, at the end from which it works. The
// shorter run has been set aside, and is known to supply the last item taken.
type merger struct {
	aside, resident []int32
	// takeAside and takeResident move n items to the output.
	takeAside, takeResident func(n int)
	// residentWins reports whether the resident run supplies the next item.
	residentWins func() bool
	// gallopLeft and gallopRight take all that their run supplies next, then one item of the other run.
	gallopLeft, gallopRight func() int
}

func (m *merger) finished() bool { return len(m.aside) <= 1 || len(m.resident) == 0 }

// leap takes n items of one run and, unless that ends the merge, the item of the other run that stopped it.
func (m *merger) leap(n int, take, takeOther func(n int)) int {
	if take(n); !m.finished() {
		takeOther(1)
	}
	return n
}

func (s *timSort) mergeUpwards(out []int32, split int) {
	m := merger{aside: s.setAside(out[:split]), resident: out[split:]}
	take := func(from *[]int32, n int) {
		copy(out, (*from)[:n])
		out, *from = out[n:], (*from)[n:]
	}
	m.takeAside = func(n int) { take(&m.aside, n) }
	m.takeResident = func(n int) { take(&m.resident, n) }
	m.residentWins = func() bool { return s.less(m.resident[0], m.aside[0]) }
	m.gallopLeft = func() int { return m.leap(s.placeAfter(m.resident[0], m.aside, 0), m.takeAside, m.takeResident) }
	m.gallopRight = func() int { return m.leap(s.placeBefore(m.aside[0], m.resident, 0), m.takeResident, m.takeAside) }
	s.merge(&m)
}

func (s *timSort) mergeDownwards(out []int32, split int) {
	m := merger{aside: s.setAside(out[split:]), resident: out[:split]}
	take := func(from *[]int32, n int) {
		copy(out[len(out)-n:], (*from)[len(*from)-n:])
		out, *from = out[:len(out)-n], (*from)[:len(*from)-n]
	}
	last := func(items []int32) int32 { return items[len(items)-1] }
	m.takeAside = func(n int) { take(&m.aside, n) }
	m.takeResident = func(n int) { take(&m.resident, n) }
	m.residentWins = func() bool { return s.less(last(m.aside), last(m.resident)) }
	m.gallopLeft = func() int {
		return m.leap(len(m.resident)-s.placeAfter(last(m.aside), m.resident, len(m.resident)-1), m.takeResident, m.takeAside)
	}
	m.gallopRight = func() int {
		return m.leap(len(m.aside)-s.placeBefore(last(m.resident), m.aside, len(m.aside)-1), m.takeAside, m.takeResident)
	}
	s.merge(&m)
}

// merge steps while the runs interleave, and gallops while one of them keeps winning.
func (s *timSort) merge(m *merger) {
	m.takeResident(1)
	for !m.finished() {
		for asideWins, residentWins := 0, 0; max(asideWins, residentWins) < s.minGallop && !m.finished(); {
			if m.residentWins() {
				m.takeResident(1)
				asideWins, residentWins = 0, residentWins+1
			} else {
				m.takeAside(1)
				asideWins, residentWins = asideWins+1, 0
			}
		}
		if !m.finished() {
			s.gallopWhileItPays(m)
		}
	}
	m.takeResident(len(m.resident))
	m.takeAside(len(m.aside))
}

func (s *timSort) gallopWhileItPays(m *merger) {
	s.minGallop++
	for taken := gallopAfter; taken >= gallopAfter; {
		s.minGallop = max(1, s.minGallop-1)
		if taken = m.gallopLeft(); m.finished() {
			return
		}
		if taken = max(taken, m.gallopRight()); m.finished() {
			return
		}
	}
	s.minGallop++
}

// mergeSortLikeV8 is the plain merge sort by which V8 orders a typed array with
// a comparison function. It sorts source, of which target starts as a copy, into target.
func mergeSortLikeV8(source, target []int32, greater func(x, y int32) bool) {
	if len(source) < 2 {
		return
	}
	middle := len(source) / 2
	mergeSortLikeV8(target[:middle], source[:middle], greater)
	mergeSortLikeV8(target[middle:], source[middle:], greater)
	left, right := source[:middle], source[middle:]
	for i := range target {
		if len(left) == 0 || len(right) > 0 && greater(left[0], right[0]) {
			target[i], right = right[0], right[1:]
		} else {
			target[i], left = left[0], left[1:]
		}
	}
}
