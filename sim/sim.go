// Package sim is gcprof's reference loop: a deterministic island of 128×128 cells, in JavaScript.
// Each turn is a day of wind, sunshine, rain, drainage, erosion and growth, after which every
// tile is coloured.
//
// The loop comes in four variants with bit-identical output. Each adds one lesson to the last,
// and they differ only in which form of each file under lessons/ they import.
package sim

import "embed"

// FS holds the loop's ES modules. The entry of variant V is "V.mjs", a workload that exports
// setup, turn and output.
//
//go:embed *.mjs lessons world
var FS embed.FS

// Variants names the variants in order: each adds one of the [Lessons] to the one before it.
var Variants = []string{"before", "typed-arrays", "column-store", "after"}

// A Lesson is the one change between two neighbouring variants.
type Lesson struct {
	Title                 string
	Before, After         string // the variants without and with the lesson
	BeforeFile, AfterFile string // the two forms of the code, in FS
}

// Lessons lists the three lessons in the order of [Variants].
var Lessons = []Lesson{
	{
		Title:  "Hand a kernel the Float64Array, not an accessor closure",
		Before: "before", BeforeFile: "lessons/kernels-accessors.mjs",
		After: "typed-arrays", AfterFile: "lessons/kernels-arrays.mjs",
	},
	{
		Title:  "Take (store, index) and write into an object that the caller owns",
		Before: "typed-arrays", BeforeFile: "lessons/colour-scalars.mjs",
		After: "column-store", AfterFile: "lessons/colour-columns.mjs",
	},
	{
		Title:  "Carry a hole through a heap's sifts instead of swapping",
		Before: "column-store", BeforeFile: "lessons/heap-swap.mjs",
		After: "after", AfterFile: "lessons/heap-hole.mjs",
	},
}

// HeapsScript is a program in FS that floods the island with both heaps. It prints a
// [HeapsResult] as one line of JSON.
const HeapsScript = "heaps.mjs"

// HeapsResult is what [HeapsScript] measures.
type HeapsResult struct {
	Swap      FloodCost `json:"swap"`
	Hole      FloodCost `json:"hole"`
	SameOrder bool      `json:"same_order"` // both heaps popped every cell in the same order
}

// FloodCost is what flooding the island costs with one heap.
type FloodCost struct {
	Writes  int       `json:"writes"`   // stores into the heap's array in one flood
	FloodMS []float64 `json:"flood_ms"` // the time of each of several warm floods
}
