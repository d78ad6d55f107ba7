package vm_test

import (
	"strings"
	"testing"

	"gcprof/engine/internal/ecmascript"
	"gcprof/engine/internal/heap"
	"gcprof/engine/internal/value"
	"gcprof/engine/internal/vm"
)

// runModules evaluates the module called main, and returns what the modules logged and then any error.
func runModules(t *testing.T, options heap.Options, sources map[string]string) string {
	s := newSession(t, options)
	s.run("", "var logged = [], log = (...items) => logged.push(items.join(' '))")
	loaded := map[string]*vm.Module{"host": s.SyntheticModule("host", []string{"answer"}, func(module *vm.Module) vm.Value {
		module.SetExport("answer", value.Int(42))
		return value.Undefined
	})}
	s.Host.ImportMeta = func(module *vm.Module, meta vm.Value) {
		s.a.Put(meta, s.a.Key("url"), s.a.String(module.Source().Name), heap.Plain)
	}
	s.Host.Resolve = func(_ *vm.Source, name string) (*vm.Module, vm.Value) {
		thrown := value.Undefined
		if loaded[name] == nil {
			loaded[name], thrown = s.CompileModule(vm.Source{Name: name, Text: sources[name]})
		}
		return loaded[name], thrown
	}
	main, failure := s.Host.Resolve(nil, "main")
	if !failure.Thrown() {
		failure = s.Link(main)
	}
	if !failure.Thrown() {
		promise := s.a.NewHandle(s.Evaluate(main))
		s.a.RunJobs()
		if state, reason := s.a.PromiseState(promise.Value); state == ecmascript.Rejected {
			failure = value.Throw(reason)
		}
	}
	message := ""
	if failure.Thrown() {
		message, _, _ = strings.Cut(s.text(failure), "\n")
	}
	return s.run("", "logged.join('; ')") + message
}

func TestModules(t *testing.T) {
	for name, test := range map[string]struct {
		sources map[string]string
		want    string
	}{
		"bindings are live": {map[string]string{
			"main":    `import { count, add } from "counter"; import * as all from "counter"; for (const _ of [1, 2]) { add(); log(count, all.count) }`,
			"counter": `export let count = 0.5; export function add() { count++ }`,
		}, "1.5 1.5; 2.5 2.5"},
		"a cycle can call functions but not read variables": {map[string]string{
			"main":  `import "other"; export function early() { return "hoisted" } export const late = 1`,
			"other": `import { early, late } from "main"; log(early(), ""); late`,
		}, "hoisted ReferenceError: Cannot access 'late' before initialization"},
		"await delays only its dependents": {map[string]string{
			"main":  `import "slow"; import "quick"; log("main")`,
			"slow":  `log("slow starts"); await null; log("slow ends")`,
			"quick": `log("quick")`,
		}, "slow starts; quick; slow ends; main"},
		"import(), re-exports and import.meta": {map[string]string{
			"main":  `const all = await import("index"); log(Object.keys(all), all.answer, all.default.name, import.meta.url)`,
			"index": `export * from "host"; export * as host from "host"; export default class {}`,
		}, "answer,default,host 42 default main"},
		"a missing export stops everything": {map[string]string{
			"main": `import { question } from "host"; log("ran")`,
		}, "SyntaxError: The requested module 'host' does not provide an export named 'question'"},
	} {
		for _, stress := range []bool{false, true} {
			if got := runModules(t, heap.Options{Stress: stress}, test.sources); got != test.want {
				t.Errorf("%s (stress %v): got %q, want %q", name, stress, got, test.want)
			}
		}
	}
}

func TestPositionsCountUTF16UnitsAndEveryLineEnding(t *testing.T) {
	padding := "/*" + strings.Repeat("é", 3000) + "*/"
	for source, want := range map[string][2]int{
		"'😀'; null.x":                      {1, 12},
		"\r\n\r\u2028  throw 1":            {4, 3},
		padding + "\n" + padding + "f()":   {2, 3005},
		"try {\n throw 1 } finally { 2; }": {2, 2},
	} {
		s := newSession(t, heap.Options{})
		s.RunScript(vm.Source{Text: source})
		if at := s.LastThrow(); [2]int{at.Line, at.Column} != want {
			t.Errorf("%.40q throws at %d:%d, want %v", source, at.Line, at.Column, want)
		}
	}
}
