// Package compare says whether a change to a program made its garbage better or
// worse, and whether its output stayed the same.
//
// The unit of statistics is a run in a fresh process: the turns of one run share the
// optimiser's choices, so they are not independent. The verdict rests on the heap
// counters; samples only say where a change is.
package compare

import (
	"fmt"

	"gcprof/internal/model"
)

// DefaultThreshold is the least change in garbage that gets a verdict, as a share of the garbage before.
const DefaultThreshold = 0.01

// A Verdict is on garbage, heap plus off-heap.
type Verdict string

// The verdicts.
const (
	Better    Verdict = "better"
	Worse     Verdict = "worse"
	Unchanged Verdict = "unchanged"
	NoVerdict Verdict = "unknown" // the runs do not cover all of the garbage
)

// A Side is the runs of one version of the program.
type Side struct {
	Name string
	Runs []*model.Recording

	Sources map[string]string // the text of files that are not on disk, by the name that frames have for them
}

// A Result is a comparison. Its figures are per turn, or in all for whole programs; nil is unknown.
type Result struct {
	Before, After Side
	Threshold     float64

	Verdict   Verdict
	Withdrawn bool   // the garbage differs, but only by the optimiser's doing, so it counts as unchanged
	Reason    string // why there is no verdict, or why one on the turns alone would mislead
	Output    Output
	Warnings  []string

	Garbage                                               Change
	Heap, OffHeap, Allocations, Collections, Pauses, Time *Change
	// Outside is the garbage between the calls of a --turn function, heap plus off-heap.
	Outside *Change
	// Minor and Major divide Collections.
	Minor, Major *Change
	// P99 is in milliseconds. SlowTurns counts the turns longer than SlowThresholdMs, in as many turns as a run before has.
	P99, SlowTurns  *Change
	SlowThresholdMs float64
}

// Failed reports whether the change should stop a build.
func (r *Result) Failed() bool {
	return r.Verdict == Worse || r.Output.Status == Differs
}

// PerTurn reports whether the sides ran in turns, and not as whole programs.
func (r *Result) PerTurn() bool { return r.Before.Runs[0].Turns > 0 }

// A Figure is a row of a result's table.
type Figure struct {
	Label  string
	Unit   Unit
	Change Change
}

// A Unit is what a figure counts.
type Unit string

// The units.
const (
	Bytes Unit = "bytes"
	Count Unit = "count"
	Ms    Unit = "ms"
)

// Figures lists the figures that are known, in the order of a report.
func (r *Result) Figures() []Figure {
	each := ""
	if r.PerTurn() {
		each = " a turn"
	}
	var figures []Figure
	add := func(label string, unit Unit, c *Change) {
		if c != nil {
			figures = append(figures, Figure{label + each, unit, *c})
		}
	}
	add("Heap bytes", Bytes, r.Heap)
	add("Off-heap bytes", Bytes, r.OffHeap)
	add("Outside turns, bytes", Bytes, r.Outside)
	add("Allocations", Count, r.Allocations)
	add("Minor collections", Count, r.Minor)
	add("Major collections", Count, r.Major)
	add("GC pauses", Ms, r.Pauses)
	add("Time", Ms, r.Time)
	if r.P99 != nil {
		figures = append(figures, Figure{"p99 turn time", Ms, *r.P99}, Figure{fmt.Sprintf("Slow turns (over %.3g ms)", r.SlowThresholdMs), Count, *r.SlowTurns})
	}
	return figures
}

func (r *Result) warn(format string, args ...any) {
	r.Warnings = append(r.Warnings, fmt.Sprintf(format, args...))
}
