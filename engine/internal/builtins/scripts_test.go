package builtins_test

import (
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	"gcprof/engine/internal/builtins"
	"gcprof/engine/internal/ecmascript"
	"gcprof/engine/internal/heap"
	"gcprof/engine/internal/value"
	"gcprof/engine/internal/vm"
	"gcprof/internal/testenv"
)

// An engine is an agent with the built-ins and nothing of a host.
type engine struct {
	*ecmascript.Agent
	machine *vm.Machine
}

func newEngine(options heap.Options) engine {
	a := ecmascript.NewAgent(options, builtins.Install)
	return engine{a, vm.New(a)}
}

// try runs a script and its promise jobs. It returns the script's value as text, or the error that terminated it.
func (e engine) try(t testing.TB, source string) (text string, terminated error) {
	t.Helper()
	var thrown value.Value
	terminated = e.Protect(func() {
		if thrown = e.machine.RunScript(vm.Source{Name: "test.js", Text: source}); !thrown.Thrown() {
			text, thrown = e.Describe(thrown), e.RunJobs()
		}
	})
	if thrown.Thrown() {
		t.Fatalf("uncaught %s", e.Describe(thrown.Caught()))
	}
	return text, terminated
}

func (e engine) run(t testing.TB, source string) string {
	t.Helper()
	text, err := e.try(t, source)
	if err != nil {
		t.Fatal(err)
	}
	return text
}

func readFile(t testing.TB, name string) string {
	t.Helper()
	text, err := os.ReadFile(name)
	if err != nil {
		t.Fatal(err)
	}
	return string(text)
}

// TestScripts runs each script on Node too, which shows that what it expects is what V8 does.
func TestScripts(t *testing.T) {
	scripts, err := filepath.Glob("testdata/*.js")
	if err != nil || len(scripts) == 0 {
		t.Fatalf("no scripts: %v", err)
	}
	for _, script := range scripts {
		for name, options := range map[string]heap.Options{"engine": {}, "stress": {Stress: true}} {
			t.Run(filepath.Base(script)+"/"+name, func(t *testing.T) {
				e := newEngine(options)
				e.run(t, readFile(t, "testdata/harness/harness.js"))
				e.run(t, readFile(t, script))
				if failures := e.run(t, "report()"); failures != "" {
					t.Error(failures)
				}
			})
		}
		t.Run(filepath.Base(script)+"/node", func(t *testing.T) {
			failures, err := exec.Command(testenv.Node(t, 26), "testdata/harness/node.cjs", script).CombinedOutput()
			if err != nil || len(failures) > 0 {
				t.Errorf("%s\n%v", failures, err)
			}
		})
	}
}

func TestWeakReferencesLetGo(t *testing.T) {
	e := newEngine(heap.Options{})
	e.run(t, `
		const cleaned = [], kept = {}, token = {};
		const registry = new FinalizationRegistry((held) => cleaned.push(held));
		const refs = (() => [kept, {}].map((target) => new WeakRef(target)))();
		(() => {
			registry.register(kept, "kept");
			registry.register({}, "dropped");
			registry.register({}, "withdrawn", token);
		})();
		registry.unregister(token);`)
	e.Collect(true)
	e.RunJobs()
	if got := e.run(t, "`${cleaned}; ${refs.map((ref) => typeof ref.deref())}`"); got != "dropped; object,undefined" {
		t.Error(got)
	}
}
