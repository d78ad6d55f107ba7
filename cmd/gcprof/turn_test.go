package main

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"gcprof/internal/testenv"
)

// Each call of litter makes 1,000 objects of 40 bytes.
const litter = "const kept = [null];\nfunction litter() { for (let i = 0; i < 1000; i++) kept[0] = { from: i, to: i }; }\n"

func writeProgram(t *testing.T, name, code string) string {
	file := filepath.Join(t.TempDir(), name)
	if err := os.WriteFile(file, []byte(litter+code), 0o600); err != nil {
		t.Fatal(err)
	}
	return file
}

func TestTurnMeasuresAsAWorkloadDoes(t *testing.T) {
	steady := steadyNode(t, testenv.Program(t, "node"))
	turns := []string{"--runtime", steady, "--warmup=500", "--turns=500"}
	want := *profile(t, append(turns, writeProgram(t, "workload.cjs", "exports.turn = litter;"))...).PerTurn.Bytes
	// Between turns each program litters again, which must not count.
	for _, c := range []struct{ name, file, turn, code string }{
		{"function", "game.cjs", "step", "function step() { litter(); }\nfor (;;) { step(); litter(); }"},
		{"method in TypeScript", "game.ts", "World.step", "class World { step(): void { litter(); } }\nclass Other { step() {} }\nfor (let i = 0; i < 2000; i++) { new World().step(); new Other().step(); litter(); }"},
		{"prototype", "game.cjs", "game.cjs:World.step", "function World() {}\nWorld.prototype.step = function () { litter(); };\nif (World.prototype.step.name) throw 1;\nfor (let i = 0; i < 2000; i++) { new World().step(); litter(); }"},
		{"by line", "game.cjs", "game.cjs:4", "const steps = [\nfunction () { litter(); }];\nfor (let i = 0; i < 2000; i++) { steps[0](); litter(); }"},
		{"async", "game.mjs", "step", "async function step() { await null; litter(); }\nfor (let i = 0; i < 2000; i++) { await step(); litter(); }"},
	} {
		t.Run(c.name, func(t *testing.T) {
			v := profile(t, append([]string{writeProgram(t, c.file, c.code), "--turn", c.turn}, turns...)...)
			within(t, "bytes a turn", *v.PerTurn.Bytes, want, 0.02)
			within(t, "the samples' own total", float64(*v.Sampled), *v.Total.Bytes, 0.1)
			for _, frame := range v.Sites[0].Frames {
				if strings.Contains(frame.Function, "gcprof") {
					t.Errorf("a frame is named %s", frame.Function)
				}
			}
		})
	}
}

func TestTurnListsTheCandidates(t *testing.T) {
	testenv.Program(t, "node")
	file := writeProgram(t, "game.cjs", "class World { step() {} }\nclass Other { step() {} }")
	for name, want := range map[string]string{"step": "matches 2 functions", "stpe": "matches no function"} {
		c := newCall(t, "run", file, "--turn", name)
		_ = c.Run()
		if said := c.stderr.String(); c.ProcessState.ExitCode() != 2 || !strings.Contains(said, want) || !strings.Contains(said, "game.cjs:World.step, game.cjs:Other.step") {
			t.Errorf("--turn %s ended with %v, and said %q", name, c.ProcessState, said)
		}
	}
}
