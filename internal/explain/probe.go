package explain

import (
	"context"
	"errors"
	"sync"

	"gcprof/internal/launch"
	"gcprof/internal/model"
	"gcprof/internal/recorder"
)

// A probe runs a thread that waits at its start, and adds what it measures to the recording. It leaves the sampler off.
type probe func(context.Context, *recorder.Thread, *model.Recording) error

// probing returns what measures a run with a probe: on the thread with the turns, or else on every thread.
func (p plan) probing(measure probe) func(*launch.Run) (*model.Recording, error) {
	return func(run *launch.Run) (*model.Recording, error) {
		if p.plain.Turns == 0 {
			return probeAllThreads(run, measure)
		}
		thread, err := run.AwaitTurnThread()
		if err != nil {
			return nil, err
		}
		r := &model.Recording{}
		return r, measure(run.Context, thread, r)
	}
}

// probeAllThreads ends when the program does, or a probe has had enough.
func probeAllThreads(run *launch.Run, measure probe) (*model.Recording, error) {
	ctx, stop := context.WithCancelCause(run.Context)
	defer stop(nil)
	var threads []model.Labelled
	var probing sync.WaitGroup
	for thread := range run.Threads(ctx) {
		r := &model.Recording{}
		threads = append(threads, model.Labelled{Label: thread.Label, Recording: r})
		threadCtx, release := thread.Acquire(ctx)
		probing.Go(func() {
			defer release()
			if err := measure(threadCtx, thread, r); err == nil && threadCtx.Err() == nil {
				stop(recorder.ErrStop)
			}
			thread.KeepSourcesIfAlive(r)
			thread.Detach()
		})
	}
	stop(recorder.ErrStop)
	if probing.Wait(); len(threads) == 0 {
		return nil, errors.New("it started no thread")
	}
	return model.Combine(threads), nil
}
