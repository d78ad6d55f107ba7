// Package sampling takes a Recording of a JavaScript thread's allocations over
// an inspector connection, and reads and writes it as pprof.
//
// Totals come from the runtime's heap counters, which a small injected meter
// reads around each turn. Who allocated comes from V8's sampling heap profiler.
// The two are independent, so each checks the other.
package sampling

import (
	"context"
	"io"

	"gcprof/inspector"
	"gcprof/internal/model"
	"gcprof/internal/recorder"
	"gcprof/internal/recorder/meter"
)

type (
	// A Recording is all that one run measured. Its Write method saves it as pprof.
	Recording = model.Recording
	// A Sample is all of a recording's allocations of one stack, size, kind, fate and thread.
	Sample = model.Sample
	// A Frame is a position in a function.
	Frame = model.Frame
	// Options says what to record. The zero value chooses everything from the run itself.
	Options = recorder.Options
)

// Whole is the loop of a program without turns, for Open.
const Whole = recorder.Whole

// Read reads a recording that Recording.Write wrote, in this or any earlier format.
func Read(from io.Reader) (*Recording, error) { return model.Read(from) }

// Inject puts the meter into a running Node or Deno thread.
func Inject(ctx context.Context, conn *inspector.Conn) error { return meter.Inject(ctx, conn) }

// A Thread is a JavaScript thread with the meter in it. One goroutine at a time may use it.
type Thread struct{ thread *recorder.Thread }

// Open takes charge of a thread that has the meter.
func Open(ctx context.Context, conn *inspector.Conn, loop recorder.Loop) (*Thread, error) {
	thread, err := recorder.Open(ctx, conn, loop, nil)
	if err != nil {
		return nil, err
	}
	thread.Label = "the thread"
	return &Thread{thread}, nil
}

// Record measures the thread until it exits, the options' Duration has passed or ctx ends. With
// an error it still returns what was recorded. The thread is left with sampling off.
func (t *Thread) Record(ctx context.Context, o Options) (*Recording, error) {
	return t.thread.Record(ctx, o)
}
