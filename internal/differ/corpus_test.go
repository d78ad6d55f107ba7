package differ

import (
	"context"
	"fmt"
	"os"
	"runtime"
	"testing"
	"time"

	"gcprof/engine"
	"gcprof/internal/testenv"
)

// asEngine, as the test binary's first argument, makes it run the script that follows.
const asEngine = "run-on-engine"

func TestMain(m *testing.M) {
	if len(os.Args) == 3 && os.Args[1] == asEngine {
		options := engine.Options{Argv: os.Args[2:], Env: os.Environ(), Stdout: os.Stdout, Stderr: os.Stderr}
		status, err := engine.New(options).RunFile(context.Background(), os.Args[2])
		if err != nil {
			fmt.Fprintln(os.Stderr, err)
		}
		os.Exit(status)
	}
	m.Run()
}

func TestCorpus(t *testing.T) {
	node, err := FindRuntime(testenv.Node(t, 26))
	if err != nil {
		t.Fatal(err)
	}
	self, err := os.Executable()
	if err != nil {
		t.Fatal(err)
	}
	embedded := Runtime{Name: "engine", Command: func(script string) []string { return []string{self, asEngine, script} }}
	cases, err := Load("testdata/corpus")
	if err != nil {
		t.Fatal(err)
	}
	report, err := Run(t.Context(), cases, Options{Runtimes: [2]Runtime{node, embedded}, Timeout: time.Minute, Jobs: runtime.NumCPU()})
	if err != nil {
		t.Fatal(err)
	}
	for _, result := range report.Cases {
		if result.Failed {
			t.Error(result.Text(report.Runtimes, 0))
		}
		if onNode := result.Outcomes[0]; onNode.Stdout+onNode.Stderr == "" && onNode.text(Status) == "0" {
			t.Errorf("%s shows nothing, so it cannot differ", result.Name)
		}
	}
}

func TestWorkloadsAreComparedByDigest(t *testing.T) {
	node, err := FindRuntime(testenv.Program(t, "node"))
	if err != nil {
		t.Fatal(err)
	}
	workload := func(name, output string) Case {
		return Code(name, "exports.turn = () => {}; exports.output = () => "+output)
	}
	cases := []Case{workload("steady", "[0.1]"), workload("unsteady", "process.pid"), workload("failing", "null.a")}
	report, err := Run(t.Context(), cases, Options{Runtimes: [2]Runtime{node, node}, Timeout: time.Minute, Jobs: 2, Turns: 2})
	if err != nil {
		t.Fatal(err)
	}
	for i, want := range []string{"[]", "[{digest 0 0}]", "[{status 0 0}]"} {
		if got := report.Cases[i]; fmt.Sprint(got.Differences) != want || (got.Outcomes[0].Digest == nil) != (got.Name == "failing") {
			t.Errorf("got %+v, want the differences %s", got, want)
		}
	}
}
