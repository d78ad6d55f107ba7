// Package model is the Recording: the timeline of turns, collections and samples from
// which every report is a query, and its pprof codec. Package sampling exports it.
package model

import (
	"encoding/json"
	"iter"
	"math"
	"slices"
	"time"
)

// A Recording is all that one run measured. A nil pointer in it means unknown.
type Recording struct {
	Runtime Runtime   `json:"runtime"`
	Target  string    `json:"target,omitempty"` // what was profiled, as the user named it
	Started time.Time `json:"started,omitzero"`

	Turns  int     `json:"turns"`  // measured turns; 0 for a program profiled whole
	Warmup int     `json:"warmup"` // turns that ran before them
	Ms     float64 `json:"ms"`     // time in the measured turns, or in the whole program; 0 if unknown

	Exact    bool  `json:"exact"`           // every allocation was counted
	Interval int64 `json:"interval"`        // mean bytes between samples; 0 if exact or unknown
	Lines    bool  `json:"lines,omitempty"` // an innermost frame's Line is the allocating line

	HeapBytes    *int64 `json:"heap_bytes,omitempty"`    // by the heap counters
	OffHeapBytes *int64 `json:"offheap_bytes,omitempty"` // ArrayBuffer storage
	Sampled      *int64 `json:"sampled,omitempty"`       // heap bytes by the samples alone, before they were scaled to HeapBytes
	GC           *GC    `json:"gc,omitempty"`            // of all threads, inside and outside turns

	// PeakRSSBytes is the sum of the processes' peak resident set sizes. It is read only where the sampler, which adds to it, is off.
	PeakRSSBytes *int64 `json:"peak_rss_bytes,omitempty"`

	// Outside is what the thread with the turns did between them. It has no timeline of its own.
	Outside *Recording `json:"outside,omitempty"`

	// LateWarmup is the part of an automatic warm-up after its first, unoptimised turns. It is no part of any total or mean,
	// but its turns count among the slowest and the largest. Its Warmup is the index of its first turn, and it has samples only for its worst turns.
	LateWarmup *Recording `json:"late_warmup,omitempty"`
	// Whole is the recording of which this one is a range of turns, if it is one.
	Whole *Recording `json:"-"`

	// FrameIntervalMs is the display's frame interval, if the turns are animation frames.
	FrameIntervalMs float64 `json:"frame_interval_ms,omitempty"`
	// SlowThresholdMs is the duration above which a turn is slow, if the user has chosen one.
	SlowThresholdMs float64 `json:"slow_threshold_ms,omitempty"`

	// ScopedBytes is the heap and off-heap bytes that turns allocated during calls of the function that the run had as its scope.
	ScopedBytes int64 `json:"-"`

	// Collections lists the GC events in order of time: all of them, or the longest MaxCollections.
	Collections []Collection `json:"collections,omitempty"`
	// Gaps lists what the recording does not cover. Every verdict consults it.
	Gaps []Gap `json:"gaps,omitempty"`

	WarmupSeries Series `json:"warmup_series,omitempty"`
	Series       Series `json:"series,omitempty"`

	// IndividualTurnCount is the number of turns that were not batched. Where some
	// were, the highest tenth of each histogram holds upper bounds.
	IndividualTurnCount int       `json:"singly,omitempty"`
	TurnBytes           Histogram `json:"turn_bytes,omitempty"`   // heap bytes
	TurnGarbage         Histogram `json:"turn_garbage,omitempty"` // heap plus off-heap bytes
	TurnNanos           Histogram `json:"turn_nanos,omitempty"`

	Digest        string `json:"digest,omitempty"`         // of output(state) after the last turn
	DigestUnknown string `json:"digest_unknown,omitempty"` // the path and the cause, if output(state) could not be read
	DigestVersion int    `json:"digest_version,omitempty"` // 2, or 0 for format 1's hash

	Partial  string   `json:"partial,omitempty"` // why the run was cut short, if it was
	Warnings []string `json:"warnings,omitempty"`

	// Extras holds what other packages store with a recording, by name.
	Extras map[string]json.RawMessage `json:"extras,omitempty"`

	Samples []Sample `json:"-"`
}

// Runtime names what ran the code.
type Runtime struct {
	Name    string `json:"name"`
	Version string `json:"version"`
	Note    string `json:"note,omitempty"` // one line on how to read its figures
}

// A Frame is a place in a function. Lines and columns count from 1; 0 is unknown.
// Samples share frames, so change a copy unless the change holds for all of them.
type Frame struct {
	Function string
	File     string // an absolute path, a URL, or empty for a built-in
	Line     int    // where the function starts, unless the recording has Lines
	Column   int
	Start    int // the line where the function starts
}

// A Sample is all allocations of one stack, size, kind, fate and thread.
type Sample struct {
	Stack  []*Frame // innermost first
	Size   int64    // of one allocation; 0 if unknown or various
	Kind   string   // empty if unknown
	Fate   Fate
	Thread string // empty where there is only one
	Count  int64  // allocations; estimated unless the recording is Exact, and 0 if unknown
	Bytes  int64

	// Turns divides Bytes among turns, in order. It is nil if the turns are unknown.
	Turns []TurnShare
}

// A TurnShare is the weight of a range of turns in a sample's bytes.
type TurnShare struct {
	First, Count int // First counts from 0, warm-up included
	Bytes        int64
}

// SplitByTurns yields one sample for each element of Turns. Their Bytes and Count add up to those of s.
func (s Sample) SplitByTurns() iter.Seq[Sample] {
	return func(yield func(Sample) bool) {
		var total, cumulative float64
		for _, share := range s.Turns {
			total += float64(share.Bytes)
		}
		if total <= 0 {
			s.Turns = nil
			yield(s)
			return
		}
		var bytes, count int64
		for _, share := range s.Turns {
			cumulative += float64(share.Bytes)
			part := s
			part.Bytes = int64(math.Round(float64(s.Bytes)*(cumulative/total))) - bytes
			part.Count = int64(math.Round(float64(s.Count)*(cumulative/total))) - count
			part.Turns = []TurnShare{{share.First, share.Count, part.Bytes}}
			if bytes, count = bytes+part.Bytes, count+part.Count; !yield(part) {
				return
			}
		}
	}
}

// AllSamples yields the samples of the turns, then those outside turns, and then those of the late warm-up.
func (r *Recording) AllSamples() iter.Seq[*Sample] {
	return func(yield func(*Sample) bool) {
		for _, part := range []*Recording{r, r.Outside, r.LateWarmup} {
			for i := 0; part != nil && i < len(part.Samples); i++ {
				if !yield(&part.Samples[i]) {
					return
				}
			}
		}
	}
}

// Names of frames that stand for bytes which no function is known to have allocated.
const (
	// NotSampled is the bytes that the counters saw while the sampler was off, or whose samples were lost with the process.
	NotSampled = "(not sampled)"
	// PageEnds is the bytes that V8 skips where an object does not fit in the rest of a page.
	// They fill the young generation as garbage does, and the counters include them.
	PageEnds = "(unused page ends)"
)

// UnknownRuntime is the runtime's name in a file that does not state it.
const UnknownRuntime = "V8"

// Kinds that more than one package tells apart. Others are free text, such as "closure".
const (
	KindHeapNumber = "HeapNumber"
	KindOffHeap    = "ArrayBuffer storage" // the only kind whose bytes are outside the heap
)

// Fate is what became of an allocation; empty if unknown.
type Fate string

// The fates, cheapest first.
const (
	DiedYoung Fate = "died young"
	Promoted  Fate = "promoted"
	Retained  Fate = "retained"
)

// SampledBytes adds up the samples that are on the heap.
func (r *Recording) SampledBytes() (bytes int64) {
	for _, s := range r.Samples {
		if s.Kind != KindOffHeap {
			bytes += s.Bytes
		}
	}
	return bytes
}

// Bytes is the best figure for the heap bytes allocated: the counters' if there is one.
func (r *Recording) Bytes() int64 {
	if r.HeapBytes != nil {
		return *r.HeapBytes
	}
	return r.SampledBytes()
}

// Garbage is the heap bytes plus the off-heap bytes, if those are known.
func (r *Recording) Garbage() int64 {
	if r.OffHeapBytes == nil {
		return r.Bytes()
	}
	return r.Bytes() + *r.OffHeapBytes
}

// Allocations counts the allocations on the heap. It is not known if more than
// a twentieth of the bytes have no count.
func (r *Recording) Allocations() (count int64, known bool) {
	var uncounted int64
	for _, s := range r.Samples {
		switch {
		case s.Kind == KindOffHeap:
		case s.Count == 0:
			uncounted += s.Bytes
		default:
			count += s.Count
		}
	}
	return count, uncounted*20 <= r.SampledBytes() && r.HasBytes()
}

// Variance is the variance of a sample's Bytes that comes from sampling.
func (r *Recording) Variance(s Sample) float64 {
	if r.Exact || r.Interval == 0 || s.Kind == KindOffHeap {
		return 0
	}
	interval := float64(r.Interval)
	if s.Size == 0 {
		return math.Abs(float64(s.Bytes)) * interval
	}
	return math.Abs(float64(s.Bytes)) * float64(s.Size) / math.Expm1(float64(s.Size)/interval)
}

// Warn adds a warning unless the recording has it already.
func (r *Recording) Warn(text string) {
	if !slices.Contains(r.Warnings, text) {
		r.Warnings = append(r.Warnings, text)
	}
}
