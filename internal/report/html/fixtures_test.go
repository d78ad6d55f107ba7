package html_test

import (
	"io"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"gcprof/internal/compare"
	"gcprof/internal/model"
	"gcprof/internal/report"
)

const (
	markup = `</script><img src=x onerror="document.title='run'"><!--`
	source = "\ufefffunction turn() {\r\n  soak();\r\n}\r\nfunction soak() {\r\n  return '" + markup + "';\r\n}\r\nconst elsewhere = 1;\r\n"

	gameSource = "function turn() {\n  move();\n}\nfunction move() {\n  return { x: 1 };\n}\nfunction autosave() {\n  return JSON.stringify(world);\n}\n"
)

var pageOptions = report.Options{Format: report.HTML, Depth: 3, Top: 10}

func writeSource(t testing.TB, name, text string) string {
	file := filepath.Join(t.TempDir(), name)
	if err := os.MkdirAll(filepath.Dir(file), 0o755); err != nil {
		t.Fatal(err)
	}
	if err := os.WriteFile(file, []byte(text), 0o644); err != nil {
		t.Fatal(err)
	}
	return file
}

// newPhasedRecording returns 100 turns whose garbage falls from 6 kB to 2 kB halfway. As in format 1, its samples have no turns.
func newPhasedRecording(t testing.TB, soakBytes int64) *model.Recording {
	file := writeSource(t, "wét world.js", source)
	turn := &model.Frame{Function: "turn", File: file, Line: 1, Start: 1}
	paint := &model.Frame{Function: "paint", File: "/game/rendering/canvas.js", Line: 7, Start: 7}
	soak := &model.Frame{Function: "soak", File: file, Line: 5, Start: 4}
	odd := &model.Frame{Function: markup, File: markup}
	return &model.Recording{
		Runtime: model.Runtime{Name: "engine", Version: "1"}, Target: markup, Warnings: []string{markup},
		Turns: 100, Warmup: 10, Ms: 100, Exact: true, Lines: true, Digest: "ab", HeapBytes: new(100 * (soakBytes + 1000)),
		WarmupSeries: model.Series{{Turns: 10, Bytes: 90_000, Ms: 50}},
		Series: slices.Concat(
			slices.Repeat(model.Series{{Turns: 1, Bytes: 6000, Ms: 1, Minor: 1, PauseMs: 0.5}}, 50),
			slices.Repeat(model.Series{{Turns: 1, Bytes: 2000, Ms: 1}}, 50)),
		Samples: []model.Sample{
			{Stack: []*model.Frame{soak, turn}, Kind: model.KindHeapNumber, Size: 16, Count: 100, Bytes: 100 * soakBytes},
			{Stack: []*model.Frame{odd, turn}, Kind: markup, Count: 900, Bytes: 60_000},
			{Stack: []*model.Frame{odd, paint, turn}, Kind: markup, Count: 200, Bytes: 40_000},
		},
	}
}

// newStutterRecording returns turns 0 to 399, of 1 ms and 10 kB each. Turn 133 also autosaves 900 kB in 30 ms,
// turn 300 has a major collection of 20 ms, and gcprof forces one in turn 50.
func newStutterRecording(t testing.TB) *model.Recording {
	file := writeSource(t, "game.js", gameSource)
	turn := &model.Frame{Function: "turn", File: file, Line: 2, Start: 1}
	move := &model.Frame{Function: "move", File: file, Line: 5, Start: 4}
	autosave := &model.Frame{Function: "autosave", File: file, Line: 8, Start: 7}
	r := &model.Recording{
		Runtime: model.Runtime{Name: "engine", Version: "1"}, Target: "game.js", Turns: 400, IndividualTurnCount: 400, Exact: true, Lines: true,
		Series: slices.Repeat(model.Series{{Turns: 1, Bytes: 10_000, Ms: 1}}, 400), GC: &model.GC{},
		Samples: []model.Sample{
			{Stack: []*model.Frame{move, turn}, Kind: "object", Count: 100_000, Bytes: 4_000_000, Turns: []model.TurnShare{{First: 0, Count: 133, Bytes: 133}, {First: 133, Count: 1, Bytes: 1}, {First: 134, Count: 266, Bytes: 266}}},
			{Stack: []*model.Frame{autosave, turn}, Kind: "string", Count: 9, Bytes: 900_000, Turns: []model.TurnShare{{First: 133, Count: 1, Bytes: 900_000}}},
		},
	}
	r.Series[133] = model.Step{Turns: 1, Bytes: 910_000, Ms: 31}
	r.Series[300] = model.Step{Turns: 1, Bytes: 10_000, Ms: 21, Major: 1, PauseMs: 20}
	for i := range r.Series {
		r.Series[i].StartMs = r.Ms
		r.Ms += r.Series[i].Ms
	}
	r.HeapBytes = new(r.Series.Sum().Bytes)
	r.Collections = []model.Collection{
		{Kind: model.Minor, StartMs: r.Series[50].StartMs, PauseMs: 1, Turn: 50, Forced: true},
		{Kind: model.Major, StartMs: r.Series[300].StartMs, PauseMs: 20, Turn: 300, SinceTurn: 101},
	}
	for _, c := range r.Collections {
		r.GC.AddCollection(c)
	}
	return r
}

func saveRecordingPage(t testing.TB, r *model.Recording) string {
	return savePage(t, func(w io.Writer) error { return report.Write(w, r, pageOptions) })
}

func compareRecordings(t testing.TB, before, after *model.Recording) *compare.Result {
	result, err := compare.Recordings(
		compare.Side{Name: "old", Runs: []*model.Recording{before}}, compare.Side{Name: markup, Runs: []*model.Recording{after}}, compare.Options{})
	if err != nil {
		t.Fatal(err)
	}
	return result
}

func saveComparisonPage(t testing.TB, result *compare.Result) string {
	return savePage(t, func(w io.Writer) error { return report.WriteComparison(w, result, pageOptions) })
}
