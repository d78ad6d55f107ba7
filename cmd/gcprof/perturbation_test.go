//go:build unix

package main

import (
	"math"
	"strings"
	"testing"
)

// Tests that a program runs under gcprof as it does alone.

func TestCollectionsAreThoseOfAPlainRun(t *testing.T) {
	onOldestAndNewestNode(t, func(t *testing.T, runtime string) {
		// Pretenuring depends on the timing of the optimiser, and makes the counts of two plain runs differ several times over.
		const step = `require('node:v8').setFlagsFromString('--no-allocation-site-pretenuring');
			const history = new Array(30).fill(null);
			function step(index) { history[index % 30] = Array.from({ length: 1000 }, (_, i) => ({ index, i })); }` + "\n"
		p := newProject(t, "program.cjs", step+"for (let i = 0; i < 4000; i++) step(i);", "workload.cjs", step+"exports.turn = (_, index) => step(index);")
		trace, err := p.newCommand(strings.TrimPrefix(runtime, "--runtime="), "--trace-gc", "program.cjs").Output()
		if err != nil {
			t.Fatal(err)
		}
		minor, major := float64(strings.Count(string(trace), "Scavenge")), float64(strings.Count(string(trace), "Mark-Compact"))
		for _, args := range [][]string{{"program.cjs"}, {"program.cjs", "--turn=step", "--warmup=0"}, {"workload.cjs", "--warmup=0", "--turns=4000"}} {
			gc := p.runProfile(append(args, runtime)...).GC
			// The plain run's count includes the few collections that starting Node takes.
			if math.Abs(float64(*gc.Minor)-minor) > max(0.2*minor, 4) || math.Abs(float64(*gc.Major)-major) > max(0.2*major, 2) || *gc.Forced > 0 {
				t.Errorf("%v: %d minor, %d major and %d forced collections; alone, %v and %v", args, *gc.Minor, *gc.Major, *gc.Forced, minor, major)
			}
		}
	})
}

func TestSetupIsNotSampled(t *testing.T) {
	t.Parallel()
	p := newProject(t, "main.cjs", `ALLOCATE
		const session = new (require('node:inspector').Session)();
		session.connect();
		session.post('HeapProfiler.getSamplingProfile', (error) => console.log(error?.message ?? 'the sampler is on'));
		function step() { allocate(100); }
		for (let i = 0; i < 200; i++) step();`)
	p.expectOutput(0, []string{"run", "main.cjs", "--turn=step", "--warmup=100"}, "sampling heap profiler was not started", " main.cjs:")
}

func TestTurnFunctionBehavesAsWritten(t *testing.T) {
	onOldestAndNewestNode(t, func(t *testing.T, runtime string) {
		for name, c := range map[string]struct{ source, expected string }{
			"source": {`function step(a, b = 1) { return [a + b]; }
				step(0);
				console.log(step.name, step.length, String(step), new Function('return ' + step)()(2));`,
				"step 1 function step(a, b = 1) { return [a + b]; } [ 3 ]"},
			"job order": {`const order = [];
				async function step() { await null; }
				step().then(() => order.push('step'));
				Promise.resolve().then(() => {}).then(() => order.push('other'));
				setTimeout(() => console.log(order.join(' ')));`, "step other"},
			"result identity": {`const result = Object.assign(Promise.resolve(), { cancel: () => 'cancelled' });
				function step() { return result; }
				console.log(step().cancel(), step() === result);`, "cancelled true"},
			"rejection": {`process.on('unhandledRejection', (error) => console.log('unhandled', error.message));
				async function step(name) { await null; throw new Error(name); }
				step('first').catch(() => {}).then(() => { step('second'); });`, "unhandled second"},
		} {
			p := newProject(t, "main.cjs", c.source)
			if output := p.expectOutput(0, []string{"run", "main.cjs", runtime, "--turn=step", "--warmup=0"}); !strings.HasPrefix(output, c.expected+"\n") {
				t.Errorf("%s: the output is %.200q, expected %q", name, output, c.expected)
			}
		}
	})
}

func TestUnsettledWarmupGivesNoVerdict(t *testing.T) {
	t.Parallel()
	p := newProject(t, "growing.mjs", "ALLOCATE export function turn(_, index) { allocate(2000 + 200 * index); }")
	p.expectOutput(2, []string{"check", "growing.mjs", "--max=100GB"}, "had not settled")
}
