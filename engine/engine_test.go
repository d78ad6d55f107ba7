package engine_test

import (
	"bytes"
	"context"
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"gcprof/engine"
)

// runFile runs a program that must succeed, and returns what it printed.
func runFile(t testing.TB, options engine.Options, path string, args ...string) string {
	t.Helper()
	path, err := filepath.Abs(path)
	if err != nil {
		t.Fatal(err)
	}
	var stdout, stderr bytes.Buffer
	options.Stdout, options.Stderr, options.Argv = &stdout, &stderr, append([]string{path}, args...)
	if status, err := engine.New(options).RunFile(t.Context(), path); status != 0 || err != nil {
		t.Fatalf("status %d, error %v\n%s", status, err, &stderr)
	}
	return stdout.String()
}

func eval[T any](t testing.TB, e *engine.Engine, source string) (result T) {
	t.Helper()
	if err := e.Eval(t.Context(), "test.js", source, &result); err != nil {
		t.Fatalf("%.60s: %v", source, err)
	}
	return result
}

func TestEval(t *testing.T) {
	e := engine.New(engine.Options{Stress: true})
	e.Define("join", func(args []any) (any, error) {
		if len(args) != 2 {
			return nil, errors.New("two, please")
		}
		return []any{args[1], args[0]}, nil
	})
	for source, want := range map[string]string{
		`var kept = 'é'; join(kept, {a: 1})[1]`:      "é",
		`(async () => { await 0; return 'late' })()`: "late",
		`try { join() } catch (e) { e.message }`:     "two, please",
	} {
		if got := eval[string](t, e, source); got != want {
			t.Errorf("%s gave %q, want %q", source, got, want)
		}
	}
	for source, want := range map[string]string{
		"\nnull.x":                         "TypeError: Cannot read properties of null (reading 'x')\n    at test.js:2:6",
		"Promise.reject(7)":                "7",
		"let let":                          "SyntaxError",
		"const o = {}; o.o = o; o":         "TypeError: Converting circular structure",
		strings.Repeat("[", 1_000_000):     "Error",
		strings.Repeat("!", 500_000) + "0": "Error",
	} {
		var thrown *engine.Exception
		if err := e.Eval(t.Context(), "test.js", source, new(any)); !errors.As(err, &thrown) || !strings.Contains(thrown.Text, want) {
			t.Errorf("%.40s gave %.200v, want %q", source, err, want)
		}
	}
}

func TestDeeplyNestedTypeScriptIsRefused(t *testing.T) {
	path := filepath.Join(t.TempDir(), "deep.ts")
	if err := os.WriteFile(path, bytes.Repeat([]byte("["), 2_000_000), 0o644); err != nil {
		t.Fatal(err)
	}
	var stderr bytes.Buffer
	if status, err := engine.New(engine.Options{Stderr: &stderr}).RunFile(t.Context(), path); err != nil || status != 1 || !strings.Contains(stderr.String(), "nesting depth") {
		t.Errorf("status %d, error %v: %.200s", status, err, &stderr)
	}
}

func TestEndlessRecursionIsARangeError(t *testing.T) {
	e := engine.New(engine.Options{})
	for _, body := range []string{
		`(function f() { f() })()`,
		`(function f() { [0].forEach(f) })()`,
		`({ get x() { return this.x } }).x`,
		`const o = { toString: () => '' + o }; '' + o`,
		`new (class A { a = new A() })()`,
		`(function* g() { yield* g() })().next()`,
		`let p = {}; for (let i = 0; i < 1e5; i++) p = new Proxy(p, {}); p.x`,
		`let a = []; for (let i = 0; i < 1e5; i++) a = [a]; JSON.stringify(a)`,
		`let a = []; for (let i = 0; i < 1e5; i++) a = [a]; String(a)`,
		`let a = []; for (let i = 0; i < 1e5; i++) a = [a]; a.flat(Infinity)`,
		`const o = {}; Object.setPrototypeOf(o, new Proxy(o, {})); o.x = 1`,
	} {
		if got := eval[string](t, e, "try {"+body+"; 'no error' } catch (e) { e.name }"); got != "RangeError" {
			t.Errorf("%s gave %s", body, got)
		}
	}
}

func TestEndlessLoopsCanBeInterrupted(t *testing.T) {
	stopped := errors.New("stopped")
	for _, loop := range []string{
		`for (;;) try { for (;;); } catch {} finally { continue }`,
		`(function spin() { Promise.resolve().then(spin) })()`,
		`[2, 1].sort(() => { while (true); })`,
		`Array.prototype.indexOf.call({ length: 2 ** 53 }, 1)`,
		`const p = new Proxy({}, { getPrototypeOf: () => p }); p instanceof Array`,
		`Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0)`,
	} {
		e := engine.New(engine.Options{})
		ctx, cancel := context.WithCancelCause(t.Context())
		e.Define("started", func([]any) (any, error) {
			go cancel(stopped)
			return nil, nil
		})
		if err := e.Eval(ctx, "loop.js", "started(); "+loop, nil); !errors.Is(err, stopped) {
			t.Errorf("%s ended with %v", loop, err)
		}
		if !strings.Contains(loop, "Promise") && eval[int](t, e, "[1, 2].map((n) => n * 21)[1]") != 42 {
			t.Errorf("the engine is broken after %s", loop)
		}
	}
}

func TestHeapLimit(t *testing.T) {
	for _, hog := range []string{
		`for (let list = null; ; ) list = { list }`,
		`for (const all = []; ; ) try { all.push(0.5) } catch {}`,
		`for (const all = new Map(); ; ) all.set('key ' + all.size, 0)`,
		`for (const all = []; ; ) all.push(new Uint8Array(1e5))`,
		`for (const all = []; ; ) all.push('x'.repeat(1e5).toUpperCase())`,
		`Array.from({ length: 1e9 })`,
		`new Array(2e7).fill(0)`,
		`[...{ *[Symbol.iterator]() { for (;;) yield 0 } }]`,
	} {
		if err := engine.New(engine.Options{HeapLimit: 8 << 20}).Eval(t.Context(), "hog.js", hog, nil); !errors.Is(err, engine.ErrHeapLimit) {
			t.Errorf("%s ended with %v", hog, err)
		}
	}
}

// A heap that grew by even a tenth of each turn's garbage would pass the limit long before the end.
func TestHeapStaysFlatOverTenThousandTurns(t *testing.T) {
	turn, err := os.ReadFile("testdata/churn.js")
	if err != nil {
		t.Fatal(err)
	}
	for name, loop := range map[string]string{
		"plain loop":       `loop()`,
		"inside forEach":   `[0].forEach(loop)`,
		"forEach of turns": `new Array(TURNS).fill(0).forEach(turn)`,
		"Map forEach":      `new Map(Array.from({ length: TURNS }, (_, i) => [i, i])).forEach(turn)`,
		"inside a job":     `Promise.resolve().then(loop)`,
		"a job each":       `(async () => { while (turns < TURNS) { await null; turn() } })()`,
		"inside a getter":  `JSON.stringify({ get x() { loop() } })`,
		"generator":        `for (const _ of (function* () { while (turns < TURNS) yield turn() })());`,
	} {
		t.Run(name, func(t *testing.T) {
			e := engine.New(engine.Options{HeapLimit: 8 << 20})
			eval[any](t, e, string(turn)+";"+loop)
			if turns := eval[int](t, e, "turns"); turns != 10_000 {
				t.Errorf("%d turns ran", turns)
			}
		})
	}
}

func TestArraysAgreeWithAModel(t *testing.T) {
	source, err := os.ReadFile("testdata/arrays.js")
	if err != nil {
		t.Fatal(err)
	}
	for call, stress := range map[string]bool{"firstDifference(200, true)": false, "firstDifference(3, false)": true} {
		if got := eval[string](t, engine.New(engine.Options{Stress: stress}), string(source)+call); got != "same" {
			t.Errorf("%s: %s", call, got)
		}
	}
}
