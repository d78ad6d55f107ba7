package traceevent_test

import (
	"bytes"
	"compress/gzip"
	"fmt"
	"io"
	"math"
	"math/rand/v2"
	"os"
	"slices"
	"strings"
	"testing"

	"gcprof/internal/model"
	"gcprof/internal/slowturns"
	"gcprof/internal/traceevent"
)

// readRecordedTrace returns 2.3 s of a trace that headless Chromium recorded with DevTools' categories, without the
// events that no test needs. The page has two callbacks a frame, an iframe with a third, a worker, and 45 ms of script in every 30th frame.
func readRecordedTrace(t *testing.T) []byte {
	t.Helper()
	zipped, err := os.ReadFile("testdata/chromium-156.json.gz")
	if err != nil {
		t.Fatal(err)
	}
	reader, err := gzip.NewReader(bytes.NewReader(zipped))
	if err != nil {
		t.Fatal(err)
	}
	data, err := io.ReadAll(reader)
	if err != nil {
		t.Fatal(err)
	}
	return data
}

func mustRead(t *testing.T, text string) *model.Recording {
	t.Helper()
	r, err := traceevent.Read([]byte(text))
	if err != nil {
		t.Fatal(err)
	}
	return r
}

func TestRecordedTraceHasSlowFramesAndPauses(t *testing.T) {
	recorded := string(readRecordedTrace(t))
	for name, text := range map[string]string{
		"as recorded":                     recorded,
		"without the compositor's events": strings.ReplaceAll(recorded, "BeginMainThreadFrame", "Other"),
		"without the requests":            strings.ReplaceAll(recorded, "RequestAnimationFrame", "Other"),
	} {
		t.Run(name, func(t *testing.T) {
			r := mustRead(t, text)
			// Of 112 frames, the first has the CPU profiler's start, and the last has no end.
			if r.Turns != 110 || r.GC.Major != 2 || r.GC.Minor != 0 || r.GC.LongestPauseMs != 16.414 {
				t.Errorf("got %d turns and %+v; expected 110 turns, with the page's 2 major collections and none of its worker's", r.Turns, r.GC)
			}
			if _, hasCount := r.Allocations(); r.HasBytes() || hasCount || r.HeapBytes != nil || r.OffHeapBytes != nil || r.CheckCoverage() == nil {
				t.Error("bytes or allocations count as known")
			}
			causes := map[int]slowturns.Cause{}
			for _, turn := range slowturns.Analyze(r, slowturns.Options{}).Slowest {
				causes[turn.Index] = turn.Cause
			}
			if causes[17] != slowturns.CauseGC || causes[78] != slowturns.CauseScript {
				t.Errorf("causes by turn are %v; expected gc for 17 and script for 78", causes)
			}
		})
	}
}

func formatEvent(name, phase string, process int, timeUs, durationUs float64, callback int) string {
	return fmt.Sprintf(`{"name":%q,"ph":%q,"pid":%d,"tid":1,"ts":%f,"dur":%f,"args":{"data":{"frame":"F","id":%d}}}`, name, phase, process, timeUs, durationUs, callback)
}

func TestGeneratedTracesGiveTheirFrames(t *testing.T) {
	for seed := range uint64(50) {
		random := rand.New(rand.NewPCG(seed, 0))
		var events []string
		var expected model.Series
		callbackCount, timeUs := 1+random.IntN(3), 1e6
		for index := range 41 {
			step := model.Step{Ms: 10 + float64(random.IntN(400))}
			for i := range callbackCount {
				id, startUs := index*callbackCount+i, timeUs+float64(i)*1000
				events = append(events, formatEvent("FireAnimationFrame", "X", 7, startUs, 900, id), formatEvent("RequestAnimationFrame", "I", 7, startUs+1, 0, id+callbackCount))
			}
			// Another process has more frames, and less work in them.
			events = append(events, formatEvent("FireAnimationFrame", "X", 3, timeUs, 5, 0), formatEvent("FireAnimationFrame", "X", 3, timeUs+5000, 5, 0), formatEvent("MajorGC", "X", 3, timeUs, 9000, 0))
			switch random.IntN(4) {
			case 0:
				step.Minor, step.PauseMs = 1, 2
				events = append(events, formatEvent("MinorGC", "B", 7, timeUs+4000, 0, 0), formatEvent("MinorGC", "E", 7, timeUs+6000, 0, 0))
			case 1:
				step.Major, step.PauseMs = 1, 5
				events = append(events, formatEvent("MajorGC", "X", 7, timeUs+4000, 5000, 0), formatEvent("V8.GCIncrementalMarking", "X", 7, timeUs+4500, 1000, 0))
			}
			expected, timeUs = append(expected, step), timeUs+step.Ms*1e3
		}
		random.Shuffle(len(events), func(i, j int) { events[i], events[j] = events[j], events[i] })
		format := []string{"[%s]", "[%s,\n", `{"metadata":{"traceEvents":1},"traceEvents":[%s],"more":[]}`}[seed%3]
		r := mustRead(t, fmt.Sprintf(format, strings.Join(events, ",")))
		if !slices.EqualFunc(r.Series, expected[:40], func(a, b model.Step) bool {
			return math.Abs(a.Ms-b.Ms) < 1e-6 && a.Minor == b.Minor && a.Major == b.Major && a.PauseMs == b.PauseMs
		}) || !r.HasGap(model.GapThread) {
			t.Fatalf("seed %d: got %v with gaps %v, expected %v", seed, r.Series, r.Gaps, expected[:40])
		}
	}
}

func TestStoppedLoopIsNoSlowFrame(t *testing.T) {
	var events []string
	for id, timeUs := range []float64{0, 16e3, 5e6, 5.016e6} {
		events = append(events, formatEvent("RequestAnimationFrame", "I", 1, timeUs-15e3, 0, id), formatEvent("FireAnimationFrame", "X", 1, timeUs, 2000, id))
	}
	r := mustRead(t, "["+strings.Join(events, ",")+"]")
	if r.Turns != 3 || r.Ms != 16+2+16 || len(r.Warnings) != 1 {
		t.Errorf("got %d turns in %v ms, warnings %q; expected 3 in 34 ms, and a warning", r.Turns, r.Ms, r.Warnings)
	}
}

func TestTraceWithoutFramesHasPauses(t *testing.T) {
	r := mustRead(t, "["+formatEvent("MinorGC", "X", 1, 5, 3000, 0)+"]")
	if r.Turns != 0 || r.GC.PauseMs != 3 || !r.HasGap(model.GapTurns) {
		t.Errorf("got %d turns, %+v and gaps %v", r.Turns, r.GC, r.Gaps)
	}
}

func TestBadInputNamesItsCause(t *testing.T) {
	for text, expected := range map[string]string{
		string(readRecordedTrace(t)[:50_000]): "truncated or damaged",
		`[{"name":"MinorGC"},{"na`:            "truncated or damaged",
		`{"traceEvents":[],`:                  "truncated or damaged",
		strings.Repeat("[", 100_000):          "truncated or damaged",
		`[]`:                                  "no animation frames and no GC events",
		`[1]`:                                 "element 0 is not an event",
		`{"traceEvents":{}}`:                  "traceEvents is not an array",
		`{"head":"traceEvents"}`:              "not a performance trace",
		`[{},{"name":"MinorGC","ts":"now"}]`:  "event 1, MinorGC, is damaged",
		`[{"name":"MajorGC","dur":1e300}]`:    "out of range",
		`[{"cat":"gcprof"}]`:                  "gcprof wrote this trace",
	} {
		if _, err := traceevent.Read([]byte(text)); err == nil || !strings.Contains(err.Error(), expected) {
			t.Errorf("%.40s: got %v, expected %q", text, err, expected)
		}
	}
}
