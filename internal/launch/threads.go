package launch

import (
	"context"
	"errors"
	"iter"
	"sync"

	"gcprof/internal/recorder"
)

// Threads yields each thread as it starts, in place of Record. The thread waits, and the caller must detach it.
func (r *Run) Threads(ctx context.Context) iter.Seq[*recorder.Thread] {
	return func(yield func(*recorder.Thread) bool) {
		for {
			select {
			case <-ctx.Done():
				r.result.IsComplete = true
				return
			case event, open := <-r.instance.Events():
				if !open {
					return
				}
				if event.Thread != nil {
					if r.result.Threads = append(r.result.Threads, event.Thread); !yield(event.Thread) {
						return
					}
				}
			}
		}
	}
}

// AwaitTurnThread returns the first thread that has turns, in place of Record. It waits before its first, and all others are detached.
func (r *Run) AwaitTurnThread() (*recorder.Thread, error) {
	ctx, cancel := context.WithCancel(r.Context)
	defer cancel()
	var waiting sync.WaitGroup
	var first sync.Once
	for thread := range r.Threads(ctx) {
		waiting.Go(func() {
			threadCtx, release := thread.Acquire(ctx)
			defer release()
			switch err := thread.AwaitFirstTurn(threadCtx); {
			case err == nil:
				first.Do(func() { r.result.Waiting = thread })
				cancel()
			case ctx.Err() == nil:
				thread.Detach()
			}
		})
	}
	cancel()
	waiting.Wait()
	if r.detachOthers(); r.result.Waiting == nil {
		return nil, errors.Join(context.Cause(r.Context), errNoTurns)
	}
	return r.result.Waiting, nil
}

var errNoTurns = errors.New("the program ended before its first turn")
