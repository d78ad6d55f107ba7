// Package instance is what package launch and the packages of its runtimes share: the
// interface of a started program, and the scripts that run inside one.
package instance

import (
	"context"
	"io"
	"os"
	"sync"
	"time"

	"gcprof/internal/process"
	"gcprof/internal/recorder"
	"gcprof/internal/rewrite"
)

// A Config is a target that is ready to start.
type Config struct {
	Name        string   // as the user wrote it
	RuntimePath string   // empty for a Command
	File        string   // an absolute path; empty for a command or a URL
	Args        []string // for the file
	Command     []string

	// Loop is that of the main thread. A program that MayBeWorkload has exports which only running it shows.
	Loop          recorder.Loop
	MayBeWorkload bool
	Turn          string // the function whose calls are turns

	Dir     string
	Env     []string
	V8Flags []string
	Headed  bool
	// Duration is how long the recording is to last; 0 if the program decides.
	Duration time.Duration

	Stdin          io.Reader
	Stdout, Stderr io.Writer

	// EffectsLog is the file in which the program's threads note their effects, or empty.
	EffectsLog string

	ScriptDirectory string
	Session         *rewrite.Session // nil if no script is rewritten
	Sources         *Sources
}

// OtherThreadsLoop is the loop of every thread but the main one.
func (c Config) OtherThreadsLoop() recorder.Loop {
	if c.Loop == recorder.Driven {
		return recorder.Calls // of no function
	}
	return c.Loop
}

// NewCommand returns the command that runs args with the config's directory, environment and streams.
func (c Config) NewCommand(args []string, env ...string) process.Command {
	return process.Command{Args: args, Dir: c.Dir, Env: append(env, c.Env...), Stdin: c.Stdin, Stdout: c.Stdout, Stderr: c.Stderr}
}

// An Instance is a program that gcprof has started or found.
type Instance interface {
	// Events announces its threads. It is closed when the program has ended.
	Events() <-chan recorder.Event
	// Signal asks a program that gcprof started to end.
	Signal(os.Signal)
	// Stop waits a moment for such a program to end, and then kills it. It leaves any other as it was.
	Stop() Outcome
}

// An Outcome is how an instance ended.
type Outcome struct {
	// Failure is how the program failed, if it did.
	Failure error
	// Err is why it could not be recorded, if it could not.
	Err      error
	Warnings []string
}

// An Emitter is the events of an instance. It is safe for concurrent use.
type Emitter struct {
	input, output chan recorder.Event
	// Context ends when the emitter is closed.
	Context context.Context
	Close   context.CancelFunc

	mu      sync.Mutex
	outcome Outcome
}

// NewEmitter returns an open emitter.
func NewEmitter() *Emitter {
	e := &Emitter{input: make(chan recorder.Event), output: make(chan recorder.Event)}
	e.Context, e.Close = context.WithCancel(context.Background())
	go func() {
		defer close(e.output)
		for {
			select {
			case event := <-e.input:
				e.output <- event
			case <-e.Context.Done():
				return
			}
		}
	}()
	return e
}

// Events implements Instance. Its user must read the channel until it is closed.
func (e *Emitter) Events() <-chan recorder.Event { return e.output }

// Emit sends an event, unless the emitter is closed. A thread that is too late is detached.
func (e *Emitter) Emit(event recorder.Event) {
	select {
	case e.input <- event:
	case <-e.Context.Done():
		if event.Thread != nil {
			event.Thread.Detach()
		}
	}
}

// Fail closes the emitter, and makes err the outcome's unless it has one.
func (e *Emitter) Fail(err error) {
	e.mu.Lock()
	defer e.mu.Unlock()
	if e.Close(); e.outcome.Err == nil {
		e.outcome.Err = err
	}
}

// Warn adds a warning to the outcome.
func (e *Emitter) Warn(text string) {
	e.mu.Lock()
	defer e.mu.Unlock()
	e.outcome.Warnings = append(e.outcome.Warnings, text)
}

// Outcome returns the error and the warnings so far.
func (e *Emitter) Outcome() Outcome {
	e.mu.Lock()
	defer e.mu.Unlock()
	return e.outcome
}
