package builtins_test

import (
	"errors"
	"fmt"
	"testing"
	"time"

	"gcprof/engine/internal/ecmascript"
	"gcprof/engine/internal/heap"
	"gcprof/engine/internal/value"
)

// Each turn makes about 8 kB that the next one drops, so 10,000 of them pass the limit several times over.
func TestHeapStaysFlatUnderCallbacks(t *testing.T) {
	const prelude = `
		let state, turns = 0;
		function turn() { state = new Array(1000).fill(turns++); return 0; }
		function simulate() { while (turns < 10000) turn(); return 0; }
		const many = new Array(10000).fill(0);`
	for _, driver := range []string{
		"many.forEach(turn)", "many.map(turn)", "many.filter(turn)", "many.some(turn)", "many.find(turn)",
		"many.reduce(turn, 0)", "many.flatMap(turn)", "[0, ...many].sort(turn)",
		"Array.from({ length: 10000 }, turn)", "Array.from(many, turn)", "many.keys().forEach(turn)",
		"new Float64Array(many).forEach(turn)", "new Float64Array(many).map(turn)",
		"new Set(many.keys()).forEach(turn)", "new Map(many.entries()).forEach(turn)",
		"[0].forEach(simulate)", "new Promise(simulate)", "Promise.resolve().then(simulate)",
		"(function next() { turn(); if (turns < 10000) Promise.resolve().then(next); })()",
		"{ const proxy = new Proxy(turn, {}); while (turns < 10000) proxy(); }",
		"while (turns < 10000) Reflect.apply(turn, null, [])",
	} {
		t.Run(driver, func(t *testing.T) {
			e := newEngine(heap.Options{Limit: 24 << 20})
			e.run(t, prelude)
			e.run(t, driver)
			if turns := e.run(t, "turns"); turns != "10000" {
				t.Errorf("ran %s turns", turns)
			}
		})
	}
}

func TestEndlessBuiltInsCanBeInterrupted(t *testing.T) {
	stop := errors.New("stop")
	for _, loop := range []string{
		"[].indexOf.call(huge, 1)", "[].includes.call(huge, 1)", "[].lastIndexOf.call(huge, 1)", "[].join.call(huge, '')",
		"[].forEach.call(huge, Object)", "[].findLast.call(huge, Number.isInteger)", "[].reverse.call(huge)", "[].sort.call(huge)",
		"[].shift.call(huge)", "[].copyWithin.call(huge, 1)", "[].flat.call(huge)", "[].keys.call(huge).drop(Infinity).next()",
		"[].values.call(huge).some(Boolean)", "Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0)",
		"let x = []; for (let i = 0; i < 60; i++) x = [x, x]; x.join()",
	} {
		t.Run(loop, func(t *testing.T) {
			e := newEngine(heap.Options{})
			time.AfterFunc(5*time.Millisecond, func() { e.Interrupt(stop) })
			if _, err := e.try(t, "const huge = { length: 2 ** 53 };"+loop); !errors.Is(err, stop) {
				t.Errorf("ended with %v", err)
			}
		})
	}
}

// Each is one operation with no safepoint after it, and short, since it goes on behind the later tests.
func TestLongBigIntOperationsCanBeInterrupted(t *testing.T) {
	stop := errors.New("stop")
	for _, operation := range []string{"x * x", "x / y", "x % y", "3n ** 2000000n", "x.toString()", "'' + x", "BigInt(text)", "x == text"} {
		t.Run(operation, func(t *testing.T) {
			e := newEngine(heap.Options{})
			e.Build(e.Global()).Method("interrupt", 0, func(*ecmascript.Agent, ecmascript.Call) value.Value {
				e.Interrupt(stop)
				return value.Undefined
			})
			e.run(t, "const x = (1n << 1000000n) - 1n, y = x >> 500000n, text = '9'.repeat(100000); var finished = false")
			if _, err := e.try(t, "interrupt(); var result = "+operation+"; finished = true"); !errors.Is(err, stop) || e.run(t, "finished") != "false" {
				t.Errorf("ended with %v, or too late", err)
			}
		})
	}
}

func TestGreedyBuiltInsStopAtTheHeapLimit(t *testing.T) {
	for _, glutton := range []string{
		"[].fill.call(huge, 1)", "Array.from([].keys.call(huge))", "new Set([].keys.call(huge))", "[].keys.call(huge).toArray()",
		"new Uint8Array([].keys.call(huge))", "[].keys.call(huge).chunks(2 ** 31).next()", "new AggregateError([].keys.call(huge))",
		"new Uint8Array(1 << 22).sort(Object)", "Object.entries(new Uint8Array(1 << 22))", "new Array(1 << 26).toSorted()",
		"new Array(1 << 16).fill('x'.repeat(1 << 12)).join()",
	} {
		t.Run(glutton, func(t *testing.T) {
			e := newEngine(heap.Options{Limit: 8 << 20})
			if _, err := e.try(t, "const huge = { length: 2 ** 53 };"+glutton); !errors.Is(err, heap.ErrLimit) {
				t.Errorf("ended with %v", err)
			}
		})
	}
}

func TestLongChainsDoNotOverflowGo(t *testing.T) {
	for _, chain := range []struct{ start, link, use string }{
		{"{}", "new Proxy(x, {})", "x.key"},
		{"Object", "new Proxy(x, {})", "x()"},
		{"Object", "new Proxy(x, {})", "new x()"},
		{"[]", "new Proxy(x, {})", "Array.isArray(x)"},
		{"Object", "Object.defineProperty(x.bind(), 'name', { value: '' })", "[0].map(x)"},
		{"Object", "Object.defineProperty(x.bind(), 'name', { value: '' })", "[] instanceof x"},
		{"[]", "[x]", "x.join()"},
		{"[]", "[x]", "x.flat(Infinity)"},
		{"[0].keys()", "x.map(Object)", "x.next()"},
		{"[0].keys()", "x.map(Object)", "x.return()"},
	} {
		t.Run(chain.link+"; "+chain.use, func(t *testing.T) {
			e := newEngine(heap.Options{})
			e.run(t, "let x = "+chain.start+"; for (let i = 0; i < 50000; i++) x = "+chain.link)
			switch outcome := e.run(t, "try { "+chain.use+"; 'finished' } catch (error) { error.message }"); outcome {
			case "finished", "Maximum call stack size exceeded":
			default:
				t.Error(outcome)
			}
		})
	}
}

func abuse(t *testing.T, options heap.Options, seed uint32, calls int) {
	e := newEngine(options)
	e.run(t, readFile(t, "testdata/harness/harness.js"))
	e.run(t, readFile(t, "testdata/hostile/calls.js"))
	returned, err := e.try(t, fmt.Sprintf("abuse(%d, %d)", seed%(1<<30)+1, calls))
	if panicked, ok := errors.AsType[*ecmascript.InternalError](err); ok {
		t.Fatalf("%v\n%s", panicked, panicked.GoStack)
	}
	if err != nil || returned == "0" {
		t.Errorf("%s calls returned, and then: %v", returned, err)
	}
}

func FuzzHostileCalls(f *testing.F) {
	for seed := range uint32(4) {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, seed uint32) {
		abuse(t, heap.Options{}, seed, 10000)
		abuse(t, heap.Options{Stress: true}, seed, 100)
	})
}
