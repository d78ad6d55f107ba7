package compare

import (
	"bytes"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"gcprof/internal/model"

	"github.com/google/pprof/profile"
	"pgregory.net/rapid"
)

// recorded returns a run whose turns make so many bytes each.
func recorded(warmup, measured []int64) *recording {
	r := &recording{Runtime: model.Runtime{Name: "node", Version: "20.0.0"}, Warmup: len(warmup), Turns: len(measured), Exact: true}
	for _, bytes := range warmup {
		r.WarmupSeries = append(r.WarmupSeries, model.Step{Turns: 1, Bytes: bytes})
	}
	for _, bytes := range measured {
		r.Series = append(r.Series, model.Step{Turns: 1, Bytes: bytes})
		r.TurnGarbage.Add(bytes, 1)
	}
	r.HeapBytes, r.OffHeapBytes = new(r.Series.Sum().Bytes), new(int64(0))
	return r
}

func turns(n int, bytes int64) []int64 { return slices.Repeat([]int64{bytes}, n) }

// steady returns a side with a run of 100 turns at each rate.
func steady(rates ...int64) Side {
	return Side{Runs: mapRuns(rates, func(rate int64) *recording { return recorded(nil, turns(100, rate)) })}
}

func single(run *recording) Side { return Side{Name: "side", Runs: []*recording{run}} }

func TestVerdicts(t *testing.T) {
	withOffHeap := func(s Side, bytes int64) Side {
		for _, run := range s.Runs {
			run.OffHeapBytes = new(100 * bytes)
		}
		return s
	}
	five := func(measured []int64) Side {
		return Side{Runs: slices.Repeat([]*recording{recorded(nil, measured)}, 5)}
	}
	for name, c := range map[string]struct {
		before, after Side
		want          Verdict
	}{
		"a 3% rise":                 {steady(1e5, 100100, 99900, 1e5, 1e5), steady(103000, 103100, 102900, 103000, 103000), Worse},
		"a 3% fall":                 {steady(1e5, 100100, 99900, 1e5, 1e5), steady(97000, 97100, 96900, 97000, 97000), Better},
		"below the threshold":       {steady(1e5, 1e5, 1e5, 1e5, 1e5), steady(100500, 100500, 100500, 100500, 100500), Unchanged},
		"two modes on both sides":   {steady(1e5, 1e5, 1e5, 1e5, 12e4), steady(1e5, 12e4, 12e4, 12e4, 12e4), Unchanged},
		"a rise behind an outlier":  {steady(1e5, 1e5, 1e5, 1e5, 1e5, 1e5, 1e5, 2e5), steady(turns(8, 103000)...), Unchanged},
		"one more run shows it":     {steady(append(turns(8, 1e5), 2e5)...), steady(turns(9, 103000)...), Worse},
		"heap moved off the heap":   {five(turns(100, 1e5)), withOffHeap(steady(turns(5, 0)...), 1e5), Unchanged},
		"off-heap alone":            {five(turns(100, 0)), withOffHeap(steady(turns(5, 0)...), 1e5), Worse},
		"one HeapNumber a turn":     {five(turns(100, 0)), five(turns(100, 16)), Worse},
		"the optimiser's own bytes": {five(turns(100, 0)), five(append(turns(99, 0), 20_000)), Unchanged},
		"a rare spike":              {five(turns(100, 0)), five(append(turns(99, 0), 4e6)), Worse},
	} {
		if got := judge(c.before, c.after, DefaultThreshold); got.Verdict != c.want {
			t.Errorf("%s: %s, want %s (%+v)", name, got.Verdict, c.want, got.Garbage)
		}
	}
}

func TestTheIntervalOfAFewRunsTimesReachesZero(t *testing.T) {
	taking := func(ms ...float64) Side {
		side := steady(turns(len(ms), 1e5)...)
		for i, run := range side.Runs {
			run.Ms = ms[i]
		}
		return side
	}
	if c := judge(taking(400, 410), taking(100, 110), DefaultThreshold).Time; c.Clear || c.Low >= 0 || c.High != 0 {
		t.Errorf("two runs a side gave %+v", c)
	}
}

func TestOneCollectionMoreIsNoChange(t *testing.T) {
	collecting := func(times int) Side {
		run := recorded(nil, turns(100, 1e5))
		run.GC = &model.GC{Minor: times}
		return Side{Runs: slices.Repeat([]*recording{run}, MinRuns)}
	}
	for times, want := range map[int]bool{17: false, 20: true} {
		if got := judge(collecting(16), collecting(times), DefaultThreshold).Collections; got.Clear != want {
			t.Errorf("16 collections and then %d: %+v", times, got)
		}
	}
}

// The worst case for a false verdict is an optimiser that tosses a coin between two modes.
func TestSequentialLooksKeepFalseVerdictsRare(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	modes := steady(1e5, 12e4).Runs
	const tries = 1000
	wrong := 0
	for range tries {
		var before, after Side
		for round := 1; ; round++ {
			before.Runs, after.Runs = append(before.Runs, modes[random.IntN(2)]), append(after.Runs, modes[random.IntN(2)])
			if round < MinRuns {
				continue
			}
			if r := judge(before, after, DefaultThreshold); (&session{}).enough(r, round, 0) {
				if r.Verdict != Unchanged {
					wrong++
				}
				break
			}
		}
	}
	if wrong > tries/100 {
		t.Errorf("%d false verdicts in %d", wrong, tries)
	}
}

func TestEstimateIsSymmetricAndHoldsTheShift(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		before := mapRuns(rapid.SliceOfN(rapid.IntRange(2000, 3000), 1, maxRuns).Draw(t, "runs"), func(n int) float64 { return float64(n) })
		shift := float64(rapid.IntRange(-500, 500).Draw(t, "shift"))
		after := mapRuns(before, func(x float64) float64 { return x + shift })
		forth, back := estimate(before, after, 0, 10), estimate(after, before, 0, 10)
		if forth.Low > shift || forth.High < shift || forth.Low != -back.High || forth.Clear != back.Clear {
			t.Fatalf("a shift of %v gave %+v, and back %+v", shift, forth, back)
		}
	})
}

func TestSavedRecordings(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 4))
	chaos := mapRuns(turns(400, 0), func(int64) int64 { return 1e5 + random.Int64N(4e5) })
	late := func(at, all int) []int64 { return slices.Concat(turns(at, 262_144), turns(all-at, 0)) }
	for name, c := range map[string]struct {
		before, after *recording
		want          Verdict
		warning       string
	}{
		"chaos, the same turns, 3% more": {recorded(nil, chaos), recorded(nil, mapRuns(chaos, func(b int64) int64 { return b * 103 / 100 })), Worse, "5 runs a side"},
		"chaos, other turns":             {recorded(nil, chaos[:100]), recorded(chaos[:100], chaos[100:]), Unchanged, "different turns"},
		"inlined in one run only":        {recorded(turns(300, 262_144), turns(300, 262_144)), recorded(late(200, 300), turns(300, 0)), Unchanged, "inlines a call late"},
		"inlined at another turn":        {recorded(nil, late(900, 1000)), recorded(nil, late(150, 1000)), Unchanged, "inlines a call late"},
		"clean from the first turns":     {recorded(turns(300, 262_144), turns(300, 262_144)), recorded(late(5, 300), turns(300, 0)), Better, "5 runs a side"},
	} {
		r, err := Recordings(single(c.before), single(c.after), Options{})
		if err != nil || r.Verdict != c.want || !strings.Contains(strings.Join(r.Warnings, "\n"), c.warning) {
			t.Errorf("%s: %s with %q and %v, want %s with %q", name, r.Verdict, r.Warnings, err, c.want, c.warning)
		}
	}
}

func TestOtherRuntimesAreNotSilentlyCompared(t *testing.T) {
	before, after := steady(1000), steady(1000)
	after.Runs[0].Runtime.Version = "26.0.0"
	if _, err := Recordings(before, after, Options{}); err == nil || !strings.Contains(err.Error(), "node 20.0.0 and node 26.0.0") {
		t.Errorf("got %v", err)
	}
	if r, err := Recordings(before, after, Options{AcrossRuntimes: true}); err != nil || !strings.Contains(r.Warnings[0], "runtimes differ") {
		t.Errorf("got %v, %v", r, err)
	}
}

func TestDigestsOfOtherTurnsAreNotCompared(t *testing.T) {
	before, after := recorded(nil, turns(10, 0)), recorded(nil, turns(11, 0))
	before.Digest, after.Digest = "a", "b"
	if got := finalOutput([]*recording{before}, []*recording{after}); got.Status != Unknown {
		t.Errorf("got %+v", got)
	}
}

// blamed returns a side of one run. Each stack is function names, innermost first.
func blamed(file string, line int, bytesByStack map[string]int64) Side {
	var total int64
	var samples []model.Sample
	for stack, bytes := range bytesByStack {
		frames := mapRuns(strings.Fields(stack), func(name string) *model.Frame { return &model.Frame{Function: name, File: file, Line: line} })
		samples, total = append(samples, model.Sample{Stack: frames, Kind: model.KindHeapNumber, Count: 100, Bytes: 100 * bytes}), total+bytes
	}
	side := steady(total)
	side.Runs[0].Samples = samples
	return side
}

func TestSites(t *testing.T) {
	r := judge(
		blamed("/old/a.js", 3, map[string]int64{"noise height turn": 5000, "add push step turn": 2000, "paint turn": 900, "vec left turn": 400}),
		blamed("/new/b.js", 40, map[string]int64{"height turn": 5000, "add step turn": 2000, "paint turn": 100, "vec right turn": 300}),
		DefaultThreshold)
	var got []string
	for _, s := range r.Sites(3) {
		if s.Clear {
			got = append(got, s.Frames[0].Function+" "+s.Frames[1].Function+" "+s.Frames[0].File)
		} else if !s.Moved || s.Difference() != 0 {
			t.Errorf("%+v is neither a change nor moved blame", s)
		}
	}
	if want := []string{"paint turn /new/b.js", "vec left /old/a.js", "vec right /new/b.js"}; !slices.Equal(got, want) {
		t.Errorf("the changes are %q, want %q", got, want)
	}
}

func TestDiffSubtractsFunctionsThatMoved(t *testing.T) {
	r := judge(blamed("/a.js", 3, map[string]int64{"paint": 900}), blamed("/b.js", 40, map[string]int64{"paint": 100}), DefaultThreshold)
	var file bytes.Buffer
	if err := r.WriteDiff(&file); err != nil {
		t.Fatal(err)
	}
	p, err := profile.Parse(&file)
	if err != nil {
		t.Fatal(err)
	}
	if len(p.Location) != 1 || len(p.Sample) != 2 || p.Sample[0].Value[1]+p.Sample[1].Value[1] != -80_000 || !p.Sample[1].DiffBaseSample() {
		t.Errorf("the diff is %v", p)
	}
}
