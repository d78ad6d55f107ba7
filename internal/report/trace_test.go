package report

import (
	"bytes"
	"encoding/json"
	"math"
	"testing"

	"pgregory.net/rapid"

	"gcprof/internal/model"
)

// TestTraceHasEveryTurnAndPause also checks what Perfetto and DevTools require: positive timestamps, and no overlap within a thread.
func TestTraceHasEveryTurnAndPause(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		r := &model.Recording{Target: rapid.String().Draw(t, "target"), Warmup: 7, GC: &model.GC{}, HeapBytes: new(int64)}
		if rapid.Bool().Draw(t, "lacksBytes") {
			r.AddGap(model.GapBytes, "")
		}
		drawMs := func(name string) float64 { return rapid.Float64Range(0, 50).Draw(t, name) }
		for range rapid.IntRange(1, 30).Draw(t, "stepCount") {
			step := model.Step{Turns: rapid.IntRange(1, 3).Draw(t, "turnCount"), StartMs: drawMs("start"), Ms: drawMs("duration"), Bytes: 600}
			r.Series, r.Turns = append(r.Series, step), r.Turns+step.Turns
			r.Collections = append(r.Collections, model.Collection{Kind: model.Minor, StartMs: drawMs("pauseStart") - 5, PauseMs: drawMs("pause")})
		}
		var out bytes.Buffer
		var file struct{ TraceEvents []traceEvent }
		if err := Write(&out, r, Options{Format: Trace}); err != nil {
			t.Fatal(err)
		}
		if err := json.Unmarshal(out.Bytes(), &file); err != nil {
			t.Fatal(err)
		}
		endsUs, counts := map[int]float64{}, map[string]int{}
		for _, event := range file.TraceEvents {
			if counts[event.Name]++; event.Phase != "X" {
				continue
			}
			if event.TimeUs <= endsUs[event.ThreadID] || *event.DurationUs < 0 {
				t.Fatalf("%+v starts before %v", event, endsUs[event.ThreadID])
			}
			endsUs[event.ThreadID] = event.TimeUs + *event.DurationUs
			if index, isTurn := event.Args["index"].(float64); isTurn {
				count, _ := event.Args["count"].(float64)
				counts["all turns"] += int(max(count, 1))
				if _, hasBytes := event.Args["bytes"]; hasBytes != r.HasBytes() || index < 7 || math.Abs(*event.DurationUs-1e3*event.Args["ms"].(float64)) > 251 {
					t.Fatalf("wrong bytes, index or duration in %+v", event)
				}
			}
		}
		if counts["all turns"] != r.Turns || counts["Minor GC"] != len(r.Collections) || (counts["heap bytes per turn"] == len(r.Series)) != r.HasBytes() || counts["off-heap bytes per turn"] > 0 {
			t.Fatalf("got %v for %d turns in %d steps", counts, r.Turns, len(r.Series))
		}
	})
}
