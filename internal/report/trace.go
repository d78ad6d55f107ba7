package report

import (
	"bufio"
	"cmp"
	"encoding/json"
	"fmt"
	"io"
	"math"
	"slices"
	"strings"

	"gcprof/internal/model"
	"gcprof/internal/slowturns"
)

const (
	// traceRowCount is how many of the slowest and of the largest turns get their cause and sites.
	traceRowCount = 100
	// maxTraceOverlapNs is the overlap of two slices that the clocks' resolution explains.
	maxTraceOverlapNs = 250_000
	// traceOriginMs is the timestamp of the first turn. DevTools takes a timestamp of 0 for none.
	traceOriginMs = 1
)

// A traceEvent is an event of Chrome's Trace Event Format. Times are in microseconds.
type traceEvent struct {
	Name       string         `json:"name"`
	Category   string         `json:"cat"`
	Phase      string         `json:"ph"`
	ProcessID  int            `json:"pid"`
	ThreadID   int            `json:"tid"`
	TimeUs     float64        `json:"ts"`
	DurationUs *float64       `json:"dur,omitempty"`
	Args       map[string]any `json:"args"`
}

// A traceLane is a thread of the trace. The format forbids slices of one thread to overlap in part, so a track may have several.
type traceLane struct {
	track string
	endNs int64
}

// A traceBuilder collects the events of one recording.
type traceBuilder struct {
	events   []traceEvent
	lanes    []traceLane
	offsetMs float64 // added to the times of the part that is being added
	analysis *slowturns.Analysis
}

// writeTrace writes the turns, the pauses and the counters for Perfetto and DevTools.
func writeTrace(w io.Writer, r *model.Recording, o Options) error {
	b := &traceBuilder{analysis: slowturns.Analyze(r, slowturns.Options{Depth: o.Depth, TurnCount: traceRowCount})}
	b.addMetadata("process_name", 0, Title(r)[0])
	parts := []*model.Recording{r}
	if r.LateWarmup != nil {
		parts = []*model.Recording{r.LateWarmup, r}
	}
	getStartMs := func(part *model.Recording) float64 { return part.Started.Sub(r.Started).Seconds() * 1e3 }
	earliestMs := 0.0
	for _, part := range parts {
		for _, step := range part.Series {
			earliestMs = min(earliestMs, getStartMs(part)+step.StartMs)
		}
		for _, c := range part.Collections {
			earliestMs = min(earliestMs, getStartMs(part)+c.StartMs)
		}
	}
	for _, part := range parts {
		b.offsetMs = traceOriginMs + getStartMs(part) - earliestMs
		b.addSeries(part, part != r)
		b.addCollections(part)
	}
	slices.SortStableFunc(b.events, func(a, b traceEvent) int { return cmp.Compare(a.TimeUs, b.TimeUs) })

	out := bufio.NewWriter(w)
	err := json.NewEncoder(out).Encode(struct {
		TraceEvents     []traceEvent   `json:"traceEvents"`
		DisplayTimeUnit string         `json:"displayTimeUnit"`
		OtherData       map[string]any `json:"otherData"`
	}{b.events, "ms", map[string]any{"title": strings.Join(Title(r), separator), "warnings": Warnings(r)}})
	return cmp.Or(err, out.Flush())
}

func (b *traceBuilder) addMetadata(kind string, threadID int, name string) {
	b.events = append(b.events, traceEvent{Name: kind, Category: "__metadata", Phase: "M", ProcessID: 1, ThreadID: threadID, Args: map[string]any{"name": name}})
}

func (b *traceBuilder) toNs(ms float64) int64 { return int64(math.Round((b.offsetMs + ms) * 1e6)) }

func (b *traceBuilder) addCounter(name string, startMs, value float64) {
	b.events = append(b.events, traceEvent{Name: name, Category: "gcprof", Phase: "C", ProcessID: 1, ThreadID: 1, TimeUs: float64(b.toNs(startMs)) / 1e3, Args: map[string]any{"value": value}})
}

func (b *traceBuilder) addSlice(track, name string, startMs, ms float64, args map[string]any) {
	startNs, endNs := b.toNs(startMs), b.toNs(startMs+ms)
	index := slices.IndexFunc(b.lanes, func(lane traceLane) bool {
		return lane.track == track && lane.endNs <= min(startNs+maxTraceOverlapNs, endNs)
	})
	if index < 0 {
		index, b.lanes = len(b.lanes), append(b.lanes, traceLane{track: track})
		b.addMetadata("thread_name", index+1, track)
	}
	// A nanosecond between slices keeps a reader's rounding from nesting them.
	startNs = max(startNs, b.lanes[index].endNs+1)
	b.lanes[index].endNs = max(startNs, endNs)
	b.events = append(b.events, traceEvent{
		Name: name, Category: "gcprof", Phase: "X", ProcessID: 1, ThreadID: index + 1,
		TimeUs: float64(startNs) / 1e3, DurationUs: new(float64(b.lanes[index].endNs-startNs) / 1e3), Args: args,
	})
}

func (b *traceBuilder) addSeries(r *model.Recording, isWarmup bool) {
	turnIndex := r.Warmup
	for i, step := range r.Series {
		args := map[string]any{"ms": step.Ms}
		// A counter is a mean over the step's turns or, in a program without turns, over its seconds.
		unit, divisor := " per turn", float64(step.Turns)
		if step.Turns == 0 {
			unit, divisor = " per second", max(step.Ms, 1e-3)/1e3
		}
		if r.HasBytes() {
			args["bytes"] = step.Bytes
			b.addCounter("heap bytes"+unit, step.StartMs, float64(step.Bytes)/divisor)
		}
		if r.OffHeapBytes != nil {
			args["offheap_bytes"] = step.OffHeap
			b.addCounter("off-heap bytes"+unit, step.StartMs, float64(step.OffHeap)/divisor)
		}
		if r.GC != nil {
			args["gc_ms"] = step.PauseMs
			b.addCounter("GC ms"+unit, step.StartMs, (step.PauseMs+step.OutsidePauseMs)/divisor)
		}
		if step.Turns == 0 {
			continue
		}
		b.addCounter("ms"+unit, step.StartMs, step.Ms/divisor)
		if args["index"] = turnIndex; isWarmup {
			args["warmup"] = true
		}
		name, ms := "turns", step.Ms
		if step.Turns == 1 {
			name = b.describeTurn(turnIndex, step, args)
		} else if args["count"], args["longest_ms"] = step.Turns, step.LongestMs(); i+1 < len(r.Series) {
			// A range also spans the intervals between its turns.
			ms = max(ms, min(ms+step.OutsideMs, r.Series[i+1].StartMs-step.StartMs))
		}
		b.addSlice("Turns", name, step.StartMs, ms, args)
		turnIndex += step.Turns
	}
}

// describeTurn adds what the analysis says of a turn to args, and returns the name of its slice.
func (b *traceBuilder) describeTurn(index int, step model.Step, args map[string]any) (name string) {
	if b.analysis == nil {
		return "turn"
	}
	isSlow := step.Ms > b.analysis.ThresholdMs
	for _, rows := range [][]slowturns.Turn{b.analysis.Slowest, b.analysis.Largest} {
		for _, turn := range rows {
			if turn.Index != index {
				continue
			}
			if isSlow = turn.IsSlow; isSlow && turn.Cause != slowturns.CauseUnknown {
				args["cause"] = turn.Cause
			}
			for rank, site := range turn.Sites {
				args[fmt.Sprint("site ", rank+1)] = Bytes(float64(site.Bytes)) + " " + strings.Join(SiteParts(site), " ← ")
			}
		}
	}
	if isSlow {
		return "slow turn"
	}
	return "turn"
}

var pauseNames = map[model.CollectionKind]string{model.Minor: "Minor GC", model.Major: "Major GC", model.Incremental: "Incremental marking"}

func (b *traceBuilder) addCollections(r *model.Recording) {
	for _, c := range r.Collections {
		name, args := cmp.Or(pauseNames[c.Kind], "GC"), map[string]any{"kind": c.Kind}
		if c.Forced {
			name += " forced by gcprof"
		}
		if r.Turns > 0 && (c.Thread == "" || c.Turn > 0) {
			args["turn"], args["outside_turns"] = c.Turn, c.Outside
		}
		b.addSlice(strings.TrimSpace("GC pauses "+c.Thread), name, c.StartMs, c.PauseMs, args)
	}
}
