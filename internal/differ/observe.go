package differ

import (
	"context"
	"errors"
	"fmt"
	"io"
	"strings"

	"gcprof/internal/launch"
	"gcprof/internal/process"
)

// maxStreamBytes is the most that a run may write to one stream before it is stopped.
const maxStreamBytes = 64 << 20

var errTooMuchOutput = fmt.Errorf("stopped after %d MiB of output", maxStreamBytes>>20)

// observe runs a script on one runtime. It returns an error only if that could not be tried, or was cancelled.
func observe(parent context.Context, runtime Runtime, script string, options Options) (Outcome, error) {
	timed, cancel := context.WithTimeoutCause(parent, options.Timeout, fmt.Errorf("timed out after %v", options.Timeout))
	defer cancel()
	ctx, stop := context.WithCancelCause(timed)
	defer stop(nil)

	stdout, stderr := &capture{stop: stop}, &capture{stop: stop}
	var outcome Outcome
	var err error
	if launch.IsWorkload(script) {
		outcome, err = runtime.runWorkload(ctx, script, options.Turns, stdout, stderr)
	} else {
		outcome, err = runtime.runProgram(ctx, script, stdout, stderr)
	}
	if parent.Err() != nil {
		return Outcome{}, context.Cause(parent)
	}
	if ctx.Err() != nil {
		outcome, err = Outcome{Stopped: context.Cause(ctx).Error()}, nil
	}
	outcome.Stdout, outcome.Stderr = maskStdout(stdout.text.String()), maskStderr(stderr.text.String())
	return outcome, err
}

func (r Runtime) runProgram(ctx context.Context, script string, stdout, stderr io.Writer) (Outcome, error) {
	status, err := launch.RunPlain(ctx, r.Command(script), stdout, stderr)
	if err != nil {
		return Outcome{}, fmt.Errorf("cannot start the runtime %s: %w", r.Name, err)
	}
	return Outcome{Status: &status}, nil
}

func (r Runtime) runWorkload(ctx context.Context, script string, turns int, stdout, stderr io.Writer) (Outcome, error) {
	if r.drive == nil {
		return Outcome{}, fmt.Errorf("%s is a workload, and gcprof cannot call its turns on %s; use node, engine or deno", script, r.Name)
	}
	recording, err := r.drive(ctx, script, turns, stdout, stderr)
	var exit *process.ExitError
	switch {
	case errors.As(err, &exit):
		return Outcome{Status: &exit.Status, WorkloadError: err.Error()}, nil
	case err != nil:
		return Outcome{Stopped: err.Error()}, nil
	case recording.DigestUnknown != "":
		return Outcome{Status: new(int), WorkloadError: "unknown: " + recording.DigestUnknown, isDigestUnknown: true}, nil
	case recording.Digest == "":
		return Outcome{Status: new(int), WorkloadError: "none: the workload has no output function"}, nil
	}
	return Outcome{Status: new(int), Digest: &recording.Digest}, nil
}

// A capture keeps a stream, and stops the run when the stream grows too long.
type capture struct {
	text strings.Builder
	stop context.CancelCauseFunc
}

func (c *capture) Write(data []byte) (int, error) {
	if c.text.Len()+len(data) > maxStreamBytes {
		c.stop(errTooMuchOutput)
		return 0, errTooMuchOutput
	}
	return c.text.Write(data)
}
