// Package timeline joins a thread's counter readings, GC events and samples into a recording.
// It does no I/O: a Joiner turns readings and collections into segments, and a Builder adds up segments and windows of samples.
package timeline

import (
	"math"

	"gcprof/internal/model"
	"gcprof/internal/recorder/meter"
)

// maxHeapDrift is how far the heap counter may fall without a collection, as the compiler's threads give pages back.
const maxHeapDrift = 768 << 10

// A Segment is what a thread did between two readings.
type Segment struct {
	Kind       meter.SegmentKind
	EpochDigit int
	InScope    bool
	TurnCount  int   // that end with it
	LastTurnNs int64 // see meter.Reading

	StartNs, DurationNs     int64
	HeapBytes, OffHeapBytes int64 // allocated
	Collections             []meter.Collection

	// ReturnedBytes is how far the heap shrank without a collection. The compiler's threads take whole pages,
	// which count as allocated in an earlier segment, and give back what they have not used.
	ReturnedBytes int64
	// SlackBytes is how much of HeapBytes may be unused allocation buffers; see removeUnusedBuffers.
	SlackBytes int64
	// RemovedBytes is how much has been taken off HeapBytes as such buffers, which the samples may yet disprove.
	RemovedBytes int64
	// LostCollection says that the heap shrank and no GC event tells by how much. HeapBytes is then an estimate.
	LostCollection bool
	// Provisional is set if OffHeapBytes is an estimate that an off-heap profile will correct.
	Provisional *Provisional
}

// A Joiner assigns each collection to the segment that has its time. A segment's bytes are
// the growth of the counters plus what its collections freed.
type Joiner struct {
	// ToleranceNs is how far apart the meter's clock and that of the collections may put one moment.
	ToleranceNs int64
	OffHeap     OffHeapTracker
	// IsTraced says that the collections come from V8's trace, and TurnsYield that the event loop runs within Inside segments.
	IsTraced, TurnsYield bool

	readings    []meter.Reading
	collections []meter.Collection
	previous    meter.Reading
	lastNs      int64

	// The cost of one reading, which is part of each of the program's segments.
	readingBytes, readingNs int64
	// typicalBytes is the heap bytes of the latest two segments of each kind that had no collection, the latest first.
	typicalBytes  [meter.Calibration + 1][2]int64
	typicalCounts [meter.Calibration + 1]int
	expectsForced bool
	counts        map[model.CollectionKind]int
}

// AddReadings adds the next readings.
func (j *Joiner) AddReadings(readings []meter.Reading) {
	if j.readings = append(j.readings, readings...); len(readings) > 0 {
		j.lastNs = readings[len(readings)-1].TimeNs
	}
}

// AddCollections adds the next GC events.
func (j *Joiner) AddCollections(collections []meter.Collection) {
	for _, c := range collections {
		if j.expectsForced && c.Kind == model.Major {
			c.Forced, j.expectsForced = true, false
		}
		if j.counts == nil {
			j.counts = map[model.CollectionKind]int{}
		}
		j.counts[c.Kind]++
		j.collections = append(j.collections, c)
	}
}

// CollectionCount is the number of GC events of a kind that have been added.
func (j *Joiner) CollectionCount(kind model.CollectionKind) int { return j.counts[kind] }

// ExpectForced marks the next major collection as the profiler's, for a runtime whose events do not say so.
func (j *Joiner) ExpectForced() { j.expectsForced = true }

// LastReadingNs is the time of the latest reading.
func (j *Joiner) LastReadingNs() int64 { return j.lastNs }

// UnresolvedBytes estimates what the program allocated in the segments that Resolve has not returned.
func (j *Joiner) UnresolvedBytes() (bytes int64) {
	previous := j.previous
	for _, r := range j.readings {
		if growth := r.HeapBytes - previous.HeapBytes; r.Kind == meter.Inside || r.Kind == meter.Outside {
			bytes += max(growth, -growth/4) // a collection hides part of a young generation
		}
		previous = r
	}
	return bytes
}

// Resolve calls visit with each segment that ends by completeNs, up to which all collections must have been added.
func (j *Joiner) Resolve(completeNs int64, visit func(Segment)) {
	count := 0
	for ; count < len(j.readings) && j.readings[count].TimeNs <= completeNs; count++ {
		visit(j.resolveSegment(j.readings[count]))
		j.previous = j.readings[count]
	}
	j.readings = append(j.readings[:0], j.readings[count:]...)
}

func (j *Joiner) resolveSegment(r meter.Reading) Segment {
	s := Segment{
		Kind: r.Kind, EpochDigit: r.EpochDigit, InScope: r.InScope, TurnCount: r.TurnCount, LastTurnNs: r.LastTurnNs,
		StartNs: j.previous.TimeNs, DurationNs: r.TimeNs - j.previous.TimeNs, HeapBytes: r.HeapBytes - j.previous.HeapBytes,
	}
	j.takeCollections(&s, r.TimeNs)
	j.OffHeap.resolve(&s, r.OffHeapBytes-j.previous.OffHeapBytes)
	switch s.Kind {
	case meter.Calibration:
		const maxReadingBytes = 4096 // more than that is the compiler's
		if j.readingNs = min(s.DurationNs, 2*j.readingNs+1000); len(s.Collections) == 0 && s.HeapBytes >= 0 && s.HeapBytes < maxReadingBytes {
			j.readingBytes = s.HeapBytes
		}
	case meter.Inside, meter.Outside:
		s.DurationNs = max(0, s.DurationNs-j.readingNs)
		s.OffHeapBytes = max(0, s.OffHeapBytes+r.SharedBytes-j.previous.SharedBytes)
		if s.LostCollection = s.HeapBytes < -maxHeapDrift; s.LostCollection {
			s.HeapBytes = j.typicalBytes[s.Kind][0]
			break
		}
		s.ReturnedBytes = max(0, -s.HeapBytes)
		if s.HeapBytes = max(0, s.HeapBytes-j.readingBytes-r.OwnBytes); len(s.Collections) == 0 {
			j.typicalBytes[s.Kind] = [2]int64{s.HeapBytes, j.typicalBytes[s.Kind][0]}
			j.typicalCounts[s.Kind]++
		} else if j.IsTraced && (s.Kind == meter.Outside || j.TurnsYield) {
			j.removeUnusedBuffers(&s)
		}
	}
	return s
}

// removeUnusedBuffers corrects a segment in which the event loop may have started a collection. The trace then counts the
// unused part of V8's allocation buffer, up to a page, as freed. Where segments are regular, this one is taken to be too.
func (j *Joiner) removeUnusedBuffers(s *Segment) {
	const regularBytes, regularShare = 16 << 10, 0.02
	s.SlackBytes = min(int64(len(s.Collections))*pageBytes, s.HeapBytes)
	latest, earlier := j.typicalBytes[s.Kind][0], j.typicalBytes[s.Kind][1]
	isRegular := j.typicalCounts[s.Kind] >= 2 && math.Abs(float64(latest-earlier)) <= regularBytes+regularShare*float64(latest)
	if excess := s.HeapBytes - latest; isRegular && (s.Kind == meter.Outside || s.TurnCount == 1) && excess <= s.SlackBytes {
		s.HeapBytes, s.SlackBytes, s.RemovedBytes = min(s.HeapBytes, latest), 0, max(excess, 0)
	}
}

// takeCollections moves the collections up to endNs into the segment. At its edge, where
// the clocks cannot tell, a collection belongs to it if it explains a fall of the heap.
func (j *Joiner) takeCollections(s *Segment, endNs int64) {
	count := 0
	for ; count < len(j.collections); count++ {
		c := j.collections[count]
		isAtEdge := j.ToleranceNs > 0 && (c.TimeNs > endNs-j.ToleranceNs || s.Kind == meter.Own || s.Kind == meter.Calibration)
		if c.TimeNs > endNs+j.ToleranceNs || isAtEdge && s.HeapBytes >= 0 {
			break
		}
		s.HeapBytes += c.HeapFreed
	}
	s.Collections, j.collections = j.collections[:count:count], j.collections[count:]
}
