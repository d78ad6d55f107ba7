package meter

import (
	"encoding/json/jsontext"

	"gcprof/internal/model"
)

// A TraceEvent is an event in the trace of Node or Chromium.
type TraceEvent struct {
	Name       string  `json:"name"`
	Phase      string  `json:"ph"`
	ProcessID  int     `json:"pid"`
	ThreadID   int     `json:"tid"`
	TimeUs     float64 `json:"ts"`
	DurationUs float64 `json:"dur"`
	CPUUs      float64 `json:"tts"` // the thread's CPU time
	Args       struct {
		Type               any            `json:"type"`
		UsedHeapSizeBefore int64          `json:"usedHeapSizeBefore"`
		UsedHeapSizeAfter  int64          `json:"usedHeapSizeAfter"`
		Data               jsontext.Value `json:"data"`
	} `json:"args"`
}

var traceEventKinds = map[string]model.CollectionKind{"MinorGC": model.Minor, "MajorGC": model.Major, "V8.GCIncrementalMarking": model.Incremental}

// Collection converts a complete event, if it is a GC event. offsetNs is the meter's clock minus the trace's.
func (e TraceEvent) Collection(offsetNs int64) (c Collection, isCollection bool) {
	kind, isCollection := traceEventKinds[e.Name]
	return Collection{
		Kind: kind, TimeNs: int64((e.TimeUs+e.DurationUs/2)*1e3) + offsetNs, PauseNs: int64(e.DurationUs * 1e3),
		HeapFreed: e.Args.UsedHeapSizeBefore - e.Args.UsedHeapSizeAfter, Forced: e.Args.Type == "sampling profiler",
	}, isCollection
}
