package main

import (
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"gcprof/internal/model"
	"gcprof/internal/report"
	"gcprof/internal/testenv"
	"gcprof/sim"
)

func workload(name string) string { return filepath.Join("testdata", "workloads", name) }

func countAccessorBoxes(v report.View) (perTurn float64) {
	for _, site := range v.Sites {
		if site.Kind != nil && *site.Kind == "HeapNumber" && site.Frames[0].Function == "depthAt" {
			perTurn += *site.AllocationsPerTurn
		}
	}
	return perTurn
}

func TestCountsTheBoxesOfAnAccessor(t *testing.T) {
	t.Parallel()
	testenv.EachNode(t, func(t *testing.T, node string, _ int) {
		exact := profile(t, workload("accessor.cjs"), "--runtime", steadyNode(t, node), "--exact", "--warmup=1500", "--turns=2")
		if got := countAccessorBoxes(exact); got != 16384 || !exact.Exact {
			t.Errorf("a census counts %v HeapNumbers a turn (exact: %v), want 16384", got, exact.Exact)
		}
		sampled := profile(t, workload("accessor.cjs"), "--runtime", node, "--warmup=1500", "--turns=300")
		within(t, "the sampled count", countAccessorBoxes(sampled), 16384, 0.05)
		within(t, "the samples' own total", float64(*sampled.Sampled), *sampled.Total.Bytes, 0.08)
		if top := sampled.Sites[0].Frames[0]; top.Function != "depthAt" || *top.Line != 5 || filepath.Base(top.File) != "accessor.cjs" {
			t.Errorf("the largest site is %+v, want depthAt on line 5", top)
		}
	})
}

func TestACleanLoopReadsZero(t *testing.T) {
	testenv.EachNode(t, func(t *testing.T, node string, _ int) {
		v := profile(t, workload("clean.mjs"), "--runtime", steadyNode(t, node), "--warmup=300000", "--turns=3000")
		if *v.Total.Bytes != 0 || *v.Total.OffHeapBytes != 0 || *v.GC.Minor != 0 || *v.GC.Major != 0 || !v.Exact || len(v.Sites) != 0 {
			t.Errorf("got %v bytes, %v off the heap, %d+%d collections, %d sites, exact %v", *v.Total.Bytes, *v.Total.OffHeapBytes, *v.GC.Minor, *v.GC.Major, len(v.Sites), v.Exact)
		}
	})
}

func TestLargeArraysKeepTheirBytesApartFromPageEnds(t *testing.T) {
	v := profile(t, workload("large-arrays.cjs"), "--runtime", testenv.Program(t, "node"), "--warmup=500", "--turns=3000", "--depth=1")
	var arrays, ends float64
	for _, site := range v.Sites {
		if site.Frames[0].Function == model.PageEnds {
			ends += *site.BytesPerTurn
		} else {
			arrays += *site.BytesPerTurn
		}
	}
	within(t, "the arrays", arrays, 4*96_048, 0.05)
	within(t, "the sum of the sites", arrays+ends, *v.PerTurn.Bytes, 0.001)
	if ends < 50_000 || len(v.Warnings) > 0 {
		t.Errorf("page ends take %v bytes a turn, with warnings %q", ends, v.Warnings)
	}
}

func TestKnownAnswers(t *testing.T) {
	cases := []struct {
		file, turns, site string
		bytes, offHeap    float64
		check             func(*testing.T, report.View)
	}{
		{file: "buffers.cjs", turns: "5000", offHeap: 65536},
		{file: "packets.cjs", turns: "4000", site: "send", bytes: 300_000, offHeap: 1500, check: func(t *testing.T, v report.View) {
			within(t, "the 99th percentile", v.TurnBytes.P99, 300_000, 0.1)
		}},
		{file: "regrow.cjs", turns: "3000", site: "requeue", bytes: 28_700},
		{file: "entries.cjs", turns: "3000", site: "rank", bytes: 32_000},
		{file: "awaiting.mjs", turns: "300", site: "litter", bytes: 400_000},
		{file: "views.cjs", turns: "3000", check: func(t *testing.T, v report.View) {
			within(t, "views a turn", *v.PerTurn.Allocations, 64, 0.05)
		}},
		{file: "flood.cjs", turns: "20", site: "flood", bytes: 20e6, check: func(t *testing.T, v report.View) {
			within(t, "the median turn", v.TurnBytes.Median, 20e6, 0.02)
		}},
		{file: "spikes.cjs", turns: "2000", site: "replan", bytes: 50_000, check: func(t *testing.T, v report.View) {
			within(t, "the 99th percentile", v.TurnBytes.P99, 2e6, 0.02)
			if v.TurnBytes.Median != 0 || len(v.Phases) != 1 {
				t.Errorf("the median is %v, with %d phases; want 0 and one", v.TurnBytes.Median, len(v.Phases))
			}
		}},
	}
	for _, major := range []int{20, 26} {
		for _, c := range cases {
			t.Run("node"+strconv.Itoa(major)+"/"+c.file, func(t *testing.T) {
				v := profile(t, workload(c.file), "--runtime", testenv.Node(t, major), "--warmup", c.turns, "--turns", c.turns)
				within(t, "off-heap bytes a turn", *v.PerTurn.OffHeapBytes, c.offHeap, 0.01)
				if c.site != "" {
					within(t, "bytes a turn", *v.PerTurn.Bytes, c.bytes, 0.03)
					within(t, "the bytes of "+c.site, under(v, c.site)/float64(*v.Turns), c.bytes, 0.05)
				}
				if c.check != nil {
					c.check(t, v)
				}
			})
		}
	}
}

func TestNoTurnIsLostBetweenWindows(t *testing.T) {
	testenv.Program(t, "node")
	// At this interval each turn fills a window.
	v := profile(t, workload("flood.cjs"), "--warmup=10", "--turns=6", "--interval=600")
	within(t, "bytes a turn", *v.PerTurn.Bytes, 20e6, 0.03)
	if *v.GC.Major != 0 {
		t.Errorf("%d of the collections that gcprof forced were counted", *v.GC.Major)
	}
}

func TestShowsAChangeOfRateAsPhases(t *testing.T) {
	testenv.Program(t, "node")
	v := profile(t, workload("phases.cjs"), "--warmup=200", "--turns=2000", "--every-turn")
	if len(v.Phases) != 2 || v.Phases[1].FirstTurn != 1000 || len(v.Warnings) != 1 {
		t.Fatalf("phases are %+v with warnings %q, want a second one from turn 1000", v.Phases, v.Warnings)
	}
	within(t, "the first phase", v.Phases[0].BytesPerTurn, 400_000, 0.02)
	within(t, "the second phase", v.Phases[1].BytesPerTurn, 40_000, 0.02)
}

// steadyNode wraps a Node so that it optimises on the main thread, at the same turn however busy the machine is.
func steadyNode(t *testing.T, node string) string {
	path := filepath.Join(t.TempDir(), "node")
	writeExecutable(t, path, "#!/bin/sh\nexec '"+node+"' --no-concurrent-recompilation \"$@\"\n")
	return path
}

func TestAgreesWithV8sCounters(t *testing.T) {
	t.Parallel()
	steady := steadyNode(t, testenv.Program(t, "node"))
	testenv.Packages(t, "matter-js", "cannon-es", "d3-force")
	for file, turns := range map[string]string{
		"sim/before.mjs": "60", "examples/libraries/matter-js.mjs": "1500",
		"examples/libraries/cannon-es.mjs": "1500", "examples/libraries/d3-force.mjs": "1500",
	} {
		t.Run(file, func(t *testing.T) {
			path := testenv.Path(t, file)
			out, err := exec.Command(steady, workload("counters.mjs"), path, turns, turns).Output()
			if err != nil {
				t.Fatal(err)
			}
			want, _ := strconv.ParseFloat(strings.TrimSpace(string(out)), 64)
			v := profile(t, path, "--runtime", steady, "--warmup", turns, "--turns", turns)
			within(t, "bytes a turn", *v.PerTurn.Bytes, want, 0.02)
			var sum float64
			for _, site := range v.Sites {
				sum += *site.BytesPerTurn
			}
			within(t, "the sites' sum", sum, want, 0.05)
		})
	}
}

func TestTheSimHasOneDigest(t *testing.T) {
	testenv.Program(t, "node")
	digests := map[string]bool{}
	for _, variant := range sim.Variants {
		digests[*profile(t, "sim:"+variant, "--warmup=1", "--turns=2").Digest] = true
	}
	if later := *profile(t, "sim:after", "--warmup=1", "--turns=3").Digest; len(digests) != 1 || digests[later] {
		t.Errorf("the variants' digests are %v, and a turn later %s", digests, later)
	}
}

func TestEveryExampleRuns(t *testing.T) {
	t.Parallel()
	testenv.Program(t, "node")
	testenv.Packages(t, "matter-js", "cannon-es", "d3-force", "planck", "gl-matrix", "three")
	pairs, _ := filepath.Glob(testenv.Path(t, "examples/*/before.mjs"))
	libraries, _ := filepath.Glob(testenv.Path(t, "examples/libraries/*.mjs"))
	if len(pairs) == 0 || len(libraries) == 0 {
		t.Fatal("found no examples")
	}
	digest := func(file string) string { return *profile(t, file, "--warmup=2", "--turns=3", "--interval=1MB").Digest }
	for _, before := range pairs {
		if digest(before) != digest(filepath.Join(filepath.Dir(before), "after.mjs")) {
			t.Errorf("%s and its after.mjs differ in output", before)
		}
	}
	for _, file := range libraries {
		if first, second := digest(file), digest(file); first != second {
			t.Errorf("%s is not deterministic", file)
		}
	}
}
