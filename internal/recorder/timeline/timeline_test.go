package timeline

import (
	"encoding/json"
	"math"
	"math/rand/v2"
	"os"
	"testing"

	"gcprof/internal/model"
	"gcprof/internal/recorder/meter"
	"gcprof/internal/recorder/sampler"
)

var nodeInfo = meter.RuntimeInfo{Name: "node", HasHeapCounter: true, HasOffHeapCounter: true}

// A capture is what a meter and its trace reported.
type capture struct {
	Readings    []meter.Reading
	Collections []meter.Collection
}

// loadSpike returns 40 turns that Node 26 ran. Each allocates 400 kB, except that the one at index 25 allocates 9 MB.
func loadSpike(t *testing.T) (c capture) {
	t.Helper()
	text, err := os.ReadFile("testdata/spike.json")
	if err == nil {
		err = json.Unmarshal(text, &c)
	}
	if err != nil {
		t.Fatal(err)
	}
	return c
}

func (c capture) build(layout Layout) *Builder {
	var joiner Joiner
	builder := &Builder{Layout: layout, Stacks: &sampler.StackTable{}}
	joiner.AddReadings(c.Readings)
	joiner.AddCollections(c.Collections)
	joiner.Resolve(math.MaxInt64, builder.AddSegment)
	return builder
}

// addSegment appends a segment that allocates bytes, of which a collection in its middle frees freedBytes.
func (c *capture) addSegment(reading meter.Reading, durationNs, bytes, freedBytes int64) {
	if len(c.Readings) == 0 {
		c.Readings = []meter.Reading{{TimeNs: 1e9, HeapBytes: 5e6}}
	}
	last := c.Readings[len(c.Readings)-1]
	reading.TimeNs, reading.HeapBytes = last.TimeNs+durationNs, last.HeapBytes+bytes-freedBytes
	if c.Readings = append(c.Readings, reading); freedBytes > 0 {
		c.Collections = append(c.Collections, meter.Collection{Kind: model.Minor, TimeNs: last.TimeNs + durationNs/2, PauseNs: durationNs / 4, HeapFreed: freedBytes})
	}
}

func TestRecordedTurnsHaveTheirKnownBytes(t *testing.T) {
	c := loadSpike(t)
	r := c.build(BackToBack).Finish(nodeInfo, true)
	if r.Turns != 40 || len(r.Series) != 40 || r.GC.Minor != len(c.Collections) {
		t.Fatalf("%d turns in %d steps, with %d minor collections", r.Turns, len(r.Series), r.GC.Minor)
	}
	for index, step := range r.Series {
		expected := 400e3
		if index == 25 {
			expected = 9e6
		}
		if math.Abs(float64(step.Bytes)/expected-1) > 0.06 {
			t.Errorf("turn %d has %d bytes, expected %v", index, step.Bytes, expected)
		}
	}
	for _, collection := range r.Collections {
		if step := r.Series[collection.Turn]; collection.StartMs < step.StartMs || collection.StartMs > step.StartMs+step.Ms {
			t.Errorf("the collection at %v ms is not within its turn %d", collection.StartMs, collection.Turn)
		}
	}
}

func TestOrderOfArrivalDoesNotMatter(t *testing.T) {
	c := loadSpike(t)
	expected := c.build(BackToBack).Series().Sum()
	for seed := range uint64(50) {
		random, rest := rand.New(rand.NewPCG(seed, 0)), c
		var joiner Joiner
		builder := &Builder{Layout: BackToBack, Stacks: &sampler.StackTable{}}
		for len(rest.Readings)+len(rest.Collections) > 0 {
			readingCount, collectionCount := min(random.IntN(9), len(rest.Readings)), min(random.IntN(4), len(rest.Collections))
			joiner.AddReadings(rest.Readings[:readingCount])
			joiner.AddCollections(rest.Collections[:collectionCount])
			rest = capture{rest.Readings[readingCount:], rest.Collections[collectionCount:]}
			completeNs := int64(math.MaxInt64)
			if len(rest.Collections) > 0 {
				completeNs = rest.Collections[0].TimeNs - 1
			}
			joiner.Resolve(completeNs, builder.AddSegment)
		}
		if actual := builder.Series().Sum(); actual != expected {
			t.Fatalf("seed %d: the sum is %+v, expected %+v", seed, actual, expected)
		}
	}
}

func TestLostCollectionIsNoticed(t *testing.T) {
	var synthetic capture
	synthetic.addSegment(meter.Reading{Kind: meter.Inside, TurnCount: 1}, 1e6, 300e3, 0)
	synthetic.addSegment(meter.Reading{Kind: meter.Inside, TurnCount: 1}, 1e6, 300e3, 4e6)
	synthetic.Collections = nil
	builder := synthetic.build(BackToBack)
	if bytes := builder.Series().Sum().Bytes; builder.LostCollectionCount() != 1 || bytes != 600e3 {
		t.Errorf("%d lost collections, and %d bytes", builder.LostCollectionCount(), bytes)
	}
}

func TestEveryByteIsInsideOrOutsideTurns(t *testing.T) {
	for seed := range uint64(20) {
		random := rand.New(rand.NewPCG(seed, 1))
		var c capture
		var expected [meter.Calibration]int64
		var youngBytes, largest int64
		for range 300 {
			for _, reading := range []meter.Reading{{Kind: meter.Inside, TurnCount: 1}, {Kind: meter.Own}, {Kind: meter.Outside}} {
				bytes, freedBytes := random.Int64N(500e3), int64(0)
				if youngBytes += bytes; youngBytes > 2e6 {
					freedBytes, youngBytes = youngBytes, 0
				}
				c.addSegment(reading, 1e5+random.Int64N(1e6), bytes, freedBytes)
				if expected[reading.Kind] += bytes; reading.Kind == meter.Inside {
					largest = max(largest, bytes)
				}
			}
		}
		r := c.build(Calls).Finish(nodeInfo, true)
		if r.Bytes() != expected[meter.Inside] || r.Outside.Bytes() != expected[meter.Outside] || math.Abs(float64(r.TurnBytes.Quantile(1))/float64(largest)-1) > 0.002 {
			t.Fatalf("seed %d: %d bytes inside and %d outside, the largest turn %d; expected %v and %d", seed, r.Bytes(), r.Outside.Bytes(), r.TurnBytes.Quantile(1), expected, largest)
		}
	}
}

func TestBatchNeverUnderReportsItsLargestTurn(t *testing.T) {
	var c capture
	c.addSegment(meter.Reading{Kind: meter.Inside, TurnCount: 50, LastTurnNs: 2000}, 1e5, 90_000, 0)
	c.addSegment(meter.Reading{Kind: meter.Inside, TurnCount: 10, LastTurnNs: 5e6}, 5e6+2e4, 60_000, 0)
	r := c.build(BackToBack).Finish(nodeInfo, true)
	if slow := r.Series[len(r.Series)-1]; r.Turns != 60 || r.TurnBytes.Quantile(1) < 89_900 || slow.Turns != 1 || slow.Ms != 5 {
		t.Errorf("%d turns, the largest %d bytes, and the last step %+v", r.Turns, r.TurnBytes.Quantile(1), slow)
	}
}

func TestLongRunKeepsItsWorstTurnInBoundedMemory(t *testing.T) {
	builder := &Builder{Layout: BackToBack, Stacks: &sampler.StackTable{}}
	const turnCount, spikeIndex = 200_000, 123_456
	for index := range turnCount {
		segment := Segment{Kind: meter.Inside, TurnCount: 1, StartNs: int64(index) * 1e5, DurationNs: 1e5, HeapBytes: 100}
		if index == spikeIndex {
			segment.HeapBytes = 1e6
		}
		builder.AddSegment(segment)
	}
	index, series := 0, builder.Series()
	for _, step := range series {
		if step.Bytes >= 1e6 && (index != spikeIndex || step.Turns != 1) {
			t.Errorf("the spike is in a step of %d turns from index %d", step.Turns, index)
		}
		index += step.Turns
	}
	if len(series) > 2*model.MaxSteps || series.Sum().Bytes != 100*(turnCount-1)+1e6 {
		t.Errorf("%d steps hold %d bytes", len(series), series.Sum().Bytes)
	}
}

func TestSamplesGetTheirTurns(t *testing.T) {
	const interval = 10_000
	for seed := range uint64(20) {
		random := rand.New(rand.NewPCG(seed, 2))
		var epochs epochList
		var samples []orderedSample
		var expected []int
		for turn := range 500 {
			bytes := interval * (1 + random.Int64N(8))
			epochs.addTurns(turn%sampler.EpochDigitCount, model.TurnShare{First: turn, Count: 1, Bytes: bytes})
			for offset := random.ExpFloat64() * interval; offset < float64(bytes); offset += random.ExpFloat64() * interval {
				samples, expected = append(samples, orderedSample{interval, turn % sampler.EpochDigitCount}), append(expected, turn)
			}
		}
		for i, share := range epochs.assignTurns(samples) {
			if share.First != expected[i] || share.Count != 1 {
				t.Fatalf("seed %d: sample %d has %+v, expected turn %d", seed, i, share, expected[i])
			}
		}
	}
}

func TestTrendTellsAChangeFromNoise(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 3))
	for name, c := range map[string]struct {
		bytesAt   func(index int64) int64
		isSettled bool
	}{
		"steady": {func(int64) int64 { return 1e5 }, true},
		"noisy":  {func(int64) int64 { return 5e4 + random.Int64N(1e5) }, true},
		"spiky":  {func(index int64) int64 { return 1e4 + 1e6*(index%100/99) }, true},
		"step":   {func(index int64) int64 { return 1e5 - 4e4*(index/768) }, false},
		"slope":  {func(index int64) int64 { return 1e5 + 200*index }, false},
	} {
		var series model.Series
		for index := range int64(1024) {
			series = series.Append(model.Step{Turns: 1, Bytes: c.bytesAt(index)})
		}
		if trend := MeasureTrend(series); trend.Exceeds(0.02) == c.isSettled {
			t.Errorf("%s: the trend is %+v", name, trend)
		}
	}
}

func TestOffHeapProfileCorrectsTurnsWithCollections(t *testing.T) {
	var c capture
	for index, offHeapBytes := range []int64{1e6, 2e6, 5e5} { // the last turn allocates 3 MB, and its collection frees 4.5 MB
		c.addSegment(meter.Reading{Kind: meter.Inside, TurnCount: 1, OffHeapBytes: offHeapBytes}, 1e6, 1000, 1000*int64(index/2))
	}
	var joiner Joiner
	builder := &Builder{Layout: BackToBack, Stacks: &sampler.StackTable{}}
	joiner.OffHeap.StartProfile(1)
	joiner.AddReadings(c.Readings)
	joiner.AddCollections(c.Collections)
	joiner.Resolve(math.MaxInt64, builder.AddSegment)
	profile := meter.OffHeapProfile{StopNs: 2e9}
	profile.Freed = append(profile.Freed, 4.5e6)
	joiner.OffHeap.AddProfile(profile)
	if r := builder.Finish(nodeInfo, true); *r.OffHeapBytes != 5e6 || r.Series[2].OffHeap != 3e6 || len(r.Gaps) > 0 {
		t.Errorf("%d off-heap bytes, %d of them in the last turn; gaps %v", *r.OffHeapBytes, r.Series[2].OffHeap, r.Gaps)
	}
}
