package meter

import (
	"encoding/json"
	"os/exec"
	"slices"
	"testing"

	"gcprof/internal/model"
	"gcprof/internal/testenv"
)

func TestReadingsSurviveTheirEncoding(t *testing.T) {
	const script = `
		const [values, sharedBytes, clock] = [new Float64Array(2), new Float64Array(1), new Int32Array(2)];
		const readings = require('./js/readings.cjs').createReadings({ info: {}, values, sharedBytes, heapIndex: 0, offHeapIndex: 1 }, clock);
		for (const r of JSON.parse(process.argv[1])) {
			values.set([r.HeapBytes, r.OffHeapBytes]);
			sharedBytes[0] = r.SharedBytes;
			clock.set([r.TimeNs / 1e9, r.TimeNs % 1e9]);
			readings.append(r.Kind | (r.EpochDigit + 16 * r.InScope) << 3, r.TurnCount, r.LastTurnNs, r.OwnBytes);
		}
		console.log(JSON.stringify(readings.take()));`
	expected := []Reading{
		{TimeNs: 7000e9 + 999_999_999, HeapBytes: 4e6},
		{Kind: Inside, EpochDigit: 15, InScope: true, TurnCount: 1 << 29, LastTurnNs: 1e9, OwnBytes: 31, TimeNs: 7001e9, HeapBytes: 60e9, OffHeapBytes: 32, SharedBytes: 1 << 40},
		{Kind: Calibration, TimeNs: 7300e9, HeapBytes: 8, SharedBytes: 1 << 40},
	}
	input, _ := json.Marshal(expected)
	output, err := exec.Command(testenv.Program(t, "node"), "-e", script, string(input)).Output()
	var encoded struct {
		Text          string
		OriginSeconds int64
	}
	if err != nil || json.Unmarshal(output, &encoded) != nil {
		t.Fatalf("node ended with %v and printed %s", err, output)
	}
	if actual, err := DecodeReadings(encoded.Text, encoded.OriginSeconds); err != nil || !slices.Equal(actual, expected) {
		t.Errorf("decoded %+v with error %v", actual, err)
	}
	if _, err := DecodeReadings("00 0", 0); err == nil {
		t.Error("a character outside the encoding was accepted")
	}
}

const mainID, workerID = 100, 101

// newMinorEvents returns the two events of a collection that frees 1 MB, on a thread that never waits.
func newMinorEvents(threadID int, timeUs float64) []TraceEvent {
	begin := TraceEvent{Name: "MinorGC", Phase: "B", ThreadID: threadID, TimeUs: timeUs, CPUUs: timeUs}
	end := TraceEvent{Name: "MinorGC", Phase: "E", ThreadID: threadID, TimeUs: timeUs + 100}
	begin.Args.UsedHeapSizeBefore, end.Args.UsedHeapSizeAfter = 5e6, 4e6
	return []TraceEvent{begin, end}
}

func newTrace() *NodeTrace {
	trace := &NodeTrace{updated: make(chan struct{}), systemIDs: map[int]int{}, threads: map[int]*tracedThread{}}
	trace.addEvents([]TraceEvent{{Name: markerPrefix + "0", ThreadID: mainID, TimeUs: 1}, {Name: markerPrefix + "1", ThreadID: workerID, TimeUs: 2}})
	return trace
}

func TestTraceGivesEachThreadItsCollections(t *testing.T) {
	trace, events := newTrace(), newMinorEvents(mainID, 1000)
	trace.addEvents(slices.Concat(newMinorEvents(workerID, 500), events[:1]))
	trace.addEvents([]TraceEvent{events[1], events[0], {Name: markerPrefix + "0", ThreadID: mainID, TimeUs: 2000}}) // with a stale slot
	collections, completeNs := trace.ForThread(0).TakeCollections()
	expected := Collection{Kind: model.Minor, TimeNs: 1050e3, PauseNs: 100e3, HeapFreed: 1e6}
	if !slices.Equal(collections, []Collection{expected}) || completeNs < 2000e3 {
		t.Errorf("the main thread has %+v, complete until %d", collections, completeNs)
	}
	if collections, _ := trace.ForThread(1).TakeCollections(); len(collections) != 1 {
		t.Errorf("the worker has %+v", collections)
	}
}

func TestWorkersCollectionsDuringAFlushAreInferred(t *testing.T) {
	for name, c := range map[string]struct {
		timesUs       []float64
		expectedCount int
	}{
		"two lost":        {[]float64{1000, 2000, 3000, 4000, 7000}, 7},
		"none lost":       {[]float64{1000, 2000, 3000, 4000, 4400, 7000}, 6},
		"irregular":       {[]float64{100, 300, 3000, 4000, 7000}, 5},
		"gap is no flush": {[]float64{7000, 8000, 9000, 10_000, 20_000}, 5},
	} {
		trace := newTrace()
		events := []TraceEvent{{Name: markerPrefix + "0", ThreadID: mainID, TimeUs: 4600}, {Name: resumedEvent, ThreadID: mainID, TimeUs: 6500}}
		for _, timeUs := range c.timesUs {
			events = append(events, newMinorEvents(workerID, timeUs)...)
		}
		trace.addEvents(events)
		if collections, _ := trace.ForThread(1).TakeCollections(); len(collections) != c.expectedCount {
			t.Errorf("%s: %d collections, expected %d", name, len(collections), c.expectedCount)
		}
	}
}
