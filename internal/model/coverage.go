package model

import (
	"errors"
	"fmt"
	"slices"
)

// A Gap is a part of a run that its recording does not cover.
type Gap struct {
	Kind   GapKind `json:"kind"`
	Detail string  `json:"detail,omitempty"` // one line for the user, with the cause
}

// A GapKind says what a Gap leaves unknown.
type GapKind string

// The kinds of gap.
const (
	GapThread      GapKind = "thread"       // a thread or process was not measured, in whole or in part
	GapOffHeap     GapKind = "offheap"      // off-heap bytes were not counted
	GapTurns       GapKind = "turns"        // the target has turns, and none was measured
	GapWarmup      GapKind = "warmup"       // garbage was still changing when the warm-up ended
	GapSites       GapKind = "sites"        // some bytes were counted and not sampled
	GapBytes       GapKind = "bytes"        // allocations were neither counted nor sampled
	GapLargestTurn GapKind = "largest_turn" // the mean is known, but not how it divides among turns
)

// AddGap adds a gap unless the recording has it already.
func (r *Recording) AddGap(kind GapKind, detail string) {
	if gap := (Gap{kind, detail}); !slices.Contains(r.Gaps, gap) {
		r.Gaps = append(r.Gaps, gap)
	}
}

// HasGap reports whether the recording has a gap of that kind.
func (r *Recording) HasGap(kind GapKind) bool {
	return slices.ContainsFunc(r.Gaps, func(gap Gap) bool { return gap.Kind == kind })
}

// HasBytes reports whether Bytes, Allocations and the bytes of the series are known.
func (r *Recording) HasBytes() bool { return !r.HasGap(GapBytes) }

// CheckCoverage returns the cause if the recording cannot support a verdict on all of its garbage. It always
// asks for the whole run, every thread, the turns and a settled warm-up; further kinds of gap are optional.
func (r *Recording) CheckCoverage(further ...GapKind) error {
	if r.Partial != "" {
		return fmt.Errorf("the run was cut short: %s", r.Partial)
	}
	required := append([]GapKind{GapBytes, GapTurns, GapWarmup, GapThread}, further...)
	for _, kind := range required {
		if index := slices.IndexFunc(r.Gaps, func(gap Gap) bool { return gap.Kind == kind && gap.Detail != "" }); index >= 0 {
			return &CoverageError{r.Gaps[index]}
		}
	}
	switch {
	case slices.Contains(required, GapOffHeap) && r.OffHeapBytes == nil:
		return &CoverageError{Gap{GapOffHeap, "off-heap bytes were not measured: a browser counts them only on a page with animation frames, no workers and no new ArrayBuffers"}}
	case !slices.Contains(required, GapLargestTurn):
	case r.Turns == 0:
		return errors.New("there are no turns, so there is no largest one; name the turn function")
	case r.HasGap(GapLargestTurn) || r.TurnGarbage == nil:
		return &CoverageError{Gap{GapLargestTurn, "the largest turn is unknown, since the garbage of other threads or of a page's buffers cannot be divided among turns"}}
	}
	return nil
}

// A CoverageError is a gap that stands in the way of a verdict.
type CoverageError struct{ Gap }

func (e *CoverageError) Error() string { return e.Detail }

// IsLowerBound reports whether a coverage error leaves what was measured a lower bound of the truth.
func IsLowerBound(err error) bool {
	coverage, isGap := errors.AsType[*CoverageError](err)
	return isGap && (coverage.Kind == GapThread || coverage.Kind == GapOffHeap)
}
