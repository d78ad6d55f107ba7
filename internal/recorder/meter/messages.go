package meter

import (
	"fmt"
	"time"

	"gcprof/internal/model"
	"gcprof/internal/recorder/sampler"
)

// RuntimeInfo is what the meter knows of its runtime.
type RuntimeInfo struct {
	Name           string  `json:"name"`
	Version        string  `json:"version"`
	HeapNumberSize int64   `json:"heapNumberSize"`
	TimeOriginMs   float64 `json:"timeOriginMs"` // the Unix time at which the meter's clock reads 0
	ThreadID       int     `json:"threadId"`     // Node's

	HasHeapCounter    bool `json:"hasHeapCounter"`
	HasOffHeapCounter bool `json:"hasOffHeapCounter"`
	HasThreadSampler  bool `json:"hasThreadSampler"`  // it can fetch samples without forcing a collection
	UsesNodeTrace     bool `json:"usesNodeTrace"`     // its collections are in a NodeTrace
	ListsCollections  bool `json:"listsCollections"`  // or in its reports
	CountsAllocations bool `json:"countsAllocations"` // it counts every allocation and its own work, the same in every run
}

// TimeOf converts a time of the meter's clock.
func (i RuntimeInfo) TimeOf(timeNs int64) time.Time {
	return time.UnixMicro(int64(i.TimeOriginMs * 1e3)).Add(time.Duration(timeNs))
}

// A Plan describes a slice: a run of turns that ends with the first to reach any of the limits. A limit of 0 is none.
type Plan struct {
	Turns int     `json:"turns"`
	Ms    float64 `json:"ms"`
	Work  int64   `json:"work"`

	EveryTurn  bool `json:"everyTurn"`  // never batch turns
	Whole      bool `json:"whole"`      // the thread has no turns
	SkipsTurns bool `json:"skipsTurns"` // even though it has reported its first

	// Interval is the sampler's, which sets the length of an epoch; 0 if it is off.
	Interval int64 `json:"interval"`
	// Sampler, if set, has the meter run the sampler itself, and send a profile with each complete report.
	Sampler *SamplerSettings `json:"sampler"`
}

// SamplerSettings say how the meter chooses the interval of each later window, from the rate of allocation in the one before.
type SamplerSettings struct {
	SamplesPerMs       float64 `json:"samplesPerMs"`       // 0 keeps the first interval
	InitialSampleCount float64 `json:"initialSampleCount"` // divided by the time so far, it is a higher rate for the start of a run
	MinInterval        int64   `json:"minInterval"`
}

// A Reason is why the meter sent a report.
type Reason string

// The reasons. After all but Progress the slice is over, and after all but those and Stopped the thread waits.
const (
	Progress  Reason = "progress"
	Stopped   Reason = "stopped"    // the recorder ended the slice
	Paused    Reason = "paused"     // the slice reached a limit
	FirstTurn Reason = "first-turn" // the program has called its turn function for the first time
	Exit      Reason = "exit"       // Detail is the status
	Failed    Reason = "failed"     // a workload threw; Detail says what and where
	Workload  Reason = "workload"   // a program's main module has turned out to export turn
)

// A Report is what the meter has measured since the one before.
type Report struct {
	Reason        Reason  `json:"reason"`
	Detail        string  `json:"detail"`
	Work          int64   `json:"work"`      // since the slice began
	CPUMs         float64 `json:"cpuMs"`     // since the thread began; 0 if unknown
	LoopCount     int     `json:"loopCount"` // the iterations of Node's event loop since the thread began; 0 if unknown
	TurnName      string  `json:"turnName"`
	HasAsyncTurns bool    `json:"hasAsyncTurns"`
	// HasForeignSampler says that the meter has left V8's one sampler to the program.
	HasForeignSampler bool `json:"hasForeignSampler"`

	Readings    []Reading    `json:"-"`
	Collections []Collection `json:"-"` // if the runtime lists them

	// Profile is the window that ends with the last reading, if the meter runs the sampler.
	Profile         *sampler.Profile `json:"-"`
	ProfileInterval int64            `json:"profileInterval"`
	NextInterval    int64            `json:"nextInterval"` // of the window that follows, or 0
}

// A SegmentKind says what a thread did between two readings.
type SegmentKind int

// The kinds of segment.
const (
	Idle        SegmentKind = iota // no slice was under way
	Inside                         // all or part of a turn, or of a program without turns
	Outside                        // the program's work between two turns
	Own                            // the meter's work
	Calibration                    // one reading and nothing else
)

// A Reading is the counters at the end of a segment.
type Reading struct {
	Kind       SegmentKind
	EpochDigit int
	InScope    bool  // the segment is within a call of the function that the run has as its scope
	TurnCount  int   // that end with the segment
	LastTurnNs int64 // the duration of the last of those, if it is not the segment's
	OwnBytes   int64 // that the meter allocated in the segment

	TimeNs       int64
	HeapBytes    int64
	OffHeapBytes int64
	SharedBytes  int64 // off-heap bytes ever allocated that OffHeapBytes leaves out
}

// A Collection is a GC event, on the meter's clock.
type Collection struct {
	Kind         model.CollectionKind
	TimeNs       int64 // a moment within it, or the end of its segment if the runtime gives no time
	PauseNs      int64
	HeapFreed    int64
	OffHeapFreed int64 // if the runtime lists its collections
	Forced       bool
}

var collectionKinds = []model.CollectionKind{model.Minor, model.Major, model.Incremental}

// decodeCollections reads the meter's rows of seconds, nanoseconds, kind, pause and the two freed sizes.
func decodeCollections(rows [][6]float64) (collections []Collection) {
	for _, row := range rows {
		collections = append(collections, Collection{
			TimeNs: int64(row[0])*1e9 + int64(row[1]), Kind: collectionKinds[min(uint(row[2]), 2)],
			PauseNs: int64(row[3]), HeapFreed: int64(row[4]), OffHeapFreed: int64(row[5]),
		})
	}
	return collections
}

// DecodeReadings reads the text that readings.cjs writes.
func DecodeReadings(text string, originSeconds int64) ([]Reading, error) {
	const lastDigit, moreDigits, base, fieldCount, kindBits = 48, 80, 32, 8, 3
	var fields [fieldCount]int64
	var value int64
	var fieldIndex, shift int
	readings := make([]Reading, 0, len(text)/12)
	previous := Reading{TimeNs: originSeconds * 1e9}
	signed := func(value int64) int64 { return value>>1 ^ -(value & 1) }
	for offset := range len(text) {
		digit := int64(text[offset]) - lastDigit
		if digit < 0 || digit >= 2*base {
			return nil, fmt.Errorf("the meter's readings have the character %q at offset %d", text[offset], offset)
		}
		if value, shift = value|digit%base<<shift, shift+5; text[offset] >= moreDigits {
			continue
		}
		fields[fieldIndex], value, shift = value, 0, 0
		if fieldIndex = (fieldIndex + 1) % fieldCount; fieldIndex == 0 {
			previous = Reading{
				Kind: SegmentKind(fields[0] % (1 << kindBits)), EpochDigit: int(fields[0] >> (kindBits + 1)), InScope: fields[0]>>kindBits&1 == 1,
				TurnCount: int(fields[1]), LastTurnNs: fields[2], OwnBytes: fields[3],
				TimeNs: previous.TimeNs + signed(fields[4]), HeapBytes: previous.HeapBytes + signed(fields[5]),
				OffHeapBytes: previous.OffHeapBytes + signed(fields[6]), SharedBytes: previous.SharedBytes + signed(fields[7]),
			}
			readings = append(readings, previous)
		}
	}
	return readings, nil
}
