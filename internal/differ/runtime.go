package differ

import (
	"context"
	"fmt"
	"io"
	"os/exec"

	"gcprof/internal/launch"
	"gcprof/internal/model"
	"gcprof/internal/recorder"
)

// A Runtime is one of the two sides.
type Runtime struct {
	Name string
	// Command returns the command line that runs a script.
	Command func(script string) []string
	// drive runs a workload's turns and returns the recording, which has the digest of its output.
	drive func(ctx context.Context, workload string, turns int, stdout, stderr io.Writer) (*model.Recording, error)
}

// FindRuntime finds a side by name or path. A program that gcprof cannot profile, such as
// an old Node, will do too if it takes a script as its argument; it only cannot run workloads.
func FindRuntime(name string) (Runtime, error) {
	found, err := launch.FindRuntime(name)
	if err != nil {
		path, missing := exec.LookPath(name)
		if missing != nil {
			return Runtime{}, fmt.Errorf("cannot find the runtime %q; name two with --runtime A --runtime B, each node, engine, deno or a path", name)
		}
		return Runtime{Name: name, Command: func(script string) []string { return []string{path, script} }}, nil
	}
	if found.Name == launch.Chromium {
		return Runtime{}, fmt.Errorf("%s is a browser, which has no stdout or exit status to compare; use node, engine or deno", name)
	}
	drive := func(ctx context.Context, workload string, turns int, stdout, stderr io.Writer) (*model.Recording, error) {
		spec := launch.Spec{Target: workload, Runtime: name, Stdout: stdout, Stderr: stderr}
		return launch.Record(ctx, spec, recorder.Options{Turns: turns, Warmup: new(int)})
	}
	return Runtime{Name: name, Command: func(script string) []string { return found.Command(script) }, drive: drive}, nil
}
