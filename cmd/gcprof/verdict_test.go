//go:build unix

package main

import (
	"strings"
	"testing"

	"gcprof/internal/report"
)

// Tests that check and compare pass only what they have measured.

func TestCheckRefusesWhatItDidNotMeasure(t *testing.T) {
	t.Parallel()
	p := newProject(t,
		"renamed.mjs", "ALLOCATE export const setup = () => ({});\nexport function tick() { allocate(800); }",
		"uncalled.cjs", "function step() {}\nif (process.argv[9]) step();",
		"leaf.cjs", "ALLOCATE allocate(20_000);",
		"confined.cjs", "require('node:child_process').execFileSync(process.execPath, ['--permission', '--allow-fs-read=*', 'leaf.cjs']);")
	p.expectOutput(2, []string{"check", "renamed.mjs", "--max=500kB"}, "exports setup but no turn")
	p.expectOutput(2, []string{"check", "uncalled.cjs", "--turn=step", "--max=500kB"}, "step")
	p.expectOutput(2, []string{"check", "confined.cjs", "--max=5MB"}, "was not profiled")
}

func TestCheckSeesWhatSamplesHide(t *testing.T) {
	t.Parallel()
	p := newProject(t,
		"boxes.mjs", `export const setup = () => ({ bodies: new Array(500).fill(null), speeds: new Float64Array(500).fill(0.25) });
			export function turn({ bodies, speeds }) { for (let i = 0; i < 500; i++) bodies[i] = { u: speeds[i], v: speeds[i] * 3 }; }`,
		"deep.mjs", `ALLOCATE
			function visit(depth) { if (depth === 0) allocate(8); else visit(depth - 1); return depth; }
			function render() { visit(400); }
			export function turn() { render(); }`,
		"gcprof.json", `{"budgets": [
			{"target": "boxes.mjs", "warmup": 5000, "turns": 2000, "heap_numbers": 0},
			{"target": "deep.mjs", "warmup": 2000, "turns": 2000, "functions": {"render": "1kB"}}]}`)
	v := decodeOutput[struct {
		Budgets []struct{ Limits []struct{ Measured float64 } }
	}](p, 1, "check")
	within(t, "HeapNumbers a turn", v.Budgets[0].Limits[0].Measured, 1000, 0.1)
	within(t, "the garbage in render", v.Budgets[1].Limits[0].Measured, 8000, 0.1)
}

func TestZeroBudgetMeetsPeriodicWork(t *testing.T) {
	t.Parallel()
	p := newProject(t, "autosave.mjs", `ALLOCATE
		const cell = new Int32Array(new SharedArrayBuffer(4));
		export function turn(_, index) { Atomics.wait(cell, 0, 0, 4); if (index % 1000 === 999) allocate(2000); }`)
	p.expectOutput(1, []string{"check", "autosave.mjs", "--max=0"}, "OVER")
}

func TestPassStatesItsTurns(t *testing.T) {
	t.Parallel()
	p := newProject(t, "steady.mjs", "ALLOCATE export function turn() { allocate(10); }")
	p.expectOutput(0, []string{"check", "steady.mjs", "--max=20kB", "--warmup=200", "--turns=300"}, "Within budget, over 300 turns")
}

func TestMovedGarbageIsNoImprovement(t *testing.T) {
	t.Parallel()
	const loop = "\n(function loop() { step(); between(); setImmediate(loop); })();"
	p := newProject(t,
		"inside.cjs", "ALLOCATE function step() { allocate(100); }\nfunction between() {}"+loop,
		"outside.cjs", "ALLOCATE function step() {}\nfunction between() { allocate(100); }"+loop,
		"buffer.cjs", "function step() { globalThis.sink = new ArrayBuffer(100_000); }\nfunction between() {}"+loop,
		"thread.cjs", `ALLOCATE const { Worker, workerData } = require('node:worker_threads');
			const cell = workerData ?? new Int32Array(new SharedArrayBuffer(4));
			function pass(from) { Atomics.store(cell, 0, 1 - from); Atomics.notify(cell, 0); Atomics.wait(cell, 0, 1 - from); }
			if (workerData) for (Atomics.wait(cell, 0, 0); ; pass(1)) allocate(100);
			new Worker(__filename, { workerData: cell });
			function step() { pass(0); }
			function between() {}`+loop)
	for _, after := range []string{"outside.cjs", "buffer.cjs", "thread.cjs"} {
		v := decodeOutput[report.ComparisonView](p, 0, "compare", "inside.cjs", after, "--turn=step", "--warmup=2000", "--turns=2000", "--threshold=5%")
		if v.Verdict != "unchanged" {
			t.Errorf("%s: verdict is %s: %s", after, v.Verdict, strings.Join(append(v.Warnings, v.VerdictDetail), "; "))
		}
	}
}

func TestBurstsInAsyncTurnsAreNotTakenForUnusedBuffers(t *testing.T) {
	t.Parallel()
	p := newProject(t, "burst.mjs", "ALLOCATE export async function turn(_, index) { allocate(index % 5 === 0 ? 210 : 10); await new Promise(setImmediate); }")
	p.expectOutput(1, []string{"check", "burst.mjs", "--max=47kB", "--warmup=3000", "--turns=5000", "--interval=16kB"}, "OVER")
}
