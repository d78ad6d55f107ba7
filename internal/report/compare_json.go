package report

import (
	"gcprof/internal/compare"
	"gcprof/internal/model"
)

// A ComparisonView is a comparison as its JSON has it; docs/compare.md describes each name.
type ComparisonView struct {
	Schema          int                 `json:"schema"`
	Verdict         compare.Verdict     `json:"verdict"`
	VerdictDetail   string              `json:"verdict_detail"`
	Threshold       float64             `json:"threshold"`
	Output          compare.Status      `json:"output"`
	OutputDetail    string              `json:"output_detail"`
	FirstDifference *compare.Difference `json:"first_difference"`
	Deterministic   *bool               `json:"deterministic"`
	Runtime         model.Runtime       `json:"runtime"`
	Before          SideView            `json:"before"`
	After           SideView            `json:"after"`

	Garbage     ChangeView   `json:"garbage_per_turn"`
	Bytes       ChangeView   `json:"bytes_per_turn"`
	OffHeap     ChangeView   `json:"offheap_bytes_per_turn"`
	Allocations ChangeView   `json:"allocations_per_turn"`
	Collections ChangeView   `json:"collections_per_turn"`
	PauseMs     ChangeView   `json:"pause_ms_per_turn"`
	Ms          ChangeView   `json:"ms_per_turn"`
	Outside     ChangeView   `json:"outside_bytes_per_turn"`
	Total       *ChangeViews `json:"total"` // of whole programs

	Minor           ChangeView `json:"minor_collections_per_turn"`
	Major           ChangeView `json:"major_collections_per_turn"`
	P99Ms           ChangeView `json:"p99_ms"`
	SlowTurns       ChangeView `json:"slow_turns"`
	SlowThresholdMs *float64   `json:"slow_threshold_ms"`

	Sites    []ChangedSiteView `json:"sites"`
	Warnings []string          `json:"warnings"`
}

// A SideView is how one side was run.
type SideView struct {
	Target  string        `json:"target"`
	Runtime model.Runtime `json:"runtime"`
	Runs    int           `json:"runs"`
	Turns   *int          `json:"turns"`
	Warmup  *int          `json:"warmup"`
	Digest  *string       `json:"digest"`
}

// A ChangeView is a figure on both sides; all of it is null if the figure is not known.
type ChangeView struct {
	Before *float64 `json:"before"`
	After  *float64 `json:"after"`
	Low    *float64 `json:"low"`
	High   *float64 `json:"high"`
	Clear  *bool    `json:"clear"`
}

// ChangeViews is every figure of a comparison.
type ChangeViews struct {
	Garbage     ChangeView `json:"garbage"`
	Bytes       ChangeView `json:"bytes"`
	OffHeap     ChangeView `json:"offheap_bytes"`
	Allocations ChangeView `json:"allocations"`
	Collections ChangeView `json:"collections"`
	PauseMs     ChangeView `json:"pause_ms"`
	Ms          ChangeView `json:"ms"`
	Minor       ChangeView `json:"minor_collections"`
	Major       ChangeView `json:"major_collections"`
}

// A ChangedSiteView is a site on both sides.
type ChangedSiteView struct {
	Frames       []FrameView `json:"frames"`
	Kind         *string     `json:"kind"`
	Thread       string      `json:"thread,omitempty"`
	BytesPerTurn ChangeView  `json:"bytes_per_turn"`
	Bytes        *ChangeView `json:"bytes,omitempty"` // of whole programs
	Moved        bool        `json:"moved"`
}

// NewComparisonView prepares a comparison for JSON.
func NewComparisonView(r *compare.Result, o Options) ComparisonView {
	v := ComparisonView{
		Schema: Schema, Verdict: r.Verdict, VerdictDetail: garbageSummary(r), Outside: newChangeView(r.Outside), Threshold: r.Threshold,
		Output: r.Output.Status, OutputDetail: r.Output.Summary(), FirstDifference: r.Output.First, Deterministic: r.Output.Deterministic,
		Runtime: r.After.Runs[0].Runtime, Before: newSideView(r.Before), After: newSideView(r.After),
		Sites: []ChangedSiteView{}, Warnings: append([]string{}, r.Warnings...),
	}
	all := ChangeViews{
		newChangeView(&r.Garbage), newChangeView(r.Heap), newChangeView(r.OffHeap), newChangeView(r.Allocations),
		newChangeView(r.Collections), newChangeView(r.Pauses), newChangeView(r.Time), newChangeView(r.Minor), newChangeView(r.Major),
	}
	if r.PerTurn() {
		v.Garbage, v.Bytes, v.OffHeap, v.Allocations = all.Garbage, all.Bytes, all.OffHeap, all.Allocations
		v.Collections, v.PauseMs, v.Ms = all.Collections, all.PauseMs, all.Ms
		v.Minor, v.Major = all.Minor, all.Major
		v.P99Ms, v.SlowTurns, v.SlowThresholdMs = newChangeView(r.P99), newChangeView(r.SlowTurns), unlessZero(r.SlowThresholdMs)
	} else {
		v.Total = &all
	}
	for _, s := range r.Sites(o.Depth) {
		site := ChangedSiteView{Frames: NewFrameViews(s.Frames), Kind: unlessZero(s.Kind), Thread: s.Thread, Moved: s.Moved}
		if bytes := newChangeView(&s.Change); r.PerTurn() {
			site.BytesPerTurn = bytes
		} else {
			site.Bytes = &bytes
		}
		v.Sites = append(v.Sites, site)
	}
	return v
}

func newSideView(side compare.Side) SideView {
	run := side.Runs[0]
	v := SideView{Target: side.Name, Runtime: run.Runtime, Runs: len(side.Runs), Turns: unlessZero(run.Turns), Digest: unlessZero(run.Digest)}
	if run.Turns > 0 {
		v.Warmup = &run.Warmup
	}
	return v
}

func newChangeView(c *compare.Change) ChangeView {
	if c == nil {
		return ChangeView{}
	}
	return ChangeView{&c.Before, &c.After, &c.Low, &c.High, &c.Clear}
}
