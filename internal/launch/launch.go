// Package launch starts or finds the runtime that runs what the user named, yields its threads, and stops it.
package launch

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"syscall"
	"time"

	"gcprof/inspector"
	"gcprof/internal/launch/instance"
	"gcprof/internal/launch/node"
	"gcprof/internal/model"
	"gcprof/internal/process"
	"gcprof/internal/recorder"
	"gcprof/internal/recorder/meter"
	"gcprof/internal/rewrite"
)

// A Run is one start of a target. It must be finished, which leaves no process running that it started.
type Run struct {
	// Context ends with that of Start, and as soon as it is clear that the run can have no turns.
	Context context.Context

	spec            Spec
	config          instance.Config
	instance        instance.Instance
	turn            *rewrite.Turn
	workloadExports []string // those of a file that has no turn
	cancel          context.CancelCauseFunc
	cleanUps        []func()

	result   recorder.Result
	draining sync.Once
	ended    chan struct{} // closed once the instance has no more events
}

// Record runs the target and records it. With an error it still returns what was recorded, if anything was.
func Record(ctx context.Context, spec Spec, o recorder.Options) (*model.Recording, error) {
	run, err := Start(ctx, spec, o.Duration)
	if err != nil {
		return nil, err
	}
	return run.Finish(run.Record(o))
}

// Start starts the target, whose threads wait to be recorded. duration is how long that is to last, or 0.
func Start(ctx context.Context, spec Spec, duration time.Duration) (*Run, error) {
	scriptDirectory, cleanUp, err := instance.Unpack()
	if err != nil {
		return nil, fmt.Errorf("unpacking gcprof's scripts: %w", err)
	}
	r := &Run{spec: spec, ended: make(chan struct{}), cleanUps: []func(){cleanUp}, config: instance.Config{
		Name: spec.Name(), Args: spec.Args, Command: spec.Command, Turn: spec.Turn,
		Dir: spec.Dir, Env: slices.Clone(spec.Env), V8Flags: spec.V8Flags, Headed: spec.Headed, Duration: duration,
		Stdin: spec.Stdin, Stdout: spec.Stdout, Stderr: spec.Stderr, ScriptDirectory: scriptDirectory, Sources: &instance.Sources{},
	}}
	if effects := spec.Effects; effects != nil {
		r.config.EffectsLog = effects.logPath()
		r.config.Env = append(r.config.Env, "GCPROF_EFFECTS="+effects.logPath())
		if effects.isRedirected {
			r.config.Env = append(r.config.Env, "GCPROF_OVERLAY="+filepath.Join(effects.directory, rand.Text()))
		} else if command := spec.Name(); len(spec.Command) > 0 && shellRedirection.MatchString(command) {
			effects.shellCommand = command
		}
	}
	r.Context, r.cancel = context.WithCancelCause(ctx)
	start, err := r.resolve()
	if err == nil {
		err = r.startRewriting()
	}
	if err == nil {
		r.instance, err = start(r.Context, r.config)
	}
	if err != nil {
		r.cleanUp()
		return nil, err
	}
	return r, nil
}

func (r *Run) cleanUp() {
	r.cancel(nil)
	for _, cleanUp := range slices.Backward(r.cleanUps) {
		cleanUp()
	}
}

// IsWorkload reports whether gcprof calls the turns.
func (r *Run) IsWorkload() bool { return r.config.Loop == recorder.Driven }

// sharesTerminal reports whether the target may use the terminal as it likes, as a program does.
func (r *Run) sharesTerminal() bool {
	_, isFile := r.spec.Stdout.(*os.File)
	return isFile && !r.IsWorkload() && !IsPage(r.spec.Target)
}

// Waiting returns the thread that waits between two turns, since Record has had all that were asked for, or nil.
func (r *Run) Waiting() *recorder.Thread {
	if !r.result.IsComplete {
		return nil
	}
	return r.result.Waiting
}

// Record records the program until it ends or the options' limits are reached. Pass its results to Finish.
func (r *Run) Record(o recorder.Options) (recording *model.Recording, err error) {
	o.Bounded = o.Bounded || IsPage(r.spec.Target) && !r.spec.Headed
	if r.sharesTerminal() {
		o.Progress = nil
	}
	for r.result, err = recorder.Record(r.Context, r.instance.Events(), o); errors.Is(err, recorder.ErrRestart); {
		r.result, err = recorder.Record(r.Context, r.instance.Events(), o)
	}
	if ended := r.result.Ended; err == nil && ended != nil && ended.Reason == meter.Workload {
		err = r.recordAsWorkload(o)
	}
	r.detachOthers()
	switch recording = r.result.Recording; {
	case r.result.Ended != nil:
		err = cmp.Or[error](err, r.result.Ended)
	case recording == nil || err != nil:
	case r.IsWorkload() && r.result.IsComplete:
		err = instance.DigestOutput(r.Context, r.result.Waiting, recording)
	case recording.Turns == 0 && len(r.workloadExports) > 0:
		recording.AddGap(model.GapTurns, fmt.Sprintf("%s exports %s but no turn, so it ran as a program; a workload exports turn(state, index)", r.spec.Target, strings.Join(r.workloadExports, " and ")))
	case recording.Turns == 0 && (o.Turns > 0 || o.Warmup != nil) && IsPage(r.spec.Target):
		recording.AddGap(model.GapTurns, "the page asked for no animation frame, so --turns and --warmup need --turn FUNCTION; it was profiled whole")
	case recording.Turns == 0 && (o.Turns > 0 || o.Warmup != nil):
		recording.AddGap(model.GapTurns, "this is a program, not a workload that exports turn, so --turns and --warmup need --turn FUNCTION; it was profiled whole")
	}
	return recording, err
}

// recordAsWorkload goes on with a program whose main module has turned out to export turn.
func (r *Run) recordAsWorkload(o recorder.Options) (err error) {
	threads, main := r.result.Threads, r.result.Waiting
	r.config.Loop, r.result.Recording, r.result.Ended = recorder.Driven, nil, nil
	main.Revive()
	var pending []recorder.Event
	for _, thread := range threads {
		if thread != main {
			thread.Loop = recorder.Calls
			pending = append(pending, recorder.Event{Thread: thread})
		}
	}
	// Its setup may wait for a worker, which waits to be recorded.
	events, loaded := make(chan recorder.Event), make(chan error, 1)
	ctx, cancel := context.WithCancelCause(r.Context)
	defer cancel(nil)
	go func() { loaded <- instance.LoadWorkload(ctx, main, r.config) }()
	go func() {
		defer close(events)
		for source := r.instance.Events(); ; pending = pending[1:] {
			for len(pending) == 0 {
				select {
				case <-ctx.Done():
					return
				case err := <-loaded:
					if pending = append(pending, recorder.Event{Thread: main}); err != nil {
						cancel(err)
					}
				case event, open := <-source:
					if !open {
						return
					}
					if pending = append(pending, event); event.Thread != nil {
						event.Thread.Loop = recorder.Calls
					}
				}
			}
			select {
			case events <- pending[0]:
			case <-ctx.Done():
				return
			}
		}
	}()
	r.result, err = recorder.Record(ctx, events, o)
	return err
}

// detachOthers lets every thread but the waiting one go on unmeasured, those that are yet to start too.
func (r *Run) detachOthers() {
	r.draining.Do(func() {
		for _, thread := range r.result.Threads {
			if thread != r.result.Waiting {
				thread.Detach()
			}
		}
		go func() {
			defer close(r.ended)
			for event := range r.instance.Events() {
				if event.Thread != nil {
					event.Thread.Detach()
				}
			}
		}()
	})
}

// AwaitExit lets a program that Record has left running go on unmeasured, and reports whether it ends within the timeout.
func (r *Run) AwaitExit(timeout time.Duration) bool {
	if r.result.Waiting != nil {
		r.result.Waiting.Detach()
	}
	select {
	case <-r.ended:
		r.result.IsComplete = false
		return true
	case <-r.Context.Done():
	case <-time.After(timeout):
	}
	return false
}

// Finish ends the run. It maps the recording's frames to the original sources, and says how the run failed, if it did.
func (r *Run) Finish(recording *model.Recording, err error) (*model.Recording, error) {
	defer r.cleanUp()
	cause := context.Cause(r.Context)
	outcome := r.stop(recording, cause)
	err = r.describeFailure(recording, cmp.Or(cause, err), outcome)
	if recording == nil || errors.As(err, &turnError{}) || err != nil && recording.Turns == 0 && recording.Ms == 0 && len(recording.Samples) == 0 {
		return nil, err
	}
	for _, warning := range outcome.Warnings {
		recording.Warn(warning)
	}
	r.mapToOriginalSources(recording)
	recording.Target = r.spec.Name()
	return recording, err
}

// stop stops the instance. cause is why the run was cut short, if it was.
func (r *Run) stop(recording *model.Recording, cause error) instance.Outcome {
	r.detachOthers()
	if recording != nil {
		var keeping sync.WaitGroup
		for _, thread := range r.result.Threads {
			keeping.Go(func() { thread.KeepSourcesIfAlive(recording) })
		}
		keeping.Wait()
	}
	waiting := r.result.Waiting
	interrupted, isInterrupted := errors.AsType[process.Interrupted](cause)
	switch {
	case r.IsWorkload() && waiting != nil && cause == nil:
		instance.QuitWorkload(waiting) // between turns it may run its exit listeners
	case r.IsWorkload():
		r.instance.Signal(os.Kill)
	case isInterrupted:
		r.instance.Signal(interrupted.Signal)
	case cause != nil || r.result.IsComplete:
		r.instance.Signal(syscall.SIGTERM)
	}
	if waiting != nil {
		waiting.Detach() // after the signal, so that it runs no further
	}
	return r.instance.Stop()
}

// describeFailure returns the run's error, and marks a recording that it has cut short.
func (r *Run) describeFailure(recording *model.Recording, err error, outcome instance.Outcome) error {
	markPartial := func(err error) {
		if recording != nil && err != nil {
			recording.Partial = err.Error()
		}
	}
	_, isInterrupted := errors.AsType[process.Interrupted](err)
	failure, hasFailed := errors.AsType[*process.ExitError](outcome.Failure)
	ended, hasEnded := errors.AsType[*recorder.Ended](cmp.Or(err, outcome.Err))
	isLost := recording != nil && recording.Partial != "" || errors.Is(cmp.Or(err, outcome.Err), inspector.ErrClosed)
	switch {
	case errors.As(err, &turnError{}):
		return err
	case r.IsWorkload() || IsPage(r.spec.Target):
		if err = cmp.Or(err, outcome.Err); r.IsWorkload() && r.Context.Err() == nil && (isLost || hasEnded && ended.Reason == meter.Exit || err == nil && recording == nil) {
			err = cmp.Or(outcome.Failure, errors.New("the workload ended the process before its turns were done"))
		} else if err == nil && !r.IsWorkload() && !r.result.IsComplete && outcome.Failure != nil {
			return outcome.Failure
		}
		if markPartial(err); err != nil {
			return fmt.Errorf("%s: %w", r.spec.Target, err)
		}
	case r.spec.Attaches && isLost && recording != nil:
		return errors.New(recording.Partial)
	case r.spec.Attaches && (err != nil || recording != nil):
		return err
	case (err == nil || isInterrupted) && !r.result.IsComplete && hasFailed:
		if isLost || err == nil && failure.WasKilled {
			markPartial(failure)
		}
		return failure
	case err != nil && !isInterrupted || outcome.Err != nil:
		markPartial(err)
		return cmp.Or(err, outcome.Err)
	}
	switch {
	case recording != nil:
		return nil
	case len(r.result.Threads) == 0:
		return fmt.Errorf("%s started no Node %d or later, and no Deno, so there is nothing to report", r.spec.Name(), node.OldestVersion)
	case r.turn != nil && r.config.Session.Used() && r.turn.Err() != nil:
		return r.turn.Err()
	case r.spec.Attaches:
		return fmt.Errorf("%s was not called through the property or timer that gcprof replaced; the program may hold the function itself, so start it with gcprof run instead", r.spec.Turn)
	}
	return fmt.Errorf("%s was never called, so there are no turns to report", r.spec.Turn)
}
