package launch

import (
	"context"
	"errors"
	"io"
	"strings"

	"gcprof/internal/jsparse"
	"gcprof/internal/process"
)

// IsWorkload reports, without running it, whether a target exports turn.
func IsWorkload(name string) bool {
	exports, _ := jsparse.ReadExports(name, "turn") // a file that cannot be read exports nothing
	return strings.HasPrefix(name, "sim:") || exports.Has("turn")
}

// RunPlain runs a command without profiling it, until it ends or ctx does, and returns its
// exit status. Nothing that it started is left running.
func RunPlain(ctx context.Context, args []string, stdout, stderr io.Writer) (int, error) {
	p, err := process.Start(process.Command{Args: args, Stdout: stdout, Stderr: stderr})
	if err != nil {
		return 0, err
	}
	select {
	case <-p.Exited():
	case <-ctx.Done():
	}
	p.Stop(0)
	if failure, hasFailed := errors.AsType[*process.ExitError](p.Failure()); hasFailed {
		return failure.Status, nil
	}
	return 0, nil
}
