//go:build unix

package main

import (
	"strings"
	"testing"

	"gcprof/internal/report"
	"gcprof/internal/testenv"
)

// Tests that every allocation of a program is counted somewhere.

func TestTurnIncludesTheJobsThatItSchedules(t *testing.T) {
	onOldestAndNewestNode(t, func(t *testing.T, runtime string) {
		p := newProject(t, "jobs.mjs", `ALLOCATE
			(await import('node:v8')).setFlagsFromString('--no-turbo-inlining --no-maglev');
			function onMicrotask() { allocate(100); }
			function onTick() { allocate(200); }
			function onImmediate() { allocate(300); }
			export function turn() { Promise.resolve().then(onMicrotask); process.nextTick(onTick); setImmediate(onImmediate); }`)
		v := p.runProfile("jobs.mjs", runtime, "--warmup=1000", "--turns=200")
		within(t, "a turn", *v.PerTurn.Bytes, 600_000, 0.02)
		within(t, "the median turn", v.TurnBytes.Median, 600_000, 0.02)
		within(t, "the sites", sumSites(v, false, "onMicrotask", "onTick", "onImmediate"), 200*600_000, 0.03)
	})
}

func TestCompareCountsUnawaitedWork(t *testing.T) {
	t.Parallel()
	p := newProject(t,
		"direct.mjs", "ALLOCATE export function turn() { allocate(50); }",
		"deferred.mjs", "ALLOCATE async function update() { await null; allocate(100); }\nexport function turn() { update(); }")
	v := decodeOutput[report.ComparisonView](p, 1, "compare", "direct.mjs", "deferred.mjs", "--warmup=300", "--turns=200")
	if within(t, "the deferred garbage", *v.Garbage.After, 100_000, 0.05); v.Verdict != "worse" {
		t.Errorf("verdict is %s", v.Verdict)
	}
}

func TestTurnIncludesAWorkloadsWorkers(t *testing.T) {
	onOldestAndNewestNode(t, func(t *testing.T, runtime string) {
		p := newProject(t,
			"worker.cjs", "ALLOCATE const { parentPort } = require('node:worker_threads');\nparentPort.on('message', () => parentPort.postMessage(allocate(1000)));",
			"pool.mjs", `import { Worker } from 'node:worker_threads';
			import { once } from 'node:events';
			export const setup = () => new Worker('./worker.cjs');
			export async function turn(worker) { worker.postMessage(0); await once(worker, 'message'); }`)
		v := p.runProfile("pool.mjs", runtime, "--warmup=30", "--turns=100")
		within(t, "a turn", *v.PerTurn.Bytes, 1e6, 0.05)
		within(t, "the worker's sites", onThread(v, "worker worker.cjs"), 100e6, 0.05)
	})
}

func TestThreadsAreFollowedWhenNodeOptionsIsReplaced(t *testing.T) {
	onOldestAndNewestNode(t, func(t *testing.T, runtime string) {
		p := newProject(t, "leaf.cjs", "ALLOCATE allocate(20_000);", "main.cjs", `
			const { Worker } = require('node:worker_threads');
			new Worker('./leaf.cjs', { env: {} }).on('exit', () => new Worker('./leaf.cjs', { execArgv: [] }));
			require('node:child_process').execFileSync(process.execPath, ['leaf.cjs'], { env: { NODE_OPTIONS: '--no-warnings' } });`)
		v := p.runProfile("main.cjs", runtime)
		within(t, "the workers", onThread(v, "worker leaf.cjs"), 40e6, 0.15)
		within(t, "the child", onThread(v, "child leaf.cjs"), 20e6, 0.15)
	})
}

func TestProgramsOwnNodeOptionsApply(t *testing.T) {
	t.Parallel()
	testenv.Program(t, "npm")
	main := "ALLOCATE allocate(20_000); require('node:fs').writeFileSync('title.txt', process.title);"
	for title, c := range map[string]struct {
		files   []string
		command string
	}{
		"script":  {[]string{"package.json", `{"scripts": {"start": "NODE_OPTIONS=--title=script node main.cjs"}}`}, "npm start --silent"},
		"npmrc":   {[]string{"package.json", `{"scripts": {"start": "node main.cjs"}}`, ".npmrc", "node-options=--title=npmrc"}, "npm start --silent"},
		"envfile": {[]string{".env", "NODE_OPTIONS=--title=envfile"}, "node --env-file=.env main.cjs"},
	} {
		t.Run(title, func(t *testing.T) {
			p := newProject(t, append(c.files, "main.cjs", main)...)
			v := p.runProfile(append([]string{"--"}, strings.Fields(c.command)...)...)
			if within(t, "the garbage", under(v, "allocate"), 20e6, 0.05); p.readFile("title.txt") != title {
				t.Errorf("process.title is %q", p.readFile("title.txt"))
			}
		})
	}
}

func TestGarbageBetweenCallsIsOutsideTurns(t *testing.T) {
	onOldestAndNewestNode(t, func(t *testing.T, runtime string) {
		p := newProject(t, "server.cjs", `ALLOCATE
			require('node:v8').setFlagsFromString('--no-turbo-inlining --no-maglev');
			function tick() { allocate(4); }
			function receive() { for (let i = 0; i < 5000; i++) kept[0] = { id: i, size: i }; }
			(function loop() { tick(); receive(); setImmediate(loop); })();`)
		v := p.runProfile("server.cjs", runtime, "--turn=tick", "--warmup=500", "--turns=400")
		within(t, "the median turn", v.TurnBytes.Median, 4_000, 0.05)
		within(t, "the bytes outside turns", *v.Outside.Bytes, 400*200_000, 0.03)
		within(t, "the sites outside turns", sumSites(v, true, "receive"), 400*200_000, 0.03)
		if *v.Outside.GC.Minor == 0 || *v.GC.Minor < *v.Outside.GC.Minor {
			t.Errorf("%d minor collections, %d of them outside turns", *v.GC.Minor, *v.Outside.GC.Minor)
		}
	})
}

func TestSharedAndWebAssemblyMemoryAreOffHeapBytes(t *testing.T) {
	onOldestAndNewestNode(t, func(t *testing.T, runtime string) {
		p := newProject(t,
			"shared.mjs", "export function turn() { globalThis.sink = new SharedArrayBuffer(100_000); }",
			"wasm.mjs", "export const setup = () => new WebAssembly.Memory({ initial: 1 });\nexport function turn(memory) { memory.grow(2); }")
		for name, expected := range map[string]float64{"shared.mjs": 100_000, "wasm.mjs": 2 << 16} {
			within(t, name, *p.runProfile(name, runtime, "--warmup=32", "--turns=64").PerTurn.OffHeapBytes, expected, 0.02)
		}
	})
}

func TestRareSpikesAreRecordedWhole(t *testing.T) {
	onOldestAndNewestNode(t, func(t *testing.T, runtime string) {
		p := newProject(t, "spikes.mjs", "ALLOCATE export function turn(_, index) { allocate(index === 3217 || index === 4900 ? 6000 : 1); }")
		v := p.runProfile("spikes.mjs", runtime, "--warmup=3000", "--turns=2000")
		if within(t, "the largest turn", v.TurnBytes.Largest, 6e6, 0.1); v.TurnBytes.Largest < 6e6 {
			t.Errorf("the largest turn is under-reported: %v", v.TurnBytes.Largest)
		}
	})
}

func TestWorkloadIsRecognisedWithoutASecondRun(t *testing.T) {
	t.Parallel()
	const countLoad = "ALLOCATE require('node:fs').appendFileSync('loads.txt', 'x');\n"
	for name, c := range map[string]struct {
		source     string
		isWorkload bool
	}{
		"literal":  {"module.exports = { turn() { allocate(10); } };", true},
		"computed": {"Object.assign(exports, Object.fromEntries([['turn', () => allocate(10)]]));", true},
		"mention":  {"// exports.turn = () => {};\nconst text = 'export function turn'; allocate(text.length);", false},
	} {
		t.Run(name, func(t *testing.T) {
			p := newProject(t, "main.cjs", countLoad+c.source)
			if v := p.runProfile("main.cjs", "--duration=100ms"); (v.Turns != nil) != c.isWorkload || p.readFile("loads.txt") != "x" {
				t.Errorf("turns is %v after the loads %q", v.Turns, p.readFile("loads.txt"))
			}
		})
	}
}

func TestCollectionsBetweenTasksAddNoBytes(t *testing.T) {
	t.Parallel()
	testenv.EachNode(t, func(t *testing.T, node string, _ int) {
		p := newProject(t, "main.cjs", `ALLOCATE function step() { allocate(300); }
			let remaining = 3000;
			(function loop() { step(); if (remaining-- > 0) setImmediate(loop); })();`)
		within(t, "the whole program", *p.runProfile("main.cjs", "--runtime", node).Total.Bytes, 900e6, 0.07)
		if v := p.runProfile("main.cjs", "--runtime", node, "--turn=step", "--warmup=1000"); *v.Outside.Bytes > 0.01**v.Total.Bytes {
			t.Errorf("%v bytes outside turns, and %v inside", *v.Outside.Bytes, *v.Total.Bytes)
		}
	})
}
