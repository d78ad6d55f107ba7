package vm_test

import (
	"errors"
	"fmt"
	"strings"
	"testing"
	"time"

	"gcprof/engine/internal/ecmascript"
	"gcprof/engine/internal/heap"
	"gcprof/engine/internal/vm"
)

func TestDeepSourceIsRefused(t *testing.T) {
	const depth = 200_000
	nested := func(open, core, shut string) string {
		return strings.Repeat(open, depth) + core + strings.Repeat(shut, depth)
	}
	for _, source := range []string{
		nested("(", "1", ")"), nested("[", "", "]"), nested("{", "", "}"), nested("!", "1", ""), nested("x=>", "1", ""),
		nested("function f(){", "", "}"), nested("`${", "1", "}`"), nested("if(1)", ";", ""), nested("new ", "f", ""),
		nested("", "a", "+a"), nested("", "a", ".b"), nested("", "a", "()"), nested("", "a", "&&a"), nested("", "a", "?.b"),
		"let " + nested("[", "a", "]") + "=b",
	} {
		s := newSession(t, heap.Options{})
		if got := s.text(s.RunScript(vm.Source{Text: source})); !strings.Contains(got, "nesting") {
			t.Errorf("%.20s… gave %.100s", source, got)
		}
	}
}

func TestLargeSourceRuns(t *testing.T) {
	list := func(format, separator string, n int) string {
		items := make([]string, n)
		for i := range items {
			items[i] = fmt.Sprintf(format, i)
		}
		return strings.Join(items, separator)
	}
	for want, source := range map[string]string{
		"199990000": list("%d", "+", 20_000),
		"100000":    "[" + list("%d.5", ",", 100_000) + "].length",
		"20000":     "Object.keys({" + list("key%d: 0", ",", 20_000) + "}).length",
		"9999":      "Math.max(" + list("%d", ",", 10_000) + ")",
		"29999":     "(function () {" + list("let v%d = %[1]d", ";", 30_000) + "; return v29999 })()",
		"79999":     "(function () {" + list("let v%d = %[1]d", ";", 80_000) + "; return v79999 })()",
	} {
		if got := newSession(t, heap.Options{}).run("large.js", source); got != want {
			t.Errorf("%.30s… gave %s, want %s", source, got, want)
		}
	}
}

func TestEndlessCompilationEndsAtTheHeapLimit(t *testing.T) {
	s := newSession(t, heap.Options{Limit: 8 << 20})
	if got := s.run("same.js", "for (let i = 0; i < 50000; i++) eval('1') + Function('return 2')()"); got != "3" {
		t.Errorf("compiling the same text again gave %s", got)
	}
	err := s.a.Protect(func() { s.run("distinct.js", "for (let i = 0; ; i++) eval('' + i)") })
	if !errors.Is(err, heap.ErrLimit) {
		t.Errorf("got %v, want the heap limit", err)
	}
}

// FuzzRun holds that no source text makes the compiler or the machine panic, or deaf to an interrupt.
func FuzzRun(f *testing.F) {
	for _, path := range languageScripts(f) {
		for test := range strings.SplitSeq(read(f, path), "\n\n") {
			f.Add(test)
		}
	}
	f.Add(`import a, * as b from "self"; export * from "self"; export default await import("self"); export let [c] = [b];`)
	f.Fuzz(func(t *testing.T, source string) {
		s := newSession(t, heap.Options{Limit: 32 << 20})
		s.run("", "var test = (_, body) => body(), throws = (body) => { try { body() } catch {} }, equal = () => {}, id = (x) => x")
		defer time.AfterFunc(100*time.Millisecond, func() { s.a.Interrupt(errors.New("too long")) }).Stop()
		err := s.a.Protect(func() {
			if _, thrown := s.CompileScript(vm.Source{Text: source}); !thrown.Thrown() {
				s.RunScript(vm.Source{Text: source})
			} else if module, thrown := s.CompileModule(vm.Source{Text: source}); !thrown.Thrown() {
				s.Host.Resolve = func(*vm.Source, string) (*vm.Module, vm.Value) { return module, 0 }
				if !s.Link(module).Thrown() {
					s.Evaluate(module)
				}
			}
			s.a.RunJobs()
		})
		if internal := (*ecmascript.InternalError)(nil); errors.As(err, &internal) {
			t.Fatalf("%v\n%s", err, internal.GoStack)
		}
	})
}
