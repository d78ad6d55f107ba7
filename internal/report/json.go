package report

import (
	"encoding/json"
	"io"

	"gcprof/grouping"
	"gcprof/internal/model"
)

// Schema is the version of the JSON that gcprof prints. Within one, names are only added.
const Schema = 1

// A View is a recording as its JSON has it; docs/reference.md describes each
// name. A figure that is not known is null.
type View struct {
	Schema    int           `json:"schema"`
	Target    string        `json:"target"`
	Runtime   model.Runtime `json:"runtime"`
	Turns     *int          `json:"turns"`
	Warmup    *int          `json:"warmup"`
	Exact     bool          `json:"exact"`
	Interval  *int64        `json:"interval"`
	Partial   bool          `json:"partial"`
	Total     Amounts       `json:"total"`
	PerTurn   Amounts       `json:"per_turn"`
	PerSecond Amounts       `json:"per_second"`
	Outside   *OutsideView  `json:"outside_turns"`
	Sampled   *int64        `json:"sampled_bytes"`
	TurnBytes *Spread       `json:"turn_bytes"`
	TurnMs    *Spread       `json:"turn_ms"`
	GC        GCView        `json:"gc"`
	Phases    []PhaseView   `json:"phases"`
	Digest    *string       `json:"digest"`
	Sites     []SiteView    `json:"sites"`
	Warnings  []string      `json:"warnings"`
	Recording *string       `json:"recording"`

	SlowTurns    *SlowTurnsView `json:"slow_turns"`
	SlowestTurns []TurnView     `json:"slowest_turns"`
	LargestTurns []TurnView     `json:"largest_turns"`
}

// Amounts are totals, or means for each turn or second.
type Amounts struct {
	Bytes        *float64 `json:"bytes"`
	Allocations  *float64 `json:"allocations"`
	OffHeapBytes *float64 `json:"offheap_bytes"`
	Ms           *float64 `json:"ms"`
}

// OutsideView is the totals between the calls of a --turn function.
type OutsideView struct {
	Amounts
	GC GCView `json:"gc"`
}

// A Spread describes the turns. Turns counts those that were measured individually; if
// that is not all, P99 and Largest are upper bounds.
type Spread struct {
	Turns   int     `json:"turns"`
	Median  float64 `json:"median"`
	P99     float64 `json:"p99"`
	Largest float64 `json:"largest"`
}

// GCView is the collections.
type GCView struct {
	Minor          *int     `json:"minor"`
	Major          *int     `json:"major"`
	PauseMs        *float64 `json:"pause_ms"`
	LongestPauseMs *float64 `json:"longest_pause_ms"`
	Forced         *int     `json:"forced"`
}

// A PhaseView is a stretch of turns with one rate of garbage.
type PhaseView struct {
	FirstTurn    int     `json:"first_turn"`
	Turns        int     `json:"turns"`
	BytesPerTurn float64 `json:"bytes_per_turn"`
	OffHeap      float64 `json:"offheap_bytes_per_turn"`
	MsPerTurn    float64 `json:"ms_per_turn"`
}

// A SiteView is a site.
type SiteView struct {
	Frames             []FrameView          `json:"frames"`
	Kind               *string              `json:"kind"`
	Size               *int64               `json:"size"`
	Bytes              int64                `json:"bytes"`
	Allocations        *int64               `json:"allocations"`
	BytesPerTurn       *float64             `json:"bytes_per_turn"`
	AllocationsPerTurn *float64             `json:"allocations_per_turn"`
	MarginBytes        *float64             `json:"margin_bytes"`
	OffHeap            bool                 `json:"offheap,omitempty"`
	OutsideTurns       bool                 `json:"outside_turns,omitempty"`
	Thread             string               `json:"thread,omitempty"`
	Fates              map[model.Fate]int64 `json:"fates,omitempty"`
}

// A FrameView is a frame.
type FrameView struct {
	Function string `json:"function"`
	File     string `json:"file"`
	Line     *int   `json:"line"`
	Column   *int   `json:"column"`
}

// NewView prepares a recording for JSON.
func NewView(r *model.Recording, o Options) View {
	v := View{
		Schema: Schema, Target: r.Target, Runtime: r.Runtime, Turns: unlessZero(r.Turns), Exact: r.Exact,
		Interval: unlessZero(r.Interval), Partial: r.Partial != "", Sampled: r.Sampled,
		TurnBytes: newSpread(r.TurnBytes, r.IndividualTurnCount, 1), TurnMs: newSpread(r.TurnNanos, r.IndividualTurnCount, 1e6), Phases: []PhaseView{},
		Digest: unlessZero(r.Digest), Sites: []SiteView{}, Warnings: Warnings(r), Recording: unlessZero(o.Saved),
	}
	if r.Turns > 0 {
		v.Warmup = &r.Warmup
	}
	v.addSlowTurns(r, o)
	v.Total, v.GC = newTotals(r), newGCView(r.GC)
	v.PerTurn, v.PerSecond = v.Total.over(float64(r.Turns)), v.Total.over(r.Ms/1000)
	for _, p := range r.Phases() {
		turns := float64(p.Turns)
		v.Phases = append(v.Phases, PhaseView{p.First, p.Turns, float64(p.Bytes) / turns, float64(p.OffHeap) / turns, p.Ms / turns})
	}
	for _, site := range grouping.Sites(r, o.Depth) {
		v.Sites = append(v.Sites, NewSiteView(r, site))
	}
	if r.Outside != nil {
		v.Outside = &OutsideView{newTotals(r.Outside), newGCView(r.Outside.GC)}
		for _, site := range grouping.Sites(r.Outside, o.Depth) {
			view := NewSiteView(r.Outside, site)
			view.OutsideTurns = true
			v.Sites = append(v.Sites, view)
		}
	}
	return v
}

func newTotals(r *model.Recording) Amounts {
	totals := Amounts{Ms: unlessZero(r.Ms)}
	if r.HasBytes() {
		totals.Bytes = new(float64(r.Bytes()))
	}
	if count, known := r.Allocations(); known {
		totals.Allocations = new(float64(count))
	}
	if r.OffHeapBytes != nil {
		totals.OffHeapBytes = new(float64(*r.OffHeapBytes))
	}
	return totals
}

func newGCView(gc *model.GC) GCView {
	if gc == nil {
		return GCView{}
	}
	return GCView{&gc.Minor, &gc.Major, &gc.PauseMs, &gc.LongestPauseMs, &gc.Forced}
}

// NewSiteView prepares one of a recording's sites for JSON.
func NewSiteView(r *model.Recording, site grouping.Site) SiteView {
	v := SiteView{
		Frames: NewFrameViews(site.Frames), Kind: unlessZero(site.Kind), Size: unlessZero(site.Size),
		Bytes: site.Bytes, Allocations: unlessZero(site.Count), OffHeap: site.OffHeap(), Thread: site.Thread, Fates: site.Fates,
		BytesPerTurn:       divide(new(float64(site.Bytes)), float64(r.Turns)),
		AllocationsPerTurn: divide(unlessZero(float64(site.Count)), float64(r.Turns)),
	}
	if r.Exact || r.Interval > 0 {
		v.MarginBytes = &site.Margin
	}
	return v
}

// NewFrameViews prepares frames for JSON.
func NewFrameViews(frames []model.Frame) []FrameView {
	views := make([]FrameView, len(frames))
	for i, f := range frames {
		views[i] = FrameView{f.Function, File(f.File), unlessZero(f.Line), unlessZero(f.Column)}
	}
	return views
}

func newSpread(h model.Histogram, turns int, unit float64) *Spread {
	if len(h) == 0 {
		return nil
	}
	return &Spread{turns, float64(h.Quantile(0.5)) / unit, float64(h.Quantile(0.99)) / unit, float64(h.Quantile(1)) / unit}
}

func (a Amounts) over(n float64) Amounts {
	return Amounts{divide(a.Bytes, n), divide(a.Allocations, n), divide(a.OffHeapBytes, n), divide(a.Ms, n)}
}

func divide(x *float64, by float64) *float64 {
	if x == nil || by == 0 {
		return nil
	}
	return new(*x / by)
}

func unlessZero[T comparable](value T) *T {
	var zero T
	if value == zero {
		return nil
	}
	return &value
}

// WriteJSON writes a value as indented JSON.
func WriteJSON(w io.Writer, value any) error {
	encoder := json.NewEncoder(w)
	encoder.SetIndent("", "  ")
	return encoder.Encode(value)
}
