package slowturns

import (
	"bytes"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"gcprof/internal/model"
)

const (
	firstTurn     = 100
	ordinaryBytes = 100_000
)

// A turnPlan describes one synthetic turn beyond its ordinary millisecond and ordinaryBytes.
type turnPlan struct {
	scriptMs, pauseMs, outsideMs float64
	function                     string // allocates spikeBytes
	spikeBytes                   int64
}

func buildRecording(turnCount int, planTurn func(index int) turnPlan) *model.Recording {
	r := &model.Recording{Turns: turnCount, Warmup: firstTurn, Exact: true, HeapBytes: new(int64), GC: &model.GC{}}
	addBytes := func(function string, index int, size int64) {
		i := slices.IndexFunc(r.Samples, func(s model.Sample) bool { return s.Stack[0].Function == function })
		if i < 0 {
			i, r.Samples = len(r.Samples), append(r.Samples, model.Sample{Stack: []*model.Frame{{Function: function}}})
		}
		r.Samples[i].Bytes += size
		r.Samples[i].Turns = append(r.Samples[i].Turns, model.TurnShare{First: index, Count: 1, Bytes: size})
		*r.HeapBytes += size
	}
	sinceTurn := firstTurn
	for index := firstTurn; index < firstTurn+turnCount; index++ {
		plan := planTurn(index)
		step := model.Step{Turns: 1, Ms: 1 + plan.scriptMs + plan.pauseMs, PauseMs: plan.pauseMs, OutsideMs: plan.outsideMs, Bytes: ordinaryBytes + plan.spikeBytes}
		if addBytes("update", index, ordinaryBytes); plan.spikeBytes > 0 {
			addBytes(plan.function, index, plan.spikeBytes)
		}
		if plan.pauseMs > 0 {
			r.Collections = append(r.Collections, model.Collection{Kind: model.Major, PauseMs: plan.pauseMs, Turn: index, SinceTurn: sinceTurn})
			step.Major, sinceTurn = 1, index
		}
		r.Series = r.Series.Append(step)
		r.TurnNanos.Add(int64(step.Ms*1e6), 1)
		r.TurnGarbage.Add(step.Bytes, 1)
	}
	return r
}

func listRecurrences(a *Analysis) (recurrences []Recurrence) {
	for _, turn := range slices.Concat(a.Slowest, a.Largest) {
		if turn.Recurrence != nil && !slices.Contains(recurrences, *turn.Recurrence) {
			recurrences = append(recurrences, *turn.Recurrence)
		}
	}
	return recurrences
}

func TestPlantedTurnGetsItsIndexAndCause(t *testing.T) {
	for seed := range uint64(120) {
		random := rand.New(rand.NewPCG(seed, 1))
		planted, excessMs, cause := firstTurn+random.IntN(500), 10+50*random.Float64(), []Cause{CauseGC, CauseScript, CauseOutside}[seed%3]
		a := Analyze(buildRecording(500, func(index int) turnPlan {
			plan := turnPlan{scriptMs: random.Float64() / 2, outsideMs: 15 + random.Float64()}
			if index == planted {
				plan.pauseMs = 0.3 * excessMs
				*map[Cause]*float64{CauseGC: &plan.pauseMs, CauseScript: &plan.scriptMs, CauseOutside: &plan.outsideMs}[cause] += excessMs
			}
			return plan
		}), Options{})
		if worst := a.Slowest[0]; worst.Index != planted || worst.Cause != cause || a.SlowCount != 1 || (a.GCCount == 1) != (cause == CauseGC) {
			t.Errorf("seed %d: got turn %d by %q and counts %d, %d; expected only turn %d by %q", seed, worst.Index, worst.Cause, a.SlowCount, a.GCCount, planted, cause)
		}
	}
}

func TestIrregularIdleTimeIsNoDelay(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	if a := Analyze(buildRecording(1000, func(int) turnPlan { return turnPlan{outsideMs: 20 * random.ExpFloat64()} }), Options{}); a.SlowCount != 0 {
		t.Errorf("got %d slow turns, expected none", a.SlowCount)
	}
}

func TestRecurringSpikesAreOneRowEach(t *testing.T) {
	for _, turnCount := range []int{2000, 40_000} { // the second is stored partly as ranges
		a := Analyze(buildRecording(turnCount, func(index int) turnPlan {
			switch {
			case index == 349: // also a turn of the recurring spike
				return turnPlan{function: "autosave", spikeBytes: 8e6}
			case index%50 == 49:
				return turnPlan{function: "rebuild", spikeBytes: 4e6}
			case index%60 == 0:
				return turnPlan{scriptMs: 20}
			}
			return turnPlan{}
		}), Options{})
		if single := a.Largest[0]; single.Index != 349 || single.Recurrence != nil || single.Sites[0].Frames[0].Function != "autosave" {
			t.Errorf("%d turns: the largest is %+v, expected turn 349 alone, by autosave", turnCount, single)
		}
		recurring := a.Largest[1]
		if c := recurring.Recurrence; c == nil || c.Period != 50 || c.Count != turnCount/50 || recurring.Sites[0].Bytes != 4e6 || a.Largest[2].IsLarge {
			t.Errorf("%d turns: the second largest is %+v with %+v, expected one row for every 50th turn", turnCount, recurring, c)
		}
		if c := a.Slowest[0].Recurrence; c == nil || c.Period != 60 || a.Slowest[1].IsSlow || a.SlowCount != (turnCount+firstTurn-1)/60-1 {
			t.Errorf("%d turns: the slowest has %+v among %d slow turns, expected one row for every 60th turn", turnCount, c, a.SlowCount)
		}
	}
}

func TestTimerDrivenSpikeHasAnApproximatePeriod(t *testing.T) {
	random, next := rand.New(rand.NewPCG(3, 4)), firstTurn
	recurrences := listRecurrences(Analyze(buildRecording(2000, func(index int) turnPlan {
		if index < next {
			return turnPlan{}
		}
		next = index + 57 + random.IntN(7)
		return turnPlan{function: "snapshot", spikeBytes: 2e6}
	}), Options{}))
	if len(recurrences) != 1 || recurrences[0].IsExact || math.Abs(float64(recurrences[0].Period-60)) > 2 {
		t.Errorf("got %+v, expected about every 60th turn", recurrences)
	}
}

func TestPreemptionAndCollectionsAreNoRecurrence(t *testing.T) {
	for seed := range uint64(120) {
		random := rand.New(rand.NewPCG(seed, 5))
		// Half of the runs lose the CPU after each time slice, and the others at random.
		sliceMs, probability, usedMs := 3+20*random.Float64(), 0.3*random.Float64(), 0.0
		a := Analyze(buildRecording(100+random.IntN(1500), func(index int) (plan turnPlan) {
			plan.scriptMs = 0.2 * random.Float64()
			if usedMs += 1 + plan.scriptMs; seed%2 == 0 && usedMs > sliceMs || seed%2 == 1 && random.Float64() < probability {
				usedMs, plan.scriptMs = usedMs-sliceMs, 4+8*random.Float64()
			}
			if index%40 == 0 {
				plan.pauseMs = 5
			}
			return plan
		}), Options{})
		if recurrences := listRecurrences(a); recurrences != nil {
			t.Errorf("seed %d: got %+v, expected none", seed, recurrences)
		}
	}
}

func TestPauseNamesWhatFilledTheGeneration(t *testing.T) {
	plans := map[int]turnPlan{
		150: {function: "earlier", spikeBytes: 90e6}, 200: {pauseMs: 10}, 210: {function: "loadLevel", spikeBytes: 50e6}, 300: {pauseMs: 40},
	}
	worst := Analyze(buildRecording(400, func(index int) turnPlan { return plans[index] }), Options{}).Slowest[0]
	pause := worst.Pause
	if pause == nil || pause.SinceTurn != 200 || pause.Garbage != 50e6+101*ordinaryBytes || pause.Sites[0].Frames[0].Function != "loadLevel" || len(worst.Sites) != 1 {
		t.Errorf("got %+v in %+v, expected loadLevel since turn 200", pause, worst)
	}
}

func TestRangesAddUpToTheWhole(t *testing.T) {
	random := rand.New(rand.NewPCG(6, 7))
	r := buildRecording(600, func(int) turnPlan {
		return turnPlan{function: "spawn", spikeBytes: random.Int64N(1e6), pauseMs: float64(random.IntN(20) / 19)}
	})
	for range 20 {
		boundary := firstTurn + random.IntN(599)
		var turnCount, majorCount int
		var heapBytes, sampledBytes int64
		for _, turns := range []Range{{0, boundary}, {boundary + 1, math.MaxInt32}} {
			part, err := Restrict(r, turns)
			if err != nil {
				t.Fatal(err)
			}
			if a := Analyze(part, Options{}); !turns.Contains(a.Largest[0].Index) || a.MedianMs != 1 {
				t.Errorf("%v: the largest turn is %d and the median %v ms, expected a turn of the range and the whole run's median", turns, a.Largest[0].Index, a.MedianMs)
			}
			turnCount, majorCount = turnCount+part.Turns, majorCount+part.GC.Major
			heapBytes, sampledBytes = heapBytes+part.Bytes(), sampledBytes+part.SampledBytes()
		}
		if turnCount != r.Turns || majorCount != len(r.Collections) || heapBytes != r.Bytes() || sampledBytes != r.Bytes() {
			t.Errorf("split after %d: got %d turns, %d collections, %d and %d bytes of %d", boundary, turnCount, majorCount, heapBytes, sampledBytes, r.Bytes())
		}
	}
	if _, err := Restrict(r, Range{700, 800}); err == nil {
		t.Error("a range after the last turn gave no error")
	}
}

func TestParseRange(t *testing.T) {
	for text, expected := range map[string]Range{"3..7": {3, 7}, "5": {5, 5}, "..9": {0, 9}, "0..0": {0, 0}, "8..": {8, math.MaxInt32 - 1}} {
		if got, err := ParseRange(text); err != nil || got != expected {
			t.Errorf("%q: got %v, %v; expected %v", text, got, err, expected)
		}
	}
	for _, text := range []string{"", "..", "7..3", "-1..4", "1-4", "1...4", "a..b", "1..99999999999"} {
		if got, err := ParseRange(text); err == nil {
			t.Errorf("%q: got %v, expected an error", text, got)
		}
	}
}

func TestSavedRecordingLabelsAListedTurn(t *testing.T) {
	r := buildRecording(100, func(index int) turnPlan { return map[int]turnPlan{142: {scriptMs: 30}}[index] })
	r.Samples[0].Turns = []model.TurnShare{{First: firstTurn, Count: 100, Bytes: r.Bytes()}}
	var file bytes.Buffer
	if err := SplitListedTurns(r).Write(&file); err != nil {
		t.Fatal(err)
	}
	saved, err := model.Read(&file)
	if err != nil {
		t.Fatal(err)
	}
	if shares := saved.Samples[0].Turns; !slices.Contains(shares, model.TurnShare{First: 142, Count: 1, Bytes: ordinaryBytes}) || saved.SampledBytes() != r.Bytes() {
		t.Errorf("got shares %v, expected one for turn 142 alone and the same total", shares)
	}
}

func TestLateWarmupCountsExceptForTheCollectionOfTheSetup(t *testing.T) {
	r := buildRecording(100, func(int) turnPlan { return turnPlan{} })
	ordinary := r.Series[0]
	r.LateWarmup = &model.Recording{
		Warmup: firstTurn - 3, Turns: 3,
		Series:      model.Series{{Turns: 1, Ms: 300, PauseMs: 299, Minor: 1, Bytes: ordinaryBytes}, ordinary, {Turns: 1, Ms: 40, PauseMs: 39, Bytes: ordinaryBytes}},
		Collections: []model.Collection{{Kind: model.Minor, PauseMs: 299, Turn: firstTurn - 3, FollowsSetup: true}, {Kind: model.Major, PauseMs: 39, Turn: firstTurn - 1}},
	}
	a := Analyze(r, Options{})
	if worst := a.Slowest[0]; worst.Index != firstTurn-1 || !worst.IsWarmup || a.SlowCount != 1 || a.MeasuredSlowCount != 0 {
		t.Errorf("got %+v among %d slow turns, expected only the last turn of the warm-up", worst, a.SlowCount)
	}
	if pause := a.Slowest[0].Pause; !pause.IsEstimate || pause.Sites[0].Bytes != 3*ordinaryBytes {
		t.Errorf("got %+v, expected the sites of three measured turns as an estimate", pause)
	}
}
