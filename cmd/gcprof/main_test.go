package main

import (
	"bytes"
	"encoding/json"
	"math"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

	"gcprof/internal/report"
	"gcprof/internal/testenv"
)

// TestMain puts this test binary on PATH as gcprof.
func TestMain(m *testing.M) {
	testscript.Main(m, map[string]func(){"gcprof": main})
}

// TestScripts runs the command-line tests in testdata/script. A script starts
// with "needs PROGRAM" for each program besides gcprof that it runs.
func TestScripts(t *testing.T) {
	t.Parallel()
	goEnv, err := exec.Command("go", "env", "GOCACHE").Output()
	if err != nil {
		t.Fatal(err)
	}
	testscript.Run(t, testscript.Params{
		Dir: "testdata/script",
		Setup: func(env *testscript.Env) error {
			env.Setenv("HOME", filepath.Join(env.WorkDir, ".home"))
			env.Setenv("GOCACHE", strings.TrimSpace(string(goEnv)))
			env.Setenv("GCPROF_ALONE", filepath.SplitList(env.Getenv("PATH"))[0]) // a PATH with no runtime on it
			env.Values["t"] = env.T()
			return nil
		},
		Cmds: map[string]func(*testscript.TestScript, bool, []string){
			"needs": func(ts *testscript.TestScript, _ bool, programs []string) {
				for _, program := range programs {
					testenv.Program(ts.Value("t").(testing.TB), program)
				}
			},
			"status": expectStatus,
		},
	})
}

// expectStatus is the script command "status N COMMAND...", an exec that must end with that status.
func expectStatus(ts *testscript.TestScript, _ bool, args []string) {
	got := "exit status 0"
	if err := ts.Exec(args[1], args[2:]...); err != nil {
		got = err.Error()
	}
	if got != "exit status "+args[0] {
		ts.Fatalf("got %s, want %s", got, args[0])
	}
}

// A call is one run of gcprof that prints JSON and saves a recording.
type call struct {
	*exec.Cmd
	stdout, stderr bytes.Buffer
	recording      string
	temp           string // its TMPDIR
}

func newCall(t *testing.T, command string, args ...string) *call {
	c := &call{recording: filepath.Join(t.TempDir(), "out.pb.gz"), temp: t.TempDir()}
	c.Cmd = exec.Command("gcprof", append([]string{command, "--format=json", "-o", c.recording}, args...)...)
	c.Stdout, c.Stderr = &c.stdout, &c.stderr
	c.Env = append(os.Environ(), "TMPDIR="+c.temp)
	return c
}

// view checks the status of a call that has ended, and returns what it printed.
func (c *call) view(t *testing.T, status int) (v report.View) {
	t.Helper()
	if got := c.ProcessState.ExitCode(); got != status {
		t.Fatalf("%v ended with status %d, want %d\n%s", c.Args, got, status, &c.stderr)
	}
	if err := json.Unmarshal(c.stdout.Bytes(), &v); err != nil {
		t.Fatalf("%v printed no JSON: %v\n%s", c.Args, err, &c.stderr)
	}
	return v
}

// profile runs gcprof run, which must succeed.
func profile(t *testing.T, args ...string) report.View {
	t.Helper()
	c := newCall(t, "run", args...)
	_ = c.Run() // view checks the status
	return c.view(t, 0)
}

// under adds up the sites that have the function among their frames, except those outside turns.
func under(v report.View, function string) float64 { return sumSites(v, false, function) }

// sumSites adds up the sites, inside turns or outside them, that have one of the functions among their frames.
func sumSites(v report.View, isOutside bool, functions ...string) (bytes float64) {
	for _, site := range v.Sites {
		if site.OutsideTurns == isOutside && slices.ContainsFunc(site.Frames, func(frame report.FrameView) bool { return slices.Contains(functions, frame.Function) }) {
			bytes += float64(site.Bytes)
		}
	}
	return bytes
}

func within(t *testing.T, what string, got, want, share float64) {
	t.Helper()
	if math.Abs(got-want) > share*want {
		t.Errorf("%s is %.1f, want %.1f within %g%%", what, got, want, 100*share)
	}
}

func writeExecutable(t *testing.T, path, script string) {
	t.Helper()
	testenv.Program(t, "sh")
	if err := os.WriteFile(path, []byte(script), 0o755); err != nil {
		t.Fatal(err)
	}
}
