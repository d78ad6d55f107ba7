package host_test

import (
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"gcprof/engine"
)

// What Node prints is held by the differ's corpus. These tests hold what is the engine's own, and need no Node.

// run runs the first of some files, given as alternating names and texts, and returns all that it printed.
func run(t testing.TB, options engine.Options, files ...string) (output string, status int, err error) {
	t.Helper()
	folder := t.TempDir()
	for i := 0; i < len(files); i += 2 {
		path := filepath.Join(folder, files[i])
		if err := errors.Join(os.MkdirAll(filepath.Dir(path), 0o755), os.WriteFile(path, []byte(files[i+1]), 0o644)); err != nil {
			t.Fatal(err)
		}
	}
	var printed strings.Builder
	main := filepath.Join(folder, files[0])
	options.Stdout, options.Stderr, options.Argv = &printed, &printed, []string{main}
	status, err = engine.New(options).RunFile(t.Context(), main)
	return printed.String(), status, err
}

func TestWhatIsMissingFailsByName(t *testing.T) {
	for source, missing := range map[string]string{
		`require('net')`:                      "module node:net",
		`import 'node:child_process'`:         "module node:child_process",
		`import { watch } from 'fs'; watch()`: "fs.watch",
	} {
		output, status, _ := run(t, engine.Options{}, "main.js", source)
		if status != 1 || !strings.Contains(output, "has no "+missing+". Use --runtime node.") {
			t.Errorf("%s: status %d\n%s", source, status, output)
		}
	}
}

func TestTheLibrarysInsidesCannotBeRequired(t *testing.T) {
	output, _, _ := run(t, engine.Options{}, "main.js",
		`for (const name of ['internal/binding', 'node:internal/binding']) try { require(name) } catch (e) { console.log(e.code) }`)
	if want := "MODULE_NOT_FOUND\nERR_UNKNOWN_BUILTIN_MODULE\n"; output != want {
		t.Errorf("got %q, want %q", output, want)
	}
}

// The turns make about ten times the heap's limit in garbage.
func TestHeapStaysFlat(t *testing.T) {
	const loop = `
		let turns = 0;
		const turn = () => { globalThis.kept = Array.from({ length: 200 }, (_, i) => ({ x: i + 0.5 })); return ++turns < 2000 };
		const loop = () => { while (turn()); };
		process.on('exit', () => console.log(turns));
	`
	for name, files := range map[string][]string{
		"a required module":       {"main.js", `require('./a')`, "a.js", loop + `loop()`},
		"an ES module":            {"main.mjs", loop + `loop()`},
		"imported CommonJS":       {"main.mjs", `await import('./a.cjs')`, "a.cjs", loop + `loop()`},
		"one timer":               {"main.js", loop + `setTimeout(loop)`},
		"an immediate each":       {"main.js", loop + `(function next() { turn() && setImmediate(next) })()`},
		"a tick each":             {"main.js", loop + `(function next() { turn() && process.nextTick(next) })()`},
		"a caught rejection each": {"main.mjs", loop + `while (turn()) try { await Promise.reject(kept) } catch {}`},
		"a vm script each":        {"main.js", loop + `const s = new (require('vm').Script)('step()'); globalThis.step = turn; while (s.runInThisContext());`},
		"a worker":                {"main.js", `new (require('worker_threads').Worker)(__dirname + '/a.js')`, "a.js", loop + `loop()`},
	} {
		t.Run(name, func(t *testing.T) {
			if output, _, err := run(t, engine.Options{HeapLimit: 4 << 20}, files...); output != "2000\n" || err != nil {
				t.Errorf("error %v, output %s", err, output)
			}
		})
	}
}

func TestAWorkerThatOutgrowsItsHeapIsAnError(t *testing.T) {
	output, status, err := run(t, engine.Options{HeapLimit: 4 << 20}, "main.js",
		`new (require('worker_threads').Worker)('for (const all = []; ; ) all.push({})', { eval: true }).on('error', (e) => console.log(e.message))`)
	if status != 0 || err != nil || !strings.Contains(output, engine.ErrHeapLimit.Error()) {
		t.Errorf("status %d, error %v, output %s", status, err, output)
	}
}

func TestReadingEndlessInputEndsAtTheHeapLimit(t *testing.T) {
	_, _, err := run(t, engine.Options{HeapLimit: 4 << 20, Stdin: endless{}}, "main.js", `require('fs').readFileSync(0)`)
	if !errors.Is(err, engine.ErrHeapLimit) {
		t.Errorf("got %v", err)
	}
}

type endless struct{}

func (endless) Read(into []byte) (int, error) { return len(into), nil }

func TestTypeScriptBeyondWhatNodeStrips(t *testing.T) {
	output, _, _ := run(t, engine.Options{},
		"main.ts", "import { Kind, Cell } from './cell';\nimport { Kind as Again } from './cell.js';\nconsole.log(Kind[1], Again === Kind);\nnew Cell(0).fail();",
		"cell.ts", "export enum Kind { Sea, Land }\ninterface Unused {\n}\nexport class Cell {\n  constructor(private kind: Kind) {}\n  fail(): never { throw new Error('m') }\n}")
	for _, want := range []string{"Land true\n", "cell.ts:6\n  fail(): never {", "cell.ts:6:25)", "main.ts:4:13"} {
		if !strings.Contains(output, want) {
			t.Errorf("no %q in\n%s", want, output)
		}
	}
}

func TestEveryKindOfCallbackSurvivesStressMode(t *testing.T) {
	source, err := os.ReadFile("testdata/callbacks.mjs")
	if err != nil {
		t.Fatal(err)
	}
	files := []string{"main.mjs", string(source), "a.cjs", "exports.made = [1.5]", "a.json", `{"a": [1]}`}
	want, _, _ := run(t, engine.Options{}, files...)
	got, status, err := run(t, engine.Options{Stress: true}, files...)
	if got != want || status != 0 || err != nil || !strings.HasSuffix(got, "exit\n") {
		t.Errorf("status %d, error %v, got\n%s\nwant\n%s", status, err, got, want)
	}
}

func BenchmarkStartAndLog(b *testing.B) {
	for b.Loop() {
		if output, _, _ := run(b, engine.Options{}, "main.js", `console.log('turn', 1)`); output != "turn 1\n" {
			b.Fatal(output)
		}
	}
}
