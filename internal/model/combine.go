package model

import (
	"cmp"
	"slices"
	"sort"
	"time"
)

// A Labelled recording is that of one thread among a program's, or of one run among several.
type Labelled struct {
	Label string
	*Recording
}

// Combine joins the recordings of threads that ran at the same time. The first
// one names the runtime. A value that one of them lacks is unknown in the result.
func Combine(threads []Labelled) *Recording {
	if len(threads) == 1 {
		return threads[0].Recording
	}
	return combine(threads, true)
}

// combine adds up recordings, with their turns one after the other. If areThreads is set, their labels name threads.
func combine(parts []Labelled, areThreads bool) *Recording {
	first := slices.MinFunc(parts, func(a, b Labelled) int { return a.Started.Compare(b.Started) }).Started
	all := &Recording{
		Runtime: parts[0].Runtime, Started: first, Exact: true, Lines: true,
		HeapBytes: new(int64), OffHeapBytes: new(int64), GC: &GC{},
	}
	var outside []Labelled
	for _, part := range parts {
		if !areThreads {
			part.Label = ""
		}
		if all.Turns == 0 {
			all.Warmup, all.WarmupSeries, all.LateWarmup = part.Warmup, part.WarmupSeries, part.LateWarmup
			all.FrameIntervalMs, all.SlowThresholdMs = part.FrameIntervalMs, part.SlowThresholdMs
		}
		all.addTotals(part, all.Warmup+all.Turns-part.Warmup)
		all.addTurns(part.Recording)
		if part.Outside != nil {
			outside = append(outside, Labelled{part.Label, part.Outside})
		}
	}
	if outside != nil {
		all.Outside = combine(outside, areThreads)
	}
	if all.Turns == 0 {
		all.Series = overlaySeries(parts, first)
		all.Ms = all.Series.Sum().Ms
	}
	return all
}

// addTotals adds all but the turns of another recording, whose turn indexes move by turnOffset.
func (r *Recording) addTotals(other Labelled, turnOffset int) {
	if bytes, otherBytes := float64(r.SampledBytes()), float64(other.SampledBytes()); bytes+otherBytes > 0 {
		r.Interval = int64((float64(r.Interval)*bytes + float64(other.Interval)*otherBytes) / (bytes + otherBytes))
	}
	r.ScopedBytes += other.ScopedBytes
	r.Exact, r.Lines = r.Exact && other.Exact, r.Lines && other.Lines
	if r.Sampled != nil || other.Sampled != nil {
		r.Sampled = addKnown(cmp.Or(r.Sampled, r.HeapBytes), cmp.Or(other.Sampled, other.HeapBytes))
	}
	r.HeapBytes, r.OffHeapBytes = addKnown(r.HeapBytes, other.HeapBytes), addKnown(r.OffHeapBytes, other.OffHeapBytes)
	r.GC = addGC(r.GC, other.GC)
	for _, sample := range other.Samples {
		if other.Label != "" {
			sample.Thread = other.Label
		}
		sample.Turns = slices.Clone(sample.Turns)
		for i := range sample.Turns {
			sample.Turns[i].First += turnOffset
		}
		r.Samples = append(r.Samples, sample)
	}
	for _, c := range other.Collections {
		if other.Label != "" {
			c.Thread = other.Label
		}
		if other.Turns > 0 {
			c.Turn, c.SinceTurn = c.Turn+turnOffset, c.SinceTurn+turnOffset
		}
		c.StartMs += millisecondsBetween(r.Started, other.Started)
		r.Collections = AppendCollections(r.Collections, c)
	}
	sortByTime(r.Collections)
	prefix := ""
	if other.Label != "" {
		prefix = other.Label + ": "
	}
	for _, warning := range other.Warnings {
		r.Warn(prefix + warning)
	}
	for _, gap := range other.Gaps {
		r.AddGap(gap.Kind, gap.Detail)
	}
	if r.Partial == "" {
		r.Partial = other.Partial
	}
}

func millisecondsBetween(from, to time.Time) float64 {
	return float64(to.Sub(from)) / float64(time.Millisecond)
}

func addKnown(a, b *int64) *int64 {
	if a == nil || b == nil {
		return nil
	}
	return new(*a + *b)
}

func (r *Recording) addTurns(other *Recording) {
	if other.Turns == 0 {
		return
	}
	r.Turns += other.Turns
	r.IndividualTurnCount += other.IndividualTurnCount
	r.Ms += other.Ms
	offsetMs := millisecondsBetween(r.Started, other.Started)
	for _, step := range other.Series {
		step.StartMs += offsetMs
		r.Series = r.Series.Append(step)
	}
	r.TurnBytes.Merge(other.TurnBytes)
	r.TurnGarbage.Merge(other.TurnGarbage)
	r.TurnNanos.Merge(other.TurnNanos)
}

// negligibleShare is the share of all garbage below which other threads leave the distribution over turns as it is.
const negligibleShare = 0.02

// AddBackground adds threads that ran beside the recording's turns. Each turn gets what they allocated from its start
// to that of the next, as far as their own series resolve it. The label names the thread with the turns, unless it is empty.
func (r *Recording) AddBackground(label string, threads []Labelled) {
	threads = slices.DeleteFunc(slices.Clone(threads), func(t Labelled) bool {
		return t.Garbage() == 0 && len(t.Gaps) == 0 && t.Partial == ""
	})
	if len(threads) == 0 || len(r.Series) == 0 {
		return
	}
	if label != "" {
		for sample := range r.AllSamples() {
			sample.Thread = label
		}
	}
	ownGarbage, gc := r.Garbage(), r.GC
	for _, thread := range threads {
		r.addTotals(thread, 0)
		if thread.GC == nil {
			r.GC = gc // a browser's worker has no list of collections, which leaves the page's known
		}
		gc = r.GC
		r.distributeOverTurns(thread.Series, millisecondsBetween(r.Started, thread.Started))
	}
	if float64(r.Garbage()-ownGarbage) > negligibleShare*float64(r.Garbage()) {
		r.TurnBytes, r.TurnGarbage = nil, nil
		r.AddGap(GapLargestTurn, "")
	}
}

// distributeOverTurns adds the bytes of each time segment to the steps that start within it, in proportion to their time.
func (r *Recording) distributeOverTurns(segments Series, offsetMs float64) {
	last := len(r.Series) - 1
	for _, segment := range segments {
		startMs := segment.StartMs + offsetMs
		endMs := startMs + segment.Ms
		index := max(0, sort.Search(len(r.Series), func(i int) bool { return r.Series[i].StartMs > startMs })-1)
		for ; segment.Bytes+segment.OffHeap > 0; index++ {
			share := 1.0
			if index < last && r.Series[index+1].StartMs < endMs {
				share = max(0, r.Series[index+1].StartMs-startMs) / (endMs - startMs)
				startMs = max(startMs, r.Series[index+1].StartMs)
			}
			bytes, offHeap := int64(share*float64(segment.Bytes)), int64(share*float64(segment.OffHeap))
			r.Series[index].Bytes += bytes
			r.Series[index].OffHeap += offHeap
			if segment.Bytes, segment.OffHeap = segment.Bytes-bytes, segment.OffHeap-offHeap; share == 1 {
				break
			}
		}
	}
}

// overlaySeries lays the threads' series on one clock, which starts at origin.
func overlaySeries(threads []Labelled, origin time.Time) Series {
	const bucketCount = 64
	var lengthMs float64
	for _, thread := range threads {
		lengthMs = max(lengthMs, millisecondsBetween(origin, thread.Started)+thread.Ms)
	}
	if lengthMs == 0 {
		return nil
	}
	series, widthMs := make(Series, bucketCount), lengthMs/bucketCount
	findBucket := func(ms float64) int { return int(min(max(ms/lengthMs, 0)*bucketCount, bucketCount-1)) }
	for _, thread := range threads {
		ms := millisecondsBetween(origin, thread.Started)
		for _, step := range thread.Series {
			from, to := findBucket(ms), findBucket(ms+max(step.Ms, 0))
			ms += step.Ms
			// Bytes are spread over the buckets that the step touches; the last takes the remainder.
			share := Step{Bytes: step.Bytes / int64(to-from+1), OffHeap: step.OffHeap / int64(to-from+1)}
			for i := from; i < to; i++ {
				series[i].Add(share)
				step.Bytes, step.OffHeap = step.Bytes-share.Bytes, step.OffHeap-share.OffHeap
			}
			series[to].Add(step)
		}
	}
	for i := range series {
		series[i].StartMs, series[i].Ms = float64(i)*widthMs, widthMs
	}
	return series
}
