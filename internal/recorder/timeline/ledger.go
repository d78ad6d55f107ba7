package timeline

import (
	"fmt"
	"math"

	"gcprof/internal/model"
	"gcprof/internal/recorder/sampler"
)

// pageBytes is the size of a page of V8's heap. An object of over half that gets one of its own.
const pageBytes = 256 << 10

// compilerBytes is the most that V8's compiler threads hold in pages of the heap that they have not filled.
const compilerBytes = 6 * pageBytes

// An amount is a number of allocations and their bytes.
type amount struct{ count, bytes float64 }

// A siteSum keeps what was counted apart from what was sampled, which may yet be scaled.
type siteSum struct {
	sampler.Key
	counted, sampled amount
	turns            []model.TurnShare
}

// A ledger adds up the counters and the samples of what happens inside turns, or outside them.
// Its memory grows with the number of different stacks, not with the run.
type ledger struct {
	heapBytes, offHeapBytes  int64
	durationNs               int64
	gc                       model.GC
	slackBytes, removedBytes int64 // see Segment
	windowBytes              int64 // heap bytes since the last window of samples

	indexes map[sampler.Key]int
	sums    []siteSum

	isInexact bool
	// Of the windows that were not a census:
	sampledBytes  float64
	countedBytes  float64 // by the counters
	variance      float64 // of sampledBytes
	intervalBytes float64 // the sum of interval × bytes
	pageEndBytes  float64 // the most that the sampled objects can have left unused
}

func (l *ledger) addSegment(s Segment, durationNs int64) {
	bytes := max(s.HeapBytes-s.ReturnedBytes, -l.windowBytes)
	l.heapBytes += bytes
	l.windowBytes += bytes
	l.slackBytes += s.SlackBytes
	l.removedBytes += s.RemovedBytes
	l.offHeapBytes += s.OffHeapBytes
	l.durationNs += durationNs
}

// findSum returns the index of a key's sum, which it adds if need be.
func (l *ledger) findSum(key sampler.Key) int {
	index, found := l.indexes[key]
	if !found {
		if l.indexes == nil {
			l.indexes = map[sampler.Key]int{}
		}
		index, l.indexes[key] = len(l.sums), len(l.sums)
		l.sums = append(l.sums, siteSum{Key: key})
	}
	return index
}

// addWindow adds a window's estimates, and returns their heap bytes.
func (l *ledger) addWindow(estimates []sampler.Estimate, interval int64) (bytes float64) {
	for _, e := range estimates {
		sum := &l.sums[l.findSum(e.Key)]
		into := &sum.sampled
		if interval == sampler.Census {
			into = &sum.counted
		}
		into.count, into.bytes = into.count+e.Count, into.bytes+e.Bytes
		if e.Kind == model.KindOffHeap {
			continue
		}
		bytes += e.Bytes
		if size := e.Bytes / max(e.Count, 1); size < pageBytes/2 && interval != sampler.Census {
			l.pageEndBytes += e.Bytes * size / (pageBytes - size)
		}
	}
	if interval == sampler.Census {
		// The counters also see what the compiler's threads put on the heap, so a census is the better total.
		l.heapBytes += int64(bytes) - l.windowBytes
	} else {
		l.isInexact = true
		l.sampledBytes += bytes
		l.countedBytes += float64(l.windowBytes)
		l.variance += float64(interval) * max(bytes, float64(l.windowBytes))
		l.intervalBytes += float64(interval) * max(bytes, 1)
	}
	l.windowBytes = 0
	return bytes
}

// addNamedSite adds bytes that no function of the program allocated, or none that is known.
func (l *ledger) addNamedSite(stacks *sampler.StackTable, name string, bytes float64) {
	index := l.findSum(sampler.Key{Stack: stacks.Push(nil, model.Frame{Function: name})})
	l.sums[index].counted.bytes += bytes
}

// skipWindow closes a window that has no samples.
func (l *ledger) skipWindow(stacks *sampler.StackTable) {
	if l.windowBytes > 0 {
		l.isInexact = true
		l.addNamedSite(stacks, model.NotSampled, float64(l.windowBytes))
	}
	l.windowBytes = 0
}

// agrees reports whether the samples' total is within its error, and 3%, of the counters'.
func (l *ledger) agrees() bool {
	return math.Abs(l.sampledBytes-l.countedBytes) <= 4*math.Sqrt(l.variance)+0.03*l.countedBytes
}

// fill writes the ledger's totals and samples into a recording.
func (l *ledger) fill(r *model.Recording, stacks *sampler.StackTable, hasHeapCounter bool) {
	r.Ms, r.Exact = float64(l.durationNs)/1e6, !l.isInexact
	r.Interval = int64(l.intervalBytes / max(l.sampledBytes, 1))
	scale := 1.0
	if hasHeapCounter {
		r.HeapBytes = new(l.heapBytes)
		if l.sampledBytes > 0 {
			r.Sampled = new(l.heapBytes + int64(l.sampledBytes-l.countedBytes))
		}
		// Bytes that only the counters saw get a site of their own, if large objects explain them.
		if unseen := l.countedBytes - l.sampledBytes; unseen > 0.02*l.countedBytes && l.pageEndBytes > unseen/2 {
			l.addNamedSite(stacks, model.PageEnds, min(unseen, l.pageEndBytes))
			l.countedBytes -= min(unseen, l.pageEndBytes)
		}
		// The counters may include unused buffers and the compiler's pages. The samples tell, if that is clearly more than their error.
		if unseen, standardError := l.countedBytes-l.sampledBytes, math.Sqrt(l.variance); unseen > 2*standardError {
			slackBytes := l.slackBytes
			if unseen > 3.5*standardError {
				slackBytes += compilerBytes
			}
			unused := min(unseen, float64(slackBytes))
			l.countedBytes -= unused
			l.heapBytes -= int64(unused)
			*r.HeapBytes = l.heapBytes
		} else if -unseen > 3*standardError {
			// The segments with a collection were larger than their neighbours.
			restored := min(-unseen, float64(l.removedBytes))
			l.countedBytes += restored
			l.heapBytes += int64(restored)
			*r.HeapBytes = l.heapBytes
		}
		switch {
		case l.sampledBytes > 0 && l.agrees():
			scale = l.countedBytes / l.sampledBytes // which removes the sampling error from the total
		case !l.agrees() && math.Abs(l.sampledBytes-l.countedBytes) > 1<<20:
			r.Warn(fmt.Sprintf("the samples account for %.0f%% of what the heap counters saw, so the sites do not add up to the total", 100*l.sampledBytes/l.countedBytes))
		}
	}
	r.Samples = make([]model.Sample, len(l.sums))
	for i, sum := range l.sums {
		r.Samples[i] = sum.NewSample(sum.counted.count+scale*sum.sampled.count, sum.counted.bytes+scale*sum.sampled.bytes)
		r.Samples[i].Turns = sum.turns
	}
}
