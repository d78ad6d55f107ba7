package main

import (
	"encoding/json"
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"gcprof/internal/report"
	"gcprof/internal/testenv"
)

// allocateSource defines allocate(kilobytes), which makes that much garbage in objects of 40 bytes.
const allocateSource = "const kept = [null];\nfunction allocate(kilobytes) { for (let i = 0; i < kilobytes * 25; i++) kept[0] = { from: i, to: i }; }\n"

// A project is a temporary directory that gcprof runs in.
type project struct {
	t         *testing.T
	directory string
	env       []string
}

// newProject writes files, given as pairs of a name and a text. In a script, ALLOCATE stands for allocateSource.
func newProject(t *testing.T, files ...string) *project {
	t.Helper()
	testenv.Program(t, "node")
	p := &project{t: t, directory: t.TempDir()}
	for i := 0; i < len(files); i += 2 {
		if err := os.WriteFile(filepath.Join(p.directory, files[i]), []byte(strings.ReplaceAll(files[i+1], "ALLOCATE", allocateSource)), 0o644); err != nil {
			t.Fatal(err)
		}
	}
	return p
}

func (p *project) newCommand(name string, args ...string) *exec.Cmd {
	command := exec.Command(name, args...)
	command.Dir, command.Env = p.directory, append(os.Environ(), p.env...)
	return command
}

// expectOutput runs gcprof, checks its status and that it printed each fragment, and returns its stdout.
func (p *project) expectOutput(status int, args []string, fragments ...string) string {
	p.t.Helper()
	var stdout, stderr strings.Builder
	command := p.newCommand("gcprof", args...)
	command.Stdout, command.Stderr = &stdout, &stderr
	if err := command.Run(); err != nil && !errors.As(err, new(*exec.ExitError)) {
		p.t.Fatal(err)
	}
	output := stdout.String() + stderr.String()
	if actual := command.ProcessState.ExitCode(); actual != status {
		p.t.Fatalf("%v ended with status %d, expected %d\n%.3000s", args, actual, status, output)
	}
	for _, fragment := range fragments {
		if !strings.Contains(output, fragment) {
			p.t.Errorf("%v did not print %q:\n%.3000s", args, fragment, output)
		}
	}
	return stdout.String()
}

// decodeOutput runs a command of gcprof with --format=json.
func decodeOutput[View any](p *project, status int, command string, args ...string) (view View) {
	p.t.Helper()
	if err := json.Unmarshal([]byte(p.expectOutput(status, append([]string{command, "--format=json"}, args...))), &view); err != nil {
		p.t.Fatalf("%v printed no JSON: %v", args, err)
	}
	return view
}

func (p *project) runProfile(args ...string) report.View {
	p.t.Helper()
	return decodeOutput[report.View](p, 0, "run", args...)
}

func (p *project) readFile(name string) string {
	text, _ := os.ReadFile(filepath.Join(p.directory, name)) // a missing file reads as empty
	return string(text)
}

// onOldestAndNewestNode runs a test with the --runtime flag for each end of the supported range.
func onOldestAndNewestNode(t *testing.T, test func(t *testing.T, runtime string)) {
	t.Helper()
	t.Parallel()
	t.Run("node20", func(t *testing.T) { test(t, "--runtime="+testenv.Node(t, 20)) })
	t.Run("node26", func(t *testing.T) { test(t, "--runtime="+testenv.Node(t, 26)) })
}

func waitUntil(t *testing.T, description string, isDone func() bool) {
	t.Helper()
	for began := time.Now(); !isDone(); time.Sleep(10 * time.Millisecond) {
		if time.Since(began) > time.Minute {
			t.Fatalf("timeout while waiting until %s", description)
		}
	}
}
