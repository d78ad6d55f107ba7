package vm_test

import (
	"os"
	"path/filepath"
	"testing"

	"gcprof/engine/internal/builtins"
	"gcprof/engine/internal/ecmascript"
	"gcprof/engine/internal/heap"
	"gcprof/engine/internal/value"
	"gcprof/engine/internal/vm"
)

type session struct {
	*vm.Machine
	a *ecmascript.Agent
	t testing.TB
}

func newSession(t testing.TB, options heap.Options) session {
	a := ecmascript.NewAgent(options, builtins.Install)
	return session{vm.New(a), a, t}
}

// text returns a value as a string, and an exception as its stack.
func (s session) text(v value.Value) string {
	if v.Thrown() && v.Caught().IsObject() {
		v = s.a.Get(v.Caught(), heap.KeyStack)
	}
	text, _ := s.a.ToGoString(v.Caught())
	return text
}

// run runs a script and its jobs, and returns its completion value as a string.
func (s session) run(name, source string) string {
	s.t.Helper()
	result := s.RunScript(vm.Source{Name: name, Text: source})
	text := s.text(result)
	if result.Thrown() {
		s.t.Fatal(text)
	}
	if thrown := s.a.RunJobs(); thrown.Thrown() {
		s.t.Fatal(s.text(thrown))
	}
	return text
}

func read(t testing.TB, path string) string {
	t.Helper()
	text, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return string(text)
}

func languageScripts(t testing.TB) []string {
	paths, _ := filepath.Glob("testdata/language/*.js")
	if len(paths) == 0 {
		t.Fatal("no scripts in testdata/language")
	}
	return paths
}

func TestLanguage(t *testing.T) {
	for _, path := range languageScripts(t) {
		for mode, options := range map[string]heap.Options{"plain": {}, "stress": {Stress: true}} {
			t.Run(filepath.Base(path)+"/"+mode, func(t *testing.T) {
				s := newSession(t, options)
				s.a.Put(s.a.Global(), s.a.Key("stressed"), value.Bool(options.Stress), heap.Hidden)
				s.run("harness.js", read(t, "testdata/harness.js"))
				s.run(path, read(t, path))
				if failures := s.run("", "settle()"); failures != "" {
					t.Error(failures)
				}
			})
		}
	}
}
