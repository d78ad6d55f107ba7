package compare

import (
	"strings"
	"testing"

	"gcprof/internal/launch"
	"gcprof/internal/recorder"
	"gcprof/internal/testenv"
)

// compareOnNode compares a file in testdata with itself, given other arguments.
func compareOnNode(t *testing.T, spec launch.Spec, before, after string, o Options) *Result {
	t.Helper()
	spec.Runtime, spec.Target = testenv.Program(t, "node"), "testdata/"+spec.Target
	side := func(args string) Target {
		spec.Args = strings.Fields(args)
		return Target{Name: args, Spec: spec}
	}
	r, err := Targets(t.Context(), side(before), side(after), o)
	if err != nil {
		t.Fatal(err)
	}
	return r
}

func few(runs, warmup, turns int) Options {
	return Options{Runs: runs, Sampling: recorder.Options{Warmup: &warmup, Turns: turns}}
}

var workload = launch.Spec{Target: "workload.cjs"}

func TestUnchangedCodeGetsNoVerdict(t *testing.T) {
	r := compareOnNode(t, workload, "", "", few(0, 50, 100))
	if r.Verdict != Unchanged || r.Output.Status != Same || len(r.After.Runs) < MinRuns || r.Failed() {
		t.Errorf("%s and %+v in %d runs: %+v", r.Verdict, r.Output, len(r.After.Runs), r.Garbage)
	}
}

func TestThreePercentIsCaught(t *testing.T) {
	r := compareOnNode(t, workload, "", "more", few(0, 50, 100))
	if share := r.Garbage.Difference() / r.Garbage.Before; r.Verdict != Worse || share < 0.02 || share > 0.04 || r.Output.Status != Same {
		t.Errorf("%s and %+v: %+v %q", r.Verdict, r.Output, r.Garbage, r.Warnings)
	}
}

func TestOutput(t *testing.T) {
	for _, c := range []struct {
		before, after string
		status        Status
		summary       string
	}{
		{"", "flip", Differs, "first after turn 37, at soil[4321]: 0.5 became 0.5000000000000001"},
		{"", "blip", Differs, "first after turn 20, at noise: 0 became -0"},
		{"", "field", Differs, `first after turn 5, at bodies.get("a b").extra: nothing became -0`},
		{"longer", "", Differs, `first after turn 0, at bodies.get("a b").at: Array(3) became Array(2)`},
		{"text", "text flip", Differs, `at slice(17280, 17312): ",0.5,0.5,0.5,0.5,0.5,0.5,0.5,0.5" became ",0.5,0.5000000000000001,0.5,0.5,"`},
		{"random", "random", Unknown, "not deterministic"},
		{"", "random", Differs, "after the change is not deterministic"},
	} {
		o := few(1, 30, 30)
		o.Threshold = new(10.0)
		if got := compareOnNode(t, workload, c.before, c.after, o).Output; got.Status != c.status || !strings.Contains(got.Summary(), c.summary) {
			t.Errorf("%q against %q: %s (%s), want %s (%s)", c.before, c.after, got.Status, got.Summary(), c.status, c.summary)
		}
	}
}

func TestLateInliningIsNoWin(t *testing.T) {
	late := launch.Spec{Target: "late.cjs"}
	for name, c := range map[string]struct{ before, after, warning string }{
		"the other side follows later": {"1500", "0", "it is gone after"},
		"the other side never does":    {"Infinity", "200", "no less with inlining off"},
	} {
		r := compareOnNode(t, late, c.before, c.after, few(2, 300, 300))
		if r.Verdict != Unchanged || !r.Withdrawn || !strings.Contains(strings.Join(r.Warnings, "\n"), c.warning) {
			t.Errorf("%s: %s with %q", name, r.Verdict, r.Warnings)
		}
	}
	if r := compareOnNode(t, late, "Infinity", "0", few(2, 300, 300)); r.Verdict != Better {
		t.Errorf("a call that is inlined from the start: %s with %q", r.Verdict, r.Warnings)
	}
}

func TestWholePrograms(t *testing.T) {
	program := launch.Spec{Target: "program.cjs"}
	r := compareOnNode(t, program, "1000 wet", "100 dry", Options{Runs: 2})
	if r.PerTurn() || r.Verdict != Better || r.Output.Summary() != `line 2: "wet" became "dry"` {
		t.Errorf("%s, %s: %s", r.Verdict, r.Output.Status, r.Output.Summary())
	}
	if r := compareOnNode(t, program, "20000 clock", "20000 clock", Options{Runs: 2}); r.Failed() || r.Output.isDeterministic() {
		t.Errorf("a program that prints the time: %s, %+v", r.Verdict, r.Output)
	}
}
